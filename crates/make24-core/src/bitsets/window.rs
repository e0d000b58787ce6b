//! The values of a sub-hand, and the marking of those that one step makes within a range.
//!
//! Every value, and every product of two, is under 2^52 by the bound of doubles. So no arithmetic
//! here can wrap.

use super::words::{ExactDivision, each_set, or_lowered, or_raised, packed, set};

/// The whole values of one sub-hand, in one allocation.
pub(super) struct Table {
    /// First its bits, then those reversed, then its values.
    words: Box<[u64]>,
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
    }

    /// From values in any order, some of them repeated. It empties `values`.
    pub fn new(values: &mut Vec<u64>, top: u64) -> Self {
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
        values.clear();
        Self { words, top }
    }

    /// Bit v says that v is a value, for v up to twice the top.
    #[inline(always)]
    pub fn bits(&self) -> &[u64] {
        &self.words[..Self::bit_words(self.top)]
    }

    /// The same from the top down: bit i stands for the top minus i.
    #[inline(always)]
    fn reversed(&self) -> &[u64] {
        &self.words[Self::bit_words(self.top)..][..Self::reversed_words(self.top)]
    }

    /// Ascending.
    #[inline(always)]
    pub fn values(&self) -> &[u64] {
        &self.words[Self::bit_words(self.top) + Self::reversed_words(self.top)..]
    }

    /// Adds to `values` all that one step makes from a value of each table.
    #[inline(always)]
    pub fn combine(&self, other: &Self, values: &mut Vec<u64>) {
        for &x in self.values() {
            let (others, by_x) = (other.values(), ExactDivision::by(x.max(1)));
            values.extend(others.iter().map(|y| x.wrapping_add(*y)));
            values.extend(others.iter().map(|y| x.abs_diff(*y)));
            values.extend(others.iter().map(|y| x.wrapping_mul(*y)));
            // With a zero operand the only quotient is 0, which the product gave.
            if x > 0 {
                let (lesser, greater) = others.split_at(others.partition_point(|&y| y < x));
                values.extend(lesser.iter().filter_map(|&y| whole_quotient(x, y)));
                values.extend(greater.iter().filter_map(|&y| {
                    Some(by_x.of(y)).filter(|&quotient| quotient.checked_mul(x).is_some())
                }));
            }
        }
    }
}

/// Doubles divide sooner than words do, and a whole quotient is exact in them.
#[inline(always)]
fn whole_quotient(x: u64, y: u64) -> Option<u64> {
    let quotient = (x.cast_signed() as f64 / y.cast_signed() as f64) as i64 as u64;
    (y > 0 && quotient.wrapping_mul(y) == x).then_some(quotient)
}

/// Those of the ascending `values` for which `times` the value is from `low` to `high`.
#[inline(always)]
fn between(values: &[u64], times: u64, low: u64, high: u64) -> &[u64] {
    let start = values.partition_point(|&y| y.wrapping_mul(times) < low);
    let end = values.partition_point(|&y| y.wrapping_mul(times) <= high);
    values.get(start..end).unwrap_or_default()
}

/// The values from `low` to `high` that have been made. Some others may be marked too, if they were.
pub(super) struct Window {
    low: u64,
    high: u64,
    /// With a spare word at the end.
    bits: Vec<u64>,
    /// Products and quotients land in bytes, which do not wait on each other as bits of one word
    /// do. The last byte takes those that miss.
    landed: Vec<u8>,
}

#[inline(always)]
fn land(landed: &mut [u8], value: u64) {
    if let Some(last) = landed.len().checked_sub(1) {
        landed[value.min(last as u64) as usize] = 1;
    }
}

impl Window {
    pub fn new(low: u64, high: u64) -> Self {
        let words = high as usize / 64 + 1;
        Self { low, high, bits: vec![0; words + 1], landed: vec![0; 64 * words + 1] }
    }

    pub fn clear(&mut self) {
        self.bits.fill(0);
        self.landed.fill(0);
    }

    /// The bits of all that has been marked.
    #[inline(always)]
    pub fn bits(&mut self) -> &mut [u64] {
        for (word, flags) in self.bits.iter_mut().zip(self.landed.as_chunks::<64>().0) {
            let bytes = flags.as_chunks().0.iter().rev();
            *word |= bytes.fold(0, |word, &flags| word << 8 | packed(flags));
        }
        &mut self.bits
    }

    #[inline(always)]
    fn shifted(&mut self) -> &mut [u64] {
        let words = self.bits.len() - 1;
        &mut self.bits[..words]
    }

    /// Marks the values in `bits`, which end in a spare word.
    #[inline(always)]
    pub fn include(&mut self, bits: &[u64]) {
        self.shifted().iter_mut().zip(bits).for_each(|(ours, theirs)| *ours |= theirs);
    }

    /// Marks what one step makes from a value of each table.
    #[inline(always)]
    pub fn combine(&mut self, fewer: &Table, other: &Table) {
        let (low, high, others) = (self.low, self.high, other.values());
        for &x in fewer.values() {
            if x <= other.top {
                or_raised(self.shifted(), other.bits(), x);
                or_lowered(self.shifted(), other.bits(), x);
                or_lowered(self.shifted(), other.reversed(), other.top - x);
            } else {
                between(others, 1, x - high, x + high)
                    .iter()
                    .for_each(|&y| land(&mut self.landed, x.abs_diff(y)));
            }
            let landed = &mut self.landed[..];
            let products = others.iter().map(|&y| x.wrapping_mul(y));
            products
                .take_while(|&product| product <= high)
                .for_each(|product| land(landed, product));
            if x > 1 {
                // Since x times the window's last value fits a word, no false quotient is in it.
                let by_x = ExactDivision::by(x);
                between(others, 1, x * low, x * high)
                    .iter()
                    .for_each(|&y| land(landed, by_x.of(y)));
            }
            if x >= low {
                let divisors = others.iter().take_while(|&&y| y.saturating_mul(low.max(1)) <= x);
                divisors.for_each(|&y| land(landed, whole_quotient(x, y).unwrap_or(u64::MAX)));
            }
        }
    }

    /// Marks what one step makes from `card` and a value that `near` has, but for its quotients by
    /// the card. `near` must reach to `high` plus the card.
    #[inline(always)]
    pub fn combine_with_card(&mut self, card: u64, near: &[u64]) {
        or_raised(self.shifted(), near, card);
        or_lowered(self.shifted(), near, card);
        let landed = &mut self.landed[..];
        each_set(near, self.high / card.max(1), |y| land(landed, card * y));
        if card >= self.low {
            each_set(near, card, |y| {
                land(landed, card - y);
                land(landed, whole_quotient(card, y).unwrap_or(u64::MAX));
            });
        }
    }

    /// Marks each sum, difference and product of a value of each table, divided by `card`.
    #[inline(always)]
    pub fn divide_by_card(&mut self, card: u64, fewer: &Table, other: &Table) {
        let (low, high, by_card) = (self.low * card, self.high * card, ExactDivision::by(card));
        let (landed, others) = (&mut self.landed[..], other.values());
        for &x in fewer.values() {
            for &y in
                between(others, 1, if x < low { low - x } else { x.saturating_sub(high) }, high + x)
            {
                land(landed, by_card.of(x.wrapping_add(y)));
                land(landed, by_card.of(x.abs_diff(y)));
            }
            between(others, x, low, high)
                .iter()
                .for_each(|&y| land(landed, by_card.of(x.wrapping_mul(y))));
        }
    }
}
