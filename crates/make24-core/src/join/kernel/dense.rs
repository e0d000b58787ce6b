//! The product of a sparse matrix of own terms and a dense matrix of sums.
//!
//! Each part of a sum is one *layer* of the dense matrix, and each part of an own term is a
//! *posting*: a factor and the layer that it multiplies. As in a blocked matrix product, the columns
//! are cut into *panels* whose results stay in registers, and the layers into *blocks* whose panels
//! stay in the cache while every row passes over them.
//!
//! Counts are multiplied as 16-bit integers. Two parts share a layer, and one instruction multiplies
//! both. The few counts that are larger are cut into *limbs*, as in long multiplication.
//!
//! **Time** is one vector instruction for each posting and 8 or 16 columns. **Memory** is 4 bytes for
//! each layer and column, and 28 more with scores.

use super::{COUNT_SCALE, Element, Scored, Scores, Sink, Term};
use crate::grouped::Grouped;
use crate::instructions::PAIRS;
use crate::join::context::Context;
use crate::join::space::Union;
use crate::join::table::{BackPointer, Polynomials};
use crate::{Instructions, Result};

/// The columns of a panel.
const PANEL: usize = 64;
/// The columns whose scores stay in registers at once.
const SCORED_COLUMNS: usize = 32;
/// Layers are allocated this many at a time. An odd number spreads panels over the sets of a cache.
const GROUP: usize = 15;
/// The panels of this many layers fit the first cache, and those of this many the second.
const BLOCK_LAYERS: [usize; 2] = [96, 1024];
/// A block for the first cache pays only if each row has about this many postings in it.
const POSTINGS_PER_ROW: usize = 12;
/// Scores have no blocks, so a batch has only as many layers of them as fit the second cache.
const MOST_SCORE_LAYERS: usize = 680;
/// No element has more pairs of counts.
const MOST_PAIRS: usize = 3;
/// Every limb but the highest has this many bits, so that many of their products fit 32 bits.
const LIMB_BITS: usize = 12;
/// A count is rounded to an integer in a way that is right only for this many bits.
const MOST_BITS: u32 = 51;

/// For each column, one limb of each of two counts, which have been multiplied by [`COUNT_SCALE`].
#[derive(Clone, Copy)]
#[repr(align(64))]
struct CountPanel([i32; PANEL]);

#[derive(Clone, Copy)]
#[repr(align(64))]
struct ScorePanel {
    ease: [f64; PANEL],
    keys: [i64; PANEL],
    easiest: [BackPointer; PANEL],
}

/// A dense matrix, stored by group of layers, then by panel, then by layer.
struct Layers<T> {
    panels: Vec<T>,
    panels_per_layer: usize,
    count: usize,
}

impl<T: Copy> Layers<T> {
    /// Reserves about `bytes`, of which only the pages that are written become resident.
    fn new(columns: usize, bytes: usize) -> Self {
        let panels_per_layer = columns.div_ceil(PANEL);
        let panels = Vec::with_capacity(bytes / size_of::<T>() + 2 * GROUP * panels_per_layer);
        Self { panels, panels_per_layer, count: 0 }
    }

    /// Adds a layer, whose panels `write` fills in turn, and returns the position of its first panel.
    #[inline(always)]
    fn push<E>(&mut self, sums: &[E], blank: T, mut write: impl FnMut(&mut T, &[E])) -> u32 {
        let group = self.count / GROUP * GROUP * self.panels_per_layer;
        if self.panels.len() == group {
            self.panels.resize(group + GROUP * self.panels_per_layer, blank);
        }
        let (first, (whole, rest)) = (group + self.count % GROUP, sums.as_chunks::<PANEL>());
        let mut panels = self.panels[first..].iter_mut().step_by(GROUP);
        for (sums, panel) in whole.iter().zip(&mut panels) {
            write(panel, sums);
        }
        // The columns past the last belong to no hand, so they may hold anything.
        if let Some(panel) = panels.next().filter(|_| !rest.is_empty()) {
            write(panel, rest);
        }
        self.count += 1;
        first as u32
    }

    /// One panel of every layer, each at the position that [`push`](Self::push) returned.
    fn of_panel(&self, panel: usize) -> &[T] {
        self.panels.get(panel * GROUP..).unwrap_or_default()
    }

