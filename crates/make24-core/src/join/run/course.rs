//! One share of a join on its way: which tasks it does, its progress, and its checkpoints.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

pub(super) use super::totals::TaskId;
use super::totals::{Cells, Totals};
use crate::{Error, Result};

/// However large the totals are, saving them takes at most one part in this many of the time.
const WORK_PER_CHECKPOINT: u32 = 20;

/// One of several shares of some work. The shares are disjoint, and together cover it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Which share this is, from 0.
    pub index: u32,
    /// How many shares there are.
    pub count: u32,
}

impl Share {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Pieces are dealt round, since neighbours cost about the same.
    pub fn owns(self, piece: u64) -> bool {
        piece % u64::from(self.count) == u64::from(self.index)
    }
}

/// How a caller follows a join.
pub struct Watch<'a> {
    /// Takes the fraction done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Takes a state from which the join can go on. It is also called on being cancelled. If it
    /// breaks, the join ends as if it were.
    pub checkpoint: &'a (dyn Fn(&Totals) -> ControlFlow<()> + Sync),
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

/// A fraction of the whole join.
#[derive(Clone, Copy)]
pub(in crate::join) struct Progress(f64);

impl Progress {
    pub const WHOLE: Self = Self(1.0);

    pub fn part(self, share: f64) -> Self {
        Self(self.0 * share)
    }
}

struct State<'a> {
    totals: &'a mut Totals,
    /// The tasks of which the totals hold a part. Until they end, there is no state to go on from.
    unfinished: BTreeSet<TaskId>,
    checkpoint_due: Instant,
    /// A checkpoint has asked the join to end.
    is_stopped: bool,
    done: f64,
}

pub(in crate::join) struct Course<'a> {
    state: Mutex<State<'a>>,
    share: Share,
    watch: &'a Watch<'a>,
}

impl<'a> Course<'a> {
    pub fn new(totals: &'a mut Totals, share: Share, watch: &'a Watch<'a>) -> Self {
        let checkpoint_due = Instant::now() + watch.interval;
        let state = State {
            totals,
            unfinished: BTreeSet::new(),
            checkpoint_due,
            is_stopped: false,
            done: 0.0,
        };
        Self { state: Mutex::new(state), share, watch }
    }

    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().expect("a panic ends the whole join")
    }

    pub(super) fn owns(&self, TaskId { layer, stage, task }: TaskId) -> bool {
        // With the others added in, small stages do not all fall to the first shares.
        self.share.owns([layer, stage, task].map(u64::from).iter().sum())
    }

    fn advance(&self, state: &mut State<'_>, progress: Progress) {
        state.done += progress.0;
        (self.watch.progress)(state.done.min(1.0));
    }

    /// Whether a task, a stage or a layer has been done, in which case it counts as `progress`.
    pub fn skips(&self, id: TaskId, progress: Progress) -> bool {
        let state = &mut *self.state();
        let is_done = state.totals.done.contains(&id);
        if is_done {
            self.advance(state, progress);
        }
        is_done
    }

    /// Does a stage or a layer, unless it has been done.
    pub fn once(
        &self,
        id: TaskId,
        progress: Progress,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        if !self.skips(id, progress) {
            work()?;
            let done = &mut self.state().totals.done;
            done.retain(|&part| !id.covers(part));
            done.insert(id);
        }
        Ok(())
    }

    /// Lets `add` add some results of these tasks to their layer. With the last of them comes the
    /// `progress` that each task makes, and a checkpoint if one is due.
    pub(super) fn add(
        &self,
        ids: &[TaskId],
        add: &mut dyn FnMut(&mut Cells),
        progress: Option<Progress>,
    ) -> Result<()> {
        let (state, id) = (&mut *self.state(), ids[0]);
        add(&mut state.totals.layers[id.layer as usize]);
        let Some(progress) = progress else {
            state.unfinished.insert(id);
            return Ok(());
        };
        state.unfinished.remove(&id);
        state.totals.done.extend(ids);
        self.advance(state, progress.part(ids.len() as f64));
        if Instant::now() >= state.checkpoint_due {
            self.checkpoint(state);
        }
        if state.is_stopped { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn checkpoint(&self, state: &mut State<'_>) {
        if state.unfinished.is_empty() && !state.is_stopped {
            let started = Instant::now();
            state.is_stopped = (self.watch.checkpoint)(state.totals).is_break();
            state.checkpoint_due =
                Instant::now() + self.watch.interval.max(started.elapsed() * WORK_PER_CHECKPOINT);
        }
    }

    /// Marks the totals as finished, or else saves what has been done.
    pub fn end(self, result: Result<()>) -> Result<()> {
        let state = &mut *self.state();
        match result {
            Ok(()) => state.totals.is_finished = true,
            Err(_) => self.checkpoint(state),
        }
        result
    }
}
