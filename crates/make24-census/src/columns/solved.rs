//! One solved puzzle, whose cells are read as numbers.

use make24_core::Outcome;

use super::{Cells, Column, Hand};
use crate::{Analysis, Game};

/// A puzzle of a deck, with all that was computed of it.
pub struct SolvedPuzzle<'g> {
    pub game: &'g Game,
    pub hand: Hand,
    pub target: i64,
    pub outcome: Outcome,
    pub analysis: Analysis,
}

impl Column {
    pub fn is_number(self) -> bool {
        self.field().data_type().is_numeric()
    }
}

impl SolvedPuzzle<'_> {
    /// `solvable` is 1 or 0. It is `None` for a null, and for a column that holds no number of a puzzle.
    pub fn number<N: From<i64> + From<f64>>(&self, column: Column) -> Option<N> {
        let Self { game, hand, target, outcome, analysis } = self;
        match column.definition().cells {
            Cells::Target => Some((*target).into()),
            Cells::Size => Some((hand.cards.len() as i64).into()),
            Cells::Solvable => Some(i64::from(outcome.solvable).into()),
            Cells::OfHand(which) => hand.number(which, game).map(Into::into),
            Cells::Count(cell) => Some(cell(outcome).into()),
            Cells::Score(cell) => cell(outcome).map(Into::into),
            Cells::NoviceDifficulty => {
                outcome.novice_difficulty(&hand.cards, analysis.needs_division).map(Into::into)
            }
            Cells::Analysed(cell) => cell(analysis).map(Into::into),
            Cells::HandText
            | Cells::HandList
            | Cells::Game
            | Cells::Witness
            | Cells::Needs
            | Cells::TargetsMade
            | Cells::FirstMissed
            | Cells::Rate(_)
            | Cells::Solved(_)
            | Cells::OutOf(_) => None,
        }
    }
}
