//! Reads the answer that a marker points to. Of two rival formulas, neither is chosen.

use std::ops::Range;

use make24_check::Reason;

use super::markers::Reach;
use crate::equation::{self, Equation};
use crate::grade::Grade;
use crate::scan::{self, Formula};
use crate::steps::{self, flow};
use crate::{Question, Reply, wording};

/// How many formulas before the last one can still be a part of the same answer.
pub(super) const LOOK_BACK: usize = 64;

/// How far, in bytes, an answer may stand from a marker that does not enclose it.
const MAX_REACH: usize = 8_000;
/// How many lines of words may stand between such a marker and its answer.
const MAX_LEAD: usize = 1;

/// What a piece of text offers as the answer.
pub(super) enum Offer {
    Reply(Reply),
    /// Two or more formulas that are not steps of one answer.
    Rivals(Grade),
    /// A number alone, such as the 24 of `\boxed{24}`.
    Number(Grade),
    /// No formula at all, with the verdict on the text as it stands.
    Nothing(Grade),
}

impl Offer {
    pub fn into_reply(self) -> Reply {
        match self {
            Self::Reply(reply) => reply,
            Self::Rivals(grade) | Self::Number(grade) | Self::Nothing(grade) => {
                Reply::Answer(grade)
            }
        }
    }
}

impl From<Grade> for Offer {
    fn from(grade: Grade) -> Self {
        Self::Reply(Reply::Answer(grade))
    }
}

pub(super) fn offer_in(text: &str, reach: Reach, question: Question<'_>) -> Offer {
    let text = if reach == Reach::Start { start_of(text, question) } else { text };
    let plain = undecorated(text);
    let as_it_stands = equation::grade(plain, question);
    if reads_one_way(plain) && as_it_stands.was_parsed() {
        // With the card 24, or 2 and 4 to join, a number alone can be an answer like any other.
        let is_number = as_it_stands.is_bare() && crate::grade::is_misread(as_it_stands.reason);
        return if is_number { Offer::Number(as_it_stands) } else { as_it_stands.into() };
    }
    let formulas = scan::formulas(text, question);
    let lead = formulas.first().map_or(text, |first| &text[..first.place.start]);
    if let Some(claim) = wording::claims_of_no_solution(lead, question.target).next() {
        let is_hedged = !formulas.is_empty() && wording::offers_another(&lead[claim.end..]);
        return if is_hedged {
            rivals(text)
        } else {
            Offer::Reply(Reply::NoSolution(lead[claim].to_owned()))
        };
    }
    if wording::is_none(plain) {
        return Offer::Reply(Reply::NoSolution(plain.to_owned()));
    }
    match formulas.last().map(|last| &text[last.place.end..]) {
        None => Offer::Nothing(as_it_stands),
        Some(after) if wording::flat_claim_of_no_solution(after, question.target).is_some() => {
            rivals(text)
        }
        Some(_) => among(&formulas, text, question),
    }
}

/// Strips Markdown's bold and code marks, quotes, and the end of a sentence.
pub(super) fn undecorated(text: &str) -> &str {
    let mut text = text;
    loop {
        let trimmed = text.trim().trim_matches(['`', '"', '“', '”']).trim_end_matches(['.', '。']);
        let trimmed = trimmed.strip_suffix('=').unwrap_or(trimmed);
        let plain = trimmed.strip_prefix("**").and_then(|t| t.strip_suffix("**"));
        let next = plain.unwrap_or(trimmed);
        if next.len() == text.len() {
            return text;
        }
        text = next;
    }
}

/// Whether `text`, if it parses, means what the parser takes it to mean. A line break may part
/// two steps, and a last `!` may be an exclamation.
pub(super) fn reads_one_way(text: &str) -> bool {
    !text.contains('\n') && !text.ends_with(['!', '！'])
}

/// Judges `answer`, which is one formula of `text` or the steps of one answer, in their order.
pub(super) fn grade_in_context(answer: &[&Formula], text: &str, question: Question<'_>) -> Grade {
    let place = answer[0].place.start..answer[answer.len() - 1].place.end;
    let steps: Vec<&str> = answer.iter().map(|step| step.text.as_str()).collect();
    overruled(text, place, question).unwrap_or_else(|| match steps[..] {
        [only] => equation::grade(only, question),
        _ => steps::grade(&steps, question),
    })
}

