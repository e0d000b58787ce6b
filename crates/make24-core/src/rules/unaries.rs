//! The unary operators that stand on one node, as in `sqrt(x)!`, packed into one number. An edge of the
//! join carries them, so they need no table of their own.

use crate::{Exact, Rules, Unary};

const DIGIT_BITS: u32 = 3;

/// Each operator is one octal digit: its position among the game's unary operators, counted from 1.
/// The operator that is applied first has the lowest digit.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Unaries(pub u16);

impl Unaries {
    pub const NONE: Self = Self(0);

    /// Whether every sequence that these rules allow can be packed.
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
            let op = op.expect("each digit is one of the game's operators");
            let result = rules.unary(op, &operand).expect("an edge has only allowed steps");
            visit(op, &operand, &result);
            (operand, digits) = (result, digits >> DIGIT_BITS);
        }
        operand
    }

    /// Emits every allowed sequence, the empty one included, with what it makes of `operand`.
    pub fn each_result(rules: &Rules, operand: Exact, emit: &mut dyn FnMut(Self, Exact)) {
        Self::NONE.extend(0, rules, false, operand, emit);
    }

    /// Emits every allowed sequence that makes `result`, with each operand that it makes it of. That
    /// may be a value which only a card can have.
    pub fn each_operand(rules: &Rules, result: Exact, emit: &mut dyn FnMut(Self, Exact)) {
        Self::NONE.extend(0, rules, true, result, emit);
    }

    fn extend(
        self,
        length: u32,
        rules: &Rules,
        is_inverse: bool,
        value: Exact,
        emit: &mut dyn FnMut(Self, Exact),
    ) {
        let has_room = length < rules.unary_room().into();
        for (digit, op) in (1..).zip(rules.ops.unary).filter(|_| has_room) {
            if !is_inverse {
                if let Some(result) = rules.unary(op, &value) {
                    let longer = Self(self.0 | digit << (length * DIGIT_BITS));
                    longer.extend(length + 1, rules, is_inverse, result, emit);
                }
            } else if rules.allows(&value) {
                for operand in op.operands_for(&value) {
                    let longer = Self(self.0 << DIGIT_BITS | digit);
                    longer.extend(length + 1, rules, is_inverse, operand, emit);
                }
            }
        }
        emit(self, value);
    }
}
