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
    let produce = move |send: &Sender<'_, Vec<Slice>>| {
        let send_all = |_, slices| send(slices);
        let stream = || {
            Source::ready(census, progress)?.stream(
                &census.all_hands(),
                progress,
                pick,
                Ok,
                send_all,
            )
        };
        compute(census, stream).map(drop)
    };
    alongside(produce, |groups| {
        let mut slices = groups.flatten();
        read(&mut || Ok(slices.next().ok_or(Cancelled)?))
    })
}

pub(super) type Sender<'s, Item> = dyn Fn(Item) -> Result<(), Error> + Sync + 's;

/// Runs `produce` on a thread of its own, while `read` takes what it sends. Its error counts only if `read`
/// has come to the end of the items.
pub(super) fn alongside<Item: Send, T, E: From<Error>>(
    produce: impl FnOnce(&Sender<'_, Item>) -> Result<(), Error> + Send,
    read: impl FnOnce(&mut dyn Iterator<Item = Item>) -> Result<T, E>,
) -> Result<T, E> {
    let (sender, receiver) = sync_channel(0);
    std::thread::scope(|scope| {
        let send = move |item| sender.send(item).map_err(|_| Cancelled.into());
        let (producer, mut ran_out) = (scope.spawn(move || produce(&send)), false);
        let result =
            read(&mut std::iter::from_fn(|| receiver.recv().inspect_err(|_| ran_out = true).ok()));
        // This ends the producing, if it has not ended.
        drop(receiver);
        match producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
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
