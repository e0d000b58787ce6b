//! Hands as sequences. No two cards can stand in for each other, so every repeat is 1.
//!
//! The sub-hands are the intervals of a hand, or its subsequences where cards may be left out. They
//! are numbered by their last cards, so the left side of a split has the lower number.

use std::ops::Range;
use std::sync::Arc;

use super::HandSpace;
use crate::deal::numbering::{KeptSequences, Numbering};
use crate::deal::{Deck, Holding, Multisets, SubHandId, SubHands, Ways, binomial};

pub(super) struct FixedOrder;

impl HandSpace for FixedOrder {
    fn is_ordered(&self) -> bool {
        true
    }

    fn numbering(
        &self,
        multisets: &Arc<Multisets>,
        cards: usize,
        holdings: &[Holding],
    ) -> Option<Box<dyn Numbering>> {
        Some(Box::new(KeptSequences::new(multisets.deck(), cards, holdings)?))
    }

    fn numbering_bytes(&self, deck: &Deck, cards: usize, holdings: &[Holding]) -> Option<usize> {
        Some(KeptSequences::new(deck, cards, holdings)?.bytes())
    }

    fn rough_count(&self, multisets: &Multisets, size: usize) -> f64 {
        (multisets.deck().values().len() as f64).powi(size as i32)
    }

    fn orders_merged(&self, _: u64) -> u64 {
        1
    }

    fn orderings(&self, _: &[u8]) -> Ways {
        Ways::Small(1)
    }

    fn sub_hands(&self, repeats: &[u8], use_all: bool) -> SubHands {
        let ending_at =
            |last: usize| (0..=last).rev().map(move |first| (2u128 << last) - (1 << first));
        let places = match use_all {
            true => [0].into_iter().chain((0..repeats.len()).flat_map(ending_at)).collect(),
            false => SubHands::every_selection(repeats),
        };
        SubHands::new(repeats, places, use_all, true, cuts)
    }

    fn sub_hand_count(&self, repeats: &[u8], use_all: bool) -> usize {
        let cards = repeats.len();
        if use_all { 1 + cards * (cards + 1) / 2 } else { 2usize.saturating_pow(cards as u32) }
    }

    fn sub_hands_by_size(&self, repeats: &[u8], use_all: bool) -> Vec<f64> {
        let cards = repeats.len();
        let count = |size| if use_all { (cards + 1 - size) as f64 } else { binomial(cards, size) };
        (0..=cards).map(count).collect()
    }

    fn most_splits(&self, repeats: &[u8], use_all: bool) -> usize {
        self.sub_hand_count(repeats, use_all).saturating_mul(repeats.len())
    }

    fn sides(&self, _: usize, _: usize) -> f64 {
        2.0
    }

    fn partners(&self, at: usize, size: usize, use_all: bool) -> Range<usize> {
        at + 1..if use_all { size.min(at + 2) } else { size }
    }

    fn next_order(&self, _: &mut [u8]) -> bool {
        false
    }
}

/// Each way to cut `part` into a left and a right side, the smaller side first.
fn cuts(sub_hands: &SubHands, part: SubHandId) -> Vec<(SubHandId, SubHandId)> {
    let cut_before = |at: usize| {
        let left_places = (1 << at) - 1;
        let [left, right] =
            [left_places, !left_places].map(|places| sub_hands.within(part, places));
        if sub_hands.size(left) <= sub_hands.size(right) { (left, right) } else { (right, left) }
    };
    sub_hands.positions(part).skip(1).map(cut_before).collect()
}
