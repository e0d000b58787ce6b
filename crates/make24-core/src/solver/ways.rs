//! The recurrence downwards: the last steps that could give one value of some cards.
//!
//! ```text
//! ways(S, v) = the card or numeral S, if it equals v
//!            ∪ x op y, over splits S = A + B with |A| ≤ |B|, x in reach(A), and y solved from v
//!            ∪ op y, over the y that a unary operator takes to v
//! ```
//!
//! Knowing x and v leaves one y for each operator, so the larger side needs no table of its own.
//! If it has one, y is looked up there; if not, the caller asks the same question of it. The
//! exceptions are the annihilators, which take any y: `0*y`, `0/y`, `y^0`, and powers of 0 and ±1. Those
//! list the larger side's values.
//!
//! **Invariants.** Every expression's last step is visited once, but for the mirror images of `+`
//! and `*`, and what the [`Sieve`] leaves out. The order depends on the cards and the rules alone,
//! never on which sub-hands have tables, so the first solution found is the same at any budget.
//!
//! **Time** is six lookups in an [outline](super::outline) for each value of each smaller side. It holds no **memory** of its own.

use std::ops::ControlFlow::{self, Continue};

use super::memo::{Memoised, ValueTable};
use super::outline::{Goal, LANES, Outline};
use super::search::{Node, Search};
use super::sieve::{EQUATIONS, Equation, Equations, FreeValues, Sieve};
use crate::deal::{Sides, SubHandId};
use crate::number::{Exact, Number};
use crate::rules::Annihilator;
use crate::{Binary, Fraction, Numeral, Unary};

/// A value asked of some cards.
pub(super) struct Operand<'a, N> {
    pub node: Node,
    pub value: &'a N,
    /// The table that lists it, and where. Without this, the cards may well not make the value.
    pub entry: Option<(&'a ValueTable<N>, usize)>,
}

