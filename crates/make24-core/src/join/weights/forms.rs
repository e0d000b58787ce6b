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
//! That is bilinear in two smaller levels, so it is one more weight of the join. An [`Operand`] has
//! both parts of the right side, and a [`Node`] the left side, before the division by k.
//!
//! Values are magnitudes. A chain of terms stands for itself and its negation, which at zero is a
//! half of the signed chains. A chain of divisors is kept as that of its multipliers.
//!
//! **Exactness.** Levels built upwards hold whole numbers. Going down divides by the size of each
//! node above the cut, so the root is scaled by the product of all those sizes. [`MOST_LEAVES`] then
//! keeps every sum under 2^52.

use super::{Leaf, StepWeight, Weights};
use crate::join::graph::{
    Chain, Direction, Graph, Kind, Magnitudes, POSITIVE, Ratio, Values, Written,
};
use crate::join::kernel::{Crossing, Level, Origin, Products, Sum, Turned};
use crate::join::space::{Shape, Space};
use crate::score::is_whole;
use crate::{Binary, Rules};

/// In a deck of leaves, the dropped 1 of a product such as `1/2/3`. No reduced form has the number 0.
pub(in crate::join) const OVER: u64 = 0;
/// The test below shows that the counts of this many leaves are exact.
pub(in crate::join) const MOST_LEAVES: usize = 10;

/// What some leaves give to the node above them.
#[derive(Clone, Copy, Default)]
struct Operand {
    /// The weight as one term, m times over, weighed by the leaves of one.
    term: f64,
    /// The weight as a chain of one term or more.
    terms: f64,
    /// The weight as one factor, m times over. No factor is 1, so at that value it is what
    /// [`Forms::repeats`] takes back.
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

/// An [`Operand`] in a level of sub-hands, and the worth of a [`Node`] in one of contexts. What links
/// lead to is the other of the two, until it is [finished](Weights::finish).
type Counts = [f64; FORM_COUNTS];
pub(in crate::join) const FORM_COUNTS: usize = ADDITIVE + MULTIPLICATIVE;
/// A step that adds bears on this many of the first counts, and one that multiplies on the rest.
const ADDITIVE: usize = 2;
const MULTIPLICATIVE: usize = 4;

impl From<Operand> for Counts {
    fn from(Operand { term, terms, factor, factors, multipliers, over }: Operand) -> Self {
        [term, terms, factor, factors, multipliers, over]
    }
}

impl From<Counts> for Operand {
    fn from([term, terms, factor, factors, multipliers, over]: Counts) -> Self {
        Self { term, terms, factor, factors, multipliers, over }
    }
}

impl From<Node> for Counts {
    fn from(node: Node) -> Self {
        let Node { sums, repeated_term, products, multiplied, lone_terms, repeated_factor } = node;
        [sums, repeated_term, products, multiplied, lone_terms, repeated_factor]
    }
}

impl From<Counts> for Node {
    fn from(
        [sums, repeated_term, products, multiplied, lone_terms, repeated_factor]: Counts,
    ) -> Self {
        Self { sums, repeated_term, products, multiplied, lone_terms, repeated_factor }
    }
}

#[inline(always)]
fn unless_one(value: f64, count: f64) -> f64 {
    if value == 1.0 { 0.0 } else { count }
}

/// Whether a finished sum or product may have this value, as a term and as a factor: 1 or 0.
fn roles(value: f64, whole_operands: bool) -> (f64, f64) {
    let is_term = value > 0.0 && (!whole_operands || is_whole(value));
    (is_term.into(), (is_term && value != 1.0).into())
}

impl Node {
    /// From the two operands of one step, with their values.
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

