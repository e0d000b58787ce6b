//! The semiring that counts *reduced forms* without listing them. docs/solutions.md has the argument.
//!
//! A reduced form has no term of value 0, no factor of value 1, and no operand on both sides of a sum
//! or a product. Its leaves are numbers, and one [`OVER`] for each product that has only divisors.
//!
//! A *chain* is a multiset of signed terms, or of signed factors. Multisets are counted by Newton's
//! identity, as in Pólya's counting of trees. For the chains of either kind that have k leaves,
//!
//! ```text
//! k · chains = Σ (one operand taken m times, weighted by its own leaves) × (a chain of the rest)
//! ```
//!
//! The right side is bilinear in two smaller tables, so the join can sum it. An [`Operand`] holds both
//! factors of the right side, and a [`Node`] holds the left side, before the division by k.
//!
//! Values are magnitudes, so a chain of terms stands for itself and for its negation. At zero it is
//! therefore half of the signed chains. A chain of divisors is stored as the chain of their product.
//!
//! The counts are exact. Those of inside tables are whole. An outside table divides by the size of
//! each node above the cut, so its root is scaled by the product of all those sizes. [`MOST_LEAVES`]
//! then keeps every sum under 2^52.
//!
//! **Time** is two to four times that of counting expressions, and a term takes 28 bytes.

use super::{Leaves, Semiring};
use crate::join::graph::{
    Direction, Edge, Graph, Magnitudes, POSITIVE, Ratio, ValueIndex, WrittenStep,
};
use crate::join::kernel::{OrientedTensor, Products, Weight};
use crate::join::space::{Indexing, Shape};
use crate::join::table::{Table, TablePair};
use crate::score::is_whole;
use crate::{Binary, Rules};

/// The leaf that stands for the dropped 1 of a product such as `1/2/3`. It takes the place of the card
/// 0, which no reduced form has.
pub const OVER: u64 = 0;
/// The counts of this many leaves are exact, as `the_counts_of_the_most_leaves_are_exact` shows.
pub const MOST_LEAVES: usize = 10;

/// The ways in which the forms of some leaves can serve the node above them.
#[derive(Clone, Copy, Default)]
struct Operand {
    /// The weight as one term that is taken m times, multiplied by the leaves of that term.
    term: f64,
    /// The weight as a chain of one term or more.
    terms: f64,
    /// The same for one factor. No factor is 1, so at that value this holds only the correction that
    /// [`Forms::repeats`] subtracts.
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
    /// k times those products that have no divisor.
    multiplied: f64,
    /// The terms that are no chain of factors: a number, or [`OVER`] and its divisors.
    lone_terms: f64,
    /// The sums that are one term taken two or more times.
    repeated_term: f64,
    /// The products that are one factor taken two or more times.
    repeated_factor: f64,
}

/// A term of an inside table is an [`Operand`], and one of an outside table is a linear form on a
/// [`Node`]. A gathered sum is the other of the two, until it is [finished](Semiring::finish).
type Counts = [f64; FORM_COUNTS];
pub const FORM_COUNTS: usize = ADDITIVE + MULTIPLICATIVE;
/// A step that adds acts on this many of the first counts, and one that multiplies on the rest.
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

fn unless_one(value: f64, count: f64) -> f64 {
    if value == 1.0 { 0.0 } else { count }
}

/// Whether a sum or a product with this value may be a term, and whether a factor, each as 1 or 0.
fn roles(value: f64, whole_operands: bool) -> (f64, f64) {
    let is_term = value > 0.0 && (!whole_operands || is_whole(value));
    (is_term.into(), (is_term && value != 1.0).into())
}

impl Node {
    /// The node that one step makes of two operands, each of which comes with its value.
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

