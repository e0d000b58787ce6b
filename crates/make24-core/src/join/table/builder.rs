//! Builds a table from the tables of fewer cards, one partition of its values at a time:
//!
//! ```text
//! inside[k][u]  = leaves + Σ step · inside[k − a][x]  · inside[a][y],   over the edges x op y = u
//! outside[k][x] =          Σ step · outside[k − a][u] · inside[a][y]
//! ```
//!
//! The table `outside[0]` has only leaves, which are the targets.
//!
//! **Time** is one edge for each step on a pair of values, and one product for each pair of their
//! terms. **Memory**, beside the table, is the edges of one pass.

use super::{Polynomials, Table, TablePair};
use crate::bloom::{BloomFilter, hash};
use crate::join::context::Context;
use crate::join::executor::{self, Bucket, Buckets};
use crate::join::graph::{Edge, Graph, Tile, ValueIndex, partition_of};
use crate::join::kernel::{Accumulator, Summands};
use crate::join::semiring::{Leaves, Semiring, Value};
use crate::join::space::Shape;
use crate::join::tables::Tables;
use crate::{Result, parallel};

/// A partition has about this many edges, so that its index stays in the cache.
const EDGES_PER_PARTITION: usize = 1 << 16;
/// Each thread builds this many partitions before they are copied into their table.
const PARTS_PER_THREAD: usize = 4;
/// In a large table, about this many edges lead to each value.
const EDGES_PER_VALUE: usize = 6;

/// An edge whose pivot has no id yet, with the value of that pivot.
pub type NewEdge<R> = (Edge, Value<R>);

/// The edges and the leaves that lead to some values of a table.
pub struct NewValues<R: Semiring> {
    edges: Bucket<NewEdge<R>>,
    leaves: Leaves<Value<R>, R>,
}

pub struct TableBuilder<'t, R: Semiring> {
    context: &'t Context<'t>,
    semiring: &'t R,
    pub shape: Shape,
    pub pairs: Vec<TablePair<'t, R>>,
    pub tiles: Vec<Tile>,
    pub leaves: Leaves<Value<R>, R>,
}

impl<'t, R: Semiring> TableBuilder<'t, R> {
    /// `outside` has the smaller outside tables of one batch. Only `outside[0]` needs the `targets`.
    pub fn new(
        tables: &'t Tables<'t, R>,
        outside: &'t [Table<R>],
        shape: Shape,
        targets: &[i64],
    ) -> Self {
        let Tables { context, semiring, inside, .. } = tables;
        let pairs = tables.pairs(outside, shape.operands(), shape);
        let tiles = TablePair::tiles(&pairs, semiring.graph());
        let leaves = match shape {
            Shape { is_outside: true, cards: 0 } => semiring.roots(targets),
            Shape { is_outside: true, .. } => Vec::new(),
            Shape { cards, .. } => semiring.leaves(&*context.space.hands, cards, inside),
        };
        Self { context, semiring, shape, pairs, tiles, leaves }
    }

    fn each_edge(&self, tile: &Tile, emit: impl FnMut(Edge, Value<R>)) {
        self.pairs[usize::from(tile.pair)].values(self.semiring.graph()).each_edge(tile, emit);
    }

    /// About how many edges lead to the table.
    pub fn estimate(&self) -> Result<usize> {
        let count = |tile: &Tile, counts: &mut [usize]| self.each_edge(tile, |_, _| counts[0] += 1);
        Ok(executor::estimate(self.context, &self.tiles, 1, &count)?[0])
    }

    /// A filter that passes the hashed key of every value of the table.
    pub fn filter(&self) -> BloomFilter {
        let mut keys = parallel::map(&self.tiles, |tile| {
            let mut keys = Vec::new();
            self.each_edge(tile, |_, value| keys.push(R::Graph::key(&value)));
            keys
        });
        keys.push(self.leaves.iter().map(|(value, _)| R::Graph::key(value)).collect());
        let edges: usize = keys.iter().map(Vec::len).sum();
        BloomFilter::new(edges / EDGES_PER_VALUE, keys.into_iter().flatten().map(hash))
    }

