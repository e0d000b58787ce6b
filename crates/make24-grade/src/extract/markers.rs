//! The markers that point to an answer, and the text that each points to.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::wording::pattern;

/// How many markers of a kind are tried, from the last. It keeps the time linear.
const MAX_MARKERS: usize = 16;

static ANSWER: LazyLock<Regex> = pattern!(
    r"\\(?:boxed|fbox)\s*\{|(?m:^####[ \t]+)",
    r"|(?i-u:<(?:final_answer|solution|final)>|\[(?:final )?answer\]|<\|begin_of_(?:box|solution)\|>)",
    r#"|(?i-u:answer)(?:["'*_}]*[ \t]*[:：=]|[*_]*[ \t\r]*\n|[*_]*(?i-u: (?:is|would be|will be)\b))"#,
    r"|答案(?:[*_]*[ \t]*[:：=\n]|是|为|為)?|答[:：]",
);
/// These name the answer only if nothing above does, since they also head the working.
static OTHER: LazyLock<Regex> = pattern!(
    r"(?i-u:expression|equation|formula|solution|output|result)",
    r#"(?:["'*_}]*[ \t]*[:：]|[*_]*(?i-u: is\b))|(?i-u:["']steps["']\s*:)"#,
    r"|(?:表达式|表達式|算式|解法)(?:[*_]*[ \t]*[:：]|是|为|為)|(?m:^解[:：])",
);

/// What a marker points to.
pub(super) struct Marked<'t> {
    pub text: Cow<'t, str>,
    pub reach: Reach,
    /// Where the marker ends in the reply.
    pub end: usize,
    /// The marker is not also an everyday phrase, so whatever it holds is the answer.
    pub is_firm: bool,
    /// It is a box after `=`, so a number in it ends the formula before.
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
        found.into_iter().rev().take(MAX_MARKERS).map(move |marker| {
            let (before, marker, end) = (&reply[..marker.start()], marker.as_str(), marker.end());
            let is_markup = |c: char| c.is_whitespace() || r"$*&\(".contains(c);
            let is_result = marker.starts_with('\\')
                && before.trim_end_matches(is_markup).ends_with(['=', '＝']);
            let rest = &reply[end..];
            let enclosed = enclosed(marker, rest);
            let is_firm = names_answer && (enclosed.is_some() || marker.ends_with([':', '：']));
            let reach = if enclosed.is_some() { Reach::All } else { Reach::Start };
            Marked { text: enclosed.unwrap_or(rest.into()), reach, end, is_firm, is_result }
        })
    })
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
