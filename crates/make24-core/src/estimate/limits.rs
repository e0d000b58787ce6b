//! A strict bound on counts, and the hand sizes that it rules out.

use crate::{MAX_CARDS, Notation, Rules, Wanted};

/// Keys and their fingerprints are sized for hands of up to this many cards.
const MAX_COUNTED_CARDS: usize = 11;

/// A hand size at which a wanted result could not be held.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    /// The size is past every limit.
    #[error("a hand has 1 to {MAX_CARDS} cards, not {0}")]
    Cards(usize),
    /// The size is past the limit for counts and scores.
    #[error(
        "counts and scores stop at {most} cards in this game, where they are sure to fit 64 bits"
    )]
    Counts { most: usize, cards: usize },
}

/// Checks that a hand of this many cards is within the limit, and that any `wanted` counts fit 64 bits.
pub fn check_size(rules: &Rules, wanted: Wanted, cards: usize) -> Result<(), SizeError> {
    if !(1..=MAX_CARDS).contains(&cards) {
        return Err(SizeError::Cards(cards));
    }
    let fits = |cards| cards <= MAX_COUNTED_CARDS && counts_fit(rules, cards);
    if wanted.counts() && !fits(cards) {
        let most = (1..cards).rev().find(|&cards| fits(cards)).unwrap_or(1);
        return Err(SizeError::Counts { most, cards });
    }
    Ok(())
}

/// The ways to put unary operators on one node, none included.
pub(super) fn unary_choices(rules: &Rules) -> u128 {
    (0..=rules.unary_room()).map(|k| (rules.ops.unary.len() as u128).pow(k.into())).sum()
}

/// At most this many leaves are written with one row of `size` cards.
pub(super) fn leaf_choices(rules: &Rules, size: usize) -> u128 {
    let notation = rules.ops.notation;
    let points = (notation - Notation::Concat).len() as u32;
    let joinable = size == 1 || notation.contains(Notation::Concat);
    if joinable { (size as u128 + 1).pow(points) } else { 0 }
}

/// An upper bound on the written expressions of `cards` cards. For the four operators and all the
/// cards it is n!·Catalan(n−1)·4^(n−1) exactly. It saturates.
pub fn written_expressions(rules: &Rules, cards: usize) -> u128 {
    let binary = rules.ops.binary.len() as u128;
    let (mut shapes, mut draws, mut total) = (vec![0u128], 1u128, 0u128);
    for size in 1..=cards {
        let splits =
            (1..size).map(|k| shapes[k].saturating_mul(shapes[size - k]).saturating_mul(binary));
        let bare = splits.fold(leaf_choices(rules, size), u128::saturating_add);
        shapes.push(bare.saturating_mul(unary_choices(rules)));
        draws = draws.saturating_mul((cards + 1 - size) as u128);
        draws /= u128::from(rules.space().orders_kept(size as u64));
        if size == cards || !rules.use_all {
            total = total.saturating_add(draws.saturating_mul(shapes[size]));
        }
    }
    total
}

/// Whether `expressions` is sure to fit an int64 column.
pub fn counts_fit(rules: &Rules, cards: usize) -> bool {
    i64::try_from(written_expressions(rules, cards)).is_ok()
}
