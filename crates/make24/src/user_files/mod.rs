//! `annotate` and `grade`: adds columns to a user's own table, row by row, losing nothing.

mod annotate;
mod distinct;
mod grade;
mod layout;

use std::path::Path;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{Field, Schema};
use make24_census::{Game, Progress, Resources};
use make24_core::Result;
use make24_store::{Batch, Table, TableWriter};
use serde_json::{Value, json};

pub(crate) use self::annotate::Annotator;
pub(crate) use self::grade::Marker;
pub(crate) use self::layout::Choices;
use self::layout::{Item, Layout};
use crate::cli::args::AnnotateArgs;
use crate::report::{Report, counted};

/// Bad rows that are named one by one.
const NAMED_ERRORS: u64 = 20;

/// What a command adds to each row.
pub(crate) trait Appender: Send {
    /// Whether rows have an answer.
    const ANSWERS: bool;

    /// The new columns. An item that turns out to be bad is replaced by its error.
    fn append(
        &mut self,
        items: &mut [Result<Item<'_>>],
        progress: &dyn Progress,
    ) -> Result<Vec<(&'static str, ArrayRef)>>;

    /// What it found over all rows, as a phrase and as JSON.
    fn conclude(self) -> Result<(String, Value)>;
}

/// Takes a table's batches through an [`Appender`].
struct Pipeline<'a, A> {
    appender: A,
    game: &'a Game,
    choices: &'a Choices<'a>,
    progress: &'a dyn Progress,
    unit: &'static str,
    layout: Option<Layout>,
    rows: u64,
    errors: u64,
    has_short_hands: bool,
}

impl<'a, A: Appender> Pipeline<'a, A> {
    fn new(
        appender: A,
        game: &'a Game,
        choices: &'a Choices<'a>,
        unit: &'static str,
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            appender,
            game,
            choices,
            progress,
            unit,
            layout: None,
            rows: 0,
            errors: 0,
            has_short_hands: false,
        }
    }

    /// The batch with its new columns.
    fn extend(&mut self, batch: &Batch) -> Result<RecordBatch> {
        let first = self.layout.is_none();
        let layout = match &mut self.layout {
            Some(layout) => layout,
            unknown => unknown.insert(Layout::find(
                &batch.columns,
                self.game,
                self.choices,
                A::ANSWERS,
                self.progress,
            )?),
        };
        let mut items = layout.items(batch, self.game)?;
        let short =
            items.iter().position(|item| item.as_ref().is_ok_and(|item| layout.is_short(item)));
        if let Some(row) = short.filter(|_| !self.has_short_hands) {
            self.has_short_hands = true;
            self.progress.note(&format!(
                "{} {} has an empty card; such rows are read as smaller hands",
                self.unit, batch.lines[row]
            ));
        }
        let mut added = self.appender.append(&mut items, self.progress)?;
        let errors = items.iter().map(|item| item.as_ref().err().map(|error| error.to_string()));
        for (error, line) in
            errors.clone().zip(&batch.lines).filter_map(|(error, line)| Some((error?, line)))
        {
            self.errors += 1;
            if self.errors <= NAMED_ERRORS {
                self.progress.note(&format!("{} {line}: {error}", self.unit));
            }
        }
        added.push(("error", std::sync::Arc::new(errors.collect::<StringArray>())));
        self.rows += items.len() as u64;

        let schema = batch.columns.schema_ref();
        let (mut fields, mut columns) =
            (schema.fields().to_vec(), batch.columns.columns().to_vec());
        let mut renamed = Vec::new();
        for (name, array) in added {
            // Databases and spreadsheets ignore case in names.
            let mut free = name.to_owned();
            while fields.iter().any(|field| field.name().trim().eq_ignore_ascii_case(&free)) {
                free.insert_str(0, "make24_");
            }
            renamed.extend((free != name).then(|| format!("`{name}` as `{free}`")));
            fields.push(Field::new(free, array.data_type().clone(), true).into());
            columns.push(array);
        }
        if first && !renamed.is_empty() {
            self.progress.note(&format!("to keep your columns, wrote {}", renamed.join(", ")));
        }
        let schema = Schema::new_with_metadata(fields, schema.metadata().clone());
        Ok(RecordBatch::try_new(schema.into(), columns)
            .expect("each new column has a cell for each row"))
    }

    fn conclude(self) -> Result<Report> {
        if self.errors > 0 {
            self.progress.note(&format!(
                "{} could not be used; each is kept, with the cause in its `error` cell",
                counted(self.errors, "row")
            ));
        }
        let (phrase, mut json) = self.appender.conclude()?;
        json["rows"] = self.rows.into();
        json["errors"] = self.errors.into();
        Ok(Report {
            lines: vec![format!(
                "{}: {phrase}, {}",
                counted(self.rows, "row"),
                counted(self.errors, "error")
            )],
            json,
            no: false,
        })
    }
}

pub(crate) fn open(path: &Path, choices: &Choices<'_>, progress: &dyn Progress) -> Result<Table> {
    let clues = make24_store::Clues {
        is_heading: &|cell| choices.is_heading(cell),
        is_data: &layout::is_data,
    };
    let table = Table::open(path, &clues)?;
    table.notes.iter().for_each(|note| progress.note(note));
    Ok(table)
}

/// Writes `table` to `out`, or to standard output, with the appender's columns.
pub(crate) fn process(
    table: &Table,
    (out, force): (Option<&Path>, bool),
    appender: impl Appender,
    (game, choices): (&Game, &Choices<'_>),
    resources: &Resources,
    progress: &dyn Progress,
) -> Result<Report> {
    let out = out.filter(|path| *path != Path::new("-"));
    let mut writer = TableWriter::create(out, force, table)?;
    let mut pipeline = Pipeline::new(appender, game, choices, table.unit(), progress);
    if out.is_some() {
        progress.phase("rows");
    }
    resources.install(|| {
        table.each_batch(|batch| {
            resources.cancel.check()?;
            progress.advance(pipeline.rows as f64 / table.rows().max(1) as f64);
            writer.write(&pipeline.extend(&batch)?)
        })
    })?;
    let mut report = pipeline.conclude()?;
    writer.finish()?;
    let Some(path) = out else {
        report.lines.iter().for_each(|line| progress.note(line));
        return Ok(Report::default());
    };
    report.lines.push(format!("written to {}", path.display()));
    report.json["path"] = json!(path.display().to_string());
    Ok(report)
}

/// Annotates a table that is in memory.
pub fn annotate_batches(
    args: &AnnotateArgs,
    batches: Vec<RecordBatch>,
    resources: &Resources,
    progress: &dyn Progress,
) -> Result<Vec<RecordBatch>> {
    let (game, choices) = (args.game.for_given_hands()?, args.table.choices(&args.game, None));
    let mut pipeline = Pipeline::new(
        Annotator::new(&game, args.columns.as_deref(), resources)?,
        &game,
        &choices,
        "row",
        progress,
    );
    let total: usize = batches.iter().map(RecordBatch::num_rows).sum();
    progress.phase("rows");
    let extended = resources.install(|| {
        let pieces = batches.iter().flat_map(|batch| {
            let starts = (0..batch.num_rows().max(1)).step_by(8_192);
            starts.map(|start| batch.slice(start, (batch.num_rows() - start).min(8_192)))
        });
        let extend = |piece| {
            resources.cancel.check()?;
            progress.advance(pipeline.rows as f64 / total.max(1) as f64);
            pipeline.extend(&Batch::of(piece, pipeline.rows))
        };
        pieces.map(extend).collect()
    })?;
    pipeline.conclude().map(|_| extended)
}
