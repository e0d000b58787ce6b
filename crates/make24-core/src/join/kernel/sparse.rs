//! The product of a sparse matrix of own terms and a sparse matrix of sums, a row at a time.
//!
//! Each part of a sum is a list of *entries*, and each part of an own term is a *posting*: a factor
//! and the entries that it multiplies.
//!
//! **Time** is one scalar step for each posting and each of its entries. **Memory** is 12 bytes for an
//! entry, and 32 more with scores.

use std::hint::select_unpredictable;

use super::{COUNT_SCALE, Element, Scored, Scores, Sink};
use crate::Result;
use crate::grouped::Grouped;
use crate::instructions::{each_where, prefetch_at};
use crate::join::context::Context;
use crate::join::space::Union;
use crate::join::table::{BackPointer, Polynomials};

/// A posting's entries are fetched into the cache this many postings ahead.
const LOOKAHEAD: usize = 4;
/// Results go to the sink this many at a time, and are passed over if all of them are zero.
const PIECE: usize = 32;
/// A row with fewer products than one for so many columns is not worth reading whole.
const COLUMNS_PER_PRODUCT: usize = 4;

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct CountEntry {
    column: u32,
    /// This is the count times [`COUNT_SCALE`].
    count: i64,
}

#[derive(Clone, Copy)]
struct Posting<F> {
    /// The position of the first entry, and the position after the last.
    entries: [u32; 2],
    factor: F,
}

/// The two matrices, for entries of type T and own factors of type F.
struct Operands<T, F> {
    entries: Vec<T>,
    /// Each posting with its row.
    postings: Vec<(u32, Posting<F>)>,
}

impl<T: Copy, F: Copy> Operands<T, F> {
    /// Reserves about `bytes`, of which only the pages that are written become resident.
    fn new(columns: usize, bytes: usize) -> Self {
        Self { entries: Vec::with_capacity(bytes / size_of::<T>() + columns), postings: Vec::new() }
    }

    /// Adds one part of a pivot: the own factors with their rows, and an entry for each sum that has
    /// that part.
    #[inline(always)]
    fn add<S>(
        &mut self,
        factors: impl Iterator<Item = (u32, F)>,
        sums: &[S],
        has_part: impl Fn(&S) -> bool,
        entry: impl Fn(&S) -> T,
    ) {
        let (mut factors, start) = (factors.peekable(), self.entries.len());
        if factors.peek().is_some() {
            each_where(sums, |_, sum| has_part(sum), |_, sum| self.entries.push(entry(sum)));
        }
        let end = self.entries.len();
        if start < end {
            let entries = [start as u32, end as u32];
            self.postings.extend(factors.map(|(row, factor)| (row, Posting { entries, factor })));
        }
    }

    /// The postings are counted twice, since they are copied to be sorted.
    fn bytes(&self) -> usize {
        size_of_val(&self.entries[..]) + 2 * size_of_val(&self.postings[..])
    }

    /// Visits the factor of each of a row's postings with each of that posting's entries.
    #[inline(always)]
    fn each_product(&self, postings: &[Posting<F>], mut visit: impl FnMut(F, T)) {
        for (at, &Posting { entries: [start, end], factor }) in postings.iter().enumerate() {
            if let Some(ahead) = postings.get(at + LOOKAHEAD) {
                prefetch_at(&self.entries, ahead.entries[0] as usize);
            }
            self.entries[start as usize..end as usize]
                .iter()
                .for_each(|&entry| visit(factor, entry));
        }
    }

    /// Takes the postings out, by row.
    fn by_row(&mut self, rows: usize) -> Grouped<Posting<F>> {
        let by_row = Grouped::new(rows, self.postings.iter().copied());
        self.postings.clear();
        by_row
    }
}

pub struct SparseBatch {
    rows: usize,
    columns: usize,
    counts: Operands<CountEntry, i32>,
    /// Each of these entries has its column.
    scores: Operands<(u32, Scored), Scored>,
}

impl SparseBatch {
    /// The batch will be scattered once it takes about `bytes`.
    pub fn new([rows, columns]: [usize; 2], bytes: usize) -> Self {
        let (counts, scores) = (Operands::new(columns, bytes), Operands::new(columns, bytes));
        Self { rows, columns, counts, scores }
    }

    pub fn bytes(&self) -> usize {
        self.counts.bytes() + self.scores.bytes()
    }

