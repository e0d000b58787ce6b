//! Every value that one hand reaches.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Solver;
use super::memo::Memoised;
use super::search::Search;
use super::weigh::Weighed;
use crate::number::{Exact, Fast, Number, fast_is_exact};
use crate::{Expression, Result};

/// One value of a hand.
#[derive(Clone, Debug, PartialEq)]
pub struct Reached {
    /// The value.
    pub value: Exact,
    /// How many written expressions have it.
    pub expressions: u64,
    /// The easiest of them.
    pub witness: Expression,
}

impl Solver {
    /// Any two values of the hand may be compared here, so the bound is squared.
    fn lists_in_machine_numbers(&self, cards: &[u64]) -> bool {
        self.machine_numbers(cards, &[0]) && fast_is_exact(&cards.repeat(2), 0)
    }

    /// The values of the sorted `cards` that pass `keep`, ascending. The solver must want scores.
    pub fn reach(&self, cards: &[u64], keep: &dyn Fn(&Exact) -> bool) -> Result<Vec<Reached>> {
        if self.lists_in_machine_numbers(cards) {
            Search::<Fast>::new(self, cards, true, cards.len())?.reach(keep)
        } else {
            Search::<Exact>::new(self, cards, true, cards.len())?.reach(keep)
        }
    }

    /// How many different values of the sorted `cards` pass `keep`.
    pub fn count_values(&self, cards: &[u64], keep: &dyn Fn(&Exact) -> bool) -> Result<usize> {
        let search = Search::<Exact>::new(self, cards, true, cards.len())?;
        let values =
            search.selections().into_iter().flat_map(|part| search.table(part).values.keys());
        search.checked(values.filter(|value| keep(value)).collect::<FxHashSet<_>>().len())
    }

    /// The value nearest to `target`, with a way to make it. Of two it takes the smaller in size,
    /// and then the positive.
    pub fn nearest(&self, cards: &[u64], target: i64) -> Result<Option<(Exact, Expression)>> {
        let signed = self.rules.needs_negatives(target);
        if self.lists_in_machine_numbers(cards) {
            Search::<Fast>::new(self, cards, signed, cards.len())?.nearest(target)
        } else {
            Search::<Exact>::new(self, cards, signed, cards.len())?.nearest(target)
        }
    }
}

impl<N: Memoised> Search<'_, N> {
    fn reach(&self, keep: &dyn Fn(&Exact) -> bool) -> Result<Vec<Reached>> {
        let mut found: BTreeMap<Exact, (&N, Weighed)> = BTreeMap::new();
        for part in self.selections() {
            for (value, &tally) in &self.table(part).values {
                let exact = value.to_exact();
                if keep(&exact) && self.hold(600) {
                    self.include(
                        &mut found.entry(exact).or_insert((value, Weighed::NONE)).1,
                        part,
                        tally,
                    );
                }
            }
        }
        let reached = self.checked(found)?.into_iter().map(|(exact, (value, weighed))| {
            let witness = self.easiest(weighed, value)?;
            Ok(Reached { value: exact, expressions: weighed.tally.count, witness })
        });
        reached.collect()
    }

    fn nearest(&self, target: i64) -> Result<Option<(Exact, Expression)>> {
        let values = self.selections().into_iter().flat_map(|part| self.table(part).values.keys());
        let rank = |value: &&N| {
            let value = value.to_exact();
            (value.sub(&Exact::whole(target)).abs(), value.abs(), value.is_negative())
        };
        let Some(value) = self.checked(values.min_by_key(rank))? else { return Ok(None) };
        let tokens = self.first(value, true)?.expect("a listed value has an expression");
        Ok(Some((value.to_exact(), Expression::new(tokens, self.rules))))
    }
}
