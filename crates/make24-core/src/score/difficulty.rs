//! `difficulty`: how hard practised players and language models find a puzzle.

use std::borrow::Cow;

use super::step_cost::{Key, doublings};
use super::weights::{FITTED, TIMES_TABLE};
use crate::Card;
use crate::number::{Exact, Number};

/// The terms of `difficulty` that depend on the cards alone.
pub(crate) struct HandTerms([f64; 4]);

impl HandTerms {
    pub fn of(cards: &[impl Card]) -> Self {
        let (w, mut cards) = (&FITTED.hand, Cow::from(cards));
        if !cards.is_sorted() {
            cards.to_mut().sort_unstable();
        }
        let values = 1 + cards.windows(2).filter(|pair| pair[0] != pair[1]).count();
        let ones = cards.iter().filter(|card| card.natural() == Some(1)).count();
        let total: f64 = cards.iter().map(|card| Exact::given(card.value()).approx().abs()).sum();
        Self([
            w.cards * cards.len() as f64,
            w.ones * ones as f64,
            w.repeats * (cards.len() - values) as f64,
            w.mean_card * doublings((total / cards.len() as f64).min(TIMES_TABLE)),
        ])
    }

    /// The soft minimum of the solutions' costs, plus these. `ease` is the sum of exp(-cost) over
    /// the written solutions, and `easiest` the least key among them.
    pub fn difficulty(&self, ease: f64, easiest: Key) -> f64 {
        // The soft minimum is never above the minimum, which stands in should `ease` underflow.
        self.0.iter().fold((-ease.ln()).min(easiest.cost()), |sum, term| sum + term)
    }
}
