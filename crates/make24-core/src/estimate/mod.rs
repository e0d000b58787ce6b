//! What is known before any work: a strict bound on counts, and guesses at sizes and times.
//!
//! The guesses choose methods and advise on memory. They never decide a result.

mod limits;
mod sizes;
mod timings;

pub use self::limits::{SizeError, check_size, counts_fit, written_expressions};
pub use self::sizes::Estimate;
pub use self::timings::Timings;
pub(crate) use self::timings::{JoinTimings, SearchTimings};

/// What a method is expected to take for a whole census. Times are on one thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    pub shared_bytes: f64,
    pub thread_bytes: f64,
    /// What each thread keeps of its own tables, beyond `thread_bytes`.
    pub cache_bytes: f64,
    /// Building its tables.
    pub setup_nanoseconds: f64,
    /// Weighing the whole deck, which comes before any row.
    pub join_nanoseconds: f64,
    /// The rows of one hand.
    pub hand_nanoseconds: f64,
}

impl Demand {
    /// The demand of two methods that work side by side.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            shared_bytes: self.shared_bytes + other.shared_bytes,
            thread_bytes: self.thread_bytes + other.thread_bytes,
            cache_bytes: self.cache_bytes + other.cache_bytes,
            setup_nanoseconds: self.setup_nanoseconds + other.setup_nanoseconds,
            join_nanoseconds: self.join_nanoseconds + other.join_nanoseconds,
            hand_nanoseconds: self.hand_nanoseconds + other.hand_nanoseconds,
        }
    }

    /// The method's whole time, for this many hands.
    pub fn nanoseconds(&self, hands: f64) -> f64 {
        self.setup_nanoseconds + self.join_nanoseconds + hands * self.hand_nanoseconds
    }
}
