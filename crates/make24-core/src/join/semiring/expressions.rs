//! The semiring of written expressions, which counts them and sums their scores.
//!
//! An element has a count for each of the C signs that a value stands for, and scores for the first S
//! of those. For each choice of signs, the tensor of an edge sums the steps that can be written so:
//!
//! ```text
//! count[x][y][u] = Σ 1        ease[x][y][u] = Σ exp(−cost)        key[x][y][u] = min key
//! ```
//!
//! Where every solution can be written with no negative step, a step that turns a negative value
//! positive again is counted but not scored. For a target of zero or more, only one sign has scores.
//!
//! **Time** is one look-up for an edge, and with scores the pricing of each of its steps.

use std::ops::ControlFlow::Continue;

use super::{Leaves, Semiring};
use crate::join::graph::{
    AnnihilatorEdges, Direction, Edge, EdgeKind, Graph, NEGATIVE, POSITIVE, ValueIndex, WrittenStep,
};
use crate::join::kernel::{Element, OrientedTensor, Products, Scored, Scores, Tensor, Weight};
use crate::join::space::{Indexing, Shape};
use crate::join::table::{BackPointer, LastStep, Table, TablePair};
use crate::number::Number;
use crate::rules::Unaries;
use crate::score::{Key, Size};
use crate::{Exact, Numeral};

/// The weight of some steps, by the signs of x, y and u.
#[derive(Clone, Copy)]
pub struct StepWeight<const C: usize, const S: usize> {
    pub counts: Tensor<f64, C>,
    pub scored: Tensor<Scored, S>,
}

impl<const C: usize, const S: usize> StepWeight<C, S> {
    pub const ZERO: Self = Self { counts: [[[0.0; C]; C]; C], scored: [[[Scored::ZERO; S]; S]; S] };

    /// Adds a `step` together with the one `above` it, whose weight is given for each sign of u.
    #[inline(always)]
    pub fn include(&mut self, step: &Self, above: &Weight<C, S>) {
        for (own, more) in self.counts.as_flattened_mut().iter_mut().zip(step.counts.as_flattened())
        {
            (0..C).for_each(|u| own[u] += more[u] * above.counts[u]);
        }
        for (own, more) in self.scored.as_flattened_mut().iter_mut().zip(step.scored.as_flattened())
        {
            (0..S).for_each(|u| _ = own[u].include(more[u].times(above.scored[u].scores)));
        }
    }
}

pub struct Expressions<G, const C: usize, const S: usize> {
    graph: G,
    /// The counts of each kind of edge, by x, y and u, and in every orientation.
    counts: Vec<Tensor<f64, C>>,
    oriented_counts: Vec<OrientedTensor<C>>,
    /// For each kind of edge, the steps whose signs all have scores.
    scored_steps: Vec<Vec<WrittenStep>>,
    scores_every_step: bool,
}

impl<G: Graph, const C: usize, const S: usize> Expressions<G, C, S> {
    pub fn new(graph: G) -> Self {
        let tensor = |steps: &Vec<WrittenStep>| {
            let mut counts = [[[0.0; C]; C]; C];
            for &WrittenStep { signs: [x, y, u], orders, .. } in steps {
                counts[x][y][u] += f64::from(orders);
            }
            counts
        };
        let scored = |steps: &Vec<WrittenStep>| {
            steps.iter().copied().filter(|step| step.signs.iter().all(|&sign| sign < S)).collect()
        };
        let counts = Vec::from_iter(graph.steps().iter().map(tensor));
        Self {
            oriented_counts: counts.iter().map(OrientedTensor::new).collect(),
            counts,
            scored_steps: graph.steps().iter().map(scored).collect(),
            scores_every_step: !graph.rules().negatives_avoidable(),
            graph,
        }
    }

    /// The scores of an edge's binary step, each times the scores of the steps `above` it.
    #[inline(always)]
    fn price_binary(&self, kind: EdgeKind, x_y_u: [Size; 3], above: Scores) -> Tensor<Scores, S> {
        let mut scores = [[[Scores::ZERO; S]; S]; S];
        for step in &self.scored_steps[usize::from(kind.0)] {
            let signs = if S > NEGATIVE { step.signs } else { [POSITIVE; 3] };
            let signed = |at: usize| match x_y_u[at] {
                size if signs[at] == NEGATIVE => Size { value: -size.value, ..size },
                size => size,
            };
            let (x, y, u) = (signed(0), signed(1), signed(2));
            let turns_positive = (x.is_negative() | y.is_negative()) & !u.is_negative();
            if self.scores_every_step | !turns_positive {
                let [left, right] = step.operands(x, y);
                let these = Scores::of_step(Key::binary(step.op, left, right, u), step.orders);
                scores[signs[0]][signs[1]][signs[2]].include(these.times(above));
            }
        }
        scores
    }

