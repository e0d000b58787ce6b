//! Finds where a value ends, in JSON or in a literal as Python prints it. A JSON library would stop
//! at the first `NaN` or single quote.

/// Follows the quotes and brackets of one value, whose bytes may come in pieces.
#[derive(Default)]
pub(crate) struct Scanner {
    depth: usize,
    /// The quote that opened the string in which the scanner stands.
    quote: Option<u8>,
    /// The next byte follows a backslash.
    is_escaped: bool,
}

pub(super) fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b',' || byte == b':'
}

impl Scanner {
    /// The position of the first byte that is past the value, if that is among `bytes`.
    pub fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            match (self.quote, byte) {
                _ if self.is_escaped => self.is_escaped = false,
                (Some(quote), _) => {
                    at += memchr::memchr2(quote, b'\\', &bytes[at..])?;
                    self.is_escaped = bytes[at] != quote;
                    self.quote = self.is_escaped.then_some(quote);
                }
                (None, b'"' | b'\'') => self.quote = Some(byte),
                (None, b'[' | b'{' | b'(') => self.depth += 1,
                (None, b']' | b'}' | b')') if self.depth == 0 => return Some(at),
                (None, b']' | b'}' | b')') => self.depth -= 1,
                (None, _) if self.depth == 0 && is_separator(byte) => return Some(at),
                (None, _) => {}
            }
            at += 1;
        }
        None
    }

    /// The length of the value at the start of `text`, unless a quote or a bracket is unmatched.
    pub fn value_length(text: &str) -> Option<usize> {
        let mut scanner = Self::default();
        match scanner.end_in(text.as_bytes()) {
            Some(end) => is_separator(text.as_bytes()[end]).then_some(end),
            None => (scanner.depth == 0 && scanner.quote.is_none()).then_some(text.len()),
        }
    }
}
