//! Every hand of a deck in order, one after another, with no ranking.

use num_bigint::BigUint;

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

    /// The ordered draws that give the sorted `hand`.
    pub fn orderings(hand: &[u64]) -> BigUint {
        let mut ways = BigUint::from(1u8);
        for (i, card) in hand.iter().enumerate() {
            ways = ways * (i + 1) / hand[..=i].iter().filter(|&c| c == card).count();
        }
        ways
    }

    /// The ways to deal the sorted `hand`, or `None` if one of its values is unlimited.
    pub fn deals(hand: &[u64], copies: impl Fn(u64) -> Option<u32>) -> Option<BigUint> {
        let mut ways = BigUint::from(1u8);
        for (i, &card) in hand.iter().enumerate() {
            let before = hand[..i].iter().filter(|&&c| c == card).count();
            ways = ways * (copies(card)? as usize).saturating_sub(before) / (before + 1);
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
