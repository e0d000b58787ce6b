//! The weight of written expressions: how many there are, and their scores.
//!
//! A value and its negative meet the same partners, so tables keep only |value|, which leaves a
//! fifth of the candidates. If p expressions make +v and n make −v, the magnitude v carries
//!
//! ```text
//! sum = p + n        excess = p − n
//! ```
//!
//! Of the four ways to join two signed values with + or − in either order, two give the sum of the
//! magnitudes and two their difference. So for operands with the counts (sa, ea) and (sb, eb):
//!
//! | step on magnitudes | sum | excess |
//! | --- | --- | --- |
//! | a + b | 2·sa·sb | ea·sb + sa·eb |
//! | a − b, a ≥ b | 2·sa·sb | ea·sb − sa·eb |
//! | a × b | 2·sa·sb | 2·ea·eb |
//! | a ÷ b | sa·sb | ea·eb |
//!
//! For a positive target the empty context is (1, 1), which gives 2p; see [`ROOT_SCALE`].
//!
//! Zero needs no sign: x + 0 and x − 0 have the same magnitude, and its excess cancels between
//! them. The scores take in the steps that [`signs`](super::signs) lists.
//!
//! **Time** for a step is a few products, and with scores its cost. **Memory** is 16 bytes for a
//! weight, and 16 more for each sign that is scored.

use std::ops::ControlFlow::Continue;

use super::layer::Layer;
use super::link::{Direction, Fraction, Link};
use super::signs::{NEGATIVE, POSITIVE, Signing};
use super::tables::{Magnitudes, Tables};
use super::weight::{Crossing, Scores, Weight};
use crate::score::Key;
use crate::{Binary, Numeral, Rules};

/// The empty context counts each expression this many times, since sum + excess is 2p.
const ROOT_SCALE: i64 = 2;

#[derive(Clone, Copy)]
#[repr(C)]
struct Counts {
    /// Expressions of either sign.
    sum: f64,
    /// The positive ones less the negative ones.
    excess: f64,
}

impl Counts {
    /// The counts across one step, by the table above.
    #[inline(always)]
    fn across(self, second: Self, Crossing { link, direction, rules, .. }: Crossing<'_>) -> Self {
        let (a, b) = (self, second);
        let either_order = link.op == Binary::Sub && rules.steps.allow_negatives();
        let orders = if either_order { 2.0 } else { orders_with_one_sign(link.op, link) };
        let sum = orders * a.sum * b.sum;
        // The signs with which x and y enter a sum.
        let (x_sign, y_sign) = match link.op {
            Binary::Add => (1.0, 1.0),
            Binary::Sub if link.flipped => (-1.0, 1.0),
            Binary::Sub => (1.0, -1.0),
            Binary::Mul | Binary::Div => return Self { sum, excess: orders * a.excess * b.excess },
            Binary::Pow => unreachable!("the join serves the four operators"),
        };
        let through_x = x_sign * a.excess * b.sum;
        match direction {
            Direction::Up => Self { sum, excess: through_x + y_sign * a.sum * b.excess },
            Direction::Down => Self { sum: sum + y_sign * a.excess * b.excess, excess: through_x },
        }
    }
}

/// Whether any value can be negative. Without `sub` none can, and nothing would cancel the excess of
/// a zero.
fn has_negatives(rules: &Rules) -> bool {
    rules.steps.allow_negatives() && rules.ops.has(Binary::Sub)
}

/// The orders in which the operands of `op` can be written without changing its result's sign.
#[inline(always)]
fn orders_with_one_sign(op: Binary, link: Link) -> f64 {
    if op.commutes() || (op == Binary::Sub && link.result == 0.0) { 2.0 } else { 1.0 }
}

/// Counts, with scores for no sign, for positive values, or for both signs.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Expressions<const SIGNS: usize> {
    counts: Counts,
    scores: [Scores; SIGNS],
}

impl<const SIGNS: usize> Expressions<SIGNS> {
    fn with_sign(counts: Counts, sign: usize, scores: Scores) -> Self {
        Self {
            counts,
            scores: std::array::from_fn(|at| if at == sign { scores } else { Scores::NONE }),
        }
    }

    /// One card or numeral. Where no value can be negative, signs tell nothing and every excess
    /// stays zero.
    fn leaf(scores: Scores, rules: &Rules) -> Self {
        let counts = Counts { sum: 1.0, excess: has_negatives(rules).into() };
        Self::with_sign(counts, POSITIVE, scores)
    }

    fn numeral(numeral: &Numeral, rules: &Rules) -> Self {
        Self::leaf(Scores::of_step(Key::numeral(numeral)), rules)
    }
}

