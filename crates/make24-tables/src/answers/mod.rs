//! The text of an answer or a prompt, however a cell holds it: as text, steps, a chat, or the
//! response of an API. The thinking that an API gives apart from the reply is left out.

mod object;
mod status;

use std::borrow::Cow;

pub(crate) use self::object::holds_objects;
pub use self::object::reply_keys;
use self::object::{Object, is_missing, opens_object};
pub(crate) use self::status::{Status, status_keys};
use crate::AnswerError;
use crate::cells::literal::Literal;
use crate::hands::cards::excerpt;
use crate::write::unguarded;

/// How many lists and objects may stand around a reply. It bounds the time and the stack.
const MAX_DEPTH: usize = 16;

/// The visible text of one reply.
#[derive(Debug, Default)]
pub struct Answer<'a> {
    /// The text may still have thinking between tags.
    pub text: Cow<'a, str>,
    /// Thinking was given apart from the text, which therefore does not start inside it.
    pub follows_thinking: bool,
    /// The API stopped the reply before its end, as it does at a limit of tokens.
    pub is_cut_off: bool,
    /// Why this one of several replies cannot be judged. It then has no text.
    pub fault: Option<AnswerError>,
}

impl<'a> From<Cow<'a, str>> for Answer<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self { text, ..Self::default() }
    }
}

type Result<T> = std::result::Result<T, AnswerError>;

#[derive(Clone, Copy, Debug, Default)]
pub struct AnswerReader {
    /// Each item of a list is an answer. Otherwise a list is the steps of one answer, or a chat.
    pub each: bool,
    /// The user's own pattern finds the answer, so an object that is no message is left to it.
    pub has_pattern: bool,
}

/// The items of a cell that is a list of texts or objects, unlike the formula `[1+2]*8`.
fn list_in(cell: &str) -> Option<Vec<Literal<'_>>> {
    let is_item = |item: &Literal<'_>| {
        let first = item.raw().trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace());
        is_missing(*item) || opens_object(first) || first.starts_with(['"', '\'', ']'])
    };
    let items = cell.trim_ascii_start().starts_with('[').then(|| Literal::new(cell).items())??;
    items.iter().all(is_item).then_some(items)
}

/// The text of each item. `datasets` stores an object in a list as JSON text, which this undoes.
fn texts<'a>(items: &[Literal<'a>]) -> Vec<Cow<'a, str>> {
    items.iter().map(|item| if is_missing(*item) { "".into() } else { item.text() }).collect()
}

