//! Takes the cards or the target out of a prompt, by a user's pattern.

use regex::Regex;

use super::RowError;
use crate::hands::cards::excerpt;
use crate::{CardError, HandStyle, parse_target};
use make24_core::Fraction;

/// The hand that `pattern` finds in `prompt`.
pub(super) fn hand_in(
    prompt: &str,
    pattern: &Regex,
    style: HandStyle,
) -> Result<Vec<Fraction>, RowError> {
    // A prompt lists cards as "3, 3, 8 and 8".
    let read = |cards: &str| style.typed_hand(&cards.replace(" and ", " ").replace('和', " "));
    only_match("--hand-pattern", prompt, pattern, read)
}

/// The target that `pattern` finds in `prompt`.
pub(super) fn target_in(prompt: &str, pattern: &Regex) -> Result<Fraction, RowError> {
    only_match("--target-pattern", prompt, pattern, parse_target)
}

/// What the groups of each match say, or all of a match that has none. Matches that `read` refuses
/// are passed over. The others must agree, since a prompt's examples may come first or last.
fn only_match<T: PartialEq>(
    option: &'static str,
    prompt: &str,
    pattern: &Regex,
    read: impl Fn(&str) -> Result<T, CardError>,
) -> Result<T, RowError> {
    let mut found: Option<(T, String)> = None;
    let mut refusal = None;
    for groups in pattern.captures_iter(prompt) {
        let parts: Vec<_> = groups.iter().skip(1).flatten().map(|group| group.as_str()).collect();
        let text = if parts.is_empty() { groups[0].to_owned() } else { parts.join(" ") };
        match (read(text.trim().trim_end_matches(['.', '。'])), &found) {
            (Ok(value), None) => found = Some((value, text)),
            (Ok(value), Some((first, first_text))) if value != *first => {
                return Err(RowError::SeveralMatches {
                    option,
                    first: excerpt(first_text),
                    second: excerpt(&text),
                });
            }
            (Ok(_), Some(_)) => {}
            (Err(cause), _) => refusal = refusal.or(Some(cause)),
        }
    }
    let no_match = || RowError::NoMatch { option, text: excerpt(prompt) };
    found.map(|(value, _)| value).ok_or_else(|| refusal.map_or_else(no_match, RowError::from))
}
