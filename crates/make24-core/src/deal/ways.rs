//! Counts of draws and deals.

use num_bigint::BigUint;

/// A count of draws or deals. Large hands pass any fixed width; nearly all others fit a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ways {
    /// A count that fits a word.
    Small(u64),
    /// A count that passed a word at some point of its computation.
    Big(BigUint),
}

impl Ways {
    /// Multiplies by `factor`, and divides by `divisor`, which must leave no remainder.
    #[inline]
    pub(super) fn scaled(self, factor: u64, divisor: u64) -> Self {
        match self {
            Self::Small(ways) => match ways.checked_mul(factor) {
                Some(product) if divisor == 1 => Self::Small(product),
                Some(product) => Self::Small(product / divisor),
                None => Self::Big(BigUint::from(ways) * factor / divisor),
            },
            Self::Big(ways) => Self::Big(ways * factor / divisor),
        }
    }

    /// The count, if an int64 column can hold it.
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Self::Small(ways) => i64::try_from(*ways).ok(),
            Self::Big(ways) => i64::try_from(ways).ok(),
        }
    }
}

/// The binomial coefficient, for estimates.
pub(crate) fn binomial(n: usize, k: usize) -> f64 {
    (0..k).fold(1.0, |ways, i| ways * (n - i) as f64 / (i + 1) as f64)
}
