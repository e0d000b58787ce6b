//! The census columns for hands that a user brings.

use arrow_array::ArrayRef;
use make24_census::{
    Answers, Column, ColumnRequest, Columns, Game, Hand, HandSolver, PlanError, Questions, Rows,
    Targets,
};
use make24_core::{Cancel, Error, Hands, MAX_CARDS, Outcome, check_size, hand_text};
use make24_tables::DistinctLines;
use rayon::prelude::*;
use serde::Serialize;

use super::{Appender, BadRow, Planning, Slot};
use crate::operations::{Job, Result};

/// Of the free memory. The rest is for counting duplicates.
const SOLVER_SHARE: f64 = 0.75;
/// The hands whose times stand for the whole table's.
const TIMED_HANDS: usize = 64;

/// What `annotate` found.
#[derive(Default, Serialize)]
#[allow(missing_docs)]
pub struct Annotated {
    pub solvable: u64,
    pub unsolvable: u64,
    /// Rows that repeat an earlier hand and target.
    pub duplicates: u64,
}

/// Adds census columns.
pub struct Annotator {
    game: Game,
    columns: Columns,
    solver: HandSolver,
    questions: Option<Questions>,
    cancel: Cancel,
    /// What to do about a search that outgrows its share.
    advice: &'static str,
    /// Where `hand_id` is wanted.
    hands: Option<Hands>,
    seen: DistinctLines,
    found: Annotated,
}

impl Annotator {
    fn solve(&self, cards: &[u64], target: i64) -> std::result::Result<(Outcome, Answers), BadRow> {
        check_size(&self.game.rules, Column::needs(self.columns), cards.len())
            .map_err(PlanError::from)?;
        let stopped = |cause| {
            let advice = if matches!(cause, Error::Outgrew(_)) { self.advice } else { "" };
            BadRow::Stopped { cause, advice }
        };
        let outcome = self.solver.solve(cards, &[target]).map_err(stopped)?.remove(0);
        let answers = match &self.questions {
            Some(questions) => {
                questions.answer(cards, &[target], &[outcome.solvable]).map_err(stopped)?.remove(0)
            }
            None => Answers::default(),
        };
        Ok((outcome, answers))
    }

    fn hand(&self, cards: &[u64]) -> Hand {
        let numbered =
            self.hands.as_ref().filter(|hands| i64::try_from(hands.count(cards.len())).is_ok());
        Hand { id: numbered.and_then(|hands| hands.rank(cards)), cards: cards.to_vec() }
    }
}

impl Appender for Annotator {
    const ANSWERS: bool = false;
    type Options = ColumnRequest;
    type Findings = Annotated;

    fn plan(request: ColumnRequest, plan: Planning<'_>, job: Job<'_>) -> Result<Self> {
        let Planning { game, first, rows, .. } = &plan;
        let most_cards = first.iter().map(|(cards, _)| cards.len()).max().unwrap_or(0);
        let columns = request.for_given_hands(most_cards, job.progress)?;
        let wanted = Column::needs(columns);
        let has_ids = columns.contains(Column::HandId);
        let budget =
            plan.budget(if has_ids { Hands::bytes(&game.deck, MAX_CARDS) } else { 0 }, job);
        let searches =
            first.iter().map(|(cards, target)| budget.ample_search_bytes(wanted, cards, *target));
        budget.check("annotating", || searches.fold(0.0, f64::max) / SOLVER_SHARE)?;

        let timed: Vec<_> = first.iter().step_by(1 + first.len() / TIMED_HANDS).collect();
        let seconds: f64 =
            timed.iter().map(|(cards, target)| budget.seconds(wanted, cards, *target)).sum();
        let seconds = seconds * *rows as f64 / timed.len().max(1) as f64;
        job.progress.announce(seconds);
        job.progress.phase("solving rows", seconds);
        let (solver, questions) = budget.solvers(columns, SOLVER_SHARE);
        Ok(Self {
            game: (*game).clone(),
            columns,
            solver,
            questions,
            cancel: job.resources.cancel.clone(),
            advice: match job.resources.workers() {
                1 => "; raise --memory, or ask for fewer --columns",
                _ => "; raise --memory, lower --threads, or ask for fewer --columns",
            },
            hands: has_ids.then(|| Hands::new(game.deck.clone(), MAX_CARDS)),
            seen: DistinctLines::new((budget.free_bytes() as f64 * (1.0 - SOLVER_SHARE)) as usize),
            found: Annotated::default(),
        })
    }

    fn append(&mut self, slots: &mut [Slot<'_>]) -> Result<Vec<(&'static str, ArrayRef)>> {
        let solve = |slot: &mut Slot<'_>| {
            let puzzle = slot.as_ref().ok()?;
            self.solve(&puzzle.cards, puzzle.target).map_err(|bad| *slot = Err(bad)).ok()
        };
        let (outcomes, answers): (Vec<Outcome>, Vec<Answers>) =
            slots.par_iter_mut().map(|slot| solve(slot).unwrap_or_default()).unzip();
        self.cancel.check()?;

        for (slot, outcome) in slots.iter().zip(&outcomes) {
            let Ok(puzzle) = slot else { continue };
            self.found.solvable += u64::from(outcome.solvable);
            self.found.unsolvable += u64::from(!outcome.solvable);
            self.seen.insert(format!("{}={}", hand_text(&puzzle.cards), puzzle.target))?;
        }
        let puzzles = || slots.iter().map(|slot| slot.as_ref().ok());
        let rows = Rows {
            deck: &self.game.deck,
            hands: puzzles()
                .map(|puzzle| puzzle.map(|puzzle| self.hand(&puzzle.cards)).unwrap_or_default())
                .collect(),
            targets: Targets::OneEach(
                puzzles().map(|puzzle| puzzle.map_or(0, |puzzle| puzzle.target)).collect(),
            ),
            solvable: outcomes.iter().map(|outcome| outcome.solvable).collect(),
            outcomes,
            answers,
        };
        let columns = Vec::from_iter(self.columns).into_par_iter();
        Ok(columns.map(|column| (column.name(), rows.array(column))).collect())
    }

    fn conclude(self) -> Result<Annotated> {
        let duplicates = self.found.solvable + self.found.unsolvable - self.seen.count()?;
        Ok(Annotated { duplicates, ..self.found })
    }
}
