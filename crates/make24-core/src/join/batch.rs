//! Pairs of entries of two tables, laid out so that one formula runs over them all as vectors.

use super::link::{Direction, Formula, Fraction, Products, links};
use super::tables::{GROUP, Group, Magnitudes};
use super::weight::{Counts, Scoring};
use crate::Rules;

/// Pairs whose candidates are computed together. Their position fits a byte.
pub(super) const BATCH: usize = 256;
const GROUPS: usize = BATCH / GROUP;

type Row = [f64; BATCH];

impl Products<Row> {
    const ZEROS: Self = Self {
        first_by_second: [0.0; BATCH],
        second_by_first: [0.0; BATCH],
        firsts: [0.0; BATCH],
        seconds: [0.0; BATCH],
    };

    #[inline(always)]
    pub fn at(&self, pair: usize) -> Products {
        Products {
            first_by_second: self.first_by_second[pair],
            second_by_first: self.second_by_first[pair],
            firsts: self.firsts[pair],
            seconds: self.seconds[pair],
        }
    }

    /// Writes the products of `one` pair with each of a group. `swapped` says that `one` is b.
    #[inline(always)]
    fn set(&mut self, group: usize, one: [f64; 2], many: [&[f64; GROUP]; 2], swapped: bool) {
        let (one_first, many_first) = match swapped {
            false => (&mut self.first_by_second, &mut self.second_by_first),
            true => (&mut self.second_by_first, &mut self.first_by_second),
        };
        let [firsts, seconds] = [*many[0], *many[1]];
        let write = |row: &mut Row, factor: f64, others: [f64; GROUP]| {
            row.as_chunks_mut::<GROUP>().0[group] = std::array::from_fn(|k| factor * others[k]);
        };
        write(one_first, one[0], seconds);
        write(many_first, one[1], firsts);
        write(&mut self.firsts, one[0], firsts);
        write(&mut self.seconds, one[1], seconds);
    }
}

/// Where the next batch starts. Each entry of the shorter table meets the groups of the longer.
pub(super) struct Cursor<'t, S> {
    shorter: &'t Magnitudes<S>,
    longer: &'t Magnitudes<S>,
    /// The shorter is the second of the pairing.
    swapped: bool,
    entry: usize,
    group: usize,
}

impl<'t, S: Scoring> Cursor<'t, S> {
    #[inline(always)]
    pub fn new(first: &'t Magnitudes<S>, second: &'t Magnitudes<S>) -> Self {
        let swapped = first.entries.len() > second.entries.len();
        let (shorter, longer) = if swapped { (second, first) } else { (first, second) };
        Self { shorter, longer, swapped, entry: shorter.zero().is_some().into(), group: 0 }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.entry >= self.shorter.entries.len()
    }
}

/// Neither entry of a pair is zero.
#[repr(C, align(64))]
pub(super) struct Batch {
    /// Of (numerator, denominator) with (numerator, denominator).
    pub fractions: Products<Row>,
    /// Of (sum, excess) with (sum, excess).
    pub counts: Products<Row>,
    /// For each group, its entry of the shorter table and its first entry of the longer.
    origins: [(u32, u32); GROUPS],
    length: usize,
    swapped: bool,
}

impl Batch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            fractions: Products::ZEROS,
            counts: Products::ZEROS,
            origins: [(0, 0); GROUPS],
            length: 0,
            swapped: false,
        })
    }

    /// The `min` lets the compiler drop the bounds checks of loops over the batch.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length.min(BATCH)
    }

    /// The entries of the first and the second table behind one pair.
    #[inline(always)]
    pub fn entries(&self, pair: usize) -> (usize, usize) {
        let (shorter, longer) = self.origins[pair / GROUP];
        let (shorter, longer) = (shorter as usize, longer as usize + pair % GROUP);
        if self.swapped { (longer, shorter) } else { (shorter, longer) }
    }

    /// Takes the next pairs.
    #[inline(always)]
    pub fn fill<S: Scoring>(&mut self, cursor: &mut Cursor<'_, S>) {
        let (groups, swapped) = (&cursor.longer.groups, cursor.swapped);
        let mut filled = 0;
        while filled < GROUPS && !cursor.is_done() {
            let Fraction { numerator, denominator } = cursor.shorter.fraction(cursor.entry);
            let Counts { sum, excess } = cursor.shorter.entries[cursor.entry].weight.counts;
            let taken = (groups.len() - cursor.group).min(GROUPS - filled);
            for (k, group) in groups[cursor.group..][..taken].iter().enumerate() {
                let Group { numerators, denominators, sums, excesses } = group;
                let at = filled.wrapping_add(k) % GROUPS;
                self.fractions.set(
                    at,
                    [numerator, denominator],
                    [numerators, denominators],
                    swapped,
                );
                self.counts.set(at, [sum, excess], [sums, excesses], swapped);
                let first_entry = cursor.group.wrapping_add(k).wrapping_mul(GROUP);
                self.origins[at] = (cursor.entry as u32, first_entry as u32);
            }
            filled += taken;
            cursor.group += taken;
            if cursor.group == groups.len() {
                cursor.entry += 1;
                cursor.group = 0;
            }
        }
        self.length = filled * GROUP;
        self.swapped = swapped;
    }
}

/// [`Counts::across`] for one formula and two unequal values above zero, as coefficients. It is
/// bilinear in the two pairs of counts, so its values on (1, 0) and (0, 1) say everything.
#[derive(Clone, Copy)]
pub(super) struct Bilinear {
    /// Whether the formula leads to any step that has a share.
    pub exists: bool,
    /// What each product of counts adds where a < b.
    rising: Products<Counts>,
    /// And where a > b.
    falling: Products<Counts>,
}

impl Bilinear {
    pub fn of(rules: &Rules, direction: Direction, twice: bool, formula: Formula) -> Self {
        let mut exists = false;
        let mut coefficients = |a: f64, b: f64| {
            let found = formula.apply(Products::of(Fraction::whole(a), Fraction::whole(b))).value();
            let mut of = |first: Counts, second: Counts| {
                let mut counts = Counts::NONE;
                links(rules, direction, formula, [a, b, found], |link| {
                    let share = link.share(direction, twice);
                    counts = first.across(second, link, direction, rules).scaled(share);
                });
                exists |= counts != Counts::NONE;
                counts
            };
            let sum = Counts { sum: 1.0, excess: 0.0 };
            let excess = Counts { sum: 0.0, excess: 1.0 };
            Products {
                first_by_second: of(sum, excess),
                second_by_first: of(excess, sum),
                firsts: of(sum, sum),
                seconds: of(excess, excess),
            }
        };
        let (rising, falling) = (coefficients(2.0, 3.0), coefficients(3.0, 2.0));
        Self { exists, rising, falling }
    }

    /// From the products of two pairs (sum, excess).
    #[inline(always)]
    pub fn apply(&self, is_falling: bool, counts: Products) -> Counts {
        let (rising, falling) = (&self.rising, &self.falling);
        let pick = |rising: f64, falling: f64| if is_falling { falling } else { rising };
        // No step makes a sum out of one sum and one excess, or an excess out of two sums.
        let sum = counts.firsts * pick(rising.firsts.sum, falling.firsts.sum)
            + counts.seconds * pick(rising.seconds.sum, falling.seconds.sum);
        let excess = counts.first_by_second
            * pick(rising.first_by_second.excess, falling.first_by_second.excess)
            + counts.second_by_first
                * pick(rising.second_by_first.excess, falling.second_by_first.excess)
            + counts.seconds * pick(rising.seconds.excess, falling.seconds.excess);
        Counts { sum, excess }
    }
}
