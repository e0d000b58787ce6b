//! Finds the formulas in free text, in time that is linear in its length.

mod context;
mod lexer;
mod wrap;

use std::ops::Range;

use make24_check::{Rules, Unary};

use self::context::{ends_operand, starts_operand};
use self::lexer::{Kind, Piece};
pub(crate) use self::wrap::unwrapped;
use crate::Question;

/// A run of arithmetic with two numbers or an operator in it. It need not parse.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// Where the formula stands in the text that was scanned.
    pub place: Range<usize>,
    /// The formula without markup.
    pub text: String,
}

impl Formula {
    /// Whether the formula says what it equals.
    pub fn is_step(&self) -> bool {
        self.text.contains(['=', '＝'])
    }

    /// Whether the formula starts with `=`, and so goes on from the line before.
    fn goes_on(&self) -> bool {
        self.text.starts_with(['=', '＝'])
    }
}

/// The formulas of `text`, the last first. Lines are scanned only as they are needed.
pub(crate) fn backwards<'t>(
    text: &'t str,
    question: Question<'t>,
) -> impl Iterator<Item = Formula> + use<'t> {
    let mut end = text.len();
    let lines = text.rsplit('\n').map(move |line| {
        let start = end - line.len();
        end = start.saturating_sub(1);
        (start, line)
    });
    let mut found = lines
        .flat_map(move |(start, line)| in_line(line, start, question.rules).into_iter().rev())
        .peekable();
    std::iter::from_fn(move || {
        loop {
            let mut parts = vec![found.next()?];
            while let Some(head) = parts.last().filter(|part| part.goes_on())
                && let Some(before) = found.next_if(|before| {
                    let between = &text[before.place.end..head.place.start];
                    between.chars().all(|c| c.is_whitespace() || r"\$&[]()".contains(c))
                })
            {
                parts.push(before);
            }
            let place = parts[parts.len() - 1].place.start..parts[0].place.end;
            let joined: Vec<&str> = parts.iter().rev().map(|part| part.text.as_str()).collect();
            let joined = joined.join(" ");
            let text = joined.trim_matches(['=', '＝', ' ']);
            // What is left of "x = 24" is only a number.
            if !text.trim_start_matches('-').chars().all(|c| c.is_ascii_digit() || c == '.') {
                return Some(Formula { place, text: text.to_owned() });
            }
        }
    })
}

/// The formulas of `text`, in order.
pub(crate) fn formulas(text: &str, question: Question<'_>) -> Vec<Formula> {
    let mut formulas: Vec<Formula> = backwards(text, question).collect();
    formulas.reverse();
    formulas
}

/// `line` stands at `offset` in its text.
fn in_line(line: &str, offset: usize, rules: &Rules) -> Vec<Formula> {
    let could_count = |b: u8| b.is_ascii_digit() || !b.is_ascii() || b"+*/=".contains(&b);
    if !line.bytes().any(could_count) {
        return Vec::new();
    }
    let mut pieces = lexer::pieces(line, rules.repeat);
    let is_factorial = |op: &Unary| matches!(op, Unary::Factorial | Unary::DoubleFactorial);
    context::settle(line, &mut pieces, rules.unary.iter().any(is_factorial));
    let mut formulas = Vec::new();
    let mut start = 0;
    let mut in_list = false;
    for end in 0..=pieces.len() {
        let next = pieces.get(end).map_or(Kind::Prose, |piece| piece.kind);
        let is_prose = matches!(next, Kind::Prose | Kind::Left);
        if !is_prose && !starts_another(line, &pieces[start..=end]) {
            continue;
        }
        let run = &pieces[start..end];
        // The `8/3` of `(left: 8/3 3 8)` is a number, not a formula.
        in_list &= !run.iter().any(|piece| piece.kind == Kind::Equals);
        if !in_list && is_formula(run) {
            let place = offset + run[0].place.start..offset + run[run.len() - 1].place.end;
            formulas.push(Formula { place, text: text_of(line, run) });
        }
        let has_words = || line[pieces[end].place.clone()].contains(char::is_alphabetic);
        in_list = next == Kind::Left || (in_list && end < pieces.len() && !has_words());
        start = end + usize::from(is_prose);
    }
    formulas
}

/// Whether the last piece of `run` starts a new formula, as in `10-4=6 6*4=24`.
fn starts_another(line: &str, run: &[Piece]) -> bool {
    let [.., before, last] = run else { return false };
    let after_result = matches!(run, [.., sign, _, _] if sign.kind == Kind::Equals);
    let both_numbers = before.kind == Kind::Number && last.kind == Kind::Number;
    is_spaced(line, before, last)
        && before.kind == Kind::Number
        && starts_operand(last.kind)
        && (both_numbers || after_result)
}

/// Markup counts as a space too, where two pieces would otherwise join into another number or name.
fn is_spaced(line: &str, before: &Piece, after: &Piece) -> bool {
    let gap = &line[before.place.end..after.place.start];
    let would_join = line[before.place.clone()].ends_with(char::is_alphanumeric)
        && !matches!(after.kind, Kind::Open | Kind::Close);
    gap.contains(char::is_whitespace) || (!gap.is_empty() && would_join)
}

fn is_formula(run: &[Piece]) -> bool {
    let numbers = run.iter().filter(|piece| matches!(piece.kind, Kind::Number | Kind::Letter));
    let has = |kinds: &[Kind]| run.iter().any(|piece| kinds.contains(&piece.kind));
    match numbers.count() {
        0 => false,
        1 => {
            run[0].kind == Kind::Equals || has(&[Kind::Postfix, Kind::Superscript]) || has_root(run)
        }
        _ => true,
    }
}

fn has_root(run: &[Piece]) -> bool {
    run[0].kind == Kind::Function && run.last().is_some_and(|last| ends_operand(last.kind))
}

/// The pieces, with one space wherever the line has any.
fn text_of(line: &str, run: &[Piece]) -> String {
    let mut text = String::new();
    for (at, piece) in run.iter().enumerate() {
        if at > 0 && is_spaced(line, &run[at - 1], piece) {
            text.push(' ');
        }
        // "Nearly" is a claim like any other, and must be exactly true.
        text.push_str(if piece.kind == Kind::Equals { "=" } else { &line[piece.place.clone()] });
    }
    text
}
