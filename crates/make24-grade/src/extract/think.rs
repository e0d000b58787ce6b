//! Leaves out a model's thinking.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::{RawReply, pattern};

/// A tag around a block of thinking, in any case and with any spacing.
static TAG: LazyLock<Regex> = pattern!(
    r"^(?i-u:<\s*/?\s*(?:think|thinking|thought|seed:think)(?:\s+[a-z-]+=[\x20-;=?-~]{1,100})?\s*>",
    r"|\[\s*/?\s*think\s*\]|<\|(?:begin|end)_of_thought\|>|<\|channel>\s*thought|<channel\|>)",
);

/// OpenAI's harmony format starts each message with its channel. Only `final` is for the user.
const CHANNEL: &str = "<|channel|>";
const FINAL_CHANNEL: &str = "<|channel|>final";
const MESSAGE: &str = "<|message|>";
/// What is left of the start of the final message once a tokenizer has dropped its special tokens.
const BARE_FINAL_CHANNEL: &str = "assistantfinal";

struct Tag {
    place: Range<usize>,
    /// A block is closed only by a tag of the name that opened it.
    name: &'static str,
    closes: bool,
}

fn tags(text: &str) -> impl Iterator<Item = Tag> {
    /// Each name comes before those that are a part of it.
    const NAMES: [&str; 7] =
        ["seed", "channel", "_of_thought", "thought", "thinking", "[", "think"];
    memchr::memchr2_iter(b'<', b'[', text.as_bytes()).filter_map(|start| {
        let tag = TAG.find(&text[start..])?.as_str().to_ascii_lowercase();
        let head = tag.split('=').next().unwrap_or_default();
        Some(Tag {
            place: start..start + tag.len(),
            name: NAMES.into_iter().find(|name| head.contains(name)).unwrap_or_default(),
            closes: head.contains('/') || head.contains("|end") || head == "<channel|>",
        })
    })
}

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
    tags(prompt).last().is_some_and(|tag| !tag.closes && tag.place.end == prompt.len())
        || prompt.ends_with("<|channel|>analysis<|message|>")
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

fn outside_tags(
    RawReply { text: reply, starts_in_thinking, .. }: RawReply<'_>,
    markup: Markup,
) -> Visible<'_> {
    let mut visible = Visible::default();
    let mut text = String::new();
    // The text from this offset on is not yet copied or dropped.
    let mut start = 0;
    // The outermost tag that is open, and how many of its name are.
    let mut open: Option<(Tag, usize)> = None;
    // The prompt may have opened a block, unless the reply starts by opening its own.
    let mut may_be_opened = true;
    for tag in tags(reply) {
        let opener = match open.take() {
            None if !tag.closes => {
                may_be_opened &= start > 0 || !reply[..tag.place.start].trim().is_empty();
                text += &reply[start..tag.place.start];
                open = Some((tag, 1));
                continue;
            }
            Some((outer, depth)) if tag.name != outer.name || !tag.closes || depth > 1 => {
                let change = if tag.closes { -1 } else { 1 } * isize::from(tag.name == outer.name);
                open = Some((outer, depth.saturating_add_signed(change)));
                continue;
            }
            Some((outer, _)) => &reply[outer.place],
            None if may_be_opened => {
                may_be_opened = false;
                text.clear();
                "<think>"
            }
            // Nothing is open, so the tag is a stray.
            None => {
                text.extend([&reply[start..tag.place.start], "\n"]);
                start = tag.place.end;
                continue;
            }
        };
        start = tag.place.end;
        text.extend(if markup == Markup::Kept { [opener, &reply[tag.place]] } else { ["\n", ""] });
        visible.after_thinking = Some(text.len());
    }
    if starts_in_thinking && may_be_opened {
        return Visible { is_cut_short: true, ..Visible::default() };
    }
    visible.is_cut_short = open.is_some();
    visible.text = match open {
        Some(_) => text.into(),
        None if start == 0 => reply.into(),
        None => (text + &reply[start..]).into(),
    };
    visible
}
