//! Takes a table's batches through an [`Appender`], one game at a time.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{Field, Schema, SchemaRef};
use arrow_select::interleave::interleave;
use indexmap::IndexMap;
use make24_census::descriptions::{described, description};
use make24_census::{GivenGame, RuleLimits, check_budget};
use make24_core::parallel;
use make24_tables::{AnswerError, Batch, Join, Layout, RowError, Table, free_name};

use super::games::{Games, is_played_alike, row_style};
use super::{Appender, BadRow, Extended, NewColumns, Planning, Reading, Slot};
use crate::operations::{Failure, Job, Result, allocator};
use crate::words::counted;

/// Bad rows that are named one by one.
const NAMED_ERRORS: u64 = 20;
/// A batch of rows as it is read, as puzzles, with its new columns, and encoded. Fitted to the peak
/// memory of `grade`.
pub(super) const BATCH_BYTES: usize = 30_000_000;
/// This many rows tell an appender what the hands are like.
const FIRST_ROWS: usize = 8_192;
/// The key of the metadata that holds the limits, as JSON.
const LIMITS_KEY: &str = "make24_limits";

/// Reads each row under its own game.
struct Rows<'a> {
    reading: &'a Reading,
    layout: Layout,
    join: Option<Join>,
    /// The schema of the file that is being read, and that file's games.
    origin: SchemaRef,
    games: Games,
}

/// The rows of a batch that name one game, by their positions.
type RowsByGame<'b> = IndexMap<Cow<'b, str>, Vec<usize>>;

impl<'a> Rows<'a> {
    fn new<A: Appender>(
        reading: &'a Reading,
        table: &Table,
        options: &A::Options,
        job: Job<'_>,
    ) -> Result<Self> {
        let origins = reading.puzzles.as_ref().unwrap_or(table).origins();
        let games = Games::of_file(&reading.options, origins[0])?;
        let sought = reading.sought(&games.usual, A::answers(options));
        let layout = Layout::find(table, reading.puzzles.as_ref(), &sought)?;
        if !layout.puzzles.has_targets() && !layout.puzzles.has_games() {
            games.usual.single_target()?;
        }
        let load = |puzzles: &Table| {
            for origin in &origins {
                if !is_played_alike(&Games::of_file(&reading.options, origin)?.usual, &games.usual)
                {
                    return Err(Failure::PuzzlesOfSeveralGames);
                }
            }
            let hold = |bytes| {
                Ok(check_budget("holding the puzzles", job.resources, BATCH_BYTES + bytes)?)
            };
            Join::load(puzzles, &layout, row_style(&games.usual), hold)
        };
        let join = reading.puzzles.as_ref().map(load).transpose()?;
        let choice = layout.describe(games.usual.single_target().ok());
        [choice]
            .into_iter()
            .chain(games.note())
            .chain(layout.notes.clone())
            .for_each(|note| job.progress.note(&note));
        Ok(Self { reading, layout, join, origin: origins[0].clone(), games })
    }

    /// `batch` with the columns of its puzzles, once the games are those of its file.
    fn turn_to<'b>(&mut self, batch: &'b Batch) -> Result<Cow<'b, Batch>> {
        let joined = self.join.as_ref().map(|join| join.joined(batch)).transpose()?;
        let batch = joined.map_or(Cow::Borrowed(batch), Cow::Owned);
        if batch.origin.metadata() != self.origin.metadata() {
            self.games = Games::of_file(&self.reading.options, &batch.origin)?;
            self.origin = batch.origin.clone();
        }
        Ok(batch)
    }

    /// There is at least one game, even with no rows.
    fn by_game<'b>(&self, batch: &'b Batch) -> Result<RowsByGame<'b>> {
        let mut by_game = RowsByGame::new();
        for (row, label) in
            self.layout.puzzles.games(&batch.columns)?.into_iter().flatten().enumerate()
        {
            by_game.entry(label).or_default().push(row);
        }
        if by_game.is_empty() {
            by_game.insert("".into(), (0..batch.lines.len()).collect());
        }
        Ok(by_game)
    }

    /// The game that `label` names, if it names one, and the puzzles of `rows` under it.
    fn read<'b>(
        &self,
        batch: &'b Batch,
        label: &str,
        rows: &[usize],
    ) -> Result<(Option<GivenGame>, Vec<Slot<'b>>)> {
        let game = match self.games.of_row(label) {
            Ok(game) => game,
            Err(cause) => {
                return Ok((None, rows.iter().map(|_| Err(cause.clone().into())).collect()));
            }
        };
        let (style, share) =
            (row_style(&game), rows.len().div_ceil(rayon::current_num_threads()).max(1));
        let shares =
            parallel::try_map(rows.chunks(share), |rows| self.layout.read(batch, rows, style))?;
        let puzzles = shares.into_iter().flatten();
        Ok((Some(game), puzzles.map(|puzzle| Ok(puzzle?)).collect()))
    }
}

