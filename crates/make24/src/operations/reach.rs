//! `reach`: every value of one hand.

use std::ops::RangeInclusive;

use make24_census::{Game, OneHand};
use make24_core::{Exact, Fraction, Reach, Wanted, check_size};
use num_rational::BigRational;
use serde::Serialize;

use super::{Failure, Job, Result};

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
    /// Only whole numbers.
    pub whole: bool,
    /// Only those within this.
    pub range: Option<RangeInclusive<i64>>,
    /// Only the game's targets.
    pub targets: bool,
}

impl Filter {
    fn keeps(&self, value: &Exact, game: &Game) -> bool {
        if !self.whole && self.range.is_none() && !self.targets {
            return true;
        }
        let value = value.to_rational();
        let end = |end: &i64| BigRational::from_integer((*end).into());
        let is_target = || match (value.numer().try_into(), value.denom().try_into()) {
            (Ok(top), Ok(bottom)) => game.has_target(Fraction::new_raw(top, bottom)),
            _ => false,
        };
        (value.is_integer() || !self.whole)
            && self
                .range
                .as_ref()
                .is_none_or(|range| (end(range.start())..=end(range.end())).contains(&value))
            && (!self.targets || is_target())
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
    game: &Game,
    cards: &[Fraction],
    filter: &Filter,
    job: Job<'_>,
    read: impl FnOnce(&Values<'_>) -> Result<T>,
) -> Result<T> {
    let wanted = Wanted { solutions: false, ..Wanted::ALL };
    check_size(&game.rules, wanted, cards.len())
        .map_err(|_| Failure::TooLargeToReach(cards.len()))?;
    let plan = OneHand::new(game, cards, job.resources);
    let solver = plan.reach_solver(wanted).ok_or_else(|| plan.reach_shortage())?;
    job.progress.announce(plan.reach_seconds());
    job.progress.phase("listing values", plan.reach_seconds());
    let reached =
        solver.reach(cards, &|value| filter.keeps(value, game), |reach| read(&Values(reach)));
    reached
        .map_err(Failure::from)
        .flatten()
        .map_err(|failure| failure.or_advise(|| plan.reach_shortage()))
}
