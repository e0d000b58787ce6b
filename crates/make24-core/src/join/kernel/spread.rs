//! Multiplies each value's sum by its own polynomial:
//!
//! ```text
//! result[row][column] = Σ own[v][row] · sum[v][column],   over the values v of a batch
//! total[row ∪ column] += result[row][column]              (folding)
//! ```
//!
//! A value goes to the [dense](super::dense) batch or to the [sparse](super::sparse) one, whichever
//! is quicker for it. No matrix of results is kept: each row of it is folded at once.
//!
//! **Time** for folding is one step for each row and column, in every batch. **Memory** is a setting.

use super::dense::{DenseBatch, TILE};
use super::sparse::{FOLDED, SparseBatch};
use super::{Gatherer, Polynomials, Subtotals, Sum};
use crate::join::space::{Place, Shape, Targeted, Union};
use crate::{Cancel, Instructions, Result};

/// One tile of every plane should fit the second cache, beside the cells that are being added to.
const MOST_TILE_BYTES: usize = 1 << 20;
/// The sparse batch has this share of the memory of the dense one.
const SPARSE_SHARE: usize = 2;
/// The memory of both batches as a multiple of the dense one's, with room for their lists to grow.
pub(in crate::join) const BATCHES_PER_DENSE: f64 = 1.75;

// What a value takes, in the time of one entry of a sparse sum for one own term.
/// Listing one entry of a sum.
const LISTING: f64 = 6.0;
/// Writing one column of a plane, and multiplying it by one own term, without scores or with.
const WRITING: f64 = 1.0;
const MULTIPLYING: f64 = 0.035;
const MULTIPLYING_SCORES: f64 = 0.1;
/// Products that meet in one entry of a sum, on average.
const PRODUCTS_PER_ENTRY: f64 = 2.0;

/// Where the products of one level's values go, and what they may take.
#[derive(Clone, Copy)]
pub(in crate::join) struct Spreading<'s> {
    pub space: Targeted<'s>,
    /// The shape of the level, and the size of a whole hand.
    pub home: Shape,
    pub cards: usize,
    /// The memory of the dense batch.
    pub bytes: usize,
    pub instructions: Instructions,
    pub cancel: &'s Cancel,
}

impl Spreading<'_> {
    /// The shape of the sums.
    pub fn others(&self) -> Shape {
        self.home.complement(self.cards)
    }

    fn union(&self) -> Union {
        let has_first_in_rows = self.home.is_context;
        let (first, second) =
            if has_first_in_rows { (self.home, self.others()) } else { (self.others(), self.home) };
        Union { first, second_cards: second.cards, place: Place::Inside, has_first_in_rows }
    }

    fn axes(&self) -> [usize; 2] {
        [self.home, self.others()].map(|shape| self.space.count(shape))
    }
}

/// The batches of one slice, whatever its weights.
struct Batches<'s> {
    spreading: Spreading<'s>,
    dense: DenseBatch,
    sparse: SparseBatch,
    subtotals: Subtotals,
    hand_over: &'s mut dyn FnMut(&mut Subtotals),
}

impl Batches<'_> {
    fn spread_dense(&mut self) -> Result<()> {
        let Self { spreading, dense, subtotals, hand_over, .. } = self;
        let [rows, columns] = spreading.axes();
        let rows = Vec::from_iter((0..rows).filter(|&row| dense.has_row(row)));
        for tile in (0..columns.div_ceil(TILE)).filter(|_| !rows.is_empty()) {
            spreading.cancel.check()?;
            let columns = tile * TILE..columns.min((tile + 1) * TILE);
            let mut unions = spreading.space.unions(spreading.union(), columns);
            spreading.instructions.run(
                #[inline(always)]
                |instructions| {
                    for &row in &rows {
                        dense.spread(row, tile, unions.row(row), subtotals, instructions);
                        if subtotals.is_full() {
                            hand_over(subtotals);
                        }
                    }
                },
            );
        }
        dense.clear();
        Ok(())
    }

    fn spread_sparse(&mut self) -> Result<()> {
        let Self { spreading, sparse, subtotals, hand_over, .. } = self;
        let [rows, columns] = spreading.axes();
        let mut unions = spreading.space.unions(spreading.union(), 0..columns);
        for row in 0..rows {
            if !sparse.has_row(row) {
                continue;
            }
            spreading.cancel.check()?;
            spreading.instructions.run(
                #[inline(always)]
                |instructions| {
                    sparse.multiply(row, instructions);
                    for (piece, cells) in unions.row(row).chunks(FOLDED).enumerate() {
                        sparse.fold(piece, cells, subtotals);
                        if subtotals.is_full() {
                            hand_over(subtotals);
                        }
                    }
                },
            );
        }
        sparse.clear();
        Ok(())
    }
}

