//! Cuts text into pieces, each by its own characters.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::piece::{Kind, Piece, SUPERSCRIPTS, is_digit, length_of, narrow};
use super::vocabulary::{self, LEFT_LABEL, LINE_END, LINE_START, STEP_LABEL};
use crate::pattern;

/// What may stand between the thousands of a number, the longest first.
const GROUP_MARKS: [&str; 4] = ["{,}", r",\!", r"\,", ","];

/// The groups are the slash of a closing tag, the name, and the attributes.
static TAG: LazyLock<Regex> =
    pattern!(r"^<(/?)([a-zA-Z][a-zA-Z0-9_]{0,30})( [a-z-]+=[^<>\n]{1,200})? ?/?>");
static ENTITY: LazyLock<Regex> = pattern!(r"^&#?[a-zA-Z0-9]{1,10};");

/// The pieces of `reply[range]`. With `has_repeat`, `1.1(6)` is one number.
pub(super) fn pieces(reply: &str, range: Range<usize>, has_repeat: bool) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::with_capacity(32);
    let mut start = range.start;
    let mut starts_line = starts_line(reply, start);
    let mut is_table_row = false;
    while let Some(first) = reply[start..range.end].chars().next() {
        let text = &reply[start..range.end];
        if first.is_whitespace() && !is_line_break(first) {
            start += first.len_utf8();
            continue;
        }
        if starts_line {
            let line = || text.lines().next().unwrap_or_default().trim_end();
            is_table_row = text.starts_with("| ") && line().ends_with(" |");
        }
        let follows_word =
            pieces.last().is_some_and(|last| last.kind == Kind::Word && last.place.end == start);
        let markdown = (starts_line && !first.is_ascii_alphabetic() && first != '(')
            .then(|| LINE_START.find(text))
            .flatten();
        let (kind, length) = match (markdown, first) {
            (Some(mark), _) => (Kind::Separator, mark.as_str().trim_end().len()),
            (_, '|') if is_table_row => (Kind::Separator, 1),
            // The point in "so.4*6" ends a sentence.
            (_, '.') if follows_word && !text.starts_with("..") => (Kind::Separator, 1),
            _ => piece_at(text, first, has_repeat),
        };
        pieces.push(Piece { kind, place: start..start + length });
        starts_line = kind == Kind::Break;
        start += length;
    }
    pieces
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether only indentation stands between the start of a line and the offset `at`.
pub(super) fn starts_line(reply: &str, at: usize) -> bool {
    reply[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(is_line_break)
}

/// The kind and the length of the piece that `text` starts with.
fn piece_at(text: &str, first: char, has_repeat: bool) -> (Kind, usize) {
    let narrowed = narrow(first);
    if matches!(first, '<' | '\\' | '`' | '[')
        && let Some(markup) = LINE_END.find(text)
    {
        return (Kind::Break, markup.len());
    }
    let (width, rest) = (first.len_utf8(), &text[first.len_utf8()..]);
    let repeats = || length_of(text, |c| narrow(c) == narrowed);
    match narrowed {
        '0'..='9' => (Kind::Number, number_length(text, has_repeat)),
        '.' if repeats() > width => (Kind::Punctuation, repeats()),
        '.' => match number_length(text, has_repeat) {
            0 => (Kind::Separator, width),
            length => (Kind::Number, length),
        },
        '*' | '_' | '\'' => (Kind::Emphasis, repeats()),
        '!' if rest.starts_with("= ") => (Kind::Punctuation, width + 1),
        '!' => (Kind::Postfix, repeats()),
        '-' | '=' if rest.starts_with('>') => (Kind::Arrow, width + 1),
        '=' => (Kind::Equals, if rest.starts_with('=') { width + 1 } else { width }),
        ':' if first != ':' => (Kind::Separator, width),
        '\\' if first == '\\' => command(text),
        '<' if first == '<' => tag(text),
        '&' => match ENTITY.find(text) {
            Some(entity) if entity.as_str() != "&nbsp;" => (Kind::Unknown, entity.len()),
            entity => (Kind::Blank, entity.map_or(width, |space| space.len())),
        },
        _ if is_line_break(first) => (Kind::Break, width),
        _ if SUPERSCRIPTS.contains(&first) => {
            (Kind::Superscript, length_of(text, |c| SUPERSCRIPTS.contains(&c)))
        }
        _ if is_letter(first) => word(text, first),
        _ => (vocabulary::sign(narrowed), width),
    }
}

/// The length of the number that `text` starts with, such as `1,000`, `.5` or `.\overline{3}`.
fn number_length(text: &str, has_repeat: bool) -> usize {
    let leading = length_of(text, is_digit);
    let mut rest = &text[leading..];
    while (1..=3).contains(&leading)
        && !text.starts_with('0')
        && let Some(group) = GROUP_MARKS.iter().find_map(|mark| rest.strip_prefix(mark))
        && length_of(group, |c| c.is_ascii_digit()) == 3
    {
        rest = &group[3..];
    }
    let Some(fraction) = rest.strip_prefix(['.', '．']) else { return text.len() - rest.len() };
    let after_fraction = fraction.trim_start_matches(is_digit);
    let has_fraction = after_fraction.len() < fraction.len();
    let after_period = |open: &str, close: char| {
        let period = after_fraction.strip_prefix(open).filter(|rest| rest.starts_with(is_digit))?;
        period.trim_start_matches(is_digit).strip_prefix(close)
    };
    let in_brackets = || after_period("(", ')').filter(|_| has_repeat || !has_fraction);
    let after = after_period(r"\overline{", '}').or_else(in_brackets);
    text.len() - after.unwrap_or(if has_fraction { after_fraction } else { rest }).len()
}

/// Whether prose may have this letter. Those of mathematics, such as `ⁿ`, `ℯ` and `Ⅴ`, are left out.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic()
        || (!c.is_ascii() && c.is_alphabetic() && !c.is_numeric() && !is_mathematical_letter(c))
}

