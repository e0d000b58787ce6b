//! What the join has found so far for each hand and target. Every part of it adds up to the same
//! bits in any order, so threads, checkpoints and shards cannot change a result.

use std::hint::select_unpredictable;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use super::FIRST_LAYOUT;
use super::clue::Clue;
use super::dispatch::prefetch_at;
use super::weight::Scores;
use crate::score::Tally;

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
struct SteadySum {
    top: u64,
    /// The highest first.
    bins: [u64; 3],
}

impl SteadySum {
    #[inline]
    fn of(term: f64) -> Self {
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
        let [high, middle, low] = other.bins;
        let lowered = &[0, 0, 0, high, middle, low][3 - (self.top - other.top).min(3) as usize..];
        self.bins = std::array::from_fn(|at| self.bins[at] + lowered[at]);
    }

    fn value(self) -> f64 {
        let wide = self.bins.iter().fold(0u128, |wide, &bin| (wide << 32) + u128::from(bin));
        // Two factors, since the scale itself may be too small for a double.
        let scale = 32 * (self.top as i32 - 2) - 1075;
        let two_to = |power: i32| f64::from_bits(((1023 + power) as u64) << 52);
        wide as f64 * two_to(scale / 2) * two_to(scale - scale / 2)
    }
}

/// Where a solution was met: the number of the pass, above the id of the combined part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cut(u64);

impl Cut {
    pub fn new(pass_number: usize, combined_id: u32) -> Self {
        Self((pass_number as u64) << u32::BITS | u64::from(combined_id))
    }

    pub fn pass_number(self) -> usize {
        (self.0 >> u32::BITS) as usize
    }

    pub fn combined_id(self) -> u32 {
        self.0 as u32
    }
}

#[derive(Clone, Copy)]
pub(super) struct Score {
    best: u64,
    /// The cut of the easiest solution.
    cut: Cut,
    ease: SteadySum,
}

impl Score {
    const NONE: Self =
        Self { best: u64::MAX, cut: Cut(0), ease: SteadySum { top: 0, bins: [0; 3] } };

    #[inline]
    pub fn new(scores: Scores, cut: Cut) -> Self {
        Self { best: scores.tally(0).best, cut, ease: SteadySum::of(scores.ease) }
    }

    #[inline]
    fn words(self) -> [u64; SCORE_WORDS] {
        let Self { best, cut, ease: SteadySum { top, bins: [a, b, c] } } = self;
        [best, cut.0, top, a, b, c]
    }

    #[inline]
    fn of_words([best, cut, top, a, b, c]: [u64; SCORE_WORDS]) -> Self {
        Self { best, cut: Cut(cut), ease: SteadySum { top, bins: [a, b, c] } }
    }

    /// Says whether `other` has the easier solution.
    #[inline]
    fn include(&mut self, other: Self) -> bool {
        // As one number, so that there is no branch to guess.
        let rank = |score: &Self| u128::from(score.best) << u64::BITS | u128::from(score.cut.0);
        let (least, is_easier) = (rank(self).min(rank(&other)), rank(&other) < rank(self));
        (self.best, self.cut) = ((least >> u64::BITS) as u64, Cut(least as u64));
        self.ease.include(other.ease);
        is_easier
    }
}

/// What one layer has found for each of its hands and targets.
///
/// A thread writes to a *stripe* of consecutive cells under that stripe's lock. The words are atomic
/// only so that they can be read with no lock once the join is over.
pub(super) struct Cells {
    /// A stripe has 2 to this power of cells.
    shift: u32,
    locks: Vec<Mutex<()>>,
    counts: Vec<AtomicI64>,
    /// Empty without scores.
    scores: Vec<[AtomicU64; SCORE_WORDS]>,
    /// Each score's [`Clue`]. Empty unless the layer keeps them.
    clues: Vec<AtomicU64>,
}

impl Cells {
    pub fn bytes_each(scored: bool, keeps_clues: bool) -> usize {
        size_of::<i64>()
            + usize::from(scored) * size_of::<Score>()
            + usize::from(keeps_clues) * size_of::<Clue>()
    }

    pub fn new(cells: usize, scored: bool, keeps_clues: bool) -> Self {
        let clues = (0..if keeps_clues { cells } else { 0 }).map(|_| AtomicU64::new(Clue::NONE.0));
        let length = cells.div_ceil(STRIPES).next_power_of_two();
        let scores =
            (0..if scored { cells } else { 0 }).map(|_| Score::NONE.words().map(AtomicU64::new));
        Self {
            shift: length.ilog2(),
            locks: (0..cells.div_ceil(length)).map(|_| Mutex::new(())).collect(),
            counts: (0..cells).map(|_| AtomicI64::new(0)).collect(),
            scores: scores.collect(),
            clues: clues.collect(),
        }
    }

