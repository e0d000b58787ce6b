//! The two sides of a block's sparse product: its weight on each value, and its result with each
//! indexed sub-hand.

use super::weight::{Scoring, Weight, least};

/// Combined parts that are spread together, one to each vector lane. Neighbours in hand order
/// hit much the same values, so they share the reading of the postings.
pub(super) const BLOCK: usize = 8;
/// Places that are added at once when they run out.
const SPARE_PLACES: usize = 4_096;

/// One number for each combined part of a block.
#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub(super) struct Lanes(pub [f64; BLOCK]);

impl Lanes {
    pub const ZEROS: Self = Self([0.0; BLOCK]);
}

/// A block's weights on one value, field by field.
pub(super) struct BlockWeight {
    pub sum: Lanes,
    excess: Lanes,
    ease: Lanes,
    best: Lanes,
}

/// The weight that a block has put on each slot of the index. Few slots are hit, so each gets a
/// *place* in short lists, in the order first hit.
pub(super) struct Hits<S> {
    /// For each slot its place, or `UNPLACED`.
    places: Vec<u32>,
    /// The next free place.
    used: u32,
    /// The slot of each place.
    slots: Vec<u32>,
    /// By lane, then place.
    pub weights: [Vec<Weight<S>>; BLOCK],
}

impl<S: Scoring> Hits<S> {
    /// The place of "any value", which is what `0*x` asks of x. No slot has it.
    pub const ANY_VALUE: usize = 0;
    pub const FIRST_PLACE: usize = 1;
    const UNPLACED: u32 = Self::ANY_VALUE as u32;

    pub fn new(slots: usize) -> Self {
        Self {
            places: vec![Self::UNPLACED; slots],
            used: Self::FIRST_PLACE as u32,
            slots: vec![0; Self::FIRST_PLACE],
            weights: std::array::from_fn(|_| vec![Weight::NONE; Self::FIRST_PLACE]),
        }
    }

    /// Makes sure that `more` slots can be placed.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize) {
        if self.slots.len() <= self.used as usize + more {
            let room = self.used as usize + more + SPARE_PLACES;
            self.slots.resize(room, 0);
            self.weights.iter_mut().for_each(|weights| weights.resize(room, Weight::NONE));
        }
    }

    /// The place of a slot, which is new for about one hit in ten.
    #[inline(always)]
    pub fn place(&mut self, slot: usize) -> u32 {
        if self.places[slot] == Self::UNPLACED {
            self.places[slot] = self.used;
            self.slots[self.used as usize] = slot as u32;
            self.used += 1;
        }
        self.places[slot]
    }

    /// Visits the slots that were hit, from the first place on, and frees their places.
    #[inline(always)]
    pub fn drain_slots(&mut self, mut visit: impl FnMut(usize)) {
        for &slot in &self.slots[Self::FIRST_PLACE..self.used as usize] {
            self.places[slot as usize] = Self::UNPLACED;
            visit(slot as usize);
        }
        self.used = Self::FIRST_PLACE as u32;
    }

    /// Empties a place, and returns what was there.
    #[inline(always)]
    pub fn take(&mut self, place: usize) -> BlockWeight {
        let zeros = Lanes::ZEROS;
        let mut block = BlockWeight { sum: zeros, excess: zeros, ease: zeros, best: zeros };
        for (lane, weights) in self.weights.iter_mut().enumerate() {
            let Weight { counts, scores } = std::mem::replace(&mut weights[place], Weight::NONE);
            block.sum.0[lane] = counts.sum;
            block.excess.0[lane] = counts.excess;
            if S::ON {
                block.ease.0[lane] = scores.get().ease;
                block.best.0[lane] = scores.get().best;
            }
        }
        block
    }
}

/// The block's results, with a row for each indexed sub-hand. Without scores only `counts` has any.
pub(super) struct Results {
    pub counts: Vec<Lanes>,
    pub ease: Vec<Lanes>,
    pub best: Vec<Lanes>,
}

impl Results {
    pub fn new<S: Scoring>(parts: usize) -> Self {
        let scored = if S::ON { parts } else { 0 };
        let rows = |count| vec![Lanes::ZEROS; count];
        Self { counts: rows(parts), ease: rows(scored), best: rows(scored) }
    }

    /// The bytes of one row.
    pub fn row_bytes(scored: bool) -> usize {
        size_of::<Lanes>() * if scored { 3 } else { 1 }
    }

    /// Empties the rows, and lends them as slices, whose bounds stay in registers.
    #[inline(always)]
    pub fn cleared(&mut self) -> ResultRows<'_> {
        self.counts.fill(Lanes::ZEROS);
        self.ease.fill(Lanes::ZEROS);
        self.best.fill(Lanes([f64::INFINITY; BLOCK]));
        ResultRows { counts: &mut self.counts, ease: &mut self.ease, best: &mut self.best }
    }
}

pub(super) struct ResultRows<'r> {
    counts: &'r mut [Lanes],
    ease: &'r mut [Lanes],
    best: &'r mut [Lanes],
}

impl ResultRows<'_> {
    /// Multiplies a block's weights on one value by one sub-hand's, into that sub-hand's row.
    #[inline(always)]
    pub fn add<S: Scoring>(&mut self, block: &BlockWeight, part: usize, weight: Weight<S>) {
        let (counts, scores) = (weight.counts, weight.scores.get());
        let row = &mut self.counts[part].0;
        *row = std::array::from_fn(|k| {
            row[k] + (block.sum.0[k] * counts.sum + block.excess.0[k] * counts.excess)
        });
        if S::ON {
            let row = &mut self.ease[part].0;
            *row = std::array::from_fn(|k| row[k] + block.ease.0[k] * scores.ease);
            let row = &mut self.best[part].0;
            *row = std::array::from_fn(|k| least(block.best.0[k] + scores.best, row[k]));
        }
    }
}
