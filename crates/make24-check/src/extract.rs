//! Finds the answer in what a person or a model wrote.

/// The part of `text` that is its answer: the last `<answer>` element, then a last line that
/// starts `Answer:`, then the last `\boxed{}`, each looked for inside the one before.
pub(crate) fn answer_in(text: &str) -> &str {
    let text = tagged(text).unwrap_or(text);
    let text = labelled(text).unwrap_or(text);
    undecorated(boxed(text).unwrap_or(text))
}

fn tagged(text: &str) -> Option<&str> {
    if !text.contains('<') {
        return None;
    }
    // ASCII case folding keeps every offset.
    let lower = text.to_ascii_lowercase();
    let close = lower.rfind("</answer>").unwrap_or(text.len());
    let open = lower[..close].rfind("<answer>")? + "<answer>".len();
    Some(&text[open..close])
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
    let start = text.rfind("\\boxed{")?;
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
fn undecorated(text: &str) -> &str {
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
