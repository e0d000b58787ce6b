//! Looks inside a cell that holds JSON, or a list or a dict as Python prints it.
//!
//! `serde_json` does the parsing. What it would refuse, such as single quotes, `None` and `NaN`, is
//! first masked by JSON of the same length, so that each part is still a slice of the user's text.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex, bytes};
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// pandas writes the lists inside a dict as `array([1, 2], dtype=object)`.
const ARRAY_CALL: &str = "array(";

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
        let raw = self.0;
        if matches!(raw, "null" | "None") {
            return "".into();
        }
        if !(self.is_string() && raw.len() > 1 && raw.ends_with(&raw[..1])) {
            return raw.into();
        }
        let inside = &raw[1..raw.len() - 1];
        if memchr::memchr(b'\\', inside.as_bytes()).is_none() {
            return inside.into();
        }
        let in_json = || serde_json::from_str(&format!("\"{}\"", with_json_escapes(inside, true)));
        serde_json::from_str(raw).or_else(|_| in_json()).map_or(inside.into(), Cow::Owned)
    }

    /// `None` unless it is a list or a tuple.
    pub fn items(self) -> Option<Vec<Self>> {
        self.0.starts_with(['[', '(']).then(|| self.parts())?
    }

    /// `None` unless it is an object.
    pub fn members(self) -> Option<Vec<(Cow<'a, str>, Self)>> {
        let parts = self.0.starts_with('{').then(|| self.parts())??;
        Some(parts.chunks(2).map(|pair| (pair[0].text(), pair[1])).collect())
    }

    /// The members of an object that is strictly JSON.
    pub fn json_members(self) -> serde_json::Result<Vec<(Cow<'a, str>, Self)>> {
        let parts = parts_of(self.0)?;
        Ok(parts.chunks(2).map(|pair| (Self(pair[0]).text(), Self(pair[1]))).collect())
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

    /// The items of a list, or each key and value of an object in turn.
    fn parts(self) -> Option<Vec<Self>> {
        if !self.0.ends_with([']', ')', '}']) {
            return None;
        }
        if let Ok(parts) = parts_of(self.0) {
            return Some(parts.into_iter().map(Self).collect());
        }
        let mask = String::from_utf8(masked(self.0.as_bytes())).ok()?;
        let unmasked = |part: &str| {
            let start = part.as_ptr().addr() - mask.as_ptr().addr();
            let part = &self.0[start..start + part.len()];
            let listed =
                part.strip_prefix(ARRAY_CALL).and_then(|_| Self(part).parts()?.first().copied());
            listed.unwrap_or(Self(part))
        };
        Some(parts_of(&mask).ok()?.into_iter().map(unmasked).collect())
    }
}

/// The text of each item, if `cell` is a list.
pub fn list_items(cell: &str) -> Option<Vec<Cow<'_, str>>> {
    Some(Literal::new(cell).items()?.into_iter().map(Literal::text).collect())
}

/// The items of a JSON array, or each key and value of a JSON object in turn.
fn parts_of(json: &str) -> serde_json::Result<Vec<&str>> {
    struct Parts;

    impl<'de> Visitor<'de> for Parts {
        type Value = Vec<&'de str>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an array or an object")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Self::Value, A::Error> {
            let items = std::iter::from_fn(|| array.next_element::<&RawValue>().transpose());
            items.map(|item| item.map(RawValue::get)).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
            let mut parts = Vec::with_capacity(16);
            while let Some((key, value)) = object.next_entry::<&RawValue, &RawValue>()? {
                parts.extend([key.get(), value.get()]);
            }
            Ok(parts)
        }
    }

    let mut reader = serde_json::Deserializer::from_str(json);
    let parts = reader.deserialize_any(Parts)?;
    reader.end().map(|()| parts)
}

