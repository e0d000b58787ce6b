//! What an API says of a request beside its reply: that it failed, or that the reply was cut off.
//! The keys and words are those of the OpenAI, Anthropic, Gemini, Bedrock and Ollama APIs, and of
//! Inspect's logs.

use std::borrow::Cow;

use super::Answer;
use super::object::Object;
use crate::AnswerError;

/// The keys that say why a reply ended.
pub(super) const FINISH_KEYS: [&str; 5] =
    ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"];
/// The other keys that say how a request went.
const OUTCOME_KEYS: [&str; 4] = ["error", "status", "status_code", "incomplete_details"];
const CUT_OFF: [&str; 8] = [
    "length",
    "max_tokens",
    "model_length",
    "model_context_window_exceeded",
    "content_filter",
    "refusal",
    "safety",
    "recitation",
];
/// The `status` or the `type` of a request that has no reply.
const FAILED: [&str; 8] =
    ["failed", "error", "errored", "expired", "canceled", "cancelled", "queued", "in_progress"];
/// The lowest HTTP status of a failure.
const FIRST_FAILING_CODE: u16 = 400;
/// An API's message is cut at this many characters.
const MAX_MESSAGE: usize = 300;

pub(crate) fn status_keys() -> impl Iterator<Item = &'static str> {
    FINISH_KEYS.into_iter().chain(OUTCOME_KEYS)
}

/// How one request went.
#[derive(Default)]
pub(crate) struct Status {
    /// The API's message, or else its word for the failure.
    failure: Option<String>,
    /// The failure is in an API's own form, so whatever text came with it is no reply.
    pub is_certain: bool,
    is_cut_off: bool,
}

impl Status {
    /// `get` gives the text under a key, which is empty where there is none.
    pub fn of<'t>(mut get: impl FnMut(&str) -> Cow<'t, str>) -> Self {
        let is_among =
            |text: &str, words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        let finish = FINISH_KEYS
            .iter()
            .map(|key| get(key))
            .find(|word| !word.is_empty())
            .unwrap_or_default();
        let [error, status, kind, code] = ["error", "status", "type", "status_code"].map(&mut get);
        let is_set = |text: &str| {
            !is_among(text.trim(), &["", "{}", "[]", "false", "0", "none", "null", "nan"])
        };
        let has_error = is_set(&error);
        let failure = if has_error {
            Some(message_in(&error).unwrap_or_else(|| error.to_string()))
        } else if let Ok(code @ FIRST_FAILING_CODE..) = code.parse() {
            Some(message_in(&get("body")).unwrap_or_else(|| format!("HTTP status {code}")))
        } else {
            // Vertex AI has the error in `status`, behind a label.
            let in_status = status.find('{').and_then(|start| message_in(&status[start..]));
            let word = [&status, &kind, &finish].into_iter().find(|word| is_among(word, &FAILED));
            in_status.or(word.map(ToString::to_string))
        };
        Self {
            failure,
            is_certain: (has_error && Object::of(&error).is_some()) || finish == "error",
            is_cut_off: is_among(&finish, &CUT_OFF) || is_set(&get("incomplete_details")),
        }
    }

    /// The failure, if there was one and it explains `answers`, which is `None` where no reply could
    /// be read.
    pub fn failure(&self, answers: Option<&[Answer<'_>]>) -> Option<AnswerError> {
        let is_empty =
            |answer: &Answer<'_>| answer.text.trim().is_empty() && answer.fault.is_none();
        let has_no_reply = answers.is_none_or(|answers| answers.iter().all(is_empty));
        let message = self.failure.as_ref().filter(|_| has_no_reply || self.is_certain)?;
        Some(AnswerError::RequestFailed(message.trim().chars().take(MAX_MESSAGE).collect()))
    }

    pub fn mark(&self, answers: &mut [Answer<'_>]) {
        answers.iter_mut().for_each(|answer| answer.is_cut_off |= self.is_cut_off);
    }
}

/// The message of an error that is an object. Some APIs wrap one error in another.
fn message_in(error: &str) -> Option<String> {
    const MAX_WRAPPINGS: usize = 3;
    let mut error = error.to_owned();
    for _ in 0..MAX_WRAPPINGS {
        let object = Object::of(&error)?;
        if let Some(message) = ["message", "errorMessage"].iter().find_map(|key| object.get(key)) {
            return Some(message.text().into_owned());
        }
        error = object.get("error")?.raw().to_owned();
    }
    None
}
