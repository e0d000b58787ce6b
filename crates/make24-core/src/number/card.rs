//! The cards of a hand. A deck deals whole numbers from 0, and a hand that is given may also hold
//! negative numbers and fractions, as the middle of a search does.

use std::fmt::{Debug, Write};
use std::hash::Hash;

use smallvec::SmallVec;

use super::Magnitude;

/// A given card or target, in lowest terms.
pub type Fraction = num_rational::Rational64;

/// A few cards of either kind.
pub(crate) type Fractions = SmallVec<[Fraction; 8]>;

/// A card or a target, whatever type holds it.
pub trait Rational: Copy + Ord + Hash + Debug + Send + Sync {
    fn value(self) -> Fraction;

    /// The size that bounds and estimates go by.
    #[inline]
    fn magnitude(self) -> Magnitude {
        Magnitude::of(self.value())
    }
}

/// `u64` for a card of a deck, and [`Fraction`] for any card.
pub trait Card: Rational {
    /// The type of the targets that go with such cards.
    type Target: Rational;

    /// The value, if a deck could hold this card.
    fn natural(self) -> Option<u64>;
}

impl Rational for u64 {
    #[inline]
    fn value(self) -> Fraction {
        Fraction::from_integer(self.try_into().expect("a card fits i64"))
    }
}

impl Rational for i64 {
    #[inline]
    fn value(self) -> Fraction {
        self.into()
    }
}

impl Rational for Fraction {
    #[inline]
    fn value(self) -> Fraction {
        self
    }
}

impl Card for u64 {
    type Target = i64;

    #[inline]
    fn natural(self) -> Option<u64> {
        Some(self)
    }
}

impl Card for Fraction {
    type Target = Self;

    #[inline]
    fn natural(self) -> Option<u64> {
        whole(self)?.try_into().ok()
    }
}

/// The number as an integer, unless it is a fraction.
#[inline]
pub fn whole(number: Fraction) -> Option<i64> {
    number.is_integer().then(|| *number.numer())
}

/// The cards as a deck's values, if a deck could hold them all.
#[inline]
pub fn naturals(cards: &[impl Card]) -> Option<SmallVec<[u64; 8]>> {
    cards.iter().map(|card| card.natural()).collect()
}

/// The cards in order of magnitude, with equal ones side by side.
pub(crate) fn by_magnitude(cards: &[impl Card]) -> Fractions {
    let mut cards = fractions(cards);
    cards.sort_unstable_by_key(|card| (card.magnitude(), *card.numer()));
    cards
}

/// The numbers as fractions, which is how the solver takes them.
#[inline]
pub fn fractions(numbers: &[impl Rational]) -> Fractions {
    numbers.iter().map(|number| number.value()).collect()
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
