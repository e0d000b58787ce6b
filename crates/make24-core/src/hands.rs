//! Every multiset that a deck allows, numbered in the lexicographic order of sorted hands.

use crate::Deck;

/// Ranks and unranks the hands of one deck, of every size up to a greatest.
///
/// ```
/// # use make24_core::{Deck, Hands};
/// let hands = Hands::new(Deck::new((1..=13).map(|value| (value, Some(4))))?, 4);
/// assert_eq!(hands.count(4), 1820);
/// assert_eq!(hands.unrank(4, 1), [1, 1, 1, 2]);
/// assert_eq!(hands.rank(&[13, 13, 13, 13]), Some(1819));
/// # Ok::<(), make24_core::DeckError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hands {
    deck: Deck,
    /// `from[k][r]` counts the hands of k cards that have no rank below r. It saturates, but a
    /// hand only ever leads to entries that are no greater than the count of its own size.
    from: Vec<Vec<u64>>,
}

impl Hands {
    /// The hands of up to `max_size` cards.
    pub fn new(deck: Deck, max_size: usize) -> Self {
        let ranks = deck.values().len();
        let mut from = vec![vec![1u64; ranks + 1]];
        for size in 1..=max_size {
            let mut row = vec![0u64; ranks + 1];
            for rank in (0..ranks).rev() {
                let with_rank = match deck.usable(rank, size) {
                    usable if usable == size => from[size - 1][rank],
                    usable => {
                        (1..=usable).map(|k| from[size - k][rank + 1]).fold(0, u64::saturating_add)
                    }
                };
                row[rank] = row[rank + 1].saturating_add(with_rank);
            }
            from.push(row);
        }
        Self { deck, from }
    }

    /// The bytes that [`new`](Self::new) takes.
    pub fn bytes(deck: &Deck, max_size: usize) -> usize {
        // A row of counts for each size, and the deck's values and copies.
        size_of_val(deck.values()) * (max_size + 3)
    }

    /// The deck.
    pub fn deck(&self) -> &Deck {
        &self.deck
    }

    /// How many hands have `size` cards; `u64::MAX` stands for that many or more.
    pub fn count(&self, size: usize) -> u64 {
        self.from[size][0]
    }

    /// The id of a sorted hand, or `None` if the deck cannot deal it.
    pub fn rank(&self, hand: &[u64]) -> Option<u64> {
        let (mut id, mut lowest, mut left) = (0, 0, hand.len());
        for run in hand.chunk_by(u64::eq) {
            let rank = self.deck.rank_of(run[0])?;
            let usable = self.deck.usable(rank, left);
            if run.len() > usable || rank < lowest {
                return None;
            }
            // Earlier hands have a lower card here, or more copies of this one.
            id += self.from[left][lowest] - self.from[left][rank];
            id += (run.len() + 1..=usable).map(|k| self.from[left - k][rank + 1]).sum::<u64>();
            (lowest, left) = (rank + 1, left - run.len());
        }
        Some(id)
    }

    /// For each rank that the deck can add to the sorted `hand`, writes the id of the result.
    pub(crate) fn rank_with_each_card(&self, hand: &[u64], ids: &mut [u32]) {
        // The new card starts at the front, and moves back as it grows.
        let mut larger: Cards = [0].iter().chain(hand).copied().collect();
        let (mut at, mut previous) = (0, None);
        for (rank, (id, &card)) in ids.iter_mut().zip(self.deck.values()).enumerate() {
            while at < hand.len() && hand[at] < card {
                larger[at] = hand[at];
                (at, previous) = (at + 1, None);
            }
            larger[at] = card;
            // Between two cards of the hand, raising the new card by one rank passes as many hands
            // as start with that rank here, so most ids need no ranking.
            let (left, apart) = (hand.len() - at, hand.get(at) != Some(&card));
            let stepped = previous
                .filter(|_| apart)
                .map(|id: u64| id + self.from[left + 1][rank] - self.from[left + 1][rank + 1]);
            previous = stepped.or_else(|| self.rank(&larger));
            *id = previous.map_or(*id, |found| found as u32);
        }
    }

    /// The sorted hand with this id, which must be below the count.
    pub fn unrank(&self, size: usize, mut id: u64) -> Vec<u64> {
        assert!(id < self.count(size), "there is no hand {id} of {size} cards");
        let (mut hand, mut lowest) = (Vec::with_capacity(size), 0);
        while hand.len() < size {
            let left = size - hand.len();
            let row = &self.from[left][lowest..];
            let skipped = row.partition_point(|&rest| row[0] - rest <= id) - 1;
            id -= row[0] - row[skipped];
            let rank = lowest + skipped;
            let mut copies = self.deck.usable(rank, left);
            while id >= self.from[left - copies][rank + 1] {
                id -= self.from[left - copies][rank + 1];
                copies -= 1;
            }
            hand.extend(std::iter::repeat_n(self.deck.values()[rank], copies));
            lowest = rank + 1;
        }
        hand
    }

    /// The hands of `size` cards, in order.
    pub fn iter(&self, size: usize) -> impl Iterator<Item = Vec<u64>> + '_ {
        (0..self.count(size)).map(move |id| self.unrank(size, id))
    }
}

/// Sorted cards with single spaces, as in the `hand` column.
pub fn write_hand(cards: &[u64], out: &mut String) {
    let mut digits = itoa::Buffer::new();
    for (i, &card) in cards.iter().enumerate() {
        if i > 0 {
            out.push(' ');
        }
        out.push_str(digits.format(card));
    }
}

/// [`write_hand`], into a new string.
pub fn hand_text(cards: &[u64]) -> String {
    let mut text = String::new();
    write_hand(cards, &mut text);
    text
}

/// A few sorted cards.
pub(crate) type Cards = smallvec::SmallVec<[u64; 8]>;

/// Each distinct way to take `size` of the sorted `cards`, with the cards left over.
pub(crate) fn parts_of(cards: &[u64], size: usize) -> impl Iterator<Item = (Cards, Cards)> + '_ {
    // Of equal cards only the first ones are ever taken, so no part comes twice.
    let repeats =
        (1..cards.len()).fold(0u32, |bits, i| bits | u32::from(cards[i] == cards[i - 1]) << i);
    let masks = (0..1u32 << cards.len()).filter(move |mask| {
        mask.count_ones() as usize == size && mask & repeats & !(mask << 1) == 0
    });
    masks.map(move |mask| {
        let mut sides = (Cards::new(), Cards::new());
        for (i, &card) in cards.iter().enumerate() {
            if mask >> i & 1 == 1 { sides.0.push(card) } else { sides.1.push(card) }
        }
        sides
    })
}
