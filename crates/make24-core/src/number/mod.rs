//! Two exact number types: one for speed under a bound, and one for every size.

mod exact;
mod fast;
mod growth;

use std::hash::Hash;

use crate::Fraction;

pub use exact::Exact;
pub(crate) use fast::{EXACT_BITS, Fast, fast_is_exact, is_under_bound, leaf_magnitude};
pub(crate) use growth::RunningProduct;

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
    /// The nearest double, the same for both types. It feeds costs, never an equality.
    fn approx(&self) -> f64;

    /// The bytes that it holds beyond its own.
    fn heap_bytes(&self) -> usize;

    /// A card or a target.
    fn given(number: Fraction) -> Self;
}
