//! A table laid out for the search of a cut, which reads a few easy entries of many tables and so
//! waits mostly on memory.

use super::link::Fraction;
use super::slots::GOLDEN_RATIO;
use super::tables::{Magnitudes, spread_bits};
use super::weight::Weight;

/// About one value in this many that a table lacks passes its filter.
const FILTER_BITS_PER_VALUE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Ranked {
    /// The value's least key, whatever the sign.
    pub best: f64,
    pub fraction: Fraction,
    /// The value's position in the table.
    pub entry: usize,
}

pub(super) struct Ranking {
    easiest_first: Box<[Ranked]>,
    /// A bit for the hash of each value.
    filter: Box<[u64]>,
    pub least_key: f64,
}

/// The word and the bit of `value`, in a filter of this many words.
#[inline(always)]
fn filter_place(value: f64, words: usize) -> (usize, u64) {
    let hash = spread_bits(value.to_bits()).wrapping_mul(GOLDEN_RATIO);
    let word = (hash >> 32).wrapping_mul(words as u64) >> 32;
    (word as usize, 1 << ((hash >> 26) % 64))
}

impl Ranking {
    pub const BYTES_PER_ENTRY: usize = size_of::<Ranked>() + FILTER_BITS_PER_VALUE / 8;

    pub fn of<W: Weight>(table: &Magnitudes<W>) -> Self {
        let ranked = |entry: usize| Ranked {
            best: table.entries[entry].weight.best(),
            fraction: table.fraction(entry),
            entry,
        };
        let mut easiest_first: Box<[Ranked]> = (0..table.entries.len()).map(ranked).collect();
        easiest_first.sort_unstable_by_key(|ranked| ranked.best.to_bits());
        let mut filter = vec![0; 1 + table.entries.len() * FILTER_BITS_PER_VALUE / 64];
        for entry in &table.entries {
            let (word, bit) = filter_place(entry.value, filter.len());
            filter[word] |= bit;
        }
        let least_key = easiest_first.first().map_or(f64::INFINITY, |ranked| ranked.best);
        Self { easiest_first, filter: filter.into(), least_key }
    }

    /// The entries whose keys are under `ceiling`, the easiest first.
    #[inline(always)]
    pub fn easier_than(&self, ceiling: f64) -> impl Iterator<Item = &Ranked> {
        self.easiest_first.iter().take_while(move |ranked| ranked.best < ceiling)
    }

    /// False only for a value that the table lacks.
    #[inline(always)]
    pub fn may_have(&self, value: f64) -> bool {
        let (word, bit) = filter_place(value, self.filter.len());
        self.filter[word] & bit != 0
    }
}
