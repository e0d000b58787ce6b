//! The signs, commands, tags and words that the grammar knows. These lists are closed: anything
//! else that could be mathematics is [`Kind::Unknown`]. docs/grading.md lists the harmless ones for
//! users, so change both together.

use std::sync::LazyLock;

use regex::Regex;

use super::piece::Kind;
use crate::pattern;

/// What one character is that starts no number, word, command or tag. It is already narrowed.
pub(super) fn sign(c: char) -> Kind {
    match c {
        '+' | '-' | '/' | '^' => Kind::Operator(c),
        '➕' => Kind::Operator('+'),
        '−' | '‐' | '‑' | '➖' => Kind::MINUS,
        '×' | '✕' | '✖' | '⨯' | '⋅' | '∙' | '∗' => Kind::Operator('*'),
        '÷' | '∕' | '⁄' | '➗' => Kind::Operator('/'),
        '(' | '[' | '{' => Kind::Open(c),
        ')' | ']' | '}' => Kind::Close(c),
        '【' | '〔' => Kind::Open('['),
        '】' | '〕' => Kind::Close(']'),
        '#' => Kind::Postfix,
        '√' => Kind::Root,
        // "Nearly" is a claim like any other, and must be exactly true.
        '≈' => Kind::Equals,
        '–' | '—' => Kind::Dash,
        '·' | '•' => Kind::Dot,
        ':' => Kind::Colon,
        '→' | '⇒' | '⟹' | '⟶' | '➡' => Kind::Arrow,
        '$' | '&' | '~' | '`' | '"' | '“' | '”' | '‘' | '’' | '「' | '」' => Kind::Blank,
        '\u{200b}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}' => Kind::Blank,
        ',' | ';' | '.' | '。' | '、' | '∴' | '✓' | '✔' | '✅' => Kind::Separator,
        '?' | '…' | '≠' | '¿' | '¡' | '«' | '»' | '《' | '》' | '⭐' => {
            Kind::Punctuation
        }
        // Among the dingbats and emoji are circled digits and an exclamation mark.
        '❗' | '❶'..='➓' => Kind::Unknown,
        '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}' | '\u{200d}' => Kind::Punctuation,
        _ => Kind::Unknown,
    }
}

/// What a backslash and the one sign after it are.
pub(super) fn escape(sign: char) -> Kind {
    match sign {
        '(' | ')' | '[' | ']' | ',' | ';' | ':' | '!' | ' ' | '_' => Kind::Blank,
        '{' => Kind::Open('{'),
        '}' => Kind::Close('}'),
        '*' => Kind::Operator('*'),
        '#' => Kind::Postfix,
        '\\' | '\n' => Kind::Break,
        _ => Kind::Unknown,
    }
}

/// What a LaTeX command is. The brace after a [`Kind::Style`] or a [`Kind::Box`] is a part of it.
pub(super) fn command(name: &str) -> Kind {
    match name {
        "times" | "cdot" | "ast" => Kind::Operator('*'),
        "div" => Kind::Operator('/'),
        "frac" | "dfrac" | "tfrac" | "cfrac" => Kind::Fraction,
        "sqrt" => Kind::LatexRoot,
        "approx" => Kind::Equals,
        "boxed" | "fbox" => Kind::Box,
        "text" | "textbf" | "textit" | "textrm" | "texttt" | "mathrm" | "mathbf" | "boldsymbol" => {
            Kind::Style
        }
        "left" | "right" | "big" | "Big" | "bigg" | "Bigg" | "bigl" | "bigr" | "Bigl" | "Bigr"
        | "biggl" | "biggr" | "Biggl" | "Biggr" | "quad" | "qquad" | "displaystyle"
        | "textstyle" | "scriptstyle" => Kind::Blank,
        "to" | "rightarrow" | "Rightarrow" | "longrightarrow" | "Longrightarrow" | "implies" => {
            Kind::Arrow
        }
        "therefore" | "checkmark" | "item" => Kind::Separator,
        // `\n` is a line break that was escaped once too often.
        "newline" | "n" => Kind::Break,
        "ne" | "neq" | "dots" | "ldots" => Kind::Punctuation,
        _ => Kind::Unknown,
    }
}

