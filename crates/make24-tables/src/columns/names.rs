//! The names that people give to columns of hands, targets and answers.

pub(super) use crate::hands::cards::plain;

// Names as `plain` leaves them. Each inner list is preferred to the next.
pub(super) const HANDS: &[&[&str]] = &[
    &[
        "hand", "hands", "cards", "puzzle", "puzzles", "nums", "numbers", "choices", "tiles",
        "digits",
    ],
    &["input", "inputs", "problem", "question"],
    &["题目", "題目", "数字", "數字", "牌", "手牌"],
];
/// The names among [`HANDS`] that other tasks seldom give to a column.
pub(super) const SURE_HANDS: &[&[&str]] = &[&["hand", "hands", "cards", "nums", "numbers"]];
pub(super) const TARGETS: &[&[&str]] =
    &[&["target", "targets", "goal", "targetnumber", "targetvalue", "目标", "目標"], &["output"]];
pub(super) const ANSWERS: &[&[&str]] = &[
    &["answer", "answers", "response", "completion", "prediction", "modelanswer", "studentanswer"],
    &["expression", "equation", "solution", "attempt", "output"],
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
    &[FILTERED_RESPONSES],
    &[RESPONSES],
    &["messages", "conversation", "conversations"],
];
/// lm-eval logs a model's replies as they came, and after its filters.
pub(super) const RESPONSES: &str = "resps";
pub(super) const FILTERED_RESPONSES: &str = "filteredresps";
/// These columns hold replies as they came, and not an answer that was taken out of one.
pub(super) const RAW_REPLIES: &[&[&str]] = &[&[
    "response",
    "responses",
    "completion",
    "completions",
    "output",
    "outputs",
    "modeloutput",
    "modelresponse",
    "generation",
    "generations",
    "reply",
    "result",
    "message",
    "choices",
    "candidates",
    "content",
]];
/// These columns hold replies only if they hold objects, as the results of an API do.
pub(super) const ENVELOPES: &[&[&str]] =
    &[&["result", "message", "choices", "candidates", "content"]];
/// make24's own solution, which is graded only where nothing else could be the answer.
pub(super) const WITNESSES: &[&[&str]] = &[&["witness"]];
/// verl's name for whatever a reward needs: a hand, a target, both, or an answer.
pub(super) const TRUTHS: &[&[&str]] = &[&["groundtruth"]];
pub(super) const GAMES: &[&[&str]] = &[&["game"]];
pub(super) const PROMPTS: &[&[&str]] =
    &[&["prompt", "prompts", "question", "problem", "input", "instruction", "query"]];
/// A column of one card is named with one of these and a number or a letter, or a letter alone.
pub(super) const CARD_STEMS: [&str; 9] =
    ["card", "number", "num", "tile", "digit", "n", "c", "x", ""];

/// Whether `name` is one of `names`, at any rank.
pub(super) fn is_among(name: &str, names: &[&[&str]]) -> bool {
    let name = plain(name);
    names.iter().any(|names| names.contains(&name.as_str()))
}

/// Whether a field of this name is sought inside structs and objects.
pub(super) fn is_sought_inside(name: &str) -> bool {
    is_known(name) || is_among(name, GAMES) || is_among(name, PROMPTS)
}

/// Whether a hand, a target or an answer goes by this name.
pub(super) fn is_known(name: &str) -> bool {
    let name = plain(name);
    let all = [HANDS, TARGETS, ANSWERS, WITNESSES, TRUTHS];
    all.into_iter().flatten().any(|names| names.contains(&name.as_str()))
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
