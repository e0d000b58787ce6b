//! Ends a search for puzzles that has found nothing for too long.
//!
//! The clock may only refuse a sample. It never chooses rows, which are the same on every machine.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::filter::Miss;

/// However slow a puzzle is to solve, this many must miss before the search is given up.
const LEAST_MISSES: u64 = 20;

/// What has happened since a stratum's last find. Threads share it.
pub(crate) struct Stall {
    patience: Duration,
    origin: Instant,
    /// When the stall started, in milliseconds from `origin`.
    start_millis: AtomicU64,
    /// The misses of the wrong kind, and then those of each test of `--keep`.
    misses: Vec<AtomicU64>,
}

impl Stall {
    /// A stall that starts now, for a filter with this many tests.
    pub fn new(patience: Duration, tests: usize) -> Self {
        let misses = (0..=tests).map(|_| AtomicU64::new(0)).collect();
        Self { patience, origin: Instant::now(), start_millis: AtomicU64::new(0), misses }
    }

    fn now_millis(&self) -> u64 {
        self.origin.elapsed().as_millis() as u64
    }

    /// A puzzle has been found, or the stratum is taken up again.
    pub fn end(&self) {
        self.start_millis.store(self.now_millis(), Relaxed);
        for misses in self.misses.iter().filter(|misses| misses.load(Relaxed) > 0) {
            misses.store(0, Relaxed);
        }
    }

    /// Counts a miss, and says whether patience has run out.
    pub fn outlasts_patience(&self, miss: Miss) -> bool {
        let at = match miss {
            Miss::OtherKind => 0,
            Miss::Test(test) => 1 + test,
        };
        self.misses[at].fetch_add(1, Relaxed);
        let lasted = || self.now_millis().saturating_sub(self.start_millis.load(Relaxed));
        self.misses.iter().map(|misses| misses.load(Relaxed)).sum::<u64>() >= LEAST_MISSES
            && Duration::from_millis(lasted()) >= self.patience
    }

    /// The last test that any puzzle came to, and so the one that none passed. `None` if no puzzle
    /// was of the right kind.
    pub fn starved_test(&self) -> Option<usize> {
        self.misses.iter().rposition(|misses| misses.load(Relaxed) > 0)?.checked_sub(1)
    }
}
