//! Stored rows, in the types that make24 writes, whichever tool saved the file last.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType};
use make24_census::{Column, Columns};
use make24_tables::Cells;

/// One column of a batch.
pub(crate) enum Typed {
    Unread,
    Whole(Int64Array),
    Real(Float64Array),
    Flag(BooleanArray),
    /// A list is JSON: `[3,3,8,8]`.
    Text(StringArray),
}

impl Typed {
    /// The `wanted` columns of a batch that has just been made with `columns`, indexed by
    /// [`Column`].
    pub fn of_fresh(batch: &RecordBatch, columns: Columns, wanted: Columns) -> Vec<Self> {
        let mut typed: Vec<_> = Columns::all().iter().map(|_| Self::Unread).collect();
        for (at, column) in
            columns.iter().enumerate().filter(|&(_, column)| wanted.contains(column))
        {
            typed[column as usize] = match batch.column(at).as_string_opt() {
                Some(texts) => Self::Text(texts.clone()),
                None => Self::of(batch, at, column, true).expect("it has make24's own types"),
            };
        }
        typed
    }

    /// The column at this position of `batch`, as `column`. Unless the file `has_nulls`, empty text
    /// stands for a null.
    pub fn of(
        batch: &RecordBatch,
        at: usize,
        column: Column,
        has_nulls: bool,
    ) -> Result<Self, ArrowError> {
        let (field, array) = (column.field(), batch.column(at));
        let wanted = field.data_type();
        let is_text = wanted.is_nested() || *wanted == DataType::Utf8;
        if is_text || *array.data_type() == DataType::Utf8 {
            let mut cells =
                Cells::new(batch, at).map_err(|error| ArrowError::CastError(error.to_string()))?;
            let texts = (0..batch.num_rows()).map(|row| {
                let text = cells.text(row);
                let is_null = text.is_empty() && (!(is_text && has_nulls) || cells.is_null(row));
                (!is_null).then_some(text)
            });
            let parsed = match wanted {
                DataType::Int64 => parsed(texts).map(Self::Whole),
                DataType::Float64 => parsed(texts).map(Self::Real),
                DataType::Boolean => parsed(texts).map(Self::Flag),
                _ => Some(Self::Text(texts.collect())),
            };
            if let Some(typed) = parsed {
                return Ok(typed);
            }
        }
        // Arrow reads more spellings, such as `TRUE`, and names the cell that it cannot.
        let mut source = array.clone();
        if *array.data_type() == DataType::Utf8 {
            let texts =
                array.as_string::<i32>().iter().map(|text| text.filter(|text| !text.is_empty()));
            source = std::sync::Arc::new(texts.collect::<StringArray>());
        }
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        let array = cast_with_options(&source, wanted, &strict)?;
        // A cast would take 242.5 for 242, and 7 for true.
        let given = source.data_type();
        if given.is_numeric()
            && given != wanted
            && cast_with_options(&array, given, &strict)? != source
        {
            let name = column.name();
            return Err(ArrowError::CastError(format!("`{name}` has a value that is no {wanted}")));
        }
        Ok(match wanted {
            DataType::Int64 => Self::Whole(array.as_primitive::<Int64Type>().clone()),
            DataType::Float64 => Self::Real(array.as_primitive::<Float64Type>().clone()),
            _ => Self::Flag(array.as_boolean().clone()),
        })
    }
}

/// `None` unless every cell is spelt as make24 spells it.
fn parsed<'t, T: FromStr, A: FromIterator<Option<T>>>(
    texts: impl Iterator<Item = Option<Cow<'t, str>>>,
) -> Option<A> {
    let cells = texts.map(|text| text.map(|text| text.parse()).transpose().ok());
    Some(cells.collect::<Option<Vec<_>>>()?.into_iter().collect())
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'b> {
    Null,
    Whole(i64),
    Real(f64),
    Flag(bool),
    Text(Cow<'b, str>),
}

impl Cell<'_> {
    /// Whether two cells of `column` say the same.
    pub fn agrees(&self, other: &Cell<'_>, column: Column) -> bool {
        const STABLE_TO: f64 = 1e-9;
        match (self, other) {
            (Self::Real(ours), Cell::Real(theirs)) if Column::APPROXIMATE.contains(column) => {
                (ours - theirs).abs() <= STABLE_TO
            }
            _ => self == other,
        }
    }

    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Null => Cell::Null,
            Self::Whole(whole) => Cell::Whole(whole),
            Self::Real(real) => Cell::Real(real),
            Self::Flag(flag) => Cell::Flag(flag),
            Self::Text(text) => Cell::Text(text.into_owned().into()),
        }
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Whole(whole) => whole.fmt(f),
            Self::Real(real) => real.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
            Self::Text(text) if text.is_empty() => f.write_str("empty text"),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// One stored row. A null, or a column that is not there, is `None`.
pub struct Row<'b> {
    /// The batch's columns, indexed by [`Column`].
    pub(crate) columns: &'b [Typed],
    pub(crate) at: usize,
}

macro_rules! cell {
    ($row:ident, $column:ident, $kind:ident) => {
        match &$row.columns[$column as usize] {
            Typed::$kind(array) => array.is_valid($row.at).then(|| array.value($row.at)),
            _ => None,
        }
    };
}

impl Row<'_> {
    #[inline(always)]
    pub fn cell(&self, column: Column) -> Cell<'_> {
        let cell = match self.columns[column as usize] {
            Typed::Unread => None,
            Typed::Whole(_) => self.whole(column).map(Cell::Whole),
            Typed::Real(_) => self.real(column).map(Cell::Real),
            Typed::Flag(_) => self.flag(column).map(Cell::Flag),
            Typed::Text(_) => self.text(column).map(|text| Cell::Text(text.into())),
        };
        cell.unwrap_or(Cell::Null)
    }

    #[inline(always)]
    pub fn whole(&self, column: Column) -> Option<i64> {
        cell!(self, column, Whole)
    }

    #[inline(always)]
    pub fn real(&self, column: Column) -> Option<f64> {
        cell!(self, column, Real)
    }

    #[inline(always)]
    pub fn flag(&self, column: Column) -> Option<bool> {
        // By its buffer, since the array's own `value` is a call for each cell.
        let Typed::Flag(array) = &self.columns[column as usize] else { return None };
        array.is_valid(self.at).then(|| array.values().value(self.at))
    }

    /// The cell of a string column, or of a list as JSON.
    #[inline(always)]
    pub fn text(&self, column: Column) -> Option<&str> {
        cell!(self, column, Text)
    }
}

/// Every cell that is not null, with every bit of a score.
impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = f.debug_map();
        for column in Columns::all() {
            let name = column.name();
            row.entries(self.whole(column).map(|cell| (name, cell)));
            row.entries(self.real(column).map(|cell| (name, cell)));
            row.entries(self.flag(column).map(|cell| (name, cell)));
            row.entries(self.text(column).map(|cell| (name, cell)));
        }
        row.finish()
    }
}
