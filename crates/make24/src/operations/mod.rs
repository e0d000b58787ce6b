//! What make24 does, as typed functions with typed results. The command line, the Rust API and the
//! Python module all call these. A result serialises as what `--json` prints.

pub mod allocator;
pub mod census;
pub mod census_table;
mod checker;
pub mod construct;
mod failure;
pub mod grader;
pub mod list;
pub mod one_hand;
pub mod reproduce;
pub mod sample;
pub mod stored;
pub mod threshold;
pub mod totals;
pub mod user_files;
pub mod verify;

use std::hash::{BuildHasher, RandomState};

use make24_census::{Game, GameOptions, GivenGame, Progress, Resources};
use make24_core::Fraction;
use make24_tables::HandStyle;

pub use self::failure::{Failure, Result};

/// What an operation may use, and where it reports.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub resources: &'a Resources,
    pub progress: &'a dyn Progress,
}

/// A fresh seed has no more bits than every reader of JSON keeps.
fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) >> (u64::BITS - f64::MANTISSA_DIGITS)
}

/// The game and one hand, which must fit whatever the options say of hands.
pub fn game_and_hand(options: &GameOptions, hand: &str) -> Result<(GivenGame, Vec<Fraction>)> {
    let game = options.resolve_for_given_hands()?;
    let cards = hand_style(&game).typed_hand(hand)?;
    options.check_hand(&game, &cards)?;
    Ok((game, cards))
}

pub fn hand_style<T>(game: &Game<T>) -> HandStyle {
    let values = game.deck.values();
    HandStyle {
        letters: game.letters,
        lowest_card: values[0],
        highest_card: values[values.len() - 1],
        cards: game.cards,
        keeps_order: game.rules.order.is_fixed(),
    }
}
