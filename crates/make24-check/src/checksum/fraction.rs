//! Fractions of any size, held in two words while they fit.

use num_bigint::BigInt;
use num_integer::{Integer, Roots};
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use super::value::{Value, has_allowed_sign};
use crate::arithmetic::within;
use crate::{Rules, Steps};

/// In lowest terms, with a positive denominator. It is `Small` whenever it can be, so equal values
/// are equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Fraction {
    /// Neither part is `i128::MIN`, so each has a negative.
    Small(i128, i128),
    Big(Box<(BigInt, BigInt)>),
}

use Fraction::{Big, Small};

fn bits(part: i128) -> u64 {
    (u128::BITS - part.unsigned_abs().leading_zeros()).into()
}

impl From<BigRational> for Fraction {
    fn from(exact: BigRational) -> Self {
        let small = |part: &BigInt| part.to_i128().filter(|&part| part != i128::MIN);
        match (small(exact.numer()), small(exact.denom())) {
            (Some(numerator), Some(denominator)) => Small(numerator, denominator),
            _ => Big(Box::new(exact.into_raw())),
        }
    }
}

impl Fraction {
    pub fn exact(&self) -> BigRational {
        match self {
            &Small(n, d) => BigRational::new_raw(n.into(), d.into()),
            Big(parts) => BigRational::new_raw(parts.0.clone(), parts.1.clone()),
        }
    }

    pub fn is_positive(&self) -> bool {
        match self {
            Small(numerator, _) => *numerator > 0,
            Big(parts) => parts.0.is_positive(),
        }
    }

    /// `None` unless it is whole.
    pub fn is_even(&self) -> Option<bool> {
        match self {
            Small(numerator, denominator) => (*denominator == 1).then(|| numerator.is_even()),
            Big(parts) => (parts.1 == 1.into()).then(|| parts.0.is_even()),
        }
    }

    /// False only if this power is irrational, or has more than `max_bits`. That settles most.
    pub fn may_have_power(&self, exponent: &Self, max_bits: u64) -> bool {
        let (&Small(numerator, denominator), &Small(times, degree)) = (self, exponent) else {
            return true;
        };
        let is_perfect = |part: i128| {
            let root = |degree: u32| part.nth_root(degree).pow(degree) == part;
            part <= 1 || degree == 1 || (degree < bits(part).into() && root(degree as u32))
        };
        let least_bits = i128::from(bits(numerator).max(bits(denominator)) - 1);
        is_perfect(numerator.abs())
            && is_perfect(denominator)
            && least_bits.saturating_mul(times.abs()) / degree <= max_bits.into()
    }

    /// One step, by `small` on the parts `[n, d, other n, other d]` unless that overflows.
    fn step(
        &self,
        other: &Self,
        small: impl FnOnce([i128; 4]) -> Option<[i128; 2]>,
        big: impl FnOnce(BigRational, BigRational) -> BigRational,
    ) -> Self {
        if let (&Small(a, b), &Small(c, d)) = (self, other)
            && let Some(parts) = small([a, b, c, d]).filter(|parts| !parts.contains(&i128::MIN))
        {
            let [n, d] = parts;
            let common = match (i64::try_from(n.abs()), i64::try_from(d.abs())) {
                (_, Ok(1)) => return Small(n * d, 1),
                (Ok(n), Ok(d)) => n.gcd(&d).into(),
                _ => n.gcd(&d),
            };
            return Small(n / common * d.signum(), d.abs() / common);
        }
        big(self.exact(), other.exact()).into()
    }
}

/// Fractions serve any game.
impl Value for Fraction {
    /// Few values are big, and each has room to spare.
    const HEAP_BYTES: usize = 100;

    fn whole(number: i64) -> Self {
        Small(number.into(), 1)
    }

    fn plus(&self, other: &Self) -> Self {
        let small = |[a, b, c, d]: [i128; 4]| {
            Some([a.checked_mul(d)?.checked_add(c.checked_mul(b)?)?, b.checked_mul(d)?])
        };
        self.step(other, small, |a, b| a + b)
    }

    fn minus(&self, other: &Self) -> Self {
        let small = |[a, b, c, d]: [i128; 4]| {
            Some([a.checked_mul(d)?.checked_sub(c.checked_mul(b)?)?, b.checked_mul(d)?])
        };
        self.step(other, small, |a, b| a - b)
    }

    fn times(&self, other: &Self) -> Self {
        self.step(other, |[a, b, c, d]| Some([a.checked_mul(c)?, b.checked_mul(d)?]), |a, b| a * b)
    }

    fn over(&self, divisor: &Self) -> Option<Self> {
        let small = |[a, b, c, d]: [i128; 4]| Some([a.checked_mul(d)?, b.checked_mul(c)?]);
        (*divisor != Self::whole(0)).then(|| self.step(divisor, small, |a, b| a / b))
    }

    fn is_allowed(&self, rules: &Rules) -> bool {
        let &Small(numerator, denominator) = self else {
            return within(self.exact(), rules.bit_limit()).is_ok_and(|v| rules.allows_step(&v));
        };
        let is_within = |most: u64| numerator.abs() <= denominator.saturating_mul(most.into());
        (rules.steps == Steps::Any || denominator == 1)
            && has_allowed_sign(&numerator, rules.steps)
            && bits(numerator).max(bits(denominator)) <= rules.bit_limit()
            && rules.max_value.is_none_or(is_within)
    }
}
