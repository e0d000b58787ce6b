//! Spreads sums that are stored whole: a sparse matrix times a dense one.
//!
//! Each part of a sum is one *plane*, cut into tiles of columns. One tile of every plane stays in
//! the second cache while all the rows pass over it, and a row's results stay in registers.
//!
//! Most counts are short. Two parts of those share a plane, and are multiplied as 16-bit integers in
//! runs whose bound is under 2^31. All other counts are multiplied as doubles.
//!
//! **Time** is one vector step for each own term and 16 columns, or 8 with doubles.

use super::subtotals::{nearest, scaled};
use super::{COUNT_SCALE, Scores, Source, Subtotals, Sum, Term};
use crate::Instructions;
use crate::instructions::PAIRS;

/// The columns of a tile.
pub(super) const TILE: usize = 64;
/// The columns whose scores stay in registers at once.
const WIDTH: usize = 32;
/// Planes are allocated in groups. An odd size spreads a plane's tiles over the sets of a cache.
const GROUP: usize = 15;

/// Counts in 32 bits for each column, in one of two ways.
///
/// A *short* plane has two parts of each sum, times [`COUNT_SCALE`], as 16-bit integers in order.
///
/// Any other has the higher half of one part's double, which takes one instruction to widen. A word
/// then has one column above, and the column half a tile later below. What a half cannot hold of a
/// count goes in a further plane.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct CountTile([u64; HALF_TILE]);

const HALF_TILE: usize = TILE / 2;
const HIGHER_HALF: u64 = u64::MAX << u32::BITS;

