//! The census columns that `--by` names and the table lacks. They group its rows, and are not written.

use arrow_array::RecordBatch;
use make24_census::{By, Column, ColumnRequest, Columns, GivenGame};
use make24_tables::{Batch, Cells, PuzzleRow};

use crate::operations::user_files::{AnnotateColumns, Annotator, Appender, Planning, Slot};
use crate::operations::{Job, Result};

pub fn computable() -> Columns {
    By::Puzzle.columns() - Column::Game
}

pub(super) struct ComputedGroups {
    annotator: Annotator,
    /// Each column, with its position among those that rows are grouped by.
    columns: Vec<(usize, &'static str)>,
}

impl ComputedGroups {
    /// `None` if the table has every column.
    pub fn plan(plan: Planning<'_>, job: Job<'_>) -> Result<Option<Self>> {
        let columns = plan.layout.computed.clone();
        if columns.is_empty() {
            return Ok(None);
        }
        let is_named = |column: &Column| columns.iter().any(|(_, name)| *name == column.name());
        let of_census = ColumnRequest::Named(computable().iter().filter(is_named).collect());
        let annotator =
            Annotator::plan(AnnotateColumns { of_census, has_steps: false }, plan, job)?;
        Ok(Some(Self { annotator, columns }))
    }

    pub fn switch_to(&mut self, game: &GivenGame, table_bytes: usize, job: Job<'_>) {
        self.annotator.switch_to(game, table_bytes, job);
    }

    /// Completes the group of each row. A puzzle that is too large to solve gets an empty cell.
    pub fn add(&mut self, slots: &mut [Slot<'_>], batch: &Batch) -> Result<()> {
        let bare = |row: &PuzzleRow<'_>| {
            let (answers, group, label) = Default::default();
            Ok(PuzzleRow {
                position: row.position,
                puzzle: row.puzzle.clone(),
                answers,
                group,
                label,
            })
        };
        let mut puzzles = Vec::from_iter(slots.iter().flatten().map(bare));
        let computed = RecordBatch::try_from_iter(self.annotator.append(&mut puzzles, batch)?);
        let computed = computed.expect("each has a cell for each row");
        for &(position, name) in &self.columns {
            let at = computed.schema_ref().index_of(name).expect("it was asked for");
            let mut cells = Cells::new(&computed, at)?;
            for (number, row) in slots.iter_mut().flatten().enumerate() {
                row.group.insert(position, cells.text(number).into_owned().into());
            }
        }
        Ok(())
    }
}
