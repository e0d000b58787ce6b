//! Builds one fixed expression from an unordered bag of steps.
//!
//! A key tells which steps the easiest solution takes, but trees that differ only in which 6 goes
//! where share it. Building the tree from the bag alone makes every method write the same witness.
//! It may be another solution than the one that the bag came from, but it is as easy.

use smallvec::SmallVec;

use crate::score::Key;
use crate::{Binary, Card, Expression, Numeral, Rules, Token};

/// A step over values of any type that compares exactly.
#[derive(Clone)]
pub(crate) struct Step<V> {
    pub key: Key,
    pub token: Token,
    pub operands: SmallVec<[V; 2]>,
    pub result: V,
}

impl<V> Step<V> {
    /// A card, which costs nothing.
    pub fn card(card: impl Card, value: V) -> Self {
        Self { key: Key(0), token: Token::card(card), operands: SmallVec::new(), result: value }
    }

    pub fn numeral(numeral: Numeral, value: V) -> Self {
        let key = Key::numeral(&numeral);
        Self {
            key,
            token: Token::Numeral(numeral.into()),
            operands: SmallVec::new(),
            result: value,
        }
    }

    /// `in_order` says that `a` is no less than `b`; the larger operand of `+` and `*` goes first.
    pub fn binary(key: Key, op: Binary, [a, b, result]: [V; 3], in_order: bool) -> Self {
        let operands = if op.commutes() && !in_order { [b, a] } else { [a, b] }.into();
        Self { key, token: Token::Binary(op), operands, result }
    }
}

/// The expression that takes exactly `steps` from the sorted `cards` to `target`, in any order.
pub(crate) fn assemble<C: Card, V: PartialEq>(
    mut steps: Vec<Step<V>>,
    cards: &[C],
    value_of: impl Fn(C) -> V,
    target: V,
    rules: &Rules,
) -> Expression {
    // The cheapest steps go nearest the root, so that `*1` comes last.
    steps.sort_by_key(|step| step.key);
    let mut cards = SmallVec::<[C; 8]>::from_slice(cards);
    for step in &steps {
        if let Token::Numeral(numeral) = &step.token {
            for &digit in &numeral.digits {
                let at = cards.iter().position(|card| card.natural() == Some(digit.into()));
                cards.remove(at.expect("a numeral's digits were dealt"));
            }
        }
    }
    steps.extend(cards.into_iter().map(|card| Step::card(card, value_of(card))));
    let mut builder = Builder {
        unused: (1 << steps.len()) - 1,
        steps: &steps,
        tokens: Vec::with_capacity(steps.len()),
        unary_depth: rules.unary_depth,
    };
    let root = Open { value: &target, in_a_row: 0, later: None };
    assert!(builder.fill(Some(&root)), "the steps came from an expression");
    Expression::new(builder.tokens, rules)
}

/// A value that is still to be made.
struct Open<'a, V> {
    value: &'a V,
    /// The unary operators just above it.
    in_a_row: u8,
    /// The one to be made next.
    later: Option<&'a Self>,
}

struct Builder<'a, V> {
    steps: &'a [Step<V>],
    /// A bit for each step. A hand with scores has under 128, as its keys require too.
    unused: u128,
    tokens: Vec<Token>,
    unary_depth: u8,
}

impl<V: PartialEq> Builder<'_, V> {
    /// Places a step at the first open value, backtracking if the rest then cannot be placed.
    /// Right operands are placed first and tokens pushed on the way back, which is postfix order.
    fn fill(&mut self, open: Option<&Open<'_, V>>) -> bool {
        let Some(&Open { value, in_a_row, later }) = open else { return self.unused == 0 };
        let steps = self.steps;
        // With no branch, since which step it is cannot be foreseen.
        let makers =
            steps.iter().rev().fold(0, |bits, step| bits << 1 | u128::from(step.result == *value));
        let choices = makers & self.unused;
        let mut left = choices;
        while left != 0 {
            let bit = left & left.wrapping_neg();
            left ^= bit;
            let at = bit.trailing_zeros() as usize;
            let step = &steps[at];
            let is_twin = choices & bit >> 1 != 0
                && steps[at - 1].token == step.token
                && steps[at - 1].operands == step.operands;
            let open = |value, in_a_row, later| Open { value, in_a_row, later };
            self.unused ^= bit;
            let is_filled = !is_twin
                && match &step.operands[..] {
                    [] => self.fill(later),
                    [operand] => {
                        in_a_row < self.unary_depth
                            && self.fill(Some(&open(operand, in_a_row + 1, later)))
                    }
                    [left, right, ..] => self.fill(Some(&Open {
                        value: right,
                        in_a_row: 0,
                        later: Some(&open(left, 0, later)),
                    })),
                };
            if is_filled {
                self.tokens.push(step.token.clone());
                return true;
            }
            self.unused ^= bit;
        }
        false
    }
}
