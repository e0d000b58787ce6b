//! A card: a whole number from 0 where a deck deals it, and any fraction in a hand that is given.

use std::fmt;

use num_rational::{BigRational, Rational64};

/// A card in lowest terms. Cards sort in some fixed order, which is by size for those of a deck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Card {
    numerator: i64,
    denominator: i64,
}

/// What a caller may hold its cards as.
pub trait Dealt: Copy {
    fn card(self) -> Card;
}

impl Dealt for u64 {
    fn card(self) -> Card {
        Card { numerator: self.try_into().expect("a card fits i64"), denominator: 1 }
    }
}

impl Dealt for Rational64 {
    fn card(self) -> Card {
        Card { numerator: *self.numer(), denominator: *self.denom() }
    }
}

impl Dealt for Card {
    fn card(self) -> Card {
        self
    }
}

pub(crate) fn cards_of(hand: &[impl Dealt]) -> Vec<Card> {
    hand.iter().map(|dealt| dealt.card()).collect()
}

/// A target, at any size.
pub fn exactly(number: impl Into<Rational64>) -> BigRational {
    number.into().card().value()
}

impl Card {
    pub fn value(self) -> BigRational {
        BigRational::new_raw(self.numerator.into(), self.denominator.into())
    }

    /// The card's value, if it is written as one number with no sign.
    pub fn natural(self) -> Option<u64> {
        u64::try_from(self.numerator).ok().filter(|_| self.denominator == 1)
    }

    pub(crate) fn is_negative(self) -> bool {
        self.numerator < 0
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}
