//! How the values of a home are cut into slices, and how slices are bundled for a thread.
//!
//! Whatever is spread together must fold every cell of the results at least once. So large pieces
//! save time, while small ones save memory and divide well among threads and shards.
//!
//! Counts are exact in any order. Their slices are small, and are spread in bundles that suit the
//! machine. With scores, `ease` is rounded: each slice is then larger and is spread alone, in batches
//! of a fixed size.

use std::ops::Range;

/// The links of a slice. With scores, it has one for each [`CELLS_PER_LINK`] cells of the results.
const LINKS_PER_SLICE: Range<usize> = 1 << 16..1 << 21;
const CELLS_PER_LINK: usize = 2;
/// A home has no more slices, since each is named in every checkpoint.
const MOST_SLICES: usize = 1 << 12;
/// A bundle takes no more memory, so that an interruption loses seconds and not minutes.
const MOST_BUNDLE_BYTES: usize = 1 << 28;
/// The links of a bundle are sorted in this many parts, so that few of them are held twice.
const PARTS_PER_BUNDLE: usize = 8;

/// A dense batch has this many bytes for each cell of the results.
const BATCH_BYTES_PER_CELL: usize = 8;
const SCORED_BATCH_BYTES_PER_CELL: usize = 32;
/// No batch is made smaller than the first of these to suit its results, and none with scores is
/// larger than the second.
const SCORED_BATCH_BYTES: Range<usize> = 1 << 21..1 << 25;

/// One slice of some work.
pub(super) struct Task<W> {
    /// The position among the tasks of its stage.
    pub number: u32,
    pub work: W,
    pub slice: usize,
    /// About the memory that it takes, beside its batches.
    pub bytes: usize,
}

impl<W: Copy> Task<W> {
    /// Adds a task for each slice of `work`, which takes about `bytes` in all.
    pub fn add(tasks: &mut Vec<Self>, work: W, slices: usize, bytes: usize) {
        let numbered = (tasks.len() as u32..).zip(0..slices);
        tasks.extend(numbered.map(|(number, slice)| Self {
            number,
            work,
            slice,
            bytes: bytes / slices,
        }));
    }
}

/// A task takes this many times the memory of its links, as they are sorted and their level is built.
pub(in crate::join) fn working_copies(is_scored: bool) -> f64 {
    1.0 + 2.0 / if is_scored { 1.0 } else { PARTS_PER_BUNDLE as f64 }
}

/// The most links in a slice of a home whose results have this many cells.
pub(in crate::join) fn links_per_slice(cells: usize, is_scored: bool) -> usize {
    let each = if is_scored { cells / CELLS_PER_LINK } else { 0 };
    each.clamp(LINKS_PER_SLICE.start, LINKS_PER_SLICE.end)
}

/// How many slices a home with this many links has. It is a power of two.
pub(super) fn slices(links: usize, cells: usize, is_scored: bool) -> usize {
    links.div_ceil(links_per_slice(cells, is_scored)).next_power_of_two().min(MOST_SLICES)
}

/// The memory of a dense batch whose results have this many cells. Counts take at most `allowed`.
pub(in crate::join) fn batch_bytes(cells: usize, is_scored: bool, allowed: usize) -> usize {
    let most = if is_scored { SCORED_BATCH_BYTES.end } else { allowed };
    cells
        .saturating_mul(if is_scored { SCORED_BATCH_BYTES_PER_CELL } else { BATCH_BYTES_PER_CELL })
        .max(SCORED_BATCH_BYTES.start)
        .min(most)
}

/// The tasks of one round, in bundles that each have one work.
pub(super) fn bundles<W: PartialEq>(tasks: &[Task<W>], is_scored: bool) -> Vec<&[Task<W>]> {
    let mut bundles = Vec::new();
    for of_work in tasks.chunk_by(|one, other| one.work == other.work) {
        let bytes = of_work.len() * of_work[0].bytes;
        let count =
            bytes.div_ceil(MOST_BUNDLE_BYTES).max(1).next_multiple_of(rayon::current_num_threads());
        let count = if is_scored { of_work.len() } else { count.min(of_work.len()) };
        bundles.extend(evenly(of_work, count));
    }
    bundles
}

/// The parts of a bundle, which are gathered in turn. With scores there is one.
pub(super) fn parts<W>(bundle: &[Task<W>]) -> impl Iterator<Item = &[Task<W>]> {
    evenly(bundle, PARTS_PER_BUNDLE.min(bundle.len()))
}

fn evenly<T>(items: &[T], pieces: usize) -> impl Iterator<Item = &[T]> {
    let start = move |piece: usize| piece * items.len() / pieces;
    (0..pieces).map(move |piece| &items[start(piece)..start(piece + 1)])
}