/// JSON that has the length and the shape of a Python literal, with blank strings, and a number for
/// each bare word. The literal may be cut short.
fn masked(literal: &[u8]) -> Vec<u8> {
    static TOKEN: LazyLock<bytes::Regex> = LazyLock::new(|| {
        let strings = r#""(?:[^"\\]|\\.?)*"?|'(?:[^'\\]|\\.?)*'?"#;
        let pattern = format!(r#"(?s-u){strings}|array\(|[^\s,:()\[\]{{}}"']+|\S"#);
        bytes::Regex::new(&pattern).expect("the pattern is valid")
    });
    let mut mask = vec![b' '; literal.len()];
    // Where the last token ended, and its last byte in the mask.
    let (mut end, mut last) = (0, b'[');
    for token in TOKEN.find_iter(literal) {
        let (first, length) = (token.as_bytes()[0], token.len());
        // NumPy prints a list with no commas, and Python a tuple of one with a comma at its end.
        match (last, first) {
            (b',', b')' | b']' | b'}') => mask[end - 1] = b' ',
            (b',' | b':' | b'[' | b'{', _) | (_, b',' | b':' | b')' | b']' | b'}') => {}
            _ if end < token.start() => mask[end] = b',',
            _ => {}
        }
        let place = &mut mask[token.range()];
        match first {
            b'"' | b'\'' => {
                let is_closed = token.end() < literal.len();
                (place[length - 1], place[0]) = (if is_closed { b'"' } else { b' ' }, b'"');
            }
            _ if first == b'(' || token.as_bytes() == ARRAY_CALL.as_bytes() => place[0] = b'[',
            b')' => place[0] = b']',
            b',' | b':' | b'[' | b']' | b'{' | b'}' => place[0] = first,
            _ => place.fill(b'1'),
        }
        (end, last) = (token.end(), place[0]);
    }
    mask
}

/// The length of the value that `bytes` start with, or `None` if they may end inside it.
pub(crate) fn value_length(bytes: &[u8]) -> serde_json::Result<Option<usize>> {
    let first_in = |json: &[u8]| {
        let mut values = serde_json::Deserializer::from_slice(json).into_iter::<IgnoredAny>();
        match values.next().transpose() {
            Err(error) if !error.is_eof() => Err(error),
            Ok(Some(_)) if values.byte_offset() < json.len() => Ok(Some(values.byte_offset())),
            _ => Ok(None),
        }
    };
    first_in(bytes).or_else(|_| first_in(&masked(bytes)))
}

/// `text` with U+FFFD for each half of a surrogate pair that stands alone. If it `is_python`, it is
/// the inside of a string, whose other escapes and special characters become those of JSON too.
pub(crate) fn with_json_escapes(text: &str, is_python: bool) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"u[dD][89abAB]\p{AHex}{2}\\u[dD][c-fC-F]\p{AHex}{2}";
        let numbered = r"u\p{AHex}{4}|x\p{AHex}{2}|U\p{AHex}{8}";
        let pattern = format!(r#"(?s)\\(?:{pair}|(?<code>{numbered})|.?)|["\x00-\x1f]"#);
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let escaped = |text: &str| {
        let json = serde_json::Value::from(text).to_string();
        json[1..json.len() - 1].to_owned()
    };
    ESCAPE.replace_all(text, |found: &Captures<'_>| {
        match (found.name("code"), found[0].as_bytes()) {
            (Some(code), _) => {
                let character =
                    u32::from_str_radix(&code.as_str()[1..], 16).ok().and_then(char::from_u32);
                escaped(&character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string())
            }
            (_, [b'\\', b'\'']) => "'".into(),
            (
                _,
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't']
                | [b'\\', b'u', _, ..],
            ) => found[0].into(),
            _ if is_python => escaped(&found[0]),
            _ => found[0].into(),
        }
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

#[test]
fn python_literals_are_taken_apart_as_json_is() {
    let items = |cell| list_items(cell).map(|items| items.join("|"));
    assert_eq!(
        items(r#"['it\'s "a"', None, (1,), NaN, 'é\x41\U0001F600\d\ud83d']"#).unwrap(),
        "it's \"a\"||(1,)|NaN|éA😀\\d\u{fffd}"
    );
    assert_eq!(items("['a' 'b'\n 3 [4 5]]").unwrap(), "a|b|3|[4 5]");
    assert_eq!(
        Literal::new("{'n': array([3, 8], dtype=object), 't': 1}").get("n").unwrap().raw(),
        "[3, 8]"
    );
    assert_eq!(items(r#"["\ud83d\ude00\n", "\ud83d"]"#).unwrap(), "😀\n|\u{fffd}");
    for formula in ["[1+2]*[3+5]", "(1+2)*(3+5)", "['open]"] {
        assert_eq!(items(formula), None);
    }
}
