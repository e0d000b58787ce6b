//! Leaves out a model's thinking, and the tokens that close its turn.

use std::borrow::Cow;

use memchr::memchr2_iter;

use super::markers::is_tag_at;
use crate::RawReply;

/// The tags around a block of thinking.
struct Tags {
    open: &'static str,
    close: &'static str,
}

const TAGS: [Tags; 5] = [
    Tags { open: "<think>", close: "</think>" },
    Tags { open: "<thinking>", close: "</thinking>" },
    Tags { open: "[THINK]", close: "[/THINK]" },
    Tags { open: "<seed:think>", close: "</seed:think>" },
    Tags { open: "<|begin_of_thought|>", close: "<|end_of_thought|>" },
];

/// OpenAI's harmony format starts each message with its channel. Only `final` is for the user.
const CHANNEL: &str = "<|channel|>";
const FINAL_CHANNEL: &str = "<|channel|>final";
const MESSAGE: &str = "<|message|>";
/// What is left of the start of the final message once a tokenizer has dropped its special tokens.
const BARE_FINAL_CHANNEL: &str = "assistantfinal";

/// The tokens that end a turn and are not of the form `<|name|>`.
const CLOSING_TOKENS: [&str; 7] =
    ["</s>", "<eos>", "<pad>", "<end_of_turn>", "<seed:eos>", "[EOS]", "[PAD]"];

/// Whether the tags around the thinking stay in the visible text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Markup {
    /// A user's pattern may well start from one of them.
    Kept,
    Dropped,
}

/// A reply without its thinking.
#[derive(Default)]
pub(super) struct Visible<'t> {
    pub text: Cow<'t, str>,
    /// Where the text after the last block of thinking starts.
    pub after_thinking: Option<usize>,
    /// The reply ends inside its thinking.
    pub is_cut_short: bool,
}

/// Whether a reply to `prompt` starts inside its thinking, because the prompt ends in an open tag.
pub fn opens_thinking(prompt: &str) -> bool {
    let prompt = prompt.trim_end();
    let ends_in = |tag: &str| {
        prompt.len().checked_sub(tag.len()).is_some_and(|at| is_tag_at(prompt, at, tag))
    };
    TAGS.iter().any(|tags| ends_in(tags.open)) || ends_in("<|channel|>analysis<|message|>")
}

pub(super) fn visible(reply: RawReply<'_>, markup: Markup) -> Visible<'_> {
    match final_message(reply.text, markup) {
        Some(message) => {
            let visible = outside_tags(message.into(), markup);
            Visible { after_thinking: visible.after_thinking.or(Some(0)), ..visible }
        }
        None if has_channels(reply.text) => Visible { is_cut_short: true, ..Visible::default() },
        None => outside_tags(reply, markup),
    }
}

fn has_channels(reply: &str) -> bool {
    // With the special tokens dropped, the channel's name runs into the first word.
    let bare = reply.strip_prefix("analysis");
    bare.is_some_and(|thinking| thinking.starts_with(char::is_alphanumeric))
        || reply.contains(CHANNEL)
}

/// The last message of harmony's final channel.
fn final_message(reply: &str, markup: Markup) -> Option<&str> {
    let last = |header: &str| {
        // Few replies have one, and `contains` is far quicker than `rfind` to say so.
        let start = reply.contains(header).then(|| reply.rfind(header))??;
        Some((start, start + header.len()))
    };
    let (start, name_end) = last(FINAL_CHANNEL).or_else(|| last(BARE_FINAL_CHANNEL))?;
    let rest = &reply[name_end..];
    let next = ["<|start|>", CHANNEL].iter().filter_map(|token| rest.find(token)).min();
    let message = &rest[..next.unwrap_or(rest.len())];
    Some(match markup {
        Markup::Kept => &reply[start..name_end + message.len()],
        Markup::Dropped => message.split_once(MESSAGE).map_or(message, |(_, text)| text),
    })
}

/// Where a scan of a reply stands.
#[derive(Clone, Copy)]
enum Position {
    /// The text from this offset on is visible, and not yet copied.
    Outside(usize),
    /// In a block that only this tag closes.
    Inside(&'static str),
    /// In a block that the prompt opened, which any closing tag ends.
    InsideFromPrompt,
}

fn outside_tags(
    RawReply { text: reply, starts_in_thinking }: RawReply<'_>,
    markup: Markup,
) -> Visible<'_> {
    let mut text = String::new();
    let mut after_thinking = None;
    let mut position =
        if starts_in_thinking { Position::InsideFromPrompt } else { Position::Outside(0) };
    for at in memchr2_iter(b'<', b'[', reply.as_bytes()) {
        let opened = TAGS.iter().find(|tags| is_tag_at(reply, at, tags.open));
        if let (Some(tags), Position::Outside(start)) = (opened, position) {
            text += &reply[start..at];
            position = Position::Inside(tags.close);
        }
        let Some(tags) = TAGS.iter().find(|tags| is_tag_at(reply, at, tags.close)) else {
            continue;
        };
        match position {
            Position::Inside(close) if close != tags.close => continue,
            // A first block that nothing opens was opened by the prompt. A later tag is a stray.
            Position::Outside(start) if after_thinking.is_some() => {
                text.extend([&reply[start..at], "\n"])
            }
            _ => {
                text.extend(if markup == Markup::Kept {
                    [tags.open, tags.close]
                } else {
                    ["\n", ""]
                });
                after_thinking = Some(text.len());
            }
        }
        position = Position::Outside(at + tags.close.len());
    }
    let text = match position {
        Position::Outside(0) => Cow::Borrowed(reply),
        Position::Outside(start) => Cow::Owned(text + &reply[start..]),
        _ => Cow::Owned(text),
    };
    Visible { text, after_thinking, is_cut_short: !matches!(position, Position::Outside(_)) }
}

/// `text` without the tokens at its end that close or pad a turn, such as `<|im_end|>`.
pub(super) fn without_closing_tokens(mut text: &str) -> &str {
    const BARS: [char; 2] = ['|', '｜'];
    loop {
        let trimmed = text.trim_end();
        let barred = || {
            let (before, name) =
                trimmed.strip_suffix('>')?.strip_suffix(BARS)?.rsplit_once(BARS)?;
            before.strip_suffix('<').filter(|_| !name.contains(char::is_whitespace))
        };
        match CLOSING_TOKENS.iter().find_map(|token| trimmed.strip_suffix(token)).or_else(barred) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}
