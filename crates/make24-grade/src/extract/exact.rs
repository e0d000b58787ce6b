//! The first reading of a reply, which takes a marker only where it holds one formula and no more.
//!
//! An answer that this reading finds valid is valid, so that no later marker can change a verdict
//! that users have published.

/// The part of `text` that is its answer: the last `<answer>` element, then a last line that
/// starts `Answer:`, then the last `\boxed{}`, each looked for inside the one before.
pub(super) fn answer_in(text: &str) -> &str {
    let text = tagged(text).unwrap_or(text);
    let text = labelled(text).unwrap_or(text);
    undecorated(boxed(text).unwrap_or(text))
}

/// What the last `<answer>` element holds, closed or not.
pub(super) fn tagged(text: &str) -> Option<&str> {
    let last = |text: &str, tag: &str| {
        memchr::memrchr_iter(b'<', text.as_bytes()).find(|&at| is_tag_at(text, at, tag))
    };
    let close = last(text, "</answer>").unwrap_or(text.len());
    let open = last(&text[..close], "<answer>")? + "<answer>".len();
    Some(&text[open..close])
}

/// In any letter case.
pub(super) fn is_tag_at(text: &str, at: usize, tag: &str) -> bool {
    let there = text.as_bytes().get(at..at + tag.len());
    there.is_some_and(|there| there.eq_ignore_ascii_case(tag.as_bytes()))
}

fn labelled(text: &str) -> Option<&str> {
    let line = text.trim_end().lines().next_back()?;
    let (label, answer) = line.split_once([':', '：'])?;
    let label = label.trim_matches([' ', '\t', '*', '#', '_']);
    let known = ["answer", "final answer"].iter().any(|name| label.eq_ignore_ascii_case(name));
    // In `**Answer:** …` the bold ends after the colon.
    known.then(|| answer.strip_prefix("**").unwrap_or(answer))
}

fn boxed(text: &str) -> Option<&str> {
    let start = memchr::memmem::rfind(text.as_bytes(), b"\\boxed{")?;
    let inside = &text[start + "\\boxed{".len()..];
    let mut depth = 1;
    let end = inside.find(|c| {
        depth += i64::from(c == '{') - i64::from(c == '}');
        depth == 0
    })?;
    let only_the_value = inside[..end].trim().bytes().all(|b| b.is_ascii_digit())
        && text[..start].trim_end().ends_with('=');
    // In `4*6 = \boxed{24}` the answer is what stands before the box.
    if only_the_value { text[..start].lines().next_back() } else { Some(&inside[..end]) }
}

/// Strips Markdown's bold and code marks, quotes, and the end of a sentence.
pub(super) fn undecorated(text: &str) -> &str {
    let mut text = text;
    loop {
        let trimmed = text.trim().trim_matches(['`', '"', '“', '”']).trim_end_matches(['.', '。']);
        let trimmed = trimmed.strip_suffix('=').unwrap_or(trimmed);
        let plain = trimmed.strip_prefix("**").and_then(|t| t.strip_suffix("**"));
        let next = plain.unwrap_or(trimmed);
        if next.len() == text.len() {
            return text;
        }
        text = next;
    }
}
