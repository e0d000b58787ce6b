//! How many rows the plain enumerator can recount in a few seconds.

use make24_core::Estimate;

use crate::{Column, Columns, Game};

// In the enumerator's steps, each one operator on two `BigRational`s. Fitted to four to eight cards.
const SAMPLE_STEPS: f64 = 3e7;
const STEP_SECONDS: f64 = 150e-9;
/// One row is worth a longer wait than a few seconds, but not an endless one.
const ONE_ROW_STEPS: f64 = 10.0 * SAMPLE_STEPS;
/// Up to this many cards, and with extra operators, it lists every value of a hand.
const TABLED_CARDS: usize = 4;
const STEPS_PER_PAIR: f64 = 12.0;
/// Otherwise it works down from the target, and lists only what a zero absorbs.
const STEPS_PER_QUERY: f64 = 50.0;
const STEPS_PER_ABSORBED_VALUE: f64 = 200.0;
/// Listing and simplifying every expression, against counting them.
const LISTING_SLOWNESS: f64 = 4.0;
const MAX_SAMPLE: usize = 2_000;
/// Larger hands are hopeless anyway.
const MAX_CARDS: usize = 12;

/// The plan for `verify`'s sample.
pub struct Recount {
    /// Rows of each kind, solvable and not, unless the user says.
    pub default_rows: usize,
    /// On one thread.
    pub seconds_per_row: f64,
}

impl Recount {
    /// For a census of `game` with these columns.
    pub fn plan(game: &Game, columns: Columns) -> Self {
        let cards = game.deck.most_varied(game.cards.min(MAX_CARDS));
        let sizes = Estimate::typical(&game.rules, &cards, true);
        let steps = if cards.len() <= TABLED_CARDS || game.rules.ops.has_extra() {
            STEPS_PER_PAIR * sizes.pairs(cards.len())
        } else {
            STEPS_PER_QUERY * sizes.query(TABLED_CARDS)
                + STEPS_PER_ABSORBED_VALUE * sizes.values(cards.len() - 3)
        };
        let lists = columns.contains(Column::Solutions) && cards.len() > TABLED_CARDS;
        let row_steps = steps * if lists { LISTING_SLOWNESS } else { 1.0 };
        Self {
            default_rows: ((SAMPLE_STEPS / row_steps) as usize)
                .clamp((steps < ONE_ROW_STEPS).into(), MAX_SAMPLE),
            seconds_per_row: row_steps * STEP_SECONDS,
        }
    }
}
