//! Counts the memory that a search holds, and asks whether it may go on.

use std::cell::Cell;

pub(crate) struct Quota<'a> {
    /// Takes the bytes held, and says whether to go on.
    may_hold: &'a dyn Fn(usize) -> bool,
    held: Cell<usize>,
    stopped: Cell<bool>,
}

impl<'a> Quota<'a> {
    pub fn new(may_hold: &'a dyn Fn(usize) -> bool) -> Self {
        Self { may_hold, held: Cell::new(0), stopped: Cell::new(false) }
    }

    /// Counts more bytes, and says whether to go on.
    pub fn hold(&self, bytes: usize) -> bool {
        self.held.set(self.held.get().saturating_add(bytes));
        self.stopped.set(self.stopped.get() || !(self.may_hold)(self.held.get()));
        !self.stopped.get()
    }

    pub fn release(&self, bytes: usize) {
        self.held.set(self.held.get() - bytes);
    }

    /// Whether the work was ever told to stop.
    pub fn was_stopped(&self) -> bool {
        self.stopped.get()
    }
}
