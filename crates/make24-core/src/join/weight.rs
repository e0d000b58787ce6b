//! What the join adds up for each magnitude, and how one step carries it.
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
//! A *context* is an expression for the target with a hole in it. Its counts are the coefficients
//! of a linear form: filling the hole gives `sum·sum′ + excess·excess′`. For a positive target the
//! empty context is (1, 1), which gives 2p; see [`ROOT_SCALE`]. Going down uses the transposed table.
//!
//! Zero needs no sign: x + 0 and x − 0 have the same magnitude, and its excess cancels between
//! them. The scores take in only steps that are not negative, which are the steps on magnitudes.
//!
//! **Invariant.** Counts are whole numbers or halves, and keys are whole numbers, all under 2^53,
//! so they are exact in doubles and add up alike in any order. Only `ease` is rounded.
//!
//! **Time** for a step is a few products, and with scores its cost. **Memory** is 16 bytes for a
//! weight, and 32 with scores.

use super::link::{Direction, Link};
use crate::outcome::Tally;
use crate::{Binary, Rules};

/// The empty context counts each expression this many times, since sum + excess is 2p.
pub(super) const ROOT_SCALE: i64 = 2;

#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(super) struct Counts {
    /// Expressions of either sign.
    pub sum: f64,
    /// The positive ones less the negative ones.
    pub excess: f64,
}

impl Counts {
    pub const NONE: Self = Self { sum: 0.0, excess: 0.0 };

    /// The counts across one step, by the table above.
    #[inline(always)]
    pub fn across(self, second: Self, link: Link, direction: Direction, rules: &Rules) -> Self {
        let (a, b) = (self, second);
        let either_order = link.op == Binary::Sub && rules.steps.allow_negatives();
        let orders = if either_order { 2.0 } else { orders_with_no_negative(link) };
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

    #[inline(always)]
    pub fn scaled(self, share: f64) -> Self {
        Self { sum: share * self.sum, excess: share * self.excess }
    }
}

/// The orders in which a step can be written with no negative result.
#[inline(always)]
fn orders_with_no_negative(link: Link) -> f64 {
    if link.op.commutes() || (link.op == Binary::Sub && link.result == 0.0) { 2.0 } else { 1.0 }
}

/// What the two scores need of some expressions.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Scores {
    /// The sum of exp(−cost).
    pub ease: f64,
    /// The least [`Key`](crate::cost::Key), or infinity.
    pub best: f64,
}

/// In place of [`Scores`], where only counts are wanted. It takes no room and no time.
#[derive(Clone, Copy)]
pub(super) struct Unscored;

/// [`Scores`] or [`Unscored`]. The join is compiled once for each.
pub(super) trait Scoring: Copy + Send + Sync + 'static {
    const ON: bool;
    /// Of no expressions.
    const NONE: Self;
    fn keep(scores: Scores) -> Self;
    fn get(self) -> Scores;
}

impl Scoring for Scores {
    const ON: bool = true;
    const NONE: Self = Self { ease: 0.0, best: f64::INFINITY };

    #[inline(always)]
    fn keep(scores: Scores) -> Self {
        scores
    }

    #[inline(always)]
    fn get(self) -> Scores {
        self
    }
}

impl Scoring for Unscored {
    const ON: bool = false;
    const NONE: Self = Self;

    #[inline(always)]
    fn keep(_: Scores) -> Self {
        Self
    }

    #[inline(always)]
    fn get(self) -> Scores {
        Scores::NONE
    }
}

/// `f64::min` without its care for NaN, so that it is one instruction.
#[inline(always)]
pub(super) fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The weight of a set of expressions, or of contexts.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Weight<S> {
    pub counts: Counts,
    pub scores: S,
}

impl<S: Scoring> Weight<S> {
    pub const NONE: Self = Self { counts: Counts::NONE, scores: S::NONE };

    fn with_no_steps(counts: Counts) -> Self {
        Self { counts, scores: S::keep(Scores { ease: 1.0, best: 0.0 }) }
    }

    /// Where no value can be negative, signs tell nothing and every excess stays zero.
    pub fn card(rules: &Rules) -> Self {
        Self::with_no_steps(Counts { sum: 1.0, excess: rules.steps.allow_negatives().into() })
    }

    /// The context with no cards.
    pub fn root(rules: &Rules, target: i64) -> Self {
        let sign = if rules.steps.allow_negatives() { target.signum() as f64 } else { 0.0 };
        Self::with_no_steps(Counts { sum: ROOT_SCALE as f64 - sign.abs(), excess: sign })
    }

    /// Some expressions whose value is zero.
    pub fn of_zeros(tally: Tally) -> Self {
        let best = if tally.best == u64::MAX { f64::INFINITY } else { tally.best as f64 };
        Self {
            counts: Counts { sum: tally.count as f64, excess: 0.0 },
            scores: S::keep(Scores { ease: tally.ease, best }),
        }
    }

    /// The least key.
    #[inline(always)]
    pub fn best(self) -> f64 {
        self.scores.get().best
    }

    /// Either these expressions or those.
    #[inline(always)]
    pub fn include(&mut self, other: Self) {
        self.counts.sum += other.counts.sum;
        self.counts.excess += other.counts.excess;
        let (ours, theirs) = (self.scores.get(), other.scores.get());
        self.scores =
            S::keep(Scores { ease: ours.ease + theirs.ease, best: least(ours.best, theirs.best) });
    }

    /// A context that needs zero beside a child that is zero, before the step that takes any x.
    pub fn beside_zero(self, zero: Self, share: f64) -> Self {
        let (a, b) = (self.scores.get(), zero.scores.get());
        Self {
            counts: Counts { sum: share * self.counts.sum * zero.counts.sum, excess: 0.0 },
            scores: S::keep(Scores { ease: share * a.ease * b.ease, best: a.best + b.best }),
        }
    }

    /// The weight across one step. `share` is a half where each pair is met twice.
    #[inline(always)]
    pub fn across(
        self,
        second: Self,
        link: Link,
        direction: Direction,
        rules: &Rules,
        share: f64,
    ) -> Self {
        let counts = self.counts.across(second.counts, link, direction, rules).scaled(share);
        if !S::ON {
            return Self { counts, scores: S::NONE };
        }
        let (a, b, key) = (self.scores.get(), second.scores.get(), link.key());
        let ease = share * orders_with_no_negative(link) * a.ease * b.ease * key.ease();
        // A signed word converts in one instruction, and keys are far below 2^63.
        let best = a.best + b.best + key.0.cast_signed() as f64;
        Self { counts, scores: S::keep(Scores { ease, best }) }
    }
}
