//! Any Arrow column as text or as JSON, cell by cell.

use std::borrow::Cow;
use std::io::Write;
use std::sync::LazyLock;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, StringArray};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_json::writer::{EncoderOptions, NullableEncoder, make_encoder};
use arrow_schema::{ArrowError, Field, FieldRef};
use make24_core::{Error, Result};

/// Marks a string column whose cells are JSON as it was read. Null means that the key was absent.
const RAW_JSON: &str = "make24.raw_json";

static JSON_OPTIONS: LazyLock<EncoderOptions> =
    LazyLock::new(|| EncoderOptions::default().with_explicit_nulls(true));

pub(crate) fn raw_json_field(name: &str) -> Field {
    Field::new(name, arrow_schema::DataType::Utf8, true).with_metadata([(RAW_JSON, "")])
}

pub(crate) fn is_raw_json(field: &Field) -> bool {
    field.metadata().get(RAW_JSON).is_some()
}

enum Reader<'a> {
    Text(&'a StringArray),
    RawJson(&'a StringArray),
    /// Lists and structs read as JSON.
    Nested(NullableEncoder<'a>),
    Other(ArrayFormatter<'a>),
}

/// The cells of one column, as text.
pub struct Cells<'a> {
    array: &'a ArrayRef,
    reader: Reader<'a>,
}

fn unsupported(field: &Field) -> impl Fn(ArrowError) -> Error {
    move |error| {
        Error::Refused(format!(
            "the column {:?} cannot be written as text ({error}); write Parquet instead",
            field.name()
        ))
    }
}

impl<'a> Cells<'a> {
    /// The column at this position.
    pub fn new(batch: &'a RecordBatch, column: usize) -> Result<Self> {
        let (field, array): (&FieldRef, _) =
            (&batch.schema_ref().fields()[column], batch.column(column));
        let reader = match array.as_string_opt() {
            Some(strings) if is_raw_json(field) => Reader::RawJson(strings),
            Some(strings) => Reader::Text(strings),
            None if field.data_type().is_nested() => Reader::Nested(
                make_encoder(field, array, &JSON_OPTIONS).map_err(unsupported(field))?,
            ),
            None => Reader::Other(
                ArrayFormatter::try_new(array, &FormatOptions::default())
                    .map_err(unsupported(field))?,
            ),
        };
        Ok(Self { array, reader })
    }

    /// One cell; a null is empty.
    pub fn text(&mut self, row: usize) -> Cow<'a, str> {
        match &mut self.reader {
            _ if self.array.is_null(row) => "".into(),
            Reader::Text(strings) => strings.value(row).into(),
            Reader::RawJson(strings) => match strings.value(row) {
                "null" => "".into(),
                raw if raw.starts_with('"') => {
                    serde_json::from_str::<String>(raw).map_or(raw.into(), Cow::Owned)
                }
                raw => raw.into(),
            },
            Reader::Nested(encoder) => {
                let mut json = Vec::new();
                encoder.encode(row, &mut json);
                String::from_utf8_lossy(&json).into_owned().into()
            }
            Reader::Other(formatter) => formatter.value(row).to_string().into(),
        }
    }
}

/// The rows of a batch as CSV, with no header.
pub(crate) fn csv_lines(batch: &RecordBatch, delimiter: u8) -> Result<Vec<u8>> {
    let mut columns =
        (0..batch.num_columns()).map(|at| Cells::new(batch, at)).collect::<Result<Vec<_>>>()?;
    let rows =
        (0..batch.num_rows()).map(|row| columns.iter_mut().map(|cells| cells.text(row)).collect());
    Ok(csv_records(rows, delimiter))
}

pub(crate) fn csv_records<'a>(
    records: impl Iterator<Item = Vec<Cow<'a, str>>>,
    delimiter: u8,
) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    for record in records {
        writer
            .write_record(record.iter().map(|cell| cell.as_bytes()))
            .expect("rows of one length, to memory");
    }
    writer.into_inner().expect("memory takes any bytes")
}

/// The rows of a batch as JSON Lines.
pub(crate) fn json_lines(batch: &RecordBatch) -> Result<Vec<u8>> {
    let mut columns = Vec::new();
    for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        let encoder = make_encoder(field, array, &JSON_OPTIONS).map_err(unsupported(field))?;
        let raw = array.as_string_opt::<i32>().filter(|_| is_raw_json(field));
        columns.push((serde_json::Value::from(field.name().as_str()).to_string(), raw, encoder));
    }
    let mut out = Vec::new();
    for row in 0..batch.num_rows() {
        let mut opening = '{';
        for (name, raw, encoder) in &mut columns {
            if raw.is_some_and(|raw| raw.is_null(row)) {
                continue;
            }
            write!(out, "{}{name}:", std::mem::replace(&mut opening, ','))
                .expect("memory takes any bytes");
            match raw {
                Some(raw) => out.extend(raw.value(row).bytes()),
                None if encoder.is_null(row) => out.extend(b"null"),
                None => encoder.encode(row, &mut out),
            }
        }
        out.extend(b"}\n");
    }
    Ok(out)
}
