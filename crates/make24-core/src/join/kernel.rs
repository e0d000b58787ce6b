//! The inner loops of the join: one sparse matrix product, a block of rows at a time.
//!
//! *Probing* combines two small tables and adds each result's weight to its slot in the index.
//! *Spreading* then multiplies each slot that was hit by its postings. The loops run over
//! fixed-size arrays, so the compiler vectorises them for whichever instructions
//! [`dispatch`](super::dispatch) enables; no path fuses or reorders floating-point operations.

use super::index::{Index, Posting, hash};
use super::tables::{GROUP, Pairing};
use super::weight::{
    BEST, Direction, EASE, EXCESS, Formula, SCORED, SUM, Weight, links, merge, products,
};
use crate::{Rules, Steps};

/// Combined parts that are spread together, one to each vector lane. Neighbours in hand order
/// hit much the same values, so they share the reading of the postings.
pub(super) const BLOCK: usize = 8;
/// Pairs whose candidates are computed together.
const BATCH: usize = 256;

pub(super) type Lanes = [f64; BLOCK];

/// One weight for each combined part of a block.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block<const L: usize>([Lanes; L]);

impl<const L: usize> Block<L> {
    #[inline(always)]
    fn none() -> Self {
        Self(Weight::<L>::NONE.0.map(|lane| [lane; BLOCK]))
    }

    #[inline(always)]
    fn include(&mut self, column: usize, weight: Weight<L>) {
        for lane in 0..L {
            let cell = &mut self.0[lane][column % BLOCK];
            *cell = merge(lane, *cell, weight.0[lane]);
        }
    }
}

/// The block's results with each indexed sub-hand.
pub(super) struct Rows {
    pub counts: Vec<Aligned>,
    /// Empty without scores.
    pub ease: Vec<Aligned>,
    pub best: Vec<Aligned>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Aligned(pub Lanes);

/// One thread's working space for one pass.
pub(super) struct Kernel<'a, const L: usize> {
    rules: Rules,
    index: &'a Index<L>,
    /// What each indexed sub-hand weighs as the x of `0*x` or `0/x`; empty if none can be.
    absorbed: &'a [Posting<L>],
    /// For each slot of the index, its place in `hit`, or 0.
    places: Vec<u32>,
    /// Place 0 is for "any value".
    hit: Vec<Block<L>>,
    hit_slots: Vec<u32>,
    products: [[f64; BATCH]; 4],
    /// For each group of the batch, its entry of the outer table and its first of the inner.
    origins: [(u32, u32); BATCH / GROUP],
    pub rows: Rows,
}

impl<'a, const L: usize> Kernel<'a, L> {
    pub fn new(
        rules: Rules,
        index: &'a Index<L>,
        absorbed: &'a [Posting<L>],
        parts: usize,
    ) -> Self {
        let rows = |parts| vec![Aligned([0.0; BLOCK]); parts];
        let scored = if L == SCORED { parts } else { 0 };
        Self {
            rules,
            index,
            absorbed,
            places: vec![0; index.slots()],
            hit: Vec::new(),
            hit_slots: Vec::new(),
            products: [[0.0; BATCH]; 4],
            origins: [(0, 0); BATCH / GROUP],
            rows: Rows { counts: rows(parts), ease: rows(scored), best: rows(scored) },
        }
    }

