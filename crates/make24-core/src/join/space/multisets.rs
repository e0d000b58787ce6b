//! Ids for hands whose order is free. An outside tree is known by its cards alone.
//!
//! A row of unions starts from the ids of the columns, and adds the row's cards one at a time.
//! Neighbouring rows share all their cards but the last, and so all those steps but the last.
//!
//! **Time** is about one array read for a union. **Memory** is a word for each sub-hand and card value.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Indexing, Selection, Shape, Union, UnionRows};
use crate::Multisets;
use crate::deal::{Cards, Split};

/// A hand, written as its highest card and the rest.
#[derive(Clone, Copy)]
struct LastCard {
    /// The id of the rest.
    rest: u32,
    /// The rank of that card, and how many of it the hand has.
    rank: u32,
    copies: u32,
}

pub struct MultisetSpace<'g> {
    hands: Cow<'g, Multisets>,
    /// `with_card[size][rank][id]` is the id of that hand with one more card of that rank. The id one
    /// past the last stands for any hand that the deck cannot deal.
    with_card: Vec<Vec<Vec<u32>>>,
    /// Each hand by size and then by id, but for the largest hands.
    last_cards: Vec<Vec<LastCard>>,
}

impl<'g> MultisetSpace<'g> {
    pub fn new(hands: Cow<'g, Multisets>, cards: usize) -> Self {
        let (deck, mut with_card) = (hands.deck(), Vec::<Vec<Vec<u32>>>::new());
        let mut last_cards = vec![vec![LastCard { rest: 0, rank: 0, copies: 0 }]];
        for size in 0..cards {
            let (smaller, mut larger) = (&last_cards[size], Vec::new());
            let (ranks, undealt) = (deck.values().len() as u32, hands.count(size + 1) as u32);
            // A card that is no lower than the others comes last, so those unions are in order. Each hand
            // has the least rank that can follow it, and the id that ends its unions.
            let mut end = 0;
            let runs = Vec::from_iter((0..).zip(smaller).map(|(rest, hand)| {
                let is_spent = hand.copies as usize >= deck.usable(hand.rank as usize, cards);
                let (least, is_kept) = (hand.rank + u32::from(is_spent), size + 1 < cards.max(2));
                let copies = |rank| if rank == hand.rank { hand.copies + 1 } else { 1 };
                let with = |rank| LastCard { rest, rank, copies: copies(rank) };
                larger.extend((least..ranks).take_while(|_| is_kept).map(with));
                end += ranks - least;
                (least, end)
            }));
            let with_last = |id: u32, rank: u32| match runs.get(id as usize) {
                Some(&(least, end)) if rank >= least => end - (ranks - rank),
                _ => undealt,
            };
            let of_rank = |rank: u32| {
                // To add a lower card, take the highest card off, add that one, and put it back.
                let union = |(id, hand): (usize, &LastCard)| match rank < hand.rank {
                    true => {
                        with_last(with_card[size - 1][rank as usize][hand.rest as usize], hand.rank)
                    }
                    false => with_last(id as u32, rank),
                };
                Vec::from_iter(smaller.iter().enumerate().map(union).chain([undealt]))
            };
            let table = crate::parallel::map(0..ranks, of_rank);
            with_card.push(table);
            last_cards.push(larger);
        }
        Self { hands, with_card, last_cards }
    }
}

impl Indexing for MultisetSpace<'_> {
    fn count(&self, shape: Shape) -> usize {
        self.hands.count(shape.cards) as usize
    }

    fn hand(&self, cards: usize, id: u32) -> Vec<u64> {
        self.hands.unrank(cards, id.into())
    }

    fn id(&self, cards: &[u64]) -> Option<u32> {
        let mut sorted = Cards::from_slice(cards);
        sorted.sort_unstable();
        Some(self.hands.rank(&sorted)? as u32)
    }

    fn unions(&self, union: Union, columns: Range<usize>) -> Box<dyn UnionRows + '_> {
        let [of_rows, of_columns] = union.axes().map(|shape| shape.cards);
        Box::new(Rows {
            with_card: &self.with_card[of_columns..],
            last_cards: &self.last_cards,
            starts: vec![None; of_rows + 1],
            steps: vec![
                columns
                    .clone()
                    .filter(|_| of_rows != 1)
                    .map(|column| column as u32)
                    .collect();
                of_rows + 1
            ],
            columns,
        })
    }

    fn selections(&self, hand: &[u64], use_all: bool) -> SmallVec<[Selection; 1]> {
        let mut selections = SmallVec::new();
        if use_all {
            let (mut labellings, mut copies) = (1, 1);
            for pair in hand.windows(2) {
                copies = if pair[0] == pair[1] { copies + 1 } else { 1 };
                labellings *= copies;
            }
            let id = self.hands.rank(hand).expect("the deck deals this hand") as u32;
            selections.push(Selection { cards: hand.len(), id, labellings });
        } else {
            self.hands.each_split(hand, |Split { taken, labellings, .. }| {
                let selection =
                    Selection { cards: taken.size, id: self.hands.id(taken) as u32, labellings };
                selections.extend((taken.size > 0).then_some(selection));
            });
        }
        selections
    }
}

struct Rows<'s> {
    /// The space's tables, from those for the size of the columns onwards.
    with_card: &'s [Vec<Vec<u32>>],
    last_cards: &'s [Vec<LastCard>],
    /// For each k, the id of the lowest k cards of the last row, and their unions with the columns.
    starts: Vec<Option<u32>>,
    steps: Vec<Vec<u32>>,
    columns: Range<usize>,
}

impl Rows<'_> {
    /// Makes `steps[size]` the unions of the columns with the hand of this size and id.
    fn step_to(&mut self, size: usize, id: u32) {
        if size > 0 && self.starts[size].replace(id) != Some(id) {
            let LastCard { rest, rank, .. } = self.last_cards[size][id as usize];
            self.step_to(size - 1, rest);
            let (with_card, (before, after)) =
                (&self.with_card[size - 1][rank as usize][..], self.steps.split_at_mut(size));
            after[0]
                .iter_mut()
                .zip(&before[size - 1])
                .for_each(|(union, &id)| *union = with_card[id as usize]);
        }
    }
}

impl UnionRows for Rows<'_> {
    fn row(&mut self, row: usize) -> &[u32] {
        let size = self.steps.len() - 1;
        // A row of one card is a part of the space's own table.
        if size == 1 {
            return &self.with_card[0][row][self.columns.clone()];
        }
        self.step_to(size, row as u32);
        &self.steps[size]
    }

    fn look_up(&mut self, row: usize, columns: &mut [u32]) {
        columns.iter_mut().for_each(|column| *column += self.columns.start as u32);
        // The lowest card is added last, so that neighbouring rows read one part of the largest table.
        let (sizes, mut id) = (self.last_cards[1..self.steps.len()].iter().rev(), row);
        for (with_card, last_cards) in self.with_card.iter().zip(sizes) {
            let LastCard { rest, rank, .. } = last_cards[id];
            columns.iter_mut().for_each(|union| *union = with_card[rank as usize][*union as usize]);
            id = rest as usize;
        }
    }
}
