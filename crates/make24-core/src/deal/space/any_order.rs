//! Hands as multisets.
//!
//! A sub-hand's number has the copies that it takes of each value as its digits, in mixed radix. So
//! the difference of two sub-hands is the difference of their numbers.

use std::ops::Range;
use std::sync::Arc;

use super::HandSpace;
use crate::deal::numbering::{KeptMultisets, Numbering};
use crate::deal::{Deck, Holding, Multisets, SubHandId, SubHands, Ways, binomial};

pub(super) struct AnyOrder;

impl HandSpace for AnyOrder {
    fn is_ordered(&self) -> bool {
        false
    }

    fn numbering(
        &self,
        multisets: &Arc<Multisets>,
        cards: usize,
        holdings: &[Holding],
    ) -> Option<Box<dyn Numbering>> {
        Some(Box::new(KeptMultisets::new(multisets.clone(), cards, holdings)))
    }

    fn numbering_bytes(&self, deck: &Deck, cards: usize, holdings: &[Holding]) -> Option<usize> {
        KeptMultisets::counts(deck, cards, holdings).checked_mul(size_of::<u64>())
    }

    fn rough_count(&self, multisets: &Multisets, size: usize) -> f64 {
        multisets.count(size) as f64
    }

    fn orders_merged(&self, nth: u64) -> u64 {
        nth
    }

    fn orderings(&self, repeats: &[u8]) -> Ways {
        let copies = repeats.iter().flat_map(|&copies| 1..=u64::from(copies));
        copies.zip(1..).fold(Ways::Small(1), |ways, (copy, nth)| ways.scaled(nth, copy))
    }

    fn sub_hands(&self, repeats: &[u8], use_all: bool) -> SubHands {
        SubHands::new(repeats, SubHands::every_selection(repeats), use_all, false, shares)
    }

    fn sub_hand_count(&self, repeats: &[u8], _: bool) -> usize {
        repeats.iter().fold(1, |count, &copies| count.saturating_mul(usize::from(copies) + 1))
    }

    fn sub_hands_by_size(&self, repeats: &[u8], _: bool) -> Vec<f64> {
        repeats.iter().map(|&copies| usize::from(copies)).fold(vec![1.0], |counts, copies| {
            let with_run =
                |size: usize| counts.iter().take(size + 1).skip(size.saturating_sub(copies)).sum();
            (0..counts.len() + copies).map(with_run).collect()
        })
    }

    fn most_splits(&self, repeats: &[u8], _: bool) -> usize {
        // The copies of a value go to one side, to the other or to neither.
        let choices = repeats.iter().map(|&n| (usize::from(n) + 1) * (usize::from(n) + 2) / 2);
        choices.fold(1, usize::saturating_mul) / 2
    }

    fn sides(&self, size: usize, taken: usize) -> f64 {
        binomial(size, taken)
    }

    fn partners(&self, at: usize, size: usize, _: bool) -> Range<usize> {
        at + 1..size
    }

    fn next_order(&self, digits: &mut [u8]) -> bool {
        let Some(pivot) = digits.windows(2).rposition(|pair| pair[0] < pair[1]) else {
            return false;
        };
        let next = digits.iter().rposition(|&d| d > digits[pivot]).expect("the pivot's neighbour");
        digits.swap(pivot, next);
        digits[pivot + 1..].reverse();
        true
    }
}

/// Each way to share the cards of `part` between two sides, the smaller side first.
fn shares(sub_hands: &SubHands, part: SubHandId) -> Vec<(SubHandId, SubHandId)> {
    let (mut sides, mut place) = (vec![0], 1);
    for (taken, most) in sub_hands.taken(part) {
        sides = (0..=taken).flat_map(|k| sides.iter().map(move |side| side + k * place)).collect();
        place *= most + 1;
    }
    let mut splits: Vec<_> = sides[1..].iter().map(|&side| (side, part - side)).collect();
    splits.retain(|&(a, b)| (sub_hands.size(a), a) <= (sub_hands.size(b), b));
    splits
}
