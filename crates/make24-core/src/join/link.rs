//! One step on magnitudes, seen from two of its three values.
//!
//! Rational the magnitudes a and b, the third is one of five [`Formula`]s, whichever way the step is
//! read. Going up, a and b are the operands. Going down, a is the result and b one operand.
//!
//! | formula | going up | going down, for the unknown x |
//! | --- | --- | --- |
//! | a + b | a + b | x − b = a |
//! | \|a − b\| | a − b, or b − a | x + b = a, or b − x = a |
//! | a × b | a × b | x ÷ b = a |
//! | a ÷ b | a ÷ b | x × b = a |
//! | b ÷ a | b ÷ a | b ÷ x = a |

use crate::{Binary, Exact, Rules, Steps};

/// Whether the first of two tables is a child, or a context whose other child is sought.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
}

impl Direction {
    /// The direction of the tables that complete a pairing of this one.
    pub fn opposite(self) -> Self {
        if self == Self::Up { Self::Down } else { Self::Up }
    }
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

    pub fn of_exact(value: &Exact) -> Self {
        let (numerator, denominator) = value.small().expect("a value is under the bound");
        Self { numerator: numerator as f64, denominator: denominator as f64 }
    }

    pub fn exact(self) -> Exact {
        Exact::new(self.numerator as i128, self.denominator as i128)
    }

    /// The sum of `count` copies.
    pub fn times(self, count: usize) -> Self {
        Self { numerator: count as f64 * self.numerator, ..self }
    }

    /// The product of `count` copies.
    pub fn power(self, count: usize) -> Self {
        (1..count).fold(self, |power, _| Formula::Times.apply(power, self))
    }

    /// The rounded quotient, which is an exact key.
    #[inline(always)]
    pub fn value(self) -> f64 {
        self.numerator / self.denominator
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

    #[inline(always)]
    pub fn apply(self, a: Fraction, b: Fraction) -> Fraction {
        // The numerators of a and b over a common denominator.
        let (of_a, of_b) = (a.numerator * b.denominator, a.denominator * b.numerator);
        let common = a.denominator * b.denominator;
        let (numerator, denominator) = match self {
            Self::Plus => (of_a + of_b, common),
            Self::Gap => ((of_a - of_b).abs(), common),
            Self::Times => (a.numerator * b.numerator, common),
            Self::Over => (of_a, of_b),
            Self::Under => (of_b, of_a),
        };
        Fraction { numerator, denominator }
    }

    /// The kind of step that it stands for. Only a gap's depends on whether a < b.
    #[inline(always)]
    pub fn kind(self, direction: Direction, rising: bool) -> Kind {
        let (op, flipped) = match (direction, self) {
            (Direction::Up, Self::Plus) => (Binary::Add, false),
            (Direction::Up, Self::Gap) => (Binary::Sub, rising),
            (Direction::Up, Self::Times) => (Binary::Mul, false),
            (Direction::Up, Self::Over) => (Binary::Div, false),
            (Direction::Down, Self::Plus) => (Binary::Sub, false),
            (Direction::Down, Self::Gap) if rising => (Binary::Sub, true),
            (Direction::Down, Self::Gap) => (Binary::Add, false),
            (Direction::Down, Self::Times) => (Binary::Div, false),
            (Direction::Down, Self::Over) => (Binary::Mul, false),
            (_, Self::Under) => (Binary::Div, true),
        };
        Kind { op, flipped }
    }
}

/// A [`Link`] without its values.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub op: Binary,
    pub flipped: bool,
}

impl Kind {
    /// From the values of the first table, of the second, and of a formula.
    #[inline(always)]
    pub fn link(self, direction: Direction, [a, b, found]: [f64; 3]) -> Link {
        let (x, result) = if direction == Direction::Up { (a, found) } else { (found, a) };
        Link { op: self.op, flipped: self.flipped, x, y: b, result }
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
    let link = formula.kind(direction, a < b).link(direction, [a, b, found]);
    if rules.steps == Steps::Positive && link.result == 0.0 {
        return;
    }
    let exists = match (direction, formula) {
        // With a = 0 this is the `x - b` that `Plus` gave.
        (Direction::Down, Formula::Gap) => a >= b || a > 0.0,
        (Direction::Down, Formula::Times | Formula::Under) => b > 0.0,
        _ => true,
    };
    if exists && rules.ops.has(link.op) {
        emit(link);
    }
    // Beside `0 + b` there is `b - 0`.
    let is_equal = (direction, formula) == (Direction::Down, Formula::Gap) && a == b && a > 0.0;
    if is_equal && rules.ops.has(Binary::Sub) {
        emit(Link { op: Binary::Sub, flipped: true, ..link });
    }
}
