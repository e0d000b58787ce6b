//! Marks the values in a range that one step makes from two tables.
//!
//! As in [`table`](super::table), no arithmetic here can wrap.

use num_integer::Integer;

use super::table::Table;
use super::words::{
    ExactDivision, each_set, or_lowered, or_raised, packed, unpacked, whole_quotient,
};

/// The values from `low` to `high` that have been made. Some others may be marked too, if they were.
pub(super) struct Window {
    first: u64,
    /// The values from `first` to below this one are known to be marked.
    low: u64,
    high: u64,
    /// The marks, with a spare word at the end.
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
        Self { first: low, low, high, bits: vec![0; words + 1], landed: vec![0; 64 * words + 1] }
    }

    pub fn clear(&mut self) {
        self.low = self.first;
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

    /// The marks, as a byte of 0 or 1 for each value.
    #[inline(always)]
    pub fn flags(&mut self) -> &[u8] {
        let bytes = self.bits.iter().flat_map(|word| word.to_le_bytes());
        for (flags, byte) in self.landed.as_chunks_mut().0.iter_mut().zip(bytes) {
            *flags = (u64::from_le_bytes(*flags) | unpacked(byte)).to_le_bytes();
        }
        &self.landed
    }

    /// Stops looking for the lowest values, as far as they are all marked. Those are the first to
    /// be made, and most quotients are among them.
    #[inline(always)]
    pub fn narrow(&mut self) {
        let (mut low, high, bits) = (self.low, self.high, &*self.bits());
        while low < high
            && let marked @ 1.. = (bits[low as usize / 64] >> (low % 64)).trailing_ones()
        {
            low += u64::from(marked);
        }
        self.low = low.min(high);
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
        for &x in &fewer.terms {
            if x <= other.top() {
                or_raised(self.shifted(), other.bits(), x);
                or_lowered(self.shifted(), other.bits(), x);
                or_lowered(self.shifted(), other.reversed(), other.top() - x);
            } else {
                other
                    .around(x - high, x + high)
                    .iter()
                    .for_each(|&y| land(&mut self.landed, x.abs_diff(y)));
            }
        }
        let landed = &mut self.landed[..];
        for &x in &fewer.factors {
            let products = others.iter().map(|&y| x.wrapping_mul(y));
            products
                .take_while(|&product| product <= high)
                .for_each(|product| land(landed, product));
        }
        for &x in fewer.values() {
            if x > 1 {
                // Since x times the window's last value fits a word, no false quotient is in it.
                let by_x = ExactDivision::by(x);
                let may_land = by_x.test_of_halves(low, high);
                other.sift([x * low, x * high], may_land, |y| land(landed, by_x.of(y)));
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
        let (may_land, landed) =
            (by_card.test_of_halves(self.low, self.high), &mut self.landed[..]);
        for &x in &fewer.terms {
            let half = x as u32;
            other.sift(
                [if x < low { low - x } else { x.saturating_sub(high) }, high + x],
                #[inline(always)]
                |y| {
                    may_land(half.wrapping_add(y))
                        | may_land(half.wrapping_sub(y))
                        | may_land(y.wrapping_sub(half))
                },
                |y| {
                    land(landed, by_card.of(x.wrapping_add(y)));
                    land(landed, by_card.of(x.abs_diff(y)));
                },
            );
        }
        // Zero is no target.
        for &x in fewer.factors.iter().filter(|&&x| x > 0) {
            let half = x as u32;
            let factors = match other.is_read_whole() {
                true => [0, u64::MAX],
                // Then the card divides y, and another split has met x times that quotient.
                false if x.gcd(&card) == 1 => continue,
                false => [low / x, high / x],
            };
            let product = |y| land(landed, by_card.of(x.wrapping_mul(y)));
            other.sift(factors, |y| may_land(half.wrapping_mul(y)), product);
        }
    }
}
