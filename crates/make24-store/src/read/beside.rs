//! Reads a stored census beside a fresh one of the same game.

use std::sync::mpsc::sync_channel;

use make24_census::{Census, Progress, Source};
use make24_core::Error::Cancelled;

use crate::error::compute;
use crate::format::row::Typed;
use crate::write::batcher::Batcher;
use crate::{Error, Row, Stored};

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
        let (sender, receiver) = sync_channel(0);
        let batcher = Batcher::new(&census.game, census.columns);
        let send_all = move || {
            let send = |_, slices: Vec<_>| sender.send(slices).map_err(|_| Error::from(Cancelled));
            let source = Source::ready(census, progress)?;
            source.stream(&census.all_hands(), progress, |rows| batcher.batch(rows), Ok, send)
        };
        std::thread::scope(|scope| {
            let computing = scope.spawn(|| compute(census, send_all));
            let mut batches = receiver.into_iter().flatten();
            let (mut columns, mut rows, mut ran_out) = (Vec::new(), 0..0, false);
            let read = self.each_row(census.columns, &census.resources.cancel, |stored| {
                if rows.is_empty() {
                    let Some(batch) = batches.next() else {
                        ran_out = true;
                        return Err(Error::from(Cancelled).into());
                    };
                    columns = Typed::of_fresh(&batch, census.columns, census.columns);
                    rows = 0..batch.num_rows();
                }
                visit(
                    stored,
                    &Row { columns: &columns, at: rows.next().expect("a slice has a hand") },
                )
            });
            // This ends the computing, if it has not ended.
            drop(batches);
            match computing.join().expect("a panic ends the whole census") {
                Err(failure) if ran_out => Err(failure.into()),
                _ => read,
            }
        })
    }
}
