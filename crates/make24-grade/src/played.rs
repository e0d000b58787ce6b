//! Which of an expression's numbers are negative cards and fractions.
//!
//! A card such as `-4` or `8/3` is written with an operator, so `8/3` may be one card or a step on
//! two. Likewise the 0 of `0.4` may be a card or only a way to write `.4`. An expression is right
//! if any reading of it is.

use std::borrow::Cow;
use std::sync::LazyLock;

use make24_check::Binary::Div;
use make24_check::Token::{self, Binary, Number, Unary};
use make24_check::Unary::Negate;
use make24_check::{
    Card, Dealt, Judgement, Numeral, Rules, forbidden_operator, keeps_order, misplayed_cards,
    step_values, value_of,
};
use num_rational::{BigRational, Rational64};

/// The most readings of one expression that are tried.
const MAX_READINGS: usize = 256;
/// A card is no step, so the game's limit on values does not bind it.
static UNLIMITED: LazyLock<Rules> = LazyLock::new(Rules::default);

/// The length and value of each number that `tokens` may start with, the longest first: `7`, `1.5`,
/// `-7`, `8/3` or `-8/3`.
pub(crate) fn literals_at_start(tokens: &[Token]) -> impl Iterator<Item = (usize, BigRational)> {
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

/// `.4` for `0.4`, in a game whose numbers may have a point.
pub(crate) fn without_zero(numeral: &Numeral, rules: &Rules) -> Option<Numeral> {
    ((rules.decimal || rules.repeat) && numeral.has_point() && numeral.whole == "0")
        .then(|| Numeral { whole: String::new(), ..numeral.clone() })
}

/// One way to read the start of an expression.
struct Reading {
    read: Vec<Token>,
    /// How many of the expression's own tokens have been read.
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
    let shortened = |token: &Token| match token {
        Number(numeral) => without_zero(numeral, rules).map(Number),
        _ => None,
    };
    if left.is_empty() && tokens.iter().all(|token| shortened(token).is_none()) {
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
        let mut as_cards: Vec<_> = literals_at_start(rest).filter_map(as_card).collect();
        as_cards.extend(shortened(first).map(|short| Reading {
            read: [&reading.read[..], &[short]].concat(),
            consumed: reading.consumed + 1,
            left: reading.left.clone(),
        }));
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
            !keeps_order(0..1, read, cards, rules),
            forbidden_step(read, rules).is_some(),
        ];
        (misplayed.surplus.len() + unused, breaks)
    };
    readings.into_iter().min_by_key(faults).expect("there is a reading").into()
}

/// Judges an expression by its best reading.
pub(crate) fn judge(
    tokens: &[Token],
    cards: &[impl Dealt],
    target: impl Into<Rational64>,
    rules: &Rules,
) -> Judgement {
    make24_check::judge(&with_cards(tokens, cards, rules), cards, target, rules)
}

/// Whether a part of an expression, which may start at any card, can keep the order of the hand.
pub(crate) fn may_keep_order(tokens: &[Token], cards: &[Card], rules: &Rules) -> bool {
    keeps_order(0..cards.len(), tokens, cards, rules)
}

/// The first result of a step that the game does not allow.
pub(crate) fn forbidden_step(tokens: &[Token], rules: &Rules) -> Option<BigRational> {
    step_values(tokens, rules).into_iter().find(|result| !rules.allows_step(result))
}
