//! Runs long work off the interpreter's thread, which stays free for Ctrl-C and for progress.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use make24::operations::{Job, Result, allocator};
use make24_census::{Limits, Progress, Resources, Tracker};
use make24_core::Cancel;
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(50);
/// How long cancelled work has to tidy up. After that it is left to do so on its own.
const GRACE: Duration = Duration::from_millis(700);
/// What rayon's own threads and a program's main thread have at least.
const STACK_BYTES: usize = 8 << 20;
/// Work that ends sooner has used too little memory to be worth handing back.
const WORTH_COLLECTING: Duration = Duration::from_millis(20);

/// What the work has reported.
#[derive(Default)]
struct Mailbox {
    tracker: Tracker,
    notes: Mutex<Vec<String>>,
}

impl Progress for Mailbox {
    fn expect(&self, seconds: f64) {
        self.tracker.expect(seconds);
    }

    fn phase(&self, name: &str, seconds: f64) {
        self.tracker.phase(name, seconds);
    }

    fn advance(&self, fraction: f64) {
        self.tracker.advance(fraction);
    }

    fn note(&self, line: &str) {
        self.notes.lock().expect("no holder panics").push(line.into());
    }
}

impl Mailbox {
    fn deliver(&self, watcher: &Bound<'_, PyAny>) -> PyResult<()> {
        let notes = std::mem::take(&mut *self.notes.lock().expect("no holder panics"));
        let status = self.tracker.status();
        let line = if status.phase.is_empty() { String::new() } else { status.to_string() };
        watcher.call1((line, notes)).map(drop)
    }
}

/// Calls `watcher(status, notes)` while `work` runs. An exception from it or from a signal handler
/// cancels the work, and is raised once the work has tidied up.
pub fn watched<T: Send + 'static>(
    watcher: &Bound<'_, PyAny>,
    limits: Limits,
    work: impl FnOnce(Job<'_>) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (py, cancel, mailbox) = (watcher.py(), Cancel::default(), Arc::new(Mailbox::default()));
    let (running, mut ended) = channel::<()>();
    let (resources, progress) = (Resources::new(limits, cancel.clone()), mailbox.clone());
    let budget = resources.memory;
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let (_dropped_at_the_end, started) = (running, Instant::now());
        let result = work(Job { resources: &resources, progress: &*progress });
        // A process that holds freed memory looks full to Dask, which then gives it no more work.
        if started.elapsed() >= WORTH_COLLECTING {
            allocator::release_memory();
        }
        result
    })?;
    loop {
        let finished = has_ended(py, &mut ended, POLL);
        if let Err(exception) = py.check_signals().and_then(|()| mailbox.deliver(watcher)) {
            cancel.cancel();
            has_ended(py, &mut ended, GRACE);
            return Err(exception);
        }
        if finished {
            return worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                .map_err(crate::raised);
        }
        allocator::keep_within(budget);
    }
}

/// Runs `work` on a thread of its own, so that Ctrl-C can cancel it. The work must stop soon after.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Cancel) -> T + Send,
) -> PyResult<T> {
    let (cancel, (running, mut ended)) = (&Cancel::default(), channel::<()>());
    std::thread::scope(|scope| {
        let worker =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let _dropped_at_the_end = running;
                work(cancel)
            })?;
        let mut heard = Ok(());
        while !has_ended(py, &mut ended, POLL) {
            heard = heard.and_then(|()| py.check_signals()).inspect_err(|_| cancel.cancel());
        }
        let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        heard.map(|()| result)
    })
}

/// Waits, without the GIL, for the sender of `ended` to be dropped.
fn has_ended(py: Python<'_>, ended: &mut Receiver<()>, wait: Duration) -> bool {
    py.detach(move || ended.recv_timeout(wait)) != Err(RecvTimeoutError::Timeout)
}
