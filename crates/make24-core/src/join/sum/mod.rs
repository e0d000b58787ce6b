//! Sums the expressions of one size of hand for one batch of targets:
//!
//! ```text
//! totals = Σ outside[c][u] · step · inside[a][x] · inside[b][y],   over the edges x op y = u,
//!                                                  for a + b + c = n and a, b ≤ limit < a + b
//! ```
//!
//! The limit is that of the [`Cut`]. Each edge is assigned to one of its three values, its pivot, and
//! the pivots of each table are divided into partitions. The edges come from two sources: the
//! triples of tables that are all [`kept`], and those that have the [`streamed`] table.
//!
//! Two kinds of node have no edge at the cut: a leaf with more cards than the limit, such as a long
//! numeral, and an [annihilator](annihilators). Both are added as leaves to the sum of the value u.
//!
//! **Time** is that of the [kernels](super::kernel). **Memory**, for each thread, is one partition and
//! the batches of one [`Scatterer`].

mod annihilators;
mod kept;
mod streamed;

use std::sync::Mutex;

pub use self::annihilators::Annihilators;
use self::kept::{KeptTriples, PivotTable};
use self::streamed::{StreamedEdges, StreamedTable};
use super::cells::SharedCells;
use super::executor::{self, Bucket, Partition, Subproblem};
use super::graph::Edge;
use super::kernel::{Accumulator, Element, Scatterer, Sink, Summands, Weight};
use super::problem::Cut;
use super::semiring::{Leaves, Semiring};
use super::space::Shape;
use super::table::{BackPointer, Table};
use super::tables::{Tables, TargetBatch};
use crate::Result;

/// The number of the streamed table among the tables of pivots. Those that are kept count from 0.
const STREAMED: usize = usize::MAX;

/// The edges of one partition, from the time that they are found until they are summed.
enum PartitionEdges<R: Semiring> {
    Kept(Bucket<Edge>),
    Streamed(StreamedEdges<R>),
}

pub struct CutSum<'t, R: Semiring> {
    tables: &'t Tables<'t, R>,
    batch: &'t TargetBatch<R>,
    cut: Cut,
    kept: KeptTriples<'t, R>,
    streamed: Option<StreamedTable<'t, R>>,
    partitions: Vec<Partition>,
    edges: Vec<Mutex<Option<PartitionEdges<R>>>>,
}

impl<'t, R: Semiring> CutSum<'t, R> {
    pub fn new(tables: &'t Tables<'t, R>, batch: &'t TargetBatch<R>, cards: usize) -> Result<Self> {
        let (space, cut) = (&tables.context.space, tables.context.problem.cut(cards));
        let kept = KeptTriples::new(tables, batch, cut);
        let streamed = cut.streamed.map(|shape| StreamedTable::new(tables, batch, cut, shape));
        let mut partitions = Vec::new();
        let mut divide = |table: usize, shape: Shape, edges: usize, bytes: usize| {
            let cells = space.count(shape) * space.count(shape.complement(cards));
            let count = executor::partition_count(edges, cells, R::Element::SCORES > 0);
            let bytes = bytes / count;
            partitions.extend((0..count).map(|index| Partition { table, index, count, bytes }));
        };
        if let Some((streamed, shape)) = streamed.as_ref().zip(cut.streamed) {
            let (edges, bytes) = streamed.estimate()?;
            divide(STREAMED, shape, edges, bytes);
        }
        for (table, edges) in kept.estimate()?.into_iter().enumerate() {
            divide(table, kept.pivot_tables[table].table.shape, edges, edges * size_of::<Edge>());
        }
        let edges = partitions.iter().map(|_| Mutex::new(None)).collect();
        Ok(Self { tables, batch, cut, kept, streamed, partitions, edges })
    }

    fn sink<'s, 'c>(&self, pivots: &Table<R>, cells: &'s SharedCells<'c>) -> Sink<'s, 'c> {
        let layout = self.tables.context.problem.layout(self.cut.cards, self.batch.targets.start);
        Sink::new(layout, cells.writer(), pivots.shape.is_outside)
    }

