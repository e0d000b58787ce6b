//! The ways in which a step writes the result of an earlier one: `7`, `-7`, `1.5`, `8/3`, `-8/3`.

use make24_check::Token;
use num_rational::BigRational;
use num_traits::Signed;

use crate::Question;
use crate::played::literals_at_start;

/// The values of the fractions and negative numbers that stand in `tokens`.
pub(crate) fn compounds(tokens: &[Token]) -> Vec<BigRational> {
    let found = (0..tokens.len()).flat_map(|start| literals_at_start(&tokens[start..]));
    found.filter(|&(length, _)| length > 1).map(|(_, value)| value).collect()
}

/// The text of each card that is a fraction, without its sign.
pub(crate) fn fraction_cards(question: Question<'_>) -> Vec<String> {
    let values = question.cards.iter().map(|card| card.value());
    values.filter(|value| !value.is_integer()).map(|value| value.abs().to_string()).collect()
}

/// `step` with each of `fractions` in brackets, if it has any of them before its `=`.
pub(crate) fn bracket_fractions(step: &str, fractions: &[String]) -> Option<String> {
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
