//! Turns a game into the join's problem of expressions, and decides whether the join is exact for it.

use std::borrow::Cow;

use super::graph::Magnitudes;
use super::kernel::COUNT_SCALE;
use super::problem::{Problem, SETTLED_BATCH_CELLS};
use super::semiring::MOST_LEAVES;
use super::solutions;
use crate::rules::{Annihilator, LeastCards, Unaries};
use crate::witness::SmallCards;
use crate::{Binary, DeckJob, Magnitude, Ops, Rational, Rules, Steps, written_expressions};

/// The ids of hands, and the products of one edge, are numbered in 32 bits.
const MOST_IDS: f64 = (1u64 << 31) as f64;
/// A term has its counts in 32 bits with a sign.
const MOST_IN_A_TERM: u128 = 1 << 31;
/// A sum is a multiple of a half, so a double holds it exactly below this.
const MOST_IN_A_SUM: u128 = 1 << 52;

/// With this many targets, only outside tables of one card or none are worth building.
const MANY_TARGETS: usize = 64;
/// The largest inside table then has all but two cards. For each size of hand, that table is small
/// enough if there are at most this many such sub-hands.
const MOST_RAISED_CHILDREN: [(usize, u64); 4] = [(5, u64::MAX), (6, u64::MAX), (7, 500), (8, 30)];
/// With this many targets, the totals take most of the memory.
const LEAST_SETTLED_TARGETS: usize = 256;
/// From this many cards on, the largest inside table takes more memory than all else together.
const LEAST_STREAMED_CARDS: usize = 10;

/// How many signs a value stands for in the semiring of expressions, and how many of those have scores.
#[derive(Clone, Copy)]
pub struct Signs {
    pub counted: usize,
    pub scored: usize,
}

impl<'g> DeckJob<'g> {
    /// Whether the join gives exact results for this game. It supports every rule, so the hand size is
    /// limited only by the width of its ids and counts.
    pub(super) fn is_served(&self) -> bool {
        let all = written_expressions(&self.rules, self.cards).saturating_mul(COUNT_SCALE as u128);
        self.cards >= 2
            && Unaries::suits(&self.rules)
            && i64::try_from(all).is_ok()
            && ids_fit(&self.problem_of_expressions())
            && self.counts_fit()
    }

    /// Whether every term and every sum is exact. Neither counts more than all the expressions of its
    /// leaves, where the hole of an outside tree is one more leaf.
    fn counts_fit(&self) -> bool {
        let cut = self.problem_of_expressions().largest_cut();
        let rules = Rules { use_all: true, ..self.rules };
        let written = |leaves| written_expressions(&rules, leaves);
        let free = if self.has_formula() { 0 } else { self.most_free_cards().saturating_sub(1) };
        let in_a_term = free.max(cut.largest_child).max(cut.largest_outside() + 1);
        // A pivot has at least the cards of the larger child, and its sum has the rest and a hole.
        let least_pivot = if cut.is_raised() { 1 } else { (cut.largest_child + 1).div_ceil(2) };
        // An annihilator's operator is neither + nor −, which leaves this share of the expressions.
        let ops = rules.ops.binary;
        let annihilating = written(self.most_annihilator_cards()) / ops.len().max(1) as u128
            * (ops - Binary::Add - Binary::Sub).len() as u128;
        written(in_a_term) < MOST_IN_A_TERM
            && written(self.cards - least_pivot + 1).max(annihilating) < MOST_IN_A_SUM
    }

    /// Whether values can be magnitudes in doubles, with inside tables of up to this many cards.
    fn suits_magnitudes(&self, inside: usize) -> bool {
        let leaf = |card: u64| self.rules.ops.leaf_magnitude(card).max(Magnitude(1));
        let highest = Vec::from_iter(self.hands.deck().highest(self.cards).into_iter().map(leaf));
        let target =
            self.targets[0].magnitude().max(self.targets[self.targets.len() - 1].magnitude());
        let outside = ((self.cards - 1) / 2).saturating_sub(1);
        self.rules.suits_magnitudes() && Magnitudes::are_exact(&highest, target, [inside, outside])
    }

    pub(super) fn has_magnitudes(&self) -> bool {
        let free = if self.suits_formula() { 0 } else { self.most_free_cards().saturating_sub(1) };
        self.suits_magnitudes(self.raised_cut().unwrap_or(self.cards / 2).max(free))
    }

