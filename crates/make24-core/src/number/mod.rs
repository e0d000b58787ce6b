//! Cards and targets, and the two exact types of the values that they make: one for speed under a
//! bound, and one for every size.

mod binned_sum;
mod card;
mod exact;
mod fast;
mod growth;
mod magnitude;
mod residue;

use std::hash::Hash;

pub(crate) use binned_sum::BinnedSum;
pub use card::{Card, Fraction, Rational, fractions, hand_text, naturals, whole, write_hand};
pub(crate) use card::{Fractions, by_magnitude};
pub use exact::Exact;
pub(crate) use fast::{EXACT_BITS, Fast, fast_is_exact};
pub(crate) use growth::RunningProduct;
pub use magnitude::Magnitude;
pub(crate) use residue::Residue;

/// A rational number. Equality and hashing are by value.
pub(crate) trait Number: Clone + Eq + Hash + Send + Sync + 'static {
    fn whole(value: i64) -> Self;
    fn from_exact(value: Exact) -> Self;
    fn to_exact(&self) -> Exact;

    fn add(&self, other: &Self) -> Self;
    fn sub(&self, other: &Self) -> Self;
    fn mul(&self, other: &Self) -> Self;
    /// `other` is not zero.
    fn div(&self, other: &Self) -> Self;

    fn is_zero(&self) -> bool;
    fn is_negative(&self) -> bool;
    fn is_whole(&self) -> bool;
    fn to_i64(&self) -> Option<i64>;
    /// Whether numerator and denominator, reduced, have at most this many bits.
    fn fits(&self, bits: u32) -> bool;
    /// Whether it is no further from zero than `most`.
    fn is_within(&self, most: i64) -> bool;
    /// The nearest double, the same for both types, and zero only for zero. It feeds costs.
    fn approx(&self) -> f64;
    /// The value itself, in the type whose whole numbers may be too large for a double.
    fn as_exact(&self) -> Option<&Exact> {
        None
    }

    /// Whether its [`approx`](Self::approx) names it. Two unequal values that share one never both say so.
    fn is_told_by_its_double(&self) -> bool;

    /// The bytes that it holds beyond its own.
    fn heap_bytes(&self) -> usize;

    /// A card or a target.
    fn given(number: Fraction) -> Self;
}