impl<const SIGNS: usize> Weight for Expressions<SIGNS> {
    const NONE: Self =
        Self { counts: Counts { sum: 0.0, excess: 0.0 }, scores: [Scores::NONE; SIGNS] };
    const COUNTS: usize = 2;
    const SCORES: usize = SIGNS;

    #[inline(always)]
    fn count(&self, lane: usize) -> f64 {
        [self.counts.sum, self.counts.excess][lane]
    }

    #[inline(always)]
    fn scores(&self, sign: usize) -> Scores {
        self.scores[sign]
    }

    fn is_none(&self) -> bool {
        self.counts.sum == 0.0 && self.counts.excess == 0.0 && self.best().is_infinite()
    }

    #[inline(always)]
    fn include(&mut self, other: Self) {
        self.counts.sum += other.counts.sum;
        self.counts.excess += other.counts.excess;
        (0..SIGNS).for_each(|sign| self.scores[sign].include(other.scores[sign]));
    }

    fn card(card: u64, layer: &Layer<'_>) -> (u64, Self) {
        (card, Self::leaf(Scores::FREE, &layer.rules))
    }

    fn root(target: i64, layer: &Layer<'_>) -> Self {
        let allows_negatives = has_negatives(&layer.rules);
        if target < 0 && !allows_negatives {
            return Self::NONE;
        }
        let excess = if allows_negatives { target.signum() as f64 } else { 0.0 };
        let counts = Counts { sum: ROOT_SCALE as f64 - excess.abs(), excess };
        Self::with_sign(counts, if target < 0 { NEGATIVE } else { POSITIVE }, Scores::FREE)
    }

    fn root_scale(_: &Layer<'_>) -> i64 {
        ROOT_SCALE
    }

    #[inline(always)]
    fn across(self, second: Self, crossing: Crossing<'_>, key: impl Fn(usize) -> Key) -> Self {
        let Crossing { link, direction, share, .. } = crossing;
        let Counts { sum, excess } = self.counts.across(second.counts, crossing);
        let mut scores = [Scores::NONE; SIGNS];
        for (at, signing) in Signing::all(link.op, SIGNS).iter().enumerate() {
            if signing.exists(link) {
                let [of_first, of_second, found] = signing.by_table(link, direction);
                let below = self.scores[of_first].times(second.scores[of_second]);
                let ways = share * orders_with_one_sign(signing.op, link);
                let these = below.times(Scores::of_step(key(at))).repeated(ways);
                if SIGNS == 1 { scores[found] = these } else { scores[found].include(these) }
            }
        }
        Self { counts: Counts { sum: share * sum, excess: share * excess }, scores }
    }

    fn leaves(tables: Tables<'_, Self>, cards: &[u64], mut emit: impl FnMut(Fraction, Self)) {
        let rules = &tables.layer.rules;
        if !rules.ops.notation.is_empty() {
            _ = Numeral::each(cards, rules, |allowed| {
                if let Some((numeral, value)) = allowed {
                    emit(Fraction::of_exact(&value), Self::numeral(&numeral, rules));
                }
                Continue(())
            });
        }
    }

    fn uncut(
        tables: Tables<'_, Self>,
        context: &Magnitudes<Self>,
        size: usize,
        mut emit: impl FnMut(&[u64], f64, Scores),
    ) {
        let rules = &tables.layer.rules;
        for (at, entry) in context.entries.iter().enumerate() {
            let mut fill = |cards: &[u64], leaf: Self| {
                let (count, scores) = entry.weight.filled(&leaf);
                emit(cards, count, scores);
            };
            if size == 1 {
                // Its context is the root, whose value is whole.
                fill(&[entry.value as u64], Self::leaf(Scores::FREE, rules));
            }
            let value = context.fraction(at).exact();
            if !rules.ops.notation.is_empty() && rules.allows(&value) {
                for numeral in Numeral::of_length(size, rules, &value, |_| true) {
                    fill(&numeral.cards(), Self::numeral(&numeral, rules));
                }
            }
        }
    }

    fn has_uncut(layer: &Layer<'_>, size: usize) -> bool {
        size == 1 || !layer.rules.ops.notation.is_empty()
    }

    fn of_zeros(count: f64, scores: Scores) -> Self {
        Self::with_sign(Counts { sum: count, excess: 0.0 }, POSITIVE, scores)
    }

    fn beside_zero(self, zero: Self, share: f64) -> Self {
        let counts = Counts { sum: share * self.counts.sum * zero.counts.sum, excess: 0.0 };
        let positive = |weight: Self| weight.scores.first().copied().unwrap_or(Scores::NONE);
        Self::with_sign(counts, POSITIVE, positive(self).times(positive(zero)).repeated(share))
    }
}
