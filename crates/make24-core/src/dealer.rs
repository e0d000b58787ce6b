//! The hands of a census: all that the deck allows, or those with so many cards from given lists.

use std::ops::Range;

use crate::holding::Tallies;
use crate::sequences::Sequences;
use crate::{Deck, Hands, Holding, Order};

/// The most counts in a dealer's table.
const MAX_COUNTS: usize = 1 << 23;

/// Numbers the kept hands of one size in the order of their ids, without visiting any other.
///
/// ```
/// # use make24_core::{Dealer, Deck, Holding, Order};
/// let aces = Holding { cards: 3..=3, values: vec![1] };
/// let deck = Deck::new((1..=13).map(|value| (value, Some(4))))?;
/// let dealer = Dealer::new(deck, 4, &[aces], Order::Any);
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
    /// In place of that where the order is fixed: the hands that are kept, and all of them.
    sequences: Option<[Sequences; 2]>,
}

fn sequences(deck: &Deck, cards: usize, holdings: &[Holding]) -> Option<[Sequences; 2]> {
    Some([
        Sequences::new(deck.clone(), cards, holdings)?,
        Sequences::new(deck.clone(), cards, &[])?,
    ])
}

fn counts(deck: &Deck, cards: usize, holdings: &[Holding]) -> usize {
    let tallies = if holdings.is_empty() { 0 } else { Tallies(holdings).count() };
    tallies.saturating_mul((cards + 1) * (deck.values().len() + 1))
}

impl Dealer {
    /// Whether there are few enough holdings, for this deck and size of hand; and with a fixed
    /// order, few enough different numbers of copies.
    pub fn is_possible(deck: &Deck, cards: usize, holdings: &[Holding], order: Order) -> bool {
        counts(deck, cards, holdings) <= MAX_COUNTS
            && (!order.is_fixed() || sequences(deck, cards, holdings).is_some())
    }

    /// The bytes that [`new`](Self::new) takes.
    pub fn bytes(deck: &Deck, cards: usize, holdings: &[Holding], order: Order) -> usize {
        let sequences = order.is_fixed().then(|| sequences(deck, cards, holdings)).flatten();
        Hands::bytes(deck, cards)
            + size_of::<u64>() * counts(deck, cards, holdings)
            + sequences.iter().flatten().map(Sequences::bytes).sum::<usize>()
    }

    /// For hands of this many cards, where that [is possible](Self::is_possible).
    pub fn new(deck: Deck, cards: usize, holdings: &[Holding], order: Order) -> Self {
        let sequences =
            order.is_fixed().then(|| sequences(&deck, cards, holdings).expect("it is possible"));
        let counts = if order.is_fixed() { 0 } else { counts(&deck, cards, holdings) };
        let (ranks, from) = (deck.values().len(), vec![0; counts]);
        let tallies = from.len() / ((cards + 1) * (ranks + 1));
        let mut dealer = Self {
            hands: Hands::new(deck, cards),
            cards,
            holdings: holdings.into(),
            from,
            sequences,
        };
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

    /// Every multiset of the deck, of every size up to a hand's.
    pub fn hands(&self) -> &Hands {
        &self.hands
    }

    /// How many hands are kept; `u64::MAX` stands for that many or more.
    pub fn count(&self) -> u64 {
        match &self.sequences {
            Some([kept, _]) => kept.count(),
            None if self.holdings.is_empty() => self.hands.count(self.cards),
            None => self.from[self.row(0, self.cards)],
        }
    }

    /// Likewise with no holdings, which is how many ids there are.
    pub fn ids(&self) -> u64 {
        self.sequences.as_ref().map_or(self.hands.count(self.cards), |[_, all]| all.count())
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

    /// The hand with this number, which must be below the count.
    fn hand(&self, mut number: u64) -> Vec<u64> {
        if let Some([kept, _]) = &self.sequences {
            return kept.unrank(number);
        }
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

    /// The kept hands with these numbers, each with its id in the whole deck, or with its number where
    /// ids would pass 64 bits.
    pub fn deal(&self, numbers: Range<u64>) -> impl Iterator<Item = (u64, Vec<u64>)> {
        let deck = self.hands.deck();
        let mut last: Option<(u64, Vec<u64>)> = None;
        numbers.map(move |number| {
            // Most hands are the one before with its last card raised.
            let raised = last.take().and_then(|(id, mut hand)| {
                let (card, earlier) = hand.split_last_mut()?;
                let rank = deck.rank_of(*card)? + 1;
                let next = *deck.values().get(rank)?;
                if self.sequences.is_some() {
                    let dealt = earlier.iter().filter(|&&other| other == next).count();
                    (dealt < deck.usable(rank, self.cards)).then_some(())?;
                }
                self.holdings
                    .iter()
                    .all(|holding| holding.lists(*card) == holding.lists(next))
                    .then_some(())?;
                *card = next;
                Some((id + 1, hand))
            });
            let dealt = raised.unwrap_or_else(|| {
                let hand = self.hand(number);
                let id = match &self.sequences {
                    _ if self.holdings.is_empty() || self.ids() == u64::MAX => Some(number),
                    Some([_, all]) => all.rank(&hand),
                    None => self.hands.rank(&hand),
                };
                (id.expect("the deck deals it"), hand)
            });
            last.insert(dealt).clone()
        })
    }
}
