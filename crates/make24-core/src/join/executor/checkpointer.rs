//! Decides when the state of a join is saved, and reports its progress.

use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::JoinState;
use crate::{Error, Result};

/// Checkpoints take at most one part in this many of the time, however slow they are.
const WORK_PER_CHECKPOINT: u32 = 20;

/// How a caller follows a join.
pub struct Watch<'a> {
    /// Takes the fraction that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Takes a state from which the join can go on. It is also called when the join is cancelled. If
    /// it breaks, the join ends as if it had been.
    pub checkpoint: &'a (dyn Fn(&JoinState) -> ControlFlow<()> + Sync),
    /// The least time between checkpoints.
    pub interval: Duration,
}

impl Watch<'_> {
    /// Neither progress nor checkpoints.
    pub const NONE: Watch<'static> = Watch {
        progress: &|_| (),
        checkpoint: &|_| ControlFlow::Continue(()),
        interval: Duration::from_secs(3_600),
    };
}

pub struct Checkpointer<'a> {
    watch: &'a Watch<'a>,
    due: Instant,
    /// When the first thread stopped for the checkpoint that is due. The wait for the other threads
    /// counts toward the checkpoint's time.
    began: OnceLock<Instant>,
    has_failed: bool,
    fraction_done: Mutex<f64>,
}

impl<'a> Checkpointer<'a> {
    pub fn new(watch: &'a Watch<'a>) -> Self {
        let (due, began) = (Instant::now() + watch.interval, OnceLock::new());
        Self { watch, due, began, has_failed: false, fraction_done: Mutex::new(0.0) }
    }

    /// Reports that this further fraction of the join is done.
    pub fn advance(&self, fraction: f64) {
        let mut done = self.fraction_done.lock().expect("a panic ends the whole join");
        *done += fraction;
        (self.watch.progress)(done.min(1.0));
    }

    /// Whether the threads should stop taking work, so that the state can be saved.
    pub fn is_due(&self) -> bool {
        let now = Instant::now();
        if now >= self.due {
            self.began.get_or_init(|| now);
        }
        now >= self.due
    }

    /// Saves a checkpoint. Once any checkpoint has asked the join to end, this gives `Cancelled`.
    pub fn save(&mut self, state: &JoinState) -> Result<()> {
        let began = self.began.take().unwrap_or_else(Instant::now);
        self.has_failed = self.has_failed || (self.watch.checkpoint)(state).is_break();
        self.due = Instant::now() + self.watch.interval.max(began.elapsed() * WORK_PER_CHECKPOINT);
        if self.has_failed { Err(Error::Cancelled) } else { Ok(()) }
    }
}
