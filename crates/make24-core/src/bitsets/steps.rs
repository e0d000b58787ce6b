//! Takes every step on the values of the two sides of a split, in vectors.
//!
//! Any sum can be regrouped so that its last step takes in the term with the fewest cards, and any
//! product likewise. So the smaller side of a sum need try only its *terms*, which are the values that
//! it does not make as a sum, and the smaller side of a product only its *factors*. The same goes for
//! a larger side that has too few cards to hold two operands as large as the smaller side.
//!
//! The results are only written down here, as fractions. Whoever takes them divides them in one long
//! loop, which is far quicker than dividing in many short ones.
//!
//! **Time** is under a cycle for each step. Long lists are read only where a result could be wanted.

use std::array::from_fn;

use super::table::{Role, Table};
use super::values::{Chunk, Interval, LANES, Lanes, List, Operands, Ratio, Ratios, lane_of};
use crate::Instructions;

/// The results are handed over whenever this many vectors of them wait.
pub const BATCH: usize = 128;

pub struct Batch {
    numerators: [Lanes; BATCH],
    denominators: [Lanes; BATCH],
}

impl Batch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            numerators: [Lanes::default(); BATCH],
            denominators: [Lanes::default(); BATCH],
        })
    }
}

/// An interval that is wider by far more than the few roundings of any bound that is found from it.
#[inline(always)]
pub fn widened([low, high]: Interval) -> Interval {
    const MARGIN: f64 = 1.0 / (1u64 << 40) as f64;
    [low * (1.0 - MARGIN), high * (1.0 + MARGIN)]
}

/// The two sides of a split.
#[derive(Clone, Copy)]
pub struct SplitTables<'t> {
    pub smaller: &'t Table,
    pub larger: &'t Table,
    /// Only their differences are wanted.
    pub subtracts_only: bool,
}

impl<'t> SplitTables<'t> {
    /// The values of each side that need be tried in this role.
    #[inline(always)]
    pub fn operands(self, role: Role) -> [Operands<'t>; 2] {
        let Self { smaller, larger, .. } = self;
        let of_larger = if larger.cards < 2 * smaller.cards { role } else { Role::Any };
        [smaller.operands(role), larger.operands(of_larger)]
    }
}

/// Takes steps, and hands their results over a batch at a time.
pub struct Stepper<'a> {
    intervals: &'a [Interval],
    wants_fractions: bool,
    instructions: Instructions,
    batch: &'a mut Batch,
    /// The vectors of results that wait in the batch.
    count: usize,
    take: &'a mut dyn FnMut(Ratios<'_>),
}

