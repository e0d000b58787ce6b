//! Decides which part of a reply is its answer.
//!
//! The choice depends on markers, places and the cards that a formula uses. It never depends on
//! whether a formula is right, or a reply could give two answers and have the better one judged.

mod last;
mod markers;
mod offer;
mod think;

use make24_check::Reason;
use regex::{Regex, RegexBuilder};

use self::markers::{Marked, Reach};
use self::offer::{Offer, offer_in, undecorated};
pub use self::think::opens_thinking;
use self::think::{Markup, Visible, without_closing_tokens};
use crate::grade::Grade;
use crate::wording::{self, with_plain_spaces};
use crate::{Question, RawReply, Reply, equation, scan};

/// The longest reply, in bytes, that can say "no solution" with no marker.
const MAX_BARE_CLAIM: usize = 300;

/// How the answer is found in a reply.
#[derive(Clone, Debug, Default)]
pub enum Extract {
    /// What a marker points to, or else the whole reply.
    #[default]
    Marked,
    /// The last expression or chain of steps that is offered as an answer.
    Last,
    /// The last match of a user's pattern: its first group that matched, or else all of it.
    Pattern(Regex),
}

/// Compiles a user's pattern, in which `^` and `$` match at each line, and `.` matches a line break
/// only after `(?s)`.
///
/// # Errors
///
/// One line on what is wrong with it.
pub fn user_pattern(text: &str) -> Result<Regex, String> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build().map_err(|error| {
        let lines = error.to_string();
        lines.lines().next_back().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })
}

impl Extract {
    pub(crate) fn read(&self, reply: RawReply<'_>, question: Question<'_>) -> Reply {
        let markup = if matches!(self, Self::Pattern(_)) { Markup::Kept } else { Markup::Dropped };
        let visible = think::visible(reply, markup);
        if visible.is_cut_short && visible.text.trim().is_empty() {
            return no_answer("the reply ends inside its thinking");
        }
        match self {
            Self::Marked => read_marked(&visible, question),
            Self::Last => with_tidied(&visible.text, |text| read_last(text, question)),
            Self::Pattern(pattern) => read_match(pattern, &visible.text, question),
        }
    }
}

fn no_answer(because: &'static str) -> Reply {
    Reply::Answer(Grade::unread(Reason::NoAnswer, "").because(because))
}

/// Reads `text` with plain spaces, each formula on one line, and no closing token.
fn with_tidied<T>(text: &str, read: impl FnOnce(&str) -> T) -> T {
    read(&scan::unwrapped(&with_plain_spaces(without_closing_tokens(text))))
}

/// The verdict on a text that is one formula and nothing else.
fn lone_formula(text: &str, question: Question<'_>) -> Option<Reply> {
    let plain = undecorated(without_closing_tokens(text));
    // A box parses too, but two boxes would be read as their product.
    let is_lone = offer::reads_one_way(plain) && !plain.contains("box");
    is_lone.then(|| equation::grade(plain, question)).filter(Grade::was_parsed).map(Reply::Answer)
}

fn read_marked(visible: &Visible<'_>, question: Question<'_>) -> Reply {
    let text = visible.text.as_ref();
    let tagged = markers::tagged(text);
    if let Some(reply) = lone_formula(tagged.unwrap_or(text), question) {
        return reply;
    }
    let marked = with_tidied(tagged.unwrap_or(text), |text| marked_offer(text, question));
    let after_thinking = visible.after_thinking.map(|start| &text[start..]);
    let offer = match (marked, tagged.or(after_thinking)) {
        (Some((offer, _)), _) => offer,
        (None, Some(enclosed)) => {
            with_tidied(enclosed, |text| offer_in(text, Reach::All, question))
        }
        (None, None) => with_tidied(text, |text| unmarked_offer(text, question)),
    };
    offer.into_reply()
}

