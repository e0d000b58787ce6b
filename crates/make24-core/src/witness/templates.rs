//! Prints many witnesses quickly. Thousands of them share one shape, so the brackets of each shape are
//! worked out only once.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use rustc_hash::FxHashMap;

use super::Expression;
use super::tokens::{CARD, CODE_BITS, Packed, Tokens};
use crate::Token;

/// No packed expression has more signs and cards than this, nor more than twice as many bytes.
const LONGEST: usize = 31;
/// The templates start afresh when there are this many, which is about a megabyte.
const MOST_TEMPLATES: usize = 14_000;

/// The text of a shape. In the place of each card it has the position of that card's token.
type Template = ([u8; LONGEST], u8);

thread_local! {
    /// By shape, and by whether the expression may be regrouped and reordered.
    static TEMPLATES: RefCell<FxHashMap<u64, Template>> = RefCell::default();
}

/// The digits of each small card, with their number in the last byte.
static DIGITS: [[u8; 4]; 256] = {
    let (mut all, mut card) = ([[0; 4]; 256], 0u32);
    while card < 256 {
        let zeros = (card < 100) as u32 + (card < 10) as u32;
        let digits = (card / 100) | ((card / 10 % 10) << 8) | (card % 10) << 16 | 0x30_30_30;
        all[card as usize] = (digits >> (8 * zeros) | (3 - zeros) << 24).to_le_bytes();
        card += 1;
    }
    all
};

impl Expression {
    pub fn append_to(&self, text: &mut Vec<u8>) {
        let Some(packed) = self.tokens.packed() else {
            return text.extend_from_slice(self.to_string().as_bytes());
        };
        // Fifteen tokens leave the highest code free.
        let key = packed.shape() | u64::from(self.regroup) << 63 | u64::from(self.reorder) << 62;
        let start = text.len();
        text.extend_from_slice(&[0; 2 * LONGEST + 2]);
        let length = TEMPLATES.with_borrow_mut(|templates| {
            if templates.len() >= MOST_TEMPLATES {
                templates.clear();
            }
            fill(
                templates.entry(key).or_insert_with(|| self.template()),
                packed,
                &mut text[start..],
            )
        });
        text.truncate(start + length);
    }

    #[cold]
    fn template(&self) -> Template {
        const FIRST: u8 = 100;
        let numbered = self.tokens.list().into_owned().into_iter().zip(u64::from(FIRST)..);
        let tokens =
            numbered.map(|(token, at)| if token.is_card() { Token::Card(at) } else { token });
        let text = Self { tokens: Tokens::Listed(tokens.collect()), ..*self }.to_string();
        let pieces = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        let (mut template, mut length) = ([0; LONGEST], 0);
        for (byte, piece) in template.iter_mut().zip(pieces) {
            let number = piece.iter().fold(0, |number, digit| 10 * number + digit % 16);
            (*byte, length) = (if piece.len() > 1 { number - FIRST } else { piece[0] }, length + 1);
        }
        (template, length)
    }
}

/// Writes the text to the start of `text`, and returns its length. Which places hold cards cannot be
/// foreseen, so this has no branch on that.
#[inline(always)]
fn fill((template, length): &Template, Packed { codes, cards }: Packed, text: &mut [u8]) -> usize {
    template[..usize::from(*length)].iter().fold(0, |end, &byte| {
        let card = cards.get(codes.wrapping_shr(CODE_BITS * u32::from(byte)) % CARD);
        let (digits, sign) =
            (u32::from_le_bytes(DIGITS[usize::from(card)]), u32::from(byte) | 1 << 24);
        let piece = select_unpredictable(byte < b' ', digits, sign);
        text[end..][..4].copy_from_slice(&piece.to_le_bytes());
        end.wrapping_add((piece >> 24) as usize)
    })
}

#[test]
fn a_template_gives_the_text_of_the_plain_printer() {
    use crate::{Cancel, Order, Rules, Solver, Tuning, Wanted};

    for (order, max_value) in [(Order::Any, None), (Order::Any, Some(900)), (Order::Fixed, None)] {
        let rules = Rules { order, max_value, ..Rules::CLASSIC };
        let solver =
            Solver::new(rules, Wanted::WITNESS, Tuning::within(1 << 28, 1), Cancel::default());
        let outcomes =
            solver.solve(&[0u64, 3, 9, 10, 99, 100, 254, 255], &Vec::from_iter(-50..250i64));
        let witnesses = Vec::from_iter(outcomes.unwrap().into_iter().flat_map(|row| row.witness));
        assert!(witnesses.len() > 200);
        for packed in witnesses {
            assert!(packed.tokens.packed().is_some());
            assert_eq!(
                packed.to_string(),
                Expression::new(packed.tokens.list().into(), &rules).to_string()
            );
        }
    }
}
