//! Reads what a marker points to, all of it or none.

use std::ops::Range;
use std::rc::Rc;

use make24_check::Reason;

use super::answer::{self, Guarded, line_end, line_start};
use super::last;
use super::markers::{Holds, Marker, Rank};
use crate::grade::{Grade, is_misread};
use crate::grammar::{Backwards, Formula, Item, Passage, Role, is_left_list, starts_as_prose};
use crate::steps::flow;
use crate::{Question, Reply, equation, no_solution, wording};

/// How many lines of words may stand between an open marker and its answer.
const MAX_LEAD: usize = 1;

/// What a piece of text offers as the answer.
pub(super) enum Offer {
    Reply(Reply),
    /// A number alone, such as the 24 of `\boxed{24}`.
    Number(Grade),
    /// No arithmetic at all, with the verdict on the text as it stands.
    Nothing(Grade),
}

impl Offer {
    pub fn into_reply(self) -> Reply {
        match self {
            Self::Reply(reply) => reply,
            Self::Number(grade) | Self::Nothing(grade) => Reply::Answer(grade),
        }
    }

    /// The offer of a text that has no formula and makes no claim.
    fn nothing(text: &str, is_empty: bool) -> Self {
        Self::Nothing(match is_empty {
            true => Grade::unread(Reason::NoAnswer, ""),
            false => Grade::unread(Reason::Syntax, text.trim()),
        })
    }
}

impl From<Grade> for Offer {
    fn from(grade: Grade) -> Self {
        // With the card 24, or 2 and 4 to join, a number alone can be an answer like any other.
        match grade.is_bare() && is_misread(grade.reason) {
            true => Self::Number(grade),
            false => Self::Reply(Reply::Answer(grade)),
        }
    }
}

/// What `marker` offers, and the offset at which that ends.
pub(super) fn of_marker(
    reply: &str,
    marker: &Marker<'_>,
    question: Question<'_>,
) -> (Offer, usize) {
    match &marker.holds {
        Holds::Framed(inside) => framed(reply, marker.place.clone(), inside.clone(), question),
        Holds::Value(text) => (enclosed(text, 0..text.len(), true, question), marker.place.end),
        Holds::Following => following(reply, marker, question),
    }
}

/// The verdict on `reply[range]`, if that is one formula in plain ASCII.
pub(super) fn plain(reply: &str, range: Range<usize>, question: Question<'_>) -> Option<Grade> {
    Some(equation::grade(&Formula::plain(reply, range, question)?, question))
        .filter(Grade::was_parsed)
}

/// The offer of a text in which nothing may stand but the answer and harmless wrapping. Unless it
/// `is_marked`, the text is a whole reply, which may also end in an exclamation.
pub(super) fn enclosed(
    reply: &str,
    range: Range<usize>,
    is_marked: bool,
    question: Question<'_>,
) -> Offer {
    let text = &reply[range.clone()];
    if let Some(grade) = plain(reply, range.clone(), question) {
        return grade.into();
    }
    if !is_marked && starts_as_prose(text) && text.len() > no_solution::MAX_STATEMENT {
        return Offer::nothing(text, false);
    }
    let passage = Passage::read(reply, range, question);
    let mut items = &passage.items[..];
    if let [rest @ .., last] = items
        && !is_marked
        && passage.text(last).starts_with(['!', '！'])
        && last.role == Role::Punctuation
    {
        items = rest;
    }
    let count = |role| items.iter().filter(|item| item.role == role).count();
    let arithmetic = items.iter().filter(|item| item.is_arithmetic()).count();
    let is_plain = items.iter().all(|item| item.is_harmless() || item.is_arithmetic());
    if is_plain && passage.is_cut_short {
        return Grade::unread(Reason::TooLarge, text.trim()).into();
    }
    let is_one_answer = arithmetic == 1 || (arithmetic > 1 && arithmetic == count(Role::Formula));
    if is_plain && is_one_answer && ends_plainly(&passage, items) {
        return answer::grade_items(&passage, items).into();
    }
    if let Some(words) = no_solution::stated_by(text, is_marked, question) {
        return Offer::Reply(Reply::NoSolution(words));
    }
    if arithmetic == 0 {
        let is_blank = is_plain && !items.iter().any(|item| passage.is_word(item));
        return Offer::nothing(text, is_blank);
    }
    let is_named = items
        .iter()
        .any(|item| item.role == Role::Word && wording::offers_another(passage.text(item)));
    let grade = Grade::unread(Reason::Syntax, text.trim());
    match (is_marked, is_named && count(Role::Formula) > 1) {
        (_, true) => answer::rivals(text).into(),
        (true, _) => grade.because("the marker holds more than a formula or its steps").into(),
        (false, _) => grade.into(),
    }
}

