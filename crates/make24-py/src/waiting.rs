//! Runs long work off the interpreter's thread, which stays free for Ctrl-C and for progress.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use make24::internal::{Cancel, Progress};
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(50);
/// What rayon's own threads and a program's main thread have at least.
const STACK_BYTES: usize = 8 << 20;

/// What the work has reported since it was last looked at.
#[derive(Default)]
struct Mailbox {
    phase: Mutex<String>,
    fraction: AtomicU64,
    notes: Mutex<Vec<String>>,
}

impl Progress for Mailbox {
    fn phase(&self, name: &str) {
        name.clone_into(&mut self.phase.lock().expect("no holder panics"));
        self.advance(0.0);
    }

    fn advance(&self, fraction: f64) {
        self.fraction.store(fraction.to_bits(), Relaxed);
    }

    fn note(&self, line: &str) {
        self.notes.lock().expect("no holder panics").push(line.into());
    }
}

impl Mailbox {
    fn deliver(&self, watcher: &Bound<'_, PyAny>) -> PyResult<()> {
        let notes = std::mem::take(&mut *self.notes.lock().expect("no holder panics"));
        let phase = self.phase.lock().expect("no holder panics").clone();
        watcher.call1((phase, f64::from_bits(self.fraction.load(Relaxed)), notes)).map(drop)
    }
}

/// Calls `watcher(phase, fraction, notes)` while `work` runs. An exception from it or from a
/// signal handler cancels the work, and is raised once the work has tidied up.
pub fn watched<T: Send>(
    watcher: &Bound<'_, PyAny>,
    work: impl FnOnce(Cancel, &dyn Progress) -> make24::Result<T> + Send,
) -> PyResult<T> {
    let (py, cancel, mailbox) = (watcher.py(), Cancel::default(), Mailbox::default());
    let (running, mut ended) = channel::<()>();
    std::thread::scope(|scope| {
        let worker =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                let _dropped_at_the_end = running;
                work(cancel.clone(), &mailbox)
            })?;
        let mut stopped = Ok(());
        loop {
            let ended = &mut ended;
            let finished =
                py.detach(move || ended.recv_timeout(POLL)) != Err(RecvTimeoutError::Timeout);
            stopped =
                stopped.and_then(|()| py.check_signals()).and_then(|()| mailbox.deliver(watcher));
            if finished {
                break;
            } else if stopped.is_err() {
                cancel.cancel();
            }
        }
        let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        stopped.and_then(|()| result.map_err(crate::raised))
    })
}
