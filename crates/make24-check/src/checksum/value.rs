//! The values of expressions, and two exact ways to hold them in one word.
//!
//! With the four operators, a value's unreduced numerator and denominator add up to at most
//! Π(card + 1). So while Π(card + 1)·(|target| + 1) is below the prime, no divisor and no miss of
//! the target is zero modulo the prime unless it is zero, and every whole value fits a word.

use std::hash::Hash;

use num_traits::Signed;

use super::Residue;
use crate::{Rules, Steps};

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
    fn is_allowed(&self, rules: &Rules) -> bool;
}

/// Residues serve games with fractions and no limit on them, under the bound.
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

    fn is_allowed(&self, _: &Rules) -> bool {
        true
    }
}

pub(super) fn has_allowed_sign(value: &impl Signed, steps: Steps) -> bool {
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

    fn is_allowed(&self, rules: &Rules) -> bool {
        has_allowed_sign(self, rules.steps)
            && rules.max_value.is_none_or(|most| self.unsigned_abs() <= most)
    }
}
