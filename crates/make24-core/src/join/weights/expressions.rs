//! The weight of written expressions: how many there are, and their scores.
//!
//! It has a count for each of the C signs that a value stands for, and scores for the first S of
//! those. A link's tensor has, for each choice of signs, the steps that can be written with them:
//!
//! ```text
//! count[x][y][u] = Σ 1        ease[x][y][u] = Σ exp(−cost)        key[x][y][u] = min key
//! ```
//!
//! Where every solution can be written with no negative step, a step that turns a negative value
//! back is counted but not scored. So for a target of zero or more only one sign has scores.

use std::ops::ControlFlow::Continue;

use super::{Leaf, StepWeight, Weights};
use crate::join::graph::{
    Chain, Direction, Graph, Kind, Link, NEGATIVE, POSITIVE, Values, Written,
};
use crate::join::kernel::{
    Crossing, LastStep, Level, Orientation, Origin, Products, Scores, Sum, Tensor, Turned,
};
use crate::join::space::{Shape, Space};
use crate::number::Number;
use crate::score::{Key, Size};
use crate::{Exact, Numeral};

pub(in crate::join) struct Expressions<G, const C: usize, const S: usize> {
    graph: G,
    /// By kind of link.
    counts: Vec<Tensor<f64, C>>,
    turned_counts: Vec<Turned<C>>,
    /// By kind of link, the steps whose signs all have scores.
    scored: Vec<Vec<Written>>,
    scores_every_step: bool,
}

impl<G: Graph, const C: usize, const S: usize> Expressions<G, C, S> {
    pub fn new(graph: G) -> Self {
        let tensor = |written: &Vec<Written>| {
            let mut counts = [[[0.0; C]; C]; C];
            for &Written { signs: [x, y, u], orders, .. } in written {
                counts[x][y][u] += f64::from(orders);
            }
            counts
        };
        let scored = |written: &Vec<Written>| {
            written.iter().copied().filter(|step| step.signs.iter().all(|&sign| sign < S)).collect()
        };
        let counts = Vec::from_iter(graph.written().iter().map(tensor));
        Self {
            turned_counts: counts.iter().map(Turned::new).collect(),
            counts,
            scored: graph.written().iter().map(scored).collect(),
            scores_every_step: !graph.rules().negatives_avoidable(),
            graph,
        }
    }

    /// The scores of a link's binary step, each times `above`.
    #[inline(always)]
    fn price(&self, kind: Kind, x_y_u: [Size; 3], above: Scores) -> Tensor<Scores, S> {
        let mut scores = [[[Scores::NONE; S]; S]; S];
        for step in &self.scored[usize::from(kind.0)] {
            let signs = if S > NEGATIVE { step.signs } else { [POSITIVE; 3] };
            let signed = |at: usize| match x_y_u[at] {
                size if signs[at] == NEGATIVE => Size { value: -size.value, ..size },
                size => size,
            };
            let (x, y, u) = (signed(0), signed(1), signed(2));
            let turns_back = (x.is_negative() | y.is_negative()) & !u.is_negative();
            if self.scores_every_step | !turns_back {
                let [left, right] = step.operands(x, y);
                let these = Scores::of_step(Key::binary(step.op, left, right, u), step.orders);
                scores[signs[0]][signs[1]][signs[2]].include(these.times(above));
            }
        }
        scores
    }

    #[inline(always)]
    fn price_link(&self, crossing: &Crossing<'_, G::Value>) -> Tensor<Scores, S> {
        let Crossing { link, orientation, first_second_home: [first, second, home] } = *crossing;
        if S == 0 {
            [[[Scores::NONE; S]; S]; S]
        } else if link.chain == Chain::NONE {
            let (x, u) =
                if orientation.direction == Direction::Up { (first, home) } else { (home, first) };
            self.price(link.kind, [G::size(x), G::size(second), G::size(u)], Scores::FREE)
        } else {
            self.price_with_chain(crossing)
        }
    }

    /// The value that `chain` makes of `operand`, and the scores of its steps.
    fn price_chain(&self, chain: Chain, operand: Exact) -> (Exact, Scores) {
        let mut scores = Scores::FREE;
        let result = chain.apply(self.graph.rules(), operand, |op, operand, result| {
            if S > 0 {
                scores = scores
                    .times(Scores::of_step(Key::unary(op, Size::of(operand), Size::of(result)), 1));
            }
        });
        (result, scores)
    }

    /// The scores of a link with unary operators, whose home is not a value of its binary step.
    #[cold]
    fn price_with_chain(&self, crossing: &Crossing<'_, G::Value>) -> Tensor<Scores, S> {
        let Crossing { link, orientation, first_second_home: [first, second, home] } = *crossing;
        let [of_first, y] = [first, second].map(G::size);
        if orientation.direction == Direction::Down {
            let (x, above) = self.price_chain(link.chain, G::exact(home));
            return self.price(link.kind, [Size::of(&x), y, of_first], above);
        }
        let step = self.graph.written()[usize::from(link.kind.0)][0];
        let [left, right] = step.operands(first, second).map(G::exact);
        let u =
            self.graph.rules().binary(step.op, &left, &right).expect("a link is an allowed step");
        self.price(
            link.kind,
            [of_first, y, Size::of(&u)],
            self.price_chain(link.chain, u.clone()).1,
        )
    }

