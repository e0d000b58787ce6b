//! The count, the least cost and the ease of a set of expressions, which are all added up alike.

use super::step_cost::Key;

/// The weight of a set of expressions in three semirings at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    /// How many. It saturates, which only searches that never report it can reach.
    pub count: u64,
    /// The least key among those that are scored.
    pub best: u64,
    /// The sum of exp(-cost) over those that are scored.
    pub ease: f64,
}

impl Tally {
    pub const NONE: Self = Self { count: 0, best: u64::MAX, ease: 0.0 };
    /// One expression with no steps.
    pub const ONE: Self = Self { count: 1, best: 0, ease: 1.0 };
    /// One step that counts as an expression but not towards the scores.
    pub const UNSCORED: Self = Self { count: 1, best: u64::MAX, ease: 0.0 };

    #[inline]
    pub fn step(key: Key) -> Self {
        Self { count: 1, best: key.0, ease: key.ease() }
    }

    /// Either these expressions or those.
    #[inline]
    pub fn include(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.best = self.best.min(other.best);
        self.ease += other.ease;
    }

    /// The tally of each of these expressions together with each of the others.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self {
            count: self.count.saturating_mul(other.count),
            best: self.best.saturating_add(other.best),
            ease: self.ease * other.ease,
        }
    }

    /// Each expression written in this many ways.
    #[inline]
    pub fn repeated(self, ways: u64) -> Self {
        Self {
            count: self.count.saturating_mul(ways),
            best: self.best,
            ease: self.ease * ways as f64,
        }
    }
}
