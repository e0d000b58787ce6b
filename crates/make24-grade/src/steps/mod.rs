//! Judges a chain of steps, by writing each result out as the work that made it.
//!
//! `10-4=6, 6*4=24` becomes `(10-4)*4`, which the checker judges like any other expression.

pub(crate) mod flow;
pub(crate) mod replay;

use make24_check::{Judgement, Reason, Token, forbidden_operator, misplayed_cards};
use num_rational::BigRational;

use crate::Question;
use crate::equation::Equation;
use crate::grade::{Evidence, Grade, STEP_SEPARATOR, is_misread};
use crate::grammar::Formula;
use crate::played::{judge, literals_at_start, may_keep_order, with_cards};

/// The most ways of telling cards from results that are tried for one chain.
const MAX_READINGS: usize = 256;
/// With a fixed order there are more readings, but most end at their first step that is out of
/// order.
const MAX_READINGS_IN_ORDER: usize = 8_192;

/// The result of a step, which no later step has used yet.
struct Unused {
    /// The value as the writer gave it.
    value: Option<BigRational>,
    work: Vec<Token>,
}

/// For each way in which a number could be read, as a result or as a card, whether it is taken.
#[derive(Default)]
struct Choices {
    is_taken: Vec<bool>,
    made: usize,
}

impl Choices {
    fn takes(&mut self) -> bool {
        if self.made == self.is_taken.len() {
            self.is_taken.push(true);
        }
        self.made += 1;
        self.is_taken[self.made - 1]
    }

    /// Moves to the next reading, depth first. False when all have been tried.
    fn advance(&mut self) -> bool {
        self.is_taken.truncate(std::mem::take(&mut self.made));
        let Some(last) = self.is_taken.iter().rposition(|&taken| taken) else { return false };
        self.is_taken.truncate(last);
        self.is_taken.push(false);
        true
    }
}

/// Judges the steps of one answer.
pub(crate) fn grade(formulas: &[&Formula], question: Question<'_>) -> Grade {
    let extracted =
        Vec::from_iter(formulas.iter().map(|step| step.shown.as_str())).join(STEP_SEPARATOR);
    if extracted.len() > question.max_bytes() {
        return Grade::unread(Reason::TooLarge, &extracted);
    }
    // A step that has no ASCII is empty, and so fails to parse.
    let steps = Vec::from_iter(formulas.iter().map(|step| step.ascii.clone().unwrap_or_default()));
    let equations = match parse(&steps, question) {
        Ok(equations) => equations,
        Err(reason) => return Grade { steps, ..Grade::unread(reason, &extracted) },
    };
    let mut choices = Choices::default();
    let first = read(&equations, &mut choices, question, |_| true).expect("every step passes");
    let (mut judged, mut played) = judge_reading(&first, question);
    let Question { cards, rules, .. } = question;
    let is_possible = |work: &[Token]| {
        let work = with_cards(work, cards, rules);
        (!rules.fixed_order || may_keep_order(&work, cards, rules))
            && forbidden_operator(&work, rules).is_none()
            && misplayed_cards(&work, cards, rules).surplus.is_empty()
    };
    for _ in 1..if rules.fixed_order { MAX_READINGS_IN_ORDER } else { MAX_READINGS } {
        if !is_misread(judged.reason) || !choices.advance() {
            break;
        }
        let Some(other) = read(&equations, &mut choices, question, is_possible) else { continue };
        let other = judge_reading(&other, question);
        if !is_misread(other.0.reason) {
            (judged, played) = other;
        }
    }
    let false_claim = matches!(judged.reason, Reason::Ok | Reason::WrongValue)
        .then(|| equations.iter().find_map(|step| step.false_claim(question)))
        .flatten();
    let reason = if false_claim.is_some() { Reason::WrongValue } else { judged.reason };
    let running_chain = equations.iter().find_map(|step| step.running_chain(question));
    let evidence = running_chain.or(false_claim).unwrap_or(Evidence::Played(played));
    Grade { reason, value: judged.value, extracted, evidence, steps }
}

