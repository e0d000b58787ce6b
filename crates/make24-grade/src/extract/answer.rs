//! Judges the formulas of a passage as one answer, together with the text around them.

use std::ops::Range;

use make24_check::{Reason, exactly, step_values};
use num_rational::BigRational;
use num_traits::Signed;

use crate::equation::{self, Equation};
use crate::grade::{Evidence, Grade, is_misread};
use crate::grammar::{Formula, Item, Passage, Role};
use crate::steps::{self, flow};
use crate::{Question, wording};

/// How much of the line after an answer must be free of further arithmetic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guarded {
    /// All of it, since nothing else says where the answer ends.
    ToLineEnd,
    /// The part before the next word.
    ToNextWord,
}

/// Judges one formula, or the steps of one answer in their order.
pub(super) fn grade(formulas: &[&Formula], question: Question<'_>) -> Grade {
    match formulas {
        [only] => equation::grade(only, question),
        _ => steps::grade(formulas, question),
    }
}

/// Judges the arithmetic among these items, of which there is some, as one answer. It is a formula,
/// a formula with its own working, or a chain of steps.
pub(super) fn grade_items(passage: &Passage<'_>, items: &[Item]) -> Grade {
    let question = passage.question;
    let count = items.iter().filter(|item| item.role == Role::Formula).count();
    let is_part = |item: &&Item| item.role == Role::Formula || (count == 0 && item.is_arithmetic());
    let formulas = Vec::from_iter(items.iter().filter(is_part).map(|item| passage.formula(item)));
    if let [only] = &formulas[..] {
        return equation::grade(only, question);
    }
    let between = |pair: &[Formula]| &passage.reply[pair[0].place.end..pair[1].place.start];
    let text = &passage.reply[formulas[0].place.start..formulas[formulas.len() - 1].place.end];
    if formulas.len() > question.max_steps()
        || formulas.windows(2).map(between).any(wording::offers_another)
    {
        return rivals(text);
    }
    let are_steps = formulas.iter().rev().skip(1).all(Formula::is_step);
    let as_steps = are_steps.then(|| steps::grade(&Vec::from_iter(&formulas), question));
    let as_steps = match as_steps {
        Some(chain) if !is_misread(chain.reason) => return chain,
        misread => misread,
    };
    let parsed: Vec<_> = formulas.iter().map(|formula| formula.equation(question)).collect();
    let equations: Vec<&Equation> = parsed.iter().flatten().collect();
    let is_main = |&at: &usize| {
        equations.len() == parsed.len()
            && equations[at].could_be_whole(question)
            && equations.iter().all(|other| flow::belongs_to(other, equations[at], question))
    };
    if let Some(main) = (0..equations.len()).find(is_main) {
        return with_working(equation::grade(&formulas[main], question), equations, question);
    }
    let wholes = equations.iter().filter(|equation| equation.plays_the_hand(question));
    as_steps.filter(|_| wholes.count() < 2).unwrap_or_else(|| rivals(text))
}

/// `grade`, unless the `working` that goes with the answer makes a false claim.
pub(super) fn with_working<'e>(
    grade: Grade,
    working: impl IntoIterator<Item = &'e Equation>,
    question: Question<'_>,
) -> Grade {
    let mut working = working.into_iter().filter(|_| grade.reason == Reason::Ok);
    match working.find_map(|equation| equation.false_claim(question)) {
        Some(evidence) => Grade { reason: Reason::WrongValue, evidence, ..grade },
        None => grade,
    }
}

pub(super) fn rivals(text: &str) -> Grade {
    Grade::unread(Reason::Syntax, text.trim()).because("it gives more than one answer")
}

pub(super) fn rejected(formula: &str) -> Grade {
    Grade::unread(Reason::NoAnswer, formula).because("the reply rejects its own formula")
}

/// The verdict on an answer that cannot be told from the arithmetic at `beside`.
fn unbounded(passage: &Passage<'_>, answer: &Range<usize>, beside: &Range<usize>) -> Grade {
    let text = &passage.reply[answer.start.min(beside.start)..answer.end.max(beside.end)];
    Grade::unread(Reason::Syntax, text).because("other arithmetic stands beside the formula")
}

/// The position of the first item of the line that the item at `at` is in.
pub(super) fn line_start(passage: &Passage<'_>, at: usize) -> usize {
    passage.items[..at].iter().rposition(|item| item.role == Role::Break).map_or(0, |at| at + 1)
}

