//! Computes rows on all threads, and hands them over in order, a bounded window at a time.

use std::fmt::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use make24_core::{
    Instructions, Join, Outcome, Result, Share, Solver, TargetBits, Totals, Wanted, Watch,
};
use rayon::prelude::*;

use crate::plan::leftover;
use crate::{Census, Method, Progress, Summary};

/// Results by column, a row for each hand and target. A column that is not wanted is empty.
#[derive(Default)]
#[allow(missing_docs)]
pub struct Rows {
    pub first_hand: u64,
    /// The hands' cards, one hand after another.
    pub cards: Vec<u64>,
    pub solvable: Vec<bool>,
    /// The witnesses end to end, and where each ends.
    pub witnesses: String,
    pub witness_ends: Vec<usize>,
    pub expressions: Vec<i64>,
    pub solutions: Vec<i64>,
    /// NaN where a row is unsolvable.
    pub complexity: Vec<f64>,
    pub difficulty: Vec<f64>,
}

impl Rows {
    fn push(&mut self, outcome: &Outcome, wanted: Wanted) {
        self.solvable.push(outcome.solvable);
        if wanted.witness {
            if let Some(witness) = &outcome.witness {
                write!(self.witnesses, "{witness}").expect("a string takes any text");
            }
            self.witness_ends.push(self.witnesses.len());
        }
        self.expressions.extend(wanted.expressions.then_some(outcome.expressions));
        self.solutions.extend(wanted.solutions.then_some(outcome.solutions));
        self.complexity.extend(wanted.complexity.then(|| outcome.complexity.unwrap_or(f64::NAN)));
        self.difficulty.extend(wanted.difficulty.then(|| outcome.difficulty.unwrap_or(f64::NAN)));
    }
}

/// A census with its tables built. Its methods belong inside [`Resources::install`](crate::Resources::install).
pub struct Source<'c> {
    census: &'c Census,
    /// The join and its state, where that is the method. It must be finished before rows are read.
    pub join: Option<(Join<'c>, Totals)>,
    bits: Option<TargetBits<'c>>,
    solver: Solver,
}

impl<'c> Source<'c> {
    /// Builds the tables.
    pub fn new(census: &'c Census, progress: &dyn Progress) -> Result<Self> {
        progress.phase("building tables");
        let (game, cancel) = (&census.game, &census.resources.cancel);
        let join = (census.method == Method::Join)
            .then(|| Join::new(census.join_game(), census.tuning, cancel.clone()));
        let join = join.transpose()?.map(|join| {
            let totals = join.totals();
            (join, totals)
        });
        let bits = (census.method == Method::Bits)
            .then(|| TargetBits::new(&census.hands, game.cards, game.rules, &game.targets, cancel));
        let wanted = if join.is_some() || bits.is_some() {
            leftover(census.columns.wanted())
        } else {
            census.columns.wanted()
        };
        let solver = Solver::new(game.rules, wanted, census.tuning, cancel.clone());
        Ok(Self { census, join, bits: bits.transpose()?, solver })
    }

    /// Builds the tables and runs the whole join, with no checkpoints.
    pub fn ready(census: &'c Census, progress: &dyn Progress) -> Result<Self> {
        let mut source = Self::new(census, progress)?;
        source.run_join(Share::WHOLE, Watch::NONE, progress)?;
        Ok(source)
    }

    /// Runs what is left of one share of the join, if there is a join.
    pub fn run_join(
        &mut self,
        share: Share,
        watch: Watch<'_>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let Some((join, totals)) = &mut self.join else { return Ok(()) };
        progress.phase("joining");
        join.run(
            totals,
            share,
            Instructions::best(),
            &Watch { progress: &|done| progress.advance(done), ..watch },
        )
    }