/// Whether no word or number follows the last arithmetic of `items`, but for the list of what a step
/// has left. Those that are harmless lead to a formula.
fn ends_plainly(passage: &Passage<'_>, items: &[Item]) -> bool {
    let Some(last) = items.iter().rposition(Item::is_arithmetic) else { return true };
    let is_step = passage.text(&items[last]).contains(['=', '＝']);
    items[last + 1..].iter().filter(|item| item.role == Role::Wrapping).all(|item| {
        let text = passage.text(item);
        !passage.is_word(item)
            && (!text.contains(char::is_numeric) || (is_step && is_left_list(text)))
    })
}

/// The offer of a box or an element that stands at `place`, judged with any formula that it is in.
fn framed(
    reply: &str,
    place: Range<usize>,
    inside: Range<usize>,
    question: Question<'_>,
) -> (Offer, usize) {
    let offer = enclosed(reply, inside.clone(), true, question);
    let (before, after) = (&reply[..place.start], &reply[place.end..]);
    let grade = match offer {
        Offer::Reply(Reply::Answer(grade)) | Offer::Number(grade) if grade.was_parsed() => grade,
        Offer::Reply(Reply::NoSolution(words))
            if wording::rejects(before, after, question.target) =>
        {
            return (answer::rejected(&words).into(), place.end);
        }
        offer => return (offer, place.end),
    };
    // Most answers end the reply, and follow a sentence or a label.
    let lead = before.trim_end_matches([' ', '\r', '\n', '$']);
    let follows_no_arithmetic = lead.is_empty()
        || lead.ends_with("answer is")
        || lead.strip_suffix(['.', ':']).is_some_and(|lead| lead.ends_with(char::is_alphabetic));
    if follows_no_arithmetic && after.bytes().all(|byte| matches!(byte, b'$' | b'.')) {
        return (grade.into(), place.end);
    }
    let end = place.end + crate::start_within(after, question.reach()).len();
    let mut passage = Passage::reaching_back(reply, place.start..end, question);
    passage.is_cut_short = end < reply.len();
    let is_inside = |item: &Item| {
        item.is_arithmetic() && item.place.start < inside.end && inside.start < item.place.end
    };
    let first = passage.items.iter().position(is_inside);
    let (Some(first), Some(last)) = (first, passage.items.iter().rposition(is_inside)) else {
        return (answer::rivals(&reply[place.clone()]).into(), place.end);
    };
    if passage.starts_midway && first == 0 {
        return (Grade::unread(Reason::TooLarge, &reply[passage.place]).into(), place.end);
    }
    let span = passage.formula(&passage.items[first]).place.start
        ..passage.formula(&passage.items[last]).place.end;
    let end = span.end.max(place.end);
    let is_larger = span.start < place.start || place.end < span.end;
    let grade = match (is_larger, passage.items[last].role) {
        // The box may be the result of a last step, which the steps before lead to.
        (true, Role::Formula) if first == last => {
            let formulas = Backwards::from(Rc::new(passage), last + 1);
            return (last::ending(formulas, question).unwrap_or(grade).into(), end);
        }
        (true, _) => answer::grade_items(&passage, &passage.items[first..=last]),
        (false, _) => grade,
    };
    let grade = answer::in_context(grade, &passage, (first, first..last + 1), Guarded::ToNextWord);
    (grade.into(), end)
}

