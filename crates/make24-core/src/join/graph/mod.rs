//! The hypergraph of values, which is the only part of the join that knows arithmetic and the rules.
//!
//! An *edge* says that one binary step joins three values:
//!
//! ```text
//! x op y = u        or        y op x = u
//! ```
//!
//! The edge holds for every hand that has those values, so it is found once for the whole deck. It
//! is stored with one of the three, its *pivot*. Read upwards, an edge leads from x and y to the
//! pivot u. Read downwards, it leads from u and y to the pivot x.
//!
//! **Time** is five to nine candidates for each pair of values. **Memory** is 16 bytes for an edge.

mod fractions;
mod index;
mod magnitudes;
mod pairs;

pub use self::fractions::Fractions;
pub use self::index::{ValueIndex, partition_of};
pub use self::magnitudes::{Magnitudes, Ratio};
pub use self::pairs::{Candidate, Tile, ValuePairs};
use crate::number::Number;
use crate::rules::Unaries;
use crate::score::Size;
use crate::{Binary, Exact, Rules};

/// One value of a graph may stand for a number and its negative. Zero counts as positive.
pub const POSITIVE: usize = 0;
pub const NEGATIVE: usize = 1;

/// The candidates of this many values are computed together, in vectors.
const LANES: usize = 256;
/// A *formula* gives the third value of an edge from the other two. No graph has more than this.
const MOST_FORMULAS: usize = 9;
/// The key of a candidate that does not exist. No value has this key.
const NO_KEY: u64 = u64::MAX;

/// The keys of some candidates, by formula and then by lane.
type Keys = [[u64; LANES]; MOST_FORMULAS];

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// From the operands x and y to the result u.
    Up,
    /// From the result u and the operand y to the operand x.
    Down,
}

/// Says which steps an edge stands for. A graph has at most 16 kinds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct EdgeKind(pub u8);

#[derive(Clone, Copy, Default)]
pub struct Edge {
    /// The id of x when the edge is read upwards, and of u when it is read downwards.
    pub first: u32,
    pub second: u32,
    pub pivot: u32,
    /// The unary operators between the binary step and the pivot.
    pub unaries: Unaries,
    pub kind: EdgeKind,
    /// The number of the pair of tables in which `first` and `second` are ids.
    pub pair: u8,
}

/// One way to write the step of an edge.
#[derive(Clone, Copy)]
pub struct WrittenStep {
    pub op: Binary,
    /// The step is `y op x`.
    pub swapped: bool,
    /// The signs of x, y and u.
    pub signs: [usize; 3],
    /// This is 2 where the step also stands for its mirror image, as `x+y` does for `y+x`.
    pub orders: u8,
}

impl WrittenStep {
    /// The left operand and the right.
    pub fn operands<T>(self, x: T, y: T) -> [T; 2] {
        if self.swapped { [y, x] } else { [x, y] }
    }
}

/// The edges of an [annihilator](crate::rules::Annihilator), which differ only in their free x.
pub struct AnnihilatorEdges<V> {
    pub kind: EdgeKind,
    /// The operand y.
    pub known: V,
    pub result: V,
}

/// The values and the edges of one set of rules.
pub trait Graph: Send + Sync {
    type Value: Clone + Send + Sync;
    /// The signed numbers in which a witness is traced.
    type Number: Number;

    fn new(rules: Rules) -> Self;
    fn rules(&self) -> &Rules;

    /// The value that stands for `number`, and the sign of that number.
    fn value(number: &Exact) -> (Self::Value, usize);
    /// The number that `value` stands for with a positive sign.
    fn exact(value: &Self::Value) -> Exact;
    /// A word by which to look a value up. Equal values have equal keys.
    fn key(value: &Self::Value) -> u64;
    /// Whether two values that have the same key are equal.
    fn are_equal(one: &Self::Value, other: &Self::Value) -> bool;
    /// Caches in new values whatever makes them quick to pair and to price.
    fn prepare(values: &mut [Self::Value]);
    fn size(value: &Self::Value) -> Size<'_>;

    /// The steps that each kind of edge stands for. A kind that the rules forbid has none.
    fn steps(&self) -> &[Vec<WrittenStep>];
    /// The kind of the same edge with x and y exchanged.
    fn mirrored(&self, kind: EdgeKind) -> EdgeKind;

    /// Emits each edge that leads from `first` and `second`, with its pivot. Read downwards, an
    /// annihilator leads to no single pivot, and so emits nothing.
    fn each_edge(
        &self,
        direction: Direction,
        first: &Self::Value,
        second: &Self::Value,
        emit: impl FnMut(EdgeKind, Unaries, Self::Value),
    );

    /// Writes the key of each formula's value for each of `firsts` with `second`, and returns the
    /// number of formulas. This is far cheaper than computing the values.
    fn candidates(
        &self,
        direction: Direction,
        firsts: &[Self::Value],
        second: &Self::Value,
        keys: &mut Keys,
    ) -> usize;

    /// The kinds of edge by which a formula leads from two values to a third, given that the
    /// third has the formula's key. Annihilators are left out, since they are summed apart.
    fn confirm(
        &self,
        direction: Direction,
        formula: usize,
        first_second_third: [&Self::Value; 3],
    ) -> [Option<EdgeKind>; 2];

    fn annihilators(&self) -> &[AnnihilatorEdges<Self::Value>];
    /// The kind of the edge that `annihilator` has with `x`, if the rules allow that step.
    fn annihilating(
        &self,
        annihilator: &AnnihilatorEdges<Self::Value>,
        x: &Self::Value,
    ) -> Option<EdgeKind>;
    /// How many operands of an edge are free: one in `x*0`, and both in `0*0`.
    fn free_operands(&self, kind: EdgeKind, x_y_u: [&Self::Value; 3]) -> usize;
}
