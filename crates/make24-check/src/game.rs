//! A census, as the checker understands it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::hands::sequences;
use crate::{Hands, Rules};

/// Keeps the hands with so many cards from a list.
#[derive(Clone, Debug)]
pub struct Holding {
    /// How many.
    pub cards: RangeInclusive<usize>,
    /// The list.
    pub values: BTreeSet<u64>,
}

/// The hands and the targets of a census, and its rules.
#[derive(Clone, Debug)]
pub struct Game {
    /// Each value in ascending order, with its copies: at least one, or `None` for unlimited.
    pub deck: Vec<(u64, Option<u32>)>,
    pub cards: usize,
    /// A hand must meet them all.
    pub holdings: Vec<Holding>,
    /// Ascending.
    pub targets: Vec<i64>,
    pub rules: Rules,
}

impl Game {
    pub fn has_hand(&self, hand: &[u64]) -> bool {
        let mut sorted = hand.to_vec();
        sorted.sort_unstable();
        let is_dealt = |run: &[u64]| {
            let at = self.deck.binary_search_by_key(&run[0], |&(value, _)| value);
            at.is_ok_and(|at| self.deck[at].1.is_none_or(|copies| run.len() <= copies as usize))
        };
        sorted.chunk_by(u64::eq).all(is_dealt) && self.keeps(hand)
    }

    fn keeps(&self, hand: &[u64]) -> bool {
        let held =
            |values: &BTreeSet<u64>| hand.iter().filter(|card| values.contains(card)).count();
        self.holdings.iter().all(|holding| holding.cards.contains(&held(&holding.values)))
    }

    /// The game's hands in order, each with its position among all that the deck deals.
    pub fn hands(&self) -> impl Iterator<Item = (i64, Vec<u64>)> {
        let all: Box<dyn Iterator<Item = _>> = match self.rules.fixed_order {
            true => Box::new(sequences(&self.deck, self.cards)),
            false => Box::new(Hands::new(&self.deck, self.cards)),
        };
        (0..).zip(all).filter(|(_, hand)| self.keeps(hand))
    }
}
