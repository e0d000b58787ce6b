//! Draws different puzzles from a game, with no census. docs/sample.md has the options.
//!
//! `stratum` finds the puzzles of one hand size, `spread` shares the sample among the sizes, `levels`
//! and `split` label it, and `rows` solves it for its columns. Only the first four choose rows, so
//! asking for more columns never changes which puzzles there are. `turns` and `sides` draw where targets or
//! sides need shares of their own. A seed is to give the same rows in every release, so a change to
//! what these do goes behind a new option, or into docs/upgrading.md.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod drawer;
mod filter;
mod keep;
mod layout;
mod levels;
mod millionths;
mod options;
mod pace;
mod plan;
mod random;
mod rows;
mod sides;
mod split;
mod spread;
mod stall;
mod stratum;
mod turns;

use std::fmt;

use make24_core::{HandIds, Outcome, SizeError};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::drawer::Drawer;
use self::filter::KeptOutcomes;
pub use self::keep::Keep;
pub use self::options::{SampleOption, SampleOptions};
pub use self::pace::Forecast;
use self::pace::Pace;
pub use self::plan::SampleRequest;
pub use self::rows::NEAREST;
use self::sides::Allotment;
pub use self::spread::Shortfall;
use self::stratum::Drawing;
pub use self::stratum::End;
use crate::millionths::Millionths;
use make24_census::{GivenHands, PlanError, Progress, Resources, Silent};

/// The hands that a sample leaves out.
pub type Excluded = FxHashSet<Box<[u64]>>;

type Result<T> = std::result::Result<T, SampleError>;

fn kind_name(solvable: bool) -> &'static str {
    if solvable { "solvable" } else { "unsolvable" }
}

/// The puzzles that could not be found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TooFew {
    pub cards: usize,
    pub solvable: bool,
    /// The test of `--keep` that none passed, if any puzzle came so far.
    pub test: Option<String>,
}

/// `solvable puzzle of 6 cards that passes --keep solutions=1`
impl fmt::Display for TooFew {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} puzzle of {} cards", kind_name(self.solvable), self.cards)?;
        self.test.iter().try_for_each(|test| write!(f, " that passes --keep {test}"))
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SampleError {
    #[error("a sample needs at least 1 puzzle")]
    Empty,
    #[error("{option} has no effect without {lacking}; add that, or leave it out")]
    Lacks { option: &'static str, lacking: &'static str },
    #[error("--layout is for a trainer, and a worksheet has none; end --out in .parquet or .jsonl")]
    LayoutOfWorksheet,
    #[error("--keep leaves none of the levels, which are 1..{0}")]
    NoLevelKept(u32),
    #[error("no puzzle needs `{0}`, since the game does not allow it; change --keep, or the game")]
    NeverNeeded(&'static str),
    #[error("no {} puzzle of this game can pass --keep {tests}; change that{}", kind_name(*solvable), if *solvable { ", the game or --unsolvable" } else { ", or --unsolvable" })]
    Contradiction { tests: String, solvable: bool },
    #[error(
        "gave up after {seconds} s found no new {starved}; leave out that size or that test, or wait longer with --patience"
    )]
    OutOfPatience { starved: TooFew, seconds: u64 },
    #[error(
        "--weight deal has no meaning with unlimited copies; use --weight draw, or set --copies"
    )]
    DealUnlimited,
    #[error("{0}; use fewer --cards, or leave out counts, scores and levels")]
    Size(SizeError),
    #[error("found only {found} of the {wanted} {} puzzles that were asked for{}", kind_name(last.starved.solvable), why_no_more(last))]
    TooFew { found: usize, wanted: usize, last: Shortfall },
    #[error(
        "the sample has {groups} different {by}(s), too few for the {sides} sides of --split; draw more, or change --split-by"
    )]
    TooFewGroups { groups: usize, by: &'static str, sides: usize },
    #[error(transparent)]
    Option(#[from] make24_census::OptionError),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Stopped(#[from] make24_core::Error),
}

fn why_no_more(Shortfall { starved, end, .. }: &Shortfall) -> String {
    match end {
        End::NoMore => ", and there are no more; ask for fewer, or widen the game".into(),
        End::GaveUp(draws) => format!(
            ", and gave up after {draws} draws in a row found no new {starved}; ask for fewer, or choose a game in which they are less rare"
        ),
    }
}

/// The order of a sample's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Shuffled,
    /// By level, then hand size, then score. Unsolvable puzzles stand at random among the others.
    EasiestFirst,
}

type Puzzle = make24_core::Puzzle<u64>;

/// One row, before it is solved for its columns.
#[derive(Clone)]
struct Drawn {
    puzzle: Puzzle,
    solvable: bool,
    hardness: Millionths,
    level: u32,
    /// The puzzle's position among the sides of the split.
    side: usize,
    /// A random number of its own, for its place among the rows and the order of its `nums`.
    lot: u64,
}

impl Drawn {
    fn unranked(puzzle: Puzzle, solvable: bool) -> Self {
        Self { puzzle, solvable, hardness: Millionths::default(), level: 1, side: 0, lot: 0 }
    }
}

/// The puzzles of a sample. Its methods belong inside [`Resources::install`].
pub struct Sample<'r> {
    request: &'r SampleRequest,
    budget: GivenHands<'r>,
    /// The ids of hands, if `hand_id` is wanted.
    hand_ids: Option<&'r HandIds>,
    /// How long its rows are expected to take.
    solving_seconds: f64,
    puzzles: Vec<Drawn>,
    /// The outcomes that were found in drawing, and need not be found again.
    outcomes: FxHashMap<Puzzle, Outcome>,
    /// The hand sizes whose shares went in part to the others.
    pub shortfalls: Vec<Shortfall>,
    /// With `--match-targets`, the unsolvable puzzles that stand in for a target that had no more.
    pub unmatched: usize,
}