    /// Divides by the number of leaves. The node's sums can then be factors, and its products terms.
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
        // A sum of whole terms is whole, so a sum with any other value would only fill the tables.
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

/// The tensor of one kind of edge.
#[allow(clippy::large_enum_variant, reason = "the kernel reads this one most, so it has no box")]
enum StepTensor {
    Additive(OrientedTensor<ADDITIVE>),
    /// By whether x is 1, and whether y is.
    Multiplicative(Box<[[OrientedTensor<MULTIPLICATIVE>; 2]; 2]>),
}

impl StepTensor {
    /// Forms have no signs, so only the steps on positive values count.
    fn new(written: &[WrittenStep]) -> Self {
        let mut steps = Vec::from_iter(written.iter().filter(|step| step.signs == [POSITIVE; 3]));
        // `a-a` is one form in either order.
        steps.dedup_by_key(|step| step.op);
        // The tensor is read off `Node::of`, one part of each operand at a time.
        fn tensor<const N: usize>(
            steps: &[&WrittenStep],
            from: usize,
            values: [f64; 2],
        ) -> OrientedTensor<N> {
            use std::array::from_fn;
            let unit = |part: usize| Operand::from(from_fn(|at| f64::from(at == from + part)));
            let weight = |[x, y, u]: [usize; 3], step: &WrittenStep| {
                let [left, right] = step.operands((unit(x), values[0]), (unit(y), values[1]));
                Counts::from(Node::of(step.op, left, right))[from + u]
            };
            let all = |parts| steps.iter().map(|step| weight(parts, step)).sum();
            OrientedTensor::new(&from_fn(|x| from_fn(|y| from_fn(|u| all([x, y, u])))))
        }
        let unlike_one_and_one = [2.0, 1.0];
        match steps.first().map(|step| step.op) {
            Some(Binary::Add | Binary::Sub) => Self::Additive(tensor(&steps, 0, [2.0; 2])),
            Some(Binary::Mul | Binary::Div | Binary::Pow) | None => Self::Multiplicative(Box::new(
                unlike_one_and_one
                    .map(|x| unlike_one_and_one.map(|y| tensor(&steps, ADDITIVE, [x, y]))),
            )),
        }
    }
}

/// The semiring of the forms that have some number of leaves.
pub struct Forms {
    graph: Magnitudes,
    leaves: usize,
    /// In a game of whole steps, a product may pass through fractions, but not end in one.
    whole_operands: bool,
    /// The tensor of each kind of edge.
    steps: Vec<StepTensor>,
}

fn leaf<V>(value: V, hand: u32, counts: impl Into<Counts>) -> (V, (u32, Weight<FORM_COUNTS, 0>)) {
    (value, (hand, Weight { counts: counts.into(), scored: [] }))
}

impl Forms {
    /// `rules` have the operators of the forms, and allow any step.
    pub fn new(rules: Rules, leaves: usize, whole_operands: bool) -> Self {
        // No factor of a reduced form is zero.
        let graph = Magnitudes::new(rules).without_annihilators();
        let steps = graph.steps().iter().map(|written| StepTensor::new(written)).collect();
        Self { graph, leaves, whole_operands, steps }
    }

    /// How many times the totals count each form of this many leaves.
    pub fn scale(leaves: usize) -> i64 {
        (leaves / 2 + 1..=leaves).product::<usize>() as i64
    }

    /// The part of Newton's identity in which one operand is repeated to make all of these `leaves`.
    /// `find` says which values are wanted.
    ///
    /// An operand's weight already includes its own repeats. So a sixfold repeat is counted both as a
    /// double and as a triple, which the Möbius function corrects. A double also stands for one copy
    /// on each side of the chain. Those cancel, so they are subtracted at the value 0 or 1.
    fn repeats<V: Copy>(
        &self,
        hands: &dyn Indexing,
        leaves: usize,
        inside: &[Table<Self>],
        find: impl Fn(Ratio) -> Option<V>,
    ) -> Leaves<V, Self> {
        let has = |op| self.graph.rules().ops.has(op);
        let mut found = Vec::new();
        for (times, sign) in [(2, 1.0), (3, 1.0), (5, 1.0), (6, -1.0), (7, 1.0), (10, -1.0)] {
            if !leaves.is_multiple_of(times) {
                continue;
            }
            let once = &inside[leaves / times];
            let repeated = |id| hands.id(&hands.hand(once.shape.cards, id).repeat(times));
            let repeated = Vec::from_iter((0..hands.count(once.shape) as u32).map(repeated));
            let mut add = |value: Option<V>, hand: u32, node: Node| {
                let has_weight = node.repeated_term != 0.0 || node.repeated_factor != 0.0;
                let place = value.zip(repeated[hand as usize]).filter(|_| has_weight);
                found.extend(place.map(|(value, hand)| leaf(value, hand, node)));
            };
            let as_term = |repeated_term| Node { repeated_term, ..Node::default() };
            let as_factor = |repeated_factor| Node { repeated_factor, ..Node::default() };
            let mut all_values = vec![(0.0, 0.0); repeated.len()];
            for (id, &value) in
                (0..).zip(once.values.list()).filter(|(_, value)| value.quotient() > 0.0)
            {
                let sum = find(value.times(times)).filter(|_| has(Binary::Add));
                let power = find(value.power(times)).filter(|_| has(Binary::Mul));
                for own in once.polynomials.get(id).1 {
                    let Operand { term, factor, .. } = own.weight.0.map(f64::from).into();
                    let factor = if value.is_one() { 0.0 } else { factor };
                    add(sum, own.hand, as_term(sign * term));
                    add(power, own.hand, as_factor(sign * factor));
                    let (terms, factors) = &mut all_values[own.hand as usize];
                    (*terms, *factors) = (*terms + term, *factors + factor);
                }
            }
            let zero = find(Ratio::whole(0.0)).filter(|_| has(Binary::Sub));
            let one = find(Ratio::whole(1.0)).filter(|_| has(Binary::Div));
            for (hand, (terms, factors)) in (0..).zip(all_values).filter(|_| times == 2) {
                add(zero, hand, as_term(-terms));
                add(one, hand, as_factor(-2.0 * factors));
            }
        }
        found
    }
}

impl Semiring for Forms {
    type Graph = Magnitudes;
    type Element = Weight<FORM_COUNTS, 0>;