    pub fn writer(&self) -> Writer<'_> {
        Writer { cells: self, held: None }
    }

    /// Asks for a cell to be fetched into the cache. It need not exist.
    #[inline(always)]
    pub fn prefetch(&self, cell: usize) {
        prefetch_at(&self.counts, cell);
        prefetch_at(&self.scores, cell);
        prefetch_at(&self.clues, cell);
    }

    /// Once every share is in, with equal cards counting as the same card.
    #[inline]
    pub fn count(&self, cell: usize, root_scale: i64) -> u64 {
        match self.counts[cell].load(Relaxed) {
            0 => 0,
            scaled => {
                let scale = root_scale * HALVES_SCALE;
                assert!(scaled > 0 && scaled % scale == 0, "the join's total {scaled} is no count");
                (scaled / scale).cast_unsigned()
            }
        }
    }

    /// A cell's scores, with no count, and where its easiest solution was met.
    #[inline]
    pub fn scores(&self, cell: usize) -> (Tally, Cut) {
        match self.scores.get(cell).map(|_| self.score(cell)).filter(|score| score.best != u64::MAX)
        {
            Some(Score { best, cut, ease }) => (Tally { count: 0, best, ease: ease.value() }, cut),
            None => (Tally::NONE, Score::NONE.cut),
        }
    }

    /// Which step of its cut a cell's easiest solution takes.
    #[inline]
    pub fn clue(&self, cell: usize) -> Clue {
        self.clues.get(cell).map_or(Clue::NONE, |clue| Clue(clue.load(Relaxed)))
    }

    #[inline(always)]
    fn score(&self, cell: usize) -> Score {
        Score::of_words(std::array::from_fn(|at| self.scores[cell][at].load(Relaxed)))
    }

    #[inline(always)]
    fn add_count(&self, cell: usize, more: i64) {
        let count = self.counts[cell].load(Relaxed).checked_add(more);
        self.counts[cell]
            .store(count.expect("the join serves only games whose totals fit"), Relaxed);
    }

    #[inline(always)]
    fn add_score(&self, cell: usize, more: Score, clue: Clue) {
        let mut score = self.score(cell);
        let is_easier = score.include(more);
        if let Some(kept) = self.clues.get(cell) {
            kept.store(select_unpredictable(is_easier, clue.0, kept.load(Relaxed)), Relaxed);
        }
        self.scores[cell]
            .iter()
            .zip(score.words())
            .for_each(|(word, new)| word.store(new, Relaxed));
    }

    /// Each stripe's cells, and those of them that have scores.
    fn stripes(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        (0..self.locks.len()).map(|stripe| {
            let within = |cells: usize| {
                cells.min(stripe << self.shift)..cells.min((stripe + 1) << self.shift)
            };
            (within(self.counts.len()), within(self.scores.len()))
        })
    }

    fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        self.stripes().try_for_each(|(counted, scored)| {
            let counts =
                self.counts[counted].iter().map(|count| count.load(Relaxed).cast_unsigned());
            write_words(out, counts.chain(scored.flat_map(|cell| self.score(cell).words())))
        })
    }

    fn add_saved(&self, saved: &mut dyn Read) -> io::Result<()> {
        for (counted, scored) in self.stripes() {
            let counts = read_words(saved, counted.len())?;
            let scores = read_words(saved, SCORE_WORDS * scored.len())?;
            counted.zip(counts).for_each(|(cell, more)| self.add_count(cell, more.cast_signed()));
            scored.zip(scores.as_chunks().0).for_each(|(cell, &words)| {
                self.add_score(cell, Score::of_words(words), Clue::NONE)
            });
        }
        Ok(())
    }
}

/// Adds to cells in ascending order, and so takes each lock once.
pub(super) struct Writer<'c> {
    cells: &'c Cells,
    held: Option<(usize, MutexGuard<'c, ()>)>,
}

impl Writer<'_> {
    /// `count` is a whole number or a half.
    #[inline(always)]
    pub fn add(&mut self, cell: usize, count: f64, score: Option<Score>, clue: Clue) {
        let (cells, stripe) = (self.cells, cell >> self.cells.shift);
        // One lock goes before the next is taken, so that two threads never wait on each other.
        self.held.take_if(|(held, _)| *held != stripe);
        let lock = || (stripe, cells.locks[stripe].lock().expect("a panic ends the whole join"));
        self.held.get_or_insert_with(lock);
        cells.add_count(cell, (HALVES_SCALE as f64 * count) as i64);
        if let Some(score) = score {
            cells.add_score(cell, score, clue);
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
    /// After the last stage of the last layer.
    pub const FINISHED: Self = Self { stage: u64::MAX, block: 0 };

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

fn write_words(out: &mut dyn Write, words: impl IntoIterator<Item = u64>) -> io::Result<()> {
    out.write_all(words.into_iter().map(u64::to_le_bytes).collect::<Vec<_>>().as_flattened())
}

/// The state of a join, finished or not. It can be saved, and saved shares can be added up.
pub struct Totals {
    pub(super) position: Position,
    /// The layer of expressions, if there is one, and then the layers of forms.
    pub(super) layers: Vec<Cells>,
    pub(super) has_expressions: bool,
}

impl Totals {
    /// Two methods of one census may join different things.
    fn contents(&self) -> [u64; 2] {
        [self.has_expressions.into(), self.layers.len() as u64]
    }

    /// Writes the state as little-endian 64-bit words.
    ///
    /// # Errors
    ///
    /// The errors of `out`.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        write_words(
            out,
            [self.position.stage, self.position.block].into_iter().chain(self.contents()),
        )?;
        self.layers.iter().try_for_each(|cells| cells.save(out))
    }

    /// Adds a saved state of the same census, and takes its place in the work. If that state has
    /// other layers, it adds nothing and returns false.
    ///
    /// # Errors
    ///
    /// The errors of `saved`.
    pub fn add_saved(&mut self, saved: &mut dyn Read, layout: u32) -> io::Result<bool> {
        let position = Position::read(saved)?;
        let layers = match layout {
            FIRST_LAYOUT if self.has_expressions => &self.layers[..1],
            FIRST_LAYOUT => return Ok(false),
            _ if read_words(saved, self.contents().len())? == self.contents() => &self.layers,
            _ => return Ok(false),
        };
        layers.iter().try_for_each(|cells| cells.add_saved(saved))?;
        self.position = position;
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Cells, SteadySum};

    #[test]
    fn a_total_that_is_no_count_is_never_reported() {
        let expressions = |scaled_count| {
            let cells = Cells::new(1, false, false);
            cells.add_count(0, scaled_count);
            std::panic::catch_unwind(|| cells.count(0, 2)).ok()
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
