//! Finds edges in passes. Each pass scans every pair of values, and keeps the edges of as many
//! partitions as the memory holds. So less memory costs more passes, and changes nothing else.
//!
//! **Time** is one scan for each pass. **Memory** is the edges of one pass.

use std::ops::Range;

use crate::instructions::prefetch_at;
use crate::join::context::Context;
use crate::join::graph::Tile;
use crate::{Result, parallel};

/// A partition has about this many edges, and with scores up to the second number.
const EDGES_PER_PARTITION: Range<usize> = 1 << 16..1 << 21;
/// With scores, each partition is scattered alone, which takes a step for every cell of its results.
/// So it has one edge for this many cells, to be worth that.
const CELLS_PER_EDGE: usize = 2;
/// A table has no more partitions than this, since a checkpoint lists those that are done.
const MOST_PARTITIONS: usize = 1 << 12;
/// Tiles differ in time, so a scan is cut into this many runs of them for each thread.
const RUNS_PER_THREAD: usize = 8;
/// A bucket's room is fetched into the cache this many items before it is written.
const LOOKAHEAD: usize = 8;
/// The chunks of a bucket double in length from the first of these to the second.
const CHUNK_LENGTHS: Range<usize> = 16..1 << 10;

/// Some pivots of one table, which are summed together. A partition is the unit of work of a thread,
/// a checkpoint and a shard. The partitions depend on the game alone.
#[derive(Clone, Copy)]
pub struct Partition {
    /// The number of the table within its subproblem.
    pub table: usize,
    /// The partition's position among those of its table, and their number, which is a power of two.
    pub index: usize,
    pub count: usize,
    /// About the memory that its edges take.
    pub bytes: usize,
}

/// The most edges in a partition whose results have this many rows times columns.
pub fn edges_per_partition(cells: usize, is_scored: bool) -> usize {
    let worth_scattering = if is_scored { cells / CELLS_PER_EDGE } else { 0 };
    worth_scattering.clamp(EDGES_PER_PARTITION.start, EDGES_PER_PARTITION.end)
}

pub fn partition_count(edges: usize, cells: usize, is_scored: bool) -> usize {
    edges.div_ceil(edges_per_partition(cells, is_scored)).next_power_of_two().min(MOST_PARTITIONS)
}

/// For each partition of one table, its position in `wanted` if it is there. A table that is not
/// wanted at all is taken to have one partition.
pub fn buckets_of(wanted: &[Partition], table: usize) -> Vec<Option<u32>> {
    let mut buckets = vec![None];
    for (bucket, partition) in (0..).zip(wanted).filter(|(_, partition)| partition.table == table) {
        buckets.resize(partition.count, None);
        buckets[partition.index] = Some(bucket);
    }
    buckets
}

/// Groups partitions that take these `bytes` into passes. A pass takes no more than `room`, unless it
/// has only one partition.
pub fn passes(bytes: impl IntoIterator<Item = usize>, room: usize) -> Vec<Range<usize>> {
    let (mut passes, mut taken) = (Vec::<Range<usize>>::new(), 0);
    for (at, bytes) in bytes.into_iter().enumerate() {
        match passes.last_mut().filter(|_| taken + bytes <= room) {
            Some(pass) => (pass.end, taken) = (at + 1, taken + bytes),
            None => (_, taken) = (passes.push(at..at + 1), bytes),
        }
    }
    passes
}

/// The edges of one partition, in the order in which they were found. They are kept in chunks, so
/// that they are never copied as they grow, and can be freed as they are used.
pub type Bucket<T> = Vec<Vec<T>>;

/// The buckets that one thread is filling.
pub struct Buckets<T> {
    full_chunks: Vec<Bucket<T>>,
    last_chunks: Vec<Vec<T>>,
}

impl<T> Buckets<T> {
    #[inline(always)]
    pub fn push(&mut self, bucket: u32, item: T) {
        let last = &mut self.last_chunks[bucket as usize];
        if last.len() == last.capacity() {
            let length = (2 * last.len()).clamp(CHUNK_LENGTHS.start, CHUNK_LENGTHS.end);
            self.full_chunks[bucket as usize]
                .push(std::mem::replace(last, Vec::with_capacity(length)));
        }
        prefetch_at(last, last.len() + LOOKAHEAD);
        last.push(item);
    }
}

/// Has `find` put the edges of every tile in this many buckets.
pub fn scan<T: Send>(
    context: &Context<'_>,
    tiles: &[Tile],
    count: usize,
    find: &(dyn Fn(&Tile, &mut Buckets<T>) + Sync),
) -> Result<Vec<Bucket<T>>> {
    fn empty<T>(count: usize) -> Vec<Vec<T>> {
        (0..count).map(|_| Vec::new()).collect()
    }
    let run_length = tiles.len().div_ceil(RUNS_PER_THREAD * rayon::current_num_threads()).max(1);
    let runs = parallel::try_map(tiles.chunks(run_length), |run| {
        let mut buckets = Buckets { full_chunks: empty(count), last_chunks: empty(count) };
        run.iter()
            .try_for_each(|tile| context.cancel.check().map(|()| find(tile, &mut buckets)))?;
        Ok(buckets)
    })?;
    let mut buckets = empty(count);
    for Buckets { full_chunks, last_chunks } in runs {
        for ((bucket, full), last) in buckets.iter_mut().zip(full_chunks).zip(last_chunks) {
            bucket.extend(full.into_iter().chain([last]).filter(|chunk| !chunk.is_empty()));
        }
    }
    Ok(buckets)
}

/// Estimates how many edges of each of these `kinds` the tiles have. `count` counts those of a sample.
pub fn estimate(
    context: &Context<'_>,
    tiles: &[Tile],
    kinds: usize,
    count: &(dyn Fn(&Tile, &mut [usize]) + Sync),
) -> Result<Vec<usize>> {
    let by_tile = parallel::try_map(tiles, |tile| {
        let (sample, mut counts) = (tile.sampled(), vec![0; kinds]);
        context.cancel.check()?;
        count(&sample, &mut counts);
        Ok(Vec::from_iter(counts.into_iter().map(|count| count * sample.stride)))
    })?;
    Ok((0..kinds).map(|kind| by_tile.iter().map(|counts| counts[kind]).sum()).collect())
}
