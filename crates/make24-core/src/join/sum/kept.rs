//! Finds the edges among three tables that are all kept, by a hash join.
//!
//! The values of the two smaller tables are paired, and each candidate is looked up in the third.
//! The pivot of an edge is its value with the longest polynomial, which is then multiplied only once
//! for all of its edges. A pivot's partition is the low bits of its id.
//!
//! **Time** is the candidates of those pairs, in every pass. **Memory** is the edges of one pass.

use std::hint::select_unpredictable;

use crate::Result;
use crate::bloom::hash;
use crate::join::executor::{self, Bucket, Buckets, Partition};
use crate::join::graph::{Direction, Edge, Graph, Tile, ValuePairs};
use crate::join::problem::Cut;
use crate::join::semiring::Semiring;
use crate::join::space::Shape;
use crate::join::table::{Table, TablePair};
use crate::join::tables::{Tables, TargetBatch};

// These are the positions of an edge's values. The table of x has no fewer cards than that of y.
const U: usize = 0;
const X: usize = 1;
const Y: usize = 2;

/// A table whose values are pivots, with the pairs of tables that their edges lead from.
pub struct PivotTable<'t, R: Semiring> {
    pub table: &'t Table<R>,
    pub pairs: Vec<TablePair<'t, R>>,
}

struct Triple<'t, R: Semiring> {
    tables: [&'t Table<R>; 3],
    /// For each table that may have pivots, the numbers of its [`PivotTable`] and of the pair there.
    pivots: [Option<(usize, u8)>; 3],
    values: ValuePairs<'t, R::Graph>,
    /// The position of the table in which candidates are looked up, which is U or X.
    looked_up: usize,
}

pub struct KeptTriples<'t, R: Semiring> {
    tables: &'t Tables<'t, R>,
    triples: Vec<Triple<'t, R>>,
    pub pivot_tables: Vec<PivotTable<'t, R>>,
    tiles: Vec<Tile>,
}

impl<'t, R: Semiring> KeptTriples<'t, R> {
    pub fn new(tables: &'t Tables<'t, R>, batch: &'t TargetBatch<R>, cut: Cut) -> Self {
        let table = |shape| tables.get(&batch.outside, shape);
        // Even a table that has no edges is listed, since it may have leaves.
        let kept = Vec::from_iter(cut.shapes().filter(|&shape| cut.keeps(shape)));
        let with_pairs = |&shape: &Shape| PivotTable {
            table: table(shape),
            pairs: tables.pairs(&batch.outside, cut.pairs_of(shape), shape),
        };
        let (pivot_tables, mut triples) = (kept.iter().map(with_pairs).collect(), Vec::new());
        for shapes in cut.kept_triples() {
            let pivots = cut.pivots(shapes).map(|pivot| {
                let (shape, others) = pivot?;
                let pair = cut.pairs_of(shape).iter().position(|&pair| pair == others)?;
                Some((kept.iter().position(|&known| known == shape)?, pair as u8))
            });
            let [of_u, of_x, of_y] = shapes.map(|shape| &table(shape).values);
            // Where x and y have one table, each pair of them is visited only once.
            let orders = 1 + usize::from(shapes[X] == shapes[Y]);
            let (direction, first, looked_up) = match of_x.list().len() < orders * of_u.list().len()
            {
                true => (Direction::Up, of_x, U),
                false => (Direction::Down, of_u, X),
            };
            let values = ValuePairs::new(tables.semiring.graph(), direction, [first, of_y]);
            triples.push(Triple { tables: shapes.map(table), pivots, values, looked_up });
        }
        let tiles =
            triples.iter().enumerate().flat_map(|(at, triple)| triple.values.tiles(at)).collect();
        Self { tables, triples, pivot_tables, tiles }
    }

    /// About how many edges each table of pivots has.
    pub fn estimate(&self) -> Result<Vec<usize>> {
        let count =
            |tile: &Tile, counts: &mut [usize]| self.each_edge(tile, |table, _| counts[table] += 1);
        executor::estimate(&self.tables.context, &self.tiles, self.pivot_tables.len(), &count)
    }

    pub fn scan(&self, partitions: &[Partition]) -> Result<Vec<Bucket<Edge>>> {
        let buckets_of = |table: usize| executor::buckets_of(partitions, table);
        let wanted = Vec::from_iter((0..self.pivot_tables.len()).map(buckets_of));
        let is_wanted = |tile: &&Tile| {
            let pivots = self.triples[usize::from(tile.pair)].pivots;
            pivots.iter().flatten().any(|&(table, _)| wanted[table].iter().any(Option::is_some))
        };
        let tiles = Vec::from_iter(self.tiles.iter().filter(is_wanted).cloned());
        let find = |tile: &Tile, buckets: &mut Buckets<Edge>| {
            self.each_edge(tile, |table, edge| {
                let wanted = &wanted[table];
                if let Some(bucket) = wanted[edge.pivot as usize & wanted.len().wrapping_sub(1)] {
                    buckets.push(bucket, edge);
                }
            });
        };
        executor::scan(&self.tables.context, &tiles, partitions.len(), &find)
    }

    /// Emits each edge of a tile, with the number of the table that has its pivot.
    #[inline(always)]
    fn each_edge(&self, tile: &Tile, mut emit: impl FnMut(usize, Edge)) {
        let Triple { tables, pivots, looked_up, ref values } = self.triples[usize::from(tile.pair)];
        let (graph, third) = (self.tables.semiring.graph(), &tables[looked_up].values);
        let (filter, is_symmetric) = (third.filter(), tables[X].shape == tables[Y].shape);
        let passes = |key| filter.may_have(hash(key));
        // A table that may not have the pivot is taken to have no terms.
        let masks = pivots.map(|pivot| if pivot.is_some() { u32::MAX } else { 0 });
        let (pivots, polynomials) =
            (pivots.map(Option::unwrap_or_default), tables.map(|table| &table.polynomials));
        let mut place = |edge: Edge| {
            let Edge { first, second: y, pivot: third, kind, .. } = edge;
            let ids = if looked_up == U { [third, first, y] } else { [first, third, y] };
            if is_symmetric && ids[X] > ids[Y] {
                return;
            }
            let terms = |at: usize| polynomials[at].length(ids[at]) & masks[at];
            let (of_u, of_x, of_y) = (terms(U), terms(X), terms(Y));
            let at = usize::from(of_u < of_x.max(of_y)) * (X + usize::from(of_x < of_y));
            let (table, pair) = pivots[at];
            let first = select_unpredictable(at == U, ids[X], ids[U]);
            let (second, kind) =
                select_unpredictable(at == Y, (ids[X], graph.mirrored(kind)), (y, kind));
            emit(table, Edge { first, second, pivot: ids[at], kind, pair, ..edge });
        };
        let confirm = |candidates: &[_]| values.confirm(candidates, third, &mut place);
        values.scan_candidates(tile, self.tables.context.instructions, passes, confirm);
    }
}
