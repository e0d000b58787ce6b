//! Threads, memory, and how work reports its progress.

use make24_core::{Cancel, Error, Result, refuse};
use sysinfo::{MemoryRefreshKind, System};

use crate::lists;

const MAX_THREADS: usize = 1_024;

/// Follows long work. Calls may come from any thread, and often.
pub trait Progress: Sync {
    /// A new phase of the work begins.
    fn phase(&self, _name: &str) {}
    /// This fraction of the phase is done.
    fn advance(&self, _fraction: f64) {}
    /// Something that the user should know.
    fn note(&self, _line: &str) {}
}

/// Reports nothing.
pub struct Silent;

impl Progress for Silent {}

/// What a job may use. None of it changes a result.
#[derive(Clone, Debug)]
pub struct Resources {
    /// Worker threads.
    pub threads: usize,
    /// The budget in bytes.
    pub memory: usize,
    /// Stops the job.
    pub cancel: Cancel,
}

impl Resources {
    /// From `--threads` and `--memory`. The defaults are every core, and half of the memory that
    /// the machine or the container has.
    pub fn new(threads: Option<&str>, memory: Option<&str>, cancel: Cancel) -> Result<Self> {
        let cores = || Ok(std::thread::available_parallelism().map_or(1, usize::from));
        Ok(Self {
            threads: threads
                .map_or_else(cores, |text| lists::bounded("--threads", text, 1..=MAX_THREADS))?,
            memory: memory.map_or_else(
                || Ok(machine_memory() / 2),
                |text| Ok(parse_bytes(text)?.min(machine_memory())),
            )?,
            cancel,
        })
    }

    /// Runs `work` on a pool of this many threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
        let failed = |error| {
            Error::Refused(format!(
                "cannot start {} threads ({error}); lower --threads",
                self.threads
            ))
        };
        pool.map_err(failed)?.install(work)
    }
}

fn machine_memory() -> usize {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // Zero means that the system would not say.
    let Some(total) = Some(system.total_memory()).filter(|&total| total > 0) else {
        return 4 << 30;
    };
    let limit = system.cgroup_limits().map_or(total, |limits| limits.total_memory);
    usize::try_from(total.min(limit)).unwrap_or(usize::MAX)
}

/// `500MB`, `1.5G` or `2GiB`.
fn parse_bytes(text: &str) -> Result<usize> {
    let lower = text.trim().to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000f64), |prefix| (prefix, 1024.0));
    match (
        number.trim().parse::<f64>(),
        ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix),
    ) {
        (Ok(number), Some(power)) if number > 0.0 => {
            Ok((number * base.powi(power as i32)) as usize)
        }
        _ => refuse!("--memory takes a size such as 500MB or 4GB, not {text:?}"),
    }
}

/// A size rounded up, in a form that `--memory` takes.
pub fn bytes_text(bytes: f64) -> String {
    match bytes {
        ..1e6 => format!("{}kB", (bytes / 1e3).ceil()),
        ..1e10 => format!("{}MB", (bytes / 1e6).ceil()),
        _ => format!("{}GB", (bytes / 1e9).ceil()),
    }
}
