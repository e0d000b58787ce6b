//! What the join has found so far for each hand and target. Every part of it adds up to the same
//! bits in any order, so threads, checkpoints and shards cannot change a result.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use crate::instructions::prefetch_at;
use crate::join::kernel::{COUNT_SCALE, Origin, Scores};
use crate::score::Tally;

/// Cells are read and written this many at a time.
const CELLS_AT_ONCE: usize = 1 << 12;
/// How many cells ahead their scores are fetched into the cache.
const LOOKAHEAD: usize = 24;

/// A sum of positive doubles that does not depend on their order.
///
/// Each term is cut at fixed multiples of [`BIN_BITS`](Self::BIN_BITS), and only the two highest bins
/// that any term touches are kept. No carry crosses bins, so what is dropped is the same whenever it
/// is dropped, and it is under 2^-44 of the sum for each term. A bin has room for 2^19 terms.
#[derive(Clone, Copy, Default)]
struct SteadySum {
    /// The number of the higher bin.
    top: u64,
    /// The higher first.
    bins: [u64; 2],
}

impl SteadySum {
    const BIN_BITS: u64 = 44;
    const FRACTION_BITS: u64 = f64::MANTISSA_DIGITS as u64 - 1;
    const EXPONENT_BIAS: i64 = f64::MAX_EXP as i64 - 1;

    #[inline]
    fn of(term: f64) -> Self {
        let (exponent, one) = (term.to_bits() >> Self::FRACTION_BITS, 1 << Self::FRACTION_BITS);
        if exponent == 0 {
            return Self::default();
        }
        // The leading bit is number `exponent`, and belongs in the higher bin.
        let mantissa = u128::from((term.to_bits() % one) | one);
        let both =
            mantissa << (exponent % Self::BIN_BITS) >> (Self::FRACTION_BITS - Self::BIN_BITS);
        let bins = [both >> Self::BIN_BITS, both % (1 << Self::BIN_BITS)].map(|bin| bin as u64);
        Self { top: exponent / Self::BIN_BITS, bins }
    }

    #[inline]
    fn include(&mut self, mut other: Self) {
        if other.top > self.top {
            std::mem::swap(self, &mut other);
        }
        let lowered =
            &[0, 0, other.bins[0], other.bins[1]][2 - (self.top - other.top).min(2) as usize..];
        self.bins = [self.bins[0] + lowered[0], self.bins[1] + lowered[1]];
        assert!((self.bins[0] | self.bins[1]).cast_signed() >= 0, "a cell has few terms");
    }

    #[inline]
    fn value(self) -> f64 {
        let two_to = |power: i64| {
            f64::from_bits(((Self::EXPONENT_BIAS + power) as u64) << Self::FRACTION_BITS)
        };
        // A signed word converts in one instruction.
        let both = self.bins[0].cast_signed() as f64
            + self.bins[1].cast_signed() as f64 * two_to(-(Self::BIN_BITS as i64));
        both * two_to((self.top * Self::BIN_BITS).max(1) as i64 - Self::EXPONENT_BIAS)
    }
}

/// The two sides of the cut of an easiest solution.
#[derive(Clone, Copy)]
pub(super) struct Clue {
    pub hole: Origin,
    pub context: Origin,
}

impl Clue {
    #[inline]
    fn words(self) -> [u64; 3] {
        std::array::from_fn(|at| {
            u64::from(self.hole.0[at]) << u32::BITS | u64::from(self.context.0[at])
        })
    }

    #[inline]
    fn of_words(words: [u64; 3]) -> Self {
        Self {
            hole: Origin(words.map(|word| (word >> u32::BITS) as u32)),
            context: Origin(words.map(|word| word as u32)),
        }
    }
}

/// A cell's scores as words: how far its least key lies below that of no expressions, and its ease.
/// So an empty cell is all zeros, and takes no memory until it is written.
type ScoreWords = [u64; 4];

/// What one layer has found for each of its hands and targets.
pub(in crate::join) struct Cells {
    /// Times [`COUNT_SCALE`].
    counts: Vec<[u64; 1]>,
    /// Empty without scores.
    scores: Vec<ScoreWords>,
    /// Empty unless the layer is traced.
    clues: Vec<[u64; 3]>,
}

impl Cells {
    pub fn bytes_each(is_scored: bool, is_traced: bool) -> usize {
        size_of::<u64>()
            + usize::from(is_scored) * size_of::<ScoreWords>()
            + usize::from(is_traced) * size_of::<Clue>()
    }

