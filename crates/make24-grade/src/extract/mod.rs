//! Decides which part of a reply is its answer.
//!
//! The choice depends on markers, places and the cards that a formula uses. It never depends on
//! whether a formula is right, or a reply could give two answers and have the better one judged.

mod answer;
mod last;
mod markers;
mod offer;
mod think;

use make24_check::Reason;
use regex::{Regex, RegexBuilder};

use self::markers::Rank;
use self::offer::Offer;
use self::think::Markup;
pub use self::think::opens_thinking;
use crate::grade::{Grade, is_misread};
use crate::grammar::{starts_as_prose, without_closing_tokens};
use crate::{Question, RawReply, Reply, wording};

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
pub fn user_pattern(text: &str) -> Result<Regex, String> {
    RegexBuilder::new(text).multi_line(true).crlf(true).build().map_err(|error| {
        let lines = error.to_string();
        lines.lines().next_back().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })
}

impl Extract {
    pub(crate) fn read(&self, reply: RawReply<'_>, question: Question<'_>) -> Reply {
        if reply.is_cut_off {
            return no_answer("the reply was cut off before its end");
        }
        let is_plain = !reply.starts_in_thinking && !matches!(self, Self::Pattern(_));
        if let Some(grade) =
            is_plain.then(|| offer::plain(reply.text, 0..reply.text.len(), question)).flatten()
        {
            return Reply::Answer(grade);
        }
        let markup = if matches!(self, Self::Pattern(_)) { Markup::Kept } else { Markup::Dropped };
        let spaced = match markup {
            Markup::Kept => reply.text.into(),
            Markup::Dropped => wording::with_plain_spaces(reply.text),
        };
        let visible = think::visible(RawReply { text: &spaced, ..reply }, markup);
        if visible.is_cut_short && visible.text.trim().is_empty() {
            return no_answer("the reply ends inside its thinking");
        }
        let text = without_closing_tokens(&visible.text);
        match self {
            Self::Marked => read_marked(text, visible.after_thinking, question),
            Self::Last => read_last(text, question),
            Self::Pattern(pattern) => read_match(pattern, &visible.text, question),
        }
    }
}

fn no_answer(because: &'static str) -> Reply {
    Reply::Answer(Grade::unread(Reason::NoAnswer, "").because(because))
}

/// What the marker that counts offers.
struct Marked {
    offer: Offer,
    rank: Rank,
    /// The offset at which the offer ends.
    end: usize,
}

fn marked(text: &str, question: Question<'_>) -> Option<Marked> {
    let mut target_alone = None;
    for marker in markers::markers(text) {
        let (offer, end) = offer::of_marker(text, &marker, question);
        let marked = Marked { offer, rank: marker.rank, end };
        match &marked.offer {
            _ if marker.is_final => return Some(marked),
            // `\boxed{24}` often follows the marker of the formula itself.
            Offer::Number(grade) if grade.makes(question.target) => {
                target_alone = target_alone.or(Some(marked));
            }
            Offer::Number(_) if marker.rank == Rank::Working => {}
            Offer::Nothing(_) if marker.rank != Rank::Firm => {}
            _ => return Some(marked),
        }
    }
    target_alone
}

fn read_marked(text: &str, after_thinking: Option<usize>, question: Question<'_>) -> Reply {
    let offer = match (marked(text, question), after_thinking) {
        (Some(marked), _) => marked.offer,
        (None, Some(start)) => offer::in_prose(text.get(start..).unwrap_or_default(), question),
        (None, None) => offer::enclosed(text, 0..text.len(), false, question),
    };
    offer.into_reply()
}

fn read_last(text: &str, question: Question<'_>) -> Reply {
    let last_or = |fallback| last::last_in(text, 0, question).unwrap_or(fallback);
    let Some(Marked { offer, rank, end }) = marked(text, question) else {
        // A reply that is nothing but one answer needs no search.
        return match (!starts_as_prose(text))
            .then(|| offer::enclosed(text, 0..text.len(), false, question))
        {
            Some(Offer::Reply(Reply::Answer(grade)))
                if grade.was_parsed() && !is_misread(grade.reason) =>
            {
                Reply::Answer(grade)
            }
            Some(Offer::Number(grade)) => Reply::Answer(grade),
            _ => last_or(no_answer("the reply has no formula")),
        };
    };
    let is_unread = |grade: &Grade| grade.reason == Reason::Syntax || is_misread(grade.reason);
    match offer {
        Offer::Nothing(_) => last_or(no_answer("the reply has no formula")),
        Offer::Number(grade) if grade.makes(question.target) => last_or(Reply::Answer(grade)),
        Offer::Reply(Reply::Answer(grade)) if rank == Rank::Working && is_unread(&grade) => {
            last_or(Reply::Answer(grade))
        }
        offer => unless_replaced(offer.into_reply(), text, end, question),
    }
}

/// The marked `reply`, unless the text from its `end` on gives another or takes it back.
fn unless_replaced(reply: Reply, text: &str, end: usize, question: Question<'_>) -> Reply {
    if text[end..].trim().is_empty() {
        return reply;
    }
    let grade = match &reply {
        Reply::Answer(grade) => Some(grade),
        Reply::NoSolution(_) => None,
    };
    if last::has_another(
        text,
        end,
        grade.and_then(|grade| grade.whole(question)).as_ref(),
        question,
    ) {
        return last::last_in(text, end, question).unwrap_or(reply);
    }
    let Some(grade) = grade else { return reply };
    if let Some(claim) = last::claim_from(text, end, question) {
        return claim;
    }
    match wording::rejects("", &text[end..], question.target) {
        true => Reply::Answer(answer::rejected(&grade.extracted)),
        false => reply,
    }
}

fn read_match(pattern: &Regex, text: &str, question: Question<'_>) -> Reply {
    let Some(groups) = pattern.captures_iter(text).last() else {
        return no_answer("the pattern does not match");
    };
    let matched = groups.iter().skip(1).flatten().next().map_or(&groups[0], |group| group.as_str());
    offer::in_prose(without_closing_tokens(&wording::with_plain_spaces(matched)), question)
        .into_reply()
}
