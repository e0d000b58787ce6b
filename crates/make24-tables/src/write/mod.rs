//! Writes a user's table back with more columns.

mod json_types;
mod parquet_copy;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::Schema;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use rayon::prelude::*;

use self::parquet_copy::ParquetCopy;
pub use self::text::{text_header, text_rows};
use crate::{Context, Error, Format, Pending, Result, Table};

/// A Parquet row group is closed at about this size.
const GROUP_BYTES: usize = 8 << 20;
/// Rows that one thread turns into text at a time.
const TEXT_ROWS: usize = 1_024;

/// How make24 compresses Parquet.
pub fn zstd_properties() -> WriterPropertiesBuilder {
    WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()))
}

/// `name`, behind as many of `make24_` as it takes to differ from every column. Databases and
/// spreadsheets ignore case in names, so this does too.
pub fn free_name(schema: &Schema, name: &str) -> String {
    let mut free = name.to_owned();
    while schema.fields().iter().any(|field| field.name().trim().eq_ignore_ascii_case(&free)) {
        free.insert_str(0, "make24_");
    }
    free
}

/// The columns of `own`, then those of `added`.
pub fn with_columns(own: &RecordBatch, added: &RecordBatch) -> RecordBatch {
    let fields = [&own.schema_ref().fields()[..], added.schema_ref().fields()].concat();
    let schema = Schema::new_with_metadata(fields, own.schema_ref().metadata().clone());
    RecordBatch::try_new(schema.into(), [own.columns(), added.columns()].concat())
        .expect("each added column has a cell for each row")
}

enum Sink {
    Stdout,
    /// Text, or Parquet before its first batch.
    File(Pending),
    Parquet(Box<ArrowWriter<Pending>>),
    ParquetCopy(Box<ParquetCopy>),
}

/// The destination of an annotated or graded table.
pub struct TableWriter<'t> {
    table: &'t Table,
    format: Format,
    path: PathBuf,
    /// Absent only while a batch is being written.
    sink: Option<Sink>,
    started: bool,
}

impl<'t> TableWriter<'t> {
    /// To the file at `out`, in the format of its ending, or as CSV to standard output.
    ///
    /// # Errors
    ///
    /// If the file cannot be made, or the format cannot hold one of the table's columns.
    pub fn create(out: Option<&Path>, force: bool, table: &'t Table) -> Result<Self> {
        let format = match out {
            Some(path) => Format::of(path).ok_or_else(|| Error::UnknownFormat(path.into()))?,
            None => Format::Csv,
        };
        if let Some(file) = table.parquet().filter(|_| format != Format::Parquet) {
            file.check_text()?;
        }
        let sink =
            out.map_or(Ok(Sink::Stdout), |path| Pending::create(path, force).map(Sink::File))?;
        let path = out.unwrap_or(Path::new("standard output")).into();
        Ok(Self { table, format, path, sink: Some(sink), started: false })
    }

    /// Whether the table's own columns are copied from its file, and so need not be read.
    pub fn copies_columns(&self) -> bool {
        self.format == Format::Parquet && self.table.parquet().is_some()
    }

    /// Writes the next rows: the table's `own` columns, then the `added` ones.
    ///
    /// # Errors
    ///
    /// If writing fails, or a column has no text.
    pub fn write(&mut self, own: &RecordBatch, added: &RecordBatch) -> Result<()> {
        let first = !std::mem::replace(&mut self.started, true);
        let batch = match self.format {
            Format::Parquet => return Ok(self.write_parquet(own, added).writing(&self.path)?),
            Format::JsonLines => distinctly_named(&with_columns(own, added)),
            Format::Csv | Format::Tsv => with_columns(own, &defused(added)),
        };
        let format = self.format;
        let header = if first { text_header(batch.schema_ref(), format) } else { Vec::new() };
        let encode = |start: usize| {
            text_rows(&batch.slice(start, (batch.num_rows() - start).min(TEXT_ROWS)), format)
        };
        let starts = (0..batch.num_rows()).into_par_iter().step_by(TEXT_ROWS);
        let pieces = starts.map(encode).collect::<Result<Vec<_>>>()?;
        let written = [header].iter().chain(&pieces).try_for_each(|piece| match &mut self.sink {
            Some(Sink::File(file)) => file.write_all(piece),
            _ => io::stdout().lock().write_all(piece),
        });
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::ReaderGone),
            written => Ok(written.writing(&self.path)?),
        }
    }

    fn write_parquet(
        &mut self,
        own: &RecordBatch,
        added: &RecordBatch,
    ) -> parquet::errors::Result<()> {
        let sink = self.sink.take().expect("a failed write ends the job");
        if let Some(input) = self.table.parquet() {
            let mut copy = match sink {
                Sink::File(out) => Box::new(ParquetCopy::new(
                    input.reopen()?,
                    input.metadata(),
                    added.schema(),
                    out,
                )?),
                Sink::ParquetCopy(copy) => copy,
                Sink::Stdout | Sink::Parquet(_) => unreachable!("a copy goes to a file"),
            };
            copy.write(added)?;
            self.sink = Some(Sink::ParquetCopy(copy));
            return Ok(());
        }
        let batch = distinctly_named(&with_columns(own, added));
        let batch = json_types::typed(&batch, &self.table.json_types())?;
        let mut writer = match sink {
            Sink::File(out) => Box::new(ArrowWriter::try_new(
                out,
                batch.schema(),
                Some(zstd_properties().build()),
            )?),
            Sink::Parquet(writer) => writer,
            Sink::Stdout | Sink::ParquetCopy(_) => unreachable!("Parquet goes to a file"),
        };
        writer.write(&batch)?;
        if writer.memory_size() > GROUP_BYTES {
            writer.flush()?;
        }
        self.sink = Some(Sink::Parquet(writer));
        Ok(())
    }

    /// Puts the file in its place.
    ///
    /// # Errors
    ///
    /// If writing fails.
    pub fn finish(self) -> Result<()> {
        match self.sink.expect("a failed write ends the job") {
            Sink::Stdout => Ok(io::stdout().flush().writing(&self.path)?),
            Sink::File(file) => file.commit(),
            Sink::Parquet(writer) => writer.into_inner().writing(&self.path)?.commit(),
            Sink::ParquetCopy(copy) => copy.finish().writing(&self.path)?.commit(),
        }
    }
}

/// Puts an apostrophe before added text that a spreadsheet would run, such as `-8/3`.
fn defused(added: &RecordBatch) -> RecordBatch {
    let would_run = |text: &str| {
        text.starts_with(['=', '+', '-', '@', '\t', '\r'])
            && !text[1..].bytes().all(|byte| byte.is_ascii_digit())
    };
    let safe = |text: &str| if would_run(text) { format!("'{text}") } else { text.into() };
    let defuse = |column: &ArrayRef| match column.as_string_opt::<i32>() {
        Some(texts) if texts.iter().flatten().any(would_run) => {
            Arc::new(texts.iter().map(|text| text.map(safe)).collect::<StringArray>())
        }
        _ => column.clone(),
    };
    RecordBatch::try_new(added.schema(), added.columns().iter().map(defuse).collect())
        .expect("only text changed")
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
