//! Expressions in postfix order. A flat list needs no recursion to evaluate, print or drop, so
//! an expression of 100,000 cards cannot overflow the stack.

use std::fmt;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Pow, Zero};

use crate::arithmetic::ratio;
use crate::operator::{Binary, Unary};
use crate::{Card, Dealt};

/// A number as it was written: `12.3(45)` has the parts `12`, `3` and `45`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Numeral {
    /// The digits before the point.
    pub whole: String,
    /// The digits after the point that do not repeat.
    pub fraction: String,
    /// The digits that repeat.
    pub repeating: String,
}

impl Numeral {
    pub fn whole(number: u64) -> Self {
        Self { whole: number.to_string(), ..Self::default() }
    }

    /// The card that is written so, if any could be.
    pub(crate) fn card(&self) -> Option<Card> {
        let whole: i64 = self.whole.parse().ok().filter(|_| !self.has_point())?;
        Some(whole.unsigned_abs().card())
    }

    pub fn has_point(&self) -> bool {
        !self.fraction.is_empty() || !self.repeating.is_empty()
    }

    pub(crate) fn has_leading_zero(&self) -> bool {
        self.whole.len() > 1 && self.whole.starts_with('0')
    }

    /// The numeral's digits, as they are written.
    pub fn digits(&self) -> impl Iterator<Item = u64> + '_ {
        let parts = [&self.whole, &self.fraction, &self.repeating];
        parts.into_iter().flat_map(|part| part.bytes()).map(|digit| u64::from(digit - b'0'))
    }

    pub fn value(&self) -> BigRational {
        let read = |count| self.digits().take(count).fold(BigInt::zero(), |n, d| n * 10 + d);
        if !self.has_point() {
            let small = self.whole.parse::<u64>().map(BigInt::from);
            return small.unwrap_or_else(|_| read(self.whole.len())).into();
        }
        let ten_to = |power: usize| BigInt::from(10).pow(power);
        let fixed = read(self.whole.len() + self.fraction.len());
        if self.repeating.is_empty() {
            return ratio(fixed, ten_to(self.fraction.len()));
        }
        let nines = ten_to(self.repeating.len()) - BigInt::one();
        ratio(read(usize::MAX) - fixed, nines * ten_to(self.fraction.len()))
    }
}

impl fmt::Display for Numeral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.whole)?;
        if self.has_point() {
            write!(f, ".{}", self.fraction)?;
        }
        if !self.repeating.is_empty() {
            write!(f, "({})", self.repeating)?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    /// Pushes a number.
    Number(Numeral),
    /// Pushes a negative card or a fraction. The parser never writes it.
    Card(Card),
    /// Replaces the last two values.
    Binary(Binary),
    /// Replaces the last value.
    Unary(Unary),
}

/// A well-formed expression, which only [`parse`](crate::parse()) makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression(pub(crate) Vec<Token>);

impl Expression {
    /// The tokens in postfix order.
    pub fn tokens(&self) -> &[Token] {
        &self.0
    }

    pub fn into_tokens(self) -> Vec<Token> {
        self.0
    }

    /// Rewrites each number such as `8.0` as `8`.
    pub fn drop_zero_fractions(&mut self) {
        for token in &mut self.0 {
            if let Token::Number(numeral) = token
                && !numeral.whole.is_empty()
                && numeral.repeating.is_empty()
                && numeral.fraction.bytes().all(|digit| digit == b'0')
            {
                numeral.fraction.clear();
            }
        }
    }
}

/// Writes every step in its own brackets.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut stack: Vec<String> = Vec::new();
        for token in &self.0 {
            let mut pop = || stack.pop().ok_or(fmt::Error);
            let text = match token {
                Token::Number(numeral) => numeral.to_string(),
                Token::Card(card) => format!("({card})"),
                Token::Unary(Unary::Sqrt) => format!("sqrt({})", pop()?),
                Token::Unary(Unary::Factorial) => format!("({}!)", pop()?),
                Token::Unary(Unary::DoubleFactorial) => format!("({}!!)", pop()?),
                Token::Unary(Unary::Primorial) => format!("({}#)", pop()?),
                Token::Unary(Unary::Negate) => format!("(-{})", pop()?),
                Token::Binary(op) => {
                    let (right, left) = (pop()?, pop()?);
                    format!("({left}{}{right})", op.symbol())
                }
            };
            stack.push(text);
        }
        f.write_str(&stack.concat())
    }
}
