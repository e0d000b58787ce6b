//! `--columns`, and the defaults.

use std::str::FromStr;

use enumset::{enum_set, enum_set_union};

use super::{Column, Columns};
use crate::game::named;
use crate::{Game, OptionError, Progress};

/// What `annotate` adds by default.
const RESULTS: Columns = enum_set!(
    Column::Witness
        | Column::Expressions
        | Column::Solutions
        | Column::Complexity
        | Column::Difficulty
);
const OF_HANDS: Columns = enum_set!(Column::Cards | Column::Orderings | Column::Deals);
/// What `all` means, now and in every later release. A newer column is written only when named.
const ALL: Columns = enum_set_union!(Column::LEAST, OF_HANDS, RESULTS);
/// Above this many cards, `solutions` is written only when asked for.
const DEFAULT_SOLUTIONS_UP_TO: usize = 6;

/// The columns that the user asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColumnRequest {
    /// None were named.
    #[default]
    Default,
    /// `all`
    All,
    /// These, beside those that are always there.
    Named(Columns),
}

impl FromStr for ColumnRequest {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        if text.trim() == "all" {
            return Ok(Self::All);
        }
        let column = |name| named("--columns", name, Columns::all(), Column::name);
        text.split(',').map(column).collect::<Result<_, _>>().map(Self::Named)
    }
}

impl ColumnRequest {
    /// The columns of a census of `game`, and a note on what the default leaves out.
    pub fn for_census(self, game: &Game) -> (Columns, Option<String>) {
        let all = if game.deck.size().is_some() { ALL } else { ALL - Column::Deals };
        match self {
            Self::Named(columns) => (columns | Column::LEAST, None),
            Self::Default if game.lean => (
                Column::LEAST,
                Some("this preset writes only `solvable`; --columns asks for more".into()),
            ),
            Self::Default if game.cards > DEFAULT_SOLUTIONS_UP_TO => {
                let note = format!(
                    "`solutions` is left out above {DEFAULT_SOLUTIONS_UP_TO} cards; --columns all has it"
                );
                (all - Column::Solutions, Some(note))
            }
            Self::Default | Self::All => (all, None),
        }
    }

    /// The columns to add to a table whose first rows have hands of up to `most_cards`.
    pub fn for_given_hands(self, most_cards: usize, progress: &dyn Progress) -> Columns {
        let asked = match self {
            Self::Named(columns) => columns,
            Self::All => ALL,
            Self::Default if most_cards > DEFAULT_SOLUTIONS_UP_TO => {
                progress.note(&format!(
                    "`solutions` is left out, since some hands have over {DEFAULT_SOLUTIONS_UP_TO} cards; --columns can ask for it"
                ));
                RESULTS - Column::Solutions
            }
            Self::Default => RESULTS,
        };
        asked | (Column::LEAST - Column::HandId)
    }
}
