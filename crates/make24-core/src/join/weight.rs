//! The recurrence of the join, on magnitudes.
//!
//! A value and its negative meet the same partners, so tables keep only |value|, which leaves a
//! fifth of the candidates. Each magnitude carries `sum`, its expressions of either sign, and
//! `excess`, the positive ones less the negative ones. Of the four ways to join two signed values
//! with + or - in either order, two give the sum of the magnitudes and two their difference:
//!
//! | step on magnitudes | sum | excess |
//! | --- | --- | --- |
//! | a + b | 2·sa·sb | ea·sb + sa·eb |
//! | a − b, a ≥ b | 2·sa·sb | ea·sb − sa·eb |
//! | a × b | 2·sa·sb | 2·ea·eb |
//! | a ÷ b | sa·sb | ea·eb |
//!
//! A context's weight is a linear form on these, so going down uses the transposed table. Zero
//! needs no sign: x + 0 and x − 0 have the same magnitude, and its excess cancels between them.
//! The scores take in only steps that are not negative, which are the steps on magnitudes.

use crate::cost::{Key, Size};
use crate::outcome::Tally;
use crate::{Op, Rules, Steps};

pub(super) const SUM: usize = 0;
pub(super) const EXCESS: usize = 1;
pub(super) const EASE: usize = 2;
pub(super) const BEST: usize = 3;

/// Lanes of a weight with counts alone, and with scores too.
pub(super) const COUNTED: usize = 2;
pub(super) const SCORED: usize = 4;

/// Whole numbers under 2^53 and their halves, `EASE` aside, so every lane is exact in a double.
#[derive(Clone, Copy)]
pub(super) struct Weight<const L: usize>(pub [f64; L]);

/// Whether the first of two tables is a child, or a context whose other child is sought.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
}

/// The five magnitudes that one step links with a and b. They are the same in both directions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Formula {
    Plus,
    Gap,
    Times,
    Over,
    Under,
}

impl Formula {
    pub const ALL: [Self; 5] = [Self::Plus, Self::Gap, Self::Times, Self::Over, Self::Under];

    /// Numerator and denominator, from the [`products`] of a and b.
    #[inline(always)]
    pub fn fraction(self, [p, q, numerators, denominators]: [f64; 4]) -> (f64, f64) {
        match self {
            Self::Plus => (p + q, denominators),
            Self::Gap => ((p - q).abs(), denominators),
            Self::Times => (numerators, denominators),
            Self::Over => (p, q),
            Self::Under => (q, p),
        }
    }
}

/// Of two fractions: the two cross products, then the numerators' and the denominators'.
#[inline(always)]
pub(super) fn products((an, ad): (f64, f64), (bn, bd): (f64, f64)) -> [f64; 4] {
    [an * bd, bn * ad, an * bn, ad * bd]
}

/// One step `x op y = result`, or `y op x = result` when `flipped`. The second table gives y.
/// Going up the first gives x; going down it gives the result.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub op: Op,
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
        (Direction::Up, Formula::Plus) => (Op::Add, false, true),
        (Direction::Up, Formula::Gap) => (Op::Sub, a < b, true),
        (Direction::Up, Formula::Times) => (Op::Mul, false, true),
        (Direction::Up, Formula::Over) => (Op::Div, false, true),
        (Direction::Up, Formula::Under) => (Op::Div, true, true),
        (Direction::Down, Formula::Plus) => (Op::Sub, false, true),
        (Direction::Down, Formula::Gap) if a >= b => (Op::Add, false, true),
        (Direction::Down, Formula::Gap) => (Op::Sub, true, a > 0.0),
        (Direction::Down, Formula::Times) => (Op::Div, false, b > 0.0),
        (Direction::Down, Formula::Over) => (Op::Mul, false, true),
        (Direction::Down, Formula::Under) => (Op::Div, true, b > 0.0),
    };
    if exists && (op < Op::Mul || rules.ops.has(op)) {
        emit(Link { op, flipped, x, y: b, result });
    }
    // Beside `0 + b` there is `b - 0`.
    if (direction, formula) == (Direction::Down, Formula::Gap) && a == b && a > 0.0 {
        emit(Link { op: Op::Sub, flipped: true, x, y: b, result });
    }
}

impl<const L: usize> Weight<L> {
    pub const NONE: Self = Self::new([0.0, 0.0, 0.0, f64::INFINITY]);

    #[inline(always)]
    pub const fn new(lanes: [f64; SCORED]) -> Self {
        Self(*lanes.first_chunk().expect("no weight has more lanes than a scored one"))
    }

    #[inline(always)]
    pub fn lanes(self) -> [f64; SCORED] {
        std::array::from_fn(|lane| self.0.get(lane).copied().unwrap_or(0.0))
    }

    pub fn card(rules: &Rules) -> Self {
        Self::new([1.0, rules.steps.allow_negatives().into(), 1.0, 0.0])
    }

