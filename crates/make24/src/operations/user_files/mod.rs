//! `annotate` and `grade`: adds columns to a user's own table, row by row, losing nothing.

mod annotate;
mod grade;

use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{Field, Schema};
use make24_census::{Game, GameOptions, GivenHands, PlanError, Progress};
use make24_tables::{
    Answers, Batch, ColumnChoices, FileChoices, Fraction, Layout, Puzzle, RowError, Sought, Table,
    TableWriter, free_name, with_columns,
};
use rayon::prelude::*;
use serde::Serialize;

pub use self::annotate::{Annotated, Annotator};
pub use self::grade::{GradeColumns, Graded, Grading, Marker, Score, UnknownColumn};
use super::grader::Undecided;
use super::{Job, Result, hand_style};
use crate::words::counted;

/// Bad rows that are named one by one.
const NAMED_ERRORS: u64 = 20;
/// A batch of rows as it is read, as puzzles, with its new columns, and encoded. Fitted to the peak
/// memory of `grade`.
const BATCH_BYTES: usize = 30_000_000;

/// Why one row gets no result.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum BadRow {
    #[error(transparent)]
    Unreadable(#[from] RowError),
    #[error(transparent)]
    TooLarge(#[from] PlanError),
    #[error(transparent)]
    Undecided(#[from] Undecided),
    #[error("{cause}{advice}")]
    Stopped { cause: make24_core::Error, advice: &'static str },
}

/// One row's puzzle, or why it has none.
pub type Slot<'b> = std::result::Result<Puzzle<'b>, BadRow>;

/// What a command adds to each row.
pub trait Appender: Send + Sized {
    /// What the user chose for it.
    type Options;
    /// What it found over all rows.
    type Findings: Serialize;

    /// How many answers a row has.
    fn answers(options: &Self::Options) -> Answers;

    /// Prepares for a table, or refuses it.
    fn plan(options: Self::Options, plan: Planning<'_>, job: Job<'_>) -> Result<Self>;

    /// The new columns. A puzzle that turns out to be bad is replaced by its error.
    fn append(&mut self, slots: &mut [Slot<'_>]) -> Result<Vec<(&'static str, ArrayRef)>>;

    /// Once every row has been through.
    fn conclude(self, progress: &dyn Progress) -> Result<Self::Findings>;
}

/// What an [`Appender`] knows of a table before it starts.
pub struct Planning<'a> {
    game: &'a Game,
    /// The puzzles of the first rows.
    first: Vec<(Vec<Fraction>, Fraction)>,
    rows: u64,
    /// The columns that rows are grouped by.
    group_names: Vec<String>,
    /// What reading and writing it take.
    table_bytes: usize,
}

impl Planning<'_> {
    fn budget<'r>(&self, more_bytes: usize, job: Job<'r>) -> GivenHands<'r> {
        GivenHands::new(self.game, job.resources, self.table_bytes + more_bytes)
    }
}

/// The result of `annotate` or `grade`.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Extended<F> {
    #[serde(flatten)]
    pub findings: F,
    pub rows: u64,
    pub errors: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// A table's game, and how to read its puzzles.
pub struct Reading {
    game: Game,
    choices: ColumnChoices,
    fixed_target: bool,
}

impl Reading {
    /// The options are those of a game of any hand size.
    pub fn new(options: &GameOptions, choices: ColumnChoices) -> Result<Self> {
        Ok(Self {
            game: options.resolve_for_any_size()?,
            choices,
            fixed_target: options.has_target(),
        })
    }

    fn sought(&self, answers: Answers) -> Sought<'_> {
        Sought {
            choices: &self.choices,
            fixed_target: self.fixed_target,
            answers,
            style: hand_style(&self.game),
        }
    }

    /// Opens files and directories, or with `-` standard input.
    pub fn open(&self, paths: &[PathBuf], files: &FileChoices, job: Job<'_>) -> Result<Table> {
        let table = self.sought(Answers::None).open(paths, files, job.resources.memory)?;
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
        let needed = writer.copies_columns().then(|| pipeline.layout.columns());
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

/// Takes a table's batches through an [`Appender`].
struct Pipeline<'a, A> {
    table: &'a Table,
    layout: Layout,
    /// For rows that have none of their own.
    usual_target: Fraction,
    appender: A,
    job: Job<'a>,
    rows: u64,
    errors: u64,
    has_short_hands: bool,
}

impl<'a, A: Appender> Pipeline<'a, A> {
    /// As many rows as this tell an appender what the hands are like.
    const FIRST_ROWS: usize = 8_192;