    fn rows(&self, ids: Range<u64>) -> Result<Rows> {
        let (census, wanted) = (self.census, self.census.columns.wanted());
        let targets = &census.game.targets;
        let mut rows = Rows { first_hand: ids.start, ..Rows::default() };
        for id in ids {
            census.resources.cancel.check()?;
            let cards = census.hands.unrank(census.game.cards, id);
            rows.cards.extend(&cards);
            let mut outcomes: Vec<Outcome> = if let Some((join, totals)) = &self.join {
                (0..targets.len())
                    .map(|at| join.outcome(totals, id, &cards, at))
                    .collect::<Result<_>>()?
            } else if let Some(bits) = &self.bits {
                let solvable = bits.solvable(&cards, targets);
                if wanted == Wanted::default() {
                    rows.solvable.extend(solvable);
                    continue;
                }
                solvable
                    .into_iter()
                    .map(|solvable| Outcome { solvable, ..Outcome::default() })
                    .collect()
            } else {
                self.solver
                    .solve(&cards, targets)?
                    .iter()
                    .for_each(|outcome| rows.push(outcome, wanted));
                continue;
            };
            if leftover(wanted) != Wanted::default() {
                self.complete(&cards, &mut outcomes)?;
            }
            outcomes.iter().for_each(|outcome| rows.push(outcome, wanted));
        }
        Ok(rows)
    }

    /// Adds what only the solver gives to the outcomes that are known to be solvable.
    fn complete(&self, cards: &[u64], outcomes: &mut [Outcome]) -> Result<()> {
        let rows = self.census.game.targets.iter().zip(&*outcomes);
        let made: Vec<i64> = rows.filter(|row| row.1.solvable).map(|row| *row.0).collect();
        if !made.is_empty() {
            let solvable = outcomes.iter_mut().filter(|outcome| outcome.solvable);
            for (outcome, more) in solvable.zip(self.solver.solve(cards, &made)?) {
                assert!(more.solvable, "two methods disagree about {cards:?}");
                outcome.solutions = more.solutions;
                outcome.witness = outcome.witness.take().or(more.witness);
            }
        }
        Ok(())
    }

    /// Computes the hands of each range in row groups. `encode` runs on any thread; `write` gets
    /// the groups in order, each with its hands, while the next ones are being computed.
    pub fn stream<T: Send>(
        &self,
        ranges: &[Range<u64>],
        progress: &dyn Progress,
        encode: impl Fn(&[Rows]) -> Result<T> + Sync,
        mut write: impl FnMut(Range<u64>, T) -> Result<()> + Send,
    ) -> Result<Summary> {
        progress.phase("solving hands");
        let (census, threads) = (self.census, rayon::current_num_threads());
        let cut = |range: Range<u64>, most: u64| {
            let even = (range.end - range.start).div_ceil((range.end - range.start).div_ceil(most));
            range
                .clone()
                .step_by(even as usize)
                .map(move |start| start..range.end.min(start + even))
        };
        let (total, done) =
            (ranges.iter().map(|range| range.end - range.start).sum::<u64>(), AtomicU64::new(0));
        let compute = |group: Range<u64>| {
            let slice = ((group.end - group.start) / (32 * threads as u64)).clamp(1, 512);
            let slices: Vec<_> = cut(group.clone(), slice).collect();
            let solve = |ids: Range<u64>| {
                let (count, rows) = (ids.end - ids.start, self.rows(ids));
                progress.advance((done.fetch_add(count, Relaxed) + count) as f64 / total as f64);
                rows
            };
            let rows: Vec<Rows> =
                slices.into_par_iter().with_max_len(1).map(solve).collect::<Result<_>>()?;
            let (encoded, summary) =
                rayon::join(|| encode(&rows), || Summary::of(&census.game, &rows));
            Ok((group, encoded?, summary))
        };

        let mut groups = ranges.iter().flat_map(|range| cut(range.clone(), census.group));
        let (mut summary, mut ready) = (Summary::new(&census.game), Vec::new());
        loop {
            let window: Vec<_> = groups.by_ref().take(threads).collect();
            if window.is_empty() && ready.is_empty() {
                return Ok(summary);
            }
            let flush = || {
                ready.into_iter().try_for_each(|(group, encoded, part)| {
                    summary.merge(part);
                    write(group, encoded)
                })
            };
            let (written, next) = rayon::join(flush, || {
                window.into_par_iter().map(compute).collect::<Result<Vec<_>>>()
            });
            written?;
            ready = next?;
        }
    }
}
