//! Finds which columns hold the hand, the target and the answer, and reads each row's puzzle.

mod chooser;
mod names;

use std::borrow::Cow;
use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;

use self::chooser::{Chooser, Seen};
use self::names::{ANSWERS, HANDS, TARGETS, card_stem, plain};
use crate::cards::{excerpt, narrowed};
use crate::{
    Batch, CardError, Cells, Clues, Error, Letters, Result, Table, parse_cards, parse_hand,
    parse_target, sorted,
};

/// The rows whose content is looked at.
const SAMPLE: usize = 200;

/// Why the columns cannot be chosen. `columns` are names, quoted.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ColumnError {
    #[error("{option}: there is no column {name:?}; the columns are {columns}")]
    Absent { option: &'static str, name: String, columns: String },
    #[error("{option}: several columns are named {name:?}; give the position of one, from 1")]
    SameName { option: &'static str, name: String },
    #[error("each of {columns} could hold the {what}; choose one with --{what}-column")]
    Several { what: &'static str, columns: String },
    #[error(
        "none of the columns {0} looks like hands such as \"3 3 8 8\"; name it with --hand-column, or name one column for each card with commas between"
    )]
    NoHands(String),
    #[error("none of the columns {0} is clearly the answers; name it with --answer-column")]
    NoAnswers(String),
    #[error("--target and --target-column both give the target; leave one out")]
    TwoTargets,
}

/// Why one row is no puzzle.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum RowError {
    #[error(transparent)]
    Cards(#[from] CardError),
    #[error("{0} is not one card; write one whole number a column, with no separators")]
    NotOneCard(String),
    #[error("the row has {cells} cells, and the header {header}")]
    Surplus { cells: usize, header: usize },
    #[error("the row is not JSON: {0}")]
    NotJson(String),
}

/// The columns that the user has named, each by its name or its position from 1.
#[derive(Clone, Debug, Default)]
pub struct ColumnChoices {
    /// One column, or one for each card with commas between.
    pub hand: Option<String>,
    /// The targets.
    pub target: Option<String>,
    /// The answers.
    pub answer: Option<String>,
}

/// What is looked for in a table.
pub struct Sought<'a> {
    /// What the user has settled.
    pub choices: &'a ColumnChoices,
    /// One target was given for every row, so no column of targets is.
    pub fixed_target: bool,
    /// Rows have an answer.
    pub answers: bool,
    /// How letters are read.
    pub letters: Letters,
}

impl Sought<'_> {
    /// Opens a table whose header, if it has one, may name these columns.
    ///
    /// # Errors
    ///
    /// Those of [`Table::open`].
    pub fn open(&self, path: &Path, memory: usize) -> Result<Table> {
        let clues = Clues { is_heading: &|cell| self.is_heading(cell), is_data: &is_data };
        Table::open(path, &clues, memory)
    }

    fn is_heading(&self, cell: &str) -> bool {
        let name = plain(cell);
        let ColumnChoices { hand, target, answer } = self.choices;
        let given = [hand, target, answer].into_iter().flatten().flat_map(|names| names.split(','));
        [HANDS, TARGETS, ANSWERS].concat().concat().contains(&name.as_str())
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

/// One row, read.
pub struct Puzzle<'a> {
    /// Sorted.
    pub cards: Vec<u64>,
    /// The row's own, or the game's.
    pub target: i64,
    /// Empty where none is sought.
    pub answer: Cow<'a, str>,
}

/// Where a table keeps its puzzles.
pub struct Layout {
    hand: Vec<usize>,
    target: Option<usize>,
    answer: Option<usize>,
    letters: Letters,
    names: Vec<String>,
}

/// Looks at the first rows, however they are cut into batches.
fn look_at(table: &Table, letters: Letters) -> Result<Chooser> {
    let mut columns: Vec<_> =
        table.schema().fields().iter().map(|field| Seen::new(field.name())).collect();
    let mut left = SAMPLE;
    table.each_batch::<Error>(None, |batch| {
        let rows = batch.lines.len().min(left);
        for (at, seen) in columns.iter_mut().enumerate() {
            if let Ok(mut cells) = Cells::new(&batch.columns, at) {
                (0..rows).for_each(|row| seen.look_at(&cells.text(row), letters));
            }
        }
        left -= rows;
        Ok(if left == 0 { Break(()) } else { Continue(()) })
    })?;
    Ok(Chooser { columns })
}

