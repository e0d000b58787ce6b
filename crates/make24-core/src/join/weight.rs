//! What the join adds up for each magnitude. There are two kinds of weight: that of
//! [`expressions`](super::expressions), and that of [`forms`](super::forms).
//!
//! A weight is some *counts* and some [`Scores`]. Across a step it is bilinear in the weights of
//! the two operands. A *context* is an expression for the target with a hole in it, and its weight
//! is a linear form: filling the hole gives a dot product. Going down uses the transposed step.
//!
//! **Invariant.** Counts are whole numbers or halves, and keys are whole numbers, all under 2^53,
//! so they are exact in doubles and add up alike in any order. Only `ease` is rounded.

use super::layer::Layer;
use super::link::{Direction, Fraction, Link};
use super::tables::{Magnitudes, Tables};
use crate::Rules;
use crate::score::Tally;
use crate::score::{Key, least};

/// The most that any weight has.
pub(super) const MOST_COUNTS: usize = 5;
pub(super) const MOST_SCORES: usize = 2;

/// What the two scores need of some expressions.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Scores {
    /// The sum of exp(−cost).
    pub ease: f64,
    /// The least [`Key`], or infinity.
    pub best: f64,
}

impl Scores {
    /// The scores of no expressions.
    pub const NONE: Self = Self { ease: 0.0, best: f64::INFINITY };
    /// The scores of an expression that has no steps.
    pub const FREE: Self = Self { ease: 1.0, best: 0.0 };

    /// The scores of one step.
    #[inline(always)]
    pub fn of_step(key: Key) -> Self {
        // A signed word converts in one instruction, and keys are far below 2^63.
        Self { ease: key.ease(), best: key.0.cast_signed() as f64 }
    }

    /// With this count.
    pub fn tally(self, count: u64) -> Tally {
        // Infinity becomes the greatest word, as in `Tally::NONE`.
        Tally { count, best: self.best as u64, ease: self.ease }
    }

    /// Either these expressions or those.
    #[inline(always)]
    pub fn include(&mut self, other: Self) {
        *self = Self { ease: self.ease + other.ease, best: least(self.best, other.best) };
    }

    /// The scores of each of these expressions together with each of the others.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { ease: self.ease * other.ease, best: self.best + other.best }
    }

    /// Each written in this many ways.
    #[inline(always)]
    pub fn repeated(self, ways: f64) -> Self {
        Self { ease: ways * self.ease, best: self.best }
    }
}

/// One step, as a weight is carried across it.
#[derive(Clone, Copy)]
pub(super) struct Crossing<'r> {
    pub link: Link,
    pub direction: Direction,
    pub rules: &'r Rules,
    /// A half where each pair is met twice.
    pub share: f64,
}

/// The join is compiled once for each weight.
pub(super) trait Weight: Copy + Send + Sync + 'static {
    const NONE: Self;
    /// The counts that the index keeps.
    const COUNTS: usize;
    /// One for each sign of a value that is scored.
    const SCORES: usize;

    fn count(&self, lane: usize) -> f64;
    fn scores(&self, sign: usize) -> Scores;
    fn is_none(&self) -> bool;
    /// Either these expressions or those.
    fn include(&mut self, other: Self);

    /// The one entry in the table of a card.
    fn card(card: u64, layer: &Layer<'_>) -> (u64, Self);
    /// The context with no cards.
    fn root(target: i64, layer: &Layer<'_>) -> Self;
    /// How many times the root counts each expression.
    fn root_scale(layer: &Layer<'_>) -> i64;

    /// The weight across one step. `key` gives that of each of its [signings](super::signs).
    fn across(self, second: Self, crossing: Crossing<'_>, key: impl Fn(usize) -> Key) -> Self;

    /// Emits what the sorted `cards` make as a whole, with no step between two smaller parts.
    fn leaves(tables: Tables<'_, Self>, cards: &[u64], emit: impl FnMut(Fraction, Self));

    /// Such a leaf may hold over half a hand, and is then not cut. Emits each of `size` cards that
    /// fills a context of this table, with the count and the scores of the two together.
    fn uncut(
        tables: Tables<'_, Self>,
        context: &Magnitudes<Self>,
        size: usize,
        emit: impl FnMut(&[u64], f64, Scores),
    );

    /// Whether hands of this size can have such a leaf.
    fn has_uncut(layer: &Layer<'_>, size: usize) -> bool;

    /// An entry of a table of `size` cards, from the sum of all that leads to its value.
    fn finish(self, _value: f64, _direction: Direction, _size: usize, _layer: &Layer<'_>) -> Self {
        self
    }

    /// Some expressions whose value is zero. It is asked only in a layer that absorbs.
    fn of_zeros(_count: f64, _scores: Scores) -> Self {
        Self::NONE
    }

    /// A context that needs zero beside a child that is zero, before the step that takes any x.
    fn beside_zero(self, _zero: Self, _share: f64) -> Self {
        Self::NONE
    }

    /// The least key, whatever the sign.
    #[inline(always)]
    fn best(&self) -> f64 {
        (0..Self::SCORES).map(|sign| self.scores(sign).best).fold(f64::INFINITY, least)
    }

    /// The count and the scores of this context with its hole filled.
    #[inline(always)]
    fn filled(&self, with: &Self) -> (f64, Scores) {
        let mut scores = Scores::NONE;
        (0..Self::SCORES)
            .for_each(|sign| scores.include(self.scores(sign).times(with.scores(sign))));
        ((0..Self::COUNTS).map(|lane| self.count(lane) * with.count(lane)).sum(), scores)
    }
}