/// The offer of a marker such as `Answer:`, which does not say where its answer ends.
fn following(reply: &str, marker: &Marker<'_>, question: Question<'_>) -> (Offer, usize) {
    /// Emphasis may open this many bytes before the marker, as in `**Final answer: …**`.
    const LABEL_BYTES: usize = 100;
    let (label, start) =
        (crate::end_within(&reply[..marker.place.start], LABEL_BYTES), marker.place.end);
    let label = label.rsplit('\n').next().unwrap_or_default();
    let passage = Passage::read(reply, marker.place.start - label.len()..reply.len(), question);
    let items = &passage.items;
    let first = items.partition_point(|item| item.place.end <= start);
    let Some(opening) = first_line(&passage, first) else {
        return (Offer::nothing("", true), start);
    };
    let text = items[opening.start].place.start.max(start)..items[opening.end - 1].place.end;
    // "I doubt the answer is …" is judged as the one sentence that it is.
    let claim_start = match marker.rank {
        Rank::Firm => start,
        Rank::Phrase | Rank::Working => no_solution::sentence_start(reply, marker.place.start),
    };
    if let Some(claim) = no_solution::opening(reply, claim_start..text.end, question) {
        return (no_solution_offer(&passage, claim, opening.end), text.end);
    }
    let Some(head) = opening.clone().find(|&at| items[at].role == Role::Formula) else {
        return (without_formula(&passage, opening, text.clone()), text.end);
    };
    let end = line_end(&passage, last_step(&passage, head));
    (in_lines(&passage, opening.start..end), items[end - 1].place.end)
}

/// The items, from `first` on, of the first line that says something. A line that only leads on,
/// such as "with these cards,", is passed over.
fn first_line(passage: &Passage<'_>, mut first: usize) -> Option<Range<usize>> {
    let (mut leads, mut fallback) = (0, None);
    while first < passage.items.len() && leads <= MAX_LEAD {
        let line = first..line_end(passage, first);
        let items = &passage.items[line.clone()];
        let has = |role| items.iter().any(|item| item.role == role);
        let leads_on =
            items.last().is_some_and(|last| matches!(passage.text(last), ":" | "：" | ","));
        if items.iter().any(|item| item.is_arithmetic() || item.role == Role::Word) {
            if has(Role::Formula) || has(Role::Fragment) || !leads_on {
                return Some(line);
            }
            fallback = fallback.or(Some(line.clone()));
            leads += 1;
        }
        first = line.end + 1;
    }
    fallback
}

/// The position of the last formula of the answer whose first is at `head`.
fn last_step(passage: &Passage<'_>, head: usize) -> usize {
    let question = passage.question;
    let places = (head..passage.items.len()).filter(|&at| passage.items[at].role == Role::Formula);
    if places.clone().nth(1).is_none() {
        return head;
    }
    let (mut last, mut steps) = (head, Vec::new());
    for at in places.take(question.max_steps()) {
        let formula = passage.formula(&passage.items[at]);
        let has_words = passage.items[last..at].iter().any(|item| item.role == Role::Word);
        let is_whole = |steps: &[_]| {
            let before = |back: usize| steps.iter().nth_back(back).cloned();
            !steps.is_empty() && flow::trace(before, question).is_whole
        };
        // Where cards may be left over or joined, any step could be the last, so words must end them.
        let is_certain = question.rules.use_all
            && question.rules.unary.is_empty()
            && !question.rules.joins_digits();
        if !formula.is_step() || ((is_certain || has_words) && is_whole(&steps)) {
            break;
        }
        steps.push(formula.equation(question));
        last = at;
    }
    last
}

