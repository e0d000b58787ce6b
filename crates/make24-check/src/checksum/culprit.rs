//! Names a wrong row, by shrinking the game for as long as its checksum still fails.

use std::ops::RangeInclusive;

use super::{Point, Residue, Stopped, Watch, checksum};
use crate::Game;

/// A row whose count is wrong.
#[derive(Debug, PartialEq, Eq)]
pub struct Culprit {
    /// The hand of the wrong row.
    pub cards: Vec<u64>,
    pub target: i64,
    pub expressions: u64,
}

/// The least number up to `most` for which `fails` holds. It holds for `most`, and never stops
/// holding as the number rises.
fn least<E>(most: usize, mut fails: impl FnMut(usize) -> Result<bool, E>) -> Result<usize, E> {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = low.midpoint(high);
        if fails(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(low)
}

/// Finds a wrong row in a game whose checksum is not what its rows claim. `claimed` adds up the
/// rows that a smaller game has, at some point.
pub fn culprit<E: From<Stopped>>(
    game: &Game,
    point: &Point,
    watch: &Watch<'_>,
    mut claimed: impl FnMut(&Game, &Point) -> Result<Residue, E>,
) -> Result<Culprit, E> {
    let mut fails = |game: &Game, point: &Point| {
        Ok::<_, E>(checksum(game, point, watch)? != claimed(game, point)?)
    };
    let (mut game, mut point) = (game.clone(), point.clone());
    while game.targets.len() > 1 {
        let (lower, upper) = game.targets.split_at(game.targets.len() / 2);
        let is_lower = fails(&Game { targets: lower.into(), ..game.clone() }, &point)?;
        game.targets = if is_lower { lower } else { upper }.into();
    }
    let cards = match game.rules.fixed_order {
        true => narrow_places(&game.deck, &mut point, |point| fails(&game, point))?,
        false => narrow_deck(&mut game, |game| fails(&game, &point))?,
    };
    let target = game.targets[0];
    let weight = point.of_hand(&cards) * point.of_target(target);
    let expressions = (checksum(&game, &point, watch)? * weight.inverse()).number();
    Ok(Culprit { cards, target, expressions })
}

/// Leaves each place a weight for one value alone, and returns those values.
fn narrow_places<E>(
    deck: &[(u64, Option<u32>)],
    point: &mut Point,
    mut fails: impl FnMut(&Point) -> Result<bool, E>,
) -> Result<Vec<u64>, E> {
    let mut cards = Vec::new();
    for place in 0..point.cards.len() {
        let within = |values: RangeInclusive<u64>| {
            let mut narrower = point.clone();
            let others =
                narrower.cards[place].iter_mut().filter(|(card, _)| !values.contains(card));
            others.for_each(|(_, weight)| *weight = Residue::ZERO);
            narrower
        };
        let card = deck[least(deck.len() - 1, |at| fails(&within(0..=deck[at].0)))?].0;
        *point = within(card..=card);
        cards.push(card);
    }
    Ok(cards)
}

/// Leaves the game the cards of one hand alone, and returns them.
fn narrow_deck<E>(
    game: &mut Game,
    mut fails: impl FnMut(Game) -> Result<bool, E>,
) -> Result<Vec<u64>, E> {
    // The last value of the shortest start of the deck that still fails is in a wrong hand.
    let mut undecided = game.deck.len();
    while undecided > 0 {
        let (lower, needed) = game.deck.split_at(undecided);
        let deck = |length: usize| [&lower[..length], needed].concat();
        let length = least(undecided, |length| fails(Game { deck: deck(length), ..game.clone() }))?;
        (game.deck, undecided) = (deck(length), length.saturating_sub(1));
    }

    let mut cards = Vec::new();
    for at in 0..game.deck.len() {
        let (value, copies) = game.deck[at];
        let with = |copies: usize| {
            let mut fewer = game.clone();
            fewer.deck[at].1 = Some(copies as u32);
            fewer
        };
        let most = copies.map_or(game.cards, |copies| game.cards.min(copies as usize));
        let copies = 1 + least(most - 1, |more| fails(with(1 + more)))?;
        *game = with(copies);
        cards.extend(std::iter::repeat_n(value, copies));
    }
    Ok(cards)
}