    /// One expression with this sign and these scores, unless no value can have that sign.
    fn one(sign: usize, scores: Scores) -> Option<Sum<C, S>> {
        let mut weight = Sum::NONE;
        *weight.counts.get_mut(sign)? = 1.0;
        weight.scores.get_mut(sign).into_iter().for_each(|own| *own = scores);
        Some(weight)
    }

    fn scores_of(numeral: Option<&Numeral>) -> Scores {
        numeral.map_or(Scores::FREE, |numeral| Scores::of_step(Key::numeral(numeral), 1))
    }
}

impl<G: Graph, const C: usize, const S: usize> Weights<C, S> for Expressions<G, C, S> {
    type Graph = G;
    const ABSORBS: bool = true;

    #[inline(always)]
    fn graph(&self) -> &G {
        &self.graph
    }

    #[inline(always)]
    fn multiply(&self, crossing: Crossing<'_, G::Value>, products: Products<'_, C, S>) {
        let counts =
            self.turned_counts[usize::from(crossing.link.kind.0)].get(crossing.orientation);
        products.add::<C, 0>(counts, &crossing.orientation.turn(&self.price_link(&crossing)));
    }

    #[inline(always)]
    fn step(&self, kind: Kind, chain: Chain, x_y_u: [&G::Value; 3]) -> Option<StepWeight<C, S>> {
        let orientation = Orientation { direction: Direction::Up, has_first_outside: true };
        let crossing = Crossing {
            link: Link { kind, chain, ..Link::default() },
            orientation,
            first_second_home: x_y_u,
        };
        Some(StepWeight {
            counts: self.counts[usize::from(kind.0)],
            scores: self.price_link(&crossing),
        })
    }

    fn roots(&self, targets: &[i64]) -> Vec<Leaf<G::Value, C, S>> {
        let mut roots = Vec::new();
        for (hand, &target) in (0..).zip(targets) {
            Chain::each(
                self.graph.rules(),
                Direction::Down,
                target.into(),
                &mut |chain, needed| {
                    let ((value, sign), origin) =
                        (G::value(&needed), Origin::new(LastStep::Root, chain));
                    let weight = Self::one(sign, self.price_chain(chain, needed).1);
                    roots.extend(weight.map(|weight| Leaf { value, hand, weight, origin }));
                },
            );
        }
        roots
    }

    fn leaves(
        &self,
        space: &dyn Space,
        cards: usize,
        _: &[Level<G, C, S>],
    ) -> Vec<Leaf<G::Value, C, S>> {
        let (rules, mut leaves) = (self.graph.rules(), Vec::new());
        let has_numerals = !rules.ops.notation.is_empty();
        for hand in
            (0..space.count(Shape::hand(cards)) as u32).take_while(|_| cards == 1 || has_numerals)
        {
            let dealt = space.hand(cards, hand);
            let mut add = |numeral: Option<Numeral>, number: Exact| {
                Chain::each(rules, Direction::Up, number.clone(), &mut |chain, made| {
                    let scores = Self::scores_of(numeral.as_ref())
                        .times(self.price_chain(chain, number.clone()).1);
                    let step = numeral.clone().map_or(LastStep::Card(dealt[0]), LastStep::Numeral);
                    let ((value, sign), origin) = (G::value(&made), Origin::new(step, chain));
                    leaves.extend(Self::one(sign, scores).map(|weight| Leaf {
                        value,
                        hand,
                        weight,
                        origin,
                    }));
                });
            };
            if let [card] = dealt[..] {
                add(None, Exact::whole(card.cast_signed()));
            }
            _ = Numeral::each(&dealt, rules, |allowed| {
                allowed.into_iter().for_each(|(numeral, number)| add(Some(numeral), number));
                Continue(())
            });
        }
        leaves
    }

    fn uncut_leaves(
        &self,
        space: &dyn Space,
        cards: usize,
        _: &[Level<G, C, S>],
        needed: &Values<G>,
    ) -> Vec<Leaf<u32, C, S>> {
        let (rules, mut leaves) = (self.graph.rules(), Vec::new());
        let has_numerals = !rules.ops.notation.is_empty();
        for (value, number) in (0..).zip(needed.list()).take_while(|_| cards == 1 || has_numerals) {
            let number = G::exact(number);
            let mut add = |written: &[u64], numeral: Option<Numeral>| {
                let weight = Self::one(POSITIVE, Self::scores_of(numeral.as_ref()));
                let origin = Origin::new(
                    numeral.map_or(LastStep::Card(written[0]), LastStep::Numeral),
                    Chain::NONE,
                );
                let found = space.id(written).zip(weight);
                leaves.extend(found.map(|(hand, weight)| Leaf { value, hand, weight, origin }));
            };
            if let Some(card @ 0..) = number.to_i64().filter(|_| cards == 1) {
                add(&[card.cast_unsigned()], None);
            }
            if has_numerals && rules.allows(&number) {
                for numeral in Numeral::of_length(cards, rules, &number, |_| true) {
                    add(&numeral.cards(), Some(numeral));
                }
            }
        }
        leaves
    }

    #[inline(always)]
    fn finish(&self, _: Shape, _: &G::Value, counts: [f64; C]) -> [f64; C] {
        counts
    }
}
