//! The one grammar of answers. It reads a passage of a reply into items, and passes over nothing.
//!
//! The [`lexer`] gives every character a piece, by the closed lists of the [`vocabulary`]. The
//! [`context`] settles which pieces are arithmetic. Each unbroken run of those is one item, which
//! must parse whole, so no formula is ever a part of a longer one. The extractors then say which
//! other items may stand around a formula.

mod ascii;
mod blocks;
mod context;
mod lexer;
mod piece;
mod vocabulary;

use std::ops::Range;

use make24_check::{Reason, exactly};

pub(crate) use self::blocks::Backwards;
use self::context::Context;
use self::piece::{Kind, Piece};
pub(crate) use self::vocabulary::is_left_list;
use self::vocabulary::{LAST_CLOSING_TOKEN, is_harmless_word};
use crate::Question;
use crate::equation::Equation;

/// What an item of a passage is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Arithmetic that does something with a number. It need not parse.
    Formula,
    /// A number, or several with spaces between.
    Numbers,
    /// Operators without operands, as in "using + and -".
    Signs,
    /// Any other arithmetic, such as `+ 5` or `π`.
    Fragment,
    /// Harmless wrapping: a separator, a bullet, or a word such as "then".
    Wrapping,
    /// The end of a line, which is harmless too.
    Break,
    Word,
    Punctuation,
}

/// A run of arithmetic, or one piece of anything else.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub role: Role,
    /// Where the item stands in the reply.
    pub place: Range<usize>,
    /// The pieces of the item, by their positions in the passage.
    pieces: Range<usize>,
}

impl Item {
    pub fn is_arithmetic(&self) -> bool {
        matches!(self.role, Role::Formula | Role::Numbers | Role::Signs | Role::Fragment)
    }

    pub fn is_harmless(&self) -> bool {
        matches!(self.role, Role::Wrapping | Role::Break)
    }
}

/// A run of arithmetic, ready to be parsed.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// Where the formula stands in the reply.
    pub place: Range<usize>,
    /// The formula as it was written, without markup.
    pub shown: String,
    /// The formula as the parser reads it, or why it cannot be given to the parser.
    pub ascii: Result<String, Reason>,
}

impl Formula {
    /// The formula that all of `reply[range]` is, if it is ASCII arithmetic in which no character
    /// depends on its neighbours. Most answers are, and the parser can take them as they stand.
    pub fn plain(reply: &str, range: Range<usize>, question: Question<'_>) -> Option<Self> {
        let text = reply[range.clone()].trim_ascii();
        let (work, result) = text.split_once('=').unwrap_or((text, "0"));
        let is_digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_numbered = work
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .is_some_and(|(first, _)| is_digits(first));
        let is_plain = text.len() <= question.max_bytes()
            && work.starts_with(|c: char| c == '(' || c.is_ascii_digit())
            && work
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'('..=b'+' | b'-' | b'/'))
            && !work.as_bytes().windows(2).any(|pair| pair == b"**")
            && is_digits(result.trim_ascii())
            && !is_numbered;
        is_plain.then(|| Self { place: range, shown: text.to_owned(), ascii: Ok(text.to_owned()) })
    }

    /// Whether the formula says what it equals.
    pub fn is_step(&self) -> bool {
        self.shown.contains('=')
    }

    pub fn equation(&self, question: Question<'_>) -> Option<Equation> {
        Equation::parse(self.ascii.as_ref().ok()?, question).ok()
    }

    /// Whether the formula is said to equal a number that is not the target.
    pub fn admits_a_miss(&self, question: Question<'_>) -> bool {
        let claimed = self.is_step().then(|| self.equation(question)?.claimed_number()).flatten();
        claimed.is_some_and(|number| number != exactly(question.target))
    }
}

/// A part of a reply, read into items.
pub(crate) struct Passage<'p> {
    pub reply: &'p str,
    pub items: Vec<Item>,
    /// The part of the reply that was read.
    pub place: Range<usize>,
    /// The reading ended early, since the text is longer than any answer.
    pub is_cut_short: bool,
    /// The reading began where a formula may already have been under way.
    pub starts_midway: bool,
    pub question: Question<'p>,
    pieces: Vec<Piece>,
}

impl<'p> Passage<'p> {
    /// Reads `reply[range]`, or as much of its start as an answer can reach over.
    pub fn read(reply: &'p str, range: Range<usize>, question: Question<'p>) -> Self {
        let within_reach = crate::start_within(&reply[range.clone()], question.reach());
        let end = range.start + within_reach.len();
        Self { is_cut_short: end < range.end, ..Self::read_all(reply, range.start..end, question) }
    }

