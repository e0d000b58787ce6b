//! Settles from its neighbours whether a piece is arithmetic or prose.
//!
//! In doubt a piece is arithmetic, and the formula beside it then fails. Taking it for prose could
//! turn a wrong answer into a right one.

use make24_check::Unary;

use super::lexer::{card_rank, is_spaced_script, is_times, starts_line};
use super::piece::{Kind, Piece};
use super::vocabulary::{pads_equality, says_equal};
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

    /// Blanks the braces of each style. Boxes and answer tags become brackets for now, and are
    /// returned.
    fn pair_braces(&mut self) -> Vec<Frame> {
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
    fn settle_frame(&mut self, frame: &Frame) {
        let find = |start| self.pieces.binary_search_by_key(&start, |piece| piece.place.start).ok();
        let (Some(open), Some(close)) = (find(frame.open), find(frame.close)) else { return };
        let is_box = self.text(open).starts_with('\\');
        let (before, after) = (self.kind(open, -1), self.kind(close, 1));
        // In "to make 24 \boxed{…}", or after another box, no multiplication is implied.
        let is_factor_before = is_box
            && before.ends_operand()
            && !(self.is_target(open - 1) && !self.touches_before(open));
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
    fn pair_emphasis(&mut self) {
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
            } else if !spaced_after
                && !(self.touches_before(at) && self.kind(at, -1).ends_operand())
            {
                open.push(at);
            }
        }
    }

    /// What the piece at `at` is, once those before it are settled.
    fn meaning(&self, at: usize) -> Kind {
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
            Kind::Postfix if !before.ends_operand() => Kind::Punctuation,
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

    /// Makes separators of bullets, and of the numbers of a list that counts from 1.
    fn mark_lists(&mut self, frames: &[Frame]) {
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
    fn item_number(&self, at: usize) -> Option<(u8, std::ops::Range<usize>)> {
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
    fn line_above(&self, at: usize) -> Option<std::ops::Range<usize>> {
        let is_break = |piece: &Piece| piece.kind == Kind::Break;
        let own_start = self.pieces[..at].iter().rposition(is_break)?;
        let last = self.pieces[..own_start].iter().rposition(|piece| !is_break(piece))?;
        Some(self.pieces[..last].iter().rposition(is_break).map_or(0, |at| at + 1)..last + 1)
    }

    /// Whether the operator that starts a line at `at` goes on with a formula in the line above.
    /// It does not if it starts a sentence, or a step that has an operator of its own.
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

    /// Makes an `=` of an arrow, or of words such as "which is", between a formula and a number.
    fn mark_spoken_equals(&mut self) {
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
    fn mark_asides(&mut self) {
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

    /// Blanks the line breaks inside a formula.
    fn join_lines(&mut self) {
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
