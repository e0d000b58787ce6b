//! `census --list`.

use std::path::Path;

use arrow_array::RecordBatch;
use make24_census::{
    By, Column, ColumnRequest, Columns, Destination, PlanError, Request, Shortage, SolutionList,
    Spelling,
};
use make24_store::{Derivation, Derived};
use make24_tables::TableWriter;
use serde::Serialize;

use super::census::{CensusSpec, default_path};
use super::{Failure, Job, Result};

/// A solution, its cost and its rank take as much memory as these.
const SOLUTION_COLUMNS: Columns =
    enumset::enum_set!(Column::Witness | Column::Complexity | Column::Solutions);

/// What a list says about itself.
#[derive(Serialize)]
pub struct ListSettings {
    pub game: Spelling,
    pub columns: Vec<String>,
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub settings: ListSettings,
    pub hands: u64,
    /// Puzzles, which each have a row or more, and those that have none.
    pub solvable: u64,
    pub unsolvable: u64,
    /// How many rows were listed.
    pub solutions: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl CensusSpec {
    fn plan_list(&self, job: Job<'_>) -> Result<SolutionList> {
        if self.by != By::Puzzle {
            return Err(Failure::NotWithList("--by"));
        }
        // By default a list has no column beyond those that are always there.
        let asked = match self.columns {
            ColumnRequest::DefaultAnd(named) => ColumnRequest::Named(named),
            other => other,
        };
        let (columns, _) = asked.for_census(&self.game, By::Puzzle)?;
        let request = Request {
            game: self.game.clone(),
            columns,
            method: self.method,
            destination: Destination::File,
        };
        Ok(SolutionList::plan(request, job.resources)?)
    }

    /// Writes one row for each distinct solution to a file, which by default is under `runs/`.
    pub fn write_list(&self, out: Option<&Path>, force: bool, job: Job<'_>) -> Result<Listed> {
        let mut usual = default_path(self).into_os_string();
        usual.push("_list.parquet");
        let path = out.unwrap_or(usual.as_ref());
        let list = self.plan_list(job)?;
        let mut writer = TableWriter::for_new_table(Some(path), force)?;
        let listed = run(&list, job, |_| Ok(()), |batch| Ok(writer.write_new(&batch)?))?;
        writer.finish()?;
        Ok(Listed { path: Some(path.display().to_string()), ..listed })
    }

    /// One row for each distinct solution, in at least one batch. The rows may take half of the
    /// budget.
    pub fn collect_list(&self, job: Job<'_>) -> Result<(Vec<RecordBatch>, Listed)> {
        let half = &job.resources.with_memory(job.resources.memory / 2);
        let list = self.plan_list(Job { resources: half, ..job })?;
        let row_bytes = Column::row_bytes(list.census.columns | SOLUTION_COLUMNS, &self.game);
        let check_rows = |rows: u64| match rows as f64 * row_bytes as f64 {
            bytes if bytes <= half.memory as f64 => Ok(()),
            bytes => Err(PlanError::RowsInMemory(Shortage::known(
                "this list",
                job.resources,
                2.0 * bytes,
            ))
            .into()),
        };
        let mut batches = Vec::new();
        let listed = run(&list, job, check_rows, |batch| {
            batches.push(batch);
            Ok(())
        })?;
        Ok((batches, listed))
    }
}

fn run(
    list: &SolutionList,
    job: Job<'_>,
    check_rows: impl FnOnce(u64) -> Result<()> + Send,
    mut write: impl FnMut(RecordBatch) -> Result<()> + Send,
) -> Result<Listed> {
    let settings = ListSettings { game: list.census.game.spelling(), columns: list.column_names() };
    let derived = Derived::new(Derivation::Solutions, &settings);
    let stream = || list.stream(job.progress, check_rows, |batch| write(derived.stamp(batch)));
    let summary = list
        .census
        .resources
        .install(stream)
        .map_err(|failure| failure.or_advise(|| list.shortage()))?;
    Ok(Listed {
        settings,
        hands: summary.hands(),
        solvable: summary.rows() - summary.unsolvable(),
        unsolvable: summary.unsolvable(),
        solutions: summary.solutions,
        path: None,
    })
}
