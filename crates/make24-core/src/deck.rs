//! A deck: which values there are, and how many copies of each.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use crate::{Card, Order};

/// The most distinct values in a deck.
pub const MAX_VALUES: usize = 100_000;

/// Copies of one value; `None` is unlimited.
pub type Copies = Option<u32>;

/// Why some values are no deck.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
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
    /// A deck of these values.
    ///
    /// # Errors
    ///
    /// Unless each fits an int64 column, has a copy, and is listed once.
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

    /// Each value with its copies.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, Copies)> + '_ {
        self.values.iter().copied().zip(self.copies.iter().copied())
    }

    /// How many cards there are, or `None` if any value is unlimited.
    pub fn size(&self) -> Option<u64> {
        self.copies.iter().map(|copies| copies.map(u64::from)).sum()
    }

    /// The copies of `value`: `Some(0)` if the deck lacks it.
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

    /// The ways to deal `hand`, or `None` if one of its values is unlimited. With a fixed order,
    /// each way deals its cards one after another.
    pub fn deals(&self, hand: &[u64], order: Order) -> Option<Ways> {
        let mut ways = Ways::Small(1);
        if order.is_fixed() {
            for (at, &card) in hand.iter().enumerate() {
                let dealt = hand[..at].iter().filter(|&&earlier| earlier == card).count();
                ways.choose(u64::from(self.copies_of(card)?).saturating_sub(dealt as u64), 1);
            }
            return Some(ways);
        }
        for run in hand.chunk_by(u64::eq) {
            ways.choose(self.copies_of(run[0])?.into(), run.len() as u64);
        }
        Some(ways)
    }

    /// The most ways to deal any one hand of `size` cards.
    pub fn most_deals(&self, size: usize, order: Order) -> Option<Ways> {
        // Each further copy multiplies the ways by less than the last, so greed is exact.
        let mut gains = Vec::new();
        for (value, copies) in self.iter() {
            let copies = u64::from(copies?);
            let gain = |k| (copies - k, if order.is_fixed() { 1 } else { k + 1 }, value);
            gains.extend((0..copies.min(size as u64)).map(gain));
        }
        gains.sort_by(|a, b| (b.0 * a.1).cmp(&(a.0 * b.1)));
        let mut hand: Vec<u64> = gains.iter().take(size).map(|gain| gain.2).collect();
        hand.sort_unstable();
        self.deals(&hand, order)
    }
}

/// The ordered draws that give `hand`.
pub fn orderings(hand: &[impl Card], order: Order) -> Ways {
    let (mut ways, mut placed) = (Ways::Small(1), 0);
    for run in hand.chunk_by(PartialEq::eq).filter(|_| !order.is_fixed()) {
        placed += run.len() as u64;
        ways.choose(placed, run.len() as u64);
    }
    ways
}

/// A count of draws or deals. Large hands pass any fixed width; nearly all others fit a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ways {
    /// It fits a word.
    Small(u64),
    /// It did not, at some point of its computation.
    Big(BigUint),
}

impl Ways {
    /// Multiplies by the binomial coefficient.
    fn choose(&mut self, from: u64, count: u64) {
        for k in 0..count {
            let factor = from.saturating_sub(k);
            *self = match self {
                Self::Small(ways) => match ways.checked_mul(factor) {
                    Some(product) if k == 0 => Self::Small(product),
                    Some(product) => Self::Small(product / (k + 1)),
                    None => Self::Big(BigUint::from(*ways) * factor / (k + 1)),
                },
                Self::Big(ways) => Self::Big(&*ways * factor / (k + 1)),
            };
        }
    }

    /// The count, if an int64 column can hold it.
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Self::Small(ways) => i64::try_from(*ways).ok(),
            Self::Big(ways) => i64::try_from(ways).ok(),
        }
    }
}
