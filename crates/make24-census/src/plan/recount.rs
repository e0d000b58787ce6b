//! The plan for `verify`: what the checker has time to recompute, and what the engine adds.
//!
//! Times are on one thread, so that the same rows are checked on any machine.

use make24_core::{Estimate, Timings};

use super::{Census, Destination, PlanError, Request};
use crate::{By, Column, Columns, Game, Method, Resources};

/// Every row is recomputed if that takes no longer than this.
const ALL_SECONDS: f64 = 30.0;
const SAMPLE_SECONDS: f64 = 3.0;
/// With `--full`, the checker does all the rows if that takes up to this long, and otherwise the
/// engine does.
const FULL_SECONDS: f64 = 1_200.0;

/// A check of sums gives about as long as its census takes to each of counting, the checksum and a sample,
/// and at least this long.
const LEAST_SECONDS_FOR_SUMS: f64 = 1.0;

// The rest are in the checker's steps, each one operator on two `BigRational`s. Fitted to four to eight cards.

/// Up to this many cards, and with extra operators, the enumerator lists every value of a hand.
const TABLED_CARDS: usize = 4;
const STEPS_PER_PAIR: f64 = 12.0;
/// Otherwise it works down from the target, and lists only what a zero absorbs.
const STEPS_PER_QUERY: f64 = 50.0;
const STEPS_PER_ABSORBED_VALUE: f64 = 200.0;
/// The scorer tries fewer steps, with tables of fewer cards.
const SCORED_TABLED_CARDS: usize = 3;
const SCORED_SHARE_OF_STEPS: f64 = 1.0 / 25.0;
/// In a sample, a row with more trees takes seconds to list.
const MOST_TREES: f64 = 1e5;
/// Larger hands are hopeless anyway.
const MAX_CARDS: usize = 12;

/// Plans the recount of a census of one game. In a pair, unsolvable rows come before solvable ones.
pub struct Recount<'g> {
    game: &'g Game,
    /// The steps for one row: to count it, to list every value of its hand, and to score it.
    counting_steps: f64,
    reaching_steps: f64,
    scoring_steps: f64,
}

impl<'g> Recount<'g> {
    /// Prepares to plan the recount of `game`, and does no work.
    pub fn new(game: &'g Game) -> Self {
        let cards = game.deck.most_varied(game.cards.min(MAX_CARDS));
        let (sizes, size) = (Estimate::typical(&game.rules, &cards, true), cards.len());
        let selections = if game.rules.use_all { 1.0 } else { 1.5 };
        let reaching_steps = selections * STEPS_PER_PAIR * sizes.pairs(size).max(1.0);
        let absorbed = STEPS_PER_ABSORBED_VALUE * sizes.values(size.saturating_sub(3));
        let searched = |tabled: usize, share_of_steps: f64| {
            if size <= tabled || game.rules.ops.has_extra() {
                return reaching_steps;
            }
            selections * share_of_steps * (STEPS_PER_QUERY * sizes.query(tabled) + absorbed)
        };
        Self {
            game,
            counting_steps: searched(TABLED_CARDS, 1.0),
            reaching_steps,
            scoring_steps: searched(SCORED_TABLED_CARDS.max(size / 2), SCORED_SHARE_OF_STEPS),
        }
    }

    fn row_seconds(&self, columns: Columns) -> f64 {
        let with = |column: Column, steps: f64| if columns.contains(column) { steps } else { 0.0 };
        let scored = !(columns - Column::Expressions).is_empty();
        let steps = f64::from(scored) * self.scoring_steps
            + with(Column::Expressions, self.counting_steps)
            + with(
                Column::Solutions,
                Timings::get().checker.slowness_of_listing * self.scoring_steps,
            )
            + with(Column::Needs, 3.0 * self.reaching_steps.min(self.counting_steps))
            + with(Column::NoviceDifficulty, self.counting_steps + self.scoring_steps)
            + with(Column::NearestWhole, self.reaching_steps)
            + with(Column::Distance, self.reaching_steps);
        steps * Timings::get().checker.step / 1e9
    }

    /// The time to recompute these columns in so many rows.
    pub fn seconds(&self, columns: [Columns; 2], rows: [u64; 2]) -> f64 {
        columns
            .iter()
            .zip(rows)
            .map(|(&columns, rows)| rows as f64 * self.row_seconds(columns))
            .sum()
    }

    /// Whether these columns of one row take only seconds.
    pub fn has_time_for_one_row(&self, columns: Columns) -> bool {
        self.row_seconds(columns) <= ALL_SECONDS
    }

    /// Whether `--full` leaves these to the checker.
    pub fn has_time_in_full(&self, columns: [Columns; 2], rows: [u64; 2]) -> bool {
        self.seconds(columns, rows) <= FULL_SECONDS
    }

    /// How many of the `open` rows to recompute, unless the user says.
    pub fn default_rows(&self, columns: [Columns; 2], open: [u64; 2]) -> [u64; 2] {
        if self.seconds(columns, open) <= ALL_SECONDS {
            return open;
        }
        let affordable = |kind: usize| (SAMPLE_SECONDS / self.row_seconds(columns[kind])) as u64;
        [0, 1].map(|kind| affordable(kind).min(open[kind]))
    }

    /// In a sample, `solutions` is not recounted in a row that has more scored trees.
    pub fn most_trees(&self) -> f64 {
        MOST_TREES
    }

    /// How many unsolvable puzzles of a census of sums are recomputed in this time, beside as many
    /// solvable ones.
    pub fn sampled_puzzles(&self, seconds: f64) -> u64 {
        (seconds / 2.0 / self.row_seconds(Column::Solvable.into())) as u64
    }

    /// The census that decides every puzzle again, for a check of sums.
    pub fn of_hands(&self, resources: &Resources) -> Result<Census, PlanError> {
        let (game, columns) = (self.game.clone(), By::Hand.least_columns());
        let request = Request { game, columns, method: None, destination: Destination::Run };
        Census::plan(request, resources.clone())
    }

    /// The seconds that a check of sums gives to counting, and to its sample.
    pub fn seconds_for_sums(census_seconds: f64) -> f64 {
        census_seconds.max(LEAST_SECONDS_FOR_SUMS)
    }

    fn census(
        &self,
        columns: Columns,
        method: Option<Method>,
        resources: &Resources,
    ) -> Result<Census, PlanError> {
        let (game, columns) = (self.game.clone(), columns | Column::LEAST);
        Census::plan(
            Request { game, columns, method, destination: Destination::Run },
            resources.clone(),
        )
    }

    /// The counts of every row, if they fit the memory, and take no longer than this.
    pub fn certificate(&self, resources: Resources, most_seconds: f64) -> Option<Census> {
        let census = self.census(Column::Expressions.into(), None, &resources).ok()?;
        (census.cpu_seconds() <= most_seconds).then_some(census)
    }

    /// A census of these `columns`, by a method that shares no tables with the one that the planner
    /// chooses for those that were `written`, where there is one.
    pub fn second_opinion(
        &self,
        written: Columns,
        columns: Columns,
        resources: Resources,
    ) -> Result<Census, PlanError> {
        let first = self.census(written, None, &resources.with_memory(resources.machine_memory));
        let joined = first.ok().filter(|first| first.method == Method::Search);
        let joined = joined.and_then(|_| self.census(columns, Some(Method::Join), &resources).ok());
        joined.map_or_else(|| self.census(columns, Some(Method::Search), &resources), Ok)
    }
}