    /// The nodes that have no edge at the cut, for each value of `table` whose hole they can fill.
    /// At the root, annihilators and leaves without scores go straight to the `cells`.
    fn leaves(&self, table: &Table<R>, cells: &SharedCells<'_>) -> Leaves<u32, R> {
        if !table.shape.is_outside {
            return Vec::new();
        }
        let Tables { context, semiring, inside, annihilators, .. } = self.tables;
        let cards = self.cut.cards - table.shape.cards;
        let mut leaves = semiring.uncut_leaves(&*context.space.hands, cards, inside, &table.values);
        match table.shape.cards {
            0 => annihilators.add_roots(self.tables, self.cut, table, || self.sink(table, cells)),
            _ => leaves.extend(annihilators.leaves(self.tables, self.cut, table)),
        }
        // To gather these few would take an accumulator for every whole hand.
        if table.shape.cards == 0 && R::Element::SCORES == 0 && !leaves.is_empty() {
            let mut sink = self.sink(table, cells);
            for (pivot, (hand, leaf)) in leaves.drain(..) {
                for term in table.polynomials.get(pivot).1 {
                    let parts = term.counts().iter().zip(leaf.counts());
                    let count = parts.map(|(&own, leaf)| f64::from(own) * leaf).sum();
                    let sum = Weight { counts: [count], ..Weight::ZERO };
                    sink.add_root(hand, term.hand, sum, BackPointer::NONE);
                }
            }
            sink.finish();
        }
        leaves
    }

    /// Takes the edges of a partition, and shows `visit` its pivots and all that leads to them.
    fn with_partition(
        &self,
        number: usize,
        cells: &SharedCells<'_>,
        mut visit: impl FnMut(&Table<R>, Summands<'_, R>) -> Result<()>,
    ) -> Result<()> {
        let Partition { table, index, .. } = self.partitions[number];
        let edges = self.edges[number].lock().expect("a panic ends the whole join").take();
        match (edges, &self.streamed) {
            (Some(PartitionEdges::Kept(edges)), _) => {
                let PivotTable { table, pairs } = &self.kept.pivot_tables[table];
                // The leaves of a kept table are found all at once, so its first partition takes them.
                let leaves = if index == 0 { self.leaves(table, cells) } else { Vec::new() };
                visit(table, Summands { pairs, edges, leaves })
            }
            (Some(PartitionEdges::Streamed(edges)), Some(streamed)) => {
                streamed.with_partition(edges, |table, pairs, edges| {
                    visit(table, Summands { pairs, edges, leaves: self.leaves(table, cells) })
                })
            }
            _ => unreachable!("the edges of a partition are found before it is summed"),
        }
    }
}

impl<R: Semiring> Subproblem for CutSum<'_, R> {
    fn partitions(&self) -> &[Partition] {
        &self.partitions
    }

    fn find_edges(&mut self, numbers: &[usize]) -> Result<()> {
        let is_streamed = |number: &usize| self.partitions[*number].table == STREAMED;
        let (streamed, kept) = numbers.split_at(numbers.partition_point(is_streamed));
        let partitions =
            |numbers: &[usize]| Vec::from_iter(numbers.iter().map(|&at| self.partitions[at]));
        let mut found = Vec::new();
        if let Some(table) = self.streamed.as_ref().filter(|_| !streamed.is_empty()) {
            found.extend(
                table.scan(&partitions(streamed))?.into_iter().map(PartitionEdges::Streamed),
            );
        }
        found.extend(self.kept.scan(&partitions(kept))?.into_iter().map(PartitionEdges::Kept));
        for (&number, edges) in numbers.iter().zip(found) {
            self.edges[number] = Mutex::new(Some(edges));
        }
        Ok(())
    }

    fn sum(
        &self,
        partitions: &mut dyn Iterator<Item = usize>,
        cells: &SharedCells<'_>,
    ) -> Result<()> {
        let (Tables { context, semiring, .. }, cards) = (self.tables, self.cut.cards);
        let mut workspace = None;
        // Counts are exact in any order, so many partitions can fill the same batches. Scores are
        // rounded, and must not depend on which partitions one thread happens to get.
        for number in partitions.take(if R::Element::SCORES > 0 { 1 } else { usize::MAX }) {
            self.with_partition(number, cells, |pivots, summands| {
                if summands.edges.iter().all(Vec::is_empty) && summands.leaves.is_empty() {
                    return Ok(());
                }
                let (scatterer, accumulator) = workspace.get_or_insert_with(|| {
                    let sink = self.sink(pivots, cells);
                    let accumulator =
                        Accumulator::new(&context.space, pivots.shape.complement(cards));
                    (Scatterer::new(context, pivots.shape, cards, sink), accumulator)
                });
                let mut take = |id, sum: &mut _| scatterer.take(&pivots.polynomials, id, sum);
                summands.each_sum((context, semiring), pivots.values.list(), accumulator, &mut take)
            })?;
        }
        workspace.map_or(Ok(()), |(scatterer, _)| scatterer.finish())
    }
}
