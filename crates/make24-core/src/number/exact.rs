//! Reduced fractions of any size: two machine words while they fit, `BigRational` beyond.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive};

use super::Number;
use crate::Fraction;

/// A rational number of any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exact(Repr);

/// Reduced, with the denominator above zero, and `Big` only if `Small` cannot hold it: each value
/// has one form. Products of two words, and sums of two of those, fit `i128`.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Repr {
    Small(i64, i64),
    Big(Arc<(BigInt, BigInt)>),
}

impl Hash for Exact {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Small(n, d) => state.write_i64(n ^ d.rotate_left(u32::BITS)),
            Repr::Big(parts) => hash_parts(parts, state),
        }
    }
}

#[cold]
fn hash_parts(parts: &(BigInt, BigInt), state: &mut impl Hasher) {
    parts.hash(state);
}

impl From<i64> for Exact {
    fn from(value: i64) -> Self {
        Self::whole(value)
    }
}

impl From<Fraction> for Exact {
    fn from(value: Fraction) -> Self {
        Self::given(value)
    }
}

impl From<BigRational> for Exact {
    fn from(value: BigRational) -> Self {
        let (numerator, denominator) = value.into_raw();
        Self::reduced(numerator, denominator)
    }
}

/// `n/d` without the factors that they share, where d is above zero.
#[inline(always)]
fn in_lowest_terms(n: i64, d: i64) -> [i64; 2] {
    let (size, bottom) = (n.unsigned_abs(), d.cast_unsigned());
    let common = match size.min(bottom) {
        0 => return [0, 1],
        1 => return [n, d],
        // One division first leaves the binary method little to do.
        low => (size.max(bottom) % low).gcd(&low).cast_signed(),
    };
    [n / common, d / common]
}

impl Exact {
    /// `denominator` is not zero.
    pub(crate) fn new(numerator: i128, denominator: i128) -> Self {
        let (n, d) = (numerator * denominator.signum(), denominator.abs());
        if let (Ok(n), Ok(d)) = (i64::try_from(n), i64::try_from(d)) {
            let [n, d] = in_lowest_terms(n, d);
            return Self(Repr::Small(n, d));
        }
        let common = (n % d).gcd(&d);
        Self::reduced((n / common).into(), (d / common).into())
    }

    /// A value from parts that share no factor, the denominator above zero.
    pub(super) fn reduced(numerator: BigInt, denominator: BigInt) -> Self {
        Self(match (numerator.to_i64(), denominator.to_i64()) {
            (Some(n), Some(d)) => Repr::Small(n, d),
            _ => Repr::Big(Arc::new((numerator, denominator))),
        })
    }

    /// As [`reduced`](Self::reduced), for parts that are words.
    pub(super) fn of_words(numerator: i64, denominator: i64) -> Self {
        Self(Repr::Small(numerator, denominator))
    }

    /// Numerator and denominator, when both fit a word.
    #[inline]
    pub(crate) fn small(&self) -> Option<(i128, i128)> {
        match self.0 {
            Repr::Small(n, d) => Some((n.into(), d.into())),
            Repr::Big(_) => None,
        }
    }

