//! `reach`: every value of one hand.

use std::ops::RangeInclusive;

use make24_census::{GivenGame, OneHand};
use make24_core::{Exact, Fraction, Reach, Wanted, WhichValues, check_size};
use serde::Serialize;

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

/// Which values to list.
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
pub struct Values<'r>(&'r Reach<'r>);

impl Values<'_> {
    /// Each value with its count of expressions.
    pub fn counts(&self) -> impl ExactSizeIterator<Item = (&Exact, u64)> {
        self.0.values()
    }

    /// Each value with its witness too.
    pub fn iter(&self) -> impl Iterator<Item = Result<Reached>> {
        self.0.iter().map(|reached| {
            let make24_core::Reached { value, expressions, witness } = reached?;
            Ok(Reached { value: value.to_string(), expressions, witness: witness.to_string() })
        })
    }
}

/// Lets `read` have the values of `cards`.
pub fn reach<T>(
    game: &GivenGame,
    cards: &[Fraction],
    filter: &Filter,
    job: Job<'_>,
    read: impl FnOnce(&Values<'_>) -> Result<T>,
) -> Result<T> {
    let wanted = Wanted { solutions: false, ..Wanted::ALL };
    check_size(&game.rules, wanted, cards.len())
        .map_err(|_| Failure::TooLargeToReach(cards.len()))?;
    let plan = OneHand::new(game, cards, job.resources);
    let lists_all = filter.range.is_none() && !filter.targets;
    let solver = plan.reach_solver(wanted, lists_all).ok_or_else(|| plan.reach_shortage())?;
    let candidates =
        (cards.len() >= LEAST_CARDS_FOR_CANDIDATES).then(|| filter.candidates(game)).flatten();
    let seconds = if candidates.is_some() { 0.0 } else { plan.reach_seconds() };
    job.progress.announce(seconds);
    job.progress.phase("listing values", seconds);
    let read = |reach: &Reach<'_>| read(&Values(reach));
    let reached = match candidates {
        Some(values) => solver.reach(cards, WhichValues::Among(&values), read),
        None => solver.reach(cards, WhichValues::Passing(&|value| filter.keeps(value, game)), read),
    };
    reached
        .map_err(Failure::from)
        .flatten()
        .map_err(|failure| failure.or_advise(|| plan.reach_shortage()))
}
