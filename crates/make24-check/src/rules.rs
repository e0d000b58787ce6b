//! What a game allows.

use num_rational::BigRational;
use num_traits::Signed;

use crate::Numeral;
use crate::arithmetic;
use crate::{Binary, Unary};

/// What the result of each step may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steps {
    /// Any rational number.
    Any,
    /// A whole number.
    Integer,
    /// A whole number, zero or more.
    Natural,
    /// A whole number above zero.
    Positive,
}

/// The rules of a game, as the checker understands them.
#[derive(Clone, Debug)]
pub struct Rules {
    /// The operators with two operands.
    pub binary: Vec<Binary>,
    pub unary: Vec<Unary>,
    /// One-digit cards may be written side by side.
    pub concat: bool,
    /// Digits may follow a decimal point.
    pub decimal: bool,
    /// Digits may repeat for ever.
    pub repeat: bool,
    pub steps: Steps,
    /// Every card must be used, not just some.
    pub use_all: bool,
    /// The cards must be written in the order in which they were dealt.
    pub fixed_order: bool,
    /// The most unary operators in a row.
    pub unary_depth: u32,
    /// The most bits in the numerator or the denominator of a step's result.
    pub max_bits: Option<u64>,
    /// The largest size of a step's result.
    pub max_value: Option<u64>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            binary: vec![Binary::Add, Binary::Sub, Binary::Mul, Binary::Div],
            unary: Vec::new(),
            concat: false,
            decimal: false,
            repeat: false,
            steps: Steps::Any,
            use_all: true,
            fixed_order: false,
            unary_depth: 1,
            max_bits: None,
            max_value: None,
        }
    }
}

impl Rules {
    /// The default rules, but with exactly the operators that `--ops` names so. `None` if a name
    /// is unknown.
    pub fn with_operators<'n>(names: impl IntoIterator<Item = &'n str>) -> Option<Self> {
        let mut rules = Self { binary: Vec::new(), ..Self::default() };
        for name in names {
            match name {
                "add" => rules.binary.push(Binary::Add),
                "sub" => rules.binary.push(Binary::Sub),
                "mul" => rules.binary.push(Binary::Mul),
                "div" => rules.binary.push(Binary::Div),
                "pow" => rules.binary.push(Binary::Pow),
                "sqrt" => rules.unary.push(Unary::Sqrt),
                "factorial" => rules.unary.push(Unary::Factorial),
                "double-factorial" => rules.unary.push(Unary::DoubleFactorial),
                "primorial" => rules.unary.push(Unary::Primorial),
                "neg" => rules.unary.push(Unary::Negate),
                "concat" => rules.concat = true,
                "decimal" => rules.decimal = true,
                "repeat" => rules.repeat = true,
                _ => return None,
            }
        }
        Some(rules)
    }

    /// Whether a number may be written with the digits of cards.
    pub fn joins_digits(&self) -> bool {
        self.concat || self.decimal || self.repeat
    }

    /// The most unary operators that a node can have.
    pub(crate) fn depth(&self) -> u32 {
        if self.unary.is_empty() { 0 } else { self.unary_depth }
    }

    pub(crate) fn bit_limit(&self) -> u64 {
        self.max_bits.unwrap_or(u64::MAX)
    }

    /// The result, if there is one and it is allowed.
    pub fn binary_step(&self, op: Binary, a: &BigRational, b: &BigRational) -> Option<BigRational> {
        arithmetic::binary(op, a, b, self.bit_limit()).ok().filter(|value| self.allows_step(value))
    }

    /// The result of a unary step, if there is one and it is allowed.
    pub fn unary_step(&self, op: Unary, a: &BigRational) -> Option<BigRational> {
        arithmetic::unary(op, a, self.bit_limit()).ok().filter(|value| self.allows_step(value))
    }

    pub fn allows_step(&self, result: &BigRational) -> bool {
        let is_within = |most: u64| result.numer().abs() <= result.denom() * most;
        self.max_value.is_none_or(is_within)
            && match self.steps {
                Steps::Any => true,
                Steps::Integer => result.is_integer(),
                Steps::Natural => result.is_integer() && !result.is_negative(),
                Steps::Positive => result.is_integer() && result.is_positive(),
            }
    }
}

/// Whether the game has the operators to build `numeral` from one-digit cards.
pub(crate) fn numeral_allowed(numeral: &Numeral, rules: &Rules) -> bool {
    (rules.concat || numeral.digits().count() == 1)
        && (rules.decimal || numeral.fraction.is_empty())
        && (rules.repeat || numeral.repeating.is_empty())
}
