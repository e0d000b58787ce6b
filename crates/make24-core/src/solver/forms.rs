//! The rule for distinct solutions (docs/definitions.md), as an algebra on simplified *forms*:
//!
//! ```text
//! form(a ± b) = the terms of form(a) and form(b), less any of value 0, with x and −x cancelled
//! form(a × b) = the factors of both, less any of value 1, with x and 1/x cancelled; 0 if it is 0
//! ```
//!
//! So the form of a step follows from its operands' forms and a few [`Traits`] of the three values,
//! and no expression need be kept. `(4+2)*(3+1)` and `(1+3)*(2+4)` are both the product of the
//! sums {2, 4} and {1, 3}.
//!
//! **Invariants.** Every node stands for its absolute value. Each form is stored once, so equal
//! forms have equal [`Handle`]s. The links of a chain are sorted, none is a chain of the same kind,
//! and none stands on both sides.
//!
//! **Time** for a step is one merge of two short lists, and one lookup if the result is needed as
//! an operand. **Memory** is about [`FORM_BYTES`] for each form that is.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::number::{Exact, Number};
use crate::{Binary, Expression, Rules, Token, Unary};

/// One form, with its places in a growing set and in lists.
pub(super) const FORM_BYTES: usize = 200;
/// The forms of sub-hands of up to this many cards are kept from hand to hand. Larger ones are seldom met
/// again, and go to a set of their own that stays in the processor's cache.
pub(super) const MOST_KEPT_LEAVES: usize = 4;
/// Multisets with counts have fewer cards than this, so a chain has fewer links.
const MAX_LINKS: usize = 16;
/// A *narrow* form has a value of under this many bits for each leaf. A narrow chain has narrow links.
const NARROW_BITS: usize = 8;
/// However narrow links are grouped, no step has more bits than this.
pub(super) const MOST_REGROUPED_BITS: u32 = (MAX_LINKS * NARROW_BITS) as u32;

/// The two kinds of node that flatten.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ChainKind {
    Sum,
    Product,
}

impl ChainKind {
    #[inline]
    pub fn of(op: Binary) -> Option<Self> {
        match op {
            Binary::Add | Binary::Sub => Some(Self::Sum),
            Binary::Mul | Binary::Div => Some(Self::Product),
            Binary::Pow => None,
        }
    }
}

/// Names a stored form. Bits 31–28: its leaves. 27: it is a sum. 26: it is a product. 25: it
/// is [narrow](NARROW_BITS). 24–1: its position in its set. 0: it is *sealed*.
///
/// A sealed product has the value 1 but was not written as a product, such as `6/2/3+0`. A product
/// above it drops it whole, where it would flatten `6/2/3`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Handle(u32);

impl Handle {
    const LEAVES_SHIFT: u32 = 28;
    const SUM: u32 = 1 << 27;
    const PRODUCT: u32 = 1 << 26;
    const NARROW: u32 = 1 << 25;
    const SEALED: u32 = 1;
    /// The most forms in one set.
    const POSITIONS: usize = 1 << 24;

    #[inline]
    fn chain_bit(chain: ChainKind) -> u32 {
        match chain {
            ChainKind::Sum => Self::SUM,
            ChainKind::Product => Self::PRODUCT,
        }
    }

    #[inline]
    fn leaves(self) -> usize {
        (self.0 >> Self::LEAVES_SHIFT) as usize
    }

    #[inline]
    fn position(self) -> usize {
        (self.0 >> 1) as usize % Self::POSITIONS
    }

    #[inline]
    fn is(self, chain: ChainKind) -> bool {
        self.0 & Self::chain_bit(chain) != 0
    }

    #[inline]
    pub fn is_narrow(self) -> bool {
        self.0 & Self::NARROW != 0
    }

    #[inline]
    fn is_sealed(self) -> bool {
        self.0 & Self::SEALED != 0
    }

