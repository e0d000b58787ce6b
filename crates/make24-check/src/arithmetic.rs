//! The operators on `BigRational`, straight from their definitions.

use std::borrow::Cow;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

use crate::Reason;
use crate::{Binary, Unary};

/// `BigRational::new`, without the cost of a big gcd when both parts are small.
pub(crate) fn ratio(numerator: BigInt, denominator: BigInt) -> BigRational {
    if denominator.is_one() {
        return numerator.into();
    }
    match (numerator.to_i32(), denominator.to_i32()) {
        (Some(n), Some(d)) => {
            let (n, d) = (i64::from(n), i64::from(d));
            let common = n.gcd(&d) * d.signum();
            BigRational::new_raw((n / common).into(), (d / common).into())
        }
        _ => BigRational::new(numerator, denominator),
    }
}

pub(crate) fn within(value: BigRational, max_bits: u64) -> Result<BigRational, Reason> {
    let fits = value.numer().bits() <= max_bits && value.denom().bits() <= max_bits;
    if fits { Ok(value) } else { Err(Reason::TooLarge) }
}

pub(crate) fn binary(
    op: Binary,
    a: &BigRational,
    b: &BigRational,
    max_bits: u64,
) -> Result<BigRational, Reason> {
    let (an, ad, bn, bd) = (a.numer(), a.denom(), b.numer(), b.denom());
    let are_whole = ad.is_one() && bd.is_one();
    let value = match op {
        Binary::Add if are_whole => (an + bn).into(),
        Binary::Sub if are_whole => (an - bn).into(),
        Binary::Mul if are_whole => (an * bn).into(),
        Binary::Add => ratio(an * bd + bn * ad, ad * bd),
        Binary::Sub => ratio(an * bd - bn * ad, ad * bd),
        Binary::Mul => ratio(an * bn, ad * bd),
        Binary::Div if b.is_zero() => return Err(Reason::DivisionByZero),
        Binary::Div => ratio(an * bd, ad * bn),
        Binary::Pow => power(a, b, max_bits)?,
    };
    within(value, max_bits)
}

pub(crate) fn unary(op: Unary, a: &BigRational, max_bits: u64) -> Result<BigRational, Reason> {
    let value = match op {
        Unary::Negate => -a,
        Unary::Sqrt => power(a, &ratio(1.into(), 2.into()), max_bits)?,
        Unary::Factorial => product_up_to(a, max_bits, |_| true)?,
        Unary::DoubleFactorial => product_up_to(a, max_bits, |k| (a.numer() - k).is_even())?,
        Unary::Primorial => product_up_to(a, max_bits, |k| (2..k).all(|d| k % d != 0))?,
    };
    within(value, max_bits)
}

fn product_up_to(
    top: &BigRational,
    max_bits: u64,
    keep: impl Fn(u64) -> bool,
) -> Result<BigRational, Reason> {
    if !top.is_integer() || top.is_negative() {
        return Err(Reason::StepNotAllowed);
    }
    // The products have more than n bits from n = 29 on.
    let top = top.numer().to_u64().filter(|&n| n <= max_bits.max(29)).ok_or(Reason::TooLarge)?;
    let mut product = BigInt::one();
    for k in (2..=top).filter(|&k| keep(k)) {
        product *= k;
        if product.bits() > max_bits {
            return Err(Reason::TooLarge);
        }
    }
    Ok(product.into())
}

fn power(base: &BigRational, exponent: &BigRational, max_bits: u64) -> Result<BigRational, Reason> {
    if base.is_zero() {
        return match exponent.numer().sign() {
            num_bigint::Sign::Plus => Ok(BigRational::zero()),
            num_bigint::Sign::Minus => Err(Reason::DivisionByZero),
            num_bigint::Sign::NoSign => Err(Reason::StepNotAllowed),
        };
    }
    if base.is_negative() && !exponent.is_integer() {
        return Err(Reason::StepNotAllowed);
    }
    let raise = |part: &BigInt| -> Result<BigInt, Reason> {
        if part.is_one() {
            return Ok(BigInt::one());
        }
        // A root of 2 or more has a power with more bits than its degree.
        let degree = exponent.denom().to_u32().filter(|&degree| u64::from(degree) < part.bits());
        let root = match degree.ok_or(Reason::StepNotAllowed)? {
            1 => Cow::Borrowed(part),
            degree => {
                let root =
                    Some(part.nth_root(degree)).filter(|root| &Pow::pow(root, degree) == part);
                Cow::Owned(root.ok_or(Reason::StepNotAllowed)?)
            }
        };
        let times = exponent.numer().magnitude().to_u32().ok_or(Reason::TooLarge)?;
        if (root.bits() - 1).saturating_mul(times.into()) > max_bits {
            return Err(Reason::TooLarge);
        }
        Ok(Pow::pow(&*root, times))
    };
    let size = BigRational::new_raw(raise(&base.numer().abs())?, raise(base.denom())?);
    let size = if exponent.is_negative() { size.recip() } else { size };
    Ok(if base.is_negative() && exponent.numer().is_odd() { -size } else { size })
}
