//! The error of the stable API.

/// A failure, as one line that names the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is bad, or the job is past a limit.
    #[error("{0}")]
    Refused(String),
    /// Stored results are incomplete or altered.
    #[error("{0}")]
    Damaged(String),
    /// Reading or writing failed.
    #[error("{0}")]
    Io(String),
    /// The caller asked the work to stop.
    #[error("interrupted")]
    Cancelled,
}

/// The result of anything in make24 that can fail.
pub type Result<T> = std::result::Result<T, Error>;
