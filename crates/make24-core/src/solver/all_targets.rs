//! Finds the first solutions of many targets together.
//!
//! Reading a table from end to end is far quicker than looking up many targets in it. For cards that
//! have no table, one pass over the pairs of a split tells which targets it may make, and only those
//! are searched there. Selections and splits are taken in the order of [`Search::first`], so each
//! target gets the same solution as it would alone.

use super::first::Start;
use super::memo::Memoised;
use super::search::Search;
use super::ways::Operand;
use crate::instructions::{each_where, prefetch_at};
use crate::score::{ROUNDER, nearest_whole};
use crate::witness::Tokens;
use crate::{Expression, Fraction, Outcome, Result, Rules, Wanted, is_folded};

/// It pays to read whole tables for this many targets, if they fill this share of their range.
const LEAST_TARGETS: usize = 64;
const LEAST_SHARE_OF_RANGE: f64 = 0.25;
/// A pass over a split pays while its larger side has no more than this many values for each open target.
const VALUES_PER_TARGET: usize = 16;
/// Under the bound of doubles, a step that gives a target has an estimate far nearer to it than this.
const NEAR: f64 = 1.0 / (1 << 12) as f64;

/// The positions of this many estimates are found together, in vectors.
const TOGETHER: usize = 64;

/// Whether a hand of this size is asked only for first solutions with the four operators, and its sorted
/// targets are many, close together, and whole numbers from zero up.
pub(super) fn are_sought_together(
    rules: &Rules,
    wanted: Wanted,
    cards: usize,
    targets: &[Fraction],
) -> bool {
    let [lowest, highest] = [targets[0], targets[targets.len() - 1]].map(|end| *end.numer() as f64);
    targets.len() >= LEAST_TARGETS
        && wanted == Wanted::WITNESS
        && rules.bit_limit().is_none()
        && !is_folded(rules, wanted, cards)
        && lowest >= 0.0
        && highest <= u32::MAX.into()
        && targets.len() as f64 >= LEAST_SHARE_OF_RANGE * (highest - lowest)
        && targets.iter().all(Fraction::is_integer)
}

/// The whole numbers from the lowest target to the highest.
#[derive(Clone, Copy)]
struct Span {
    lowest: f64,
    count: f64,
}

impl Span {
    /// The position of the number that a step on each estimate is near, or else the one after the last.
    #[inline(always)]
    fn positions<'p>(
        self,
        estimates: &[f64],
        step: impl Fn(f64) -> f64,
        positions: &'p mut [u64; TOGETHER],
    ) -> &'p [u64] {
        let positions = &mut positions[..estimates.len()];
        for (position, &estimate) in positions.iter_mut().zip(estimates) {
            let above = step(estimate) - self.lowest;
            let is_near = ((above + ROUNDER - ROUNDER - above).abs() <= NEAR) & (above >= -NEAR);
            *position = nearest_whole(if is_near & (above < self.count) {
                above.abs()
            } else {
                self.count
            });
        }
        positions
    }

    /// Marks each position whose number one step on these estimates may give, and keeps there the entry of
    /// such a y.
    #[inline(always)]
    fn mark(self, xs: &[f64], ys: &[f64], marks: &mut [u8], entries: &mut [u32]) {
        let (mut buffer, entries) = ([0; TOGETHER], &mut entries[..marks.len()]);
        for (first, ys) in (0..).step_by(TOGETHER).zip(ys.chunks(TOGETHER)) {
            for x in xs.iter().map(|x| x.abs()) {
                let mut mark = |positions: &[u64]| {
                    for (y, &at) in positions.iter().enumerate() {
                        (marks[at as usize], entries[at as usize]) = (1, first | y as u32);
                    }
                };
                mark(self.positions(ys, |y| x + y.abs(), &mut buffer));
                mark(self.positions(ys, |y| (x - y.abs()).abs(), &mut buffer));
                mark(self.positions(ys, |y| x * y.abs(), &mut buffer));
                // The lesser over the greater is whole only where it is 0, as the product then is.
                let quotient = |y: f64| (if x > y { x } else { y }) / if x > y { y } else { x };
                mark(self.positions(ys, |y| quotient(y.abs()), &mut buffer));
            }
        }
    }
}

