//! A second table of puzzles, to which the rows of a table of replies refer by a key.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, NullArray, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use arrow_select::interleave::interleave;

use super::place::Place;
use super::{ColumnError, Layout, RowError, RowStyle};
use crate::error::broken;
use crate::hands::cards::excerpt;
use crate::{Batch, Error, Result, Table};

/// A key beside its text, in a map that grows by doubling.
const KEY_BYTES: usize = 120;

/// The columns of the puzzles that a [`Layout`] reads, held in memory.
pub struct Join {
    /// The reply's.
    key: Place,
    /// The other columns are null.
    batches: Vec<Batch>,
    /// The batch and the row of each key.
    rows: HashMap<Box<str>, (usize, usize)>,
    /// The memory that the joined table holds.
    pub bytes: usize,
}

/// A data frame writes the key 7 as `7.0` if its column has a gap.
fn key_text(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_suffix(".0")
        .filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit()))
        .unwrap_or(cell)
}

/// `batch` with nulls in place of the columns that are not `kept`.
fn only(batch: &RecordBatch, kept: &[usize]) -> RecordBatch {
    let column = |(at, field): (usize, &Arc<Field>)| match kept.contains(&at) {
        true => (Field::clone(field).with_nullable(true), batch.column(at).clone()),
        false => (
            Field::new(field.name(), DataType::Null, true),
            Arc::new(NullArray::new(batch.num_rows())) as ArrayRef,
        ),
    };
    let (fields, arrays): (Vec<_>, Vec<_>) =
        batch.schema_ref().fields().iter().enumerate().map(column).unzip();
    RecordBatch::try_new(Schema::new(fields).into(), arrays)
        .expect("each column has the type of its field")
}

impl Join {
    /// Reads the `puzzles` of `layout`. `hold` takes the bytes so far, and may refuse them.
    pub fn load<E: From<Error>>(
        puzzles: &Table,
        layout: &Layout,
        style: RowStyle,
        hold: impl Fn(usize) -> std::result::Result<(), E>,
    ) -> std::result::Result<Self, E> {
        let [key, puzzle_key] = layout.keys.clone().ok_or(Error::from(ColumnError::HalfAJoin))?;
        let mut join = Self { key, batches: Vec::new(), rows: HashMap::new(), bytes: 0 };
        let kept: Vec<_> =
            layout.joined().into_iter().filter(|&at| at < layout.joined_columns).collect();
        puzzles.each_batch::<E>(None, |batch| {
            let whole = batch.columns.clone();
            let mut keys = puzzle_key.values(&whole)?;
            let columns = only(&whole, &kept);
            join.bytes += columns.get_array_memory_size();
            join.batches.push(Batch { columns, ..batch });
            for row in 0..whole.num_rows() {
                join.insert(key_text(&keys.text(row)), row, layout, style)?;
            }
            hold(join.bytes).map(Continue)
        })?;
        if join.rows.is_empty() {
            return Err(Error::from(ColumnError::NoKeys(excerpt(&puzzle_key.name))).into());
        }
        Ok(join)
    }

    /// Gives `key` this row of the last batch.
    fn insert(&mut self, key: &str, row: usize, layout: &Layout, style: RowStyle) -> Result<()> {
        let here = (self.batches.len() - 1, row);
        if key.is_empty() {
            return Ok(());
        }
        let earlier = match self.rows.entry(key.into()) {
            Entry::Occupied(earlier) => *earlier.get(),
            Entry::Vacant(free) => {
                self.bytes += KEY_BYTES + key.len();
                free.insert(here);
                return Ok(());
            }
        };
        let puzzle = |(batch, row): (usize, usize)| {
            let columns = self.batches[batch].columns.slice(row, 1);
            let game = layout.puzzles.games(&columns)?.map(|games| games.concat());
            Result::Ok((layout.puzzles.cells(&columns)?.read(0, style).ok(), game))
        };
        if puzzle(earlier)? == puzzle(here)? {
            return Ok(());
        }
        let [first, second] = [earlier, here].map(|(batch, row)| self.batches[batch].place_of(row));
        Err(ColumnError::RepeatedKey { key: excerpt(key), first, second }.into())
    }

    /// `replies`, with the columns of each row's puzzle before its own.
    pub fn joined(&self, replies: &Batch) -> Result<Batch> {
        let mut keys = self.key.values(&replies.columns)?;
        let mut faults = replies.faults.clone();
        let mut rows = Vec::with_capacity(faults.len());
        for (row, fault) in faults.iter_mut().enumerate() {
            let key = keys.text(row);
            let found = self.rows.get(key_text(&key)).copied();
            let puzzle_fault = || match found {
                Some((batch, row)) => self.batches[batch].faults[row].clone(),
                None => Some(RowError::UnknownKey(excerpt(key_text(&key)))),
            };
            *fault = fault.take().or_else(puzzle_fault);
            // A row with a fault is never read, so any puzzle can stand in it.
            rows.push(found.unwrap_or_default());
        }
        let schemas = [self.batches[0].columns.schema_ref(), replies.columns.schema_ref()];
        let column = |at: usize| {
            let parts: Vec<&dyn Array> =
                self.batches.iter().map(|batch| batch.columns.column(at).as_ref()).collect();
            interleave(&parts, &rows)
        };
        let columns = (0..schemas[0].fields().len())
            .map(column)
            .chain(replies.columns.columns().iter().cloned().map(Ok));
        let fields: Vec<_> =
            schemas.iter().flat_map(|schema| schema.fields().iter().cloned()).collect();
        let columns = columns
            .collect::<std::result::Result<_, _>>()
            .and_then(|columns| RecordBatch::try_new(Schema::new(fields).into(), columns));
        let broken = broken("the table of puzzles", "table");
        Ok(Batch {
            columns: columns.map_err(broken)?,
            faults,
            origin: self.batches[0].origin.clone(),
            ..replies.clone()
        })
    }
}
