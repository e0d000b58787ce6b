//! Builds one fixed expression from an unordered bag of steps.
//!
//! A key tells which steps the easiest solution takes, but trees that differ only in which 6 goes
//! where share it. Building the tree from the bag alone makes every method write the same witness.
//! It may be another solution than the one that the bag came from, but it is as easy.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use indexmap::IndexSet;
use num_traits::PrimInt;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use wide::f64x4;

use super::tokens::{CARD, CODE_BITS, Packed, SmallCards, Tokens};
use crate::number::Number;
use crate::score::Key;
use crate::{Binary, Card, Expression, Rules, Token};

/// Names the values of some steps by doubles, which are equal only if the values are. A value has its
/// nearest double, unless it may share that with others. It then has a number that no such double has.
pub(crate) struct Names<N>(RefCell<IndexSet<N, FxBuildHasher>>);

impl<N: Number> Names<N> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    #[inline(always)]
    pub fn of(&self, value: &N) -> f64 {
        match value.is_told_by_its_double() {
            true => value.approx(),
            false => f64::from_bits(1 + self.0.borrow_mut().insert_full(value.clone()).0 as u64),
        }
    }

    /// Whether two of the values of these steps share their nearest double.
    pub fn are_confusable(&self, steps: &[Step]) -> bool {
        let untold = self.0.borrow();
        untold.iter().any(|one| {
            untold.iter().any(|other| one != other && one.approx() == other.approx())
                || steps.iter().any(|step| step.operands.contains(&one.approx()))
        })
    }

    /// A step with no operand, or with one.
    pub fn step(&self, key: Key, token: Token, operand: &N, result: &N) -> Step {
        Step { key, token, operands: [self.of(operand); 2], result: self.of(result) }
    }

    /// The larger operand of `+` and `*` goes first, unless the step `keeps_order`.
    #[inline(always)]
    pub fn binary(&self, key: Key, op: Binary, [a, b, result]: [&N; 3], keeps_order: bool) -> Step {
        let swaps = op.commutes() & !keeps_order & (a.approx() < b.approx());
        let operands = select_unpredictable(swaps, [b, a], [a, b]).map(|value| self.of(value));
        Step { key, token: Token::Binary(op), operands, result: self.of(result) }
    }
}

/// One step, with the [`Names`] of its values. The operands that it does not have mean nothing.
#[derive(Clone)]
pub(crate) struct Step {
    pub key: Key,
    pub token: Token,
    pub operands: [f64; 2],
    pub result: f64,
}

/// The expression that takes exactly `steps` from the sorted `cards` to `target`, in any order.
pub(crate) fn assemble<N: Number, C: Card>(
    steps: &[Step],
    names: &Names<N>,
    cards: &[C],
    target: &N,
    rules: &Rules,
) -> Expression {
    let mut cards = SmallVec::<[_; 8]>::from_slice(cards);
    for step in steps {
        if let Token::Numeral(numeral) = &step.token {
            for digit in numeral.cards() {
                let at = cards.iter().position(|card| card.natural() == Some(digit));
                cards.remove(at.expect("a numeral's digits were dealt"));
            }
        }
    }
    // Room for the largest bags would slow down the usual ones.
    let place = match steps.len() + cards.len() {
        ..12 => place::<_, u16, 12>,
        12..24 => place::<_, u32, 24>,
        _ => place::<_, u128, MOST_NODES>,
    };
    let name = |card: C| names.of(&N::given(card.value()));
    let of_cards = SmallVec::<[_; 8]>::from_iter(cards.iter().copied().map(name));
    Expression::of(place(steps, &cards, &of_cards, names.of(target), rules.unary_depth), rules)
}

/// A hand with scores has fewer steps and cards than this, as its keys require too.
const MOST_NODES: usize = 128;

/// An operand that is still to be made.
#[derive(Clone, Copy, Default)]
struct Open<B> {
    /// A bit for each node that has its value.
    makers: B,
    /// The unary operators just above it.
    in_a_row: u8,
    /// The position of the operand to be made next. That at 0 has no makers, and ends the list.
    later: u8,
}

