//! The claim that a hand has no solution. It is a whole statement from a closed list, so no
//! sentence that doubts or denies the claim can be taken for it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::grammar::without_markup;
use crate::{Question, pattern};

/// The longest statement, in bytes.
pub(crate) const MAX_STATEMENT: usize = 400;

/// A statement is a lead, a claim and a scope. It is matched in lower case, without markup.
static STATEMENT: LazyLock<Regex> = pattern!(
    // The lead.
    r"^(?:(?:[-•>#]+|so|and|but|thus|hence|therefore|however|unfortunately|sorry|i'm sorry|i am sorry|no",
    r"|in conclusion|in short|clearly|that|(?:i|we) (?:can )?(?:conclude|think|believe)|it (?:seems|appears)",
    r"|after (?:trying|checking|testing|exploring|considering|examining)(?: (?:all|the|many|several|various",
    r"|different|every|possible|and|of|combinations?|possibilities|operations|options|approaches))+",
    r"|(?:the |my |our )?(?:final |correct )?(?:answer|result|solution|output|conclusion)(?: is)?",
    r"|(?:with|using|given|for) (?:these|those|the|the given) (?:numbers|cards)) ?[,:]? )*(?:",
    // "There is no solution".
    r"(?:there(?:'s| is| are| exists?) |(?:it|this|th(?:e|is) (?:puzzle|hand|problem|game)) has ",
    r"|(?:they|the(?:se)? (?:numbers|cards)) have )?",
    r"no[ _-]*(?:(?:valid|possible|such|exact|feasible|legal|correct) )*",
    r"(?:solutions?|answers?|way|expression|equation|combination)",
    r"(?: (?:exists?|(?:is |was )?(?:possible|found)))?",
    r"|(?:there (?:is|are)(?: not|n't)|(?:it|this|they|th(?:e|is|ese) (?:puzzle|hand|problem|numbers|cards))",
    r" do(?:es)?(?: not|n't) have) (?:an?|any) (?:valid )?(?:solutions?|way)",
    r"|(?:an? |the )?(?:valid )?(?:solution|expression) does(?: not|n't) exist",
    // "It is impossible", and "it cannot be done".
    r"|(?:(?:it|this|th(?:e|is) (?:puzzle|hand|problem|game|task|target)|(?P<subject>-?[0-9/]+))(?:'s| is)? ?)?",
    r"(?:(?:not|n't) (?:possible|solvable|achievable|reachable|attainable|obtainable)",
    r"|impossible|unsolvable|insoluble|unreachable|unachievable|unattainable|infeasible",
    r"|can(?: ?not|'t) be (?:solved|done|made|reached|formed|obtained|achieved))",
    // "Cannot make", which needs its object.
    r"|(?:(?:you|we|one|they|the(?:se)? (?:numbers|cards)) )?(?P<verb>can(?: ?not|'t)|unable to)",
    r")(?: (?:to |that |can )*(?:make|reach|form|get|obtain|achieve|attain|produce|equal|solve)s?(?: to| exactly)?",
    r" (?P<object>it|this|there|the target(?: number| value)?|(?:(?:a|the) (?:target|number|total|result|value)(?: of)? )?-?[0-9][0-9,/]*))?",
    // The scope, which has no word that could narrow the claim.
    r"(?P<scope>,? (?:with|using|from|for|given|under|out of)(?:[ ,()]+(?:-?[0-9/]+|[-+*/×÷]|with|using|from|for|under|of",
    r"|the|these|those|this|given|provided|all|four|each|every|exactly|once|and|basic|standard|allowed",
    r"|arithmetic|operations|operators|numbers?|cards?|hand|set|puzzle|rules|constraints))+\)?)?$",
);
static CHINESE_STATEMENT: LazyLock<Regex> = pattern!(
    r"^(?:所以|因此|抱歉|答案|是|为|為|[此本该該这這][题題]|[这這][四组組些个個]+(?:数字?|數字?|牌)|[，,：: ])*",
    r"(?:[无無]解|[没沒]有(?:可行)?(?:解|答案)|不可能|算不出[来來]?|不存在(?:[这這][样樣]的)?(?:解|算式|表[达達]式)",
    r"|(?:[无無]法|不能)(?:得到|得出|算出|计算出|凑出|凑成|组成)) ?(?P<object>[0-9]+)?[点點]?$",
);
/// Every statement has one of these, so other sentences need not be looked at.
static KEYWORD: LazyLock<Regex> = pattern!(
    r"(?i-u:no(?u:[^a-zA-Z]){0,4}(?:solution|answer|way|valid|possible|such|exact|feasible|legal|correct",
    r"|expression|equation|combination)|not|n(?u:['’])t|possible|sol(?:va|u)ble|unable|unreach|unachiev|unattain",
    r"|infeasible)|[无無没沒不]",
);
/// What ends a statement. A reason or a remark may follow it.
static STATEMENT_END: LazyLock<Regex> = pattern!(
    r"[!;。！；\n]|\.(?:[^0-9]|$)|\?|[：:—]| [-–] | \([a-z]|(?i-u:,? (?:because|since)\b|, as\b)|<[|/]",
);
static SENTENCE_END: LazyLock<Regex> = pattern!(r#"[!?。！？\n]|\.[ *"]"#);
static HEDGE: LazyLock<Regex> = pattern!(
    r"\?|？|或|但|(?i-u:(?:^|[[:punct:]]|\n) *or\b|\b(?:maybe|perhaps|probably|but|however|unless|if|except|without",
    r"|yet|so far|kidding|actually|wait|wrong|false|incorrect|solvable|there is (?:a|one)",
    r"|not (?:really|sure|true))\b)",
);

/// The statement as `extracted` shows it.
pub(crate) fn words_of(statement: &str) -> String {
    statement.trim().trim_end_matches(['.', '!', '。', '！']).to_owned()
}

/// Whether `text` is one statement of the list about this puzzle. Behind a marker, "none" is one.
fn is_statement(text: &str, is_marked: bool, question: Question<'_>) -> bool {
    if text.len() > MAX_STATEMENT {
        return false;
    }
    let plain = without_markup(text).replace('’', "'");
    let plain = plain.trim_end_matches(['.', '!', '。', '！', ' ']).trim_start_matches([':', ' ']);
    let last_word = plain.strip_prefix("the answer is ").unwrap_or(plain);
    if is_marked && matches!(last_word, "none" | "无" | "無") {
        return true;
    }
    // Finding the parts is slow, and few statements have any that could be wrong.
    if !plain.contains(|c: char| c.is_ascii_digit())
        && !plain.contains("can")
        && !plain.contains("unable")
    {
        return STATEMENT.is_match(plain) || CHINESE_STATEMENT.is_match(plain);
    }
    let Some(parts) = STATEMENT.captures(plain).or_else(|| CHINESE_STATEMENT.captures(plain))
    else {
        return false;
    };
    let numbers = |name: &str, separators: &[char]| {
        let words = parts.name(name).map_or("", |part| part.as_str()).split(separators);
        let numbers = words.filter(|word| word.contains(|c: char| c.is_ascii_digit()));
        Vec::from_iter(numbers.map(|number| number.replace(',', "")))
    };
    let target = [question.target.to_string()];
    let is_of_the_target = |name| numbers(name, &[' ']).iter().all(|number| *number == target[0]);
    let mut cards = Vec::from_iter(question.cards.iter().map(ToString::to_string));
    let mut scope = numbers("scope", &[' ', ',', '(', ')']);
    cards.sort();
    scope.sort();
    is_of_the_target("subject")
        && is_of_the_target("object")
        && (parts.name("verb").is_none() || parts.name("object").is_some())
        && (scope.is_empty() || scope == cards || scope == target)
}

/// The claim's words, if each sentence of `text` is a statement of the list.
pub(crate) fn stated_by(text: &str, is_marked: bool, question: Question<'_>) -> Option<String> {
    let text = Some(text.trim()).filter(|text| text.len() <= MAX_STATEMENT)?;
    let is_whole = |sentence: &str| is_statement(sentence, is_marked, question);
    let mut sentences = text
        .split_inclusive(['.', '。', '!'])
        .filter(|part| part.contains(char::is_alphanumeric))
        .peekable();
    (is_whole(text) || (sentences.peek().is_some() && sentences.all(is_whole)))
        .then(|| words_of(text))
}

/// The statement that `reply[range]` starts with, if it starts with one. A label such as
/// "Conclusion:" ends as a statement does, so several ends are tried.
fn at_start(
    reply: &str,
    range: Range<usize>,
    is_marked: bool,
    question: Question<'_>,
) -> Option<Range<usize>> {
    const ENDS_TRIED: usize = 4;
    let start = range.end - reply[range.clone()].trim_start().len();
    let text = crate::start_within(&reply[start..range.end], 2 * MAX_STATEMENT);
    let ends = STATEMENT_END.find_iter(text).map(|end| end.start()).chain([text.len()]);
    let mut ends = ends.take(ENDS_TRIED);
    ends.find(|&end| is_statement(&text[..end], is_marked, question)).map(|end| start..start + end)
}

/// The statement that a marker's text `reply[range]` starts with.
pub(crate) fn opening(
    reply: &str,
    range: Range<usize>,
    question: Question<'_>,
) -> Option<Range<usize>> {
    let head = crate::start_within(&reply[range.clone()], MAX_STATEMENT);
    let has_words = KEYWORD.is_match(head) || head.contains("one") || head.contains("ONE");
    has_words.then(|| at_start(reply, range, true, question)).flatten()
}

/// Where the sentence starts that has the offset `at`.
pub(crate) fn sentence_start(reply: &str, at: usize) -> usize {
    let head = crate::end_within(&reply[..at], 2 * MAX_STATEMENT);
    at - head.len() + SENTENCE_END.find_iter(head).last().map_or(0, |end| end.end())
}

/// The last statement that starts a sentence of `reply`, and has its words from `floor` on.
pub(crate) fn last_in(reply: &str, floor: usize, question: Question<'_>) -> Option<Range<usize>> {
    /// Only the end of a reply is searched, which bounds the time.
    const SEARCHED_BYTES: usize = 4_000;
    let text = crate::end_within(&reply[floor..], SEARCHED_BYTES);
    let found =
        Vec::from_iter(KEYWORD.find_iter(text).map(|word| reply.len() - text.len() + word.start()));
    let mut tried = usize::MAX;
    found.into_iter().rev().find_map(|at| {
        (at < tried).then(|| {
            tried = sentence_start(reply, at);
            at_start(reply, tried..reply.len(), false, question)
        })?
    })
}

/// Whether the words after a statement doubt it, narrow it or take it back.
pub(crate) fn is_hedged(after: &str) -> bool {
    HEDGE.is_match(after)
}
