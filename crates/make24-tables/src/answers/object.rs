//! A JSON object that holds a reply, or a part of one, under the keys of the common APIs.

use std::borrow::Cow;

use super::status::{FINISH_KEYS, Status, status_keys};
use crate::cells::literal::Literal;
use crate::hands::cards::{excerpt, plain};

const ROLE_KEYS: [&str; 2] = ["role", "from"];
/// The keys under which a message has its text, or the parts of its text.
const CONTENT_KEYS: [&str; 4] = ["content", "parts", "text", "value"];
/// The keys under which an API wraps a message, or several rival messages.
const ENVELOPE_KEYS: [&str; 10] = [
    "choices",
    "candidates",
    "message",
    "messages",
    "body",
    "response",
    "result",
    "output",
    "outputs",
    "content",
];
/// The keys under which an object with no role has a reply as text.
const TEXT_KEYS: [&str; 6] =
    ["text", "response", "completion", "reply", "generated_text", "output_text"];
const THINKING_KEYS: [&str; 4] = ["reasoning_content", "reasoning", "thinking", "reasoningContent"];
/// The keys that say what kind of part an object is.
const KIND_KEYS: [&str; 4] = ["type", "thought", "channel", "phase"];
/// Gemini leaves out the candidates of a response that has no text, but not these keys.
const RECEIPT_KEYS: [&str; 4] =
    ["promptFeedback", "prompt_feedback", "usageMetadata", "usage_metadata"];
/// How the keys of a model's own JSON answer end, once they are [`plain`].
const ANSWER_KEYS: [&str; 11] = [
    "answer",
    "expression",
    "equation",
    "formula",
    "solution",
    "output",
    "result",
    "steps",
    "答案",
    "表达式",
    "算式",
];

const ASSISTANT_ROLES: [&str; 4] = ["assistant", "gpt", "model", "ai"];
/// LangChain gives a message's role as its type.
const ROLE_TYPES: [&str; 4] = ["ai", "human", "system", "tool"];
const TEXT_TYPES: [&str; 3] = ["text", "output_text", "input_text"];
const THINKING_TYPES: [&str; 7] = [
    "thinking",
    "redacted_thinking",
    "reasoning",
    "reasoning_text",
    "reasoning_content",
    "summary_text",
    "think",
];

/// Every key that can lead to a reply, for a caller that has objects with attributes.
pub fn reply_keys() -> Vec<&'static str> {
    let keys =
        [&ROLE_KEYS[..], &CONTENT_KEYS, &ENVELOPE_KEYS, &TEXT_KEYS, &THINKING_KEYS, &KIND_KEYS];
    keys.concat().into_iter().chain(status_keys()).chain(["reason"]).collect()
}

/// Whether `text` starts as an object does, unlike the formula `{3+5}*3`.
pub(super) fn opens_object(text: &str) -> bool {
    text.trim_ascii_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_ascii_start().starts_with(['"', '\'']))
}

pub(super) struct Object<'a> {
    pub raw: &'a str,
    members: Vec<(Cow<'a, str>, Literal<'a>)>,
}

