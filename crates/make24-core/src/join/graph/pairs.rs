//! Visits every pair of a value of one table and a value of another, in rectangular tiles.
//!
//! The tiles, and the order of the pairs within each, depend on the tables alone. So edges are
//! listed in the same order with any number of threads, and sums that round get the same bits.
//!
//! **Time** is the product of the two tables' lengths. **Memory** is the keys of one vector loop.

use std::ops::Range;

use super::{Direction, Edge, Graph, Keys, LANES, MOST_FORMULAS, NO_KEY, ValueIndex};
use crate::instructions::{Instructions, each_where};
use crate::rules::Unaries;

/// A tile has about this many pairs.
const TILE_PAIRS: usize = 1 << 14;
/// A sample takes one in this many of the pairs.
const SAMPLE_STRIDE: usize = 16;

/// A rectangle of pairs of ids, which is the unit of work of a scan.
#[derive(Clone)]
pub struct Tile {
    /// The number of the pair of tables that it is cut from.
    pub pair: u8,
    firsts: Range<usize>,
    seconds: Range<usize>,
    /// Only one in this many second values is visited. This is 1 except in a sample.
    pub stride: usize,
}

impl Tile {
    /// A fixed sample of the tile, from which to estimate the whole.
    pub fn sampled(&self) -> Self {
        Self { stride: SAMPLE_STRIDE.min(self.seconds.len()), ..self.clone() }
    }
}

/// A pair of values and a formula, which make an edge if a third table has the formula's value.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Candidate {
    /// The key of the formula's value.
    pub key: u64,
    pub first: u32,
    pub second: u32,
    pub formula: u8,
    pub pair: u8,
}

pub struct ValuePairs<'t, G: Graph> {
    graph: &'t G,
    direction: Direction,
    firsts: &'t [G::Value],
    seconds: &'t [G::Value],
    /// A table is paired with itself, so each pair is visited only with its lower id first.
    is_triangular: bool,
}

impl<'t, G: Graph> ValuePairs<'t, G> {
    pub fn new(
        graph: &'t G,
        direction: Direction,
        [first, second]: [&'t ValueIndex<G>; 2],
    ) -> Self {
        let is_triangular = std::ptr::eq(first, second);
        Self { graph, direction, firsts: first.list(), seconds: second.list(), is_triangular }
    }

    /// Cuts the pairs into tiles, which carry the number `pair`.
    pub fn tiles(&self, pair: usize) -> impl Iterator<Item = Tile> + use<G> {
        let (firsts, seconds, pair) = (self.firsts.len(), self.seconds.len(), pair as u8);
        let height = (TILE_PAIRS / seconds.max(1)).max(1).next_multiple_of(LANES);
        let width = TILE_PAIRS.div_ceil(height.min(firsts.max(1)));
        let ranges = |all: usize, each: usize| {
            (0..all).step_by(each).map(move |start| start..all.min(start + each))
        };
        ranges(firsts, height).flat_map(move |firsts| {
            let tile = move |seconds| Tile { pair, firsts: firsts.clone(), seconds, stride: 1 };
            ranges(seconds, width).map(tile)
        })
    }

    /// Visits each run of up to [`LANES`] first ids with each second id.
    #[inline(always)]
    fn each_run(&self, tile: &Tile, mut visit: impl FnMut(Range<usize>, usize)) {
        for start in tile.firsts.clone().step_by(LANES) {
            let skipped = start / LANES % tile.stride;
            for second in tile.seconds.clone().skip(skipped).step_by(tile.stride) {
                let last = if self.is_triangular { second } else { tile.firsts.end };
                let end = tile.firsts.end.min(last + 1).min(start + LANES);
                if start < end {
                    visit(start..end, second);
                }
            }
        }
    }

    /// Visits the ids of each pair of a tile.
    #[inline(always)]
    pub fn each_pair(&self, tile: &Tile, mut visit: impl FnMut([u32; 2])) {
        self.each_run(tile, |firsts, second| {
            firsts.for_each(|first| visit([first as u32, second as u32]));
        });
    }

    /// Emits each edge of a tile with the value of its pivot, which has no id yet.
    #[inline(always)]
    pub fn each_edge(&self, tile: &Tile, mut emit: impl FnMut(Edge, G::Value)) {
        self.each_pair(tile, |[first, second]| {
            let (one, other) = (&self.firsts[first as usize], &self.seconds[second as usize]);
            self.graph.each_edge(self.direction, one, other, |kind, unaries, pivot| {
                emit(Edge { first, second, pivot: 0, unaries, kind, pair: tile.pair }, pivot);
            });
        });
    }

    /// Emits the candidates of a tile whose keys pass, some hundreds at a time.
    #[inline(always)]
    pub fn scan_candidates(
        &self,
        tile: &Tile,
        instructions: Instructions,
        passes: impl Fn(u64) -> bool,
        mut emit: impl FnMut(&[Candidate]),
    ) {
        let mut keys: Keys = [[NO_KEY; LANES]; MOST_FORMULAS];
        let mut passed = Vec::new();
        self.each_run(tile, |firsts, second| {
            instructions.run(
                #[inline(always)]
                |_| {
                    let (values, y) = (&self.firsts[firsts.clone()], &self.seconds[second]);
                    let formulas = self.graph.candidates(self.direction, values, y, &mut keys);
                    for (formula, keys) in (0..).zip(&keys[..formulas]) {
                        let is_wanted = |_, &key: &u64| passes(key) & (key != NO_KEY);
                        each_where(&keys[..values.len()], is_wanted, |lane, &key| {
                            let (first, second) = ((firsts.start + lane) as u32, second as u32);
                            passed.push(Candidate { key, first, second, formula, pair: tile.pair });
                        });
                    }
                },
            );
            emit(&passed);
            passed.clear();
        });
    }

    /// Looks candidates up in `third`, and emits their edges, whose pivots are ids in `third`.
    #[inline(always)]
    pub fn confirm(
        &self,
        candidates: &[Candidate],
        third: &ValueIndex<G>,
        mut emit: impl FnMut(Edge),
    ) {
        // The look-ups have a loop of their own, in which their cache misses overlap.
        let ids = Vec::from_iter(
            candidates.iter().map(|candidate| third.find_key(candidate.key, |_| true)),
        );
        for (&Candidate { key, first, second, formula, pair }, id) in candidates.iter().zip(ids) {
            let Some(mut id) = id else { continue };
            let (one, other) = (&self.firsts[first as usize], &self.seconds[second as usize]);
            let kinds_with = |id: u32| {
                let values = [one, other, &third.list()[id as usize]];
                self.graph.confirm(self.direction, formula.into(), values)
            };
            let mut kinds = kinds_with(id);
            // Another value may have the same key.
            if kinds[0].is_none()
                && let Some(other) =
                    third.find_key(key, |other| other != id && kinds_with(other)[0].is_some())
            {
                (id, kinds) = (other, kinds_with(other));
            }
            for kind in kinds.into_iter().flatten() {
                emit(Edge { first, second, pivot: id, unaries: Unaries::NONE, kind, pair });
            }
        }
    }
}
