//! A solution, and its steps in words. Nothing here recurses, so depth is no danger.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::Tokens;
use crate::number::{Exact, Number};
use crate::rules::Spelling;
use crate::score::{Key, Size};
use crate::{Binary, Card, Fraction, Numeral, Rational, Rules, Steps, Unary};

/// One item of an expression in postfix order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    /// A card as it was dealt.
    Card(u64),
    /// A card that is negative or a fraction.
    Given(Box<Fraction>),
    /// A number written with the digits of cards.
    Numeral(Box<Numeral>),
    /// An operator on the last value.
    Unary(Unary),
    /// An operator on the last two.
    Binary(Binary),
}

impl Token {
    pub(crate) fn card(card: impl Card) -> Self {
        card.natural().map_or_else(|| Self::Given(card.value().into()), Self::Card)
    }

    pub(crate) fn is_card(&self) -> bool {
        matches!(self, Self::Card(_) | Self::Given(_))
    }
}

/// An expression over some cards. It displays in ASCII with the fewest brackets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression {
    pub(crate) tokens: Tokens,
    /// `a+(b-c)` may be written `a+b-c`. Not so where the rules might forbid `a+b`.
    pub(super) regroup: bool,
    /// `a+(b-c)` may also be written `b-c+a`.
    pub(super) reorder: bool,
}

/// One step of an expression, for a reader.
#[derive(Clone, Debug, PartialEq)]
pub struct Explained {
    /// The step with its operands' values: `3 - (8/3) = 1/3`.
    pub text: String,
    /// What the step adds to `complexity`.
    pub cost: f64,
}

/// How tightly a token binds when written, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// A card such as `8/3`, which is in brackets wherever it is an operand.
    Fraction,
    Sum,
    Product,
    /// `-x`, and a negative card.
    Sign,
    Power,
    Atom,
}

/// For each token, where the tokens of its sub-expression start.
pub(super) fn starts(tokens: &[Token]) -> Vec<usize> {
    let mut starts: Vec<usize> = Vec::with_capacity(tokens.len());
    for (at, token) in tokens.iter().enumerate() {
        starts.push(match token {
            Token::Binary(_) => starts[starts[at - 1] - 1],
            Token::Unary(_) => starts[at - 1],
            Token::Card(_) | Token::Given(_) | Token::Numeral(_) => at,
        });
    }
    starts
}

pub(super) fn rank(token: &Token) -> Rank {
    match token {
        Token::Binary(Binary::Add | Binary::Sub) => Rank::Sum,
        Token::Binary(Binary::Mul | Binary::Div) => Rank::Product,
        Token::Binary(Binary::Pow) => Rank::Power,
        Token::Given(card) if !card.is_integer() => Rank::Fraction,
        Token::Given(_) | Token::Unary(Unary::Neg) => Rank::Sign,
        Token::Card(_) | Token::Numeral(_) | Token::Unary(_) => Rank::Atom,
    }
}

impl Expression {
    /// An expression from well-formed postfix tokens whose steps `rules` allow.
    pub fn new(tokens: Vec<Token>, rules: &Rules) -> Self {
        Self::of(Tokens::Listed(tokens), rules)
    }

    #[inline(always)]
    pub(crate) fn of(tokens: Tokens, rules: &Rules) -> Self {
        let reorder = !rules.order.is_fixed();
        let may_need_brackets = !reorder || rules.limits_values() || tokens.packed().is_none();
        let mut expression = Self { tokens, regroup: true, reorder };
        if may_need_brackets {
            expression.regroup = expression.may_regroup(rules);
        }
        expression
    }

    fn may_regroup(&self, rules: &Rules) -> bool {
        // With whole steps, `3+(1/2+1/2)` needs its brackets. So does `0+(0+9)` with positive ones,
        // unless it may be written `0+9+0`.
        let tokens = self.tokens.list();
        let needs_brackets = |token: &Token| match token {
            Token::Given(_) => true,
            Token::Card(0) => rules.steps == Steps::Positive && !self.reorder,
            _ => false,
        };
        // However the four operators group some values, their widths add up at worst.
        let fits = |limit: u32| {
            let values = tokens.iter().zip(self.values(rules).unwrap_or_default());
            let atoms =
                values.filter(|(token, _)| !matches!(rank(token), Rank::Sum | Rank::Product));
            atoms.map(|(_, value)| value.bits() + 1).sum::<u64>() <= limit.into()
        };
        // Regrouped, `90+(50-40)` would pass a `max_value` of 100.
        rules.max_value.is_none()
            && (rules.steps == Steps::Any || !tokens.iter().any(needs_brackets))
            && rules.bit_limit().is_none_or(fits)
    }

    /// The value at each token, or `None` if `rules` forbid a step.
    pub(crate) fn values(&self, rules: &Rules) -> Option<Vec<Exact>> {
        let tokens = self.tokens.list();
        let (starts, mut values) = (starts(&tokens), Vec::<Exact>::with_capacity(tokens.len()));
        for (at, token) in tokens.iter().enumerate() {
            values.push(match token {
                Token::Card(card) => Exact::given(card.value()),
                Token::Given(card) => Exact::given(**card),
                Token::Numeral(numeral) => numeral.value(),
                Token::Unary(op) => rules.unary(*op, &values[at - 1])?,
                Token::Binary(op) => {
                    rules.binary(*op, &values[starts[at - 1] - 1], &values[at - 1])?
                }
            });
        }
        Some(values)
    }

