//! A stored census, back in memory.

use std::path::Path;

use arrow_array::RecordBatch;
use make24_census::{Shortage, Spelling, check_budget};
use make24_store::{Derivation, Derived, Stored};
use serde::Serialize;

use super::summary::note_doubts;
use crate::operations::totals::CensusTotals;
use crate::operations::{Job, Result};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Read {
    Census(Box<CensusTotals>),
    Table(Derived),
}

/// The rows of a finished census, or of another table that `census` writes, in at least one batch.
/// `game` is for a file that does not name its own.
pub fn read(path: &Path, game: &Spelling, job: Job<'_>) -> Result<(Vec<RecordBatch>, Read)> {
    let hold = |bytes| {
        Ok(check_budget("this table", job.resources, bytes)
            .map_err(|_| Shortage::unknown("this table", job.resources))?)
    };
    let kinds = [Derivation::Solutions, Derivation::Sizes, Derivation::KeptRows];
    if let Some((batches, derived)) = Derived::read(path, &kinds, hold)? {
        return Ok((batches, Read::Table(derived)));
    }
    let stored = Stored::open(&path.into(), game)?;
    let (batches, summary) = stored.load(job.resources, job.progress)?;
    note_doubts(path, &stored, &summary, job);
    Ok((batches, Read::Census(CensusTotals::new(stored.game, stored.columns, summary).into())))
}
