//! Writes a user's table back with more columns.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, StringArray};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use make24_core::{Result, refuse};
use parquet::arrow::ArrowWriter;
use rayon::prelude::*;

use super::{Kind, Table};
use crate::Format;
use crate::atomic::{Context, Pending};
use crate::cells::{Cells, csv_lines, csv_records, is_raw_json, json_lines};
use crate::parquet_file::compressed;

/// A Parquet row group is closed at about this size.
const GROUP_BYTES: usize = 8 << 20;

enum Sink {
    Stdout,
    File(Pending),
    Parquet(Box<ArrowWriter<Pending>>),
}

/// The destination of an annotated or graded table.
pub struct TableWriter {
    format: Format,
    path: PathBuf,
    sink: Option<Sink>,
    /// How many of the columns are the user's own.
    own: usize,
    /// The types of columns that were read from JSON.
    json_types: Vec<Option<DataType>>,
    started: bool,
}

impl TableWriter {
    /// To the file at `out`, in the format of its extension, or as CSV to standard output.
    pub fn create(out: Option<&Path>, force: bool, table: &Table) -> Result<Self> {
        let (format, path, sink) = match out.filter(|path| *path != Path::new("-")) {
            None => (Format::Csv, "standard output".into(), Sink::Stdout),
            Some(path) => match Format::of(path) {
                Some(format) => (format, path.into(), Sink::File(Pending::create(path, force)?)),
                None => refuse!(
                    "cannot tell a format from {}; end --out in .csv, .tsv, .jsonl or .parquet",
                    path.display()
                ),
            },
        };
        let json_types =
            if let Kind::Json(json) = &table.kind { json.data_types() } else { Vec::new() };
        Ok(Self {
            format,
            path,
            sink: Some(sink),
            own: table.schema.fields().len(),
            json_types,
            started: false,
        })
    }

    /// Writes rows that hold the table's own columns and then the added ones.
    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let first = !std::mem::replace(&mut self.started, true);
        if self.format == Format::Parquet {
            return self.write_parquet(&self.typed(&distinctly_named(batch)).writing(&self.path)?);
        }
        let delimiter = if self.format == Format::Tsv { b'\t' } else { b',' };
        let mut pieces = Vec::new();
        if first && self.format != Format::JsonLines {
            let names = batch.schema_ref().fields().iter().map(|field| Cow::from(field.name()));
            pieces.push(csv_records([names.collect()].into_iter(), delimiter));
        }
        let batch = if self.format == Format::JsonLines {
            distinctly_named(batch)
        } else {
            self.defused(batch)
        };
        let encode = |start: usize| {
            let rows = batch.slice(start, (batch.num_rows() - start).min(1_024));
            if self.format == Format::JsonLines {
                json_lines(&rows)
            } else {
                csv_lines(&rows, delimiter)
            }
        };
        pieces.extend(
            (0..batch.num_rows())
                .into_par_iter()
                .step_by(1_024)
                .map(encode)
                .collect::<Result<Vec<_>>>()?,
        );
        let written = match &mut self.sink {
            Some(Sink::File(file)) => file.write_all(&pieces.concat()),
            _ => io::stdout().lock().write_all(&pieces.concat()),
        };
        match written {
            // The reader, such as `head`, has all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                Err(make24_core::Error::Cancelled)
            }
            written => written.writing(&self.path),
        }
    }

    fn write_parquet(&mut self, batch: &RecordBatch) -> Result<()> {
        let mut writer = match self.sink.take() {
            Some(Sink::File(file)) => Box::new(
                ArrowWriter::try_new(file, batch.schema(), Some(compressed().build()))
                    .writing(&self.path)?,
            ),
            Some(Sink::Parquet(writer)) => writer,
            _ => unreachable!("Parquet goes to a file"),
        };
        writer.write(batch).writing(&self.path)?;
        if writer.memory_size() > GROUP_BYTES {
            writer.flush().writing(&self.path)?;
        }
        self.sink = Some(Sink::Parquet(writer));
        Ok(())
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        match self.sink {
            Some(Sink::File(file)) => file.commit(),
            Some(Sink::Parquet(writer)) => writer.into_inner().writing(&self.path)?.commit(),
            _ => io::stdout().flush().writing(&self.path),
        }
    }

    /// Puts an apostrophe before added text that a spreadsheet would run, such as `-8/3`.
    fn defused(&self, batch: &RecordBatch) -> RecordBatch {
        let runs = |text: &str| {
            text.starts_with(['=', '+', '-', '@', '\t', '\r'])
                && !text[1..].bytes().all(|b| b.is_ascii_digit())
        };
        let mut columns = batch.columns().to_vec();
        for column in &mut columns[self.own..] {
            if let Some(texts) =
                column.as_string_opt::<i32>().filter(|texts| texts.iter().flatten().any(runs))
            {
                let safe = |text: &str| if runs(text) { format!("'{text}") } else { text.into() };
                *column =
                    Arc::new(texts.iter().map(|text| text.map(safe)).collect::<StringArray>());
            }
        }
        RecordBatch::try_new(batch.schema(), columns).expect("only text changed")
    }

    /// Gives columns of JSON their types. One with no single type stays text.
    fn typed(&self, batch: &RecordBatch) -> std::result::Result<RecordBatch, ArrowError> {
        let mut fields = batch.schema_ref().fields().to_vec();
        let mut columns = batch.columns().to_vec();
        for (at, data_type) in self
            .json_types
            .iter()
            .enumerate()
            .filter(|(at, _)| is_raw_json(batch.schema_ref().field(*at)))
        {
            let raw = batch.column(at).as_string::<i32>();
            columns[at] = match data_type {
                Some(data_type) => from_json(raw, data_type)?,
                None => {
                    let mut cells = Cells::new(batch, at)
                        .map_err(|error| ArrowError::CastError(error.to_string()))?;
                    let text = |row| {
                        (raw.is_valid(row) && raw.value(row) != "null").then(|| cells.text(row))
                    };
                    Arc::new((0..raw.len()).map(text).collect::<StringArray>())
                }
            };
            fields[at] =
                Field::new(fields[at].name(), columns[at].data_type().clone(), true).into();
        }
        RecordBatch::try_new(
            Schema::new_with_metadata(fields, batch.schema_ref().metadata().clone()).into(),
            columns,
        )
    }
}

fn from_json(raw: &StringArray, data_type: &DataType) -> std::result::Result<ArrayRef, ArrowError> {
    let schema = Schema::new(vec![Field::new("v", data_type.clone(), true)]);
    let mut decoder = arrow_json::ReaderBuilder::new(schema.into())
        .with_batch_size(raw.len() + 1)
        .build_decoder()?;
    for cell in raw {
        decoder.decode(format!("{{\"v\":{}}}\n", cell.unwrap_or("null")).as_bytes())?;
    }
    Ok(decoder
        .flush()?
        .map_or_else(|| arrow_array::new_empty_array(data_type), |batch| batch.column(0).clone()))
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
