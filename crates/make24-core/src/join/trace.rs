//! Recovers the steps of a hand's easiest solution from its key and the cut where it was met.
//! Keys add, so any step whose key makes up the difference is the right one.

use super::link::{Direction, Link};
use super::passes::Pass;
use super::tables::{Entry, Pairing, Tables};
use super::weight::{Scoring, Weight};
use crate::assemble::Step;
use crate::{Result, Solver};

pub(super) struct Tracer<'t, S> {
    pub tables: Tables<'t, S>,
    pub steps: Vec<Step<f64>>,
}

impl<S: Scoring> Tracer<'_, S> {
    pub fn hand(
        &mut self,
        pass: &Pass,
        combined: &[u64],
        indexed: &[u64],
        best: f64,
        solver: &Solver,
    ) -> Result<()> {
        let tables = self.tables;
        if indexed.len() < tables.reach.len() {
            let side =
                if pass.direction == Direction::Up { Direction::Down } else { Direction::Up };
            let table = tables.get(side, indexed);
            let ceiling = best - table.least_key();
            for pairing in pass.pairings(tables, combined) {
                if let Some((value, left)) =
                    self.follow(&pairing, best, ceiling, |value| table.get(value).map(Weight::best))
                {
                    self.table(side, indexed, value, left);
                    return Ok(());
                }
            }
        }
        // No step links them by value, so the indexed cards stand in `0*x` or `0/x`.
        let absorbed = solver.easiest_absorbed(indexed)?;
        let left = best - absorbed.iter().map(|step| step.key.0 as f64).sum::<f64>();
        self.steps.extend(absorbed);
        let zeros = |pairing: Pairing<'_, S>| {
            let (context, zero) = (pairing.first.zero()?.best(), pairing.second.zero()?.best());
            (context + zero == left).then_some((pairing.cards, context, zero))
        };
        let (cards, context, zero) =
            pass.pairings(tables, combined).find_map(zeros).expect("the cut has this key");
        self.table(Direction::Down, &cards.0, 0.0, context);
        self.table(Direction::Up, &cards.1, 0.0, zero);
        Ok(())
    }

    /// The steps behind one entry of a table.
    fn table(&mut self, direction: Direction, cards: &[u64], value: f64, best: f64) {
        if cards.len() > usize::from(direction == Direction::Up) {
            let mut sources = self.tables.sources(direction, cards);
            let rest = |found| (found == value).then_some(0.0);
            let traced = sources.any(|pairing| self.follow(&pairing, best, best, rest).is_some());
            assert!(traced, "an entry has the key of one of its sources");
        }
    }

    /// Looks for a step of `pairing` that brings the key to `best`, where `rest` gives the key of
    /// whatever lies beyond the value that it leads to. Traces all but that, and returns the value
    /// and that key. The step and its two entries take at most `ceiling`.
    fn follow(
        &mut self,
        pairing: &Pairing<'_, S>,
        best: f64,
        ceiling: f64,
        rest: impl Fn(f64) -> Option<f64>,
    ) -> Option<(f64, f64)> {
        let floor = pairing.second.least_key();
        let firsts = pairing.first.entries.iter().enumerate();
        for (i, &Entry { value: a, weight: first }) in
            firsts.filter(|(_, entry)| entry.weight.best() + floor < ceiling)
        {
            let seconds = pairing.second.entries.iter().enumerate();
            for (j, &Entry { value: b, weight: second }) in
                seconds.filter(|(_, entry)| first.best() + entry.weight.best() < ceiling)
            {
                let mut matched: Option<(Link, f64, f64)> = None;
                pairing.steps(&self.tables.game.rules, i, j, |link, _, value| {
                    if let Some(rest) = rest(value)
                        && first.best() + second.best() + rest + link.key().0 as f64 == best
                    {
                        matched = Some((link, value, rest));
                    }
                });
                if let Some((link, value, rest)) = matched {
                    let values = link.values();
                    self.steps.push(Step::binary(
                        link.key(),
                        link.op,
                        values,
                        values[0] >= values[1],
                    ));
                    self.table(pairing.direction, &pairing.cards.0, a, first.best());
                    self.table(Direction::Up, &pairing.cards.1, b, second.best());
                    return Some((value, rest));
                }
            }
        }
        None
    }
}
