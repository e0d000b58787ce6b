//! What the join has found so far for each hand and target. Every part of it adds up to the same
//! bits in any order, so threads, checkpoints and shards cannot change a result.

use std::io::{self, Read, Write};
use std::sync::{Mutex, MutexGuard};

/// Enough locks that threads rarely meet.
const STRIPES: usize = 512;

/// A sum of positive doubles that does not depend on their order.
///
/// Each term is cut at fixed multiples of 32 bits, and only the three highest bins that any term
/// touches are kept. No carry crosses bins, so what is dropped is the same whenever it is
/// dropped, and it is under 2^-64 of the sum for each term.
#[derive(Clone, Copy, Default)]
pub(super) struct SteadySum {
    top: u64,
    /// The highest first.
    bins: [u64; 3],
}

impl SteadySum {
    #[inline]
    pub fn of(term: f64) -> Self {
        let (exponent, fraction) = (term.to_bits() >> 52, term.to_bits() & ((1 << 52) - 1));
        if exponent == 0 {
            return Self::default();
        }
        // The leading bit is number `exponent + 52`, and belongs in the highest bin.
        let leading = exponent + 52;
        let wide = u128::from(fraction | 1 << 52) << (12 + leading % 32);
        Self { top: leading / 32, bins: [64, 32, 0].map(|shift| u64::from((wide >> shift) as u32)) }
    }

    #[inline]
    fn include(&mut self, mut other: Self) {
        if other.top > self.top {
            std::mem::swap(self, &mut other);
        }
        let below = self.bins.iter_mut().skip((self.top - other.top) as usize);
        below.zip(other.bins).for_each(|(bin, part)| *bin += part);
    }

    pub fn value(self) -> f64 {
        let wide = self.bins.iter().fold(0u128, |wide, &bin| (wide << 32) + u128::from(bin));
        // Two factors, since the scale itself may be too small for a double.
        let scale = 32 * (self.top as i32 - 2) - 1075;
        wide as f64 * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Score {
    pub best: u64,
    /// Where the easiest solution was met: the pass above the id of the combined part.
    pub cut: u64,
    pub ease: SteadySum,
}

impl Score {
    const NONE: Self = Self { best: u64::MAX, cut: 0, ease: SteadySum { top: 0, bins: [0; 3] } };

    #[inline]
    pub fn include(&mut self, other: Self) {
        (self.best, self.cut) = (self.best, self.cut).min((other.best, other.cut));
        self.ease.include(other.ease);
    }
}

pub(super) struct Stripe {
    /// Four times the expressions, equal cards counting as the same card.
    pub counts: Vec<i64>,
    pub scores: Vec<Score>,
}

/// The state of a join, finished or not. It can be saved, and saved shares can be added up.
pub struct Totals {
    /// The next stage of the work, and the next block of that.
    pub(super) position: (u64, u64),
    pub(super) shift: u32,
    stripes: Vec<Mutex<Stripe>>,
}

impl Totals {
    pub(super) fn bytes_each(scored: bool) -> usize {
        size_of::<i64>() + if scored { size_of::<Score>() } else { 0 }
    }

    pub(super) fn new(cells: usize, scored: bool) -> Self {
        let length = cells.div_ceil(STRIPES).next_power_of_two();
        let stripe = |start: usize| {
            let length = length.min(cells - start);
            let scores = vec![Score::NONE; if scored { length } else { 0 }];
            Mutex::new(Stripe { counts: vec![0; length], scores })
        };
        let stripes = (0..cells).step_by(length).map(stripe).collect();
        Self { position: (0, 0), shift: length.ilog2(), stripes }
    }

    pub(super) fn lock(&self, stripe: usize) -> MutexGuard<'_, Stripe> {
        self.stripes[stripe].lock().expect("a panic ends the whole join")
    }

    pub(super) fn get(&self, cell: usize) -> (i64, Score) {
        let (stripe, at) = (self.lock(cell >> self.shift), cell % (1 << self.shift));
        (stripe.counts[at], stripe.scores.get(at).copied().unwrap_or(Score::NONE))
    }

    /// Writes the state as little-endian 64-bit words.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[self.position.0, self.position.1].map(u64::to_le_bytes).concat())?;
        for stripe in (0..self.stripes.len()).map(|at| self.lock(at)) {
            let words = |&Score { best, cut, ease: SteadySum { top, bins: [a, b, c] } }| {
                [best, cut, top, a, b, c]
            };
            let counts = stripe.counts.iter().map(|count| count.cast_unsigned());
            let words = counts.chain(stripe.scores.iter().flat_map(words));
            out.write_all(words.map(u64::to_le_bytes).collect::<Vec<_>>().as_flattened())?;
        }
        Ok(())
    }

    /// Adds a saved state of the same game, and takes its place in the work.
    pub fn add_saved(&mut self, saved: &mut dyn Read) -> io::Result<()> {
        let mut read = |count: usize| -> io::Result<Vec<u64>> {
            let mut words = vec![[0; 8]; count];
            saved.read_exact(words.as_flattened_mut())?;
            Ok(words.into_iter().map(u64::from_le_bytes).collect())
        };
        let position = read(2)?;
        self.position = (position[0], position[1]);
        for mut stripe in (0..self.stripes.len()).map(|at| self.lock(at)) {
            let (counts, scores) = (read(stripe.counts.len())?, read(6 * stripe.scores.len())?);
            stripe
                .counts
                .iter_mut()
                .zip(counts)
                .for_each(|(count, more)| *count += more.cast_signed());
            for (score, &[best, cut, top, a, b, c]) in
                stripe.scores.iter_mut().zip(scores.as_chunks().0)
            {
                score.include(Score { best, cut, ease: SteadySum { top, bins: [a, b, c] } });
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::SteadySum;

    fn sum<'a>(terms: impl Iterator<Item = &'a f64>) -> f64 {
        let mut total = SteadySum::default();
        terms.for_each(|&term| total.include(SteadySum::of(term)));
        total.value()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(24), ..ProptestConfig::default() })]

        #[test]
        fn a_steady_sum_is_accurate_and_ignores_order(logs in prop::collection::vec(-120.0..30.0f64, 1..40)) {
            let terms: Vec<f64> = logs.iter().map(|log| log.exp()).collect();
            let total = sum(terms.iter());
            prop_assert_eq!(total.to_bits(), sum(terms.iter().rev()).to_bits());
            prop_assert!((total / terms.iter().sum::<f64>() - 1.0).abs() < 1e-13);
        }
    }
}
