//! Which games the join serves, the bounds under which it is exact, and the layers that a game takes.

use std::borrow::Cow;

use super::graph::{Chain, Fractions, Graph, Magnitudes};
use super::kernel::COUNT_SCALE;
use super::run::{Cut, Layer};
use super::solutions;
use super::weights::MOST_LEAVES;
use crate::{DeckJob, Magnitude, Ops, Rational, Rules, Steps, written_expressions};

/// The ids of hands, and the products of one link, are counted in 32 bits.
const MOST_IDS: f64 = (1u64 << 31) as f64;
/// A term has its counts in 32 bits with a sign.
const MOST_IN_A_TERM: u128 = 1 << 31;
/// A sum is whole or a half, so it is exact in a double below this.
const MOST_IN_A_SUM: u128 = 1 << 52;

/// With this many targets, only contexts of one card or none are worth building.
const MANY_TARGETS: usize = 64;
/// Children then have all but two cards. For each size of hand, this many such sub-hands make a level
/// that is small enough.
const MOST_RAISED_CHILDREN: [(usize, u64); 4] = [(5, u64::MAX), (6, u64::MAX), (7, 500), (8, 30)];

/// Something that is made in one way for each graph and weight of expressions.
pub(super) trait Choice {
    type Made;

    /// For a graph whose values stand for C signs, of which S are scored.
    fn make<G: Graph + 'static, const C: usize, const S: usize>(
        self,
        graph: impl FnOnce() -> G,
    ) -> Self::Made;
}

impl<'g> DeckJob<'g> {
    /// Whether the join gives exact results for this game. It serves any rules, where ids and counts
    /// fit their words.
    pub(super) fn is_served(&self) -> bool {
        let layer = self.layer_of_expressions();
        let all = written_expressions(&self.rules, self.cards).saturating_mul(COUNT_SCALE as u128);
        self.cards >= 2
            && Chain::suits(&self.rules)
            && i64::try_from(all).is_ok()
            && ids_fit(&layer)
            && self.counts_fit()
    }

    /// Whether every term and every sum is exact. Neither counts more than all the expressions of
    /// its cards, where the hole of a context is one more card.
    fn counts_fit(&self) -> bool {
        let rules = Rules { use_all: true, ..self.rules };
        let (written, cards) = (|leaves| written_expressions(&rules, leaves), self.cards);
        let built = if self.absorbs_by_formula() { 0 } else { self.most_absorbed() };
        let cut = self.cut();
        let most_leaves = built.max(cut.largest_child).max(cut.largest_context() + 1);
        // A result has one context and one hole. Without a leaf or an x that is not cut, the smaller of
        // the two has about a third of the cards.
        let most_in_a_hole = match rules.ops.notation.is_empty() && !cut.is_raised() {
            true => self.most_absorbed().max(cards - cards.div_ceil(3)).max(cards / 2 + 1),
            false => cards,
        };
        let result = |hole: usize| written(hole).saturating_mul(written(cards - hole + 1));
        written(most_leaves) < MOST_IN_A_TERM
            && (cards.div_ceil(3)..=most_in_a_hole).all(|hole| result(hole) < MOST_IN_A_SUM)
    }

    /// Whether the values of this game can be magnitudes in doubles, with levels of up to `reached` cards.
    fn suits_magnitudes(&self, reached: usize) -> bool {
        let leaf = |card: u64| self.rules.ops.leaf_magnitude(card).max(Magnitude(1));
        let highest = Vec::from_iter(self.hands.deck().highest(self.cards).into_iter().map(leaf));
        let target =
            self.targets[0].magnitude().max(self.targets[self.targets.len() - 1].magnitude());
        let needing = ((self.cards - 1) / 2).saturating_sub(1);
        self.rules.suits_magnitudes() && Magnitudes::are_exact(&highest, target, [reached, needing])
    }

    pub(super) fn has_magnitudes(&self) -> bool {
        let for_absorbed =
            if self.suits_formula() { 0 } else { self.most_absorbed().saturating_sub(1) };
        self.suits_magnitudes(self.cut().largest_child.max(for_absorbed))
    }

    fn cut(&self) -> Cut {
        self.layer_of_expressions().cut(self.cards)
    }

