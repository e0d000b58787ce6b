//! One row of text as it is read, in memory that does not grow past a limit.

use std::borrow::Cow;

/// How many bytes are kept of each end of a row that is too long for the memory.
const KEPT_OF_EACH_END: usize = 16_000;
const ELLIPSIS: &str = " … ";

/// The bytes of one row. A row that is too long keeps only its two ends.
pub(super) struct RowBytes {
    kept: Vec<u8>,
    pub length: usize,
    longest: usize,
}

impl RowBytes {
    pub fn new(longest: usize) -> Self {
        Self { kept: Vec::new(), length: 0, longest }
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        self.length += bytes.len();
        self.kept.extend_from_slice(bytes);
        if self.length > self.longest {
            leave_out_middle(&mut self.kept);
        }
    }

    pub fn clear(&mut self) {
        self.kept.clear();
        self.length = 0;
    }

    pub fn bytes(&self) -> &[u8] {
        &self.kept
    }

    pub fn text(&self) -> Cow<'_, str> {
        // The lossy conversion is several times slower at finding that nothing is wrong.
        str::from_utf8(&self.kept).map_or_else(|_| String::from_utf8_lossy(&self.kept), Cow::from)
    }

    pub fn is_blank(&self) -> bool {
        !self.kept.starts_with(b"{") && is_blank(&self.text())
    }
}

/// Shortens a long row, and says by how much. Neither cut is inside an escape. So if one long string
/// was all its middle, a row of JSON is still JSON, and has its other cells.
pub(super) fn leave_out_middle(row: &mut Vec<u8>) -> usize {
    let before = row.len();
    if before > 2 * KEPT_OF_EACH_END + ELLIPSIS.len() {
        let may_be_escape = |byte: &u8| b"\\u".contains(byte) || byte.is_ascii_hexdigit();
        let head = row[..KEPT_OF_EACH_END].iter().rposition(|byte| !may_be_escape(byte));
        let tail = &row[before - KEPT_OF_EACH_END..];
        let skipped = tail.iter().position(|&byte| byte != b'\\').map_or(0, |at| at + 1);
        row.splice(head.map_or(0, |at| at + 1)..before - tail.len() + skipped, ELLIPSIS.bytes());
    }
    before - row.len()
}

/// Whether a line holds nothing: spaces, an old end-of-file mark, or a fence around pasted text.
pub(super) fn is_blank(line: &str) -> bool {
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\x1A');
    line.is_empty()
        || line
            .strip_prefix("```")
            .is_some_and(|language| language.chars().all(char::is_alphabetic))
}
