//! Recovers the steps of an easiest solution from its [`Clue`], with no search.
//!
//! Each origin names the terms beneath it, down to the cards. The values are computed again on the
//! way back up: first that of the hole, and then that of each node of the context in turn.

use super::totals::Clue;
use crate::join::graph::{Chain, Graph, Kind};
use crate::join::kernel::{LastStep, Level, Origin};
use crate::number::Number;
use crate::score::{Key, Size};
use crate::witness::{Step, assemble, assemble_in_order};
use crate::{Expression, Token};

/// More than most solutions have, with their cards.
const USUAL_STEPS: usize = 16;

pub(super) struct Tracer<'t, G: Graph, const C: usize, const S: usize> {
    graph: &'t G,
    reach: &'t [Level<G, C, S>],
    need: &'t [Level<G, C, S>],
    steps: Vec<Step<G::Number>>,
}

fn origin_of<G: Graph, const C: usize, const S: usize>(
    level: &Level<G, C, S>,
    term: u32,
    sign: usize,
) -> Origin {
    level.polynomials.origins[term as usize * S + sign]
}

impl<'t, G: Graph, const C: usize, const S: usize> Tracer<'t, G, C, S> {
    pub fn new(graph: &'t G, [reach, need]: [&'t [Level<G, C, S>]; 2]) -> Self {
        Self { graph, reach, need, steps: Vec::with_capacity(USUAL_STEPS) }
    }

    /// The witness that has this clue and this key, and uses all of `cards`. `None` if the key leaves
    /// the choice among several to the order of the solver's search.
    pub fn witness(mut self, clue: Clue, key: u64, cards: &[u64]) -> Option<Expression> {
        let hole = self.made(clue.hole);
        let (target, rules) = (self.filled(clue.context, hole), self.graph.rules());
        let keys = self.steps.iter().map(|step| step.key.0);
        assert_eq!(keys.sum::<u64>(), key, "a clue leads to the easiest solution");
        // A fingerprint is of the nearest doubles, so it cannot tell apart values that share one.
        let values = || self.steps.iter().flat_map(|step| &step.operands);
        let is_confusable =
            |one: &G::Number| values().any(|other| one != other && one.approx() == other.approx());
        if values().any(|value| !value.is_told_by_its_double() && is_confusable(value)) {
            return None;
        }
        let value_of = |card: u64| G::Number::whole(card.cast_signed());
        if rules.space().is_ordered() {
            return assemble_in_order(&self.steps, cards, value_of, &target, rules);
        }
        Some(assemble(self.steps, cards, value_of, target, rules))
    }

    /// Takes the steps of an expression, and returns its value.
    fn made(&mut self, origin: Origin) -> G::Number {
        let (step, chain) = origin.read();
        let bare = match step {
            LastStep::Root => unreachable!("the root is a context"),
            LastStep::Card(card) => G::Number::whole(card.cast_signed()),
            LastStep::Numeral(numeral) => {
                let value = G::Number::from_exact(numeral.value());
                self.steps.push(Step::numeral(numeral, value.clone()));
                value
            }
            LastStep::Link { kind, terms, cards, signs } => {
                let origin = |at: usize| origin_of(&self.reach[cards[at]], terms[at], signs[at]);
                // Both are read before either is followed, so that their cache misses overlap.
                let (x, y) = (origin(0), origin(1));
                let (x, y) = (self.made(x), self.made(y));
                self.binary(kind, signs, x, y)
            }
        };
        self.unary(chain, bare)
    }

    /// Takes the steps of a context, and returns the value that it makes of its `hole`.
    fn filled(&mut self, origin: Origin, hole: G::Number) -> G::Number {
        let (step, chain) = origin.read();
        let x = self.unary(chain, hole);
        let LastStep::Link { kind, terms, cards, signs: [of_u, of_y, of_x] } = step else {
            return x;
        };
        let around = origin_of(&self.need[cards[0]], terms[0], of_u);
        let y = self.made(origin_of(&self.reach[cards[1]], terms[1], of_y));
        let u = self.binary(kind, [of_x, of_y, of_u], x, y);
        self.filled(around, u)
    }

    /// Takes the easiest step of a link that has these signs.
    #[inline]
    fn binary(&mut self, kind: Kind, signs: [usize; 3], x: G::Number, y: G::Number) -> G::Number {
        let (rules, mut easiest) = (self.graph.rules(), None::<(Key, _, _)>);
        for &step in
            self.graph.written()[usize::from(kind.0)].iter().filter(|step| step.signs == signs)
        {
            let [left, right] = step.operands(&x, &y);
            let Some(result) = step.op.apply(left, right, rules.growth_limit()) else { continue };
            let key = Key::binary(step.op, Size::of(left), Size::of(right), Size::of(&result));
            if easiest.as_ref().is_none_or(|&(least, ..)| key < least) {
                easiest = Some((key, step, result));
            }
        }
        let (key, step, result) = easiest.expect("a link has a step");
        let [left, right] = step.operands(x, y);
        let in_order = left.approx() >= right.approx();
        self.steps.push(Step::binary(key, step.op, [left, right, result.clone()], in_order));
        result
    }

    #[inline(always)]
    fn unary(&mut self, chain: Chain, operand: G::Number) -> G::Number {
        if chain == Chain::NONE { operand } else { self.chain(chain, &operand) }
    }

    fn chain(&mut self, chain: Chain, operand: &G::Number) -> G::Number {
        G::Number::from_exact(chain.apply(
            self.graph.rules(),
            operand.to_exact(),
            |op, operand, result| {
                let key = Key::unary(op, Size::of(operand), Size::of(result));
                let [operand, result] =
                    [operand, result].map(|value| G::Number::from_exact(value.clone()));
                self.steps.push(Step {
                    key,
                    token: Token::Unary(op),
                    operands: smallvec::smallvec![operand],
                    result,
                });
            },
        ))
    }
}