impl Layout {
    /// # Errors
    ///
    /// If a column is missing, or two fit equally.
    pub fn find(table: &Table, sought: &Sought<'_>) -> Result<Self> {
        let (chooser, choices) = (look_at(table, sought.letters)?, sought.choices);
        let target = match &choices.target {
            Some(_) if sought.fixed_target => return Err(ColumnError::TwoTargets.into()),
            Some(name) => Some(chooser.named("--target-column", name)?),
            None if sought.fixed_target => None,
            None => {
                let found =
                    chooser.by_names(TARGETS, |_, seen, rank| rank == 0 || seen.is_numeric());
                chooser.one_of(found, "target")?
            }
        };
        let mut answer = match &choices.answer {
            Some(name) => Some(chooser.named("--answer-column", name)?),
            None if sought.answers => chooser
                .one_of(chooser.by_names(ANSWERS, |at, _, _| Some(at) != target), "answer")?,
            None => None,
        };
        let hand = match &choices.hand {
            Some(name) if chooser.columns.iter().any(|seen| seen.name == *name) => {
                vec![chooser.named("--hand-column", name)?]
            }
            Some(names) => {
                let columns = names.split(',').map(|name| chooser.named("--hand-column", name));
                columns.collect::<std::result::Result<_, _>>()?
            }
            None => chooser.hand(&[target, answer])?,
        };
        if sought.answers && answer.is_none() {
            let is_free = |at: usize| !hand.contains(&at) && Some(at) != target;
            let [only] = chooser.matching(|at, seen| is_free(at) && !seen.is_numeric())[..] else {
                return Err(ColumnError::NoAnswers(chooser.all_quoted()).into());
            };
            answer = Some(only);
        }
        let names = chooser.columns.into_iter().map(|seen| seen.name).collect();
        Ok(Self { hand, target, answer, letters: sought.letters, names })
    }

    /// Whether each row has its own target.
    pub fn has_targets(&self) -> bool {
        self.target.is_some()
    }

    /// The columns that it reads, ascending.
    pub fn columns(&self) -> Vec<usize> {
        let mut all: Vec<_> =
            self.hand.iter().copied().chain(self.target).chain(self.answer).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Says which columns were taken. `target` is for rows that have none.
    pub fn describe(&self, target: i64) -> String {
        let quoted = |&at: &usize| excerpt(&self.names[at]);
        let hands = self.hand.iter().map(quoted).collect::<Vec<_>>().join(", ");
        let answers =
            self.answer.map_or(String::new(), |at| format!(", answers from {}", quoted(&at)));
        let targets = match self.target {
            Some(at) => format!("targets from {}", quoted(&at)),
            None => format!("the target {target} for every row"),
        };
        format!("took hands from {hands}{answers}, and {targets}")
    }

    /// Whether a row left one of its columns of cards empty.
    pub fn is_short(&self, puzzle: &Puzzle<'_>) -> bool {
        puzzle.cards.len() < self.hand.len()
    }

    /// The puzzle of each row, or why it has none. `usual_target` is for rows that have no target.
    ///
    /// # Errors
    ///
    /// If one of the columns has no text.
    pub fn puzzles<'b>(
        &self,
        batch: &'b Batch,
        usual_target: i64,
    ) -> Result<Vec<std::result::Result<Puzzle<'b>, RowError>>> {
        let cells = |&at: &usize| Cells::new(&batch.columns, at);
        let mut hand = self.hand.iter().map(cells).collect::<Result<Vec<_>>>()?;
        let mut target = self.target.as_ref().map(cells).transpose()?;
        let mut answer = self.answer.as_ref().map(cells).transpose()?;
        let puzzle = |(row, fault): (usize, &Option<RowError>)| {
            fault.clone().map_or(Ok(()), Err)?;
            let cards = match &mut hand[..] {
                [cells] => parse_hand(&cells.text(row), self.letters)?,
                columns => one_card_each(columns, row, self.letters)?,
            };
            let own_target = target.as_mut().map(|cells| parse_target(&cells.text(row)));
            Ok(Puzzle {
                cards,
                target: own_target.unwrap_or(Ok(usual_target))?,
                answer: answer.as_mut().map(|cells| cells.text(row)).unwrap_or_default(),
            })
        };
        Ok(batch.faults.iter().enumerate().map(puzzle).collect())
    }
}

/// An empty cell is no card. `4,0` or `1 000` in a cell must not become two.
fn one_card_each(
    columns: &mut [Cells<'_>],
    row: usize,
    letters: Letters,
) -> std::result::Result<Vec<u64>, RowError> {
    let texts: Vec<_> = columns.iter_mut().map(|cells| cells.text(row)).collect();
    // The commas of `1,000,24` would have made it three cells.
    if texts.iter().any(|text| text.starts_with('0'))
        && let Err(grouped @ CardError::Thousands(_)) = parse_cards(&texts.join(" "), letters)
    {
        return Err(grouped.into());
    }
    let mut hand = Vec::new();
    for text in &texts {
        match (&parse_cards(text, letters)?[..], parse_target(text)) {
            (cards @ ([] | [_]), _) => hand.extend(cards),
            (_, Ok(card)) => hand.push(card.unsigned_abs()),
            _ => return Err(RowError::NotOneCard(excerpt(text))),
        }
    }
    Ok(sorted(hand)?)
}
