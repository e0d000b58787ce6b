//! Gives larger sub-hands tables once one hand has been asked for many targets.
//!
//! A table of k cards costs several times what one of k − 1 does, and saves each later target most of
//! its search. How much search is to come is not known, so the next size is built once the searches
//! since the last have cost about as much as it will. That at most doubles the least possible work.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::memo::{GROWING, Memoised, ValueTable};
use super::search::Search;

/// Less work than this is over in milliseconds, and not worth a look at the tables.
const LEAST_WORK: u64 = 50_000;

/// What one solver has learnt of its hand, from one call to the next.
#[derive(Default)]
pub(super) struct Deepening {
    depth: AtomicUsize,
    /// The values of smaller sides that have been tried at that depth.
    work: AtomicU64,
}

impl Deepening {
    pub fn depth(&self) -> usize {
        self.depth.load(Relaxed)
    }
}

impl<N: Memoised> Search<'_, N> {
    /// Runs after each target. No result depends on the depth.
    pub fn deepen_if_worthwhile(&self) {
        let (Deepening { depth: learnt, work }, tuning) =
            (&self.solver.deepening, &self.solver.tuning);
        let (depth, recent) = (self.depth.get(), self.work.take());
        if !tuning.deepens
            || depth + 2 > self.sub_hands.size(self.sub_hands.whole())
            || work.fetch_add(recent, Relaxed) + recent < LEAST_WORK
        {
            return;
        }
        let Some(values) = self.values_at_the_next_depth() else { return };
        let bytes = values * ValueTable::<N>::ENTRY_BYTES as f64;
        // The estimate is rough, so the tables must fit twice over, while they grow and afterwards.
        let fits = 2.0 * bytes <= tuning.shared_bytes.min(tuning.search_bytes / GROWING) as f64;
        if fits && work.load(Relaxed) as f64 >= values {
            self.depth.set(depth + 1);
            learnt.store(depth + 1, Relaxed);
            work.store(0, Relaxed);
        }
    }

    /// The values in the next tables, if tables go on growing as they did from the last size to
    /// this.
    fn values_at_the_next_depth(&self) -> Option<f64> {
        let parts_of = |size: usize| {
            (1..=self.sub_hands.whole()).filter(move |&part| self.sub_hands.size(part) == size)
        };
        let mean = |size: usize| {
            let lengths: Vec<_> = parts_of(size)
                .filter_map(|part| Some(self.built_table(part)?.values.len()))
                .collect();
            (!lengths.is_empty())
                .then(|| lengths.iter().sum::<usize>() as f64 / lengths.len() as f64)
        };
        let depth = self.depth.get();
        let (last, before) = (mean(depth)?, mean(depth.checked_sub(1)?)?);
        Some(parts_of(depth + 1).count() as f64 * last * last / before.max(1.0))
    }
}
