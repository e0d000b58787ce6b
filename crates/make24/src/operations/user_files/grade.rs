//! The verdict columns for a table of answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, StringArray};
use rayon::prelude::*;
use serde::Serialize;

use super::{Appender, Planning, Slot};
use crate::operations::checker::{Grader, Verdict};
use crate::operations::{Job, Result};

/// What `grade` found.
#[derive(Default, Serialize)]
pub struct Graded {
    /// Valid answers.
    pub valid: u64,
    /// Answers by reason, `ok` included.
    pub reasons: BTreeMap<&'static str, u64>,
}

/// Adds verdicts.
pub struct Marker {
    grader: Grader,
    found: Graded,
}

impl Appender for Marker {
    const ANSWERS: bool = true;
    type Options = ();
    type Findings = Graded;

    fn plan((): (), plan: Planning<'_>, job: Job<'_>) -> Result<Self> {
        plan.budget(0, job).check("grading", || 0.0)?;
        job.progress.phase("grading rows", 0.0);
        Ok(Self { grader: Grader::new(plan.game), found: Graded::default() })
    }

    fn append(&mut self, slots: &mut [Slot<'_>]) -> Result<Vec<(&'static str, ArrayRef)>> {
        let grade = |slot: &Slot<'_>| {
            let puzzle = slot.as_ref().ok()?;
            Some(self.grader.grade(&puzzle.cards, puzzle.target, &puzzle.answer))
        };
        let verdicts: Vec<Option<Verdict>> = slots.par_iter().map(grade).collect();
        for verdict in verdicts.iter().flatten() {
            self.found.valid += u64::from(verdict.valid);
            *self.found.reasons.entry(verdict.reason).or_default() += 1;
        }
        let each = || verdicts.iter().map(Option::as_ref);
        let valid: BooleanArray = each().map(|verdict| Some(verdict?.valid)).collect();
        let reason: StringArray = each().map(|verdict| Some(verdict?.reason)).collect();
        let value: StringArray = each().map(|verdict| verdict?.value.as_deref()).collect();
        Ok(vec![
            ("valid", Arc::new(valid)),
            ("reason", Arc::new(reason)),
            ("value", Arc::new(value)),
        ])
    }

    fn conclude(self) -> Result<Graded> {
        Ok(self.found)
    }
}
