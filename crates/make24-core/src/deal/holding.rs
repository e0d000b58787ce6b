//! `--holding`, and how a dealer follows it from card to card.

use std::ops::RangeInclusive;

/// Keeps the hands that hold so many cards from a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holding {
    /// How many.
    pub cards: RangeInclusive<usize>,
    /// Ascending.
    pub values: Vec<u64>,
}

impl Holding {
    pub(crate) fn lists(&self, card: u64) -> bool {
        self.values.binary_search(&card).is_ok()
    }

    pub fn keeps(&self, hand: &[u64]) -> bool {
        self.cards.contains(&hand.iter().filter(|&&card| self.lists(card)).count())
    }

    /// The counts that a hand passes through as it is dealt.
    fn radix(&self) -> usize {
        self.cards.end() + 1
    }
}

/// The cards that each holding has so far, packed as the digits of one number, `held`. A hand starts
/// at 0.
#[derive(Clone, Copy)]
pub(crate) struct HeldCounts<'h>(pub &'h [Holding]);

impl HeldCounts<'_> {
    /// How many values `held` can have. The count saturates.
    pub fn count(self) -> usize {
        self.0.iter().map(Holding::radix).fold(1, usize::saturating_mul)
    }

    /// Whether a hand may end with these counts.
    pub fn is_complete(self, mut held: usize) -> bool {
        self.0.iter().all(|holding| {
            let count = held % holding.radix();
            held /= holding.radix();
            holding.cards.contains(&count)
        })
    }

    /// `held` with `copies` more of one card, unless that is too many for some holding.
    #[inline]
    pub fn with(self, held: usize, card: u64, copies: usize) -> Option<usize> {
        let (mut sum, mut place) = (held, 1);
        for holding in self.0 {
            if holding.lists(card) {
                (held / place % holding.radix() + copies < holding.radix()).then_some(())?;
                sum += copies * place;
            }
            place *= holding.radix();
        }
        Some(sum)
    }
}
