//! The totals of one problem, with a cell for each hand and target.
//!
//! Every part of a cell adds up to the same bits in any order, so threads, checkpoints and shards
//! cannot change a result. The cells are locked and saved in *stripes* of neighbours, so threads seldom
//! wait for each other.
//!
//! **Memory** is 8 bytes for a cell, and 4 more with scores. A cell that has a solution takes 32 more
//! for its scores, and 24 more for its witness.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use super::kernel::{COUNT_SCALE, Scores};
use super::problem::Problem;
use super::table::BackPointer;
use crate::instructions::{each_where, prefetch_at};
use crate::number::BinnedSum;
use crate::score::Tally;
use crate::{Wanted, parallel};

const LEAST_STRIPE_CELLS: usize = 1 << 12;
const MOST_STRIPES: usize = 1 << 10;
const PAGE_WORDS: usize = 512;
/// While cells are read, their scores are fetched into the cache this many cells ahead.
const LOOKAHEAD: usize = 24;

/// A cell's scores are one word for how far its least key is below that of no expressions, and three
/// for its binned ease. An empty cell is thus all zeros.
const SCORE_WORDS: usize = 4;
/// A traceback follows those: the operands of each back-pointer, and then both labels in one word.
const TRACEBACK_WORDS: usize = 3;

/// The back-pointers of the inside tree and of the outside tree of an easiest solution.
pub type Traceback = [BackPointer; 2];

/// Something to add to one cell. The count has been multiplied by [`COUNT_SCALE`].
#[derive(Clone, Copy)]
pub struct Addend {
    pub cell: usize,
    pub count: i64,
    pub scored: (Scores, Traceback),
}

#[derive(Default)]
pub struct Cells {
    /// The counts are apart from the rest, so that the cells which have any are found quickly.
    counts: Vec<u64>,
    /// The scores and the traceback of a cell are `width` words. Most hands of a wide deck have none,
    /// so a stripe appends them as they first come, and each cell has the end of its own, or else 0.
    details: Vec<Vec<u64>>,
    ends: Vec<u32>,
    width: usize,
    stripe_bits: u32,
}

impl Cells {
    fn width(wanted: Wanted) -> usize {
        usize::from(wanted.scores()) * SCORE_WORDS + usize::from(wanted.easiest()) * TRACEBACK_WORDS
    }

    pub fn bytes_each(wanted: Wanted) -> usize {
        size_of::<u64>() * (1 + Self::width(wanted))
            + usize::from(wanted.scores()) * size_of::<u32>()
    }

    pub fn new(problem: &Problem<'_>) -> Self {
        let (cells, width) = (problem.cells(), Self::width(problem.wanted));
        let length = cells.div_ceil(MOST_STRIPES).next_power_of_two().max(LEAST_STRIPE_CELLS);
        let mut new = Self {
            counts: vec![0; cells],
            // Only the pages that are written become resident.
            details: (0..cells.div_ceil(length))
                .map(|_| Vec::with_capacity(length * width))
                .collect(),
            ends: vec![0; if width > 0 { cells } else { 0 }],
            width,
            stripe_bits: length.ilog2(),
        };
        // A fresh page that is read before it is written costs the system two faults.
        parallel::map(new.stripes(), |Stripe { counts, ends, .. }| {
            counts.iter_mut().step_by(PAGE_WORDS).for_each(|count| *count = 0);
            ends.iter_mut().step_by(PAGE_WORDS).for_each(|end| *end = 0);
        });
        new
    }

