//! What the search of one hand is expected to take.
//!
//! The times are good to a factor of about three, and rougher with extra operators. Memory is never
//! taken on trust: each search counts what it holds.

use super::forms::FORM_BYTES;
use super::memo::{GROWING, TABLE_BYTES, ValueTable, keeps_witnesses};
use super::quota::hashed_bytes;
use super::reach::REACHED_BYTES;
use super::search::Node;
use super::{FOLDED_CARDS, is_folded, most_sub_hand_bytes, suits_machine_numbers};
use crate::estimate::SearchTimings;
use crate::number::{Exact, Fast, Fractions, by_magnitude};
use crate::score::Tally;
use crate::witness::KeptWitness;
use crate::{Binary, Card, Estimate, Fraction, Magnitude, Ops, Rational, Rules, Timings, Wanted};

/// The solutions of one hand for 24, by size: the means over the hands of 1..13.
const SOLUTIONS: [f64; FOLDED_CARDS + 1] = [0.0, 0.0, 0.05, 0.26, 1.7, 15.0, 170.0, 2.4e3, 4e4];
/// The highest card and the target of those means. Solutions thin out beyond them.
const MEASURED_CARD: f64 = 13.0;
const MEASURED_TARGET: f64 = 24.0;
/// A solvable hand takes at most this share of a full search.
pub(super) const MOST_SEARCHED_IF_SOLVABLE: f64 = 0.3;

/// A search before it has a table or has answered a question.
pub(super) const SEARCH_BYTES: f64 = 2e5;
/// No hand that was tried has a smaller share of the typical values than this.
const LEAST_SHARE: f64 = 0.25;
/// The solutions of n cards for any target, and the forms beneath them, are at most this many
/// times the expressions of n − 2 cards. Small cards and the targets 1 and 2 come nearest.
const MOST_FORMS: f64 = 3.0;
/// A form, and its share of the set of solutions or of the listed expressions.
pub(super) const COUNTED_FORM_BYTES: f64 = 2.0 * FORM_BYTES as f64;
const LISTED_FORM_BYTES: f64 = 10.0 * FORM_BYTES as f64;

pub(super) fn times() -> &'static SearchTimings {
    &Timings::get().search
}

pub struct SearchJob {
    rules: Rules,
    wanted: Wanted,
    /// The cards in order of magnitude.
    cards: Fractions,
    targets: usize,
    largest_target: Magnitude,
    has_negative_target: bool,
    has_zero_target: bool,
    /// How many solutions all the targets have, where a typical hand has 1 for 24.
    relative_solutions: f64,
    /// The share of a full search that is done before the first solution turns up, if one does. It
    /// is the mean over the targets.
    pub(crate) share_searched: f64,
}

impl SearchJob {
    /// The targets ascend, and there is at least one.
    pub fn new<C: Card>(rules: Rules, wanted: Wanted, cards: &[C], targets: &[C::Target]) -> Self {
        let cards = by_magnitude(cards);
        let thinning = |size: Magnitude, measured: f64| measured / size.approx().max(measured);
        let by_cards = thinning(cards[cards.len() - 1].magnitude(), MEASURED_CARD);
        let thinnings = || {
            targets.iter().map(|target| by_cards * thinning(target.magnitude(), MEASURED_TARGET))
        };
        let in_order = share_in_order(&rules, cards.len());
        let searched = cards.len().min(FOLDED_CARDS);
        let operators = rules.ops.basic().binary.len().max(1) as f64 / 4.0;
        let solutions = SOLUTIONS[searched] * in_order * operators.powi(searched as i32 - 1);
        let shares = thinnings().map(|thinning| 1.0 / (1.0 + solutions * thinning));
        Self {
            rules,
            wanted,
            targets: targets.len(),
            largest_target: targets
                .iter()
                .map(|target| target.magnitude())
                .max()
                .unwrap_or_default(),
            has_negative_target: *targets[0].value().numer() < 0,
            has_zero_target: targets.iter().any(|target| target.magnitude() == Magnitude(0)),
            relative_solutions: in_order * thinnings().sum::<f64>(),
            share_searched: shares.sum::<f64>() / targets.len() as f64,
            cards,
        }
    }

