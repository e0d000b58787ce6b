//! A back-pointer names the last step of the easiest of some expressions, in 12 bytes.
//!
//! It names that step's operands by the positions of their terms in their tables. Those positions
//! depend on the game alone, so one shard can follow a back-pointer that another has saved.

use crate::Numeral;
use crate::join::graph::EdgeKind;
use crate::rules::Unaries;

/// A step, without the unary operators above it.
#[derive(Clone)]
pub enum LastStep {
    /// The outside tree that is only a hole, and so takes no step.
    Root,
    Card(u64),
    Numeral(Numeral),
    /// The `cards` are those of the edge's first and second values. The `signs` are those of the two
    /// and of the pivot.
    Edge {
        kind: EdgeKind,
        cards: [usize; 2],
        signs: [usize; 3],
    },
    /// This has the annihilator's position in its graph, and the cards of its free and known operands.
    Annihilator(usize, [usize; 2]),
}

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct BackPointer {
    /// The card, the digits of the numeral, or else the [positions](Self::terms) of two terms.
    pub operands: u64,
    /// Four hexadecimal digits that describe the step, with the unary operators above them.
    pub label: u32,
}

const DIGIT_BITS: usize = 4;
/// The first digit of a label is the three signs of an edge, or else one of these.
const ROOT: usize = 8;
const CARD: usize = 9;
const NUMERAL: usize = 10;
const ANNIHILATOR: usize = 11;

/// The number with these digits, the lowest first.
fn packed(digits: impl DoubleEndedIterator<Item = usize>) -> u64 {
    digits.rev().fold(0, |number, digit| number << DIGIT_BITS | digit as u64)
}

fn digit(number: u64, at: usize) -> usize {
    (number >> (at * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
}

impl BackPointer {
    pub const NONE: Self = Self { operands: 0, label: 0 };

    /// The terms of a binary step are zero until they are [set](Self::with_terms).
    #[inline(always)]
    pub fn new(step: LastStep, unaries: Unaries) -> Self {
        let (operands, digits) = match step {
            LastStep::Root => (0, [ROOT, 0, 0, 0]),
            LastStep::Card(card) => (card, [CARD, 0, 0, 0]),
            LastStep::Numeral(Numeral { digits, point, period }) => (
                packed(digits.iter().map(|&digit| digit.into())),
                [NUMERAL, digits.len(), point, period],
            ),
            LastStep::Edge { kind, cards, signs: [first, second, pivot] } => {
                (0, [first | second << 1 | pivot << 2, kind.0.into(), cards[0], cards[1]])
            }
            LastStep::Annihilator(number, [free, known]) => (0, [ANNIHILATOR, number, free, known]),
        };
        Self {
            operands,
            label: packed(digits.into_iter()) as u32 | u32::from(unaries.0) << u16::BITS,
        }
    }

    pub fn with_terms(self, [first, second]: [u32; 2]) -> Self {
        Self { operands: u64::from(first) | u64::from(second) << u32::BITS, ..self }
    }

    /// The positions of the terms of a binary step. A free operand has the id of its sub-hand instead.
    pub fn terms(self) -> [u32; 2] {
        [self.operands as u32, (self.operands >> u32::BITS) as u32]
    }

    /// The card, if this is one with no unary operator.
    #[inline(always)]
    pub fn plain_card(self) -> Option<u64> {
        (self.label == Self::new(LastStep::Card(0), Unaries::NONE).label).then_some(self.operands)
    }

    #[inline(always)]
    pub fn read(self) -> (LastStep, Unaries) {
        let [tag, second, third, fourth] = [0, 1, 2, 3].map(|at| digit(self.label.into(), at));
        let step = match tag {
            ROOT => LastStep::Root,
            CARD => LastStep::Card(self.operands),
            NUMERAL => {
                let digits = (0..second).map(|at| digit(self.operands, at) as u8).collect();
                LastStep::Numeral(Numeral { digits, point: third, period: fourth })
            }
            ANNIHILATOR => LastStep::Annihilator(second, [third, fourth]),
            _ => {
                let (kind, signs) = (EdgeKind(second as u8), [tag & 1, tag >> 1 & 1, tag >> 2]);
                LastStep::Edge { kind, cards: [third, fourth], signs }
            }
        };
        (step, Unaries((self.label >> u16::BITS) as u16))
    }
}
