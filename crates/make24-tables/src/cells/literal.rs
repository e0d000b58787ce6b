//! Looks inside a cell that holds JSON, or a list or a dict as Python prints it.
//!
//! No JSON library will do: users' cells have single quotes, `None`, `NaN` and half surrogate
//! pairs, and each part must stay the text that it was.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::scanner::{Scanner, is_separator};

/// The text of one value. It is taken apart only as far as it is asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Literal<'a>(&'a str);

impl<'a> Literal<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.trim_ascii())
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with(['"', '\''])
    }

    pub fn is_number(self) -> bool {
        self.0.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
    }

    /// A string's characters, nothing for a null, and any other value as it is written.
    pub fn text(self) -> Cow<'a, str> {
        match self.0 {
            "null" | "None" => "".into(),
            raw if self.is_string() && raw.len() > 1 && raw.ends_with(&raw[..1]) => {
                unescaped(&raw[1..raw.len() - 1])
            }
            raw => raw.into(),
        }
    }

    /// `None` unless it is a list or a tuple.
    pub fn items(self) -> Option<Vec<Self>> {
        self.parts(['[', ']']).or_else(|| self.parts(['(', ')']))
    }

    /// `None` unless it is an object.
    pub fn members(self) -> Option<Vec<(Cow<'a, str>, Self)>> {
        let parts = self.parts(['{', '}'])?;
        let member = |pair: &[Self]| Some((pair[0].text(), *pair.get(1)?));
        parts.chunks(2).map(member).collect()
    }

    /// A member by its key, or an item by its position from 0, or from -1 at the end.
    pub fn get(self, key: &str) -> Option<Self> {
        if let Some(members) = self.members() {
            return members.into_iter().rfind(|(name, _)| name == key).map(|(_, value)| value);
        }
        let (items, position) = (self.items()?, key.parse::<isize>().ok()?);
        let from = if position < 0 { items.len() } else { 0 };
        items.get(from.checked_add_signed(position)?).copied()
    }

    /// NumPy prints a list with no commas, so any spacing parts two values.
    fn parts(self, [open, close]: [char; 2]) -> Option<Vec<Self>> {
        let mut rest = self.0.strip_prefix(open)?.strip_suffix(close)?;
        let mut parts = Vec::new();
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_ascii() && is_separator(c as u8));
            if rest.is_empty() {
                return Some(parts);
            }
            let (part, after) = rest.split_at(Scanner::value_length(rest)?);
            // pandas writes the lists inside a dict as `array([1, 2], dtype=object)`.
            let listed = part.strip_prefix("array(").filter(|inside| inside.starts_with('['));
            let listed = listed.and_then(|inside| inside.get(..Scanner::value_length(inside)?));
            parts.push(Self(listed.unwrap_or(part)));
            rest = after;
        }
    }
}

/// The text of each item, if `cell` is a list.
pub fn list_items(cell: &str) -> Option<Vec<Cow<'_, str>>> {
    Some(Literal::new(cell).items()?.into_iter().map(Literal::text).collect())
}

/// Half a surrogate pair becomes U+FFFD, and an unknown escape stays as it is.
fn unescaped(mut rest: &str) -> Cow<'_, str> {
    let next_escape = |text: &str| memchr::memchr(b'\\', text.as_bytes());
    if next_escape(rest).is_none() {
        return rest.into();
    }
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = next_escape(rest) {
        let (character, length) = escape(&rest[at..]).unwrap_or(('\\', 1));
        text.push_str(&rest[..at]);
        text.push(character);
        rest = &rest[at + length..];
    }
    (text + rest).into()
}

/// The character that the escape at the start of `text` stands for, and its length.
fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |digits: Range<usize>| {
        let digits = text.get(digits).filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, 16).ok()
    };
    let numbered = |end: usize| Some((char::from_u32(hex(2..end)?)?, end));
    Some(match *text.as_bytes().get(1)? {
        b'n' => ('\n', 2),
        b't' => ('\t', 2),
        b'r' => ('\r', 2),
        b'b' => ('\x08', 2),
        b'f' => ('\x0c', 2),
        same @ (b'\\' | b'/' | b'"' | b'\'') => (same.into(), 2),
        b'x' => numbered(4)?,
        b'U' => numbered(10)?,
        b'u' => {
            let first = hex(2..6)? as u16;
            let second =
                hex(8..12).filter(|_| text[6..].starts_with("\\u")).map(|unit| unit as u16);
            let decoded = char::decode_utf16([first].into_iter().chain(second)).next()?;
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            (character, 6 * character.len_utf16())
        }
        _ => return None,
    })
}

/// `json` with what `rewrite` gives for each `NaN`, `Infinity` and `-Infinity`, which Python writes
/// though JSON has no such values.
pub(crate) fn rewrite_non_finite(json: &str, rewrite: impl Fn(&str) -> String) -> Cow<'_, str> {
    static STRING_OR_WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"?|NaN|-?Infinity"#).expect("the pattern is valid")
    });
    if !json.contains(['N', 'I']) {
        return json.into();
    }
    STRING_OR_WORD.replace_all(json, |found: &Captures<'_>| match &found[0] {
        string if string.starts_with('"') => string.to_owned(),
        word => rewrite(word),
    })
}

/// `json` with U+FFFD for each half of a surrogate pair that stands alone.
pub(crate) fn without_half_pairs(mut json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    while let Some(at) = json.find('\\') {
        let (character, length) = escape(&json[at..]).unwrap_or(('\\', 1));
        let is_half = character == char::REPLACEMENT_CHARACTER;
        out += &json[..at];
        out += if is_half { "\u{fffd}" } else { &json[at..at + length] };
        json = &json[at + length..];
    }
    out + json
}
