//! The weight that counts *reduced forms*, without listing them. docs/solutions.md has the argument.
//!
//! A reduced form has no term of value 0, no factor of value 1, and no operand on both sides of a
//! sum or a product. Its leaves are numbers, and one [`OVER`] for each product that has only
//! divisors. A sum is a bag of signed terms, and a product a bag of signed factors, so both are
//! counted by Newton's identity. For a *chain* of either kind with k leaves,
//!
//! ```text
//! k · chains = Σ (one operand, m times over, weighed by its own leaves) × (a chain of the rest)
//! ```
//!
//! That is bilinear in two smaller tables, so it is one more weight of the join. An [`Operand`] has
//! both parts of the right side, and a [`Node`] the left side, before the division by k.
//!
//! Values are magnitudes. A chain of terms stands for itself and its negation, which at zero is a
//! half of the signed chains. A chain of divisors is kept as that of its multipliers.
//!
//! **Exactness.** Tables built upwards hold whole numbers. Going down divides by the size of each
//! node above the cut, so the root is scaled by the product of all those sizes. [`MOST_LEAVES`] then
//! keeps every sum under 2^52.

use super::layer::{Layer, Part};
use super::link::{Direction, Fraction};
use super::tables::{Magnitudes, Tables};
use super::weight::{Crossing, Scores, Weight};
use crate::Binary;
use crate::deal::Cards;
use crate::score::{Key, is_whole};

/// In a deck of leaves, the dropped 1 of a product such as `1/2/3`. No reduced form has the number 0.
pub(super) const OVER: u64 = 0;
/// The test below shows that the counts of this many leaves are exact.
pub(super) const MOST_LEAVES: usize = 10;

/// What the leaves of a table give to the node above them.
#[derive(Clone, Copy, Default)]
struct Operand {
    /// The weight as one term, m times over, weighed by the leaves of one.
    term: f64,
    /// The weight as a chain of one term or more.
    terms: f64,
    /// The weight as one factor, m times over. No factor is 1, so at that value it is what
    /// [`repeats`] takes back.
    factor: f64,
    /// The weight as a chain of one factor or more, which are not all divisors.
    factors: f64,
    /// The weight as a chain that has no divisor.
    multipliers: f64,
    /// The weight as the leaf [`OVER`].
    over: f64,
}

/// What the parts of a node with k leaves add up to.
#[derive(Clone, Copy, Default)]
struct Node {
    /// k times the sums of several terms.
    sums: f64,
    /// k times the products of several factors, which are not all divisors.
    products: f64,
    /// k times those of them that have no divisor.
    multiplied: f64,
    /// The terms that are no chain of factors: a number, or [`OVER`] and its divisors.
    lone_terms: f64,
    /// One term, two or more times over.
    repeated_term: f64,
    /// One factor, likewise.
    repeated_factor: f64,
}

/// An [`Operand`] in a table of `reach`, and a [`Node`] in one of `need`. What a pairing leads to
/// is the other of the two, until [`finish`](Weight::finish).
#[derive(Clone, Copy)]
pub(super) struct Forms([f64; 6]);

impl From<Operand> for Forms {
    #[inline(always)]
    fn from(Operand { term, terms, factor, factors, multipliers, over }: Operand) -> Self {
        Self([term, terms, factor, factors, multipliers, over])
    }
}

impl From<Node> for Forms {
    #[inline(always)]
    fn from(node: Node) -> Self {
        let Node { sums, products, multiplied, lone_terms, repeated_term, repeated_factor } = node;
        Self([sums, products, multiplied, lone_terms, repeated_term, repeated_factor])
    }
}

impl Forms {
    #[inline(always)]
    fn operand(self) -> Operand {
        let [term, terms, factor, factors, multipliers, over] = self.0;
        Operand { term, terms, factor, factors, multipliers, over }
    }

    #[inline(always)]
    fn node(self) -> Node {
        let [sums, products, multiplied, lone_terms, repeated_term, repeated_factor] = self.0;
        Node { sums, products, multiplied, lone_terms, repeated_term, repeated_factor }
    }
}

