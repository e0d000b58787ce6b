//! Any Arrow column as text or as JSON, cell by cell.

pub(crate) mod literal;
pub(crate) mod spelling;

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch, StringArray, make_array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_json::writer::{NullableEncoder, make_encoder};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema};

use crate::cells::literal::Literal;
use crate::cells::spelling::{Purpose, without_trailing_zeros};
use crate::{Error, Result};

/// Marks a string column whose cells are JSON as it was read. Null means that the key was absent.
const RAW_JSON: &str = "make24.raw_json";

/// `name`, behind as many of `make24_` as it takes to differ from every column. Databases and
/// spreadsheets ignore case in names, so this does too.
pub fn free_name(schema: &Schema, name: &str) -> String {
    let mut free = name.to_owned();
    while schema.fields().iter().any(|field| field.name().trim().eq_ignore_ascii_case(&free)) {
        free.insert_str(0, "make24_");
    }
    free
}

pub(crate) fn raw_json_field(name: &str) -> Field {
    Field::new(name, DataType::Utf8, true).with_metadata([(RAW_JSON.into(), String::new())].into())
}

pub(crate) fn is_raw_json(field: &Field) -> bool {
    field.metadata().get(RAW_JSON).is_some()
}

enum Reader<'a> {
    Text(Box<dyn Fn(usize) -> &'a str + 'a>),
    RawJson(&'a StringArray),
    /// The text of these types is their JSON: whole numbers, flags, lists, structs, and whatever the
    /// purpose respells.
    Json(NullableEncoder<'a>),
    Other(ArrayFormatter<'a>, Option<NullableEncoder<'a>>),
}

pub struct Cells<'a> {
    field: &'a FieldRef,
    array: &'a dyn Array,
    purpose: Purpose,
    reader: Reader<'a>,
}

fn not_text(field: &Field) -> impl Fn(ArrowError) -> Error {
    move |error| Error::NotText { column: field.name().clone(), cause: error.to_string() }
}

/// Refuses a column with a date or a time that has no text. Arrow would write its error there.
pub(crate) fn check_text(field: &Field, array: &dyn Array) -> Result<()> {
    if array.data_type().is_temporal() {
        let formatter = ArrayFormatter::try_new(array, &FormatOptions::default());
        let formatter = formatter.map_err(not_text(field))?;
        let has_text =
            |row| formatter.value(row).try_to_string().is_ok_and(|text| text != "<invalid>");
        if !(0..array.len()).all(has_text) {
            let cause = "it has a date or a time that is out of range".into();
            return Err(Error::NotText { column: field.name().clone(), cause });
        }
    }
    let data = array.to_data();
    data.child_data().iter().try_for_each(|child| check_text(field, &make_array(child.clone())))
}

impl<'a> Cells<'a> {
    /// The column at this position.
    pub fn new(batch: &'a RecordBatch, column: usize) -> Result<Self> {
        Self::of(&batch.schema_ref().fields()[column], batch.column(column), Purpose::Writing)
    }

    pub(crate) fn of(field: &'a FieldRef, array: &'a dyn Array, purpose: Purpose) -> Result<Self> {
        let reader = if let Some(strings) = array.as_string_opt::<i32>() {
            match is_raw_json(field) {
                true => Reader::RawJson(strings),
                false => Reader::Text(Box::new(|row| strings.value(row))),
            }
        } else if let Some(strings) = array.as_string_opt::<i64>() {
            Reader::Text(Box::new(|row| strings.value(row)))
        } else if let Some(strings) = array.as_string_view_opt() {
            Reader::Text(Box::new(|row| strings.value(row)))
        } else if field.data_type().is_nested()
            || field.data_type().is_integer()
            || array.as_boolean_opt().is_some()
            || purpose.respells(field.data_type())
        {
            let encoder = make_encoder(field, array, purpose.json_options());
            Reader::Json(encoder.map_err(not_text(field))?)
        } else {
            let formatter = ArrayFormatter::try_new(array, &FormatOptions::default());
            Reader::Other(formatter.map_err(not_text(field))?, None)
        };
        Ok(Self { field, array, purpose, reader })
    }

    /// One cell; a null is empty.
    pub fn text(&mut self, row: usize) -> Cow<'a, str> {
        match &mut self.reader {
            _ if self.array.is_null(row) => "".into(),
            Reader::Text(text) => text(row).into(),
            Reader::RawJson(strings) => match Literal::new(strings.value(row)) {
                // Unlike the text `24.000`, a JSON number has no marks between its thousands.
                number if self.purpose == Purpose::Reading && number.is_number() => {
                    without_trailing_zeros(number.raw()).into()
                }
                value => value.text(),
            },
            Reader::Json(encoder) => {
                let mut json = Vec::new();
                encoder.encode(row, &mut json);
                let json = String::from_utf8(json).expect("JSON is UTF-8");
                if json.starts_with(['"', 'n']) {
                    Literal::new(&json).text().into_owned()
                } else {
                    json
                }
                .into()
            }
            Reader::Other(formatter, _) => formatter.value(row).to_string().into(),
        }
    }

    /// Appends the [`text`](Self::text) of one cell. A number or a list needs no string of its own.
    pub(crate) fn write_text(&mut self, row: usize, out: &mut Vec<u8>) {
        let data_type = self.field.data_type();
        let is_bare = data_type.is_integer() || matches!(data_type, DataType::List(_));
        match &mut self.reader {
            Reader::Json(encoder) if is_bare && !encoder.is_null(row) => encoder.encode(row, out),
            _ => out.extend_from_slice(self.text(row).as_bytes()),
        }
    }

    /// Whether a cell is null, as opposed to empty text.
    pub fn is_null(&self, row: usize) -> bool {
        match self.reader {
            _ if self.array.is_null(row) || self.array.data_type().is_null() => true,
            Reader::RawJson(strings) => strings.value(row) == "null",
            _ => false,
        }
    }

    /// Whether a cell is text, as opposed to a number or a flag that is shown as text.
    pub(crate) fn is_text(&self, row: usize) -> bool {
        match self.reader {
            Reader::RawJson(strings) => Literal::new(strings.value(row)).is_string(),
            _ => {
                !self.field.data_type().is_numeric() && *self.field.data_type() != DataType::Boolean
            }
        }
    }

    /// Whether the row came from a JSON object that lacked this key.
    pub(crate) fn is_absent(&self, row: usize) -> bool {
        matches!(self.reader, Reader::RawJson(_)) && self.array.is_null(row)
    }

    /// Appends one cell as JSON.
    pub(crate) fn write_json(&mut self, row: usize, out: &mut Vec<u8>) -> Result<()> {
        let mut encode = |encoder: &mut NullableEncoder<'_>| match encoder.is_null(row) {
            true => out.extend(b"null"),
            false => encoder.encode(row, out),
        };
        match &mut self.reader {
            Reader::Json(encoder) | Reader::Other(_, Some(encoder)) => encode(encoder),
            Reader::Other(_, unmade) => {
                let encoder = make_encoder(self.field, self.array, self.purpose.json_options());
                encode(unmade.insert(encoder.map_err(not_text(self.field))?));
            }
            _ if self.array.is_null(row) => out.extend(b"null"),
            Reader::RawJson(strings) => out.extend(strings.value(row).bytes()),
            Reader::Text(text) => {
                serde_json::to_writer(out, text(row)).expect("memory takes any bytes");
            }
        }
        Ok(())
    }
}
