//! The graph of values: the one part of the join that knows arithmetic and the rules.
//!
//! A *link* says that a step joins three values of three levels:
//!
//! ```text
//! x op y = u        or        y op x = u
//! ```
//!
//! It is seen from the value that it leads to, its *home*. Going up, it leads from x and y to u.
//! Going down, it leads from u and y to x. A link holds for every hand that has its values, so
//! finding it is the only arithmetic on them.
//!
//! **Time** is five to nine candidates for each pair of values of the two smaller levels.
//! **Memory** is 16 bytes for a link, and more while its home has no id.

mod chains;
mod find;
mod fractions;
mod magnitudes;
mod values;

pub(super) use self::chains::Chain;
pub(super) use self::find::{Pairs, Patch, slice_of};
pub(super) use self::fractions::Fractions;
pub(super) use self::magnitudes::{Magnitudes, Ratio};
pub(super) use self::values::{Sieve, Values};
use crate::number::Number;
use crate::score::Size;
use crate::{Binary, Exact, Rules};

/// A value of a graph may stand for both signs of a number. Zero counts as positive.
pub(super) const POSITIVE: usize = 0;
pub(super) const NEGATIVE: usize = 1;

/// Values whose candidates are computed together.
const BATCH: usize = 256;
/// No graph has more formulas.
const MOST_FORMULAS: usize = 9;
/// The key of a candidate that does not exist. No value has it.
const NO_KEY: u64 = u64::MAX;

/// By formula, the key of the candidate for each value of a batch.
type Keys = [[u64; BATCH]; MOST_FORMULAS];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    /// From the operands x and y to the result u.
    Up,
    /// From the result u and the operand y to the operand x.
    Down,
}

/// The number of a kind of link, in its graph. A graph has at most [`Kind::MOST`].
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Kind(pub u8);

impl Kind {
    pub const MOST: usize = 16;
}

#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// The id of x going up, and of u going down.
    pub first: u32,
    /// The id of y.
    pub second: u32,
    pub home: u32,
    /// The unary operators above u going up, and those between the home and x going down.
    pub chain: Chain,
    pub kind: Kind,
    /// The number of the pair of levels that `first` and `second` are of.
    pub pairing: u8,
}

/// One way to write the step of a link.
#[derive(Clone, Copy)]
pub(super) struct Written {
    pub op: Binary,
    /// The step is `y op x`.
    pub swapped: bool,
    /// The signs of x, y and u.
    pub signs: [usize; 3],
    /// 2 where it also stands for its mirror image, and otherwise 1.
    pub orders: u8,
}

impl Written {
    /// The left operand and the right.
    #[inline(always)]
    pub fn operands<T>(self, x: T, y: T) -> [T; 2] {
        if self.swapped { [y, x] } else { [x, y] }
    }
}

/// A step that gives one result for many values of x, as `0*x` and `1^x` do.
pub(super) struct Absorber<V> {
    pub result: V,
    /// The operand y.
    pub known: V,
    pub kind: Kind,
}

/// The values and the links of one set of rules.
pub(super) trait Graph: Send + Sync {
    type Value: Clone + Send + Sync;
    /// The signed numbers that a witness is traced in.
    type Number: Number;

    fn rules(&self) -> &Rules;

    /// The value that stands for `number`, and its sign.
    fn value(number: &Exact) -> (Self::Value, usize);
    /// The number that `value` stands for with a positive sign.
    fn exact(value: &Self::Value) -> Exact;
    /// Equal values have equal keys.
    fn key(value: &Self::Value) -> u64;
    /// Whether two values that have one key are equal.
    fn are_equal(one: &Self::Value, other: &Self::Value) -> bool;
    /// Makes new values ready to be paired, and quick to price.
    fn prepare(values: &mut [Self::Value]);
    fn size(value: &Self::Value) -> Size<'_>;

    /// By kind, the steps that a link stands for. A kind that the rules forbid has none.
    fn written(&self) -> &[Vec<Written>];
    /// The kind of the same link with x and y exchanged.
    fn mirrored(&self, kind: Kind) -> Kind;

    /// Emits each link from `first` and `second`, with its home. Going down, an absorber has none.
    fn each_link(
        &self,
        direction: Direction,
        first: &Self::Value,
        second: &Self::Value,
        emit: impl FnMut(Kind, Chain, Self::Value),
    );

    /// Writes the keys of the values that one step could link with each of `firsts` and `second`,
    /// and says how many formulas there are. A candidate is a link only once it is confirmed.
    fn candidates(
        &self,
        direction: Direction,
        firsts: &[Self::Value],
        second: &Self::Value,
        keys: &mut Keys,
    ) -> usize;

    /// Emits the links of one formula between a pair and a value that has its candidate's key.
    fn confirm(
        &self,
        direction: Direction,
        formula: usize,
        first_second_home: [&Self::Value; 3],
        emit: impl FnMut(Kind),
    );

    fn absorbers(&self) -> &[Absorber<Self::Value>];
    /// The kind of the link by which `absorber` takes `x`, if it does.
    fn absorbs(&self, absorber: &Absorber<Self::Value>, x: &Self::Value) -> Option<Kind>;
}
