//! Reads a stored census beside a fresh one of the same game.

use std::sync::mpsc::sync_channel;

use make24_census::{Census, Progress, Rows, Source};
use make24_core::Error::Cancelled;

use crate::error::compute;
use crate::format::row::Typed;
use crate::write::batcher::Batcher;
use crate::{Error, Row, Stored};

/// Computes `census`, while `read` takes what `pick` has made of each slice of its rows, in order. It
/// must not ask for more slices than there are.
pub fn while_computing<Slice: Send, T, E: From<Error>>(
    census: &Census,
    progress: &dyn Progress,
    pick: impl Fn(&Rows<'_>) -> Slice + Send + Sync,
    read: impl FnOnce(&mut dyn FnMut() -> Result<Slice, Error>) -> Result<T, E>,
) -> Result<T, E> {
    let (sender, receiver) = sync_channel(0);
    let send_all = move || {
        let send = |_, slices: Vec<_>| sender.send(slices).map_err(|_| Error::from(Cancelled));
        Source::ready(census, progress)?.stream(&census.all_hands(), progress, pick, Ok, send)
    };
    std::thread::scope(|scope| {
        let computing = scope.spawn(|| compute(census, send_all));
        let (mut slices, mut ran_out) = (receiver.into_iter().flatten(), false);
        let result = read(&mut || {
            let slice = slices.next();
            ran_out = slice.is_none();
            Ok(slice.ok_or(Cancelled)?)
        });
        // This ends the computing, if it has not ended.
        drop(slices);
        match computing.join().expect("a panic ends the whole census") {
            Err(failure) if ran_out => Err(failure.into()),
            _ => result,
        }
    })
}

impl Stored {
    /// Computes `census`, and visits each stored row with its fresh one, in the columns of `census`.
    /// The stored rows must be those of the game.
    pub fn each_row_beside<E: From<Error>>(
        &self,
        census: &Census,
        progress: &dyn Progress,
        mut visit: impl FnMut(&Row<'_>, &Row<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (columns, batcher) = (census.columns, Batcher::new(&census.game, census.columns));
        let (mut fresh, mut rows) = (Vec::new(), 0..0);
        while_computing(
            census,
            progress,
            |rows| batcher.batch(rows),
            |next_batch| {
                self.each_row(columns, &census.resources.cancel, |stored: &Row<'_>| {
                    if rows.is_empty() {
                        let batch = next_batch()?;
                        (fresh, rows) =
                            (Typed::of_fresh(&batch, columns, columns), 0..batch.num_rows());
                    }
                    visit(
                        stored,
                        &Row { columns: &fresh, at: rows.next().expect("a slice has a hand") },
                    )
                })
            },
        )
    }
}
