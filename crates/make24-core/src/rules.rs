//! The rules of a game: operators, what a step may give, and which cards must be used.

use crate::number::{Exact, Number};

/// An operator that a game may allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Sqrt,
    Factorial,
    Primorial,
    Concat,
    Decimal,
    Repeat,
}

impl Op {
    /// Every operator, with its name on the command line.
    pub const NAMED: [(&str, Self); 11] = [
        ("add", Self::Add),
        ("sub", Self::Sub),
        ("mul", Self::Mul),
        ("div", Self::Div),
        ("pow", Self::Pow),
        ("sqrt", Self::Sqrt),
        ("factorial", Self::Factorial),
        ("primorial", Self::Primorial),
        ("concat", Self::Concat),
        ("decimal", Self::Decimal),
        ("repeat", Self::Repeat),
    ];
    pub(crate) const BASIC: [Self; 4] = [Self::Add, Self::Sub, Self::Mul, Self::Div];
    pub(crate) const UNARY: [Self; 3] = [Self::Sqrt, Self::Factorial, Self::Primorial];

    pub(crate) fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul)
    }
}

/// A set of operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ops(u16);

impl Ops {
    /// `+ - * /`
    pub const BASIC: Self = Self(0b1111);

    /// Whether `op` is in the set.
    pub fn has(self, op: Op) -> bool {
        self.0 >> op as u16 & 1 == 1
    }

    /// Whether any operator is not one of the four.
    pub fn has_extra(self) -> bool {
        self != self.basic()
    }

    /// The operators that take one operand.
    pub fn unary(self) -> impl Iterator<Item = Op> {
        Op::UNARY.into_iter().filter(move |&op| self.has(op))
    }

    pub(crate) fn basic(self) -> Self {
        Self(self.0 & Self::BASIC.0)
    }
}

impl FromIterator<Op> for Ops {
    fn from_iter<I: IntoIterator<Item = Op>>(ops: I) -> Self {
        Self(ops.into_iter().fold(0, |bits, op| bits | 1 << op as u16))
    }
}

/// What the result of each step may be. A card is not a step.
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

impl Steps {
    /// Every kind, with its name on the command line.
    pub const NAMED: [(&str, Self); 4] = [
        ("any", Self::Any),
        ("integer", Self::Integer),
        ("natural", Self::Natural),
        ("positive", Self::Positive),
    ];

    pub(crate) fn allow_negatives(self) -> bool {
        matches!(self, Self::Any | Self::Integer)
    }
}

/// How cards may be combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    /// The operators.
    pub ops: Ops,
    /// What each step may give.
    pub steps: Steps,
    /// Every card must be used, not just a selection.
    pub use_all: bool,
    /// The most unary operators on one node.
    pub unary_depth: u8,
    /// The most bits in the numerator or denominator of a step's result. It applies only when
    /// there is an operator beyond the four.
    pub max_bits: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self { ops: Ops::BASIC, steps: Steps::Any, use_all: true, unary_depth: 1, max_bits: 128 }
    }
}

impl Rules {
    /// The limit on values, in games that have one.
    pub fn bit_limit(&self) -> Option<u32> {
        self.ops.has_extra().then_some(self.max_bits)
    }

    /// `unary_depth`, or 0 when there is no unary operator.
    pub(crate) fn unary_room(&self) -> u8 {
        if self.ops.unary().next().is_some() { self.unary_depth } else { 0 }
    }

    /// Whether every solution for a target of zero or more can be written with no negative step.
    /// `2^(1-2)` cannot, and nor can `5-(1-3)` when there is no addition.
    pub(crate) fn negatives_avoidable(&self) -> bool {
        !self.ops.has(Op::Pow) && (self.ops.has(Op::Add) || !self.ops.has(Op::Sub))
    }

    /// Whether some solution for `target` may need a negative step.
    pub(crate) fn needs_negatives(&self, target: i64) -> bool {
        self.steps.allow_negatives() && (target < 0 || !self.negatives_avoidable())
    }

    #[inline]
    pub(crate) fn allows<N: Number>(&self, result: &N) -> bool {
        let kind = match self.steps {
            Steps::Any => true,
            Steps::Integer => result.is_whole(),
            Steps::Natural => result.is_whole() && !result.is_negative(),
            Steps::Positive => result.is_whole() && !result.is_negative() && !result.is_zero(),
        };
        kind && (!self.ops.has_extra() || result.fits(self.max_bits))
    }

    /// The result of a step, if it has one that the rules allow.
    #[inline]
    pub(crate) fn binary<N: Number>(&self, op: Op, a: &N, b: &N) -> Option<N> {
        let result = match op {
            Op::Add => a.add(b),
            Op::Sub => a.sub(b),
            Op::Mul => a.mul(b),
            Op::Div if b.is_zero() => return None,
            Op::Div => a.div(b),
            _ => N::from_exact(a.to_exact().pow(&b.to_exact(), self.max_bits)?),
        };
        self.allows(&result).then_some(result)
    }

    pub(crate) fn unary<N: Number>(&self, op: Op, operand: &N) -> Option<N> {
        let operand = operand.to_exact();
        let result = match op {
            Op::Sqrt => operand.pow(&Exact::new(1, 2), self.max_bits)?,
            _ => operand.running_product(op, self.max_bits)?,
        };
        self.allows(&result).then(|| N::from_exact(result))
    }
}
