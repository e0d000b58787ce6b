//! Fractions modulo a prime. An equation between fractions also holds between their residues,
//! unless some divisor's residue is 0. So residues that differ prove that values do.

use std::ops::{Add, Mul, Sub};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::Exact;

const PRIME: u64 = (1 << 61) - 1;

/// A whole number below the prime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Residue(u64);

impl Residue {
    pub const ZERO: Self = Self(0);
    const ONE: Self = Self(1);

    /// The residue of a number below twice the prime.
    #[inline(always)]
    pub fn reduced(number: u64) -> Self {
        Self(number.min(number.wrapping_sub(PRIME)))
    }

    /// `None` if the denominator is a multiple of the prime.
    pub fn of(value: &Exact) -> Option<Self> {
        let [top, bottom] = match value.small() {
            Some((top, bottom)) => {
                [top, bottom].map(|part| (part as i64).rem_euclid(PRIME as i64) as u64)
            }
            None => {
                let (top, bottom) = value.to_rational().into_raw();
                let rest = |part: BigInt| part.mod_floor(&PRIME.into()).to_u64();
                [top, bottom].map(|part| rest(part).expect("a remainder is below the prime"))
            }
        };
        (bottom != 0).then(|| Self(top) * Self(bottom).inverse())
    }

    #[inline(always)]
    pub fn get(self) -> u64 {
        self.0
    }

    /// The lesser of a residue and its negation.
    #[inline(always)]
    pub fn unsigned(self) -> Self {
        Self(self.0.min(PRIME - self.0))
    }

    /// By Euclid's algorithm, which is quick for the small denominators that most values have.
    fn inverse(self) -> Self {
        let (mut rests, mut factors) = ([self.0, PRIME], [1i64, 0]);
        while rests[0] > 1 {
            let (quotient, rest) = rests[1].div_rem(&rests[0]);
            rests = [rest, rests[0]];
            factors = [factors[1] - quotient as i64 * factors[0], factors[0]];
        }
        Self(factors[0].rem_euclid(PRIME as i64) as u64)
    }

    /// Inverts many residues with one inversion, by Montgomery's trick. Zero gives zero.
    pub fn inverses(residues: &[Self]) -> Vec<Self> {
        let or_one = |residue: Self| if residue == Self::ZERO { Self::ONE } else { residue };
        // Until the second pass, each is the product of the residues before it.
        let (mut inverses, mut all) = (Vec::with_capacity(residues.len()), Self::ONE);
        for &residue in residues {
            inverses.push(if residue == Self::ZERO { residue } else { all });
            all = all * or_one(residue);
        }
        let mut of_all = all.inverse();
        for (inverse, &residue) in inverses.iter_mut().zip(residues).rev() {
            (*inverse, of_all) = (*inverse * of_all, of_all * or_one(residue));
        }
        inverses
    }
}

impl Add for Residue {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::reduced(self.0.wrapping_add(other.0))
    }
}

impl Sub for Residue {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::reduced(self.0.wrapping_add(PRIME).wrapping_sub(other.0))
    }
}

impl Mul for Residue {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        // 2^61 is 1, so the high bits are added to the low.
        let wide = u128::from(self.0) * u128::from(other.0);
        Self::reduced((wide as u64 & PRIME).wrapping_add((wide >> PRIME.count_ones()) as u64))
    }
}

#[test]
fn residues_follow_the_arithmetic_of_fractions() {
    use super::Number;

    let huge = Exact::whole(i64::MAX).mul(&Exact::new(-1_000_000_007, 3));
    let values = [Exact::new(-8, 3), Exact::whole(1), Exact::new(1, i64::MAX.into()), huge];
    let of = |value: &Exact| Residue::of(value).unwrap();
    let inverses = Residue::inverses(&[&values.each_ref().map(of)[..], &[Residue::ZERO]].concat());
    assert_eq!(inverses[values.len()], Residue::ZERO);
    for (a, (b, &inverse)) in
        values.iter().flat_map(|a| values.iter().zip(&inverses).map(move |b| (a, b)))
    {
        let expected = [a.add(b), a.sub(b), a.mul(b), a.div(b)].each_ref().map(of);
        assert_eq!([of(a) + of(b), of(a) - of(b), of(a) * of(b), of(a) * inverse], expected);
    }
    assert_eq!(Residue::of(&Exact::new(1, PRIME.into())), None);
}