    /// Divides by its number of leaves, and makes its sums factors and its products terms.
    fn closed(self, value: f64, leaves: f64, whole_operands: bool) -> Operand {
        let (is_term, is_factor) = roles(value, whole_operands);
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
    fn opened(self, value: f64, leaves: f64, whole_operands: bool) -> Node {
        let (is_term, is_factor) = roles(value, whole_operands);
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

/// The tensor of one kind of link.
#[allow(clippy::large_enum_variant, reason = "the kernel reads this one most, so it has no box")]
enum Step {
    Additive(Turned<ADDITIVE>),
    /// By whether x is 1, and whether y is.
    Multiplicative(Box<[[Turned<MULTIPLICATIVE>; 2]; 2]>),
    /// No factor is zero.
    Weightless,
}

impl Step {
    /// From the steps that are written with the link's values. Forms have no signs.
    fn new(written: &[Written], has_zero_factor: bool) -> Self {
        let mut steps = Vec::from_iter(written.iter().filter(|step| step.signs == [POSITIVE; 3]));
        // `a-a` is one form in either order.
        steps.dedup_by_key(|step| step.op);
        // The tensor is read off `Node::of`, one part of each operand at a time.
        fn tensor<const N: usize>(steps: &[&Written], from: usize, values: [f64; 2]) -> Turned<N> {
            use std::array::from_fn;
            let unit = |part: usize| Operand::from(from_fn(|at| f64::from(at == from + part)));
            let weight = |[x, y, u]: [usize; 3], step: &Written| {
                let [left, right] = step.operands((unit(x), values[0]), (unit(y), values[1]));
                Counts::from(Node::of(step.op, left, right))[from + u]
            };
            let all = |parts| steps.iter().map(|step| weight(parts, step)).sum();
            Turned::new(&from_fn(|x| from_fn(|y| from_fn(|u| all([x, y, u])))))
        }
        let unlike_one_and_one = [2.0, 1.0];
        match steps.first().map(|step| step.op) {
            Some(Binary::Add | Binary::Sub) => Self::Additive(tensor(&steps, 0, [2.0; 2])),
            Some(Binary::Mul | Binary::Div) if !has_zero_factor => Self::Multiplicative(Box::new(
                unlike_one_and_one
                    .map(|x| unlike_one_and_one.map(|y| tensor(&steps, ADDITIVE, [x, y]))),
            )),
            Some(Binary::Mul | Binary::Div | Binary::Pow) | None => Self::Weightless,
        }
    }
}

/// The weights of the forms that have some number of leaves.
pub(in crate::join) struct Forms {
    graph: Magnitudes,
    leaves: usize,
    /// In a game of whole steps, a product may pass through fractions, but not end in one.
    whole_operands: bool,
    /// By kind of link.
    steps: Vec<Step>,
}

type FormLevel = Level<Magnitudes, FORM_COUNTS, 0>;

fn leaf<V>(value: V, hand: u32, counts: impl Into<Counts>) -> Leaf<V, FORM_COUNTS, 0> {
    Leaf {
        value,
        hand,
        weight: Sum { counts: counts.into(), ..Sum::NONE },
        origin: Origin::default(),
    }
}

impl Forms {
    /// `rules` have the operators of the forms, and allow any step.
    pub fn new(rules: Rules, leaves: usize, whole_operands: bool) -> Self {
        let graph = Magnitudes::new(rules);
        let step = |(kind, written): (u8, &Vec<_>)| {
            Step::new(written, Magnitudes::has_zero_factor(Kind(kind)))
        };
        let steps = (0..).zip(graph.written()).map(step).collect();
        Self { graph, leaves, whole_operands, steps }
    }

    /// How many times the totals count each form of this many leaves.
    pub fn scale(leaves: usize) -> i64 {
        (leaves / 2 + 1..=leaves).product::<usize>() as i64
    }

    /// Newton's terms for the operands that are repeated to make this many leaves. `find` says which
    /// values are wanted.
    ///
    /// A term already holds its own repeats, so those of 6 times come with both 2 and 3, and Möbius's
    /// function sets that right. An even repeat also stands for as many on each side, which cancel:
    /// that is taken back at the neutral value.
    fn repeats<V: Copy>(
        &self,
        space: &dyn Space,
        leaves: usize,
        reach: &[FormLevel],
        find: impl Fn(Ratio) -> Option<V>,
    ) -> Vec<Leaf<V, FORM_COUNTS, 0>> {
        let mut found = Vec::new();
        for (times, sign) in [(2, 1.0), (3, 1.0), (5, 1.0), (6, -1.0), (7, 1.0), (10, -1.0)] {
            if !leaves.is_multiple_of(times) {
                continue;
            }
            let once = &reach[leaves / times];
            let repeated = |id| space.id(&space.hand(once.shape.cards, id).repeat(times));
            let hands = Vec::from_iter((0..space.count(once.shape) as u32).map(repeated));
            let mut add = |value: Option<V>, hand: u32, node: Node| {
                let has_weight = node.repeated_term != 0.0 || node.repeated_factor != 0.0;
                let place = value.zip(hands[hand as usize]).filter(|_| has_weight);
                found.extend(place.map(|(value, hand)| leaf(value, hand, node)));
            };
            let as_term = |repeated_term| Node { repeated_term, ..Node::default() };
            let as_factor = |repeated_factor| Node { repeated_factor, ..Node::default() };
            let mut all_values = vec![(0.0, 0.0); hands.len()];
            for (id, &value) in
                (0..).zip(once.values.list()).filter(|(_, value)| value.quotient() > 0.0)
            {
                let (sum, power) = (find(value.times(times)), find(value.power(times)));
                for own in once.polynomials.get(id) {
                    let Operand { term, factor, .. } = own.counts.map(f64::from).into();
                    let factor = if value.is_one() { 0.0 } else { factor };
                    add(sum, own.hand, as_term(sign * term));
                    add(power, own.hand, as_factor(sign * factor));
                    let (terms, factors) = &mut all_values[own.hand as usize];
                    (*terms, *factors) = (*terms + term, *factors + factor);
                }
            }
            let zero = find(Ratio::whole(0.0)).filter(|_| self.graph.rules().ops.has(Binary::Sub));
            let one = find(Ratio::whole(1.0));
            for (hand, (terms, factors)) in (0..).zip(all_values).filter(|_| times == 2) {
                add(zero, hand, as_term(-terms));
                add(one, hand, as_factor(-2.0 * factors));
            }
        }
        found
    }
}

impl Weights<FORM_COUNTS, 0> for Forms {
    type Graph = Magnitudes;
    const ABSORBS: bool = false;

    #[inline(always)]
    fn graph(&self) -> &Magnitudes {
        &self.graph
    }

    #[inline(always)]
    fn multiply(&self, crossing: Crossing<'_, Ratio>, products: Products<'_, FORM_COUNTS, 0>) {
        let Crossing { link, orientation, first_second_home: [first, y, home] } = crossing;
        match &self.steps[usize::from(link.kind.0)] {
            Step::Additive(tensor) => products.add::<ADDITIVE, 0>(tensor.get(orientation), &[]),
            Step::Multiplicative(tensors) => {
                let x = if orientation.direction == Direction::Up { first } else { home };
                let tensor = &tensors[usize::from(x.is_one())][usize::from(y.is_one())];
                products.add::<MULTIPLICATIVE, ADDITIVE>(tensor.get(orientation), &[]);
            }
            Step::Weightless => {}
        }
    }

    fn step(&self, _: Kind, _: Chain, _: [&Ratio; 3]) -> Option<StepWeight<FORM_COUNTS, 0>> {
        None
    }

    fn roots(&self, targets: &[i64]) -> Vec<Leaf<Ratio, FORM_COUNTS, 0>> {
        // Every form is a chain of one term or more.
        let whole = Operand { terms: Self::scale(self.leaves) as f64, ..Operand::default() };
        (0..)
            .zip(targets)
            .map(|(hand, &target)| leaf(Ratio::whole(target as f64), hand, whole))
            .collect()
    }

    fn leaves(
        &self,
        space: &dyn Space,
        leaves: usize,
        reach: &[FormLevel],
    ) -> Vec<Leaf<Ratio, FORM_COUNTS, 0>> {
        if leaves > 1 {
            return self.repeats(space, leaves, reach, Some);
        }
        let of_card = |hand: u32| match space.hand(1, hand)[0] {
            OVER => leaf(Ratio::whole(1.0), hand, Operand { over: 1.0, ..Operand::default() }),
            card => {
                let factor = f64::from(card > 1);
                let number = Operand {
                    term: 1.0,
                    terms: 1.0,
                    factor,
                    factors: factor,
                    multipliers: factor,
                    over: 0.0,
                };
                leaf(Ratio::whole(card as f64), hand, number)
            }
        };
        (0..space.count(Shape::hand(1)) as u32).map(of_card).collect()
    }

    fn uncut_leaves(
        &self,
        space: &dyn Space,
        leaves: usize,
        reach: &[FormLevel],
        needed: &Values<Magnitudes>,
    ) -> Vec<Leaf<u32, FORM_COUNTS, 0>> {
        if leaves > 1 {
            return self.repeats(space, leaves, reach, |value| needed.find(&value));
        }
        // The context is the root, whose value is whole.
        let number = |(value, target): (u32, &Ratio)| {
            let hand = space.id(&[target.quotient() as u64]).filter(|_| target.quotient() > 0.0)?;
            Some(leaf(value, hand, Node { lone_terms: 1.0, ..Node::default() }))
        };
        (0..).zip(needed.list()).filter_map(number).collect()
    }

    #[inline]
    fn finish(&self, Shape { is_context, cards }: Shape, value: &Ratio, counts: Counts) -> Counts {
        let (value, whole_operands) = (value.quotient(), self.whole_operands);
        match (is_context, cards) {
            (false, 1) => counts,
            (false, _) => Node::from(counts).closed(value, cards as f64, whole_operands).into(),
            (true, _) => Operand::from(counts)
                .opened(value, (self.leaves - cards) as f64, whole_operands)
                .into(),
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
        // A cell of the results has one choice of leaves for the home, which has about a third or more.
        let choices = binomial(leaves, (leaves / 3).max(1));
        assert!(scale * forms[leaves] / choices < 2f64.powi(52), "a cell of {leaves}");
        assert!(2.0 * scale * forms[leaves] < 2f64.powi(63), "a total of {leaves}");
        // A hole is one more leaf of its context, and a term is weighed by its leaves.
        let in_context = scale * forms[leaves.div_ceil(2)];
        let in_child = leaves as f64 * forms[leaves / 2];
        assert!(2.0 * in_context.max(in_child) < 2f64.powi(31), "a term of {leaves}");
    }
}
