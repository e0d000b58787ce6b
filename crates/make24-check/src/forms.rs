//! The rule for distinct solutions, applied to one whole tree at a time, as docs/definitions.md
//! words it. Every node stands for its absolute value, which writes it with no negative step.

use std::rc::Rc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use crate::Rules;
use crate::Tree;
use crate::arithmetic;
use crate::{Binary, Token, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChainKind {
    Sum,
    Product,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    Number(BigInt, BigInt),
    /// The plain operands, and those that are subtracted or divided by; both sorted.
    ChainKind(ChainKind, Vec<Form>, Vec<Form>),
    /// Base, exponent, and whether the exponent is negative.
    Power(Box<Form>, Box<Form>, bool),
    Unary(Unary, Box<Form>),
}

/// A distinct solution. Two expressions are the same solution when these are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Solution(Form);

impl Solution {
    pub(crate) fn of(tree: &Tree) -> Self {
        Self(finished(tree))
    }

    /// The solution that these tokens spell, if it has a value.
    pub fn of_witness(tokens: &[Token], rules: &Rules) -> Option<Self> {
        let max_bits = rules.bit_limit();
        let mut stack: Vec<Rc<Tree>> = Vec::new();
        for token in tokens {
            let tree = match token {
                Token::Number(numeral) => Tree::Numeral(numeral.value(), numeral.clone()),
                Token::Card(card) => Tree::Card(card.value()),
                Token::Unary(op) => {
                    let operand = stack.pop()?;
                    Tree::Unary(
                        arithmetic::unary(*op, operand.value(), max_bits).ok()?,
                        *op,
                        operand,
                    )
                }
                Token::Binary(op) => {
                    let (right, left) = (stack.pop()?, stack.pop()?);
                    let value = arithmetic::binary(*op, left.value(), right.value(), max_bits);
                    Tree::Binary(value.ok()?, *op, left, right)
                }
            };
            stack.push(Rc::new(tree));
        }
        stack.pop().map(|tree| Self::of(&tree))
    }
}

fn number(value: &BigRational) -> Form {
    Form::Number(value.numer().abs(), value.denom().clone())
}

fn is_unit(value: &BigRational) -> bool {
    value.abs().is_one()
}

/// `tree` without the unary steps at its top that change nothing but a sign.
fn without_idle_steps(tree: &Tree) -> &Tree {
    match tree {
        Tree::Unary(value, op, operand) if *op == Unary::Negate || operand.value() == value => {
            without_idle_steps(operand)
        }
        _ => tree,
    }
}

/// The form of a tree that nothing flattens further. `2+3-5` and `5-2-3` are then one.
fn finished(tree: &Tree) -> Form {
    match simplify(tree) {
        Form::ChainKind(ChainKind::Sum, plain, inverse)
            if tree.value().is_zero() && inverse < plain =>
        {
            Form::ChainKind(ChainKind::Sum, inverse, plain)
        }
        form => form,
    }
}

fn simplify(tree: &Tree) -> Form {
    let tree = without_idle_steps(tree);
    let value = tree.value();
    match tree {
        Tree::Binary(_, Binary::Add | Binary::Sub, ..) => simplify_chain(tree, ChainKind::Sum),
        Tree::Card(_) | Tree::Numeral(..) => number(value),
        Tree::Unary(_, op, operand) => Form::Unary(*op, finished(operand).into()),
        _ if value.is_zero() => number(value),
        Tree::Binary(_, Binary::Mul | Binary::Div, ..) => simplify_chain(tree, ChainKind::Product),
        Tree::Binary(..) if is_unit(value) => number(value),
        Tree::Binary(_, _, base, exponent) if exponent.value().is_one() => simplify(base),
        Tree::Binary(_, _, base, exponent) => {
            let negative = exponent.value().is_negative();
            Form::Power(simplify(base).into(), simplify(exponent).into(), negative)
        }
    }
}

fn simplify_chain(tree: &Tree, chain: ChainKind) -> Form {
    let identity = if chain == ChainKind::Sum { BigRational::zero() } else { BigRational::one() };
    let mut operands = Vec::new();
    flatten(tree, chain, false, &mut operands);

    let mut sides = [Vec::new(), Vec::new()];
    for (operand, inverted) in operands.into_iter().filter(|(o, _)| o.value().abs() != identity) {
        let side = usize::from(inverted);
        match simplify(operand) {
            Form::ChainKind(inner, plain, inverse) if inner == chain => {
                sides[side].extend(plain);
                sides[1 - side].extend(inverse);
            }
            form => sides[side].push(form),
        }
    }

    let [mut plain, mut inverse] = sides;
    plain.retain(|form| {
        let twin = inverse.iter().position(|other| other == form);
        twin.map(|at| inverse.remove(at)).is_none()
    });
    plain.sort();
    inverse.sort();
    match (plain.len(), inverse.len()) {
        (0, 0) => number(&identity),
        (1, 0) => plain.remove(0),
        _ => Form::ChainKind(chain, plain, inverse),
    }
}

fn flatten<'a>(tree: &'a Tree, chain: ChainKind, inverted: bool, out: &mut Vec<(&'a Tree, bool)>) {
    match (without_idle_steps(tree), chain) {
        (Tree::Binary(value, op @ (Binary::Add | Binary::Sub), a, b), ChainKind::Sum) => {
            // An operand is subtracted when it pulls against the sign of the result.
            let flipped = inverted ^ value.is_negative();
            flatten(a, chain, flipped ^ a.value().is_negative(), out);
            flatten(b, chain, flipped ^ b.value().is_negative() ^ (*op == Binary::Sub), out);
        }
        (Tree::Binary(_, op @ (Binary::Mul | Binary::Div), a, b), ChainKind::Product) => {
            flatten(a, chain, inverted, out);
            flatten(b, chain, inverted ^ (*op == Binary::Div), out);
        }
        _ => out.push((tree, inverted)),
    }
}
