//! How the join is cut into passes.
//!
//! Every expression has exactly one lowest node that holds over half the cards. That node cuts
//! the hand into a context and two children. The largest of the three is indexed, and the other
//! two are combined and looked up in the index. A *pass* handles one index, for one size of hand.
//! Where that node is a leaf, such as a long numeral, it is looked up in its context's own table.

use super::layer::{Layer, Parting};
use super::link::Direction;
use super::weight::Weight;

pub(super) struct Pass {
    /// The size of a hand.
    pub cards: usize,
    /// `Up` combines two children and indexes contexts. `Down` combines a context with a child.
    pub direction: Direction,
    /// The cards of an indexed part, or of a leaf.
    pub indexed: usize,
    /// The sizes of the smaller child. A leaf has none.
    pub smaller: Vec<usize>,
}

/// How a pass finds what completes its combined parts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finding {
    ByValue,
    /// Above half a hand there are no tables, and the pass serves only `0*x` and `0/x`.
    Absorbed,
    /// The pass's combined parts are contexts.
    Leaves,
}

impl Pass {
    /// The passes of a layer, its largest hands first.
    pub fn all<W: Weight>(layer: &Layer<'_>) -> Vec<Self> {
        let of_size = |cards: usize| {
            let leaves = (cards / 2 + 1..=cards).filter(move |&size| W::has_uncut(layer, size));
            let of_leaf = move |indexed| Self {
                cards,
                direction: Direction::Down,
                indexed,
                smaller: Vec::new(),
            };
            Self::with_cuts(cards).into_iter().chain(leaves.map(of_leaf))
        };
        layer.sizes.clone().rev().flat_map(of_size).collect()
    }

    /// The passes whose node has two children.
    pub fn with_cuts(cards: usize) -> Vec<Self> {
        let half = cards / 2;
        let mut passes = Vec::new();
        let mut add = |direction, indexed, size| match passes
            .iter_mut()
            .find(|p: &&mut Self| (p.direction, p.indexed) == (direction, indexed))
        {
            Some(pass) => pass.smaller.push(size),
            None => passes.push(Self { cards, direction, indexed, smaller: vec![size] }),
        };
        for larger in 1..cards {
            for smaller in
                (1..=larger.min(cards - larger)).filter(|smaller| smaller + larger > half)
            {
                let context = cards - smaller - larger;
                // The target is a leaf of the context, so a context is as large as one more card.
                if context >= larger {
                    add(Direction::Up, context, smaller);
                } else {
                    add(Direction::Down, larger, smaller);
                }
            }
        }
        passes
    }

    pub fn finding(&self) -> Finding {
        match self.smaller[..] {
            [] => Finding::Leaves,
            _ if self.indexed > self.cards / 2 => Finding::Absorbed,
            _ => Finding::ByValue,
        }
    }

    /// The cards of a combined part.
    pub fn combined(&self) -> usize {
        self.cards - self.indexed
    }

    /// The partings of the combined part with these sorted cards.
    pub fn partings(&self, layer: &Layer<'_>, combined: &[u64]) -> Vec<Parting> {
        let mut partings =
            layer.partings(self.direction, combined, |size| self.smaller.contains(&size));
        for parting in &mut partings {
            // Children of one size take each other's place in the index.
            let size = parting.parts[1].size as usize;
            parting.twice |= self.direction == Direction::Down && size == self.indexed;
        }
        partings
    }
}
