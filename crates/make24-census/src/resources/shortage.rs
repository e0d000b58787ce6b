//! What to tell a user whose job does not fit its budget.

use std::fmt;

use super::{PROGRAM_BYTES, rounded_up};
use crate::{Resources, bytes_text};

/// A job needs more memory than it may use.
#[derive(Clone, Debug, PartialEq)]
pub struct Shortage {
    /// The job in a message, such as "this census".
    job: &'static str,
    budget: f64,
    /// A budget that is enough, where one can be named.
    enough: Option<f64>,
    /// The job would need less memory on fewer threads.
    threads_matter: bool,
}

impl Shortage {
    /// The shortage of a job that is known to need `bytes`, on any number of threads.
    pub fn known(job: &'static str, resources: &Resources, bytes: f64) -> Self {
        Self {
            job,
            budget: resources.memory as f64,
            enough: Some(rounded_up(bytes)),
            threads_matter: false,
        }
    }

    /// The shortage of a job whose need shows only as it runs, and should not pass `ample`. That
    /// bound is not named if it has already proved too little, or is so wide that no machine like
    /// this has it.
    pub fn bounded(job: &'static str, resources: &Resources, ample: f64) -> Self {
        let is_useful = ample > resources.memory as f64 && ample <= resources.machine_memory as f64;
        Self { enough: is_useful.then(|| rounded_up(ample)), ..Self::known(job, resources, ample) }
    }

    /// The shortage of a job whose need cannot be told beforehand.
    pub fn unknown(job: &'static str, resources: &Resources) -> Self {
        Self::bounded(job, resources, 0.0)
    }

    /// Advises fewer threads too, if more than one runs.
    #[must_use]
    pub fn or_fewer_threads(self, threads: usize) -> Self {
        Self { threads_matter: threads > 1, ..self }
    }

    /// The budget that it recommends.
    pub fn enough(&self) -> Option<usize> {
        self.enough.map(|bytes| bytes as usize)
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let job = self.job;
        match self.enough.map(bytes_text) {
            Some(enough) => write!(
                f,
                "{job} needs up to about {enough} of memory and may use {}; pass --memory {enough} on a machine that has it",
                bytes_text(self.budget)
            )?,
            None => write!(
                f,
                "{job} needs more memory than it may use, and how much shows only as it runs; raise --memory on a machine that has more"
            )?,
        }
        f.write_str(if self.threads_matter { ", or lower --threads" } else { "" })
    }
}

impl std::error::Error for Shortage {}

/// Checks that the program and `bytes` more fit the memory budget, for a job that does no search.
pub fn check_budget(
    job: &'static str,
    resources: &Resources,
    bytes: usize,
) -> Result<(), Shortage> {
    let need = PROGRAM_BYTES + bytes as f64;
    if need > resources.memory as f64 { Err(Shortage::known(job, resources, need)) } else { Ok(()) }
}
