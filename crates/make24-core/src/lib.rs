//! Decks, rules, exact numbers and the solvers of make24. There is no I/O here.
//!
//! Four methods compute the same results, and docs/engine.md says when each is used:
//!
//! - [`Join`] weighs every hand of a deck at once, joining the tables of sub-hands by value;
//! - [`Sweep`] uses the same tables to solve one small hand at a time for many targets;
//! - [`Solver`] takes hands as they come, under any rules and at any size of number;
//! - [`TargetBits`] decides many targets at once in games with whole steps.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod assemble;
mod bitsets;
mod card;
mod cost;
mod dealer;
mod deck;
mod error;
mod estimate;
mod expression;
mod hands;
mod holding;
mod join;
mod kept_witness;
mod novice;
mod number;
mod numbering;
mod numeral;
mod operator;
mod outcome;
mod position;
mod precheck;
mod random_dealer;
mod rules;
mod sequences;
mod solver;
mod weights;

pub use bitsets::TargetBits;
pub use card::{Card, Fraction, hand_text, magnitudes, naturals, whole, write_hand};
pub use dealer::Dealer;
pub use deck::{Copies, Deck, DeckError, MAX_VALUES, Ways, orderings};
pub use error::{Cancel, Error, Result};
pub use estimate::{Cost, Estimate, SizeError, check_size, counts_fit, written_expressions};
pub use expression::{Explained, Expression, Token};
pub use hands::Hands;
pub use holding::Holding;
pub use join::{
    FIRST_LAYOUT, Instructions, JOIN_LAYOUT, Join, JoinGame, Share, Sweep, Sweeper, Totals, Watch,
};
pub use novice::{novice_difficulty, novice_weights_text};
pub use number::Exact;
pub use numbering::Numbering;
pub use numeral::Numeral;
pub use operator::{Binary, Notation, Op, Ops, Unary};
pub use outcome::{Outcome, Wanted};
pub use position::{Move, Origin, Position};
pub use precheck::may_make;
pub use random_dealer::{Chance, RandomDealer};
pub use rules::{Order, Rules, Steps};
pub use solver::{FOLDED_CARDS, HandJob, Reach, Reached, Solver, SolverCost, SolverJob, Tuning};
pub use weights::weights_text;

/// The most cards in a hand.
pub const MAX_CARDS: usize = 100;
/// The widest limit on values that a game may set.
pub const MAX_BITS: u32 = 4_096;
