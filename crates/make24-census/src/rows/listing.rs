//! `census --list`: one row for each distinct solution.
//!
//! A census counts each puzzle's solutions first. So it is known how many rows are to come, and
//! puzzles can be listed a few at a time, in chunks of a bounded size. The count and the list are
//! then by different methods in most games, and must agree.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use make24_core::{Error, Outcome, SearchJob, Solvable, Solver, Timings, Wanted, parallel};

use crate::given::DEPTH;
use crate::plan::MAX_ROWS;
use crate::{
    Analysis, Census, Column, Columns, Game, GivenHands, Hand, PlanError, Progress, Request,
    Resources, RowTargets, Rows, Shortage, Silent, Source, Summary,
};

/// The counts have one half of the budget, and the lists the other.
const HALVES: usize = 2;
/// A chunk ends at this many rows, once it has a puzzle for each thread.
const CHUNK_ROWS: usize = 32_768;
const BATCH_ROWS: usize = 4_096;
/// A chunk's texts, a batch, and a file's writer.
const WORKING_BYTES: usize = 16_000_000;

/// A solvable row of the census.
#[derive(Clone)]
struct Counted {
    hand: Hand,
    target: i64,
    outcome: Outcome,
    analysis: Analysis,
}

struct Listed<'c> {
    puzzle: &'c Counted,
    solution: String,
    cost: f64,
    rank: i64,
}

/// A list that has been planned.
pub struct SolutionList {
    /// The census that counts its solutions.
    pub census: Census,
    /// The census's columns that each row repeats.
    columns: Columns,
    resources: Resources,
    solver: Solver,
}

fn counted(rows: &Rows<'_>, targets: &[i64]) -> Vec<Counted> {
    let solvable = rows.outcomes.iter().enumerate().filter(|(_, outcome)| outcome.solvable);
    let puzzle = |(row, outcome): (usize, &Outcome)| Counted {
        hand: rows.hands[row / targets.len()].clone(),
        target: targets[row % targets.len()],
        outcome: outcome.clone(),
        analysis: rows.analyses.get(row).cloned().unwrap_or_default(),
    };
    solvable.map(puzzle).collect()
}

/// Advises a budget that has room for the largest list of one hand, and for the counts.
fn shortage(game: &Game, resources: &Resources, of_counts: &Shortage) -> Shortage {
    let (cards, targets) = (&game.deck.most_varied(game.cards), &game.targets[..1]);
    let search = SearchJob::new(game.rules, Wanted::ALL, cards, targets).ample_bytes(DEPTH, true);
    let for_lists = GivenHands::new(game, resources, WORKING_BYTES).need(resources.threads, search);
    let half = for_lists.max(of_counts.enough().unwrap_or(0) as f64);
    Shortage::bounded("this list", resources, HALVES as f64 * half)
}

impl SolutionList {
    /// Plans it. Each row is to have the columns of `request` too, but `solvable`.
    pub fn plan(request: Request, resources: &Resources) -> Result<Self, PlanError> {
        let (game, columns) = (request.game.clone(), request.columns - Column::Solvable);
        let half = resources.with_memory(resources.memory / HALVES);
        let advise = |of_half: Shortage| PlanError::from(shortage(&game, resources, &of_half));
        let counting = Request { columns: request.columns | Column::Solutions, ..request };
        let census = Census::plan(counting, half.clone()).map_err(|error| match error {
            PlanError::Memory(of_half) => advise(of_half),
            other => other,
        })?;
        let budget = GivenHands::new(&game, &half, WORKING_BYTES);
        budget.check("this list", || 0.0).map_err(advise)?;
        let has_small_tables = !game.rules.ops.has_extra();
        let solver = if has_small_tables {
            budget.deck_solver(Wanted::ALL)
        } else {
            budget.solver(Wanted::ALL)
        };
        Ok(Self { census, columns, resources: resources.clone(), solver })
    }

    /// What to advise once a search has outgrown its share.
    pub fn shortage(&self) -> Shortage {
        shortage(&self.census.game, &self.resources, &self.census.shortage())
    }

    pub fn column_names(&self) -> Vec<String> {
        self.batch(&[]).schema_ref().fields().iter().map(|field| field.name().clone()).collect()
    }