#[inline(always)]
fn unless_one(value: f64, count: f64) -> f64 {
    if value == 1.0 { 0.0 } else { count }
}

/// Whether a finished sum or product may have this value, as a term and as a factor: 1 or 0.
fn roles(value: f64, layer: &Layer<'_>) -> (f64, f64) {
    let is_term = value > 0.0 && (!layer.whole_operands || is_whole(value));
    (is_term.into(), (is_term && value != 1.0).into())
}

impl Node {
    /// From the two operands of one step, with their values.
    #[inline(always)]
    fn of(op: Binary, (a, a_value): (Operand, f64), (b, b_value): (Operand, f64)) -> Self {
        let (a_factor, b_factor) = (unless_one(a_value, a.factor), unless_one(b_value, b.factor));
        match op {
            Binary::Mul => Self {
                products: a.factor * b.factors + a.factors * b.factor,
                multiplied: a_factor * b.multipliers + a.multipliers * b_factor,
                ..Self::default()
            },
            Binary::Div => Self {
                products: a.factor * b.multipliers + a.factors * b_factor,
                lone_terms: a.over * b.multipliers,
                ..Self::default()
            },
            Binary::Add | Binary::Sub | Binary::Pow => {
                Self { sums: a.term * b.terms + a.terms * b.term, ..Self::default() }
            }
        }
    }

    /// The transpose of [`of`](Self::of): what x is worth beside y, where the node is worth `self`.
    /// A node with several leaves is never [`OVER`], so that is worth nothing.
    #[inline(always)]
    fn worth_of_x(self, y: Operand, Crossing { link, .. }: Crossing<'_>) -> Operand {
        let y_factor = unless_one(link.y, y.factor);
        match link.op {
            Binary::Mul => Operand {
                factor: self.products * y.factors
                    + unless_one(link.x, self.multiplied * y.multipliers),
                factors: self.products * y.factor,
                multipliers: self.multiplied * y_factor,
                ..Operand::default()
            },
            Binary::Div if link.flipped => Operand {
                factor: unless_one(link.x, self.products * y.factors),
                multipliers: self.products * y.factor + self.lone_terms * y.over,
                ..Operand::default()
            },
            Binary::Div => Operand {
                factor: self.products * y.multipliers,
                factors: self.products * y_factor,
                ..Operand::default()
            },
            Binary::Add | Binary::Sub | Binary::Pow => Operand {
                term: self.sums * y.terms,
                terms: self.sums * y.term,
                ..Operand::default()
            },
        }
    }

    /// Divides by its number of leaves, and makes its sums factors and its products terms.
    fn closed(self, value: f64, leaves: f64, layer: &Layer<'_>) -> Operand {
        let (is_term, is_factor) = roles(value, layer);
        let sums = (self.sums + self.repeated_term) / leaves;
        let products = (self.products + self.repeated_factor) / leaves;
        let multiplied = (self.multiplied + unless_one(value, self.repeated_factor)) / leaves;
        let (term, factor) = (is_term * (products + self.lone_terms), is_factor * sums);
        Operand {
            term: leaves * term + self.repeated_term,
            terms: term + sums,
            factor: leaves * factor + self.repeated_factor,
            factors: factor + products,
            multipliers: factor + multiplied,
            over: 0.0,
        }
    }
}

impl Operand {
    /// The transpose of [`Node::closed`].
    fn opened(self, value: f64, leaves: f64, layer: &Layer<'_>) -> Node {
        let (is_term, is_factor) = roles(value, layer);
        let term = is_term * (leaves * self.term + self.terms);
        let factor = is_factor * (leaves * self.factor + self.factors + self.multipliers);
        // Whole terms have no other sum, and such a node would only fill the tables.
        let is_sum = f64::from(value == 0.0) + is_term;
        let sums = is_sum * (self.terms + factor) / leaves;
        let products = (term + self.factors) / leaves;
        let multiplied = self.multipliers / leaves;
        Node {
            sums,
            products,
            multiplied,
            lone_terms: term,
            repeated_term: is_sum * self.term + sums,
            repeated_factor: self.factor + products + unless_one(value, multiplied),
        }
    }
}