    fn bytes(&self) -> usize {
        self.count * self.panels_per_layer * size_of::<T>()
    }
}

/// A layer, and one limb of each of two counts of an own term.
type CountPosting = (u32, i32);

/// A layer, and the scores of an own term.
type ScorePosting = (u32, Scored);

/// The postings whose products have one place value, by block.
#[derive(Default)]
struct Blocks {
    closed: Vec<Grouped<CountPosting>>,
    /// The postings of the last block, each with its row.
    open: Vec<(u32, CountPosting)>,
    open_layers: usize,
    /// No result of the last block is larger than this.
    open_bound: i64,
}

impl Blocks {
    fn close(&mut self, rows: usize) {
        self.closed.push(Grouped::new(rows, self.open.iter().copied()));
        self.open.clear();
        (self.open_layers, self.open_bound) = (0, 0);
    }

    /// Adds the postings of one layer, which add at most `bound` to any result. The results of a
    /// block are summed in 32 bits, so it is closed before they could overflow.
    #[inline(always)]
    fn push(
        &mut self,
        rows: usize,
        bound: i64,
        postings: impl Iterator<Item = (u32, CountPosting)>,
    ) {
        let is_dense = self.open.len() >= POSTINGS_PER_ROW * rows;
        if self.open_layers >= BLOCK_LAYERS[usize::from(!is_dense)]
            || self.open_bound + bound > i32::MAX.into()
        {
            self.close(rows);
        }
        self.open.extend(postings.filter(|&(_, (_, factor))| factor != 0));
        self.open_layers += 1;
        self.open_bound += bound;
    }
}

pub struct DenseBatch {
    rows: usize,
    columns: usize,
    counts: Layers<CountPanel>,
    scores: Layers<ScorePanel>,
    /// The postings of counts, by the number of limbs by which their products are shifted, and then
    /// by whether their polynomials are long enough for blocks that fit the first cache.
    blocks: Vec<[Blocks; 2]>,
    score_postings: Vec<(u32, ScorePosting)>,
    posting_bytes: usize,
}

/// The whole number nearest to [`COUNT_SCALE`] times `count`, if that fits [`MOST_BITS`]. Adding
/// the constant leaves it in the low bits. A cast would saturate, and so not be a vector instruction.
fn scaled(count: f64) -> i64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    (COUNT_SCALE as f64 * count + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed()
}

fn pair_of<T: Copy + Default>(counts: &[T], pair: usize) -> [T; 2] {
    [counts[2 * pair], counts.get(2 * pair + 1).copied().unwrap_or_default()]
}

/// One limb of some numbers.
#[derive(Clone, Copy)]
struct Limb {
    position: usize,
    mask: i32,
    /// No number's limb is larger than this in size.
    bound: i64,
}

impl Limb {
    /// The limbs of numbers that are no larger than `bound` in size. The highest one has the sign.
    #[inline(always)]
    fn all(bound: i64) -> impl Iterator<Item = Self> {
        let rest =
            move |position: usize| (bound >> (LIMB_BITS * position)) + i64::from(position > 0);
        let highest = (0..).take_while(|&position| rest(position) > i16::MAX.into()).count();
        (0..highest + usize::from(bound > 0)).map(move |position| match position < highest {
            true => Self { position, mask: (1 << LIMB_BITS) - 1, bound: 1 << LIMB_BITS },
            false => Self { position, mask: u16::MAX.into(), bound: rest(position) },
        })
    }

    /// This limb of each of two numbers, in one word.
    #[inline(always)]
    fn packed(self, [low, high]: [i64; 2]) -> i32 {
        let shift = (LIMB_BITS * self.position) as u32;
        let of = |number: i64| number.cast_unsigned().wrapping_shr(shift) as i32 & self.mask;
        of(low) | of(high) << u16::BITS
    }
}

impl DenseBatch {
    /// The batch will be scattered once it takes about `bytes`.
    pub fn new([rows, columns]: [usize; 2], bytes: usize) -> Self {
        Self {
            rows,
            columns,
            counts: Layers::new(columns, bytes),
            scores: Layers::new(columns, bytes),
            blocks: Vec::new(),
            score_postings: Vec::new(),
            posting_bytes: 0,
        }
    }

