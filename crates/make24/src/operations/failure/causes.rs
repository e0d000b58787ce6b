//! The refusals that are particular to one command.

use make24_core::{Fraction, hand_text};
use make24_tables::CardError;

/// Why two censuses cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error(
        "one census has a row for each {0} and the other for each {1}; write both with the same --by"
    )]
    OtherRows(&'static str, &'static str),
    #[error("`{column}` cannot be compared; choose from those that both censuses have: {}", shared.join(", "))]
    NotShared { column: &'static str, shared: Vec<&'static str> },
    #[error(
        "no hand and target is in both censuses, so there is nothing to compare; their games are `{0}` and `{1}`"
    )]
    NothingShared(String, String),
}

/// Why there is no construction for some cards.
#[derive(Debug, thiserror::Error)]
pub enum ConstructError {
    #[error("{0}; `construct` takes 1..10, and `make24 solve` any hand")]
    Unreadable(CardError),
    #[error(
        "the construction needs {least} or more cards, not {given}; `make24 solve` takes any hand"
    )]
    TooFew { least: usize, given: usize },
    #[error(
        "the construction takes cards of 1..10, not {0}; `make24 solve` takes any hand, and --deck faces-one reads J, Q and K as 1"
    )]
    OutOfRange(u64),
    #[error("the construction takes cards of 1..10, not {0}; `make24 solve` takes any hand")]
    NotNatural(Fraction),
}

/// Why some claims cannot be recomputed.
#[derive(Debug, thiserror::Error)]
pub enum ClaimError {
    #[error("{file} line {line}: {cause}")]
    Syntax { file: String, line: usize, cause: String },
    #[error("no claim matches; `make24 reproduce` lists them")]
    NoneMatches,
    #[error("no claim matches but slow ones, which need --all; `make24 reproduce` lists them")]
    OnlySlowOnesMatch,
    #[error("this measure needs `{0}`")]
    Lacks(&'static str),
    #[error("`hands` may stand for {0} hands at most; describe a deck in `game`")]
    TooManyHands(usize),
    #[error("`other` must have the same hands and targets as `game`, and differ in its rules")]
    OtherHands,
    #[error("the written expressions of this game depend on the hand, or pass 64 bits")]
    WrittenVaries,
    #[error("this measure takes one hand, not {0}")]
    NotOneHand(usize),
    #[error("this measure is of a whole census; leave out `hands`")]
    OfWholeCensus,
    #[error("{} is not a solvable hand of the game", hand_text(.0))]
    NotRanked(Vec<u64>),
    #[error("there are no deals with unlimited copies")]
    NoDeals,
    #[error("a claim takes cards that a deck could hold, and {0} has a negative one or a fraction")]
    NotOfADeck(String),
}

/// Why a row's `game` cell gives no game. Each holds the start of the cell, quoted.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BadGame {
    #[error("the game {cell} cannot be read: {cause}")]
    Unreadable { cell: String, cause: String },
    #[error(
        "the game {0} was cut short when it was written; give --game and the options of its rules"
    )]
    Cut(String),
}

/// A name that `--columns` of `grade` does not have.
#[derive(Debug, thiserror::Error)]
#[error(
    "--columns: grade has no column {0:?}; choose from bad_step, losing_step, left, extracted and detail"
)]
pub struct UnknownColumn(pub String);
