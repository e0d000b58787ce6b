//! Decks, rules, exact numbers and the solvers of make24. There is no I/O here.
//!
//! Three methods compute the same results, and docs/engine.md says when each is used:
//!
//! - [`Join`] sums the expressions of every hand of a deck at once, by the inside–outside algorithm;
//! - [`Solver`] takes hands as they come, under any rules and at any size of number;
//! - [`TargetBits`] decides which of many targets each hand makes, with the four operators.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod bitsets;
mod bloom;
mod deal;
mod error;
mod estimate;
mod grouped;
mod instructions;
mod join;
mod number;
pub mod parallel;
mod puzzle;
mod rules;
mod score;
mod share;
mod solver;
mod witness;

pub use bitsets::TargetBits;
pub use deal::{
    Chance, Copies, Dealer, Deck, DeckError, HandIds, HandSpace, Holding, MAX_VALUES, Multisets,
    Order, RandomDealer, Ways,
};
pub use error::{Cancel, Error, Result};
pub use estimate::{
    Demand, Estimate, SizeError, Timings, check_size, counts_fit, written_expressions,
};
pub use instructions::Instructions;
pub use join::{JOIN_LAYOUT, Join, JoinState, Watch};
pub use number::{
    Card, Exact, Fraction, Magnitude, Rational, fractions, hand_text, naturals, whole, write_hand,
};
pub use puzzle::{DeckJob, Made, Outcome, Puzzle, Solvable, Wanted};
pub use rules::{Binary, Notation, Numeral, Op, Ops, Rules, Steps, Unary};
pub use score::{novice_weights_text, weights_text};
pub use share::Share;
pub use solver::{
    Allowance, Move, Needs, Origin, Position, Reach, Reached, SearchDemand, SearchJob, Solver,
    Tuning, is_folded, may_make,
};
pub use witness::{Explained, Expression, Token};

/// The most cards in a hand.
pub const MAX_CARDS: usize = 100;
/// The widest limit on values that a game may set.
pub const MAX_BITS: u32 = 4_096;