/// Emits Newton's terms for the operands of `once`, taken `times` times over.
///
/// Its entries already hold its own repeats, so those of 6 times come with both 2 and 3, and Möbius's
/// function sets that right. An even repeat also stands for as many on each side, which cancel: that
/// is taken back at the neutral value.
fn repeats(
    once: &Magnitudes<Forms>,
    times: usize,
    layer: &Layer<'_>,
    mut emit: impl FnMut(Fraction, Node),
) {
    let sign = match times {
        2 | 3 | 5 | 7 => 1.0,
        6 | 10 => -1.0,
        _ => return,
    };
    let (mut all_terms, mut all_factors) = (0.0, 0.0);
    for (at, entry) in once.entries.iter().enumerate().filter(|(_, entry)| entry.value > 0.0) {
        let (Operand { term, factor, .. }, fraction) = (entry.weight.operand(), once.fraction(at));
        let factor = unless_one(entry.value, factor);
        if term != 0.0 {
            emit(fraction.times(times), Node { repeated_term: sign * term, ..Node::default() });
        }
        if factor != 0.0 {
            emit(fraction.power(times), Node { repeated_factor: sign * factor, ..Node::default() });
        }
        all_terms += term;
        all_factors += factor;
    }
    if times == 2 {
        if layer.rules.ops.has(Binary::Sub) {
            emit(Fraction::whole(0.0), Node { repeated_term: -all_terms, ..Node::default() });
        }
        emit(Fraction::whole(1.0), Node { repeated_factor: -2.0 * all_factors, ..Node::default() });
    }
}

impl Weight for Forms {
    const NONE: Self = Self([0.0; 6]);
    /// Neither [`OVER`] nor a repeated factor is ever found through the index.
    const COUNTS: usize = 5;
    const SCORES: usize = 0;

    #[inline(always)]
    fn count(&self, lane: usize) -> f64 {
        self.0[lane]
    }

    fn scores(&self, _: usize) -> Scores {
        Scores::NONE
    }

    fn is_none(&self) -> bool {
        self.0 == Self::NONE.0
    }

    #[inline(always)]
    fn include(&mut self, other: Self) {
        self.0 = std::array::from_fn(|lane| self.0[lane] + other.0[lane]);
    }

    fn card(card: u64, _: &Layer<'_>) -> (u64, Self) {
        if card == OVER {
            return (1, Operand { over: 1.0, ..Operand::default() }.into());
        }
        let factor = f64::from(card > 1);
        let number = Operand {
            term: 1.0,
            terms: 1.0,
            factor,
            factors: factor,
            multipliers: factor,
            over: 0.0,
        };
        (card, number.into())
    }

    fn root(target: i64, layer: &Layer<'_>) -> Self {
        // Every form is a chain of one term or more.
        let whole = Operand { terms: Self::root_scale(layer) as f64, ..Operand::default() };
        whole.opened(target as f64, layer.cards() as f64, layer).into()
    }

    fn root_scale(layer: &Layer<'_>) -> i64 {
        (layer.cards() / 2 + 1..=layer.cards()).product::<usize>() as i64
    }

    #[inline(always)]
    fn across(self, second: Self, crossing: Crossing<'_>, _: impl Fn(usize) -> Key) -> Self {
        let Crossing { link, direction, share, .. } = crossing;
        let first = Self(self.0.map(|count| share * count));
        if direction == Direction::Down {
            return first.node().worth_of_x(second.operand(), crossing).into();
        }
        let (x, y) = ((first.operand(), link.x), (second.operand(), link.y));
        if link.flipped { Node::of(link.op, y, x) } else { Node::of(link.op, x, y) }.into()
    }

    fn leaves(tables: Tables<'_, Self>, cards: &[u64], mut emit: impl FnMut(Fraction, Self)) {
        for times in 2..=cards.len() {
            if cards.chunk_by(u64::eq).all(|run| run.len().is_multiple_of(times)) {
                let once: Cards = cards.iter().step_by(times).copied().collect();
                let once = tables.get(Direction::Up, tables.layer.part_of(&once));
                repeats(once, times, tables.layer, |value, node| emit(value, node.into()));
            }
        }
    }