    pub fn is_full(&self, bytes: usize) -> bool {
        let postings = self.posting_bytes + 2 * size_of_val(&self.score_postings[..]);
        self.counts.bytes() + self.scores.bytes() + postings >= bytes
            || self.scores.count >= MOST_SCORE_LAYERS
    }

    /// Adds a pivot's own terms and its sums, unless one of the sums is too large.
    #[inline(always)]
    pub fn try_add<E: Element>(&mut self, own: &Polynomials<E>, pivot: u32, sums: &[E]) -> bool {
        // The bitwise OR of some sizes is a bound on them, and is quicker to find than their maximum.
        let mut bounds = [0; MOST_PAIRS];
        for (pair, bound) in bounds[..E::COUNTS.div_ceil(2)].iter_mut().enumerate() {
            for sum in sums {
                let [one, other] = pair_of(sum.counts(), pair);
                *bound |= scaled(one.abs()) | scaled(other.abs());
            }
        }
        if bounds.iter().any(|&bound| bound >> MOST_BITS > 0) {
            return false;
        }
        for (pair, &bound) in bounds[..E::COUNTS.div_ceil(2)].iter().enumerate() {
            self.add_counts(own.get(pivot).1, sums, pair, bound);
        }
        for sign in 0..E::SCORES {
            self.add_scores(own.scored(pivot, sign), sums, sign);
        }
        true
    }

    /// Adds one pair of parts of the counts. None of those of the sums is larger than `bound`.
    #[inline(always)]
    fn add_counts<E: Element>(&mut self, own: &[Term<E>], sums: &[E], pair: usize, bound: i64) {
        let own_counts = own.iter().flat_map(|term| pair_of(term.counts(), pair));
        let own_bound = i64::from(own_counts.fold(0, |bound, count| bound | count.unsigned_abs()));
        let is_long = own.len() * BLOCK_LAYERS[0] >= POSTINGS_PER_ROW * self.rows;
        for limb in Limb::all(bound).filter(|_| own_bound > 0) {
            let layer = self.counts.push(
                sums,
                CountPanel([0; PANEL]),
                #[inline(always)]
                |panel, sums| {
                    for (word, sum) in panel.0.iter_mut().zip(sums) {
                        let [low, high] = pair_of(sum.counts(), pair);
                        *word = limb.packed([scaled(low), scaled(high)]);
                    }
                },
            );
            for own_limb in Limb::all(own_bound) {
                let posting = |term: &Term<E>| {
                    let factor = own_limb.packed(pair_of(term.counts(), pair).map(i64::from));
                    (term.hand, (layer, factor))
                };
                let shift = limb.position + own_limb.position;
                self.blocks.resize_with(self.blocks.len().max(shift + 1), Default::default);
                let blocks = &mut self.blocks[shift][usize::from(is_long)];
                blocks.push(self.rows, 2 * limb.bound * own_limb.bound, own.iter().map(posting));
                self.posting_bytes += own.len() * size_of::<CountPosting>();
            }
        }
    }

    #[inline(always)]
    fn add_scores<E: Element>(
        &mut self,
        own: impl Iterator<Item = (u32, Scored)>,
        sums: &[E],
        sign: usize,
    ) {
        let mut own = own.peekable();
        if own.peek().is_none() {
            return;
        }
        let easiest = [BackPointer::NONE; PANEL];
        let layer = self.scores.push(
            sums,
            ScorePanel { ease: [0.0; PANEL], keys: [0; PANEL], easiest },
            #[inline(always)]
            |panel, sums| {
                for (at, sum) in (0..PANEL).zip(sums) {
                    Scores { ease: panel.ease[at], key: panel.keys[at] } =
                        sum.scored()[sign].scores;
                    panel.easiest[at] = sum.scored()[sign].easiest;
                }
            },
        );
        self.score_postings.extend(own.map(|(row, factor)| (row, (layer, factor))));
    }

