//! The products and quotients of whole values, for games in which every step must be whole.
//!
//! Few quotients are whole, so the dividends are sifted 32 at a time, by a test of their low halves that
//! needs no division. Every value, and every product of two, is under 2^52, so nothing here can wrap.

use std::hint::select_unpredictable;

use num_integer::Integer;

use super::shifts::{each_set, set};
use super::steps::SplitTables;
use super::table::{Role, SIFTED, Table};
use super::values::List;
use crate::score::{is_whole, nearest_whole};

/// Divides by multiplying: the result is `y / divisor` where that is whole, and otherwise so large
/// that `divisor` times it would pass 2^64.
#[derive(Clone, Copy)]
struct ExactDivision {
    inverse: u64,
    twos: u32,
}

impl ExactDivision {
    /// `divisor` is not zero.
    #[inline(always)]
    fn by(divisor: u64) -> Self {
        let twos = divisor.trailing_zeros();
        let odd = divisor >> twos;
        // Each Newton step doubles the bits in which this is the inverse modulo 2^64. `3*odd ^ 2`
        // has five.
        let refine =
            |inverse: u64, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
        Self { inverse: (0..4).fold(odd.wrapping_mul(3) ^ 2, refine), twos }
    }

    #[inline(always)]
    fn of(self, y: u64) -> u64 {
        y.wrapping_mul(self.inverse).rotate_right(self.twos)
    }

    /// A test of the low half of a number, which it passes if its quotient is whole and lies from
    /// `low` to `high`. Other numbers seldom do.
    #[inline(always)]
    fn test_of_halves(self, low: u64, high: u64) -> impl Fn(u32) -> bool + Copy {
        let fits_a_half = high << self.twos.min(u32::BITS) <= u32::MAX.into();
        let width = if fits_a_half { high.saturating_sub(low) as u32 } else { u32::MAX };
        let (inverse, twos) = (self.inverse as u32, self.twos);
        move |half| half.wrapping_mul(inverse).rotate_right(twos).wrapping_sub(low as u32) <= width
    }
}

/// The values of a list in ascending order, as integers.
#[inline(always)]
fn integers(list: List<'_, 1>) -> impl Iterator<Item = u64> {
    list.flat().iter().map(|&value| nearest_whole(value))
}

/// Visits the values of a table from about `low` to about `high` whose low halves pass a test.
#[inline(always)]
fn sift(
    table: &Table,
    ys: List<'_, 1>,
    [low, high]: [u64; 2],
    passes: impl Fn(u32) -> bool,
    mut visit: impl FnMut(u64),
) {
    let span = ys.span([low, high].map(|end| end.cast_signed() as f64));
    for start in span.clone().step_by(SIFTED) {
        let halves = table.halves[start..].first_chunk::<SIFTED>().expect("they are padded");
        let mut passed = 0u32;
        for (at, &half) in halves.iter().enumerate() {
            passed |= if passes(half) { 1 << at } else { 0 };
        }
        passed &= u32::MAX >> SIFTED.saturating_sub(span.end - start);
        while passed != 0 {
            // The half is in the cache by now, where the whole value seldom is.
            let at = start + passed.trailing_zeros() as usize;
            let is_narrow = at < table.narrow_count;
            visit(if is_narrow { table.halves[at].into() } else { nearest_whole(ys.flat()[at]) });
            passed &= passed - 1;
        }
    }
}

/// The bits of a window, of which those from `low` to `high` may still be open.
pub struct WholeWindow<'w> {
    pub bits: &'w mut [u64],
    pub low: u64,
    pub high: u64,
}