    #[inline]
    fn unsealed(self) -> Self {
        Self(self.0 & !Self::SEALED)
    }
}

/// One operand of a chain: an unsealed [`Handle`], whose bit 0 now says that it is *inverted*, that
/// is, subtracted or divided by. Links sort by their leaves first, and x sorts beside its inverse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Link(u32);

impl Link {
    /// Sorts after every link.
    const END: Self = Self(u32::MAX);

    #[inline]
    fn plain(handle: Handle) -> Self {
        Self(handle.unsealed().0)
    }

    #[inline]
    fn handle(self) -> Handle {
        Handle(self.0).unsealed()
    }

    #[inline]
    fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    fn inverted_if(self, invert: bool) -> Self {
        Self(self.0 ^ u32::from(invert))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Number(Exact),
    Chain(ChainKind, SmallVec<[Link; 6]>),
    Power { base: Handle, exponent: Handle, negative_exponent: bool },
    Unary(Unary, Handle),
}

/// The form of a step. Most are only counted, so a new one is stored only once it is an operand.
pub(super) struct Simplified {
    form: FormRef,
    /// The step's value is 1, and it is not written as a product.
    seals: bool,
}

enum FormRef {
    Stored(Handle),
    New(Form),
}

impl FormRef {
    fn number(value: i64) -> Self {
        Self::New(Form::Number(Exact::whole(value)))
    }
}

impl Simplified {
    /// The form of a step with this result, if its operands make no difference to that.
    #[inline]
    pub fn of_absorbing_step(op: Binary, result: Traits) -> Option<Self> {
        let number = match op {
            Binary::Mul | Binary::Div | Binary::Pow if result.zero => 0,
            Binary::Pow if result.unit => 1,
            Binary::Add | Binary::Sub | Binary::Mul | Binary::Div | Binary::Pow => return None,
        };
        Some(Self { form: FormRef::number(number), seals: false })
    }

    /// A card or a numeral.
    pub fn leaf(value: Exact) -> Self {
        Self { form: FormRef::New(Form::Number(value.abs())), seals: false }
    }
}

/// All that the rule needs to know of a value.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub zero: bool,
    /// The value is 1 or −1.
    unit: bool,
    pub negative: bool,
}

impl Traits {
    #[inline]
    pub fn of(value: &impl Number) -> Self {
        let unit = matches!(value.to_i64(), Some(1 | -1));
        Self { zero: value.is_zero(), unit, negative: value.is_negative() }
    }
}

/// One side of a step that joins a chain.
#[derive(Clone, Copy)]
struct Side {
    form: Handle,
    inverted: bool,
    /// The side's value is 0 in a sum, or 1 in a product.
    neutral: bool,
}

/// Every form that has been needed as an operand.
#[derive(Default)]
pub(super) struct Forms {
    pub kept_leaves: usize,
    /// The forms of up to that many leaves.
    pub kept: IndexSet<Form, FxBuildHasher>,
    /// The others.
    pub passing: IndexSet<Form, FxBuildHasher>,
}

impl Forms {
    /// Whether one more step, which stores up to two forms, could run out of handles.
    pub fn is_full(&self) -> bool {
        self.kept.len().max(self.passing.len()) + 2 > Handle::POSITIONS
    }

    #[inline]
    fn get(&self, handle: Handle) -> &Form {
        let set = if handle.leaves() <= self.kept_leaves { &self.kept } else { &self.passing };
        &set[handle.position()]
    }

    /// The links of a form, if it is a chain of this kind.
    #[inline]
    fn links(&self, handle: Handle, chain: ChainKind) -> Option<&[Link]> {
        let Form::Chain(_, links) = handle.is(chain).then(|| self.get(handle))? else {
            unreachable!("a handle tells its form's kind")
        };
        Some(links)
    }

