//! The scored steps behind one step on magnitudes.
//!
//! A step that turns a negative value back is not scored, since the same solution can be written
//! without it. So for a target of zero or more no value is negative, and a step on magnitudes is
//! just itself. Below zero, it also stands for each step with a negative result.

use super::link::{Direction, Link};
use crate::Binary::{self, Add, Div, Mul, Sub};
use crate::score::{Key, Size, is_whole};

/// Positions among the scores of a weight. Zero counts as positive.
pub(super) const POSITIVE: usize = 0;
pub(super) const NEGATIVE: usize = 1;
/// The most signings of any one step.
pub(super) const MOST_SIGNINGS: usize = 4;

/// One way to put signs on the magnitudes of a step.
#[derive(Clone, Copy)]
pub(super) struct Signing {
    pub op: Binary,
    /// The operands change places.
    pub swapped: bool,
    /// The signs of the step's left magnitude, its right one and its result.
    pub signs: [usize; 3],
}

const fn plain(op: Binary) -> Signing {
    Signing { op, swapped: false, signs: [POSITIVE; 3] }
}

const fn negative(left: usize, op: Binary, right: usize) -> Signing {
    Signing { op, swapped: false, signs: [left, right, NEGATIVE] }
}

const fn swapped(signing: Signing) -> Signing {
    Signing { swapped: true, ..signing }
}

/// a + b, −a + −b, −a − b, −b − a
const OF_SUM: &[Signing] = &[
    plain(Add),
    negative(NEGATIVE, Add, NEGATIVE),
    negative(NEGATIVE, Sub, POSITIVE),
    swapped(negative(POSITIVE, Sub, NEGATIVE)),
];
/// a − b, b − a, −a + b, −a − −b
const OF_DIFFERENCE: &[Signing] = &[
    plain(Sub),
    swapped(negative(POSITIVE, Sub, POSITIVE)),
    negative(NEGATIVE, Add, POSITIVE),
    negative(NEGATIVE, Sub, NEGATIVE),
];
const OF_PRODUCT: &[Signing] =
    &[plain(Mul), negative(NEGATIVE, Mul, POSITIVE), negative(POSITIVE, Mul, NEGATIVE)];
const OF_QUOTIENT: &[Signing] =
    &[plain(Div), negative(NEGATIVE, Div, POSITIVE), negative(POSITIVE, Div, NEGATIVE)];

/// `magnitude` with this sign.
#[inline(always)]
pub(super) fn signed(magnitude: f64, sign: usize) -> f64 {
    if sign == NEGATIVE { -magnitude } else { magnitude }
}

/// What a cost knows of a value under the bound of doubles.
#[inline(always)]
pub(super) fn size_of_value(value: f64) -> Size {
    Size { value, whole: is_whole(value.abs()) }
}

impl Signing {
    /// The signings of a step with `op`, for a weight that scores this many signs.
    #[inline(always)]
    pub fn all(op: Binary, signs: usize) -> &'static [Self] {
        let all = match op {
            Add => OF_SUM,
            Sub => OF_DIFFERENCE,
            Mul => OF_PRODUCT,
            Div => OF_QUOTIENT,
            Binary::Pow => unreachable!("the join serves the four operators"),
        };
        if signs > NEGATIVE { all } else { &all[..signs] }
    }

    /// Puts its operands in their written order, from the step's left, right and result.
    #[inline(always)]
    pub fn written<T>(self, [left, right, result]: [T; 3]) -> [T; 3] {
        if self.swapped { [right, left, result] } else { [left, right, result] }
    }

    /// Left operand, right operand and result, as written.
    #[inline(always)]
    pub fn values(self, link: Link) -> [f64; 3] {
        let magnitudes = link.values();
        self.written(std::array::from_fn(|at| signed(magnitudes[at], self.signs[at])))
    }

    #[inline(always)]
    pub fn key(self, link: Link) -> Key {
        let [a, b, result] = self.values(link);
        Key::binary(self.op, size_of_value(a), size_of_value(b), size_of_value(result))
    }

    /// The signs that it has in the first table, in the second, and in the value found.
    #[inline(always)]
    pub fn by_table(self, link: Link, direction: Direction) -> [usize; 3] {
        let [left, right, result] = self.signs;
        let (x, y) = if link.flipped { (right, left) } else { (left, right) };
        if direction == Direction::Up { [x, y, result] } else { [result, y, x] }
    }

    /// Zero is not negative.
    #[inline(always)]
    pub fn exists(self, link: Link) -> bool {
        self.signs[2] == POSITIVE || link.result > 0.0
    }
}
