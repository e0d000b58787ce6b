//! What one engine weighs: the hands of one deck, of one size or of every size up to it.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::link::Direction;
use crate::deal::{Split, SubHand};
use crate::{Multisets, Rules};

/// In a smaller hand, the step at a cut is found at once. At eight cards, carrying clues through the join
/// costs as much as the search that they spare, and at nine it costs more.
const CLUED_SIZES: RangeInclusive<usize> = 5..=7;

/// A hand of a layer's deck, of any size.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Part {
    pub size: u32,
    pub id: u32,
}

/// The cards of a [`Pairing`](super::tables::Pairing), which are the same for every target.
#[derive(Clone, Copy)]
pub(super) struct Parting {
    pub parts: [Part; 2],
    /// Each pair of children is met twice, because the two can change places.
    pub twice: bool,
}

#[derive(Clone)]
pub(super) struct Layer<'g> {
    pub hands: Cow<'g, Multisets>,
    /// The sizes of the hands that are weighed.
    pub sizes: RangeInclusive<usize>,
    /// The rules that each step keeps.
    pub rules: Rules,
    pub targets: Cow<'g, [i64]>,
    /// The most cards that can stand as the x of `0*x`.
    pub most_absorbed: usize,
    /// For forms in a game of whole steps: a product may pass through fractions, but not end in one.
    pub whole_operands: bool,
    /// Tables remember the easiest step to each value.
    pub traced: bool,
}

impl Layer<'_> {
    /// Whether its totals keep a [`Clue`](super::clue::Clue) for each easiest solution.
    pub fn keeps_clues(&self) -> bool {
        self.traced && CLUED_SIZES.contains(&self.cards())
    }

    /// The size of its largest hands.
    pub fn cards(&self) -> usize {
        *self.sizes.end()
    }

    #[inline]
    pub fn part(&self, cards: SubHand) -> Part {
        Part { size: cards.size as u32, id: self.hands.id(cards) as u32 }
    }

    /// For sorted cards that the deck can deal.
    pub fn part_of(&self, cards: &[u64]) -> Part {
        let id = self.hands.rank(cards).expect("part of a hand is a hand");
        Part { size: cards.len() as u32, id: id as u32 }
    }

    pub fn cards_of(&self, part: Part) -> Vec<u64> {
        self.hands.unrank(part.size as usize, part.id.into())
    }

    /// The ways to part the sorted `cards` in which the second part's size is wanted.
    pub fn partings(
        &self,
        direction: Direction,
        cards: &[u64],
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<Parting> {
        let up = direction == Direction::Up;
        let mut partings = Vec::with_capacity(4 * cards.len());
        self.hands.each_split(cards, |Split { taken, rest, .. }| {
            if taken.size == 0 || !is_wanted(taken.size) {
                return;
            }
            // Two children are an unordered pair. Which comes first sets the excess of a zero, and
            // that cancels only over a whole stage. So saved joins depend on this order.
            let parts = [self.part(rest), self.part(taken)];
            if !up || parts[1] <= parts[0] {
                partings.push(Parting { parts, twice: up && taken == rest });
            }
        });
        partings
    }

    /// How many of the layer's hands have more than `size` cards.
    #[inline]
    fn hands_above(&self, size: usize) -> usize {
        (size + 1..=self.cards()).map(|larger| self.hands.count(larger) as usize).sum()
    }

    /// One for each hand and target.
    pub fn cells(&self) -> usize {
        self.targets.len() * self.hands_above(self.sizes.start() - 1)
    }

    /// The cell of the first hand of this size, for the target at this position. A target's cells
    /// start with its largest hands.
    #[inline]
    pub fn first_cell(&self, target: usize, size: usize) -> usize {
        target * self.hands_above(self.sizes.start() - 1) + self.hands_above(size)
    }
}
