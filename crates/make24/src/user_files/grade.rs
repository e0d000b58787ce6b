//! The verdict columns for a table of answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, StringArray};
use make24_census::{Game, Progress};
use make24_core::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Appender;
use super::layout::Item;
use crate::checker::{Grader, Verdict};
use crate::report::grouped;

pub(crate) struct Marker {
    grader: Grader,
    reasons: BTreeMap<&'static str, u64>,
}

impl Marker {
    pub fn new(game: &Game) -> Self {
        Self { grader: Grader::new(game), reasons: BTreeMap::new() }
    }
}

impl Appender for Marker {
    const ANSWERS: bool = true;

    fn append(
        &mut self,
        items: &mut [Result<Item<'_>>],
        _: &dyn Progress,
    ) -> Result<Vec<(&'static str, ArrayRef)>> {
        let grade = |item: &Result<Item<'_>>| {
            item.as_ref().ok().map(|item| self.grader.grade(&item.cards, item.target, &item.answer))
        };
        let verdicts: Vec<Option<Verdict>> = items.par_iter().map(grade).collect();
        verdicts
            .iter()
            .flatten()
            .for_each(|verdict| *self.reasons.entry(verdict.reason).or_default() += 1);
        let each = || verdicts.iter().map(Option::as_ref);
        Ok(vec![
            (
                "valid",
                Arc::new(each().map(|verdict| Some(verdict?.valid)).collect::<BooleanArray>()),
            ),
            (
                "reason",
                Arc::new(each().map(|verdict| Some(verdict?.reason)).collect::<StringArray>()),
            ),
            (
                "value",
                Arc::new(each().map(|verdict| verdict?.value.as_deref()).collect::<StringArray>()),
            ),
        ])
    }

    fn conclude(self) -> Result<(String, Value)> {
        let valid = self.reasons.get("ok").copied().unwrap_or(0);
        let faults = self
            .reasons
            .iter()
            .filter(|reason| *reason.0 != "ok")
            .map(|(reason, rows)| format!(", {} {reason}", grouped(rows)));
        Ok((
            format!("{} valid{}", grouped(valid), faults.collect::<String>()),
            json!({ "valid": valid, "reasons": self.reasons }),
        ))
    }
}
