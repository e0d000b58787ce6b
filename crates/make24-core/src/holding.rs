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

    /// Whether it keeps this hand.
    pub fn keeps(&self, hand: &[u64]) -> bool {
        self.cards.contains(&hand.iter().filter(|&&card| self.lists(card)).count())
    }

    /// The counts that a hand passes through as it is dealt.
    fn radix(&self) -> usize {
        self.cards.end() + 1
    }
}

/// A *tally* is a number with a digit for each holding, which counts its cards so far. A hand
/// starts at the tally 0.
#[derive(Clone, Copy)]
pub(crate) struct Tallies<'h>(pub &'h [Holding]);

impl Tallies<'_> {
    /// How many there are. It saturates.
    pub fn count(self) -> usize {
        self.0.iter().map(Holding::radix).fold(1, usize::saturating_mul)
    }

    /// Whether a hand may end at this one.
    pub fn is_complete(self, mut tally: usize) -> bool {
        self.0.iter().all(|holding| {
            let held = tally % holding.radix();
            tally /= holding.radix();
            holding.cards.contains(&held)
        })
    }

    /// `tally` with `copies` more of one card, unless that is too many for some holding.
    #[inline]
    pub fn with(self, tally: usize, card: u64, copies: usize) -> Option<usize> {
        let (mut sum, mut place) = (tally, 1);
        for holding in self.0 {
            if holding.lists(card) {
                (tally / place % holding.radix() + copies < holding.radix()).then_some(())?;
                sum += copies * place;
            }
            place *= holding.radix();
        }
        Some(sum)
    }
}