/// Refuses a table most of whose rows have several replies where one is sought.
fn refuse_lists(slots: &[Slot<'_>]) -> Result<()> {
    let list = |slot: &Slot<'_>| match slot {
        Err(BadRow::Unreadable(RowError::Answer(list @ AnswerError::Several(_)))) => {
            Some(list.clone())
        }
        _ => None,
    };
    let lists: Vec<_> = slots.iter().filter_map(list).collect();
    lists
        .first()
        .filter(|_| 2 * lists.len() >= slots.len())
        .map_or(Ok(()), |list| Err(list.clone().into()))
}

/// The columns of several parts as those of one, with the rows of each at their positions.
fn in_row_order(mut parts: Vec<NewColumns>, by_game: &RowsByGame<'_>) -> NewColumns {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let mut sources = vec![(0, 0); by_game.values().map(Vec::len).sum()];
    for (part, rows) in by_game.values().enumerate() {
        rows.iter().enumerate().for_each(|(at, &row)| sources[row] = (part, at));
    }
    let column = |(at, (name, _)): (usize, &(&'static str, ArrayRef))| {
        let arrays: Vec<_> = parts.iter().map(|part| part[at].1.as_ref()).collect();
        (*name, interleave(&arrays, &sources).expect("every game has the same columns"))
    };
    parts[0].iter().enumerate().map(column).collect()
}

pub(super) struct Pipeline<'a, A> {
    table: &'a Table,
    rows: Rows<'a>,
    appender: A,
    /// The game that the appender is set to.
    game: GivenGame,
    /// What reading and writing the table take.
    table_bytes: usize,
    job: Job<'a>,
    rows_done: u64,
    errors: u64,
    has_short_hands: bool,
    /// The limits of the games that have been played, each once.
    limits: Vec<RuleLimits>,
}

impl<'a, A: Appender> Pipeline<'a, A> {
    pub fn new(
        reading: &'a Reading,
        table: &'a Table,
        options: A::Options,
        job: Job<'a>,
    ) -> Result<Self> {
        let mut rows = Rows::new::<A>(reading, table, &options, job)?;
        let (mut first_game, mut first, mut seen) = (None, Vec::new(), 0);
        let has_answers = A::answers(&options).is_some();
        job.resources.install(|| {
            table.each_batch::<Failure>(Some(&rows.layout.columns()), |batch| {
                let batch = rows.turn_to(&batch)?;
                for (label, positions) in rows.by_game(&batch)? {
                    let (game, slots) = rows.read(
                        &batch,
                        &label,
                        &positions[..positions.len().min(FIRST_ROWS - seen)],
                    )?;
                    refuse_lists(&slots)?;
                    first_game = first_game.take().or(game);
                    seen += slots.len();
                    first.extend(slots.into_iter().flatten().map(|row| row.puzzle));
                }
                Ok(if seen == FIRST_ROWS || has_answers { Break(()) } else { Continue(()) })
            })
        })?;
        let game = first_game.unwrap_or_else(|| rows.games.usual.clone());
        let table_bytes =
            BATCH_BYTES + table.reading_bytes()? + rows.join.as_ref().map_or(0, |join| join.bytes);
        let planning =
            Planning { game: &game, layout: &rows.layout, first, rows: table.rows(), table_bytes };
        let appender = A::plan(options, planning, job)?;
        Ok(Self {
            table,
            rows,
            appender,
            game,
            table_bytes,
            job,
            rows_done: 0,
            errors: 0,
            has_short_hands: false,
            limits: Vec::new(),
        })
    }

    /// The columns of the table that it reads.
    pub fn columns(&self) -> Vec<usize> {
        self.rows.layout.columns()
    }

