//! Decks, rules, exact numbers and the solvers of make24. There is no I/O here.
//!
//! Three methods compute the same results, and docs/engine.md says when each is used:
//!
//! - [`Join`] weighs every hand of a deck at once, joining the tables of sub-hands by value;
//! - [`Solver`] takes hands as they come, under any rules and at any size of number;
//! - [`TargetBits`] decides many targets at once in games with whole steps.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod assemble;
mod bitsets;
mod cost;
mod deck;
mod error;
mod estimate;
mod expression;
mod hands;
mod join;
mod number;
mod numeral;
mod outcome;
mod rules;
mod solver;

pub use bitsets::TargetBits;
pub use cost::WEIGHTS_TEXT;
pub use deck::{Copies, Deck, MAX_VALUES, Ways, orderings};
pub use error::{Cancel, Error, Result};
pub use estimate::{Estimate, counts_fit, written_expressions};
pub use expression::{Explained, Expression, Token};
pub use hands::{Hands, hand_text, write_hand};
pub use join::{Instructions, Join, JoinEstimate, JoinGame, Share, Totals, Watch};
pub use number::Exact;
pub use numeral::Numeral;
pub use outcome::{Outcome, Wanted};
pub use rules::{Op, Ops, Rules, Steps};
pub use solver::{FOLDED_CARDS, Reached, Solver, Tuning, suits_machine_numbers};

/// The most cards in a hand.
pub const MAX_CARDS: usize = 100;
/// The widest limit on values that a game may set.
pub const MAX_BITS: u32 = 4_096;
