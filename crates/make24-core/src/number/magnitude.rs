//! The size of a card or a target, for bounds and estimates.

use num_rational::Rational64;

/// |numerator| + denominator − 1, which for a natural number is the number itself. Unlike numbers
/// can share a magnitude, so nothing turns one back into a card.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Magnitude(pub(crate) u64);

impl Magnitude {
    #[inline]
    pub(super) fn of(number: Rational64) -> Self {
        Self(number.numer().unsigned_abs() + (number.denom().unsigned_abs() - 1))
    }

    /// Π(magnitude + 1), which saturates. Whatever the four operators make of these leaves has
    /// |numerator| + denominator no greater than this.
    #[inline]
    pub(crate) fn bound(leaves: impl IntoIterator<Item = Self>) -> u128 {
        leaves.into_iter().fold(1, |bound, leaf| bound.saturating_mul(u128::from(leaf.0) + 1))
    }

    pub(crate) fn approx(self) -> f64 {
        self.0 as f64
    }
}