fn parse(steps: &[String], question: Question<'_>) -> Result<Vec<Equation>, Reason> {
    let mut fractions = crate::literals::fraction_cards(question);
    let mut equations = Vec::new();
    for step in steps {
        let mut equation = Equation::parse(step, question)?;
        // In `8 / 1/3 = 24`, a third that is a card, or that an earlier step made, is one number.
        if let Some(bracketed) = crate::literals::bracket_fractions(step, &fractions)
            && let Ok(bracketed) = Equation::parse(&bracketed, question)
            && (bracketed.false_claim(question).is_none()
                || equation.false_claim(question).is_some())
        {
            equation = bracketed;
        }
        let fraction = equation.result(question).filter(|result| !result.is_integer());
        fractions.extend(fraction.map(|f| f.to_string().trim_start_matches('-').to_owned()));
        equations.push(equation);
    }
    Ok(equations)
}

/// The results that one reading leaves, unless the work of some step fails `is_possible`.
fn read(
    steps: &[Equation],
    choices: &mut Choices,
    question: Question<'_>,
    is_possible: impl Fn(&[Token]) -> bool,
) -> Option<Vec<Unused>> {
    let mut unused: Vec<Unused> = Vec::new();
    for step in steps {
        let work = written_out(step.work.tokens(), &mut unused, choices, question);
        is_possible(&work).then(|| unused.push(Unused { value: step.result(question), work }))?;
    }
    Some(unused)
}

/// The verdict on one reading, and all that it plays.
fn judge_reading(unused: &[Unused], question: Question<'_>) -> (Judgement, Vec<Token>) {
    let Question { cards, target, rules, .. } = question;
    let played: Vec<Token> = unused.iter().flat_map(|result| result.work.clone()).collect();
    let Some((last, idle)) = unused.split_last() else { return (Reason::NoAnswer.into(), played) };
    let mut judged = judge(&last.work, cards, target, rules);
    // A step that leads nowhere still takes its cards, and still has to keep the rules.
    let takes_too_much =
        || !misplayed_cards(&with_cards(&played, cards, rules), cards, rules).surplus.is_empty();
    let idle_faults = idle.iter().map(|result| judge(&result.work, cards, target, rules).reason);
    let fault = idle_faults
        .chain((!idle.is_empty() && takes_too_much()).then_some(Reason::WrongCards))
        .filter(|reason| !matches!(reason, Reason::Ok | Reason::WrongValue))
        .min();
    if let Some(fault) = fault {
        judged.reason = if judged.reason == Reason::Ok { fault } else { fault.min(judged.reason) };
    }
    (judged, played)
}

/// `work`, with the work of each result that it uses in place of that result.
fn written_out(
    work: &[Token],
    unused: &mut Vec<Unused>,
    choices: &mut Choices,
    question: Question<'_>,
) -> Vec<Token> {
    let rules = question.rules;
    let (mut out, mut rest) = (Vec::new(), work);
    while !rest.is_empty() {
        // The length of the number that the rest starts with, and the result that it is, if any.
        let taken = literals_at_start(rest).find_map(|(length, value)| {
            let is_card = || question.cards.iter().any(|card| card.value() == value);
            // All the work of `4 / 12 = 1/3` is more likely a step than one number.
            let is_likely = length == 1 || length < work.len();
            // With a fixed order, it matters which of two equal results is taken.
            let most = if rules.fixed_order { unused.len() } else { 1 };
            let places = (0..unused.len()).filter(|&at| unused[at].value.as_ref() == Some(&value));
            let is_open = || length > 1 || rules.joins_digits() || is_card();
            let mut places = places.take(most).peekable();
            while let Some(place) = places.next() {
                if !(places.peek().is_some() || is_open()) || choices.takes() == is_likely {
                    return Some((length, Some(place)));
                }
            }
            // The 12 inside the card -12 is no result, whatever an earlier step gave.
            (length > 1 && is_card() && !unused.is_empty() && choices.takes() == is_likely)
                .then_some((length, None))
        });
        let (length, result) = taken.unwrap_or((1, None));
        match result {
            Some(place) => out.append(&mut unused.remove(place).work),
            None => out.extend_from_slice(&rest[..length]),
        }
        rest = &rest[length..];
    }
    out
}
