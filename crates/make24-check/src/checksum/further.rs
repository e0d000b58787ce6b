//! The steps beyond the four operators, forwards and undone.
//!
//! Every result comes from the checker's plain definitions. An undone step is only guessed here, and
//! counts once it has been taken forwards again.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use super::fraction::Fraction;
use super::value::Value;
use crate::arithmetic::binary;
use crate::card::cards_of;
use crate::enumerate::leaves;
use crate::quota::Quota;
use crate::{Binary, Rules, Tree, Unary};

/// A card has no more bits, and the limit on steps does not bind it.
const CARD_BITS: u64 = 64;
/// The exponent of a square root.
const HALF: Fraction = Fraction::Small(1, 2);

/// What a power that takes many exponents asks of one: `0^x`, and `(-1)^x`.
pub(super) struct Exponent {
    pub is_positive: bool,
    /// `None` unless it is whole.
    pub is_even: Option<bool>,
}

/// The steps beyond the four. Only fractions have them; the trait lets the tables hold any values.
pub(super) trait Further<V>: Sync {
    fn power(&self, base: &V, exponent: &V) -> Option<V>;
    /// Each x for which `x^exponent` is `result`. The exponent is not 0.
    fn bases(&self, exponent: &V, result: &V) -> Vec<V>;
    /// The x for which `base^x` is `result`. The base is not 0, 1 or −1.
    fn exponent(&self, base: &V, result: &V) -> Option<V>;
    fn as_exponent(&self, value: &V) -> Exponent;
    /// Emits the result of each unary operator.
    fn results(&self, operand: &V, emit: &mut dyn FnMut(V));
    /// Emits each operand that a unary operator takes to `result`.
    fn operands(&self, result: &V, emit: &mut dyn FnMut(V));
    /// The value of each numeral that has these digits in this order.
    fn numerals(&self, digits: &[u64]) -> Vec<V>;
}

pub(super) struct FurtherSteps {
    /// The game's, but with a fixed order, so that digits stay as they are given.
    rules: Rules,
    /// For each kind of factorial, its results for 0, 1, 2 and so on. They never fall, so they end at
    /// the first that is not allowed.
    products: Vec<Vec<Fraction>>,
}

impl FurtherSteps {
    pub fn new(rules: &Rules) -> Self {
        let results = |&op: &Unary| match op {
            Unary::Sqrt | Unary::Negate => None,
            Unary::Factorial | Unary::DoubleFactorial | Unary::Primorial => {
                let result = |n: i64| rules.unary_step(op, &BigInt::from(n).into());
                Some((0..).map_while(result).map(Fraction::from).collect())
            }
        };
        let products = rules.unary.iter().filter_map(results).collect();
        Self { rules: Rules { fixed_order: true, ..rules.clone() }, products }
    }

    fn negative(&self, value: &Fraction) -> Option<Fraction> {
        self.rules.unary.contains(&Unary::Negate).then(|| Fraction::whole(0).minus(value))
    }
}

/// The x ≥ 0 for which `base^x` is `result`, by Euclid's algorithm on their logarithms. `base` is
/// above 1.
fn logarithm(base: &BigInt, result: &BigInt) -> Option<BigRational> {
    if result.is_one() {
        return Some(BigRational::zero());
    }
    if result < base {
        return Some(logarithm(result, base)?.recip());
    }
    result.is_multiple_of(base).then_some(())?;
    Some(logarithm(base, &(result / base))? + BigInt::one())
}

impl Further<Fraction> for FurtherSteps {
    fn power(&self, base: &Fraction, exponent: &Fraction) -> Option<Fraction> {
        base.may_have_power(exponent, self.rules.bit_limit()).then_some(())?;
        self.rules.binary_step(Binary::Pow, &base.exact(), &exponent.exact()).map(Fraction::from)
    }

    fn bases(&self, exponent: &Fraction, result: &Fraction) -> Vec<Fraction> {
        let bits = self.rules.bit_limit().max(CARD_BITS);
        let size = binary(Binary::Pow, &result.exact().abs(), &exponent.exact().recip(), bits);
        let mut bases = size.map_or(Vec::new(), |size| vec![(-&size).into(), size.into()]);
        bases.dedup();
        bases.retain(|base| self.power(base, exponent).as_ref() == Some(result));
        bases
    }

    fn exponent(&self, base: &Fraction, result: &Fraction) -> Option<Fraction> {
        // The larger part of the result is that of the base, to the size of the exponent.
        let larger_part = |value: BigRational| value.numer().abs().max(value.denom().clone());
        let size = logarithm(&larger_part(base.exact()), &larger_part(result.exact()))?;
        let mut guesses = [-&size, size].into_iter().map(Fraction::from);
        guesses.find(|exponent| self.power(base, exponent).as_ref() == Some(result))
    }

    fn as_exponent(&self, value: &Fraction) -> Exponent {
        Exponent { is_positive: value.is_positive(), is_even: value.is_even() }
    }

    fn results(&self, operand: &Fraction, emit: &mut dyn FnMut(Fraction)) {
        self.negative(operand)
            .filter(|x| x.is_allowed(&self.rules))
            .into_iter()
            .for_each(&mut *emit);
        if self.rules.unary.contains(&Unary::Sqrt) {
            self.power(operand, &HALF).into_iter().for_each(&mut *emit);
        }
        if let &Fraction::Small(whole, 1) = operand
            && let Ok(at) = usize::try_from(whole)
        {
            self.products.iter().filter_map(|results| results.get(at).cloned()).for_each(emit);
        }
    }

    fn operands(&self, result: &Fraction, emit: &mut dyn FnMut(Fraction)) {
        if !result.is_allowed(&self.rules) {
            return;
        }
        self.negative(result).into_iter().for_each(&mut *emit);
        let square = result.times(result);
        if self.rules.unary.contains(&Unary::Sqrt)
            && self.power(&square, &HALF).as_ref() == Some(result)
        {
            emit(square);
        }
        for (operand, product) in self.products.iter().flat_map(|results| (0..).zip(results)) {
            if product == result {
                emit(Fraction::whole(operand));
            }
        }
    }

    fn numerals(&self, digits: &[u64]) -> Vec<Fraction> {
        let leaves = leaves(&cards_of(digits), &self.rules, &Quota::new(&|_| true));
        let value =
            |leaf| if let Tree::Numeral(value, _) = leaf { Some(value.into()) } else { None };
        leaves.into_iter().filter_map(value).collect()
    }
}
