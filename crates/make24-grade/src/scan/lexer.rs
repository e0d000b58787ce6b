//! Cuts a line of free text into the pieces that a formula is made of, and the prose between.

use std::ops::Range;

use crate::notation::{SUPERSCRIPTS, narrow};

/// What a piece of text could be, seen alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    /// A, J, Q or K.
    Letter,
    Open,
    Close,
    /// The `{` of a command that only changes the look of its argument.
    Styled,
    Operator,
    Minus,
    /// One or more `*`, which Markdown uses too.
    Stars,
    /// `x`, `:` or a long dash: an operator between two operands, and prose anywhere else.
    Doubtful,
    /// `!` or `#`.
    Postfix,
    Superscript,
    /// A function or command that comes before its operand, whether or not we know it.
    Function,
    Equals,
    /// Markup that means nothing, and is left out of the formula.
    Blank,
    /// The word before a list of the numbers that are left.
    Left,
    /// Ends a formula.
    Prose,
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub kind: Kind,
    pub place: Range<usize>,
}

/// White space is no piece, and a run of prose is one. With `has_repeat`, `1.(3)` is a number.
pub(super) fn pieces(line: &str, has_repeat: bool) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut start = 0;
    while let Some(first) = line[start..].chars().next() {
        if first.is_whitespace() {
            start += first.len_utf8();
            continue;
        }
        let repeating = has_repeat.then(|| repeating_length(&line[start..])).flatten();
        let (kind, length) = repeating
            .map_or_else(|| piece_at(&line[start..], first), |length| (Kind::Number, length));
        let end = start + length;
        match pieces.last_mut() {
            Some(last) if kind == Kind::Prose && last.kind == kind => last.place.end = end,
            _ => pieces.push(Piece { kind, place: start..end }),
        }
        start = end;
    }
    pieces
}

fn piece_at(text: &str, first: char) -> (Kind, usize) {
    let rest = &text[first.len_utf8()..];
    let kind = match narrow(first) {
        '0'..='9' => return (Kind::Number, number_length(text)),
        '.' if rest.starts_with(|c: char| c.is_ascii_digit()) && first == '.' => {
            return (Kind::Number, 1 + run(rest, is_digit));
        }
        // The dots of "so...4*6" are no decimal point.
        '.' => return (Kind::Prose, run(text, |c| narrow(c) == '.')),
        _ if first.is_ascii_alphabetic() => return word(text),
        '\\' if first == '\\' => return command(text),
        '*' => return (Kind::Stars, run(text, |c| narrow(c) == '*')),
        '-' | '=' if rest.starts_with('>') => return (Kind::Prose, first.len_utf8() + 1),
        '!' if rest.starts_with('=') && rest[1..].starts_with(' ') => {
            return (Kind::Prose, first.len_utf8() + 1);
        }
        '-' if matches!(first, '—' | '–') => Kind::Doubtful,
        '×' if matches!(first, '•' | '·') => Kind::Doubtful,
        ':' => Kind::Doubtful,
        '-' => Kind::Minus,
        '+' | '/' | '^' | '×' | '%' => Kind::Operator,
        '(' | '[' | '{' => Kind::Open,
        ')' | ']' | '}' => Kind::Close,
        '!' | '#' => Kind::Postfix,
        '=' | '≈' => Kind::Equals,
        '√' => Kind::Function,
        '$' | '&' | '\u{200b}' | '\u{feff}' | '\u{fe0f}' => Kind::Blank,
        _ if SUPERSCRIPTS.contains(&first) => Kind::Superscript,
        _ => Kind::Prose,
    };
    (kind, first.len_utf8())
}

/// The length in bytes of the characters at the start of `text` that pass `test`.
fn run(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

fn is_digit(c: char) -> bool {
    narrow(c).is_ascii_digit()
}

fn number_length(text: &str) -> usize {
    let whole = run(text, is_digit);
    match text[whole..].strip_prefix('.').map_or(0, |rest| run(rest, is_digit)) {
        0 => whole,
        fraction => whole + 1 + fraction,
    }
}

/// The length of the number such as `.(3)` or `1.1(6)` that `text` starts with.
fn repeating_length(text: &str) -> Option<usize> {
    let fraction = text.trim_start_matches(is_digit).strip_prefix('.')?;
    let period = fraction.trim_start_matches(is_digit).strip_prefix('(')?;
    let rest = period.trim_start_matches(is_digit).strip_prefix(')')?;
    period.starts_with(is_digit).then_some(text.len() - rest.len())
}

fn word(text: &str) -> (Kind, usize) {
    /// `KxQxJxA` is the longest run of letters that is still a formula.
    const LONGEST_PRODUCT: usize = 7;
    let head = &text.as_bytes()[..text.len().min(LONGEST_PRODUCT + 1)];
    let letters = &head[..head.iter().take_while(|b| b.is_ascii_alphabetic()).count()];
    if letters.len() <= LONGEST_PRODUCT && letters.iter().all(|b| b"AJQKxX".contains(b)) {
        return (if b"xX".contains(&letters[0]) { Kind::Doubtful } else { Kind::Letter }, 1);
    }
    let length = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (word, rest) = text.split_at(length);
    let is = |name: &str| word.eq_ignore_ascii_case(name);
    if is("sqrt") || (rest.starts_with('(') && word.len() > 2) {
        return (Kind::Function, length);
    }
    if is("left") || is("remaining") {
        let list = rest.trim_start().trim_start_matches("numbers").trim_start();
        if list.starts_with(|c: char| c.is_ascii_digit() || ":[-".contains(c)) {
            return (Kind::Left, text.len() - list.len());
        }
    }
    let space = usize::from(is("step") && rest.starts_with(' '));
    let digits = run(&rest[space..], is_digit);
    // The point in "so.4*6" ends a sentence.
    let point = usize::from(rest[space + digits..].starts_with('.'));
    (Kind::Prose, length + space + digits + point)
}

/// `text` starts with a backslash.
fn command(text: &str) -> (Kind, usize) {
    let length = 1 + text[1..].bytes().take_while(u8::is_ascii_alphabetic).count();
    let kind = match &text[1..length] {
        "" => {
            return match text.as_bytes().get(1) {
                Some(b'(' | b')' | b'[' | b']' | b',' | b';' | b':' | b'!' | b' ') => {
                    (Kind::Blank, 2)
                }
                Some(b'{') => (Kind::Open, 2),
                Some(b'}') => (Kind::Close, 2),
                Some(b'*') => (Kind::Operator, 2),
                Some(b'#') => (Kind::Postfix, 2),
                Some(b'\\') => (Kind::Prose, 2),
                _ => (Kind::Prose, 1),
            };
        }
        "times" | "cdot" | "ast" | "div" | "mod" | "bmod" => Kind::Operator,
        "approx" => Kind::Equals,
        "boxed" | "fbox" | "text" | "textbf" | "texttt" | "mathrm" | "mathbf"
            if text[length..].starts_with('{') =>
        {
            return (Kind::Styled, length + 1);
        }
        "left" | "right" | "big" | "Big" | "bigg" | "Bigg" | "bigl" | "bigr" | "Bigl" | "Bigr"
        | "biggl" | "biggr" | "displaystyle" | "textstyle" | "scriptstyle" => Kind::Blank,
        "begin" | "end" | "quad" | "qquad" | "ne" | "neq" | "to" | "rightarrow" | "Rightarrow"
        | "longrightarrow" | "implies" | "therefore" | "checkmark" | "item" | "newline" | "n" => {
            Kind::Prose
        }
        _ => Kind::Function,
    };
    (kind, length)
}
