//! The whole values of one sub-hand.
//!
//! Every value, and every product of two, is under 2^52 by the bound of doubles. So no arithmetic
//! here can wrap.

use std::ops::Range;

use super::words::{ExactDivision, each_set, set, whole_quotient};

/// Values that are sifted at once. A table with no more is read whole, since that takes less than
/// finding a range.
const SIFTED: usize = u32::BITS as usize;

/// Sizes of number, each half a doubling wide. It never falls as `value` rises.
#[inline(always)]
fn band(value: u64) -> usize {
    const FRACTION_BITS_DROPPED: u32 = f32::MANTISSA_DIGITS - 2;
    let bits = (value.cast_signed() as f32 + 1.0).to_bits().wrapping_sub(1f32.to_bits());
    (bits >> FRACTION_BITS_DROPPED) as usize
}

/// The values of a sub-hand as they are found, in any order and some of them repeated.
#[derive(Default)]
pub(super) struct RawValues {
    /// The values whose last step is a sum or a difference.
    pub sums: Vec<u64>,
    /// The values whose last step is a product or a quotient. A card is in both lists.
    pub products: Vec<u64>,
}

impl RawValues {
    /// The values that can be terms, and those that can be factors.
    pub fn operands(&self) -> [Box<[u64]>; 2] {
        [&self.products, &self.sums].map(|values| {
            let mut values = values.clone();
            values.sort_unstable();
            values.dedup();
            values.into()
        })
    }
}

pub(super) struct Table {
    /// In a table of up to half a hand, the values that can be one term, and those that can be one factor.
    /// Any sum can end by taking in its term with the fewest cards, and any product likewise, so the
    /// smaller side of such a step need try no others.
    pub terms: Box<[u64]>,
    pub factors: Box<[u64]>,
    /// First its bits, then those reversed, then its values.
    words: Box<[u64]>,
    /// The low half of each value, with room to sift from the last.
    halves: Box<[u32]>,
    /// For each [`band`] up to one past the last, how many values are in lower ones. Empty if the
    /// table is read whole.
    below: Box<[u32]>,
    /// The highest card above the highest target. Nothing larger is one sum away from a target.
    top: u64,
}

impl Table {
    fn bit_words(top: u64) -> usize {
        top as usize / 32 + 3
    }

    fn reversed_words(top: u64) -> usize {
        top as usize / 64 + 2
    }

    /// What one with this many values takes.
    pub fn bytes(top: u64, values: usize) -> usize {
        size_of::<u64>() * (Self::bit_words(top) + Self::reversed_words(top) + values)
            + size_of::<u32>() * (values + SIFTED)
            + usize::from(values > SIFTED) * size_of::<u32>() * (band(1 << 52) + 2)
    }

    /// Makes a table of the values in `found`, and empties it.
    pub fn new(found: &mut RawValues, [terms, factors]: [Box<[u64]>; 2], top: u64) -> Self {
        let values = &mut found.sums;
        values.append(&mut found.products);
        let (bit_words, reversed_words) = (Self::bit_words(top), Self::reversed_words(top));
        let mut words = vec![0; bit_words + reversed_words];
        // Marking the small ones spares sorting them.
        let mut large = 0;
        for at in 0..values.len() {
            let value = values[at];
            let is_small = value <= 2 * top;
            let bit = if is_small { value } else { 0 };
            words[bit as usize / 64] |= u64::from(is_small) << (bit % 64);
            values[large] = value;
            large += usize::from(!is_small);
        }
        values.truncate(large);
        values.sort_unstable();
        values.dedup();

        let (bits, reversed) = words.split_at_mut(bit_words);
        let large = values.len();
        each_set(bits, 2 * top, |value| values.push(value));
        values[large..]
            .iter()
            .take_while(|&&value| value <= top)
            .for_each(|value| set(reversed, top - value));
        let words = [&words, &values[large..], &values[..large]].concat().into();
        let ascending = values[large..].iter().chain(&values[..large]);
        let halves = ascending.map(|&value| value as u32).chain([0; SIFTED]).collect();
        let mut below = Vec::new();
        if values.len() > SIFTED {
            below.resize(band(values[large.checked_sub(1).unwrap_or(values.len() - 1)]) + 2, 0u32);
            values.iter().for_each(|&value| below[band(value) + 1] += 1);
            (1..below.len()).for_each(|at| below[at] += below[at - 1]);
        }
        values.clear();
        Self { terms, factors, words, halves, below: below.into(), top }
    }

