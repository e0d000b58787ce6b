//! `hand_id` for hands that come in no order.

use std::sync::OnceLock;

use crate::card::naturals;
use crate::sequences::Sequences;
use crate::{Card, Deck, Hands, Order};

/// Gives the ids of one deck's hands, of every size up to a greatest.
pub struct Numbering {
    hands: Hands,
    /// By size, where the order is fixed. Each is made when it is first needed.
    sequences: Option<Vec<OnceLock<Option<Sequences>>>>,
}

impl Numbering {
    /// For hands of up to `most_cards`.
    pub fn new(deck: Deck, most_cards: usize, order: Order) -> Self {
        let unmade = || (0..=most_cards).map(|_| OnceLock::new()).collect();
        Self { hands: Hands::new(deck, most_cards), sequences: order.is_fixed().then(unmade) }
    }

    /// `None` if the deck cannot deal the hand, or the ids of its size do not all fit int64.
    pub fn id(&self, cards: &[impl Card]) -> Option<u64> {
        let (cards, fits) = (naturals(cards)?, |count: u64| i64::try_from(count).is_ok());
        let Some(by_size) = &self.sequences else {
            return fits(self.hands.count(cards.len())).then(|| self.hands.rank(&cards))?;
        };
        let new = || Sequences::new(self.hands.deck().clone(), cards.len(), &[]);
        by_size[cards.len()].get_or_init(new).as_ref().filter(|all| fits(all.count()))?.rank(&cards)
    }
}
