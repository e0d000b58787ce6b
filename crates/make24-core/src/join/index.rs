//! All the tables of one size, turned inside out: for each value, the sub-hands that have it.

use rayon::prelude::*;

use super::tables::Table;
use super::weight::Weight;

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

#[derive(Clone, Copy)]
pub(super) struct Posting<const L: usize> {
    pub part: u32,
    pub weight: Weight<L>,
}

pub(super) struct Index<const L: usize> {
    /// Open addressing on the top bits of the hash, in hash order, so it never wraps around.
    keys: Vec<u64>,
    shift: u32,
    filter: Vec<u32>,
    /// Where each slot's postings start.
    starts: Vec<u32>,
    postings: Vec<Posting<L>>,
}

impl<const L: usize> Index<L> {
    pub fn new(tables: &[Table<L>]) -> Self {
        // The hash is the top half of a one-to-one scramble of the key, so one sort groups equal
        // keys and puts them in slot order.
        let scramble = |key: u64| u64::from(hash(key)) << 32 | key >> 32;
        let mut order = Vec::with_capacity(tables.iter().map(|table| table.entries.len()).sum());
        for (part, table) in (0u32..).zip(tables) {
            let entries = (0u32..).zip(&table.entries);
            order.extend(entries.map(|(at, entry)| (scramble(entry.0.to_bits()), part, at)));
        }
        order.par_sort_unstable_by_key(|entry| entry.0);
        let entry = |&(_, part, at): &(u64, u32, u32)| &tables[part as usize].entries[at as usize];
        let runs = || order.chunk_by(|a, b| a.0 == b.0);

        let bits = (2 * runs().count()).max(64).next_power_of_two().ilog2().min(32 - FILTER_SHIFT);
        let shift = 32 - bits;
        let mut filter = vec![0; 1 << (bits + FILTER_SHIFT - 5)];
        let mut keys = Vec::with_capacity((1 << bits) + 64);
        let mut starts = Vec::with_capacity((1 << bits) + 64);
        let mut start = 0;
        for run in runs() {
            let hash = (run[0].0 >> 32) as u32;
            let slot = keys.len().max((hash >> shift) as usize);
            keys.resize(slot, EMPTY);
            keys.push(entry(&run[0]).0.to_bits());
            starts.resize(slot + 1, start);
            start += u32::try_from(run.len()).expect("the estimate bounds the entries");
            let bit = hash >> (shift - FILTER_SHIFT);
            filter[bit as usize / 32] |= 1 << (bit % 32);
        }
        keys.resize(keys.len().max(1 << bits) + 1, EMPTY);
        starts.resize(keys.len() + 1, start);
        let postings =
            order.par_iter().map(|at| Posting { part: at.1, weight: entry(at).1 }).collect();
        Self { keys, shift, filter, starts, postings }
    }

    pub fn slots(&self) -> usize {
        self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.postings.is_empty()
    }

    /// 1 if a key with this hash may be present, 0 if none is.
    #[inline(always)]
    pub fn may_have(&self, hash: u32) -> usize {
        let bit = hash >> self.shift.wrapping_sub(FILTER_SHIFT);
        (self.filter[bit as usize / 32] >> (bit % 32) & 1) as usize
    }

    #[inline(always)]
    pub fn find(&self, key: u64, hash: u32) -> Option<usize> {
        let mut slot = (hash >> self.shift) as usize;
        loop {
            match self.keys[slot] {
                found if found == key => return Some(slot),
                EMPTY => return None,
                _ => slot = slot.wrapping_add(1),
            }
        }
    }

    #[inline(always)]
    pub fn postings(&self, slot: usize) -> &[Posting<L>] {
        &self.postings[self.starts[slot] as usize..self.starts[slot + 1] as usize]
    }
}
