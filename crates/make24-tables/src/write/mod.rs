//! Writes a user's table back with more columns, or a new one.

mod json_types;
mod parquet_copy;
mod spool;
mod text;
mod text_file;
mod typed_file;
mod workbook;
mod worksheet;

use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use indexmap::IndexSet;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};

use self::parquet_copy::ParquetCopy;
pub(crate) use self::text::unguarded;
pub use self::text::{text_header, text_rows};
use self::text_file::TextFile;
use self::typed_file::TypedFile;
use self::workbook::WorkbookFile;
pub use self::worksheet::{Page, Worksheet};
use crate::cells::check_text;
use crate::cells::spelling::has_non_finite;
use crate::format::{TableFormat, Typed};
use crate::hands::cards::excerpt;
use crate::read::{JsonType, ParquetFile};
use crate::{Context, Error, Format, Pending, Result, Table};

/// How make24 compresses Parquet.
pub fn zstd_properties() -> WriterPropertiesBuilder {
    WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()))
}

pub fn with_columns(own: &RecordBatch, added: &RecordBatch) -> RecordBatch {
    let fields = [&own.schema_ref().fields()[..], added.schema_ref().fields()].concat();
    let mut metadata = own.schema_ref().metadata().clone();
    metadata.extend(added.schema_ref().metadata().clone());
    let schema = Schema::new_with_metadata(fields, metadata);
    RecordBatch::try_new(schema.into(), [own.columns(), added.columns()].concat())
        .expect("each added column has a cell for each row")
}

enum Sink {
    Text(Box<TextFile>),
    Workbook(Box<WorkbookFile>),
    /// Before the first batch, which settles the types of the added columns.
    Unstarted(Typed, Pending),
    Typed(Box<TypedFile>),
    ParquetCopy(Box<ParquetCopy>),
}

/// The destination of a table.
pub struct TableWriter<'t> {
    /// The user's, where its columns are copied from its file.
    copied: Option<&'t ParquetFile>,
    json_types: Vec<Option<JsonType>>,
    /// The first columns, if they came from delimited text. They go back to it exactly as they were.
    verbatim: Vec<bool>,
    path: PathBuf,
    /// Absent only while a batch is being written.
    sink: Option<Sink>,
    /// The columns in which JSON Lines has been given a value that JSON lacks.
    non_finite: IndexSet<String>,
}

fn format_of(out: Option<&Path>) -> Result<TableFormat> {
    let Some(path) = out else { return Ok(TableFormat::Text(Format::Csv, None)) };
    TableFormat::of(path).ok_or_else(|| Error::UnknownFormat(path.into()))
}

impl<'t> TableWriter<'t> {
    /// A writer to the file at `out`, in the format of its ending, or of CSV to standard output.
    pub fn create(out: Option<&Path>, force: bool, table: &'t Table) -> Result<Self> {
        let format = format_of(out)?;
        let copied = table.parquet().filter(|_| format == TableFormat::Typed(Typed::Parquet));
        if copied.is_none() {
            table.check_exact()?;
        }
        if format == TableFormat::Workbook && table.rows() > workbook::MAX_ROWS {
            return Err(workbook::too_long());
        }
        let (json_types, verbatim) = (table.json_types(), table.delimited_columns());
        Ok(Self { copied, json_types, verbatim, ..Self::for_new_table(out, force)? })
    }

    pub fn for_new_table(out: Option<&Path>, force: bool) -> Result<Self> {
        let format = format_of(out)?;
        let path = out.unwrap_or(Path::new("standard output"));
        let sink = match (format, out.map(|path| Pending::create(path, force)).transpose()?) {
            (TableFormat::Text(format, packing), file) => {
                Sink::Text(Box::new(TextFile::new(format, packing, file, path)?))
            }
            (TableFormat::Typed(format), Some(file)) => Sink::Unstarted(format, file),
            (TableFormat::Workbook, Some(file)) => Sink::Workbook(WorkbookFile::new(file)?.into()),
            (_, None) => unreachable!("standard output takes text"),
        };
        Ok(Self {
            copied: None,
            json_types: Vec::new(),
            verbatim: Vec::new(),
            path: path.into(),
            sink: Some(sink),
            non_finite: IndexSet::new(),
        })
    }

    /// Leaves the text of this many columns as it is, where a spreadsheet would run it.
    pub fn unguarded(self, columns: usize) -> Self {
        Self { verbatim: vec![true; columns], ..self }
    }