    /// Reads all of `reply[range]`, which takes some tens of bytes for each of its own.
    fn read_all(reply: &'p str, range: Range<usize>, question: Question<'p>) -> Self {
        let pieces = lexer::pieces(reply, range.clone(), question.rules.repeat);
        let pieces = Context { reply, pieces, question }.settled();
        let items = Vec::with_capacity(pieces.len());
        let mut passage = Self {
            reply,
            items,
            place: range,
            is_cut_short: false,
            starts_midway: false,
            question,
            pieces,
        };
        let mut start = 0;
        while start < passage.pieces.len() {
            let pieces = start..passage.item_end(start);
            let (first, last) = (&passage.pieces[start], &passage.pieces[pieces.end - 1]);
            let place = first.place.start..last.place.end;
            start = pieces.end;
            passage.items.push(Item { role: passage.role(pieces.clone()), place, pieces });
        }
        passage
    }

    pub fn text(&self, item: &Item) -> &'p str {
        &self.reply[item.place.clone()]
    }

    /// Whether the item is a word, be it harmless or not.
    pub fn is_word(&self, item: &Item) -> bool {
        self.pieces[item.pieces.start].kind == Kind::Word
    }

    /// Whether the item is arithmetic that ends in an operator.
    pub fn awaits_operand(&self, item: &Item) -> bool {
        item.role != Role::Signs && self.pieces[item.pieces.end - 1].kind.awaits_operand()
    }

    /// Where the item that starts with the piece at `start` ends.
    fn item_end(&mut self, start: usize) -> usize {
        if !self.pieces[start].kind.is_arithmetic() {
            return start + 1;
        }
        let mut end = start + 1;
        while self.pieces.get(end).is_some_and(|piece| piece.kind.is_arithmetic()) {
            if self.ends_step(start..end) {
                break;
            }
            end += 1;
        }
        end
    }

    /// Whether the run is a whole step, though more arithmetic follows: `10-4=6 6*4=24`. Where what
    /// follows could go on with the result, as in `= 3 (8)` or `=100,100*3`, the step ends only if
    /// it is true so.
    fn ends_step(&mut self, run: Range<usize>) -> bool {
        let kinds = |back: usize| run.end.checked_sub(back).filter(|&at| at > run.start);
        let kind = |back: usize| kinds(back).map(|at| self.pieces[at].kind);
        let fraction = if kind(2) == Some(Kind::Operator('/')) { 2 } else { 0 };
        let sign = usize::from(kind(2 + fraction) == Some(Kind::MINUS));
        if kind(1) != Some(Kind::Number) || kind(2 + fraction + sign) != Some(Kind::Equals) {
            return false;
        }
        let (result, next) = (self.pieces[run.end - 1].clone(), &self.pieces[run.end]);
        if next.kind.starts_operand() && !result.touches(next) {
            return next.kind == Kind::Number || self.is_true(&self.pieces[run]);
        }
        let Some(comma) =
            result.text(self.reply).rfind(',').filter(|_| next.kind.follows_operand())
        else {
            return false;
        };
        let comma = result.place.start + comma;
        let before = Piece { kind: Kind::Number, place: result.place.start..comma };
        let step = [&self.pieces[run.start..run.end - 1], std::slice::from_ref(&before)].concat();
        let is_separator =
            self.reply[comma + 1..].starts_with(char::is_numeric) && self.is_true(&step);
        if is_separator {
            let after = Piece { kind: Kind::Number, place: comma + 1..result.place.end };
            self.pieces.splice(run.end - 1..run.end, [before, after]);
        }
        is_separator
    }

    fn is_true(&self, step: &[Piece]) -> bool {
        /// A longer run is not parsed again at each of its results.
        const MAX_PIECES: usize = 256;
        let is_short = step.len() <= MAX_PIECES;
        let equation = is_short.then(|| self.formula_of(step).equation(self.question)).flatten();
        equation.is_some_and(|equation| equation.false_claim(self.question).is_none())
    }

    fn role(&self, pieces: Range<usize>) -> Role {
        let first = &self.pieces[pieces.start];
        match first.kind {
            Kind::Word if !is_harmless_word(first.text(self.reply)) => return Role::Word,
            Kind::Word | Kind::Separator => return Role::Wrapping,
            Kind::Break => return Role::Break,
            Kind::Punctuation => return Role::Punctuation,
            _ => {}
        }
        let run = without_outer_equals(&self.pieces[pieces]);
        let count = |test: fn(Kind) -> bool| run.iter().filter(|piece| test(piece.kind)).count();
        let numbers = count(|kind| matches!(kind, Kind::Number | Kind::Card));
        let brackets = count(|kind| matches!(kind, Kind::Open(_) | Kind::Close(_)));
        let is_signed = numbers == 1 && run[0].kind == Kind::MINUS;
        let is_unary = |kind| {
            matches!(
                kind,
                Kind::Postfix | Kind::Superscript | Kind::Root | Kind::LatexRoot | Kind::Fraction
            )
        };
        match numbers {
            0 if count(|kind| matches!(kind, Kind::Operator(_))) + brackets == run.len() => {
                Role::Signs
            }
            0 => Role::Fragment,
            _ if numbers + usize::from(is_signed) == run.len() => Role::Numbers,
            // `[2 5 7]`, but not the product `2(12)`.
            _ if brackets == 2 && numbers + 2 == run.len() && is_enclosed(run) => Role::Numbers,
            1 if count(is_unary) == 0 => Role::Fragment,
            _ => Role::Formula,
        }
    }

    pub fn formula(&self, item: &Item) -> Formula {
        self.formula_of(without_outer_equals(&self.pieces[item.pieces.clone()]))
    }

    fn formula_of(&self, run: &[Piece]) -> Formula {
        let mut shown = String::with_capacity(2 * run.len() + 16);
        for (at, piece) in run.iter().enumerate() {
            if at > 0 && self.is_spaced(&run[at - 1], piece) {
                shown.push(' ');
            }
            shown.push_str(if piece.kind == Kind::Equals { "=" } else { piece.text(self.reply) });
        }
        let place = run[0].place.start..run[run.len() - 1].place.end;
        let ascii = match ascii::spell(self.reply, run, self.question.letters) {
            Some(_) if shown.len() > self.question.max_bytes() => Err(Reason::TooLarge),
            ascii => ascii.ok_or(Reason::Syntax),
        };
        Formula { place, shown, ascii }
    }

    /// Markup counts as a space too, where two pieces would otherwise join into one number or name.
    fn is_spaced(&self, before: &Piece, after: &Piece) -> bool {
        let gap = &self.reply[before.place.end..after.place.start];
        let would_join = before.text(self.reply).ends_with(char::is_alphanumeric)
            && after.text(self.reply).starts_with(char::is_alphanumeric);
        !gap.is_empty() && (would_join || gap.contains(char::is_whitespace))
    }
}

