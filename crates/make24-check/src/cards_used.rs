//! Whether an expression uses the cards of a hand, and in their order.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::Token::{self, Binary, Number, Unary};
use crate::arithmetic::within;
use crate::card::{Card, Dealt, cards_of};
use crate::rules::numeral_allowed;
use crate::{Numeral, Rules};

/// How the numbers of an expression differ from a hand.
#[derive(Debug)]
pub struct Misplayed {
    /// The numbers for which no card was left, as they were written.
    pub surplus: Vec<String>,
    /// The cards that no number took.
    pub unused: Vec<Card>,
}

/// Whether `numeral` may be written with its digits as cards.
fn may_be_joined(numeral: &Numeral, rules: &Rules) -> bool {
    // A numeral with a point is seen to be a step as it is evaluated.
    let is_step =
        |value: &_| numeral.has_point() || rules.max_value.is_none() || rules.allows_step(value);
    numeral_allowed(numeral, rules)
        && within(numeral.value(), rules.bit_limit()).is_ok_and(|value| is_step(&value))
}

/// The cards that a token may stand for: itself, and then its digits.
fn spellings(token: &Token, rules: &Rules) -> Option<[Option<Vec<Card>>; 2]> {
    match token {
        Token::Card(card) => Some([Some(vec![*card]), None]),
        Number(numeral) if numeral.has_leading_zero() => Some([None, None]),
        Number(numeral) => Some([
            numeral.card().map(|card| vec![card]),
            may_be_joined(numeral, rules).then(|| numeral.digits().map(u64::card).collect()),
        ]),
        Binary(_) | Unary(_) => None,
    }
}

/// Gives each number of an expression its cards.
pub fn misplayed_cards(tokens: &[Token], cards: &[impl Dealt], rules: &Rules) -> Misplayed {
    let mut left: BTreeMap<Card, usize> = BTreeMap::new();
    for dealt in cards {
        *left.entry(dealt.card()).or_default() += 1;
    }
    let mut take = |card: Card| left.get_mut(&card).filter(|n| **n > 0).map(|n| *n -= 1).is_some();
    let surplus = tokens.iter().filter_map(|token| match token {
        Token::Card(card) => (!take(*card)).then(|| card.to_string()),
        // Reading `12` as the card while one is left is safe: nothing else could use that card.
        Number(numeral) => (numeral.has_leading_zero()
            || !(numeral.card().is_some_and(&mut take)
                || (may_be_joined(numeral, rules)
                    && numeral.digits().map(u64::card).all(&mut take))))
        .then(|| numeral.to_string()),
        Binary(_) | Unary(_) => None,
    });
    let surplus = surplus.collect();
    let unused = left.into_iter().flat_map(|(card, count)| std::iter::repeat_n(card, count));
    Misplayed { surplus, unused: unused.collect() }
}

/// Whether the cards that it uses stand as they were dealt, from one of the places `starts`, or need not.
pub fn keeps_order(
    starts: Range<usize>,
    tokens: &[Token],
    cards: &[impl Dealt],
    rules: &Rules,
) -> bool {
    if !rules.fixed_order {
        return true;
    }
    let cards = cards_of(cards);
    let after = |start: usize, card: &Card| {
        let skipped = cards[start..].iter().position(|other| other == card)?;
        (skipped == 0 || !rules.use_all).then_some(start + skipped + 1)
    };
    // How far into the hand the numbers so far may reach.
    let mut ends = BTreeSet::from_iter(starts);
    for spellings in tokens.iter().filter_map(|token| spellings(token, rules)) {
        let from = |&start: &usize| {
            spellings
                .iter()
                .flatten()
                .filter_map(move |played| played.iter().try_fold(start, after))
        };
        ends = ends.iter().flat_map(from).collect();
    }
    !ends.is_empty()
}
