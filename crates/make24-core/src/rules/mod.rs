//! The rules of a game: operators, what a step may give, and which cards must be used.

mod annihilator;
mod numeral;
mod operator;
mod unaries;

use strum::{IntoStaticStr, VariantArray};

pub(crate) use self::annihilator::{Annihilator, LeastCards};
pub use self::numeral::Numeral;
pub use self::operator::{Binary, Notation, Op, Ops, Unary};
pub(crate) use self::operator::{NUMERAL_NUMBER, Spelling};
pub(crate) use self::unaries::Unaries;
use crate::number::{EXACT_BITS, Number};
use crate::{HandSpace, MAX_BITS, Order, Rational};

/// The limit on values in a game with an operator beyond the four, unless it sets another.
const DEFAULT_BITS: u32 = 128;

/// What the result of each step may be. A card is not a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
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
    /// Whether a step may give a value below zero.
    pub fn allow_negatives(self) -> bool {
        matches!(self, Self::Any | Self::Integer)
    }
}

/// How cards may be combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub ops: Ops,
    pub steps: Steps,
    /// Every card must be used, not just a selection.
    pub use_all: bool,
    /// Whether the cards may be rearranged.
    pub order: Order,
    /// The most unary operators on one node.
    pub unary_depth: u8,
    /// The most bits in the numerator or denominator of a step's result, if that has been set. See
    /// [`bit_limit`](Self::bit_limit) for the limit that holds.
    pub max_bits: Option<u32>,
    /// The largest size of a step's result, from 1 to `i64::MAX`.
    pub max_value: Option<i64>,
}

impl Default for Rules {
    fn default() -> Self {
        Self::CLASSIC
    }
}

impl Rules {
    /// The rules of the 24 game.
    pub const CLASSIC: Self = Self {
        ops: Ops::BASIC,
        steps: Steps::Any,
        use_all: true,
        order: Order::Any,
        unary_depth: 1,
        max_bits: None,
        max_value: None,
    };

    /// What a hand is, under these rules.
    #[inline]
    pub fn space(&self) -> &'static dyn HandSpace {
        self.order.space()
    }

    /// These rules with no operator beyond the four, and so with no limit on the width of values.
    pub(crate) fn basic(self) -> Self {
        Self { ops: self.ops.basic(), max_bits: None, ..self }
    }

    /// Whether any step is forbidden for the size or the width of its result.
    #[inline]
    pub(crate) fn limits_values(&self) -> bool {
        self.max_value.is_some() || self.bit_limit().is_some()
    }

    /// The limit on the width of values, in games that have one.
    #[inline]
    pub fn bit_limit(&self) -> Option<u32> {
        self.max_bits.or(self.ops.has_extra().then_some(DEFAULT_BITS))
    }

    /// The width at which powers and running products stop being computed.
    #[inline]
    pub(crate) fn growth_limit(&self) -> u32 {
        self.bit_limit().unwrap_or(MAX_BITS)
    }

    /// The same rules without one operator. The limit on values stays, even if `op` brought it.
    #[must_use]
    pub fn without(self, op: Op) -> Self {
        let ops = self.ops.iter().filter(|&other| other != op).collect();
        Self { ops, max_bits: self.bit_limit(), ..self }
    }

    /// Whether nothing but `steps` limits the values of the four operators, and there are no others,
    /// and the order is free. The bitsets and the regrouping of forms apply no other rule,
    /// so they ask this first.
    pub(crate) fn is_plain(&self) -> bool {
        // Every field is named, so that a new rule has to be considered here.
        let Self { ops, steps: _, use_all: _, order, unary_depth: _, max_bits, max_value } = self;
        !ops.has_extra() && max_bits.is_none() && max_value.is_none() && !order.is_fixed()
    }

    /// Whether a step is allowed or not by the kind of its result alone, and is one of the four
    /// operators in any order. The join can then work on magnitudes, in doubles.
    pub(crate) fn suits_magnitudes(&self) -> bool {
        let ops = Ops { notation: Default::default(), ..self.ops };
        let max_bits = self.max_bits.filter(|&bits| bits < EXACT_BITS);
        Self { ops, max_bits, ..*self }.is_plain()
    }

    /// `unary_depth`, or 0 when there is no unary operator.
    #[inline]
    pub(crate) fn unary_room(&self) -> u8 {
        if self.ops.unary.is_empty() { 0 } else { self.unary_depth }
    }

    /// Whether every solution for a target of zero or more can be written with no negative step.
    /// `2^(1-2)` cannot, nor `5-(1-3)` when there is no addition, nor `1-2+5` in a fixed order.
    pub(crate) fn negatives_avoidable(&self) -> bool {
        !self.ops.has(Binary::Pow)
            && !self.order.is_fixed()
            && !self.ops.unary.iter().any(Unary::takes_negatives)
            && (self.ops.has(Binary::Add) || !self.ops.has(Binary::Sub))
    }

    /// Whether some solution for `target` may need a negative step.
    pub(crate) fn needs_negatives(&self, target: impl Rational) -> bool {
        self.steps.allow_negatives() && (*target.value().numer() < 0 || !self.negatives_avoidable())
    }

    #[inline(always)]
    pub(crate) fn allows<N: Number>(&self, result: &N) -> bool {
        let kind = match self.steps {
            Steps::Any => true,
            Steps::Integer => result.is_whole(),
            Steps::Natural => result.is_whole() && !result.is_negative(),
            Steps::Positive => result.is_whole() && !result.is_negative() && !result.is_zero(),
        };
        kind && self.bit_limit().is_none_or(|bits| result.fits(bits))
            && self.max_value.is_none_or(|most| result.is_within(most))
    }

    /// The result of a step, if it has one that the rules allow.
    #[inline]
    pub(crate) fn binary<N: Number>(&self, op: Binary, a: &N, b: &N) -> Option<N> {
        op.apply(a, b, self.growth_limit()).filter(|result| self.allows(result))
    }

    /// The result of a unary step, if it has one that the rules allow.
    pub(crate) fn unary<N: Number>(&self, op: Unary, operand: &N) -> Option<N> {
        let result = op.apply(&operand.to_exact(), self.growth_limit())?;
        self.allows(&result).then(|| N::from_exact(result))
    }
}
