//! A stored census, back in memory.

use std::path::Path;

use arrow_array::RecordBatch;
use make24_census::{GameOptions, Shortage, check_budget};
use make24_store::{Derived, Stored};
use serde::Serialize;

use super::summary::note_doubts;
use crate::operations::totals::CensusTotals;
use crate::operations::{Job, Result};

/// What was read.
#[derive(Serialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum Read {
    Census(Box<CensusTotals>),
    Solutions(Derived),
}

/// The rows of a finished census, or of `census --list`, in at least one batch. `options` give the
/// game of a file that does not name it.
pub fn read(path: &Path, options: &GameOptions, job: Job<'_>) -> Result<(Vec<RecordBatch>, Read)> {
    let hold = |bytes| {
        Ok(check_budget("this list", job.resources, bytes)
            .map_err(|_| Shortage::unknown("this list", job.resources))?)
    };
    if let Some((batches, derived)) = Derived::read_solutions(path, hold)? {
        return Ok((batches, Read::Solutions(derived)));
    }
    let stored = Stored::open(&path.into(), options)?;
    let (batches, summary) = stored.load(job.resources, job.progress)?;
    note_doubts(path, &stored, &summary, job);
    Ok((batches, Read::Census(CensusTotals::new(stored.game, stored.columns, summary).into())))
}