/// What an HTML tag without attributes is. `name` is in lower case.
pub(super) fn tag(name: &str, is_closing: bool) -> Kind {
    match name {
        "answer" | "solution" | "final_answer" | "final" if is_closing => Kind::CloseTag,
        "answer" | "solution" | "final_answer" | "final" => Kind::OpenTag,
        "b" | "i" | "em" | "strong" | "code" | "span" => Kind::Blank,
        "br" | "p" | "div" | "pre" | "li" | "ul" | "ol" => Kind::Break,
        "sup" | "sub" | "del" | "s" | "strike" => Kind::Unknown,
        _ => Kind::Punctuation,
    }
}

/// The tokens that close or pad a model's turn, such as `<|im_end|>`.
macro_rules! closing_token {
    () => {
        r"(?:<[|｜][A-Za-z_▁]{1,40}[|｜]>|</s>|<(?:eos|pad|end_of_turn|seed:eos|turn\|)>|\[(?:EOS|PAD)\])"
    };
}
pub(super) static LAST_CLOSING_TOKEN: LazyLock<Regex> = pattern!(closing_token!(), "$");

/// Markup of several characters that ends a line: a closing token, a code fence with the name of its
/// language, or the start or end of a LaTeX environment that only lays out lines.
pub(super) static LINE_END: LazyLock<Regex> = pattern!(
    "^(?:",
    closing_token!(),
    r"|(?i-u:\[/answer\])|```+[a-z]{2,12}[ \r]*\n",
    r"|\\(?:begin|end)\{(?:align|aligned|equation|gather|gathered|split|array)\*?\}(?:\{[lcr]+\})?)",
);

/// Markdown that is harmless at the start of a line: a heading, a quote, a rule or a circled number.
pub(super) static LINE_START: LazyLock<Regex> =
    pattern!(r"^(?:#+ |> |(?:---+|===+|\*\*\*+|___+)[ \r]*(?:\n|$)|[①-⑳]|[0-9]\x{fe0f}?\x{20e3})");

/// "Step 2", but not the start of "the next step 2+3".
pub(super) static STEP_LABEL: LazyLock<Regex> = pattern!(
    r"^((?i-u:step) ?[0-9]+|步[骤驟] ?[0-9]+|第[0-9]+步)(?:[:：)、*,]|\.?\s+[^-+*/×÷^=x\\]|\.?$)"
);

/// What starts the list of the numbers that are left after a step.
pub(super) static LEFT_LABEL: LazyLock<Regex> =
    pattern!(r"^(?:(?i-u:(?:numbers )?(?:left|remaining)(?: numbers)?)|剩[余餘下]) *[:：]? *\[?");

/// The words that may stand in a closed marker. They name the answer or join its steps.
static HARMLESS_WORD: LazyLock<Regex> = pattern!(
    r"^(?:(?i-u:steps?|first|second|third|next|then|and|so|finally|therefore|thus|since|because",
    r"|the|final|answer|expression|equation|formula|solution|result|is)",
    r"|(?:第[一二三四五六七八九十]+步|步[骤驟]|首先|先|再|然[后後]|最[后後终終]|所以|答案|答|解|算式|表[达達]式|是|[为為])+)$",
);

/// Whether a piece of wrapping lists the numbers that are left.
pub(crate) fn is_left_list(wrapping: &str) -> bool {
    LEFT_LABEL.is_match(wrapping)
}

pub(super) fn is_harmless_word(word: &str) -> bool {
    HARMLESS_WORD.is_match(word)
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

/// Whether a word is the name of a function or a constant that no game has.
pub(super) fn is_mathematical(word: &str) -> bool {
    word.len() <= 5
        && is_among(word, &["abs", "ceil", "cos", "exp", "floor", "ln", "log", "pi", "sin", "tan"])
}

/// Whether a word between a formula and a number says that they are equal.
pub(super) fn says_equal(word: &str) -> bool {
    is_among(
        word,
        &[
            "is",
            "equals",
            "equal",
            "gives",
            "makes",
            "yields",
            "evaluates",
            "simplifies",
            "comes",
            "totals",
            "results",
        ],
    ) || matches!(word, "等于" | "等於" | "得")
}

/// Whether a word may stand beside one that [`says_equal`], as in "which is exactly equal to".
pub(super) fn pads_equality(word: &str) -> bool {
    is_among(word, &["which", "that", "this", "it", "to", "in", "out", "us", "exactly", "indeed"])
}
