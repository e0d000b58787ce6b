//! Finds the edges of the largest table, which is never held whole, by a partitioned hash join.
//!
//! That table is `outside[k]` for 2k + 1 cards, and may be `inside[k]` for 2k. It has the pivots of
//! all its edges, and a value's partition is a hash of its key. So one partition is built from the
//! edges that lead to its values, is joined with the candidates that have the same hash, and is then
//! dropped.
//!
//! With 2k cards, one triple has the streamed table twice: `x op y = target`, where both operands
//! have k cards. The operand with the lower key is the pivot. The other is its *partner*, and each
//! partition builds the partners of its values a second time.
//!
//! **Time** is that of building the table, about three times over if it has partners. **Memory** is
//! the edges of one pass.

use smallvec::SmallVec;

use crate::Result;
use crate::bloom::{BloomFilter, hash};
use crate::join::executor::{self, Bucket, Buckets, Partition};
use crate::join::graph::{Candidate, Direction, Edge, Graph, Tile, partition_of};
use crate::join::problem::Cut;
use crate::join::semiring::{Semiring, Value};
use crate::join::space::Shape;
use crate::join::table::{NewEdge, NewValues, Table, TableBuilder, TablePair};
use crate::join::tables::{Tables, TargetBatch};

/// For each target, a value is the partner of about this many others.
const PIVOTS_PER_PARTNER: usize = 2;

/// What a scan finds for one partition.
pub struct StreamedEdges<R: Semiring> {
    pivots: NewValues<R>,
    partners: Option<NewValues<R>>,
    candidates: Bucket<Candidate>,
}

pub struct StreamedTable<'t, R: Semiring> {
    tables: &'t Tables<'t, R>,
    builder: TableBuilder<'t, R>,
    /// The kept tables whose edges lead to the pivots, and their tiles.
    pairs: Vec<TablePair<'t, R>>,
    tiles: Vec<Tile>,
    /// Where the inside table is streamed, the table of the targets, and a filter of the pivots. The
    /// candidates for an outside table are fewer and mostly succeed, so those go unfiltered.
    for_inside: Option<(&'t Table<R>, BloomFilter)>,
}

impl<'t, R: Semiring> StreamedTable<'t, R> {
    pub fn new(
        tables: &'t Tables<'t, R>,
        batch: &'t TargetBatch<R>,
        cut: Cut,
        shape: Shape,
    ) -> Self {
        let builder = TableBuilder::new(tables, &batch.outside, shape, &[]);
        let pairs = tables.pairs(&batch.outside, cut.pairs_of(shape), shape);
        let tiles = TablePair::tiles(&pairs, tables.semiring.graph());
        let for_inside = (!shape.is_outside).then(|| (&batch.outside[0], builder.filter()));
        Self { tables, builder, tiles, pairs, for_inside }
    }

    /// About how many edges all the partitions have, and the bytes that those take.
    pub fn estimate(&self) -> Result<(usize, usize)> {
        let count = |tile: &Tile, counts: &mut [usize]| {
            self.scan_candidates(tile, |_| true, |some| counts[0] += some.len())
        };
        let candidates = executor::estimate(&self.tables.context, &self.tiles, 1, &count)?[0];
        let targets =
            self.for_inside.as_ref().map_or(0, |(targets, _)| targets.values.list().len());
        let built = self.builder.estimate()? * (1 + PIVOTS_PER_PARTNER * targets);
        let bytes = built * size_of::<NewEdge<R>>() + candidates * size_of::<Candidate>();
        Ok((built + candidates, bytes))
    }

    /// Emits the candidates of a tile that may lead to a pivot, if their keys are wanted.
    #[inline(always)]
    fn scan_candidates(
        &self,
        tile: &Tile,
        is_wanted: impl Fn(u64) -> bool,
        emit: impl FnMut(&[Candidate]),
    ) {
        let Tables { context, semiring, .. } = self.tables;
        let pair = &self.pairs[usize::from(tile.pair)];
        let filter = self.for_inside.as_ref().map(|(_, filter)| filter);
        let passes = |key| is_wanted(key) & filter.is_none_or(|filter| filter.may_have(hash(key)));
        pair.values(semiring.graph()).scan_candidates(tile, context.instructions, passes, emit);
    }

