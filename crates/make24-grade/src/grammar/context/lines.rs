//! The starts and ends of lines: lists, and formulas that go on in the next line.

use std::ops::Range;

use make24_check::Unary;

use super::{Context, Frame};
use crate::Question;
use crate::grammar::lexer::starts_line;
use crate::grammar::piece::{Kind, Piece};

impl Context<'_> {
    /// Makes separators of bullets, and of the numbers of a list that counts from 1.
    pub(super) fn mark_lists(&mut self, frames: &[Frame]) {
        let mut last_number = 0;
        for at in 0..self.pieces.len() {
            if self.is_bullet(at, frames) {
                self.pieces[at].kind = Kind::Separator;
            } else if let Some((number, marks)) = self.item_number(at) {
                let is_in_turn = number == 1 || number == last_number + 1;
                last_number = number;
                for mark in marks.filter(|&mark| is_in_turn || mark != at) {
                    self.pieces[mark].kind = Kind::Separator;
                }
            }
        }
    }

    /// The number of the list item that is numbered at `at`, and the pieces of `1.`, `1)` or `(1)`.
    fn item_number(&self, at: usize) -> Option<(u8, Range<usize>)> {
        let is_marked = match self.kind(at, 1) {
            Kind::Separator => matches!(self.text(at + 1), "." | "、"),
            kind => kind == Kind::Close(')'),
        };
        let starts_item = self.kind(at, 2).starts_operand() || self.kind(at, 2) == Kind::Word;
        if self.kind(at, 0) != Kind::Number || !is_marked || !starts_item {
            return None;
        }
        // `(1) 3*8` could be a product, so only a step is numbered so.
        let is_bracketed = self.kind(at, -1) == Kind::Open('(')
            && self.kind(at, 1) == Kind::Close(')')
            && self.is_spaced_after(at + 1)
            && self.rest_of_line(at).any(|kind| kind == Kind::Equals);
        let first = at - usize::from(is_bracketed);
        let follows_result =
            self.kind(first, -1) == Kind::Number && self.kind(first, -2) == Kind::Equals;
        let is_first = !self.kind(first, -1).is_arithmetic() || follows_result;
        Some((self.text(at).parse().ok().filter(|_| is_first)?, first..at + 2))
    }

    /// Whether a `-`, `*` or `+` starts an item of a list.
    fn is_bullet(&self, at: usize, frames: &[Frame]) -> bool {
        let is_sign = |at: usize| {
            matches!(self.text(at), "-" | "*" | "+" | "–" | "—") && self.is_spaced_after(at)
        };
        if !is_sign(at) {
            return false;
        }
        let begins_line = |at: usize| starts_line(self.reply, self.pieces[at].place.start);
        let is_like = |other: usize| other != at && is_sign(other) && begins_line(other);
        let is_one_of_several = || {
            let end = at + self.rest_of_line(at).count();
            let next_line = (end..self.pieces.len()).find(|&at| self.kind(at, 0) != Kind::Break);
            next_line.or(self.line_above(at).map(|line| line.start)).is_some_and(is_like)
                || self.line_above(at).is_some_and(|line| is_like(line.start))
        };
        if !begins_line(at) {
            // The first item may stand right behind its tag.
            let is_first = at == 0 || self.text(at - 1).starts_with('<');
            return is_first && !self.is_in_maths(at, frames) && is_one_of_several();
        }
        let Question { cards, rules, .. } = self.question;
        let may_negate = self.kind(at, 0) == Kind::MINUS
            && self.kind(at, 1).starts_operand()
            && (rules.unary.contains(&Unary::Negate)
                || cards.iter().any(|card| card.value() < num_traits::zero()));
        let follows_item = self.line_above(at).is_some_and(|line| is_like(line.start));
        !self.is_in_maths(at, frames)
            && (follows_item || !self.continues_line_above(at))
            && (!may_negate || is_one_of_several())
    }

    /// Whether the piece is the first of a box or of a displayed formula, which have no bullets.
    fn is_in_maths(&self, at: usize, frames: &[Frame]) -> bool {
        let start = self.pieces[at].place.start;
        let before = self.reply[..start].trim_end();
        let is_box = |frame: &Frame| self.reply[frame.open..].starts_with('\\');
        let opens_display = || {
            let passage = before.get(self.pieces[0].place.start..).unwrap_or_default();
            at == 0 || !self.kind(at, -2).is_arithmetic() || passage.matches("$$").count() % 2 == 1
        };
        before.ends_with(r"\[")
            || before.ends_with('{')
            || (before.ends_with("$$") && opens_display())
            || frames
                .iter()
                .any(|frame| is_box(frame) && (frame.open..frame.close).contains(&start))
    }

    /// The pieces of the last line before `at` that has any.
    fn line_above(&self, at: usize) -> Option<Range<usize>> {
        let is_break = |piece: &Piece| piece.kind == Kind::Break;
        let own_start = self.pieces[..at].iter().rposition(is_break)?;
        let last = self.pieces[..own_start].iter().rposition(|piece| !is_break(piece))?;
        Some(self.pieces[..last].iter().rposition(is_break).map_or(0, |at| at + 1)..last + 1)
    }

    /// Whether the operator that starts a line at `at` goes on with a formula in the line above.
    /// An operator that starts a sentence, or a step with an operator of its own, continues nothing.
    fn continues_line_above(&self, at: usize) -> bool {
        let ends_in_formula = self.line_above(at).is_some_and(|line| {
            let kinds = self.pieces[line].iter().rev().map(|piece| piece.kind);
            let mut formula = kinds.take_while(|kind| kind.is_arithmetic()).peekable();
            formula.peek().is_some_and(|last| last.ends_operand())
                && formula.any(|kind| kind != Kind::Number)
        });
        let own = || self.rest_of_line(at + 1);
        let work = || own().take_while(|&kind| kind.is_arithmetic() && kind != Kind::Equals);
        let is_step = own().nth(work().count()) == Some(Kind::Equals)
            && work().any(|kind| !matches!(kind, Kind::Number | Kind::Open(_) | Kind::Close(_)));
        let is_sentence = work().count() == 0 || own().any(|kind| kind == Kind::Word);
        let may_start_line = matches!(self.text(at), "-" | "*" | "+" | "–" | "—" | "−");
        ends_in_formula && !(may_start_line && (is_step || is_sentence))
    }

    /// Blanks the line breaks inside a formula.
    pub(super) fn join_lines(&mut self) {
        let mut start = 0;
        while start < self.pieces.len() {
            let end =
                start + self.pieces[start..].iter().take_while(|p| p.kind == Kind::Break).count();
            let (before, after) = (self.kind(start, -1), self.kind(end, 0));
            let is_left_open = matches!(before, Kind::Open(_) | Kind::Equals)
                || (before.awaits_operand() && self.kind(start, -2).is_arithmetic());
            let is_joined = end > start
                && match after {
                    Kind::Equals | Kind::Close(_) => before.ends_operand(),
                    _ if is_left_open => after.starts_operand() || after == Kind::MINUS,
                    _ => after.follows_operand() && self.continues_line_above(end),
                };
            if is_joined {
                self.pieces[start..end].iter_mut().for_each(|piece| piece.kind = Kind::Blank);
            }
            start = end + 1;
        }
    }
}
