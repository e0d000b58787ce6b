//! Spreads sums that are stored as lists: a sparse matrix times a sparse one, a row at a time.
//!
//! **Time** is one scalar step for each own term and each entry of its value's sum.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::subtotals::{Easiest, scaled};
use super::{Scores, Source, Subtotals, Sum, Term};
use crate::Instructions;
use crate::instructions::prefetch_at;

/// How many postings ahead a list is fetched into the cache.
const LOOKAHEAD: usize = 4;

/// Results are folded this many at a time, and passed over if all are zero.
pub(super) const FOLDED: usize = 32;

/// One part of a sum, in one column.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct CountEntry {
    column: u32,
    count: f64,
}

#[derive(Clone, Copy)]
struct ScoreEntry {
    column: u32,
    scores: Scores,
    source: Source,
}

/// One part of an own term, and the entries that it multiplies.
#[derive(Clone)]
struct CountPosting {
    entries: Range<u32>,
    count: i32,
}

#[derive(Clone)]
struct ScorePosting {
    entries: Range<u32>,
    own: u32,
    scores: Scores,
}

#[derive(Clone, Default)]
struct Row {
    counts: Vec<CountPosting>,
    scores: Vec<ScorePosting>,
}

pub(super) struct SparseBatch {
    counts: Vec<CountEntry>,
    scores: Vec<ScoreEntry>,
    rows: Vec<Row>,
    posting_bytes: usize,
    /// The results of one row, by column.
    row_counts: Vec<f64>,
    row_scores: Vec<Easiest>,
}

fn entries_of<'e, T>(all: &'e [T], some: &Range<u32>) -> &'e [T] {
    &all[some.start as usize..some.end as usize]
}

/// Adds the `items` that are kept to `list`, with no branch on which those are.
#[inline(always)]
fn extend_with<T: Copy>(
    list: &mut Vec<T>,
    items: impl Iterator<Item = T> + Clone,
    is_kept: impl Fn(T) -> bool,
) {
    let mut kept = list.len();
    list.extend(items.clone());
    let slots = &mut list[..];
    for item in items {
        slots[kept] = item;
        kept = kept.wrapping_add(is_kept(item).into());
    }
    list.truncate(kept);
}

impl SparseBatch {
    /// What the results of one row take for each column.
    pub fn bytes_per_column(is_scored: bool) -> usize {
        size_of::<f64>() + usize::from(is_scored) * size_of::<Easiest>()
    }

    /// For a batch that is spread once it has about `bytes`. Only the pages that are written of
    /// those are ever resident.
    pub fn new([rows, columns]: [usize; 2], bytes: usize, is_scored: bool) -> Self {
        let if_scored = |count: usize| if is_scored { count } else { 0 };
        Self {
            counts: Vec::with_capacity(bytes / size_of::<CountEntry>() + columns),
            scores: Vec::with_capacity(if_scored(bytes / size_of::<ScoreEntry>() + columns)),
            rows: vec![Row::default(); rows],
            posting_bytes: 0,
            row_counts: vec![0.0; columns.next_multiple_of(FOLDED)],
            row_scores: vec![Easiest::NONE; if_scored(columns.next_multiple_of(FOLDED))],
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.counts[..]) + size_of_val(&self.scores[..]) + self.posting_bytes
    }

    /// Takes the own terms of a value, of which the first has this position in its level, and its
    /// sums with their columns.
    #[inline(always)]
    pub fn add<const C: usize, const S: usize>(
        &mut self,
        own: &[Term<C, S>],
        first_term: u32,
        sums: &[(u32, Sum<C, S>)],
    ) {
        for part in (0..C).filter(|&part| own.iter().any(|term| term.counts[part] != 0)) {
            let start = self.counts.len() as u32;
            let entries = sums
                .iter()
                .map(|(column, sum)| CountEntry { column: *column, count: sum.counts[part] });
            extend_with(&mut self.counts, entries, |entry| entry.count != 0.0);
            let entries = start..self.counts.len() as u32;
            for term in own.iter().filter(|term| term.counts[part] != 0 && !entries.is_empty()) {
                let posting = CountPosting { entries: entries.clone(), count: term.counts[part] };
                self.rows[term.hand as usize].counts.push(posting);
                self.posting_bytes += size_of::<CountPosting>();
            }
        }
        for sign in (0..S).filter(|&sign| own.iter().any(|term| !term.scores[sign].is_none())) {
            let start = self.scores.len() as u32;
            let entries = sums.iter().map(|&(column, sum)| ScoreEntry {
                column,
                scores: sum.scores[sign],
                source: sum.sources[sign],
            });
            extend_with(&mut self.scores, entries, |entry| !entry.scores.is_none());
            let entries = start..self.scores.len() as u32;
            for (term, position) in own.iter().zip(first_term..u32::MAX) {
                if !term.scores[sign].is_none() && !entries.is_empty() {
                    let (own, scores) = (position * S as u32 + sign as u32, term.scores[sign]);
                    let posting = ScorePosting { entries: entries.clone(), own, scores };
                    self.rows[term.hand as usize].scores.push(posting);
                    self.posting_bytes += size_of::<ScorePosting>();
                }
            }
        }
    }

    pub fn has_row(&self, row: usize) -> bool {
        !self.rows[row].counts.is_empty()
    }

    /// Multiplies one row, and empties it. Its results are then ready to be [folded](Self::fold).
    #[inline(always)]
    pub fn multiply(&mut self, row: usize, instructions: Instructions) {
        let (Row { counts, scores }, results) = (&mut self.rows[row], &mut self.row_counts[..]);
        for (at, posting) in counts.iter().enumerate() {
            if let Some(ahead) = counts.get(at + LOOKAHEAD) {
                prefetch_at(&self.counts, ahead.entries.start as usize);
            }
            let own = f64::from(posting.count);
            for entry in entries_of(&self.counts, &posting.entries) {
                let result = &mut results[entry.column as usize];
                *result = instructions.add_product(*result, own, entry.count);
            }
        }
        let results = &mut self.row_scores[..];
        for posting in &*scores {
            for entry in entries_of(&self.scores, &posting.entries) {
                let result = &mut results[entry.column as usize];
                let is_easier = result.scores.include(posting.scores.times(entry.scores));
                result.own = select_unpredictable(is_easier, posting.own, result.own);
                result.source = select_unpredictable(is_easier, entry.source, result.source);
            }
        }
        counts.clear();
        scores.clear();
    }

    /// Moves one piece of the results, which has this number, to its `cells`.
    #[inline(always)]
    pub fn fold(&mut self, piece: usize, cells: &[u32], subtotals: &mut Subtotals) {
        let counts = &mut self.row_counts.as_chunks_mut::<FOLDED>().0[piece];
        if counts.iter().fold(0, |any, count| any | count.to_bits()) == 0 {
            return;
        }
        let mut whole = [0; FOLDED];
        for (whole, &count) in whole.iter_mut().zip(&*counts) {
            *whole = scaled(count);
        }
        subtotals.add_counts(cells, &whole);
        if let Some(found) = self.row_scores.as_chunks_mut::<FOLDED>().0.get_mut(piece) {
            subtotals.add_scores::<FOLDED>(
                cells,
                |at| found[at].scores,
                |at| (found[at].own, found[at].source),
            );
            found.iter_mut().for_each(|found| found.scores = Scores::NONE);
        }
        *counts = [0.0; FOLDED];
    }

    /// Once every row has been multiplied.
    pub fn clear(&mut self) {
        self.counts.clear();
        self.scores.clear();
        self.posting_bytes = 0;
    }
}
