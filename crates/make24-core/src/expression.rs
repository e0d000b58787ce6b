//! A solution, and how it is written. Nothing here recurses, so depth is no danger.

use std::fmt::{self, Write};

use crate::cost::{Key, Size};
use crate::number::{Exact, Number};
use crate::{Numeral, Op, Rules};

/// One item of an expression in postfix order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    /// A card as it was dealt.
    Card(u64),
    /// A number written with the digits of cards.
    Numeral(Box<Numeral>),
    /// An operator on the last value, or the last two.
    Apply(Op),
}

/// An expression over some cards. It displays in ASCII with the fewest brackets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression {
    pub(crate) tokens: Vec<Token>,
    /// `a+(b-c)` may be written `a+b-c`. Not so where `a+b` might pass the limit on bits.
    regroup: bool,
}

/// One step of an expression, for a reader.
#[derive(Clone, Debug, PartialEq)]
pub struct Explained {
    /// The step with its operands' values: `3 - (8/3) = 1/3`.
    pub text: String,
    /// What the step adds to `complexity`.
    pub cost: f64,
}

/// How tightly a token binds when written.
fn rank(token: &Token) -> u8 {
    match token {
        Token::Apply(Op::Add | Op::Sub) => 1,
        Token::Apply(Op::Mul | Op::Div) => 2,
        Token::Apply(Op::Pow) => 3,
        _ => 4,
    }
}

fn sign(op: Op) -> &'static str {
    ["+", "-", "*", "/", "^", "sqrt", "!", "#"][op as usize]
}

impl Expression {
    /// From well-formed postfix tokens whose steps `rules` allow.
    pub fn new(tokens: Vec<Token>, rules: &Rules) -> Self {
        let mut expression = Self { tokens, regroup: true };
        if let Some(limit) = rules.bit_limit() {
            // However the four operators group some values, their widths add up at worst.
            let values = expression.values(rules).unwrap_or_default();
            let atoms = expression.tokens.iter().zip(values).filter(|(token, _)| rank(token) > 2);
            expression.regroup = atoms.map(|(_, v)| v.bits() + 1).sum::<u64>() <= limit.into();
        }
        expression
    }

    /// For each token, where the tokens of its sub-expression start.
    fn starts(&self) -> Vec<usize> {
        let mut starts: Vec<usize> = Vec::with_capacity(self.tokens.len());
        for (at, token) in self.tokens.iter().enumerate() {
            starts.push(match token {
                Token::Apply(op) if *op <= Op::Pow => starts[starts[at - 1] - 1],
                Token::Apply(_) => starts[at - 1],
                _ => at,
            });
        }
        starts
    }

    /// The value at each token, or `None` if `rules` forbid a step.
    pub(crate) fn values(&self, rules: &Rules) -> Option<Vec<Exact>> {
        let starts = self.starts();
        let mut values: Vec<Exact> = Vec::with_capacity(self.tokens.len());
        for (at, token) in self.tokens.iter().enumerate() {
            values.push(match token {
                Token::Card(card) => Exact::card(*card),
                Token::Numeral(numeral) => numeral.value(),
                Token::Apply(op) if *op > Op::Pow => rules.unary(*op, &values[at - 1])?,
                Token::Apply(op) => {
                    rules.binary(*op, &values[starts[at - 1] - 1], &values[at - 1])?
                }
            });
        }
        Some(values)
    }

    /// Each step in order, with its cost. `rules` are those that it was made under.
    pub fn explain(&self, rules: &Rules) -> Vec<Explained> {
        let values = self.values(rules).expect("an expression keeps its own rules");
        let (starts, size) = (self.starts(), |at: usize| Size::of(&values[at]));
        let operand = |at: usize| match &values[at] {
            value if value.is_whole() && !value.is_negative() => value.to_string(),
            value => format!("({value})"),
        };
        let steps = self.tokens.iter().enumerate().filter_map(|(at, token)| {
            let (text, key) = match *token {
                Token::Card(_) => return None,
                Token::Numeral(ref numeral) => (format!("write {numeral}"), Key::numeral(numeral)),
                Token::Apply(op) if op <= Op::Pow => {
                    let (left, right) = (starts[at - 1] - 1, at - 1);
                    let text = format!("{} {} {}", operand(left), sign(op), operand(right));
                    (text, Key::binary(op, size(left), size(right), size(at)))
                }
                Token::Apply(op) => {
                    let text = match op {
                        Op::Sqrt => format!("sqrt({})", values[at - 1]),
                        _ => format!("{}{}", values[at - 1], sign(op)),
                    };
                    (text, Key::unary(op, size(at - 1), size(at)))
                }
            };
            Some(Explained { text: format!("{text} = {}", values[at]), cost: key.cost() })
        });
        steps.collect()
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        enum Piece {
            Node(usize),
            Text(&'static str),
        }
        let (tokens, starts) = (&self.tokens, self.starts());
        let mut text = String::with_capacity(3 * tokens.len());
        let mut pending = Vec::with_capacity(2 * tokens.len());
        pending.push(Piece::Node(tokens.len() - 1));
        let push = |pending: &mut Vec<Piece>, node, bracketed| match bracketed {
            true => pending.extend([Piece::Text(")"), Piece::Node(node), Piece::Text("(")]),
            false => pending.push(Piece::Node(node)),
        };
        while let Some(piece) = pending.pop() {
            let at = match piece {
                Piece::Node(at) => at,
                Piece::Text(piece) => {
                    text.push_str(piece);
                    continue;
                }
            };
            match tokens[at] {
                Token::Card(card) => text.push_str(itoa::Buffer::new().format(card)),
                Token::Numeral(ref numeral) => write!(text, "{numeral}")?,
                Token::Apply(Op::Sqrt) => {
                    text.push_str(sign(Op::Sqrt));
                    push(&mut pending, at - 1, true);
                }
                Token::Apply(op) if op > Op::Pow => {
                    pending.push(Piece::Text(sign(op)));
                    // `3!!` would read as a double factorial.
                    push(
                        &mut pending,
                        at - 1,
                        rank(&tokens[at - 1]) < 4 || tokens[at - 1] == tokens[at],
                    );
                }
                Token::Apply(op) => {
                    let (own, of) = (rank(&tokens[at]), |node: usize| rank(&tokens[node]));
                    let (mut left, mut right) = (starts[at - 1] - 1, at - 1);
                    // `b-c+a` keeps the steps of `a+(b-c)` and needs no brackets.
                    if op.commutes() && of(right) == own && of(left) != own {
                        (left, right) = (right, left);
                    }
                    let loose = op == Op::Pow || (op.commutes() && self.regroup);
                    push(&mut pending, right, of(right) < own + u8::from(!loose));
                    pending.push(Piece::Text(sign(op)));
                    push(&mut pending, left, of(left) < own + u8::from(op == Op::Pow));
                }
            }
        }
        f.pad(&text)
    }
}
