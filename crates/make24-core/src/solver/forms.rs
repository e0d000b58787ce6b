//! The rule for distinct solutions (docs/definitions.md), as an algebra: the simplified form of
//! a step follows from the forms of its operands. Forms are hash-consed, so equal means same id.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::Op;
use crate::number::{Exact, Number};

/// How many numbers a form has, above its kind, above its id, doubled.
/// In a chain the low bit marks an operand that is subtracted or divided
/// by. Elsewhere it marks a *sealed* product: one of value 1 that was not written as a product,
/// such as `6/2/3+0`, which a product above it drops whole instead of flattening.
pub(super) type Handle = u32;
const NUMBERS_SHIFT: u32 = 28;
/// The bits that mark a sum and a product.
const CHAINS: [Handle; 2] = [1 << 27, 1 << 26];
const ID_LIMIT: Handle = 1 << 26;
/// The most forms of either store.
pub(super) const MAX_FORMS: usize = ID_LIMIT as usize / 2;
/// Forms of up to this many numbers are kept from hand to hand. Larger ones are seldom met again,
/// and go to a store of their own that stays in the processor's cache.
pub(super) const KEPT_NUMBERS: usize = 4;

fn numbers(handle: Handle) -> u32 {
    handle >> NUMBERS_SHIFT
}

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
pub(super) struct Store {
    pub kept: IndexSet<Form, FxBuildHasher>,
    pub passing: IndexSet<Form, FxBuildHasher>,
}

impl Store {
    #[inline]
    fn form(&self, handle: Handle) -> &Form {
        let set = if numbers(handle) as usize <= KEPT_NUMBERS { &self.kept } else { &self.passing };
        &set[(handle % ID_LIMIT / 2) as usize]
    }

    /// The operands of a chain of this kind.
    #[inline]
    fn operands(&self, handle: Handle, product: bool) -> Option<&[Handle]> {
        match (handle & CHAINS[usize::from(product)] != 0).then(|| self.form(handle))? {
            Form::Chain { operands, .. } => Some(operands),
            _ => None,
        }
    }

    /// Whether a step on `handle`, a form of `cards` cards, can be regrouped so that a smaller
    /// operand comes last, in which case that step gives the same form. The other operand has
    /// `others` cards, and the form `card` if it is one card. Only a chain in which nothing was
    /// dropped is sure to have been written as one.
    #[inline]
    pub fn regroups(
        &self,
        product: bool,
        (handle, cards): (Handle, usize),
        others: usize,
        card: Handle,
    ) -> bool {
        let whole_chain =
            handle & CHAINS[usize::from(product)] != 0 && numbers(handle) as usize == cards;
        let has_lower_card =
            || self.operands(handle, product).is_some_and(|operands| operands[0] & !1 < card);
        whole_chain && (cards / 2 < others.min(cards) || (others == 1 && has_lower_card()))
    }

    /// The handle of a step's form. `sealing` says that its value is 1 and it is not a product.
    pub fn handle(&mut self, simplified: Simplified, sealing: bool) -> Handle {
        let handle = match simplified {
            Simplified::Stored(handle) => handle & !1,
            Simplified::New(form) => {
                let count = match &form {
                    Form::Number(_) => 1,
                    Form::Chain { operands, .. } => operands.iter().copied().map(numbers).sum(),
                    Form::Power { base, exponent, .. } => numbers(*base) + numbers(*exponent),
                    Form::Unary(_, operand) => numbers(*operand),
                };
                let kind = if let Form::Chain { product, .. } = form {
                    CHAINS[usize::from(product)]
                } else {
                    0
                };
                let set =
                    if count as usize <= KEPT_NUMBERS { &mut self.kept } else { &mut self.passing };
                let id = 2 * set.insert_full(form).0;
                assert!(id < ID_LIMIT as usize, "a search stops at this many forms");
                count << NUMBERS_SHIFT | kind | id as Handle
            }
        };
        handle | Handle::from(sealing && handle & CHAINS[1] != 0)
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
        let single = sides.map(|(handle, ..)| handle & !1);
        let [a, b]: [&[Handle]; 2] = std::array::from_fn(|side| {
            let (handle, _, identity) = sides[side];
            let sealed = product && handle & 1 == 1;
            match self.operands(handle, product) {
                Some(operands) if !sealed => operands,
                _ if identity => &[],
                _ => &single[side..=side],
            }
        });
        // Merges the two sorted lists, cancelling as it goes.
        let [flip_a, flip_b] = sides.map(|(_, inverted, _)| Handle::from(inverted));
        let (mut merged, mut length, mut i, mut j) = ([0; 16], 0, 0, 0);
        while i < a.len() || j < b.len() {
            let x = a.get(i).map_or(Handle::MAX, |x| x ^ flip_a);
            let y = b.get(j).map_or(Handle::MAX, |y| y ^ flip_b);
            let cancel = x ^ y == 1;
            merged[length % 16] = x.min(y);
            length += usize::from(!cancel);
            i += usize::from(cancel | (x <= y));
            j += usize::from(cancel | (x > y));
        }
        match merged[..length] {
            [] => number(product),
            [only] if only & 1 == 0 => Simplified::Stored(only),
            _ => Simplified::New(Form::Chain {
                product,
                operands: SmallVec::from_slice(&merged[..length]),
            }),
        }
    }
}