    /// The value as a card, if a given card could have it.
    pub fn to_card(&self) -> Option<Fraction> {
        match self.0 {
            Repr::Small(n, d) if n != i64::MIN => Some(Fraction::new_raw(n, d)),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        self.is_whole()
    }

    pub fn to_rational(&self) -> BigRational {
        match &self.0 {
            Repr::Small(n, d) => BigRational::new_raw((*n).into(), (*d).into()),
            Repr::Big(parts) => BigRational::new_raw(parts.0.clone(), parts.1.clone()),
        }
    }

    /// The bits of the numerator or of the denominator, whichever has more.
    #[inline]
    pub(crate) fn bits(&self) -> u64 {
        match &self.0 {
            Repr::Small(n, d) => {
                (64 - (n.unsigned_abs() | d.unsigned_abs()).leading_zeros()).into()
            }
            Repr::Big(parts) => parts.0.bits().max(parts.1.bits()),
        }
    }

    /// What a value past two words holds, if its two parts have this many bits in all.
    pub(crate) fn heap_bytes_at(bits: f64) -> f64 {
        // The shared pair, and two lists of words that may have room for twice their digits.
        const PAIR_BYTES: f64 = 144.0;
        PAIR_BYTES + bits / 4.0
    }

    pub(crate) fn negated(&self) -> Self {
        Self::whole(0).sub(self)
    }

    pub(crate) fn abs(&self) -> Self {
        if self.is_negative() { self.negated() } else { self.clone() }
    }

    /// A sum or a difference that fits two words, if either operand is whole. It needs no reducing.
    #[inline(always)]
    fn plus_whole(&self, other: &Self, step: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        match (&self.0, &other.0) {
            (&Repr::Small(a, b), &Repr::Small(c, d)) if b == 1 || d == 1 => {
                Some(Self(Repr::Small(step(a.checked_mul(d)?, c.checked_mul(b)?)?, b * d)))
            }
            _ => None,
        }
    }

    /// `a/b × c/d` for two reduced fractions whose denominators are above zero, if it fits two words.
    /// Factors cancel only crosswise, so a product of whole numbers needs no reducing.
    #[inline(always)]
    fn times_in_words([a, b]: [i64; 2], [c, d]: [i64; 2]) -> Option<Self> {
        let ([a, d], [c, b]) = (in_lowest_terms(a, d), in_lowest_terms(c, b));
        Some(Self(Repr::Small(a.checked_mul(c)?, b.checked_mul(d)?)))
    }

    /// Applies one cross-multiplying formula in whichever width the operands need.
    #[inline(never)]
    fn combine(
        &self,
        other: &Self,
        small: impl Fn([i128; 4]) -> (i128, i128),
        big: impl Fn([BigInt; 4]) -> (BigInt, BigInt),
    ) -> Self {
        if let (Some((a, b)), Some((c, d))) = (self.small(), other.small()) {
            let (n, d) = small([a, b, c, d]);
            return Self::new(n, d);
        }
        let ((a, b), (c, d)) = (self.to_rational().into_raw(), other.to_rational().into_raw());
        let (n, d) = big([a, b, c, d]);
        if d.is_one() {
            return Self::reduced(n, d);
        }
        // num-bigint's gcd subtracts bit by bit; one division first often leaves two words.
        let (larger, smaller) = if n.bits() > d.bits() { (&n, &d) } else { (&d, &n) };
        let common = match smaller.magnitude().to_u128() {
            Some(word) if word > 0 => {
                (larger.magnitude() % word).to_u128().map(|rest| rest.gcd(&word))
            }
            _ => None,
        };
        let common = common.map_or_else(|| n.gcd(&d), BigInt::from) * d.signum();
        Self::reduced(n / &common, d / &common)
    }
}

impl Number for Exact {
    fn whole(value: i64) -> Self {
        Self(Repr::Small(value, 1))
    }

    fn given(number: Fraction) -> Self {
        Self(Repr::Small(*number.numer(), *number.denom()))
    }

    fn from_exact(value: Exact) -> Self {
        value
    }

    fn to_exact(&self) -> Exact {
        self.clone()
    }

    #[inline]
    fn add(&self, other: &Self) -> Self {
        self.plus_whole(other, i64::checked_add).unwrap_or_else(|| {
            self.combine(
                other,
                |[a, b, c, d]| (a * d + c * b, b * d),
                |[a, b, c, d]| (a * &d + c * &b, b * d),
            )
        })
    }

    #[inline]
    fn sub(&self, other: &Self) -> Self {
        self.plus_whole(other, i64::checked_sub).unwrap_or_else(|| {
            self.combine(
                other,
                |[a, b, c, d]| (a * d - c * b, b * d),
                |[a, b, c, d]| (a * &d - c * &b, b * d),
            )
        })
    }

    #[inline]
    fn mul(&self, other: &Self) -> Self {
        if let (&Repr::Small(a, b), &Repr::Small(c, d)) = (&self.0, &other.0)
            && let Some(product) = Self::times_in_words([a, b], [c, d])
        {
            return product;
        }
        self.combine(other, |[a, b, c, d]| (a * c, b * d), |[a, b, c, d]| (a * c, b * d))
    }