    /// The cards that have tables. A folded hand seldom needs more than those of its largest cards.
    fn searched(&self) -> &[Fraction] {
        let folds = is_folded(&self.rules, self.wanted, self.cards.len());
        &self.cards[if folds { self.cards.len() - FOLDED_CARDS } else { 0 }..]
    }

    pub(super) fn sizes(&self) -> Estimate {
        let signed = self.wanted.expressions || self.has_negative_target;
        Estimate::typical_of(&self.rules, self.searched(), signed)
    }

    fn in_doubles(&self) -> bool {
        suits_machine_numbers(&self.rules, self.searched(), self.largest_target)
    }

    /// How many times slower than in doubles its arithmetic is.
    pub(super) fn slowness(&self) -> f64 {
        if self.in_doubles() { 1.0 } else { times().exact_slowness }
    }

    /// One entry of a table, with as wide a value as is typical.
    pub(super) fn entry_bytes(&self) -> f64 {
        let fast = ValueTable::<Fast>::ENTRY_BYTES as f64;
        self.kept_witness_bytes() + if self.in_doubles() { fast } else { 1.5 * fast }
    }

    /// What a kept witness adds to each entry of a table.
    fn kept_witness_bytes(&self) -> f64 {
        f64::from(keeps_witnesses(self.wanted)) * size_of::<KeptWitness>() as f64
    }

    /// One entry of a table, with as wide a value as the rules allow.
    fn widest_entry_bytes(&self) -> f64 {
        let bits = match self.rules.bit_limit() {
            Some(bits) => f64::from(bits),
            None => {
                self.searched().iter().map(|card| (card.magnitude().approx() + 1.0).log2()).sum()
            }
        };
        let heap = if bits < 63.0 { 0.0 } else { Exact::heap_bytes_at(2.0 * bits) };
        ValueTable::<Exact>::ENTRY_BYTES as f64 + heap
    }

    /// How many times a target's ways are all visited.
    pub(super) fn passes(&self) -> f64 {
        f64::from(self.wanted.tally())
            + times().slowness_of_forms * f64::from(self.wanted.solutions)
    }

    /// The time to list the solutions for every target, if `solutions` is wanted.
    pub(super) fn listing_nanoseconds(&self) -> f64 {
        if !self.wanted.solutions {
            return 0.0;
        }
        let measured = self.cards.len().min(times().listing.len() - 1);
        let beyond = times().slowness_per_card.powi((self.cards.len() - measured) as i32);
        times().listing[measured] * beyond * self.relative_solutions
    }

    /// The time to write out one target's witness.
    pub(super) fn witness_nanoseconds(&self) -> f64 {
        let easiest = f64::from(self.wanted.easiest()) * times().easiest;
        f64::from(self.wanted.witness) * times().witness + easiest
    }

    /// The time for this hand alone, tables of up to `depth` cards included.
    pub fn nanoseconds(&self, depth: usize) -> f64 {
        let sizes = self.sizes();
        let depth = depth.max(sizes.cards() / 2).min(sizes.cards() - 1);
        let build: f64 = (2..=depth).map(|size| sizes.parts(size) * sizes.pairs(size)).sum();
        let search =
            self.targets as f64 * self.target_nanoseconds(&sizes, depth, self.share_searched);
        self.slowness() * (build * times().build + search) + self.listing_nanoseconds()
    }

    /// The time to list every value of the hand.
    pub fn reach_nanoseconds(&self) -> f64 {
        let sizes = self.sizes();
        let pairs = (2..=sizes.cards()).map(|size| sizes.parts(size) * sizes.pairs(size));
        self.slowness() * pairs.sum::<f64>() * times().build
    }

    pub(super) fn target_nanoseconds(
        &self,
        sizes: &Estimate,
        depth: usize,
        share_searched: f64,
    ) -> f64 {
        times().target
            + self.witness_nanoseconds()
            + times().query
                * sizes.query(depth)
                * self.passes().max(times().slowness_of_hits * share_searched)
    }

    pub(super) fn most_forms(&self) -> f64 {
        if !self.wanted.solutions {
            return 0.0;
        }
        let expressions = Estimate::uncrowded(&self.rules, &self.cards);
        let selections = if self.rules.use_all { 1.0 } else { 2.0 };
        selections * MOST_FORMS * expressions.values(self.cards.len().saturating_sub(2).max(1))
    }

