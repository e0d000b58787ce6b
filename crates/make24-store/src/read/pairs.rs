//! Reads two stored censuses together, matching their rows by hand and target.

use std::cmp::Ordering;

use make24_census::{Column, Columns};
use make24_core::Cancel;

use super::beside::{Sender, alongside};
use crate::format::row::Typed;
use crate::{Error, Row, Stored};

/// The order of a census's rows. Where one lacks `hand` or `target`, the other decides.
fn order(a: &Row<'_>, b: &Row<'_>) -> Ordering {
    let [ours, theirs] = [a, b].map(|row| row.text(Column::Hand).unwrap_or_default());
    // A number with more digits is greater.
    let cards = |hand| str::split(hand, ' ').map(|card| (card.len(), card));
    let by_hand = if ours == theirs { Ordering::Equal } else { cards(ours).cmp(cards(theirs)) };
    by_hand.then_with(|| a.whole(Column::Target).cmp(&b.whole(Column::Target)))
}

impl Stored {
    /// Visits each row that `other` has too, with that one. The rows of both must be in order, which
    /// [`summary`](Self::summary) checks.
    pub fn each_shared_row<E: From<Error>>(
        &self,
        other: &Self,
        reading: Columns,
        cancel: &Cancel,
        mut visit: impl FnMut(&Row<'_>, &Row<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let produce = |send: &Sender<'_, _>| {
            other.each_batch(reading, cancel, &mut |batch| send((batch.typed()?, batch.rows())))
        };
        alongside(produce, |batches| {
            let (mut columns, mut rows): (Vec<Typed>, _) = (Vec::new(), 0..0);
            self.each_row(reading, cancel, |ours| {
                loop {
                    if rows.is_empty() {
                        let Some((typed, count)) = batches.next() else { return Ok(()) };
                        (columns, rows) = (typed, 0..count);
                        continue;
                    }
                    let theirs = Row { columns: &columns, at: rows.start };
                    match order(ours, &theirs) {
                        Ordering::Less => return Ok(()),
                        Ordering::Equal => return visit(ours, &theirs),
                        Ordering::Greater => rows.start += 1,
                    }
                }
            })
        })
    }
}
