//! Decides whether a text solves a hand.

use num_rational::{BigRational, Rational64};

use crate::Token;
use crate::arithmetic;
use crate::card::{Dealt, exactly};
use crate::cards_used::{Misplayed, keeps_order, misplayed_cards};
use crate::parse::parse_witness;
use crate::rules::numeral_allowed;
use crate::{Reason, Rules};

/// The widest value in an answer, where the game sets no limit of its own.
const MAX_BITS: u64 = 4_096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    /// [`Reason::Ok`], or the first fault.
    pub reason: Reason,
    /// The exact value, whenever the text has one.
    pub value: Option<BigRational>,
}

impl From<Reason> for Judgement {
    fn from(reason: Reason) -> Self {
        Self { reason, value: None }
    }
}

/// Judges an expression in the ASCII that make24 writes, of any length and depth.
pub fn judge_witness(text: &str, cards: &[u64], target: i64, rules: &Rules) -> Judgement {
    // The four operators cannot make a value much longer than their text.
    let max_bits = rules.max_bits.unwrap_or(MAX_BITS + 8 * text.len() as u64);
    match parse_witness(text, rules) {
        Ok(expression) => judge_within(expression.tokens(), cards, target, rules, max_bits),
        Err(reason) => reason.into(),
    }
}

/// Judges the tokens of any expression. A negative card or a fraction must be one [`Token::Card`].
pub fn judge(
    tokens: &[Token],
    cards: &[impl Dealt],
    target: impl Into<Rational64>,
    rules: &Rules,
) -> Judgement {
    judge_within(tokens, cards, target, rules, rules.max_bits.unwrap_or(MAX_BITS))
}

fn judge_within(
    tokens: &[Token],
    cards: &[impl Dealt],
    target: impl Into<Rational64>,
    rules: &Rules,
    max_bits: u64,
) -> Judgement {
    let mut steps_allowed = true;
    let value = evaluate(tokens, max_bits, |result| steps_allowed &= rules.allows_step(result));
    let card_fault = |rules: &Rules| {
        let Misplayed { surplus, unused } = misplayed_cards(tokens, cards, rules);
        if !surplus.is_empty() || (rules.use_all && !unused.is_empty()) {
            return Some(Reason::WrongCards);
        }
        (!keeps_order(0..1, tokens, cards, rules)).then_some(Reason::WrongOrder)
    };
    let misplay = card_fault(rules);
    // Joining digits is a step, so the limits bind a number that no card of its own accounts for.
    let is_joined_within = |max_bits| {
        misplay.is_some()
            && rules.concat
            && card_fault(&Rules { max_bits, max_value: None, ..rules.clone() }).is_none()
    };
    let joins_above_max_value = is_joined_within(rules.max_bits);
    let joins_too_much = !joins_above_max_value && is_joined_within(None);
    let reason = match &value {
        Err(Reason::TooLarge) => Reason::TooLarge,
        _ if joins_too_much => Reason::TooLarge,
        _ if forbidden_operator(tokens, rules).is_some() => Reason::Operator,
        _ if joins_above_max_value => Reason::StepNotAllowed,
        _ if misplay == Some(Reason::WrongCards) => Reason::WrongCards,
        _ if misplay == Some(Reason::WrongOrder) => Reason::WrongOrder,
        Err(reason) => *reason,
        Ok(_) if !steps_allowed => Reason::StepNotAllowed,
        Ok(value) if *value == exactly(target) => Reason::Ok,
        Ok(_) => Reason::WrongValue,
    };
    Judgement { reason, value: value.ok() }
}

/// The exact value, whatever the game allows.
pub fn value_of(tokens: &[Token], rules: &Rules) -> Result<BigRational, Reason> {
    evaluate(tokens, rules.max_bits.unwrap_or(MAX_BITS), |_| {})
}

/// The result of each step, as far as there is one.
pub fn step_values(tokens: &[Token], rules: &Rules) -> Vec<BigRational> {
    let mut results = Vec::new();
    _ = evaluate(tokens, rules.max_bits.unwrap_or(MAX_BITS), |result| results.push(result.clone()));
    results
}

fn evaluate(
    tokens: &[Token],
    max_bits: u64,
    mut see_step: impl FnMut(&BigRational),
) -> Result<BigRational, Reason> {
    let mut stack: Vec<BigRational> = Vec::new();
    for token in tokens {
        let mut pop = || stack.pop().ok_or(Reason::Syntax);
        let value = match token {
            // A card is no step, so only the checker's own limit applies to it.
            Token::Number(numeral) if !numeral.has_point() => {
                stack.push(arithmetic::within(numeral.value(), max_bits.max(64))?);
                continue;
            }
            Token::Card(card) => {
                stack.push(card.value());
                continue;
            }
            Token::Number(numeral) => arithmetic::within(numeral.value(), max_bits)?,
            Token::Unary(op) => arithmetic::unary(*op, &pop()?, max_bits)?,
            Token::Binary(op) => {
                let (right, left) = (pop()?, pop()?);
                arithmetic::binary(*op, &left, &right, max_bits)?
            }
        };
        see_step(&value);
        stack.push(value);
    }
    stack.pop().ok_or(Reason::Syntax)
}

/// The first operator that the game lacks, or that is one unary operator too many.
pub fn forbidden_operator<'t>(tokens: &'t [Token], rules: &Rules) -> Option<&'t Token> {
    let mut in_a_row = 0;
    tokens.iter().find(|token| {
        in_a_row = if matches!(token, Token::Unary(_)) { in_a_row + 1 } else { 0 };
        match token {
            Token::Number(numeral) => numeral.has_point() && !numeral_allowed(numeral, rules),
            Token::Card(_) => false,
            Token::Binary(op) => !rules.binary.contains(op),
            Token::Unary(op) => !rules.unary.contains(op) || in_a_row > rules.unary_depth,
        }
    })
}
