//! Solves hands as they come, under any rules, sharing the tables of their sub-hands.

mod all_targets;
mod deepen;
mod demand;
mod distinct;
mod first;
mod fold;
mod forms;
mod listing;
mod memo;
mod needs;
mod outline;
mod position;
mod precheck;
mod questions;
mod quota;
mod reach;
mod residues;
mod search;
mod sieve;
mod tunings;
mod upwards;
mod ways;
mod weigh;
mod workspace;

use std::cell::OnceCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::fold::FOLDED_CARDS;
pub use demand::SearchJob;
pub use fold::is_folded;
pub use needs::Needs;
pub use position::{Move, Origin, Position};
pub use precheck::may_make;
pub use quota::Allowance;
pub use reach::{Reach, Reached};
pub use tunings::SearchDemand;

use self::all_targets::are_sought_together;
use self::deepen::Deepening;
use self::first::Start;
use self::forms::MOST_KEPT_LEAVES;
use self::memo::{Memo, Memoised};
use self::precheck::three_may_make;
use self::quota::Quota;
use self::search::Search;
use self::workspace::Workspace;
use crate::deal::{Repeats, SubHands};
use crate::number::fractions;
use crate::number::{EXACT_BITS, Exact, Fast, Number, fast_is_exact};
use crate::puzzle::OutcomeBuilder;
use crate::rules::Annihilator;
use crate::{
    Cancel, Card, Expression, Fraction, Instructions, Magnitude, Outcome, Rational, Result, Rules,
    Wanted, check_size, hand_text, whole,
};

/// The most that one thread keeps of the forms of small sub-hands.
const KEPT_FORM_BYTES: usize = 250_000_000;
/// A hand whose sub-hands take more than this is rare, so they are not kept.
const KEPT_SUB_HAND_BYTES: usize = 150_000;

/// Choices that change a solver's speed and memory, and never its results.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Sub-hands of up to this many cards get tables; those of half a hand always do.
    pub depth: usize,
    /// The solver is for one hand, whose larger sub-hands get tables as it is asked for more targets.
    pub deepens: bool,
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
    /// The share of a budget that goes to the tables which hands share.
    pub const SHARED: f64 = 1.0 / 3.0;
    /// The share that goes to the searches. The rest is for the forms and sub-hands that are kept
    /// between them.
    pub const SEARCHES: f64 = 1.0 / 2.0;

    /// Shares `bytes` between the memo and this many searches at once.
    pub fn within(bytes: usize, searches: usize) -> Self {
        Self {
            depth: 0,
            deepens: false,
            sweep: false,
            machine_numbers: true,
            shared_bytes: (bytes as f64 * Self::SHARED) as usize,
            search_bytes: (bytes as f64 * Self::SEARCHES) as usize / searches,
        }
    }
}

/// Whether doubles are exact for these cards, and any target of up to this magnitude.
fn suits_machine_numbers(rules: &Rules, cards: &[Fraction], target: Magnitude) -> bool {
    let leaves = cards.iter().map(|&card| rules.ops.leaf_magnitude(card));
    rules.ops.keeps_values_bounded()
        && rules.bit_limit().is_none_or(|bits| bits >= EXACT_BITS)
        && fast_is_exact(leaves.chain([target]))
}

/// What the sub-hands of a hand take once every one has been split.
fn most_sub_hand_bytes(repeats: &[u8], rules: &Rules) -> usize {
    let space = rules.space();
    SubHands::bytes(
        space.sub_hand_count(repeats, rules.use_all),
        space.most_splits(repeats, rules.use_all),
    )
}

