//! The last answer in free text. It is chosen by its place, and never for being right.

use std::rc::Rc;

use make24_check::Reason;

use super::answer::{self, Guarded};
use crate::equation::Equation;
use crate::grade::{Grade, is_misread};
use crate::grammar::{Backwards, Formula, Passage};
use crate::steps::flow;
use crate::{Question, Reply, no_solution, wording};

/// A formula, with its equation if it parses.
struct Parsed<'p> {
    formula: Formula,
    equation: Option<Equation>,
    passage: Rc<Passage<'p>>,
    /// The formula's position among the items of the passage.
    position: usize,
}

/// The formulas at the end of a text, the last first, each parsed when it is first needed.
struct Ending<'p> {
    earlier: Backwards<'p>,
    seen: Vec<Parsed<'p>>,
    question: Question<'p>,
}

impl<'p> Ending<'p> {
    fn new(earlier: Backwards<'p>, question: Question<'p>) -> Self {
        Self { earlier, seen: Vec::new(), question }
    }

    /// The formula that stands `distance` places before the last.
    fn get(&mut self, distance: usize) -> Option<&Parsed<'p>> {
        while self.seen.len() <= distance.min(self.question.max_steps()) {
            let (passage, position) = self.earlier.next()?;
            let formula = passage.formula(&passage.items[position]);
            let equation = formula.equation(self.question);
            if !self.seen.is_empty() || is_about_the_hand(equation.as_ref(), self.question) {
                self.seen.push(Parsed { formula, equation, passage, position });
            }
        }
        self.seen.get(distance)
    }

    /// Judges the formulas at these distances, which have been seen, as one answer.
    fn grade(&self, distances: &[usize]) -> Grade {
        let formulas: Vec<_> = distances.iter().rev().map(|&at| &self.seen[at].formula).collect();
        let Parsed { passage, position, .. } = &self.seen[distances[0]];
        let grade = answer::grade(&formulas, self.question);
        answer::in_context(
            grade,
            passage,
            (*position, *position..position + 1),
            Guarded::ToNextWord,
        )
    }

    /// Judges the last formula, with the earlier ones whose results it uses.
    fn answer(&mut self) -> Option<Grade> {
        let question = self.question;
        let Parsed { formula, passage, .. } = self.get(0)?;
        if wording::rejects("", &passage.reply[formula.place.end..], question.target) {
            return Some(answer::rejected(&formula.shown));
        }
        let chain = flow::trace(|distance| Some(self.get(distance)?.equation.clone()), question);
        if let Some(distance) = (!chain.is_whole).then(|| self.worked_out()).flatten() {
            let working = self.seen[..distance].iter().flat_map(|part| &part.equation);
            return Some(answer::with_working(self.grade(&[distance]), working, question));
        }
        let traced = self.grade(&chain.distances);
        if !is_misread(traced.reason) {
            return Some(traced);
        }
        // Following numbers can go astray where a result equals a part of a card. Then the last
        // steps are taken as they stand: one for each card after the first, or else all in a row.
        let is_step = |&at: &usize| self.get(at).is_some_and(|parsed| parsed.formula.is_step());
        let in_a_row = Vec::from_iter((0..question.max_steps()).take_while(is_step));
        let counts = [question.cards.len().saturating_sub(1), in_a_row.len()];
        let lists = counts.into_iter().filter_map(|count| in_a_row.get(..count));
        let mut untraced = lists.filter(|list| list.len() > 1).map(|list| self.grade(list));
        let is_read = |grade: &Grade| !is_misread(grade.reason) && grade.was_parsed();
        Some(untraced.find(is_read).unwrap_or(traced))
    }

    /// The distance of a formula of the whole hand, if all that follows it only works it out, as in
    /// "(10-4)*4, since 6*4 = 24".
    fn worked_out(&mut self) -> Option<usize> {
        let question = self.question;
        let mut distance = 0;
        while !self.get(distance)?.equation.as_ref()?.plays_the_hand(question) {
            distance += 1;
        }
        let (whole, later) = self.seen[..=distance].split_last()?;
        let equation = whole.equation.as_ref()?;
        let mut later_equations = later.iter().filter_map(|parsed| parsed.equation.as_ref());
        let after =
            &whole.passage.reply[whole.formula.place.end..later.first()?.formula.place.start];
        let is_kept =
            !wording::offers_another(after) && !wording::rejects("", after, question.target);
        (is_kept && later_equations.all(|part| flow::belongs_to(part, equation, question)))
            .then_some(distance)
    }
}

/// A date or a score at the end of a reply has no card in it, and says nothing of its value.
fn is_about_the_hand(equation: Option<&Equation>, question: Question<'_>) -> bool {
    equation.is_none_or(|equation| {
        let cards = flow::card_values(question);
        !equation.claims.is_empty()
            || question.rules.joins_digits()
            || equation.numbers().any(|number| cards.contains(&number))
    })
}

/// Judges the first of `formulas`, with the steps that lead to it.
pub(super) fn ending<'p>(formulas: Backwards<'p>, question: Question<'p>) -> Option<Grade> {
    Ending::new(formulas, question).answer()
}

/// The last answer in `text` from the offset `floor` on.
pub(super) fn last_in(text: &str, floor: usize, question: Question<'_>) -> Option<Reply> {
    let mut ending = Ending::new(Backwards::of(text, floor, question), question);
    let claims_from = match ending.get(0).map(|last| &last.formula) {
        None => floor,
        // "No solution: the nearest is 1+1+1+2 = 5" does not offer its formula.
        Some(last) if last.admits_a_miss(question) => {
            text[..last.place.start].rfind('\n').unwrap_or(0).max(floor)
        }
        Some(last) => last.place.end,
    };
    if let Some(reply) = claim_from(text, claims_from, question) {
        return Some(reply);
    }
    let too_large = || Grade::unread(Reason::TooLarge, text[floor..].trim());
    ending.answer().or_else(|| ending.earlier.is_blocked().then(too_large)).map(Reply::Answer)
}

/// The last claim of no solution from the offset `floor` on, unless the words after it hedge it.
pub(super) fn claim_from(text: &str, floor: usize, question: Question<'_>) -> Option<Reply> {
    let claim = no_solution::last_in(text, floor, question)?;
    Some(match no_solution::is_hedged(text[claim.end..].lines().next().unwrap_or_default()) {
        true => Reply::Answer(answer::rivals(&text[claim.start..])),
        false => Reply::NoSolution(no_solution::words_of(&text[claim])),
    })
}

/// Whether a formula of the whole hand, other than `answer`, stands from the offset `floor` on.
pub(super) fn has_another(
    text: &str,
    floor: usize,
    answer: Option<&Equation>,
    question: Question<'_>,
) -> bool {
    let mut formulas = Backwards::of(text, floor, question).take(question.max_steps());
    let last_whole = formulas.find_map(|(passage, at)| {
        let equation = passage.formula(&passage.items[at]).equation(question);
        equation.filter(|equation| equation.plays_the_hand(question))
    });
    last_whole.is_some_and(|last| answer.is_none_or(|answer| answer.work != last.work))
}
