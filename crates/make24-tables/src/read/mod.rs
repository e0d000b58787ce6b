//! Every format, as Arrow batches. Text files are read more than once, first to learn their
//! columns, so memory does not grow with their length.

mod arrow_file;
mod batcher;
mod delimited;
mod header;
mod json;
mod open;
mod parquet_file;
mod partitions;
mod records;
mod row;
mod several;
mod signatures;
mod source;
mod workbook;

use std::ops::ControlFlow::{self, Break, Continue};

use arrow_array::RecordBatch;
use arrow_schema::{FieldRef, SchemaRef};

use self::arrow_file::ArrowFile;
use self::batcher::Batcher;
use self::delimited::Delimited;
pub(crate) use self::header::name_by_position;
pub(crate) use self::json::JsonType;
use self::json::{Form, Json};
pub use self::open::FileChoices;
pub(crate) use self::parquet_file::ParquetFile;
use self::several::Several;
use self::signatures::Content;
use self::source::Source;
use crate::{Error, Result, RowError};

/// A batch ends at this many rows, or at about this many bytes.
const BATCH_ROWS: usize = 8_192;
const BATCH_BYTES: usize = 2 << 20;

/// What tells a header from a title or from data.
pub struct Clues<'a> {
    /// Whether a cell is the name of a column that the caller looks for.
    pub is_heading: &'a dyn Fn(&str) -> bool,
    /// Whether such a name may also stand once, above the rows, and hold for them all.
    pub is_setting: &'a dyn Fn(&str) -> bool,
    /// Whether a row holds data.
    pub is_data: &'a dyn Fn(&[String]) -> bool,
    /// For each of these headings, whether answers may stand under it.
    pub hold_answers: &'a dyn Fn(&[String]) -> Vec<bool>,
}

#[derive(Clone)]
pub struct Batch {
    pub columns: RecordBatch,
    /// The line of each in the file, or its position where a format has no lines; from 1.
    pub lines: Vec<u64>,
    /// For each row, why it could not be read, if it could not.
    pub faults: Vec<Option<RowError>>,
    /// What `lines` count: `line` or `row`.
    pub(crate) unit: &'static str,
    /// Which file they are from, where there are several.
    pub(crate) file: Option<String>,
    /// The schema of that file, with its metadata.
    pub origin: SchemaRef,
}

impl Batch {
    /// Where a user finds one of its rows, such as `line 7`.
    pub fn place_of(&self, row: usize) -> String {
        let file = self.file.as_ref().map_or(String::new(), |file| format!("{file} "));
        format!("{file}{} {}", self.unit, self.lines[row])
    }
}

/// The memory of these rows alone, even if they are a slice of more.
fn bytes_of(batch: &RecordBatch) -> usize {
    batch.columns().iter().filter_map(|column| column.to_data().get_slice_memory_size().ok()).sum()
}

/// Takes the next batch, and breaks when it wants no more.
type Visit<'a, B, E> = &'a mut dyn FnMut(B) -> std::result::Result<ControlFlow<()>, E>;

/// Visits `batch` in slices of ordinary size.
fn each_slice<E>(
    batch: &RecordBatch,
    visit: Visit<'_, RecordBatch, E>,
) -> std::result::Result<ControlFlow<()>, E> {
    let rows = (BATCH_BYTES * batch.num_rows() / bytes_of(batch).max(1)).clamp(1, BATCH_ROWS);
    for start in (0..batch.num_rows()).step_by(rows) {
        if visit(batch.slice(start, (batch.num_rows() - start).min(rows)))?.is_break() {
            return Ok(Break(()));
        }
    }
    Ok(Continue(()))
}

enum Kind {
    Delimited(Source, Delimited),
    Json(Source, Json),
    Parquet(ParquetFile),
    Arrow(ArrowFile),
    Several(Several),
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

    /// Batches that all have this schema.
    pub fn in_memory(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Self { kind: Kind::Memory(batches), schema, notes: Vec::new() }
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    /// The schema of each of its files, with that file's metadata.
    pub fn origins(&self) -> Vec<&SchemaRef> {
        match &self.kind {
            Kind::Several(several) => several.parts.iter().map(|part| &part.table.schema).collect(),
            _ => vec![&self.schema],
        }
    }

    pub fn rows(&self) -> u64 {
        match &self.kind {
            Kind::Delimited(_, Delimited { rows, .. }) | Kind::Json(_, Json { rows, .. }) => *rows,
            Kind::Parquet(file) => file.rows(),
            Kind::Arrow(file) => file.rows,
            Kind::Several(several) => several.parts.iter().map(|part| part.table.rows()).sum(),
            Kind::Memory(batches) => batches.iter().map(|batch| batch.num_rows() as u64).sum(),
        }
    }

    /// Whether a null and empty text are different cells, as they are in all but CSV and its kin.
    pub fn has_nulls(&self) -> bool {
        !matches!(self.kind, Kind::Delimited(..))
    }

    /// For each column, whether all its cells come from delimited text.
    pub(crate) fn delimited_columns(&self) -> Vec<bool> {
        let is_delimited = |table: &Self| matches!(table.kind, Kind::Delimited(..));
        let is_column = |field: &FieldRef| match &self.kind {
            Kind::Several(several) => {
                let mut tables = several.parts.iter().map(|part| &part.table);
                tables.clone().any(|table| table.schema.index_of(field.name()).is_ok())
                    && tables.all(is_delimited)
            }
            _ => is_delimited(self),
        };
        self.schema.fields().iter().map(is_column).collect()
    }

    fn unit(&self) -> &'static str {
        match &self.kind {
            Kind::Json(Source { content: Content::Text, .. }, Json { form: Form::Lines, .. })
            | Kind::Delimited(..) => "line",
            _ => "row",
        }
    }

