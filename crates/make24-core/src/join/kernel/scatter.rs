//! Multiplies each pivot's sum by the pivot's own polynomial, and scatters the products to hands:
//!
//! ```text
//! result[row][column] = Σ own[v][row] · sum[v][column],   over the pivots v of a batch
//! total[row ∪ column] += result[row][column]
//! ```
//!
//! The first line is a matrix product. A pivot joins the [dense](super::dense) batch or the
//! [sparse](super::sparse) one, whichever is expected to be quicker for it.
//!
//! **Time** for the second line is one step for each row and column in every batch, so larger
//! batches are quicker. **Memory** is the two batches, whose size is a setting.

use super::dense::DenseBatch;
use super::sparse::SparseBatch;
use super::{Accumulator, Element, Sink};
use crate::Result;
use crate::join::context::Context;
use crate::join::space::{Place, Shape, Union};
use crate::join::table::Polynomials;

/// The dense batch has this many times the memory of the sparse one.
const DENSE_PER_SPARSE: usize = 2;
/// The memory of both batches, as a multiple of the dense one's. It allows for their lists to grow.
pub const BATCHES_PER_DENSE: f64 = 1.75;

// These costs are in units of one own term times one entry of a sparse sum.
/// Listing one entry of a sparse sum.
const LISTING: f64 = 6.0;
/// Storing one column of a dense sum.
const STORING: f64 = 0.8;
/// One own term times one column of a dense sum, without scores and with them.
const MULTIPLYING: [f64; 2] = [0.015, 0.1];
/// This many products meet in one entry of a sum, on average.
const PRODUCTS_PER_ENTRY: f64 = 2.0;

/// One thread's batches, for pivots that are all of one table.
pub struct Scatterer<'s, 'c, E> {
    context: &'s Context<'s>,
    /// The own terms have the rows of this table, and the sums have its columns.
    union: Union,
    dense: DenseBatch,
    sparse: SparseBatch,
    dense_bytes: usize,
    entries: Vec<(u32, E)>,
    sink: Sink<'s, 'c>,
}

impl<'s, 'c, E: Element> Scatterer<'s, 'c, E> {
    /// The pivots are of the table with this `shape`, and whole hands have this many `cards`.
    pub fn new(context: &'s Context<'s>, shape: Shape, cards: usize, sink: Sink<'s, 'c>) -> Self {
        let outside = if shape.is_outside { shape } else { shape.complement(cards) };
        let union = Union {
            first: outside,
            second_cards: cards - outside.cards,
            place: Place::InHole,
            has_first_in_rows: shape.is_outside,
        };
        let axes = union.axes().map(|shape| context.space.count(shape));
        let dense_bytes = context.budget.batch_bytes(axes[0] * axes[1], E::SCORES > 0);
        Self {
            context,
            union,
            dense: DenseBatch::new(axes, dense_bytes),
            sparse: SparseBatch::new(axes, dense_bytes / DENSE_PER_SPARSE),
            dense_bytes,
            entries: Vec::new(),
            sink,
        }
    }

    /// Takes the sum of the pivot with this id out of `accumulator`.
    pub fn take(
        &mut self,
        polynomials: &Polynomials<E>,
        pivot: u32,
        accumulator: &mut Accumulator<E>,
    ) -> Result<()> {
        let (terms, columns) =
            (polynomials.get(pivot).1.len() as f64, accumulator.all().len() as f64);
        let as_sparse = accumulator.products as f64 / PRODUCTS_PER_ENTRY * (LISTING + terms);
        let as_dense = columns * (STORING + terms * MULTIPLYING[E::SCORES.min(1)]);
        let mut is_dense = as_dense < as_sparse;
        if is_dense {
            self.context.instructions.run(
                #[inline(always)]
                |_| is_dense = self.dense.try_add(polynomials, pivot, accumulator.all()),
            );
        }
        if is_dense {
            accumulator.clear();
            if self.dense.is_full(self.dense_bytes) {
                self.dense.scatter(self.context, self.union, &mut self.sink)?;
            }
        } else {
            self.sparse.add(polynomials, pivot, accumulator.drain(&mut self.entries));
            if self.sparse.bytes() >= self.dense_bytes / DENSE_PER_SPARSE {
                self.sparse.scatter(self.context, self.union, &mut self.sink)?;
            }
        }
        Ok(())
    }

    /// Scatters what the batches still hold, and adds all the results to the totals.
    pub fn finish(mut self) -> Result<()> {
        self.dense.scatter(self.context, self.union, &mut self.sink)?;
        self.sparse.scatter(self.context, self.union, &mut self.sink)?;
        self.sink.finish();
        Ok(())
    }
}