impl<N: Memoised> Search<'_, N> {
    /// Gives targets that [are sought together](are_sought_together) their first solutions, for as long as
    /// that pays. No other target has a solution before the place that it returns.
    pub fn first_of_each(&self, targets: &[Fraction], outcomes: &mut [Outcome]) -> Result<Start> {
        // A lone card has no splits, so it is read from its table even where it is the whole hand.
        let (lowest, depth, instructions) =
            (*targets[0].numer(), self.depth.get().max(1), self.solver.instructions);
        let count = (targets[targets.len() - 1].numer() - lowest) as usize + 1;
        let span = Span { lowest: lowest as f64, count: count as f64 };
        // For each position: whether it is a target that has no solution yet, and which target that is.
        let (mut is_open, mut rows) = (vec![0u8; (count + 1).next_multiple_of(8)], vec![0; count]);
        for (row, target) in targets.iter().enumerate() {
            let at = (target.numer() - lowest) as usize;
            (is_open[at], rows[at]) = (1, row);
        }
        let (mut open, mut start, mut found) = (targets.len(), Start::default(), Vec::new());
        let mut close = |at: usize, tokens: Tokens, is_open: &mut [u8]| {
            let outcome = &mut outcomes[rows[at]];
            (outcome.solvable, outcome.witness) = (true, Some(Expression::of(tokens, self.rules)));
            usize::from(std::mem::take(&mut is_open[at]))
        };
        let estimates = |part| self.table(part).estimates.as_flattened();
        let mut entries = vec![0; is_open.len()];
        for part in self.selections() {
            if self.sub_hands.size(part) <= depth {
                let (table, node, mut buffer) = (self.table(part), self.node(part), [0; TOGETHER]);
                instructions.run_narrow(
                    #[inline(always)]
                    |_| {
                        for (number, some) in
                            estimates(part)[..table.values.len()].chunks(TOGETHER).enumerate()
                        {
                            let positions = span.positions(some, |estimate| estimate, &mut buffer);
                            each_where(
                                positions,
                                |_, &at| is_open[at as usize] == 1,
                                |entry, &at| {
                                    prefetch_at(&table.witnesses, number * TOGETHER + entry);
                                    found.push((number * TOGETHER + entry, at as usize));
                                },
                            );
                        }
                    },
                );
                for (entry, at) in found.drain(..) {
                    let value = &N::whole(lowest + at as i64);
                    if value.approx() == estimates(part)[entry]
                        && (N::IS_MACHINE || table.value(entry) == value)
                        && let Some(tokens) =
                            self.spell(&Operand { node, value, entry: Some((table, entry)) })
                    {
                        open -= close(at, tokens, &mut is_open);
                    }
                }
            }
            for split @ &(small, large) in
                self.splits(part).iter().take_while(|_| self.sub_hands.size(part) > depth)
            {
                let is_tabled = N::IS_MACHINE && self.sub_hands.size(large) <= depth && open > 0;
                if !is_tabled || estimates(large).len() > VALUES_PER_TARGET * open {
                    return self.checked(start);
                }
                let (xs, mut marks) =
                    (&estimates(small)[..self.table(small).values.len()], vec![0; is_open.len()]);
                self.spend(xs.len() * estimates(large).len() / VALUES_PER_TARGET);
                instructions.run_narrow(
                    #[inline(always)]
                    |_| span.mark(xs, estimates(large), &mut marks, &mut entries),
                );
                let table = self.table(large);
                for first in (0..marks.len()).step_by(8) {
                    let word = |bytes: &[u8]| {
                        u64::from_le_bytes(*bytes[first..].first_chunk().expect("they are padded"))
                    };
                    let mut marked = word(&marks) & word(&is_open);
                    while marked != 0 {
                        let at = first + (marked.trailing_zeros() / u8::BITS) as usize;
                        let entry = (entries[at] as usize).min(table.values.len() - 1);
                        prefetch_at(std::slice::from_ref(table.value(entry)), 0);
                        prefetch_at(&table.witnesses, entry);
                        found.push((entry, at));
                        marked &= marked - 1;
                    }
                }
                for (entry, at) in found.drain(..) {
                    self.likely_entry.set(entry);
                    if let Some(tokens) =
                        self.first_across(&[*split], &N::whole(lowest + at as i64))
                    {
                        open -= close(at, tokens, &mut is_open);
                    }
                }
                self.likely_entry.set(usize::MAX);
                start.split += 1;
            }
            start = Start { selection: start.selection + 1, split: 0 };
        }
        self.checked(start)
    }
}
