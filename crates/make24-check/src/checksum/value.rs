//! Three exact ways to hold the value of an expression.
//!
//! With the four operators, a value's unreduced numerator and denominator add up to at most
//! Π(card + 1). So while Π(card + 1)·(|target| + 1) is below the prime, no divisor and no miss of
//! the target is zero modulo the prime unless it is zero, and every whole value fits a word.

use std::hash::Hash;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{CheckedDiv, Signed};

use super::Residue;
use crate::Steps;

pub(super) trait Value: Clone + Eq + Hash + Send + Sync {
    /// The memory that a value takes outside its own bytes.
    const HEAP_BYTES: usize = 0;

    fn whole(number: i64) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// The form in which [`over`](Self::over) takes it.
    fn as_divisor(&self) -> Self {
        self.clone()
    }
    /// `None` if the quotient is none of these values.
    fn over(&self, divisor: &Self) -> Option<Self>;
    /// Whether a step may have this result.
    fn is_allowed(&self, steps: Steps) -> bool;
}

/// Residues serve games with fractions, under the bound.
impl Value for Residue {
    fn whole(number: i64) -> Self {
        number.into()
    }

    fn plus(&self, other: &Self) -> Self {
        *self + *other
    }

    fn minus(&self, other: &Self) -> Self {
        *self - *other
    }

    fn times(&self, other: &Self) -> Self {
        *self * *other
    }

    fn as_divisor(&self) -> Self {
        self.inverse()
    }

    fn over(&self, inverse: &Self) -> Option<Self> {
        (*inverse != Self::ZERO).then(|| *self * *inverse)
    }

    fn is_allowed(&self, _: Steps) -> bool {
        true
    }
}

fn has_allowed_sign(value: &impl Signed, steps: Steps) -> bool {
    match steps {
        Steps::Any | Steps::Integer => true,
        Steps::Natural => !value.is_negative(),
        Steps::Positive => value.is_positive(),
    }
}

/// Integers serve games with whole steps, under the bound.
impl Value for i64 {
    fn whole(number: i64) -> Self {
        number
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, divisor: &Self) -> Option<Self> {
        (self.checked_rem(*divisor)? == 0).then(|| self / divisor)
    }

    fn is_allowed(&self, steps: Steps) -> bool {
        has_allowed_sign(self, steps)
    }
}

/// Rationals serve any game.
impl Value for BigRational {
    const HEAP_BYTES: usize = 400;

    fn whole(number: i64) -> Self {
        BigInt::from(number).into()
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn minus(&self, other: &Self) -> Self {
        self - other
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, divisor: &Self) -> Option<Self> {
        self.checked_div(divisor)
    }

    fn is_allowed(&self, steps: Steps) -> bool {
        steps == Steps::Any || (self.is_integer() && has_allowed_sign(self, steps))
    }
}
