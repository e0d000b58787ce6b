//! The witnesses of sub-hands, each traced once. Where cards may be left out, the easiest solution
//! of most rows is that of a sub-hand, which many hands share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::layer::Part;
use super::tables::Levels;
use super::weight::Weight;
use crate::{Binary, Expression, Rules, Token};

/// A witness is packed in one word, with a code for each token and the first lowest. Zero ends it.
const CODE_BITS: u32 = 4;
/// The codes from 1 are these, and then the positions of the cards.
const OPERATORS: [Binary; 4] = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div];
/// Their fifteen tokens fill all but one code of a word.
const MOST_CARDS: usize = 8;

/// By size and id of the sub-hand: a word for each sign of each entry of its table.
#[derive(Default)]
pub(super) struct KeptWitnesses(Vec<Vec<Box<[AtomicU64]>>>);

/// `None` if it has a numeral.
fn packed(witness: &Expression, cards: &[u64]) -> Option<u64> {
    witness.tokens.iter().rev().try_fold(0, |word, token| {
        let position = match token {
            Token::Binary(op) => OPERATORS.iter().position(|known| known == op)?,
            Token::Card(card) => OPERATORS.len() + cards.iter().position(|dealt| dealt == card)?,
            Token::Given(_) | Token::Numeral(_) | Token::Unary(_) => return None,
        };
        Some(word << CODE_BITS | (position as u64 + 1))
    })
}

fn unpacked(word: u64, cards: &[u64], rules: &Rules) -> Expression {
    let token = |at: u32| {
        let position = (word >> (at * CODE_BITS)) as usize % (1 << CODE_BITS) - 1;
        match OPERATORS.get(position) {
            Some(&op) => Token::Binary(op),
            None => Token::Card(cards[position - OPERATORS.len()]),
        }
    };
    Expression::new((0..=word.ilog2() / CODE_BITS).map(token).collect(), rules)
}

impl KeptWitnesses {
    pub const BYTES_PER_SIGN: usize = size_of::<AtomicU64>();

    /// With room for those of these tables.
    pub fn for_tables<W: Weight>(reach: &Levels<W>) -> Self {
        let words = |entries: usize| (0..entries * W::SCORES).map(|_| AtomicU64::new(0)).collect();
        let levels = reach.iter().take(MOST_CARDS + 1);
        Self(Vec::from_iter(
            levels.map(|tables| tables.iter().map(|table| words(table.entries.len())).collect()),
        ))
    }

    /// The witness at `place` of `part`, whose sorted `cards` these are. `trace` makes it if it is
    /// not kept. Threads that race here store the same word.
    #[inline]
    pub fn get_or_trace(
        &self,
        (part, place): (Part, usize),
        cards: &[u64],
        rules: &Rules,
        trace: impl FnOnce() -> Expression,
    ) -> Expression {
        let Some(level) = self.0.get(part.size as usize) else { return trace() };
        let kept = &level[part.id as usize][place];
        match kept.load(Relaxed) {
            0 => {
                let witness = trace();
                kept.store(packed(&witness, cards).unwrap_or(0), Relaxed);
                witness
            }
            word => unpacked(word, cards, rules),
        }
    }
}

#[test]
fn a_witness_of_the_most_cards_is_unpacked_whole() {
    let (cards, rules) = (Vec::from_iter(1..=MOST_CARDS as u64), Rules::default());
    let operators = OPERATORS.into_iter().cycle().take(MOST_CARDS - 1).map(Token::Binary);
    let tokens = cards.iter().rev().map(|&card| Token::Card(card)).chain(operators);
    let witness = Expression::new(tokens.collect(), &rules);
    assert_eq!(unpacked(packed(&witness, &cards).unwrap(), &cards, &rules), witness);
}
