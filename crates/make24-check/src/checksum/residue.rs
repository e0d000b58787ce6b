//! Arithmetic modulo one prime.

use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Mul, Sub};

/// 2^61 − 1. With the four operators, no hand of up to eleven cards has as many expressions.
pub const PRIME: u64 = (1 << 61) - 1;

/// A number below [`PRIME`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Residue(u64);

impl Residue {
    pub(super) const ZERO: Self = Self(0);
    pub(super) const ONE: Self = Self(1);

    pub(super) fn number(self) -> u64 {
        self.0
    }

    /// The residue of a number below twice the prime.
    #[inline]
    fn reduced(number: u64) -> Self {
        Self(number.min(number.wrapping_sub(PRIME)))
    }

    /// The inverse, by Fermat's little theorem. Zero gives zero.
    pub(super) fn inverse(self) -> Self {
        let has_bit = |bit: u32| (PRIME - 2) >> bit & 1 == 1;
        let raise =
            |power: Self, bit| if has_bit(bit) { power * power * self } else { power * power };
        (0..PRIME.ilog2() + 1).rev().fold(Self::ONE, raise)
    }
}

impl From<i64> for Residue {
    fn from(number: i64) -> Self {
        Self(number.rem_euclid(PRIME.cast_signed()).cast_unsigned())
    }
}

impl Add for Residue {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::reduced(self.0.wrapping_add(other.0))
    }
}

impl AddAssign for Residue {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Residue {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::reduced(self.0.wrapping_add(PRIME).wrapping_sub(other.0))
    }
}

impl Mul for Residue {
    type Output = Self;

    /// Since 2^61 is 1, the bits above the lowest 61 are added to those.
    #[inline]
    fn mul(self, other: Self) -> Self {
        let wide = u128::from(self.0) * u128::from(other.0);
        Self::reduced((wide as u64 & PRIME).wrapping_add((wide >> PRIME.count_ones()) as u64))
    }
}

impl Sum for Residue {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Product for Residue {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}
