//! The markers that point to an answer, and the text that each points to.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::{pattern, wording};

/// How many markers of a rank are tried, from the last. It keeps the time linear.
const MAX_MARKERS: usize = 16;

static OF_THE_ANSWER: LazyLock<Regex> = pattern!(
    r"\\(?:boxed|fbox)\s*\{|(?m:^####[ \t]+)|\[\[",
    r"|(?i-u:<(?:answer|final_answer|solution|final)>|\[(?:final )?answer\]|<\|begin_of_(?:box|solution)\|>)",
    r#"|(?i-u:answer)(?:["'*_}]*[ \t]*[:：=]|[*_]*[ \t\r]*\n|[*_]*(?i-u: (?:is|would be|will be)\b)"#,
    // "The answer to this puzzle is", and "the answer, as asked, is:".
    r"|[*_]*(?i-u: (?:to|for|in)(?: [a-z]+){1,5}? is\b|(?:,? [a-z]+){1,8}?,? is[*_]*:))",
    r"|答案(?:[*_]*[ \t]*[:：=\n]|是|为|為)?|答[:：]",
);
static OF_THE_WORKING: LazyLock<Regex> = pattern!(
    r"(?i-u:expression|equation|formula|solution|output|result)",
    r#"(?:["'*_}]*[ \t]*[:：]|[*_]*(?i-u: is\b))|(?i-u:["']steps["']\s*:)"#,
    r"|(?:表达式|表達式|算式|解法)(?:[*_]*[ \t]*[:：]|是|为|為)|(?m:^解[:：])",
);
static ELEMENT_END: LazyLock<Regex> =
    pattern!(r"(?i-u:</(?:answer|final_answer|solution|final)>|<\|end_of_(?:box|solution)\|>)");

/// How far a marker is trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    /// Whatever the marker holds is the answer.
    Firm,
    /// The marker is also an everyday phrase, so it counts only if it leads to an answer.
    Phrase,
    /// The marker may also head a model's working, so it counts only if no marker of a higher rank
    /// counts.
    Working,
}

/// What a marker points to.
pub(super) enum Holds<'t> {
    /// The text between two delimiters, which may stand inside a larger formula.
    Framed(Range<usize>),
    /// The value of a JSON key, decoded.
    Value(Cow<'t, str>),
    /// What follows the marker, as far as the answer goes.
    Following,
}

pub(super) struct Marker<'t> {
    /// Where the marker stands in the reply, with its text if it encloses any.
    pub place: Range<usize>,
    pub holds: Holds<'t>,
    pub rank: Rank,
    /// No other marker is tried, even if this one holds only the target.
    pub is_final: bool,
}

/// The markers in `reply`, in the order in which they count.
pub(super) fn markers(reply: &str) -> impl Iterator<Item = Marker<'_>> {
    let of_pattern = move |(pattern, rank): (&LazyLock<Regex>, Rank)| {
        let mut last = VecDeque::new();
        for found in pattern.find_iter(reply) {
            last.truncate(MAX_MARKERS - 1);
            last.push_front(found.range());
        }
        last.into_iter().filter_map(move |place| marker_at(reply, place, rank))
    };
    let ranks = [(&OF_THE_ANSWER, Rank::Firm), (&OF_THE_WORKING, Rank::Working)];
    answer_element(reply).into_iter().chain(ranks.into_iter().flat_map(of_pattern))
}

/// The last `<answer>` element that is closed. It comes before every other marker.
fn answer_element(reply: &str) -> Option<Marker<'_>> {
    const TAGS: [&str; 2] = ["<answer>", "</answer>"];
    let last = |text: &str, tag: &str| {
        let is_there = |&at: &usize| {
            text.get(at..at + tag.len()).is_some_and(|there| there.eq_ignore_ascii_case(tag))
        };
        memchr::memrchr_iter(b'<', text.as_bytes()).find(is_there)
    };
    let close = last(reply, TAGS[1])?;
    let open = last(&reply[..close], TAGS[0])?;
    let holds = Holds::Framed(open + TAGS[0].len()..close);
    Some(Marker { place: open..close + TAGS[1].len(), holds, rank: Rank::Firm, is_final: true })
}

