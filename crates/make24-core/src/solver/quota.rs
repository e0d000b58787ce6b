//! The memory and the work that the searches of one hand may use between them.

use std::cell::Cell;

use crate::{Cancel, Error, Result};

/// How long one call of a solver may go on.
#[derive(Clone, Copy, Debug)]
pub struct Allowance<'c> {
    /// The work that it may do. A unit is one value tried as an operand in machine numbers, which is
    /// some tens of nanoseconds. Unlike a time, this is the same on every machine.
    pub work: u64,
    /// Stops it sooner.
    pub cancel: &'c Cancel,
}

/// The memory and the work that one search may use. Once either is spent, or the work is cancelled, the quota
/// stays stopped. Searches then unwind with meaningless results, which
/// [`Search::checked`](super::search::Search::checked) turns into an error.
pub(super) struct Quota<'c> {
    limit: usize,
    held: Cell<usize>,
    /// The work that is left. It is `None` once more was asked for.
    work: Cell<Option<u64>>,
    stopped: Cell<bool>,
    pub cancel: &'c Cancel,
}

impl<'c> Quota<'c> {
    pub fn new(limit: usize, Allowance { work, cancel }: Allowance<'c>) -> Self {
        let work = Cell::new(Some(work));
        Self { limit, held: Cell::new(0), work, stopped: Cell::new(false), cancel }
    }

    /// Counts some work as done, and says whether to go on.
    #[inline]
    pub fn spend(&self, work: usize) -> bool {
        self.work.set(self.work.get().and_then(|left| left.checked_sub(work as u64)));
        if self.work.get().is_none() {
            self.stopped.set(true);
        }
        self.has_room(0)
    }

    /// Why the quota is stopped, if it is. `hand` gives the text of the hand that was searched.
    pub fn check(&self, hand: impl FnOnce() -> String) -> Result<()> {
        if !self.is_stopped() {
            return Ok(());
        }
        self.cancel.check()?;
        Err(if self.work.get().is_none() { Error::Overworked } else { Error::Outgrew(hand()) })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Whether to go on, if `bytes` more were held for a moment.
    #[inline]
    pub fn has_room(&self, bytes: usize) -> bool {
        if self.held.get().saturating_add(bytes) > self.limit || self.cancel.is_cancelled() {
            self.stopped.set(true);
        }
        !self.stopped.get()
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.get()
    }

    pub fn account(&self) -> Account<'_> {
        Account { quota: self, held: Cell::new(0) }
    }
}

/// The bytes of one structure. They go back to the quota when this is dropped.
pub(super) struct Account<'a> {
    quota: &'a Quota<'a>,
    held: Cell<usize>,
}

impl Account<'_> {
    /// Counts more bytes, and says whether to go on.
    #[inline]
    pub fn hold(&self, bytes: usize) -> bool {
        self.held.set(self.held.get() + bytes);
        self.quota.held.set(self.quota.held.get() + bytes);
        self.quota.has_room(0)
    }

    pub fn held(&self) -> usize {
        self.held.get()
    }

    pub fn release(&self) {
        self.quota.held.set(self.quota.held.get() - self.held.take());
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        self.release();
    }
}

/// What one more entry may cost a growing hash table: it is at least 7/16 full, and while it
/// doubles it holds the old half as well.
pub(super) const fn hashed_bytes<Entry>() -> usize {
    (size_of::<Entry>() + 1) * 24 / 7
}
