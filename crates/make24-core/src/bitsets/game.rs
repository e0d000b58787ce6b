//! What the bitsets know of one game.

use super::values::Ratio;
use crate::bloom::{BloomFilter, hash};
use crate::{Magnitude, Multisets, Rational, Steps};

/// With more pairs of a card and a target, a filter would not fit the processor's cache.
pub const MOST_FILTERED_PAIRS: usize = 1 << 20;
/// A filter is sized for at least this many, which costs next to nothing.
const LEAST_FILTERED_PAIRS: usize = 1 << 12;
/// A larger hand's near values are too many to list.
const MOST_FILTERED_CARDS: usize = 5;

pub struct BitsGame {
    pub hands: Multisets,
    pub cards: usize,
    pub steps: Steps,
    pub use_all: bool,
    /// The targets, which ascend.
    pub targets: Vec<i64>,
    /// The highest card above the highest target. Nothing larger is one card's sum from a target.
    pub top: usize,
    /// Passes each value that one more card can turn into a target by a product or a quotient. A false
    /// hit costs only time.
    pub near_filter: Option<BloomFilter>,
}

impl BitsGame {
    pub fn new(
        hands: Multisets,
        cards: usize,
        steps: Steps,
        use_all: bool,
        targets: Vec<i64>,
    ) -> Self {
        let top = (highest_magnitude(&targets) + hands.deck().highest(1)[0]) as usize;
        let values = hands.deck().values();
        let pairs = values.len() * targets.len();
        // That is the width in which near values keep their numerators and denominators.
        let fit_32_bits = || {
            let highest = hands.deck().highest(cards - 1);
            Magnitude::bound(highest.iter().map(|card| card.magnitude())) <= i32::MAX as _
        };
        let has_filter = steps == Steps::Any
            && cards <= MOST_FILTERED_CARDS
            && pairs <= MOST_FILTERED_PAIRS
            && fit_32_bits();
        let near_filter = has_filter.then(|| {
            let factors = |target: &i64, &card: &u64| {
                let [t, c] = [target.unsigned_abs(), card].map(|whole| Ratio::whole(whole as f64));
                [t.times(c), t.over(c), c.over(t)].map(|value| hash(value.key().to_bits()))
            };
            let hashes = targets.iter().flat_map(|t| values.iter().flat_map(|c| factors(t, c)));
            BloomFilter::new(pairs.max(LEAST_FILTERED_PAIRS), hashes)
        });
        Self { hands, cards, steps, use_all, targets, top, near_filter }
    }
}

/// The magnitude of the target that is furthest from zero.
pub fn highest_magnitude(targets: &[i64]) -> u64 {
    targets[0].unsigned_abs().max(targets[targets.len() - 1].unsigned_abs())
}
