//! Settles from its neighbours whether a piece is arithmetic or punctuation.
//!
//! In doubt a piece stays in the formula, which then fails to parse: dropping it could turn a
//! wrong answer into a right one.

use super::lexer::{Kind, Piece};

/// Leaves no `Styled`, `Stars`, `Doubtful` or `Blank`.
pub(super) fn settle(line: &str, pieces: &mut Vec<Piece>, has_factorial: bool) {
    drop_styles(pieces);
    for at in 0..pieces.len() {
        pieces[at].kind = Place { line, pieces, at }.meaning(has_factorial);
    }
    pieces.retain(|piece| piece.kind != Kind::Blank);
    mark_asides(line, pieces);
}

fn drop_styles(pieces: &mut Vec<Piece>) {
    let mut open: Vec<Kind> = Vec::new();
    pieces.retain(|piece| match piece.kind {
        Kind::Open | Kind::Styled => {
            open.push(piece.kind);
            piece.kind == Kind::Open
        }
        Kind::Close => open.pop() != Some(Kind::Styled),
        kind => kind != Kind::Blank,
    });
}

/// One piece among the others, of which those before it are already settled.
struct Place<'p> {
    line: &'p str,
    pieces: &'p [Piece],
    at: usize,
}

impl Place<'_> {
    fn kind(&self, offset: isize) -> Kind {
        let piece = self.at.checked_add_signed(offset).and_then(|at| self.pieces.get(at));
        piece.map_or(Kind::Prose, |piece| piece.kind)
    }

    fn meaning(&self, has_factorial: bool) -> Kind {
        let Piece { kind, place } = &self.pieces[self.at];
        let (head, tail) = (&self.line[..place.start], &self.line[place.end..]);
        let text = &self.line[place.clone()];
        let spaced_before = head.is_empty() || head.ends_with(char::is_whitespace);
        let spaced_after = tail.is_empty() || tail.starts_with(char::is_whitespace);
        let (before, after) = (self.kind(-1), self.kind(1));
        let is_between = ends_operand(before) && (starts_operand(after) || after == Kind::Minus);
        let follows_result = before == Kind::Number && self.kind(-2) == Kind::Equals;
        let is_sign =
            |kind| matches!(kind, Kind::Operator | Kind::Minus | Kind::Stars | Kind::Doubtful);
        match kind {
            Kind::Letter if !is_sign(before) && !is_sign(after) => Kind::Prose,
            Kind::Letter if tail.starts_with([':', '：']) && !is_sign(before) => Kind::Prose,
            Kind::Stars if is_between && (text.len() == 1 || spaced_before == spaced_after) => {
                Kind::Operator
            }
            // "4*6 * two" is cut short, where "**4*6**" is only bold.
            Kind::Stars if text == "*" && ends_operand(before) && spaced_before => Kind::Operator,
            Kind::Stars if text == "*" && head.ends_with('|') => Kind::Operator,
            Kind::Stars if is_between => Kind::Prose,
            Kind::Stars => Kind::Blank,
            Kind::Doubtful if text == "：" || (text == ":" && spaced_before != spaced_after) => {
                Kind::Prose
            }
            Kind::Doubtful if is_between => Kind::Operator,
            Kind::Doubtful if text == "–" && starts_operand(after) && !spaced_after => {
                Kind::Minus
            }
            Kind::Doubtful => Kind::Prose,
            // A bullet, or a dash in a sentence.
            Kind::Minus if before == Kind::Prose && spaced_before && spaced_after => {
                if head.trim_end().ends_with(':') { Kind::Minus } else { Kind::Prose }
            }
            Kind::Minus if follows_result && after == Kind::Prose => Kind::Prose,
            Kind::Postfix if !ends_operand(before) => Kind::Prose,
            Kind::Postfix
                if matches!(text, "!" | "！")
                    && matches!(after, Kind::Prose | Kind::Postfix | Kind::Stars) =>
            {
                if has_factorial && !follows_result {
                    Kind::Postfix
                } else {
                    Kind::Prose
                }
            }
            kind => *kind,
        }
    }
}

pub(super) fn ends_operand(kind: Kind) -> bool {
    matches!(kind, Kind::Number | Kind::Letter | Kind::Close | Kind::Postfix | Kind::Superscript)
}

pub(super) fn starts_operand(kind: Kind) -> bool {
    matches!(kind, Kind::Number | Kind::Letter | Kind::Open | Kind::Function)
}

/// Brackets around words or a whole equation are prose, and so are those of `1)` and `(1)`.
fn mark_asides(line: &str, pieces: &mut [Piece]) {
    let mut open: Vec<usize> = Vec::new();
    let mut last_break = None;
    for at in 0..pieces.len() {
        let starts_item = |first: usize| {
            let is_first = first == 0 || pieces[first - 1].kind == Kind::Prose;
            let goes_on = pieces.get(at + 1).is_some_and(|next| starts_operand(next.kind));
            is_first && goes_on && line[pieces[at].place.end..].starts_with(' ')
        };
        match pieces[at].kind {
            Kind::Open => open.push(at),
            Kind::Prose | Kind::Left | Kind::Equals => last_break = Some(at),
            Kind::Close => {
                let after_number = at > 0 && pieces[at - 1].kind == Kind::Number;
                let is_aside = match open.pop() {
                    Some(start) => {
                        let is_item = after_number && start + 2 == at && starts_item(start);
                        let is_aside = is_item || last_break > Some(start);
                        if is_aside {
                            pieces[start].kind = Kind::Prose;
                        }
                        is_aside
                    }
                    None => after_number && (at == 1 || pieces[at - 2].kind == Kind::Prose),
                };
                if is_aside {
                    pieces[at].kind = Kind::Prose;
                    last_break = Some(at);
                }
            }
            _ => {}
        }
    }
    // One that is never closed, before words: "= 24 (as wanted".
    for start in open {
        if pieces.get(start + 1).is_some_and(|next| matches!(next.kind, Kind::Prose | Kind::Left)) {
            pieces[start].kind = Kind::Prose;
        }
    }
}
