//! The words that change what a formula near them means, in English and Chinese.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use num_rational::Rational64;
use regex::{Captures, Match, Regex};

/// A pattern of this crate's own, compiled at its first use.
macro_rules! pattern {
    ($($part:expr),+ $(,)?) => {
        LazyLock::new(|| Regex::new(concat!($($part),+)).expect("the pattern is valid"))
    };
}
pub(crate) use pattern;

/// How many bytes before a formula or a claim can change its meaning.
const CONTEXT: usize = 60;

/// The words of a claim that there is no solution, which their context may still take back.
static NO_SOLUTION: LazyLock<Regex> = pattern!(
    r"(?i-u:\b(?:",
    r"no[\s_~\\-]*(?:(?:valid|possible|such|exact|feasible|legal|correct) )*",
    r"(?:solutions?|way|expression|equation|combination|answer (?:exists|is possible))",
    r"|no (?:valid|possible) answer",
    r"|(?:not|isn(?u:['’])?t) (?:possible|solvable|achievable|reachable|attainable|obtainable)",
    r"|(?:not|doesn(?u:['’])?t|don(?u:['’])?t) have (?:an?|any) (?:valid )?solutions?",
    r"|there (?:is|are)(?: not|n(?u:['’])t) (?:an?|any) (?:valid )?(?:solutions?|way)",
    r"|(?:solution|expression) does(?: not|n(?u:['’])t) exist",
    r"|(?:can(?: ?not|(?u:['’])?t)|unable to|not able to) (?:",
    r"(?:make|reach|form|get|obtain|achieve|attain|produce)(?: to| exactly)?",
    r"(?: -?\d+(?:/\d+)?| the (?:target|number)| (?:a|the) (?:total|result|value) of| it| there)?",
    r"|be (?:solved|done|made|reached|formed|obtained|achieved|combined))",
    r"|impossible|unsolvable|insoluble|unreachable|unachievable|unattainable|infeasible",
    r")\b)|无解|無解|没有(?:可行)?解|沒有解|不可能|算不出|不存在(?:这样的|這樣的)?(?:解|算式|表达式)",
    r"|(?:无法|無法|不能)(?:得到|得出|算出|计算出|凑出|凑成|组成)",
);
/// A verb that claims nothing if another object follows, as in "can't get a fraction".
static BARE_VERB: LazyLock<Regex> =
    pattern!(r"(?i-u:(?:make|reach|form|get|obtain|achieve|attain|produce)(?: to| exactly)?$)");
/// "I cannot make 24" gives up, and "if it is impossible" supposes. Neither claims anything.
static DOUBT_BEFORE: LazyLock<Regex> = pattern!(
    r"(?i-u:\b(?:I(?:(?u:['’])m| am| was| still| just)*|not(?: be)?|seemed|looked) ",
    r"|\b(?:if|whether|(?:don(?u:['’])t|do not) think) [a-z' ]*)$",
);
static DOUBT_AFTER: LazyLock<Regex> = pattern!(
    r"^(?i-u: *\?| (?:for me )?to (?:say|tell|know|decide|be sure|be certain|verify|guess|determine)\b",
    r"| (?:[a-z0-9]+ ){0,4}(?:yet|so far)\b| (?:that I|I can|comes to mind)\b)",
);
static CONDITION_BEFORE: LazyLock<Regex> =
    pattern!(r"(?i-u:\b(?:without|otherwise|only)\b[a-z0-9 ,']*)$");
static SENTENCE_END: LazyLock<Regex> = pattern!(r"^(?: exists?)?[ \r*$}]*(?:[.!。\n<]|$)");
static OTHER_SPACE: LazyLock<Regex> = pattern!(r"[\p{Zs}--[ ]]");
static NONE: LazyLock<Regex> = pattern!(r"^(?:[\W_]|\\[a-z]+\{)*(?i:none|无|無)[\W_]*$");
static ALTERNATIVE: LazyLock<Regex> =
    pattern!(r"(?i-u:\b(?:or|maybe|perhaps|alternatively|instead|actually|wait|try)\b)|或");
/// The one group is the number that a formula is said not to make.
static REJECTION_AFTER: LazyLock<Regex> = pattern!(
    r"^(?:[\s$)\]}*`?？,，.。;!(（—–→-]|\\[)\]]|</answer>",
    r"|(?i-u:(?:which|that|this|it|but|is|was|still|also|clearly|unfortunately|sadly|hmm+|oops|wait",
    r"|actually|close|almost|nearly|(?u:['’])s|(?:gives|equals|makes|is|only) -?[\d./]+)\b))*",
    r"(?:≠|!=|\\neq?(?-u:\b)|\\not *=|不对|不行|不正确|不等于|错了|❌|✗|(?i-u:",
    r"(?:no|nope|wrong|incorrect|invalid|fails|failed|not quite|no good|too (?:high|low|big|small|large))",
    r" *(?:[.,;!)*\r\n<]|$|because\b|since\b|though\b)",
    r"|(?:doesn(?u:['’])t|does not|didn(?u:['’])t|did not|won(?u:['’])t|will not) (?:work|equal)",
    r"|(?:not|isn(?u:['’])t) (?:right|correct|valid|(?:the|a) (?:valid )?(?:answer|target|solution))\b",
    r"|(?:not|isn(?u:['’])t|(?:doesn(?u:['’])t|does not) (?:make|give|reach)) (?:equal to |quite )?",
    r"(-?\d+(?:[./]\d+)?)))",
);
static REJECTION_BEFORE: LazyLock<Regex> =
    pattern!(r"(?:≠|!=|\\neq?|(?i-u:(?:^|\b)not)|不是)[ $*`]*$");