/// Arranges steps and cards as a tree. The *nodes* are the steps from the cheapest and then the cards,
/// and are fewer than `NODES`. Each open operand takes the first node that has its value, so that `*1`
/// goes nearest the root, and the search goes back if the rest then cannot be placed. Right operands
/// are placed first, which is postfix order backwards.
fn place<C: Card, B: PrimInt + Default + From<u8>, const NODES: usize>(
    steps: &[Step],
    cards: &[C],
    of_cards: &[f64],
    target: f64,
    unary_depth: u8,
) -> Tokens {
    let (count, small_cards) = (steps.len() + cards.len(), SmallCards::new(cards));
    let (mut sources, mut arities, mut codes, mut results) =
        ([0; NODES], [0; NODES], [0; NODES], [f64::NAN; NODES]);
    let mut is_packed = small_cards.is_some();
    for (at, step) in steps.iter().enumerate() {
        // The place is counted, since the branches of a sort would be mispredicted.
        let is_before =
            |(of, other): (usize, &Step)| other.key.0 < step.key.0.wrapping_add(u64::from(of < at));
        let node = steps
            .iter()
            .enumerate()
            .map(is_before)
            .fold(0, |node, is| usize::wrapping_add(node, is.into()));
        let code = if let Token::Binary(op) = step.token { Packed::code(op) } else { None };
        arities[node] = 2 * u8::from(matches!(step.token, Token::Binary(_)))
            + u8::from(matches!(step.token, Token::Unary(_)));
        (sources[node], codes[node], results[node]) = (at, code.unwrap_or(0), step.result);
        is_packed &= code.is_some();
    }
    for (at, &name) in of_cards.iter().enumerate() {
        (codes[steps.len() + at], results[steps.len() + at]) = (CARD + at as u64, name);
    }
    let (none, one) = (B::zero(), B::one());
    let makers = |value: f64| {
        let (value, fours) = (f64x4::splat(value), results.as_chunks::<4>().0.iter());
        fours.rfold(none, |bits, &four| {
            bits << 4 | (f64x4::from(four).simd_eq(value).to_bitmask() as u8).into()
        })
    };
    // The root is at 1, and the two operands of each step follow it.
    let mut open = [[Open::default(); 2]; NODES];
    let open = open.as_flattened_mut();
    open[1].makers = makers(target);
    for (node, &source) in sources[..steps.len()].iter().enumerate() {
        [open[2 * node + 2].makers, open[2 * node + 3].makers] = steps[source].operands.map(makers);
    }

    // For each depth: the operand that is made there, the nodes that are left to try, and the one in use.
    let (mut made, mut untried, mut chosen) = ([1u8; NODES], [none; NODES], [0; NODES]);
    let (mut depth, mut unused, mut at, mut choices) = (0, !none, 1, open[1].makers);
    while depth < count {
        while choices == none {
            depth = depth.checked_sub(1).expect("the steps came from an expression");
            (at, unused) = (made[depth], unused | one << chosen[depth]);
            // A twin of the last node would fail as that did.
            let parts = |node: usize| {
                sources[..steps.len()].get(node).map(|&at| (&steps[at].token, &steps[at].operands))
            };
            choices = untried[depth];
            while choices != none
                && parts(choices.trailing_zeros() as usize) == parts(chosen[depth])
            {
                choices = choices & (choices - one);
            }
        }
        let (node, Open { in_a_row, later, .. }) =
            (choices.trailing_zeros() as usize, open[usize::from(at)]);
        (made[depth], untried[depth], chosen[depth]) = (at, choices ^ one << node, node);
        (depth, unused) = (depth + 1, unused ^ one << node);
        // Whether the node is a card cannot be foreseen, so a card has operands too, which nothing reads.
        let (arity, left) = (arities[node], 2 * node.min(steps.len()) + 2);
        let is_unary = arity == 1;
        (open[left].later, open[left].in_a_row, open[left + 1].later) =
            (later, u8::from(is_unary) * (in_a_row + 1), left as u8);
        at = select_unpredictable(arity == 0, later, left as u8 + arity - 1);
        choices = if is_unary && in_a_row >= unary_depth {
            none
        } else {
            open[usize::from(at)].makers & unused
        };
    }
    match small_cards.filter(|_| is_packed) {
        Some(cards) => Tokens::Packed(Packed {
            codes: chosen[..count].iter().fold(0, |all, &node| all << CODE_BITS | codes[node]),
            cards,
        }),
        None => Tokens::Listed(Vec::from_iter(chosen[..count].iter().rev().map(|&node| {
            match node.checked_sub(steps.len()) {
                Some(card) => Token::card(cards[card]),
                None => steps[sources[node]].token.clone(),
            }
        }))),
    }
}