impl<'a> Stepper<'a> {
    /// Lets `work` take steps. `take` gets every result within the [`widened`] `intervals`, or every one
    /// at all if there are none, but only the whole ones unless it `wants_fractions`. It gets some
    /// others too.
    #[inline(always)]
    pub fn run(
        intervals: &'a [Interval],
        wants_fractions: bool,
        instructions: Instructions,
        batch: &'a mut Batch,
        take: &'a mut dyn FnMut(Ratios<'_>),
        work: impl FnOnce(&mut Self),
    ) {
        let mut stepper = Self { intervals, wants_fractions, instructions, batch, count: 0, take };
        work(&mut stepper);
        stepper.flush();
    }

    #[inline(never)]
    fn flush(&mut self) {
        let (Batch { numerators, denominators }, count) =
            (&*self.batch, std::mem::take(&mut self.count));
        (self.take)(Ratios {
            numerators: &numerators[..count],
            denominators: &denominators[..count],
        });
    }

    /// Adds the results of some steps on each of the `ys`.
    #[inline(always)]
    fn add<const PARTS: usize, const STEPS: usize>(
        &mut self,
        ys: &[Chunk<PARTS>],
        steps: impl Fn(Ratio) -> [Ratio; STEPS],
    ) {
        let mut count = self.count;
        for y in ys {
            if count > BATCH - STEPS {
                self.count = count;
                self.flush();
                count = 0;
            }
            let lanes: [[Ratio; STEPS]; LANES] = from_fn(|lane| steps(lane_of(y, lane)));
            let batch = &mut *self.batch;
            for (step, at) in (count..count + STEPS).enumerate() {
                batch.numerators[at] = from_fn(|lane| lanes[lane][step].numerator);
                batch.denominators[at] = from_fn(|lane| lanes[lane][step].denominator);
            }
            count += STEPS;
        }
        self.count = count;
    }

    /// Adds and subtracts the terms of a split, but for whole terms below `least_whole` on its smaller
    /// side.
    #[inline(never)]
    pub fn sums(&mut self, split: SplitTables<'_>, least_whole: f64) {
        self.instructions.run_narrow(
            #[inline(always)]
            |_| {
                let ([xs, ys], adds) = (split.operands(Role::Term), !split.subtracts_only);
                for x in xs.wholes.iter().filter(|x| x.numerator >= least_whole) {
                    self.sums_with(x, ys.wholes, adds);
                    if self.wants_fractions {
                        self.sums_with(x, ys.fractions, adds);
                    }
                }
                for x in xs.fractions.iter() {
                    self.sums_with(x, ys.fractions, adds);
                    if self.wants_fractions {
                        self.sums_with(x, ys.wholes, adds);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn sums_with<const PARTS: usize>(&mut self, x: Ratio, ys: List<'_, PARTS>, adds: bool) {
        if !ys.is_sorted() || self.intervals.is_empty() {
            return match adds {
                true => self.add(ys.chunks, |y| [x.plus(y), x.difference(y)]),
                false => self.add(ys.chunks, |y| [x.difference(y)]),
            };
        }
        let [least, most] = widened([x.key(); 2]);
        for &[low, high] in self.intervals {
            // A small x reads nearly the same values for its sums as for its differences.
            if adds && 2.0 * most <= high - low {
                self.add(ys.within([low - most, high + most]), |y| [x.plus(y), x.difference(y)]);
                continue;
            }
            if adds && least <= high {
                self.add(ys.within([low - most, high - least]), |y| [x.plus(y)]);
            }
            self.add(ys.within([least + low, most + high]), |y| [x.difference(y)]);
            if most >= low {
                self.add(ys.within([least - high, most - low]), |y| [x.difference(y)]);
            }
        }
    }

    /// Multiplies and divides the values of a split that have this role.
    #[inline(never)]
    pub fn products(&mut self, split: SplitTables<'_>, role: Role) {
        self.instructions.run_narrow(
            #[inline(always)]
            |_| {
                let [xs, ys] = split.operands(role);
                for x in xs.wholes.iter() {
                    self.products_with(x, ys.wholes);
                    self.products_with(x, ys.fractions);
                }
                for x in xs.fractions.iter() {
                    self.products_with(x, ys.wholes);
                    self.products_with(x, ys.fractions);
                }
            },
        );
    }

    #[inline(always)]
    fn products_with<const PARTS: usize>(&mut self, x: Ratio, ys: List<'_, PARTS>) {
        // Zero makes nothing but zero, which one product shows.
        if x.numerator == 0.0 {
            return self.add(&ys.chunks[..ys.len.min(1)], |y| [x.times(y)]);
        }
        if !ys.is_sorted() || self.intervals.is_empty() {
            return match self.wants_fractions {
                false => self.add(ys.chunks, |y| [x.times(y), x.quotient(y)]),
                true => self.add(ys.chunks, |y| [x.times(y), x.over(y), y.over(x)]),
            };
        }
        let key = x.key();
        for &[low, high] in self.intervals {
            self.add(ys.within([low / key, high / key]), |y| [x.times(y)]);
            self.add(ys.within([key * low, key * high]), |y| [y.over(x)]);
            self.add(ys.within([key / high, key / low]), |y| [x.over(y)]);
        }
    }
}
