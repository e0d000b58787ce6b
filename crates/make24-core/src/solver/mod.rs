//! Solves hands as they come, under any rules, sharing the tables of their sub-hands.

mod distinct;
mod first;
mod forms;
mod memo;
mod reach;
mod search;
mod shape;
mod ways;
mod weigh;

use std::cell::OnceCell;
use std::sync::{Arc, Mutex};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

pub use first::FOLDED_CARDS;
pub use reach::Reached;

use self::distinct::Workspace;
use self::memo::{Memo, Memoised, Table};
use self::search::Search;
use self::shape::Shape;
use crate::assemble::Step;
use crate::number::{Exact, Fast, Number, fast_is_exact};
use crate::outcome::Tally;
use crate::{Cancel, Expression, MAX_CARDS, Outcome, Result, Rules, Wanted, counts_fit, refuse};

/// The most that one thread keeps of the forms of small sub-hands.
const KEPT_FORM_BYTES: usize = 250_000_000;

/// Choices that change a solver's speed and memory, and never its results.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Sub-hands of up to this many cards get tables; those of half a hand always do.
    pub depth: usize,
    /// Weigh all targets in one pass over a hand's values, not one by one.
    pub sweep: bool,
    /// Use doubles wherever their bound holds.
    pub machine_numbers: bool,
    /// The budget for the tables that hands share.
    pub shared_bytes: usize,
    /// The budget for the search of one hand, on each thread.
    pub search_bytes: usize,
}

impl Tuning {
    /// Shares `bytes` between the memo and the searches of `threads` threads.
    pub fn within(bytes: usize, threads: usize) -> Self {
        let (shared_bytes, search_bytes) = (bytes / 3, bytes / 2 / threads);
        Self { depth: 0, sweep: false, machine_numbers: true, shared_bytes, search_bytes }
    }

    /// The bytes of one table entry for such hands and targets.
    pub fn entry_bytes(rules: &Rules, cards: &[u64], targets: &[i64]) -> usize {
        let fast = suits_machine_numbers(rules, cards, targets);
        if fast { Table::<Fast>::ENTRY_BYTES } else { Table::<Exact>::ENTRY_BYTES }
    }
}

/// Whether doubles are exact for the sorted `targets`.
pub fn suits_machine_numbers(rules: &Rules, cards: &[u64], targets: &[i64]) -> bool {
    let ends = [targets[0], targets[targets.len() - 1]].map(i64::unsigned_abs);
    !rules.ops.has_extra() && fast_is_exact(cards, ends[0].max(ends[1]))
}

/// A solver for one set of rules, to be shared between threads.
///
/// ```
/// # use make24_core::{Cancel, Rules, Solver, Tuning, Wanted};
/// let wanted = Wanted { expressions: true, solutions: true, ..Wanted::default() };
/// let solver = Solver::new(Rules::default(), wanted, Tuning::within(1 << 28, 1), Cancel::default());
/// let outcome = &solver.solve(&[1, 2, 3, 4], &[24])?[0];
/// assert_eq!((outcome.expressions, outcome.solutions), (242, 3));
/// # Ok::<(), make24_core::Error>(())
/// ```
pub struct Solver {
    rules: Rules,
    wanted: Wanted,
    tuning: Tuning,
    cancel: Cancel,
    fast: Memo<Fast>,
    exact: Memo<Exact>,
    shapes: DashMap<Vec<u8>, Arc<Shape>, FxBuildHasher>,
    workspaces: Mutex<Vec<Workspace<()>>>,
    /// For the four operators alone, which settle most hands of a richer game at far less cost.
    basic: Option<Box<Self>>,
}

impl Solver {
    /// A solver that computes what is `wanted`, and no more.
    pub fn new(rules: Rules, wanted: Wanted, mut tuning: Tuning, cancel: Cancel) -> Self {
        let basic = (rules.ops.has_extra() && !wanted.easiest()).then(|| {
            let rules = Rules { ops: rules.ops.basic(), ..rules };
            let wanted = Wanted { witness: true, ..Wanted::default() };
            let own = Tuning { sweep: false, shared_bytes: tuning.shared_bytes / 4, ..tuning };
            tuning.shared_bytes -= own.shared_bytes;
            Box::new(Self::new(rules, wanted, own, cancel.clone()))
        });
        let (fast, exact) = (Memo::new(), Memo::new());
        Self {
            rules,
            wanted,
            tuning,
            cancel,
            fast,
            exact,
            shapes: DashMap::default(),
            workspaces: Mutex::default(),
            basic,
        }
    }

    /// Refuses a hand size at which a wanted result could not be held.
    pub fn check_size(rules: &Rules, wanted: Wanted, cards: usize) -> Result<()> {
        if !(1..=MAX_CARDS).contains(&cards) {
            refuse!("a hand has 1 to {MAX_CARDS} cards, not {cards}");
        }
        // Keys and their fingerprints are sized for the same hands as counts.
        let fits = |cards| cards <= 11 && counts_fit(rules, cards);
        if (wanted.tally() || wanted.solutions) && !fits(cards) {
            let most = (1..cards).rev().find(|&cards| fits(cards)).unwrap_or(1);
            refuse!(
                "counts and scores stop at {most} cards in this game, where they are sure to fit 64 bits; for {cards} cards use --columns witness"
            );
        }
        Ok(())
    }

