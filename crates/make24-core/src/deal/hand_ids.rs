//! `hand_id` for hands that come in no order.

use std::sync::{Arc, OnceLock};

use super::numbering::Numbering;
use super::{Deck, Multisets, Order};
use crate::{Card, naturals};

/// Gives the ids of one deck's hands, of every size up to a greatest.
pub struct HandIds {
    multisets: Arc<Multisets>,
    order: Order,
    /// The numbering of each size, which is made when it is first needed.
    by_size: Vec<OnceLock<Option<Box<dyn Numbering>>>>,
}

impl HandIds {
    /// The ids of hands of up to `most_cards`.
    pub fn new(deck: Deck, most_cards: usize, order: Order) -> Self {
        let by_size = (0..=most_cards).map(|_| OnceLock::new()).collect();
        Self { multisets: Arc::new(Multisets::new(deck, most_cards)), order, by_size }
    }

    /// `None` if the deck cannot deal the hand, or the ids of its size do not all fit int64.
    pub fn id(&self, cards: &[impl Card]) -> Option<u64> {
        let cards = naturals(cards)?;
        let new = || self.order.space().numbering(&self.multisets, cards.len(), &[]);
        let numbering = self.by_size[cards.len()].get_or_init(new).as_ref();
        numbering.filter(|numbering| i64::try_from(numbering.ids()).is_ok())?.id(&cards)
    }
}
