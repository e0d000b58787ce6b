//! The hands of a census: all that the deck allows, or those with so many cards from given lists.

use std::ops::Range;

use crate::holding::Tallies;
use crate::{Deck, Hands, Holding};

/// The most counts in a dealer's table.
const MAX_COUNTS: usize = 1 << 23;

/// Numbers the kept hands of one size in the order of their ids, without visiting any other.
///
/// ```
/// # use make24_core::{Dealer, Deck, Holding};
/// let aces = Holding { cards: 3..=3, values: vec![1] };
/// let dealer = Dealer::new(Deck::new((1..=13).map(|value| (value, Some(4))))?, 4, &[aces]);
/// assert_eq!(dealer.count(), 12);
/// assert_eq!(dealer.deal(0..1).next(), Some((1, vec![1, 1, 1, 2])));
/// # Ok::<(), make24_core::DeckError>(())
/// ```
pub struct Dealer {
    hands: Hands,
    cards: usize,
    holdings: Vec<Holding>,
    /// By tally, cards left and rank: the ways to finish a hand with no rank below that. Empty with
    /// no holdings.
    from: Vec<u64>,
}

fn counts(deck: &Deck, cards: usize, holdings: &[Holding]) -> usize {
    let tallies = if holdings.is_empty() { 0 } else { Tallies(holdings).count() };
    tallies.saturating_mul((cards + 1) * (deck.values().len() + 1))
}

impl Dealer {
    /// Whether there are few enough holdings, for this deck and size of hand.
    pub fn is_possible(deck: &Deck, cards: usize, holdings: &[Holding]) -> bool {
        counts(deck, cards, holdings) <= MAX_COUNTS
    }

    /// The bytes that [`new`](Self::new) takes.
    pub fn bytes(deck: &Deck, cards: usize, holdings: &[Holding]) -> usize {
        Hands::bytes(deck, cards) + size_of::<u64>() * counts(deck, cards, holdings)
    }

    /// For hands of this many cards, where that [is possible](Self::is_possible).
    pub fn new(deck: Deck, cards: usize, holdings: &[Holding]) -> Self {
        let (ranks, from) = (deck.values().len(), vec![0; counts(&deck, cards, holdings)]);
        let tallies = from.len() / ((cards + 1) * (ranks + 1));
        let mut dealer =
            Self { hands: Hands::new(deck, cards), cards, holdings: holdings.into(), from };
        for (left, tally) in
            (0..=cards).flat_map(|left| (0..tallies).map(move |tally| (left, tally)))
        {
            let start = dealer.row(tally, left);
            dealer.from[start + ranks] = (left == 0 && Tallies(holdings).is_complete(tally)).into();
            for rank in (0..ranks).rev() {
                let with_rank = dealer.runs(tally, left, rank).map(|(_, _, ways)| ways);
                dealer.from[start + rank] =
                    with_rank.fold(dealer.from[start + rank + 1], u64::saturating_add);
            }
        }
        dealer
    }

    /// Every hand of the deck, of every size up to a hand's.
    pub fn hands(&self) -> &Hands {
        &self.hands
    }

    /// How many hands are kept; `u64::MAX` stands for that many or more.
    pub fn count(&self) -> u64 {
        if self.holdings.is_empty() {
            self.hands.count(self.cards)
        } else {
            self.from[self.row(0, self.cards)]
        }
    }

    fn row(&self, tally: usize, left: usize) -> usize {
        (tally * (self.cards + 1) + left) * (self.hands.deck().values().len() + 1)
    }

    /// The copies of a rank that can come next, the most first, each with the tally and the ways to
    /// finish after it.
    fn runs(
        &self,
        tally: usize,
        left: usize,
        rank: usize,
    ) -> impl Iterator<Item = (usize, usize, u64)> {
        let deck = self.hands.deck();
        (1..=deck.usable(rank, left)).rev().filter_map(move |copies| {
            let tally = Tallies(&self.holdings).with(tally, deck.values()[rank], copies)?;
            Some((copies, tally, self.from[self.row(tally, left - copies) + rank + 1]))
        })
    }

    /// The sorted hand with this number, which must be below the count.
    fn hand(&self, mut number: u64) -> Vec<u64> {
        if self.holdings.is_empty() {
            return self.hands.unrank(self.cards, number);
        }
        let values = self.hands.deck().values();
        let (mut hand, mut tally, mut lowest) = (Vec::with_capacity(self.cards), 0, 0);
        while let left @ 1.. = self.cards - hand.len() {
            let row = &self.from[self.row(tally, left)..][lowest..=values.len()];
            let skipped = row.partition_point(|&rest| row[0] - rest <= number) - 1;
            number -= row[0] - row[skipped];
            let rank = lowest + skipped;
            let mut holds_it = |&(_, _, ways): &(usize, usize, u64)| {
                number.checked_sub(ways).map(|rest| number = rest).is_none()
            };
            let (copies, next, _) =
                self.runs(tally, left, rank).find(&mut holds_it).expect("the counts add up");
            hand.extend(std::iter::repeat_n(values[rank], copies));
            (tally, lowest) = (next, rank + 1);
        }
        hand
    }

    /// The kept hands with these numbers, each with its id in the whole deck.
    pub fn deal(&self, numbers: Range<u64>) -> impl Iterator<Item = (u64, Vec<u64>)> {
        let deck = self.hands.deck();
        let mut last: Option<(u64, Vec<u64>)> = None;
        numbers.map(move |number| {
            // Most hands are the one before with its last card raised.
            let raised = last.take().and_then(|(id, mut hand)| {
                let card = hand.last_mut()?;
                let next = *deck.values().get(deck.rank_of(*card)? + 1)?;
                self.holdings
                    .iter()
                    .all(|holding| holding.lists(*card) == holding.lists(next))
                    .then_some(())?;
                *card = next;
                Some((id + 1, hand))
            });
            let dealt = raised.unwrap_or_else(|| {
                let hand = self.hand(number);
                (self.hands.rank(&hand).expect("the deck deals it"), hand)
            });
            last.insert(dealt).clone()
        })
    }
}
