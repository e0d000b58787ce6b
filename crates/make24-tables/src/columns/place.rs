//! A column, or a field inside one.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};

use crate::cells::literal::Literal;
use crate::cells::spelling::Purpose;
use crate::hands::cards::parse_number_target;
use crate::read::name_by_position;
use crate::{CardError, Cells, Result, parse_target};
use make24_core::Fraction;

/// Where each row keeps one value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    pub column: usize,
    /// The keys and positions that lead from the cell to the value.
    pub path: Vec<String>,
    /// The column's name and the path, with dots between.
    pub name: String,
}

impl Place {
    pub fn inside(&self, key: &str) -> Self {
        let path = self.path.iter().cloned().chain([key.to_owned()]).collect();
        Self { column: self.column, path, name: format!("{}.{key}", self.name) }
    }

    /// The same place in a table that has `more` columns before its own.
    pub fn shifted(self, more: usize) -> Self {
        Self { column: self.column + more, ..self }
    }

    /// The columns that `places` are in, ascending.
    pub fn columns<'p>(places: impl Iterator<Item = &'p Self>) -> Vec<usize> {
        let mut all: Vec<_> = places.map(|place| place.column).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Whether the place is a column to which no header gives a name.
    pub fn is_unnamed(&self) -> bool {
        self.name == name_by_position(self.column)
    }

    /// The name of the field itself.
    pub fn own_name(&self) -> &str {
        self.path.last().unwrap_or(&self.name)
    }

    /// Structs are entered here, which spares writing their other fields as text.
    pub fn values<'b>(&self, batch: &'b RecordBatch) -> Result<Values<'b>> {
        let mut field = &batch.schema_ref().fields()[self.column];
        let mut array = batch.column(self.column).as_ref();
        let (mut parents, mut path) = (Vec::new(), self.path.as_slice());
        while let Some(parent) = array.as_struct_opt()
            && let Some((key, rest)) = path.split_first()
            && let Some((at, child)) = parent.fields().find(key)
        {
            parents.push(array);
            (field, array, path) = (child, parent.column(at).as_ref(), rest);
        }
        Ok(Values {
            cells: Cells::of(field, array, Purpose::Reading)?,
            parents,
            path: path.to_vec(),
        })
    }
}

/// What one place holds in each row of a batch.
pub(super) struct Values<'b> {
    cells: Cells<'b>,
    parents: Vec<&'b dyn Array>,
    /// What is left of the path, to follow in the text of each cell.
    path: Vec<String>,
}

impl<'b> Values<'b> {
    /// Empty where the row has nothing there.
    pub fn text(&mut self, row: usize) -> Cow<'b, str> {
        if self.parents.iter().any(|parent| parent.is_null(row)) {
            return "".into();
        }
        let inner = |text: Cow<'b, str>, key: &String| field(Literal::new(&text), key).into();
        self.path.iter().fold(self.cells.text(row), inner)
    }

    pub fn target(&mut self, row: usize) -> std::result::Result<Fraction, CardError> {
        let is_number = self.path.is_empty() && !self.cells.is_text(row);
        (if is_number { parse_number_target } else { parse_target })(&self.text(row))
    }

    /// Whether the row has a null here or on the way here, as opposed to empty text or no such key.
    pub fn is_null(&mut self, row: usize) -> bool {
        let mut text = self.cells.text(row);
        for key in &self.path {
            match Literal::new(&text).get(key) {
                Some(value) if value.raw() == "null" => return true,
                Some(value) => text = value.text().into_owned().into(),
                None => break,
            }
        }
        self.cells.is_null(row)
    }
}

/// The text under `key`. Of a list of objects, it is the list of what each has there.
fn field(value: Literal<'_>, key: &str) -> String {
    let of_each = || {
        let items = value.items()?.into_iter().map(|item| item.get(key).map(Literal::raw));
        let items: Vec<_> = items.collect();
        let listed = items.iter().map(|item| item.unwrap_or("null")).collect::<Vec<_>>().join(", ");
        (key.parse::<isize>().is_err() && items.iter().any(Option::is_some))
            .then(|| format!("[{listed}]"))
    };
    value.get(key).map(|value| value.text().into()).or_else(of_each).unwrap_or_default()
}
