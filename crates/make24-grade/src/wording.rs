//! The words that change what a formula near them means, in English and Chinese.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A pattern of this crate's own, compiled at its first use.
macro_rules! pattern {
    ($($part:expr),+ $(,)?) => {
        LazyLock::new(|| Regex::new(concat!($($part),+)).expect("the pattern is valid"))
    };
}
pub(crate) use pattern;

/// "I cannot solve it" is left out: it gives up, and claims nothing about the hand.
static NO_SOLUTION: LazyLock<Regex> = pattern!(
    r"(?i-u:\b(?:not? (?:be )?)?(?:",
    r"no[\s_-]+(?:(?:valid|possible|such|exact|feasible|legal|correct) )*",
    r"(?:solutions?|way|expression|equation|combination|answer (?:exists|is possible))",
    r"|(?:not|isn't|isnt) (?:possible|solvable|achievable|reachable)",
    r"|(?:not|n't|doesnt) have (?:an?|any) (?:valid )?solutions?",
    r"|(?:solution|expression) (?:does not|doesn't) exist",
    r"|(?:cannot|can not|can't) be (?:solved|done|made|reached|formed|obtained|achieved|combined)",
    r"|impossible|unsolvable|insoluble|unreachable|infeasible",
    r")\b)|(?i:doesn['’]t have (?:an?|any) solutions?|can’t be (?:solved|done|made))",
    r"|无解|無解|没有(?:可行)?解|沒有解|不可能|(?:无法|無法|不能)(?:得到|得出|算出|计算出|凑出|凑成|组成)",
);
static OTHER_SPACE: LazyLock<Regex> = pattern!(r"[\p{Zs}--[ ]]");
static NONE: LazyLock<Regex> = pattern!(r"^[\W_]*(?i:none|无|無)[\W_]*$");
static ALTERNATIVE: LazyLock<Regex> =
    pattern!(r"(?i-u:\b(?:or|maybe|perhaps|alternatively|instead|actually|wait|try)\b)|或");
static REJECTION: LazyLock<Regex> = pattern!(
    r"^[\s$)]*(?:≠|!=|\\neq?(?-u:\b)|[?？,，.(（]?\s*",
    r"(?:(?i-u:(?:no|nope|wrong)\s*(?:[.,!)\n]|$)|(?:doesn't|does not) (?:work|equal))|不对|不行|❌|✗))",
);
/// The words that may stand among steps without making them prose.
static FURNITURE: LazyLock<Regex> = pattern!(
    r"(?i)^(?:steps?\d*|left|remaining|remain|numbers|then|and|so|first|second|third|next|finally",
    r"|python|text|plaintext|math|latex|begin|end|align|aligned|quad|n",
    r"|[第一二三四五六七八九十步骤驟剩余餘下先再然后後最\d]+|\d+)$",
);

/// Word processors and some models part words with no-break or thin spaces.
pub(crate) fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { OTHER_SPACE.replace_all(text, " ") }
}

/// Where `text` says that there is no solution.
pub(crate) fn claims_of_no_solution(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_denied = |claim: &str| {
        let claim = claim.to_ascii_lowercase();
        ["not impossible", "not be impossible", "not unsolvable"].contains(&claim.as_str())
    };
    NO_SOLUTION.find_iter(text).filter(move |found| !is_denied(found.as_str())).map(|m| m.range())
}

/// Whether `text` is only "none", which claims that there is no solution when a marker holds it.
pub(crate) fn is_none(text: &str) -> bool {
    NONE.is_match(text)
}

/// Whether the words between two formulas make the second a rival of the first.
pub(crate) fn offers_another(between: &str) -> bool {
    ALTERNATIVE.is_match(between)
}

/// Whether the words after a formula take it back.
pub(crate) fn rejects(after: &str) -> bool {
    REJECTION.is_match(after)
}

/// Whether `text` has no word but those that number and join steps.
pub(crate) fn is_furniture(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| FURNITURE.is_match(word))
}
