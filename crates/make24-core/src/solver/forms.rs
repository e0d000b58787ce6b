//! The rule for distinct solutions (docs/definitions.md), as an algebra: the simplified form of
//! a step follows from the forms of its operands. Forms are hash-consed, so equal means same id.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::Op;
use crate::number::{Exact, Number};

/// A form's id, doubled. In a chain the low bit marks an operand that is subtracted or divided
/// by. Elsewhere it marks a *sealed* product: one of value 1 that was not written as a product,
/// such as `6/2/3+0`, which a product above it drops whole instead of flattening.
pub(super) type Handle = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Number(Exact),
    /// Sorted, with no operand on both sides.
    Chain {
        product: bool,
        operands: SmallVec<[Handle; 6]>,
    },
    Power {
        base: Handle,
        exponent: Handle,
        negative: bool,
    },
    Unary(Op, Handle),
}

/// A form, left out of the store until it is needed as an operand.
pub(super) enum Simplified {
    Stored(Handle),
    New(Form),
}

/// What the rule needs to know of a value. Each node stands for its absolute value.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub zero: bool,
    pub unit: bool,
    pub negative: bool,
}

impl Traits {
    pub fn of(value: &impl Number) -> Self {
        let unit = matches!(value.to_i64(), Some(1 | -1));
        Self { zero: value.is_zero(), unit, negative: value.is_negative() }
    }

    /// The number that a step simplifies to whatever its operands are, if it does.
    pub fn collapses(self, op: Op) -> Option<Simplified> {
        let collapses =
            !matches!(op, Op::Add | Op::Sub) && (self.zero || (op == Op::Pow && self.unit));
        collapses.then(|| number(self.unit))
    }
}

fn number(one: bool) -> Simplified {
    Simplified::New(Form::Number(Exact::whole(one.into())))
}

#[derive(Default)]
pub(super) struct Store(IndexSet<Form, FxBuildHasher>);

impl Store {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn form(&self, handle: Handle) -> &Form {
        &self.0[(handle >> 1) as usize]
    }

    /// The handle of a step's form. `sealing` says that its value is 1 and it is not a product.
    pub fn handle(&mut self, simplified: Simplified, sealing: bool) -> Handle {
        let handle = match simplified {
            Simplified::Stored(handle) => handle & !1,
            Simplified::New(form) => {
                Handle::try_from(2 * self.0.insert_full(form).0).expect("forms are under a budget")
            }
        };
        handle
            | Handle::from(
                sealing && matches!(self.form(handle), Form::Chain { product: true, .. }),
            )
    }

    /// The form of a whole solution. For a target of zero, a sum and its negation are one.
    pub fn solution(&self, simplified: Simplified, zero: bool) -> Form {
        let mut form = match simplified {
            Simplified::Stored(handle) => self.form(handle).clone(),
            Simplified::New(form) => form,
        };
        if let Form::Chain { operands, .. } = &mut form
            && zero
            && operands[0] & 1 == 1
        {
            operands.iter_mut().for_each(|operand| *operand ^= 1);
        }
        form
    }

    /// For a step that does not collapse.
    pub fn unary(&self, op: Op, operand: Handle, unchanged: bool) -> Simplified {
        if unchanged {
            Simplified::Stored(operand)
        } else {
            Simplified::New(Form::Unary(op, operand & !1))
        }
    }

    /// For a step that does not collapse. `traits` are those of the operands and the result.
    #[inline]
    pub fn binary(&self, op: Op, [left, right]: [Handle; 2], traits: [Traits; 3]) -> Simplified {
        let [a, b, result] = traits;
        match op {
            // An operand is subtracted when it pulls against the sign of the result.
            Op::Add | Op::Sub => self.chain(
                false,
                [
                    (left, result.negative ^ a.negative, a.zero),
                    (right, result.negative ^ b.negative ^ (op == Op::Sub), b.zero),
                ],
            ),
            Op::Mul | Op::Div => {
                self.chain(true, [(left, false, a.unit), (right, op == Op::Div, b.unit)])
            }
            _ if b.unit && !b.negative => Simplified::Stored(left),
            _ => Simplified::New(Form::Power {
                base: left & !1,
                exponent: right & !1,
                negative: b.negative,
            }),
        }
    }

    /// Each side is a form, whether it is inverted, and whether its value is the chain's identity.
    #[inline]
    fn chain(&self, product: bool, sides: [(Handle, bool, bool); 2]) -> Simplified {
        let mut operands = SmallVec::<[Handle; 6]>::new();
        let mut add =
            |operand: Handle| match operands.iter().position(|&other| other >= operand & !1) {
                Some(at) if operands[at] == operand ^ 1 => _ = operands.remove(at),
                Some(at) => operands.insert(at, operand),
                None => operands.push(operand),
            };
        for (handle, inverted, identity) in sides {
            let sealed = product && handle & 1 == 1;
            match self.form(handle) {
                Form::Chain { product: inner, operands } if *inner == product && !sealed => {
                    operands.iter().for_each(|operand| add(operand ^ Handle::from(inverted)));
                }
                _ if identity => {}
                _ => add(handle & !1 | Handle::from(inverted)),
            }
        }
        match operands[..] {
            [] => number(product),
            [only] if only & 1 == 0 => Simplified::Stored(only),
            _ => Simplified::New(Form::Chain { product, operands }),
        }
    }
}
