//! Answers that come one or a batch at a time, as a reward function gets them.

use std::borrow::Cow;

use make24::operations::Result;
use make24::operations::checker;
use make24_census::Game;
use make24_tables::{parse_hand, parse_target};
use pyo3::prelude::*;
use pyo3::types::PyString;
use rayon::prelude::*;

use crate::keywords::Keywords;
use crate::raised;

/// Fewer answers than this are graded faster than threads can be woken.
const PARALLEL_ANSWERS: usize = 2_048;
/// Ctrl-C is heard once in this many.
const ANSWERS_AT_ONCE: usize = 16 * PARALLEL_ANSWERS;

/// Judges answers under one game's rules.
#[pyclass(frozen, module = "make24._native")]
pub struct Grader {
    grader: checker::Grader,
    game: Game,
    threads: Option<usize>,
}

/// `valid`, `reason` and `value`.
type Verdict = (bool, &'static str, Option<String>);

struct Answer<'a> {
    hand: &'a str,
    /// Unless it is the game's.
    target: Option<&'a str>,
    text: Cow<'a, str>,
}

impl Grader {
    fn judge(&self, answer: &Answer<'_>) -> Result<Verdict> {
        let target = match answer.target {
            Some(text) => parse_target(text)?,
            None => self.game.single_target()?,
        };
        let verdict =
            self.grader.grade(&parse_hand(answer.hand, self.game.letters)?, target, &answer.text);
        Ok((verdict.valid, verdict.reason, verdict.value))
    }
}

#[pymethods]
impl Grader {
    #[new]
    fn new(mut keywords: Keywords) -> PyResult<Self> {
        let game = keywords.game()?.resolve_for_any_size().map_err(raised)?;
        keywords.ignore(&["out", "force", "hand-column", "target-column", "answer-column"]);
        Ok(Self { grader: checker::Grader::new(&game), game, threads: keywords.finish()?.threads })
    }

    /// Each item is a hand, a target unless it is the game's, and an answer.
    fn grade(
        &self,
        py: Python<'_>,
        items: Vec<(String, Option<String>, Bound<'_, PyString>)>,
    ) -> PyResult<Vec<Verdict>> {
        // A model's output may hold half a surrogate pair, which is a wrong answer and no error.
        let answers: Vec<_> = items
            .iter()
            .map(|(hand, target, text)| Answer {
                hand,
                target: target.as_deref(),
                text: text.to_string_lossy(),
            })
            .collect();
        // A pool of its own: a shared one would hang in a forked data loader.
        let new_pool =
            || rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build().ok();
        let pool = (answers.len() >= PARALLEL_ANSWERS).then(new_pool).flatten();
        let mut verdicts = Vec::with_capacity(answers.len());
        for some in answers.chunks(ANSWERS_AT_ONCE) {
            let graded: Result<Vec<_>> = py.detach(|| match &pool {
                Some(pool) => {
                    pool.install(|| some.par_iter().map(|answer| self.judge(answer)).collect())
                }
                None => some.iter().map(|answer| self.judge(answer)).collect(),
            });
            verdicts.extend(graded.map_err(raised)?);
            py.check_signals()?;
        }
        Ok(verdicts)
    }
}