    fn stripes(&mut self) -> impl Iterator<Item = Stripe<'_>> {
        let (length, width) = (1 << self.stripe_bits, self.width);
        let mut ends = self.ends.chunks_mut(length);
        let stripe = move |(counts, details)| Stripe {
            counts,
            ends: ends.next().unwrap_or_default(),
            details,
            width,
        };
        self.counts.chunks_mut(length).zip(&mut self.details).map(stripe)
    }

    /// The details of a cell, which are empty if it has none or does not exist.
    #[inline(always)]
    fn details(&self, cell: usize) -> &[u64] {
        match self.ends.get(cell) {
            Some(&end @ 1..) => {
                &self.details[cell >> self.stripe_bits][end as usize - self.width..end as usize]
            }
            _ => &[],
        }
    }

    /// A view through which many threads can add at once.
    pub fn shared(&mut self) -> SharedCells<'_> {
        let (stripe_bits, is_scored) = (self.stripe_bits, self.width > 0);
        let stripes = self.stripes().map(Mutex::new).collect();
        SharedCells { stripes, stripe_bits, is_scored, unfinished_writers: AtomicUsize::new(0) }
    }

    /// Asks for a cell's details to be fetched into the cache. The cell need not exist.
    pub fn prefetch(&self, cell: usize) {
        prefetch_at(self.details(cell), SCORE_WORDS - 1);
    }

    /// The count of a finished cell, whose semiring counts each thing `scale` times.
    #[inline(always)]
    pub fn count(&self, cell: usize, scale: i64) -> u64 {
        match self.counts[cell].cast_signed() {
            0 => 0,
            scaled => {
                let scale = scale * COUNT_SCALE;
                assert!(scaled > 0 && scaled % scale == 0, "the join's total {scaled} is no count");
                (scaled / scale).cast_unsigned()
            }
        }
    }

    /// Of `length` finished cells from the `first`, visits those that have any expressions. Each comes
    /// with its position among them.
    #[inline(always)]
    pub fn each_tally(&self, first: usize, length: usize, mut visit: impl FnMut(usize, Tally)) {
        each_where(
            &self.counts[first..][..length],
            |_, &count| count != 0,
            |at, _| {
                let (cell, count) = (first + at, self.count(first + at, 1));
                self.prefetch(cell + LOOKAHEAD);
                let scored = |&[lead, top, bins @ ..]: &[u64; SCORE_WORDS]| {
                    let best = Scores::ZERO.key.cast_unsigned() - lead;
                    Tally { count, best, ease: BinnedSum { top, bins }.value() }
                };
                let scores = self.details(cell).first_chunk();
                visit(at, scores.map_or(Tally { count, ..Tally::NONE }, scored));
            },
        );
    }

    #[inline]
    pub fn traceback(&self, cell: usize) -> Traceback {
        let words = &self.details(cell)[SCORE_WORDS..][..TRACEBACK_WORDS];
        [0, 1].map(|at| BackPointer { operands: words[at], label: (words[2] >> (32 * at)) as u32 })
    }

    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        self.counts.chunks(1 << self.stripe_bits).enumerate().try_for_each(|(stripe, counts)| {
            let mut details = vec![0; counts.len() * self.width];
            for (cell, words) in
                (stripe << self.stripe_bits..).zip(details.chunks_mut(self.width.max(1)))
            {
                words.iter_mut().zip(self.details(cell)).for_each(|(word, &own)| *word = own);
            }
            write_words(out, counts)?;
            write_words(out, &details)
        })
    }

    /// Adds cells that were [saved](Self::save) for the same problem.
    pub fn add_saved(&mut self, saved: &mut dyn Read) -> io::Result<()> {
        for mut stripe in self.stripes() {
            let counts = read_words(saved, stripe.counts.len())?;
            let details = read_words(saved, counts.len() * stripe.width)?;
            for (at, count) in counts.into_iter().enumerate() {
                stripe.add(at, count.cast_signed(), &details[at * stripe.width..]);
            }
        }
        Ok(())
    }
}

struct Stripe<'c> {
    counts: &'c mut [u64],
    ends: &'c mut [u32],
    details: &'c mut Vec<u64>,
    width: usize,
}

impl Stripe<'_> {
    /// `more` starts with the details to add, unless it is empty.
    #[inline(always)]
    fn add(&mut self, at: usize, count: i64, more: &[u64]) {
        let sum = self.counts[at].cast_signed().checked_add(count);
        self.counts[at] = sum.expect("the join serves only games whose totals fit").cast_unsigned();
        let Some((&[more_lead @ 1..=u64::MAX, more_top, more_bins @ ..], traceback)) =
            more.split_first_chunk::<SCORE_WORDS>()
        else {
            return;
        };
        if self.ends[at] == 0 {
            self.details.extend_from_slice(&more[..self.width]);
            self.ends[at] = self.details.len().try_into().expect("a stripe has under 2^32 words");
            return;
        }
        let own = &mut self.details[self.ends[at] as usize - self.width..][..self.width];
        let (lead, mut ease) = (own[0], BinnedSum { top: own[1], bins: [own[2], own[3]] });
        ease.include(BinnedSum { top: more_top, bins: more_bins });
        let BinnedSum { top, bins: [high, low] } = ease;
        own[..SCORE_WORDS].copy_from_slice(&[lead.max(more_lead), top, high, low]);
        if more_lead > lead && self.width > SCORE_WORDS {
            own[SCORE_WORDS..][..TRACEBACK_WORDS].copy_from_slice(&traceback[..TRACEBACK_WORDS]);
        }
    }
}

