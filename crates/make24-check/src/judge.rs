//! Decides whether a text solves a hand.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_rational::BigRational;

use crate::parse::{Notation, parse};
use crate::rules::{Reason, Rules};
use crate::syntax::{Expression, Numeral, Token};
use crate::{arithmetic, extract, latex};

/// The longest text, in bytes, that is searched for an answer.
const MAX_TEXT: usize = 1 << 20;
/// The longest answer, in bytes, once it is extracted.
const MAX_ANSWER: usize = 2_000;
const MAX_NESTING: usize = 100;
/// The widest value in an answer, where the game sets no limit of its own.
const MAX_BITS: u64 = 4_096;

/// The verdict on one text.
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
    match parse(text, Notation { repeating: rules.repeat, max_nesting: usize::MAX }) {
        Ok(expression) => judge(&expression, cards, target, rules, max_bits),
        Err(reason) => reason.into(),
    }
}

/// Judges an answer as a person or a model wrote it. `letters` holds the values of A, J, Q and K.
///
/// ```
/// use make24_check::{Reason, Rules, judge_answer};
///
/// let judge = |text| judge_answer(text, &[1, 2, 7, 7], 24, &Rules::default(), [1, 11, 12, 13]);
/// assert_eq!(judge(r"So \boxed{\frac{7 \times 7 - A}{2} = 24}").reason, Reason::Ok);
/// assert_eq!(judge("7*7/2*1").value.unwrap().to_string(), "49/2");
/// ```
pub fn judge_answer(
    text: &str,
    cards: &[u64],
    target: i64,
    rules: &Rules,
    letters: [u64; 4],
) -> Judgement {
    let mut sides = match equation(text, rules, letters) {
        Ok(sides) => sides,
        Err(reason) => return reason.into(),
    };
    let max_bits = rules.max_bits.unwrap_or(MAX_BITS);
    let is_bare = |side: &Expression| {
        matches!(side.tokens(), [_] | [_, Token::Unary(crate::syntax::Unary::Negate)])
    };
    let answer = sides.remove(sides.iter().position(|side| !is_bare(side)).unwrap_or(0));
    let mut judgement = judge(&answer, cards, target, rules, max_bits);
    let agrees = |side| evaluate(side, rules, max_bits).ok().map(|(v, _)| v) == judgement.value;
    if judgement.reason == Reason::Ok && !sides.iter().all(agrees) {
        judgement.reason = Reason::WrongValue;
    }
    judgement
}

/// The expressions between the equals signs of the answer in `text`.
fn equation(text: &str, rules: &Rules, letters: [u64; 4]) -> Result<Vec<Expression>, Reason> {
    if text.len() > MAX_TEXT {
        return Err(Reason::TooLarge);
    }
    let answer = extract::answer_in(text);
    if answer.len() > MAX_ANSWER {
        return Err(Reason::TooLarge);
    }
    let ascii = latex::to_ascii(answer, letters)?;
    let notation = Notation { repeating: rules.repeat, max_nesting: MAX_NESTING };
    let written = ascii.split('=').filter(|side| !side.trim().is_empty());
    let mut sides = written.map(|side| parse(side, notation)).collect::<Result<Vec<_>, _>>()?;
    // Where no point can be played, `8.0` is only a way to write 8.
    for token in sides.iter_mut().flat_map(|side| &mut side.0).filter(|_| !rules.decimal) {
        if let Token::Number(numeral) = token
            && !numeral.whole.is_empty()
            && numeral.repeating.is_empty()
            && numeral.fraction.bytes().all(|digit| digit == b'0')
        {
            numeral.fraction.clear();
        }
    }
    if sides.is_empty() { Err(Reason::NoAnswer) } else { Ok(sides) }
}

fn judge(
    expression: &Expression,
    cards: &[u64],
    target: i64,
    rules: &Rules,
    max_bits: u64,
) -> Judgement {
    let evaluated = evaluate(expression, rules, max_bits);
    let reason = match &evaluated {
        Err(Reason::TooLarge) => Reason::TooLarge,
        _ if !operators_allowed(expression, rules) => Reason::Operator,
        _ if !cards_match(expression, cards, rules) => Reason::WrongCards,
        Err(reason) => *reason,
        Ok((_, false)) => Reason::StepNotAllowed,
        Ok((value, _)) if value.is_integer() && *value.numer() == BigInt::from(target) => {
            Reason::Ok
        }
        Ok(_) => Reason::WrongValue,
    };
    Judgement { reason, value: evaluated.ok().map(|(value, _)| value) }
}

/// The value, and whether the rules allow the result of every step.
fn evaluate(
    expression: &Expression,
    rules: &Rules,
    max_bits: u64,
) -> Result<(BigRational, bool), Reason> {
    let mut stack: Vec<BigRational> = Vec::new();
    let mut allowed = true;
    for token in expression.tokens() {
        let mut pop = || stack.pop().ok_or(Reason::Syntax);
        let value = match token {
            // A card is no step, so only the checker's own limit applies to it.
            Token::Number(numeral) if !numeral.has_point() => {
                stack.push(arithmetic::within(numeral.value(), max_bits.max(64))?);
                continue;
            }
            Token::Number(numeral) => arithmetic::within(numeral.value(), max_bits)?,
            Token::Unary(op) => arithmetic::unary(*op, &pop()?, max_bits)?,
            Token::Binary(op) => {
                let (right, left) = (pop()?, pop()?);
                arithmetic::binary(*op, &left, &right, max_bits)?
            }
        };
        allowed &= rules.allows_step(&value);
        stack.push(value);
    }
    Ok((stack.pop().ok_or(Reason::Syntax)?, allowed))
}

fn operators_allowed(expression: &Expression, rules: &Rules) -> bool {
    let mut in_a_row = 0;
    expression.tokens().iter().all(|token| {
        in_a_row = if matches!(token, Token::Unary(_)) { in_a_row + 1 } else { 0 };
        match token {
            Token::Number(numeral) => !numeral.has_point() || numeral_allowed(numeral, rules),
            Token::Binary(op) => rules.binary.contains(op),
            Token::Unary(op) => rules.unary.contains(op) && in_a_row <= rules.unary_depth,
        }
    })
}

/// Whether the game has the operators to build `numeral` from one-digit cards.
pub(crate) fn numeral_allowed(numeral: &Numeral, rules: &Rules) -> bool {
    (rules.concat || numeral.digits().count() == 1)
        && (rules.decimal || numeral.fraction.is_empty())
        && (rules.repeat || numeral.repeating.is_empty())
}

fn cards_match(expression: &Expression, cards: &[u64], rules: &Rules) -> bool {
    let mut left: BTreeMap<u64, usize> = BTreeMap::new();
    for &card in cards {
        *left.entry(card).or_default() += 1;
    }
    let mut take = |card: u64| left.get_mut(&card).filter(|n| **n > 0).map(|n| *n -= 1).is_some();
    let all_dealt = expression.tokens().iter().all(|token| match token {
        Token::Number(numeral) if numeral.has_leading_zero() => false,
        // Reading `12` as the card while one is left is safe: nothing else could use that card.
        Token::Number(numeral) => {
            (!numeral.has_point() && numeral.whole.parse().is_ok_and(&mut take))
                || (numeral_allowed(numeral, rules) && numeral.digits().all(&mut take))
        }
        _ => true,
    });
    all_dealt && (!rules.use_all || left.values().all(|&n| n == 0))
}