impl WholeWindow<'_> {
    /// A branch would be mispredicted, so a value that is too high goes to the spare word at the end.
    #[inline(always)]
    fn mark(&mut self, value: u64) {
        let spare = self.bits.len().wrapping_mul(64).wrapping_sub(1);
        set(self.bits, (value as usize).min(spare));
    }

    /// Doubles divide sooner than words do, and a whole quotient is exact in them.
    #[inline(always)]
    fn mark_quotient(&mut self, x: f64, y: f64) {
        let quotient = x / y;
        // A division by zero gives bits that are far too high.
        self.mark(select_unpredictable(is_whole(quotient), nearest_whole(quotient), u64::MAX));
    }

    /// Marks the sums and differences of the two sides of a split, for the terms from `least` up.
    #[inline(always)]
    pub fn mark_sums(&mut self, split: SplitTables<'_>, least: u64) {
        let SplitTables { smaller, larger, subtracts_only } = split;
        let (high, ys) = (self.high, larger.operands(Role::Any).wholes);
        let most = ys.flat().last().map_or(0, |&y| nearest_whole(y)) + high;
        for x in integers(smaller.operands(Role::Term).wholes)
            .skip_while(|&x| x < least)
            .take_while(|&x| x <= most)
        {
            let lowest = x.wrapping_sub(high) as u32;
            let is_close = |y: u32| y.wrapping_sub(lowest) <= 2 * high as u32;
            sift(larger, ys, [x.saturating_sub(high), x + high], is_close, |y| {
                self.mark(if subtracts_only { u64::MAX } else { x.wrapping_add(y) });
                self.mark(x.abs_diff(y));
            });
        }
    }

    /// Marks the products and quotients of the two sides of a split. `(x*y)/z` may be allowed where
    /// `y/z` is not, so every value is tried in a quotient.
    #[inline(always)]
    pub fn mark_products(&mut self, SplitTables { smaller, larger, .. }: SplitTables<'_>) {
        let (low, high, ys) = (self.low, self.high, larger.operands(Role::Any).wholes);
        // The halves of these are their values, and no larger value has a product in the window but 0.
        let small = &larger.halves[..larger.small_count];
        let (factors, has_zero) =
            (smaller.operands(Role::Factor).wholes, |list: List<'_, 1>| list.flat()[0] == 0.0);
        if low == 0 && factors.len > 0 && ys.len > 0 && (has_zero(factors) || has_zero(ys)) {
            self.mark(0);
        }
        for x in integers(factors).skip_while(|&x| x == 0).take_while(|&x| x <= high) {
            let products = small.iter().map(|&y| x.wrapping_mul(y.into()));
            products.take_while(|&product| product <= high).for_each(|product| self.mark(product));
        }
        let (xs, least) = (smaller.operands(Role::Any).wholes, low.max(1).cast_signed() as f64);
        let (most, dividends) =
            (ys.flat().last().map_or(0.0, |y| y / least), xs.flat().iter().rev());
        for x in xs
            .flat()
            .iter()
            .take_while(|&&x| x <= most)
            .map(|&x| nearest_whole(x))
            .filter(|&x| x > 0)
        {
            // Since x times the window's last value fits a word, no false quotient is in it.
            let by_x = ExactDivision::by(x);
            let may_land = by_x.test_of_halves(low, high);
            sift(larger, ys, [x * low, x * high], may_land, |y| self.mark(by_x.of(y)));
        }
        for &x in dividends.take_while(|&&x| x >= least) {
            ys.flat()
                .iter()
                .take_while(|&&y| y * least <= x)
                .for_each(|&y| self.mark_quotient(x, y));
        }
    }

    /// Marks the products of a card and the values in `near`, and the card over each of those.
    #[inline(always)]
    pub fn mark_products_with_card(&mut self, card: u64, near: &[u64]) {
        each_set(near, (self.high / card.max(1)) as usize, |y| self.mark(card * y as u64));
        each_set(near, (card / self.low.max(1)) as usize, |y| {
            self.mark_quotient(card.cast_signed() as f64, y.cast_signed() as f64)
        });
    }

    /// Marks each sum, difference and product of the two sides of a split, divided by a card above zero.
    /// Their quotients need not be tried, since `(x/y)/c` is `x/(y*c)`.
    #[inline(always)]
    pub fn divide_by_card(&mut self, card: u64, split: SplitTables<'_>) {
        let SplitTables { smaller, larger, subtracts_only } = split;
        let (low, high, by_card) = (self.low * card, self.high * card, ExactDivision::by(card));
        let (may_land, ys) =
            (by_card.test_of_halves(self.low, self.high), larger.operands(Role::Any).wholes);
        for x in integers(smaller.operands(Role::Term).wholes) {
            let half = x as u32;
            sift(
                larger,
                ys,
                [if x < low { low - x } else { x.saturating_sub(high) }, high + x],
                #[inline(always)]
                |y| {
                    may_land(half.wrapping_add(y))
                        | may_land(half.wrapping_sub(y))
                        | may_land(y.wrapping_sub(half))
                },
                |y| {
                    self.mark(if subtracts_only {
                        u64::MAX
                    } else {
                        by_card.of(x.wrapping_add(y))
                    });
                    self.mark(by_card.of(x.abs_diff(y)));
                },
            );
        }
        let factors = integers(smaller.operands(Role::Factor).wholes);
        for x in factors.filter(|&x| x > 0 && !subtracts_only) {
            let half = x as u32;
            let within = match ys.is_sorted() {
                false => [0, 0],
                // Then the card divides y, and another split has met x times that quotient.
                true if x.gcd(&card) == 1 => continue,
                true => [low / x, high / x],
            };
            let product = |y| self.mark(by_card.of(x.wrapping_mul(y)));
            sift(larger, ys, within, |y| may_land(half.wrapping_mul(y)), product);
        }
    }
}
