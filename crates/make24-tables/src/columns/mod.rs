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
use self::names::{ANSWERS, TARGETS, card_stem, is_among, is_known};
pub use self::puzzle::{PuzzleColumns, RowStyle};
pub use self::record::Record;
use crate::CardError;
use crate::hands::cards::{narrowed, words};
use crate::{AnswerReader, Clues, FileChoices, HandStyle, Result, Table, parse_cards};
use crate::{ColumnError, RowError};

type RowResult<T> = std::result::Result<T, RowError>;

/// The columns that the user has named, each by its name, its position from 1, or a path.
#[derive(Clone, Debug, Default)]
pub struct ColumnChoices {
    /// One column, or one for each card with commas between.
    pub hand: Option<String>,
    /// The cards of every row, in a table that has no hands of its own.
    pub fixed_hand: Option<String>,
    pub target: Option<String>,
    pub has_answers: bool,
    pub answer: Option<String>,
    /// The names in `by` that the caller can compute, where the table has no such column.
    pub computable: Vec<&'static str>,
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
    pub style: HandStyle,
    /// Whether a cell of the column `game` is meant as a game's options.
    pub is_game: fn(&str) -> bool,
    /// The table is one [`Record`]. No note can say what was taken, so nothing is taken by its looks.
    pub is_record: bool,
}

impl ColumnChoices {
    /// Opens files and directories as one table, whose header, if it has one, may name these columns.
    pub fn open(&self, paths: &[PathBuf], files: &FileChoices, memory: usize) -> Result<Table> {
        // Where the hand is given, a row may be an answer and no more.
        let is_answer = |row: &[String]| {
            self.fixed_hand.is_some()
                && (row.len() == 1
                    || row.concat().contains(['+', '*', '/', '×'])
                        && row.concat().contains(char::is_numeric))
        };
        let clues = Clues {
            is_heading: &|cell| self.is_heading(cell),
            is_setting: &|key| TARGETS[0].contains(&plain(key).as_str()),
            is_data: &|row| is_data(row) || is_answer(row),
            hold_answers: &|headings| self.hold_answers(headings),
        };
        Table::open_all(paths, files, &clues, memory)
    }

    /// The columns that are named as the answers, or else all that are not named as anything.
    fn hold_answers(&self, headings: &[String]) -> Vec<bool> {
        let is_named = |(at, heading): (usize, &String)| match &self.answer {
            Some(name) => plain(name) == plain(heading) || name.trim().parse() == Ok(at + 1),
            None => is_among(heading, ANSWERS),
        };
        let named = Vec::from_iter(headings.iter().enumerate().map(is_named));
        let others =
            headings.iter().map(|heading| !named.contains(&true) && !self.is_heading(heading));
        named
            .iter()
            .zip(others)
            .map(|(named, other)| self.has_answers && (*named || other))
            .collect()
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

/// A row of data has a number in it, or mostly cards.
fn is_data(row: &[String]) -> bool {
    // A hand that could be read in two ways is a bad row, and no header.
    let is_cards = |cell: &String| {
        let read = parse_cards(cell, [1; 4]);
        matches!(
            read,
            Ok(_)
                | Err(CardError::Thousands(_) | CardError::SeveralLists(_) | CardError::WideGap(_))
        )
    };
    let is_numeric =
        |cell: &String| is_cards(cell) && narrowed(cell).contains(|c: char| c.is_ascii_digit());
    let line = narrowed(&row.join(" ")).into_owned();
    let words = Vec::from_iter(words(&line).map(String::from));
    let cards = words.iter().filter(|word| is_cards(word)).count();
    // The header `a,b,c,j` has no number, and `Class 4 of 24` too few.
    let is_mostly_cards = words.iter().any(is_numeric)
        && cards > 1
        && 2 * cards >= words.len() + usize::from(!is_cards(&words[0]));
    row.iter().any(is_numeric) || row.iter().all(is_cards) || is_mostly_cards
}
