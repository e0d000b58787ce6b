//! Plans for hands that a user brings, which the solver takes as they come.

use make24_core::{
    Card, Estimate, Fraction, HandJob, Rules, SizeError, Solver, Tuning, Wanted, check_size,
    magnitudes,
};

use super::Shortage;
use super::budget::THREAD_BYTES;
use crate::units::rounded_up;
use crate::{Column, Columns, Game, HandSolver, PuzzleSolver, Questions, Resources, hand_solver};

/// The program, before any table.
const PROGRAM_BYTES: f64 = 13e6;
/// The code of a search, which the system maps as it runs. It matters on the smallest budgets.
const MAPPED_CODE_BYTES: f64 = 4e6;
/// That leaves the search of one hand at least this, if the budget has it beside the program.
const SMALL_SEARCH_BYTES: f64 = 3e6;
/// No search is started with less.
const LEAST_SEARCH_BYTES: f64 = 1e6;
/// One search holds every table that it uses, so it may have most of what a shared memo would.
const SEARCH_SHARE: f64 = 0.75;
const MEMO_SHARE: f64 = 0.125;

/// Tables of four cards are quick to build, and larger ones seldom repay it for one hand.
pub(crate) const DEPTH: usize = 4;
/// A hand is counted by default when that takes about this many pairs of values or fewer, which
/// is up to seven cards with the four operators.
const QUICK_PAIRS: f64 = 1.5e6;
const ALWAYS_QUICK_CARDS: usize = 4;
const NEVER_QUICK_CARDS: usize = 8;
/// A pair with an extra operator costs as much as this many without.
const EXTRA_SLOWNESS: f64 = 8.0;

/// A hand of a user's table is slow if it should take longer than this, with this much memory. The
/// memory is fixed so that every machine leaves out the same counts.
const SLOW_NANOSECONDS: f64 = 2e9;
const USUAL_SEARCH_BYTES: usize = 2_000_000_000;
/// With the four operators, no hand of up to this many cards is slow.
const NEVER_SLOW_CARDS: usize = 6;

/// A search fills this much in about a second.
const QUICK_SEARCH_BYTES: usize = 100_000_000;

/// Writing out the solutions of eight unlike cards, against counting those of an average hand.
const LISTED_SLOWNESS: f64 = 30.0;

/// The most memory spent on the nearest value, which takes a table of the whole hand.
const NEAREST_BYTES: f64 = 1e9;
/// Tables of a few cards are cheaper to build again than to fetch from a memo that has outgrown
/// the processor's caches.
const MAX_MEMO_BYTES: usize = 256 << 20;

/// For a job that does no search, and holds `bytes` beside the program.
///
/// # Errors
///
/// If that is more than it may use.
pub fn check_budget(
    job: &'static str,
    resources: &Resources,
    bytes: usize,
) -> Result<(), Shortage> {
    let need = PROGRAM_BYTES + bytes as f64;
    if need > resources.memory as f64 { Err(Shortage::known(job, resources, need)) } else { Ok(()) }
}

/// The plan for one hand, on one thread.
pub struct OneHand<'a> {
    game: &'a Game,
    /// Their magnitudes, which is all that estimates need.
    cards: Vec<u64>,
    resources: &'a Resources,
}

/// Whether to look for the nearest value.
pub enum NearestPlan {
    /// The hand has too many values, at any budget.
    TooLarge,
    /// With this solver, which may still outgrow its share. More memory might then help, unless it
    /// already had the most.
    #[allow(missing_docs)]
    Try { solver: Box<Solver>, has_most_memory: bool },
}

impl<'a> OneHand<'a> {
    /// For `cards`, under the rules and for the targets of `game`.
    pub fn new(game: &'a Game, cards: &[impl Card], resources: &'a Resources) -> Self {
        Self { game, cards: magnitudes(cards).to_vec(), resources }
    }

    fn job(&self, wanted: Wanted) -> HandJob<'_> {
        HandJob { rules: &self.game.rules, wanted, cards: &self.cards, targets: &self.game.targets }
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
    ///
    /// # Errors
    ///
    /// If the hand is too large for that.
    pub fn wanted(&self, always_count: bool) -> Result<Wanted, SizeError> {
        let (rules, size) = (&self.game.rules, self.cards.len());
        check_size(rules, Wanted::WITNESS, size)?;
        let is_quick = size <= ALWAYS_QUICK_CARDS
            || ((size < NEVER_QUICK_CARDS || rules.order.is_fixed())
                && self.pairs() <= QUICK_PAIRS);
        let counts = always_count || (is_quick && check_size(rules, Wanted::ALL, size).is_ok());
        let wanted = if counts { Wanted::ALL } else { Wanted::WITNESS };
        check_size(rules, wanted, size).map(|()| wanted)
    }

