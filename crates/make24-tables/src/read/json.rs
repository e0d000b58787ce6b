//! JSON Lines and JSON arrays. Each value is kept as the text that it was.

use std::fmt;
use std::io::{BufRead, Read};
use std::ops::ControlFlow::{self, Break, Continue};

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use indexmap::IndexMap;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::batcher::Batcher;
use super::source::{Source, decode, is_blank};
use crate::cells::raw_json_field;
use crate::{Context, Error, Result, RowError};

/// The column of a row that is not an object.
const BARE: &str = "input";
/// The column of a line that is not JSON.
const UNPARSED: &str = "unparsed";
/// More keys than this are data, not columns.
const MAX_KEYS: usize = 10_000;

/// The narrowest type that holds every value of a column as it was.
#[derive(Clone, PartialEq)]
enum Shape {
    Unknown,
    Boolean,
    /// `wide` whole numbers would lose digits as doubles.
    Whole {
        wide: bool,
    },
    Real,
    Text,
    List(Box<Shape>),
    Object(IndexMap<String, Shape>),
    Mixed,
}

impl Shape {
    fn widen(&mut self, value: &Value) {
        *self = match (std::mem::replace(self, Self::Mixed), value) {
            (shape, Value::Null) => shape,
            (Self::Unknown | Self::Boolean, Value::Bool(_)) => Self::Boolean,
            (Self::Unknown | Self::Text, Value::String(_)) => Self::Text,
            (shape @ (Self::Unknown | Self::Whole { .. } | Self::Real), Value::Number(number)) => {
                let wide = shape == Self::Whole { wide: true }
                    || number.as_i64().is_some_and(|n| n.unsigned_abs() > 1 << 53);
                match (number.is_i64(), number.is_f64()) {
                    (true, _) if shape != Self::Real => Self::Whole { wide },
                    (true, _) | (_, true) if !wide => Self::Real,
                    _ => Self::Mixed,
                }
            }
            (shape @ (Self::Unknown | Self::List(_)), Value::Array(items)) => {
                let mut item =
                    if let Self::List(item) = shape { item } else { Box::new(Self::Unknown) };
                items.iter().for_each(|value| item.widen(value));
                Self::List(item)
            }
            (shape @ (Self::Unknown | Self::Object(_)), Value::Object(object)) => {
                let mut fields =
                    if let Self::Object(fields) = shape { fields } else { IndexMap::new() };
                object.iter().for_each(|(key, value)| {
                    fields.entry(key.clone()).or_insert(Self::Unknown).widen(value)
                });
                if fields.len() > MAX_KEYS { Self::Mixed } else { Self::Object(fields) }
            }
            _ => Self::Mixed,
        };
    }

