//! The weights: the one part of the join that knows what is summed.
//!
//! A weight is bilinear across a step, and that of a context is a linear form on that of its hole.
//! So one tensor for each kind of link serves going up and going down alike. There are two kinds
//! of weight: that of written [`expressions`], with their scores, and that of reduced [`forms`].
//!
//! **Time** is that of looking up a tensor for each link, and with scores of pricing its steps.

mod expressions;
mod forms;

pub(super) use self::expressions::Expressions;
pub(super) use self::forms::{FORM_COUNTS, Forms, MOST_LEAVES, OVER};
use super::graph::{Chain, Graph, Kind, Values};
use super::kernel::{Crossing, Level, Origin, Products, Scores, Sum, Tensor};
use super::space::{Shape, Space};

pub(super) type ValueOf<W, const C: usize, const S: usize> =
    <<W as Weights<C, S>>::Graph as Graph>::Value;

/// A term that comes of no link, such as a card or a numeral. `V` is its value, or the id of that.
pub(super) struct Leaf<V, const C: usize, const S: usize> {
    pub value: V,
    pub hand: u32,
    pub weight: Sum<C, S>,
    pub origin: Origin,
}

/// The tensors of one link, by x, y and u.
#[derive(Clone, Copy)]
pub(super) struct StepWeight<const C: usize, const S: usize> {
    pub counts: Tensor<f64, C>,
    pub scores: Tensor<Scores, S>,
}

/// A weight with C counts and S scores, on some graph.
pub(super) trait Weights<const C: usize, const S: usize>: Send + Sync {
    type Graph: Graph;
    /// Whether steps such as `0*x` have any weight.
    const ABSORBS: bool;

    fn graph(&self) -> &Self::Graph;

    /// Adds the products of one link.
    fn multiply(&self, crossing: Crossing<'_, ValueOf<Self, C, S>>, products: Products<'_, C, S>);

    /// The weight of one link going up, for weights that [absorb](Self::ABSORBS).
    fn step(
        &self,
        kind: Kind,
        chain: Chain,
        x_y_u: [&ValueOf<Self, C, S>; 3],
    ) -> Option<StepWeight<C, S>>;

    /// The contexts of no cards. The hand of each is the position of its target.
    fn roots(&self, targets: &[i64]) -> Vec<Leaf<ValueOf<Self, C, S>, C, S>>;

    /// What this many cards make as a whole, with no step between two smaller parts. `reach` has the
    /// levels of fewer cards.
    fn leaves(
        &self,
        space: &dyn Space,
        cards: usize,
        reach: &[Level<Self::Graph, C, S>],
    ) -> Vec<Leaf<ValueOf<Self, C, S>, C, S>>;

    /// The leaves of over half a hand whose values are `needed`. No cut divides them.
    fn uncut_leaves(
        &self,
        space: &dyn Space,
        cards: usize,
        reach: &[Level<Self::Graph, C, S>],
        needed: &Values<Self::Graph>,
    ) -> Vec<Leaf<u32, C, S>>;

    /// The counts of a term of this shape, from the sum of all that leads to its value.
    fn finish(&self, shape: Shape, value: &ValueOf<Self, C, S>, counts: [f64; C]) -> [f64; C];
}
