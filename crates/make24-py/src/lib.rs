//! The native half of the Python package. Each function reads its keywords into types, calls the
//! operation that the command line calls, and returns what `--json` would print.

mod arrow;
mod grader;
mod keywords;
mod moves;
mod sample;
mod shards;
mod stored;
mod waiting;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use arrow_array::RecordBatch;
use make24::Error;
use make24::operations::census::Output;
use make24::operations::one_hand::reach::Filter;
use make24::operations::one_hand::solve::Listing;
use make24::operations::one_hand::targets::TargetTable;
use make24::operations::user_files::{Annotator, GradeColumns, Grading, Marker, Reading};
use make24::operations::{self, Failure, game_and_hand};
use make24_census::{parse_range, parse_shard};
use make24_tables::{ColumnChoices, FileChoices};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::arrow::Batches;
use crate::keywords::Keywords;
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

fn with_totals((batches, totals): (Vec<RecordBatch>, impl serde::Serialize)) -> (Batches, String) {
    (Batches::new(batches), json(totals))
}

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn run(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| make24::run(args))
}

/// Computes a census in memory, and returns it with its totals.
#[pyfunction]
fn collect_census(mut keywords: Keywords, watcher: Watcher<'_, '_>) -> PyResult<(Batches, String)> {
    let order = keywords.order()?;
    let list = keywords.flag("list")?;
    watched(watcher, keywords.finish()?, move |job| {
        if list {
            return order.collect_list(job).map(with_totals);
        }
        order.collect(job).map(with_totals)
    })
}

/// Writes a census, or with `dry_run` only plans it.
#[pyfunction]
fn write_census(
    out: Option<PathBuf>,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let order = keywords.order()?;
    let shard = keywords.read("shard", parse_shard)?;
    let (force, dry_run) = (keywords.flag("force")?, keywords.flag("dry-run")?);
    let list = keywords.flag("list")?;
    let limits = keywords.finish()?;
    watched(watcher, limits, move |job| {
        match (list, shard, dry_run) {
            (false, ..) => {}
            (true, Some(_), _) => return Err(Failure::NotWithList("--shard")),
            (true, _, true) => return Err(Failure::NotWithList("--dry-run")),
            (true, None, false) => return order.write_list(out.as_deref(), force, job).map(json),
        }
        let output = Output::of(out.as_deref(), shard, &order)?;
        if dry_run {
            order.forecast(&output, limits, job).map(json)
        } else {
            order.write(&output, force, job).map(json)
        }
    })
}

#[pyfunction]
fn solve(hand: &str, mut keywords: Keywords, watcher: Watcher<'_, '_>) -> PyResult<String> {
    let (game, cards) = game_and_hand(&keywords.game()?, hand).map_err(raised)?;
    let listing =
        Listing { limit: keywords.number("limit")?, always_count: keywords.flag("count")? };
    watched(watcher, keywords.finish()?, move |job| {
        operations::one_hand::solve::solve(&game, &cards, listing, job)?
            .collect::<operations::Result<Vec<_>>>()
            .map(json)
    })
}