    fn data_type(&self) -> Option<DataType> {
        Some(match self {
            Self::Unknown | Self::Text => DataType::Utf8,
            Self::Boolean => DataType::Boolean,
            Self::Whole { .. } => DataType::Int64,
            Self::Real => DataType::Float64,
            Self::List(item) => DataType::new_list(item.data_type()?, true),
            Self::Object(fields) if !fields.is_empty() => {
                let field = |(key, shape): (&String, &Self)| {
                    Some(Field::new(key, shape.data_type()?, true))
                };
                DataType::Struct(fields.iter().map(field).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

pub(super) struct Json {
    /// One value a line, not one array.
    pub lines: bool,
    pub rows: u64,
    columns: IndexMap<String, Shape>,
}

type Members<'a> = IndexMap<String, &'a RawValue>;

impl Json {
    /// `None` if the text is not JSON.
    pub fn detect(source: &Source) -> Result<Option<Self>> {
        let mut start = Vec::new();
        source.text()?.take(1 << 20).read_to_end(&mut start).reading(&source.path)?;
        let start = String::from_utf8_lossy(&start);
        let mut head = start.split(['\r', '\n']).map(str::trim).filter(|line| !is_blank(line));
        let (first, second) = (head.next().unwrap_or_default(), head.next());
        let is_json = |line: &str| serde_json::from_str::<&RawValue>(line).is_ok();
        let is_object = |line: &str| line.starts_with('{') && is_json(line);
        // `[1,2,3,4]` alone is one hand, where `[[1,2,3,4]]` is an array of them.
        let inside = first.get(1..).unwrap_or_default().trim_start();
        let holds_rows = inside.chars().next().is_none_or(|c| "{[\"]".contains(c));
        let lines = match first.chars().next() {
            Some('[') if holds_rows && !(is_json(first) && second.is_some()) => false,
            Some('[') if is_json(first) => true,
            _ if first == "{" => return Err(Error::OneJsonObject(source.name())),
            Some('{') => true,
            _ if second.into_iter().chain(head.take(3)).any(is_object) => true,
            _ => return Ok(None),
        };
        let mut columns: IndexMap<String, Shape> = IndexMap::new();
        let mut rows = 0;
        each_row(source, lines, |_, cells, _| {
            rows += 1;
            for (key, raw) in cells {
                let shape = columns.entry(key).or_insert(Shape::Unknown);
                match serde_json::from_str(raw.get()) {
                    Ok(value) => shape.widen(&value),
                    Err(_) => *shape = Shape::Mixed,
                }
            }
            if columns.len() > MAX_KEYS { Break(()) } else { Continue(()) }
        })?;
        if columns.len() > MAX_KEYS {
            return Err(Error::TooManyKeys { file: source.name(), limit: MAX_KEYS });
        }
        if columns.is_empty() {
            return Err(Error::NoRows(source.name()));
        }
        Ok(Some(Self { lines, rows, columns }))
    }

    pub fn schema(&self) -> SchemaRef {
        Schema::new(self.columns.keys().map(|key| raw_json_field(key)).collect::<Vec<_>>()).into()
    }

    /// The type of each column, where its values have one.
    pub fn data_types(&self) -> Vec<Option<DataType>> {
        self.columns.values().map(Shape::data_type).collect()
    }

    pub fn read(&self, source: &Source, batcher: &mut Batcher<'_>) -> Result<()> {
        each_row(source, self.lines, |line, cells, fault| {
            // A line break in JSON is only ever spacing.
            let cell = |at| {
                Some(cells.get(self.columns.get_index(at)?.0)?.get().replace(['\r', '\n'], ""))
            };
            batcher.push(line, fault, cell)
        })
    }
}

fn members_of(text: &str) -> serde_json::Result<Members<'_>> {
    if text.starts_with('{') {
        serde_json::from_str(text)
    } else {
        Ok([(BARE.into(), serde_json::from_str(text)?)].into())
    }
}

fn each_row(
    source: &Source,
    lines: bool,
    mut visit: impl FnMut(u64, Members<'_>, Option<RowError>) -> ControlFlow<()>,
) -> Result<()> {
    let mut row = |number: u64, text: &str| {
        source.end_row();
        match members_of(text) {
            Ok(members) => visit(number, members, None),
            Err(error) => {
                let kept =
                    serde_json::value::to_raw_value(text).expect("any text is a JSON string");
                let fault = RowError::NotJson(error.to_string().replace("line 1 ", ""));
                visit(number, [(UNPARSED.into(), &*kept)].into(), Some(fault))
            }
        }
    };
    if lines { each_line(source, &mut row) } else { each_element(source, &mut row) }
}

/// Takes the number and the text of a row.
type TakeRow<'a> = &'a mut dyn FnMut(u64, &str) -> ControlFlow<()>;

fn each_line(source: &Source, take: TakeRow<'_>) -> Result<()> {
    let mut number = 0;
    for line in source.rows()?.split(b'\n') {
        let line = line.reading(&source.path).map_err(|error| source.failure(error))?;
        for text in decode(line.strip_suffix(b"\r").unwrap_or(&line)).split('\r') {
            number += 1;
            // Rows cut from an array still have their commas.
            let uncommaed = text.trim().strip_suffix(',').filter(|row| members_of(row).is_ok());
            if !is_blank(text) && take(number, uncommaed.unwrap_or(text.trim())).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn each_element(source: &Source, take: TakeRow<'_>) -> Result<()> {
    let mut reader = serde_json::Deserializer::from_reader(source.rows()?);
    let mut stopped = false;
    let elements = Elements { take, stopped: &mut stopped };
    match reader.deserialize_seq(elements).and_then(|()| reader.end()) {
        Err(cause) if !stopped => {
            Err(source.failure(Error::BrokenJson { file: source.name(), cause }))
        }
        _ => Ok(()),
    }
}

/// Hands over the elements of an array one at a time, until no more are wanted.
struct Elements<'a> {
    take: TakeRow<'a>,
    stopped: &'a mut bool,
}

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> std::result::Result<(), A::Error> {
        let mut number = 0;
        while !*self.stopped
            && let Some(element) = elements.next_element::<Box<RawValue>>()?
        {
            number += 1;
            *self.stopped = (self.take)(number, element.get()).is_break();
        }
        Ok(())
    }
}
