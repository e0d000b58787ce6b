//! What one thread has found for each hand and target, in one slice.
//!
//! With few hands it has a cell for each. With many, as in a wide deck, it lists what it finds and
//! hands the list over whenever that is full.

use super::{Scores, Source};

/// A twin's link counts as a half, so totals are this many times the counts.
pub(in crate::join) const COUNT_SCALE: i64 = 2;
const MOST_CELLS: usize = 1 << 21;
const MOST_LISTED: usize = 1 << 14;

/// The scores of some solutions, and the two sides of the easiest.
#[derive(Clone, Copy)]
pub(in crate::join) struct Easiest {
    pub scores: Scores,
    /// The position of the home's own term in its level, times the scores of a term, plus the sign.
    pub own: u32,
    /// The product in the home's sum.
    pub source: Source,
}

impl Easiest {
    pub const NONE: Self = Self { scores: Scores::NONE, own: 0, source: Source::NONE };
}

#[derive(Clone, Copy)]
pub(in crate::join) struct Subtotal {
    pub cell: u32,
    /// Times [`COUNT_SCALE`].
    pub count: i64,
    pub easiest: Easiest,
}

pub(in crate::join) struct Subtotals {
    cells: usize,
    /// By cell, with some more for the hands that the deck cannot deal. Empty with a list.
    counts: Vec<i64>,
    /// As the counts, if there are scores.
    easiest: Vec<Easiest>,
    list: Vec<Subtotal>,
}

/// Adding this to a value under 2^51 in size rounds it to a whole number, which is then its low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The whole number nearest to such a value. A cast would saturate, and so not be a vector instruction.
#[inline(always)]
pub(super) fn nearest(value: f64) -> i64 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

/// [`COUNT_SCALE`] times a count, which is whole or a half. That may pass 2^51, so it is converted
/// in two pieces.
#[inline(always)]
pub(super) fn scaled(count: f64) -> i64 {
    const LOW_BITS: u32 = 26;
    const HIGH_UNIT: f64 = (1 << LOW_BITS) as f64;
    let whole = COUNT_SCALE as f64 * count;
    let high = whole / HIGH_UNIT + ROUNDER - ROUNDER;
    (nearest(high) << LOW_BITS).wrapping_add(nearest(whole - high * HIGH_UNIT))
}

#[test]
fn counts_are_scaled_exactly_up_to_the_bound() {
    let most = (1i64 << 53) - 1;
    for doubled in [0, 1, -1, 3 << 25, (1 << 26) - 1, -(1 << 40) - 7, most, -most] {
        assert_eq!(scaled(doubled as f64 / 2.0), doubled);
    }
}

impl Subtotals {
    /// What those of this many cells take.
    pub fn bytes(cells: usize, is_scored: bool) -> usize {
        match cells {
            ..=MOST_CELLS => {
                cells * (size_of::<i64>() + usize::from(is_scored) * size_of::<Easiest>())
            }
            _ => 2 * MOST_LISTED * size_of::<Subtotal>(),
        }
    }

    /// For this many cells, and `undealt` more that are never read.
    pub(super) fn new(cells: usize, undealt: usize, is_scored: bool) -> Self {
        let kept = if cells <= MOST_CELLS { cells + undealt } else { 0 };
        let easiest = vec![Easiest::NONE; if is_scored { kept } else { 0 }];
        Self { cells, counts: vec![0; kept], easiest, list: Vec::new() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.list.len() >= MOST_LISTED
    }

    /// Adds each of the first scaled counts to its cell.
    #[inline(always)]
    pub(super) fn add_counts<const N: usize>(&mut self, cells: &[u32], counts: &[i64; N]) {
        let (totals, found) = (&mut self.counts[..], cells.iter().zip(counts));
        if totals.is_empty() {
            if counts.iter().fold(0, |any, count| any | count) != 0 {
                let subtotal = |(&cell, &count)| Subtotal { cell, count, easiest: Easiest::NONE };
                self.list.extend(found.filter(|&(_, &count)| count != 0).map(subtotal));
            }
            return;
        }
        for (&cell, &count) in found {
            // The cells of undealt hands take anything. No other passes its hand's whole count.
            let total = &mut totals[cell as usize];
            *total = total.wrapping_add(count);
        }
    }

    /// Adds scores to those of up to N cells that have any. By position, `sides` gives the own term
    /// and the source of the easiest.
    #[inline(always)]
    pub(super) fn add_scores<const N: usize>(
        &mut self,
        cells: &[u32],
        scores: impl Fn(usize) -> Scores,
        sides: impl Fn(usize) -> (u32, Source),
    ) {
        // Neither which cells have scores nor which get an easier solution can be foreseen, so each
        // kind is listed with no branch.
        let (mut listed, mut scored) = ([(0, 0); N], 0usize);
        for (at, &cell) in (0..N).zip(cells) {
            listed[scored % N] = (at as u32, cell);
            scored = scored.wrapping_add(usize::from(!scores(at).is_none()));
        }
        if self.easiest.is_empty() {
            for &(at, cell) in &listed[..scored] {
                let (scores, (own, source)) = (scores(at as usize), sides(at as usize));
                self.list.push(Subtotal {
                    cell,
                    count: 0,
                    easiest: Easiest { scores, own, source },
                });
            }
            return;
        }
        let mut easier = 0usize;
        for number in 0..scored {
            let (at, cell) = listed[number % N];
            listed[easier % N] = (at, cell);
            easier = easier.wrapping_add(
                self.easiest[cell as usize].scores.include(scores(at as usize % N)).into(),
            );
        }
        for &(at, cell) in &listed[..easier] {
            let total = &mut self.easiest[cell as usize];
            (total.own, total.source) = sides(at as usize % N);
        }
    }

    /// Visits all that has been found for the hands of the deck. A list is then emptied.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(Subtotal)) {
        let is_dealt = |found: &Subtotal| (found.cell as usize) < self.cells;
        self.list.drain(..).filter(is_dealt).for_each(&mut visit);
        for (cell, &count) in self.counts.iter().take(self.cells).enumerate() {
            if count != 0 {
                let easiest = self.easiest.get(cell).copied().unwrap_or(Easiest::NONE);
                visit(Subtotal { cell: cell as u32, count, easiest });
            }
        }
    }
}
