//! The native half of the Python package. It takes the command line's arguments, so that options
//! and messages are the same in both; `python/make24` turns keywords into them.

mod arrow;
mod waiting;

use std::ffi::OsString;

use make24::Error;
use make24::internal::{self as engine, Command, parse};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyString;
use rayon::prelude::*;

use crate::arrow::Table;
use crate::waiting::watched;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Fewer answers than this are graded faster than threads can be woken.
const PARALLEL_ANSWERS: usize = 2_048;

fn raised(error: Error) -> PyErr {
    match error {
        Error::Io(line) => PyOSError::new_err(line),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        other => PyValueError::new_err(other.to_string()),
    }
}

fn wrong_command() -> Error {
    Error::Refused("these are the arguments of another command".into())
}

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn run(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| make24::run(args))
}

/// Runs any command, and returns what `--json` would print.
#[pyfunction]
fn execute(args: Vec<OsString>, watcher: &Bound<'_, PyAny>) -> PyResult<String> {
    let cli = parse(args).map_err(raised)?;
    watched(watcher, |cancel, progress| {
        Ok(engine::execute(&cli, &cli.resources(cancel)?, progress, &|| ())?.json.to_string())
    })
}

/// Computes a census in memory, and returns it with its summary as JSON.
#[pyfunction]
fn census(args: Vec<OsString>, watcher: &Bound<'_, PyAny>) -> PyResult<(Table, String)> {
    let cli = parse(args).map_err(raised)?;
    watched(watcher, |cancel, progress| {
        let Command::Census(args) = &cli.command else { return Err(wrong_command()) };
        let census = args.plan(cli.resources(cancel)?, progress)?;
        let (batches, summary) = engine::collect(&census, progress)?;
        Ok((Table::new(batches), engine::census_json(&census, &summary).to_string()))
    })
}

/// Checks a sharded census and starts its run directory, without doing any shard.
#[pyfunction]
fn begin(args: Vec<OsString>, watcher: &Bound<'_, PyAny>) -> PyResult<()> {
    let cli = parse(args).map_err(raised)?;
    watched(watcher, |cancel, progress| match &cli.command {
        Command::Census(args) => args.begin(cli.resources(cancel)?, progress),
        _ => Err(wrong_command()),
    })
}

/// Returns the table with the added columns after its own.
#[pyfunction]
fn annotate(
    args: Vec<OsString>,
    table: &Bound<'_, PyAny>,
    watcher: &Bound<'_, PyAny>,
) -> PyResult<Table> {
    let (cli, batches) = (parse(args).map_err(raised)?, arrow::import(table)?);
    watched(watcher, |cancel, progress| match &cli.command {
        Command::Annotate(args) => {
            engine::annotate_batches(args, batches, &cli.resources(cancel)?, progress)
                .map(Table::new)
        }
        _ => Err(wrong_command()),
    })
}

/// Judges answers under one game's rules.
#[pyclass(frozen, module = "make24._native")]
struct Grader {
    grader: engine::Grader,
    letters: [u64; 4],
    target: make24::Result<i64>,
}

type Verdict = (bool, &'static str, Option<String>);

#[pymethods]
impl Grader {
    #[new]
    fn new(args: Vec<OsString>) -> PyResult<Self> {
        let Command::Grade(args) = parse(args).map_err(raised)?.command else {
            return Err(raised(wrong_command()));
        };
        let game = args.game.for_given_hands().map_err(raised)?;
        Ok(Self {
            grader: engine::Grader::new(&game),
            letters: game.letters,
            target: game.single_target(),
        })
    }

    /// Each item is a hand, a target unless it is the game's, and an answer.
    fn grade(
        &self,
        py: Python<'_>,
        items: Vec<(String, Option<String>, Bound<'_, PyString>)>,
    ) -> PyResult<Vec<Verdict>> {
        let grade =
            |(hand, target, answer): &(&String, &Option<String>, std::borrow::Cow<'_, str>)| {
                let target =
                    target.as_deref().map_or_else(|| self.target.clone(), engine::parse_target)?;
                let verdict =
                    self.grader.grade(&engine::parse_hand(hand, self.letters)?, target, answer);
                Ok((verdict.valid, verdict.reason, verdict.value))
            };
        // A model's output may hold half a surrogate pair, which is a wrong answer and no error.
        let items: Vec<_> = items
            .iter()
            .map(|(hand, target, answer)| (hand, target, answer.to_string_lossy()))
            .collect();
        let mut verdicts = Vec::with_capacity(items.len());
        // A pool of its own: a shared one would hang in a forked data loader.
        let pool = (items.len() >= PARALLEL_ANSWERS)
            .then(|| rayon::ThreadPoolBuilder::new().build().ok())
            .flatten();
        for some in items.chunks(16 * PARALLEL_ANSWERS) {
            let graded: make24::Result<Vec<_>> = py.detach(|| match &pool {
                Some(pool) => pool.install(|| some.par_iter().map(grade).collect()),
                None => some.iter().map(grade).collect(),
            });
            verdicts.extend(graded.map_err(raised)?);
            py.check_signals()?;
        }
        Ok(verdicts)
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Grader, Table, annotate, begin, census, execute, run};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