#[inline(always)]
fn higher_half(bits: u64) -> f64 {
    f64::from_bits(bits & HIGHER_HALF)
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct ScoreTile {
    ease: [f64; TILE],
    keys: [i64; TILE],
    sources: [Source; TILE],
}

/// Tiles by group of planes, then by columns, then by plane.
struct Planes<T> {
    tiles: Vec<T>,
    tiles_per_plane: usize,
    count: usize,
}

impl<T: Copy> Planes<T> {
    /// Only the pages that are written of `bytes` are ever resident.
    fn new(columns: usize, bytes: usize) -> Self {
        let tiles_per_plane = columns.div_ceil(TILE);
        let room = bytes / size_of::<T>() + 2 * GROUP * tiles_per_plane;
        Self { tiles: Vec::with_capacity(room), tiles_per_plane, count: 0 }
    }

    /// Adds a plane, whose tiles `write` fills in turn. Returns the position of its first tile.
    #[inline(always)]
    fn push<U>(&mut self, items: &[U], blank: T, mut write: impl FnMut(&mut T, &[U])) -> u32 {
        let group = self.count / GROUP * GROUP * self.tiles_per_plane;
        if self.tiles.len() == group {
            self.tiles.resize(group + GROUP * self.tiles_per_plane, blank);
        }
        let first = group + self.count % GROUP;
        let (whole, rest) = items.as_chunks::<TILE>();
        let mut tiles = self.tiles[first..].iter_mut().step_by(GROUP);
        for (items, tile) in whole.iter().zip(&mut tiles) {
            write(tile, items);
        }
        // No cell is made of the columns past the last, so they may hold anything.
        if let Some(tile) = tiles.next().filter(|_| !rest.is_empty()) {
            write(tile, rest);
        }
        self.count += 1;
        first as u32
    }

    /// The tiles of these columns, at the positions that [`push`](Self::push) gave.
    #[inline(always)]
    fn of_columns(&self, tile: usize) -> &[T] {
        self.tiles.get(tile * GROUP..).unwrap_or_default()
    }
}

/// One part of an own term, and the plane that it multiplies.
#[derive(Clone, Copy)]
struct CountPosting {
    plane: u32,
    count: i32,
}

#[derive(Clone, Copy)]
struct ShortPosting {
    plane: u32,
    counts: [i16; 2],
}

#[derive(Clone, Copy)]
struct ScorePosting {
    plane: u32,
    own: u32,
    scores: Scores,
}

#[derive(Clone, Default)]
struct Row {
    shorts: Vec<ShortPosting>,
    /// Where each run of those ends, but for the last, and a bound on the last one's results.
    run_ends: Vec<usize>,
    run_bound: u32,
    counts: Vec<CountPosting>,
    scores: Vec<ScorePosting>,
}

pub(super) struct DenseBatch {
    counts: Planes<CountTile>,
    scores: Planes<ScoreTile>,
    rows: Vec<Row>,
    posting_bytes: usize,
}

impl DenseBatch {
    /// For a batch that is spread once it has about `bytes`.
    pub fn new([rows, columns]: [usize; 2], bytes: usize, is_scored: bool) -> Self {
        Self {
            counts: Planes::new(columns, bytes),
            scores: Planes::new(
                if is_scored { columns } else { 0 },
                if is_scored { bytes } else { 0 },
            ),
            rows: vec![Row::default(); rows],
            posting_bytes: 0,
        }
    }

    /// What one tile of every plane takes.
    pub fn tile_bytes(&self) -> usize {
        self.counts.count * size_of::<CountTile>() + self.scores.count * size_of::<ScoreTile>()
    }

    pub fn bytes(&self) -> usize {
        self.tile_bytes() * self.counts.tiles_per_plane + self.posting_bytes
    }

    /// Takes the own terms of a value, of which the first has this position in its level, and its
    /// sums, which it uses up. A part that either side lacks gets no plane.
    #[inline(always)]
    pub fn add<const C: usize, const S: usize>(
        &mut self,
        own: &[Term<C, S>],
        first_term: u32,
        sums: &mut [Sum<C, S>],
    ) {
        let mut is_added = [false; C];
        for (first, is_added) in (0..C).step_by(2).zip(is_added.chunks_mut(2)) {
            is_added.fill(self.add_short(own, sums, first));
        }
        for part in (0..C).filter(|&part| !is_added[part]) {
            let terms = || own.iter().filter(|term| term.counts[part] != 0);
            let mut is_left =
                terms().next().is_some() && sums.iter().any(|sum| sum.counts[part] != 0.0);
            while std::mem::take(&mut is_left) {
                let plane = self.counts.push(
                    sums,
                    CountTile([0; HALF_TILE]),
                    #[inline(always)]
                    |tile, sums| {
                        let (mut bits, mut any) = ([0; TILE], 0);
                        for (bits, sum) in bits.iter_mut().zip(sums) {
                            *bits = sum.counts[part].to_bits();
                            any |= *bits;
                        }
                        for (at, word) in tile.0.iter_mut().enumerate() {
                            *word = bits[at] & HIGHER_HALF | bits[HALF_TILE + at] >> u32::BITS;
                        }
                        is_left |= any & !HIGHER_HALF != 0;
                    },
                );
                for sum in sums.iter_mut().take_while(|_| is_left) {
                    sum.counts[part] -= higher_half(sum.counts[part].to_bits());
                }
                for term in terms() {
                    self.rows[term.hand as usize]
                        .counts
                        .push(CountPosting { plane, count: term.counts[part] });
                    self.posting_bytes += size_of::<CountPosting>();
                }
            }
        }
        for sign in 0..S {
            let terms = own.iter().zip(first_term..u32::MAX);
            let mut terms = terms.filter(|(term, _)| !term.scores[sign].is_none()).peekable();
            if terms.peek().is_none() {
                continue;
            }
            let blank =
                ScoreTile { ease: [0.0; TILE], keys: [0; TILE], sources: [Source::NONE; TILE] };
            let plane = self.scores.push(
                sums,
                blank,
                #[inline(always)]
                |tile, sums| {
                    for (at, sum) in (0..TILE).zip(sums) {
                        Scores { ease: tile.ease[at], key: tile.keys[at] } = sum.scores[sign];
                        tile.sources[at] = sum.sources[sign];
                    }
                },
            );
            for (term, position) in terms {
                let (own, scores) = (position * S as u32 + sign as u32, term.scores[sign]);
                self.rows[term.hand as usize].scores.push(ScorePosting { plane, own, scores });
                self.posting_bytes += size_of::<ScorePosting>();
            }
        }
    }

    /// Takes two parts of the counts from the `first`, or the last part alone, if they are short.
    #[inline(always)]
    fn add_short<const C: usize, const S: usize>(
        &mut self,
        own: &[Term<C, S>],
        sums: &[Sum<C, S>],
        first: usize,
    ) -> bool {
        let of_term = |term: &Term<C, S>| {
            [term.counts[first], term.counts.get(first + 1).copied().unwrap_or(0)]
        };
        let of_sum = |sum: &Sum<C, S>| {
            [sum.counts[first], sum.counts.get(first + 1).copied().unwrap_or(0.0)]
        };
        // Doubles from zero up are ordered as their bits are.
        let mut greatest = 0;
        for [one, other] in sums.iter().map(of_sum) {
            greatest = greatest.max(one.abs().to_bits()).max(other.abs().to_bits());
        }
        let greatest = COUNT_SCALE as f64 * f64::from_bits(greatest);
        let greatest_own = own.iter().flat_map(of_term).map(i32::unsigned_abs).max().unwrap_or(0);
        if greatest == 0.0 || greatest_own == 0 {
            return true;
        } else if greatest.max(greatest_own.into()) > i16::MAX.into() {
            return false;
        }
        let plane = self.counts.push(
            sums,
            CountTile([0; HALF_TILE]),
            #[inline(always)]
            |tile, sums| {
                let (short, mut pairs) =
                    (|count: f64| u32::from(nearest(COUNT_SCALE as f64 * count) as u16), [0; TILE]);
                for (pair, [one, other]) in pairs.iter_mut().zip(sums.iter().map(of_sum)) {
                    *pair = short(one) | short(other) << u16::BITS;
                }
                for (word, &[earlier, later]) in tile.0.iter_mut().zip(pairs.as_chunks().0) {
                    *word = u64::from(earlier) | u64::from(later) << u32::BITS;
                }
            },
        );
        for term in own.iter().filter(|term| of_term(term) != [0; 2]) {
            let (row, [one, other]) = (&mut self.rows[term.hand as usize], of_term(term));
            let bound = (one.unsigned_abs() + other.unsigned_abs()) * greatest as u32;
            row.run_bound += bound;
            if row.run_bound > i32::MAX.cast_unsigned() {
                row.run_ends.push(row.shorts.len());
                row.run_bound = bound;
            }
            row.shorts.push(ShortPosting { plane, counts: [one as i16, other as i16] });
        }
        self.posting_bytes += own.len() * size_of::<ShortPosting>();
        true
    }

    pub fn has_row(&self, row: usize) -> bool {
        !self.rows[row].shorts.is_empty() || !self.rows[row].counts.is_empty()
    }

    /// Multiplies one row by one tile of columns, and adds the results to their `cells`.
    #[inline(always)]
    pub fn spread(
        &self,
        row: usize,
        tile: usize,
        cells: &[u32],
        subtotals: &mut Subtotals,
        instructions: Instructions,
    ) {
        let row = &self.rows[row];
        let (count_tiles, score_tiles) =
            (self.counts.of_columns(tile), self.scores.of_columns(tile));
        let (mut earlier, mut later) = ([0.0; HALF_TILE], [0.0; HALF_TILE]);
        for posting in &row.counts {
            let (own, words) = (f64::from(posting.count), &count_tiles[posting.plane as usize].0);
            for (at, &word) in words.iter().enumerate() {
                earlier[at] = instructions.add_product(earlier[at], own, higher_half(word));
                later[at] =
                    instructions.add_product(later[at], own, f64::from_bits(word << u32::BITS));
            }
        }
        let mut counts = [0i64; TILE];
        if !row.counts.is_empty() {
            for (at, (earlier, later)) in earlier.into_iter().zip(later).enumerate() {
                (counts[at], counts[HALF_TILE + at]) = (scaled(earlier), scaled(later));
            }
        }
        let mut start = 0;
        for end in row.run_ends.iter().copied().chain([row.shorts.len()]) {
            let mut of_run = [[0; PAIRS]; TILE / PAIRS];
            for posting in &row.shorts[std::mem::replace(&mut start, end)..end] {
                for (totals, pairs) in
                    of_run.iter_mut().zip(count_tiles[posting.plane as usize].0.as_chunks().0)
                {
                    instructions.add_pair_products(totals, pairs, posting.counts);
                }
            }
            for (count, &more) in counts.iter_mut().zip(of_run.as_flattened()) {
                *count = count.wrapping_add(more.into());
            }
        }
        subtotals.add_counts(cells, &counts);
        for (piece, cells) in
            (0..TILE / WIDTH).zip(cells.chunks(WIDTH)).filter(|_| !row.scores.is_empty())
        {
            spread_scores(&row.scores, score_tiles, piece, cells, subtotals);
        }
    }

    pub fn clear(&mut self) {
        (self.counts.count, self.scores.count, self.posting_bytes) = (0, 0, 0);
        for row in &mut self.rows {
            row.shorts.clear();
            row.run_ends.clear();
            row.run_bound = 0;
            row.counts.clear();
            row.scores.clear();
        }
    }
}

#[inline(always)]
fn spread_scores(
    postings: &[ScorePosting],
    tiles: &[ScoreTile],
    piece: usize,
    cells: &[u32],
    subtotals: &mut Subtotals,
) {
    // The ease and the least key of each column, and the number of the posting that gave that.
    let (mut ease, mut keys, mut winners) = ([0.0; WIDTH], [Scores::NONE.key; WIDTH], [0; WIDTH]);
    for (number, ScorePosting { plane, scores: own, .. }) in postings.iter().enumerate() {
        let tile = &tiles[*plane as usize];
        let (of_ease, of_keys) =
            (&tile.ease.as_chunks::<WIDTH>().0[piece], &tile.keys.as_chunks::<WIDTH>().0[piece]);
        for at in 0..WIDTH {
            let key = own.key.wrapping_add(of_keys[at]);
            ease[at] += own.ease * of_ease[at];
            winners[at] = if key < keys[at] { number } else { winners[at] };
            keys[at] = key.min(keys[at]);
        }
    }
    // A copy, so that the loop above can keep its own in registers.
    let (ease, keys, winners) = std::hint::black_box((ease, keys, winners));
    let sides = |at: usize| {
        let winner = &postings[winners[at]];
        (winner.own, tiles[winner.plane as usize].sources[piece * WIDTH + at])
    };
    subtotals.add_scores::<WIDTH>(cells, |at| Scores { ease: ease[at], key: keys[at] }, sides);
}
