//! The operators: what each computes, how it is written, and what it costs.
//!
//! The number of a [`Binary`] or [`Unary`] operator is a part of every released witness. It goes
//! into the fingerprint that chooses between equally easy solutions, and searches try operators in
//! its order. So a new operator takes the next free number, and no number ever changes.

use enumset::{EnumSet, EnumSetType, enum_set};
use strum::IntoStaticStr;

use crate::number::{Card, Exact, Fraction, Magnitude, Number, RunningProduct};

/// The number that stands for writing a numeral, in the same series as the operators'.
pub(crate) const NUMERAL_NUMBER: u64 = 8;

/// A numeral of k digits is below 10^k, so in bounds a digit counts as a 9.
const DIGIT_OF_WHOLE_NUMERAL: Magnitude = Magnitude(9);
/// With a point, the numeral's denominator is at most 10^k too.
const DIGIT_OF_ANY_NUMERAL: Magnitude = Magnitude(19);

/// An operator with two operands.
#[derive(Debug, EnumSetType, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Binary {
    /// `+`
    Add = 0,
    /// `-`
    Sub = 1,
    /// `*`
    Mul = 2,
    /// `/`
    Div = 3,
    /// `^`
    Pow = 4,
}

#[derive(Debug, Hash, EnumSetType, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Unary {
    /// `sqrt(x)`
    Sqrt = 5,
    /// `x!`
    Factorial = 6,
    /// `x#`, the product of the primes up to x.
    Primorial = 7,
    /// `-x`
    Neg = 9,
    /// `x!!`, the product of x, x − 2 and so on down to 1 or 2.
    #[strum(serialize = "double-factorial")]
    DoubleFactorial = 10,
}

/// A way to write a [`Numeral`](crate::Numeral) with the digits of cards.
#[derive(Debug, EnumSetType, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Notation {
    /// `12`
    Concat,
    /// `.5`
    Decimal,
    /// `.(3)`
    Repeat,
}

/// How a unary operator is written.
#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    /// The name stands before its operand, which is in brackets.
    Function(&'static str),
    /// The sign stands before its operand.
    Prefix(&'static str),
    /// The sign stands after its operand.
    Postfix(&'static str),
}

impl Binary {
    #[inline(always)]
    pub(crate) fn commutes(self) -> bool {
        match self {
            Self::Add | Self::Mul => true,
            Self::Sub | Self::Div | Self::Pow => false,
        }
    }

    /// How it is written.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Pow => "^",
        }
    }

    /// The result, if there is a rational one. A power stops at about `max_bits`.
    #[inline(always)]
    pub(crate) fn apply<N: Number>(self, a: &N, b: &N, max_bits: u32) -> Option<N> {
        match self {
            Self::Add => Some(a.add(b)),
            Self::Sub => Some(a.sub(b)),
            Self::Mul => Some(a.mul(b)),
            Self::Div => (!b.is_zero()).then(|| a.div(b)),
            Self::Pow => a.to_exact().pow(&b.to_exact(), max_bits).map(N::from_exact),
        }
    }

    /// The operand that gives `result` beside `known`, unless the step is an annihilator.
    /// A power's is only a candidate, for the caller to confirm. So is the negative of a base.
    pub(crate) fn operand_for(
        self,
        result: &Exact,
        known: &Exact,
        known_first: bool,
        max_bits: u32,
    ) -> Option<Exact> {
        match (self, known_first) {
            (Self::Add, _) => Some(result.sub(known)),
            (Self::Sub, true) => Some(known.sub(result)),
            (Self::Sub, false) => Some(result.add(known)),
            (Self::Mul | Self::Div | Self::Pow, _) if known.is_zero() => None,
            (Self::Div | Self::Pow, true) if result.is_zero() => None,
            (Self::Mul, _) => Some(result.div(known)),
            (Self::Div, true) => Some(known.div(result)),
            (Self::Div, false) => Some(result.mul(known)),
            (Self::Pow, true) if matches!(known.to_i64(), Some(1 | -1)) => None,
            (Self::Pow, true) => known.exponent_for(result),
            // The base may be a card, which the limit on steps does not bind.
            (Self::Pow, false) => {
                result.abs().pow(&Exact::whole(1).div(known), max_bits.max(u64::BITS))
            }
        }
    }
}

impl Unary {
    pub(crate) fn spelling(self) -> Spelling {
        match self {
            Self::Sqrt => Spelling::Function("sqrt"),
            Self::Factorial => Spelling::Postfix("!"),
            Self::Primorial => Spelling::Postfix("#"),
            Self::DoubleFactorial => Spelling::Postfix("!!"),
            Self::Neg => Spelling::Prefix("-"),
        }
    }

    /// The result, if there is a rational one of at most `max_bits`.
    pub(crate) fn apply(self, operand: &Exact, max_bits: u32) -> Option<Exact> {
        match self {
            Self::Sqrt => operand.pow(&Exact::given(Fraction::new_raw(1, 2)), max_bits),
            Self::Factorial => RunningProduct::Factorial.of(operand, max_bits),
            Self::Primorial => RunningProduct::Primorial.of(operand, max_bits),
            Self::DoubleFactorial => RunningProduct::DoubleFactorial.of(operand, max_bits),
            Self::Neg => Some(operand.negated()),
        }
    }