    /// The largest sub-hand that gets a table, because some step takes any value of it.
    fn largest_table(&self, depth: usize) -> usize {
        let cards = self.searched();
        let ops = self.rules.ops;
        let lists_operands =
            self.wanted.counts() || self.rules.limits_values() || !ops.has(Binary::Add);
        // In `t + 0*y`, y has all the cards but those that make the target and the zero.
        let for_zero = if cards[0].natural() == Some(0) { 1 } else { 2 };
        let for_target = usize::from(!self.has_zero_target);
        let others = if ops.has(Binary::Pow) { 1 } else { for_zero + for_target };
        let free = if lists_operands { cards.len().saturating_sub(others) } else { 0 };
        depth.max(free).max(cards.len() / 2).min(cards.len())
    }

    fn ample_table_bytes(&self, sizes: &Estimate, largest: usize) -> f64 {
        let tables: f64 = (1..=largest).map(|size| sizes.parts(size)).sum();
        let entries = sizes.entries(largest) + GROWING as f64 * sizes.values(largest);
        SEARCH_BYTES
            + most_sub_hand_bytes(&self.rules.space().repeats(self.searched()), &self.rules) as f64
            + tables * TABLE_BYTES as f64
            + entries * (self.widest_entry_bytes() + self.kept_witness_bytes())
    }

    /// A quota that is enough for the search, with tables of up to `depth` cards. `listed`
    /// says that the solutions are written out too.
    pub fn ample_bytes(&self, depth: usize, listed: bool) -> f64 {
        let sizes = Estimate::ample(&self.rules, self.searched());
        let form_bytes = if listed { LISTED_FORM_BYTES } else { COUNTED_FORM_BYTES };
        // Counts keep negative values and forms do not, so a hand can have two sets of tables.
        let searches = 1.0 + f64::from(self.wanted.solutions);
        let tables = self.ample_table_bytes(&sizes, self.largest_table(depth));
        searches * (tables + self.ample_answer_bytes(&sizes, depth))
            + self.most_forms() * form_bytes
    }

    fn ample_answer_bytes(&self, sizes: &Estimate, depth: usize) -> f64 {
        let tabled = depth.max(sizes.cards() / 2).min(sizes.cards() - 1);
        let questions: f64 = (tabled + 1..=sizes.cards()).map(|size| sizes.asked(size)).sum();
        let answer_bytes = hashed_bytes::<((Node, Exact), Tally)>() as f64;
        let heap_bytes = self.widest_entry_bytes() - ValueTable::<Exact>::ENTRY_BYTES as f64;
        f64::from(self.rules.unary_room() + 1) * questions * (answer_bytes + heap_bytes)
    }

    /// A quota that is enough for a count that needs no table above `depth`.
    pub(crate) fn ample_counting_bytes(&self, depth: usize) -> f64 {
        let sizes = Estimate::ample(&self.rules, &self.cards);
        let largest = depth.max(sizes.cards() / 2).min(sizes.cards());
        self.ample_table_bytes(&sizes, largest) + self.ample_answer_bytes(&sizes, depth)
    }

    /// A quota that is enough to list every value of the hand.
    pub fn ample_reach_bytes(&self) -> f64 {
        let sizes = Estimate::ample(&self.rules, &self.cards);
        let all = self.cards.len();
        self.ample_table_bytes(&sizes, all) + sizes.entries(all) * REACHED_BYTES as f64
    }

    /// What the table of all its cards is all but sure to take. It is 0 where nothing is known.
    pub fn least_whole_table_bytes(&self) -> f64 {
        if self.rules.ops.basic() != Ops::BASIC || self.rules.max_value.is_some() {
            return 0.0;
        }
        let basic = Rules { ops: Ops::BASIC, max_bits: None, ..self.rules };
        let values = Estimate::typical_of(&basic, &self.cards, false).values(self.cards.len());
        let swaps =
            self.cards.chunk_by(Fraction::eq).flat_map(|run| 1..=run.len()).map(|k| k as f64);
        values / swaps.product::<f64>() * LEAST_SHARE * self.entry_bytes()
    }
}

/// The share of a hand's solutions that keep to a fixed order, if there is one.
fn share_in_order(rules: &Rules, cards: usize) -> f64 {
    (3..=cards as u64).map(|nth| (2.0 / rules.space().orders_kept(nth) as f64).min(1.0)).product()
}
