//! Solves the drawn puzzles for their columns, a batch at a time.

use std::sync::Arc;

use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, Int64Array, ListArray, RecordBatch, StringArray};
use make24_core::{Error, Order, Outcome, Solvable, parallel};

use crate::layout::Texts;
use crate::options::{NUMS_PLACE, STEPS_PLACE, TARGET_PLACE, WITNESS_PLACE};
use crate::random::Random;
use crate::{Drawn, Sample};
use make24_census::{Analysis, Column, Game, Hand, Progress, PuzzleSolver, RowTargets, Rows};

pub(crate) const BATCH_ROWS: usize = 8_192;
/// What stands in a worked answer for the steps and the witness of an unsolvable puzzle.
const NO_SOLUTION: &str = "no solution";
/// The column of a worksheet that has the way to the nearest whole value, such as `5*5=25`.
pub const NEAREST: &str = "nearest";
/// The census columns that come before `nums`.
const FIRST: [Column; 4] = [Column::Hand, Column::Target, Column::Solvable, Column::Witness];

impl Drawn {
    /// The cards in an order that gives nothing away, or in their own if that is fixed.
    fn nums(&self, order: Order) -> Vec<i64> {
        let mut nums: Vec<_> = self.puzzle.cards.iter().map(|card| card.cast_signed()).collect();
        if !order.is_fixed() {
            Random::new(self.lot).shuffle(&mut nums);
        }
        nums
    }

    /// `template` with its cards and its target.
    fn filled(&self, template: &str, order: Order) -> String {
        let nums: Vec<_> = self.nums(order).iter().map(i64::to_string).collect();
        template
            .replace(NUMS_PLACE, &nums.join(", "))
            .replace(TARGET_PLACE, &self.puzzle.target.to_string())
    }
}