/// A solver for one set of rules, to be shared between threads. Its hands are sorted, unless the
/// order is fixed. Their cards may be of a deck or any [`Fraction`], and so may their targets.
///
/// ```
/// # use make24_core::{Cancel, Rules, Solver, Tuning, Wanted};
/// let wanted = Wanted { expressions: true, solutions: true, ..Wanted::default() };
/// let solver = Solver::new(Rules::default(), wanted, Tuning::within(1 << 28, 1), Cancel::default());
/// let outcome = &solver.solve(&[1u64, 2, 3, 4], &[24i64])?[0];
/// assert_eq!((outcome.expressions, outcome.solutions), (242, 3));
/// # Ok::<(), make24_core::Error>(())
/// ```
pub struct Solver {
    rules: Rules,
    wanted: Wanted,
    tuning: Tuning,
    cancel: Cancel,
    instructions: Instructions,
    fast: Memo<Fast>,
    exact: Memo<Exact>,
    sub_hands: DashMap<Repeats, Arc<SubHands>, FxBuildHasher>,
    sub_hand_bytes: AtomicUsize,
    deepening: Deepening,
    /// Each workspace stays with one thread, in whose processor's cache it is.
    workspaces: Mutex<FxHashMap<ThreadId, Box<Workspace<()>>>>,
    /// A solver for the four operators alone and no limit, which settle most hands of a richer game
    /// in far less time.
    basic: Option<Box<Self>>,
}

impl Solver {
    /// A solver that computes what is `wanted`, and no more.
    pub fn new(rules: Rules, wanted: Wanted, mut tuning: Tuning, cancel: Cancel) -> Self {
        let basic = (rules.bit_limit().is_some() && !wanted.easiest()).then(|| {
            let own = Tuning { sweep: false, shared_bytes: tuning.shared_bytes / 4, ..tuning };
            tuning.shared_bytes -= own.shared_bytes;
            Box::new(Self::new(rules.basic(), Wanted::WITNESS, own, cancel.clone()))
        });
        Self {
            rules,
            wanted,
            tuning,
            cancel,
            instructions: Instructions::best(),
            fast: Memo::new(),
            exact: Memo::new(),
            sub_hands: DashMap::default(),
            sub_hand_bytes: AtomicUsize::new(0),
            deepening: Deepening::default(),
            workspaces: Mutex::default(),
            basic,
        }
    }

