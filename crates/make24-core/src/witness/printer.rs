//! Writes expressions in ASCII with the fewest brackets. Nothing here recurses, so depth is no danger.

use std::fmt::{self, Write};

use super::expression::{Rank, rank, starts};
use crate::rules::Spelling;
use crate::{Expression, Token};

/// What is left to write.
enum Pending {
    Sign(&'static str),
    /// The position of an operand's last token, and whether the operand is in brackets.
    Operand(usize, bool),
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Pending::{Operand, Sign};
        if self.tokens.packed().is_some() {
            let mut text = Vec::new();
            self.append_to(&mut text);
            return f.pad(&String::from_utf8_lossy(&text));
        }
        let (tokens, mut text) = (&*self.tokens.list(), String::new());
        let (starts, of) = (starts(tokens), |at: usize| rank(&tokens[at]));
        let mut pending = Vec::with_capacity(2 * tokens.len());
        pending.push(Operand(tokens.len() - 1, false));
        while let Some(next) = pending.pop() {
            let (at, is_bracketed) = match next {
                Operand(at, is_bracketed) => (at, is_bracketed),
                Sign(sign) => {
                    text.push_str(sign);
                    continue;
                }
            };
            // `4-(-3)` reads better than `4--3`.
            if is_bracketed || (of(at) == Rank::Sign && !text.is_empty() && !text.ends_with('(')) {
                text.push('(');
                pending.push(Sign(")"));
            }
            match tokens[at] {
                Token::Card(card) => text.push_str(itoa::Buffer::new().format(card)),
                Token::Given(ref card) => write!(text, "{card}")?,
                Token::Numeral(ref numeral) => write!(text, "{numeral}")?,
                Token::Unary(op) => {
                    let operand = |brackets| Operand(at - 1, brackets || of(at - 1) < Rank::Atom);
                    pending.extend(match op.spelling() {
                        Spelling::Function(name) => [operand(true), Sign(name)],
                        Spelling::Prefix(sign) => [operand(false), Sign(sign)],
                        // Like signs would run together, as those of `(3!)!` do in `3!!`.
                        Spelling::Postfix(sign) => {
                            let is_alike = matches!(tokens[at - 1], Token::Unary(inner)
                                if matches!(inner.spelling(), Spelling::Postfix(inner) if inner[..1] == sign[..1]));
                            [Sign(sign), operand(is_alike)]
                        }
                    });
                }
                Token::Binary(op) => {
                    let (own, mut left, mut right) = (of(at), starts[at - 1] - 1, at - 1);
                    // `b-c+a` keeps the steps of `a+(b-c)` and needs no brackets.
                    if self.reorder && op.commutes() && of(right) == own && of(left) != own {
                        (left, right) = (right, left);
                    }
                    // `^` groups to the right, and the others to the left.
                    let is_power = own == Rank::Power;
                    let regroups = is_power || (op.commutes() && self.regroup);
                    pending.extend([
                        Operand(right, of(right) < own || (of(right) == own && !regroups)),
                        Sign(op.sign()),
                        Operand(left, of(left) < own || (of(left) == own && is_power)),
                    ]);
                }
            }
        }
        f.pad(&text)
    }
}
