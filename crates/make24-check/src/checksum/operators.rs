//! One step of a game, on weighted values: forwards, undone, or on any value of many.

use std::iter::Sum;

use super::Residue;
use super::cuts::Side;
use super::further::Further;
use super::table::{Entry, Table};
use super::value::Value;
use crate::{Binary, Rules};

/// A weight for each kind of x that some step takes whatever its value. It is the weight either of
/// the expressions of that kind, or of the steps that take them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Kinds {
    /// For `0*x` and `1^x`.
    pub all: Residue,
    /// For `0/x` and `x^0`.
    pub not_zero: Residue,
    /// For `0^x`.
    pub positive: Residue,
    /// These two are for `(-1)^x`.
    pub even: Residue,
    pub odd: Residue,
}

impl Kinds {
    pub fn dot(self, other: Self) -> Residue {
        self.all * other.all
            + self.not_zero * other.not_zero
            + self.positive * other.positive
            + self.even * other.even
            + self.odd * other.odd
    }
}

impl Sum for Kinds {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), |a, b| Self {
            all: a.all + b.all,
            not_zero: a.not_zero + b.not_zero,
            positive: a.positive + b.positive,
            even: a.even + b.even,
            odd: a.odd + b.odd,
        })
    }
}

/// Which way a step is taken.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    /// From operands to a result.
    Up,
    Down,
}

/// The steps that a game has.
pub(super) struct Operators<'a, V> {
    pub rules: &'a Rules,
    add: bool,
    sub: bool,
    mul: bool,
    div: bool,
    /// The further steps, if `pow` is one of them.
    pow: Option<&'a dyn Further<V>>,
    pub further: Option<&'a dyn Further<V>>,
}

fn when(is_there: bool, weight: Residue) -> Residue {
    if is_there { weight } else { Residue::ZERO }
}

/// The weight of a step that commutes, over the sides that its operand takes.
fn commuting(side: Side, once: Residue) -> Residue {
    if side == Side::Either { once + once } else { once }
}

impl<'a, V: Value> Operators<'a, V> {
    pub fn of(rules: &'a Rules, further: Option<&'a dyn Further<V>>) -> Self {
        let [add, sub, mul, div, pow] =
            [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div, Binary::Pow]
                .map(|op| rules.binary.contains(&op));
        Self { rules, add, sub, mul, div, pow: further.filter(|_| pow), further }
    }

    /// Emits the value of each step with `a` on this side and `b` on the other, and its weight.
    #[inline]
    pub fn up(&self, a: &Entry<V>, b: &Entry<V>, side: Side, mut emit: impl FnMut(V, Residue)) {
        let once = a.weight * b.weight;
        let mut step = |value: Option<V>, weight| {
            if let Some(value) = value.filter(|value| value.is_allowed(self.rules)) {
                emit(value, weight);
            }
        };
        if self.add {
            step(Some(a.value.plus(&b.value)), commuting(side, once));
        }
        if self.mul {
            step(Some(a.value.times(&b.value)), commuting(side, once));
        }
        let mut in_order = |left: &Entry<V>, right: &Entry<V>| {
            if self.sub {
                step(Some(left.value.minus(&right.value)), once);
            }
            if self.div {
                step(left.value.over(&right.as_divisor), once);
            }
            if let Some(pow) = self.pow {
                step(pow.power(&left.value, &right.value), once);
            }
        };
        if side.is_left() {
            in_order(a, b);
        }
        if side.is_right() {
            in_order(b, a);
        }
    }

    /// Emits each x that makes `result` with `known` on this side, and its weight. It leaves out the
    /// [steps that take many x](Self::absorbing).
    #[inline]
    pub fn down(
        &self,
        result: &Entry<V>,
        known: &Entry<V>,
        side: Side,
        mut emit: impl FnMut(V, Residue),
    ) {
        if !result.value.is_allowed(self.rules) {
            return;
        }
        let once = result.weight * known.weight;
        if self.add {
            emit(result.value.minus(&known.value), commuting(side, once));
        }
        if self.sub && side.is_left() {
            emit(known.value.minus(&result.value), once);
        }
        if self.sub && side.is_right() {
            emit(result.value.plus(&known.value), once);
        }
        if known.value == V::whole(0) {
            return;
        }
        if self.mul
            && let Some(x) = result.value.over(&known.as_divisor)
        {
            emit(x, commuting(side, once));
        }
        if self.div
            && side.is_left()
            && let Some(x) = known.value.over(&result.as_divisor)
        {
            emit(x, once);
        }
        if self.div && side.is_right() {
            emit(result.value.times(&known.value), once);
        }
        let Some(pow) = self.pow else { return };
        if side.is_left()
            && ![V::whole(1), V::whole(-1)].contains(&known.value)
            && let Some(x) = pow.exponent(&known.value, &result.value)
        {
            emit(x, once);
        }
        if side.is_right() {
            pow.bases(&known.value, &result.value).into_iter().for_each(|x| emit(x, once));
        }
    }

    /// Emits the other end of each chain of unary operators from `value`, the empty one included.
    #[inline]
    pub fn chains(&self, direction: Direction, value: V, emit: &mut dyn FnMut(V)) {
        self.chains_within(self.rules.depth(), direction, value, emit);
    }

    fn chains_within(&self, room: u32, direction: Direction, value: V, emit: &mut dyn FnMut(V)) {
        if let Some(further) = self.further.filter(|_| room > 0) {
            let extend = &mut |next| self.chains_within(room - 1, direction, next, emit);
            match direction {
                Direction::Up => further.results(&value, extend),
                Direction::Down => further.operands(&value, extend),
            }
        }
        emit(value);
    }

    /// The weight of the steps that make one of `results` from one of `known` on this side, and any
    /// x of some kind.
    pub fn absorbing(&self, results: &Table<V>, known: &Table<V>, side: Side) -> Kinds {
        let weight = |result: i64, operand: i64| {
            let find = |table: &Table<V>, value| table.find(&V::whole(value)).unwrap_or_default();
            let is_allowed = V::whole(result).is_allowed(self.rules);
            when(is_allowed, find(results, result) * find(known, operand))
        };
        let is_base = self.pow.is_some() && side.is_left();
        let is_exponent = self.pow.is_some() && side.is_right();
        Kinds {
            all: when(self.mul, commuting(side, weight(0, 0))) + when(is_base, weight(1, 1)),
            not_zero: when(self.div && side.is_left(), weight(0, 0))
                + when(is_exponent, weight(1, 0)),
            positive: when(is_base, weight(0, 0)),
            even: when(is_base, weight(1, -1)),
            odd: when(is_base, weight(-1, -1)),
        }
    }

    /// Adds expressions of this value, and those with unary operators upon them.
    pub fn add_to(&self, kinds: &mut Kinds, bare: V, weight: Residue) {
        self.chains(Direction::Up, bare, &mut |value| {
            kinds.all += weight;
            kinds.not_zero += when(value != V::whole(0), weight);
            if let Some(exponent) = self.pow.map(|pow| pow.as_exponent(&value)) {
                kinds.positive += when(exponent.is_positive, weight);
                kinds.even += when(exponent.is_even == Some(true), weight);
                kinds.odd += when(exponent.is_even == Some(false), weight);
            }
        });
    }

    /// Where only a division by zero fails, the weight of every `a op b`, in that order.
    pub fn all_steps(&self, a: Kinds, b: Kinds) -> Residue {
        let with_any = [self.add, self.sub, self.mul].map(|is_there| when(is_there, b.all));
        a.all * (with_any.into_iter().sum::<Residue>() + when(self.div, b.not_zero))
    }
}
