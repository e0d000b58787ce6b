//! Collects one thread's results, and adds them to the totals that all threads share.
//!
//! With few hands, the sink has a private cell for each, and adds them to the totals when its task
//! ends. With many, as in a wide deck, it lists the results by the stripe of the totals that they
//! belong to, and adds them whenever the lists are full. Either way it locks one stripe at a time.
//!
//! **Time** is one addition for each result. **Memory** is at most [`Sink::bytes`].

use super::{COUNT_SCALE, Scores, Weight};
use crate::instructions::{each_where, prefetch_at};
use crate::join::cells::{Addend, CellWriter, Traceback};
use crate::join::problem::CellLayout;
use crate::join::table::BackPointer;

const MOST_PRIVATE_CELLS: usize = 1 << 21;
const MOST_LISTED: usize = 1 << 15;
/// The totals of this many hands ahead are fetched into the cache.
const LOOKAHEAD: usize = 4;
const UNSCORED: (Scores, Traceback) = (Scores::ZERO, [BackPointer::NONE; 2]);

pub struct Sink<'s, 'c> {
    layout: CellLayout,
    writer: CellWriter<'s, 'c>,
    has_outside_pivots: bool,
    /// The private cells by id, followed by those of the hands that the deck cannot deal.
    counts: Vec<i64>,
    scored: Vec<(Scores, Traceback)>,
    /// Where there are no private cells, the results by stripe.
    lists: Vec<Vec<Addend>>,
    listed: usize,
}

impl<'s, 'c> Sink<'s, 'c> {
    pub fn bytes(ids: usize, is_scored: bool) -> usize {
        match ids {
            ..=MOST_PRIVATE_CELLS => {
                ids * (size_of::<i64>() + usize::from(is_scored) * size_of_val(&UNSCORED))
            }
            _ => 2 * MOST_LISTED * size_of::<Addend>(),
        }
    }

    pub fn new(layout: CellLayout, writer: CellWriter<'s, 'c>, has_outside_pivots: bool) -> Self {
        let (private, stripes) = match layout.ids {
            ..=MOST_PRIVATE_CELLS => (layout.ids + layout.batch_targets, 0),
            _ => (0, writer.stripes()),
        };
        let scored = vec![UNSCORED; if writer.is_scored() { private } else { 0 }];
        let (counts, lists) = (vec![0; private], vec![Vec::new(); stripes]);
        Self { layout, writer, has_outside_pivots, counts, scored, lists, listed: 0 }
    }

    /// Adds each of the first scaled counts to the hand whose id is at the same position.
    #[inline(always)]
    pub(super) fn add_counts<const N: usize>(&mut self, ids: &[u32], counts: &[i64; N]) {
        let (totals, results) = (&mut self.counts[..], ids.iter().zip(counts));
        if !totals.is_empty() {
            // No dealt hand's count can overflow, and those of the other hands are never read.
            for (&id, &count) in results {
                totals[id as usize] = totals[id as usize].wrapping_add(count);
            }
        } else if counts.iter().fold(0, |any, count| any | count) != 0 {
            for (&id, &count) in results.filter(|&(_, &count)| count != 0) {
                self.list(id, count, UNSCORED);
            }
        }
    }

    /// Adds the scores at each of up to N positions to the hand whose id is there. `factors` gives the
    /// back-pointers of the own term and of the sum, for the easiest solution at a position.
    #[inline(always)]
    pub(super) fn add_scores<const N: usize>(
        &mut self,
        ids: &[u32],
        scores: impl Fn(usize) -> Scores,
        factors: impl Fn(usize) -> [BackPointer; 2],
    ) {
        let own_is_outside = self.has_outside_pivots;
        let traceback = |at: usize| {
            let [own, sum] = factors(at % N);
            if own_is_outside { [sum, own] } else { [own, sum] }
        };
        let (is_scored, mut is_easier) = (|at, _: &u32| !scores(at % N).is_zero(), [false; N]);
        if self.scored.is_empty() {
            return each_where(ids, is_scored, |at, &id| {
                self.list(id, 0, (scores(at), traceback(at)))
            });
        }
        each_where(ids, is_scored, |at, &id| {
            // The next rows have the next targets, or else hands that differ in one card.
            prefetch_at(&self.scored, id as usize + LOOKAHEAD);
            prefetch_at(&self.counts, id as usize + 2 * LOOKAHEAD);
            is_easier[at % N] = self.scored[id as usize].0.include(scores(at % N))
        });
        each_where(
            &is_easier,
            |_, &is| is,
            |at, _| self.scored[ids[at] as usize].1 = traceback(at),
        );
    }

    /// Adds whole expressions of one hand for one of the batch's targets.
    pub fn add_root(&mut self, hand: u32, target: u32, sum: Weight<1, 1>, root: BackPointer) {
        let Weight { counts: [count], scored: [scored] } = sum;
        let id = [hand * self.layout.batch_targets as u32 + target];
        self.add_counts(&id, &[(COUNT_SCALE as f64 * count) as i64]);
        self.add_scores::<1>(&id, |_| scored.scores, |_| [root, scored.easiest]);
    }

    #[inline(always)]
    fn list(&mut self, id: u32, count: i64, scored: (Scores, Traceback)) {
        if (id as usize) < self.layout.ids {
            let cell = self.layout.cell(id);
            self.lists[self.writer.stripe_of(cell)].push(Addend { cell, count, scored });
            self.listed += 1;
            if self.listed == MOST_LISTED {
                self.flush();
            }
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        for list in &mut self.lists {
            for (at, &addend) in list.iter().enumerate() {
                let ahead = list.get(at + 2 * LOOKAHEAD).unwrap_or(&addend).cell;
                self.writer.add(addend, ahead.wrapping_sub(addend.cell));
            }
            list.clear();
            // Results move from stripe to stripe, so a list that was once long must not stay so.
            list.shrink_to(MOST_LISTED / self.writer.stripes());
        }
        self.writer.unlock();
        self.listed = 0;
    }

    /// Adds all that is left to the totals, which then hold the whole of this task.
    pub fn finish(mut self) {
        let private = (0..self.layout.ids as u32).zip(&self.counts);
        for (id, &count) in private.filter(|&(_, &count)| count != 0) {
            let scored = self.scored.get(id as usize).copied().unwrap_or(UNSCORED);
            let addend = Addend { cell: self.layout.cell(id), count, scored };
            self.writer.add(addend, LOOKAHEAD * self.layout.all_targets);
        }
        self.flush();
        self.writer.finish();
    }
}
