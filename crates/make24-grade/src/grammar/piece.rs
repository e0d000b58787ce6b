//! The pieces that text is cut into. Every character but white space belongs to one.

use std::ops::Range;

/// What a piece of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    // Arithmetic.
    Number,
    /// A, J, Q or K as a card.
    Card,
    /// A binary operator, as the parser spells it. `-` is also the sign of a negative number.
    Operator(char),
    /// `!`, `!!` or `#`.
    Postfix,
    Superscript,
    /// `sqrt` or `√`.
    Root,
    /// `\sqrt`, which takes a LaTeX argument.
    LatexRoot,
    /// `\frac`, which takes two.
    Fraction,
    Open(char),
    Close(char),
    Equals,
    /// Whatever the grammar does not know, such as `π`, `<sup>` or `\lfloor`. It counts as
    /// arithmetic, so a formula that touches it fails to parse.
    Unknown,

    // Not arithmetic.
    /// Harmless wrapping that ends a formula, such as a comma or a bullet.
    Separator,
    /// The end of a line, which is harmless too.
    Break,
    Word,
    /// Anything else that belongs to prose, such as `?` or an emoji.
    Punctuation,

    // The neighbours of these pieces settle what they are.
    /// Harmless markup that does not end a formula, such as `$` or `\left`.
    Blank,
    /// The `{` of a command that only changes the look of its argument.
    Style,
    /// `\boxed{`.
    Box,
    /// The opening and closing tags of an answer, such as `<answer>`.
    OpenTag,
    CloseTag,
    /// A run of `*`, `_` or `'`, which may be Markdown or a quote.
    Emphasis,
    /// A letter that stands alone: a card, a times sign, a variable or a word.
    Letter,
    /// A long dash.
    Dash,
    /// `·` or `•`.
    Dot,
    Colon,
    Arrow,
}

impl Kind {
    pub const MINUS: Self = Self::Operator('-');

    pub fn is_arithmetic(self) -> bool {
        self.starts_operand()
            || self.ends_operand()
            || matches!(self, Self::Operator(_) | Self::Equals)
    }

    pub fn starts_operand(self) -> bool {
        use Kind::{Card, Fraction, LatexRoot, Letter, Number, Open, Root, Unknown};
        matches!(self, Number | Card | Letter | Unknown | Open(_) | Root | LatexRoot | Fraction)
    }

    pub fn ends_operand(self) -> bool {
        use Kind::{Card, Close, Letter, Number, Postfix, Superscript, Unknown};
        matches!(self, Number | Card | Letter | Unknown | Close(_) | Postfix | Superscript)
    }

    /// Whether the piece is incomplete without an operand after it.
    pub fn awaits_operand(self) -> bool {
        matches!(self, Self::Operator(_) | Self::Root | Self::LatexRoot | Self::Fraction)
    }

    /// Whether the piece is incomplete without an operand before it.
    pub fn follows_operand(self) -> bool {
        matches!(self, Self::Operator(_) | Self::Postfix | Self::Superscript)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub kind: Kind,
    /// Where the piece stands in the whole reply.
    pub place: Range<usize>,
}

impl Piece {
    pub fn text<'t>(&self, reply: &'t str) -> &'t str {
        &reply[self.place.clone()]
    }

    /// Whether nothing at all stands between this piece and the `next`.
    pub fn touches(&self, next: &Self) -> bool {
        self.place.end == next.place.start
    }
}

pub(super) const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// The ASCII form of a full-width character. Unicode's own compatibility forms are no use here,
/// since they also turn `5²` into `52`.
pub(super) fn narrow(c: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = 0xFEE0;
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - FULL_WIDTH_OFFSET).unwrap_or(c),
        _ => c,
    }
}

pub(super) fn is_digit(c: char) -> bool {
    narrow(c).is_ascii_digit()
}

/// The length in bytes of the characters at the start of `text` that pass `test`.
pub(super) fn length_of(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}
