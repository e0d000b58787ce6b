//! A sum of positive doubles whose bits do not depend on the order of its terms. This is binned, or
//! reproducible, summation.
//!
//! Each term is cut at the multiples of 44 bits, and only the two highest bins that any term touches
//! are kept. No carry crosses bins, so the same bits are dropped in any order. They are under 2^-44 of
//! the sum for each term. A bin has room for 2^19 terms.

#[derive(Clone, Copy, Default)]
pub(crate) struct BinnedSum {
    /// The number of the higher bin.
    pub top: u64,
    /// The higher bin, and then the lower.
    pub bins: [u64; 2],
}

impl BinnedSum {
    const BIN_BITS: u64 = 44;
    const FRACTION_BITS: u64 = f64::MANTISSA_DIGITS as u64 - 1;
    const EXPONENT_BIAS: i64 = f64::MAX_EXP as i64 - 1;

    #[inline]
    pub fn of(term: f64) -> Self {
        let (exponent, one) = (term.to_bits() >> Self::FRACTION_BITS, 1 << Self::FRACTION_BITS);
        if exponent == 0 {
            return Self::default();
        }
        // The leading bit has the position `exponent`, and belongs in the higher bin.
        let mantissa = u128::from((term.to_bits() % one) | one);
        let both =
            mantissa << (exponent % Self::BIN_BITS) >> (Self::FRACTION_BITS - Self::BIN_BITS);
        let bins = [both >> Self::BIN_BITS, both % (1 << Self::BIN_BITS)].map(|bin| bin as u64);
        Self { top: exponent / Self::BIN_BITS, bins }
    }

    #[inline]
    pub fn include(&mut self, mut other: Self) {
        if other.top > self.top {
            std::mem::swap(self, &mut other);
        }
        let lowered =
            &[0, 0, other.bins[0], other.bins[1]][2 - (self.top - other.top).min(2) as usize..];
        self.bins = [self.bins[0] + lowered[0], self.bins[1] + lowered[1]];
        assert!((self.bins[0] | self.bins[1]).cast_signed() >= 0, "a cell has few terms");
    }

    #[inline]
    pub fn value(self) -> f64 {
        let two_to = |power: i64| {
            f64::from_bits(((Self::EXPONENT_BIAS + power) as u64) << Self::FRACTION_BITS)
        };
        // A signed word converts in one instruction.
        let both = self.bins[0].cast_signed() as f64
            + self.bins[1].cast_signed() as f64 * two_to(-(Self::BIN_BITS as i64));
        both * two_to((self.top * Self::BIN_BITS).max(1) as i64 - Self::EXPONENT_BIAS)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::BinnedSum;

    fn sum<'a>(terms: impl Iterator<Item = &'a f64>) -> f64 {
        let mut total = BinnedSum::default();
        terms.for_each(|&term| total.include(BinnedSum::of(term)));
        total.value()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(24), ..ProptestConfig::default() })]

        #[test]
        fn a_binned_sum_is_accurate_and_ignores_order(logs in prop::collection::vec(-120.0..30.0f64, 1..40)) {
            let terms: Vec<f64> = logs.iter().map(|log| log.exp()).collect();
            let total = sum(terms.iter());
            prop_assert_eq!(total.to_bits(), sum(terms.iter().rev()).to_bits());
            prop_assert!((total / terms.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}
