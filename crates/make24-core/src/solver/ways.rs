//! The same recurrence downwards: the last steps that could give one value.
//!
//! For each value of the smaller side, one operator leaves one value for the larger side, so that
//! side needs no table of its own. The exceptions are the steps that accept any operand: `0*y`,
//! `0/y`, `y^0`, and powers of 0 and ±1.

use std::ops::ControlFlow::{self, Continue};

use super::memo::{Memoised, Table, Values};
use super::search::{Node, Search};
use super::shape::Part;
use crate::number::{Exact, Number};
use crate::{Numeral, Op, Steps};

/// The steps that are solved for y given x, each with whether x is its first operand.
const SOLVED: [(Op, bool); 6] = [
    (Op::Add, true),
    (Op::Sub, true),
    (Op::Sub, false),
    (Op::Mul, true),
    (Op::Div, false),
    (Op::Div, true),
];

/// A bit for each of those steps that adds or subtracts, and for each that multiplies or divides.
pub(super) const SUMS: u8 = 0b000_111;
pub(super) const PRODUCTS: u8 = 0b111_000;

/// A value asked of some cards.
pub(super) struct Operand<'a, N> {
    pub node: Node,
    pub value: &'a N,
    /// Where a table lists it. Without this, the cards may well not make the value.
    pub entry: Option<(&'a Table<N>, usize)>,
}

