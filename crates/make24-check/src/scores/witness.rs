//! What a witness costs. It is written with the fewest brackets, so `11+1+11+1` may have been
//! scored as 12+12, and its cost is the least over the brackets that could have been dropped.

use num_rational::BigRational;

use super::{Cost, Weights, is_scored, needs_negatives};
use crate::card::cards_of;
use crate::{Binary, Dealt, Rules, Token};

/// A value with the least cost of making it; `None` if no grouping is allowed and scored.
type Costed = Option<(BigRational, Cost)>;

/// Operands with operators of one rank between them, each after the operator that takes it in.
struct Chain {
    first: Costed,
    later: Vec<(Binary, Costed)>,
}

fn is_of_one_rank(a: Binary, b: Binary) -> bool {
    use Binary::{Add, Div, Mul, Sub};
    matches!((a, b), (Add | Sub, Add | Sub) | (Mul | Div, Mul | Div))
}

impl Weights {
    /// The least cost of the steps that the valid witness `tokens` of `cards` may stand for. With
    /// `concat`, `12` may be a card or two cards, and this takes it for a card while there is one.
    pub fn of_witness(
        &self,
        tokens: &[Token],
        cards: &[impl Dealt],
        rules: &Rules,
    ) -> Option<Cost> {
        let (mut stack, mut unused): (Vec<Chain>, _) = (Vec::new(), cards_of(cards));
        let scores_all = needs_negatives(rules, &unused);
        let alone = |first| Chain { first, later: Vec::new() };
        for token in tokens {
            let chain = match token {
                Token::Number(numeral) => {
                    let card = unused.iter().position(|&card| Some(card) == numeral.card());
                    let cost =
                        card.map(|at| unused.remove(at)).map_or(self.numeral(numeral), |_| 0);
                    alone(Some((numeral.value(), cost)))
                }
                Token::Card(card) => alone(Some((card.value(), 0))),
                Token::Unary(op) => {
                    let (operand, cost) = self.of_chain(stack.pop()?, rules, scores_all)?;
                    let value = rules.unary_step(*op, &operand)?;
                    let cost = cost + self.unary(*op, &operand, &value);
                    alone(Some((value, cost)))
                }
                Token::Binary(op) => {
                    let (right, mut left) =
                        (self.of_chain(stack.pop()?, rules, scores_all), stack.pop()?);
                    if !left.later.first().is_none_or(|(other, _)| is_of_one_rank(*op, *other)) {
                        left = alone(self.of_chain(left, rules, scores_all));
                    }
                    left.later.push((*op, right));
                    left
                }
            };
            stack.push(chain);
        }
        self.of_chain(stack.pop()?, rules, scores_all).map(|(_, cost)| cost)
    }

    fn of_chain(&self, Chain { first, later }: Chain, rules: &Rules, scores_all: bool) -> Costed {
        let (ops, later): (Vec<Binary>, Vec<Costed>) = later.into_iter().unzip();
        // By length less one, then first operand. The operator before an operand has its position less one.
        let mut stretches: Vec<Vec<Costed>> = vec![[first].into_iter().chain(later).collect()];
        for steps in 1..=ops.len() {
            let grouped = |start: usize, left_steps: usize| {
                let (op, right_steps) = (ops[start + left_steps], steps - 1 - left_steps);
                // Brackets are dropped only after `+` and `*`.
                (right_steps == 0 || matches!(op, Binary::Add | Binary::Mul)).then_some(())?;
                let (a, of_a) = stretches[left_steps][start].as_ref()?;
                let (b, of_b) = stretches[right_steps][start + left_steps + 1].as_ref()?;
                let value = rules
                    .binary_step(op, a, b)
                    .filter(|value| scores_all || is_scored([a, b, value]))?;
                let cost = of_a + of_b + self.binary(op, [a, b, &value]);
                Some((value, cost))
            };
            let cheapest = |start| {
                (0..steps).filter_map(|left| grouped(start, left)).min_by_key(|(_, cost)| *cost)
            };
            stretches.push((0..=ops.len() - steps).map(cheapest).collect());
        }
        stretches.pop()?.pop()?
    }
}
