//! The text of an answer, however a cell holds it.

use std::borrow::Cow;

use crate::literal::Literal;

const ROLE_KEYS: [&str; 2] = ["role", "from"];
const CONTENT_KEYS: [&str; 3] = ["content", "value", "text"];
const ASSISTANT_ROLES: [&str; 4] = ["assistant", "gpt", "model", "ai"];

/// Of chat messages it is the last assistant message, and of a list of steps, the steps on lines.
pub(crate) fn answer_text(cell: Cow<'_, str>) -> Cow<'_, str> {
    if !cell.trim_start().starts_with(['[', '{']) {
        return cell;
    }
    unwrapped(Literal::new(&cell)).map_or(cell, Cow::Owned)
}

/// The answers of a cell that may hold a list of them.
pub(crate) fn each_answer(cell: Cow<'_, str>) -> Vec<Cow<'_, str>> {
    let is_answer = |item: &Literal<'_>| {
        let is_question = Message::of(*item).is_some_and(|message| !message.is_reply);
        let is_null = item.text().is_empty();
        !is_question
            && (item.is_string()
                || is_null
                || item.raw().starts_with('{')
                || unwrapped(*item).is_some())
    };
    match Literal::new(&cell).items().filter(|items| items.iter().all(is_answer)) {
        Some(items) => {
            items.iter().map(|item| answer_text(item.text()).into_owned().into()).collect()
        }
        None => vec![answer_text(cell)],
    }
}

/// `None` for what is neither messages nor steps, such as `[1+2]*8`.
fn unwrapped(cell: Literal<'_>) -> Option<String> {
    let items = if cell.raw().starts_with('{') { vec![cell] } else { cell.items()? };
    if items.iter().all(|item| item.is_string()) {
        return Some(items.iter().map(|step| step.text()).collect::<Vec<_>>().join("\n"));
    }
    let messages = items.into_iter().map(Message::of).collect::<Option<Vec<_>>>()?;
    Some(messages.iter().rfind(|message| message.is_reply).map_or(String::new(), Message::text))
}

struct Message<'a> {
    content: Option<Literal<'a>>,
    is_reply: bool,
}

impl<'a> Message<'a> {
    fn of(value: Literal<'a>) -> Option<Self> {
        let members = value.members()?;
        let first_of = |keys: &[&str]| {
            let member = |key: &&str| members.iter().find(|(name, _)| name == key);
            keys.iter().find_map(member).map(|(_, value)| *value)
        };
        let role = first_of(&ROLE_KEYS).map(|role| role.text().to_ascii_lowercase());
        // With no role, `{"formula": "4*6", "value": 24}` is an answer in JSON, not a message.
        let is_bare = members.len() == 1 || first_of(&["content"]).is_some();
        let content = first_of(&CONTENT_KEYS);
        if role.is_none() && !(is_bare && content.is_some()) {
            return None;
        }
        Some(Self { content, is_reply: role.is_none_or(|role| ASSISTANT_ROLES.contains(&&*role)) })
    }

    /// The content may be a list of parts, of which only some are text.
    fn text(&self) -> String {
        let Some(content) = self.content else { return String::new() };
        let Some(parts) = content.items() else { return content.text().into_owned() };
        let text_of =
            |part: Literal<'a>| if part.is_string() { Some(part) } else { part.get("text") };
        parts.into_iter().filter_map(text_of).map(Literal::text).collect::<Vec<_>>().join("\n")
    }
}
