//! Follows numbers from step to step, to tell which formulas of a text belong together.
//!
//! Nothing here looks at the target, so no formula is preferred for being right.

use make24_check::step_values;
use num_rational::BigRational;
use num_traits::Signed;

use crate::Puzzle;
use crate::equation::Equation;

/// The steps that lead to one equation.
pub(crate) struct Chain {
    /// How many formulas before the last each step stands, the last step first.
    pub distances: Vec<usize>,
    /// It starts from the cards, and from all of them if the game asks for all.
    pub is_whole: bool,
}

/// Traces a last step back to the cards. `before(n)` is the formula `n` places before it, with
/// `Some(None)` for one that does not parse and `None` past the first.
pub(crate) fn trace(
    mut before: impl FnMut(usize) -> Option<Option<Equation>>,
    puzzle: Puzzle<'_>,
) -> Chain {
    // An abandoned step may give a number that is also a card, so cards are first left alone.
    let chain = trace_numbers(&mut before, false, puzzle);
    if chain.is_whole { chain } else { trace_numbers(&mut before, true, puzzle) }
}

fn trace_numbers(
    before: &mut impl FnMut(usize) -> Option<Option<Equation>>,
    even_cards: bool,
    puzzle: Puzzle<'_>,
) -> Chain {
    let cards = card_values(puzzle);
    let mut distances = vec![0];
    let Some(Some(last)) = before(0) else { return Chain { distances, is_whole: false } };
    let mut needed: Vec<BigRational> = last.numbers().collect();
    for distance in 1.. {
        let surplus = without(&needed, &cards);
        if surplus.is_empty() && (!puzzle.rules.use_all || needed.len() == cards.len()) {
            return Chain { distances, is_whole: true };
        }
        let sought = if even_cards { &needed } else { &surplus };
        if sought.is_empty() {
            break;
        }
        let Some(step) = before(distance) else { break };
        let Some(step) = step.filter(|step| !step.claims.is_empty()) else { continue };
        let Some(result) = step.result(puzzle).map(|result| result.abs()) else { continue };
        let parts = [result.numer().clone().into(), result.denom().clone().into()];
        let written: &[BigRational] = match sought.contains(&result) {
            true => std::slice::from_ref(&result),
            false if result.is_integer() || !without(&parts, &needed).is_empty() => continue,
            false if parts.iter().any(|part| sought.contains(part)) => &parts,
            false => continue,
        };
        needed = without(&needed, written);
        needed.extend(step.numbers());
        distances.push(distance);
    }
    Chain { distances, is_whole: false }
}

/// Whether `part` only works out a piece of `whole`, as `6*4 = 24` does for `(10-4)*4`.
pub(crate) fn is_working(part: &Equation, whole: &Equation, puzzle: Puzzle<'_>) -> bool {
    let results = step_values(whole.work.tokens(), puzzle.rules);
    let is_known = |number: BigRational| {
        let shows = |result: &BigRational| {
            let (top, bottom) = (result.numer().abs(), result.denom());
            number == result.abs()
                || (!result.is_integer() && [&top, bottom].contains(&number.numer()))
        };
        whole.numbers().any(|card| card == number) || results.iter().any(shows)
    };
    let value = step_values(part.work.tokens(), puzzle.rules).pop();
    // The whole's own value from cards alone is a rival with fewer cards.
    let is_rival = value.as_ref() == results.last()
        && part.numbers().all(|number| results.iter().all(|result| result.abs() != number))
        && results.iter().all(BigRational::is_integer);
    !is_rival && value.is_some_and(|value| results.contains(&value)) && part.numbers().all(is_known)
}

pub(crate) fn card_values(puzzle: Puzzle<'_>) -> Vec<BigRational> {
    puzzle.cards.iter().map(|&card| BigRational::from_integer(card.into())).collect()
}

/// The difference of two multisets.
fn without(numbers: &[BigRational], taken: &[BigRational]) -> Vec<BigRational> {
    let mut left = numbers.to_vec();
    for number in taken {
        if let Some(place) = left.iter().position(|other| other == number) {
            left.swap_remove(place);
        }
    }
    left
}
