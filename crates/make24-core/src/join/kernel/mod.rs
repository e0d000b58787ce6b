//! Sparse linear algebra on polynomials. It knows neither the rules nor what a weight means.
//!
//! Each value of a level has a *polynomial*, with one term for each sub-hand that makes it or needs
//! it. For each value v that is the home of some links:
//!
//! ```text
//! sum[v]  = Σ step · first · second,   over those links             (gathering)
//! census += own[v] · sum[v]                                         (spreading)
//! ```
//!
//! A level is built by gathering alone. A *weight* has C counts, which are added and multiplied,
//! and S [`Scores`]. Across a step it is bilinear, so a step is a [`Tensor`].
//!
//! **Exactness.** A term's counts are whole and under 2^31, which is asserted as it is stored. A
//! sum's are whole or halves, and under 2^52 in every game that the join serves. Keys are integers.
//! So only `ease` is rounded, and it is added in an order that depends on the game alone.

mod dense;
mod gather;
mod level;
mod origin;
mod sparse;
mod spread;
mod subtotals;

pub(super) use self::gather::{Crossing, Gatherer, Pairing, Products, Source, by_home};
pub(super) use self::level::{Level, Polynomials};
pub(super) use self::origin::{LastStep, Origin};
pub(super) use self::spread::{BATCHES_PER_DENSE, Spreader, Spreading};
pub(super) use self::subtotals::{COUNT_SCALE, Subtotals};
use super::graph::Direction;
use crate::score::Key;

/// What the two scores need of some expressions.
#[derive(Clone, Copy)]
pub(super) struct Scores {
    /// The sum of exp(−cost).
    pub ease: f64,
    /// The least [`Key`].
    pub key: i64,
}

impl Scores {
    /// The scores of no expressions. Its key is above any other, and two of them still add up.
    pub const NONE: Self = Self { ease: 0.0, key: 1 << 61 };
    /// The scores of an expression that has no steps.
    pub const FREE: Self = Self { ease: 1.0, key: 0 };

    /// The scores of one step, which can be written in this many ways.
    #[inline(always)]
    pub fn of_step(key: Key, ways: u8) -> Self {
        Self { ease: f64::from(ways) * key.ease(), key: key.0.cast_signed() }
    }

    #[inline(always)]
    pub fn is_none(self) -> bool {
        self.key >= Self::NONE.key
    }

    /// Takes in other expressions, and says whether they have the easier one.
    #[inline(always)]
    pub fn include(&mut self, other: Self) -> bool {
        let is_easier = other.key < self.key;
        *self = Self { ease: self.ease + other.ease, key: self.key.min(other.key) };
        is_easier
    }

    /// The scores of each of these expressions together with each of the others. The key may pass
    /// that of [`NONE`](Self::NONE), so they must be included in something before any more products.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { ease: self.ease * other.ease, key: self.key.wrapping_add(other.key) }
    }
}

/// The weight of one sub-hand in a polynomial.
#[derive(Clone, Copy)]
pub(super) struct Term<const C: usize, const S: usize> {
    pub hand: u32,
    pub counts: [i32; C],
    pub scores: [Scores; S],
}

/// A weight that is being added up.
#[derive(Clone, Copy)]
pub(super) struct Sum<const C: usize, const S: usize> {
    pub counts: [f64; C],
    pub scores: [Scores; S],
    /// What gave each least key.
    pub sources: [Source; S],
}

impl<const C: usize, const S: usize> Sum<C, S> {
    pub const NONE: Self =
        Self { counts: [0.0; C], scores: [Scores::NONE; S], sources: [Source::NONE; S] };

    /// Expressions that are scored are counted too, so the counts tell.
    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.counts.iter().fold(true, |is_none, &count| is_none & (count == 0.0))
    }

    pub fn include(&mut self, other: &Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        for sign in 0..S {
            if self.scores[sign].include(other.scores[sign]) {
                self.sources[sign] = other.sources[sign];
            }
        }
    }
}

/// A step's weight, for each part of the weights of its three values.
pub(super) type Tensor<T, const N: usize> = [[[T; N]; N]; N];

/// How a link's three values stand in the loops of [`Products`].
#[derive(Clone, Copy)]
pub(super) struct Orientation {
    pub direction: Direction,
    /// The outer loop is over the terms of the link's first value.
    pub has_first_outside: bool,
}

impl Orientation {
    /// Turns a tensor by x, y and u into one by the outer value, the inner one and the home.
    #[inline(always)]
    pub fn turn<T: Copy, const N: usize>(self, tensor: &Tensor<T, N>) -> Tensor<T, N> {
        let mut turned = *tensor;
        for (at, weight) in turned.as_flattened_mut().as_flattened_mut().iter_mut().enumerate() {
            let (outer, inner, home) = (at / (N * N), at / N % N, at % N);
            let (first, second) =
                if self.has_first_outside { (outer, inner) } else { (inner, outer) };
            *weight = match self.direction {
                Direction::Up => tensor[first][second][home],
                Direction::Down => tensor[home][second][first],
            };
        }
        turned
    }
}

/// A tensor of counts in every [`Orientation`].
pub(super) struct Turned<const N: usize>([[Tensor<f64, N>; 2]; 2]);

impl<const N: usize> Turned<N> {
    pub fn new(by_x_y_u: &Tensor<f64, N>) -> Self {
        Self([Direction::Up, Direction::Down].map(|direction| {
            [false, true].map(|has_first_outside| {
                Orientation { direction, has_first_outside }.turn(by_x_y_u)
            })
        }))
    }

    #[inline(always)]
    pub fn get(
        &self,
        Orientation { direction, has_first_outside }: Orientation,
    ) -> &Tensor<f64, N> {
        &self.0[direction as usize][usize::from(has_first_outside)]
    }
}