    /// Multiplies the batch out, adds each result to the cell of its `union`, and empties the batch.
    pub fn scatter(
        &mut self,
        context: &Context<'_>,
        union: Union,
        sink: &mut Sink<'_, '_>,
    ) -> Result<()> {
        self.blocks.iter_mut().flatten().for_each(|blocks| blocks.close(self.rows));
        let scores = Grouped::new(self.rows, self.score_postings.iter().copied());
        let mut is_used = vec![false; self.rows];
        let blocks = self.blocks.iter().flatten().flat_map(|blocks| &blocks.closed);
        let rows = blocks.flat_map(Grouped::ranges).chain(scores.ranges());
        rows.for_each(|(row, _)| is_used[row] = true);
        let used_rows = Vec::from_iter((0..self.rows).filter(|&row| is_used[row]));

        let mut results = vec![[0; PANEL]; self.rows];
        for panel in (0..self.columns.div_ceil(PANEL)).filter(|_| !used_rows.is_empty()) {
            context.cancel.check()?;
            let columns = panel * PANEL..self.columns.min((panel + 1) * PANEL);
            let mut unions = context.space.unions(union, columns);
            context.instructions.run(
                #[inline(always)]
                |instructions| {
                    self.multiply_counts(panel, &mut results, instructions);
                    let mut scored_rows = scores.groups().peekable();
                    for &row in &used_rows {
                        let cells = unions.row(row);
                        sink.add_counts(cells, &results[row]);
                        results[row] = [0; PANEL];
                        if let Some((_, postings)) = scored_rows.next_if(|scored| scored.0 == row) {
                            scatter_scores(postings, self.scores.of_panel(panel), cells, sink);
                        }
                    }
                },
            );
        }
        (self.counts.count, self.scores.count, self.posting_bytes) = (0, 0, 0);
        self.blocks.clear();
        self.score_postings.clear();
        Ok(())
    }

    /// Adds the products of one panel to the results of each row.
    #[inline(always)]
    fn multiply_counts(
        &self,
        panel: usize,
        results: &mut [[i64; PANEL]],
        instructions: Instructions,
    ) {
        let panels = self.counts.of_panel(panel);
        for (shift, blocks) in (0..u64::BITS).step_by(LIMB_BITS).zip(&self.blocks) {
            for (row, postings) in
                blocks.iter().flat_map(|blocks| &blocks.closed).flat_map(Grouped::groups)
            {
                let mut totals = [[0; PAIRS]; PANEL / PAIRS];
                for &(layer, factor) in postings {
                    let words = panels[layer as usize].0.as_chunks().0;
                    for (totals, pairs) in totals.iter_mut().zip(words) {
                        instructions.add_pair_products(totals, pairs, factor);
                    }
                }
                for (result, &total) in results[row].iter_mut().zip(totals.as_flattened()) {
                    *result = result.wrapping_add(i64::from(total).wrapping_shl(shift));
                }
            }
        }
    }
}

/// Multiplies the scores of one row by one panel, and adds the results to their `cells`.
#[inline(always)]
fn scatter_scores(
    postings: &[ScorePosting],
    panels: &[ScorePanel],
    cells: &[u32],
    sink: &mut Sink<'_, '_>,
) {
    const WIDTH: usize = SCORED_COLUMNS;
    for (piece, cells) in (0..PANEL / WIDTH).zip(cells.chunks(WIDTH)) {
        // Each column has its ease, its least key, and the position of the posting that gave that key.
        let (mut ease, mut keys, mut winners) =
            ([0.0; WIDTH], [Scores::ZERO.key; WIDTH], [0; WIDTH]);
        for (position, &(layer, Scored { scores: own, .. })) in postings.iter().enumerate() {
            let panel = &panels[layer as usize];
            let of_ease = &panel.ease.as_chunks::<WIDTH>().0[piece];
            let of_keys = &panel.keys.as_chunks::<WIDTH>().0[piece];
            for at in 0..WIDTH {
                let key = own.key.wrapping_add(of_keys[at]);
                ease[at] += own.ease * of_ease[at];
                winners[at] = if key < keys[at] { position } else { winners[at] };
                keys[at] = key.min(keys[at]);
            }
        }
        // The sink indexes a copy, so that the loop above can keep its own arrays in registers.
        let (ease, keys, winners) = std::hint::black_box((ease, keys, winners));
        let factors = |at: usize| {
            let (layer, own) = postings[winners[at]];
            [own.easiest, panels[layer as usize].easiest[piece * WIDTH + at]]
        };
        sink.add_scores::<WIDTH>(cells, |at| Scores { ease: ease[at], key: keys[at] }, factors);
    }
}
