//! The names that people give to columns of hands, targets and answers.

use crate::cards::narrowed;

// Names as `plain` leaves them. Each inner list is preferred to the next.
pub(super) const HANDS: &[&[&str]] = &[
    &[
        "hand", "hands", "cards", "puzzle", "puzzles", "nums", "numbers", "choices", "tiles",
        "digits",
    ],
    &["input", "inputs", "problem", "question"],
    &["题目", "題目", "数字", "數字", "牌", "手牌"],
];
pub(super) const TARGETS: &[&[&str]] =
    &[&["target", "targets", "goal", "targetnumber", "targetvalue", "目标", "目標"], &["output"]];
pub(super) const ANSWERS: &[&[&str]] = &[
    &["answer", "answers", "response", "completion", "prediction", "modelanswer", "studentanswer"],
    &["expression", "equation", "solution", "attempt", "output", "witness"],
    &[
        "responses",
        "completions",
        "predictions",
        "generation",
        "generations",
        "generatedtext",
        "modeloutput",
        "modelresponse",
        "outputs",
        "reply",
        "答案",
        "回答",
        "算式",
    ],
    &["messages", "conversation", "conversations"],
];
/// A column of one card is named with one of these and a number or a letter, or a letter alone.
pub(super) const CARD_STEMS: [&str; 9] =
    ["card", "number", "num", "tile", "digit", "n", "c", "x", ""];

/// A name without its case, spacing and punctuation.
pub(super) fn plain(name: &str) -> String {
    narrowed(name).to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Whether it is one of the names above.
pub(super) fn is_known(name: &str) -> bool {
    let name = plain(name);
    [HANDS, TARGETS, ANSWERS].into_iter().flatten().any(|names| names.contains(&name.as_str()))
}

/// The stem of a name such as `card 1`, `n2` or `b`.
pub(super) fn card_stem(name: &str) -> Option<&'static str> {
    let name = plain(name);
    let numbered = |stem: &str, rest: &str| match rest.as_bytes() {
        // `n/a` is not the card a.
        [b'a'..=b'h'] => stem.len() != 1,
        digits => matches!(digits, [b'0'..=b'9'] | [b'1', b'0'..=b'9']),
    };
    CARD_STEMS
        .into_iter()
        .find(|stem| name.strip_prefix(stem).is_some_and(|rest| numbered(stem, rest)))
}
