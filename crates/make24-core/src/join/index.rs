//! All the tables of one size, turned inside out: for each value, the sub-hands that have it.

use std::marker::PhantomData;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::slots::Slots;
use super::tables::{Magnitudes, spread_bits};
use super::weight::{Scores, Weight};

pub(super) struct Index<W> {
    pub slots: Slots,
    /// Where each slot's postings start.
    starts: Vec<u32>,
    /// A *posting* is one sub-hand's entry for a value: its id, and then its counts. A table has at
    /// most six leaves, so those fit.
    pub postings: Vec<i32>,
    /// The scores of each posting.
    pub scores: Vec<Scores>,
    weight: PhantomData<W>,
}

impl<W: Weight> Index<W> {
    /// The words of one posting.
    pub const WORDS: usize = 1 + W::COUNTS;

    pub fn new(tables: &[Magnitudes<W>]) -> Self {
        let entries = || {
            (0..)
                .zip(tables)
                .flat_map(|(part, table)| table.entries.iter().map(move |entry| (part, entry)))
        };
        let mut values = FxHashSet::default();
        entries().for_each(|(_, entry)| _ = values.insert(spread_bits(entry.value.to_bits())));
        let slots = Slots::new(values.into_iter().map(spread_bits));

        // A counting sort by slot. Each start serves as its slot's cursor, one place along.
        let slot = |value| slots.find(value).expect("every value has a slot");
        let mut starts = vec![0u32; slots.len() + 2];
        entries().for_each(|(_, entry)| starts[slot(entry.value) + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let count = starts[slots.len() + 1] as usize;
        let mut postings = vec![0; count * Self::WORDS];
        let mut scores = vec![Scores::NONE; count * W::SCORES];
        entries().for_each(|(part, entry)| {
            let cursor = &mut starts[slot(entry.value) + 1];
            let at = std::mem::replace(cursor, *cursor + 1) as usize;
            postings[at * Self::WORDS] = part;
            for lane in 0..W::COUNTS {
                let count = entry.weight.count(lane);
                assert!(f64::from(count as i32) == count, "a table's counts are whole, and fit");
                postings[at * Self::WORDS + 1 + lane] = count as i32;
            }
            for sign in 0..W::SCORES {
                scores[at * W::SCORES + sign] = entry.weight.scores(sign);
            }
        });
        Self { slots, starts, postings, scores, weight: PhantomData }
    }

    pub fn is_empty(&self) -> bool {
        self.postings.is_empty()
    }

    /// Which postings are a slot's.
    #[inline(always)]
    pub fn span(&self, slot: usize) -> Range<u32> {
        self.starts[slot]..self.starts[slot + 1]
    }
}