/// The marker whose words stand at `place`, unless they are not meant as one.
fn marker_at(reply: &str, place: Range<usize>, rank: Rank) -> Option<Marker<'_>> {
    let (before, words, rest) = (&reply[..place.start], &reply[place.clone()], &reply[place.end..]);
    // A frame that never closes ends with the reply, as it does after a stop sequence.
    let framed = |close: Option<Range<usize>>, rank| {
        let close = close.unwrap_or(rest.len()..rest.len());
        let holds = Holds::Framed(place.end..place.end + close.start);
        Some(Marker { place: place.start..place.end + close.end, holds, rank, is_final: false })
    };
    if words.starts_with('\\') {
        return framed(closing(rest, '{', '}').map(|at| at..at + 1), rank);
    }
    if words.starts_with('<') {
        return framed(ELEMENT_END.find(rest).map(|tag| tag.range()), rank);
    }
    if words == "[[" {
        // `[[1+2]*[3+5]]` is a formula. `[[3, 8]]` and the value of a JSON key are data.
        let close = closing(rest, '[', ']').filter(|&at| rest[at..].starts_with("]]"))?;
        let is_list = |text: &str| text.contains(", ") && !text.contains(['+', '-', '*', '/', '=']);
        let key = before.trim_end().strip_suffix(':');
        let is_data = key.is_some_and(|key| key.ends_with(['"', '\''])) || is_list(&rest[..close]);
        return framed(Some(close..close + 2), Rank::Phrase).filter(|_| !is_data);
    }
    if let Some((value, after)) = words.contains(['"', '\'']).then(|| json_value(rest)).flatten() {
        let place = place.start..reply.len() - after.len();
        return Some(Marker { place, holds: Holds::Value(value), rank, is_final: false });
    }
    let is_label = words.ends_with([':', '：']) && !words.contains(" is");
    let rank = if rank == Rank::Firm && !is_label { Rank::Phrase } else { rank };
    let is_marker = !is_heading(words, rest) && !wording::is_comment(before, words, rest);
    is_marker.then_some(Marker { place, holds: Holds::Following, rank, is_final: false })
}

/// Whether `####` is Markdown's heading, as in `#### Check:`, and not the marker of an answer.
fn is_heading(marker: &str, rest: &str) -> bool {
    let ends_in_colon = |line: &str| line.trim_end_matches([' ', '*']).ends_with([':', '：']);
    marker.starts_with('#') && rest.lines().next().is_some_and(ends_in_colon)
}

/// Where the bracket that was opened just before `text` closes.
fn closing(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 1;
    text.find(|c| {
        depth += i64::from(c == open) - i64::from(c == close);
        depth == 0
    })
}

/// The string, list or number at the start of `text`, which is JSON or a Python literal, and the
/// text after it. The member must end there.
fn json_value(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let text = text.trim_start();
    let quote = text.chars().next()?;
    let inside = text.get(1..)?;
    let (value, after) = match quote {
        '[' => {
            let (items, after) = inside.split_at(closing(inside, '[', ']')?);
            (items.into(), &after[1..])
        }
        '"' | '\'' => {
            let (raw, after) = inside.split_once(quote)?;
            // A model writes `\times` and `\frac` unescaped, which JSON reads as control codes.
            let decoded = serde_json::from_str::<String>(&format!("\"{raw}\"")).ok();
            let decoded = decoded.filter(|text| !text.contains(['\t', '\x0c', '\x08', '\r']));
            (decoded.map_or(raw.into(), Cow::Owned), after)
        }
        _ => {
            let (value, after) = text.split_at(text.find([',', '}', '\n'])?);
            (value.into(), after)
        }
    };
    let next = after.trim_start();
    let next_key = next.strip_prefix(',').map(str::trim_start);
    let ends = next.is_empty()
        || next.starts_with('}')
        || next_key.is_some_and(|key| key.is_empty() || key.starts_with(['"', '\'', '}']));
    ends.then_some((value, after))
}
