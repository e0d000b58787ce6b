//! `annotate` and `grade`: adds columns to a user's own table, row by row, losing nothing.

mod annotate;
mod games;
mod grade;
mod pipeline;
mod rewards;

use std::path::{Path, PathBuf};

use arrow_array::{ArrayRef, RecordBatch};
use make24_census::{GameOptions, GivenGame, GivenHands, PlanError, Progress, RuleLimits};
use make24_core::Puzzle;
use make24_tables::{
    AnswerReader, Batch, ColumnChoices, FileChoices, Layout, PuzzleRow, RowError, Sought, Table,
    TableWriter, with_columns,
};
use serde::Serialize;

pub use self::annotate::{AnnotateColumns, Annotated, Annotator};
pub use self::grade::{Agreement, GradeColumns, Graded, Grading, Marker, Score, computable};
use self::pipeline::Pipeline;
pub use self::rewards::{Rewarder, game_of_file};
use super::failure::BadGame;
use super::grader::Undecided;
use super::{Job, Result, hand_style};

/// Why one row gets no result.
#[derive(Debug, thiserror::Error)]
pub enum BadRow {
    #[error(transparent)]
    Unreadable(#[from] RowError),
    #[error(transparent)]
    Game(#[from] BadGame),
    #[error(transparent)]
    TooLarge(#[from] PlanError),
    #[error(transparent)]
    Undecided(#[from] Undecided),
    #[error("answer {number} is left out, and the others are graded: {cause}")]
    OneAnswer { number: usize, cause: Box<BadRow> },
    #[error("{cause}{advice}")]
    Stopped { cause: make24_core::Error, advice: &'static str },
}

/// One row's puzzle, or why it has none.
pub type Slot<'b> = std::result::Result<PuzzleRow<'b>, BadRow>;

pub type NewColumns = Vec<(&'static str, ArrayRef)>;

/// What a command adds to each row.
pub trait Appender: Send + Sized {
    /// What the user chose for it.
    type Options;
    /// What the appender found over all rows.
    type Findings: Serialize;

    /// How a row's answers are read, if it has any.
    fn answers(options: &Self::Options) -> Option<AnswerReader>;

    /// Prepares for a table, or refuses it.
    fn plan(options: Self::Options, plan: Planning<'_>, job: Job<'_>) -> Result<Self>;

    /// Plays the rows that follow under other rules. Only one game's solver is held at a time.
    fn switch_to(&mut self, game: &GivenGame, table_bytes: usize, job: Job<'_>);

    /// The new columns of some rows of `batch`. A puzzle that turns out to be bad is replaced by its
    /// error.
    fn append(&mut self, slots: &mut [Slot<'_>], batch: &Batch) -> Result<NewColumns>;

    /// Gives the findings, once every row has been through.
    fn conclude(self, progress: &dyn Progress) -> Result<Self::Findings>;
}

/// What an [`Appender`] knows of a table before it starts.
pub struct Planning<'a> {
    /// The game of the first row.
    game: &'a GivenGame,
    layout: &'a Layout,
    /// The puzzles of the first rows.
    first: Vec<Puzzle>,
    rows: u64,
    /// What reading and writing it take.
    table_bytes: usize,
}

/// The result of `annotate` or `grade`.
#[derive(Serialize)]
pub struct Extended<F> {
    #[serde(flatten)]
    pub findings: F,
    pub rows: u64,
    pub errors: u64,
    /// The limits of the rows' games, each once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<RuleLimits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

pub struct Reading {
    options: GameOptions,
    choices: ColumnChoices,
    /// A second table, to which the rows refer by a key.
    pub puzzles: Option<Table>,
}

impl Reading {
    /// The options are those of a game of any hand size.
    pub fn new(options: GameOptions, choices: ColumnChoices) -> Result<Self> {
        options.refuse_sizes()?;
        Ok(Self { options, choices, puzzles: None })
    }

    fn sought(&self, game: &GivenGame, answers: Option<AnswerReader>) -> Sought<'_> {
        Sought {
            choices: &self.choices,
            fixed_target: self.options.has_target(),
            answers,
            style: hand_style(game),
            is_game: GivenGame::is_label,
            is_record: false,
        }
    }

    /// Opens files and directories, or with `-` standard input.
    pub fn open(&self, paths: &[PathBuf], files: &FileChoices, job: Job<'_>) -> Result<Table> {
        let game = self.options.resolve_for_any_size()?;
        let spare_bytes =
            GivenHands::new(&game, job.resources, pipeline::BATCH_BYTES).spare_bytes();
        let table = self.choices.open(paths, files, spare_bytes)?;
        table.notes.iter().for_each(|note| job.progress.note(note));
        Ok(table)
    }

    /// Writes `table` with more columns to `out`, or as CSV to standard output.
    pub fn write<A: Appender>(
        &self,
        table: &Table,
        options: A::Options,
        out: Option<&Path>,
        force: bool,
        job: Job<'_>,
    ) -> Result<Extended<A::Findings>> {
        let mut writer = TableWriter::create(out, force, table)?;
        let mut pipeline = Pipeline::<A>::new(self, table, options, job)?;
        let needed = writer.copies_columns().then(|| pipeline.columns());
        pipeline.run(needed.as_deref(), |own, added| Ok(writer.write(own, added)?))?;
        let extended = pipeline.conclude(out)?;
        writer.note().iter().for_each(|note| job.progress.note(note));
        writer.finish()?;
        Ok(extended)
    }

    /// The rows of `table` with more columns, in at least one batch, and their totals.
    pub fn collect<A: Appender>(
        &self,
        table: &Table,
        options: A::Options,
        job: Job<'_>,
    ) -> Result<(Vec<RecordBatch>, Extended<A::Findings>)> {
        let mut batches = Vec::new();
        let mut pipeline = Pipeline::<A>::new(self, table, options, job)?;
        pipeline.run(None, |own, added| {
            batches.push(with_columns(own, added));
            Ok(())
        })?;
        pipeline.conclude(None).map(|totals| (batches, totals))
    }
}