/// What the marker that counts offers, and where that marker ends.
fn marked_offer(text: &str, question: Question<'_>) -> Option<(Offer, usize)> {
    let mut number = None;
    for marked in markers::markers(text) {
        match offer_in(&marked.text, marked.reach, question) {
            // `\boxed{24}` often follows the marker of the formula itself.
            offer @ Offer::Number(_) => number = number.or(Some((offer, marked))),
            Offer::Nothing(_) if !marked.is_firm || marked.text.contains(char::is_numeric) => {}
            offer => {
                let overruled = overruled_box(&marked, text, question);
                return Some((overruled.map_or(offer, Offer::from), marked.place.end));
            }
        }
    }
    let (offer, marked) = number?;
    let up_to_the_result =
        || last::last_in(&text[..marked.place.end + marked.text.len()], question);
    let worked_out = marked.is_result.then(up_to_the_result).flatten();
    Some((worked_out.map_or(offer, Offer::Reply), marked.place.end))
}

/// The verdict on a box that the rest of its line takes back or goes on with, as in `\boxed{…} + 5`.
fn overruled_box(marked: &Marked<'_>, text: &str, question: Question<'_>) -> Option<Grade> {
    if !marked.is_box {
        return None;
    }
    let rest = text[marked.place.end + marked.text.len()..].strip_prefix('}')?;
    let (before, after) = (&text[..marked.place.start], rest.lines().next().unwrap_or_default());
    if wording::rejects(before, after, question.target) {
        return Some(offer::rejected(&marked.text));
    }
    let is_altered = wording::alters(before, after) || wording::has_operator_beside(before, after);
    is_altered.then(|| offer::altered(&marked.text))
}

/// With no marker, a reply must be a formula, steps or a short claim of no solution, and no more.
fn unmarked_offer(text: &str, question: Question<'_>) -> Offer {
    let formulas = scan::formulas(text, question);
    if formulas.is_empty()
        && text.len() <= MAX_BARE_CLAIM
        && let Some(claim) = wording::claims_of_no_solution(text, question.target).next()
    {
        return Offer::Reply(Reply::NoSolution(text[claim].to_owned()));
    }
    let starts = [0].into_iter().chain(formulas.iter().map(|formula| formula.place.end));
    let ends = formulas.iter().map(|formula| formula.place.start).chain([text.len()]);
    let only_steps = formulas.first().is_some_and(|first| first.is_step())
        && starts.zip(ends).all(|(start, end)| wording::is_furniture(&text[start..end]));
    if only_steps {
        return offer::among(&formulas, text, question);
    }
    Offer::Nothing(equation::grade(undecorated(text), question))
}

fn read_last(text: &str, question: Question<'_>) -> Reply {
    if let Some(reply) = lone_formula(text, question) {
        return reply;
    }
    let marked = match markers::tagged(text) {
        Some(tagged) => {
            let end = tagged.as_ptr().addr() - text.as_ptr().addr() + tagged.len();
            let inner = marked_offer(tagged, question).map(|(offer, _)| offer);
            Some((inner.unwrap_or_else(|| offer_in(tagged, Reach::All, question)), end))
        }
        None => marked_offer(text, question),
    };
    let fallback = match marked {
        Some((Offer::Reply(reply), end)) => return unless_replaced(reply, &text[end..], question),
        Some((Offer::Number(grade) | Offer::Rivals(grade), _)) => Reply::Answer(grade),
        _ => no_answer("the reply has no formula"),
    };
    last::last_in(text, question).unwrap_or(fallback)
}

/// The marked `reply`, unless the text from its marker on gives another or takes it back.
fn unless_replaced(reply: Reply, from_marker: &str, question: Question<'_>) -> Reply {
    let answer = match &reply {
        Reply::Answer(grade) => grade.extracted.as_str(),
        Reply::NoSolution(_) => "",
    };
    let rest = from_marker.split_once(answer).map_or(from_marker, |(_, after)| after);
    if last::has_another(rest, answer, question) {
        return last::last_in(rest, question).unwrap_or(reply);
    }
    if answer.is_empty() {
        return reply;
    }
    if let Some(claim) = wording::flat_claim_of_no_solution(rest, question.target) {
        return Reply::NoSolution(rest[claim].to_owned());
    }
    if wording::rejects("", rest, question.target) {
        Reply::Answer(offer::rejected(answer))
    } else {
        reply
    }
}

fn read_match(pattern: &Regex, text: &str, question: Question<'_>) -> Reply {
    let Some(groups) = pattern.captures_iter(text).last() else {
        return no_answer("the pattern does not match");
    };
    let matched = groups.iter().skip(1).flatten().next().map_or(&groups[0], |group| group.as_str());
    with_tidied(matched, |text| offer_in(text, Reach::All, question)).into_reply()
}
