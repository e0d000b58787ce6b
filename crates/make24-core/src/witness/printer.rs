//! Writes expressions in ASCII with the fewest brackets. Nothing here recurses, so depth is no danger.

use std::fmt::{self, Write};

use super::expression::{Rank, find_starts, rank};
use crate::rules::Spelling;
use crate::{Expression, Token};

/// What is left to write of a step, once its first operand is written.
#[derive(Clone, Copy)]
struct Rest {
    sign: &'static str,
    /// The position of the second operand's last token, and whether that operand is in brackets.
    operand: Option<(usize, bool)>,
}

/// Writes one expression after another, in the same memory.
#[derive(Default)]
pub struct Printer {
    starts: Vec<usize>,
    pending: Vec<Rest>,
}

/// Pieces are a character or two, too short to repay a call that copies them.
#[inline(always)]
fn push(text: &mut String, piece: &str) {
    piece.bytes().for_each(|byte| text.push((byte & 0x7F).into()));
}

impl Printer {
    /// Adds an expression to the end of `text`.
    pub fn append(&mut self, expression: &Expression, text: &mut String) {
        let (tokens, beginning) = (&expression.tokens[..], text.len());
        find_starts(tokens, &mut self.starts);
        let mut next = Some((tokens.len() - 1, false));
        loop {
            while let Some((at, mut is_bracketed)) = next {
                // `4-(-3)` reads better than `4--3`.
                is_bracketed |= rank(&tokens[at]) == Rank::Sign
                    && text.len() > beginning
                    && !text.ends_with('(');
                if is_bracketed {
                    text.push('(');
                    self.pending.push(Rest { sign: ")", operand: None });
                }
                next = self.begin(expression, at, text);
            }
            let Some(Rest { sign, operand }) = self.pending.pop() else { return };
            push(text, sign);
            next = operand;
        }
    }

    /// Writes what comes before the first operand of a token, and returns that operand if there is one.
    #[inline(always)]
    fn begin(
        &mut self,
        Expression { tokens, regroup, reorder }: &Expression,
        at: usize,
        text: &mut String,
    ) -> Option<(usize, bool)> {
        let of = |node: usize| rank(&tokens[node]);
        let leaf = |text: &mut String, leaf: &dyn fmt::Display| {
            write!(text, "{leaf}").expect("a string takes any text");
            None
        };
        match tokens[at] {
            Token::Card(card) => {
                push(text, itoa::Buffer::new().format(card));
                None
            }
            Token::Given(ref card) => leaf(text, card),
            Token::Numeral(ref numeral) => leaf(text, numeral),
            Token::Unary(op) => {
                let needs_brackets = match op.spelling() {
                    Spelling::Function(name) => {
                        push(text, name);
                        true
                    }
                    Spelling::Prefix(sign) => {
                        push(text, sign);
                        false
                    }
                    Spelling::Postfix(sign) => {
                        self.pending.push(Rest { sign, operand: None });
                        // Like signs would run together, as those of `(3!)!` do in `3!!`.
                        matches!(tokens[at - 1], Token::Unary(inner)
                            if matches!(inner.spelling(), Spelling::Postfix(inner) if inner[..1] == sign[..1]))
                    }
                };
                Some((at - 1, needs_brackets || of(at - 1) < Rank::Atom))
            }
            Token::Binary(op) => {
                let (own, mut left, mut right) = (of(at), self.starts[at - 1] - 1, at - 1);
                // `b-c+a` keeps the steps of `a+(b-c)` and needs no brackets.
                if *reorder & op.commutes() & (of(right) == own) & (of(left) != own) {
                    (left, right) = (right, left);
                }
                // `^` groups to the right, and the others to the left.
                let is_power = own == Rank::Power;
                let regroups = is_power | (op.commutes() & regroup);
                let operand = Some((right, (of(right) < own) | ((of(right) == own) & !regroups)));
                self.pending.push(Rest { sign: op.sign(), operand });
                Some((left, (of(left) < own) | ((of(left) == own) & is_power)))
            }
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        Printer::default().append(self, &mut text);
        f.pad(&text)
    }
}
