//! Which cards an expression plays, and in what order.
//!
//! A card such as `-4` or `8/3` is written with an operator, so `8/3` may be one card or a step on
//! two. An expression is right if any reading of it is.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use num_rational::BigRational;

use crate::arithmetic::within;
use crate::card::{Card, Dealt, cards_of};
use crate::judge::{forbidden_operator, forbidden_step, numeral_allowed, value_of};
use crate::rules::Rules;
use crate::syntax::Binary::Div;
use crate::syntax::Numeral;
use crate::syntax::Token::{self, Binary, Number, Unary};
use crate::syntax::Unary::Negate;

/// The most readings of one expression that are tried.
const MAX_READINGS: usize = 256;
/// A card is no step, so the game's limit on values does not bind it.
static UNLIMITED: LazyLock<Rules> = LazyLock::new(Rules::default);

/// The length and value of each number that `tokens` may start with, the longest first: `7`, `1.5`,
/// `-7`, `8/3` or `-8/3`.
pub fn literals_at_start(tokens: &[Token]) -> impl Iterator<Item = (usize, BigRational)> {
    (1..=tokens.len().min(4)).rev().filter_map(move |length| {
        let is_fraction = match &tokens[..length] {
            [Number(_)] | [Number(_), Unary(Negate)] => false,
            [Number(_), Number(_), Binary(Div)]
            | [Number(_), Number(_), Binary(Div), Unary(Negate)]
            | [Number(_), Unary(Negate), Number(_), Binary(Div)] => true,
            _ => return None,
        };
        let value = value_of(&tokens[..length], &UNLIMITED).ok()?;
        // `6/2` is a division to be played: nobody writes 3 so.
        (!is_fraction || !value.is_integer()).then_some((length, value))
    })
}

/// One way to read the start of an expression.
struct Reading {
    read: Vec<Token>,
    /// Of the expression's own tokens.
    consumed: usize,
    /// The negative cards and fractions that it has not played.
    left: Vec<Card>,
}

/// `tokens`, with each negative card or fraction as one token. Of several readings it takes one that
/// keeps the rules, if there is any.
pub fn with_cards<'t>(
    tokens: &'t [Token],
    cards: &[impl Dealt],
    rules: &Rules,
) -> Cow<'t, [Token]> {
    let left = cards.iter().map(|dealt| dealt.card()).filter(|card| card.natural().is_none());
    let left: Vec<Card> = left.collect();
    if left.is_empty() {
        return tokens.into();
    }
    let (mut waiting, mut readings) =
        (vec![Reading { read: Vec::new(), consumed: 0, left }], Vec::new());
    while let Some(mut reading) = waiting.pop().filter(|_| readings.len() < MAX_READINGS) {
        let rest = &tokens[reading.consumed..];
        let Some(first) = rest.first() else {
            readings.push(reading.read);
            continue;
        };
        let as_card = |(length, value): (usize, BigRational)| {
            let mut left = reading.left.clone();
            let card = left.remove(left.iter().position(|card| card.value() == value)?);
            let read = [&reading.read[..], &[Token::Card(card)]].concat();
            Some(Reading { read, consumed: reading.consumed + length, left })
        };
        let as_cards: Vec<_> = literals_at_start(rest).filter_map(as_card).collect();
        reading.read.push(first.clone());
        reading.consumed += 1;
        // The longest card is tried first.
        waiting.extend([reading].into_iter().chain(as_cards.into_iter().rev()));
    }
    let faults = |read: &Vec<Token>| {
        let misplayed = misplayed_cards(read, cards, rules);
        let unused = if rules.use_all { misplayed.unused.len() } else { 0 };
        let breaks = [
            forbidden_operator(read, rules).is_some(),
            !keeps_order(read, cards, rules),
            forbidden_step(read, rules).is_some(),
        ];
        (misplayed.surplus.len() + unused, breaks)
    };
    readings.into_iter().min_by_key(faults).expect("there is a reading").into()
}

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
    numeral_allowed(numeral, rules) && within(numeral.value(), rules.bit_limit()).is_ok()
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

/// Gives each number of an expression its cards, once it has been read [`with_cards`].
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

/// Whether the cards that it plays stand as they were dealt, or need not.
pub(crate) fn keeps_order(tokens: &[Token], cards: &[impl Dealt], rules: &Rules) -> bool {
    follows_on(0..1, tokens, cards, rules)
}

/// Likewise for a part of an expression, which may start at any card.
pub fn may_keep_order(tokens: &[Token], cards: &[impl Dealt], rules: &Rules) -> bool {
    follows_on(0..cards.len(), tokens, cards, rules)
}

fn follows_on(starts: Range<usize>, tokens: &[Token], cards: &[impl Dealt], rules: &Rules) -> bool {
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
