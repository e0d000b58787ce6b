//! The verdict columns for a table of answers.

mod against;
mod bands;
mod columns;
mod hint;
mod score;
mod tally;

use make24_census::{GivenGame, GivenHands, Progress};
use make24_core::{Cancel, Puzzle, parallel};
use make24_tables::{AnswerReader, Batch, PuzzleRow};

pub use self::against::Agreement;
pub use self::columns::GradeColumns;
use self::hint::Hint;
pub use self::score::Score;
pub use self::tally::Graded;
use self::tally::Tally;
use super::{Appender, BadRow, NewColumns, Planning, Slot};
use crate::operations::grader::{Finding, Grader, Traced, Undecided};
use crate::operations::{Job, Result};
use crate::words::counted;

/// How the user wants a table graded.
#[derive(Default)]
pub struct Grading {
    /// How an answer is found in its cell.
    pub finding: Finding,
    /// The columns beyond the usual three.
    pub columns: GradeColumns,
    /// A row has a list of answers, each of which gets a verdict.
    pub each_answer: bool,
}

/// Adds verdicts.
pub struct Marker {
    grader: Grader,
    columns: GradeColumns,
    each_answer: bool,
    tally: Tally,
    against: Option<Agreement>,
    hint: Hint,
    /// The answers whose only fault is unary minus.
    needing_neg: usize,
    cancel: Cancel,
}

impl Marker {
    fn verdicts(&self, row: &PuzzleRow<'_>) -> std::result::Result<Vec<Traced>, Undecided> {
        let (Puzzle { cards, target }, tracing) = (&row.puzzle, self.columns.tracing());
        // Most rows have one answer, and `collect` would make room for four.
        let mut verdicts = Vec::with_capacity(row.answers.len());
        for answer in &row.answers {
            verdicts.push(self.grader.grade(
                cards,
                *target,
                self.grader.finding.reply(answer),
                tracing,
            )?);
        }
        Ok(verdicts)
    }
}

impl Appender for Marker {
    type Options = Grading;
    type Findings = Graded;

    fn answers(grading: &Grading) -> Option<AnswerReader> {
        Some(grading.finding.reader(grading.each_answer))
    }

    fn plan(grading: Grading, plan: Planning<'_>, job: Job<'_>) -> Result<Self> {
        let budget = GivenHands::new(plan.game, job.resources, plan.table_bytes);
        budget.check("grading", || 0.0)?;
        job.progress.phase("grading rows", 0.0);
        Ok(Self {
            hint: Hint::new(plan.game, &grading),
            grader: Grader::new(plan.game, grading.finding, &budget),
            needing_neg: 0,
            columns: grading.columns,
            each_answer: grading.each_answer,
            tally: Tally::new(plan.layout.group_names(), grading.each_answer),
            against: plan.layout.label_name().map(Agreement::new),
            cancel: job.resources.cancel.clone(),
        })
    }

    fn switch_to(&mut self, game: &GivenGame, table_bytes: usize, job: Job<'_>) {
        let budget = GivenHands::new(game, job.resources, table_bytes);
        self.grader = Grader::new(game, self.grader.finding.clone(), &budget);
        self.hint.switch_to(game);
    }

    fn append(&mut self, slots: &mut [Slot<'_>], batch: &Batch) -> Result<NewColumns> {
        self.against.iter().try_for_each(|against| against.check(slots.iter().flatten()))?;
        let grade = |slot: &mut Slot<'_>| {
            let verdicts = self.verdicts(slot.as_ref().ok()?);
            verdicts.map_err(|undecided| *slot = Err(BadRow::from(undecided))).ok()
        };
        let rows: Vec<Option<Vec<Traced>>> = parallel::map(slots.iter_mut(), grade);
        self.cancel.check()?;
        let mut agrees = Vec::new();
        for (slot, verdicts) in slots.iter().zip(&rows) {
            if let (Ok(puzzle), Some(verdicts)) = (slot, verdicts) {
                self.tally.add(&puzzle.group, verdicts);
                agrees.extend(
                    self.against
                        .iter_mut()
                        .flat_map(|against| against.add(puzzle, verdicts, batch)),
                );
                self.hint.see(puzzle, verdicts);
                self.needing_neg += verdicts.iter().filter(|traced| traced.needs_neg).count();
            }
        }
        Ok(self.columns.arrays(&rows, self.against.is_some().then_some(agrees), self.each_answer))
    }

    fn conclude(self, progress: &dyn Progress) -> Result<Graded> {
        let graded = self.tally.conclude(self.against, progress);
        self.hint.words(&graded.all).iter().for_each(|hint| progress.note(hint));
        if self.needing_neg > 0 {
            let answers = counted(self.needing_neg, "answer");
            progress
                .note(&format!("unary minus is the only fault of {answers}; --ops +neg allows it"));
        }
        Ok(graded)
    }
}
