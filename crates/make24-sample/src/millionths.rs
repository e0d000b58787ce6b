//! Numbers as a sample compares them.

const PER_UNIT: i128 = 1_000_000;

/// A whole number exactly, or a score to six decimals. Machines agree on a score only to 1e-9, so
/// its last bits must decide nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Millionths(pub i128);

impl Millionths {
    pub const ONE: Self = Self(PER_UNIT);

    /// `3`, `-2.5` or `1e6`.
    pub fn parse(text: &str) -> Option<Self> {
        let real = || text.trim().parse().ok().filter(|real: &f64| real.abs() < u64::MAX as f64);
        text.trim().parse::<i64>().ok().map(Self::from).or_else(|| real().map(Self::from))
    }
}

impl From<i64> for Millionths {
    fn from(whole: i64) -> Self {
        Self(i128::from(whole) * PER_UNIT)
    }
}

impl From<f64> for Millionths {
    fn from(real: f64) -> Self {
        Self((real * PER_UNIT as f64).round() as i128)
    }
}
