//! What can go wrong, and how long work is stopped.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A failure, as one line that names the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The input is bad, or the job is past a limit.
    Refused(String),
    /// Stored results are incomplete or altered.
    Damaged(String),
    /// Reading or writing failed.
    Io(String),
    /// The caller asked the work to stop.
    Cancelled,
}

/// The result of anything in make24 that can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(line) | Self::Damaged(line) | Self::Io(line) => f.write_str(line),
            Self::Cancelled => {
                f.write_str("interrupted; a run directory goes on if the command is repeated")
            }
        }
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error::Refused`] with a formatted line.
#[macro_export]
macro_rules! refuse {
    ($($line:tt)*) => {
        return Err($crate::Error::Refused(format!($($line)*)))
    };
}

/// A switch that stops work from another thread. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks the work to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// [`Error::Cancelled`], once that was asked.
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
