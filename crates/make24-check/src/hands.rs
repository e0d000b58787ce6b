//! Every hand of a deck in order, one after another, with no ranking.

use num_bigint::BigUint;

use crate::Rules;

/// The sorted hands of a deck, in lexicographic order.
pub struct Hands {
    /// Every card that a hand could hold, sorted: no value more often than the hand has cards.
    pack: Vec<u64>,
    /// Positions in `pack` of the next hand.
    next: Option<Vec<usize>>,
}

impl Hands {
    /// `deck` lists each value with its copies, `None` for unlimited.
    pub fn new(deck: &[(u64, Option<u32>)], size: usize) -> Self {
        let usable = |copies: Option<u32>| copies.map_or(size, |n| size.min(n as usize));
        let mut pack: Vec<u64> =
            deck.iter().flat_map(|&(value, copies)| vec![value; usable(copies)]).collect();
        pack.sort_unstable();
        Self { next: (size <= pack.len()).then(|| (0..size).collect()), pack }
    }

    /// The ordered draws that give `hand`.
    pub fn orderings(hand: &[u64], rules: &Rules) -> BigUint {
        let mut ways = BigUint::from(1u8);
        for (i, card) in hand.iter().enumerate().filter(|_| !rules.fixed_order) {
            ways = ways * (i + 1) / hand[..=i].iter().filter(|&c| c == card).count();
        }
        ways
    }

    /// The ways to deal `hand`, or `None` if one of its values is unlimited.
    pub fn deals(
        hand: &[u64],
        copies: impl Fn(u64) -> Option<u32>,
        rules: &Rules,
    ) -> Option<BigUint> {
        let mut ways = BigUint::from(1u8);
        for (i, &card) in hand.iter().enumerate() {
            let before = hand[..i].iter().filter(|&&c| c == card).count();
            ways *= (copies(card)? as usize).saturating_sub(before);
            ways /= if rules.fixed_order { 1 } else { before + 1 };
        }
        Some(ways)
    }
}

impl Iterator for Hands {
    type Item = Vec<u64>;

    fn next(&mut self) -> Option<Vec<u64>> {
        let positions = self.next.take()?;
        // Raise the last card that can be raised, and follow it with the lowest cards left.
        self.next = (0..positions.len()).rev().find_map(|i| {
            let higher = self.pack.partition_point(|&card| card <= self.pack[positions[i]]);
            let end = higher + positions.len() - i;
            let raised = positions[..i].iter().copied().chain(higher..end);
            (end <= self.pack.len()).then(|| raised.collect())
        });
        Some(positions.iter().map(|&at| self.pack[at]).collect())
    }
}

/// The sequences of `size` cards that a deck deals, in lexicographic order. It lists each value with
/// its copies, ascending.
pub(crate) fn sequences(
    deck: &[(u64, Option<u32>)],
    size: usize,
) -> impl Iterator<Item = Vec<u64>> {
    // Each card is its position in `deck`. This fills `hand` up with the lowest that are left, of which
    // the first is `least` or more.
    let finished = move |mut hand: Vec<usize>, mut least: usize| {
        while hand.len() < size {
            let is_left = |at: &usize| {
                let dealt = hand.iter().filter(|card| *card == at).count();
                deck[*at].1.is_none_or(|copies| dealt < copies as usize)
            };
            hand.push((std::mem::take(&mut least)..deck.len()).find(is_left)?);
        }
        Some(hand)
    };
    let next = move |hand: &Vec<usize>| {
        (0..size).rev().find_map(|i| finished(hand[..i].to_vec(), hand[i] + 1))
    };
    let hands = std::iter::successors(finished(Vec::new(), 0), next);
    hands.map(|hand| hand.into_iter().map(|at| deck[at].0).collect())
}