    /// Gives `write` each batch's own columns and its added ones.
    pub fn run(
        &mut self,
        needed: Option<&[usize]>,
        mut write: impl FnMut(&RecordBatch, &RecordBatch) -> Result<()> + Send,
    ) -> Result<()> {
        let (table, job) = (self.table, self.job);
        let mut extend = |batch: Batch| {
            job.resources.cancel.check()?;
            allocator::keep_within(job.resources.memory);
            job.progress.advance(self.rows_done as f64 / table.rows().max(1) as f64);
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
                let reader = scope.spawn(|| table.each_batch::<Failure>(needed, send));
                batches.into_iter().try_for_each(extend)?;
                reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    /// The new columns, `error` last, of those `rows` that name the game `label`.
    fn columns_of(&mut self, batch: &Batch, label: &str, rows: &[usize]) -> Result<NewColumns> {
        let (game, mut slots) = self.rows.read(batch, label, rows)?;
        if let Some(game) = game.filter(|game| !is_played_alike(game, &self.game)) {
            self.appender.switch_to(&game, self.table_bytes, self.job);
            self.game = game;
        }
        let limits = RuleLimits::of(&self.game.rules);
        self.limits.extend(limits.filter(|limits| !self.limits.contains(limits)));
        let short = slots
            .iter()
            .flatten()
            .find(|row| self.rows.layout.puzzles.is_short(row.puzzle.cards.len()));
        if let Some(row) = short.filter(|_| !self.has_short_hands) {
            self.has_short_hands = true;
            let place = batch.place_of(row.position);
            self.job
                .progress
                .note(&format!("{place} has an empty card; such rows are read as smaller hands"));
        }
        let mut added = self.appender.append(&mut slots, batch)?;
        let errors: StringArray =
            slots.iter().map(|slot| slot.as_ref().err().map(BadRow::to_string)).collect();
        added.push(("error", Arc::new(errors)));
        Ok(added)
    }

    fn added_to(&mut self, batch: &Batch) -> Result<RecordBatch> {
        let (batch, progress) = (self.rows.turn_to(batch)?, self.job.progress);
        let by_game = self.rows.by_game(&batch)?;
        let parts = by_game.iter().map(|(label, rows)| self.columns_of(&batch, label, rows));
        let added = in_row_order(parts.collect::<Result<_>>()?, &by_game);

        for (row, error) in added[added.len() - 1].1.as_string::<i32>().iter().enumerate() {
            self.errors += u64::from(error.is_some());
            if let Some(error) = error.filter(|_| self.errors <= NAMED_ERRORS) {
                progress.note(&format!("{}: {error}", batch.place_of(row)));
            }
        }
        let (mut fields, mut arrays, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
        for (name, array) in added {
            let free = free_name(self.table.schema(), name);
            renamed.extend((free != name).then(|| format!("`{name}` as `{free}`")));
            let sentence = description(name).expect("every column has a description");
            fields.push(described(Field::new(free, array.data_type().clone(), true), sentence));
            arrays.push(array);
        }
        if self.rows_done == 0 && !renamed.is_empty() {
            progress.note(&format!("to keep your columns, wrote {}", renamed.join(", ")));
        }
        self.rows_done += batch.lines.len() as u64;
        Ok(RecordBatch::try_new(Schema::new_with_metadata(fields, self.metadata()).into(), arrays)
            .expect("each has a cell for each row"))
    }

    /// The limits, if every row has the same. Where rows name their games, those say the limits.
    fn metadata(&self) -> HashMap<String, String> {
        let origins = self.table.origins();
        let is_one_game = !self.rows.layout.puzzles.has_games()
            && origins.iter().all(|origin| origin.metadata() == origins[0].metadata());
        let entry = |limits| {
            (LIMITS_KEY.into(), serde_json::to_string(&limits).expect("limits are plain data"))
        };
        RuleLimits::of(&self.game.rules).filter(|_| is_one_game).map(entry).into_iter().collect()
    }

    pub fn conclude(self, out: Option<&Path>) -> Result<Extended<A::Findings>> {
        if self.errors > 0 {
            self.job.progress.note(&format!(
                "{} could not be used; each is kept, with the cause in its `error` cell",
                counted(self.errors, "row")
            ));
        }
        let path = out.map(|path| path.display().to_string());
        Ok(Extended {
            findings: self.appender.conclude(self.job.progress)?,
            rows: self.rows_done,
            errors: self.errors,
            limits: self.limits,
            path,
        })
    }
}