pub struct SharedCells<'c> {
    stripes: Vec<Mutex<Stripe<'c>>>,
    stripe_bits: u32,
    is_scored: bool,
    /// The writers that have added some of their results, but not yet all.
    unfinished_writers: AtomicUsize,
}

impl<'c> SharedCells<'c> {
    pub fn writer(&self) -> CellWriter<'_, 'c> {
        CellWriter { cells: self, locked: None, has_written: false }
    }

    pub fn has_unfinished_writer(&self) -> bool {
        self.unfinished_writers.load(Relaxed) > 0
    }
}

/// Adds the results of one task. It keeps a stripe locked until it needs another.
pub struct CellWriter<'s, 'c> {
    cells: &'s SharedCells<'c>,
    locked: Option<(usize, MutexGuard<'s, Stripe<'c>>)>,
    has_written: bool,
}

impl CellWriter<'_, '_> {
    pub fn stripes(&self) -> usize {
        self.cells.stripes.len()
    }

    pub fn stripe_of(&self, cell: usize) -> usize {
        cell >> self.cells.stripe_bits
    }

    pub fn is_scored(&self) -> bool {
        self.cells.is_scored
    }

    /// Also fetches into the cache the cell that is so many `ahead` of the addend's.
    #[inline(always)]
    pub fn add(
        &mut self,
        Addend { cell, count, scored: (scores, [inside, outside]) }: Addend,
        ahead: usize,
    ) {
        let (number, at) = (self.stripe_of(cell), cell % (1 << self.cells.stripe_bits));
        // The old stripe is let go before the new one is locked, so no two writers can deadlock.
        self.locked.take_if(|(locked, _)| *locked != number);
        let (_, stripe) = self.locked.get_or_insert_with(|| {
            if !std::mem::replace(&mut self.has_written, true) {
                self.cells.unfinished_writers.fetch_add(1, Relaxed);
            }
            (number, self.cells.stripes[number].lock().expect("a panic ends the whole join"))
        });
        let ahead = at.wrapping_add(ahead);
        prefetch_at(stripe.counts, ahead);
        if let Some(&end) = stripe.ends.get(ahead) {
            prefetch_at(stripe.details, (end as usize).wrapping_sub(stripe.width));
            prefetch_at(stripe.details, (end as usize).wrapping_sub(1));
        }
        if scores.is_zero() {
            return stripe.add(at, count, &[]);
        }
        let lead = (Scores::ZERO.key - scores.key).cast_unsigned();
        let BinnedSum { top, bins: [high, low] } = BinnedSum::of(scores.ease);
        let labels = u64::from(inside.label) | u64::from(outside.label) << u32::BITS;
        stripe.add(at, count, &[lead, top, high, low, inside.operands, outside.operands, labels]);
    }

    pub fn unlock(&mut self) {
        self.locked = None;
    }

    /// Says that the totals now hold the whole of this writer's task.
    pub fn finish(self) {
        self.cells.unfinished_writers.fetch_sub(self.has_written.into(), Relaxed);
    }
}

pub fn read_words(saved: &mut dyn Read, count: usize) -> io::Result<Vec<u64>> {
    let mut words = vec![[0; 8]; count];
    saved.read_exact(words.as_flattened_mut())?;
    Ok(words.into_iter().map(u64::from_le_bytes).collect())
}

pub fn write_words(out: &mut dyn Write, words: &[u64]) -> io::Result<()> {
    out.write_all(Vec::from_iter(words.iter().map(|word| word.to_le_bytes())).as_flattened())
}

#[test]
fn a_total_that_is_no_count_is_never_reported() {
    let count = |scaled: i64| {
        let cells = Cells { counts: vec![scaled.cast_unsigned()], ..Cells::default() };
        std::panic::catch_unwind(|| cells.count(0, 2)).ok()
    };
    assert_eq!([0, 12, 14, -12].map(count), [Some(0), Some(3), None, None]);
}
