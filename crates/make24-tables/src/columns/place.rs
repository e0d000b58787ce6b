//! A column, or a field inside one.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};

use crate::literal::Literal;
use crate::spelling::Purpose;
use crate::{Cells, Result};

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
        let inner = |text: Cow<'b, str>, key: &String| {
            Literal::new(&text).get(key).map_or(String::new(), |value| value.text().into()).into()
        };
        self.path.iter().fold(self.cells.text(row), inner)
    }
}
