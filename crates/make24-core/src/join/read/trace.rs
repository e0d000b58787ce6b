//! Recovers the steps of an easiest solution by following its back-pointers down to the cards.
//!
//! The values are computed again on the way back up: first that of the inside tree, and then that of
//! each node of the outside tree in turn.
//!
//! **Time** is one step, and usually one cache miss, for each node of the solution.

use std::iter::once;

use crate::join::cells::Traceback;
use crate::join::graph::{EdgeKind, Graph, POSITIVE, WrittenStep};
use crate::join::semiring::Semiring;
use crate::join::table::{BackPointer, LastStep, Table};
use crate::join::tables::Tables;
use crate::number::Number as _;
use crate::rules::Unaries;
use crate::score::{Key, Size};
use crate::witness::{Names, Step, assemble, assemble_in_order};
use crate::{Exact, Expression, Token};

/// Most solutions have fewer steps than this.
const USUAL_STEPS: usize = 8;

type Number<R> = <<R as Semiring>::Graph as Graph>::Number;

pub struct Tracer<'t, R: Semiring> {
    tables: &'t Tables<'t, R>,
    outside: &'t [Table<R>],
    graph: &'t R::Graph,
    steps: Vec<Step>,
    names: Names<Number<R>>,
}

impl<'t, R: Semiring> Tracer<'t, R> {
    /// `outside` has the tables of the target's batch.
    pub fn new(tables: &'t Tables<'t, R>, outside: &'t [Table<R>]) -> Self {
        let (graph, steps) = (tables.semiring.graph(), Vec::with_capacity(USUAL_STEPS));
        Self { tables, outside, graph, steps, names: Names::new() }
    }

    /// The witness that has this traceback and this key, and uses all of `cards`. It is `None` where
    /// several expressions have that key, and only the order of the solver's search can choose.
    pub fn witness(mut self, traceback: Traceback, key: u64, cards: &[u64]) -> Option<Expression> {
        let hole = self.inside(traceback[0]);
        let (target, rules) = (self.outside(traceback[1], hole), self.graph.rules());
        let keys = self.steps.iter().map(|step| step.key.0);
        assert_eq!(keys.sum::<u64>(), key, "a traceback leads to the easiest solution");
        // A key is made from the nearest doubles, so it cannot tell apart two values that share one.
        if self.names.are_confusable(&self.steps) {
            return None;
        }

        if rules.space().is_ordered() {
            return assemble_in_order(&self.steps, &self.names, cards, &target, rules);
        }
        Some(assemble(&self.steps, &self.names, cards, &target, rules))
    }

    /// Records the steps of an inside tree, and returns its value.
    #[inline(always)]
    fn inside(&mut self, back_pointer: BackPointer) -> Number<R> {
        // Most nodes are plain cards, which are not worth a call.
        match back_pointer.plain_card() {
            Some(card) => Number::<R>::whole(card.cast_signed()),
            None => self.inside_with_steps(back_pointer),
        }
    }

    fn inside_with_steps(&mut self, back_pointer: BackPointer) -> Number<R> {
        let ((step, unaries), terms) = (back_pointer.read(), back_pointer.terms());
        let bare = match step {
            LastStep::Root => unreachable!("the root is an outside tree"),
            LastStep::Card(card) => Number::<R>::whole(card.cast_signed()),
            LastStep::Numeral(numeral) => {
                let value = Number::<R>::from_exact(numeral.value());
                let (key, token) = (Key::numeral(&numeral), Token::Numeral(numeral.into()));
                self.steps.push(self.names.step(key, token, &value, &value));
                value
            }
            LastStep::Edge { kind, cards, signs } => {
                let back_pointer = |at: usize| {
                    self.tables.inside[cards[at]].polynomials.back_pointer(terms[at], signs[at])
                };
                // Both are read before either is followed, so that their cache misses overlap.
                let (x, y) = (back_pointer(0), back_pointer(1));
                let (x, y) = (self.inside(x), self.inside(y));
                self.binary(kind, signs, x, y)
            }
            LastStep::Annihilator(annihilator, cards) => {
                let free = self.tables.annihilators.back_pointer(annihilator, cards[0], terms[0]);
                let known =
                    self.tables.inside[cards[1]].polynomials.back_pointer(terms[1], POSITIVE);
                let (x, y) = (self.inside(free), self.inside(known));
                // An annihilator has the same steps for either sign of x.
                self.binary(self.graph.annihilators()[annihilator].kind, [POSITIVE; 3], x, y)
            }
        };
        self.unary(unaries, bare)
    }

    /// Records the steps of an outside tree, and returns its value with `hole` in its hole.
    fn outside(&mut self, back_pointer: BackPointer, hole: Number<R>) -> Number<R> {
        let ((step, unaries), terms) = (back_pointer.read(), back_pointer.terms());
        let x = self.unary(unaries, hole);
        let LastStep::Edge { kind, cards, signs: [of_u, of_y, of_x] } = step else {
            return x;
        };
        let around = self.outside[cards[0]].polynomials.back_pointer(terms[0], of_u);
        let y = self.inside(self.tables.inside[cards[1]].polynomials.back_pointer(terms[1], of_y));
        let u = self.binary(kind, [of_x, of_y, of_u], x, y);
        self.outside(around, u)
    }

    /// Records the easiest of an edge's steps that have these signs, and returns its result.
    #[inline(always)]
    fn binary(
        &mut self,
        kind: EdgeKind,
        signs: [usize; 3],
        x: Number<R>,
        y: Number<R>,
    ) -> Number<R> {
        let (rules, mut easiest) = (self.graph.rules(), None::<(Key, _, _)>);
        // The steps that have the same signs are side by side.
        let has_signs = |step: &&WrittenStep| (0..3).all(|at| step.signs[at] == signs[at]);
        let steps =
            self.graph.steps()[usize::from(kind.0)].iter().skip_while(|step| !has_signs(step));
        for &step in steps.take_while(has_signs) {
            let [left, right] = step.operands(&x, &y);
            let Some(result) = step.op.apply(left, right, rules.growth_limit()) else { continue };
            let key = Key::of_step(step.op, left, right, &result);
            if easiest.as_ref().is_none_or(|&(least, ..)| key < least) {
                easiest = Some((key, step, result));
            }
        }
        let (key, step, result) = easiest.expect("an edge has a step");
        let [left, right] = step.operands(&x, &y);
        // Unlike `push`, this builds the step in its place.
        self.steps.extend(
            once([left, right, &result])
                .map(|values| self.names.binary(key, step.op, values, false)),
        );
        result
    }

    /// Records the steps of some unary operators, and returns their result.
    #[inline(always)]
    fn unary(&mut self, unaries: Unaries, operand: Number<R>) -> Number<R> {
        if unaries == Unaries::NONE {
            return operand;
        }
        let record = |op, operand: &Exact, result: &Exact| {
            let key = Key::unary(op, Size::of(operand), Size::of(result));
            let [operand, result] =
                [operand, result].map(|value| Number::<R>::from_exact(value.clone()));
            self.steps.push(self.names.step(key, Token::Unary(op), &operand, &result));
        };
        Number::<R>::from_exact(unaries.apply(self.graph.rules(), operand.to_exact(), record))
    }
}
