//! One row on its own, as a reward function gets it. It is read as a table of that one row.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray};
use arrow_schema::Schema;

use super::chooser::Chooser;
use super::puzzle::{PuzzleColumns, RowStyle, named_target};
use super::{ColumnError, RowResult, Sought};
use crate::cells::raw_json_field;
use crate::{Error, Result, Table};
use make24_core::Fraction;

/// A row, and where it keeps its puzzle.
pub struct Record {
    batch: RecordBatch,
    columns: PuzzleColumns,
    /// The record's `ground_truth`, if it has no target and this may have been meant as one.
    pub unread_truth: Option<String>,
}

impl Record {
    /// Reads a record from the name of each column and its cell as JSON. `None` if the hand is
    /// null, as it is in the rows of another task.
    pub fn read(cells: &[(String, String)], sought: &Sought<'_>) -> Result<Option<Self>> {
        let schema = Arc::new(Schema::new(
            cells.iter().map(|(name, _)| raw_json_field(name)).collect::<Vec<_>>(),
        ));
        let arrays = cells
            .iter()
            .map(|(_, json)| Arc::new(StringArray::from(vec![json.as_str()])) as ArrayRef);
        let one_row = RecordBatchOptions::new().with_row_count(Some(1));
        let batch = RecordBatch::try_new_with_options(schema.clone(), arrays.collect(), &one_row)
            .expect("each column has one cell");
        let table = Table::in_memory(schema, vec![batch.clone()]);
        let chooser = Chooser::new(&table, sought)?;
        if chooser.has_null_hand()? {
            return Ok(None);
        }
        let columns =
            match PuzzleColumns::choose(&chooser, sought, named_target(&chooser, sought)?, None) {
                Err(Error::Columns(ColumnError::NullHand(_))) => return Ok(None),
                columns => columns?,
            };
        let truth =
            chooser.unread_truth().filter(|_| !columns.has_targets() && !sought.fixed_target);
        let unread_truth = truth
            .map(|place| Result::Ok(place.values(&batch)?.text(0).into_owned()))
            .transpose()?;
        Ok(Some(Self { batch, columns, unread_truth }))
    }

    /// The game that it names, or empty text.
    pub fn game(&self) -> Result<String> {
        Ok(self.columns.games(&self.batch)?.unwrap_or_default().concat())
    }

    /// The record's cards and target, or why they cannot be read.
    pub fn puzzle(&self, style: RowStyle) -> Result<RowResult<(Vec<Fraction>, Fraction)>> {
        Ok(self.columns.cells(&self.batch)?.read(0, style))
    }
}