    /// Finds every edge and leaf, and puts each in the buckets that `route` gives for its value.
    pub fn scan<I: IntoIterator<Item = u32, IntoIter: ExactSizeIterator>>(
        &self,
        buckets: usize,
        route: impl Fn(&Value<R>) -> I + Sync,
    ) -> Result<Vec<NewValues<R>>> {
        let find = |tile: &Tile, buckets: &mut Buckets<NewEdge<R>>| {
            self.each_edge(tile, |edge, value| {
                let numbers = route(&value).into_iter();
                let copies = std::iter::repeat_n(value, numbers.len());
                numbers.zip(copies).for_each(|(number, value)| buckets.push(number, (edge, value)));
            });
        };
        let edges = executor::scan(self.context, &self.tiles, buckets, &find)?;
        let mut all =
            Vec::from_iter(edges.into_iter().map(|edges| NewValues { edges, leaves: Vec::new() }));
        for leaf in &self.leaves {
            route(&leaf.0)
                .into_iter()
                .for_each(|number| all[number as usize].leaves.push(leaf.clone()));
        }
        Ok(all)
    }

    /// The part of the table that has the values of one bucket.
    pub fn build_part(&self, NewValues { edges, leaves }: NewValues<R>) -> Result<Table<R>> {
        let Self { context, semiring, shape, .. } = *self;
        let mut index = ValueIndex::<R::Graph>::new(Vec::new());
        let mut with_id = |(edge, value)| Edge { pivot: index.intern(value), ..edge };
        let with_ids = |chunk: Vec<_>| Vec::from_iter(chunk.into_iter().map(&mut with_id));
        let edges = edges.into_iter().map(with_ids).collect();
        let leaves = leaves.into_iter().map(|(value, leaf)| (index.intern(value), leaf)).collect();
        let mut values = index.into_list();
        R::Graph::prepare(&mut values);

        let (mut accumulator, mut list) = (Accumulator::new(&context.space, shape), Vec::new());
        let (mut polynomials, mut has_terms) = (Polynomials::new(), Vec::new());
        let summands = Summands { pairs: &self.pairs, edges, leaves };
        summands.each_sum((context, semiring), &values, &mut accumulator, &mut |id, sum| {
            let finish = |&(hand, sum)| (hand, semiring.finish(shape, &values[id as usize], sum));
            let terms = sum.drain(&mut list).iter().map(finish);
            has_terms.push(polynomials.push(terms, context.problem.is_traced()));
            Ok(())
        })?;
        // A value has no terms if the deck cannot deal any of the hands that make it.
        let mut has_terms = has_terms.into_iter();
        values.retain(|_| has_terms.next() == Some(true));
        Ok(Table { shape, values: ValueIndex::new(values), polynomials })
    }

    /// The whole table, which is built in passes whose edges take up to `bytes`.
    pub fn build(&self, bytes: usize) -> Result<Table<R>> {
        let (mut values, mut polynomials) = (Vec::new(), Polynomials::new());
        let partitions = self.estimate()?.div_ceil(EDGES_PER_PARTITION).max(1);
        let bytes_each = EDGES_PER_PARTITION * size_of::<NewEdge<R>>();
        for pass in executor::passes(std::iter::repeat_n(bytes_each, partitions), bytes) {
            let mut buckets = self
                .scan(pass.len(), |value| {
                    let partition = partition_of(R::Graph::key(value), partitions);
                    pass.contains(&partition).then(|| (partition - pass.start) as u32)
                })?
                .into_iter();
            while buckets.len() > 0 {
                let some = buckets.by_ref().take(PARTS_PER_THREAD * rayon::current_num_threads());
                for part in parallel::try_map(some, |bucket| self.build_part(bucket))? {
                    values.extend(part.values.into_list());
                    polynomials.append(part.polynomials, partitions);
                }
            }
        }
        Ok(Table { shape: self.shape, values: ValueIndex::new(values), polynomials })
    }
}
