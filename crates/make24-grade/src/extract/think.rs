//! Leaves out what a model wrote between `<think>` and `</think>`.

use std::borrow::Cow;

use memchr::memchr_iter;

use super::exact::is_tag_at;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

/// A reply without its thinking.
pub(super) struct Visible<'t> {
    pub text: Cow<'t, str>,
    /// Where the text after the last `</think>` starts.
    pub after_thinking: Option<usize>,
    /// The reply ends inside `<think>`.
    pub is_cut_short: bool,
}

/// Puts `filler` in place of each block of thinking.
pub(super) fn visible<'t>(reply: &'t str, filler: &str) -> Visible<'t> {
    let mut text = String::new();
    let mut after_thinking = None;
    // Where the text that is not yet copied starts, or `None` inside a block.
    let mut outside = Some(0);
    for at in memchr_iter(b'<', reply.as_bytes()) {
        if is_tag_at(reply, at, OPEN) {
            text += outside.take().map_or("", |start| &reply[start..at]);
        } else if is_tag_at(reply, at, CLOSE) {
            // A first block that nothing opens was opened by the prompt. A later tag is a stray.
            if let (Some(start), Some(_)) = (outside, after_thinking) {
                text += &reply[start..at];
                text.push('\n');
            } else {
                text += filler;
                after_thinking = Some(text.len());
            }
            outside = Some(at + CLOSE.len());
        }
    }
    let text = match outside {
        Some(0) => Cow::Borrowed(reply),
        Some(start) => Cow::Owned(text + &reply[start..]),
        None => Cow::Owned(text),
    };
    Visible { text, after_thinking, is_cut_short: outside.is_none() }
}