    /// The handle of a step's form, whose value has this many bits.
    pub fn store(&mut self, simplified: Simplified, bits: u64) -> Handle {
        let handle = match simplified.form {
            FormRef::Stored(handle) => handle.unsealed(),
            FormRef::New(form) => self.insert(form, bits),
        };
        let sealed = simplified.seals && handle.is(ChainKind::Product);
        Handle(handle.0 | u32::from(sealed))
    }

    fn insert(&mut self, form: Form, bits: u64) -> Handle {
        let (leaves, chain_bit) = match &form {
            Form::Number(_) => (1, 0),
            Form::Chain(chain, links) => {
                (links.iter().map(|link| link.handle().leaves()).sum(), Handle::chain_bit(*chain))
            }
            Form::Power { base, exponent, .. } => (base.leaves() + exponent.leaves(), 0),
            Form::Unary(_, operand) => (operand.leaves(), 0),
        };
        let is_narrow = match &form {
            Form::Chain(_, links) => links.iter().all(|link| link.handle().is_narrow()),
            _ => bits < (leaves * NARROW_BITS) as u64,
        };
        let flags = chain_bit | if is_narrow { Handle::NARROW } else { 0 };
        let set = if leaves <= self.kept_leaves { &mut self.kept } else { &mut self.passing };
        let (position, _) = set.insert_full(form);
        assert!(position < Handle::POSITIONS, "a search stops once the forms are full");
        Handle((leaves as u32) << Handle::LEAVES_SHIFT | flags | (position as u32) << 1)
    }

    /// The form of a whole solution, or of an operand that is not flattened. A sum of value 0 and
    /// its negation are then one form.
    pub fn finished(&self, simplified: Simplified, is_zero: bool) -> Form {
        let mut form = match simplified.form {
            FormRef::Stored(handle) => self.get(handle).clone(),
            FormRef::New(form) => form,
        };
        if let Form::Chain(_, links) = &mut form
            && is_zero
            && links[0].is_inverted()
        {
            links.iter_mut().for_each(|link| *link = link.inverted_if(true));
        }
        form
    }

    /// The form of one written solution, step by step.
    pub fn of_expression(&mut self, expression: &Expression, rules: &Rules) -> Form {
        let values = expression.values(rules).expect("an expression keeps its own rules");
        let mut stack: Vec<(Simplified, &Exact)> = Vec::new();
        for (token, value) in expression.tokens.list().iter().zip(&values) {
            let mut pop = || {
                let (form, value) = stack.pop().expect("the tokens are in postfix order");
                (self.store(form, rules.bit_limit().map_or(0, |_| value.bits())), value)
            };
            let result = Traits::of(value);
            let form = match *token {
                Token::Card(_) | Token::Given(_) | Token::Numeral(_) => {
                    Simplified::leaf(value.clone())
                }
                Token::Unary(op) => {
                    let (operand, operand_value) = pop();
                    self.unary(op, operand, operand_value.is_zero(), operand_value == value)
                }
                Token::Binary(op) => {
                    let ((right, b), (left, a)) = (pop(), pop());
                    self.binary(op, [left, right], [Traits::of(a), Traits::of(b), result])
                }
            };
            stack.push((form, value));
        }
        let (root, value) = stack.pop().expect("an expression has a token");
        self.finished(root, value.is_zero())
    }

    /// `unchanged` says that the result equals the operand, as in `2!` and `sqrt(0)`.
    pub fn unary(
        &mut self,
        op: Unary,
        operand: Handle,
        is_zero: bool,
        unchanged: bool,
    ) -> Simplified {
        let as_it_is = Simplified { form: FormRef::Stored(operand), seals: operand.is_sealed() };
        // A form has no sign, so a minus changes nothing either.
        if unchanged || op == Unary::Neg {
            return as_it_is;
        }
        let operand = match is_zero {
            true => self.insert(self.finished(as_it_is, true), 1),
            false => operand.unsealed(),
        };
        Simplified { form: FormRef::New(Form::Unary(op, operand)), seals: false }
    }