pub(super) enum Way<'a, N> {
    Card(u64),
    Numeral(&'a Numeral),
    Unary(Op, Operand<'a, N>),
    /// `written` is 2 where the mirror image of a `+` or `*` is left out.
    Binary {
        op: Op,
        operands: [Operand<'a, N>; 2],
        written: u64,
    },
}

/// Which operands to try in `0*y` and `0/y`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Absorb {
    Every,
    /// Enough to find one if there is one.
    Some,
    None,
}

/// Which ways a search may leave out.
#[derive(Clone, Copy)]
pub(super) struct Sieve {
    pub absorb: Absorb,
    /// [`SUMS`] or [`PRODUCTS`] or both: leave out `(a+b)+y` where `a+(b+y)` will be met anyway.
    pub regrouped: u8,
}

impl From<Absorb> for Sieve {
    fn from(absorb: Absorb) -> Self {
        Self { absorb, regrouped: 0 }
    }
}

/// For each value of two cards: [`SUMS`] if it is only ever their sum or difference, and
/// [`PRODUCTS`] if only their product or quotient, with no 0 or 1 to drop.
pub(super) fn sole_chains<N: Number>([a, b]: [u64; 2], values: &Values<N>) -> Vec<u8> {
    if a == 0 {
        return Vec::new();
    }
    let (x, y) = (N::card(a), N::card(b));
    let (sums, products) = ([x.add(&y), y.sub(&x)], [x.mul(&y), x.div(&y), y.div(&x)]);
    let kind = |value: &N| match (sums.contains(value), products.contains(value)) {
        (true, false) => SUMS,
        (false, true) if a > 1 && value.to_i64() != Some(1) => PRODUCTS,
        _ => 0,
    };
    values.keys().map(kind).collect()
}

impl<N: Memoised> Search<'_, N> {
    #[inline]
    pub fn is_tabled(&self, node: Node) -> bool {
        self.shape.size(node.part) <= self.depth && node.room == self.rules.unary_room()
    }

    /// `None` where a table shows that the cards do not make the value.
    pub fn operand<'a>(&'a self, node: Node, value: &'a N) -> Option<Operand<'a, N>> {
        let table = self.is_tabled(node).then(|| self.table(node.part));
        self.operand_in(table, node, value)
    }

    #[inline(always)]
    fn operand_in<'a>(
        &self,
        table: Option<&'a Table<N>>,
        node: Node,
        value: &'a N,
    ) -> Option<Operand<'a, N>> {
        if (!self.signed && value.is_negative())
            || (self.rules.steps != Steps::Any && !value.is_whole())
        {
            return None;
        }
        let entry = match table {
            Some(table) => Some((table, table.values.get_index_of(value)?)),
            None => None,
        };
        Some(Operand { node, value, entry })
    }

    /// Visits the ways in a fixed order that does not depend on which parts have tables.
    pub fn ways(
        &self,
        node: Node,
        value: &N,
        sieve: Sieve,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.shape.size(node.part) == 1 {
            let card = self.cards(node.part)[0];
            if N::card(card) == *value {
                visit(Way::Card(card))?;
            }
        }
        if !self.permits(value) {
            return Continue(());
        }
        for (numeral, _) in self.numerals(node.part).iter().filter(|(_, v)| v == value) {
            visit(Way::Numeral(numeral))?;
        }
        for &split in self.shape.splits(node.part) {
            self.ways_across(split, value, sieve, visit)?;
        }
        for op in self.rules.ops.unary().filter(|_| node.room > 0) {
            let inner = Node { room: node.room - 1, ..node };
            for operand in value.to_exact().operands_for(op).into_iter().map(N::from_exact) {
                visit(Way::Unary(op, Operand { node: inner, value: &operand, entry: None }))?;
            }
        }
        Continue(())
    }

    #[inline]
    pub fn ways_across(
        &self,
        (small, large): (Part, Part),
        value: &N,
        sieve: Sieve,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (ops, mirrored) = (self.rules.ops, small != large);
        let (x_node, y_node) = (self.node(small), self.node(large));
        let (xs, ys) = (self.table(small), self.is_tabled(y_node).then(|| self.table(large)));
        for (at, x) in xs.values.keys().enumerate() {
            macro_rules! offer {
                ($op:expr, $y:expr, x_first: $x_first:expr) => {
                    if ops.has($op) && ($x_first || mirrored) {
                        if let Some(y) = self.operand_in(ys, y_node, $y) {
                            let x = Operand { node: x_node, value: x, entry: Some((xs, at)) };
                            let operands = if $x_first { [x, y] } else { [y, x] };
                            let written = 1 + u64::from(mirrored && $op.commutes());
                            visit(Way::Binary { op: $op, operands, written })?;
                        }
                    }
                };
            }
            if !x.is_zero() && !value.is_zero() {
                let solved = [
                    value.sub(x),
                    x.sub(value),
                    value.add(x),
                    value.div(x),
                    value.mul(x),
                    x.div(value),
                ];
                // One test for all six: most values of x lead nowhere.
                let open = |at: usize| u8::from(ys.is_none_or(|ys| ys.may_have(&solved[at]))) << at;
                let mut open = open(0) | open(1) | open(2) | open(3) | open(4) | open(5);
                open &= !(sieve.regrouped & xs.sole_chains.get(at).unwrap_or(&0));
                while open != 0 {
                    let at = open.trailing_zeros() as usize;
                    let (op, x_first) = SOLVED[at];
                    offer!(op, &solved[at], x_first: x_first);
                    open &= open - 1;
                }
            } else {
                self.ways_with_zero((x, value), large, sieve.absorb, &mut |op, y, x_first| {
                    offer!(op, y, x_first: x_first);
                    Continue(())
                })?;
            }
            if ops.has(Op::Pow) {
                for y in &self.exponents(x, large, value) {
                    offer!(Op::Pow, y, x_first: true);
                }
                for y in &self.bases(large, x, value) {
                    offer!(Op::Pow, y, x_first: false);
                }
            }
        }
        Continue(())
    }

    /// The steps of the four operators where `x` or `value` is zero, in the order of [`SOLVED`].
    fn ways_with_zero(
        &self,
        (x, value): (&N, &N),
        large: Part,
        absorb: Absorb,
        offer: &mut dyn FnMut(Op, &N, bool) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for (y, (op, x_first)) in [value.sub(x), x.sub(value), value.add(x)].iter().zip(SOLVED) {
            offer(op, y, x_first)?;
        }
        if !x.is_zero() {
            offer(Op::Mul, value, true)?;
            offer(Op::Div, value, false)?;
        } else if value.is_zero() && (self.rules.ops.has(Op::Mul) || self.rules.ops.has(Op::Div)) {
            for y in &self.absorbable(large, absorb) {
                offer(Op::Mul, y, true)?;
                if !y.is_zero() {
                    offer(Op::Div, y, true)?;
                }
            }
        }
        Continue(())
    }

    fn absorbable(&self, part: Part, absorb: Absorb) -> Vec<N> {
        match absorb {
            Absorb::None => Vec::new(),
            // The cards can always be added up, and that is zero only if they make nothing else.
            Absorb::Some if self.rules.ops.has(Op::Add) && !self.rules.ops.has_extra() => {
                vec![
                    self.cards(part).iter().fold(N::whole(0), |sum, &card| sum.add(&N::card(card))),
                ]
            }
            _ => self.table(part).values.keys().cloned().collect(),
        }
    }

    /// Candidates y of `part` with `base`^y = `value`.
    fn exponents(&self, base: &N, part: Part, value: &N) -> Vec<N> {
        let holds = |y: &N| self.rules.binary(Op::Pow, base, y).as_ref() == Some(value);
        match (base.to_i64(), value.to_i64()) {
            (Some(0), Some(0)) | (Some(1 | -1), Some(1)) | (Some(-1), Some(-1)) => {
                self.table(part).values.keys().filter(|y| holds(y)).cloned().collect()
            }
            (Some(-1..=1), _) | (_, Some(0)) => Vec::new(),
            _ => {
                let exponent = base.to_exact().exponent_for(&value.to_exact());
                exponent.map(N::from_exact).into_iter().filter(holds).collect()
            }
        }
    }

    /// Candidates y of `part` with y^`exponent` = `value`.
    fn bases(&self, part: Part, exponent: &N, value: &N) -> Vec<N> {
        let holds = |y: &N| self.rules.binary(Op::Pow, y, exponent).as_ref() == Some(value);
        if exponent.is_zero() {
            let all = (value.to_i64() == Some(1)).then(|| self.table(part).values.keys());
            return all.into_iter().flatten().filter(|y| !y.is_zero()).cloned().collect();
        }
        // The base may be a card, which the limit on steps does not bind.
        let inverse = Exact::whole(1).div(&exponent.to_exact());
        let Some(root) = value.to_exact().abs().pow(&inverse, self.rules.max_bits.max(64)) else {
            return Vec::new();
        };
        let negative = (!root.is_zero()).then(|| root.negated());
        [root].into_iter().chain(negative).map(N::from_exact).filter(holds).collect()
    }
}