    /// The context with no cards, which counts each expression for `target` twice.
    pub fn root(rules: &Rules, target: i64) -> Self {
        let sign = if rules.steps.allow_negatives() { target.signum() as f64 } else { 0.0 };
        Self::new([2.0 - sign.abs(), sign, 1.0, 0.0])
    }

    /// Some expressions whose value is zero.
    pub fn of_zeros(tally: Tally) -> Self {
        let best = if tally.best == u64::MAX { f64::INFINITY } else { tally.best as f64 };
        Self::new([tally.count as f64, 0.0, tally.ease, best])
    }

    #[inline(always)]
    pub fn include(&mut self, other: Self) {
        for lane in 0..L {
            self.0[lane] = merge(lane, self.0[lane], other.0[lane]);
        }
    }

    /// A context that needs zero beside a child that is zero, before the step that takes any x.
    pub fn beside_zero(self, zero: Self, share: f64) -> Self {
        let (a, b) = (self.lanes(), zero.lanes());
        Self::new([share * a[SUM] * b[SUM], 0.0, share * a[EASE] * b[EASE], a[BEST] + b[BEST]])
    }

    /// The weight across one step. `share` is a half where each pair is met twice.
    #[inline(always)]
    pub fn across(
        self,
        second: Self,
        link: Link,
        direction: Direction,
        rules: &Rules,
        share: f64,
    ) -> Self {
        let ([sa, ea, ease_a, best_a], [sb, eb, ease_b, best_b]) = (self.lanes(), second.lanes());
        // The orders in which the step can be written with no negative result.
        let plain = if link.op.commutes() || (link.op == Op::Sub && link.result == 0.0) {
            2.0
        } else {
            1.0
        };
        let orders = if link.op == Op::Sub && rules.steps.allow_negatives() { 2.0 } else { plain };
        let both = orders * sa * sb;
        let (sum, excess) = match (link.op, direction) {
            (Op::Mul | Op::Div, _) => (both, orders * ea * eb),
            (op, direction) => {
                let x_sign = if op == Op::Sub && link.flipped { -1.0 } else { 1.0 };
                let y_sign = if op == Op::Sub && !link.flipped { -1.0 } else { 1.0 };
                match direction {
                    Direction::Up => (both, x_sign * ea * sb + y_sign * sa * eb),
                    Direction::Down => (both + y_sign * ea * eb, x_sign * ea * sb),
                }
            }
        };
        if L == COUNTED {
            return Self::new([share * sum, share * excess, 0.0, 0.0]);
        }
        let key = link.key();
        let ease = share * plain * ease_a * ease_b * key.ease();
        Self::new([share * sum, share * excess, ease, best_a + best_b + key.0 as i64 as f64])
    }
}

/// [`Weight::across`] for one formula and two unequal values above zero, as coefficients. The
/// counts are bilinear in the two weights, so the kernel can weigh a whole batch as vectors.
#[derive(Clone, Copy)]
pub(super) struct Bilinear {
    /// Whether the formula leads to any step that has a share.
    pub exists: bool,
    /// By whether the first value is the greater, then the lane, then the product of weights.
    coefficients: [[[f64; 4]; COUNTED]; 2],
}

impl Bilinear {
    pub fn of(rules: &Rules, direction: Direction, twice: bool, formula: Formula) -> Self {
        let (sum, excess) = (Weight::<COUNTED>([1.0, 0.0]), Weight([0.0, 1.0]));
        let in_order_of_products = [(sum, excess), (excess, sum), (sum, sum), (excess, excess)];
        let coefficients = [(2.0, 3.0), (3.0, 2.0)].map(|(a, b)| {
            let (numerator, denominator) = formula.fraction(products((a, 1.0), (b, 1.0)));
            let mut found = [[0.0; 4]; COUNTED];
            links(rules, direction, formula, [a, b, numerator / denominator], |link| {
                for (product, (first, second)) in in_order_of_products.into_iter().enumerate() {
                    let weight =
                        first.across(second, link, direction, rules, link.share(direction, twice));
                    [found[SUM][product], found[EXCESS][product]] = weight.0;
                }
            });
            found
        });
        Self { exists: coefficients != [[[0.0; 4]; COUNTED]; 2], coefficients }
    }

    /// The sum and the excess, from the [`products`] of the two pairs (sum, excess).
    #[inline(always)]
    pub fn apply(&self, falling: bool, products: [f64; 4]) -> [f64; COUNTED] {
        let [rising, fall] = self.coefficients;
        let term = |lane: usize, k: usize| {
            products[k] * if falling { fall[lane][k] } else { rising[lane][k] }
        };
        // No step makes a sum out of one sum and one excess, or an excess out of two sums.
        [term(SUM, 2) + term(SUM, 3), term(EXCESS, 0) + term(EXCESS, 1) + term(EXCESS, 3)]
    }
}

/// The semiring's addition in one lane.
#[inline(always)]
pub(super) fn merge(lane: usize, a: f64, b: f64) -> f64 {
    match lane {
        BEST if a < b => a,
        BEST => b,
        _ => a + b,
    }
}
