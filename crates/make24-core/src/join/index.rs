//! All the tables of one size, turned inside out: for each value, the sub-hands that have it.

use std::ops::Range;

use rayon::prelude::*;

use super::tables::Magnitudes;
use super::weight::Scoring;

/// A NaN that no division gives.
const EMPTY: u64 = u64::MAX;
/// Filter bits for each slot, as a power of two. With slots at most half full, under one absent
/// value in sixteen gets past the filter.
const FILTER_SHIFT: u32 = 3;

/// 32-bit arithmetic, which every vector unit has.
#[inline(always)]
pub(super) fn hash(key: u64) -> u32 {
    ((key ^ key >> 32) as u32).wrapping_mul(0x9E37_79B1)
}

/// One sub-hand's entry for a value. A table has at most six leaves, so its counts fit.
#[derive(Clone, Copy)]
pub(super) struct Posting {
    pub part: u32,
    pub sum: i32,
    pub excess: i32,
}

pub(super) struct Index<S> {
    /// Open addressing on the top bits of the hash, in hash order, so it never wraps around.
    keys: Vec<u64>,
    shift: u32,
    filter: Vec<u32>,
    /// Where each slot's postings start.
    starts: Vec<u32>,
    pub postings: Vec<Posting>,
    /// Those of each posting.
    pub scores: Vec<S>,
}

/// The keys of an index alone, small enough to stay in registers.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a> {
    keys: &'a [u64],
    shift: u32,
}

impl Keys<'_> {
    /// The slot of a key. Nearly all are in the first two, which take no branch to choose from.
    #[inline(always)]
    pub fn find(self, key: u64, hash: u32) -> Option<usize> {
        let home = hash.wrapping_shr(self.shift) as usize;
        let mut slot = home + usize::from(self.keys[home] != key);
        loop {
            match self.keys[slot] {
                found if found == key => return Some(slot),
                EMPTY => return None,
                _ => slot = slot.wrapping_add(1),
            }
        }
    }
}

impl<S: Scoring> Index<S> {
    pub fn new(tables: &[Magnitudes<S>]) -> Self {
        // The hash is the top half of a one-to-one scramble of the key, so one sort groups equal
        // keys and puts them in slot order.
        let scramble = |key: u64| u64::from(hash(key)) << 32 | key >> 32;
        let mut order = Vec::with_capacity(tables.iter().map(|table| table.entries.len()).sum());
        for (part, table) in (0u32..).zip(tables) {
            let entries = (0u32..).zip(&table.entries);
            order.extend(entries.map(|(at, entry)| (scramble(entry.value.to_bits()), part, at)));
        }
        order.par_sort_unstable_by_key(|entry| entry.0);
        let entry = |&(_, part, at): &(u64, u32, u32)| &tables[part as usize].entries[at as usize];
        let runs = || order.chunk_by(|a, b| a.0 == b.0);

        // A small index can afford to be sparser, and so to collide less.
        let values = runs().count();
        let slots = if values < 1 << 15 { 4 * values } else { 2 * values };
        let bits = slots.max(64).next_power_of_two().ilog2().min(32 - FILTER_SHIFT);
        let shift = 32 - bits;
        let mut filter = vec![0; 1 << (bits + FILTER_SHIFT - 5)];
        let mut keys = Vec::with_capacity((1 << bits) + 64);
        let mut starts = Vec::with_capacity((1 << bits) + 64);
        let mut start = 0;
        for run in runs() {
            let hash = (run[0].0 >> 32) as u32;
            let slot = keys.len().max((hash >> shift) as usize);
            keys.resize(slot, EMPTY);
            keys.push(entry(&run[0]).value.to_bits());
            starts.resize(slot + 1, start);
            start += u32::try_from(run.len()).expect("the estimate bounds the entries");
            let bit = hash >> (shift - FILTER_SHIFT);
            filter[bit as usize / 32] |= 1 << (bit % 32);
        }
        keys.resize(keys.len().max(1 << bits) + 2, EMPTY);
        starts.resize(keys.len() + 1, start);
        let whole = |count: f64| i32::try_from(count as i64).expect("a table's counts fit");
        let posting = |at: &(u64, u32, u32)| Posting {
            part: at.1,
            sum: whole(entry(at).weight.counts.sum),
            excess: whole(entry(at).weight.counts.excess),
        };
        let scored = if S::ON { &order[..] } else { &[] };
        let scores = scored.par_iter().map(|at| entry(at).weight.scores).collect();
        Self {
            keys,
            shift,
            filter,
            starts,
            postings: order.par_iter().map(posting).collect(),
            scores,
        }
    }

    pub fn slots(&self) -> usize {
        self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.postings.is_empty()
    }

    /// A bit for each of up to 64 hashes: whether a key with that hash may be present.
    #[inline(always)]
    pub fn filter(&self, hashes: &[u32]) -> u64 {
        let (filter, shift) = (&self.filter[..], self.shift - FILTER_SHIFT);
        hashes.iter().rev().fold(0, |passed, hash| {
            let bit = hash.wrapping_shr(shift);
            passed << 1 | u64::from(filter[bit as usize / 32] >> (bit % 32) & 1)
        })
    }

    #[inline(always)]
    pub fn keys(&self) -> Keys<'_> {
        Keys { keys: &self.keys, shift: self.shift }
    }

    /// Where a slot's postings are.
    #[inline(always)]
    pub fn span(&self, slot: usize) -> Range<u32> {
        self.starts[slot]..self.starts[slot + 1]
    }
}