/// The position after the last item of that line.
pub(super) fn line_end(passage: &Passage<'_>, at: usize) -> usize {
    at + passage.items[at..].iter().take_while(|item| item.role != Role::Break).count()
}

/// `grade`, which is that of the items `answer`, unless the text around them changes the answer or
/// takes it back. The items from `first` on that stand before or among them are looked at too.
pub(super) fn in_context(
    grade: Grade,
    passage: &Passage<'_>,
    (first, answer): (usize, Range<usize>),
    guarded: Guarded,
) -> Grade {
    let Passage { reply, items, question, .. } = passage;
    let place = items[answer.start].place.start..items[answer.end - 1].place.end;
    let (before, after) = (&reply[..place.start], &reply[place.end..]);
    if wording::rejects(before, after, question.target) {
        return rejected(&grade.extracted);
    }
    let line_end = line_end(passage, answer.end);
    let is_guarded = |&at: &usize| guarded == Guarded::ToLineEnd || items[at].role != Role::Word;
    let end = (answer.end..line_end).find(|at| !is_guarded(at)).unwrap_or(line_end);
    let line = place.end..items[line_end - 1].place.end;
    let spoken = wording::arithmetic_in_words(&reply[line.clone()]);
    let first_word = items.get(end).filter(|_| end < line_end).map(|word| word.place.start);
    if wording::alters_what_follows(before)
        || spoken.is_some_and(|at| first_word.is_none_or(|word| line.start + at <= word))
    {
        return Grade::unread(Reason::Syntax, &reply[place.start..line.end])
            .because("the words beside the formula change its value");
    }
    if !grade.was_parsed() {
        return grade;
    }
    // The operand of "5 + , 3*8" can only be the answer.
    let previous = items[..answer.start].iter().rfind(|item| item.role != Role::Wrapping);
    if let Some(open) = previous.filter(|item| passage.awaits_operand(item)) {
        return unbounded(passage, &place, &open.place);
    }
    let has_words = |items: &[Item]| items.iter().any(|item| passage.is_word(item));
    let mut working = Vec::new();
    for (at, item) in items.iter().enumerate().take(end).skip(first) {
        let is_among_words = || {
            let line = if at < answer.end { first..answer.end } else { answer.end..line_end };
            has_words(&items[line]) && (at == 0 || !items[at - 1].is_arithmetic())
        };
        let fits = match item.role {
            Role::Formula if at >= answer.end => {
                let part = passage.formula(item).equation(*question);
                let whole = grade.whole(*question);
                working.extend(part.clone());
                part.zip(whole)
                    .is_some_and(|(part, whole)| flow::belongs_to(&part, &whole, *question))
            }
            _ if answer == (at..at + 1) => true,
            Role::Numbers if passage.reply[..item.place.start].ends_with(" not ") => true,
            Role::Numbers => is_among_words() && are_known(passage.text(item), &grade, *question),
            Role::Signs => is_listed(passage, at),
            Role::Fragment => false,
            _ => true,
        };
        if !fits {
            return unbounded(passage, &place, &item.place);
        }
    }
    if end == items.len() && passage.is_cut_short {
        return Grade::unread(Reason::TooLarge, &reply[place.start..]);
    }
    with_working(grade, &working, *question)
}

/// Whether the signs at `at` are among those of a list such as "using +, - and *".
fn is_listed(passage: &Passage<'_>, at: usize) -> bool {
    let earlier = passage.items[..at].iter().rev();
    let mut earlier = earlier.skip_while(|item| matches!(item.role, Role::Signs | Role::Wrapping));
    earlier.next().is_some_and(|item| item.role == Role::Word)
}

/// Whether each number in `text` belongs to the puzzle or to the answer: it is a card, the count of
/// the cards, the target or the result of a step.
fn are_known(text: &str, grade: &Grade, question: Question<'_>) -> bool {
    let mut known = flow::card_values(question);
    known.extend([exactly(question.target), exactly(question.cards.len() as i64)]);
    if let Evidence::Played(tokens) = &grade.evidence {
        known.extend(step_values(tokens, question.rules));
    }
    let is_known = |number: &str| {
        let number = number.parse::<BigRational>();
        number.is_ok_and(|number| known.iter().any(|other| other.abs() == number))
    };
    let numbers = |separators: &'static str| {
        let is_part = move |c: char| c.is_numeric() || c == '.' || separators.contains(c);
        text.split(move |c| !is_part(c)).filter(|number| !number.is_empty())
    };
    // `25,100` may be one number or two.
    numbers("").all(is_known) || numbers(",").all(|number| is_known(&number.replace(',', "")))
}
