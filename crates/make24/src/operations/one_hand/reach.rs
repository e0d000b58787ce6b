//! `reach`: every value of one hand.

use std::ops::RangeInclusive;

use make24_census::{GivenGame, OneHand, PuzzleSolver};
use make24_core::{Exact, Fraction, Reach, Wanted, check_size};
use serde::Serialize;

use super::solve::TARGETS_AT_ONCE;
use crate::operations::{Failure, Job, Result};

/// A hand of this many cards has millions of values, so up to this many are sought one by one.
const LEAST_CARDS_FOR_CANDIDATES: usize = 7;
const MOST_CANDIDATES: usize = 100_000;

/// One value of a hand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reached {
    /// Exactly, as in `-8/3`.
    pub value: String,
    /// Written expressions that have it.
    pub expressions: u64,
    /// The easiest of them.
    pub witness: String,
}

#[derive(Clone, Default)]
pub struct Filter {
    /// Keeps only whole numbers.
    pub whole: bool,
    /// Keeps only the values in this range.
    pub range: Option<RangeInclusive<i64>>,
    /// Keeps only the game's targets.
    pub targets: bool,
}

impl Filter {
    fn keeps(&self, value: &Exact, game: &GivenGame) -> bool {
        let is_within = |range: &RangeInclusive<i64>| {
            (Exact::from(*range.start())..=Exact::from(*range.end())).contains(value)
        };
        (!self.whole || value.is_integer())
            && self.range.as_ref().is_none_or(is_within)
            && (!self.targets
                || value.to_card().is_some_and(|value| game.targets.binary_search(&value).is_ok()))
    }

    /// Every value that it could keep, if those are few.
    fn candidates(&self, game: &GivenGame) -> Option<Vec<Fraction>> {
        let values: Vec<Fraction> = match &self.range {
            _ if self.targets => game.targets.to_vec(),
            Some(range) if self.whole || range.start() == range.end() => {
                range.clone().take(MOST_CANDIDATES + 1).map(Fraction::from).collect()
            }
            _ => return None,
        };
        let is_kept = |value: &Fraction| {
            let is_within = |range: &RangeInclusive<i64>| {
                (Fraction::from(*range.start())..=Fraction::from(*range.end())).contains(value)
            };
            (!self.whole || value.is_integer()) && self.range.as_ref().is_none_or(is_within)
        };
        (values.len() <= MOST_CANDIDATES).then(|| values.into_iter().filter(is_kept).collect())
    }
}

/// The values of a hand, ascending. There may be millions, so each is put in words as it is read.
pub enum Values<'r> {
    /// From the table of the whole hand.
    Listed(&'r Reach<'r>),
    /// The candidates that turned out to be solvable.
    Sought(Vec<make24_core::Reached>),
}

impl Values<'_> {
    /// Each value with its count of expressions.
    pub fn counts(&self) -> Box<dyn ExactSizeIterator<Item = (&Exact, u64)> + '_> {
        match self {
            Self::Listed(reach) => Box::new(reach.values()),
            Self::Sought(all) => Box::new(all.iter().map(|one| (&one.value, one.expressions))),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Reached>> {
        let all: Box<dyn Iterator<Item = _>> = match self {
            Self::Listed(reach) => Box::new(reach.iter()),
            Self::Sought(all) => Box::new(all.iter().cloned().map(Ok)),
        };
        all.map(|reached| {
            let make24_core::Reached { value, expressions, witness } = reached?;
            Ok(Reached { value: value.to_string(), expressions, witness: witness.to_string() })
        })
    }
}

/// The `candidates` that `cards` make, each solved as a target.
fn sought(
    solver: &PuzzleSolver,
    cards: &[Fraction],
    candidates: &[Fraction],
    job: Job<'_>,
) -> Result<Values<'static>> {
    let mut made = Vec::new();
    for (done, some) in (0..).step_by(TARGETS_AT_ONCE).zip(candidates.chunks(TARGETS_AT_ONCE)) {
        job.progress.advance(f64::from(done) / candidates.len() as f64);
        for (&value, outcome) in some.iter().zip(solver.outcomes(cards, some)?) {
            let (value, expressions) = (Exact::from(value), outcome.expressions as u64);
            made.extend(outcome.witness.map(|witness| make24_core::Reached {
                value,
                expressions,
                witness,
            }));
        }
    }
    Ok(Values::Sought(made))
}

/// Lets `read` have the values of `cards`.
pub fn reach<T>(
    game: &GivenGame,
    cards: &[Fraction],
    filter: &Filter,
    job: Job<'_>,
    read: impl FnOnce(&Values<'_>) -> Result<T>,
) -> Result<T> {
    let wanted = Wanted { expressions: true, ..Wanted::EASIEST };
    check_size(&game.rules, wanted, cards.len())
        .map_err(|_| Failure::TooLargeToReach(cards.len()))?;
    let plan = OneHand::new(game, cards, job.resources);
    let lists_all = filter.range.is_none() && !filter.targets;
    let solver = plan.reach_solver(wanted, lists_all).ok_or_else(|| plan.reach_shortage())?;
    let candidates =
        (cards.len() >= LEAST_CARDS_FOR_CANDIDATES).then(|| filter.candidates(game)).flatten();
    let seconds = match &candidates {
        Some(values) if values.is_empty() => 0.0,
        Some(values) => OneHand::new(&game.with_targets(&values[..]), cards, job.resources)
            .solve_seconds(wanted, false),
        None => plan.reach_seconds(),
    };
    job.progress.announce(seconds);
    job.progress.phase("listing values", seconds);
    let keep = |value: &Exact| filter.keeps(value, game);
    let reached = match candidates {
        Some(values) => sought(&solver, cards, &values, job).and_then(|values| read(&values)),
        None => solver
            .solver
            .reach(cards, &keep, |reach| read(&Values::Listed(reach)))
            .map_err(Failure::from)
            .flatten(),
    };
    reached.map_err(|failure| failure.or_advise(|| plan.reach_shortage()))
}