    /// Whether any operand below zero has a result. If so, searches must keep negative values.
    pub(crate) fn takes_negatives(self) -> bool {
        match self {
            Self::Sqrt | Self::Factorial | Self::Primorial | Self::DoubleFactorial => false,
            Self::Neg => true,
        }
    }

    /// Every operand that [`apply`](Self::apply) takes to `result`.
    pub(crate) fn operands_for(self, result: &Exact) -> Vec<Exact> {
        match self {
            Self::Sqrt => Vec::from_iter((!result.is_negative()).then(|| result.mul(result))),
            Self::Factorial => RunningProduct::Factorial.operands_for(result),
            Self::Primorial => RunningProduct::Primorial.operands_for(result),
            Self::DoubleFactorial => RunningProduct::DoubleFactorial.operands_for(result),
            Self::Neg => vec![result.negated()],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Binary(Binary),
    Unary(Unary),
    Notation(Notation),
}

impl Op {
    /// The operator's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Binary(op) => op.into(),
            Self::Unary(op) => op.into(),
            Self::Notation(op) => op.into(),
        }
    }

    /// The operator's base cost in the scores, where no data bears on that. These costs are set by
    /// judgement: most a little above a plain product, and a minus like a plain difference. The
    /// four operators have fitted weights.
    pub(crate) fn judged_cost(self) -> Option<f64> {
        match self {
            Self::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Div) => None,
            Self::Binary(Binary::Pow) => Some(3.5),
            Self::Unary(Unary::Sqrt) => Some(3.0),
            Self::Unary(Unary::Factorial) => Some(3.5),
            Self::Unary(Unary::Primorial) => Some(4.5),
            Self::Unary(Unary::DoubleFactorial) => Some(4.0),
            Self::Unary(Unary::Neg) => Some(1.0),
            Self::Notation(Notation::Concat) => Some(2.0),
            Self::Notation(Notation::Decimal) => Some(4.0),
            Self::Notation(Notation::Repeat) => Some(5.0),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ops {
    pub binary: EnumSet<Binary>,
    pub unary: EnumSet<Unary>,
    pub notation: EnumSet<Notation>,
}

impl Ops {
    /// `+ - * /`
    pub const BASIC: Self = Self {
        binary: enum_set!(Binary::Add | Binary::Sub | Binary::Mul | Binary::Div),
        unary: EnumSet::empty(),
        notation: EnumSet::empty(),
    };
    pub const ALL: Self =
        Self { binary: EnumSet::all(), unary: EnumSet::all(), notation: EnumSet::all() };

    /// Whether the set has this operator of two operands.
    #[inline(always)]
    pub fn has(self, op: Binary) -> bool {
        self.binary.contains(op)
    }

    /// Whether any operator is not one of the four.
    #[inline(always)]
    pub fn has_extra(self) -> bool {
        self != self.basic()
    }

    /// The set's operators among the basic four.
    #[inline(always)]
    pub fn basic(self) -> Self {
        Self { binary: self.binary & Self::BASIC.binary, ..Self::BASIC }
    }

    /// Whether none makes values grow faster than the four and numerals do.
    pub(crate) fn keeps_values_bounded(self) -> bool {
        self.binary == self.basic().binary && self.unary.is_subset(Unary::Neg.into())
    }

    /// What a card counts as in bounds, given the numerals that may be written with it.
    #[inline]
    pub(crate) fn leaf_magnitude(self, card: impl Card) -> Magnitude {
        card.magnitude().max(match self.notation {
            notation if notation.is_empty() => Magnitude(0),
            notation if notation == Notation::Concat => DIGIT_OF_WHOLE_NUMERAL,
            _ => DIGIT_OF_ANY_NUMERAL,
        })
    }

    /// The operators, in the order in which a game's options list them.
    pub fn iter(self) -> impl Iterator<Item = Op> {
        let binary = self.binary.iter().map(Op::Binary);
        binary.chain(self.unary.iter().map(Op::Unary)).chain(self.notation.iter().map(Op::Notation))
    }
}

impl FromIterator<Op> for Ops {
    fn from_iter<I: IntoIterator<Item = Op>>(ops: I) -> Self {
        let mut set = Self::default();
        for op in ops {
            match op {
                Op::Binary(op) => set.binary |= op,
                Op::Unary(op) => set.unary |= op,
                Op::Notation(op) => set.notation |= op,
            }
        }
        set
    }
}

#[test]
fn operators_keep_their_released_numbers() {
    use Binary::{Add, Div, Mul, Pow, Sub};
    use Unary::{DoubleFactorial, Factorial, Neg, Primorial, Sqrt};
    assert_eq!([Add, Sub, Mul, Div, Pow].map(|op| op as u64), [0, 1, 2, 3, 4]);
    assert_eq!(
        [Sqrt, Factorial, Primorial, Neg, DoubleFactorial].map(|op| op as u64),
        [5, 6, 7, 9, 10]
    );

    let mut numbers = vec![NUMERAL_NUMBER];
    numbers.extend(Ops::ALL.binary.iter().map(|op| op as u64));
    numbers.extend(Ops::ALL.unary.iter().map(|op| op as u64));
    numbers.sort_unstable();
    assert!(numbers.iter().copied().eq(0..numbers.len() as u64), "each number is taken once");
}
