//! Draws different puzzles from a game, with no census. docs/sample.md has the options.
//!
//! `stratum` finds the puzzles of one hand size, `spread` shares the sample among the sizes, `levels`
//! and `split` label it, and `rows` solves it for its columns. Only the first four choose rows, so
//! asking for more columns never changes which puzzles there are. `turns` and `sides` draw where targets or
//! sides need shares of their own. A seed is to give the same rows in every release, so a change to
//! what these do goes behind a new option, or into docs/upgrading.md.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod filter;
mod keep;
mod layout;
mod levels;
mod millionths;
mod options;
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

use make24_core::{HandIds, Outcome, RandomDealer, SizeError};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::filter::{Filter, KeptOutcomes};
use self::levels::Levels;
pub use self::options::{SampleOption, SampleOptions};
pub use self::plan::SampleRequest;
pub use self::rows::NEAREST;
use self::sides::Quota;
pub use self::spread::Shortfall;
use self::stratum::Drawing;
pub use self::stratum::End;
use crate::millionths::Millionths;
use make24_census::{Column, Columns, GivenHands, PlanError, Progress, Resources};

/// The hands that a sample leaves out.
pub type Excluded = FxHashSet<Box<[u64]>>;

type Result<T> = std::result::Result<T, SampleError>;

fn kind_name(solvable: bool) -> &'static str {
    if solvable { "solvable" } else { "unsolvable" }
}

/// The puzzles that could not be found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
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

/// Why there is no sample.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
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
    /// At random.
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

/// The puzzles of a sample. Its methods belong inside [`Resources::install`].
pub struct Sample<'r> {
    request: &'r SampleRequest,
    budget: GivenHands<'r>,
    /// The ids of hands, if `hand_id` is wanted.
    hand_ids: Option<HandIds>,
    puzzles: Vec<Drawn>,
    /// The outcomes that were found in drawing, and need not be found again.
    outcomes: FxHashMap<Puzzle, Outcome>,
    /// The hand sizes whose shares went in part to the others.
    pub shortfalls: Vec<Shortfall>,
    /// With `--match-targets`, the unsolvable puzzles that stand in for a target that had no more.
    pub unmatched: usize,
}

impl<'r> Sample<'r> {
    /// Draws it, beside a caller that holds `caller_bytes`.
    ///
    /// # Errors
    ///
    /// If the request is refused, it cannot be met, or the work is stopped.
    pub fn draw(
        request: &'r SampleRequest,
        excluded: &Excluded,
        resources: &'r Resources,
        caller_bytes: usize,
        progress: &dyn Progress,
    ) -> Result<Self> {
        request.check()?;
        let (levels, game, options) = (request.levels()?, request.largest_game(), &request.options);
        let budget = request.budget(resources, caller_bytes)?;
        let has_ids = request.columns_in_use().contains(Column::HandId);
        let hand_ids =
            has_ids.then(|| HandIds::new(game.deck.clone(), game.cards, game.rules.order));
        let dealer = RandomDealer::new(
            game.deck.clone(),
            game.cards,
            &game.holdings,
            options.chance,
            game.rules.order,
        );

        // How fast one size, kind or side is found says nothing of the next.
        let is_one_stratum =
            request.games.len() == 1 && !request.is_mixed() && !request.draws_by_side();
        progress.expect(if is_one_stratum { 0.0 } else { f64::INFINITY });

        let (mut puzzles, mut shortfalls, mut unmatched) = (Vec::new(), Vec::new(), 0);
        let kept = KeptOutcomes::default();
        for Quota { side, seed, solvable, unsolvable, mut territory } in request.quotas()? {
            territory.avoid(&puzzles);
            let mut of_side = Vec::new();
            let kinds = [(true, solvable, &levels), (false, unsolvable, &Levels::none())];
            for (solvable, wanted, levels) in kinds.into_iter().filter(|&(_, wanted, _)| wanted > 0)
            {
                let keep = request.keep_for(solvable);
                let score = request.score().filter(|_| solvable);
                let outcomes = (solvable && request.keeps_outcomes()).then_some(&kept);
                let of_rows = outcomes.map_or(Columns::empty(), |_| request.solved_columns());
                let columns = keep.columns() | Columns::from_iter(score) | of_rows;
                let solver = budget.puzzle_solver(columns, 1.0);
                let (territory, hand_ids) = (&territory, hand_ids.as_ref());
                let drawing = Drawing {
                    filter: Filter {
                        solvable,
                        keep,
                        score,
                        solver,
                        excluded,
                        territory,
                        hand_ids,
                        outcomes,
                    },
                    dealer: &dealer,
                    chance: options.chance,
                    evens_targets: options.evens_targets,
                    seed,
                    most: levels.to_draw(wanted),
                    cancel: &resources.cancel,
                    patience: options.patience(),
                    progress,
                };
                if !solvable
                    && options.matches_targets
                    && game.targets.len() > 1
                    && !of_side.is_empty()
                {
                    let (drawn, passed_on) =
                        turns::matched(&of_side, wanted, &request.games, &drawing)?;
                    of_side.extend(drawn);
                    unmatched += passed_on;
                } else {
                    of_side.extend(drawing.draw(
                        &request.games,
                        wanted,
                        levels,
                        &mut shortfalls,
                    )?);
                }
            }
            puzzles.extend(of_side.into_iter().map(|drawn| Drawn { side, ..drawn }));
        }
        progress.expect(0.0);
        let outcomes = kept.into_inner().expect("no holder of this lock panics");
        let mut sample =
            Self { request, budget, hand_ids, puzzles, outcomes, shortfalls, unmatched };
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

    /// Each hand size, with its puzzles.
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

    /// Each side of the split, with its puzzles.
    pub fn sides(&self) -> impl Iterator<Item = (&str, usize)> {
        let sides = self.request.options.sides.iter().enumerate();
        sides.map(|(at, side)| (side.name.as_str(), self.count(|drawn| drawn.side == at)))
    }
}
