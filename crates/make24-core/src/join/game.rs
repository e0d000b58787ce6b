//! What the join is asked, which games it serves, and the layers that they take.

use std::borrow::Cow;

use super::forms::MOST_LEAVES;
use super::layer::Layer;
use super::solutions;
use crate::number::{EXACT_BITS, fast_is_exact};
use crate::{
    Binary, DeckJob, Magnitude, Multisets, Ops, Rational, Rules, Steps, written_expressions,
};

/// Ids are counted in 32 bits.
const MAX_HANDS: u64 = 1 << 31;
/// With numerals, four times a hand's expressions must be exact in a double.
const MOST_WRITTEN_WITH_NUMERALS: u128 = 1 << 50;
/// The tables of fewer cards are too small to be worth filtering.
const LEAST_FILTERED_CARDS: usize = 4;

impl<'g> DeckJob<'g> {
    /// Whether the join gives exact results for this game: any of the four operators, but `sub`
    /// only beside `add`, any numerals, 2 to 11 cards in any order, and values under the bound of doubles.
    pub(super) fn is_served(&self) -> bool {
        // Every field is named, so that a new rule has to be considered here.
        let Rules { ops, steps: _, use_all: _, order, unary_depth: _, max_bits } = self.rules;
        // A cell of the results counts the expressions with one choice of indexed cards, four times
        // over. That is under 2^53 through ten cards. For eleven it is when at least three cards
        // lie outside the indexed part, and they do unless a card or the target is zero.
        let has_zero = self.hands.deck().values()[0] == 0 || self.targets.contains(&0);
        let numerals_fit =
            || written_expressions(&self.rules, self.cards) < MOST_WRITTEN_WITH_NUMERALS;
        (2..=if has_zero { 10 } else { 11 }).contains(&self.cards)
            && !order.is_fixed()
            && max_bits.is_none_or(|bits| bits >= EXACT_BITS)
            && (Ops { notation: Default::default(), ..ops }) == ops.basic()
            && (ops.notation.is_empty() || numerals_fit())
            // A sum of magnitudes stands for `a+b` and for `a-(-b)`, so it needs both, or no signs.
            && (ops.has(Binary::Add) || !ops.has(Binary::Sub))
            && self.fits_words(self.hands, self.cards)
    }

    /// Whether the ids and the values of these hands are exact.
    fn fits_words(&self, hands: &Multisets, cards: usize) -> bool {
        let leaf = |card: u64| self.rules.ops.leaf_magnitude(card).max(Magnitude(1));
        let highest = hands.deck().highest(cards).into_iter().map(leaf);
        let target =
            self.targets[0].magnitude().max(self.targets[self.targets.len() - 1].magnitude());
        fast_is_exact(highest.chain([target]))
            && (0..=cards).all(|size| hands.count(size) < MAX_HANDS)
    }

    /// Whether `solutions` is wanted, and the join counts it: with exactly the four operators, and
    /// up to ten cards. Otherwise they must be listed.
    pub fn counts_solutions(&self) -> bool {
        self.wanted.solutions
            && self.rules.ops == Ops::BASIC
            && self.cards <= MOST_LEAVES
            && self.is_served()
            && solutions::layers(self)
                .iter()
                .all(|layer| self.fits_words(&layer.hands, layer.cards()))
    }

    /// The join has no early exit, so unless it counts solutions it counts expressions even to tell
    /// which hands are solvable.
    pub(super) fn weighs_expressions(&self) -> bool {
        self.wanted.tally() || !self.counts_solutions()
    }

    /// Counts with fractions have a formula. All else visits the values of the x of `0*x`.
    pub(super) fn absorbs_by_formula(&self) -> bool {
        !self.wanted.scores() && self.rules.steps == Steps::Any && self.rules.ops == Ops::BASIC
    }

    /// How many signs of a value have scores.
    pub(super) fn scored_signs(&self) -> usize {
        usize::from(self.wanted.scores())
            * (1 + usize::from(self.rules.needs_negatives(self.targets[0])))
    }

    pub(super) fn layer_of_expressions(&self) -> Layer<'g> {
        Layer {
            hands: Cow::Borrowed(self.hands),
            sizes: if self.rules.use_all { self.cards } else { 1 }..=self.cards,
            rules: self.rules,
            targets: Cow::Borrowed(self.targets),
            most_absorbed: self.most_absorbed(),
            whole_operands: false,
            traced: self.wanted.easiest(),
        }
    }

    /// The most cards that can stand as the x of `0*x`: all but those that make the zero, and
    /// those that then make the target.
    pub(super) fn most_absorbed(&self) -> usize {
        let deck = self.hands.deck();
        let for_zero = if deck.values()[0] == 0 { 1 } else { 2 };
        let is_leaf = |target: &i64| {
            deck.rank_of(target.unsigned_abs()).is_some() || !self.rules.ops.notation.is_empty()
        };
        let for_target = match self.targets {
            targets if targets.contains(&0) => 0,
            targets if targets.iter().any(is_leaf) => 1,
            _ => 2,
        };
        let makes_zero = for_zero == 1 || self.rules.ops.has(Binary::Sub);
        let possible = makes_zero && self.rules.steps != Steps::Positive;
        if possible { self.cards.saturating_sub(for_zero + for_target) } else { 0 }
    }

    /// Whether a sweep keeps only the useful values of the sub-hands with one card fewer.
    pub(super) fn filters_largest_tables(&self) -> bool {
        self.cards > LEAST_FILTERED_CARDS
    }

    /// Whether a sweep keeps the witnesses of sub-hands, which are of use only if cards may be left out.
    pub(super) fn keeps_witnesses(&self) -> bool {
        self.wanted.easiest() && !self.rules.use_all
    }
}
