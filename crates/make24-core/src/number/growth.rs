//! Powers, factorials and primorials, and their inverses, in whole-number arithmetic.
//! Each stops before it computes anything much wider than the limit.

use std::sync::LazyLock;

use num_bigint::BigInt;
use num_integer::{Integer, Roots};
use num_traits::{One, Pow, Signed, ToPrimitive};

use super::{Exact, Number};
use crate::MAX_BITS;

/// The product of some of the whole numbers up to n.
#[derive(Clone, Copy)]
pub(crate) enum RunningProduct {
    /// The product of all the numbers up to n.
    Factorial,
    /// The product of the primes up to n.
    Primorial,
    /// The product of every other number, from n down.
    DoubleFactorial,
}

impl RunningProduct {
    /// The product for every n at which it is within the widest limit, in ascending order.
    fn values(self) -> &'static [Exact] {
        /// Each product is the one `stride` before it, times n if that is a factor.
        fn table(stride: usize, is_factor: fn(usize) -> bool) -> Vec<Exact> {
            let mut products = vec![Exact::whole(1); 2];
            loop {
                let n = products.len();
                let factor = Exact::whole(if is_factor(n) { n as i64 } else { 1 });
                match products[n - stride].mul(&factor) {
                    product if product.fits(MAX_BITS) => products.push(product),
                    _ => return products,
                }
            }
        }
        static FACTORIALS: LazyLock<Vec<Exact>> = LazyLock::new(|| table(1, |_| true));
        static DOUBLE_FACTORIALS: LazyLock<Vec<Exact>> = LazyLock::new(|| table(2, |_| true));
        static PRIMORIALS: LazyLock<Vec<Exact>> =
            LazyLock::new(|| table(1, |n| (2..=n.sqrt()).all(|divisor| n % divisor != 0)));
        match self {
            Self::DoubleFactorial => &DOUBLE_FACTORIALS,
            Self::Factorial => &FACTORIALS,
            Self::Primorial => &PRIMORIALS,
        }
    }

    /// The product up to `n`, if that is a whole number from 0 and the product is within the limit.
    pub fn of(self, n: &Exact, max_bits: u32) -> Option<Exact> {
        let product = self.values().get(n.to_i64()?.to_usize()?)?;
        product.fits(max_bits).then(|| product.clone())
    }

    /// Every n for which it is `result`.
    pub fn operands_for(self, result: &Exact) -> Vec<Exact> {
        if result.is_negative() || !result.is_whole() {
            return Vec::new();
        }
        let products = self.values();
        let first = products.partition_point(|product| product < result);
        let matching = (first..products.len()).take_while(|&n| products[n] == *result);
        matching.map(|n| Exact::whole(n as i64)).collect()
    }
}

impl Exact {
    /// The power, if it is rational and within the limit. A negative base takes only whole
    /// exponents, and zero only positive ones.
    pub(crate) fn pow(&self, exponent: &Self, max_bits: u32) -> Option<Self> {
        if self.is_zero() {
            return (!exponent.is_zero() && !exponent.is_negative()).then(|| self.clone());
        }
        if self.is_negative() && !exponent.is_whole() {
            return None;
        }
        if let Some(unit @ (1 | -1)) = self.to_i64() {
            let of_big = || exponent.to_rational().numer().is_even();
            let even = unit == 1 || exponent.to_i64().map_or_else(of_big, |times| times.is_even());
            return Some(Self::whole(if even { 1 } else { unit }));
        }
        // Any other base has a part of 2 or more, which bounds both parts of the exponent.
        let (times, degree) = exponent.small()?;
        if degree > self.most_degree().into() {
            return None;
        }
        let root = self.root(u32::try_from(degree).ok()?)?;
        let count = u32::try_from(times.unsigned_abs()).ok()?;
        if (root.bits() - 1) * u64::from(count) >= max_bits.into() {
            return None;
        }
        let power = match root.small() {
            Some((n, d)) if root.bits() * u64::from(count) < 63 => {
                Self::of_words((n as i64).pow(count), (d as i64).pow(count))
            }
            _ => {
                let (n, d) = root.to_rational().into_raw();
                Self::reduced(Pow::pow(n, count), Pow::pow(d, count))
            }
        };
        power.fits(max_bits).then(|| if times < 0 { Self::whole(1).div(&power) } else { power })
    }

    /// A bound on the degree of any rational root of a value other than 0 and ±1. The degree divides the
    /// number of twos in an even part, and no part has fewer bits than its degree.
    pub(crate) fn most_degree(&self) -> u64 {
        let twos = self.small().map_or(0, |(n, d)| n.trailing_zeros() | d.trailing_zeros());
        if twos > 0 { twos.into() } else { self.bits() }
    }

    fn root(&self, degree: u32) -> Option<Self> {
        if degree == 1 {
            return Some(self.clone());
        }
        if let Some((n, d)) = self.small() {
            let root = |x: u64| Some(x.nth_root(degree)).filter(|root| root.pow(degree) == x);
            return Some(Self::of_words(root(n as u64)? as i64, root(d as u64)? as i64));
        }
        let (n, d) = self.to_rational().into_raw();
        let root = |x: BigInt| Some(x.nth_root(degree)).filter(|r| Pow::pow(r, degree) == x);
        Some(Self::reduced(root(n)?, root(d)?))
    }

    /// The one exponent that could raise `self` to `value`, for the caller to confirm. Neither is
    /// zero, and `self` is not ±1.
    pub(crate) fn exponent_for(&self, value: &Self) -> Option<Self> {
        // Turned to lie above 1, a number's numerator is its larger part.
        let (ratio, flip) = match (self.small(), value.small()) {
            (Some((a, b)), Some((c, d))) => {
                let (a, b, c, d) =
                    (a.unsigned_abs() as u64, b as u64, c.unsigned_abs() as u64, d as u64);
                (logarithm(a.max(b), c.max(d))?, (a > b) != (c > d))
            }
            _ => {
                let (a, b) = self.to_rational().abs().into_raw();
                let (c, d) = value.to_rational().abs().into_raw();
                let flip = (a > b) != (c > d);
                (logarithm(a.max(b), c.max(d))?, flip)
            }
        };
        Some(if flip { ratio.negated() } else { ratio })
    }
}

/// log of `value` to `base` > 1, if rational: Euclid's algorithm, dividing where it subtracts.
fn logarithm<T: Integer + Clone>(base: T, value: T) -> Option<Exact> {
    let (mut root, mut rest) = (base.clone(), value.clone());
    while !rest.is_one() {
        if rest < root {
            std::mem::swap(&mut root, &mut rest);
        }
        rest = Some(rest.div_rem(&root)).filter(|(_, left)| left.is_zero())?.0;
    }
    let times = |x| {
        let quotients = std::iter::successors(Some(x), |x: &T| Some(x.div_floor(&root)));
        quotients.take_while(|x| !One::is_one(x)).count() as i128
    };
    Some(Exact::new(times(value), times(base)))
}
