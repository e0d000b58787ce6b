//! Spells a run of arithmetic in the ASCII that the parser reads.

use super::lexer::card_rank;
use super::piece::{Kind, Piece, SUPERSCRIPTS, is_digit, narrow};

/// What a LaTeX argument, or any other pair of braces, belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Numerator,
    Denominator,
    Group,
}

impl Argument {
    /// Ends the argument, and returns the one that must follow it.
    fn close(self, out: &mut String) -> Option<Self> {
        out.push_str(match self {
            Self::Numerator => ")/",
            Self::Denominator => "))",
            Self::Group => ")",
        });
        (self == Self::Numerator).then_some(Self::Denominator)
    }
}

/// `None` if the run has a piece that no formula may have. `letters` holds the values of A, J, Q
/// and K. Spacing is kept, since it tells `8 / 1/3` from `8/1 / 3`.
pub(super) fn spell(reply: &str, run: &[Piece], letters: [u64; 4]) -> Option<String> {
    let mut out = String::with_capacity(2 * run.len() + 16);
    let mut braces: Vec<Argument> = Vec::new();
    let mut expected: Option<Argument> = None;
    for (at, piece) in run.iter().enumerate() {
        let mut text = piece.text(reply);
        if at > 0 && !run[at - 1].touches(piece) {
            out.push(' ');
        }
        // An argument is a group in braces or, as in `\frac83`, one digit.
        while let Some(argument) = expected
            && let Some(digit) = text.chars().next().filter(char::is_ascii_digit)
        {
            out.extend(['(', digit]);
            (expected, text) = (argument.close(&mut out), &text[1..]);
        }
        match piece.kind {
            _ if text.is_empty() => {}
            Kind::Open('{') => {
                out.push('(');
                braces.push(expected.take().unwrap_or(Argument::Group));
            }
            _ if expected.is_some() => return None,
            Kind::Close('}') => expected = braces.pop()?.close(&mut out),
            Kind::Number => number(text, &mut out),
            Kind::Card => out += &format!(" {} ", letters[card_rank(text.chars().next()?)?]),
            Kind::Operator(sign) if text.starts_with(sign) && sign != '*' => out.push(sign),
            // The spaces keep `××` from being a power, and `8÷3` from being one number.
            Kind::Operator(sign) => out.extend([' ', sign, ' ']),
            Kind::Postfix => out.extend(text.trim_start_matches('\\').chars().map(narrow)),
            Kind::Superscript => {
                let digit =
                    |c| char::from_digit(SUPERSCRIPTS.iter().position(|&s| s == c)? as u32, 10);
                out.extend(['^'].into_iter().chain(text.chars().filter_map(digit)).chain([' ']));
            }
            Kind::Root => out.push_str("sqrt"),
            Kind::LatexRoot => {
                out.push_str("sqrt");
                expected = Some(Argument::Group);
            }
            Kind::Fraction => {
                out.push('(');
                expected = Some(Argument::Numerator);
            }
            // The parser would take the `(6)` of `1.5(6)` for repeating digits.
            Kind::Open(bracket) => out.extend([' ', bracket]),
            Kind::Close(bracket) => out.push(bracket),
            Kind::Equals => out.push('='),
            _ => return None,
        }
    }
    (expected.is_none() && braces.is_empty()).then_some(out)
}

/// Leaves out the marks between thousands, and puts repeating digits in brackets.
fn number(text: &str, out: &mut String) {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return out.push_str(text);
    }
    let (fixed, period) = text.split_once(r"\overline").unwrap_or((text, ""));
    out.extend(fixed.chars().map(narrow).filter(|&c| is_digit(c) || ".()".contains(c)));
    out.push_str(&period.replace('{', "(").replace('}', ")"));
}
