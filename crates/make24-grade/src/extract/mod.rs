//! Decides which part of a reply is its answer.

mod exact;
mod last;
mod markers;
mod offer;
mod think;

use make24_check::Reason;
use regex::{Regex, RegexBuilder};

use self::markers::Reach;
use self::offer::{Offer, offer_in};
use self::think::Visible;
use crate::equation::{self, Equation};
use crate::grade::Grade;
use crate::wording::{self, with_plain_spaces};
use crate::{Puzzle, Reply, scan};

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

impl Extract {
    /// A user's pattern, in which `^` and `$` match at each line, and `.` matches a line break
    /// only after `(?s)`.
    ///
    /// # Errors
    ///
    /// One line on what is wrong with it.
    pub fn pattern(text: &str) -> Result<Self, String> {
        let compiled = RegexBuilder::new(text).multi_line(true).crlf(true).build();
        compiled.map(Self::Pattern).map_err(|error| {
            let lines = error.to_string();
            lines.lines().next_back().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })
    }

    pub(crate) fn read(&self, reply: &str, puzzle: Puzzle<'_>) -> Reply {
        // A user's pattern may well start from the end of the thinking.
        let filler = if matches!(self, Self::Pattern(_)) { "<think></think>" } else { "\n" };
        let visible = think::visible(reply, filler);
        if visible.is_cut_short && visible.text.trim().is_empty() {
            return unread(Reason::NoAnswer, "", "the reply ends inside <think>");
        }
        match self {
            Self::Marked => read_marked(&visible, puzzle),
            Self::Last => read_last(&with_plain_spaces(&visible.text), puzzle),
            Self::Pattern(pattern) => read_match(pattern, &visible.text, puzzle),
        }
    }
}

fn unread(reason: Reason, text: &str, because: &'static str) -> Reply {
    Reply::Answer(Grade::unread(reason, text).because(because))
}

fn read_marked(visible: &Visible<'_>, puzzle: Puzzle<'_>) -> Reply {
    let text = visible.text.as_ref();
    let answer = exact::answer_in(text);
    let grade = equation::grade(answer, puzzle);
    let tagged = exact::tagged(text);
    let inner = tagged.unwrap_or(text);
    let is_all = answer.len() == inner.trim().len() && offer::reads_one_way(answer);
    if grade.reason == Reason::Ok || (is_all && grade.reason != Reason::Syntax) {
        return Reply::Answer(grade);
    }
    let after_thinking = visible.after_thinking.map(|start| &text[start..]);
    let offer = match (marked_offer(&with_plain_spaces(inner), puzzle), tagged.or(after_thinking)) {
        (Some((offer, _)), _) => offer,
        (None, Some(enclosed)) => offer_in(&with_plain_spaces(enclosed), Reach::All, puzzle),
        (None, None) => unmarked_offer(&with_plain_spaces(text), puzzle),
    };
    match offer {
        Offer::Reply(reply) => reply,
        Offer::Rivals(grade) | Offer::Number(grade) => Reply::Answer(grade),
        Offer::Nothing => Reply::Answer(grade),
    }
}

/// What the marker that counts offers, and where that marker ends.
fn marked_offer(text: &str, puzzle: Puzzle<'_>) -> Option<(Offer, usize)> {
    let mut number = None;
    for marked in markers::markers(text) {
        match offer_in(&marked.text, marked.reach, puzzle) {
            // `\boxed{24}` often follows the marker of the formula itself.
            offer @ Offer::Number(_) => number = number.or(Some((offer, marked))),
            Offer::Nothing if !marked.is_firm || marked.text.contains(char::is_numeric) => {}
            offer => return Some((offer, marked.end)),
        }
    }
    let (offer, marked) = number?;
    let up_to_the_result = || last::last_in(&text[..marked.end + marked.text.len()], puzzle);
    let worked_out = marked.is_result.then(up_to_the_result).flatten();
    Some((worked_out.map_or(offer, Offer::Reply), marked.end))
}

/// With no marker, a reply must be steps and nothing else, or a short claim of no solution.
fn unmarked_offer(text: &str, puzzle: Puzzle<'_>) -> Offer {
    let formulas = scan::formulas(text, puzzle);
    if formulas.is_empty() && text.len() <= MAX_BARE_CLAIM {
        let claim = wording::claims_of_no_solution(text).next();
        return claim.map_or(Offer::Nothing, |claim| {
            Offer::Reply(Reply::NoSolution(text[claim].to_owned()))
        });
    }
    let starts = [0].into_iter().chain(formulas.iter().map(|formula| formula.place.end));
    let ends = formulas.iter().map(|formula| formula.place.start).chain([text.len()]);
    let only_steps = formulas.first().is_some_and(|first| first.is_step())
        && starts.zip(ends).all(|(start, end)| wording::is_furniture(&text[start..end]));
    if only_steps { offer::among(&formulas, text, puzzle) } else { Offer::Nothing }
}

fn read_last(text: &str, puzzle: Puzzle<'_>) -> Reply {
    let plain = exact::undecorated(text);
    if offer::reads_one_way(plain)
        && let Ok(equation) = Equation::parse(plain, puzzle)
    {
        return Reply::Answer(equation.grade(plain, puzzle));
    }
    let marked = match exact::tagged(text) {
        Some(tagged) => {
            let end = tagged.as_ptr().addr() - text.as_ptr().addr() + tagged.len();
            let inner = marked_offer(tagged, puzzle).map(|(offer, _)| offer);
            Some((inner.unwrap_or_else(|| offer_in(tagged, Reach::All, puzzle)), end))
        }
        None => marked_offer(text, puzzle),
    };
    let fallback = match marked {
        Some((Offer::Reply(reply), end)) => {
            let answer = match &reply {
                Reply::Answer(grade) => grade.extracted.as_str(),
                Reply::NoSolution(_) => "",
            };
            let rest = &text[end..];
            let rest = rest.split_once(answer).map_or(rest, |(_, after)| after);
            let is_replaced = last::has_another(rest, answer, puzzle);
            return is_replaced.then(|| last::last_in(rest, puzzle)).flatten().unwrap_or(reply);
        }
        Some((Offer::Number(grade) | Offer::Rivals(grade), _)) => Reply::Answer(grade),
        _ => unread(Reason::NoAnswer, "", "the reply has no formula"),
    };
    last::last_in(text, puzzle).unwrap_or(fallback)
}

fn read_match(pattern: &Regex, text: &str, puzzle: Puzzle<'_>) -> Reply {
    let Some(groups) = pattern.captures_iter(text).last() else {
        return unread(Reason::NoAnswer, "", "the pattern does not match");
    };
    let matched = groups.iter().skip(1).flatten().next().map_or(&groups[0], |group| group.as_str());
    let as_it_stands = equation::grade(exact::undecorated(matched), puzzle);
    if as_it_stands.reason == Reason::Ok {
        return Reply::Answer(as_it_stands);
    }
    match offer_in(&with_plain_spaces(matched), Reach::All, puzzle) {
        Offer::Reply(reply) => reply,
        Offer::Rivals(grade) | Offer::Number(grade) => Reply::Answer(grade),
        Offer::Nothing => Reply::Answer(as_it_stands),
    }
}