    #[inline]
    fn div(&self, other: &Self) -> Self {
        if let (&Repr::Small(a, b), &Repr::Small(c, d)) = (&self.0, &other.0)
            && let Some(size) = c.checked_abs()
            && let Some(quotient) = Self::times_in_words([a, b], [d * c.signum(), size])
        {
            return quotient;
        }
        self.combine(other, |[a, b, c, d]| (a * d, b * c), |[a, b, c, d]| (a * d, b * c))
    }

    fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0, _))
    }

    fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(n, _) => *n < 0,
            Repr::Big(parts) => parts.0.is_negative(),
        }
    }

    fn is_whole(&self) -> bool {
        match &self.0 {
            Repr::Small(_, d) => *d == 1,
            Repr::Big(parts) => parts.1.is_one(),
        }
    }

    fn to_i64(&self) -> Option<i64> {
        if let Repr::Small(n, 1) = self.0 { Some(n) } else { None }
    }

    fn is_within(&self, most: i64) -> bool {
        (Self::whole(-most)..=Self::whole(most)).contains(self)
    }

    fn fits(&self, bits: u32) -> bool {
        self.bits() <= bits.into()
    }

    fn approx(&self) -> f64 {
        match self.0 {
            Repr::Small(n, 1) => n as f64,
            Repr::Small(n, d) if self.fits(53) => n as f64 / d as f64,
            Repr::Small(n, d) => {
                // The quotient has over 60 bits, and its last one says whether anything is left over. So
                // rounding it is rounding the fraction.
                let shift = u64::BITS + n.unsigned_abs().leading_zeros();
                let (quotient, left) =
                    (u128::from(n.unsigned_abs()) << shift).div_rem(&(d as u128));
                ((quotient | u128::from(left > 0)) as f64 / (1u128 << shift) as f64)
                    .copysign(n as f64)
            }
            Repr::Big(_) => match self.to_rational().to_f64().expect("a ratio is never NaN") {
                // Only zero itself may be priced as zero.
                0.0 if self.is_negative() => -f64::from_bits(1),
                0.0 => f64::from_bits(1),
                nearest => nearest,
            },
        }
    }

    #[inline]
    fn as_exact(&self) -> Option<&Exact> {
        Some(self)
    }

    /// Two fractions with such short parts differ by a relative 2^-52 or more.
    #[inline]
    fn is_told_by_its_double(&self) -> bool {
        self.fits(super::EXACT_BITS / 2)
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        match &self.0 {
            Repr::Small(..) => 0,
            Repr::Big(parts) => {
                Self::heap_bytes_at((parts.0.bits() + parts.1.bits()) as f64) as usize
            }
        }
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.small(), other.small()) {
            (Some((a, b)), Some((c, d))) => (a * d).cmp(&(c * b)),
            _ => self.to_rational().cmp(&other.to_rational()),
        }
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// `24`, or `-8/3`.
impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Small(whole, 1) => whole.fmt(f),
            Repr::Small(top, bottom) if f.width().is_none() => write!(f, "{top}/{bottom}"),
            _ => self.to_rational().fmt(f),
        }
    }
}

#[test]
fn a_fraction_of_two_words_has_the_nearest_double() {
    let parts =
        [1, 3, (1 << 53) + 1, (1 << 54) + 2, (3 << 53) + 3, (1 << 61) - 1, i64::MAX, i64::MIN];
    for (top, bottom) in parts.into_iter().flat_map(|top| parts.map(|bottom| (top, bottom))) {
        let value = Exact::new(top.into(), bottom.into());
        assert_eq!(Some(value.approx()), value.to_rational().to_f64(), "{value}");
    }
}

#[test]
fn products_in_words_are_those_of_big_rationals() {
    let parts = [i64::MIN, -i64::MAX, -(1 << 32), -6, -1, 0, 1, 2, 9, 3 << 31, i64::MAX];
    let bottoms = parts.into_iter().filter(|&bottom| bottom != 0);
    let values = bottoms.flat_map(|bottom| parts.map(|top| Exact::new(top.into(), bottom.into())));
    let values = Vec::from_iter(values);
    for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        assert_eq!(a.mul(b), (a.to_rational() * b.to_rational()).into());
        assert!(b.is_zero() || a.div(b) == (a.to_rational() / b.to_rational()).into());
    }
}