    fn new(reading: &Reading, table: &'a Table, options: A::Options, job: Job<'a>) -> Result<Self> {
        let game = &reading.game;
        let answers = A::answers(&options);
        let layout = Layout::find(table, &reading.sought(answers))?;
        let usual_target =
            if layout.has_targets() { game.targets[0].into() } else { game.single_target()? };
        job.progress.note(&layout.describe(usual_target));
        if layout.seems_to_have_targets_last {
            job.progress.note(
                "no column has targets, and each hand seems to end in one; if so, give --target-last",
            );
        }

        let (mut first, mut seen) = (Vec::new(), 0);
        table.each_batch::<super::Failure>(Some(&layout.columns()), |batch| {
            let rows = 0..batch.lines.len().min(Self::FIRST_ROWS - seen);
            let puzzles = layout.puzzles(&batch, rows, usual_target)?.into_iter();
            seen += puzzles.len();
            first.extend(puzzles.flatten().map(|puzzle| (puzzle.cards, puzzle.target)));
            Ok(if seen == Self::FIRST_ROWS || answers != Answers::None {
                Break(())
            } else {
                Continue(())
            })
        })?;
        let table_bytes = BATCH_BYTES + table.reading_bytes()?;
        let (rows, group_names) = (table.rows(), layout.group_names());
        let appender =
            A::plan(options, Planning { game, first, rows, group_names, table_bytes }, job)?;
        Ok(Self {
            table,
            layout,
            usual_target,
            appender,
            job,
            rows: 0,
            errors: 0,
            has_short_hands: false,
        })
    }

    /// Gives `write` each batch's own columns and its added ones.
    fn run(
        &mut self,
        needed: Option<&[usize]>,
        mut write: impl FnMut(&RecordBatch, &RecordBatch) -> Result<()> + Send,
    ) -> Result<()> {
        let (table, job) = (self.table, self.job);
        let mut extend = |batch: Batch| {
            job.resources.cancel.check()?;
            job.progress.advance(self.rows as f64 / table.rows().max(1) as f64);
            write(&batch.columns, &self.added_to(&batch)?)
        };
        job.resources.install(|| {
            if job.resources.workers() == 1 {
                return table.each_batch(needed, |batch| extend(batch).map(Continue));
            }
            // Reading cannot be shared out, so the next batch is read while this one is worked on.
            std::thread::scope(|scope| {
                let (sender, batches) = sync_channel(0);
                let send = move |batch| Ok(sender.send(batch).map_or(Break(()), Continue));
                let reader = scope.spawn(|| table.each_batch::<super::Failure>(needed, send));
                batches.into_iter().try_for_each(extend)?;
                reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    fn added_to(&mut self, batch: &Batch) -> Result<RecordBatch> {
        let progress = self.job.progress;
        let (layout, rows, usual_target) = (&self.layout, batch.lines.len(), self.usual_target);
        let share = rows.div_ceil(rayon::current_num_threads()).max(1);
        let read =
            |start: usize| layout.puzzles(batch, start..rows.min(start + share), usual_target);
        let shares = (0..rows).into_par_iter().step_by(share).map(read);
        let puzzles = shares.collect::<make24_tables::Result<Vec<_>>>()?.into_iter().flatten();
        let mut slots: Vec<Slot<'_>> = puzzles.map(|puzzle| Ok(puzzle?)).collect();
        let is_short =
            |slot: &Slot<'_>| slot.as_ref().is_ok_and(|puzzle| self.layout.is_short(puzzle));
        if let Some(row) = slots.iter().position(is_short).filter(|_| !self.has_short_hands) {
            self.has_short_hands = true;
            let place = batch.place_of(row);
            progress
                .note(&format!("{place} has an empty card; such rows are read as smaller hands"));
        }

        let mut added = self.appender.append(&mut slots)?;
        let errors: StringArray =
            slots.iter().map(|slot| slot.as_ref().err().map(BadRow::to_string)).collect();
        for (row, error) in errors.iter().enumerate() {
            self.errors += u64::from(error.is_some());
            if let Some(error) = error.filter(|_| self.errors <= NAMED_ERRORS) {
                progress.note(&format!("{}: {error}", batch.place_of(row)));
            }
        }
        added.push(("error", Arc::new(errors)));

        let (mut fields, mut arrays, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
        for (name, array) in added {
            let free = free_name(self.table.schema(), name);
            renamed.extend((free != name).then(|| format!("`{name}` as `{free}`")));
            fields.push(Field::new(free, array.data_type().clone(), true));
            arrays.push(array);
        }
        if self.rows == 0 && !renamed.is_empty() {
            progress.note(&format!("to keep your columns, wrote {}", renamed.join(", ")));
        }
        self.rows += slots.len() as u64;
        Ok(RecordBatch::try_new(Schema::new(fields).into(), arrays)
            .expect("each has a cell for each row"))
    }

    fn conclude(self, out: Option<&Path>) -> Result<Extended<A::Findings>> {
        if self.errors > 0 {
            self.job.progress.note(&format!(
                "{} could not be used; each is kept, with the cause in its `error` cell",
                counted(self.errors, "row")
            ));
        }
        let path = out.map(|path| path.display().to_string());
        Ok(Extended {
            findings: self.appender.conclude(self.job.progress)?,
            rows: self.rows,
            errors: self.errors,
            path,
        })
    }
}