impl Sample<'_> {
    /// Gives `write` the rows in order, in at least one batch.
    pub fn each_batch<E: From<Error> + Send>(
        &self,
        progress: &dyn Progress,
        mut write: impl FnMut(RecordBatch) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let solver = self.row_solver();
        progress.phase("solving puzzles", self.solving_seconds);
        let mut ready = None;
        for (done, puzzles) in self.puzzles.chunks(BATCH_ROWS).enumerate() {
            progress.advance((done * BATCH_ROWS) as f64 / self.puzzles.len() as f64);
            let (written, next) = parallel::join(
                || ready.map_or(Ok(()), &mut write),
                || self.batch(puzzles, done * BATCH_ROWS, &solver),
            );
            written?;
            ready = Some(next?);
        }
        ready.map_or(Ok(()), write)
    }

    pub(crate) fn row_solver(&self) -> PuzzleSolver {
        self.budget.puzzle_solver(self.request.solved_columns(), 1.0).for_worked_answers(true)
    }

    pub(crate) fn batch(
        &self,
        puzzles: &[Drawn],
        first_row: usize,
        solver: &PuzzleSolver,
    ) -> Result<RecordBatch, Error> {
        let solve = |Drawn { puzzle, solvable, .. }: &Drawn| {
            let (outcome, analysis) = match self.outcomes.get(puzzle) {
                Some(outcome) => (outcome.clone(), Analysis::default()),
                None => solver.solve(puzzle, None)?,
            };
            assert!(
                outcome.solvable == *solvable,
                "two searches disagree about {:?}",
                puzzle.cards
            );
            Ok((outcome, analysis))
        };
        let (outcomes, analyses): (Vec<Outcome>, Vec<Analysis>) =
            parallel::try_map(puzzles, solve)?.into_iter().unzip();
        let way_to_nearest = |(drawn, analysis): (&Drawn, &Analysis)| {
            let Some(nearest) = analysis.nearest_whole.filter(|_| !drawn.solvable) else {
                return Ok(None);
            };
            let witness = solver.outcomes(&drawn.puzzle.cards, &[nearest])?.remove(0).witness;
            Ok(witness.map(|witness| format!("{witness}={nearest}")))
        };
        let nearest = self.request.shows_nearest().then(|| {
            parallel::try_map::<_, _, Error>(puzzles.iter().zip(&analyses), way_to_nearest)
        });
        let nearest = nearest
            .transpose()?
            .map(|ways| (NEAREST, Arc::new(StringArray::from(ways)) as ArrayRef));
        let rows = Rows {
            game: self.request.largest_game(),
            hands: puzzles
                .iter()
                .map(|drawn| Hand::given(&drawn.puzzle.cards, self.hand_ids))
                .collect(),
            targets: RowTargets::OneEach(puzzles.iter().map(|drawn| drawn.puzzle.target).collect()),
            solvable: Solvable::of_flags(1, puzzles.iter().map(|drawn| drawn.solvable)),
            outcomes,
            analyses,
        };
        let of_census = |column: Column| match column {
            Column::Game => (column.name(), self.game_labels(puzzles)),
            _ => (column.name(), rows.array(column)),
        };
        let nums = puzzles
            .iter()
            .map(|drawn| Some(drawn.nums(rows.game.rules.order).into_iter().map(Some)));
        let nums: ArrayRef = Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(nums));
        let later = self.request.columns().iter().filter(|column| !FIRST.contains(column));
        let columns = (FIRST.map(of_census).into_iter().chain([("nums", nums.clone())]))
            .chain(later.map(of_census))
            .chain(self.own_columns(puzzles, &rows))
            .chain(nearest)
            .chain(self.texts(puzzles, &rows, nums, first_row));
        let nullable = columns.map(|(name, array)| (name, array, true));
        Ok(RecordBatch::try_from_iter_with_nullable(nullable)
            .expect("each has a cell for each row"))
    }

    /// Each row is of the game of its own hand size.
    fn game_labels(&self, puzzles: &[Drawn]) -> ArrayRef {
        let games = &self.request.games;
        let labels: Vec<_> = games
            .iter()
            .map(if self.request.options.layout.is_some() {
                Game::label_of_rules
            } else {
                Game::label
            })
            .collect();
        let label = |drawn: &Drawn| {
            &labels[games.partition_point(|game| game.cards < drawn.puzzle.cards.len())]
        };
        Arc::new(StringArray::from_iter_values(puzzles.iter().map(label)))
    }

    /// `steps`, `level` and `split`, as far as they were asked for.
    fn own_columns(&self, puzzles: &[Drawn], rows: &Rows<'_>) -> Vec<(&'static str, ArrayRef)> {
        let options = &self.request.options;
        let mut columns: Vec<(_, ArrayRef)> = Vec::new();
        if options.has_steps {
            columns.push(("steps", Arc::new(rows.steps())));
        }
        if options.levels.is_some() {
            let levels =
                puzzles.iter().map(|drawn| drawn.solvable.then_some(i64::from(drawn.level)));
            columns.push(("level", Arc::new(levels.collect::<Int64Array>())));
        }
        if !options.sides.is_empty() {
            let names = puzzles.iter().map(|drawn| &options.sides[drawn.side].name);
            columns.push(("split", Arc::new(StringArray::from_iter_values(names))));
        }
        columns
    }

    /// `prompt` and `completion`, as far as they were asked for, as text or in a trainer's layout.
    fn texts(
        &self,
        puzzles: &[Drawn],
        rows: &Rows<'_>,
        nums: ArrayRef,
        first_row: usize,
    ) -> Vec<(&'static str, ArrayRef)> {
        let (options, rules) = (&self.request.options, &rows.game.rules);
        let prompts = self.request.prompt().map(|template| {
            StringArray::from_iter_values(
                puzzles.iter().map(|drawn| drawn.filled(&template, rules.order)),
            )
        });
        let completions = self.request.completion().map(|template| {
            let worked = |(drawn, outcome): (&Drawn, &Outcome)| {
                let [steps, witness] = match &outcome.witness {
                    Some(witness) => [witness.chain(rules), witness.to_string()],
                    None => [NO_SOLUTION; 2].map(String::from),
                };
                drawn
                    .filled(&template, rules.order)
                    .replace(STEPS_PLACE, &steps)
                    .replace(WITNESS_PLACE, &witness)
            };
            StringArray::from(parallel::map(puzzles.iter().zip(&rows.outcomes), worked))
        });
        match (options.layout, prompts) {
            (Some(layout), Some(prompts)) => {
                let (targets, games) = (rows.array(Column::Target), self.game_labels(puzzles));
                layout.columns(Texts { prompts, completions, nums, targets, games, first_row })
            }
            (_, prompts) => {
                let named = [("prompt", prompts), ("completion", completions)].into_iter();
                named
                    .filter_map(|(name, texts)| Some((name, Arc::new(texts?) as ArrayRef)))
                    .collect()
            }
        }
    }
}
