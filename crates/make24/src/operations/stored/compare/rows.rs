//! The table of the rows that differ.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use make24_census::Column;
use make24_census::descriptions::described;
use make24_store::{Cell, Row, Stored};

use super::{KEYS, NAMES};

/// The differing rows that have yet to be written: the keys, then each column from both censuses.
pub(super) struct Waiting {
    /// Each column with its name, and the census that it is from.
    columns: Vec<(String, Column, usize)>,
    cells: Vec<Vec<Cell<'static>>>,
}

impl Waiting {
    pub fn new(censuses: &[Stored; 2]) -> Self {
        let keys = (KEYS & censuses[0].columns).iter().map(|key| (key.name().into(), key, 0));
        let of_each = |column: Column| {
            let sides = ["a", "b"]
                .into_iter()
                .enumerate()
                .filter(move |&(side, _)| censuses[side].columns.contains(column));
            sides.map(move |(side, letter)| (format!("{}_{letter}", column.name()), column, side))
        };
        let others = (censuses[0].columns | censuses[1].columns) - KEYS - NAMES;
        let columns: Vec<_> = keys.chain(others.iter().flat_map(of_each)).collect();
        Self { cells: vec![Vec::new(); columns.len()], columns }
    }

    pub fn push(&mut self, rows: [&Row<'_>; 2]) {
        for (&(_, column, side), cells) in self.columns.iter().zip(&mut self.cells) {
            cells.push(rows[side].cell(column).into_owned());
        }
    }

    pub fn take(&mut self) -> RecordBatch {
        let columns = self.columns.iter().zip(&mut self.cells);
        let with_field =
            |((name, column, side), cells): (&(String, Column, usize), &mut Vec<_>)| {
                let (cells, sentence) =
                    (array(*column, std::mem::take(cells)), column.description());
                let sentence = format!("In the {} census: {sentence}", ["first", "second"][*side]);
                (described(Field::new(name, cells.data_type().clone(), true), sentence), cells)
            };
        let (fields, arrays): (Vec<_>, _) = columns.map(with_field).unzip();
        RecordBatch::try_new(Schema::new(fields).into(), arrays)
            .expect("each has a cell for each row")
    }
}

/// A list stays JSON.
fn array(column: Column, cells: Vec<Cell<'_>>) -> ArrayRef {
    macro_rules! collected {
        ($kind:ident, $array:ty) => {{
            let value = |cell| if let Cell::$kind(value) = cell { Some(value) } else { None };
            Arc::new(cells.into_iter().map(value).collect::<$array>())
        }};
    }
    match column.field().data_type() {
        DataType::Int64 => collected!(Whole, Int64Array),
        DataType::Float64 => collected!(Real, Float64Array),
        DataType::Boolean => collected!(Flag, BooleanArray),
        _ => collected!(Text, StringArray),
    }
}
