//! `--columns`, and the defaults.

use std::str::FromStr;

use enumset::{enum_set, enum_set_union};

use super::{By, Column, Columns};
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
/// What `all` means, now and in every later release. A newer column is written only when named.
const ALL: Columns = enum_set_union!(Column::LEAST, Column::OF_HANDS, RESULTS);
/// Above this many cards, `solutions` is written only when asked for.
const DEFAULT_SOLUTIONS_UP_TO: usize = 6;

/// The columns that the user asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColumnRequest {
    /// None were named.
    #[default]
    Default,
    /// `all`, and these beside it.
    All(Columns),
    /// The named columns, beside those that are always there.
    Named(Columns),
}

impl FromStr for ColumnRequest {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let (alls, names): (Vec<_>, Vec<_>) =
            text.split(',').partition(|name| name.trim().eq_ignore_ascii_case("all"));
        // The columns of `--by` are always there, so a mistake is offered only the others.
        let among = |name, known: Columns| named("--columns", name, known, Column::name);
        let column =
            |name| among(name, Columns::all()).or_else(|_| among(name, By::Puzzle.columns()));
        let named = names.into_iter().map(column).collect::<Result<_, _>>()?;
        Ok(if alls.is_empty() { Self::Named(named) } else { Self::All(named) })
    }
}

impl ColumnRequest {
    /// The columns that were asked for by their own names.
    fn named(self) -> Columns {
        match self {
            Self::Default => Columns::empty(),
            Self::All(named) | Self::Named(named) => named,
        }
    }

    /// Refuses a named column that is not among those that `what` has.
    fn check(self, what: impl FnOnce() -> String, known: Columns) -> Result<(), OptionError> {
        let absent = |column: Column| OptionError::NoSuchColumn {
            what: what(),
            column: column.name(),
            known: Column::names(known),
        };
        (self.named() - known).iter().next().map(absent).map_or(Ok(()), Err)
    }

    /// The columns of a census of `game`, and a note on what the default leaves out.
    ///
    /// # Errors
    ///
    /// If one that is named has no meaning in such rows.
    pub fn for_census(self, game: &Game, by: By) -> Result<(Columns, Option<String>), OptionError> {
        self.check(|| format!("a census by {}", by.name()), by.columns())?;
        let meaningless =
            if game.deck.size().is_some() { Columns::empty() } else { Column::OF_DEALS };
        let all = ALL - meaningless;
        let all_sums = by.columns() - meaningless - Column::Game;
        Ok(match self {
            Self::Named(columns) if by == By::Target => (columns | all_sums, None),
            Self::Default if by == By::Hand => (by.least_columns(), None),
            Self::Default | Self::All(_) if by != By::Puzzle => (all_sums | self.named(), None),
            Self::Named(columns) => (columns | by.least_columns(), None),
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
            Self::Default | Self::All(_) => (all | self.named(), None),
        })
    }

    /// The columns to add to a table whose first rows have hands of up to `most_cards`.
    ///
    /// # Errors
    ///
    /// If one that is named belongs to `--by`, or is `game`: a user's rows are of no one game.
    pub fn for_given_hands(
        self,
        most_cards: usize,
        progress: &dyn Progress,
    ) -> Result<Columns, OptionError> {
        self.check(|| "annotate".into(), By::Puzzle.columns() - Column::Game)?;
        let asked = match self {
            Self::Named(columns) => columns,
            Self::All(more) => ALL | more,
            Self::Default if most_cards > DEFAULT_SOLUTIONS_UP_TO => {
                progress.note(&format!(
                    "`solutions` is left out, since some hands have over {DEFAULT_SOLUTIONS_UP_TO} cards; --columns can ask for it"
                ));
                RESULTS - Column::Solutions
            }
            Self::Default => RESULTS,
        };
        Ok(asked | (Column::LEAST - Column::HandId))
    }
}
