//! Follows numbers from step to step, to tell which formulas of a text belong together.
//!
//! Nothing here looks at the target, so no formula is preferred for being right.

use make24_check::step_values;
use num_rational::BigRational;
use num_traits::Signed;

use crate::Question;
use crate::equation::Equation;

/// The steps that lead to one equation.
pub(crate) struct Derivation {
    /// How many formulas before the last each step stands, the last step first.
    pub distances: Vec<usize>,
    /// The chain starts from the cards, and from all of them if the game asks for all.
    pub is_whole: bool,
}

/// Traces a last step back to the cards. `before(n)` is the formula `n` places before it, with
/// `Some(None)` for one that does not parse and `None` past the first.
pub(crate) fn trace(
    mut before: impl FnMut(usize) -> Option<Option<Equation>>,
    question: Question<'_>,
) -> Derivation {
    // An abandoned step may give a number that is also a card, so cards are first left alone.
    let chain = trace_numbers(&mut before, false, question);
    if chain.is_whole { chain } else { trace_numbers(&mut before, true, question) }
}

fn trace_numbers(
    before: &mut impl FnMut(usize) -> Option<Option<Equation>>,
    even_cards: bool,
    question: Question<'_>,
) -> Derivation {
    let cards = card_values(question);
    let mut distances = vec![0];
    let Some(Some(last)) = before(0) else { return Derivation { distances, is_whole: false } };
    let mut needed: Vec<BigRational> = last.numbers().collect();
    let mut compounds = crate::literals::compounds(last.work.tokens());
    for distance in 1.. {
        let surplus = without(&needed, &cards);
        let is_whole =
            surplus.is_empty() && (!question.rules.use_all || needed.len() == cards.len());
        // A negative number that is no card is a result, if any step gives it.
        let is_card =
            |number: &BigRational| question.cards.iter().any(|card| card.value() == *number);
        let lacks_negative =
            compounds.iter().any(|number| number.is_negative() && !is_card(number));
        let sought = if even_cards { &needed } else { &surplus };
        let goes_on = lacks_negative || (!is_whole && !sought.is_empty());
        let Some(step) = goes_on.then(|| before(distance)).flatten() else {
            return Derivation { distances, is_whole };
        };
        let Some(step) = step.filter(|step| !step.claims.is_empty()) else { continue };
        let Some(result) = step.result(question) else { continue };
        // A result is written as one number, or as the two parts of a fraction.
        let one = [result.abs()];
        let two = [result.numer().abs().into(), result.denom().clone().into()];
        let has_parts = !result.is_integer() && without(&two, &needed).is_empty();
        let written: &[BigRational] = match compounds.iter().position(|other| *other == result) {
            Some(place) if has_parts || needed.contains(&one[0]) => {
                compounds.swap_remove(place);
                if has_parts { &two } else { &one }
            }
            _ if sought.contains(&result) => &one,
            _ if has_parts && two.iter().any(|part| surplus.contains(part)) => &two,
            _ => continue,
        };
        needed = without(&needed, written);
        needed.extend(step.numbers());
        compounds.extend(crate::literals::compounds(step.work.tokens()));
        distances.push(distance);
    }
    Derivation { distances, is_whole: false }
}

/// Whether `part` is `whole` again, or only works out a piece of it, as `6*4 = 24` does for
/// `(10-4)*4`.
pub(crate) fn belongs_to(part: &Equation, whole: &Equation, question: Question<'_>) -> bool {
    if part.work == whole.work || part.plays_the_hand(question) {
        return part.work == whole.work;
    }
    let results = step_values(whole.work.tokens(), question.rules);
    let is_known = |number: BigRational| {
        let shows = |result: &BigRational| {
            let (top, bottom) = (result.numer().abs(), result.denom());
            number == result.abs()
                || (!result.is_integer() && [&top, bottom].contains(&number.numer()))
        };
        whole.numbers().any(|card| card == number) || results.iter().any(shows)
    };
    let value = step_values(part.work.tokens(), question.rules).pop();
    // The whole's own value from cards alone is a rival with fewer cards.
    let is_rival = value.as_ref() == results.last()
        && part.numbers().all(|number| results.iter().all(|result| result.abs() != number))
        && results.iter().all(BigRational::is_integer);
    !is_rival && value.is_some_and(|value| results.contains(&value)) && part.numbers().all(is_known)
}

/// The numbers that the cards are written with: 8 and 3 for the card -8/3.
pub(crate) fn card_values(question: Question<'_>) -> Vec<BigRational> {
    let parts = |value: BigRational| {
        let bottom = (!value.is_integer()).then(|| value.denom().clone());
        [value.numer().abs()].into_iter().chain(bottom).map(BigRational::from_integer)
    };
    question.cards.iter().flat_map(|card| parts(card.value())).collect()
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