    pub fn scan(&self, partitions: &[Partition]) -> Result<Vec<StreamedEdges<R>>> {
        let (wanted, count) = (executor::buckets_of(partitions, super::STREAMED), partitions.len());
        let bucket_of = |key: u64| wanted[partition_of(key, wanted.len())];
        let find = |tile: &Tile, buckets: &mut Buckets<Candidate>| {
            let route = |candidates: &[Candidate]| {
                for &candidate in candidates {
                    buckets
                        .push(bucket_of(candidate.key).expect("only wanted keys pass"), candidate);
                }
            };
            self.scan_candidates(tile, |key| bucket_of(key).is_some(), route);
        };
        let candidates = executor::scan(&self.tables.context, &self.tiles, count, &find)?;
        let pivots = self.builder.scan(count, |value| bucket_of(R::Graph::key(value)))?;
        let partners = self.for_inside.as_ref().map(|(targets, filter)| {
            self.builder.scan(count, |partner| {
                let mut buckets = SmallVec::<[u32; 4]>::new();
                self.each_pivot_of(partner, targets, |key| {
                    let bucket = bucket_of(key).filter(|bucket| !buckets.contains(bucket));
                    buckets.extend(bucket.filter(|_| filter.may_have(hash(key))));
                });
                buckets
            })
        });
        let mut partners = partners.transpose()?.into_iter().flatten();
        let edges =
            |(pivots, candidates)| StreamedEdges { pivots, partners: partners.next(), candidates };
        Ok(pivots.into_iter().zip(candidates).map(edges).collect())
    }

    /// Emits the key of each value that would have `partner` as its partner.
    #[inline(always)]
    fn each_pivot_of(&self, partner: &Value<R>, targets: &Table<R>, mut emit: impl FnMut(u64)) {
        let (graph, own_key) = (self.tables.semiring.graph(), R::Graph::key(partner));
        for target in targets.values.list() {
            graph.each_edge(Direction::Down, target, partner, |kind, _, pivot| {
                let key = R::Graph::key(&pivot);
                if key <= own_key && graph.free_operands(kind, [&pivot, partner, target]) == 0 {
                    emit(key);
                }
            });
        }
    }

    /// Builds one partition, and shows `visit` its pivots, their pairs of tables and their edges.
    pub fn with_partition(
        &self,
        StreamedEdges { pivots, partners, mut candidates }: StreamedEdges<R>,
        visit: impl FnOnce(&Table<R>, &[TablePair<'_, R>], Bucket<Edge>) -> Result<()>,
    ) -> Result<()> {
        let (context, graph) = (&self.tables.context, self.tables.semiring.graph());
        let pivots = self.builder.build_part(pivots)?;
        let partners = partners.map(|partners| self.builder.build_part(partners)).transpose()?;
        let mut pairs = self.pairs.clone();
        if let Some((partners, (targets, _))) = partners.as_ref().zip(self.for_inside.as_ref()) {
            pairs.push(TablePair::new(&context.space, [targets, partners], pivots.shape));
            let (values, mut found) = (pairs[self.pairs.len()].values(graph), Vec::new());
            let is_pivot = |&&Candidate { key, second, .. }: &&Candidate| {
                key <= R::Graph::key(partners.value(second))
            };
            for tile in values.tiles(self.pairs.len()) {
                let keep =
                    |candidates: &[Candidate]| found.extend(candidates.iter().filter(is_pivot));
                values.scan_candidates(&tile, context.instructions, |_| true, keep);
            }
            candidates.push(found);
        }
        let values = Vec::from_iter(pairs.iter().map(|pair| pair.values(graph)));
        let confirmed = |candidates: Vec<Candidate>| {
            let mut edges = Vec::with_capacity(candidates.len());
            for of_pair in candidates.chunk_by(|one, other| one.pair == other.pair) {
                values[usize::from(of_pair[0].pair)]
                    .confirm(of_pair, &pivots.values, |edge| edges.push(edge));
            }
            edges
        };
        visit(&pivots, &pairs, candidates.into_iter().map(confirmed).collect())
    }
}