    fn uncut(
        tables: Tables<'_, Self>,
        context: &Magnitudes<Self>,
        size: usize,
        mut emit: impl FnMut(&[u64], f64, Scores),
    ) {
        let layer = tables.layer;
        for root in context.entries.iter().filter(|root| size == 1 && root.value > 0.0) {
            emit(&[root.value as u64], root.weight.node().lone_terms, Scores::NONE);
        }
        for times in (2..=size).filter(|&times| size.is_multiple_of(times)) {
            for (id, once) in (0..).zip(&tables.reach[size / times]) {
                let mut count = 0.0;
                repeats(once, times, layer, |fraction, repeated| {
                    if let Some(at) = context.position(fraction.value()) {
                        let worth = context.entries[at].weight.node();
                        count += worth.repeated_term * repeated.repeated_term
                            + worth.repeated_factor * repeated.repeated_factor;
                    }
                });
                if count != 0.0 {
                    let once = layer.cards_of(Part { size: (size / times) as u32, id });
                    emit(&once.repeat(times), count, Scores::NONE);
                }
            }
        }
    }

    fn has_uncut(_: &Layer<'_>, _: usize) -> bool {
        true
    }

    fn finish(self, value: f64, direction: Direction, size: usize, layer: &Layer<'_>) -> Self {
        match direction {
            Direction::Up => self.node().closed(value, size as f64, layer).into(),
            Direction::Down => {
                self.operand().opened(value, (layer.cards() - size) as f64, layer).into()
            }
        }
    }
}

/// Each form is counted with shares that add up to one, and the terms of repeats are no larger in
/// all than if the leaves differed. So the forms of unlike leaves, whatever their values, bound
/// every sum.
#[test]
fn the_counts_of_the_most_leaves_are_exact() {
    use crate::deal::binomial;

    // By leaves, over labelled ones: chains of terms with any signs, and of factors likewise.
    let (mut forms, mut terms, mut factors) = (vec![0.0, 1.0], vec![0.0, 1.0], vec![0.0, 1.0]);
    let (mut signed_terms, mut signed_factors, mut divisors) =
        (vec![1.0, 2.0], vec![1.0, 2.0], vec![1.0, 1.0]);
    for leaves in 2..=MOST_LEAVES {
        let several = |signs: f64, operands: &[f64], chains: &[f64]| -> f64 {
            let with_first = |k| binomial(leaves - 1, k - 1) * operands[k] * chains[leaves - k];
            signs * (1..leaves).map(with_first).sum::<f64>()
        };
        let sums = several(2.0, &terms, &signed_terms);
        let products = several(2.0, &factors, &signed_factors);
        let divided = several(1.0, &factors, &divisors);
        factors.push(sums / 2.0);
        terms.push(products - divided);
        forms.push(factors[leaves] + terms[leaves]);
        signed_terms.push(sums + 2.0 * terms[leaves]);
        signed_factors.push(products + 2.0 * factors[leaves]);
        divisors.push(divided + factors[leaves]);
    }
    assert_eq!(forms[1..5], [1.0, 5.0, 47.0, 733.0]);
    for leaves in 2..=MOST_LEAVES {
        let scale = (leaves / 2 + 1..=leaves).product::<usize>() as f64;
        // A cell of the results has one choice of indexed leaves, which are at least a third.
        let choices = binomial(leaves, (leaves / 3).max(1));
        assert!(scale * forms[leaves] / choices < 2f64.powi(52), "a cell of {leaves}");
        assert!(2.0 * scale * forms[leaves] < 2f64.powi(63), "a total of {leaves}");
        // A hole is one more leaf of its context, and a term is weighed by its leaves.
        let in_context = scale * forms[leaves.div_ceil(2)];
        let in_child = leaves as f64 * forms[leaves / 2];
        assert!(2.0 * in_context.max(in_child) < 2f64.powi(31), "a posting of {leaves}");
    }
}