/// The last step of an expression.
pub(super) enum Way<'a, N> {
    Card(Fraction),
    Numeral(&'a Numeral),
    Unary(Unary, Operand<'a, N>),
    Binary {
        op: Binary,
        operands: [Operand<'a, N>; 2],
        /// 2 where the mirror image of a `+` or `*` is left out, and otherwise 1.
        written: u64,
    },
}

impl<'a, N> Way<'a, N> {
    pub fn operands(&self) -> &[Operand<'a, N>] {
        match self {
            Self::Card(_) | Self::Numeral(_) => &[],
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary { operands, .. } => operands,
        }
    }
}

/// One split of some cards, with one value x of its smaller side.
struct Known<'a, N> {
    x: &'a N,
    x_node: Node,
    x_sides: Sides,
    x_entry: (&'a ValueTable<N>, usize),
    y_node: Node,
    /// The larger side's table, if it has one.
    y_table: Option<&'a ValueTable<N>>,
    y_outline: Option<&'a Outline>,
    /// Any operand may be negative. Otherwise only an exponent may.
    is_signed: bool,
}

impl<N: Memoised> Search<'_, N> {
    /// The table that answers for `node`, if one does.
    #[inline(always)]
    fn table_of(&self, node: Node) -> Option<&ValueTable<N>> {
        let tabled =
            self.sub_hands.size(node.part) <= self.depth.get() && node == self.node(node.part);
        tabled.then(|| self.table(node.part))
    }

    /// `None` where it is already clear that the cards do not make the value.
    #[inline(always)]
    pub fn operand<'a>(&'a self, node: Node, value: &'a N) -> Option<Operand<'a, N>> {
        let table = self.table_of(node);
        if table.is_some_and(|table| !table.outline.may_have(value)) {
            return None;
        }
        self.operand_in(table, node, value)
    }

    #[inline(always)]
    fn operand_in<'a>(
        &self,
        table: Option<&'a ValueTable<N>>,
        node: Node,
        value: &'a N,
    ) -> Option<Operand<'a, N>> {
        let wrong_sign = !self.is_signed() && value.is_negative();
        if wrong_sign || (self.has_only_wholes && !value.is_whole()) {
            return None;
        }
        let likely = self.likely_entry.get();
        let entry = match table {
            Some(table) if table.values.get_index(likely).is_some_and(|entry| entry.0 == value) => {
                Some((table, likely))
            }
            Some(table) => Some((table, table.values.get_index_of(value)?)),
            None => None,
        };
        Some(Operand { node, value, entry })
    }

    /// Visits the ways in which `node` could make `value`, until `visit` breaks.
    pub fn ways(
        &self,
        node: Node,
        value: &N,
        sieve: Sieve,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.sub_hands.size(node.part) == 1 {
            let card = self.cards(node.part)[0];
            if N::given(card) == *value {
                visit(Way::Card(card))?;
            }
        }
        // A card may be any value, but all that follows is a step.
        if !self.permits(value) {
            return Continue(());
        }
        if !self.rules.ops.notation.is_empty() && self.was_dealt(node.part) {
            let cards = self.cards(node.part);
            for numeral in Numeral::with_value(&cards, self.rules, &value.to_exact()) {
                visit(Way::Numeral(&numeral))?;
            }
        }
        self.note_question(node.part);
        // A minus then gives every form of a negative value, and no other form of a positive one.
        let by_minus =
            sieve.avoids_negatives && node.room > 0 && self.rules.ops.unary.contains(Unary::Neg);
        if !(by_minus && value.is_negative()) {
            let splits = self.splits(node.part);
            let only = sieve.split.and_then(|at| splits.get(at.into()..=at.into()));
            self.ways_across(only.unwrap_or(splits), value, sieve, visit)?;
        }
        if node.room > 0 {
            let inner = Node { room: node.room - 1, ..node };
            let is_needed = |&op: &Unary| !by_minus || (op == Unary::Neg) == value.is_negative();
            for op in self.rules.ops.unary.iter().filter(is_needed) {
                for operand in op.operands_for(&value.to_exact()).into_iter().map(N::from_exact) {
                    visit(Way::Unary(op, Operand { node: inner, value: &operand, entry: None }))?;
                }
            }
        }
        Continue(())
    }

    /// The binary steps across some splits.
    #[inline]
    pub fn ways_across(
        &self,
        splits: &[(SubHandId, SubHandId)],
        value: &N,
        sieve: Sieve,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let goal = Goal::new(value, self.rules.ops.has(Binary::Pow), self.solver.instructions);
        let is_signed = self.is_signed() && (!sieve.avoids_negatives || value.is_negative());
        for &(small, large) in splits {
            let (x_table, y_node) = (self.table(small), self.node(large));
            let y_table = self.table_of(y_node);
            self.work.set(self.work.get().wrapping_add(x_table.values.len() as u64));
            if !self.spend(x_table.values.len()) {
                return Continue(());
            }
            let outline = y_table.map(|table| &table.outline).or_else(|| self.outline(large));
            let mut from = 0;
            while let Some((block, open)) = goal.next_open(x_table, from, outline) {
                from = block + 1;
                for (at, open) in (block * LANES..x_table.values.len()).zip(open) {
                    if open & self.equations.0 != 0 {
                        // Of `x+y` and `x-y`, one has a y below zero.
                        let x = x_table.estimates[block][at % LANES];
                        let negative =
                            u8::from(x > goal.estimate) | u8::from(x < goal.estimate) << 1;
                        let open =
                            Equations(open & self.equations.0 & !(u8::from(!is_signed) * negative));
                        let known = Known {
                            x: x_table.value(at),
                            x_node: self.node(small),
                            x_sides: self.sub_hands.sides((small, large)),
                            x_entry: (x_table, at),
                            y_node,
                            y_table,
                            y_outline: outline,
                            is_signed,
                        };
                        self.ways_with(&known, open, value, sieve, visit)?;
                    }
                }
            }
        }
        Continue(())
    }

    /// The steps on one value x, as far as their equations are `open`.
    #[inline(always)]
    fn ways_with(
        &self,
        known: &Known<'_, N>,
        open: Equations,
        value: &N,
        sieve: Sieve,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let steps = open.0 & !Equations::POWERS.0;
        if steps != 0 && (known.is_signed || !known.x.is_negative()) {
            if known.x.is_zero() || value.is_zero() {
                self.ways_with_zero(known, value, sieve.free, visit)?;
            } else {
                let (table, at) = known.x_entry;
                let skipped =
                    sieve.regrouped.0 & table.sole_chains.get(at).map_or(0, |sole| sole.0);
                self.ways_by_solving(known, value, Equations(steps & !skipped), visit)?;
            }
        }
        for equation in Equations(open.0 & Equations::POWERS.0).iter() {
            self.ways_by_power(known, equation.known_first, value, sieve.free, visit)?;
        }
        Continue(())
    }

    /// Visits one step on x and y, unless the game or the larger side's table rules it out.
    #[inline(always)]
    fn offer(
        &self,
        known: &Known<'_, N>,
        Equation { op, known_first }: Equation,
        y: &N,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let sides = known.x_sides;
        let known_first = if op.commutes() { sides.left } else { known_first };
        let is_exponent = op == Binary::Pow && known_first;
        if self.rules.ops.has(op)
            && (known.is_signed || is_exponent || !y.is_negative())
            && (if known_first { sides.left } else { sides.right })
            && let Some(y) = self.operand_in(known.y_table, known.y_node, y)
        {
            let x = Operand { node: known.x_node, value: known.x, entry: Some(known.x_entry) };
            let operands = if known_first { [x, y] } else { [y, x] };
            let written = if op.commutes() { sides.count() } else { 1 };
            visit(Way::Binary { op, operands, written })?;
        }
        Continue(())
    }

    /// Some equations of the four operators, where neither x nor `value` is zero.
    #[inline(always)]
    fn ways_by_solving(
        &self,
        known: &Known<'_, N>,
        value: &N,
        open: Equations,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let x = known.x;
        for equation in open.iter() {
            let y = match (equation.op, equation.known_first) {
                (Binary::Add, _) => value.sub(x),
                (Binary::Sub, true) => x.sub(value),
                (Binary::Sub, false) => value.add(x),
                (Binary::Mul, _) => value.div(x),
                (Binary::Div, false) => value.mul(x),
                (Binary::Div | Binary::Pow, _) => x.div(value),
            };
            self.offer(known, equation, &y, visit)?;
        }
        Continue(())
    }

    /// The four operators where x or `value` is zero, in the same order.
    #[inline(never)]
    fn ways_with_zero(
        &self,
        known: &Known<'_, N>,
        value: &N,
        free: FreeValues,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let x = known.x;
        let [x_plus_y, x_minus_y, y_minus_x, x_times_y, y_over_x, x_over_y, ..] = EQUATIONS;
        let mut offer = |equation, y: &N| match known.y_outline {
            Some(outline) if !outline.may_have(y) => Continue(()),
            _ => self.offer(known, equation, y, visit),
        };
        offer(x_plus_y, &value.sub(x))?;
        offer(x_minus_y, &x.sub(value))?;
        offer(y_minus_x, &value.add(x))?;
        let has_products = self.rules.ops.has(Binary::Mul) || self.rules.ops.has(Binary::Div);
        if !x.is_zero() {
            // The value is zero, so y must be.
            offer(x_times_y, value)?;
            offer(y_over_x, value)?;
        } else if value.is_zero() && has_products {
            let table = matches!(free, FreeValues::Every).then(|| self.table(known.y_node.part));
            let known = &Known { y_table: table.or(known.y_table), is_signed: true, ..*known };
            let mut offer = |equation, y: &N| self.offer(known, equation, y, visit);
            self.each_free_value(known.y_node.part, free, |y| {
                offer(x_times_y, y)?;
                if y.is_zero() { Continue(()) } else { offer(x_over_y, y) }
            })?;
        }
        Continue(())
    }

    /// Visits values of `part` to stand in `0*y` and `0/y`.
    fn each_free_value(
        &self,
        part: SubHandId,
        free: FreeValues,
        mut visit: impl FnMut(&N) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let can_always_add = self.rules.ops.has(Binary::Add)
            && !self.rules.limits_values()
            && self.has_natural_cards;
        match free {
            FreeValues::None => Continue(()),
            // The sum is zero only if the cards make nothing else, so it serves `0/y` too.
            FreeValues::Some if can_always_add => {
                let cards = self.cards(part);
                visit(&cards.iter().fold(N::whole(0), |sum, &card| sum.add(&N::given(card))))
            }
            FreeValues::Some => {
                let values = &self.table(part).values;
                let enough = values.keys().position(|y| !y.is_zero()).map_or(1, |at| at + 1);
                values.keys().take(enough).try_for_each(visit)
            }
            FreeValues::Every => self.table(part).values.keys().try_for_each(visit),
        }
    }

    /// `x^y` if `known_first`, and otherwise `y^x`.
    #[inline(never)]
    fn ways_by_power(
        &self,
        known: &Known<'_, N>,
        known_first: bool,
        value: &N,
        free: FreeValues,
        visit: &mut impl FnMut(Way<'_, N>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if known_first && !known.is_signed && known.x.is_negative() {
            return Continue(());
        }
        let equation = Equation { op: Binary::Pow, known_first };
        let gives_value = |y: &&N| {
            let (base, exponent) = if known_first { (known.x, *y) } else { (*y, known.x) };
            self.rules.binary(Binary::Pow, base, exponent).as_ref() == Some(value)
        };
        let takes_any =
            known.x.to_i64().zip(value.to_i64()).is_some_and(|(x, result)| {
                Annihilator::exists(Binary::Pow, known_first, x, result)
            });
        if takes_any && free != FreeValues::None {
            // With the table at hand, no value of it has to be searched for.
            let table = self.table(known.y_node.part);
            let known = &Known { y_table: Some(table), is_signed: true, ..*known };
            let enough = if free == FreeValues::Some { 1 } else { usize::MAX };
            let mut ys = table.values.keys().filter(gives_value).take(enough);
            return ys.try_for_each(|y| self.offer(known, equation, y, visit));
        }
        let (result, limit) = (value.to_exact(), self.rules.growth_limit());
        let solved = Binary::Pow.operand_for(&result, &known.x.to_exact(), known_first, limit);
        let negative_base =
            solved.as_ref().filter(|y| !known_first && !y.is_zero()).map(Exact::negated);
        let solved = [solved, negative_base].map(|y| y.map(N::from_exact));
        let mut ys = solved.iter().flatten().filter(gives_value);
        ys.try_for_each(|y| self.offer(known, equation, y, visit))
    }
}
