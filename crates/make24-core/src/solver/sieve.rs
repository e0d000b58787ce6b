//! Which last steps a search may leave out, because they can add nothing to its answer.

use crate::number::Number;
use crate::{Binary, Card, Fraction, Ops};

/// A step with one operand known, to be solved for the other.
#[derive(Clone, Copy)]
pub(super) struct Equation {
    pub op: Binary,
    /// The known operand is the left one.
    pub known_first: bool,
}

/// With x known: `x+y`, `x-y`, `y-x`, `x*y`, `y/x`, `x/y`, `x^y` and `y^x`. The first solution that a
/// search finds depends on this order, so it never changes.
pub(super) const EQUATIONS: [Equation; 8] = [
    Equation { op: Binary::Add, known_first: true },
    Equation { op: Binary::Sub, known_first: true },
    Equation { op: Binary::Sub, known_first: false },
    Equation { op: Binary::Mul, known_first: true },
    Equation { op: Binary::Div, known_first: false },
    Equation { op: Binary::Div, known_first: true },
    Equation { op: Binary::Pow, known_first: true },
    Equation { op: Binary::Pow, known_first: false },
];

/// A set of [`EQUATIONS`], with a bit for the position of each.
#[derive(Clone, Copy)]
pub(super) struct Equations(pub u8);

impl Equations {
    pub const NONE: Self = Self(0);
    pub const SUMS: Self = Self(0b000_111);
    pub const PRODUCTS: Self = Self(0b111_000);
    pub const POWERS: Self = Self(0b11_000_000);
    pub const ALL: Self = Self(u8::MAX);

    pub fn of(ops: Ops) -> Self {
        let bits = EQUATIONS.iter().rev().map(|equation| u8::from(ops.has(equation.op)));
        Self(bits.fold(0, |all, bit| all << 1 | bit))
    }

    /// Each equation, in order.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Equation> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let at = left.trailing_zeros() as usize;
            left &= left.wrapping_sub(1);
            EQUATIONS.get(at).copied()
        })
    }
}

/// Which values to try for the free operand of an annihilator, such as the y of `0*y`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FreeValues {
    Every,
    /// Enough to find one if there is one.
    Some,
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Sieve {
    pub free: FreeValues,
    /// These kinds of equation leave out `(a+b)+y` for two cards a and b, since `a+(b+y)` is met
    /// anyway.
    pub regrouped: Equations,
    /// No step may turn a negative operand into a result of zero or more, unless it is an exponent.
    pub avoids_negatives: bool,
    /// The position of the only split to try.
    pub split: Option<u16>,
}

impl From<FreeValues> for Sieve {
    fn from(free: FreeValues) -> Self {
        Self { free, regrouped: Equations::NONE, avoids_negatives: false, split: None }
    }
}

/// For each value of two cards, the kind of step that could always be regrouped with it: sums if
/// the value is only ever their sum or difference, and products if only their product or quotient.
/// A 0 or a 1 would be dropped from its chain, so a value that has one has no kind.
pub(super) fn sole_chains<'v, N: Number>(
    pair: [Fraction; 2],
    values: impl Iterator<Item = &'v N>,
) -> Vec<Equations> {
    let [Some(low @ 1..), Some(1..)] = pair.map(Card::natural) else { return Vec::new() };
    let [a, b] = pair.map(N::given);
    let sums = [a.add(&b), b.sub(&a)];
    let products = [a.mul(&b), a.div(&b), b.div(&a)];
    let kind = |value: &N| match (sums.contains(value), products.contains(value)) {
        (true, false) => Equations::SUMS,
        (false, true) if low > 1 && value.to_i64() != Some(1) => Equations::PRODUCTS,
        _ => Equations::NONE,
    };
    values.map(kind).collect()
}
