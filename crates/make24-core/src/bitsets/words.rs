//! Sets of small numbers as bits, and division without a divide.

use crate::score::nearest_whole;

#[inline(always)]
pub(super) fn set(bits: &mut [u64], at: u64) {
    bits[(at / 64) as usize] |= 1 << (at % 64);
}

/// `into[i] |= from[i + by]`, bit by bit. `from` ends in a spare word.
#[inline(always)]
pub(super) fn or_lowered(into: &mut [u64], from: &[u64], by: u64) {
    let (from, bits) = (&from[(by / 64) as usize..], by % 64);
    for (into, (low, high)) in into.iter_mut().zip(from.iter().zip(&from[1..])) {
        *into |= low >> bits | high << 1 << (63 - bits);
    }
}

/// `into[i + by] |= from[i]`, bit by bit.
#[inline(always)]
pub(super) fn or_raised(into: &mut [u64], from: &[u64], by: u64) {
    let Some([first, later @ ..]) = into.get_mut((by / 64) as usize..) else { return };
    let bits = by % 64;
    *first |= from[0] << bits;
    for (into, (low, high)) in later.iter_mut().zip(from.iter().zip(&from[1..])) {
        *into |= high << bits | low >> 1 >> (63 - bits);
    }
}

/// Divides by multiplying: the result is `y / divisor` where that is whole, and otherwise so large
/// that `divisor` times it would pass 2^64.
#[derive(Clone, Copy)]
pub(super) struct ExactDivision {
    inverse: u64,
    twos: u32,
}

impl ExactDivision {
    /// `divisor` is not zero.
    #[inline(always)]
    pub fn by(divisor: u64) -> Self {
        let twos = divisor.trailing_zeros();
        let odd = divisor >> twos;
        // Each Newton step doubles the bits in which this is the inverse modulo 2^64. `3*odd ^ 2`
        // has five.
        let refine =
            |inverse: u64, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
        Self { inverse: (0..4).fold(odd.wrapping_mul(3) ^ 2, refine), twos }
    }

    #[inline(always)]
    pub fn of(self, y: u64) -> u64 {
        y.wrapping_mul(self.inverse).rotate_right(self.twos)
    }

    /// A test of the low half of a number, which it passes if its quotient is whole and lies from
    /// `low` to `high`. Other numbers seldom do.
    #[inline(always)]
    pub fn test_of_halves(self, low: u64, high: u64) -> impl Fn(u32) -> bool + Copy {
        let fits_a_half = high << self.twos.min(u32::BITS) <= u32::MAX.into();
        let width = if fits_a_half { high.saturating_sub(low) as u32 } else { u32::MAX };
        let (inverse, twos) = (self.inverse as u32, self.twos);
        move |half| half.wrapping_mul(inverse).rotate_right(twos).wrapping_sub(low as u32) <= width
    }
}

/// Visits the bits that are set, from the lowest up to `last`.
#[inline(always)]
pub(super) fn each_set(bits: &[u64], last: u64, mut visit: impl FnMut(u64)) {
    for (start, &word) in (0..=last).step_by(64).zip(bits) {
        let mut left = word & u64::MAX >> 63u64.saturating_sub(last - start);
        while left != 0 {
            visit(start | u64::from(left.trailing_zeros()));
            left &= left.wrapping_sub(1);
        }
    }
}

/// Eight bytes of 0 or 1, as the bits of one.
#[inline(always)]
pub(super) fn packed(flags: [u8; 8]) -> u64 {
    u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// The reverse, as a little-endian word.
#[inline(always)]
pub(super) fn unpacked(bits: u8) -> u64 {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let own_bits = u64::from(bits).wrapping_mul(EACH_BYTE) & 0x8040_2010_0804_0201;
    own_bits.wrapping_add(0x7F * EACH_BYTE) >> 7 & EACH_BYTE
}

/// Doubles divide sooner than words do, and a whole quotient of numbers under 2^52 is exact in them.
#[inline(always)]
pub(super) fn whole_quotient(x: u64, y: u64) -> Option<u64> {
    let quotient = nearest_whole(x.cast_signed() as f64 / y.cast_signed() as f64);
    ((y > 0) & (quotient.wrapping_mul(y) == x)).then_some(quotient)
}
