//! One solved puzzle, whose cells are read as numbers.

use make24_core::{Outcome, novice_difficulty};

use super::{Cells, Column, Hand};
use crate::millionths::Millionths;
use crate::{Answers, Game};

pub(crate) struct Solved<'g> {
    pub game: &'g Game,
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
        let Self { game, hand, target, outcome, answers } = self;
        match column.definition().cells {
            Cells::Target => Some((*target).into()),
            Cells::OfHand(which) => hand.number(which, game).map(Into::into),
            Cells::Count(cell) => Some(cell(outcome).into()),
            Cells::Score(cell) => cell(outcome).map(Into::into),
            Cells::NoviceDifficulty => {
                novice_difficulty(&hand.cards, outcome, answers.needs_division).map(Into::into)
            }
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