    #[inline(always)]
    pub fn top(&self) -> u64 {
        self.top
    }

    #[inline(always)]
    pub fn is_read_whole(&self) -> bool {
        self.below.is_empty()
    }

    /// The positions of the values from `low` to `high`, and of a few on either side.
    #[inline(always)]
    fn span(&self, low: u64, high: u64) -> Range<usize> {
        let Some(last) = self.below.len().checked_sub(1) else { return 0..self.values().len() };
        let start_of = |band: usize| self.below[band.min(last)] as usize;
        start_of(band(low))..start_of(band(high) + 1)
    }

    /// The values from `low` to `high`, and a few on either side.
    #[inline(always)]
    pub fn around(&self, low: u64, high: u64) -> &[u64] {
        self.values().get(self.span(low, high)).unwrap_or_default()
    }

    /// Visits those of them whose low halves pass a test, which is made in vectors.
    #[inline(always)]
    pub fn sift(
        &self,
        [low, high]: [u64; 2],
        passes: impl Fn(u32) -> bool,
        mut visit: impl FnMut(u64),
    ) {
        let (values, Range { mut start, end }) = (self.values(), self.span(low, high));
        while start < end {
            let halves = self.halves[start..].first_chunk::<SIFTED>().expect("they are padded");
            let mut passed = 0u32;
            for (at, &half) in halves.iter().enumerate() {
                passed |= if passes(half) { 1 << at } else { 0 };
            }
            passed &= u32::MAX >> SIFTED.saturating_sub(end - start);
            while passed != 0 {
                visit(values[start + passed.trailing_zeros() as usize]);
                passed &= passed - 1;
            }
            start += SIFTED;
        }
    }

    /// Bit v says that v is a value, for v up to twice the top.
    #[inline(always)]
    pub fn bits(&self) -> &[u64] {
        &self.words[..Self::bit_words(self.top)]
    }

    /// The bits from the top down: bit i stands for the top minus i.
    #[inline(always)]
    pub fn reversed(&self) -> &[u64] {
        &self.words[Self::bit_words(self.top)..][..Self::reversed_words(self.top)]
    }

    /// Ascending.
    #[inline(always)]
    pub fn values(&self) -> &[u64] {
        &self.words[Self::bit_words(self.top) + Self::reversed_words(self.top)..]
    }

    /// Adds to `found` what one step makes from a value of this table and one of a larger.
    #[inline(always)]
    pub fn combine(&self, other: &Self, RawValues { sums, products }: &mut RawValues) {
        let others = other.values();
        for &x in &self.terms {
            sums.extend(others.iter().map(|y| x.wrapping_add(*y)));
            sums.extend(others.iter().map(|y| x.abs_diff(*y)));
        }
        for &x in &self.factors {
            products.extend(others.iter().map(|y| x.wrapping_mul(*y)));
        }
        // With a zero operand the only quotient is 0, which a product gives.
        for &x in self.values().iter().filter(|&&x| x > 0) {
            let by_x = ExactDivision::by(x);
            let (lesser, greater) = others.split_at(others.partition_point(|&y| y < x));
            products.extend(lesser.iter().filter_map(|&y| whole_quotient(x, y)));
            products.extend(greater.iter().filter_map(|&y| {
                Some(by_x.of(y)).filter(|&quotient| quotient.checked_mul(x).is_some())
            }));
        }
    }
}
