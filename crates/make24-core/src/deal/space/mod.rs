//! All that depends on whether a hand is a multiset or a sequence: how hands are numbered and
//! weighted, how one splits into sub-hands, and how a step unites its numbers.

mod any_order;
mod fixed_order;

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use strum::{IntoStaticStr, VariantArray};

use self::any_order::AnyOrder;
use self::fixed_order::FixedOrder;
use super::numbering::Numbering;
use super::{Deck, Holding, Multisets, Repeats, SubHands, Ways};

/// Whether the cards may be rearranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Order {
    /// A hand is a multiset, and is always held sorted.
    Any,
    /// A hand is a sequence, and is written from left to right as it was dealt.
    Fixed,
}

impl Order {
    /// The hands of a game with this order.
    #[inline]
    pub fn space(self) -> &'static dyn HandSpace {
        match self {
            Self::Any => &AnyOrder,
            Self::Fixed => &FixedOrder,
        }
    }

    #[inline(always)]
    pub fn is_fixed(self) -> bool {
        self == Self::Fixed
    }
}

/// Multisets or sequences of cards. `use_all` is the rule of that name: without it, a sub-hand may
/// leave out any of the cards.
pub trait HandSpace: Sync {
    /// Whether two orders of the same cards are two hands.
    fn is_ordered(&self) -> bool;

    /// Counts, ranks and unranks the hands of `cards` cards that `holdings` keep, unless its tables
    /// would be too large.
    fn numbering(
        &self,
        multisets: &Arc<Multisets>,
        cards: usize,
        holdings: &[Holding],
    ) -> Option<Box<dyn Numbering>>;

    /// The bytes of that numbering, beyond those of the multisets.
    fn numbering_bytes(&self, deck: &Deck, cards: usize, holdings: &[Holding]) -> Option<usize>;

    /// Roughly how many hands of `size` cards there are.
    fn rough_count(&self, multisets: &Multisets, size: usize) -> f64;

    /// The `nth` card of a hand, from 1, can go in n places among those before it. This many of the
    /// places give one and the same hand.
    fn orders_merged(&self, nth: u64) -> u64;

    /// The ordered draws that give a hand whose cards repeat so.
    fn orderings(&self, repeats: &[u8]) -> Ways;

    /// The sub-hands of a hand whose cards repeat so.
    fn sub_hands(&self, repeats: &[u8], use_all: bool) -> SubHands;

    /// How many sub-hands that makes, the empty one included. The count saturates.
    fn sub_hand_count(&self, repeats: &[u8], use_all: bool) -> usize;

    /// How many of the sub-hands have each size, from 0.
    fn sub_hands_by_size(&self, repeats: &[u8], use_all: bool) -> Vec<f64>;

    /// An upper bound on the splits of all the sub-hands together.
    fn most_splits(&self, repeats: &[u8], use_all: bool) -> usize;

    /// The ways to take `taken` of `size` unlike cards as one side of a step.
    fn sides(&self, size: usize, taken: usize) -> f64;

    /// The later places, among `size` numbers, that a step may join to the one `at`.
    fn partners(&self, at: usize, size: usize, use_all: bool) -> Range<usize>;

    /// Moves to the next order in which the same hand can be written, if there is one.
    fn next_order(&self, digits: &mut [u8]) -> bool;
}

impl dyn HandSpace {
    /// How many of the places of the `nth` card give different hands.
    pub fn orders_kept(&self, nth: u64) -> u64 {
        nth / self.orders_merged(nth)
    }

    /// Puts cards in the order in which their hand is held.
    #[inline]
    pub fn arrange(&self, cards: &mut [impl Ord]) {
        if !self.is_ordered() {
            cards.sort_unstable();
        }
    }

    /// The lengths of the runs of cards that can stand in for each other.
    #[inline]
    pub fn repeats(&self, hand: &[impl PartialEq]) -> Repeats {
        let merges = !self.is_ordered();
        hand.chunk_by(|a, b| merges && a == b).map(|run| run.len() as u8).collect()
    }

    /// The numbers that are left once a step has made `result` of those at the ascending places
    /// `used`. In a sequence, the numbers that the step passes over can no longer be played.
    pub(crate) fn unite<T: Clone>(
        &self,
        numbers: &[T],
        used: &[usize],
        result: T,
    ) -> SmallVec<[T; 4]> {
        let (first, last) = (used[0], used[used.len() - 1]);
        let between = (first..last).filter(|at| !used.contains(at) && !self.is_ordered());
        let after = between.chain(last + 1..numbers.len()).map(|at| numbers[at].clone());
        numbers[..first].iter().cloned().chain([result]).chain(after).collect()
    }

    /// The ways to deal `hand`, or `None` if one of its values is unlimited.
    pub fn deals(&self, deck: &Deck, hand: &[u64]) -> Option<Ways> {
        hand.iter().enumerate().try_fold(Ways::Small(1), |ways, (at, &card)| {
            let dealt = hand[..at].iter().filter(|&&earlier| earlier == card).count() as u64;
            let left = u64::from(deck.copies_of(card)?).saturating_sub(dealt);
            Some(ways.scaled(left, self.orders_merged(dealt + 1)))
        })
    }

    pub fn most_deals(&self, deck: &Deck, size: usize) -> Option<Ways> {
        // Each further copy multiplies the ways by less than the last, so greed is exact.
        let mut gains = Vec::new();
        for (value, copies) in deck.iter() {
            let copies = u64::from(copies?);
            let gain = |dealt| (copies - dealt, self.orders_merged(dealt + 1), value);
            gains.extend((0..copies.min(size as u64)).map(gain));
        }
        gains.sort_by(|a, b| (b.0 * a.1).cmp(&(a.0 * b.1)));
        self.deals(deck, &Vec::from_iter(gains.iter().take(size).map(|gain| gain.2)))
    }
}
