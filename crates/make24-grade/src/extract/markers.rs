//! The markers that point to an answer, and the text that each points to.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::wording::{self, pattern};

/// How many markers of a kind are tried, from the last. It keeps the time linear.
const MAX_MARKERS: usize = 16;

static ANSWER: LazyLock<Regex> = pattern!(
    r"\\(?:boxed|fbox)\s*\{|(?m:^####[ \t]+)",
    r"|(?i-u:<(?:final_answer|solution|final)>|\[(?:final )?answer\]|<\|begin_of_(?:box|solution)\|>)",
    r#"|(?i-u:answer)(?:["'*_}]*[ \t]*[:：=]|[*_]*[ \t\r]*\n|[*_]*(?i-u: (?:is|would be|will be)\b))"#,
    r"|答案(?:[*_]*[ \t]*[:：=\n]|是|为|為)?|答[:：]",
);
/// These markers name the answer only if none above does, since they also head the working.
static OTHER: LazyLock<Regex> = pattern!(
    r"(?i-u:expression|equation|formula|solution|output|result)",
    r#"(?:["'*_}]*[ \t]*[:：]|[*_]*(?i-u: is\b))|(?i-u:["']steps["']\s*:)"#,
    r"|(?:表达式|表達式|算式|解法)(?:[*_]*[ \t]*[:：]|是|为|為)|(?m:^解[:：])",
);

/// What the last `<answer>` element holds, closed or not.
pub(super) fn tagged(text: &str) -> Option<&str> {
    let last = |text: &str, tag: &str| {
        memchr::memrchr_iter(b'<', text.as_bytes()).find(|&at| is_tag_at(text, at, tag))
    };
    let close = last(text, "</answer>").unwrap_or(text.len());
    let open = last(&text[..close], "<answer>")? + "<answer>".len();
    Some(&text[open..close])
}

/// Whether `tag`, in any letter case, stands at the offset `at`.
pub(super) fn is_tag_at(text: &str, at: usize, tag: &str) -> bool {
    let there = text.as_bytes().get(at..at + tag.len());
    there.is_some_and(|there| there.eq_ignore_ascii_case(tag.as_bytes()))
}

/// What a marker points to.
pub(super) struct Marked<'t> {
    pub text: Cow<'t, str>,
    pub reach: Reach,
    /// Where the marker stands in the reply.
    pub place: Range<usize>,
    /// The marker is not also an everyday phrase, so whatever it holds is the answer.
    pub is_firm: bool,
    /// The marker is a box, which may stand inside a longer formula.
    pub is_box: bool,
    /// The marker is a box after `=`, so a number in it ends the formula before.
    pub is_result: bool,
}

/// How much of the text is the answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    All,
    /// The text runs to the end of the reply, and the answer is what it starts with.
    Start,
}

/// The markers in `reply`, in the order in which they count.
pub(super) fn markers(reply: &str) -> impl Iterator<Item = Marked<'_>> {
    [(&ANSWER, true), (&OTHER, false)].into_iter().flat_map(move |(pattern, names_answer)| {
        let found: Vec<_> = pattern.find_iter(reply).collect();
        found.into_iter().rev().take(MAX_MARKERS).filter_map(move |found| {
            let (before, marker, rest) =
                (&reply[..found.start()], found.as_str(), &reply[found.end()..]);
            let enclosed = enclosed(marker, rest);
            if enclosed.is_none()
                && (is_heading(marker, rest) || wording::is_comment(before, marker, rest))
            {
                return None;
            }
            let is_markup = |c: char| c.is_whitespace() || r"$*&\(".contains(c);
            let is_box = marker.starts_with('\\');
            Some(Marked {
                is_firm: names_answer && (enclosed.is_some() || marker.ends_with([':', '：'])),
                reach: if enclosed.is_some() { Reach::All } else { Reach::Start },
                text: enclosed.unwrap_or(rest.into()),
                place: found.range(),
                is_box,
                is_result: is_box && before.trim_end_matches(is_markup).ends_with(['=', '＝']),
            })
        })
    })
}

/// Whether `####` is Markdown's heading, as in `#### Check:`, and not the marker of an answer.
fn is_heading(marker: &str, rest: &str) -> bool {
    let ends_in_colon = |line: &str| line.trim_end_matches([' ', '*']).ends_with([':', '：']);
    marker.starts_with('#') && rest.lines().next().is_some_and(ends_in_colon)
}

/// The start of `rest`, if `marker` is of a kind that says where its text ends.
fn enclosed<'t>(marker: &str, rest: &'t str) -> Option<Cow<'t, str>> {
    let up_to = |end: Option<usize>| Some(rest[..end.unwrap_or(rest.len())].into());
    match marker.as_bytes()[0] {
        b'\\' => up_to(closing(rest, '{', '}')),
        b'<' => up_to(rest.find("</").into_iter().chain(rest.find("<|end")).min()),
        _ if marker.contains(['"', '\'']) => json_value(rest.trim_start()),
        _ => None,
    }
}

/// Where the bracket that was opened just before `text` closes.
fn closing(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 1;
    text.find(|c| {
        depth += i64::from(c == open) - i64::from(c == close);
        depth == 0
    })
}

/// The string, list or number at the start of `text`, which is JSON or a Python literal.
fn json_value(text: &str) -> Option<Cow<'_, str>> {
    let quote = text.chars().next()?;
    let inside = text.get(1..)?;
    match quote {
        '[' => Some(inside[..closing(inside, '[', ']')?].into()),
        '"' | '\'' => {
            let raw = &inside[..inside.find(quote)?];
            // A model writes `\times` and `\frac` unescaped, which JSON reads as control codes.
            let decoded = serde_json::from_str::<String>(&format!("\"{raw}\"")).ok();
            Some(
                decoded
                    .filter(|text| !text.contains(['\t', '\x0c', '\x08', '\r']))
                    .map_or(raw.into(), Cow::Owned),
            )
        }
        _ => Some(text[..text.find([',', '}', '\n'])?].into()),
    }
}
