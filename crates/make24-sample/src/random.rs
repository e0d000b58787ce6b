//! The random numbers of a sample. They are SplitMix64 (Steele, Lea and Flood, 2014), written out
//! here because a seed must give the same rows in every release, which no library promises of its
//! ranges and shuffles.

const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

/// What a sequence is for. The numbers never change.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Draws = 1,
    Race = 2,
    RowOrder = 3,
    Turns = 4,
    Sides = 5,
    TargetOrder = 6,
}

/// A sequence, which branches into others. Each draw has a branch of its own, so any thread can
/// make any draw.
#[derive(Clone, Copy)]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn branch(mut self, number: u64) -> Self {
        Self(Self(self.word() ^ number).word())
    }

    pub fn for_purpose(self, purpose: Purpose) -> Self {
        self.branch(purpose as u64)
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// A number from 0 up to, but not including, 1.
    pub fn uniform(&mut self) -> f64 {
        (self.word() >> (u64::BITS - f64::MANTISSA_DIGITS)) as f64
            / (1u64 << f64::MANTISSA_DIGITS) as f64
    }

    /// Each number's chance is within 2^-64 of the others'.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> u64::BITS) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}