    /// The cards of the largest child, in a game whose cut is worth raising.
    fn raised_cut(&self) -> Option<usize> {
        let largest_child = self.cards.checked_sub(2)?;
        let has_many_targets = self.targets.len() >= MANY_TARGETS;
        let is_small =
            |&(cards, most)| cards == self.cards && self.hands.count(largest_child) <= most;
        (has_many_targets
            && MOST_RAISED_CHILDREN.iter().any(is_small)
            && self.suits_magnitudes(largest_child))
        .then_some(largest_child)
    }

    /// Makes `choice` for the graph and the weight of this game's expressions.
    pub(super) fn choose<T: Choice>(&self, choice: T) -> T::Made {
        let (rules, is_scored) = (self.rules, self.wanted.scores());
        let (fractions, magnitudes) = (|| Fractions::new(rules), || Magnitudes::new(rules));
        match (self.has_magnitudes(), Magnitudes::has_negatives(&rules), is_scored) {
            (false, _, false) => choice.make::<_, 1, 0>(fractions),
            (false, _, true) => choice.make::<_, 1, 1>(fractions),
            (true, false, false) => choice.make::<_, 1, 0>(magnitudes),
            (true, false, true) => choice.make::<_, 1, 1>(magnitudes),
            (true, true, false) => choice.make::<_, 2, 0>(magnitudes),
            (true, true, true) if rules.needs_negatives(self.targets[0]) => {
                choice.make::<_, 2, 2>(magnitudes)
            }
            (true, true, true) => choice.make::<_, 2, 1>(magnitudes),
        }
    }

    /// Whether `solutions` is wanted, and the join counts it: with exactly the four operators in any
    /// order, up to ten cards, and under the bound of doubles. Otherwise they must be listed.
    pub fn counts_solutions(&self) -> bool {
        self.wanted.solutions
            && self.rules.ops == Ops::BASIC
            && self.cards <= MOST_LEAVES
            && self.suits_magnitudes(self.cards / 2)
            && self.is_served()
            && solutions::layers(self).iter().all(|forms| ids_fit(&forms.layer))
    }

    /// The join has no early exit, so unless it counts solutions it counts expressions even to tell
    /// which hands are solvable.
    pub(super) fn weighs_expressions(&self) -> bool {
        self.wanted.tally() || !self.counts_solutions()
    }

    fn suits_formula(&self) -> bool {
        !self.wanted.scores()
            && self.rules.steps == Steps::Any
            && self.rules.ops == Ops::BASIC
            && self.rules.is_plain()
    }

    /// Plain counts with fractions have a formula for the x of `0*x`. All else visits its values.
    pub(super) fn absorbs_by_formula(&self) -> bool {
        self.suits_formula() && self.has_magnitudes()
    }

    pub(super) fn layer_of_expressions(&self) -> Layer<'g> {
        Layer {
            hands: Cow::Borrowed(self.hands),
            order: self.rules.order,
            sizes: if self.rules.use_all { self.cards } else { 1 }..=self.cards,
            targets: Cow::Borrowed(self.targets),
            raised_cut: self.raised_cut(),
            is_traced: self.wanted.easiest(),
        }
    }

    /// No more cards than this can stand as the x of a step such as `0*x`.
    pub(super) fn most_absorbed(&self) -> usize {
        let least_beside =
            Fractions::least_beside_absorbed(&self.rules, self.hands.deck(), self.targets);
        least_beside.map_or(0, |beside| self.cards.saturating_sub(beside))
    }
}

/// Whether the hands of a layer have ids, with the targets of a block and the hole of a context.
fn ids_fit(layer: &Layer<'_>) -> bool {
    let with_block = |size: usize| layer.count(size) as f64 * layer.block_targets() as f64;
    let unions =
        |size: usize| (1..size).map(move |part| with_block(part) * layer.count(size - part) as f64);
    let cut = layer.cut(layer.cards());
    let hole = if cut.is_raised() { cut.cards } else { cut.cards - cut.cards.div_ceil(3) };
    (1..=layer.cards())
        .map(with_block)
        .chain(unions(hole.max(layer.cards() / 2 + 1)))
        .all(|ids| ids < MOST_IDS)
}