/// One thread's working space for some slices of one level.
pub(in crate::join) struct Spreader<'s, const C: usize, const S: usize> {
    batches: Batches<'s>,
    listed: Vec<(u32, Sum<C, S>)>,
}

impl<'s, const C: usize, const S: usize> Spreader<'s, C, S> {
    /// What it takes for each column, beside its batches.
    pub fn bytes_per_column() -> usize {
        SparseBatch::bytes_per_column(S > 0) + size_of::<(u32, Sum<C, S>)>()
    }

    /// `hand_over` takes subtotals that are full before the slice ends.
    pub fn new(spreading: Spreading<'s>, hand_over: &'s mut dyn FnMut(&mut Subtotals)) -> Self {
        let Spreading { space, cards, bytes, .. } = spreading;
        let batches = Batches {
            spreading,
            dense: DenseBatch::new(spreading.axes(), bytes, S > 0),
            sparse: SparseBatch::new(spreading.axes(), bytes / SPARSE_SHARE, S > 0),
            subtotals: Subtotals::new(
                space.count(Shape::hand(cards)) * space.targets,
                space.targets,
                S > 0,
            ),
            hand_over,
        };
        Self { batches, listed: Vec::new() }
    }

    /// Takes the sums of the value with this id out of `gatherer`.
    pub fn take(
        &mut self,
        polynomials: &Polynomials<C, S>,
        id: u32,
        gatherer: &mut Gatherer<C, S>,
    ) -> Result<()> {
        let Batches { spreading, dense, .. } = &mut self.batches;
        let (own, columns) = (polynomials.get(id), spreading.axes()[1] as f64);
        let (terms, entries) = (own.len() as f64, gatherer.products() as f64 / PRODUCTS_PER_ENTRY);
        if entries * (LISTING + terms)
            < columns * (WRITING + terms * if S == 0 { MULTIPLYING } else { MULTIPLYING_SCORES })
        {
            gatherer.drain(|column, sum| self.listed.push((column, *sum)));
            return self.take_listed(polynomials, id, []);
        }
        spreading.instructions.run(
            #[inline(always)]
            |_| {
                gatherer.drain_all(
                    #[inline(always)]
                    |sums| dense.add(own, polynomials.first_term(id), sums),
                )
            },
        );
        if dense.bytes() >= spreading.bytes || dense.tile_bytes() >= MOST_TILE_BYTES {
            self.batches.spread_dense()?;
        }
        Ok(())
    }

    /// Takes some weights, with their columns, as a sum of the value with this id.
    pub fn take_listed(
        &mut self,
        polynomials: &Polynomials<C, S>,
        id: u32,
        weights: impl IntoIterator<Item = (u32, Sum<C, S>)>,
    ) -> Result<()> {
        let Batches { spreading, sparse, .. } = &mut self.batches;
        self.listed.extend(weights);
        sparse.add(polynomials.get(id), polynomials.first_term(id), &self.listed);
        self.listed.clear();
        if sparse.bytes() >= spreading.bytes / SPARSE_SHARE {
            self.batches.spread_sparse()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Subtotals> {
        self.batches.spread_dense()?;
        self.batches.spread_sparse()?;
        Ok(self.batches.subtotals)
    }
}
