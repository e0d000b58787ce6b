//! Reads a stored census beside a fresh one of the same game.

use std::iter::Flatten;
use std::ops::Range;
use std::sync::mpsc::{IntoIter, sync_channel};

use arrow_array::RecordBatch;
use make24_census::{Census, Columns, Progress, Source};
use make24_core::Error::Cancelled;

use crate::error::compute;
use crate::format::row::Typed;
use crate::write::batcher::Batcher;
use crate::{Error, Row, Stored};

/// The rows of a census, as it is being computed.
pub struct FreshRows {
    columns: Columns,
    batches: Flatten<IntoIter<Vec<RecordBatch>>>,
    /// The current batch, and its rows that are still to come.
    batch: Vec<Typed>,
    rows: Range<usize>,
    ran_out: bool,
}

impl FreshRows {
    /// Computes `census`, while `read` takes its rows.
    ///
    /// # Errors
    ///
    /// The errors of computing, and of `read`.
    pub fn with<T, E: From<Error>>(
        census: &Census,
        progress: &dyn Progress,
        read: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let (sender, receiver) = sync_channel(0);
        let batcher = Batcher::new(&census.game, census.columns);
        let send_all = move || {
            let send = |_, slices: Vec<_>| sender.send(slices).map_err(|_| Error::from(Cancelled));
            let source = Source::ready(census, progress)?;
            source.stream(&census.all_hands(), progress, |rows| batcher.batch(rows), Ok, send)
        };
        std::thread::scope(|scope| {
            let computing = scope.spawn(|| compute(census, send_all));
            let (columns, batches) = (census.columns, receiver.into_iter().flatten());
            let mut fresh =
                Self { columns, batches, batch: Vec::new(), rows: 0..0, ran_out: false };
            let (result, ran_out) = (read(&mut fresh), fresh.ran_out);
            // This ends the computing, if it has not ended.
            drop(fresh);
            match computing.join().expect("a panic ends the whole census") {
                Err(failure) if ran_out => Err(failure.into()),
                _ => result,
            }
        })
    }

    /// The next row, which the census must have.
    ///
    /// # Errors
    ///
    /// If the computing has ended. [`with`](Self::with) then gives its cause instead.
    pub fn next_row(&mut self) -> Result<Row<'_>, Error> {
        if self.rows.is_empty() {
            let batch = self.batches.next();
            self.ran_out = batch.is_none();
            let batch = batch.ok_or(Cancelled)?;
            self.batch = Typed::of_fresh(&batch, self.columns, self.columns);
            self.rows = 0..batch.num_rows();
        }
        Ok(Row { columns: &self.batch, at: self.rows.next().expect("a slice has a hand") })
    }
}

impl Stored {
    /// Computes `census`, and visits each stored row with its fresh one, in the columns of `census`.
    /// The stored rows must be those of the game.
    ///
    /// # Errors
    ///
    /// The errors of reading, of computing, and of `visit`.
    pub fn each_row_beside<E: From<Error>>(
        &self,
        census: &Census,
        progress: &dyn Progress,
        mut visit: impl FnMut(&Row<'_>, &Row<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        FreshRows::with(census, progress, |fresh| {
            let beside = |stored: &Row<'_>| visit(stored, &fresh.next_row()?);
            self.each_row(census.columns, &census.resources.cancel, beside)
        })
    }
}