    pub fn new(cells: usize, is_scored: bool, is_traced: bool) -> Self {
        let cells_if = |is_kept: bool| if is_kept { cells } else { 0 };
        Self {
            counts: vec![[0]; cells],
            scores: vec![[0; 4]; cells_if(is_scored)],
            clues: vec![[0; 3]; cells_if(is_traced)],
        }
    }

    /// Asks for a cell to be fetched into the cache. It need not exist.
    #[inline(always)]
    pub(super) fn prefetch(&self, cell: usize) {
        prefetch_at(&self.counts, cell);
        prefetch_at(&self.scores, cell);
        prefetch_at(&self.clues, cell);
    }

    /// Adds a scaled count and its scores. `clue` is asked only if they have the easiest solution.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        cell: usize,
        count: i64,
        scores: Scores,
        clue: impl FnOnce() -> Option<Clue>,
    ) {
        self.add_count(cell, count);
        if !scores.is_none() {
            let (lead, SteadySum { top, bins }) =
                (Scores::NONE.key - scores.key, SteadySum::of(scores.ease));
            if self.add_scores(cell, [lead.cast_unsigned(), top, bins[0], bins[1]])
                && let Some(clue) = clue()
            {
                self.clues[cell] = clue.words();
            }
        }
    }

    #[inline(always)]
    fn add_count(&mut self, cell: usize, more: i64) {
        let sum = self.counts[cell][0].cast_signed().checked_add(more);
        self.counts[cell] =
            [sum.expect("the join serves only games whose totals fit").cast_unsigned()];
    }

    /// Says whether the new scores have the easiest solution.
    #[inline(always)]
    fn add_scores(
        &mut self,
        cell: usize,
        [more_lead, more_top, more_bins @ ..]: ScoreWords,
    ) -> bool {
        let [lead, top, bins @ ..] = self.scores[cell];
        let mut ease = SteadySum { top, bins };
        ease.include(SteadySum { top: more_top, bins: more_bins });
        self.scores[cell] = [lead.max(more_lead), ease.top, ease.bins[0], ease.bins[1]];
        more_lead > lead
    }

    /// Once every share is in, with equal cards counting as the same card. The weights count each
    /// thing `scale` times.
    #[inline(always)]
    pub fn count(&self, cell: usize, scale: i64) -> u64 {
        match self.counts[cell][0].cast_signed() {
            0 => 0,
            scaled => {
                let scale = scale * COUNT_SCALE;
                assert!(scaled > 0 && scaled % scale == 0, "the join's total {scaled} is no count");
                (scaled / scale).cast_unsigned()
            }
        }
    }

    /// Visits those of `length` cells of expressions, from the `first`, that have any. Each comes with
    /// its position among them. It is for once every share is in.
    #[inline(always)]
    pub(super) fn each_tally(
        &self,
        first: usize,
        length: usize,
        mut visit: impl FnMut(usize, Tally),
    ) {
        const WORD: usize = u64::BITS as usize;
        for (start, counts) in (0..).step_by(WORD).zip(self.counts[first..][..length].chunks(WORD))
        {
            // Which cells have any cannot be foreseen, so they are marked with no branch.
            let mut marks = counts
                .iter()
                .rev()
                .fold(0u64, |marks, [count]| marks << 1 | u64::from(*count != 0));
            while marks != 0 {
                let at = start + marks.trailing_zeros() as usize;
                let (cell, count) = (first + at, self.count(first + at, 1));
                prefetch_at(&self.scores, cell + LOOKAHEAD);
                let scored = |&[lead, top, bins @ ..]: &ScoreWords| Tally {
                    count,
                    best: Scores::NONE.key.cast_unsigned() - lead,
                    ease: SteadySum { top, bins }.value(),
                };
                visit(at, self.scores.get(cell).map_or(Tally { count, ..Tally::NONE }, scored));
                marks &= marks - 1;
            }
        }
    }

    #[inline]
    pub(super) fn clue(&self, cell: usize) -> Clue {
        Clue::of_words(self.clues[cell])
    }

    /// The cells of each piece that is saved, of one kind that this many cells have.
    fn pieces(&self) -> impl Iterator<Item = [std::ops::Range<usize>; 3]> + use<> {
        let lengths = [self.counts.len(), self.scores.len(), self.clues.len()];
        let piece = move |start: usize| {
            lengths.map(|cells| cells.min(start)..cells.min(start + CELLS_AT_ONCE))
        };
        (0..self.counts.len()).step_by(CELLS_AT_ONCE).map(piece)
    }

    fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        self.pieces().try_for_each(|[counted, scored, traced]| {
            write_words(out, self.counts[counted].as_flattened())?;
            write_words(out, self.scores[scored].as_flattened())?;
            write_words(out, self.clues[traced].as_flattened())
        })
    }

    fn add_saved(&mut self, saved: &mut dyn Read) -> io::Result<()> {
        for [counted, scored, traced] in self.pieces() {
            let counts = read_words::<1>(saved, counted.len())?;
            let (scores, clues) =
                (read_words(saved, scored.len())?, read_words(saved, traced.len())?);
            counted.zip(counts).for_each(|(cell, [more])| self.add_count(cell, more.cast_signed()));
            for (at, (cell, more)) in scored.zip(scores).enumerate() {
                if self.add_scores(cell, more) && !clues.is_empty() {
                    self.clues[cell] = clues[at];
                }
            }
        }
        Ok(())
    }
}

