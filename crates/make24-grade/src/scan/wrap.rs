//! Puts a formula that was broken over lines back on one.

use std::borrow::Cow;

/// The signs that also start the items of a list.
const BULLETS: [&str; 3] = ["-", "*", "+"];
const OTHER_SIGNS: [&str; 9] = ["/", "×", "÷", "−", "·", "^", r"\times", r"\cdot", r"\div"];

/// `text` with a space for each line break inside a formula, so that every offset stays.
pub(crate) fn unwrapped(text: &str) -> Cow<'_, str> {
    let mut joined = Cow::Borrowed(text);
    // The last line that is not blank, and where it ends.
    let (mut above, mut above_end) = ("", 0);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let line = text[start..end].trim_ascii();
        if !line.is_empty() {
            if is_left_open(above, line) || goes_on(above, line) {
                joined.to_mut().replace_range(above_end..start, &" ".repeat(start - above_end));
            }
            (above, above_end) = (line, end);
        }
        start = end + 1;
    }
    joined
}

fn signs() -> impl Iterator<Item = &'static str> {
    BULLETS.into_iter().chain(OTHER_SIGNS)
}

fn starts_with_operand(text: &str) -> bool {
    text.trim_ascii_start().starts_with(|c: char| c.is_numeric() || r"(\√π".contains(c))
}

fn ends_with_operand(text: &str) -> bool {
    text.trim_ascii_end().ends_with(|c: char| c.is_ascii_digit() || ")}".contains(c))
}

fn has_sign(text: &str) -> bool {
    signs().any(|sign| text.contains(sign))
}

/// Whether the line `above` ends in an operator or a bracket, for which `line` has the operand.
fn is_left_open(above: &str, line: &str) -> bool {
    if !starts_with_operand(line) {
        return false;
    }
    let is_italic = above.starts_with('*') && above.ends_with('*');
    let ends_in_sign = signs().filter_map(|sign| above.strip_suffix(sign)).any(ends_with_operand);
    (ends_in_sign && !is_italic) || (above.ends_with('(') && !above.ends_with(r"\("))
}

/// Whether `line` adds an operator and its operand, or a bracket, to a formula in the line `above`.
fn goes_on(above: &str, line: &str) -> bool {
    if !ends_with_operand(above) {
        return false;
    }
    let is_unclosed = || above.matches('(').count() > above.matches(')').count();
    let Some((sign, rest)) = signs().find_map(|sign| Some((sign, line.strip_prefix(sign)?))) else {
        return line.starts_with(')');
    };
    if !starts_with_operand(rest) || !has_sign(above) {
        return false;
    }
    if !BULLETS.contains(&sign) || is_unclosed() {
        return true;
    }
    let rest = rest.split_once("</").map_or(rest, |(inside_tag, _)| inside_tag);
    // An item of a list is a step or has words, where "- 5" can only go on from the line above.
    let (work, is_step) = rest.split_once('=').map_or((rest, false), |(work, _)| (work, true));
    let is_one_operand =
        !has_sign(work) && !rest.contains(|c: char| c.is_ascii_alphabetic() || c == ',');
    !above.starts_with(sign) && (is_one_operand || (sign == "+" && !is_step))
}
