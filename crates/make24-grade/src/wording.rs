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

/// It also matches what [`NO_CLAIM`] then takes back.
static NO_SOLUTION: LazyLock<Regex> = pattern!(
    r"(?i-u:\b(?:not? (?:be )?|I )?(?:",
    r"no[\s_~\\-]*(?:(?:valid|possible|such|exact|feasible|legal|correct) )*",
    r"(?:solutions?|way|expression|equation|combination|answer (?:exists|is possible))",
    r"|no (?:valid|possible) answer",
    r"|(?:not|isn(?u:['’])?t) (?:possible|solvable|achievable|reachable)",
    r"|(?:not|doesn(?u:['’])?t|don(?u:['’])?t) have (?:an?|any) (?:valid )?solutions?",
    r"|there (?:is|are)(?: not|n(?u:['’])t) (?:an?|any) (?:valid )?(?:solutions?|way)",
    r"|(?:solution|expression) does(?: not|n(?u:['’])t) exist",
    r"|can(?: ?not|(?u:['’])t) (?:(?:make|reach|form) (?:\d+|the target)",
    r"|be (?:solved|done|made|reached|formed|obtained|achieved|combined))",
    r"|impossible|unsolvable|insoluble|unreachable|infeasible",
    r")\b)|无解|無解|没有(?:可行)?解|沒有解|不可能|算不出|不存在(?:这样的|這樣的)?(?:解|算式|表达式)",
    r"|(?:无法|無法|不能)(?:得到|得出|算出|计算出|凑出|凑成|组成)",
);
/// "I cannot make 24" gives up, and claims nothing about the hand.
static NO_CLAIM: LazyLock<Regex> = pattern!(r"(?i)^(?:I |not (?:be )?(?:impossible|unsolvable))");
static OTHER_SPACE: LazyLock<Regex> = pattern!(r"[\p{Zs}--[ ]]");
static NONE: LazyLock<Regex> = pattern!(r"^(?:[\W_]|\\[a-z]+\{)*(?i:none|无|無)[\W_]*$");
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
    let claims = NO_SOLUTION.find_iter(text).filter(|found| !NO_CLAIM.is_match(found.as_str()));
    claims.map(|claim| claim.range())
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
