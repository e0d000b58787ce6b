//! Builds one fixed expression from an unordered bag of steps.
//!
//! A key tells which steps the easiest solution takes, but trees that differ only in which 6 goes
//! where share it. Building the tree from the bag alone makes every method write the same witness.
//! It may be another solution than the one that the bag came from, but it is as easy.

use smallvec::SmallVec;

use crate::cost::Key;
use crate::hands::Cards;
use crate::{Binary, Expression, Numeral, Rules, Token};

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
    pub fn card(card: u64, value: V) -> Self {
        Self { key: Key(0), token: Token::Card(card), operands: SmallVec::new(), result: value }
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

/// The expression that takes exactly `steps` from the sorted `cards` to `target`.
pub(crate) fn assemble<V: PartialEq>(
    mut steps: Vec<Step<V>>,
    cards: &[u64],
    value_of: impl Fn(u64) -> V,
    target: V,
    rules: &Rules,
) -> Expression {
    // The cheapest steps go nearest the root, so that `*1` comes last.
    steps.sort_by_key(|step| step.key);
    let mut cards = Cards::from_slice(cards);
    for step in &steps {
        if let Token::Numeral(numeral) = &step.token {
            for &digit in &numeral.digits {
                let at = cards.iter().position(|&card| card == u64::from(digit));
                cards.remove(at.expect("a numeral's digits were dealt"));
            }
        }
    }
    steps.extend(cards.into_iter().map(|card| Step::card(card, value_of(card))));
    let mut builder = Builder {
        unused: (1 << steps.len()) - 1,
        steps: &steps,
        open: smallvec::smallvec![(&target, 0)],
        tokens: Vec::with_capacity(steps.len()),
        unary_depth: rules.unary_depth,
    };
    assert!(builder.fill(), "the steps came from an expression");
    Expression::new(builder.tokens, rules)
}

struct Builder<'a, V> {
    steps: &'a [Step<V>],
    /// A bit for each step. A hand with scores has under 128, as its keys require too.
    unused: u128,
    /// Values still to be made, each with the unary operators just above it.
    open: SmallVec<[(&'a V, u8); 12]>,
    tokens: Vec<Token>,
    unary_depth: u8,
}

impl<V: PartialEq> Builder<'_, V> {
    fn is_unused(&self, at: usize) -> bool {
        self.unused >> at & 1 == 1
    }

    /// Places a step at the last open value, backtracking if the rest then cannot be placed.
    /// Right operands are placed first and tokens pushed on the way back, which is postfix order.
    fn fill(&mut self) -> bool {
        let Some((value, in_a_row)) = self.open.pop() else { return self.unused == 0 };
        let depth = self.open.len();
        for (at, step) in self.steps.iter().enumerate() {
            if step.result != *value || !self.is_unused(at) {
                continue;
            }
            let twin =
                |other: &Step<V>| other.token == step.token && other.operands == step.operands;
            let in_a_row = if step.operands.len() == 1 { in_a_row + 1 } else { 0 };
            if in_a_row > self.unary_depth
                || (at > 0 && self.is_unused(at - 1) && twin(&self.steps[at - 1]))
            {
                continue;
            }
            self.unused ^= 1 << at;
            self.open.extend(step.operands.iter().map(|operand| (operand, in_a_row)));
            if self.fill() {
                self.tokens.push(step.token.clone());
                return true;
            }
            self.open.truncate(depth);
            self.unused ^= 1 << at;
        }
        self.open.push((value, in_a_row));
        false
    }
}
