//! Every format, as Arrow batches. Text files are read more than once, first to learn their
//! columns, so memory does not grow with their length.

mod batcher;
mod delimited;
mod json;
mod parquet_file;
mod quotes;
mod source;

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};

use self::batcher::Batcher;
use self::delimited::Delimited;
use self::json::Json;
use self::parquet_file::ParquetFile;
use self::source::Source;
use crate::{Error, Result, RowError};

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
    pub faults: Vec<Option<RowError>>,
}

enum Kind {
    Delimited(Source, Delimited),
    Json(Source, Json),
    Parquet(ParquetFile),
    Memory(Vec<RecordBatch>),
}

/// A table in a file, on standard input or in memory.
pub struct Table {
    kind: Kind,
    schema: SchemaRef,
    /// What was assumed or passed over in reading it.
    pub notes: Vec<String>,
}

impl Table {
    /// A row of text is held this many times over on its way from one file to another.
    pub const COPIES_OF_A_ROW: usize = 10;

    /// Tells the format from the content. `-` is standard input. `memory` is for one long row.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is no table.
    pub fn open(path: &Path, clues: &Clues<'_>, memory: usize) -> Result<Self> {
        let longest_row = (memory / Self::COPIES_OF_A_ROW).max(BATCH_BYTES);
        let source = Source::open(path, longest_row)?;
        let mut notes = Vec::new();
        let (schema, kind) = if source.is_parquet() {
            let file = ParquetFile::open(source.name(), source.bytes()?)?;
            (file.schema(), Kind::Parquet(file))
        } else if let Some(json) = Json::detect(&source)? {
            (json.schema(), Kind::Json(source, json))
        } else {
            let delimited = Delimited::detect(&source, clues, &mut notes)?;
            (delimited.schema(), Kind::Delimited(source, delimited))
        };
        Ok(Self { kind, schema, notes })
    }

    /// Batches that all have this schema.
    pub fn in_memory(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Self { kind: Kind::Memory(batches), schema, notes: Vec::new() }
    }

    /// The columns.
    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// How many rows there are.
    pub fn rows(&self) -> u64 {
        match &self.kind {
            Kind::Delimited(_, Delimited { rows, .. }) | Kind::Json(_, Json { rows, .. }) => *rows,
            Kind::Parquet(file) => file.rows(),
            Kind::Memory(batches) => batches.iter().map(|batch| batch.num_rows() as u64).sum(),
        }
    }

    /// What [`Batch::lines`] count: `line` or `row`.
    pub fn unit(&self) -> &'static str {
        match &self.kind {
            Kind::Delimited(..) | Kind::Json(_, Json { lines: true, .. }) => "line",
            Kind::Json(..) | Kind::Parquet(_) | Kind::Memory(_) => "row",
        }
    }

    /// What reading it holds beyond a batch of ordinary size.
    ///
    /// # Errors
    ///
    /// If Parquet's pages are damaged.
    pub fn reading_bytes(&self) -> Result<usize> {
        match &self.kind {
            Kind::Delimited(source, _) | Kind::Json(source, _) => {
                Ok(source.longest_row_seen().saturating_sub(BATCH_BYTES) * Self::COPIES_OF_A_ROW)
            }
            Kind::Parquet(file) => file.reading_bytes(),
            Kind::Memory(_) => Ok(0),
        }
    }

    /// The value of one key of a Parquet file's metadata.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.parquet()?.metadata_value(key)
    }

    pub(crate) fn parquet(&self) -> Option<&ParquetFile> {
        if let Kind::Parquet(file) = &self.kind { Some(file) } else { None }
    }

    /// For JSON, the type of each column whose values have one.
    pub(crate) fn json_types(&self) -> Vec<Option<DataType>> {
        if let Kind::Json(_, json) = &self.kind { json.data_types() } else { Vec::new() }
    }

    /// Visits the rows in order until `visit` breaks. Only a table with no rows has an empty
    /// batch, and it has one. Columns other than the sorted `needed` may be left null.
    ///
    /// # Errors
    ///
    /// Those of reading, and of `visit`.
    pub fn each_batch<E: From<Error>>(
        &self,
        needed: Option<&[usize]>,
        mut visit: impl FnMut(Batch) -> std::result::Result<ControlFlow<()>, E>,
    ) -> std::result::Result<(), E> {
        let mut before = 0;
        let mut visit_numbered = |columns: RecordBatch| {
            let rows = columns.num_rows();
            let lines = (before + 1..).take(rows).collect();
            before += rows as u64;
            visit(Batch { columns, lines, faults: vec![None; rows] })
        };
        if self.rows() == 0 {
            return visit_numbered(RecordBatch::new_empty(self.schema.clone())).map(drop);
        }
        match &self.kind {
            Kind::Parquet(file) => {
                let all = Vec::from_iter(0..self.schema.fields().len());
                file.read(needed.unwrap_or(&all), &mut visit_numbered).map(drop)
            }
            Kind::Memory(batches) => {
                for batch in batches {
                    for start in (0..batch.num_rows()).step_by(BATCH_ROWS) {
                        let rows = batch.slice(start, (batch.num_rows() - start).min(BATCH_ROWS));
                        if visit_numbered(rows)?.is_break() {
                            return Ok(());
                        }
                    }
                }
                Ok(())
            }
            Kind::Delimited(source, text) => self.batched(visit, |rows| text.read(source, rows)),
            Kind::Json(source, json) => self.batched(visit, |rows| json.read(source, rows)),
        }
    }

    /// Visits the rows that `read` gives to a [`Batcher`].
    fn batched<E: From<Error>>(
        &self,
        mut visit: impl FnMut(Batch) -> std::result::Result<ControlFlow<()>, E>,
        read: impl FnOnce(&mut Batcher<'_>) -> Result<()>,
    ) -> std::result::Result<(), E> {
        let mut visited = Ok(Continue(()));
        let mut take = |batch| {
            visited = visit(batch);
            *visited.as_ref().unwrap_or(&Break(()))
        };
        let mut batcher = Batcher::new(&self.schema, &mut take);
        read(&mut batcher)?;
        _ = batcher.flush();
        visited.map(drop)
    }
}
