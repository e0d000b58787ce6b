//! The tokens of an expression, in postfix order. Those of most witnesses are packed in two words,
//! so that a row can be kept, copied and printed with no list of its own.

use std::borrow::Cow;
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Binary, Card, Token};

/// Each token has a code, and the first is lowest in the word. Zero ends it.
pub(super) const CODE_BITS: u32 = 4;
/// The codes from 1 are these operators.
const OPERATORS: [Binary; 4] = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div];
/// The code of a card is this, plus its position among the cards.
pub(super) const CARD: u64 = 8;
const EACH_CODE: u64 = u64::MAX / 0xF;

/// Up to eight cards of one byte each, with the first lowest.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SmallCards {
    bytes: u64,
    count: u32,
}

impl SmallCards {
    pub const MOST: usize = 8;

    /// `None` if there are too many cards, or one is no whole number from 0 to 255.
    pub fn new(cards: &[impl Card]) -> Option<Self> {
        cards.iter().try_fold(Self::default(), |small, card| {
            small.and(Self { bytes: u8::try_from(card.natural()?).ok()?.into(), count: 1 })
        })
    }

    #[inline(always)]
    fn and(self, more: Self) -> Option<Self> {
        let (bytes, count) =
            (more.bytes.checked_shl(u8::BITS * self.count)?, self.count + more.count);
        (count as usize <= Self::MOST).then_some(Self { bytes: self.bytes | bytes, count })
    }

    /// The cards whose positions are among the bits of `positions`.
    #[inline(always)]
    pub fn selected(self, positions: u64) -> Self {
        (0..u64::from(self.count)).rfold(Self::default(), |Self { bytes, count }, at| {
            let with = (bytes << u8::BITS | u64::from(self.get(at)), count.wrapping_add(1));
            let (bytes, count) =
                select_unpredictable(positions >> at & 1 == 1, with, (bytes, count));
            Self { bytes, count }
        })
    }

    /// The card that has this position, or this code.
    #[inline(always)]
    pub(super) fn get(self, position: u64) -> u8 {
        (self.bytes >> (u64::from(u8::BITS) * (position % CARD))) as u8
    }

    pub fn iter(self) -> impl Iterator<Item = u64> {
        (0..self.count.into()).map(move |at| self.get(at).into())
    }
}

/// Some small cards, and some of the four operators.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packed {
    pub codes: u64,
    pub cards: SmallCards,
}

impl Packed {
    /// The code of an operator, if it has one.
    #[inline(always)]
    pub(super) fn code(op: Binary) -> Option<u64> {
        (op != Binary::Pow).then_some(1 + op as u64)
    }

    #[inline(always)]
    fn length(self) -> u32 {
        (u64::BITS - self.codes.leading_zeros()).div_ceil(CODE_BITS)
    }

    /// A 1 in the place of each code that is a card's.
    #[inline(always)]
    fn places_of_cards(self) -> u64 {
        (self.codes / CARD) & EACH_CODE
    }

    /// The codes without the positions of the cards.
    #[inline(always)]
    pub(super) fn shape(self) -> u64 {
        self.codes & !self.places_of_cards().wrapping_mul(CARD - 1)
    }

    fn each_code(self) -> impl DoubleEndedIterator<Item = u64> {
        (0..self.length()).map(move |at| self.codes >> (CODE_BITS * at) & 0xF)
    }

    /// The codes of the same tokens, where the cards stand in another order.
    pub fn codes_among(self, cards: SmallCards) -> u64 {
        const EACH_BYTE: u64 = u64::MAX / 0xFF;
        self.each_code().rfold(0, |codes, code| {
            // The lowest byte that is zero is the first to borrow.
            let gaps = cards.bytes ^ EACH_BYTE.wrapping_mul(self.cards.get(code).into());
            let zeros = gaps.wrapping_sub(EACH_BYTE) & !gaps & EACH_BYTE << (u8::BITS - 1);
            let of_card = CARD | u64::from(zeros.trailing_zeros() / u8::BITS);
            codes << CODE_BITS | select_unpredictable(code < CARD, code, of_card)
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Tokens {
    Packed(Packed),
    Listed(Vec<Token>),
}

impl Default for Tokens {
    fn default() -> Self {
        Self::Packed(Packed::default())
    }
}

impl PartialEq for Tokens {
    fn eq(&self, other: &Self) -> bool {
        self.list() == other.list()
    }
}

impl Eq for Tokens {}

impl From<Token> for Tokens {
    #[inline(always)]
    fn from(token: Token) -> Self {
        let packed = match token {
            Token::Card(card) => {
                SmallCards::new(&[card]).map(|cards| Packed { codes: CARD, cards })
            }
            Token::Binary(op) => {
                Packed::code(op).map(|codes| Packed { codes, ..Packed::default() })
            }
            Token::Given(_) | Token::Numeral(_) | Token::Unary(_) => None,
        };
        packed.map_or_else(|| Self::Listed(vec![token]), Self::Packed)
    }
}

impl Tokens {
    /// Adds more tokens at the end. Together they must be the start of an expression.
    #[inline(always)]
    pub fn append(&mut self, more: Self) {
        if let (Self::Packed(own), &Self::Packed(more)) = (&mut *self, &more)
            && let Some(cards) = match more.cards.count {
                0 => Some(own.cards),
                _ => own.cards.and(more.cards),
            }
        {
            let moved = more.codes + more.places_of_cards() * u64::from(own.cards.count);
            *own = Packed { codes: own.codes | moved << (CODE_BITS * own.length()), cards };
            return;
        }
        self.append_listed(&more);
    }

    #[inline(never)]
    fn append_listed(&mut self, more: &Self) {
        let mut list = match std::mem::take(self) {
            Self::Listed(list) => list,
            packed => packed.list().into_owned(),
        };
        list.extend_from_slice(&more.list());
        *self = Self::Listed(list);
    }

    pub fn packed(&self) -> Option<Packed> {
        if let &Self::Packed(packed) = self { Some(packed) } else { None }
    }

    pub fn list(&self) -> Cow<'_, [Token]> {
        match self {
            Self::Listed(list) => list.into(),
            Self::Packed(packed) => Cow::from_iter(packed.each_code().map(|code| match code {
                CARD.. => Token::Card(packed.cards.get(code).into()),
                _ => Token::Binary(OPERATORS[code as usize - 1]),
            })),
        }
    }
}

/// The codes of a sub-hand's witness for one value. Many hands share a sub-hand, so the first thread to
/// find its witness keeps it for the rest. Threads that race to do so store the same word.
#[derive(Default)]
pub(crate) struct KeptWitness(AtomicU64);

impl KeptWitness {
    /// Keeps an expression of `cards`, if it is packed.
    #[inline]
    pub fn keep(&self, tokens: &Tokens, cards: SmallCards) {
        self.0.store(tokens.packed().map_or(0, |packed| packed.codes_among(cards)), Relaxed);
    }

    /// What was kept for these same `cards`, if anything was.
    #[inline]
    pub fn get(&self, cards: SmallCards) -> Option<Tokens> {
        let codes = self.0.load(Relaxed);
        (codes != 0).then_some(Tokens::Packed(Packed { codes, cards }))
    }
}
