//! Why work can end without a result.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why a search or a join stopped. It never yields a part of a result. A hand is its text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller asked the work to stop.
    #[error("interrupted")]
    Cancelled,
    /// The search of this hand would have passed its budget.
    #[error("the search of {0} outgrew its share of the memory")]
    Outgrew(String),
    /// The search did all the work that its [`Allowance`](crate::Allowance) has.
    #[error("its search passed the limit of work")]
    Overworked,
    /// No budget would allow a full search of this hand.
    #[error(
        "no quick solution turned up for {0}, and it has too many sub-hands for a full search; use fewer cards"
    )]
    TooManySubHands(String),
    /// The nearest whole value of this hand, or its distance, does not fit a column.
    #[error(
        "the nearest whole value of {0} may pass 64 bits; leave `nearest_whole` and `distance` out of --columns"
    )]
    NearestTooLarge(String),
}

pub type Result<T> = std::result::Result<T, Error>;

/// A switch that stops work from another thread. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks the work to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the work was asked to stop.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