/// The verdict on the answer at `place`, if the text beside it takes it back or changes it.
pub(super) fn overruled(text: &str, place: Range<usize>, question: Question<'_>) -> Option<Grade> {
    let (before, after) = (&text[..place.start], &text[place.end..]);
    if wording::rejects(before, after, question.target) {
        return Some(rejected(&text[place]));
    }
    wording::alters(before, after).then(|| altered(&text[place]))
}

pub(super) fn rejected(formula: &str) -> Grade {
    Grade::unread(Reason::NoAnswer, formula).because("the reply rejects its own formula")
}

pub(super) fn altered(formula: &str) -> Grade {
    Grade::unread(Reason::Syntax, formula).because("the text beside the formula changes its value")
}

/// The one answer that `formulas`, which are all those of `text` and at least one, make up.
pub(super) fn among(formulas: &[Formula], text: &str, question: Question<'_>) -> Offer {
    match formulas {
        [only] => return grade_in_context(&[only], text, question).into(),
        _ if formulas.len() > LOOK_BACK => return rivals(text),
        _ => {}
    }
    let between = |pair: &[Formula]| &text[pair[0].place.end..pair[1].place.start];
    if formulas.windows(2).map(between).any(wording::offers_another) {
        return rivals(text);
    }
    let parsed: Vec<_> = formulas.iter().map(|f| Equation::parse(&f.text, question).ok()).collect();
    let is_whole = |equation: &Equation| equation.plays_the_hand(question);
    if let Some(at) = parsed.iter().position(|equation| equation.as_ref().is_some_and(is_whole))
        && let Some(whole) = &parsed[at]
    {
        let belongs = |other: &Equation| {
            other.work == whole.work
                || (!is_whole(other) && flow::is_working(other, whole, question))
        };
        if parsed.iter().all(|other| other.as_ref().is_some_and(belongs)) {
            return grade_in_context(&[&formulas[at]], text, question).into();
        }
        // Of the cards 5 and 2, `5^2 = 25, sqrt(25) = 5` seems to play both twice.
        let goes_on = |pair: &[Option<Equation>]| match pair {
            [Some(step), Some(next)] => {
                next.numbers().any(|number| step.result(question) == Some(number))
            }
            _ => false,
        };
        let is_chain = question.rules.concat && parsed.windows(2).all(goes_on);
        if !is_chain && parsed.iter().flatten().filter(|equation| is_whole(equation)).count() > 1 {
            return rivals(text);
        }
    }
    if !formulas.iter().rev().skip(1).all(Formula::is_step) {
        return rivals(text);
    }
    grade_in_context(&Vec::from_iter(formulas), text, question).into()
}

fn rivals(text: &str) -> Offer {
    let grade = Grade::unread(Reason::Syntax, text.trim());
    Offer::Rivals(grade.because("it gives more than one answer"))
}

/// The lines at the start of `text` that hold its answer: the first with anything to judge, and
/// as many more as its steps take.
fn start_of<'t>(text: &'t str, question: Question<'_>) -> &'t str {
    let text = text.strip_prefix("**").unwrap_or(text);
    let text = crate::start_within(text, MAX_REACH);
    let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |length| at + length);
    let Some(first_word) = text.find(char::is_alphanumeric) else { return "" };
    let first_line = &text[..line_end(first_word)];
    let formulas = scan::formulas(text, question);
    let Some(first) = formulas.first() else { return first_line };
    let lead = &text[..text[..first.place.start].rfind('\n').unwrap_or(0)];
    // "Answer: 24" is the whole answer, where "Answer: with these cards," leads to one.
    let is_said = |line: &str| !wording::is_furniture(line) || line.contains(char::is_numeric);
    let said: Vec<&str> = lead.lines().filter(|line| is_said(line)).collect();
    let leads_on =
        |line: &&str| line.trim_end_matches([' ', '*', '\r']).ends_with([':', '：', ',']);
    if said.len() > MAX_LEAD || !said.iter().all(leads_on) {
        return first_line;
    }
    let steps = formulas.iter().take(LOOK_BACK).take_while(|formula| formula.is_step());
    let parsed: Vec<_> = steps.map(|step| Equation::parse(&step.text, question).ok()).collect();
    let is_whole = |&last: &usize| {
        flow::trace(|back| Some(parsed[last.checked_sub(back)?].clone()), question).is_whole
    };
    // Where cards may be left over, any step could be the last, so all of them are taken.
    let whole = (0..parsed.len()).find(|last| question.rules.use_all && is_whole(last));
    let last = whole.unwrap_or(parsed.len().saturating_sub(1));
    &text[..line_end(formulas[last].place.end)]
}