impl<'a> Object<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        Some(Self {
            raw: text,
            members: opens_object(text).then(|| Literal::new(text).members())??,
        })
    }

    /// A struct has every key of its column, so a null is as good as absent.
    pub fn get(&self, key: &str) -> Option<Literal<'a>> {
        self.members
            .iter()
            .find(|(name, value)| name == key && !is_missing(*value))
            .map(|member| member.1)
    }

    fn has(&self, key: &str) -> bool {
        self.members.iter().any(|(name, _)| name == key)
    }

    fn is(&self, key: &str, words: &[&str]) -> bool {
        self.get(key)
            .is_some_and(|value| words.iter().any(|word| value.text().eq_ignore_ascii_case(word)))
    }

    pub fn is_message(&self) -> bool {
        ROLE_KEYS.iter().any(|key| self.get(key).is_some()) || self.is("type", &ROLE_TYPES)
    }

    pub fn is_from_assistant(&self) -> bool {
        ROLE_KEYS.iter().chain(&["type"]).any(|key| self.is(key, &ASSISTANT_ROLES))
    }

    /// Whether the object is a block of thinking and nothing else.
    pub fn is_thinking(&self) -> bool {
        self.is("type", &THINKING_TYPES)
            || self.is("thought", &["true"])
            || self.is("channel", &["analysis", "commentary"])
            || self.is("phase", &["commentary"])
            || self.get("reasoningContent").is_some()
    }

    /// Whether the object has thinking apart from its text, even empty thinking, or is thinking.
    pub fn has_thinking(&self) -> bool {
        self.is_thinking() || THINKING_KEYS.iter().any(|key| self.get(key).is_some())
    }

    /// Whether the object is a message in the `output` of OpenAI's Responses API.
    pub fn is_output_item(&self) -> bool {
        let parts = self.content().and_then(Literal::items).unwrap_or_default();
        let is_output = |part: &Literal<'_>| {
            Object::of(&part.text()).is_some_and(|part| part.is("type", &["output_text"]))
        };
        self.is("type", &["message"]) && parts.iter().any(is_output)
    }

    /// Whether the object says why it ended, as a whole response does and a turn of a chat does not.
    pub fn states_its_end(&self) -> bool {
        FINISH_KEYS.iter().any(|key| self.has(key))
    }

    /// How the request went, as far as this object says.
    pub fn status(&self) -> Status {
        // A model's own answer may have a key `status` or `error` too.
        let has_status = self
            .members
            .iter()
            .any(|(name, _)| name == "type" || status_keys().any(|key| key == name));
        match has_status && (self.wrapped().is_some() || !self.has_key_of_answer()) {
            true => Status::of(|key| self.get(key).map(Literal::text).unwrap_or_default()),
            false => Status::default(),
        }
    }

    fn has_key_of_answer(&self) -> bool {
        let is_own = |key: &str| !ENVELOPE_KEYS.contains(&key) && is_answer_key(key);
        self.members.iter().any(|(key, _)| is_own(key))
    }

    /// Whether the object is one of the parts that make up a message's content.
    pub fn is_part(&self) -> bool {
        self.is_thinking() || self.is("type", &TEXT_TYPES)
    }

    /// The text of a message or of a part, or the list of its parts.
    pub fn content(&self) -> Option<Literal<'a>> {
        CONTENT_KEYS.iter().find_map(|key| self.get(key))
    }

    /// Whether the object is a message that lacks only its role.
    pub fn is_bare_message(&self) -> bool {
        let is_wrapped = self.get("content").is_some_and(|content| opens_object(content.raw()));
        (self.has("content") && !is_wrapped)
            || self.has("parts")
            || (self.has("value") && self.members.len() == 1)
    }

    /// The object or the list of objects that it wraps.
    pub fn wrapped(&self) -> Option<Literal<'a>> {
        let mut values = ENVELOPE_KEYS.iter().filter_map(|key| self.get(key));
        values.find(|value| value.raw() == "[]" || holds_objects(*value))
    }

    /// The keys that hold a reply as text, with their values.
    pub fn texts(&self) -> Vec<(&'static str, Literal<'a>)> {
        let text =
            |key: &&'static str| Some((*key, self.get(key).filter(|value| value.is_string())?));
        TEXT_KEYS.iter().filter_map(text).collect()
    }

    /// The members in which a model gives its answer, such as `formula`.
    pub fn answers(&self) -> Vec<(&str, Literal<'a>)> {
        let named = |test: fn(&str, &str) -> bool| {
            let members = self.members.iter().map(|(key, value)| (key.as_ref(), *value));
            let is_answer = |key: &str| ANSWER_KEYS.iter().any(|name| test(&plain(key), name));
            members.filter(|(key, value)| is_answer(key) && !is_missing(*value)).collect::<Vec<_>>()
        };
        let exact = named(|key, name| key.strip_prefix("final").unwrap_or(key) == name);
        if exact.is_empty() { named(|key, name| key.ends_with(name)) } else { exact }
    }

    /// Whether the object is a reply with nothing in it.
    pub fn is_silent(&self) -> bool {
        let is_known = |key: &str| {
            TEXT_KEYS.contains(&key) || ENVELOPE_KEYS.contains(&key) || is_answer_key(key)
        };
        let is_empty_reply =
            |(key, value): &(Cow<'_, str>, Literal<'_>)| is_known(key) && is_missing(*value);
        let has_ended = self.states_its_end() || RECEIPT_KEYS.iter().any(|key| self.has(key));
        let only_thinks = self
            .members
            .iter()
            .all(|(key, value)| THINKING_KEYS.contains(&&**key) || is_missing(*value));
        only_thinks || has_ended || self.members.iter().any(is_empty_reply)
    }

    /// The object's first keys, quoted, for a message.
    pub fn keys(&self) -> String {
        const SHOWN: usize = 6;
        let present = self.members.iter().filter(|(_, value)| !is_missing(*value));
        present.take(SHOWN).map(|(key, _)| excerpt(key)).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn is_missing(value: Literal<'_>) -> bool {
    matches!(value.raw(), "null" | "None" | "NaN" | "nan" | "{}")
}

/// Whether `value` is an object, or a list that starts with one.
pub(crate) fn holds_objects(value: Literal<'_>) -> bool {
    opens_object(value.raw().trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace()))
}

fn is_answer_key(key: &str) -> bool {
    let key = plain(key);
    ANSWER_KEYS.iter().any(|name| key.ends_with(name))
}
