//! Answers that come one or a batch at a time, as a reward function gets them.

use std::borrow::Cow;
use std::path::PathBuf;

use make24::operations::grader::{self, Traced, Tracing, allowance};
use make24::operations::user_files::{self, GradeColumns, Grading, game_of_file};
use make24::operations::{Result, hand_style};
use make24::requests::GradeRequest;
use make24_census::{GivenGame, Limits};
use make24_core::{Allowance, Cancel};
use make24_tables::{ColumnChoices, parse_target};
use pyo3::prelude::*;
use pyo3::types::PyString;
use rayon::prelude::*;

use crate::waiting::{interruptibly, watched};
use crate::{Keywords, Watcher, raised};

/// Fewer answers than this are graded faster than threads can be woken.
const PARALLEL_ANSWERS: usize = 2_048;
/// This much work takes some milliseconds.
const BRIEF_WORK: u64 = 200_000;

/// The result of `grade`, during which Ctrl-C is heard. Nearly every answer is graded faster than a
/// thread can start, so it is first tried here with little work allowed.
fn one_answer<T: Send>(
    py: Python<'_>,
    grade: impl Fn(Allowance<'_>) -> Result<T> + Sync,
    is_undecided: impl Fn(&T) -> bool,
) -> PyResult<T> {
    let brief = py.detach(|| grade(Allowance { work: BRIEF_WORK, cancel: &Cancel::default() }));
    match brief.map_err(raised)? {
        graded if !is_undecided(&graded) => Ok(graded),
        _ => interruptibly(py, |cancel| grade(allowance(cancel)))?.map_err(raised),
    }
}

/// Judges answers under one game's rules.
#[pyclass(frozen, module = "make24._native")]
pub struct Grader {
    grader: grader::Grader,
    game: GivenGame,
    target_last: bool,
    columns: GradeColumns,
    threads: Option<usize>,
}

/// `valid`, `reason` and `value`; the rest of a traced verdict; and a warning.
type Verdict = ((bool, &'static str, Option<String>), Option<Trace>, Option<String>);
/// `extracted`, `detail`, `bad_step`, `losing_step` and `left`.
type Trace = (String, Option<String>, Option<usize>, Option<usize>, Option<String>);

struct Answer<'a> {
    hand: &'a str,
    /// The answer's target, unless it is the game's.
    target: Option<&'a str>,
    text: Cow<'a, str>,
}

impl Grader {
    fn judge(
        &self,
        answer: &Answer<'_>,
        tracing: Tracing,
        allowance: Allowance<'_>,
    ) -> Result<Traced> {
        allowance.cancel.check()?;
        let style = hand_style(&self.game);
        let (cards, target) = match answer.target {
            _ if self.target_last => style.hand_and_target(answer.hand)?,
            Some(text) => (style.typed_hand(answer.hand)?, parse_target(text)?),
            None => (style.typed_hand(answer.hand)?, self.game.single_target()?),
        };
        Ok(self.grader.grade_or_warn(&cards, target, &answer.text, false, tracing, allowance))
    }
}

fn for_python(traced: Traced, tracing: Tracing) -> Verdict {
    let Traced { verdict, extracted, detail, steps, warning, .. } = traced;
    let trace = (extracted, detail, steps.bad_step, steps.losing_step, steps.left);
    ((verdict.valid, verdict.reason, verdict.value), tracing.detail.then_some(trace), warning)
}

#[pymethods]
impl Grader {
    #[new]
    fn new(keywords: Keywords<GradeRequest>) -> PyResult<Self> {
        let Keywords(request, limits) = keywords;
        let (options, target_last) =
            (request.table.game.read().map_err(raised)?, request.table.target_last);
        let game = options.resolve_for_any_size().map_err(raised)?;
        let Grading { finding, columns, .. } = request.grading().map_err(raised)?;
        let grader = grader::Grader::within(&game, finding, limits);
        Ok(Self { grader, game, target_last, columns, threads: limits.threads })
    }

    /// Each item is a hand, a target unless it is the game's, and an answer.
    fn grade(
        &self,
        py: Python<'_>,
        items: Vec<(String, Option<String>, Bound<'_, PyString>)>,
    ) -> PyResult<Vec<Verdict>> {
        // One answer shows where it went wrong, as it does on the command line.
        let steps = self.columns.tracing().steps || (self.columns.is_traced() && items.len() == 1);
        let tracing = Tracing { detail: steps || self.columns.is_traced(), steps };
        // A model's output may hold half a surrogate pair, which is a wrong answer and no error.
        let answers: Vec<_> = items
            .iter()
            .map(|(hand, target, text)| Answer {
                hand,
                target: target.as_deref(),
                text: text.to_string_lossy(),
            })
            .collect();
        if let [answer] = &answers[..] {
            let judge = |allowance: Allowance<'_>| self.judge(answer, tracing, allowance);
            return Ok(vec![for_python(one_answer(py, judge, Traced::is_undecided)?, tracing)]);
        }
        // A pool of its own: a shared one would hang in a forked data loader.
        let new_pool =
            || rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build().ok();
        let pool = (answers.len() >= PARALLEL_ANSWERS).then(new_pool).flatten();
        let graded = interruptibly(py, |cancel| -> Result<Vec<_>> {
            let judge =
                |answer| Ok(for_python(self.judge(answer, tracing, allowance(cancel))?, tracing));
            match &pool {
                Some(pool) => pool.install(|| answers.par_iter().map(judge).collect()),
                None => answers.iter().map(judge).collect(),
            }
        });
        graded?.map_err(raised)
    }
}

/// Finds the puzzle in a row of a data set, and judges a reply to it.
#[pyclass(frozen, module = "make24._native")]
pub struct Rewarder(user_files::Rewarder);

#[pymethods]
impl Rewarder {
    #[new]
    fn new(
        keywords: Keywords<GradeRequest>,
        stored_game: Option<&str>,
        reads_prompts: bool,
    ) -> PyResult<Self> {
        let Keywords(request, limits) = keywords;
        let reading = request.table.reading(ColumnChoices::default()).map_err(raised)?;
        let finding = request.grading().map_err(raised)?.finding;
        let rewarder =
            user_files::Rewarder::new(reading, stored_game, finding, reads_prompts, limits);
        rewarder.map(Self).map_err(raised)
    }

    /// `cells` has each column's name, and its cell as JSON. Gives the reason and a warning, or
    /// `None` if the hand is null.
    fn grade(
        &self,
        py: Python<'_>,
        cells: Vec<(String, String)>,
        reply: &Bound<'_, PyString>,
    ) -> PyResult<Option<(&'static str, Option<String>)>> {
        let reply = reply.to_string_lossy();
        let is_undecided =
            |traced: &Option<Traced>| traced.as_ref().is_some_and(Traced::is_undecided);
        let traced =
            one_answer(py, |allowance| self.0.grade(&cells, &reply, allowance), is_undecided)?;
        Ok(traced.map(|traced| (traced.verdict.reason, traced.warning)))
    }
}

/// The options of the game that a file names.
#[pyfunction]
pub fn game_of(path: PathBuf, watcher: Watcher<'_, '_>) -> PyResult<String> {
    watched(watcher, Limits::default(), move |job| game_of_file(path, job))
}

/// Whether a list, as JSON, is a chat or the parts of one message, and so no batch.
#[pyfunction]
pub fn is_one_reply(cell: &str) -> bool {
    make24_tables::is_one_reply(cell)
}

/// Every reason but `ok`.
#[pyfunction]
pub fn faults() -> Vec<&'static str> {
    grader::faults()
}

/// Every key that can lead to a reply.
#[pyfunction]
pub fn reply_keys() -> Vec<&'static str> {
    make24_tables::reply_keys()
}
