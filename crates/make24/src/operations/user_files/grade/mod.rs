//! The verdict columns for a table of answers.

mod columns;
mod hint;
mod tally;

use arrow_array::ArrayRef;
use make24_census::Progress;
use make24_core::{Cancel, Wanted};
use make24_tables::Answers;
use rayon::prelude::*;

pub use self::columns::{GradeColumns, UnknownColumn};
use self::hint::Hint;
use self::tally::Tally;
pub use self::tally::{Graded, Score};
use super::{Appender, BadRow, Planning, Slot};
use crate::operations::grader::{Extract, Grader, Traced};
use crate::operations::{Job, Result};
use crate::words::counted;

/// How the user wants a table graded.
#[derive(Default)]
pub struct Grading {
    /// How an answer is found in its cell.
    pub extract: Extract,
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
    hint: Hint,
    /// The answers whose only fault is unary minus.
    needing_neg: usize,
    cancel: Cancel,
}

impl Appender for Marker {
    type Options = Grading;
    type Findings = Graded;

    fn answers(grading: &Grading) -> Answers {
        if grading.each_answer { Answers::Each } else { Answers::One }
    }

    fn plan(grading: Grading, plan: Planning<'_>, job: Job<'_>) -> Result<Self> {
        let budget = plan.budget(0, job);
        budget.check("grading", || 0.0)?;
        job.progress.phase("grading rows", 0.0);
        let solver = budget.solver(Wanted::WITNESS);
        Ok(Self {
            hint: Hint::new(plan.game, &grading),
            grader: Grader::new(plan.game, grading.extract, || solver),
            needing_neg: 0,
            columns: grading.columns,
            each_answer: grading.each_answer,
            tally: Tally::new(plan.group_names, grading.each_answer),
            cancel: job.resources.cancel.clone(),
        })
    }

    fn append(&mut self, slots: &mut [Slot<'_>]) -> Result<Vec<(&'static str, ArrayRef)>> {
        let grade = |slot: &mut Slot<'_>| {
            let puzzle = slot.as_ref().ok()?;
            let each = puzzle.answers.iter();
            let each = each.map(|answer| {
                self.grader.grade(&puzzle.cards, puzzle.target, answer, self.columns.detail)
            });
            each.collect::<std::result::Result<_, _>>()
                .map_err(|undecided| *slot = Err(BadRow::from(undecided)))
                .ok()
        };
        let rows: Vec<Option<Vec<Traced>>> = slots.par_iter_mut().map(grade).collect();
        self.cancel.check()?;
        for (slot, verdicts) in slots.iter().zip(&rows) {
            if let (Ok(puzzle), Some(verdicts)) = (slot, verdicts) {
                self.tally.add(&puzzle.group, verdicts);
                self.hint.see(puzzle, verdicts);
                self.needing_neg += verdicts.iter().filter(|traced| traced.needs_neg).count();
            }
        }
        Ok(self.columns.arrays(&rows, self.each_answer))
    }

    fn conclude(self, progress: &dyn Progress) -> Result<Graded> {
        let graded = self.tally.conclude(progress);
        self.hint.words(&graded.all).iter().for_each(|hint| progress.note(hint));
        if self.needing_neg > 0 {
            let answers = counted(self.needing_neg, "answer");
            progress
                .note(&format!("unary minus is the only fault of {answers}; --ops +neg allows it"));
        }
        Ok(graded)
    }
}
