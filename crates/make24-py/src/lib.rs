//! The native half of the Python package. Each function parses its keywords into the request of its
//! command, calls the operation that the command line calls, and returns what `--json` would print.

mod arrow;
mod grader;
mod moves;
mod shards;
mod stored;
mod waiting;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use arrow_array::RecordBatch;
use make24::operations::census::Output;
use make24::operations::one_hand::{reach::reach as reach_values, solve::solve as solve_hand};
use make24::operations::user_files::{Annotator, Marker};
use make24::operations::{Failure, Result};
use make24::requests::{
    AnnotateRequest, CensusRequest, GradeRequest, ReachRequest, SampleRequest, SolveRequest,
    ThresholdRequest,
};
use make24::{Error, requests};
use make24_census::Limits;
use make24_tables::{ColumnChoices, FileChoices};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::arrow::Batches;
use crate::waiting::watched;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Watcher<'a, 'py> = &'a Bound<'py, PyAny>;

fn raised(failure: impl Into<Failure>) -> PyErr {
    match Error::from(failure.into()) {
        Error::Io(line) => PyOSError::new_err(line),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        other => PyValueError::new_err(other.to_string()),
    }
}

fn json(result: impl serde::Serialize) -> String {
    serde_json::to_string(&result).expect("results are plain data")
}

/// Rows, unless they went to a file, and their totals.
type Rows = (Option<Batches>, String);

fn collected((batches, totals): (Vec<RecordBatch>, impl serde::Serialize)) -> Rows {
    (Some(Batches::new(batches)), json(totals))
}

fn written(totals: impl serde::Serialize) -> Rows {
    (None, json(totals))
}

/// A dict of keywords, parsed as the options of a command. Each value is text, or `None` for a flag.
struct Keywords<R>(R, Limits);

impl<R: clap::Args + 'static> FromPyObject<'_, '_> for Keywords<R> {
    type Error = PyErr;

    fn extract(keywords: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let given = keywords.extract::<BTreeMap<String, Option<OsString>>>()?.into_iter();
        let parsed = requests::parse(given.map(|(name, text)| (name.replace('_', "-"), text)));
        parsed.map(|(request, limits)| Self(request, limits)).map_err(PyValueError::new_err)
    }
}

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn run(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| make24::run(args))
}

#[pyfunction]
fn option_help(command: &str) -> Vec<(String, String, bool)> {
    make24::option_help(command)
}

/// Computes a census in memory, unless it is to be written or only planned.
#[pyfunction]
fn census(keywords: Keywords<CensusRequest>, watcher: Watcher<'_, '_>) -> PyResult<Rows> {
    let Keywords(request, limits) = keywords;
    watched(watcher, limits, move |job| {
        let (out, force) = (request.out.as_deref(), request.force);
        if let Some(table) = request.table()? {
            return match out {
                _ if request.dry_run => table.forecast(job).map(written),
                Some(_) => table.write(out, force, job).map(written),
                None => table.collect(job).map(collected),
            };
        }
        let spec = request.spec()?;
        let output = || Output::of(out, request.shard, &spec);
        match (out, request.list) {
            _ if request.dry_run => spec.forecast(&output()?, limits, job).map(written),
            (None, true) => spec.collect_list(job).map(collected),
            (None, false) => spec.collect(job).map(collected),
            (Some(_), true) => spec.write_list(out, force, job).map(written),
            (Some(_), false) => spec.write(&output()?, force, job).map(written),
        }
    })
}

/// The hands of the `files` and the `frames` are left out.
#[pyfunction]
fn sample(
    puzzles: usize,
    files: Vec<PathBuf>,
    frames: Vec<Bound<'_, PyAny>>,
    keywords: Keywords<SampleRequest>,
    watcher: Watcher<'_, '_>,
) -> PyResult<Rows> {
    let frames = frames.iter().map(arrow::import).collect::<PyResult<Vec<_>>>()?;
    let Keywords(request, limits) = keywords;
    watched(watcher, limits, move |job| {
        let sampler = request.sampler(puzzles, &files, &frames, job)?;
        match &request.out {
            out if request.dry_run => sampler.forecast(out.as_deref(), job).map(written),
            Some(path) => sampler.write(Some(path), request.force, job).map(written),
            None => sampler.collect(job).map(collected),
        }
    })
}

