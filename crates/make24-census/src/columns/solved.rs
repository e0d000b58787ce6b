//! One solved puzzle, whose cells are read as numbers.

use make24_core::{Deck, Outcome};

use super::{Cells, Column, Hand};
use crate::Answers;
use crate::millionths::Millionths;

pub(crate) struct Solved<'g> {
    /// The deck that `hand_id` and `deals` refer to.
    pub deck: &'g Deck,
    pub hand: Hand,
    pub target: i64,
    pub outcome: Outcome,
    pub answers: Answers,
}

impl Column {
    pub(crate) fn is_number(self) -> bool {
        self.field().data_type().is_numeric()
    }
}

impl Solved<'_> {
    /// `None` for a null, and for a column that holds no number of a puzzle.
    pub fn number(&self, column: Column) -> Option<Millionths> {
        let Self { deck, hand, target, outcome, answers } = self;
        match column.definition().cells {
            Cells::Target => Some((*target).into()),
            Cells::OfHand(cell) => cell(hand, deck).map(Into::into),
            Cells::Count(cell) => Some(cell(outcome).into()),
            Cells::Score(cell) => cell(outcome).map(Into::into),
            Cells::AnsweredScore(cell) => cell(&hand.cards, outcome, answers).map(Into::into),
            Cells::Answer(cell) => cell(answers).map(Into::into),
            Cells::HandText
            | Cells::HandList
            | Cells::Game
            | Cells::Solvable
            | Cells::Text(_)
            | Cells::Needs
            | Cells::TargetsMade
            | Cells::FirstMissed
            | Cells::Rate(_)
            | Cells::Solved(_)
            | Cells::OutOf(_) => None,
        }
    }
}