    /// What reading it holds beyond a batch of ordinary size.
    pub fn reading_bytes(&self) -> Result<usize> {
        match &self.kind {
            Kind::Delimited(source, _) | Kind::Json(source, _) => {
                Ok(source.longest_row_seen().saturating_sub(BATCH_BYTES) * Self::COPIES_OF_A_ROW)
            }
            Kind::Parquet(file) => file.reading_bytes(),
            Kind::Arrow(file) => Ok(2 * file.batch_bytes),
            Kind::Several(several) => several
                .parts
                .iter()
                .try_fold(0, |most, part| Ok(part.table.reading_bytes()?.max(most))),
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

    /// Refuses the first column that only a copy of its Parquet would leave unchanged.
    pub(crate) fn check_exact(&self) -> Result<()> {
        match &self.kind {
            Kind::Parquet(file) => file.check_text(),
            Kind::Several(several) => {
                several.parts.iter().try_for_each(|part| part.table.check_exact())
            }
            _ => Ok(()),
        }
    }

    /// The shape of each of the first columns that holds JSON as it was read.
    pub(crate) fn json_types(&self) -> Vec<Option<JsonType>> {
        match &self.kind {
            Kind::Json(_, json) => json.json_types(),
            Kind::Several(several) => several.json_types.clone(),
            _ => Vec::new(),
        }
    }

    /// Visits the rows in order until `visit` breaks. Only a table with no rows has an empty
    /// batch, and it has one. Columns other than the sorted `needed` may be left null.
    pub fn each_batch<E: From<Error>>(
        &self,
        needed: Option<&[usize]>,
        mut visit: impl FnMut(Batch) -> std::result::Result<ControlFlow<()>, E>,
    ) -> std::result::Result<(), E> {
        self.visit_batches(needed, &mut visit).map(drop)
    }

    fn visit_batches<E: From<Error>>(
        &self,
        needed: Option<&[usize]>,
        visit: Visit<'_, Batch, E>,
    ) -> std::result::Result<ControlFlow<()>, E> {
        let (mut before, unit) = (0, self.unit());
        let mut visit_numbered = |columns: RecordBatch| {
            let rows = columns.num_rows();
            let lines = (before + 1..).take(rows).collect();
            before += rows as u64;
            visit(Batch {
                columns,
                lines,
                faults: vec![None; rows],
                unit,
                file: None,
                origin: self.schema.clone(),
            })
        };
        if self.rows() == 0 {
            return visit_numbered(RecordBatch::new_empty(self.schema.clone()));
        }
        match &self.kind {
            Kind::Parquet(file) => {
                let all = Vec::from_iter(0..self.schema.fields().len());
                file.read(needed.unwrap_or(&all), &mut visit_numbered)
            }
            Kind::Arrow(file) => file.read(&mut |batch| each_slice(&batch, &mut visit_numbered)),
            Kind::Memory(batches) => {
                until_break(batches.iter().map(|batch| each_slice(batch, &mut visit_numbered)))
            }
            Kind::Several(several) => {
                let parts = several.parts.iter().filter(|part| part.table.rows() > 0);
                until_break(parts.map(|part| {
                    part.table.visit_batches(None, &mut |batch: Batch| {
                        let columns = several.widened(part, &batch.columns)?;
                        visit(Batch { columns, file: Some(part.name.clone()), ..batch })
                    })
                }))
            }
            Kind::Delimited(source, text) => self.batched(visit, |rows| text.read(source, rows)),
            Kind::Json(source, json) => self.batched(visit, |rows| json.read(source, rows)),
        }
    }

    /// Visits the rows that `read` gives to a [`Batcher`].
    fn batched<E: From<Error>>(
        &self,
        visit: Visit<'_, Batch, E>,
        read: impl FnOnce(&mut Batcher<'_>) -> Result<()>,
    ) -> std::result::Result<ControlFlow<()>, E> {
        let mut visited = Ok(Continue(()));
        let mut take = |batch| {
            visited = visit(Batch { unit: self.unit(), ..batch });
            *visited.as_ref().unwrap_or(&Break(()))
        };
        let mut batcher = Batcher::new(&self.schema, &mut take);
        read(&mut batcher)?;
        _ = batcher.flush();
        visited
    }
}

fn until_break<E>(
    mut visits: impl Iterator<Item = std::result::Result<ControlFlow<()>, E>>,
) -> std::result::Result<ControlFlow<()>, E> {
    visits.find(|visited| !matches!(visited, Ok(Continue(())))).unwrap_or(Ok(Continue(())))
}
