//! The plan for the one hand of `solve`, `reach` or `moves`.

use make24_core::{
    Estimate, Fraction, SearchJob, SizeError, Solver, Timings, Tuning, Wanted, check_size,
};

use super::hand_group::HandGroup;
use super::{DEPTH, LEAST_SEARCH_BYTES, PuzzleSolver};
use crate::resources::PROGRAM_BYTES;
use crate::{Analyser, Column, Columns, GivenGame, Resources, Shortage};

/// The code of a search, which the system maps as it runs. It matters on the smallest budgets.
const MAPPED_CODE_BYTES: f64 = 4e6;
/// The mapped code leaves the search of one hand at least this much, if the budget has it beside
/// the program.
const SMALL_SEARCH_BYTES: f64 = 3e6;
/// One search holds every table that it uses, so it may have most of what a shared memo would.
const SEARCH_SHARE: f64 = 0.75;
const MEMO_SHARE: f64 = 0.125;

/// A hand is counted by default when that takes about this many pairs of values or fewer, which
/// is up to seven cards with the four operators.
const QUICK_PAIRS: f64 = 1.5e6;
const ALWAYS_QUICK_CARDS: usize = 4;
const NEVER_QUICK_CARDS: usize = 8;
/// A pair with an extra operator costs as much as this many without.
const EXTRA_SLOWNESS: f64 = 8.0;

/// The most memory spent on the nearest value, which takes a table of the whole hand.
const NEAREST_BYTES: f64 = 1e9;

/// The plan for one hand. Its search has one thread, and its join has them all.
pub struct OneHand<'a> {
    game: &'a GivenGame,
    cards: &'a [Fraction],
    resources: &'a Resources,
}

pub enum NearestPlan {
    /// The hand has too many values, at any budget.
    TooLarge,
    /// Try this solver, which may still outgrow its share. More memory might then help, unless it
    /// already had the most.
    Try { solver: Box<Solver>, has_most_memory: bool },
}

impl<'a> OneHand<'a> {
    /// Plans for `cards`, under the rules and for the targets of `game`.
    pub fn new(game: &'a GivenGame, cards: &'a [Fraction], resources: &'a Resources) -> Self {
        Self { game, cards, resources }
    }

    fn job(&self, wanted: Wanted) -> SearchJob {
        SearchJob::new(self.game.rules, wanted, self.cards, &self.game.targets)
    }

    fn base_bytes(&self) -> f64 {
        PROGRAM_BYTES + self.game.bytes() as f64
    }

    fn free_bytes(&self) -> f64 {
        let free = self.resources.memory as f64 - self.base_bytes();
        (free - MAPPED_CODE_BYTES).max(free.min(SMALL_SEARCH_BYTES))
    }

    fn depth(&self) -> usize {
        if self.game.rules.ops.has_extra() { 0 } else { self.cards.len().div_ceil(2).min(DEPTH) }
    }

    fn solver_within(&self, wanted: Wanted, bytes: f64) -> Solver {
        Solver::new(self.game.rules, wanted, self.tuning(bytes), self.resources.cancel.clone())
    }

    fn tuning(&self, bytes: f64) -> Tuning {
        Tuning {
            depth: self.depth(),
            deepens: true,
            search_bytes: (bytes * SEARCH_SHARE) as usize,
            shared_bytes: (bytes * MEMO_SHARE) as usize,
            ..Tuning::within(0, 1)
        }
    }

    fn shortage(&self, ample_search_bytes: f64) -> Shortage {
        let search_bytes = ample_search_bytes.max(LEAST_SEARCH_BYTES);
        Shortage::bounded(
            "this hand",
            self.resources,
            self.base_bytes() + MAPPED_CODE_BYTES + search_bytes / SEARCH_SHARE,
        )
    }