/// The signs and words that go on with a formula, though no formula may hold them.
static CHANGE_AFTER: LazyLock<Regex> = pattern!(
    r"^(?:[a-zA-Z](?-u:\b)|[·•]\S|[ $]*(?:(?:[·•x] *)?[\p{Greek}¼-¾⅐-⅞∞ℯ]|[±∓°‰⌋⌉]|[·•x] *[a-z](?-u:\b)",
    r"|(?:[<>]=?|[≤≥⩽⩾≦≧]) *-?\d",
    r"|(?i-u:(?:plus|minus|times|over|mod|modulo|(?:divided|multiplied) by|to the power of) ",
    r"(?:[-(\d]|(?:one|two|three|four|five|six|seven|eight|nine|ten|pi)\b)|(?:squared|cubed|factorial)\b)",
    r"|(?:加|减|減|乘|除)[上去以]? *\d|的(?:一半|平方)))",
);
static CHANGE_BEFORE: LazyLock<Regex> = pattern!(
    r"(?:(?:^|[ :])[a-zA-Z]|[0-9a-zA-Z][·•]|(?:[\p{Greek}¼-¾⅐-⅞∞ℯ] *(?:[·•x*]|of)?|[±∓⌊⌈∛∜]",
    r"|(?-u:\b)\d+ *(?:[<>]=?|[≤≥⩽⩾≦≧])",
    r"|(?i-u:\b(?:(?:half|third|root|square|negative) of|half|twice|double|negative|minus|(?:\d+|two|three|pi) (?:plus|times|over|divided by)))",
    r")[ $]*)$",
);
static OPERATOR_BEFORE: LazyLock<Regex> =
    pattern!(r"(?:[+×÷/]|\\(?:times|cdot|div)|[\d)][-*]|[\d)] \*) *$");
static OPERATOR_AFTER: LazyLock<Regex> =
    pattern!(r"^ *(?:[+×÷/^]|\\(?:times|cdot|div)|[-−*] *[\d(])");
/// "Verify the answer:" and "the answer is correct" speak of an answer, and give none.
static COMMENT_BEFORE: LazyLock<Regex> = pattern!(
    r"(?:(?i-u:\b(?:verify|check|confirm|explain|validate)(?:ing)?|\b(?:explanation|verification) of)",
    r"(?i-u: (?:the|our|my|this)(?: final)?)? |验证|驗證|检验)$",
);
static COMMENT_AFTER: LazyLock<Regex> = pattern!(
    r"^(?i-u: (?:indeed )?(?:correct|valid|verified|unique|not (?:obvious|unique|easy|simple))\b)"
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

/// The last [`CONTEXT`] bytes of `text`, in whole characters.
fn end_of(text: &str) -> &str {
    (text.len().saturating_sub(CONTEXT)..text.len())
        .find_map(|start| text.get(start..))
        .unwrap_or_default()
}

/// Where `text` says that no formula makes `target`.
pub(crate) fn claims_of_no_solution(
    text: &str,
    target: Rational64,
) -> impl Iterator<Item = Range<usize>> {
    let is_claim = move |found: &Match<'_>| {
        let (before, words, after) = (&text[..found.start()], found.as_str(), &text[found.end()..]);
        let object =
            words.rsplit(' ').next().filter(|word| word.ends_with(|c: char| c.is_ascii_digit()));
        object.is_none_or(|number| number == target.to_string())
            && (SENTENCE_END.is_match(after) || !BARE_VERB.is_match(words))
            && !DOUBT_BEFORE.is_match(end_of(before))
            && !DOUBT_AFTER.is_match(after)
    };
    NO_SOLUTION.find_iter(text).filter(is_claim).map(|claim| claim.range())
}

/// The last such claim that has no condition, unlike "there is no solution without fractions".
pub(crate) fn flat_claim_of_no_solution(text: &str, target: Rational64) -> Option<Range<usize>> {
    let is_flat = |claim: &Range<usize>| {
        SENTENCE_END.is_match(&text[claim.end..])
            && !CONDITION_BEFORE.is_match(end_of(&text[..claim.start]))
    };
    claims_of_no_solution(text, target).filter(is_flat).last()
}

/// Whether `text` is only "none", which claims that there is no solution when a marker holds it.
pub(crate) fn is_none(text: &str) -> bool {
    NONE.is_match(text)
}

/// Whether the words between two formulas make the second a rival of the first.
pub(crate) fn offers_another(between: &str) -> bool {
    ALTERNATIVE.is_match(between)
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

/// Whether the text around a formula changes its value, as `½·` and "minus one" do.
pub(crate) fn alters(before: &str, after: &str) -> bool {
    CHANGE_BEFORE.is_match(end_of(before)) || CHANGE_AFTER.is_match(after)
}

/// Whether the text around a box makes it an operand.
pub(crate) fn has_operator_beside(before: &str, after: &str) -> bool {
    OPERATOR_BEFORE.is_match(end_of(before)) || OPERATOR_AFTER.is_match(after)
}

/// Whether the text around a marker's words makes them a comment on an answer.
pub(crate) fn is_comment(before: &str, marker: &str, after: &str) -> bool {
    COMMENT_BEFORE.is_match(end_of(before))
        || (marker.ends_with("is") && COMMENT_AFTER.is_match(after))
}

/// Whether `text` has no word but those that number and join steps.
pub(crate) fn is_furniture(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| FURNITURE.is_match(word))
}
