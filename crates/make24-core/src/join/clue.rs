//! Which step of a cut gave a hand's easiest solution, so that [`trace`](super::trace) need not
//! search for it.
//!
//! **Invariant.** A clue changes no result. The tracer asserts that it has the right key, and
//! searches where there is none. So clues are not saved with the totals.

use super::link::Formula;
use super::probe::Meeting;

/// The bits of an entry's position. Tables of up to half a hand are far shorter.
const ENTRY_BITS: u32 = 24;
const FORMULA_BITS: u32 = 3;

/// From the highest bits: the number of the pairing from 1, the formula, and an entry of each table.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Clue(pub u64);

/// A clue, read.
pub(super) struct CutStep {
    /// The pairing's position among those of the combined part.
    pub pairing: usize,
    pub formula: Formula,
    pub entries: [usize; 2],
}

impl Clue {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn new(pairing: usize, Meeting { entries: [first, second], formula, .. }: Meeting) -> Self {
        let step = (pairing as u64).wrapping_add(1) << FORMULA_BITS | formula as u64;
        Self((step << ENTRY_BITS | first as u64) << ENTRY_BITS | second as u64)
    }

    pub fn step(self) -> Option<CutStep> {
        let field = |shift: u32, bits: u32| (self.0 >> shift) as usize % (1 << bits);
        Some(CutStep {
            pairing: (self.0 >> (2 * ENTRY_BITS + FORMULA_BITS)).checked_sub(1)? as usize,
            formula: Formula::ALL[field(2 * ENTRY_BITS, FORMULA_BITS)],
            entries: [field(ENTRY_BITS, ENTRY_BITS), field(0, ENTRY_BITS)],
        })
    }

    /// The clue's bits, as they travel in a vector lane. No arithmetic is done on them.
    #[inline(always)]
    pub fn to_lane(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline(always)]
    pub fn of_lane(lane: f64) -> Self {
        Self(lane.to_bits())
    }
}
