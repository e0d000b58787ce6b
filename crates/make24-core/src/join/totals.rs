//! What the join has found so far for each hand and target. Every part of it adds up to the same
//! bits in any order, so threads, checkpoints and shards cannot change a result.

use std::io::{self, Read, Write};
use std::sync::{Mutex, MutexGuard};

use super::weight::ROOT_SCALE;

/// A pass that meets each pair twice gives halves, which this makes whole.
const HALVES_SCALE: i64 = 2;
/// The words that a [`Score`] is saved as.
const SCORE_WORDS: usize = 6;
/// Enough locks that threads rarely meet.
const STRIPES: usize = 512;

/// A sum of positive doubles that does not depend on their order.
///
/// Each term is cut at fixed multiples of 32 bits, and only the three highest bins that any term
/// touches are kept. No carry crosses bins, so what is dropped is the same whenever it is
/// dropped, and it is under 2^-64 of the sum for each term. A bin has room for 2^32 terms, and a
/// hand gets at most one for each pass and subset of its cards.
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

/// Where a solution was met: the number of the pass, above the id of the combined part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cut(u64);

impl Cut {
    pub fn new(pass_number: usize, combined_id: u64) -> Self {
        Self((pass_number as u64) << u32::BITS | combined_id)
    }

    pub fn pass_number(self) -> usize {
        (self.0 >> u32::BITS) as usize
    }

    pub fn combined_id(self) -> u64 {
        self.0 & u64::from(u32::MAX)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Score {
    pub best: u64,
    /// Of the easiest solution.
    pub cut: Cut,
    pub ease: SteadySum,
}

impl Score {
    const NONE: Self =
        Self { best: u64::MAX, cut: Cut(0), ease: SteadySum { top: 0, bins: [0; 3] } };

    #[inline]
    pub fn include(&mut self, other: Self) {
        (self.best, self.cut) = (self.best, self.cut).min((other.best, other.cut));
        self.ease.include(other.ease);
    }
}

/// What is known of one hand and target.
pub(super) struct Total {
    scaled_count: i64,
    pub score: Score,
}

impl Total {
    /// Once every share is in, with equal cards counting as the same card.
    pub fn expressions(&self) -> u64 {
        const SCALE: i64 = ROOT_SCALE * HALVES_SCALE;
        let scaled = self.scaled_count;
        assert!(scaled >= 0 && scaled % SCALE == 0, "the join's total {scaled} is no count");
        (scaled / SCALE).cast_unsigned()
    }
}

/// Some consecutive cells, under one lock.
struct Stripe {
    counts: Vec<i64>,
    /// Empty without scores.
    scores: Vec<Score>,
}

fn add_count(count: &mut i64, more: i64) {
    *count = count.checked_add(more).expect("four times the expressions of 11 cards fit 63 bits");
}

/// Adds to cells in ascending order, and so takes each lock once.
pub(super) struct Writer<'t> {
    totals: &'t Totals,
    held: Option<(usize, MutexGuard<'t, Stripe>)>,
}

impl Writer<'_> {
    /// `count` is a whole number or a half.
    #[inline(always)]
    pub fn add(&mut self, cell: usize, count: f64, score: Option<Score>) {
        let (number, at) = self.totals.locate(cell);
        // One lock goes before the next is taken, so that two threads never wait on each other.
        self.held.take_if(|(held, _)| *held != number);
        let (_, stripe) = self.held.get_or_insert_with(|| (number, self.totals.lock(number)));
        add_count(&mut stripe.counts[at], (HALVES_SCALE as f64 * count) as i64);
        if let Some(score) = score {
            stripe.scores[at].include(score);
        }
    }
}

/// The first work that is not yet done.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub stage: u64,
    pub block: u64,
}

impl Position {
    pub fn read(saved: &mut dyn Read) -> io::Result<Self> {
        let words = read_words(saved, 2)?;
        Ok(Self { stage: words[0], block: words[1] })
    }
}

fn read_words(saved: &mut dyn Read, count: usize) -> io::Result<Vec<u64>> {
    let mut words = vec![[0; 8]; count];
    saved.read_exact(words.as_flattened_mut())?;
    Ok(words.into_iter().map(u64::from_le_bytes).collect())
}

/// The state of a join, finished or not. It can be saved, and saved shares can be added up.
pub struct Totals {
    pub(super) position: Position,
    /// A stripe has 2 to this power of cells.
    shift: u32,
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
        Self { position: Position::default(), shift: length.ilog2(), stripes }
    }

    #[inline(always)]
    fn locate(&self, cell: usize) -> (usize, usize) {
        (cell >> self.shift, cell & ((1 << self.shift) - 1))
    }

    pub(super) fn writer(&self) -> Writer<'_> {
        Writer { totals: self, held: None }
    }

    fn lock(&self, stripe: usize) -> MutexGuard<'_, Stripe> {
        self.stripes[stripe].lock().expect("a panic ends the whole join")
    }

    pub(super) fn get(&self, cell: usize) -> Total {
        let (number, at) = self.locate(cell);
        let stripe = self.lock(number);
        let score = stripe.scores.get(at).copied().unwrap_or(Score::NONE);
        Total { scaled_count: stripe.counts[at], score }
    }

    /// Writes the state as little-endian 64-bit words.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[self.position.stage, self.position.block].map(u64::to_le_bytes).concat())?;
        for stripe in (0..self.stripes.len()).map(|at| self.lock(at)) {
            let words = |&Score { best, cut, ease: SteadySum { top, bins: [a, b, c] } }| {
                [best, cut.0, top, a, b, c]
            };
            let counts = stripe.counts.iter().map(|count| count.cast_unsigned());
            let words = counts.chain(stripe.scores.iter().flat_map(words));
            out.write_all(words.map(u64::to_le_bytes).collect::<Vec<_>>().as_flattened())?;
        }
        Ok(())
    }

    /// Adds a saved state of the same game, and takes its place in the work.
    ///
    /// # Errors
    ///
    /// Those of `saved`.
    pub fn add_saved(&mut self, saved: &mut dyn Read) -> io::Result<()> {
        self.position = Position::read(saved)?;
        for mut stripe in (0..self.stripes.len()).map(|at| self.lock(at)) {
            let counts = read_words(saved, stripe.counts.len())?;
            let scores = read_words(saved, SCORE_WORDS * stripe.scores.len())?;
            stripe
                .counts
                .iter_mut()
                .zip(counts)
                .for_each(|(count, more)| add_count(count, more.cast_signed()));
            for (score, &[best, cut, top, a, b, c]) in
                stripe.scores.iter_mut().zip(scores.as_chunks().0)
            {
                score.include(Score {
                    best,
                    cut: Cut(cut),
                    ease: SteadySum { top, bins: [a, b, c] },
                });
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Score, SteadySum, Total};

    #[test]
    fn a_total_that_is_no_count_is_never_reported() {
        let expressions = |scaled_count| {
            std::panic::catch_unwind(|| Total { scaled_count, score: Score::NONE }.expressions())
                .ok()
        };
        assert_eq!([0, 12, 14, -12].map(expressions), [Some(0), Some(3), None, None]);
    }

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
