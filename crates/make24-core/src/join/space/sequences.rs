//! Ids for hands whose order is fixed. The digits of an id are the ranks of the cards, and an outside
//! tree has the position of its hole as one more digit on top. A union inserts the digits of one id
//! among those of the other.
//!
//! Every sequence of the deck's values has an id, even one with more copies than the deck holds.
//!
//! **Time** is one multiplication for a union, and no **memory** is needed.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Indexing, Place, Selection, Shape, Union, UnionRows};
use crate::Deck;

pub struct SequenceSpace {
    pub deck: Deck,
}

/// An id with a gap among its digits, into which the digits of a second sub-hand go.
#[derive(Clone, Copy)]
struct Opening {
    /// The id of the union with the sub-hand whose id is 0.
    first: u32,
    /// The place value of the gap.
    stride: u32,
}

impl Opening {
    fn with(self, second: u32) -> u32 {
        self.first.wrapping_add(self.stride.wrapping_mul(second))
    }
}

impl SequenceSpace {
    fn sequences(&self, cards: usize) -> usize {
        self.deck.values().len().pow(cards as u32)
    }

    fn opening(&self, Union { first, second_cards, place, .. }: Union, id: usize) -> Opening {
        let (hole, digits) = (id / self.sequences(first.cards), id % self.sequences(first.cards));
        // These are the numbers of cards that stand before the new ones, and before the new hole.
        let (before, new_hole) = match (first.is_outside, place) {
            (false, Place::Before) => (0, 0),
            (false, Place::After | Place::InHole) => (first.cards, 0),
            (true, Place::Before) => (hole, hole + second_cards),
            (true, Place::After) => (hole, hole),
            (true, Place::InHole) => (hole, 0),
        };
        let stride = self.sequences(first.cards - before);
        let spread = digits / stride * self.sequences(second_cards) * stride + digits % stride;
        let first = new_hole * self.sequences(first.cards + second_cards) + spread;
        Opening { first: first as u32, stride: stride as u32 }
    }
}

impl Indexing for SequenceSpace {
    fn count(&self, shape: Shape) -> usize {
        self.sequences(shape.cards) * if shape.is_outside { shape.cards + 1 } else { 1 }
    }

    fn hand(&self, cards: usize, id: u32) -> Vec<u64> {
        let values = self.deck.values();
        (0..cards)
            .rev()
            .map(|later| values[id as usize / self.sequences(later) % values.len()])
            .collect()
    }

    fn id(&self, cards: &[u64]) -> Option<u32> {
        let ranks = self.deck.values().len() as u32;
        cards.iter().try_fold(0, |id, &card| Some(id * ranks + self.deck.rank_of(card)? as u32))
    }

    fn unions(&self, union: Union, columns: Range<usize>) -> Box<dyn UnionRows + '_> {
        let firsts = columns.clone().filter(|_| !union.has_first_in_rows);
        let openings = firsts.map(|id| self.opening(union, id)).collect();
        let (start, ids) = (columns.start as u32, vec![0; columns.len()]);
        Box::new(Rows { space: self, union, start, openings, ids })
    }

    fn selections(&self, hand: &[u64], use_all: bool) -> SmallVec<[Selection; 1]> {
        // A selection is a bit for each position. Of two that are as easy, the solver takes the lower.
        let all = (1u32 << hand.len()) - 1;
        let select = |positions: u32| {
            let kept = hand.iter().enumerate().filter(|(at, _)| positions >> at & 1 == 1);
            let cards: SmallVec<[u64; 12]> = kept.map(|(_, &card)| card).collect();
            let id = self.id(&cards).expect("the deck deals this hand");
            Selection { cards: cards.len(), id, labellings: 1 }
        };
        (if use_all { all } else { 1 }..=all).map(select).collect()
    }
}

struct Rows<'s> {
    space: &'s SequenceSpace,
    union: Union,
    /// The first column.
    start: u32,
    /// Where the columns are the first operand of the union, each has an opening.
    openings: Vec<Opening>,
    ids: Vec<u32>,
}

impl UnionRows for Rows<'_> {
    fn row(&mut self, row: usize) -> &[u32] {
        let ids = self.ids.iter_mut();
        if self.union.has_first_in_rows {
            let opening = self.space.opening(self.union, row);
            ids.zip(self.start..u32::MAX).for_each(|(id, second)| *id = opening.with(second));
        } else {
            ids.zip(&self.openings).for_each(|(id, opening)| *id = opening.with(row as u32));
        }
        &self.ids
    }
}
