//! The census columns for hands that a user brings.

use std::collections::HashSet;
use std::str::FromStr;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, make_array};
use arrow_buffer::NullBuffer;
use make24_census::{
    Analysis, Column, ColumnRequest, Columns, GivenGame, GivenHands, Hand, OptionError, PlanError,
    Progress, PuzzleSolver, RowTargets, Rows,
};
use make24_core::{
    Cancel, Error, HandIds, MAX_CARDS, Multisets, Outcome, Puzzle, Solvable, Solver, Wanted,
    check_size, hand_text, parallel, whole,
};
use make24_tables::{AnswerReader, Batch, PuzzleRow};
use serde::Serialize;

use super::{Appender, BadRow, NewColumns, Planning, Slot};
use crate::operations::{Job, Result};
use crate::words::counted;

/// The solvers' share of the free memory. The rest is for counting duplicates.
const SOLVER_SHARE: f64 = 0.75;
/// What the allocator and a set that is growing add to each puzzle that is kept.
const BYTES_BESIDE_KEY: usize = 80;
/// The hands whose times stand for the whole table's.
const TIMED_HANDS: usize = 64;
/// The column of the witness's steps.
const STEPS: &str = "steps";
/// The default columns that a hand which is slow to count goes without.
const COUNTED: [Column; 4] =
    [Column::Expressions, Column::Solutions, Column::Complexity, Column::Difficulty];

/// The value of `--columns`.
#[derive(Clone, Copy, Debug, Default)]
pub struct AnnotateColumns {
    /// The columns that a census has too.
    pub of_census: ColumnRequest,
    pub has_steps: bool,
}

impl FromStr for AnnotateColumns {
    type Err = OptionError;

    fn from_str(text: &str) -> std::result::Result<Self, OptionError> {
        ColumnRequest::beside(text, STEPS)
            .map(|(of_census, has_steps)| Self { of_census, has_steps })
    }
}

#[derive(Default, Serialize)]
pub struct Annotated {
    pub solvable: u64,
    pub unsolvable: u64,
    /// Rows that repeat an earlier hand and target.
    pub duplicates: u64,
    /// Whether the memory budget held too few of the puzzles for every repeat to be seen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub duplicates_is_lower_bound: bool,
}

/// Adds census columns.
pub struct Annotator {
    solvers: Solvers,
    /// The columns that are solved for, which with `steps` include the witness.
    columns: Columns,
    written: Columns,
    has_steps: bool,
    uncounted_rows: u64,
    cancel: Cancel,
    /// What to do about a search that outgrows its share.
    advice: &'static str,
    /// The puzzles that have come so far, as many as `bytes_for_seen` has had room for.
    seen: HashSet<Box<str>>,
    bytes_for_seen: usize,
    found: Annotated,
}

/// What solves the hands of one game.
struct Solvers {
    game: GivenGame,
    solver: PuzzleSolver,
    /// The solver of the hands that are slow to count, unless the user has named the columns.
    witness_solver: Option<Solver>,
    /// The ids of hands, if `hand_id` is wanted.
    hand_ids: Option<HandIds>,
}

/// What is left for solving beside the table, and beside the hand_ids that `hand_id` takes.
fn budget<'r>(
    game: &GivenGame,
    columns: Columns,
    table_bytes: usize,
    job: Job<'r>,
) -> GivenHands<'r> {
    let hand_ids_bytes =
        if columns.contains(Column::HandId) { Multisets::bytes(&game.deck, MAX_CARDS) } else { 0 };
    GivenHands::new(game, job.resources, table_bytes + hand_ids_bytes)
}

impl Solvers {
    fn new(
        game: &GivenGame,
        columns: Columns,
        may_skip_counts: bool,
        has_steps: bool,
        budget: &GivenHands<'_>,
    ) -> Self {
        Self {
            game: game.clone(),
            solver: budget.puzzle_solver(columns, SOLVER_SHARE).for_worked_answers(has_steps),
            witness_solver: may_skip_counts
                .then(|| budget.lone_solver(Wanted::WITNESS, SOLVER_SHARE)),
            hand_ids: columns
                .contains(Column::HandId)
                .then(|| HandIds::new(game.deck.clone(), MAX_CARDS, game.rules.order)),
        }
    }
}

