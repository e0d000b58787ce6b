//! What a method is asked, and what it answers.

mod outcome;
mod solvable;

pub(crate) use self::outcome::OutcomeBuilder;
pub use self::outcome::{Outcome, Wanted};
pub use self::solvable::{Made, Solvable};
use crate::{Card, Fraction, Multisets, Rules};

/// One hand and one target. `Puzzle<u64>` is dealt from a deck, and so has a whole target.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Puzzle<C: Card = Fraction> {
    /// The cards, which are sorted unless the order is fixed.
    pub cards: Box<[C]>,
    /// The number to make.
    pub target: C::Target,
}

/// The hands of one size from a deck, each to be solved for the same targets.
#[derive(Clone, Copy)]
pub struct DeckJob<'a> {
    pub hands: &'a Multisets,
    pub cards: usize,
    /// How many of the hands are solved.
    pub dealt: u64,
    pub rules: Rules,
    /// The targets, which ascend. There is at least one.
    pub targets: &'a [i64],
    /// What is asked of each hand and target.
    pub wanted: Wanted,
}
