//! Threads and memory.

mod machine;
mod progress;
mod shortage;
mod units;

use std::sync::mpsc::channel;
use std::time::Duration;

use bytesize::ByteSize;
use make24_core::{Cancel, parallel};

use self::machine::Machine;
use crate::OptionError;
use crate::game::bounded;

pub use self::progress::{Progress, Silent, Status, Tracker};
pub use self::shortage::{Shortage, check_budget};
pub(crate) use self::units::rounded_up;
pub use self::units::{bytes_text, duration_text};

/// The program, before any table.
pub(crate) const PROGRAM_BYTES: f64 = 13e6;
/// A thread's stack, its compressors and its allocator's pages.
pub(crate) const THREAD_BYTES: f64 = 6e6;

const MAX_THREADS: usize = 1_024;
/// A budget runs at most one thread for each this many bytes, since each holds some of its own.
const BYTES_PER_THREAD: usize = 20_000_000;

/// `--threads` and `--memory`, where they were given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub threads: Option<usize>,
    /// The budget in bytes.
    pub memory: Option<usize>,
}

impl Limits {
    pub fn parse_threads(text: &str) -> Result<usize, OptionError> {
        bounded("--threads", text, 1..=MAX_THREADS)
    }

    /// `500MB`, `1.5G`, `2GiB` or `1e9`.
    pub fn parse_memory(text: &str) -> Result<usize, OptionError> {
        let bare = text.trim().parse::<f64>().ok().filter(|bytes| bytes.is_finite());
        let bytes = bare.or_else(|| Some(text.trim().parse::<ByteSize>().ok()?.as_u64() as f64));
        let bytes = bytes.filter(|&bytes| bytes > 0.0).map(|bytes| bytes as usize);
        bytes.ok_or_else(|| OptionError::NotASize(text.into()))
    }
}

/// What a job may use. None of it changes a result.
#[derive(Clone, Debug)]
pub struct Resources {
    /// The most worker threads. A small budget runs fewer: see [`workers`](Self::workers).
    pub threads: usize,
    /// The budget in bytes.
    pub memory: usize,
    /// The most that the budget could be here.
    pub machine_memory: usize,
    /// Stops the job.
    pub cancel: Cancel,
}

/// The system would not start so many threads.
#[derive(Debug, thiserror::Error)]
#[error("cannot start {threads} threads ({cause}); lower --threads")]
pub struct ThreadError {
    threads: usize,
    cause: rayon::ThreadPoolBuildError,
}

impl Resources {
    /// The defaults are every core, and half of the memory that this process can have.
    pub fn new(limits: Limits, cancel: Cancel) -> Self {
        let Machine { cores, memory: machine_memory, .. } = Machine::now();
        Self {
            threads: limits.threads.unwrap_or(cores),
            memory: limits.memory.unwrap_or(machine_memory / 2).min(machine_memory),
            machine_memory,
            cancel,
        }
    }

    /// The same threads, with another memory budget.
    pub fn with_memory(&self, memory: usize) -> Self {
        Self { memory, ..self.clone() }
    }

    /// The threads that run.
    pub fn workers(&self) -> usize {
        self.threads.min(self.memory / BYTES_PER_THREAD).max(1)
    }

    /// Runs `work` on a pool of [`workers`](Self::workers).
    pub fn install<T: Send, E: From<ThreadError> + Send>(
        &self,
        work: impl FnOnce() -> Result<T, E> + Send,
    ) -> Result<T, E> {
        let mut started = Ok(());
        let result = parallel::erased(work, |work| started = self.run_on_pool(work));
        started?;
        result.expect("a pool that starts runs its work")
    }

    fn run_on_pool(&self, work: &mut (dyn FnMut() + Send)) -> Result<(), ThreadError> {
        let threads = self.workers();
        // A scoped pool's threads have ended, and freed what they held, by the time it returns.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let done = pool.build_scoped(rayon::ThreadBuilder::run, |pool| pool.install(work));
        done.map_err(|cause| ThreadError { threads, cause })
    }
}

/// Runs `work` with a copy of `resources` that is cancelled once this much time has passed.
pub fn with_deadline<T>(
    resources: &Resources,
    time: Duration,
    work: impl FnOnce(&Resources) -> T,
) -> T {
    let limited = &Resources { cancel: Cancel::default(), ..resources.clone() };
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            _ = ended.recv_timeout(time);
            limited.cancel.cancel();
        });
        let _dropped_at_the_end = running;
        work(limited)
    })
}

#[test]
fn sizes_are_read_as_people_write_them() {
    let sizes = ["500MB", " 500 mb ", "500M", "0.5GB", "5e8", "500000000", "500000000b"];
    sizes
        .into_iter()
        .for_each(|text| assert_eq!(Limits::parse_memory(text), Ok(500_000_000), "{text}"));
    assert_eq!(["2GiB", "2gi"].map(Limits::parse_memory), [Ok(1 << 31), Ok(1 << 31)]);
    assert!(
        ["lots", "0MB", "-1", "inf", ""].iter().all(|text| Limits::parse_memory(text).is_err())
    );
}