    fn pairs(&self) -> f64 {
        let sizes = Estimate::typical(&self.game.rules, &self.cards, true);
        let depth = self.cards.len().div_ceil(2).min(DEPTH);
        let slowness = if self.game.rules.ops.has_extra() { EXTRA_SLOWNESS } else { 1.0 };
        slowness * (sizes.query(depth) + sizes.pairs(depth))
    }

    /// The solver, unless the budget leaves it nothing.
    pub fn solver(&self, wanted: Wanted) -> Option<HandSolver> {
        let tuning = self.tuning(self.free_bytes());
        (self.free_bytes() >= LEAST_SEARCH_BYTES)
            .then(|| HandSolver::new(self.game.rules, wanted, tuning, &self.resources.cancel))
    }

    /// How long solving for every target should take. `listed` says that solutions are written out.
    pub fn solve_seconds(&self, wanted: Wanted, listed: bool) -> f64 {
        let (job, bytes) = (self.job(wanted), self.tuning(self.free_bytes()).search_bytes);
        let listing = if listed && wanted.solutions {
            LISTED_SLOWNESS * job.nanoseconds(self.depth())
        } else {
            0.0
        };
        (hand_solver::announced_nanoseconds(job, self.depth(), bytes) + listing) / 1e9
    }

    /// What to advise when solving does not fit.
    pub fn solve_shortage(&self, wanted: Wanted, listed: bool) -> Shortage {
        self.shortage(self.job(wanted).ample_bytes(self.depth(), listed))
    }

    /// The solver of these columns, unless the budget leaves it nothing.
    pub fn puzzle_solver(&self, columns: Columns) -> Option<PuzzleSolver> {
        let questions = Questions::new(
            self.game.rules,
            columns,
            self.tuning(self.free_bytes()),
            &self.resources.cancel,
        );
        Some(PuzzleSolver { solver: self.solver(Column::needs(columns))?, questions })
    }

