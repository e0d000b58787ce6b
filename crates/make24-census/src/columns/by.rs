//! `--by`: what one row of a census stands for.

use std::str::FromStr;

use enumset::enum_set;

use super::{Column, Columns};
use crate::OptionError;
use crate::game::named;

/// What a census has one row for. Its columns tell which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum By {
    /// Each hand with each target.
    #[default]
    Puzzle,
    /// Each hand, over all the targets.
    Hand,
    /// Each target, over all the hands.
    Target,
}

impl By {
    pub const ALL: [Self; 3] = [Self::Puzzle, Self::Hand, Self::Target];

    /// The name that `--by` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Puzzle => "puzzle",
            Self::Hand => "hand",
            Self::Target => "target",
        }
    }

    /// What the rows of a census with these columns are by.
    pub fn of(columns: Columns) -> Self {
        match (columns.contains(Column::TargetsMade), columns.contains(Column::HandsSolvable)) {
            (true, _) => Self::Hand,
            (_, true) => Self::Target,
            _ => Self::Puzzle,
        }
    }

    pub fn least_columns(self) -> Columns {
        use Column::*;
        match self {
            Self::Puzzle => Column::LEAST,
            Self::Hand => enum_set!(HandId | Hand | TargetsMade | FirstMissed),
            Self::Target => enum_set!(
                Target
                    | HandsSolvable
                    | RateByHand
                    | RateByDraw
                    | DrawsSolvable
                    | AllHands
                    | AllDraws
            ),
        }
    }

    pub fn columns(self) -> Columns {
        match self {
            Self::Puzzle => {
                let of_sums = Self::Hand.columns() | Self::Target.columns();
                (Columns::all() - of_sums) | Column::LEAST | Column::OF_HANDS | Column::OF_GAME
            }
            Self::Hand => self.least_columns() | Column::OF_HANDS | Column::OF_GAME,
            Self::Target => {
                self.least_columns() | (Column::OF_DEALS - Column::Deals) | Column::OF_GAME
            }
        }
    }

    /// The rows of a census of this many hands and targets. It saturates.
    pub fn rows(self, hands: u64, targets: usize) -> u64 {
        match self {
            Self::Puzzle => hands.saturating_mul(targets as u64),
            Self::Hand => hands,
            Self::Target => targets as u64,
        }
    }
}

impl FromStr for By {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        named("--by", text, Self::ALL, Self::name)
    }
}