    /// The weight of an edge of this `pair`. The `values` are its first, its second and its pivot.
    #[inline(always)]
    pub fn step(
        &self,
        pair: &TablePair<'_, Self>,
        kind: EdgeKind,
        unaries: Unaries,
        values: [&G::Value; 3],
    ) -> StepWeight<C, S> {
        let (is_up, [first, y, pivot]) = (pair.direction() == Direction::Up, values);
        let scores = match (S, unaries) {
            (0, _) => [[[Scores::ZERO; S]; S]; S],
            (_, Unaries::NONE) => {
                let (x, u) = if is_up { (first, pivot) } else { (pivot, first) };
                self.price_binary(kind, [G::size(x), G::size(y), G::size(u)], Scores::ONE)
            }
            _ => self.price_with_unaries(is_up, kind, unaries, values),
        };
        let (cards, mut scored) =
            ([pair.first.shape.cards, pair.second.shape.cards], [[[Scored::ZERO; S]; S]; S]);
        for (at, scored) in scored.as_flattened_mut().as_flattened_mut().iter_mut().enumerate() {
            let (x, y, u) = (at / (S * S), at / S % S, at % S);
            let last =
                LastStep::Edge { kind, cards, signs: if is_up { [x, y, u] } else { [u, y, x] } };
            *scored = Scored { scores: scores[x][y][u], easiest: BackPointer::new(last, unaries) };
        }
        StepWeight { counts: self.counts[usize::from(kind.0)], scored }
    }

    /// The weight of an annihilator's own step for each sign of `x`, if the rules allow that step. If
    /// both its operands are free, it counts as this `share` of one.
    #[inline(always)]
    pub fn annihilating_step(
        &self,
        edges: &AnnihilatorEdges<G::Value>,
        x: &G::Value,
        share: f64,
    ) -> Option<Weight<C, S>> {
        let (kind, values) = (self.graph.annihilating(edges, x)?, [x, &edges.known, &edges.result]);
        let share = if self.graph.free_operands(kind, values) > 1 { share } else { 1.0 };
        let mut step = Weight::ZERO;
        step.counts = self.counts[usize::from(kind.0)].map(|of_x| share * of_x[POSITIVE][POSITIVE]);
        if S > 0 {
            let scores =
                self.price_binary(kind, values.map(G::size), Scores { ease: share, key: 0 });
            (0..S).for_each(|sign| step.scored[sign].scores = scores[sign][POSITIVE][POSITIVE]);
        }
        Some(step)
    }

    /// Unary operators stand between the pivot and the binary step, so the step's third value has to
    /// be computed again.
    #[cold]
    fn price_with_unaries(
        &self,
        is_up: bool,
        kind: EdgeKind,
        unaries: Unaries,
        values: [&G::Value; 3],
    ) -> Tensor<Scores, S> {
        let [first, second, pivot] = values;
        let [of_first, y] = [first, second].map(G::size);
        if !is_up {
            let (x, above) = self.price_unaries(unaries, G::exact(pivot));
            return self.price_binary(kind, [Size::of(&x), y, of_first], above);
        }
        let step = self.graph.steps()[usize::from(kind.0)][0];
        let [left, right] = step.operands(first, second).map(G::exact);
        let u =
            self.graph.rules().binary(step.op, &left, &right).expect("an edge is an allowed step");
        self.price_binary(
            kind,
            [of_first, y, Size::of(&u)],
            self.price_unaries(unaries, u.clone()).1,
        )
    }

    /// The value that `unaries` make of `operand`, and the scores of their steps.
    fn price_unaries(&self, unaries: Unaries, operand: Exact) -> (Exact, Scores) {
        let mut scores = Scores::ONE;
        let result = unaries.apply(self.graph.rules(), operand, |op, operand, result| {
            if S > 0 {
                scores = scores
                    .times(Scores::of_step(Key::unary(op, Size::of(operand), Size::of(result)), 1));
            }
        });
        (result, scores)
    }

