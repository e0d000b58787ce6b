//! Hands as sequences. An id has the ranks of the cards as its digits, and that of a context has
//! the position of its hole above them. A union puts one number's digits among the other's.
//!
//! Every sequence of the deck's values has an id, even one with more copies than the deck holds.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Place, Selection, Shape, Space, Union, UnionRows};
use crate::Deck;

pub(super) struct SequenceSpace {
    deck: Deck,
}

/// A sub-hand or a context, ready for a sub-hand of some size to be put into it.
#[derive(Clone, Copy)]
struct Opening {
    /// The id of the union with the first sub-hand.
    first: u32,
    /// What each later sub-hand adds to that.
    stride: u32,
}

impl Opening {
    #[inline(always)]
    fn with(self, second: u32) -> u32 {
        self.first.wrapping_add(self.stride.wrapping_mul(second))
    }
}

impl SequenceSpace {
    pub fn new(deck: Deck) -> Self {
        Self { deck }
    }

    fn sequences(&self, cards: usize) -> usize {
        self.deck.values().len().pow(cards as u32)
    }

    fn opening(&self, Union { first, second_cards, place, .. }: Union, id: usize) -> Opening {
        let (hole, digits) = (id / self.sequences(first.cards), id % self.sequences(first.cards));
        // How many cards stand before the new ones, and before the hole of the union.
        let (before, new_hole) = match (first.is_context, place) {
            (false, Place::Before) => (0, 0),
            (false, Place::After | Place::Inside) => (first.cards, 0),
            (true, Place::Before) => (hole, hole + second_cards),
            (true, Place::After) => (hole, hole),
            (true, Place::Inside) => (hole, 0),
        };
        let stride = self.sequences(first.cards - before);
        let spread = digits / stride * self.sequences(second_cards) * stride + digits % stride;
        let first = new_hole * self.sequences(first.cards + second_cards) + spread;
        Opening { first: first as u32, stride: stride as u32 }
    }
}

impl Space for SequenceSpace {
    fn count(&self, shape: Shape) -> usize {
        self.sequences(shape.cards) * if shape.is_context { shape.cards + 1 } else { 1 }
    }

    fn places(&self) -> &'static [Place] {
        &[Place::After, Place::Before]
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
    /// One for each column, where those are the first of the union.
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
