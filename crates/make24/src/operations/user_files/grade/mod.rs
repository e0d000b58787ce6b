//! The verdict columns for a table of answers.

mod against;
mod bands;
mod columns;
mod computed;
mod hint;
mod score;
mod tally;

use make24_census::{GivenGame, GivenHands, Progress, Resources};
use make24_core::{Cancel, Puzzle, parallel};
use make24_tables::{AnswerReader, Batch, PuzzleRow, RowError};

pub use self::against::Agreement;
pub use self::columns::GradeColumns;
use self::computed::ComputedGroups;
pub use self::computed::computable;
use self::hint::Hint;
pub use self::score::Score;
pub use self::tally::Graded;
use self::tally::Tally;
use super::{Appender, BadRow, NewColumns, Planning, Slot};
use crate::operations::grader::{Finding, Grader, Traced, allowance};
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

pub struct Marker {
    grader: Grader,
    columns: GradeColumns,
    each_answer: bool,
    tally: Tally,
    against: Option<Agreement>,
    computed: Option<ComputedGroups>,
    hint: Hint,
    /// The answers whose only fault is unary minus.
    needing_neg: usize,
    cancel: Cancel,
}

/// The grader and the solver of computed groups each have half of the memory.
fn half_of(resources: &Resources) -> Resources {
    resources.with_memory(resources.memory / 2)
}

/// The verdict on each answer of a row, unless that answer could not be judged.
type Verdicts = Vec<Option<Traced>>;

impl Marker {
    /// The verdicts of a row, and the fault of its first answer that has none.
    fn verdicts(&self, row: &PuzzleRow<'_>) -> (Verdicts, Option<BadRow>) {
        let (Puzzle { cards, target }, tracing) = (&row.puzzle, self.columns.tracing());
        // Most rows have one answer, and `collect` would make room for four.
        let (mut verdicts, mut first_fault) = (Vec::with_capacity(row.answers.len()), None);
        for (number, answer) in (1..).zip(&row.answers) {
            let reply = self.grader.finding.reply(answer);
            let graded = match &answer.fault {
                Some(fault) => Err(BadRow::from(RowError::from(fault.clone()))),
                None => self
                    .grader
                    .grade(cards, *target, reply, tracing, allowance(&self.cancel))
                    .map_err(BadRow::from),
            };
            verdicts.push(graded.map_err(|fault| first_fault.get_or_insert((number, fault))).ok());
        }
        let has_others = verdicts.iter().any(Option::is_some);
        let fault = first_fault.map(|(number, cause)| match has_others {
            true => BadRow::OneAnswer { number, cause: cause.into() },
            false => cause,
        });
        (verdicts, fault)
    }
}

impl Appender for Marker {
    type Options = Grading;
    type Findings = Graded;

    fn answers(grading: &Grading) -> Option<AnswerReader> {
        Some(grading.finding.reader(grading.each_answer))
    }

    fn plan(grading: Grading, plan: Planning<'_>, job: Job<'_>) -> Result<Self> {
        let half = &half_of(job.resources);
        let computed = ComputedGroups::plan(
            Planning { first: plan.first.clone(), ..plan },
            Job { resources: half, ..job },
        )?;
        let resources = if computed.is_some() { half } else { job.resources };
        let budget = GivenHands::new(plan.game, resources, plan.table_bytes);
        budget.check("grading", || 0.0)?;
        job.progress.phase("grading rows", 0.0);
        Ok(Self {
            computed,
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
        let half = &half_of(job.resources);
        let job = if self.computed.is_some() { Job { resources: half, ..job } } else { job };
        self.computed.iter_mut().for_each(|computed| computed.switch_to(game, table_bytes, job));
        let budget = GivenHands::new(game, job.resources, table_bytes);
        self.grader = Grader::new(game, self.grader.finding.clone(), &budget);
        self.hint.switch_to(game);
    }

    fn append(&mut self, slots: &mut [Slot<'_>], batch: &Batch) -> Result<NewColumns> {
        self.against.iter().try_for_each(|against| against.check(slots.iter().flatten()))?;
        self.computed.iter_mut().try_for_each(|computed| computed.add(slots, batch))?;
        let graded =
            parallel::map(slots.iter(), |slot| slot.as_ref().ok().map(|row| self.verdicts(row)));
        self.cancel.check()?;
        let (mut rows, mut agrees) = (Vec::with_capacity(slots.len()), Vec::new());
        for (slot, graded) in slots.iter_mut().zip(graded) {
            let (verdicts, fault) = graded.unzip();
            let fault = fault.flatten();
            let verdicts =
                verdicts.filter(|all| fault.is_none() || all.iter().any(Option::is_some));
            if let (Ok(puzzle), Some(verdicts)) = (&*slot, &verdicts) {
                self.tally.add(&puzzle.group, verdicts);
                agrees.extend(
                    self.against
                        .iter_mut()
                        .flat_map(|against| against.add(puzzle, verdicts, batch)),
                );
                self.hint.see(puzzle, verdicts);
                self.needing_neg +=
                    verdicts.iter().flatten().filter(|traced| traced.needs_neg).count();
            }
            if let Some(fault) = fault {
                *slot = Err(fault);
            }
            rows.push(verdicts);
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
