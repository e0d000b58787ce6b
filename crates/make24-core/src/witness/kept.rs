//! The witness of a sub-hand for one value, packed in a word. Many hands share a sub-hand, so the
//! first thread to find its witness keeps it for the rest.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Binary, Token};

/// Each token has a code, and the first is lowest in the word. Zero ends it.
const CODE_BITS: u32 = 4;
/// The codes from 1 are these, and then the positions of the cards.
const OPERATORS: [Binary; 4] = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div];

/// Empty at first. Threads that race to fill it store the same word.
#[derive(Default)]
pub(crate) struct KeptWitness(AtomicU64);

impl KeptWitness {
    /// The fifteen tokens of eight cards fill all but one code of a word.
    pub const MOST_CARDS: usize = 8;

    /// Keeps an expression over `cards`, unless it has more than cards and the four operators.
    pub fn keep(&self, tokens: &[Token], cards: &[u64]) {
        assert!(cards.len() <= Self::MOST_CARDS, "a word has no room for this witness");
        let word = tokens.iter().rev().try_fold(0, |word, token| {
            let position = match token {
                Token::Binary(op) => OPERATORS.iter().position(|known| known == op)?,
                Token::Card(card) => {
                    OPERATORS.len() + cards.iter().position(|dealt| dealt == card)?
                }
                Token::Given(_) | Token::Numeral(_) | Token::Unary(_) => return None,
            };
            Some(word << CODE_BITS | (position as u64 + 1))
        });
        if let Some(word) = word {
            self.0.store(word, Relaxed);
        }
    }

    /// What was kept for these same `cards`, if anything was.
    #[inline]
    pub fn tokens(&self, cards: &[u64]) -> Option<impl Iterator<Item = Token>> {
        let word = self.0.load(Relaxed);
        let token = move |at: u32| {
            let position = (word >> (at * CODE_BITS)) as usize % (1 << CODE_BITS) - 1;
            match OPERATORS.get(position) {
                Some(&op) => Token::Binary(op),
                None => Token::Card(cards[position - OPERATORS.len()]),
            }
        };
        Some((0..word.checked_ilog2()? / CODE_BITS + 1).map(token))
    }
}

#[test]
fn a_witness_of_the_most_cards_comes_back_whole() {
    let (cards, kept) =
        (Vec::from_iter(1..=KeptWitness::MOST_CARDS as u64), KeptWitness::default());
    let operators = OPERATORS.into_iter().cycle().take(cards.len() - 1).map(Token::Binary);
    let tokens = Vec::from_iter(cards.iter().rev().map(|&card| Token::Card(card)).chain(operators));
    assert!(kept.tokens(&cards).is_none());
    kept.keep(&tokens, &cards);
    assert_eq!(Vec::from_iter(kept.tokens(&cards).unwrap()), tokens);
}