fn is_mathematical_letter(c: char) -> bool {
    matches!(c, 'ª' | 'º' | '\u{2b0}'..='\u{2ff}' | '\u{1d00}'..='\u{1dbf}')
        || matches!(c, '\u{2070}'..='\u{24ff}' | '\u{1d400}'..='\u{1d7ff}')
}

/// Whether a letter is of a script that puts spaces around its words, unlike Chinese or Thai.
pub(super) fn is_spaced_script(c: char) -> bool {
    matches!(narrow(c), ..'\u{e00}' | '\u{1e00}'..='\u{1fff}')
}

fn word(text: &str, first: char) -> (Kind, usize) {
    if matches!(first, 's' | 'S' | '步' | '第')
        && let Some(label) = STEP_LABEL.captures(text).and_then(|groups| groups.get(1))
    {
        return (Kind::Separator, label.len());
    }
    if matches!(first, 'l' | 'L' | 'r' | 'R' | 'n' | 'N' | '剩')
        && let Some(length) = left_list_length(text)
    {
        return (Kind::Separator, length);
    }
    let letters = |text: &str| {
        length_of(text, |c| is_letter(c) && is_spaced_script(c) == is_spaced_script(first))
    };
    let mut length = letters(text);
    let has_apostrophe = text[length..].starts_with(['\'', '’']);
    if is_product_of_cards(&text[..length]) && !has_apostrophe {
        return (Kind::Letter, first.len_utf8());
    }
    if text[..length].eq_ignore_ascii_case("sqrt") {
        return (Kind::Root, length);
    }
    // "isn't", "step-by-step" and "and/or" are one word each.
    while let Some(rest) = text[length..].strip_prefix(['\'', '’', '-', '/', '_'])
        && letters(rest) > 0
    {
        length = text.len() - rest.len() + letters(rest);
    }
    let kind = match &text[..length] {
        word if vocabulary::is_mathematical(word) => Kind::Unknown,
        _ if length == first.len_utf8() && is_spaced_script(first) => Kind::Letter,
        _ => Kind::Word,
    };
    (kind, length)
}

pub(super) fn card_rank(letter: char) -> Option<usize> {
    "ajqk".find(narrow(letter).to_ascii_lowercase())
}

pub(super) fn is_times(letter: char) -> bool {
    narrow(letter).eq_ignore_ascii_case(&'x')
}

/// Whether cards and times signs take turns in `letters`, as in `KxQ`.
fn is_product_of_cards(letters: &str) -> bool {
    /// A longer word is not looked at, so that the time stays linear.
    const LONGEST: usize = 64;
    let takes_turns = |(letter, next): (char, char)| is_times(letter) != is_times(next);
    letters.len() <= LONGEST
        && letters.chars().all(|letter| is_times(letter) || card_rank(letter).is_some())
        && letters.chars().zip(letters.chars().skip(1)).all(takes_turns)
}

/// The length of a list such as `left: 8/3, 3, 8`. It ends before a number that starts a step.
fn left_list_length(text: &str) -> Option<usize> {
    static NUMBER: LazyLock<Regex> = pattern!(r"^[ ,，、]*-?[0-9]+(?:[./][0-9]+)?");
    static STEP_GOES_ON: LazyLock<Regex> = pattern!(r"^(?: *[+*/×÷^=x\\−]|-| +- )");
    let label = LEFT_LABEL.find(text)?;
    let mut end = label.end();
    while let Some(number) = NUMBER.find(&text[end..])
        && !STEP_GOES_ON.is_match(&text[end + number.len()..])
    {
        end += number.len();
    }
    let is_bracketed = label.as_str().ends_with('[');
    (end > label.end() && (!is_bracketed || text[end..].starts_with(']')))
        .then_some(end + usize::from(is_bracketed))
}

/// `text` starts with a backslash.
fn command(text: &str) -> (Kind, usize) {
    let length = 1 + length_of(&text[1..], |c| c.is_ascii_alphabetic());
    let (name, rest) = (&text[1..length], &text[length..]);
    if name.is_empty() {
        let sign = rest.chars().next().filter(|sign| !sign.is_ascii_digit());
        return sign
            .map_or((Kind::Unknown, 1), |sign| (vocabulary::escape(sign), 1 + sign.len_utf8()));
    }
    match (vocabulary::command(name), rest.trim_start().strip_prefix('{')) {
        (kind @ (Kind::Style | Kind::Box), Some(inside)) => (kind, text.len() - inside.len()),
        (Kind::Style | Kind::Box, None) => (Kind::Unknown, length),
        // An escaped line break runs into the first word of the next line.
        (Kind::Unknown, _)
            if name.starts_with('n') && name[1..].starts_with(char::is_uppercase) =>
        {
            (Kind::Break, 2)
        }
        (kind, _) => (kind, length),
    }
}

/// `text` starts with `<`.
fn tag(text: &str) -> (Kind, usize) {
    let Some(groups) = TAG.captures(text) else { return (Kind::Unknown, 1) };
    let kind = vocabulary::tag(&groups[2].to_ascii_lowercase(), !groups[1].is_empty());
    // An attribute can hide or strike out the text, so such a tag is not harmless.
    let has_attributes = groups.get(3).is_some() && kind != Kind::Unknown;
    (if has_attributes { Kind::Punctuation } else { kind }, groups[0].len())
}
