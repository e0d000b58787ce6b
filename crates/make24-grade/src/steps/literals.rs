//! The ways in which a step writes the result of an earlier one: `7`, `-7`, `1.5`, `8/3`, `-8/3`.

use make24_check::Binary::Div;
use make24_check::Token::{self, Binary, Number, Unary};
use make24_check::Unary::Negate;
use make24_check::value_of;
use num_rational::BigRational;

use crate::Puzzle;

/// The length and value of each literal that `tokens` starts with, the longest first.
pub(super) fn at_start(
    tokens: &[Token],
    puzzle: Puzzle<'_>,
) -> impl Iterator<Item = (usize, BigRational)> {
    (1..=tokens.len().min(4)).rev().filter_map(move |length| {
        let is_fraction = match &tokens[..length] {
            [Number(_)] | [Number(_), Unary(Negate)] => false,
            [Number(_), Number(_), Binary(Div)]
            | [Number(_), Number(_), Binary(Div), Unary(Negate)]
            | [Number(_), Unary(Negate), Number(_), Binary(Div)] => true,
            _ => return None,
        };
        let value = value_of(&tokens[..length], puzzle.rules).ok()?;
        // `6/2` is a division to be played: nobody writes the result 3 so.
        (!is_fraction || !value.is_integer()).then_some((length, value))
    })
}

/// The values of the fractions and negative numbers that stand in `tokens`.
pub(super) fn compounds(tokens: &[Token], puzzle: Puzzle<'_>) -> Vec<BigRational> {
    let found = (0..tokens.len()).flat_map(|start| at_start(&tokens[start..], puzzle));
    found.filter(|&(length, _)| length > 1).map(|(_, value)| value).collect()
}

/// `step` with each of `fractions` in brackets, if it has any of them before its `=`.
pub(super) fn bracket_fractions(step: &str, fractions: &[String]) -> Option<String> {
    let (work, claims) = step.split_at(step.find('=').unwrap_or(step.len()));
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let mut out = String::new();
    let mut copied = 0;
    for (at, _) in work.match_indices(is_digit).filter(|_| !fractions.is_empty()) {
        if at < copied || work[..at].ends_with(is_digit) {
            continue;
        }
        let is_here = |fraction: &&String| {
            work[at..]
                .strip_prefix(fraction.as_str())
                .is_some_and(|rest| !rest.starts_with(is_digit))
        };
        if let Some(fraction) = fractions.iter().find(is_here) {
            out += &format!("{}({fraction})", &work[copied..at]);
            copied = at + fraction.len();
        }
    }
    (copied > 0).then(|| out + &work[copied..] + claims)
}
