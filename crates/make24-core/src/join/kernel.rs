//! The inner loops of the join: one sparse matrix product, a block of rows at a time.
//!
//! *Probing* combines two small tables and adds each result's weight to its slot in the index.
//! *Spreading* then multiplies each slot that was hit by its postings. The loops run over
//! fixed-size arrays, so the compiler vectorises them for whichever instructions
//! [`dispatch`](super::dispatch) enables; no path fuses or reorders floating-point operations.

use std::ops::Range;

use super::dispatch::prefetch_at;
use super::index::{Index, Posting, hash};
use super::tables::{GROUP, Pairing};
use super::weight::{
    BEST, Bilinear, Direction, EASE, EXCESS, Formula, SCORED, SUM, Weight, links, merge, products,
};
use crate::{Rules, Steps};

/// Combined parts that are spread together, one to each vector lane. Neighbours in hand order
/// hit much the same values, so they share the reading of the postings.
pub(super) const BLOCK: usize = 8;
/// Pairs whose candidates are computed together.
const BATCH: usize = 256;
/// How many places ahead the postings are fetched.
const LOOKAHEAD: usize = 6;

/// One number for each combined part of a block.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Lanes(pub [f64; BLOCK]);

/// The block's results with each indexed sub-hand. Without scores only `counts` has any.
pub(super) struct Rows {
    pub counts: Vec<Lanes>,
    pub ease: Vec<Lanes>,
    pub best: Vec<Lanes>,
}

/// The weight that a block has put on each slot of the index, in the order first hit.
struct Hits<const L: usize> {
    /// For each slot its place, or 0. Place 0 stands for "any value".
    places: Vec<u32>,
    used: u32,
    /// By place.
    slots: Vec<u32>,
    /// By combined part, then place.
    weights: [Vec<Weight<L>>; BLOCK],
}

impl<const L: usize> Hits<L> {
    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        if self.slots.len() <= self.used as usize + more {
            let room = self.used as usize + more + 16 * BATCH;
            self.slots.resize(room, 0);
            self.weights.iter_mut().for_each(|weights| weights.resize(room, Weight::NONE));
        }
    }

    /// Empties a place, and returns its weights by lane.
    #[inline(always)]
    fn take(&mut self, place: usize) -> [[f64; BLOCK]; SCORED] {
        let mut block = [[0.0; BLOCK]; SCORED];
        for (column, weights) in self.weights.iter_mut().enumerate() {
            let weight = std::mem::replace(&mut weights[place], Weight::NONE);
            for (lane, number) in block.iter_mut().zip(weight.0) {
                lane[column] = number;
            }
        }
        block
    }

    /// The place of a slot, which is new for about one hit in ten.
    #[inline(always)]
    fn place(&mut self, slot: usize) -> u32 {
        if self.places[slot] == 0 {
            (self.places[slot], self.slots[self.used as usize]) = (self.used, slot as u32);
            self.used += 1;
        }
        self.places[slot]
    }
}

/// Pairs of entries, neither of them zero, laid out for vector arithmetic.
#[repr(align(64))]
struct Batch {
    /// The [`products`] of the two fractions.
    fractions: [[f64; BATCH]; 4],
    /// The same products of the two pairs (sum, excess).
    counts: [[f64; BATCH]; 4],
    /// For each group, its entry of the shorter table and its first entry of the longer.
    origins: [(u32, u32); BATCH / GROUP],
    length: usize,
    /// The first table is the longer.
    swapped: bool,
}

/// One thread's working space for one pass.
pub(super) struct Kernel<'a, const L: usize> {
    rules: Rules,
    index: &'a Index,
    /// What each indexed sub-hand weighs as the x of `0*x` or `0/x`; empty if none can be.
    absorbed: &'a [Weight<L>],
    /// By [`Pairing::kind`], then formula.
    forms: [[Bilinear; 5]; 4],
    batch: Box<Batch>,
    hits: Hits<L>,
    spans: Vec<Range<u32>>,
    pub rows: Rows,
}

