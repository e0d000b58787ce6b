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
/// What a census has by default.
const USUAL: Columns = enum_set_union!(Column::LEAST, Column::OF_HANDS, RESULTS);
/// Above this many cards, `solutions` is written only when asked for.
const DEFAULT_SOLUTIONS_UP_TO: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRequest {
    /// The default columns, and these beside them, as in `+solutions`.
    DefaultAnd(Columns),
    /// Every column that the rows can have, and these, which they may not have.
    AllAnd(Columns),
    /// The named columns, beside those that are always there.
    Named(Columns),
}

impl Default for ColumnRequest {
    fn default() -> Self {
        Self::DefaultAnd(Columns::empty())
    }
}

impl FromStr for ColumnRequest {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        Self::beside(text, "").map(|(request, _)| request)
    }
}

impl ColumnRequest {
    /// Reads a list that may also name `other`, a column that no census has. Says whether the list
    /// asks for that one, as `all` does.
    pub fn beside(text: &str, other: &'static str) -> Result<(Self, bool), OptionError> {
        let (mut columns, mut has_all, mut has_other) = (Columns::empty(), false, false);
        for name in text.split(',').map(|name| name.trim().trim_start_matches('+')) {
            if name.eq_ignore_ascii_case("all") {
                has_all = true;
            } else if !other.is_empty() && name.eq_ignore_ascii_case(other) {
                has_other = true;
            } else {
                // The columns of `--by` are always there, so a mistake is offered only the others.
                let among = |known: Columns| named("--columns", name, known, Column::name);
                columns |= among(Columns::all()).or_else(|_| among(By::Puzzle.columns()))?;
            }
        }
        let request = match (has_all, text.trim_start().starts_with('+')) {
            (true, _) => Self::AllAnd(columns),
            (false, true) => Self::DefaultAnd(columns),
            (false, false) => Self::Named(columns),
        };
        Ok((request, has_all || has_other))
    }

    pub fn named(self) -> Columns {
        let (Self::DefaultAnd(named) | Self::AllAnd(named) | Self::Named(named)) = self;
        named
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
    /// Naming a column that the rows of `by` cannot have is an error.
    pub fn for_census(self, game: &Game, by: By) -> Result<(Columns, Option<String>), OptionError> {
        self.check(|| format!("a census by {}", by.name()), by.columns())?;
        let meaningless =
            if game.deck.size().is_some() { Columns::empty() } else { Column::OF_DEALS };
        let all = by.columns() - meaningless;
        let (unnamed, note) = match (self, by) {
            (Self::AllAnd(_), _) => (all, None),
            (_, By::Target) => (all - Column::OF_GAME, None),
            (Self::Named(_), _) | (_, By::Hand) => (by.least_columns(), None),
            (Self::DefaultAnd(named), _) if game.lean => {
                let note = "this preset writes only `solvable`; --columns asks for more";
                (Column::LEAST, named.is_empty().then(|| note.into()))
            }
            (Self::DefaultAnd(named), _) if game.cards > DEFAULT_SOLUTIONS_UP_TO => {
                let note = format!(
                    "`solutions` is left out above {DEFAULT_SOLUTIONS_UP_TO} cards; --columns +solutions adds it"
                );
                let is_left_out = !named.contains(Column::Solutions);
                ((USUAL & all) - Column::Solutions, is_left_out.then_some(note))
            }
            (Self::DefaultAnd(_), _) => (USUAL & all, None),
        };
        Ok((unnamed | self.named(), note))
    }

    /// The columns to add to a table whose first rows have hands of up to `most_cards`.
    /// Naming a column that only `--by` writes is an error. So is `game`, since each row may have its own.
    pub fn for_given_hands(
        self,
        most_cards: usize,
        progress: &dyn Progress,
    ) -> Result<Columns, OptionError> {
        let all = By::Puzzle.columns() - Column::Game;
        self.check(|| "annotate".into(), all)?;
        let unnamed = match self {
            Self::Named(_) => Columns::empty(),
            Self::AllAnd(_) => all,
            Self::DefaultAnd(named)
                if most_cards > DEFAULT_SOLUTIONS_UP_TO && !named.contains(Column::Solutions) =>
            {
                progress.note(&format!(
                    "`solutions` is left out, since some hands have over {DEFAULT_SOLUTIONS_UP_TO} cards; --columns +solutions adds it"
                ));
                RESULTS - Column::Solutions
            }
            Self::DefaultAnd(_) => RESULTS,
        };
        Ok(unnamed | self.named() | (Column::LEAST - Column::HandId))
    }
}
