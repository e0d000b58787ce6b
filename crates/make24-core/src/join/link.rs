//! One step on magnitudes, seen from two of its three values.
//!
//! Given the magnitudes a and b, the third is one of five [`Formula`]s, whichever way the step is
//! read. Going up, a and b are the operands. Going down, a is the result and b one operand.
//!
//! | formula | going up | going down, for the unknown x |
//! | --- | --- | --- |
//! | a + b | a + b | x − b = a |
//! | \|a − b\| | a − b, or b − a | x + b = a, or b − x = a |
//! | a × b | a × b | x ÷ b = a |
//! | a ÷ b | a ÷ b | x × b = a |
//! | b ÷ a | b ÷ a | b ÷ x = a |

use crate::cost::{Key, Size};
use crate::{Binary, Rules, Steps};

/// Whether the first of two tables is a child, or a context whose other child is sought.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
}

/// Unreduced, and exact under the bound of [`fast`](crate::number).
#[derive(Clone, Copy)]
pub(super) struct Fraction {
    pub numerator: f64,
    pub denominator: f64,
}

impl Fraction {
    #[inline(always)]
    pub fn whole(value: f64) -> Self {
        Self { numerator: value, denominator: 1.0 }
    }

    /// The rounded quotient, which is an exact key.
    #[inline(always)]
    pub fn value(self) -> f64 {
        self.numerator / self.denominator
    }
}

/// The four products of a pair (a₀, a₁) with a pair (b₀, b₁). Every formula on two fractions is
/// made of them, and so is every rule for two pairs of counts. `T` is one number, or a row of them.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Products<T = f64> {
    /// a₀·b₁
    pub first_by_second: T,
    /// a₁·b₀
    pub second_by_first: T,
    /// a₀·b₀
    pub firsts: T,
    /// a₁·b₁
    pub seconds: T,
}

impl Products {
    #[inline(always)]
    pub fn of(a: Fraction, b: Fraction) -> Self {
        Self {
            first_by_second: a.numerator * b.denominator,
            second_by_first: a.denominator * b.numerator,
            firsts: a.numerator * b.numerator,
            seconds: a.denominator * b.denominator,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Formula {
    /// a + b
    Plus,
    /// |a − b|
    Gap,
    /// a × b
    Times,
    /// a ÷ b
    Over,
    /// b ÷ a
    Under,
}

impl Formula {
    pub const ALL: [Self; 5] = [Self::Plus, Self::Gap, Self::Times, Self::Over, Self::Under];

    /// From the products of two fractions.
    #[inline(always)]
    pub fn apply(self, products: Products) -> Fraction {
        // a and b, over a common denominator.
        let Products { first_by_second: a, second_by_first: b, seconds: common, .. } = products;
        let (numerator, denominator) = match self {
            Self::Plus => (a + b, common),
            Self::Gap => ((a - b).abs(), common),
            Self::Times => (products.firsts, common),
            Self::Over => (a, b),
            Self::Under => (b, a),
        };
        Fraction { numerator, denominator }
    }
}

/// One step `x op y = result`, or `y op x = result` when `flipped`. The second table gives y.
/// Going up the first gives x; going down it gives the result.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub op: Binary,
    pub flipped: bool,
    pub x: f64,
    pub y: f64,
    pub result: f64,
}

impl Link {
    /// Left operand, right operand and result.
    #[inline(always)]
    pub fn values(self) -> [f64; 3] {
        if self.flipped { [self.y, self.x, self.result] } else { [self.x, self.y, self.result] }
    }

    /// The share of a step in a pass that meets each pair of children `twice`.
    ///
    /// Going down, the children then change places, and `x - y` and `x / y` come again as `y - x`
    /// and `y / x`. Giving one the whole share spares computing the other. That fails for a
    /// result of zero, where `0 / x` has no value to look up.
    #[inline(always)]
    pub fn share(self, direction: Direction, twice: bool) -> f64 {
        match twice {
            false => 1.0,
            true if direction == Direction::Up || self.op.commutes() || self.result == 0.0 => 0.5,
            true => self.flipped.into(),
        }
    }

    #[inline(always)]
    pub fn key(self) -> Key {
        let [a, b, result] = self.values().map(|value| Size { value, whole: is_whole(value) });
        Key::binary(self.op, a, b, result)
    }
}

#[inline(always)]
pub(super) fn is_whole(value: f64) -> bool {
    value as i64 as f64 == value
}

/// Emits the steps that link `a` and `b` with `found`, the finite value of `formula`.
/// `0*x` and `0/x`, which take any x, are left to the caller when going down.
#[inline(always)]
pub(super) fn links(
    rules: &Rules,
    direction: Direction,
    formula: Formula,
    [a, b, found]: [f64; 3],
    mut emit: impl FnMut(Link),
) {
    let (x, result) = if direction == Direction::Up { (a, found) } else { (found, a) };
    if rules.steps == Steps::Positive && result == 0.0 {
        return;
    }
    let (op, flipped, exists) = match (direction, formula) {
        (Direction::Up, Formula::Plus) => (Binary::Add, false, true),
        (Direction::Up, Formula::Gap) => (Binary::Sub, a < b, true),
        (Direction::Up, Formula::Times) => (Binary::Mul, false, true),
        (Direction::Up, Formula::Over) => (Binary::Div, false, true),
        (Direction::Up, Formula::Under) => (Binary::Div, true, true),
        (Direction::Down, Formula::Plus) => (Binary::Sub, false, true),
        (Direction::Down, Formula::Gap) if a >= b => (Binary::Add, false, true),
        // With a = 0 this is the `x - b` that `Plus` gave.
        (Direction::Down, Formula::Gap) => (Binary::Sub, true, a > 0.0),
        (Direction::Down, Formula::Times) => (Binary::Div, false, b > 0.0),
        (Direction::Down, Formula::Over) => (Binary::Mul, false, true),
        (Direction::Down, Formula::Under) => (Binary::Div, true, b > 0.0),
    };
    // Every game of the join has both of these, so the test folds away for two formulas.
    let is_additive = op == Binary::Add || op == Binary::Sub;
    if exists && (is_additive || rules.ops.has(op)) {
        emit(Link { op, flipped, x, y: b, result });
    }
    // Beside `0 + b` there is `b - 0`.
    if (direction, formula) == (Direction::Down, Formula::Gap) && a == b && a > 0.0 {
        emit(Link { op: Binary::Sub, flipped: true, x, y: b, result });
    }
}
