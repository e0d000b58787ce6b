//! Adds a number to every member of a set of small numbers, by shifting the bits of the set.

#[inline(always)]
pub fn set(bits: &mut [u64], at: usize) {
    bits[at / 64] |= 1 << (at % 64);
}

/// `into[i] |= from[i + by]`, bit by bit. `from` ends in a spare word.
#[inline(always)]
pub fn or_lowered(into: &mut [u64], from: &[u64], by: usize) {
    let Some(from @ [_, later @ ..]) = from.get(by / 64..) else { return };
    let bits = by % 64;
    for (into, (low, high)) in into.iter_mut().zip(from.iter().zip(later)) {
        *into |= low >> bits | high << 1 << (63 - bits);
    }
}

/// `into[i + by] |= from[i]`, bit by bit.
#[inline(always)]
pub fn or_raised(into: &mut [u64], from: &[u64], by: usize) {
    let Some([first, later @ ..]) = into.get_mut(by / 64..) else { return };
    let bits = by % 64;
    *first |= from[0] << bits;
    for (into, (low, high)) in later.iter_mut().zip(from.iter().zip(&from[1..])) {
        *into |= high << bits | low >> 1 >> (63 - bits);
    }
}

/// Visits the bits that are set, from the lowest up to `last`.
#[inline(always)]
pub fn each_set(bits: &[u64], last: usize, mut visit: impl FnMut(usize)) {
    for (start, &word) in (0..=last).step_by(64).zip(bits) {
        let mut left = word & u64::MAX >> 63usize.saturating_sub(last - start);
        while left != 0 {
            visit(start | left.trailing_zeros() as usize);
            left &= left.wrapping_sub(1);
        }
    }
}
