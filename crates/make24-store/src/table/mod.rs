//! Users' own tables, read as they were saved and written back with nothing lost.
//!
//! Every format comes out as Arrow batches. Text files are read twice, first to learn their
//! columns, so memory does not grow with their length.

mod delimited;
mod json;
mod source;
mod write;

use std::fs::File;
use std::path::Path;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::SchemaRef;
use make24_core::{Error, Result};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use self::delimited::Delimited;
use self::json::Json;
use self::source::Source;
pub use self::write::TableWriter;

/// A batch ends at this many rows, or at about this many bytes.
const BATCH_ROWS: usize = 8_192;
const BATCH_BYTES: usize = 2 << 20;

/// What tells a header from a title or from data.
pub struct Clues<'a> {
    /// Whether a cell is the name of a column that the caller looks for.
    pub is_heading: &'a dyn Fn(&str) -> bool,
    /// Whether a row holds data.
    pub is_data: &'a dyn Fn(&[String]) -> bool,
}

/// Some rows of a table.
pub struct Batch {
    /// Their cells.
    pub columns: RecordBatch,
    /// The line of each in the file, or its position where a format has no lines; from 1.
    pub lines: Vec<u64>,
    /// For each, why it could not be read as a row, if it could not.
    pub faults: Vec<Option<String>>,
}

impl Batch {
    /// Arrow rows that follow `before` others.
    pub fn of(columns: RecordBatch, before: u64) -> Self {
        let rows = columns.num_rows();
        Self { columns, lines: (before + 1..).take(rows).collect(), faults: vec![None; rows] }
    }
}

enum Kind {
    Parquet { rows: u64 },
    Delimited(Delimited),
    Json(Json),
}

/// A table in a file, or on standard input.
pub struct Table {
    source: Source,
    kind: Kind,
    schema: SchemaRef,
    /// What was assumed or passed over in reading it.
    pub notes: Vec<String>,
}

impl Table {
    /// Tells the format from the content. `-` is standard input.
    pub fn open(path: &Path, clues: &Clues<'_>) -> Result<Self> {
        let (source, mut notes) = (Source::open(path)?, Vec::new());
        let (kind, schema) = if source.is_parquet() {
            let reader = parquet(&source)?;
            (
                Kind::Parquet { rows: reader.metadata().file_metadata().num_rows().unsigned_abs() },
                reader.schema().clone(),
            )
        } else if let Some(json) = Json::detect(&source)? {
            let schema = json.schema();
            (Kind::Json(json), schema)
        } else {
            let delimited = Delimited::detect(&source, clues, &mut notes)?;
            let schema = delimited.schema();
            (Kind::Delimited(delimited), schema)
        };
        Ok(Self { source, kind, schema, notes })
    }

    /// The columns.
    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// How many rows there are.
    pub fn rows(&self) -> u64 {
        match &self.kind {
            Kind::Parquet { rows }
            | Kind::Delimited(Delimited { rows, .. })
            | Kind::Json(Json { rows, .. }) => *rows,
        }
    }

    /// What [`Batch::lines`] count: `line` or `row`.
    pub fn unit(&self) -> &'static str {
        match &self.kind {
            Kind::Parquet { .. } | Kind::Json(Json { lines: false, .. }) => "row",
            _ => "line",
        }
    }

    /// Visits the rows in order. There is always at least one batch, if an empty one.
    pub fn each_batch(&self, mut visit: impl FnMut(Batch) -> Result<()>) -> Result<()> {
        let mut batcher = Batcher::new(&self.schema, &mut visit);
        match &self.kind {
            Kind::Delimited(delimited) => delimited.read(&self.source, &mut batcher)?,
            Kind::Json(json) => json.read(&self.source, &mut batcher)?,
            Kind::Parquet { .. } => {
                let reader = parquet(&self.source)?;
                let groups = reader.metadata().row_groups().iter();
                let widest =
                    groups.map(|group| group.total_byte_size() / group.num_rows().max(1)).max();
                let rows = (BATCH_BYTES / widest.unwrap_or(1).max(1) as usize).clamp(1, BATCH_ROWS);
                let mut before = 0;
                for columns in
                    reader.with_batch_size(rows).build().map_err(not_parquet(&self.source))?
                {
                    let batch = Batch::of(columns.map_err(not_parquet(&self.source))?, before);
                    before += batch.lines.len() as u64;
                    visit(batch)?;
                }
                return if before == 0 {
                    visit(Batch::of(RecordBatch::new_empty(self.schema.clone()), 0))
                } else {
                    Ok(())
                };
            }
        }
        if batcher.lines.is_empty() && batcher.sent { Ok(()) } else { batcher.flush() }
    }
}

fn not_parquet<E: std::fmt::Display>(source: &Source) -> impl Fn(E) -> Error {
    move |error| Error::Refused(format!("{} is not sound Parquet: {error}", source.name()))
}

fn parquet(source: &Source) -> Result<ParquetRecordBatchReaderBuilder<File>> {
    ParquetRecordBatchReaderBuilder::try_new(source.bytes()?).map_err(not_parquet(source))
}

/// Gathers rows of text into batches.
struct Batcher<'a> {
    schema: &'a SchemaRef,
    visit: &'a mut dyn FnMut(Batch) -> Result<()>,
    columns: Vec<StringBuilder>,
    lines: Vec<u64>,
    faults: Vec<Option<String>>,
    sent: bool,
}

impl<'a> Batcher<'a> {
    fn new(schema: &'a SchemaRef, visit: &'a mut dyn FnMut(Batch) -> Result<()>) -> Self {
        let columns = schema.fields().iter().map(|_| StringBuilder::new()).collect();
        Self { schema, visit, columns, lines: Vec::new(), faults: Vec::new(), sent: false }
    }

    /// `cell` gives the cell of each column.
    fn push<S: AsRef<str>>(
        &mut self,
        line: u64,
        fault: Option<String>,
        mut cell: impl FnMut(usize) -> Option<S>,
    ) -> Result<()> {
        self.columns.iter_mut().enumerate().for_each(|(at, column)| column.append_option(cell(at)));
        self.lines.push(line);
        self.faults.push(fault);
        let bytes: usize = self
            .columns
            .iter()
            .map(|column| column.values_slice().len() + 4 * self.lines.len())
            .sum();
        if self.lines.len() == BATCH_ROWS || bytes > BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let arrays =
            self.columns.iter_mut().map(|column| std::sync::Arc::new(column.finish()) as ArrayRef);
        let columns = RecordBatch::try_new(self.schema.clone(), arrays.collect())
            .expect("one string column for each field");
        self.sent = true;
        (self.visit)(Batch {
            columns,
            lines: std::mem::take(&mut self.lines),
            faults: std::mem::take(&mut self.faults),
        })
    }
}
