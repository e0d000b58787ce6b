//! The semirings, which are the only part of the join that knows what is being summed.
//!
//! The weight of a node is bilinear in the weights of its two children, so a step is a tensor. The
//! weight of an outside tree is a linear form on the weight of its hole. The same tensor therefore
//! serves an edge that is read upwards and one that is read downwards.
//!
//! One semiring counts and scores written [`expressions`]. The other counts reduced [`forms`].

mod expressions;
mod forms;

pub use self::expressions::{Expressions, StepWeight};
pub use self::forms::{FORM_COUNTS, Forms, MOST_LEAVES, OVER};
use super::graph::{Edge, Graph, ValueIndex};
use super::kernel::{Element, Products};
use super::space::{Indexing, Shape};
use super::table::{Table, TablePair};

pub type Value<R> = <<R as Semiring>::Graph as Graph>::Value;

/// Terms that come from no edge, such as cards, numerals and targets. Each has its value or the id of
/// that, and then its sub-hand and its weight.
pub type Leaves<V, R> = Vec<(V, (u32, <R as Semiring>::Element))>;

pub trait Semiring: Send + Sync + Sized {
    type Graph: Graph;
    type Element: Element;

    fn graph(&self) -> &Self::Graph;

    /// Supplies the step of an edge to its `products`. The `values` are the edge's first, its second
    /// and its pivot.
    fn multiply(
        &self,
        pair: &TablePair<'_, Self>,
        edge: Edge,
        values: [&Value<Self>; 3],
        products: Products<'_, Self::Element>,
    );

    /// The leaves of `outside[0]`. The sub-hand of each is the position of its target.
    fn roots(&self, targets: &[i64]) -> Leaves<Value<Self>, Self>;

    /// The leaves of `inside[cards]`, given the `inside` tables of fewer cards.
    fn leaves(
        &self,
        hands: &dyn Indexing,
        cards: usize,
        inside: &[Table<Self>],
    ) -> Leaves<Value<Self>, Self>;

    /// The leaves that have too many cards for any table, and whose values are `needed`.
    fn uncut_leaves(
        &self,
        hands: &dyn Indexing,
        cards: usize,
        inside: &[Table<Self>],
        needed: &ValueIndex<Self::Graph>,
    ) -> Leaves<u32, Self>;

    /// Turns a gathered sum of one value into a term of a table with this shape.
    fn finish(&self, _: Shape, _: &Value<Self>, sum: Self::Element) -> Self::Element {
        sum
    }
}