impl Annotator {
    fn is_left_uncounted(&self, puzzle: &Puzzle) -> bool {
        self.solvers.witness_solver.is_some()
            && GivenHands::is_slow(&self.solvers.game.rules, Column::needs(self.columns), puzzle)
    }

    fn count_if_duplicate(&mut self, puzzle: &Puzzle) {
        let key = format!("{}={}", hand_text(&puzzle.cards), puzzle.target);
        if self.seen.contains(key.as_str()) {
            self.found.duplicates += 1;
        } else if let Some(left) = self.bytes_for_seen.checked_sub(key.len() + BYTES_BESIDE_KEY) {
            self.bytes_for_seen = left;
            self.seen.insert(key.into());
        } else {
            self.found.duplicates_is_lower_bound = true;
        }
    }

    fn solve(
        &self,
        puzzle: &Puzzle,
        is_counted: bool,
        joined: Option<Outcome>,
    ) -> std::result::Result<(Outcome, Analysis), BadRow> {
        let Puzzle { cards, target } = puzzle;
        let wanted = if is_counted { Column::needs(self.columns) } else { Wanted::WITNESS };
        check_size(&self.solvers.game.rules, wanted, cards.len()).map_err(PlanError::from)?;
        let stopped = |cause| {
            let advice = if matches!(cause, Error::Outgrew(_)) { self.advice } else { "" };
            BadRow::Stopped { cause, advice }
        };
        let solved = match self.solvers.witness_solver.as_ref().filter(|_| !is_counted) {
            Some(solver) => solver.solve(cards, &[*target]).and_then(|mut all| {
                self.solvers.solver.prefer_whole_steps(cards, *target, &mut all[0])?;
                Ok((all.remove(0), Analysis::default()))
            }),
            None => self.solvers.solver.solve(puzzle, joined),
        };
        solved.map_err(stopped)
    }
}

impl Appender for Annotator {
    type Options = AnnotateColumns;
    type Findings = Annotated;

    fn answers(_: &AnnotateColumns) -> Option<AnswerReader> {
        None
    }

    fn plan(
        AnnotateColumns { of_census: request, has_steps }: AnnotateColumns,
        plan: Planning<'_>,
        job: Job<'_>,
    ) -> Result<Self> {
        let Planning { game, first, rows, .. } = &plan;
        let most_cards = first.iter().map(|puzzle| puzzle.cards.len()).max().unwrap_or(0);
        let written = request.for_given_hands(most_cards, job.progress)?;
        let columns = written | Columns::from_iter(has_steps.then_some(Column::Witness));
        let may_skip_counts =
            matches!(request, ColumnRequest::DefaultAnd(named) if !Column::needs(named).counts());
        let wanted = |puzzle: &Puzzle| {
            let all = Column::needs(columns);
            let is_skipped = may_skip_counts && GivenHands::is_slow(&game.rules, all, puzzle);
            if is_skipped { Wanted::WITNESS } else { all }
        };
        let budget = budget(game, columns, plan.table_bytes, job);
        let searches = first.iter().map(|puzzle| budget.ample_search_bytes(wanted(puzzle), puzzle));
        budget.check("annotating", || searches.fold(0.0, f64::max) / SOLVER_SHARE)?;

        let solvers = Solvers::new(game, columns, may_skip_counts, has_steps, &budget);
        let counted = first.iter().map(|puzzle| wanted(puzzle).counts().then_some(puzzle));
        let joined = solvers.solver.joined_seconds(&Vec::from_iter(counted));
        let timed = first.iter().zip(joined).step_by(1 + first.len() / TIMED_HANDS);
        let of_one = |(puzzle, joined): (&Puzzle, Option<f64>)| match joined {
            Some(seconds) => seconds / job.resources.workers() as f64,
            None => budget.seconds(wanted(puzzle), puzzle),
        };
        let seconds = *rows as f64 / timed.len().max(1) as f64 * timed.map(of_one).sum::<f64>();
        job.progress.announce(seconds);
        job.progress.phase("solving rows", seconds);
        Ok(Self {
            solvers,
            columns,
            written,
            has_steps,
            uncounted_rows: 0,
            cancel: job.resources.cancel.clone(),
            advice: match job.resources.workers() {
                1 => "; raise --memory, or ask for fewer --columns",
                _ => "; raise --memory, lower --threads, or ask for fewer --columns",
            },
            seen: HashSet::new(),
            bytes_for_seen: (budget.free_bytes() as f64 * (1.0 - SOLVER_SHARE)) as usize,
            found: Annotated::default(),
        })
    }

