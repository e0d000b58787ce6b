//! Gathers rows of text into batches.

use std::ops::ControlFlow::{self, Continue};
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::SchemaRef;

use super::{BATCH_BYTES, BATCH_ROWS, Batch};
use crate::RowError;

pub(super) struct Batcher<'a> {
    schema: &'a SchemaRef,
    visit: &'a mut dyn FnMut(Batch) -> ControlFlow<()>,
    columns: Vec<StringBuilder>,
    lines: Vec<u64>,
    faults: Vec<Option<RowError>>,
}

impl<'a> Batcher<'a> {
    pub fn new(schema: &'a SchemaRef, visit: &'a mut dyn FnMut(Batch) -> ControlFlow<()>) -> Self {
        let columns = schema.fields().iter().map(|_| StringBuilder::with_capacity(0, 0)).collect();
        Self { schema, visit, columns, lines: Vec::new(), faults: Vec::new() }
    }

    /// `cell` gives the cell of each column. It breaks when no more rows are wanted.
    pub fn push<S: AsRef<str>>(
        &mut self,
        line: u64,
        fault: Option<RowError>,
        mut cell: impl FnMut(usize) -> Option<S>,
    ) -> ControlFlow<()> {
        self.columns.iter_mut().enumerate().for_each(|(at, column)| column.append_option(cell(at)));
        self.lines.push(line);
        self.faults.push(fault);
        let offset_bytes = size_of::<i32>() * self.lines.len();
        let bytes: usize =
            self.columns.iter().map(|column| column.values_slice().len() + offset_bytes).sum();
        if self.lines.len() == BATCH_ROWS || bytes > BATCH_BYTES {
            self.flush()
        } else {
            Continue(())
        }
    }

    /// Sends the rows that are waiting, if there are any.
    pub fn flush(&mut self) -> ControlFlow<()> {
        if self.lines.is_empty() {
            return Continue(());
        }
        let arrays = self.columns.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef);
        let columns = RecordBatch::try_new(self.schema.clone(), arrays.collect())
            .expect("one string column for each field");
        (self.visit)(Batch {
            origin: self.schema.clone(),
            columns,
            file: None,
            unit: "line",
            lines: std::mem::take(&mut self.lines),
            faults: std::mem::take(&mut self.faults),
        })
    }
}
