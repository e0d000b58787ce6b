//! Settles from its neighbours whether a piece is arithmetic or prose.
//!
//! In doubt a piece is arithmetic, and the formula beside it then fails. Taking it for prose could
//! turn a wrong answer into a right one.

mod lines;
mod markup;
mod signs;

use super::piece::{Kind, Piece};
use crate::Question;

/// The pieces of a passage, while they are being settled.
pub(super) struct Context<'c> {
    pub reply: &'c str,
    pub pieces: Vec<Piece>,
    pub question: Question<'c>,
}

/// Two pieces that enclose an answer, by their offsets in the reply.
struct Frame {
    open: usize,
    close: usize,
}

impl Context<'_> {
    /// The pieces, of which each is now arithmetic, a separator, a break, a word or punctuation.
    pub fn settled(mut self) -> Vec<Piece> {
        let frames = self.pair_braces();
        self.drop_blanks();
        self.pair_emphasis();
        self.drop_blanks();
        for at in 0..self.pieces.len() {
            self.pieces[at].kind = self.meaning(at);
        }
        self.mark_lists(&frames);
        self.mark_spoken_equals();
        self.mark_asides();
        self.join_lines();
        self.drop_blanks();
        frames.iter().for_each(|frame| self.settle_frame(frame));
        self.drop_blanks();
        self.pieces
    }

    /// The kind of the piece `offset` places from `at`. Beyond the passage a line has ended.
    fn kind(&self, at: usize, offset: isize) -> Kind {
        let piece = at.checked_add_signed(offset).and_then(|at| self.pieces.get(at));
        piece.map_or(Kind::Break, |piece| piece.kind)
    }

    fn text(&self, at: usize) -> &str {
        self.pieces[at].text(self.reply)
    }

    fn is_spaced_before(&self, at: usize) -> bool {
        self.reply[..self.pieces[at].place.start]
            .chars()
            .next_back()
            .is_none_or(char::is_whitespace)
    }

    fn is_spaced_after(&self, at: usize) -> bool {
        self.reply[self.pieces[at].place.end..].chars().next().is_none_or(char::is_whitespace)
    }

    fn touches_before(&self, at: usize) -> bool {
        at > 0 && self.pieces[at - 1].touches(&self.pieces[at])
    }

    fn touches_after(&self, at: usize) -> bool {
        self.pieces.get(at + 1).is_some_and(|next| self.pieces[at].touches(next))
    }

    fn is_between_operands(&self, at: usize) -> bool {
        let after = self.kind(at, 1);
        self.kind(at, -1).ends_operand() && (after.starts_operand() || after == Kind::MINUS)
    }

    /// Whether the piece is a number that reads as the target does, whatever its sign.
    fn is_target(&self, at: usize) -> bool {
        let digits = self.text(at).replace(',', "");
        digits.parse() == Ok(self.question.target.numer().unsigned_abs())
    }

    /// The pieces from `at` to the end of their line, or enough of them to tell what the line is.
    fn rest_of_line(&self, at: usize) -> impl Iterator<Item = Kind> {
        const ENOUGH: usize = 200;
        let kinds = self.pieces[at..].iter().map(|piece| piece.kind);
        kinds.take(ENOUGH).take_while(|&kind| kind != Kind::Break)
    }

    fn drop_blanks(&mut self) {
        self.pieces.retain(|piece| piece.kind != Kind::Blank);
    }
}