    /// `traits` are those of the two operands and of the result.
    #[inline]
    pub fn binary(
        &self,
        op: Binary,
        [left, right]: [Handle; 2],
        traits: [Traits; 3],
    ) -> Simplified {
        let [a, b, result] = traits;
        if let Some(number) = Simplified::of_absorbing_step(op, result) {
            return number;
        }
        let form = match op {
            Binary::Add | Binary::Sub => {
                // A term is subtracted when it pulls against the sign of the result.
                let term = |form, value: Traits, subtracted: bool| Side {
                    form,
                    inverted: result.negative ^ value.negative ^ subtracted,
                    neutral: value.zero,
                };
                self.join(ChainKind::Sum, [term(left, a, false), term(right, b, op == Binary::Sub)])
            }
            Binary::Mul | Binary::Div => {
                let left = Side { form: left, inverted: false, neutral: a.unit };
                let right = Side { form: right, inverted: op == Binary::Div, neutral: b.unit };
                self.join(ChainKind::Product, [left, right])
            }
            Binary::Pow if b.unit && !b.negative => FormRef::Stored(left),
            Binary::Pow => FormRef::New(Form::Power {
                base: left.unsealed(),
                exponent: right.unsealed(),
                negative_exponent: b.negative,
            }),
        };
        Simplified { form, seals: result.unit && ChainKind::of(op) != Some(ChainKind::Product) }
    }

    #[inline]
    fn join(&self, chain: ChainKind, sides: [Side; 2]) -> FormRef {
        let alone = sides.map(|side| Link::plain(side.form));
        let [lefts, rights]: [&[Link]; 2] = std::array::from_fn(|at| {
            let Side { form, neutral, .. } = sides[at];
            let dropped_whole = chain == ChainKind::Product && form.is_sealed();
            match self.links(form, chain) {
                Some(links) if !dropped_whole => links,
                _ if neutral => &[],
                _ => &alone[at..=at],
            }
        });

        // Merges the two sorted lists and cancels as it goes, with no branch to mispredict.
        let mut merged = [Link::END; MAX_LINKS];
        let (mut length, mut i, mut j) = (0, 0, 0);
        while i < lefts.len() || j < rights.len() {
            let x = lefts.get(i).map_or(Link::END, |x| x.inverted_if(sides[0].inverted));
            let y = rights.get(j).map_or(Link::END, |y| y.inverted_if(sides[1].inverted));
            let cancels = x == y.inverted_if(true);
            merged[length % MAX_LINKS] = x.min(y);
            length += usize::from(!cancels);
            i += usize::from(cancels | (x <= y));
            j += usize::from(cancels | (x > y));
        }
        match merged[..length] {
            [] => FormRef::number((chain == ChainKind::Product).into()),
            [only] if !only.is_inverted() => FormRef::Stored(only.handle()),
            _ => FormRef::New(Form::Chain(chain, SmallVec::from_slice(&merged[..length]))),
        }
    }

    /// Whether `(a+b)+y` can be skipped, because `(b+y)+a` has the same form and a smaller last
    /// operand. `inner` is the form of `a+b` and `last` that of y, each with its number of cards.
    #[inline]
    pub fn regroups(
        &self,
        chain: ChainKind,
        inner: (Handle, usize),
        last: (Handle, usize),
    ) -> bool {
        let ((inner, inner_cards), (last, last_cards)) = (inner, last);
        // Only a chain from which nothing was dropped is sure to have been written as one.
        if !inner.is(chain) || inner.leaves() != inner_cards {
            return false;
        }
        // Its smallest link has at most half its cards. Of single cards, the least handle wins.
        let has_lower_card =
            || self.links(inner, chain).is_some_and(|links| links[0].handle() < last);
        inner_cards / 2 < last_cards || (last_cards == 1 && has_lower_card())
    }
}
