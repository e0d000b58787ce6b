//! `census` as a plain table: of several hand sizes, of only the rows that pass `--keep`, or on standard
//! output. Such a table is written in one go, and has no run directory.

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_select::filter::filter_record_batch;
use make24_census::{
    By, Census, Column, ColumnRequest, Columns, Destination, Game, Method, PlanError, Request,
    Shortage, Spelling,
};
use make24_sample::Keep;
use make24_store::{Derivation, Derived, Header};
use make24_tables::TableWriter;
use serde::Serialize;

use super::census::{Forecast, default_name};
use super::totals::CensusTotals;
use super::{Failure, Job, Result};

pub struct CensusTable {
    /// One game for each hand size, ascending.
    pub games: Vec<Game>,
    pub columns: ColumnRequest,
    /// What a row stands for.
    pub by: By,
    /// The one method to use, if the planner is not to choose.
    pub method: Option<Method>,
    /// The tests that a row must pass.
    pub keep: Option<Keep>,
}

/// What gives the same table again.
#[derive(Serialize)]
pub struct TableSettings {
    pub game: Spelling,
    pub columns: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
}

/// What a file of the table stores.
#[derive(Serialize)]
struct Metadata<'s> {
    #[serde(flatten)]
    settings: &'s TableSettings,
    /// The censuses that it was made from, which name the weights of their scores.
    censuses: Vec<Header>,
}

#[derive(Serialize)]
pub struct Tabulated {
    #[serde(flatten)]
    pub settings: TableSettings,
    pub rows: u64,
    /// The totals of each size, over all its rows.
    pub sizes: Vec<CensusTotals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

#[derive(Serialize)]
pub struct Forecasts {
    /// That of the census of each size.
    pub sizes: Vec<Forecast>,
}

impl CensusTable {
    /// The columns that are written, in order, and the census of each size.
    fn plan(&self, job: Job<'_>) -> Result<(Vec<Column>, Vec<Census>)> {
        let largest = self.games.last().expect("there is a hand size");
        let (mut written, note) = self.columns.for_census(largest, self.by)?;
        let tested = self.keep.as_ref().map_or(Columns::empty(), Keep::columns);
        if self.keep.as_ref().is_some_and(Keep::tests_levels) {
            return Err(Failure::LevelOfCensus);
        }
        ColumnRequest::Named(tested).for_census(largest, self.by)?;
        let first = (self.games.len() > 1).then_some(Column::Size);
        written -= Columns::from_iter(first);
        let columns = written | tested | Columns::from_iter(first);
        // The table's writer holds rows of its own.
        let resources = job.resources.with_memory(job.resources.memory / 4 * 3);
        let plan = |game: &Game| {
            let (method, destination) = (self.method, Destination::File);
            Census::plan(
                Request { game: game.clone(), columns, method, destination },
                resources.clone(),
            )
        };
        let censuses = self.games.iter().map(plan).collect::<std::result::Result<Vec<_>, _>>()?;
        note.iter().for_each(|note| job.progress.note(note));
        censuses.iter().for_each(|census| census.note_slowness(job.progress));
        Ok((first.into_iter().chain(written).collect(), censuses))
    }

    /// Plans the census of each size, and does none of them.
    pub fn forecast(&self, job: Job<'_>) -> Result<Forecasts> {
        let (_, censuses) = self.plan(job)?;
        let forecast = |census: &Census| Forecast::of(census, census.times.total());
        Ok(Forecasts { sizes: censuses.iter().map(forecast).collect() })
    }

    fn run(
        &self,
        (written, censuses): (Vec<Column>, Vec<Census>),
        job: Job<'_>,
        mut write: impl FnMut(RecordBatch) -> Result<()> + Send,
    ) -> Result<Tabulated> {
        let settings = TableSettings {
            game: Spelling::of_sizes(&self.games),
            columns: written.iter().map(|column| column.name()).collect(),
            keep: self.keep.iter().flat_map(Keep::texts).collect(),
        };
        let header = |census: &Census| Header::of(&census.game, census.columns);
        let metadata =
            Metadata { settings: &settings, censuses: censuses.iter().map(header).collect() };
        let kind = if self.keep.is_some() { Derivation::KeptRows } else { Derivation::Sizes };
        let (derived, mut rows, mut sizes) = (Derived::new(kind, &metadata), 0, Vec::new());
        let select = |all: RecordBatch| {
            let place = |name: &&str| all.schema_ref().index_of(name).expect("it was computed");
            let batch = all.project(&Vec::from_iter(settings.columns.iter().map(place)))?;
            let Some(keep) = &self.keep else { return Ok(batch) };
            filter_record_batch(&batch, &keep.passing(&all))
        };
        job.progress.announce(censuses.iter().map(|census| census.times.total()).sum());
        for census in censuses {
            let select = |all| select(all).expect("each column has a cell for each row");
            let summary = make24_store::each_batch(&census, job.progress, select, |batch| {
                rows += batch.num_rows() as u64;
                write(derived.stamp(batch))
            })?;
            sizes.push(CensusTotals::new(census.game, census.columns, summary));
        }
        Ok(Tabulated { settings, rows, sizes, path: None })
    }

    /// The file under `runs/` that is written if the user names none.
    pub fn default_path(&self) -> std::path::PathBuf {
        let kept = if self.keep.is_some() { "_kept" } else { "" };
        Path::new("runs").join(format!("{}{kept}.parquet", default_name(&self.games, self.by)))
    }

    /// Writes it to `out`, or as CSV to standard output.
    pub fn write(&self, out: Option<&Path>, force: bool, job: Job<'_>) -> Result<Tabulated> {
        let plan = self.plan(job)?;
        // The text is the same as in any other census, which `verify` reads back.
        let mut writer = TableWriter::for_new_table(out, force)?.unguarded(plan.0.len());
        let tabulated = self.run(plan, job, |batch| Ok(writer.write_new(&batch)?))?;
        writer.finish()?;
        Ok(Tabulated { path: out.map(|path| path.display().to_string()), ..tabulated })
    }

    /// The table's rows, in at least one batch. They may take half of the budget.
    pub fn collect(&self, job: Job<'_>) -> Result<(Vec<RecordBatch>, Tabulated)> {
        let half = &job.resources.with_memory(job.resources.memory / 2);
        let (mut batches, mut bytes) = (Vec::new(), 0);
        let tabulated = self.run(self.plan(Job { resources: half, ..job })?, job, |batch| {
            bytes += batch.get_array_memory_size();
            batches.push(batch);
            let shortage =
                || PlanError::RowsInMemory(Shortage::unknown("this table", job.resources));
            if bytes <= half.memory { Ok(()) } else { Err(shortage().into()) }
        })?;
        Ok((batches, tabulated))
    }
}
