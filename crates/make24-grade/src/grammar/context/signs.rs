//! Letters, dashes, brackets and other signs that both formulas and sentences use.

use make24_check::Unary;

use super::Context;
use crate::grammar::lexer::{card_rank, is_spaced_script, is_times};
use crate::grammar::piece::Kind;
use crate::grammar::vocabulary::{pads_equality, says_equal};

impl Context<'_> {
    /// What the piece at `at` is, once those before it are settled.
    pub(super) fn meaning(&self, at: usize) -> Kind {
        let (before, after) = (self.kind(at, -1), self.kind(at, 1));
        match self.pieces[at].kind {
            Kind::Letter => self.letter(at),
            // The `e3` of `8e3` and the `abs` of `abs(…)` change a value.
            Kind::Word
                if self.touches_operand(at) && self.text(at).starts_with(is_spaced_script) =>
            {
                Kind::Unknown
            }
            Kind::Emphasis if matches!(self.text(at), "*" | "＊") => Kind::Operator('*'),
            Kind::Emphasis if self.touches_before(at) && !before.is_arithmetic() => Kind::Separator,
            Kind::Emphasis => Kind::Unknown,
            Kind::Colon
                if self.is_between_operands(at)
                    && self.is_spaced_before(at) == self.is_spaced_after(at) =>
            {
                Kind::Operator('/')
            }
            Kind::Colon => Kind::Separator,
            Kind::Dot if before.ends_operand() && !self.starts_with_word(at + 1) => {
                Kind::Operator('*')
            }
            Kind::Dot => Kind::Separator,
            Kind::Dash if self.starts_with_word(at + 1) => Kind::Punctuation,
            Kind::Dash | Kind::MINUS => self.dash(at),
            Kind::Postfix
                if self.text(at) == "!" && !before.ends_operand() && self.touches_operand(at) =>
            {
                Kind::Unknown
            }
            Kind::Postfix if !before.ends_operand() => Kind::Punctuation,
            // A comment in code.
            Kind::Postfix
                if self.text(at) == "#"
                    && self.is_spaced_before(at)
                    && self.starts_with_word(at + 1) =>
            {
                Kind::Punctuation
            }
            Kind::Postfix if !after.is_arithmetic() && self.is_exclamation(at) => Kind::Punctuation,
            kind => kind,
        }
    }

    fn touches_operand(&self, at: usize) -> bool {
        (self.touches_before(at) && self.kind(at, -1).ends_operand())
            || (self.touches_after(at) && self.kind(at, 1).starts_operand())
    }

    /// Whether a word stands at `at`. The article "a" is told from the ace by the word after it.
    fn starts_with_word(&self, at: usize) -> bool {
        match self.kind(at, 0) {
            Kind::Letter => matches!(self.text(at), "a" | "I") && self.kind(at, 1) == Kind::Word,
            kind => kind == Kind::Word,
        }
    }

    fn letter(&self, at: usize) -> Kind {
        let letter = self.text(at).chars().next().unwrap_or_default();
        let (before, after) = (self.kind(at, -1), self.kind(at, 1));
        if is_times(letter) && self.is_between_operands(at) {
            return Kind::Operator('*');
        }
        let is_times_after = after == Kind::Letter && self.text(at + 1).starts_with(is_times);
        let is_operand = before.awaits_operand()
            || after.follows_operand()
            || is_times_after
            || self.touches_operand(at)
            || matches!((before, after), (Kind::Open(_), Kind::Close(_)));
        match letter {
            _ if self.starts_with_word(at) && !self.touches_operand(at) => Kind::Word,
            _ if is_operand && card_rank(letter).is_some() => Kind::Card,
            _ if is_operand => Kind::Unknown,
            // "A 3*8 will do", and the label of "3*8 A: yes".
            'a' | 'A' | 'I' if !before.ends_operand() || after == Kind::Word => Kind::Word,
            _ if before.ends_operand() || after.starts_operand() => Kind::Unknown,
            _ => Kind::Word,
        }
    }

    /// Whether a hyphen or a dash subtracts, or is a part of a sentence.
    fn dash(&self, at: usize) -> Kind {
        let follows_word = self.kind(at, -1) == Kind::Word
            && !says_equal(self.text(at - 1))
            && (self.is_spaced_after(at)
                || (self.touches_before(at) && self.text(at - 1).starts_with(is_spaced_script)));
        // The number is a result, or stands alone as in "a 4-card hand".
        let follows_lone_number = self.kind(at, -1) == Kind::Number
            && matches!(self.kind(at, -2), Kind::Equals | Kind::Word);
        if follows_word || (follows_lone_number && self.starts_with_word(at + 1)) {
            Kind::Punctuation
        } else {
            Kind::MINUS
        }
    }

    /// `8*3!` is a factorial in every game. The `!` of "= 24!" or "I used all 4!" is none.
    fn is_exclamation(&self, at: usize) -> bool {
        if self.kind(at, -1) != Kind::Number || self.text(at).starts_with(['#', '\\']) {
            return false;
        }
        let is_factorial = |op: &Unary| matches!(op, Unary::Factorial | Unary::DoubleFactorial);
        let sign = isize::from(self.kind(at, -2) == Kind::MINUS);
        match self.kind(at, -2 - sign) {
            Kind::Equals => self.is_target(at - 1),
            Kind::Word => {
                self.is_target(at - 1) || !self.question.rules.unary.iter().any(is_factorial)
            }
            _ => false,
        }
    }

    /// Makes an `=` of an arrow, or of words such as "which is", between a formula and a number.
    pub(super) fn mark_spoken_equals(&mut self) {
        for at in 0..self.pieces.len() {
            let is_formula_before = self.kind(at, -1).ends_operand()
                && self.kind(at, -2).is_arithmetic()
                && (self.kind(at, -2), self.kind(at, -1)) != (Kind::Number, Kind::Number);
            let is_part = |&at: &usize| match self.kind(at, 0) {
                Kind::Word => says_equal(self.text(at)) || pads_equality(self.text(at)),
                Kind::Separator => matches!(self.text(at), "," | "，"),
                kind => kind == Kind::Arrow,
            };
            let end = at + (at..).take_while(|at| is_formula_before && is_part(at)).count();
            let says_it = |at: usize| self.kind(at, 0) == Kind::Arrow || says_equal(self.text(at));
            if (at..end).any(says_it) && self.is_lone_number(end) {
                (at..end).for_each(|at| self.pieces[at].kind = Kind::Blank);
                self.pieces[at].kind = Kind::Equals;
            } else if self.kind(at, 0) == Kind::Arrow {
                self.pieces[at].kind = Kind::Separator;
            }
        }
        self.drop_blanks();
    }

    /// Whether a number such as `-8/3` starts at `at`, and is no part of a formula or of a list.
    fn is_lone_number(&self, at: usize) -> bool {
        let is_framed = self.kind(at, 0) == Kind::Open('(') && self.text(at).starts_with('\\');
        let first = at + usize::from(is_framed);
        let first = first + usize::from(self.kind(first, 0) == Kind::MINUS);
        let is_fraction = self.kind(first, 1) == Kind::Operator('/') && self.touches_after(first);
        let last = first + 2 * usize::from(is_fraction);
        let next = self.kind(last, 1);
        let is_listed = next == Kind::Separator
            && self.kind(last, 2) == Kind::Number
            && !self.kind(last, 3).follows_operand();
        self.kind(first, 0) == Kind::Number
            && self.kind(last, 0) == Kind::Number
            && (!next.is_arithmetic() || matches!(next, Kind::Close(_)))
            && !is_listed
    }

    /// Brackets around words or around a whole equation are no part of a formula, unless an operator
    /// takes them as its operand.
    pub(super) fn mark_asides(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        let mut last_aside = None;
        for at in 0..self.pieces.len() {
            match self.kind(at, 0) {
                Kind::Open(_) => open.push(at),
                Kind::Word | Kind::Separator | Kind::Punctuation | Kind::Equals => {
                    last_aside = Some(at);
                }
                Kind::Close(_) => match open.pop() {
                    Some(start) if last_aside > Some(start) => self.mark_aside(start, at),
                    None if !self.kind(at, -1).is_arithmetic() => {
                        self.pieces[at].kind = Kind::Punctuation;
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        // A bracket that never closes, before words: "= 24 (as wanted".
        for start in open {
            if self.kind(start, 1) == Kind::Word && !self.kind(start, -1).awaits_operand() {
                self.pieces[start].kind = Kind::Punctuation;
            }
        }
    }

    fn mark_aside(&mut self, open: usize, close: usize) {
        let is_frame = self.text(open).starts_with(r"\boxed")
            || self.text(open).starts_with(r"\fbox")
            || self.text(open).starts_with('<');
        let is_factor = self.touches_before(open)
            && self.kind(open, -1).ends_operand()
            && self.kind(open, 1).starts_operand();
        if is_frame || is_factor || self.kind(open, -1).awaits_operand() {
            return;
        }
        // `3*8 (= 24)` is one equation.
        let goes_on = self.kind(open, 1) == Kind::Equals;
        self.pieces[open].kind = if goes_on { Kind::Blank } else { Kind::Separator };
        if !self.kind(close, 1).follows_operand() || !self.kind(close, -1).ends_operand() {
            self.pieces[close].kind = Kind::Separator;
        }
    }
}
