//! What is asked about a hand and a target, and the answer.

use std::cell::OnceCell;

use crate::score::{HandTerms, Key, Tally, novice_difficulty};
use crate::{Card, Expression};

/// Which results to compute. Solvability always is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    pub witness: bool,
    pub expressions: bool,
    pub solutions: bool,
    pub complexity: bool,
    pub difficulty: bool,
}

impl Wanted {
    /// Solvability alone.
    pub const NONE: Self = Self {
        witness: false,
        expressions: false,
        solutions: false,
        complexity: false,
        difficulty: false,
    };
    /// Any one solution.
    pub const WITNESS: Self = Self { witness: true, ..Self::NONE };
    /// The easiest solution, and its cost.
    pub const EASIEST: Self = Self { complexity: true, ..Self::WITNESS };
    pub const ALL: Self = Self {
        witness: true,
        expressions: true,
        solutions: true,
        complexity: true,
        difficulty: true,
    };

    /// What either wants.
    pub fn or(self, other: Self) -> Self {
        Self {
            witness: self.witness || other.witness,
            expressions: self.expressions || other.expressions,
            solutions: self.solutions || other.solutions,
            complexity: self.complexity || other.complexity,
            difficulty: self.difficulty || other.difficulty,
        }
    }

    /// What this wants and `other` does not.
    pub fn without(self, other: Self) -> Self {
        Self {
            witness: self.witness && !other.witness,
            expressions: self.expressions && !other.expressions,
            solutions: self.solutions && !other.solutions,
            complexity: self.complexity && !other.complexity,
            difficulty: self.difficulty && !other.difficulty,
        }
    }

    /// Whether step costs are needed.
    pub fn scores(self) -> bool {
        self.complexity || self.difficulty
    }

    /// Whether every solution must be weighed, so that no search can stop at the first.
    pub fn tally(self) -> bool {
        self.expressions || self.scores()
    }

    /// Whether anything is counted or scored.
    pub fn counts(self) -> bool {
        self.tally() || self.solutions
    }

    /// Whether the witness is to be the easiest solution.
    pub fn easiest(self) -> bool {
        self.witness && self.complexity
    }
}

/// The results for one hand and one target. What was not wanted is zero or `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub solvable: bool,
    pub witness: Option<Expression>,
    pub expressions: i64,
    pub solutions: i64,
    pub complexity: Option<f64>,
    pub difficulty: Option<f64>,
}

impl Outcome {
    /// `novice_difficulty`, if this outcome of `cards` has `expressions` and `difficulty`.
    pub fn novice_difficulty(&self, cards: &[impl Card], needs_division: bool) -> Option<f64> {
        Some(novice_difficulty(cards, self.difficulty?, self.expressions, needs_division))
    }
}

/// Makes the outcomes of one hand, for any number of targets.
pub(crate) struct OutcomeBuilder<'h, C> {
    cards: &'h [C],
    wanted: Wanted,
    terms: OnceCell<HandTerms>,
}

impl<'h, C: Card> OutcomeBuilder<'h, C> {
    pub fn new(cards: &'h [C], wanted: Wanted) -> Self {
        Self { cards, wanted, terms: OnceCell::new() }
    }

    /// The outcome from the tally of all solutions for one target, equal cards counted apart.
    #[inline]
    pub fn outcome(&self, tally: Tally) -> Outcome {
        let (wanted, solvable) = (self.wanted, tally.count > 0);
        let terms = || self.terms.get_or_init(|| HandTerms::of(self.cards));
        let count =
            || i64::try_from(tally.count).expect("counts past i64 are refused at the start");
        Outcome {
            solvable,
            expressions: if wanted.expressions { count() } else { 0 },
            complexity: (solvable && wanted.complexity).then(|| Key(tally.best).cost()),
            difficulty: (solvable && wanted.difficulty)
                .then(|| terms().difficulty(tally.ease, Key(tally.best))),
            ..Outcome::default()
        }
    }
}
