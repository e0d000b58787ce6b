//! A deck: which values there are, and how many copies of each.

use std::collections::BTreeMap;

/// The most distinct values in a deck.
pub const MAX_VALUES: usize = 100_000;

/// Copies of one value; `None` is unlimited.
pub type Copies = Option<u32>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DeckError {
    #[error("the card {0} is too large; the limit is {limit}", limit = i64::MAX)]
    CardTooLarge(u64),
    #[error("the deck has 0 copies of {0}; give it 1 or more, or leave it out")]
    NoCopies(u64),
    #[error("the deck lists {0} twice; list it once, as {0}x8 for 8 copies")]
    ListedTwice(u64),
    #[error("a deck may have {MAX_VALUES} different values at most; narrow --values")]
    TooManyValues,
    #[error("the deck is empty; give --values a list such as 1..13")]
    Empty,
}

/// The values of a deck, ascending, each with its copies. A value's position is its *rank*.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deck {
    values: Vec<u64>,
    copies: Vec<Copies>,
}

impl Deck {
    /// A deck of these values. Each value must fit an int64 column, have a copy, and be listed once.
    pub fn new(listed: impl IntoIterator<Item = (u64, Copies)>) -> Result<Self, DeckError> {
        let mut deck = BTreeMap::new();
        for (value, copies) in listed {
            if i64::try_from(value).is_err() {
                return Err(DeckError::CardTooLarge(value));
            }
            if copies == Some(0) {
                return Err(DeckError::NoCopies(value));
            }
            if deck.insert(value, copies).is_some() {
                return Err(DeckError::ListedTwice(value));
            }
            if deck.len() > MAX_VALUES {
                return Err(DeckError::TooManyValues);
            }
        }
        if deck.is_empty() {
            return Err(DeckError::Empty);
        }
        let (values, copies) = deck.into_iter().unzip();
        Ok(Self { values, copies })
    }

    /// The distinct values, ascending.
    pub fn values(&self) -> &[u64] {
        &self.values
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, Copies)> + '_ {
        self.values.iter().copied().zip(self.copies.iter().copied())
    }

    /// How many cards there are, or `None` if any value is unlimited.
    pub fn size(&self) -> Option<u64> {
        self.copies.iter().map(|copies| copies.map(u64::from)).sum()
    }

    /// The copies of `value`: `Some(0)` if the deck lacks it.
    #[inline]
    pub fn copies_of(&self, value: u64) -> Copies {
        self.rank_of(value).map_or(Some(0), |rank| self.copies[rank])
    }

    #[inline]
    pub(crate) fn rank_of(&self, value: u64) -> Option<usize> {
        // Most decks start with a run of consecutive values.
        let guess = value.wrapping_sub(self.values[0]) as usize;
        if self.values.get(guess) == Some(&value) {
            Some(guess)
        } else {
            self.values.binary_search(&value).ok()
        }
    }

    /// The copies of a rank that a hand of `size` cards can hold.
    #[inline]
    pub(crate) fn usable(&self, rank: usize, size: usize) -> usize {
        self.copies[rank].map_or(size, |copies| size.min(copies as usize))
    }

    /// The hand of the highest cards, sorted.
    pub fn highest(&self, size: usize) -> Vec<u64> {
        let ranks = (0..self.values.len()).rev();
        let cards = ranks.flat_map(|r| std::iter::repeat_n(self.values[r], self.usable(r, size)));
        let mut hand: Vec<u64> = cards.take(size).collect();
        hand.reverse();
        hand
    }

    /// The hand that repeats values least, sorted. It has the most orderings and sub-hands.
    pub fn most_varied(&self, size: usize) -> Vec<u64> {
        let round = |k| (0..self.values.len()).rev().filter(move |&r| self.usable(r, size) > k);
        let mut hand: Vec<u64> =
            (0..size).flat_map(round).take(size).map(|r| self.values[r]).collect();
        hand.sort_unstable();
        hand
    }
}