/// Gives a row for each target if columns or a file are asked for, and otherwise only JSON.
#[pyfunction]
fn solve(hand: &str, keywords: Keywords<SolveRequest>, watcher: Watcher<'_, '_>) -> PyResult<Rows> {
    let Keywords(request, limits) = keywords;
    let (game, cards) = request.game.with_hand(hand).map_err(raised)?;
    watched(watcher, limits, move |job| match (&request.out, request.columns) {
        (Some(path), _) => {
            request.table(&game, &cards).write(Some(path), request.force, job).map(written)
        }
        (None, Some(_)) => request.table(&game, &cards).collect(job).map(collected),
        (None, None) => solve_hand(&game, &cards, request.listing(), job)?
            .collect::<Result<Vec<_>>>()
            .map(written),
    })
}

#[pyfunction]
fn reach(hand: &str, keywords: Keywords<ReachRequest>, watcher: Watcher<'_, '_>) -> PyResult<Rows> {
    let Keywords(request, limits) = keywords;
    let (game, cards) = request.game.with_hand(hand).map_err(raised)?;
    watched(watcher, limits, move |job| {
        reach_values(&game, &cards, &request.filter(), job, |values| {
            values.iter().collect::<Result<Vec<_>>>().map(written)
        })
    })
}

#[pyfunction]
fn threshold(keywords: Keywords<ThresholdRequest>, watcher: Watcher<'_, '_>) -> PyResult<Rows> {
    watched(watcher, keywords.1, move |job| keywords.0.run(&|_| (), job).map(written))
}

/// Returns the table with the added columns after its own.
#[pyfunction]
fn annotate(
    table: &Bound<'_, PyAny>,
    keywords: Keywords<AnnotateRequest>,
    watcher: Watcher<'_, '_>,
) -> PyResult<Rows> {
    let (Keywords(request, limits), table) = (keywords, arrow::import(table)?);
    watched(watcher, limits, move |job| {
        let reading = request.table.reading(ColumnChoices::default())?;
        reading
            .collect::<Annotator>(&table, request.columns.unwrap_or_default(), job)
            .map(collected)
    })
}

/// Returns the table with the verdicts after its own columns. `puzzles` is a path, a table or `None`.
#[pyfunction]
fn grade_table(
    table: &Bound<'_, PyAny>,
    puzzles: Option<&Bound<'_, PyAny>>,
    keywords: Keywords<GradeRequest>,
    watcher: Watcher<'_, '_>,
) -> PyResult<Rows> {
    let (Keywords(request, limits), table) = (keywords, arrow::import(table)?);
    let mut reading = request.reading().map_err(raised)?;
    let path = puzzles.and_then(|puzzles| puzzles.extract::<PathBuf>().ok());
    reading.puzzles = puzzles.filter(|_| path.is_none()).map(arrow::import).transpose()?;
    watched(watcher, limits, move |job| {
        if let Some(path) = path {
            reading.puzzles = Some(reading.open(&[path], &FileChoices::default(), job)?);
        }
        reading.collect::<Marker>(&table, request.grading()?, job).map(collected)
    })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Batches, annotate, census, grade_table, option_help, reach, run, sample, solve, threshold,
    };
    #[pymodule_export]
    use crate::grader::{Grader, Rewarder, faults, game_of, is_one_reply, reply_keys};
    #[pymodule_export]
    use crate::moves::moves;
    #[pymodule_export]
    use crate::shards::{begin_shards, receive_shard, run_shard};
    #[pymodule_export]
    use crate::stored::{compare, merge, read, summary, verify};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
