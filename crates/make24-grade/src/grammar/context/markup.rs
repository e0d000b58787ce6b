//! Markup that comes in pairs: styles, boxes, answer tags and emphasis.

use super::{Context, Frame};
use crate::grammar::piece::Kind;

impl Context<'_> {
    /// Blanks the braces of each style. Boxes and answer tags become brackets for now, and are
    /// returned.
    pub(super) fn pair_braces(&mut self) -> Vec<Frame> {
        let (mut braces, mut tags, mut frames) = (Vec::new(), Vec::new(), Vec::new());
        for at in 0..self.pieces.len() {
            let open = match self.pieces[at].kind {
                Kind::Open('{') | Kind::Style | Kind::Box => {
                    braces.push(at);
                    None
                }
                Kind::OpenTag => {
                    tags.push(at);
                    None
                }
                Kind::Close('}') => braces.pop(),
                Kind::CloseTag => tags.pop(),
                _ => None,
            };
            let Some(open) = open else { continue };
            let kinds = match self.pieces[open].kind {
                Kind::Style => [Kind::Blank; 2],
                Kind::Box | Kind::OpenTag => {
                    let [open, close] = [open, at].map(|at| self.pieces[at].place.start);
                    frames.push(Frame { open, close });
                    [Kind::Open('('), Kind::Close(')')]
                }
                _ => continue,
            };
            [self.pieces[open].kind, self.pieces[at].kind] = kinds;
        }
        for piece in &mut self.pieces {
            if matches!(piece.kind, Kind::Style | Kind::Box | Kind::OpenTag | Kind::CloseTag) {
                piece.kind = Kind::Blank;
            }
        }
        frames
    }

    /// A box or a pair of tags is a pair of brackets if it is an operand. Otherwise it is markup.
    pub(super) fn settle_frame(&mut self, frame: &Frame) {
        let find = |start| self.pieces.binary_search_by_key(&start, |piece| piece.place.start).ok();
        let (Some(open), Some(close)) = (find(frame.open), find(frame.close)) else { return };
        let is_box = self.text(open).starts_with('\\');
        let (before, after) = (self.kind(open, -1), self.kind(close, 1));
        // In "to make 24 \boxed{…}", or after another box, no multiplication is implied.
        let is_factor_before = is_box
            && before.ends_operand()
            && (self.touches_before(open) || !self.is_target(open - 1));
        let is_frame_after = || self.text(close + 1).starts_with(r"\boxed");
        let is_factor_after = is_box && after.starts_operand() && !is_frame_after();
        if before.awaits_operand() || after.follows_operand() || is_factor_before || is_factor_after
        {
            return;
        }
        // A tag holds all of its answer, even after `=`.
        let stands_apart = before.ends_operand() || (!is_box && before == Kind::Equals);
        self.pieces[open].kind = if stands_apart { Kind::Separator } else { Kind::Blank };
        self.pieces[close].kind =
            if after.starts_operand() { Kind::Separator } else { Kind::Blank };
    }

    /// Blanks the marks of emphasis that come in pairs, and makes operators of stars that multiply.
    pub(super) fn pair_emphasis(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for at in 0..self.pieces.len() {
            if self.pieces[at].kind != Kind::Emphasis {
                continue;
            }
            let (spaced_before, spaced_after) =
                (self.is_spaced_before(at), self.is_spaced_after(at));
            let marks = self.text(at);
            let closes = open.last().is_some_and(|&open| self.text(open) == marks)
                && (!spaced_before || marks.len() > 1);
            let ends_a_formula = self.touches_before(at) && self.kind(at, -1).ends_operand();
            let operator = match marks {
                "*" | "＊" if !(closes && spaced_after) => Some('*'),
                "**" if spaced_before == spaced_after => Some('^'),
                _ => None,
            };
            if let Some(operator) = operator.filter(|_| self.is_between_operands(at)) {
                self.pieces[at].kind = Kind::Operator(operator);
            } else if closes {
                let pair = open.pop().into_iter().chain([at]);
                pair.for_each(|at| self.pieces[at].kind = Kind::Blank);
            } else if !spaced_after && !ends_a_formula {
                open.push(at);
            }
        }
    }
}
