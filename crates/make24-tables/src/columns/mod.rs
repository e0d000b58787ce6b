//! Finds which columns hold the hand, the target and the answer, and reads each row's puzzle.

mod chooser;
mod join;
mod layout;
mod names;
mod pattern;
mod place;
mod puzzle;
mod record;
mod replies;
mod sample;

use std::path::PathBuf;

use regex::Regex;

pub use self::join::Join;
pub use self::layout::{Layout, PuzzleRow};
use self::names::plain;
use self::names::{TARGETS, card_stem, is_known};
pub use self::puzzle::{PuzzleColumns, RowStyle};
pub use self::record::Record;
use crate::CardError;
use crate::hands::cards::narrowed;
use crate::{AnswerReader, Clues, FileChoices, HandStyle, Result, Table, parse_cards};
use crate::{ColumnError, RowError};

type RowResult<T> = std::result::Result<T, RowError>;

/// The columns that the user has named, each by its name, its position from 1, or a path.
#[derive(Clone, Debug, Default)]
pub struct ColumnChoices {
    /// One column, or one for each card with commas between.
    pub hand: Option<String>,
    /// The targets.
    pub target: Option<String>,
    /// The answers.
    pub answer: Option<String>,
    /// The columns that rows are grouped by, with commas between.
    pub by: Option<String>,
    /// The last number of each hand is its target.
    pub target_last: bool,
    /// Takes the cards out of a prompt.
    pub hand_pattern: Option<Regex>,
    /// Takes the target out of a prompt.
    pub target_pattern: Option<Regex>,
    /// The keys that join replies to a second table of puzzles, as `REPLY=PUZZLE`.
    pub on: Option<String>,
    /// The owner's own labels of right and wrong.
    pub against: Option<String>,
}

/// What is looked for in a table.
pub struct Sought<'a> {
    /// What the user has settled.
    pub choices: &'a ColumnChoices,
    /// One target was given for every row, so no column of targets is.
    pub fixed_target: bool,
    /// How answers are read, if any are sought.
    pub answers: Option<AnswerReader>,
    /// How hands are written.
    pub style: HandStyle,
    /// Whether a cell of the column `game` is meant as a game's options.
    pub is_game: fn(&str) -> bool,
    /// The table is one [`Record`]. No note can say what was taken, so nothing is taken by its looks.
    pub is_record: bool,
}

impl ColumnChoices {
    /// Opens files and directories as one table, whose header, if it has one, may name these columns.
    ///
    /// # Errors
    ///
    /// The errors of [`Table::open`].
    pub fn open(&self, paths: &[PathBuf], files: &FileChoices, memory: usize) -> Result<Table> {
        let clues = Clues {
            is_heading: &|cell| self.is_heading(cell),
            is_setting: &|key| TARGETS[0].contains(&plain(key).as_str()),
            is_data: &is_data,
        };
        Table::open_all(paths, files, &clues, memory)
    }

    fn is_heading(&self, cell: &str) -> bool {
        let name = plain(cell);
        let Self { hand, target, answer, on, against, .. } = self;
        let given = [hand, target, answer, on, against]
            .into_iter()
            .flatten()
            .flat_map(|names| names.split([',', '=']));
        // A path starts with the name of a column.
        let given = given.flat_map(|name| [name, name.split(['.', '[']).next().unwrap_or(name)]);
        is_known(cell)
            || card_stem(cell).is_some_and(|stem| !stem.is_empty())
            || given.map(plain).any(|given| given == name && name.contains(char::is_alphabetic))
    }
}

/// A row of data has a number in it, or nothing but cards.
fn is_data(row: &[String]) -> bool {
    // A hand that could be read in two ways is a bad row, and no header.
    let is_cards = |cell: &String| {
        let read = parse_cards(cell, [1; 4]);
        matches!(read, Ok(_) | Err(CardError::Thousands(_) | CardError::SeveralLists(_)))
    };
    let is_numeric =
        |cell: &String| is_cards(cell) && narrowed(cell).contains(|c: char| c.is_ascii_digit());
    row.iter().any(is_numeric) || row.iter().all(is_cards)
}
