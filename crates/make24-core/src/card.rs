//! The cards of a hand. A deck deals whole numbers from 0, and a hand that is given may also hold
//! negative numbers and fractions, as the middle of a search does.

use std::fmt::Write;

use smallvec::SmallVec;

/// A given card or target, in lowest terms.
pub type Fraction = num_rational::Rational64;

/// A few cards of either kind.
pub(crate) type Fractions = SmallVec<[Fraction; 8]>;

/// `u64` for a card of a deck, and [`Fraction`] for any.
pub trait Card: Copy + Ord + Send + Sync {
    /// Its value.
    fn value(self) -> Fraction;

    /// The same, if a deck could hold it.
    fn natural(self) -> Option<u64>;

    /// The whole number that stands for it in bounds and estimates. What the four operators make of
    /// some cards has |numerator| + denominator ≤ Π(magnitude + 1).
    #[inline]
    fn magnitude(self) -> u64 {
        let value = self.value();
        value.numer().unsigned_abs() + (value.denom().unsigned_abs() - 1)
    }
}

impl Card for u64 {
    #[inline]
    fn value(self) -> Fraction {
        Fraction::from_integer(self.try_into().expect("a card fits i64"))
    }

    #[inline]
    fn natural(self) -> Option<u64> {
        Some(self)
    }
}

impl Card for Fraction {
    #[inline]
    fn value(self) -> Fraction {
        self
    }

    #[inline]
    fn natural(self) -> Option<u64> {
        whole(self)?.try_into().ok()
    }
}

/// The same number, unless it is no whole one.
#[inline]
pub fn whole(number: Fraction) -> Option<i64> {
    number.is_integer().then(|| *number.numer())
}

/// The same cards, if a deck could hold them all.
#[inline]
pub fn naturals(cards: &[impl Card]) -> Option<SmallVec<[u64; 8]>> {
    cards.iter().map(|card| card.natural()).collect()
}

/// The [magnitude](Card::magnitude) of each card, ascending, for estimates. One that no card could
/// equal is given as the largest card, which is as far past every bound.
pub fn magnitudes(cards: &[impl Card]) -> SmallVec<[u64; 8]> {
    let as_card = |card: &_| Card::magnitude(*card).min(i64::MAX.cast_unsigned());
    let mut magnitudes: SmallVec<_> = cards.iter().map(as_card).collect();
    magnitudes.sort_unstable();
    magnitudes
}

#[inline]
pub(crate) fn fractions(cards: &[impl Card]) -> Fractions {
    cards.iter().map(|card| card.value()).collect()
}

/// The cards with single spaces, as in the `hand` column.
pub fn write_hand(cards: &[impl Card], out: &mut String) {
    let mut digits = itoa::Buffer::new();
    for (i, card) in cards.iter().enumerate() {
        if i > 0 {
            out.push(' ');
        }
        match card.natural() {
            Some(card) => out.push_str(digits.format(card)),
            None => write!(out, "{}", card.value()).expect("a string takes any text"),
        }
    }
}

/// [`write_hand`], into a new string.
pub fn hand_text(cards: &[impl Card]) -> String {
    let mut text = String::new();
    write_hand(cards, &mut text);
    text
}
