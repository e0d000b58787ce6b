//! Why a table, or one of its rows, gives no puzzle.

use crate::CardError;

/// Why the columns cannot be chosen. `columns` are names, quoted.
#[derive(Debug, thiserror::Error)]
pub enum ColumnError {
    #[error("{option}: there is no column {name:?}; the columns are {columns}")]
    Absent { option: &'static str, name: String, columns: String },
    #[error(
        "{option}: the first rows have nothing at {name:?}; check the keys inside the column {column:?}, and count the items of a list from 0"
    )]
    NoField { option: &'static str, name: String, column: String },
    #[error("{option}: several columns are named {name:?}; give the position of one, from 1")]
    SameName { option: &'static str, name: String },
    #[error("each of {columns} could hold the {what}; choose one with --{what}-column")]
    Several { what: &'static str, columns: String },
    #[error(
        "none of the columns {0} looks like hands such as \"3 3 8 8\"; name it with --hand-column, or name one column for each card with commas between; to read prompts, give --hand-pattern and --target-pattern"
    )]
    NoHands(String),
    #[error(
        "--hand-pattern finds hands in none of the columns {0}; check the pattern, or name the prompts with --hand-column"
    )]
    NoPrompts(String),
    #[error(
        "the table has no header, and the numbers in {0} could be targets or cards; give --target-column, --target-last or --hand-column, or --target to pass them over"
    )]
    UnnamedNumbers(String),
    #[error(
        "the header {0} has several names with only spaces between, so a row may hold more than a hand; save the table with commas or tabs, or give --target-last or --hand-pattern"
    )]
    SpacedColumns(String),
    #[error("--hand gives the hand for every row, so leave out {0}")]
    TwoHands(&'static str),
    #[error("--hand: {0}")]
    Hand(CardError),
    #[error("the hand in {0} is null")]
    NullHand(String),
    #[error("--target-last does not go with --hand-pattern; give --target-pattern instead")]
    LastOfPattern,
    #[error("--puzzles and --on go together; give both")]
    HalfAJoin,
    #[error("--puzzles: no row has a key in {0}")]
    NoKeys(String),
    #[error(
        "--puzzles: the key {key} has one puzzle at {first} and another at {second}; give each puzzle a key of its own"
    )]
    RepeatedKey { key: String, first: String, second: String },
    #[error("none of the columns {0} is clearly the answers; name it with --answer-column")]
    NoAnswers(String),
    #[error(
        "this log of lm-eval has each reply once for each filter, such as {0} and {1}; give --by filter to score them apart"
    )]
    SeveralFilters(String, String),
    #[error("{0} and {1} both give the target; leave one out")]
    TwoTargets(&'static str, &'static str),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RowError {
    #[error(transparent)]
    Cards(#[from] CardError),
    #[error("{0} is not one card; write one whole number a column, with no separators")]
    NotOneCard(String),
    #[error("the row has {cells} cells, and the table {usual}")]
    Surplus { cells: usize, usual: usize },
    #[error(
        "the row has {0} bytes, which is too long for the memory, so only a part of it is kept; raise --memory"
    )]
    TooLong(usize),
    #[error("the row is not JSON: {0}")]
    NotJson(String),
    #[error(transparent)]
    Answer(#[from] AnswerError),
    #[error("{option} does not match {text}")]
    NoMatch { option: &'static str, text: String },
    #[error(
        "{option} matches both {first} and {second}; make it match only one, as a leading (?s).* does the last"
    )]
    SeveralMatches { option: &'static str, first: String, second: String },
    #[error("no puzzle has the key {0}")]
    UnknownKey(String),
    #[error("the row has no target, and its game has several; give --target or --target-column")]
    NoTarget,
}

/// Why a cell cannot be read as an answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum AnswerError {
    #[error(
        "the answer is a list of {0} replies; give --each-answer, or choose one with --answer-column"
    )]
    Several(usize),
    #[error(
        "the answer is a JSON object of no known shape, with the keys {0}; give the path to its text with --answer-column"
    )]
    UnknownObject(String),
    #[error(
        "the answer is a JSON object in which {0} and {1} could each be the reply; give the path to one with --answer-column"
    )]
    TwoKeys(String, String),
    #[error("the request failed: {0:?}")]
    RequestFailed(String),
    #[error("the answer is nested more than {0} deep")]
    TooDeep(usize),
}
