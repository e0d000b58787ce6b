//! The last step of the easiest expression behind a term, packed in three words.
//!
//! **Invariant.** It names terms by their positions in their levels. Those depend on the game
//! alone, so an origin that one shard saves can be followed by another.

use crate::Numeral;
use crate::join::graph::{Chain, Kind};

/// A step beneath any unary operators.
pub(in crate::join) enum LastStep {
    /// The empty context, which takes no step.
    Root,
    Card(u64),
    Numeral(Numeral),
    Link {
        kind: Kind,
        /// The positions of the link's first and second terms, and the cards of their levels.
        terms: [u32; 2],
        cards: [usize; 2],
        /// The signs of those terms, and of the home.
        signs: [usize; 3],
    },
}

#[derive(Clone, Copy, Default)]
pub(in crate::join) struct Origin(pub [u32; 3]);

// The third word has four digits of this many bits, and the chain above them.
const DIGIT_BITS: u32 = 4;
/// The first digit is the three signs of a link, or else one of these.
const ROOT: u64 = 8;
const CARD: u64 = 9;
const NUMERAL: u64 = 10;

/// The number with these digits, the lowest first.
#[inline(always)]
fn packed(digits: impl DoubleEndedIterator<Item = u64>) -> u64 {
    digits.rev().fold(0, |number, digit| number << DIGIT_BITS | digit)
}

#[inline(always)]
fn digit(number: u64, at: usize) -> usize {
    (number >> (at as u32 * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
}

impl Origin {
    #[inline(always)]
    pub fn new(step: LastStep, chain: Chain) -> Self {
        let (operands, digits) = match step {
            LastStep::Root => (0, [ROOT, 0, 0, 0]),
            LastStep::Card(card) => (card, [CARD, 0, 0, 0]),
            LastStep::Numeral(Numeral { digits, point, period }) => (
                packed(digits.iter().map(|&digit| digit.into())),
                [NUMERAL, digits.len() as u64, point as u64, period as u64],
            ),
            LastStep::Link { kind, terms, cards, signs } => {
                let signs = (signs[0] | signs[1] << 1 | signs[2] << 2) as u64;
                let terms = u64::from(terms[0]) | u64::from(terms[1]) << u32::BITS;
                (terms, [signs, kind.0.into(), cards[0] as u64, cards[1] as u64])
            }
        };
        let label = packed(digits.into_iter()) as u32 | u32::from(chain.0) << u16::BITS;
        Self([operands as u32, (operands >> u32::BITS) as u32, label])
    }

    #[inline(always)]
    pub fn read(self) -> (LastStep, Chain) {
        let [low, high, label] = self.0;
        let operands = u64::from(low) | u64::from(high) << u32::BITS;
        let of_label = |at: usize| digit(label.into(), at);
        let (tag, second, third, fourth) = (of_label(0), of_label(1), of_label(2), of_label(3));
        let step = match tag as u64 {
            ROOT => LastStep::Root,
            CARD => LastStep::Card(operands),
            NUMERAL => {
                let digits = (0..second).map(|at| digit(operands, at) as u8).collect();
                LastStep::Numeral(Numeral { digits, point: third, period: fourth })
            }
            _ => LastStep::Link {
                kind: Kind(second as u8),
                terms: [low, high],
                cards: [third, fourth],
                signs: [tag & 1, tag >> 1 & 1, tag >> 2],
            },
        };
        (step, Chain((label >> u16::BITS) as u16))
    }
}
