//! The plan for a table of given hands.

use make24_core::{Card, Puzzle, Rational, Rules, SearchJob, Solver, Tuning, Wanted, check_size};

use super::hand_group::HandGroup;
use super::{DEPTH, LEAST_SEARCH_BYTES, PuzzleSolver};
use crate::resources::{PROGRAM_BYTES, THREAD_BYTES, rounded_up};
use crate::{Analyser, Column, Columns, Game, Resources, Shortage};

/// A hand of a user's table is slow if it should take longer than this, with this much memory. The
/// memory is fixed so that every machine leaves out the same counts.
const SLOW_NANOSECONDS: f64 = 2e9;
const USUAL_SEARCH_BYTES: usize = 2_000_000_000;
/// With the four operators, no hand of up to this many cards is slow.
const NEVER_SLOW_CARDS: usize = 6;

/// A search fills this much in about a second.
const QUICK_SEARCH_BYTES: usize = 100_000_000;

/// Tables of a few cards are cheaper to build again than to fetch from a memo that has outgrown
/// the processor's caches.
const MAX_MEMO_BYTES: usize = 256 << 20;

/// The plan for many hands, on all threads, beside a caller that holds some memory of its own.
#[derive(Clone, Copy)]
pub struct GivenHands<'a> {
    rules: Rules,
    resources: &'a Resources,
    /// The program, the game and the caller's own bytes.
    base_bytes: f64,
}

impl<'a> GivenHands<'a> {
    /// A plan under the rules of `game`. [`check`](Self::check) says whether it fits.
    pub fn new<T: Rational>(game: &Game<T>, resources: &'a Resources, caller_bytes: usize) -> Self {
        Self {
            rules: game.rules,
            resources,
            base_bytes: PROGRAM_BYTES + (game.bytes() + caller_bytes) as f64,
        }
    }

    /// The same plan, which other resources stop.
    pub fn with_resources(self, resources: &Resources) -> GivenHands<'_> {
        GivenHands { rules: self.rules, resources, base_bytes: self.base_bytes }
    }

    /// Checks that the memory budget leaves every thread room for a small search. If not, the error
    /// names the `job`, and recommends a budget with room for searches of `search_bytes`.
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

    /// What the caller could hold besides, and still pass [`check`](Self::check).
    pub fn spare_bytes(&self) -> usize {
        (self.resources.memory as f64 - self.need(self.resources.workers(), 0.0)) as usize
    }

    /// What is left of the budget.
    pub fn free_bytes(&self) -> usize {
        let threads = self.resources.workers() as f64 * THREAD_BYTES;
        (self.resources.memory as f64 - self.base_bytes - threads) as usize
    }

    /// What the search of one puzzle is not expected to pass. One that is past a limit takes nothing.
    pub fn ample_search_bytes<C: Card>(&self, wanted: Wanted, puzzle: &Puzzle<C>) -> f64 {
        let job = || SearchJob::new(self.rules, wanted, &puzzle.cards, &[puzzle.target]);
        check_size(&self.rules, wanted, puzzle.cards.len())
            .map_or(0.0, |()| job().ample_bytes(0, false))
    }

    /// The solver of these columns, for hands that have little in common, with this share of what
    /// is left.
    pub fn puzzle_solver(&self, columns: Columns, share: f64) -> PuzzleSolver {
        let (mut tuning, cancel) = (self.tuning(share, 0), &self.resources.cancel);
        tuning.shared_bytes /= 1 + usize::from(!columns.is_disjoint(Analyser::COLUMNS));
        let analyser = Analyser::new(self.rules, columns, tuning, cancel);
        PuzzleSolver::new(self.rules, Column::needs(columns), tuning, cancel, analyser)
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

    /// A solver that shares no tables between hands. It can stand beside a
    /// [`puzzle_solver`](Self::puzzle_solver) in the same `share`, and the work that a hand takes
    /// does not depend on the hands before it.
    pub fn lone_solver(&self, wanted: Wanted, share: f64) -> Solver {
        let tuning = Tuning { shared_bytes: 0, ..self.tuning(share, 0) };
        Solver::new(self.rules, wanted, tuning, self.resources.cancel.clone())
    }

    /// Whether finding all that is `wanted` of one hand would take many seconds, or is past a limit.
    pub fn is_slow(rules: &Rules, wanted: Wanted, Puzzle { cards, target }: &Puzzle) -> bool {
        let nanoseconds = || {
            HandGroup::new(*rules, wanted, &[cards], &[*target])
                .choose(0, USUAL_SEARCH_BYTES)
                .nanoseconds
        };
        (cards.len() > NEVER_SLOW_CARDS || rules.ops.has_extra())
            && (check_size(rules, wanted, cards.len()).is_err() || nanoseconds() > SLOW_NANOSECONDS)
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
    pub fn seconds(&self, wanted: Wanted, Puzzle { cards, target }: &Puzzle) -> f64 {
        let nanoseconds = check_size(&self.rules, wanted, cards.len()).map_or(0.0, |()| {
            HandGroup::new(self.rules, wanted, &[cards], &[*target])
                .announced_nanoseconds(self.tuning(1.0, 0), 1)
        });
        nanoseconds / 1e9 / self.resources.workers() as f64
    }
}
