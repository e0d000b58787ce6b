//! Answers that come one or a batch at a time, as a reward function gets them.

use std::borrow::Cow;

use make24::operations::grader::{self, Traced, Undecided};
use make24::operations::{Result, hand_style};
use make24_census::Game;
use make24_tables::parse_target;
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
    grader: grader::Grader,
    game: Game,
    target_last: bool,
    threads: Option<usize>,
}

/// `valid`, `reason`, `value`, `extracted` and `detail`.
type Verdict = (bool, &'static str, Option<String>, String, Option<String>);

/// An error would end a training run over a model's text, so Python warns of this reason instead.
const UNDECIDED: &str = "undecided";

struct Answer<'a> {
    hand: &'a str,
    /// Unless it is the game's.
    target: Option<&'a str>,
    text: Cow<'a, str>,
}

impl Grader {
    fn judge(&self, answer: &Answer<'_>, trace: bool) -> Result<Verdict> {
        let style = hand_style(&self.game);
        let (cards, target) = match answer.target {
            _ if self.target_last => style.hand_and_target(answer.hand)?,
            Some(text) => (style.typed_hand(answer.hand)?, parse_target(text)?),
            None => (style.typed_hand(answer.hand)?, self.game.single_target()?),
        };
        let undecided =
            |cause: Undecided| (false, UNDECIDED, None, String::new(), Some(cause.to_string()));
        let graded = self.grader.grade(&cards, target, &answer.text, trace);
        Ok(graded.map_or_else(undecided, |Traced { verdict, extracted, detail, .. }| {
            (
                verdict.valid,
                verdict.reason,
                verdict.value,
                if trace { extracted } else { String::new() },
                detail,
            )
        }))
    }
}

#[pymethods]
impl Grader {
    #[new]
    fn new(mut keywords: Keywords) -> PyResult<Self> {
        let game = keywords.game()?.resolve_for_any_size().map_err(raised)?;
        let (extract, target_last) = (keywords.extraction()?, keywords.flag("target-last")?);
        keywords.ignore(&[
            "out",
            "force",
            "hand-column",
            "target-column",
            "answer-column",
            "trace",
        ]);
        let limits = keywords.finish()?;
        let grader = grader::Grader::within(&game, extract, limits);
        Ok(Self { grader, game, target_last, threads: limits.threads })
    }

    /// Each item is a hand, a target unless it is the game's, and an answer.
    fn grade(
        &self,
        py: Python<'_>,
        items: Vec<(String, Option<String>, Bound<'_, PyString>)>,
        trace: bool,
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
                Some(pool) => pool
                    .install(|| some.par_iter().map(|answer| self.judge(answer, trace)).collect()),
                None => some.iter().map(|answer| self.judge(answer, trace)).collect(),
            });
            verdicts.extend(graded.map_err(raised)?);
            py.check_signals()?;
        }
        Ok(verdicts)
    }
}
