//! `difficulty`: how hard practised players find a hand.

use smallvec::SmallVec;

use super::step_cost::{Key, doublings};
use super::weights::FITTED;
use crate::Card;
use crate::number::{Exact, Number};

/// The terms of `difficulty` that depend on the cards alone.
pub(crate) struct HandTerms([f64; 4]);

impl HandTerms {
    pub fn of(cards: &[impl Card]) -> Self {
        let (w, mut cards) = (&FITTED.hand, SmallVec::<[_; 12]>::from_slice(cards));
        cards.sort_unstable();
        let runs = || cards.chunk_by(PartialEq::eq);
        let ones = cards.iter().filter(|card| card.natural() == Some(1)).count();
        let swaps: f64 = runs().flat_map(|run| 2..=run.len()).map(|k| (k as f64).ln()).sum();
        let total = cards.iter().map(|card| Exact::given(card.value()).approx().abs()).sum();
        Self([
            w.ones * ones as f64,
            w.repeats * (cards.len() - runs().count()) as f64,
            w.swaps * swaps,
            w.total * doublings(total),
        ])
    }

    /// The soft minimum of the solutions' costs, plus these. `ease` is the sum of exp(-cost) over
    /// the written solutions, and `easiest` the least key among them.
    pub fn difficulty(&self, ease: f64, easiest: Key) -> f64 {
        // The soft minimum is never above the minimum, which stands in should `ease` underflow.
        self.0.iter().fold((-ease.ln()).min(easiest.cost()), |sum, term| sum + term)
    }
}