    fn machine_numbers(&self, cards: &[u64], targets: &[i64]) -> bool {
        self.tuning.machine_numbers && suits_machine_numbers(&self.rules, cards, targets)
    }

    /// One outcome for each target. Both lists are sorted and not empty, and the hand has passed
    /// [`check_size`](Self::check_size).
    pub fn solve(&self, cards: &[u64], targets: &[i64]) -> Result<Vec<Outcome>> {
        if self.machine_numbers(cards, targets) {
            self.solve_in::<Fast>(cards, targets)
        } else {
            self.solve_in::<Exact>(cards, targets)
        }
    }

    fn solve_in<N: Memoised>(&self, cards: &[u64], targets: &[i64]) -> Result<Vec<Outcome>> {
        let (wanted, rules) = (self.wanted, &self.rules);
        let searches = [OnceCell::new(), OnceCell::new()];
        let search = |signed: bool| -> Result<&Search<'_, N>> {
            let new = || Search::new(self, cards, signed, self.tuning.depth);
            searches[usize::from(signed)].get_or_init(new).as_ref().map_err(Clone::clone)
        };
        // Only the count of expressions needs the negative steps that could be avoided.
        let counts_negatives = wanted.expressions && rules.steps.allow_negatives();
        let weighing = || search(counts_negatives || rules.needs_negatives(targets[0]));
        let swept = if self.tuning.sweep { Some(weighing()?.sweep(targets)) } else { None };

        let solve_one = |(at, &target): (usize, &i64)| {
            let value = N::whole(target);
            let plain = || search(rules.needs_negatives(target));
            let mut outcome =
                Outcome { solvable: self.within_reach(cards, target), ..Outcome::default() };
            let weighs = outcome.solvable && (wanted.tally() || swept.is_some());
            if weighs {
                let search = weighing()?;
                let weighed = swept.as_ref().map_or_else(|| search.weigh(&value), |all| all[at]);
                outcome = Outcome::of(cards, search.checked(weighed.tally)?, wanted);
                if outcome.solvable && wanted.easiest() {
                    outcome.witness = Some(search.easiest(weighed, &value)?);
                }
            }
            if outcome.solvable && wanted.solutions {
                outcome.solutions = self.count_distinct(plain()?, &value)?;
                outcome.solvable = outcome.solutions > 0;
            }
            let settled = weighs || wanted.solutions;
            if outcome.solvable && outcome.witness.is_none() && (wanted.witness || !settled) {
                let mut found = self.shortcut(cards, target)?;
                outcome.solvable = found.is_some();
                if !outcome.solvable {
                    let tokens = plain()?.first(&value, wanted.witness)?;
                    outcome.solvable = tokens.is_some();
                    found = tokens.map(|tokens| Expression::new(tokens, rules));
                }
                outcome.witness = found.filter(|_| wanted.witness);
            }
            Ok(outcome)
        };
        targets.iter().enumerate().map(solve_one).collect()
    }

    /// The four operators make nothing as large as Π(card + 1).
    fn within_reach(&self, cards: &[u64], target: i64) -> bool {
        let bound = cards.iter().fold(1u64, |bound, card| bound.saturating_mul(card + 1));
        self.rules.ops.has_extra() || target.unsigned_abs() < bound
    }

    fn count_distinct<N: Memoised>(&self, search: &Search<'_, N>, target: &N) -> Result<i64> {
        let idle = || self.workspaces.lock().expect("no holder of this lock panics");
        let mut space = idle().pop().unwrap_or_default();
        let count = search.count_distinct(target, &mut space)?;
        space.trim(KEPT_FORM_BYTES.min(self.tuning.search_bytes / 3));
        idle().push(space);
        Ok(count)
    }

    /// The first `limit` distinct solutions, the easiest first. The solver must want scores.
    pub fn list(&self, cards: &[u64], target: i64, limit: usize) -> Result<Vec<Expression>> {
        let (signed, depth) = (self.rules.needs_negatives(target), self.tuning.depth);
        if self.machine_numbers(cards, &[target]) {
            Search::new(self, cards, signed, depth)?.list_distinct(&Fast::whole(target), limit)
        } else {
            Search::new(self, cards, signed, depth)?.list_distinct(&Exact::whole(target), limit)
        }
    }

    /// For the join: the weights of `0*y` and `0/y` over all expressions y of `cards`.
    pub(crate) fn absorbed_by_zero(&self, cards: &[u64]) -> Result<[Tally; 2]> {
        let search = self.absorbing_search(cards)?;
        search.checked(search.absorbed_by_zero(search.shape.whole()))
    }

    /// For the join: the steps of the easiest of those.
    pub(crate) fn easiest_absorbed(&self, cards: &[u64]) -> Result<Vec<Step<f64>>> {
        let search = self.absorbing_search(cards)?;
        let steps = search.checked(search.easiest_absorbed())?.into_iter().map(|step| Step {
            key: step.key,
            token: step.token,
            operands: step.operands.iter().map(Fast::approx).collect(),
            result: step.result.approx(),
        });
        Ok(steps.collect())
    }

    fn absorbing_search(&self, cards: &[u64]) -> Result<Search<'_, Fast>> {
        let signed = self.wanted.expressions && self.rules.steps.allow_negatives();
        Search::new(self, cards, signed, self.tuning.depth)
    }
}