fn objects<'t>(texts: &'t [Cow<'_, str>]) -> Option<Vec<Object<'t>>> {
    texts
        .iter()
        .map(|text| Object::of(text))
        .collect::<Option<Vec<_>>>()
        .filter(|all| !all.is_empty())
}

/// Whether these are several whole responses, though each may look like a message, as Anthropic's do.
fn are_responses(objects: &[Object<'_>]) -> bool {
    objects.len() > 1 && objects.iter().all(Object::states_its_end)
}

/// Whether a cell is a list that makes up one reply: a chat, or the parts of a message.
pub fn is_one_reply(cell: &str) -> bool {
    let texts = texts(&list_in(cell).unwrap_or_default());
    objects(&texts).is_some_and(|objects| match &objects[..] {
        [only] if only.is_bare_message() => true,
        all if are_responses(all) => false,
        all => all.iter().any(|object| object.is_message() || object.is_part()),
    })
}

/// The text of a prompt. Of a chat it is every message but the assistant's, or with `to_the_end`
/// the last message, whoever wrote it.
pub fn prompt_text(cell: Cow<'_, str>, to_the_end: bool) -> Cow<'_, str> {
    let texts = texts(&list_in(&cell).unwrap_or_default());
    let chat =
        objects(&texts).filter(|objects| objects.iter().all(Object::is_message)).map(|chat| {
            let is_read = |&(at, message): &(usize, &Object<'_>)| {
                if to_the_end { at + 1 == chat.len() } else { !message.is_from_assistant() }
            };
            let read = chat
                .iter()
                .enumerate()
                .filter(is_read)
                .map(|(_, message)| content_joined(message, "\n").text);
            read.collect::<Vec<_>>().join("\n")
        });
    drop(texts);
    chat.map_or(cell, Cow::Owned)
}

/// What the message of a reply says. Its parts join with nothing between them, as in the vendors' SDKs.
fn content_of(message: &Object<'_>) -> Answer<'static> {
    let mut answer = content_joined(message, "");
    message.status().mark(std::slice::from_mut(&mut answer));
    answer
}

/// What a message says. Its content may be a list of parts, of which only some are text.
fn content_joined(message: &Object<'_>, between: &str) -> Answer<'static> {
    let mut answer = match message.content().filter(|_| !message.is_thinking()) {
        None => Answer::default(),
        Some(content) if opens_object(content.raw()) => joined_parts(&texts(&[content]), between),
        Some(content) => match content.items() {
            Some(parts) => joined_parts(&texts(&parts), between),
            None => Cow::from(content.text().into_owned()).into(),
        },
    };
    answer.follows_thinking |= message.has_thinking();
    answer
}

fn joined_parts(parts: &[Cow<'_, str>], between: &str) -> Answer<'static> {
    let (mut lines, mut follows_thinking) = (Vec::new(), false);
    for part in parts {
        match Object::of(part) {
            Some(thinking) if thinking.is_thinking() => follows_thinking = true,
            Some(object) => {
                lines.extend(object.texts().first().map(|(_, text)| text.text().into_owned()))
            }
            None => lines.push(part.to_string()),
        }
    }
    Answer { text: lines.join(between).into(), follows_thinking, ..Answer::default() }
}

impl AnswerReader {
    /// The answers of a cell: exactly one, unless each item of a list is an answer.
    pub fn read(self, cell: Cow<'_, str>) -> Result<Vec<Answer<'_>>> {
        let Some(mut answers) = self.replies(&cell, self.each, 0)? else {
            return Ok(vec![match unguarded(&cell) {
                "{}" => Answer::default(),
                text if text.len() < cell.len() => Cow::from(text.to_owned()).into(),
                _ => cell.into(),
            }]);
        };
        match answers.len() {
            0 if !self.each => answers.push(Answer::default()),
            several @ 2.. if !self.each => return Err(AnswerError::Several(several)),
            _ => {}
        }
        let mut faults = answers.iter().map(|answer| answer.fault.as_ref());
        match faults.next().flatten() {
            Some(first) if faults.all(|fault| fault.is_some()) => Err(first.clone()),
            _ => Ok(answers),
        }
    }

    /// The rival replies in `text`, or `None` if it is neither a list nor an object.
    fn replies(
        self,
        text: &str,
        is_each: bool,
        depth: usize,
    ) -> Result<Option<Vec<Answer<'static>>>> {
        if depth > MAX_DEPTH {
            return Err(AnswerError::TooDeep(MAX_DEPTH));
        }
        if let Some(object) = Object::of(text) {
            let (status, answers) = (object.status(), self.in_object(&object, depth));
            // A failure that is reported further in has the more exact message.
            let is_explained = matches!(answers, Err(AnswerError::RequestFailed(_)));
            if let Some(failure) = status.failure(answers.as_deref().ok()).filter(|_| !is_explained)
            {
                return Err(failure);
            }
            let mut answers = answers?;
            status.mark(&mut answers);
            return Ok(Some(answers));
        }
        list_in(text).map(|items| self.in_list(&items, is_each, depth)).transpose()
    }

    fn in_list(
        self,
        items: &[Literal<'_>],
        is_each: bool,
        depth: usize,
    ) -> Result<Vec<Answer<'static>>> {
        let texts = texts(items);
        let objects = objects(&texts);
        let all = objects.as_deref().unwrap_or_default();
        let is_reply = |object: &Object<'_>| object.is_from_assistant() && !object.is_thinking();
        let is_rival =
            |object: &Object<'_>| is_reply(object) || !(object.is_message() || object.is_part());
        let are_rivals = are_responses(all)
            || (is_each && all.iter().all(is_rival) && !all.iter().any(Object::is_output_item));
        if all.iter().any(Object::is_message) && !are_rivals {
            let mut replies = all.iter().filter(|object| object.is_from_assistant());
            // The messages of one response make up one text, where a chat has a reply in each.
            let is_response =
                all.iter().all(|object| !object.is_message() || object.is_output_item());
            let mut answer = match is_response {
                true => {
                    Cow::from(String::from_iter(replies.map(|reply| content_of(reply).text))).into()
                }
                false => replies.next_back().map(content_of).unwrap_or_default(),
            };
            answer.follows_thinking |= all.iter().any(Object::is_thinking);
            return Ok(vec![answer]);
        }
        if all.iter().any(Object::is_part) {
            return Ok(vec![joined_parts(&texts, "")]);
        }
        let are_steps =
            objects.is_none() && items.iter().all(|item| item.is_string() || is_missing(*item));
        if are_steps && !is_each && items.len() > 1 {
            return Ok(vec![Cow::from(texts.join("\n")).into()]);
        }
        let mut answers = Vec::new();
        for text in &texts {
            match self.replies(text, false, depth + 1) {
                Ok(None) => answers.push(Cow::from(text.to_string()).into()),
                Ok(Some(inner)) if inner.is_empty() => answers.push(Answer::default()),
                Ok(Some(inner)) => answers.extend(inner),
                Err(fault) => answers.push(Answer { fault: Some(fault), ..Answer::default() }),
            }
        }
        Ok(answers)
    }

    fn in_object(self, object: &Object<'_>, depth: usize) -> Result<Vec<Answer<'static>>> {
        let inside = |value: Literal<'_>| {
            let replies =
                self.replies(value.raw(), false, depth + 1)?.filter(|all| !all.is_empty());
            Ok(replies.unwrap_or_else(|| vec![Answer::default()]))
        };
        let one = |text: String| {
            Ok(vec![Answer {
                text: text.into(),
                follows_thinking: object.has_thinking(),
                ..Answer::default()
            }])
        };
        if object.is_message() && !object.is_from_assistant() {
            return one(String::new());
        }
        if object.is_message() || object.is_part() {
            return Ok(vec![content_of(object)]);
        }
        if let Some(wrapped) = object.wrapped() {
            return inside(wrapped);
        }
        if object.is_bare_message() {
            return Ok(vec![content_of(object)]);
        }
        let (texts, answers) = (object.texts(), object.answers());
        let (nested, answers): (Vec<_>, Vec<_>) =
            answers.into_iter().partition(|(_, value)| holds_objects(*value));
        match (&texts[..], &answers[..], &nested[..]) {
            ([(_, text)], [], _) => one(text.text().into_owned()),
            ([], [], []) if object.status().failure(None).is_some() => one(String::new()),
            _ if self.has_pattern => one(object.raw.to_owned()),
            ([(first, _), (second, _), ..], ..) => {
                Err(AnswerError::TwoKeys(excerpt(first), excerpt(second)))
            }
            ([(first, _)], [(second, _), ..], _) => {
                Err(AnswerError::TwoKeys(excerpt(first), excerpt(second)))
            }
            // The keys are markers, which rank as they do in any reply.
            ([], [_, ..], _) => {
                let members =
                    answers.iter().map(|(key, value)| format!("\"{key}\": {}", value.raw()));
                one(format!("{{{}}}", members.collect::<Vec<_>>().join(", ")))
            }
            ([], [], [(_, value)]) => inside(*value),
            _ if object.is_silent() => one(String::new()),
            _ => Err(AnswerError::UnknownObject(object.keys())),
        }
    }
}
