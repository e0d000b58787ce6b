//! The unary operators on one node. A link carries them, so they need no level of their own.

use super::Direction;
use crate::{Exact, Rules, Unary};

const DIGIT_BITS: u32 = 3;

/// A digit for each operator, which is its position among the game's from 1. The operator that is
/// applied first has the lowest digit.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::join) struct Chain(pub u16);

impl Chain {
    pub const NONE: Self = Self(0);

    /// Whether every chain of these rules has a number.
    pub fn suits(rules: &Rules) -> bool {
        rules.ops.unary.len() < 1 << DIGIT_BITS
            && u32::from(rules.unary_room()) * DIGIT_BITS <= u16::BITS
    }

    /// Applies the operators to `operand`, and shows `visit` each with its operand and its result.
    pub fn apply(
        self,
        rules: &Rules,
        mut operand: Exact,
        mut visit: impl FnMut(Unary, &Exact, &Exact),
    ) -> Exact {
        let mut digits = usize::from(self.0);
        while digits != 0 {
            let op = rules.ops.unary.iter().nth(digits % (1 << DIGIT_BITS) - 1);
            let op = op.expect("a chain has the game's operators");
            let result = rules.unary(op, &operand).expect("a chain is made of allowed steps");
            visit(op, &operand, &result);
            (operand, digits) = (result, digits >> DIGIT_BITS);
        }
        operand
    }

    /// Emits every chain from `value`, the empty one included, with the value at its other end.
    /// Going down, that may be a value which only a card can have.
    pub fn each(
        rules: &Rules,
        direction: Direction,
        value: Exact,
        emit: &mut dyn FnMut(Self, Exact),
    ) {
        Self::NONE.extend(0, rules, direction, value, emit);
    }

    fn extend(
        self,
        length: u32,
        rules: &Rules,
        direction: Direction,
        value: Exact,
        emit: &mut dyn FnMut(Self, Exact),
    ) {
        let has_room = length < rules.unary_room().into();
        for (digit, op) in (1..).zip(rules.ops.unary).filter(|_| has_room) {
            if direction == Direction::Up {
                if let Some(result) = rules.unary(op, &value) {
                    let longer = Self(self.0 | digit << (length * DIGIT_BITS));
                    longer.extend(length + 1, rules, direction, result, emit);
                }
            } else if rules.allows(&value) {
                for operand in op.operands_for(&value) {
                    let longer = Self(self.0 << DIGIT_BITS | digit);
                    longer.extend(length + 1, rules, direction, operand, emit);
                }
            }
        }
        emit(self, value);
    }
}
