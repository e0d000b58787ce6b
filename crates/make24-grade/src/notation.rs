//! Rewrites LaTeX, Unicode signs and card letters in the ASCII that the parser reads.
//!
//! Unicode's own compatibility forms are no use here: they turn `5²` into `52`.

use std::iter::Peekable;

use make24_check::Reason;

pub(crate) const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// What the argument being read belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Numerator,
    Denominator,
    Group,
    /// The argument of a command that only changes the font.
    Styled,
}

/// `letters` holds the values of A, J, Q and K.
pub(crate) fn to_ascii(text: &str, letters: [u64; 4]) -> Result<String, Reason> {
    if text.bytes().all(|byte| matches!(byte, b' ' | b'('..=b'9' | b'=')) {
        return Ok(text.to_owned());
    }
    let mut chars = text.chars().map(narrow).peekable();
    let mut out = String::with_capacity(text.len());
    let mut open: Vec<Argument> = Vec::new();
    while let Some(c) = chars.next() {
        let mut next = None;
        match c {
            '\\' => next = command(&mut chars, &mut out)?,
            '{' => {
                open.push(Argument::Group);
                out.push('(');
            }
            '}' => next = close(open.pop().ok_or(Reason::Syntax)?, &mut out),
            '$' | '&' | '\u{200b}' | '\u{feff}' => {}
            // Spaced, so that two of them are not the `**` of a power.
            '×' => out.push_str(" * "),
            '√' => out.push_str("sqrt"),
            // Much of Europe divides so. With a space on one side alone, it ends a label.
            ':' if out.ends_with(' ') == (chars.peek() == Some(&' ')) => out.push('/'),
            _ if c.is_ascii_alphabetic() => {
                let word = word(Some(c), &mut chars).to_ascii_lowercase();
                if word == "sqrt" {
                    out.push_str("sqrt");
                    continue;
                }
                // `KxQ` is a product, but `JQ` is two numbers with nothing between them.
                for letter in word.chars() {
                    match "ajqk".find(letter) {
                        Some(rank) => out += &format!(" {} ", letters[rank]),
                        None if letter == 'x' => out.push_str(" * "),
                        None => return Err(Reason::Syntax),
                    }
                }
            }
            _ if SUPERSCRIPTS.contains(&c) => {
                let digit = |c: char| SUPERSCRIPTS.iter().position(|&s| s == c);
                let more = std::iter::from_fn(|| chars.next_if(|c| SUPERSCRIPTS.contains(c)));
                out.push('^');
                out.extend([c].into_iter().chain(more).filter_map(digit).map(|d| d.to_string()));
                out.push(' ');
            }
            _ => out.push(c),
        }
        // An argument is a group in braces or, as in `\frac83`, one digit.
        while let Some(argument) = next {
            while chars.next_if_eq(&' ').is_some() {}
            out.push(if argument == Argument::Styled { ' ' } else { '(' });
            next = match chars.next() {
                Some('{') => {
                    open.push(argument);
                    None
                }
                Some(digit @ '0'..='9') => {
                    out.push(digit);
                    close(argument, &mut out)
                }
                _ => return Err(Reason::Syntax),
            };
        }
    }
    if open.is_empty() { Ok(out) } else { Err(Reason::Syntax) }
}

/// Ends an argument, and returns the one that must follow it.
fn close(argument: Argument, out: &mut String) -> Option<Argument> {
    out.push_str(match argument {
        Argument::Numerator => ")/",
        Argument::Denominator => "))",
        Argument::Group => ")",
        Argument::Styled => " ",
    });
    (argument == Argument::Numerator).then_some(Argument::Denominator)
}

fn word(first: Option<char>, chars: &mut Peekable<impl Iterator<Item = char>>) -> String {
    let rest = std::iter::from_fn(|| chars.next_if(char::is_ascii_alphabetic));
    first.into_iter().chain(rest).collect()
}

/// Reads what follows a backslash, and returns the argument that it expects.
fn command(
    chars: &mut Peekable<impl Iterator<Item = char>>,
    out: &mut String,
) -> Result<Option<Argument>, Reason> {
    let (text, argument) = match word(None, chars).as_str() {
        "" => match chars.next() {
            Some('(' | ')' | '[' | ']' | ',' | ';' | ':' | '!' | ' ') => (" ", None),
            Some('{') => ("{", None),
            Some('}') => ("}", None),
            Some('#') => ("#", None),
            Some('*') => ("*", None),
            _ => return Err(Reason::Syntax),
        },
        "times" | "cdot" | "ast" => (" * ", None),
        "div" => (" / ", None),
        "frac" | "dfrac" | "tfrac" | "cfrac" => ("(", Some(Argument::Numerator)),
        "sqrt" => ("sqrt", Some(Argument::Group)),
        "overline" => ("", Some(Argument::Group)),
        "boxed" | "fbox" | "text" | "textbf" | "texttt" | "mathrm" | "mathbf" => {
            ("", Some(Argument::Styled))
        }
        "left" | "right" | "big" | "Big" | "bigg" | "Bigg" | "bigl" | "bigr" | "Bigl" | "Bigr"
        | "biggl" | "biggr" | "quad" | "qquad" | "displaystyle" | "textstyle" | "scriptstyle" => {
            (" ", None)
        }
        _ => return Err(Reason::Syntax),
    };
    // A bar means repeating digits, and only after a decimal point.
    let after_point = out.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('.');
    if text.is_empty() && argument == Some(Argument::Group) && !after_point {
        return Err(Reason::Syntax);
    }
    out.push_str(text);
    Ok(argument)
}

/// The plain form of a full-width character or a typographic sign.
pub(crate) fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        '×' | '✕' | '✖' | '⨯' | '·' | '⋅' | '∙' | '•' | '∗' => '×',
        '÷' | '∕' | '⁄' | '➗' => '/',
        '−' | '–' | '—' | '‐' | '‑' | '➖' => '-',
        '➕' => '+',
        '【' | '〔' => '[',
        '】' | '〕' => ']',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}
