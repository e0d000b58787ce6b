//! ASCII text to postfix, by the shunting-yard method.
//!
//! From the tightest: `sqrt`, then `!`, `!!` and `#`, `^` (to the right), a leading `-`, `*` and `/`,
//! `+` and `-`. An implied multiplication ranks with `*`, so `8/2(1+3)` is 16.

use crate::{Binary, Expression, Numeral, Token, Unary};
use crate::{Reason, Rules};

/// How to read what is ambiguous in an expression.
#[derive(Clone, Copy, Debug)]
pub struct Notation {
    /// `.1(6)` is one number, not `.1` times 6.
    pub repeating: bool,
    /// `4!!` is a double factorial. Otherwise it is an error, and never `(4!)!`.
    pub double_factorial: bool,
    /// The deepest brackets.
    pub max_nesting: usize,
}

impl Notation {
    /// How a game with these rules is written.
    pub fn of(rules: &Rules, max_nesting: usize) -> Self {
        let double_factorial = rules.unary.contains(&Unary::DoubleFactorial);
        Self { repeating: rules.repeat, double_factorial, max_nesting }
    }
}

enum Waiting {
    Open(u8),
    Binary(Binary),
    Prefix(Unary),
}

impl Waiting {
    fn rank(&self) -> u8 {
        match self {
            Self::Open(_) => 0,
            Self::Binary(Binary::Add | Binary::Sub) => 1,
            Self::Binary(Binary::Mul | Binary::Div) => 2,
            Self::Prefix(Unary::Negate) => 3,
            Self::Binary(Binary::Pow) => 4,
            Self::Prefix(_) => 5,
        }
    }
}

#[derive(Default)]
struct Yard {
    output: Vec<Token>,
    waiting: Vec<Waiting>,
}

impl Yard {
    /// Outputs the waiting operators of at least this rank, down to the nearest bracket.
    fn flush(&mut self, rank: u8) {
        while let Some(top) = self.waiting.pop_if(|top| top.rank() >= rank) {
            match top {
                Waiting::Binary(op) => self.output.push(Token::Binary(op)),
                Waiting::Prefix(op) => self.output.push(Token::Unary(op)),
                Waiting::Open(_) => unreachable!("brackets have rank 0"),
            }
        }
    }

    fn binary(&mut self, op: Binary) {
        let next = Waiting::Binary(op);
        self.flush(next.rank() + u8::from(op == Binary::Pow));
        self.waiting.push(next);
    }
}

/// Parses an expression that make24 wrote, at any depth.
pub fn parse_witness(text: &str, rules: &Rules) -> Result<Expression, Reason> {
    parse(text, Notation::of(rules, usize::MAX))
}

/// Parses one expression. The only errors are [`Reason::Syntax`] and [`Reason::TooLarge`].
pub fn parse(text: &str, notation: Notation) -> Result<Expression, Reason> {
    let mut yard = Yard::default();
    let mut rest = text.as_bytes().trim_ascii();
    let (mut depth, mut after_operand, mut after_number) = (0, false, false);
    while let Some(&first) = rest.first() {
        let is_number = first.is_ascii_digit() || first == b'.';
        let starts_operand = is_number || b"([{".contains(&first) || rest.starts_with(b"sqrt");
        if after_operand && starts_operand {
            if is_number && after_number {
                return Err(Reason::Syntax);
            }
            yard.binary(Binary::Mul);
            after_operand = false;
        }
        let mut length = 1;
        match (first, after_operand) {
            (_, false) if is_number => {
                let numeral;
                (numeral, length) = read_numeral(rest, notation.repeating)?;
                yard.output.push(Token::Number(numeral));
                after_operand = true;
            }
            (b'(' | b'[' | b'{', false) => {
                depth += 1;
                if depth > notation.max_nesting {
                    return Err(Reason::TooLarge);
                }
                yard.waiting.push(Waiting::Open(first));
            }
            (b's', false) if starts_operand => {
                yard.waiting.push(Waiting::Prefix(Unary::Sqrt));
                length = 4;
            }
            (b'-', false) => yard.waiting.push(Waiting::Prefix(Unary::Negate)),
            (b')' | b']' | b'}', true) => {
                yard.flush(1);
                match (yard.waiting.pop(), first) {
                    (Some(Waiting::Open(b'(')), b')')
                    | (Some(Waiting::Open(b'[')), b']')
                    | (Some(Waiting::Open(b'{')), b'}') => depth -= 1,
                    _ => return Err(Reason::Syntax),
                }
            }
            (b'!' | b'#', true) => {
                length = rest.iter().take_while(|&&sign| sign == b'!').count().max(1);
                let op = match (first, length) {
                    (b'#', _) => Unary::Primorial,
                    (_, 1) => Unary::Factorial,
                    (_, 2) if notation.double_factorial => Unary::DoubleFactorial,
                    _ => return Err(Reason::Syntax),
                };
                yard.flush(5);
                yard.output.push(Token::Unary(op));
            }
            (b'+' | b'-' | b'*' | b'/' | b'^', true) => {
                length += usize::from(rest.starts_with(b"**"));
                yard.binary(match (first, length) {
                    (b'+', _) => Binary::Add,
                    (b'-', _) => Binary::Sub,
                    (b'*', 1) => Binary::Mul,
                    (b'/', _) => Binary::Div,
                    _ => Binary::Pow,
                });
                after_operand = false;
            }
            _ => return Err(Reason::Syntax),
        }
        after_number = is_number;
        rest = rest[length..].trim_ascii_start();
    }
    if !after_operand || depth > 0 {
        return Err(Reason::Syntax);
    }
    yard.flush(1);
    Ok(Expression(yard.output))
}

/// The numeral at the start of `text`, and its length.
fn read_numeral(text: &[u8], repeating: bool) -> Result<(Numeral, usize), Reason> {
    let digits = |from: usize| -> String {
        text.iter().skip(from).take_while(|b| b.is_ascii_digit()).map(|&b| char::from(b)).collect()
    };
    let mut numeral = Numeral { whole: digits(0), ..Numeral::default() };
    let mut end = numeral.whole.len();
    if text.get(end) != Some(&b'.') {
        return Ok((numeral, end));
    }
    numeral.fraction = digits(end + 1);
    end += 1 + numeral.fraction.len();
    if text.get(end) == Some(&b'(') && (repeating || numeral.fraction.is_empty()) {
        let period = digits(end + 1);
        if !period.is_empty() && text.get(end + 1 + period.len()) == Some(&b')') {
            end += period.len() + 2;
            numeral.repeating = period;
        }
    }
    if numeral.has_point() { Ok((numeral, end)) } else { Err(Reason::Syntax) }
}