    /// What to find out: everything, unless that is slow and counting was not asked for.
    pub fn wanted(&self, always_count: bool) -> Result<Wanted, SizeError> {
        let (rules, size) = (&self.game.rules, self.cards.len());
        check_size(rules, Wanted::WITNESS, size)?;
        let is_quick = size <= ALWAYS_QUICK_CARDS
            || ((size < NEVER_QUICK_CARDS || rules.space().is_ordered())
                && self.pairs() <= QUICK_PAIRS);
        let counts = always_count || (is_quick && check_size(rules, Wanted::ALL, size).is_ok());
        let wanted = if counts { Wanted::ALL } else { Wanted::WITNESS };
        check_size(rules, wanted, size).map(|()| wanted)
    }

    fn pairs(&self) -> f64 {
        let sizes = Estimate::typical(&self.game.rules, self.cards, true);
        let depth = self.cards.len().div_ceil(2).min(DEPTH);
        let slowness = if self.game.rules.ops.has_extra() { EXTRA_SLOWNESS } else { 1.0 };
        slowness * (sizes.query(depth) + sizes.pairs(depth))
    }

    fn solver_with(&self, wanted: Wanted, columns: Columns) -> Option<PuzzleSolver> {
        let (rules, tuning, cancel) =
            (self.game.rules, self.tuning(self.free_bytes()), &self.resources.cancel);
        let analyser = Analyser::new(rules, columns, tuning, cancel);
        (self.free_bytes() >= LEAST_SEARCH_BYTES).then(|| {
            PuzzleSolver::new(rules, wanted, tuning, cancel, analyser)
                .on_threads(self.resources.workers())
        })
    }

    /// The solver, unless the budget leaves it nothing.
    pub fn solver(&self, wanted: Wanted) -> Option<PuzzleSolver> {
        self.solver_with(wanted, Columns::empty())
    }

    /// How long solving for every target should take. `listed` says that solutions are written out.
    pub fn solve_seconds(&self, wanted: Wanted, listed: bool) -> f64 {
        let hand = HandGroup::new(
            self.game.rules,
            wanted,
            std::slice::from_ref(&self.cards),
            &self.game.targets,
        );
        let listing = if listed && wanted.solutions {
            Timings::get().search.slowness_of_text * self.job(wanted).nanoseconds(self.depth())
        } else {
            0.0
        };
        (hand.announced_nanoseconds(self.tuning(self.free_bytes()), self.resources.workers())
            + listing)
            / 1e9
    }

    /// What to advise when solving does not fit.
    pub fn solve_shortage(&self, wanted: Wanted, listed: bool) -> Shortage {
        self.shortage(self.job(wanted).ample_bytes(self.depth(), listed))
    }

    /// The solver of these columns, unless the budget leaves it nothing.
    pub fn puzzle_solver(&self, columns: Columns) -> Option<PuzzleSolver> {
        self.solver_with(Column::needs(columns), columns)
    }

    /// The solver that lists values, unless all are wanted and that is all but sure not to fit.
    pub fn reach_solver(&self, wanted: Wanted, lists_all: bool) -> Option<PuzzleSolver> {
        self.solver(wanted).filter(|_| {
            !lists_all || self.job(wanted).least_whole_table_bytes() < self.free_bytes()
        })
    }

    /// How long listing every value should take.
    pub fn reach_seconds(&self) -> f64 {
        self.job(Wanted::NONE).reach_nanoseconds() / 1e9
    }

    /// What to advise when listing every value does not fit.
    pub fn reach_shortage(&self) -> Shortage {
        self.shortage(self.job(Wanted::NONE).ample_reach_bytes())
    }

    /// Whether to look for the nearest value.
    pub fn nearest(&self) -> NearestPlan {
        if self.job(Wanted::WITNESS).least_whole_table_bytes() > NEAREST_BYTES / 3.0 {
            return NearestPlan::TooLarge;
        }
        let most = NEAREST_BYTES / SEARCH_SHARE;
        NearestPlan::Try {
            solver: Box::new(self.solver_within(Wanted::WITNESS, self.free_bytes().min(most))),
            has_most_memory: self.free_bytes() >= most,
        }
    }
}