    fn quota(&self) -> Quota<'_> {
        Quota::new(self.tuning.search_bytes, self.unlimited())
    }

    /// The allowance of a call that only the solver's own switch stops.
    pub fn unlimited(&self) -> Allowance<'_> {
        Allowance { work: u64::MAX, cancel: &self.cancel }
    }

    /// Small sets of sub-hands are kept, within an eighth of what the shared tables may take.
    fn sub_hands_of(&self, repeats: Repeats) -> Arc<SubHands> {
        if let Some(known) = self.sub_hands.get(&repeats) {
            return known.clone();
        }
        let sub_hands = Arc::new(self.rules.space().sub_hands(&repeats, self.rules.use_all));
        let bytes = most_sub_hand_bytes(&repeats, &self.rules);
        let room = (self.tuning.shared_bytes / 8).saturating_sub(self.sub_hand_bytes.load(Relaxed));
        if bytes <= KEPT_SUB_HAND_BYTES.min(room) {
            self.sub_hand_bytes.fetch_add(bytes, Relaxed);
            self.sub_hands.insert(repeats, sub_hands.clone());
        }
        sub_hands
    }

    fn machine_numbers(&self, cards: &[Fraction], targets: &[Fraction]) -> bool {
        let largest = targets.iter().map(|target| target.magnitude()).max().unwrap_or_default();
        self.tuning.machine_numbers && suits_machine_numbers(&self.rules, cards, largest)
    }

    /// One outcome for each target. They are sorted and not empty, and the hand has passed
    /// [`check_size`].
    pub fn solve(&self, cards: &[impl Card], targets: &[impl Rational]) -> Result<Vec<Outcome>> {
        self.solve_fractions(&fractions(cards), &[], &fractions(targets), self.unlimited())
    }

    /// As [`solve`](Self::solve), for one target and with a limit on the work.
    pub fn decide(
        &self,
        cards: &[Fraction],
        target: Fraction,
        allowance: Allowance<'_>,
    ) -> Result<Outcome> {
        Ok(self.solve_fractions(cards, &[], &[target], allowance)?.remove(0))
    }

    /// The outcome of the numbers that are left, or `None` if they are too large to decide.
    pub fn finish(
        &self,
        position: &Position,
        target: Fraction,
        allowance: Allowance<'_>,
    ) -> Result<Option<Outcome>> {
        let Some(cards) = position.cards() else {
            // One number that no step can change is too large to be the target.
            return Ok(
                (position.size() == 1 && self.rules.unary_room() == 0).then(Outcome::default)
            );
        };
        if !three_may_make(&self.rules, &cards, target) {
            return Ok(Some(Outcome::default()));
        }
        if check_size(&self.rules, self.wanted, cards.len()).is_err() {
            return Ok(None);
        }
        match self.solve_fractions(&cards, &position.origins(), &[target], allowance) {
            Ok(mut outcomes) => Ok(outcomes.pop()),
            Err(crate::Error::Cancelled) => Err(crate::Error::Cancelled),
            Err(_) => Ok(None),
        }
    }

    /// `origins` is empty, or has one for each card.
    fn solve_fractions(
        &self,
        cards: &[Fraction],
        origins: &[Origin],
        targets: &[Fraction],
        allowance: Allowance<'_>,
    ) -> Result<Vec<Outcome>> {
        let quota = Quota::new(self.tuning.search_bytes, allowance);
        self.solve_within(&quota, cards, origins, targets).map_err(|error| match error {
            // It may have been a folded hand that outgrew the quota.
            crate::Error::Outgrew(_) => crate::Error::Outgrew(hand_text(cards)),
            other => other,
        })
    }

    fn solve_within(
        &self,
        quota: &Quota<'_>,
        cards: &[Fraction],
        origins: &[Origin],
        targets: &[Fraction],
    ) -> Result<Vec<Outcome>> {
        if self.machine_numbers(cards, targets) {
            self.solve_in::<Fast>(quota, cards, origins, targets)
        } else {
            self.solve_in::<Exact>(quota, cards, origins, targets)
        }
    }

    fn solve_in<N: Memoised>(
        &self,
        quota: &Quota<'_>,
        cards: &[Fraction],
        origins: &[Origin],
        targets: &[Fraction],
    ) -> Result<Vec<Outcome>> {
        let (wanted, rules) = (self.wanted, &self.rules);
        let searches = [OnceCell::new(), OnceCell::new()];
        let search = |signed: bool| -> Result<&Search<'_, N>> {
            let new =
                || Search::with_origins(self, quota, cards, origins, signed, self.tuning.depth);
            searches[usize::from(signed)].get_or_init(new).as_ref().map_err(Clone::clone)
        };
        // Only the count of expressions needs the negative steps that could be avoided.
        let counts_negatives = wanted.expressions && rules.steps.allow_negatives();
        let weighing = || search(counts_negatives || rules.needs_negatives(targets[0]));
        let wholes = || targets.iter().map(|&target| whole(target)).collect::<Option<Vec<_>>>();
        let swept = match self.tuning.sweep.then(wholes).flatten() {
            Some(targets) => Some(weighing()?.sweep(&targets)),
            None => None,
        };

        let mut outcomes = vec![Outcome::default(); targets.len()];
        let start =
            match swept.is_none() && are_sought_together(rules, wanted, cards.len(), targets) {
                true => search(rules.needs_negatives(targets[0]))?
                    .first_of_each(targets, &mut outcomes)?,
                false => Start::default(),
            };

        let builder = OutcomeBuilder::new(cards, wanted);
        let solve_one = |at: usize, target: Fraction| {
            quota.cancel.check()?;
            searches.iter().filter_map(OnceCell::get).flatten().for_each(Search::forget_if_large);
            let value = N::given(target);
            let plain = || search(rules.needs_negatives(target));
            let mut outcome =
                Outcome { solvable: self.within_reach(cards, target), ..Outcome::default() };
            let weighs = outcome.solvable && (wanted.tally() || swept.is_some());
            if weighs {
                let search = weighing()?;
                let weighed = swept.as_ref().map_or_else(|| search.weigh(&value), |all| all[at]);
                outcome = builder.outcome(search.checked(weighed.tally)?);
                if outcome.solvable && wanted.easiest() {
                    outcome.witness = Some(search.easiest(weighed, &value, None)?);
                }
            }
            if outcome.solvable && wanted.solutions {
                outcome.solutions = self.count_distinct(plain()?, &value)?;
                outcome.solvable = outcome.solutions > 0;
            }
            let settled = weighs || wanted.solutions;
            if outcome.solvable && outcome.witness.is_none() && (wanted.witness || !settled) {
                let mut found = self.shortcut(quota, cards, target)?;
                outcome.solvable = found.is_some();
                if !outcome.solvable {
                    let tokens = plain()?.first(&value, start, wanted.witness)?;
                    outcome.solvable = tokens.is_some();
                    found = tokens.map(|tokens| Expression::of(tokens, rules));
                }
                outcome.witness = found.filter(|_| wanted.witness);
            }
            Ok(outcome)
        };
        for (at, outcome) in
            outcomes.iter_mut().enumerate().filter(|(_, outcome)| !outcome.solvable)
        {
            *outcome = solve_one(at, targets[at])?;
            searches
                .iter()
                .filter_map(OnceCell::get)
                .flatten()
                .for_each(Search::deepen_if_worthwhile);
        }
        Ok(outcomes)
    }

    /// The four operators make nothing whose magnitude is as large as Π(magnitude + 1), and only a
    /// card can be above `max_value`.
    fn within_reach(&self, cards: &[Fraction], target: Fraction) -> bool {
        if self.rules.max_value.is_some_and(|most| !Exact::given(target).is_within(most)) {
            return cards.contains(&target) && (cards.len() == 1 || !self.rules.use_all);
        }
        let bound = Magnitude::bound(cards.iter().map(|card| card.magnitude()));
        self.rules.ops.has_extra() || Magnitude::bound([target.magnitude()]) <= bound
    }

    fn count_distinct<N: Memoised>(&self, search: &Search<'_, N>, target: &N) -> Result<i64> {
        let idle = || self.workspaces.lock().expect("no holder of this lock panics");
        let thread = std::thread::current().id();
        // The hands of a deck often ask the same of a sub-hand that lacks two cards, table or no table.
        let cards = search.sub_hands.size(search.sub_hands.whole());
        let is_shared = self.tuning.depth > 0 && !N::IS_MACHINE;
        let shared = if is_shared { cards.saturating_sub(2) } else { 0 };
        let kept_leaves = search.depth.get().max(shared).min(MOST_KEPT_LEAVES);
        let space = idle().remove(&thread).filter(|space| space.forms.kept_leaves >= kept_leaves);
        let mut space = space.unwrap_or_else(|| Box::new(Workspace::new(kept_leaves)));
        let count = search.count_distinct(target, &mut space)?;
        space.trim(KEPT_FORM_BYTES.min(self.tuning.search_bytes / 4));
        idle().insert(thread, space);
        Ok(count)
    }

    /// The first `limit` distinct solutions, the easiest first. The solver must want scores.
    pub fn list(
        &self,
        cards: &[impl Card],
        target: impl Rational,
        limit: usize,
    ) -> Result<Vec<Expression>> {
        self.list_fractions(&fractions(cards), target.value(), limit)
    }

    fn list_fractions(
        &self,
        cards: &[Fraction],
        target: Fraction,
        limit: usize,
    ) -> Result<Vec<Expression>> {
        let (quota, depth) = (&self.quota(), self.tuning.depth);
        let signed = self.rules.needs_negatives(target);
        if self.machine_numbers(cards, &[target]) {
            Search::new(self, quota, cards, signed, depth)?
                .list_distinct(&Fast::given(target), limit)
        } else {
            Search::new(self, quota, cards, signed, depth)?
                .list_distinct(&Exact::given(target), limit)
        }
    }

    /// For the join: the number of expressions `0*y`, `y*0` and `0/y` in which y has these `cards`.
    pub(crate) fn count_annihilated(&self, cards: &[u64]) -> Result<u64> {
        let (quota, signed) = (&self.quota(), self.rules.steps.allow_negatives());
        let search =
            Search::<Fast>::new(self, quota, &fractions(cards), signed, self.tuning.depth)?;
        let count = |step: Annihilator| {
            (1 + u64::from(step.op.commutes()))
                * search.annihilated(search.sub_hands.whole(), step).count
        };
        search.checked(Annihilator::all(&self.rules).map(count).sum())
    }

    /// For the join: whether `cards` make `value` by a last step that adds or subtracts.
    pub(crate) fn ends_in_sum(&self, cards: &[u64], value: i64) -> Result<bool> {
        let (quota, signed) = (&self.quota(), self.rules.needs_negatives(value));
        Search::new(self, quota, &fractions(cards), signed, self.tuning.depth)?
            .ends_in_sum(&Fast::whole(value))
    }
}
