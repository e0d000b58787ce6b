//! `--holding`, from its text to the deck's own values and back.

use std::ops::RangeInclusive;

use make24_core::{Dealer, Deck, Holding, Order};

use super::{GameError, OptionError, parse_range, ranges_text};

/// One holding, as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Written {
    cards: RangeInclusive<i64>,
    values: Vec<RangeInclusive<i64>>,
}

/// `2:25,50,75,100`. Each item with a colon starts another, as in `2:25,50,0..1:1..3`.
pub(super) fn parse(text: &str) -> Result<Vec<Written>, OptionError> {
    let malformed = || OptionError::NotAHolding(text.into());
    let range = |item| {
        Some(parse_range("--holding", item)?)
            .filter(|range| *range.start() >= 0)
            .ok_or_else(malformed)
    };
    let mut holdings = Vec::new();
    for mut item in text.split(',') {
        if let Some((cards, first)) = item.split_once(':') {
            holdings.push(Written { cards: range(cards)?, values: Vec::new() });
            item = first;
        }
        let holding = holdings.last_mut().ok_or_else(malformed)?;
        holding.values.push(range(item)?);
    }
    Ok(holdings)
}

/// The holdings in one order and with only the deck's values, so that a game has one spelling.
pub(super) fn resolve(
    written: &[Written],
    deck: &Deck,
    cards: usize,
    order: Order,
) -> Result<Vec<Holding>, GameError> {
    let mut holdings = Vec::new();
    for Written { cards: count, values: ranges } in written {
        let is_listed =
            |value: &u64| ranges.iter().any(|range| range.contains(&value.cast_signed()));
        let values: Vec<u64> = deck.values().iter().copied().filter(is_listed).collect();
        // A range may cover gaps in the deck, but an item that misses it altogether is a slip.
        let is_absent = |range: &&RangeInclusive<i64>| {
            !values.iter().any(|value| range.contains(&value.cast_signed()))
        };
        if let Some(range) = ranges.iter().find(is_absent) {
            return Err(GameError::NotInDeck(range_text(*range.start(), *range.end())));
        }
        let [least, most] =
            [count.start(), count.end()].map(|&end| usize::try_from(end).unwrap_or(usize::MAX));
        if least > cards {
            return Err(GameError::HoldsTooMany { least, cards });
        }
        holdings.push(Holding { cards: least..=most.min(cards), values });
    }
    holdings.sort_by_key(|holding| {
        (holding.values.clone(), *holding.cards.start(), *holding.cards.end())
    });
    holdings.dedup();
    match Dealer::is_possible(deck, cards, &holdings, order) {
        true => Ok(holdings),
        false if holdings.is_empty() => Err(GameError::TooManyKindsOfValue),
        false => Err(GameError::TooManyHoldings),
    }
}

fn range_text<T: PartialEq + std::fmt::Display>(low: T, high: T) -> String {
    if low == high { low.to_string() } else { format!("{low}..{high}") }
}

pub(super) fn text(holdings: &[Holding]) -> String {
    let one = |Holding { cards, values }: &Holding| {
        let values: Vec<i64> = values.iter().map(|value| value.cast_signed()).collect();
        format!("{}:{}", range_text(cards.start(), cards.end()), ranges_text(&values))
    };
    holdings.iter().map(one).collect::<Vec<_>>().join(",")
}
