//! Decides one target for a *run* of hands at once, which are those that differ only in their last card.
//!
//! Every step can be undone: if x + y = z then x = z − y, and so on. So the cards P with the card e make
//! the target t just when P with t makes e, and one row of bits for P and t answers for every e.
//!
//! The exception is a card that plays no part, because it is left out or is absorbed, as in `t+0*e`. If e
//! plays no part, then some cards of P make t, and every e will do. If t plays no part, then some cards of
//! P make e, and its bit may be set in error. Those few hands are decided forwards.

use super::forward::Forward;
use super::game::BitsGame;
use crate::deal::Cards;
use crate::{Deck, Multisets};

/// Unlimited copies of each card and each target. The targets must be positive.
pub fn reversed_deck(deck: &Deck, targets: &[i64]) -> Deck {
    let extra = targets.iter().map(|target| target.unsigned_abs());
    let extra = extra.filter(|&target| deck.rank_of(target).is_none());
    let values = deck.values().iter().copied().chain(extra);
    Deck::new(values.map(|value| (value, None))).expect("the demand has checked its size")
}

/// The game that has the cards and the targets of `game` both as cards and as targets. Zero is a target too.
pub fn reversed(game: &BitsGame) -> BitsGame {
    let hands = Multisets::new(reversed_deck(game.hands.deck(), &game.targets), game.cards);
    let cards = hands.deck().values().iter().filter(|&&card| card > 0);
    let targets = [0].into_iter().chain(cards.map(|card| card.cast_signed())).collect();
    BitsGame::new(hands, game.cards, game.steps, game.use_all, targets)
}

/// Sets `made` to whether each hand of a run makes the target. `backward` plays the [`reversed`] game.
pub fn decide_run(
    forward: &mut Forward,
    backward: &mut Forward,
    run: &[&[u64]],
    target: i64,
    made: &mut Vec<bool>,
) {
    let (last, use_all) = (run[0].len() - 1, forward.game.use_all);
    let shared = &run[0][..last];
    let (mut hand, position) =
        (Cards::from_slice(shared), shared.partition_point(|&card| card < target as u64));
    hand.insert(position, target as u64);
    backward.decide_with(&hand, use_all, position);
    made.clear();
    made.extend(run.iter().map(|hand| backward.makes(hand[last].cast_signed())));
    // Only a zero absorbs a card. If some cards of P make zero then so does P with t, which is known already.
    if use_all && !backward.makes(0) {
        return;
    }
    backward.decide_with(shared, false, 0);
    if use_all && !backward.makes(0) {
        return;
    }
    let mut makes = |hand: &[u64]| {
        forward.decide(hand);
        forward.makes(target)
    };
    let missed = made.iter().position(|made| !made);
    if backward.makes(target) && missed.is_some_and(|at| makes(run[at])) {
        return made.fill(true);
    }
    for (made, hand) in made.iter_mut().zip(run) {
        *made = *made && (!backward.makes(hand[last].cast_signed()) || makes(hand));
    }
}
