//! Unreduced fractions in doubles: no gcd, and exact under one bound.
//!
//! By induction on the four operators, an expression over the leaves L has
//! |numerator| + |denominator| ≤ Π(leaf + 1), even unreduced. Working down from the target makes
//! the target one more leaf. While Π(card + 1)·(|target| + 1) < 2^52, then:
//!
//! - every numerator and denominator is a whole number that a double holds exactly;
//! - a value a/b of some cards, and a value c/d needed of them by the other cards and the target,
//!   differ by a relative 1/|ad| > 2^-52 or not at all, so their rounded quotients are equal only
//!   if they are.
//!
//! Two values of the *same* cards may share a quotient when those are over half the hand. Neither
//! can then meet a value of the other cards, by the second point, so merging them changes no
//! count for the target. Listing every value of a hand is different, and uses [`Exact`].

use std::hash::{Hash, Hasher};

use super::{Exact, Fraction, Magnitude, Number, whole};

/// No numerator or denominator under the bound has more.
pub(crate) const EXACT_BITS: u32 = 52;

/// Whether the bound holds for these leaves, of which the target is one.
#[inline]
pub(crate) fn fast_is_exact(leaves: impl IntoIterator<Item = Magnitude>) -> bool {
    Magnitude::bound(leaves) < 1 << EXACT_BITS
}

#[derive(Clone, Copy, Debug)]
pub struct Fast {
    numerator: f64,
    denominator: f64,
    quotient: f64,
}

impl Fast {
    #[inline]
    fn new(numerator: f64, denominator: f64) -> Self {
        // Adding zero turns -0 into 0, so that zero has one key.
        Self { numerator, denominator, quotient: numerator / denominator + 0.0 }
    }
}

impl PartialEq for Fast {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.quotient.to_bits() == other.quotient.to_bits()
    }
}

impl Eq for Fast {}

impl Hash for Fast {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Small whole numbers differ only in their top bits, which a multiplying hash loses.
        let bits = self.quotient.to_bits();
        state.write_u64(bits ^ bits >> 32);
    }
}

impl Number for Fast {
    fn whole(value: i64) -> Self {
        Self { numerator: value as f64, denominator: 1.0, quotient: value as f64 }
    }

    #[inline]
    fn given(number: Fraction) -> Self {
        match whole(number) {
            Some(whole) => Self::whole(whole),
            None => Self::new(*number.numer() as f64, *number.denom() as f64),
        }
    }

    fn from_exact(value: Exact) -> Self {
        let (numerator, denominator) = value.small().expect("a value is under the bound");
        Self::new(numerator as f64, denominator as f64)
    }

    fn to_exact(&self) -> Exact {
        Exact::new(self.numerator as i128, self.denominator as i128)
    }

    #[inline]
    fn add(&self, other: &Self) -> Self {
        Self::new(
            self.numerator * other.denominator + other.numerator * self.denominator,
            self.denominator * other.denominator,
        )
    }

    #[inline]
    fn sub(&self, other: &Self) -> Self {
        Self::new(
            self.numerator * other.denominator - other.numerator * self.denominator,
            self.denominator * other.denominator,
        )
    }

    #[inline]
    fn mul(&self, other: &Self) -> Self {
        Self::new(self.numerator * other.numerator, self.denominator * other.denominator)
    }

    #[inline]
    fn div(&self, other: &Self) -> Self {
        Self::new(self.numerator * other.denominator, self.denominator * other.numerator)
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.numerator == 0.0
    }

    #[inline]
    fn is_negative(&self) -> bool {
        self.quotient < 0.0
    }

    #[inline]
    fn is_whole(&self) -> bool {
        self.to_i64().is_some()
    }

    /// A fraction n/d is a relative 1/|n| from any whole number, so it never rounds to one.
    #[inline]
    fn to_i64(&self) -> Option<i64> {
        let whole = self.quotient as i64;
        (whole as f64 == self.quotient).then_some(whole)
    }

    /// A value above a whole number is so by a relative 2^-52, which its quotient shows.
    fn is_within(&self, most: i64) -> bool {
        self.quotient.abs() <= most as f64
    }

    fn fits(&self, bits: u32) -> bool {
        bits >= EXACT_BITS || self.to_exact().fits(bits)
    }

    #[inline]
    fn approx(&self) -> f64 {
        self.quotient
    }

    #[inline]
    fn is_told_by_its_double(&self) -> bool {
        true
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        0
    }
}