    pub(super) fn signs(&self) -> Signs {
        let counted =
            1 + usize::from(self.has_magnitudes() && Magnitudes::has_negatives(&self.rules));
        let scored = if self.rules.needs_negatives(self.targets[0]) { counted } else { 1 };
        Signs { counted, scored: if self.wanted.scores() { scored } else { 0 } }
    }

    /// The cards of the largest child, in a game whose cut is worth raising.
    fn raised_cut(&self) -> Option<usize> {
        let largest_child = self.cards.checked_sub(2)?;
        let is_small =
            |&(cards, most)| cards == self.cards && self.hands.count(largest_child) <= most;
        (self.targets.len() >= MANY_TARGETS
            && MOST_RAISED_CHILDREN.iter().any(is_small)
            && self.suits_magnitudes(largest_child))
        .then_some(largest_child)
    }

    /// Whether `solutions` is wanted, and the join counts it. That takes
    /// [suitable operators](solutions::game_of_forms) in any order, at most ten cards, and values that
    /// doubles hold. Otherwise they must be listed.
    pub fn counts_solutions(&self) -> bool {
        self.wanted.solutions
            && self.cards <= MOST_LEAVES
            && solutions::game_of_forms(self)
                .is_some_and(|game| game.suits_magnitudes(self.cards / 2))
            && self.is_served()
            && solutions::problems(self).iter().all(|forms| ids_fit(&forms.problem))
    }

    /// The join cannot stop at a first solution. So unless it counts solutions, it counts expressions
    /// even to tell which hands are solvable.
    pub(super) fn counts_expressions(&self) -> bool {
        self.wanted.tally() || !self.counts_solutions()
    }

    fn suits_formula(&self) -> bool {
        !self.wanted.scores()
            && self.rules.steps == Steps::Any
            && self.rules.ops == Ops::BASIC
            && self.rules.is_plain()
    }

    /// Whether the x of `0*x` can be counted by a formula, without the values of its sub-expressions.
    pub(super) fn has_formula(&self) -> bool {
        self.suits_formula() && self.has_magnitudes()
    }

    pub(super) fn problem_of_expressions(&self) -> Problem<'g> {
        Problem {
            hands: Cow::Borrowed(self.hands),
            order: self.rules.order,
            sizes: if self.rules.use_all { self.cards } else { 1 }..=self.cards,
            targets: Cow::Borrowed(self.targets),
            raised_cut: self.raised_cut(),
            // Without the formula, annihilators and witnesses need that table whole. The keys of
            // magnitudes also order any two values, which choosing between partners needs.
            streams_inside: self.cards >= LEAST_STREAMED_CARDS
                && self.cards.is_multiple_of(2)
                && self.has_formula(),
            // A row keeps its witness in one word, and every hand gets a row.
            settles: self.wanted.scores()
                && self.targets.len() >= LEAST_SETTLED_TARGETS
                && self.rules.is_plain()
                && SmallCards::new(&self.hands.deck().highest(self.cards)).is_some()
                && self.dealt == self.hands.count(self.cards)
                && self.dealt <= SETTLED_BATCH_CELLS as u64,
            wanted: self.wanted,
        }
    }

    fn least_cards(&self) -> impl Iterator<Item = LeastCards> {
        let least = |annihilator: Annihilator| {
            annihilator.least_cards(&self.rules, self.hands.deck(), self.targets)
        };
        Annihilator::all(&self.rules).map(least)
    }

    /// The free operand of an annihilator has at most this many cards in any solution.
    pub(super) fn most_free_cards(&self) -> usize {
        let free = |least: LeastCards| self.cards.saturating_sub(least.known + least.outside);
        self.least_cards().map(free).max().unwrap_or(0)
    }

    /// An annihilator and both its operands have at most this many cards in any solution.
    pub(super) fn most_annihilator_cards(&self) -> usize {
        self.least_cards().map(|least| self.cards.saturating_sub(least.outside)).max().unwrap_or(0)
    }
}

/// Whether the ids of a problem, and the pairs of them that one sum multiplies, fit 32 bits.
fn ids_fit(problem: &Problem<'_>) -> bool {
    let ids = |size: usize| problem.count(size) as f64 * problem.batch_targets() as f64;
    let pairs =
        |size: usize| (1..size).map(move |part| ids(part) * problem.count(size - part) as f64);
    let cards = problem.cards();
    let summed = if problem.largest_cut().is_raised() { cards } else { cards - cards.div_ceil(3) };
    (1..=cards).map(ids).chain(pairs(summed.max(cards / 2 + 1))).all(|ids| ids < MOST_IDS)
}