    fn switch_to(&mut self, game: &GivenGame, table_bytes: usize, job: Job<'_>) {
        let (budget, may_skip_counts) =
            (budget(game, self.columns, table_bytes, job), self.solvers.witness_solver.is_some());
        self.solvers = Solvers::new(game, self.columns, may_skip_counts, self.has_steps, &budget);
    }

    fn append(&mut self, slots: &mut [Slot<'_>], _: &Batch) -> Result<NewColumns> {
        let is_counted =
            |slot: &Slot<'_>| !slot.as_ref().is_ok_and(|row| self.is_left_uncounted(&row.puzzle));
        let counted: Vec<bool> = parallel::map(&*slots, is_counted);
        let rows = slots.iter().zip(&counted);
        let puzzles = rows
            .map(|(slot, &is_counted)| Some(&slot.as_ref().ok().filter(|_| is_counted)?.puzzle));
        // If a join runs out of memory, each row is tried alone, and has its own error.
        let joined = self
            .solvers
            .solver
            .joined(&Vec::from_iter(puzzles))
            .unwrap_or_else(|_| vec![None; slots.len()]);
        let solve = |((slot, &is_counted), joined): ((&mut Slot<'_>, &bool), _)| {
            self.solve(&slot.as_ref().ok()?.puzzle, is_counted, joined)
                .map_err(|bad| *slot = Err(bad))
                .ok()
        };
        let (outcomes, analyses): (Vec<Outcome>, Vec<Analysis>) =
            parallel::map(slots.iter_mut().zip(&counted).zip(joined), |row| {
                solve(row).unwrap_or_default()
            })
            .into_iter()
            .unzip();
        self.cancel.check()?;

        for ((slot, outcome), is_counted) in slots.iter().zip(&outcomes).zip(&counted) {
            let Ok(PuzzleRow { puzzle, .. }) = slot else { continue };
            self.uncounted_rows += u64::from(!is_counted);
            self.found.solvable += u64::from(outcome.solvable);
            self.found.unsolvable += u64::from(!outcome.solvable);
            self.count_if_duplicate(puzzle);
        }
        let puzzles = || slots.iter().map(|slot| Some(&slot.as_ref().ok()?.puzzle));
        let rows = Rows {
            game: &self.solvers.game,
            hands: puzzles()
                .map(|puzzle| {
                    puzzle
                        .map(|puzzle| Hand::given(&puzzle.cards, self.solvers.hand_ids.as_ref()))
                        .unwrap_or_default()
                })
                .collect(),
            targets: RowTargets::OneEach(puzzles().map(|puzzle| whole(puzzle?.target)).collect()),
            solvable: Solvable::of_outcomes(1, &outcomes),
            outcomes,
            analyses,
        };

        let counted = NullBuffer::from(counted);
        let array = |column: Column| match rows.array(column) {
            array if COUNTED.contains(&column) && counted.null_count() > 0 => {
                only_where(&array, &counted)
            }
            array => array,
        };
        let mut added: NewColumns =
            parallel::map(self.written, |column| (column.name(), array(column)));
        added.extend(self.has_steps.then(|| (STEPS, Arc::new(rows.steps()) as ArrayRef)));
        Ok(added)
    }

    fn conclude(self, progress: &dyn Progress) -> Result<Annotated> {
        if self.uncounted_rows > 0 {
            let empty = COUNTED.into_iter().filter(|&column| self.columns.contains(column));
            let empty: Vec<_> = empty.map(|column| format!("`{}`", column.name())).collect();
            progress.note(&format!(
                "left {} empty in {} too slow to count; columns that --columns names are always computed",
                empty.join(", "),
                counted(self.uncounted_rows, "row")
            ));
        }
        if self.found.duplicates_is_lower_bound {
            progress.note("there are too many different puzzles to count every duplicate; raise --memory for an exact count");
        }
        Ok(self.found)
    }
}

/// `array`, with a null wherever `kept` has one.
fn only_where(array: &dyn Array, kept: &NullBuffer) -> ArrayRef {
    let data = array.to_data().into_builder().nulls(NullBuffer::union(array.nulls(), Some(kept)));
    make_array(data.build().expect("there is a flag for each row"))
}