    /// Gives `write` the rows in order, in at least one batch, and returns the census's totals. It
    /// belongs inside the census's [`Resources::install`]. `check_rows` sees first how many there are.
    pub fn stream<E: From<Error> + From<PlanError> + Send>(
        &self,
        progress: &dyn Progress,
        check_rows: impl FnOnce(u64) -> Result<(), E>,
        mut write: impl FnMut(RecordBatch) -> Result<(), E> + Send,
    ) -> Result<Summary, E> {
        let (census, hands) = (&self.census, &self.census.all_hands());
        progress.announce(census.times.total());
        let source = Source::ready(census, progress)?;
        let summary = source.stream(hands, progress, |_| (), |_| Ok::<_, E>(()), |_, ()| Ok(()))?;
        let rows = u64::try_from(summary.solutions).ok().filter(|&rows| rows <= MAX_ROWS);
        let rows = rows.ok_or(PlanError::TooManySolutions(summary.solutions))?;
        check_rows(rows)?;

        let threads = rayon::current_num_threads();
        let seconds = rows as f64 * census.game.cards as f64 * Timings::get().rows.listed_card
            / 1e9
            / threads as f64;
        progress.announce(seconds);
        progress.phase("listing solutions", seconds);
        write(self.batch(&[]))?;
        let mut written = 0;
        let mut write_chunk = |chunk: Vec<Counted>| {
            let lists = parallel::try_map(&chunk, |puzzle| self.list(puzzle))?;
            let listed = Vec::from_iter(lists.into_iter().flatten());
            written += listed.len();
            progress.advance(written as f64 / rows as f64);
            listed.chunks(BATCH_ROWS).try_for_each(|listed| write(self.batch(listed)))
        };
        let write_group = |_, slices: Vec<Vec<Counted>>| {
            let (mut chunk, mut chunk_rows) = (Vec::new(), 0);
            for puzzle in slices.into_iter().flatten() {
                chunk_rows += puzzle.outcome.solutions as usize;
                chunk.push(puzzle);
                if chunk_rows >= CHUNK_ROWS && chunk.len() >= threads {
                    write_chunk(std::mem::take(&mut chunk))?;
                    chunk_rows = 0;
                }
            }
            write_chunk(chunk)
        };
        source.stream(hands, &Silent, |rows| counted(rows, &census.game.targets), Ok, write_group)
    }

    fn list<'c>(&self, puzzle: &'c Counted) -> Result<Vec<Listed<'c>>, Error> {
        let Counted { hand, target, outcome, .. } = puzzle;
        let solutions = self.solver.list(&hand.cards, *target, usize::MAX)?;
        assert!(
            solutions.len() as i64 == outcome.solutions,
            "two methods disagree about {:?}",
            hand.cards
        );
        let rules = &self.census.game.rules;
        let ranked = solutions.into_iter().zip(1..);
        Ok(ranked
            .map(|(solution, rank)| Listed {
                puzzle,
                solution: solution.to_string(),
                cost: solution.cost(rules),
                rank,
            })
            .collect())
    }

    fn batch(&self, listed: &[Listed<'_>]) -> RecordBatch {
        let puzzles = || listed.iter().map(|listed| listed.puzzle);
        let rows = Rows {
            game: &self.census.game,
            hands: puzzles().map(|puzzle| puzzle.hand.clone()).collect(),
            targets: RowTargets::OneEach(puzzles().map(|puzzle| puzzle.target).collect()),
            solvable: Solvable::of_flags(1, listed.iter().map(|_| true)),
            outcomes: puzzles().map(|puzzle| puzzle.outcome.clone()).collect(),
            analyses: puzzles().map(|puzzle| puzzle.analysis.clone()).collect(),
        };
        let own: [(_, ArrayRef); 3] = [
            (
                "solution",
                Arc::new(StringArray::from_iter_values(listed.iter().map(|row| &row.solution))),
            ),
            ("cost", Arc::new(Float64Array::from_iter_values(listed.iter().map(|row| row.cost)))),
            ("rank", Arc::new(Int64Array::from_iter_values(listed.iter().map(|row| row.rank)))),
        ];
        let of_census =
            |column: Column| (column.name(), rows.array(column), column.field().is_nullable());
        let columns = ((self.columns & Column::LEAST).iter().map(of_census))
            .chain(own.map(|(name, array)| (name, array, false)))
            .chain((self.columns - Column::LEAST).iter().map(of_census));
        RecordBatch::try_from_iter_with_nullable(columns).expect("each has a cell for each row")
    }
}