    /// The solver that lists values, unless all are wanted and that is all but sure not to fit.
    pub fn reach_solver(&self, wanted: Wanted, lists_all: bool) -> Option<Solver> {
        self.solver(wanted).map(|methods| methods.solver).filter(|_| {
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

/// The plan for many hands, on all threads, beside a caller that holds some memory of its own.
pub struct GivenHands<'a> {
    rules: Rules,
    resources: &'a Resources,
    /// The program, the game and the caller's own bytes.
    base_bytes: f64,
}

impl<'a> GivenHands<'a> {
    /// Under the rules of `game`. [`check`](Self::check) says whether it fits.
    pub fn new(game: &Game, resources: &'a Resources, caller_bytes: usize) -> Self {
        Self {
            rules: game.rules,
            resources,
            base_bytes: PROGRAM_BYTES + (game.bytes() + caller_bytes) as f64,
        }
    }

    /// `job` names the caller in a refusal, which recommends room for searches of `search_bytes`.
    ///
    /// # Errors
    ///
    /// If the budget leaves the searches next to nothing.
    pub fn check(
        &self,
        job: &'static str,
        search_bytes: impl FnOnce() -> f64,
    ) -> Result<(), Shortage> {
        if self.need(self.resources.workers(), LEAST_SEARCH_BYTES) <= self.resources.memory as f64 {
            return Ok(());
        }
        // A larger budget may run more threads, and so need more again.
        let search_bytes = search_bytes();
        let mut threads = 1;
        let advised = |threads| rounded_up(self.need(threads, search_bytes));
        while self.resources.with_memory(advised(threads) as usize).workers() > threads {
            threads += 1;
        }
        Err(Shortage::bounded(job, self.resources, advised(threads)))
    }

    /// The budget that this many searches of `search_bytes` each take.
    pub(crate) fn need(&self, threads: usize, search_bytes: f64) -> f64 {
        let search_bytes = search_bytes.max(LEAST_SEARCH_BYTES);
        self.base_bytes + threads as f64 * (THREAD_BYTES + search_bytes / Tuning::SEARCHES)
    }

    /// What is left of the budget.
    pub fn free_bytes(&self) -> usize {
        let threads = self.resources.workers() as f64 * THREAD_BYTES;
        (self.resources.memory as f64 - self.base_bytes - threads) as usize
    }

    /// What the search of one hand is not expected to pass. One that is past a limit takes nothing.
    pub fn ample_search_bytes(&self, wanted: Wanted, cards: &[impl Card], target: Fraction) -> f64 {
        let job = HandJob {
            rules: &self.rules,
            wanted,
            cards: &magnitudes(cards),
            targets: &[*target.numer()],
        };
        check_size(&self.rules, wanted, cards.len()).map_or(0.0, |()| job.ample_bytes(0, false))
    }

    /// The solver of these columns, for hands that have little in common, with this share of what
    /// is left.
    pub fn puzzle_solver(&self, columns: Columns, share: f64) -> PuzzleSolver {
        let (mut tuning, cancel) = (self.tuning(share, 0), &self.resources.cancel);
        tuning.shared_bytes /= 1 + usize::from(!columns.is_disjoint(Questions::COLUMNS));
        let solver = HandSolver::new(self.rules, Column::needs(columns), tuning, cancel);
        PuzzleSolver { solver, questions: Questions::new(self.rules, columns, tuning, cancel) }
    }

    /// A solver for hands that have little in common.
    pub fn solver(&self, wanted: Wanted) -> Solver {
        Solver::new(self.rules, wanted, self.tuning(1.0, 0), self.resources.cancel.clone())
    }

    /// A solver that decides small hands, and soon gives up on the others. Its limit is the same on
    /// every machine that has the memory.
    pub fn quick_solver(&self) -> Solver {
        let tuning = self.tuning(1.0, 0);
        let search_bytes = tuning.search_bytes.min(QUICK_SEARCH_BYTES);
        Solver::new(
            self.rules,
            Wanted::NONE,
            Tuning { search_bytes, shared_bytes: 0, ..tuning },
            self.resources.cancel.clone(),
        )
    }

    /// A solver that shares no tables between hands, and so can stand beside a
    /// [`puzzle_solver`](Self::puzzle_solver) in the same `share`.
    pub fn lone_solver(&self, wanted: Wanted, share: f64) -> Solver {
        let tuning = Tuning { shared_bytes: 0, ..self.tuning(share, 0) };
        Solver::new(self.rules, wanted, tuning, self.resources.cancel.clone())
    }

    /// Whether finding all that is `wanted` of one hand would take many seconds, or is past a limit.
    pub fn is_slow(rules: &Rules, wanted: Wanted, cards: &[impl Card], target: Fraction) -> bool {
        let job = HandJob { rules, wanted, cards: &magnitudes(cards), targets: &[*target.numer()] };
        (cards.len() > NEVER_SLOW_CARDS || rules.ops.has_extra())
            && (check_size(rules, wanted, cards.len()).is_err()
                || hand_solver::nanoseconds(job, 0, USUAL_SEARCH_BYTES) > SLOW_NANOSECONDS)
    }

    /// A solver for hands of one deck, whose small tables serve many.
    pub fn deck_solver(&self, wanted: Wanted) -> Solver {
        Solver::new(self.rules, wanted, self.tuning(1.0, DEPTH), self.resources.cancel.clone())
    }

    fn tuning(&self, share: f64, depth: usize) -> Tuning {
        let tuning =
            Tuning::within((self.free_bytes() as f64 * share) as usize, self.resources.workers());
        Tuning { depth, shared_bytes: tuning.shared_bytes.min(MAX_MEMO_BYTES), ..tuning }
    }

    /// How long one hand should take, spread over the threads. One that is past a limit takes none.
    pub fn seconds(&self, wanted: Wanted, cards: &[impl Card], target: Fraction) -> f64 {
        let job = HandJob {
            rules: &self.rules,
            wanted,
            cards: &magnitudes(cards),
            targets: &[*target.numer()],
        };
        let nanoseconds = check_size(&self.rules, wanted, cards.len()).map_or(0.0, |()| {
            hand_solver::announced_nanoseconds(job, 0, self.tuning(1.0, 0).search_bytes)
        });
        nanoseconds / 1e9 / self.resources.workers() as f64
    }
}