    /// Fills `rows` from the pairings of a block, each with the column of its combined part.
    #[inline(always)]
    pub fn multiply(&mut self, pairings: &[(usize, Pairing<'_, L>)]) {
        self.hit.clear();
        self.hit.push(Block::none());
        for (column, pairing) in pairings {
            if let (Some(context), Some(zero)) = (pairing.first.zero(), pairing.second.zero())
                && pairing.direction == Direction::Down
                && self.rules.steps != Steps::Positive
            {
                self.hit[0].include(*column, context.beside_zero(zero, pairing.share));
            }
            if !self.index.is_empty() {
                self.probe(*column, pairing);
            }
        }
        self.rows.counts.fill(Aligned([0.0; BLOCK]));
        self.rows.ease.fill(Aligned([0.0; BLOCK]));
        self.rows.best.fill(Aligned([f64::INFINITY; BLOCK]));
        spread(&self.hit[0], self.absorbed, &mut self.rows);
        for (slot, block) in self.hit_slots.drain(..).zip(&self.hit[1..]) {
            self.places[slot as usize] = 0;
            spread(block, self.index.postings(slot as usize), &mut self.rows);
        }
    }

    #[inline(always)]
    fn probe(&mut self, column: usize, pairing: &Pairing<'_, L>) {
        let swapped = pairing.first.entries.len() > pairing.second.entries.len();
        let (outer, inner) =
            if swapped { (pairing.second, pairing.first) } else { (pairing.first, pairing.second) };
        let (mut i, mut group) = (0, 0);
        while i < outer.entries.len() {
            let mut filled = 0;
            while filled < BATCH / GROUP && i < outer.entries.len() {
                let (x, [numerators, denominators]) = (outer.fraction(i), &inner.groups[group]);
                let mut made = [[0.0; GROUP]; 4];
                for k in 0..GROUP {
                    [made[0][k], made[1][k], made[2][k], made[3][k]] =
                        products(x, (numerators[k], denominators[k]));
                }
                let order = if swapped { [1, 0, 2, 3] } else { [0, 1, 2, 3] };
                for (row, made) in order.into_iter().zip(made) {
                    self.products[row].as_chunks_mut::<GROUP>().0[filled] = made;
                }
                self.origins[filled] = (i as u32, (group * GROUP) as u32);
                (filled, group) = (filled + 1, group + 1);
                if group == inner.groups.len() {
                    (i, group) = (i + 1, 0);
                }
            }
            // Spelt out, so that each call is compiled with its formula and direction known.
            macro_rules! look_up {
                ($direction:ident: $($formula:ident)*) => {{
                    $(self.look_up(Direction::$direction, Formula::$formula, filled * GROUP, swapped, column, pairing);)*
                }};
            }
            match pairing.direction {
                Direction::Up => look_up!(Up: Plus Gap Times Over Under),
                Direction::Down => look_up!(Down: Plus Gap Times Over Under),
            }
        }
    }

    /// Divides, hashes and filters a batch without a branch, then follows up the survivors.
    #[inline(always)]
    fn look_up(
        &mut self,
        direction: Direction,
        formula: Formula,
        count: usize,
        swapped: bool,
        column: usize,
        pairing: &Pairing<'_, L>,
    ) {
        let (count, index) = (count.min(BATCH), self.index);
        let (mut values, mut hashes, mut passed) = ([0.0; BATCH], [0; BATCH], [0u8; BATCH]);
        let [p, q, numerators, denominators] = &self.products;
        for k in 0..count {
            let (numerator, denominator) =
                formula.fraction([p[k], q[k], numerators[k], denominators[k]]);
            values[k] = numerator / denominator;
            hashes[k] = hash(values[k].to_bits());
        }
        let mut survivors = 0usize;
        for (k, &hash) in hashes[..count].iter().enumerate() {
            passed[survivors % BATCH] = k as u8;
            survivors = survivors.wrapping_add(index.may_have(hash));
        }
        for k in passed[..survivors].iter().map(|&k| usize::from(k)) {
            let Some(slot) = index.find(values[k].to_bits(), hashes[k]) else { continue };
            if self.places[slot] == 0 {
                self.places[slot] = self.hit.len() as u32;
                self.hit.push(Block::none());
                self.hit_slots.push(slot as u32);
            }
            let block = &mut self.hit[self.places[slot] as usize];
            let (outer, inner) = self.origins[k / GROUP];
            let (outer, inner) = (outer as usize, inner as usize + k % GROUP);
            let (i, j) = if swapped { (inner, outer) } else { (outer, inner) };
            let ((a, first), (b, second)) = (pairing.first.entries[i], pairing.second.entries[j]);
            let rules = &self.rules;
            links(
                rules,
                direction,
                formula,
                [a, b, values[k]],
                #[inline(always)]
                |link| {
                    block.include(
                        column,
                        first.across(second, link, direction, rules, pairing.share),
                    );
                },
            );
        }
    }
}

#[inline(always)]
fn spread<const L: usize>(block: &Block<L>, postings: &[Posting<L>], rows: &mut Rows) {
    let lane = |lane: usize| block.0.get(lane).copied().unwrap_or_default();
    let (sum, excess, ease, best) = (lane(SUM), lane(EXCESS), lane(EASE), lane(BEST));
    let (counts, eases, bests) = (&mut rows.counts[..], &mut rows.ease[..], &mut rows.best[..]);
    for posting in postings {
        let (part, weight) = (posting.part as usize, posting.weight.lanes());
        let row = &mut counts[part].0;
        *row =
            std::array::from_fn(|k| row[k] + (sum[k] * weight[SUM] + excess[k] * weight[EXCESS]));
        if L == SCORED {
            let row = &mut eases[part].0;
            *row = std::array::from_fn(|k| row[k] + ease[k] * weight[EASE]);
            let row = &mut bests[part].0;
            *row = std::array::from_fn(|k| merge(BEST, best[k] + weight[BEST], row[k]));
        }
    }
}
