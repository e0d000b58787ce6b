//! The words that change what a formula near them means, in English and Chinese.

use std::borrow::Cow;
use std::sync::LazyLock;

use num_rational::Rational64;
use regex::{Captures, Regex};

use crate::pattern;

/// How many bytes before a formula or a marker can change its meaning.
const CONTEXT: usize = 60;

static ALTERNATIVE: LazyLock<Regex> =
    pattern!(r"(?i-u:\b(?:or|maybe|perhaps|alternatively|instead|actually|wait|try)\b)|或");
static OR_NO_SOLUTION: LazyLock<Regex> = pattern!(
    r"(?i-u:(?:\b(?:or|else|otherwise|maybe|perhaps|actually)\b|^|[.,;!/(])[ ,]*(?:there is |it is |it's )?",
    r"(?:no (?:solution|answer)|impossible|unsolvable|none)(?: exists)?[ *$)]*(?:[.!]|$))|或[无無]解",
);
/// The one group is the number that a formula is said not to make.
static REJECTION_AFTER: LazyLock<Regex> = pattern!(
    r"^(?:[\s$)\]}*`?？,，.。;!(（—–→-]|\\[)\]]|\\(?:text\{|quad)|</answer>",
    r"|(?i-u:(?:which|that|this|it|but|is|was|still|also|clearly|unfortunately|sadly|hmm+|oops|wait",
    r"|actually|close|almost|nearly|(?u:['’])s|(?:gives|equals|makes|is|only) -?[\d./]+)\b))*",
    r"(?:≠|!=|\\neq?(?-u:\b)|\\not *=|不对|不行|不正确|不等于|错了|❌|✗|(?i-u:",
    r"(?:no|nope|wrong|incorrect|invalid|fails|failed|not quite|no good|too (?:high|low|big|small|large))",
    r" *(?:[.,;!)}*\r\n<]|$|because\b|since\b|though\b)",
    r"|(?:doesn(?u:['’])t|does not|didn(?u:['’])t|did not|won(?u:['’])t|will not) (?:work|equal)",
    r"|(?:not|isn(?u:['’])t) (?:right|correct|valid|(?:the|a) (?:valid )?(?:answer|target|solution))\b",
    r"|(?:not|isn(?u:['’])t|(?:doesn(?u:['’])t|does not) (?:make|give|reach)) (?:equal to |quite )?",
    r"(-?\d+(?:[./]\d+)?)))",
);
static REJECTION_BEFORE: LazyLock<Regex> = pattern!(
    r"(?:≠|!=|\\neq?|(?i-u:(?:^|\b)not)|不是)(?:[ $*`]|\\[(\[]|\\boxed\{|\[\[|<answer>)*$"
);
/// Words that do something to the number before them.
static ARITHMETIC: LazyLock<Regex> = pattern!(
    r"(?i-u:(?:\b(?:plus|minus|less|times|over|mod|modulo|add(?:ed|ing)?|subtract(?:ed|ing)?|take away",
    r"|multipl(?:y|ied|ying)|divid(?:e|ed|ing)|(?:raised )?to the(?: power)?|(?:in|de)creased|and a)\b|[-+*/])",
    r"(?:[ $(}]|\\[( ]|\b(?:by|of|to|it|this|that|the|result|another)\b)*",
    r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|hundred|thousand)\b",
    r"|\b(?:plus|minus|less|times|over|mod|modulo|add(?:ed|ing)?|subtract(?:ed|ing)?|take away",
    r"|multipl(?:y|ied|ying)|divid(?:e|ed|ing)|to the power|(?:in|de)creased)\b",
    r"(?:[ $(}]|\\[( ]|\b(?:by|of|to|it|this|that|the|result|another)\b)*-?[0-9]",
    r"|^[ $}]*(?:\\text\{ *)?(?:hundred|thousand|million|billion|dozen|percent|degrees)\b",
    r"|\b(?:squared|cubed|halved|doubled|negated)\b|^[ $}]*(?:\\text\{ *)?factorial\b)",
    r"|(?:加|减|減|乘|除)[上去以]? *[0-9一二三四五六七八九十]|的(?:一半|平方|立方|阶乘)|^[ $}]*[万萬亿億千百倍]",
);
/// Words that do something to the number after them.
static ARITHMETIC_BEFORE: LazyLock<Regex> = pattern!(
    r"(?:(?i-u:\b(?:(?:half|third|quarter|root|square|cube|negative|factorial|reciprocal|percent) of",
    r"|half|twice|double|triple|negative|minus|(?:more|less) than",
    r"|(?:[0-9]+|one|two|three|four|five|six|seven|eight|nine|ten|pi) (?:plus|times|over|(?:divided|multiplied) by)))",
    r"|[负負]|[0-9] *[加减減乘除][上去以]?)(?:[ $*}]|\\[(\[]|\\boxed\{)*$",
);
/// "Verify the answer:", "the answer is correct" and "no solution:" give no answer.
static COMMENT_BEFORE: LazyLock<Regex> = pattern!(
    r"(?:(?i-u:\b(?:verify|check|confirm|explain|validate)(?:ing)?|\b(?:explanation|verification) of)",
    r"(?i-u: (?:the|our|my|this)(?: final)?)? |(?i-u:\bno (?:valid )?)|验证|驗證|检验|[没沒]有)$",
);
static COMMENT_AFTER: LazyLock<Regex> = pattern!(
    r"^(?i-u: (?:indeed )?(?:correct|valid|verified|unique|not (?:obvious|unique|easy|simple))\b)"
);

/// Word processors and some models part words with no-break or thin spaces.
pub(crate) fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    static OTHER_SPACE: LazyLock<Regex> = pattern!(r"[\p{Zs}--[ ]]");
    // The UTF-8 of each such space in common use starts with one of these bytes.
    let may_have_one = memchr::memchr3(0xC2, 0xE2, 0xE3, text.as_bytes()).is_some();
    if may_have_one { OTHER_SPACE.replace_all(text, " ") } else { text.into() }
}

fn end_of(text: &str) -> &str {
    crate::end_within(text, CONTEXT)
}

/// Whether the words between two formulas make the second a rival of the first.
pub(crate) fn offers_another(between: &str) -> bool {
    ALTERNATIVE.is_match(between)
}

/// Whether the words after a formula offer "no solution" as its rival.
pub(crate) fn offers_no_solution(after: &str) -> bool {
    !after.is_empty() && OR_NO_SOLUTION.is_match(after)
}

/// Whether the words around a formula say that it does not make `target`.
pub(crate) fn rejects(before: &str, after: &str, target: Rational64) -> bool {
    let denies_the_target = |groups: Captures<'_>| {
        groups.get(1).is_none_or(|number| number.as_str() == target.to_string())
    };
    REJECTION_BEFORE.is_match(end_of(before))
        || (REJECTION_AFTER.is_match(after)
            && REJECTION_AFTER.captures(after).is_some_and(denies_the_target))
}

/// The offset of the first words in `after` that go on with a formula, as "minus one" does.
pub(crate) fn arithmetic_in_words(after: &str) -> Option<usize> {
    ARITHMETIC.find(after).map(|words| words.start())
}

/// Whether `before` ends in words that change a formula's value, as "half of" does.
pub(crate) fn alters_what_follows(before: &str) -> bool {
    ARITHMETIC_BEFORE.is_match(end_of(before))
}

/// Whether the text around a marker's words makes them a comment on an answer.
pub(crate) fn is_comment(before: &str, marker: &str, after: &str) -> bool {
    COMMENT_BEFORE.is_match(end_of(before))
        || (marker.ends_with("is") && COMMENT_AFTER.is_match(after))
}