    fn evaluated(&self, rules: &Rules) -> Evaluated<'_> {
        let values = self.values(rules).expect("an expression keeps its own rules");
        let tokens = self.tokens.list();
        Evaluated { starts: starts(&tokens), tokens, values }
    }

    /// Whether any of its values is no whole number. `rules` are those that it was made under.
    pub fn has_fraction(&self, rules: &Rules) -> bool {
        !self.evaluated(rules).values.iter().all(Exact::is_integer)
    }

    /// Each step in order, with its cost. `rules` are those that it was made under.
    pub fn explain(&self, rules: &Rules) -> Vec<Explained> {
        let evaluated = self.evaluated(rules);
        let step = |at| {
            Some(Explained { text: evaluated.step(at, false)?, cost: evaluated.key(at)?.cost() })
        };
        (0..evaluated.tokens.len()).filter_map(step).collect()
    }

    /// The sum of those costs.
    pub fn cost(&self, rules: &Rules) -> f64 {
        let evaluated = self.evaluated(rules);
        let keys = (0..evaluated.tokens.len()).filter_map(|at| evaluated.key(at));
        keys.map(Key::hundredths).sum::<u64>() as f64 / 100.0
    }

    /// The steps as an answer: `8 / 3 = 8/3, 3 - (8/3) = 1/3, 8 / (1/3) = 24`. A numeral is written
    /// where it is used, and a lone number is its own chain.
    pub fn chain(&self, rules: &Rules) -> String {
        let evaluated = self.evaluated(rules);
        let is_operator =
            |&at: &usize| matches!(evaluated.tokens[at], Token::Unary(_) | Token::Binary(_));
        let operators = (0..evaluated.tokens.len()).filter(is_operator);
        let steps: Vec<_> = operators.filter_map(|at| evaluated.step(at, true)).collect();
        if steps.is_empty() { self.to_string() } else { steps.join(", ") }
    }
}

/// An expression with the value at each token.
struct Evaluated<'e> {
    tokens: Cow<'e, [Token]>,
    starts: Vec<usize>,
    values: Vec<Exact>,
}

impl Evaluated<'_> {
    /// Where the left operand of the binary operator at `at` ends.
    fn left_of(&self, at: usize) -> usize {
        self.starts[at - 1] - 1
    }

    /// The key of the step at one token. A card is no step.
    fn key(&self, at: usize) -> Option<Key> {
        let size = |at: usize| Size::of(&self.values[at]);
        Some(match self.tokens[at] {
            Token::Card(_) | Token::Given(_) => return None,
            Token::Numeral(ref numeral) => Key::numeral(numeral),
            Token::Unary(op) => Key::unary(op, size(at - 1), size(at)),
            Token::Binary(op) => Key::binary(op, size(self.left_of(at)), size(at - 1), size(at)),
        })
    }

    /// The text of the step at one token. An operand is its value, or with `spells_numerals` a
    /// numeral's own digits.
    fn step(&self, at: usize, spells_numerals: bool) -> Option<String> {
        let operand = |at: usize| match &self.tokens[at] {
            Token::Numeral(numeral) if spells_numerals => Operand::Numeral(numeral),
            _ => Operand::Value(&self.values[at]),
        };
        let operands = match self.tokens[at] {
            Token::Unary(_) => vec![operand(at - 1)],
            Token::Binary(_) => vec![operand(self.left_of(at)), operand(at - 1)],
            Token::Card(_) | Token::Given(_) | Token::Numeral(_) => Vec::new(),
        };
        step_text(&self.tokens[at], &operands, &self.values[at])
    }
}

/// An operand in the text of a step.
#[derive(Clone, Copy)]
pub(crate) enum Operand<'e> {
    Value(&'e Exact),
    Numeral(&'e Numeral),
}

/// A fraction or a negative number is in brackets, unless `{:#}` says that it stands in some.
impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numeral(numeral) => write!(f, "{numeral}"),
            Self::Value(value) if f.alternate() || (value.is_whole() && !value.is_negative()) => {
                write!(f, "{value}")
            }
            Self::Value(value) => write!(f, "({value})"),
        }
    }
}

/// `3 - (8/3) = 1/3`. A card is no step.
pub(crate) fn step_text(token: &Token, operands: &[Operand<'_>], result: &Exact) -> Option<String> {
    /// Most steps fit in this many bytes, so their text never has to grow.
    const USUAL_BYTES: usize = 24;
    let mut text = String::with_capacity(USUAL_BYTES);
    let written = match token {
        Token::Card(_) | Token::Given(_) => return None,
        Token::Numeral(numeral) => write!(text, "write {numeral} = {result}"),
        Token::Unary(op) => match op.spelling() {
            Spelling::Function(sign) | Spelling::Prefix(sign) => {
                write!(text, "{sign}({:#}) = {result}", operands[0])
            }
            Spelling::Postfix(sign) => write!(text, "{}{sign} = {result}", operands[0]),
        },
        Token::Binary(op) => {
            write!(text, "{} {} {} = {result}", operands[0], op.sign(), operands[1])
        }
    };
    written.ok().map(|()| text)
}