impl<'a, const L: usize> Kernel<'a, L> {
    pub fn new(rules: Rules, index: &'a Index, absorbed: &'a [Weight<L>], parts: usize) -> Self {
        let rows = |parts| vec![Lanes([0.0; BLOCK]); parts];
        let scored = if L == SCORED { parts } else { 0 };
        let kinds = [
            (Direction::Up, false),
            (Direction::Up, true),
            (Direction::Down, false),
            (Direction::Down, true),
        ];
        let (arrays, origins) = ([[0.0; BATCH]; 4], [(0, 0); BATCH / GROUP]);
        Self {
            rules,
            index,
            absorbed,
            forms: kinds.map(|(direction, twice)| {
                Formula::ALL.map(|formula| Bilinear::of(&rules, direction, twice, formula))
            }),
            batch: Box::new(Batch {
                fractions: arrays,
                counts: arrays,
                origins,
                length: 0,
                swapped: false,
            }),
            hits: Hits {
                places: vec![0; index.slots()],
                used: 1,
                slots: vec![0],
                weights: std::array::from_fn(|_| vec![Weight::NONE]),
            },
            spans: Vec::new(),
            rows: Rows { counts: rows(parts), ease: rows(scored), best: rows(scored) },
        }
    }

    /// Fills `rows` from the pairings of a block, each with the column of its combined part.
    #[inline(always)]
    pub fn multiply(&mut self, pairings: &[(usize, Pairing<'_, L>)]) {
        for (column, pairing) in pairings {
            self.probe_zeros(*column, pairing);
            if !self.index.is_empty() {
                self.probe(*column, pairing);
            }
        }
        self.spread();
    }

    /// Zero has rules of its own, so its few pairs take the plain path.
    fn probe_zeros(&mut self, column: usize, pairing: &Pairing<'_, L>) {
        let (first, second) = (pairing.first.zero(), pairing.second.zero());
        if let (Some(context), Some(zero), Direction::Down) = (first, second, pairing.direction)
            && self.rules.steps != Steps::Positive
        {
            self.hits.weights[column][0].include(context.beside_zero(zero, pairing.share()));
        }
        let (firsts, seconds) = (0..pairing.first.entries.len(), 0..pairing.second.entries.len());
        let across = seconds.filter(|_| first.is_some()).map(|j| (0, j));
        let along = firsts.skip(first.iter().len()).filter(|_| second.is_some()).map(|i| (i, 0));
        let (rules, index) = (&self.rules, self.index);
        for (i, j) in across.chain(along).filter(|_| !index.is_empty()) {
            self.hits.reserve(2 * Formula::ALL.len());
            pairing.steps(rules, i, j, |link, _, value| {
                if let Some(slot) = index.finder().find(value.to_bits(), hash(value.to_bits())) {
                    let (place, share) =
                        (self.hits.place(slot), link.share(pairing.direction, pairing.twice));
                    self.hits.weights[column][place as usize]
                        .include(pairing.weight(rules, i, j, link, share));
                }
            });
        }
    }

    #[inline(always)]
    fn probe(&mut self, column: usize, pairing: &Pairing<'_, L>) {
        let swapped = pairing.first.entries.len() > pairing.second.entries.len();
        let (outer, inner) =
            if swapped { (pairing.second, pairing.first) } else { (pairing.first, pairing.second) };
        // Exchanging the tables exchanges the two cross products.
        let order = if swapped { [1, 0, 2, 3] } else { [0, 1, 2, 3] };
        let (mut i, mut group) = (outer.zero().iter().len(), 0);
        while i < outer.entries.len() {
            let (batch, mut filled) = (&mut *self.batch, 0);
            while filled < BATCH / GROUP && i < outer.entries.len() {
                let (fraction, weight) = (outer.fraction(i), outer.entries[i].1.0);
                let count = (inner.groups.len() - group).min(BATCH / GROUP - filled);
                for (at, [numerators, denominators, sums, excesses]) in
                    inner.groups[group..group + count].iter().enumerate()
                {
                    let place = filled.wrapping_add(at) % (BATCH / GROUP);
                    store(&mut batch.fractions, order, place, fraction, [numerators, denominators]);
                    store(
                        &mut batch.counts,
                        order,
                        place,
                        (weight[SUM], weight[EXCESS]),
                        [sums, excesses],
                    );
                    batch.origins[place] =
                        (i as u32, group.wrapping_add(at).wrapping_mul(GROUP) as u32);
                }
                (filled, group) = (filled + count, group + count);
                if group == inner.groups.len() {
                    (i, group) = (i + 1, 0);
                }
            }
            (batch.length, batch.swapped) = (filled * GROUP, swapped);
            self.hits.reserve(Formula::ALL.len() * BATCH);
            // Spelt out, so that each call is compiled with its formula known.
            self.look_up(Formula::Plus, column, pairing);
            self.look_up(Formula::Gap, column, pairing);
            self.look_up(Formula::Times, column, pairing);
            self.look_up(Formula::Over, column, pairing);
            self.look_up(Formula::Under, column, pairing);
        }
    }

    /// Divides, weighs, hashes and filters a batch without a branch. Nearly all that pass are hits.
    #[inline(always)]
    fn look_up(&mut self, formula: Formula, column: usize, pairing: &Pairing<'_, L>) {
        let form = self.forms[pairing.kind()][formula as usize];
        if !form.exists {
            return;
        }
        let (batch, index, rules) = (&*self.batch, self.index, &self.rules);
        let (mut values, mut sums, mut excesses) = ([0.0; BATCH], [0.0; BATCH], [0.0; BATCH]);
        let (mut hashes, length) = ([0; BATCH], batch.length.min(BATCH));
        for k in 0..length {
            let fractions: [f64; 4] = std::array::from_fn(|row| batch.fractions[row][k]);
            let (numerator, denominator) = formula.fraction(fractions);
            values[k] = numerator / denominator;
            hashes[k] = hash(values[k].to_bits());
            let falling = formula != Formula::Gap || fractions[0] > fractions[1];
            [sums[k], excesses[k]] =
                form.apply(falling, std::array::from_fn(|row| batch.counts[row][k]));
        }

        // Finding places and adding to them are separate loops, so that no load has to wait for
        // the address of a store that itself waits on the cache.
        let (finder, mut found, mut count) = (index.finder(), [(0u32, 0u8); BATCH], 0usize);
        for (start, hashes) in (0..).step_by(64).zip(hashes[..length].chunks(64)) {
            let mut passed = index.filter(hashes);
            while passed != 0 {
                let bit = passed.trailing_zeros() as usize;
                let k = (start | bit) % BATCH;
                passed &= passed.wrapping_sub(1);
                if let Some(slot) = finder.find(values[k].to_bits(), hashes[bit]) {
                    found[count % BATCH] = (self.hits.place(slot), k as u8);
                    count = count.wrapping_add(1);
                }
            }
        }
        let (weights, found) = (&mut self.hits.weights[column][..], &found[..count]);
        for &(place, _) in found {
            prefetch_at(weights, place as usize);
        }
        for &(place, k) in found {
            let (weight, k) = (&mut weights[place as usize], usize::from(k));
            if L != SCORED && (formula != Formula::Gap || values[k] != 0.0) {
                weight.include(Weight::new([sums[k], excesses[k], 0.0, 0.0]));
                continue;
            }
            // A cost depends on the values, and two equal values are linked in two ways.
            let (outer, inner) = batch.origins[k / GROUP];
            let (outer, inner) = (outer as usize, inner as usize + k % GROUP);
            let (i, j) = if batch.swapped { (inner, outer) } else { (outer, inner) };
            let known = [pairing.first.entries[i].0, pairing.second.entries[j].0, values[k]];
            links(
                rules,
                pairing.direction,
                formula,
                known,
                #[inline(always)]
                |link| {
                    weight.include(pairing.weight(
                        rules,
                        i,
                        j,
                        link,
                        link.share(pairing.direction, pairing.twice),
                    ));
                },
            );
        }
    }

    #[inline(always)]
    fn spread(&mut self) {
        let Self { hits, rows, spans, index, absorbed, .. } = self;
        rows.counts.fill(Lanes([0.0; BLOCK]));
        rows.ease.fill(Lanes([0.0; BLOCK]));
        rows.best.fill(Lanes([f64::INFINITY; BLOCK]));
        let mut rows = [&mut rows.counts[..], &mut rows.ease[..], &mut rows.best[..]];

        let any = hits.take(0);
        if any[SUM] != [0.0; BLOCK] {
            absorbed
                .iter()
                .enumerate()
                .for_each(|(part, weight)| add::<L>(&mut rows, &any, part, weight.lanes()));
        }
        // Finding all the spans first lets their cache misses overlap.
        spans.clear();
        for &slot in &hits.slots[1..hits.used as usize] {
            hits.places[slot as usize] = 0;
            spans.push(index.span(slot as usize));
        }
        for (at, span) in spans.iter().enumerate() {
            if let Some(ahead) = spans.get(at + LOOKAHEAD) {
                ahead
                    .clone()
                    .step_by(5)
                    .take(8)
                    .for_each(|posting| prefetch_at(&index.postings, posting as usize));
            }
            let (block, span) = (hits.take(at + 1), span.start as usize..span.end as usize);
            let scores = if L == SCORED { &index.scores[span.clone()] } else { &[] };
            let lanes = |k: usize, posting: Posting| {
                let [ease, best] = if L == SCORED { scores[k] } else { [0.0; 2] };
                [posting.sum.into(), posting.excess.into(), ease, best]
            };
            // Four postings are read before any of their rows is written, so that they overlap.
            let (fours, rest) = index.postings[span].as_chunks::<4>();
            for (start, &four) in (0..).step_by(4).zip(fours) {
                let weights: [_; 4] = std::array::from_fn(|k| lanes(start + k, four[k]));
                for (posting, weight) in four.into_iter().zip(weights) {
                    add::<L>(&mut rows, &block, posting.part as usize, weight);
                }
            }
            for (k, &posting) in (4 * fours.len()..).zip(rest) {
                add::<L>(&mut rows, &block, posting.part as usize, lanes(k, posting));
            }
        }
        hits.used = 1;
    }
}

/// Writes the [`products`] of `one` with each of a group to their rows.
#[inline(always)]
fn store(
    rows: &mut [[f64; BATCH]; 4],
    order: [usize; 4],
    place: usize,
    one: (f64, f64),
    group: [&[f64; GROUP]; 2],
) {
    let made: [[f64; 4]; GROUP] =
        std::array::from_fn(|k| products(one, (group[0][k], group[1][k])));
    for (product, row) in order.into_iter().enumerate() {
        rows[row % 4].as_chunks_mut::<GROUP>().0[place] = std::array::from_fn(|k| made[k][product]);
    }
}

/// Multiplies a block's weights on one value by one sub-hand's, into that sub-hand's row.
#[inline(always)]
fn add<const L: usize>(
    [counts, eases, bests]: &mut [&mut [Lanes]; 3],
    block: &[[f64; BLOCK]; SCORED],
    part: usize,
    weight: [f64; SCORED],
) {
    let row = &mut counts[part].0;
    *row = std::array::from_fn(|k| {
        row[k] + (block[SUM][k] * weight[SUM] + block[EXCESS][k] * weight[EXCESS])
    });
    if L == SCORED {
        let row = &mut eases[part].0;
        *row = std::array::from_fn(|k| row[k] + block[EASE][k] * weight[EASE]);
        let row = &mut bests[part].0;
        *row = std::array::from_fn(|k| merge(BEST, block[BEST][k] + weight[BEST], row[k]));
    }
}