fn read_words<const N: usize>(saved: &mut dyn Read, count: usize) -> io::Result<Vec<[u64; N]>> {
    let mut words = vec![[[0; 8]; N]; count];
    saved.read_exact(words.as_flattened_mut().as_flattened_mut())?;
    Ok(words.into_iter().map(|words| words.map(u64::from_le_bytes)).collect())
}

fn write_words(out: &mut dyn Write, words: &[u64]) -> io::Result<()> {
    out.write_all(Vec::from_iter(words.iter().map(|word| word.to_le_bytes())).as_flattened())
}

/// Names a task, or with [`ALL`](Self::ALL) in its last fields, a stage or a layer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::join) struct TaskId {
    pub layer: u32,
    pub stage: u32,
    pub task: u32,
}

impl TaskId {
    const ALL: u32 = u32::MAX;

    pub fn of_layer(layer: usize) -> Self {
        Self { layer: layer as u32, stage: Self::ALL, task: Self::ALL }
    }

    /// Whether this stage or layer has `part` in it.
    pub(super) fn covers(self, part: Self) -> bool {
        self.layer == part.layer && (self.stage == Self::ALL || self.stage == part.stage)
    }
}

/// The state of a join, finished or not. It can be saved, and saved shares can be added up.
pub struct Totals {
    pub(super) is_finished: bool,
    /// The work that the cells hold.
    pub(super) done: BTreeSet<TaskId>,
    /// The layer of expressions, if there is one, and then the layers of forms.
    pub(in crate::join) layers: Vec<Cells>,
    has_expressions: bool,
}

impl Totals {
    pub(in crate::join) fn new(layers: Vec<Cells>, has_expressions: bool) -> Self {
        Self { is_finished: false, done: BTreeSet::new(), layers, has_expressions }
    }

    /// Whether `saved` starts with the state of a finished share.
    ///
    /// # Errors
    ///
    /// The errors of `saved`.
    pub fn is_finished(saved: &mut dyn Read) -> io::Result<bool> {
        Ok(read_words(saved, 1)? == [[1]])
    }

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
        write_words(out, &[self.is_finished.into(), self.done.len() as u64])?;
        write_words(out, &self.contents())?;
        let done = self.done.iter().flat_map(|id| [id.layer, id.stage, id.task].map(u64::from));
        write_words(out, &Vec::from_iter(done))?;
        self.layers.iter().try_for_each(|cells| cells.save(out))
    }

    /// Adds a saved state of the same census, and takes its place in the work. If that state has
    /// other layers, it adds nothing and returns false.
    ///
    /// # Errors
    ///
    /// The errors of `saved`.
    pub fn add_saved(&mut self, saved: &mut dyn Read) -> io::Result<bool> {
        let [is_finished, done, contents @ ..] = read_words::<4>(saved, 1)?[0];
        if contents != self.contents() {
            return Ok(false);
        }
        let id = |words: [u64; 3]| {
            let [layer, stage, task] = words.map(|word| word as u32);
            TaskId { layer, stage, task }
        };
        (self.is_finished, self.done) =
            (is_finished == 1, read_words(saved, done as usize)?.into_iter().map(id).collect());
        self.layers.iter_mut().try_for_each(|cells| cells.add_saved(saved)).map(|()| true)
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
            let mut cells = Cells::new(1, false, false);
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
            prop_assert!((total / terms.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}
