//! The definition of distinct solutions, tested on their text with neither side's code for forms.

use make24_check::{self as check, Token, Unary as Step};
use make24_core::*;
use num_traits::Zero;
use proptest::prelude::*;

use crate::cases::*;

/// A sub-expression, without the unary steps that change nothing.
struct Written {
    tokens: Vec<Token>,
    /// Its terms, each with whether it is subtracted.
    terms: Vec<(String, bool)>,
}

impl Written {
    /// With its terms sorted. If `is_zero`, it is the lesser of that and its negation.
    fn text(&self, is_zero: bool) -> String {
        let spelt = |negated: bool| {
            let term = |(term, minus): &(String, bool)| format!("{term}:{}", minus ^ negated);
            let mut terms = Vec::from_iter(self.terms.iter().map(term));
            terms.sort();
            format!("({})", terms.join(" "))
        };
        spelt(false).min(spelt(is_zero))
    }
}

/// Two solutions have the same text here if they differ only by unary steps that change nothing,
/// by the order of terms, or by the sign of a zero.
fn essence(solution: &str) -> String {
    let notation = check::Notation::of(&check::Rules::default(), 100);
    let value = |tokens: &[Token]| check::value_of(tokens, &check::Rules::default()).unwrap();
    let closed = |part: &Written| part.text(value(&part.tokens).is_zero());
    let mut stack: Vec<Written> = Vec::new();
    for token in check::parse(solution, notation).unwrap().into_tokens() {
        let arity = match token {
            Token::Binary(_) => 2,
            Token::Unary(_) => 1,
            Token::Number(_) | Token::Card(_) => 0,
        };
        let mut operands = stack.split_off(stack.len() - arity);
        let tokens = operands.iter().flat_map(|part| part.tokens.clone()).chain([token.clone()]);
        let tokens = Vec::from_iter(tokens);
        let terms = match token {
            Token::Unary(Step::Sqrt | Step::Factorial | Step::Primorial)
                if value(&tokens) == value(&operands[0].tokens) =>
            {
                operands.remove(0).terms
            }
            Token::Binary(op @ (check::Binary::Add | check::Binary::Sub)) => {
                let is_sub = op == check::Binary::Sub;
                let right = operands.remove(1).terms.into_iter();
                let right = right.map(|(term, minus)| (term, minus ^ is_sub));
                operands.remove(0).terms.into_iter().chain(right).collect()
            }
            _ => vec![(
                format!("{token:?}{}", String::from_iter(operands.iter().map(closed))),
                false,
            )],
        };
        stack.push(Written { tokens, terms });
    }
    closed(&stack[0])
}

#[test]
fn the_essence_ignores_only_what_it_should() {
    assert_eq!(essence("(3-(5-2))!"), essence("(5-2!-3)!"));
    assert_eq!(essence("sqrt(3-(5-2))"), essence("5-2-3"));
    assert_ne!(essence("(5-2-3)!"), essence("5-2-3"));
    assert_ne!(essence("5-2"), essence("2-5"));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn no_two_solutions_differ_only_by_an_idle_step_or_the_sign_of_a_zero(
        unary in prop::sample::subsequence(vec![Unary::Sqrt, Unary::Factorial, Unary::Primorial], 1..=2),
        mut cards in prop::collection::vec(0..=7u64, 2..=4),
        target in 0..=7i64,
    ) {
        cards.sort_unstable();
        let mut rules = Rules { max_bits: Some(12), ..Rules::CLASSIC };
        rules.ops.unary.extend(unary);
        let listed = solver(rules, Wanted::ALL, tuning()).list(&cards, target, usize::MAX).unwrap();
        let mut seen = std::collections::HashMap::new();
        for solution in listed.iter().map(ToString::to_string) {
            let twin = seen.insert(essence(&solution), solution.clone());
            prop_assert_eq!(twin, None, "{}", solution);
        }
    }
}