/// The offer of some whole lines that have a formula, beside which words may stand.
fn in_lines(passage: &Passage<'_>, lines: Range<usize>) -> Offer {
    let items = &passage.items;
    let mut formulas = lines.clone().filter(|&at| items[at].role == Role::Formula);
    let first = formulas.next().expect("the lines have a formula");
    let last = formulas.next_back().unwrap_or(first);
    let text = items[lines.start].place.start..items[lines.end - 1].place.end;
    let words_after = &passage.reply[items[last].place.end..text.end];
    if wording::offers_no_solution(words_after) {
        return answer::rivals(&passage.reply[text]).into();
    }
    let grade = answer::grade_items(passage, &items[first..=last]);
    answer::in_context(grade, passage, (lines.start, first..last + 1), Guarded::ToLineEnd).into()
}

/// The offer of some items that have no formula.
fn without_formula(passage: &Passage<'_>, items: Range<usize>, text: Range<usize>) -> Offer {
    let mut numbers = items.clone().filter(|&at| passage.items[at].is_arithmetic());
    let (Some(at), None) = (numbers.next(), numbers.next()) else {
        return Offer::nothing(&passage.reply[text], false);
    };
    let grade = answer::grade_items(passage, &passage.items[at..=at]);
    let has_words = passage.items[items.clone()].iter().any(|item| item.role == Role::Word);
    let is_target = grade.makes(passage.question.target);
    if has_words && !is_target {
        return Offer::nothing(&passage.reply[text], false);
    }
    answer::in_context(grade, passage, (items.start, at..at + 1), Guarded::ToLineEnd).into()
}

/// The offer of the claim at `claim`, unless the items before `end` hedge it or offer a formula.
fn no_solution_offer(passage: &Passage<'_>, claim: Range<usize>, end: usize) -> Offer {
    let Passage { reply, items, question, .. } = passage;
    let rest = claim.end..items[end - 1].place.end.max(claim.end);
    let later = items[..end].iter().filter(|item| item.place.start >= claim.end);
    let mut formulas = later.filter(|item| item.role == Role::Formula);
    let admits_a_miss = |item| passage.formula(item).admits_a_miss(*question);
    if no_solution::is_hedged(&reply[rest.clone()]) || !formulas.all(admits_a_miss) {
        return answer::rivals(&reply[claim.start..rest.end]).into();
    }
    Offer::Reply(Reply::NoSolution(no_solution::words_of(&reply[claim])))
}

/// The offer of all of `text`, in which words may stand beside the answer.
pub(super) fn in_prose(text: &str, question: Question<'_>) -> Offer {
    let passage = Passage::read(text, 0..text.len(), question);
    let (items, end) = (&passage.items, passage.items.len());
    if items.iter().all(|item| item.role != Role::Word) {
        return match enclosed(text, 0..text.len(), true, question) {
            offer if items.iter().all(|item| item.role != Role::Punctuation) => offer,
            offer => in_sentences(&passage).unwrap_or(offer),
        };
    }
    if let Some(claim) = no_solution::opening(text, 0..passage.place.end, question) {
        return no_solution_offer(&passage, claim, end);
    }
    match no_solution::last_in(text, 0, question) {
        Some(claim) if items.iter().all(|item| item.role != Role::Formula) => {
            no_solution_offer(&passage, claim, end)
        }
        Some(_) => answer::rivals(text).into(),
        None => in_sentences(&passage)
            .unwrap_or_else(|| without_formula(&passage, 0..end, 0..text.len())),
    }
}

/// The offer of all the formulas of a passage, if it has any.
fn in_sentences(passage: &Passage<'_>) -> Option<Offer> {
    if passage.is_cut_short {
        return Some(Grade::unread(Reason::Syntax, passage.reply.trim()).into());
    }
    let is_formula = |item: &Item| item.role == Role::Formula;
    let first = line_start(passage, passage.items.iter().position(is_formula)?);
    Some(in_lines(passage, first..line_end(passage, passage.items.iter().rposition(is_formula)?)))
}
