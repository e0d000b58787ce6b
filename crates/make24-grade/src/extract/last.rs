//! The last answer in free text. It is chosen by its place, and never for being right.

use make24_check::{Reason, exactly};

use super::offer;
use super::offer::LOOK_BACK;
use crate::equation::Equation;
use crate::grade::Grade;
use crate::scan::{self, Formula};
use crate::steps::flow;
use crate::{Question, Reply, wording};

/// A formula, with its equation if it parses.
struct Parsed {
    formula: Formula,
    equation: Option<Equation>,
}

/// The formulas at the end of a text, the last first, each parsed when it is first needed.
struct Ending<'p, I> {
    earlier: I,
    seen: Vec<Parsed>,
    question: Question<'p>,
}

impl<I: Iterator<Item = Formula>> Ending<'_, I> {
    fn get(&mut self, distance: usize) -> Option<&Parsed> {
        while self.seen.len() <= distance.min(LOOK_BACK) {
            let formula = self.earlier.next()?;
            let equation = Equation::parse(&formula.text, self.question).ok();
            if !self.seen.is_empty()
                || is_about_the_hand(&formula, equation.as_ref(), self.question)
            {
                self.seen.push(Parsed { formula, equation });
            }
        }
        self.seen.get(distance)
    }

    /// Judges the formulas at these distances, which have been seen, as one answer.
    fn grade(&self, distances: &[usize], text: &str) -> Grade {
        let answer: Vec<_> = distances.iter().rev().map(|&at| &self.seen[at].formula).collect();
        offer::grade_in_context(&answer, text, self.question)
    }
}

/// A date or a score at the end of a reply has no card in it, and says nothing of its value.
fn is_about_the_hand(
    formula: &Formula,
    equation: Option<&Equation>,
    question: Question<'_>,
) -> bool {
    let Some(equation) = equation else { return true };
    let cards = flow::card_values(question);
    !equation.is_bare()
        && (formula.is_step()
            || question.rules.concat
            || equation.numbers().any(|number| cards.contains(&number)))
}

pub(super) fn last_in(text: &str, question: Question<'_>) -> Option<Reply> {
    let mut ending =
        Ending { earlier: scan::backwards(text, question), seen: Vec::new(), question };
    let last = ending.get(0);
    // "No solution: the nearest is 1+1+1+2 = 5" does not offer its formula.
    let target = exactly(question.target);
    let admits_a_miss = |last: &Parsed| {
        let claimed = last.equation.as_ref().and_then(Equation::claimed_number);
        claimed.is_some_and(|number| number != target)
    };
    let claims_from = match last {
        None => 0,
        Some(last) if admits_a_miss(last) => {
            text[..last.formula.place.start].rfind('\n').unwrap_or(0)
        }
        Some(last) => last.formula.place.end,
    };
    let claims = wording::claims_of_no_solution(&text[claims_from..], question.target);
    if let Some(claim) = claims.last() {
        return Some(Reply::NoSolution(text[claims_from..][claim].to_owned()));
    }
    let last = &last?.formula;
    if wording::rejects("", &text[last.place.end..], question.target) {
        return Some(Reply::Answer(offer::rejected(&last.text)));
    }
    let chain = flow::trace(|distance| Some(ending.get(distance)?.equation.clone()), question);
    let worked_out = (!chain.is_whole).then(|| worked_out(&mut ending, text)).flatten();
    let distances = worked_out.map_or(chain.distances, |distance| vec![distance]);
    let traced = ending.grade(&distances, text);
    // Following numbers can go astray where a fraction is written with cards. Then the last steps
    // are taken as they stand, one for each card after the first.
    let in_a_row = Vec::from_iter(0..question.cards.len().saturating_sub(1));
    let is_step = |&at: &usize| ending.get(at).is_some_and(|parsed| parsed.formula.is_step());
    let may_be_astray = worked_out.is_none() && crate::grade::is_misread(traced.reason);
    let untraced = (may_be_astray && in_a_row.len() > 1 && in_a_row.iter().all(is_step))
        .then(|| ending.grade(&in_a_row, text))
        .filter(|grade| !crate::grade::is_misread(grade.reason) && grade.reason != Reason::Syntax);
    Some(Reply::Answer(untraced.unwrap_or(traced)))
}

/// The place of a formula of the whole hand, if all that follows it only works it out, as in
/// "(10-4)*4, since 6*4 = 24".
fn worked_out(ending: &mut Ending<'_, impl Iterator<Item = Formula>>, text: &str) -> Option<usize> {
    let question = ending.question;
    let mut distance = 0;
    while !ending.get(distance)?.equation.as_ref()?.plays_the_hand(question) {
        distance += 1;
    }
    let (whole, later) = ending.seen[..=distance].split_last()?;
    let equation = whole.equation.as_ref()?;
    let mut later_equations = later.iter().filter_map(|parsed| parsed.equation.as_ref());
    let after = &text[whole.formula.place.end..later.first()?.formula.place.start];
    let is_kept = !wording::offers_another(after) && !wording::rejects("", after, question.target);
    (is_kept && later_equations.all(|part| flow::is_working(part, equation, question)))
        .then_some(distance)
}

/// Whether `text` has a formula of the whole hand that is not `answer` again.
pub(super) fn has_another(text: &str, answer: &str, question: Question<'_>) -> bool {
    let parse = |text: &str| Equation::parse(text, question).ok();
    let last_whole = scan::backwards(text, question).take(LOOK_BACK).find_map(|formula| {
        parse(&formula.text).filter(|equation| equation.plays_the_hand(question))
    });
    last_whole.is_some_and(|last| parse(answer).is_none_or(|answer| answer.work != last.work))
}