    /// Whether the table's own columns are copied from its file, and so need not be read.
    pub fn copies_columns(&self) -> bool {
        self.copied.is_some()
    }

    /// Writes the next rows: the table's `own` columns, then the `added` ones.
    pub fn write(&mut self, own: &RecordBatch, added: &RecordBatch) -> Result<()> {
        let mut sink = self.sink.take().expect("a failed write ends the job");
        if matches!(sink, Sink::Text(_) | Sink::Workbook(_)) {
            let mut columns = own.schema_ref().fields().iter().zip(own.columns());
            columns.try_for_each(|(field, column)| check_text(field, column))?;
        }
        match &mut sink {
            Sink::Text(file) if file.format == Format::JsonLines => {
                let columns = own.schema_ref().fields().iter().zip(own.columns());
                let non_finite = columns.filter(|(_, column)| has_non_finite(column));
                self.non_finite.extend(non_finite.map(|(field, _)| excerpt(field.name())));
                file.write(&distinctly_named(&with_columns(own, added)), &[])?;
            }
            Sink::Text(file) => {
                let columns = 0..own.num_columns() + added.num_columns();
                let guarded =
                    Vec::from_iter(columns.map(|at| self.verbatim.get(at) != Some(&true)));
                file.write(&with_columns(own, added), &guarded)?;
            }
            Sink::Workbook(file) => file.write(&with_columns(own, added))?,
            _ => sink = self.write_typed(sink, own, added).writing(&self.path)?,
        }
        self.sink = Some(sink);
        Ok(())
    }

    /// Writes the next rows of a [new table](Self::for_new_table).
    pub fn write_new(&mut self, batch: &RecordBatch) -> Result<()> {
        self.write(batch, &batch.project(&[]).expect("no column is out of range"))
    }

    fn write_typed(
        &self,
        sink: Sink,
        own: &RecordBatch,
        added: &RecordBatch,
    ) -> parquet::errors::Result<Sink> {
        if let Some(input) = self.copied {
            let mut copy = match sink {
                Sink::Unstarted(_, out) => {
                    ParquetCopy::new(input.reopen()?, input.metadata(), added.schema(), out)?.into()
                }
                Sink::ParquetCopy(copy) => copy,
                _ => unreachable!("a copy is Parquet"),
            };
            return copy.write(added).map(|()| Sink::ParquetCopy(copy));
        }
        let batch =
            json_types::typed(&distinctly_named(&with_columns(own, added)), &self.json_types)?;
        let mut file = match sink {
            Sink::Unstarted(format, out) => TypedFile::new(format, batch.schema_ref(), out)?.into(),
            Sink::Typed(file) => file,
            _ => unreachable!("the other sinks take text"),
        };
        file.write(&batch).map(|()| Sink::Typed(file))
    }

    /// What the user should know of the rows that were written.
    pub fn note(&self) -> Option<String> {
        let columns = Vec::from_iter(self.non_finite.iter().map(String::as_str)).join(", ");
        (!columns.is_empty()).then(|| {
            format!("wrote NaN and Infinity in {columns} as Python does; a strict reader of JSON refuses them")
        })
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        match self.sink.expect("a failed write ends the job") {
            Sink::Text(file) => file.finish(),
            Sink::Workbook(file) => file.finish(),
            Sink::Unstarted(_, file) => file.commit(),
            Sink::Typed(file) => file.finish().writing(&self.path)?.commit(),
            Sink::ParquetCopy(copy) => copy.finish().writing(&self.path)?.commit(),
        }
    }
}

/// CSV may repeat a name, but a JSON key or a Parquet column would hide its twin.
fn distinctly_named(batch: &RecordBatch) -> RecordBatch {
    let mut fields = batch.schema_ref().fields().to_vec();
    for at in 0..fields.len() {
        if fields[..at].iter().any(|field| field.name() == fields[at].name()) {
            let mut names = (2..).map(|n| format!("{}_{n}", fields[at].name()));
            let free = names.find(|name| fields.iter().all(|field| field.name() != name));
            fields[at] =
                (*fields[at]).clone().with_name(free.expect("numbers do not run out")).into();
        }
    }
    let schema = Schema::new_with_metadata(fields, batch.schema_ref().metadata().clone());
    RecordBatch::try_new(schema.into(), batch.columns().to_vec()).expect("only names changed")
}