    /// One expression with no binary step, unless no value can have its sign. `last` is its step
    /// beneath any `unaries`, whose scores are `above`.
    fn leaf(sign: usize, last: LastStep, unaries: Unaries, above: Scores) -> Option<Weight<C, S>> {
        let scores = match &last {
            LastStep::Numeral(numeral) => Scores::of_step(Key::numeral(numeral), 1).times(above),
            _ => above,
        };
        Weight::of_sign(sign, 1.0, Scored { scores, easiest: BackPointer::new(last, unaries) })
    }

    /// The leaves that unary operators make of one `number`. For a root, they are those that make it.
    fn with_unaries(&self, hand: u32, last: &LastStep, number: &Exact) -> Leaves<G::Value, Self> {
        let (is_root, mut leaves) = (matches!(last, LastStep::Root), Vec::new());
        let each = if is_root { Unaries::each_operand } else { Unaries::each_result };
        each(self.graph.rules(), number.clone(), &mut |unaries, other_end| {
            let (value, sign) = G::value(&other_end);
            let (_, above) =
                self.price_unaries(unaries, if is_root { other_end } else { number.clone() });
            let weight = Self::leaf(sign, last.clone(), unaries, above);
            leaves.extend(weight.map(|weight| (value, (hand, weight))));
        });
        leaves
    }
}

impl<G: Graph, const C: usize, const S: usize> Semiring for Expressions<G, C, S> {
    type Graph = G;
    type Element = Weight<C, S>;

    fn graph(&self) -> &G {
        &self.graph
    }

    #[inline(always)]
    fn multiply(
        &self,
        pair: &TablePair<'_, Self>,
        edge: Edge,
        values: [&G::Value; 3],
        products: Products<'_, Self::Element>,
    ) {
        let orientation = products.orientation;
        let counts = self.oriented_counts[usize::from(edge.kind.0)].get(orientation);
        let scored = self.step(pair, edge.kind, edge.unaries, values).scored;
        products.add::<C, 0>(counts, &orientation.transpose(&scored));
    }

    fn roots(&self, targets: &[i64]) -> Leaves<G::Value, Self> {
        let roots =
            |(hand, &target): (u32, &i64)| self.with_unaries(hand, &LastStep::Root, &target.into());
        (0..).zip(targets).flat_map(roots).collect()
    }

    fn leaves(
        &self,
        hands: &dyn Indexing,
        cards: usize,
        _: &[Table<Self>],
    ) -> Leaves<G::Value, Self> {
        let (rules, mut leaves) = (self.graph.rules(), Vec::new());
        let has_leaves = cards == 1 || !rules.ops.notation.is_empty();
        for hand in (0..hands.count(Shape::inside(cards)) as u32).take_while(|_| has_leaves) {
            let dealt = hands.hand(cards, hand);
            let mut add = |last, number| leaves.extend(self.with_unaries(hand, &last, &number));
            if let [card] = dealt[..] {
                add(LastStep::Card(card), Exact::whole(card.cast_signed()));
            }
            _ = Numeral::each(&dealt, rules, |allowed| {
                allowed
                    .into_iter()
                    .for_each(|(numeral, number)| add(LastStep::Numeral(numeral), number));
                Continue(())
            });
        }
        leaves
    }

    fn uncut_leaves(
        &self,
        hands: &dyn Indexing,
        cards: usize,
        _: &[Table<Self>],
        needed: &ValueIndex<G>,
    ) -> Leaves<u32, Self> {
        let (rules, mut leaves) = (self.graph.rules(), Vec::new());
        let has_numerals = !rules.ops.notation.is_empty();
        for (id, value) in (0..).zip(needed.list()).take_while(|_| cards == 1 || has_numerals) {
            let number = G::exact(value);
            let mut add = |written: &[u64], last: LastStep| {
                let weight = Self::leaf(POSITIVE, last, Unaries::NONE, Scores::ONE);
                leaves.extend(hands.id(written).zip(weight).map(|leaf| (id, leaf)));
            };
            if let Some(card @ 0..) = number.to_i64().filter(|_| cards == 1) {
                add(&[card.cast_unsigned()], LastStep::Card(card.cast_unsigned()));
            }
            if has_numerals && rules.allows(&number) {
                for numeral in Numeral::of_length(cards, rules, &number, |_| true) {
                    add(&numeral.cards(), LastStep::Numeral(numeral));
                }
            }
        }
        leaves
    }
}