    fn graph(&self) -> &Magnitudes {
        &self.graph
    }

    #[inline(always)]
    fn multiply(
        &self,
        _: &TablePair<'_, Self>,
        edge: Edge,
        [first, y, pivot]: [&Ratio; 3],
        products: Products<'_, Self::Element>,
    ) {
        let orientation = products.orientation;
        match &self.steps[usize::from(edge.kind.0)] {
            StepTensor::Additive(tensor) => {
                products.add::<ADDITIVE, 0>(tensor.get(orientation), &[])
            }
            StepTensor::Multiplicative(tensors) => {
                let x = if orientation.direction == Direction::Up { first } else { pivot };
                let tensor = &tensors[usize::from(x.is_one())][usize::from(y.is_one())];
                products.add::<MULTIPLICATIVE, ADDITIVE>(tensor.get(orientation), &[]);
            }
        }
    }

    fn roots(&self, targets: &[i64]) -> Leaves<Ratio, Self> {
        // Every form is a chain of one term or more.
        let whole = Operand { terms: Self::scale(self.leaves) as f64, ..Operand::default() };
        (0..)
            .zip(targets)
            .map(|(hand, &target)| leaf(Ratio::whole(target as f64), hand, whole))
            .collect()
    }

    fn leaves(
        &self,
        hands: &dyn Indexing,
        leaves: usize,
        inside: &[Table<Self>],
    ) -> Leaves<Ratio, Self> {
        if leaves > 1 {
            return self.repeats(hands, leaves, inside, Some);
        }
        let of_card = |hand: u32| match hands.hand(1, hand)[0] {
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
        (0..hands.count(Shape::inside(1)) as u32).map(of_card).collect()
    }

    fn uncut_leaves(
        &self,
        hands: &dyn Indexing,
        leaves: usize,
        inside: &[Table<Self>],
        needed: &ValueIndex<Magnitudes>,
    ) -> Leaves<u32, Self> {
        if leaves > 1 {
            return self.repeats(hands, leaves, inside, |value| needed.find(&value));
        }
        // The outside tree is only a hole, so the value that it needs is a target, which is whole.
        let number = |(value, target): (u32, &Ratio)| {
            let hand = hands.id(&[target.quotient() as u64]).filter(|_| target.quotient() > 0.0)?;
            Some(leaf(value, hand, Node { lone_terms: 1.0, ..Node::default() }))
        };
        (0..).zip(needed.list()).filter_map(number).collect()
    }

    #[inline]
    fn finish(&self, shape: Shape, value: &Ratio, sum: Self::Element) -> Self::Element {
        let (value, whole, Weight { counts, scored }) =
            (value.quotient(), self.whole_operands, sum);
        let counts = match (shape.is_outside, shape.cards) {
            (false, 1) => counts,
            (false, cards) => Node::from(counts).closed(value, cards as f64, whole).into(),
            (true, cards) => {
                Operand::from(counts).opened(value, (self.leaves - cards) as f64, whole).into()
            }
        };
        Weight { counts, scored }
    }
}