    /// Adds a pivot's own terms, and its sums with their columns.
    #[inline(always)]
    pub fn add<E: Element>(&mut self, own: &Polynomials<E>, pivot: u32, sums: &[(u32, E)]) {
        for part in 0..E::COUNTS {
            let factors = own.get(pivot).1.iter().map(|term| (term.hand, term.counts()[part]));
            let factors = factors.filter(|&(_, count)| count != 0);
            let entry = |&(column, sum): &(u32, E)| CountEntry {
                column,
                count: (COUNT_SCALE as f64 * sum.counts()[part]) as i64,
            };
            self.counts.add(factors, sums, |(_, sum)| sum.counts()[part] != 0.0, entry);
        }
        for sign in 0..E::SCORES {
            let has_part = |(_, sum): &(u32, E)| !sum.scored()[sign].scores.is_zero();
            self.scores.add(own.scored(pivot, sign), sums, has_part, |&(column, sum)| {
                (column, sum.scored()[sign])
            });
        }
    }

    /// Multiplies the batch out, adds each result to the cell of its `union`, and empties the batch.
    pub fn scatter(
        &mut self,
        context: &Context<'_>,
        union: Union,
        sink: &mut Sink<'_, '_>,
    ) -> Result<()> {
        let (counts, scores) = (self.counts.by_row(self.rows), self.scores.by_row(self.rows));
        let width = |is_empty| if is_empty { 0 } else { self.columns.next_multiple_of(PIECE) };
        let mut row_counts = vec![0i64; width(counts.items.is_empty())];
        // Each result has the back-pointer of a sum, and beside it that of an own term.
        let mut row_scores =
            vec![(Scored::ZERO, BackPointer::NONE); width(scores.items.is_empty())];
        let mut unions = context.space.unions(union, 0..row_counts.len().min(self.columns));
        // Whatever is scored is also counted, so every row with scores is among those with counts.
        let mut scored_rows = scores.groups().peekable();
        let (mut touched, mut cells) = (Vec::new(), Vec::new());
        for (row, postings) in counts.groups() {
            context.cancel.check()?;
            let (row_counts, row_scores) = (&mut row_counts[..], &mut row_scores[..]);
            self.counts.each_product(postings, |factor, CountEntry { column, count }| {
                let result = &mut row_counts[column as usize];
                *result = result.wrapping_add(count.wrapping_mul(factor.into()));
            });
            let (_, scored) = scored_rows.next_if(|scored| scored.0 == row).unwrap_or_default();
            self.scores.each_product(scored, |own, (column, entry)| {
                let (result, of_own) = &mut row_scores[column as usize];
                let is_easier = result.include(entry.times(own.scores));
                *of_own = select_unpredictable(is_easier, own.easiest, *of_own);
            });
            let products = postings
                .iter()
                .map(|&Posting { entries: [start, end], .. }| (end - start) as usize);
            if products.sum::<usize>() * COLUMNS_PER_PRODUCT < self.columns {
                touched.clear();
                self.counts.each_product(postings, |_, entry| touched.push(entry.column));
                cells.clone_from(&touched);
                unions.look_up(row, &mut cells);
                scatter_touched(row_counts, row_scores, &touched, &cells, sink);
            } else {
                context.instructions.run(
                    #[inline(always)]
                    |_| scatter_row(row_counts, row_scores, unions.row(row), sink),
                );
            }
        }
        self.counts.entries.clear();
        self.scores.entries.clear();
        Ok(())
    }
}

/// Moves the results in the `touched` columns to their `cells`. A column that comes twice is zero by then.
fn scatter_touched(
    counts: &mut [i64],
    scores: &mut [(Scored, BackPointer)],
    touched: &[u32],
    cells: &[u32],
    sink: &mut Sink<'_, '_>,
) {
    for (&column, &cell) in touched.iter().zip(cells) {
        let count = std::mem::take(&mut counts[column as usize]);
        sink.add_counts(&[cell], &[count]);
        if let Some((result, own)) = scores.get_mut(column as usize).filter(|_| count != 0) {
            sink.add_scores::<1>(&[cell], |_| result.scores, |_| [*own, result.easiest]);
            result.scores = Scores::ZERO;
        }
    }
}

/// Moves the results of one row to their `cells`.
#[inline(always)]
fn scatter_row(
    counts: &mut [i64],
    scores: &mut [(Scored, BackPointer)],
    cells: &[u32],
    sink: &mut Sink<'_, '_>,
) {
    let pieces = counts.as_chunks_mut::<PIECE>().0.iter_mut().zip(cells.chunks(PIECE));
    for (piece, (counts, cells)) in pieces.enumerate() {
        if counts.iter().fold(0, |any, count| any | count) == 0 {
            continue;
        }
        sink.add_counts(cells, counts);
        *counts = [0; PIECE];
        if let Some(results) = scores.as_chunks_mut::<PIECE>().0.get_mut(piece) {
            let factors = |at: usize| [results[at].1, results[at].0.easiest];
            sink.add_scores::<PIECE>(cells, |at| results[at].0.scores, factors);
            results.iter_mut().for_each(|(result, _)| result.scores = Scores::ZERO);
        }
    }
}
