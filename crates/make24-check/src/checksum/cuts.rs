//! The ways in which an expression can part the cards of a pattern. In any order a part is any
//! selection, and in a fixed order a stretch.

use super::patterns::{Card, Pattern, splits};

/// Where an operand stands in its step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
    /// Both steps count.
    Either,
}

impl Side {
    pub fn is_left(self) -> bool {
        self != Self::Right
    }

    pub fn is_right(self) -> bool {
        self != Self::Left
    }

    /// Where the other operand stands.
    pub fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Either => Self::Either,
        }
    }
}

/// The cards of an expression that are outside one of its nodes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Context {
    pub cards: Pattern,
    /// In a fixed order, how many of them stand before the node. Otherwise 0.
    before: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Cuts {
    pub fixed_order: bool,
}

/// The stretch of `cards` from `start` to `end`, and the context around it.
fn stretch(cards: &[Card], start: usize, end: usize) -> (Pattern, Context) {
    let around = [&cards[..start], &cards[end..]].concat();
    (cards[start..end].into(), Context { cards: around, before: start })
}

impl Cuts {
    /// The cards that a node can have, each time with its context.
    pub fn nodes(self, pattern: &[Card]) -> Vec<(Pattern, Context)> {
        if self.fixed_order {
            let ending_at = |end| (0..end).map(move |start| stretch(pattern, start, end));
            return (1..=pattern.len()).flat_map(ending_at).collect();
        }
        let in_context = |(node, cards)| (node, Context { cards, before: 0 });
        splits(pattern).into_iter().skip(1).map(in_context).collect()
    }

    /// The cards of the two operands of a node's step, and where the first stands.
    pub fn children(self, node: &[Card]) -> Vec<([Pattern; 2], Side)> {
        if self.fixed_order {
            let at_cut = |at: usize| ([node[..at].into(), node[at..].into()], Side::Left);
            return (1..node.len()).map(at_cut).collect();
        }
        // Two like children meet in both orders already.
        let side = |a: &Pattern, b: &Pattern| if a == b { Side::Left } else { Side::Either };
        let unordered = splits(node).into_iter().skip(1).filter(|(a, b)| a <= b);
        unordered.map(|(a, b)| (side(&a, &b), [a, b])).map(|(side, pair)| (pair, side)).collect()
    }

    /// For the step above a node: the cards of its other operand, its own context, and where that
    /// operand stands.
    pub fn siblings(self, context: &Context) -> Vec<((Pattern, Context), Side)> {
        let Context { ref cards, before } = *context;
        if self.fixed_order {
            let left = (0..before).map(|start| (stretch(cards, start, before), Side::Left));
            let right = |end| (stretch(cards, before, end), Side::Right);
            return left.chain((before + 1..=cards.len()).map(right)).collect();
        }
        self.nodes(cards).into_iter().map(|sibling| (sibling, Side::Either)).collect()
    }
}