/// `=8*3` and `8*3=` claim nothing.
fn without_outer_equals(mut run: &[Piece]) -> &[Piece] {
    if let [first, rest @ ..] = run
        && first.kind == Kind::Equals
        && !rest.is_empty()
    {
        run = rest;
    }
    match run {
        [rest @ .., last] if last.kind == Kind::Equals && !rest.is_empty() => rest,
        _ => run,
    }
}

fn is_enclosed(run: &[Piece]) -> bool {
    matches!((run[0].kind, run[run.len() - 1].kind), (Kind::Open(_), Kind::Close(_)))
}

/// Whether the first word of `text` shows it to be prose, which spares reading on.
pub(crate) fn starts_as_prose(text: &str) -> bool {
    const HEAD_BYTES: usize = 32;
    let head = crate::start_within(text, HEAD_BYTES);
    head.starts_with(char::is_alphabetic)
        && matches!(&lexer::pieces(head, 0..head.len(), false)[..], [first, _, ..]
            if first.kind == Kind::Word && !is_harmless_word(first.text(head)))
}

/// `text` in lower case, with a space in place of each piece of harmless markup.
pub(crate) fn without_markup(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for piece in lexer::pieces(text, 0..text.len(), false) {
        use Kind::{Blank, Box, Break, Close, CloseTag, Emphasis, Open, OpenTag, Style};
        let is_markup = matches!(piece.kind, Blank | Break | Style | Box | OpenTag | CloseTag)
            || matches!(piece.kind, Emphasis | Open('{' | '[') | Close('}' | ']'));
        let is_spaced = text[..piece.place.start].ends_with(char::is_whitespace);
        if (is_markup || is_spaced) && !plain.is_empty() && !plain.ends_with(' ') {
            plain.push(' ');
        }
        if !is_markup {
            plain += &piece.text(text).to_lowercase();
        }
    }
    plain.trim_end().to_owned()
}

/// `text` without the tokens at its end that close or pad a turn, of which there may be thousands.
pub(crate) fn without_closing_tokens(mut text: &str) -> &str {
    while text.trim_end().ends_with(['>', ']'])
        && let Some(token) = LAST_CLOSING_TOKEN.find(text.trim_end())
    {
        text = &text[..token.start()];
    }
    text.trim_end()
}