/// A row for each target: in the file `out` if it is given, and otherwise in memory.
#[pyfunction]
fn solve_table(
    hand: &str,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<(Option<Batches>, String)> {
    let (game, cards) = game_and_hand(&keywords.game()?, hand).map_err(raised)?;
    let (columns, always_count) =
        (keywords.read("columns", str::parse)?.unwrap_or_default(), keywords.flag("count")?);
    let (out, force) = (keywords.text("out")?, keywords.flag("force")?);
    watched(watcher, keywords.finish()?, move |job| {
        let table = TargetTable { game: &game, cards: &cards, columns, always_count };
        match out {
            Some(path) => {
                table.write(Some(path.as_ref()), force, job).map(|tally| (None, json(tally)))
            }
            None => {
                table.collect(job).map(with_totals).map(|(batches, tally)| (Some(batches), tally))
            }
        }
    })
}

#[pyfunction]
fn threshold(
    _operand: &Bound<'_, PyAny>,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let game = keywords.game()?.resolve_for_any_size().map_err(raised)?;
    let max_cards = keywords.number::<NonZeroUsize>("max-cards")?.map(usize::from);
    let listed = keywords.number("limit")?.unwrap_or(operations::threshold::DEFAULT_LISTED);
    watched(watcher, keywords.finish()?, move |job| {
        operations::threshold::find(&game, max_cards, listed, job).map(json)
    })
}

/// The name and the help of each option of a command.
#[pyfunction]
fn option_help(command: &str) -> Vec<(String, String)> {
    make24::option_help(command)
}

#[pyfunction]
fn reach(hand: &str, mut keywords: Keywords, watcher: Watcher<'_, '_>) -> PyResult<String> {
    let options = keywords.game()?;
    let (game, cards) = game_and_hand(&options, hand).map_err(raised)?;
    let filter = Filter {
        whole: keywords.flag("whole")?,
        range: keywords.read("range", |text| parse_range("--range", text))?,
        targets: options.has_target(),
    };
    watched(watcher, keywords.finish()?, move |job| {
        operations::one_hand::reach::reach(&game, &cards, &filter, job, |values| {
            values.iter().collect::<operations::Result<Vec<_>>>().map(json)
        })
    })
}

/// Returns the table with the added columns after its own.
#[pyfunction]
fn annotate(
    table: &Bound<'_, PyAny>,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<Batches> {
    let choices =
        ColumnChoices { fixed_hand: keywords.text("hand")?, ..keywords.column_choices()? };
    let reading = Reading::new(keywords.game()?, choices).map_err(raised)?;
    let columns = keywords.read("columns", str::parse)?.unwrap_or_default();
    let (limits, table) = (keywords.finish()?, arrow::import(table)?);
    watched(watcher, limits, move |job| {
        reading.collect::<Annotator>(&table, columns, job).map(|(batches, _)| Batches::new(batches))
    })
}

/// Returns the table with the verdicts after its own columns, and their totals. `puzzles` is a path,
/// a table or `None`.
#[pyfunction]
fn grade_table(
    table: &Bound<'_, PyAny>,
    puzzles: Option<&Bound<'_, PyAny>>,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<(Batches, String)> {
    let (answer, by) = (keywords.text("answer-column")?, keywords.text("by")?);
    let (on, against) = (keywords.text("on")?, keywords.text("against")?);
    let fixed_hand = keywords.text("hand")?;
    let choices = ColumnChoices {
        fixed_hand,
        has_answers: true,
        answer,
        by,
        on,
        against,
        ..keywords.column_choices()?
    };
    let mut reading = Reading::new(keywords.game()?, choices).map_err(raised)?;
    let path = puzzles.and_then(|puzzles| puzzles.extract::<PathBuf>().ok());
    reading.puzzles = puzzles.filter(|_| path.is_none()).map(arrow::import).transpose()?;
    let columns = GradeColumns::new(keywords.text("columns")?.as_deref(), keywords.flag("trace")?);
    let grading = Grading {
        finding: keywords.finding()?,
        columns: columns.map_err(raised)?,
        each_answer: keywords.flag("each-answer")?,
    };
    let (limits, table) = (keywords.finish()?, arrow::import(table)?);
    watched(watcher, limits, move |job| {
        if let Some(path) = path {
            reading.puzzles = Some(reading.open(&[path], &FileChoices::default(), job)?);
        }
        reading.collect::<Marker>(&table, grading, job).map(with_totals)
    })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Batches, annotate, collect_census, grade_table, option_help, reach, run, solve,
        solve_table, threshold, write_census,
    };
    #[pymodule_export]
    use crate::grader::{Grader, Rewarder, faults, game_of, is_one_reply, reply_keys};
    #[pymodule_export]
    use crate::moves::moves;
    #[pymodule_export]
    use crate::sample::{collect_sample, write_sample};
    #[pymodule_export]
    use crate::shards::{begin_shards, receive_shard, run_shard};
    #[pymodule_export]
    use crate::stored::{
        collect_comparison, merge, rates, read, summary, verify, write_comparison,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