impl<'r> Sample<'r> {
    fn empty(Drawer { request, budget, hand_ids, .. }: Drawer<'r>) -> Self {
        let (puzzles, outcomes, shortfalls, unmatched, solving_seconds) = Default::default();
        Self {
            request,
            budget,
            hand_ids,
            solving_seconds,
            puzzles,
            outcomes,
            shortfalls,
            unmatched,
        }
    }

    /// How long it should take, by a brief trial.
    pub fn forecast(
        request: &SampleRequest,
        excluded: &Excluded,
        resources: &Resources,
    ) -> Result<Forecast> {
        let forecast = |drawer: Drawer<'_>| Ok(Pace::new(drawer, true, &Silent)?.forecast);
        Drawer::with(request, excluded, resources, 0, forecast)
    }

    /// Draws it beside a caller that holds `caller_bytes`, and lets `read` have it.
    pub fn draw<T>(
        request: &SampleRequest,
        excluded: &Excluded,
        resources: &Resources,
        caller_bytes: usize,
        progress: &dyn Progress,
        read: impl FnOnce(&Sample<'_>) -> T,
    ) -> Result<T> {
        let draw = |drawer: Drawer<'_>| Ok(read(&Sample::drawn_by(drawer, progress)?));
        Drawer::with(request, excluded, resources, caller_bytes, draw)
    }

    fn drawn_by(drawer: Drawer<'r>, progress: &dyn Progress) -> Result<Self> {
        let (request, pace) = (drawer.request, Pace::new(drawer, false, progress)?);
        let Forecast { drawing, solving, is_lower_bound } = pace.forecast;
        progress.announce(if is_lower_bound { 0.0 } else { drawing + solving });
        progress.phase("drawing puzzles", if is_lower_bound { 0.0 } else { drawing });
        progress.advance(0.0);
        let (mut sample, kept) = (Self::empty(drawer), KeptOutcomes::default());
        let matches_targets =
            request.options.matches_targets && request.largest_game().targets.len() > 1;
        for Allotment { side, seed, solvable, unsolvable, mut territory } in request.allotments()? {
            territory.avoid(&sample.puzzles);
            let mut of_side = Vec::new();
            let kinds = [(true, solvable), (false, unsolvable)];
            for (solvable, wanted) in kinds.into_iter().filter(|&(_, wanted)| wanted > 0) {
                let (games, levels) = (&request.games, &request.levels_for(solvable)?);
                let most = levels.to_draw(wanted);
                let drawing =
                    Drawing { seed, ..drawer.drawing(solvable, &territory, most, &kept, &pace) };
                if !solvable && matches_targets && !of_side.is_empty() {
                    let (drawn, passed_on) = turns::matched(&of_side, wanted, games, &drawing)?;
                    of_side.extend(drawn);
                    sample.unmatched += passed_on;
                } else {
                    of_side.extend(drawing.draw(games, wanted, levels, &mut sample.shortfalls)?);
                }
            }
            sample.puzzles.extend(of_side.into_iter().map(|drawn| Drawn { side, ..drawn }));
        }
        (sample.outcomes, sample.solving_seconds) = (kept.take(), solving);
        sample.arrange()?;
        Ok(sample)
    }

    /// Gives the puzzles their sides, and puts them in order.
    fn arrange(&mut self) -> Result<()> {
        let (puzzles, options) = (&mut self.puzzles, &self.request.options);
        let by_lot = |a: &Drawn, b: &Drawn| (a.lot, &a.puzzle).cmp(&(b.lot, &b.puzzle));
        puzzles.par_sort_unstable_by(by_lot);
        if !options.sides.is_empty() && !self.request.draws_by_side() {
            // So that each side has its proportion of each size, kind and level.
            puzzles.sort_by_key(|drawn| (drawn.puzzle.cards.len(), drawn.solvable, drawn.level));
            split::assign(puzzles, &options.sides, options.split_by.unwrap_or_default())?;
            puzzles.par_sort_unstable_by(by_lot);
        }
        if self.request.arrangement == Arrangement::EasiestFirst {
            let mut ranked: Vec<_> =
                puzzles.iter().filter(|drawn| drawn.solvable).cloned().collect();
            // Levels are bands within one size.
            ranked.sort_by_key(|drawn| (drawn.level, drawn.puzzle.cards.len(), drawn.hardness));
            let places = puzzles.iter_mut().filter(|drawn| drawn.solvable);
            places.zip(ranked).for_each(|(place, drawn)| *place = drawn);
        }
        Ok(())
    }

    fn count(&self, is_counted: impl Fn(&Drawn) -> bool) -> usize {
        self.puzzles.iter().filter(|drawn| is_counted(drawn)).count()
    }

    pub fn sizes(&self) -> impl Iterator<Item = (usize, usize)> {
        let sizes = self.request.games.iter().map(|game| game.cards);
        sizes.map(|cards| (cards, self.count(|drawn| drawn.puzzle.cards.len() == cards)))
    }

    /// Each level that has any, with its puzzles.
    pub fn levels(&self) -> impl Iterator<Item = (u32, usize)> {
        let levels = 1..=self.request.options.levels.unwrap_or(0);
        let counted =
            levels.map(|level| (level, self.count(|drawn| drawn.solvable && drawn.level == level)));
        counted.filter(|&(_, puzzles)| puzzles > 0)
    }

    pub fn sides(&self) -> impl Iterator<Item = (&str, usize)> {
        let sides = self.request.options.sides.iter().enumerate();
        sides.map(|(at, side)| (side.name.as_str(), self.count(|drawn| drawn.side == at)))
    }
}
