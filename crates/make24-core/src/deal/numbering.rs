//! Numbers the hands of one size that some holdings keep, without visiting any other hand.

use std::sync::Arc;

use super::holding::HeldCounts;
use super::sequences::Sequences;
use super::{Deck, Holding, Multisets};

/// A kept hand has a *number* among those that are kept, and an *id* among all of the deck's. Both
/// follow the lexicographic order, from 0. In a count, `u64::MAX` stands for that many or more.
pub trait Numbering: Send + Sync {
    /// How many hands are kept.
    fn count(&self) -> u64;
    /// How many hands the deck has.
    fn ids(&self) -> u64;
    /// The kept hand with this number, which must be below the count.
    fn unrank(&self, number: u64) -> Vec<u64>;
    /// The id of a hand, or `None` if the deck cannot deal it. The ids must not have saturated.
    fn id(&self, hand: &[u64]) -> Option<u64>;
}

pub(super) struct KeptSequences {
    kept: Sequences,
    /// Every sequence of the deck, unless all are kept.
    all: Option<Sequences>,
}

impl KeptSequences {
    pub fn new(deck: &Deck, cards: usize, holdings: &[Holding]) -> Option<Self> {
        let all = if holdings.is_empty() {
            None
        } else {
            Some(Sequences::new(deck.clone(), cards, &[])?)
        };
        Some(Self { kept: Sequences::new(deck.clone(), cards, holdings)?, all })
    }

    pub fn bytes(&self) -> usize {
        self.kept.bytes() + self.all.as_ref().map_or(0, Sequences::bytes)
    }

    fn all(&self) -> &Sequences {
        self.all.as_ref().unwrap_or(&self.kept)
    }
}

impl Numbering for KeptSequences {
    fn count(&self) -> u64 {
        self.kept.count()
    }

    fn ids(&self) -> u64 {
        self.all().count()
    }

    fn unrank(&self, number: u64) -> Vec<u64> {
        self.kept.unrank(number)
    }

    fn id(&self, hand: &[u64]) -> Option<u64> {
        self.all().rank(hand)
    }
}

pub(super) struct KeptMultisets {
    hands: Arc<Multisets>,
    cards: usize,
    holdings: Vec<Holding>,
    /// The ways to finish a hand with no rank below a given one: by held counts, cards left and that
    /// rank. It is empty if there are no holdings.
    from: Vec<u64>,
}

impl KeptMultisets {
    /// The length of its table. The length saturates.
    pub fn counts(deck: &Deck, cards: usize, holdings: &[Holding]) -> usize {
        let all_held = if holdings.is_empty() { 0 } else { HeldCounts(holdings).count() };
        all_held.saturating_mul((cards + 1) * (deck.values().len() + 1))
    }

    pub fn new(hands: Arc<Multisets>, cards: usize, holdings: &[Holding]) -> Self {
        let (ranks, from) =
            (hands.deck().values().len(), vec![0; Self::counts(hands.deck(), cards, holdings)]);
        let all_held = from.len() / ((cards + 1) * (ranks + 1));
        let mut kept = Self { hands, cards, holdings: holdings.into(), from };
        for (left, held) in (0..=cards).flat_map(|left| (0..all_held).map(move |held| (left, held)))
        {
            let start = kept.row(held, left);
            kept.from[start + ranks] = (left == 0 && HeldCounts(holdings).is_complete(held)).into();
            for rank in (0..ranks).rev() {
                let with_rank = kept.runs(held, left, rank).map(|(_, _, ways)| ways);
                kept.from[start + rank] =
                    with_rank.fold(kept.from[start + rank + 1], u64::saturating_add);
            }
        }
        kept
    }

    fn row(&self, held: usize, left: usize) -> usize {
        (held * (self.cards + 1) + left) * (self.hands.deck().values().len() + 1)
    }

    /// The copies of a rank that can come next, the most first, each with the held and the ways to
    /// finish after it.
    fn runs(
        &self,
        held: usize,
        left: usize,
        rank: usize,
    ) -> impl Iterator<Item = (usize, usize, u64)> {
        let deck = self.hands.deck();
        (1..=deck.usable(rank, left)).rev().filter_map(move |copies| {
            let held = HeldCounts(&self.holdings).with(held, deck.values()[rank], copies)?;
            Some((copies, held, self.from[self.row(held, left - copies) + rank + 1]))
        })
    }
}

impl Numbering for KeptMultisets {
    fn count(&self) -> u64 {
        if self.holdings.is_empty() { self.ids() } else { self.from[self.row(0, self.cards)] }
    }

    fn ids(&self) -> u64 {
        self.hands.count(self.cards)
    }

    fn id(&self, hand: &[u64]) -> Option<u64> {
        self.hands.rank(hand)
    }

    fn unrank(&self, mut number: u64) -> Vec<u64> {
        if self.holdings.is_empty() {
            return self.hands.unrank(self.cards, number);
        }
        let values = self.hands.deck().values();
        let (mut hand, mut held, mut lowest) = (Vec::with_capacity(self.cards), 0, 0);
        while let left @ 1.. = self.cards - hand.len() {
            let row = &self.from[self.row(held, left)..][lowest..=values.len()];
            let skipped = row.partition_point(|&rest| row[0] - rest <= number) - 1;
            number -= row[0] - row[skipped];
            let rank = lowest + skipped;
            let mut holds_it = |&(_, _, ways): &(usize, usize, u64)| {
                number.checked_sub(ways).map(|rest| number = rest).is_none()
            };
            let (copies, next, _) =
                self.runs(held, left, rank).find(&mut holds_it).expect("the counts add up");
            hand.extend(std::iter::repeat_n(values[rank], copies));
            (held, lowest) = (next, rank + 1);
        }
        hand
    }
}
