//! `--against`: how the verdicts compare with the owner's own labels.

use make24_tables::{Batch, PuzzleRow, excerpt, list_items};
use serde::Serialize;

use crate::operations::grader::Traced;
use crate::operations::{Failure, Result};

/// How many disagreements are shown.
const SHOWN: usize = 10;
const RIGHT: [&str; 14] = [
    "true", "t", "yes", "y", "correct", "right", "valid", "pass", "passed", "ok", "对", "正确",
    "✓", "✔",
];
const WRONG: [&str; 14] = [
    "false",
    "f",
    "no",
    "n",
    "incorrect",
    "wrong",
    "invalid",
    "fail",
    "failed",
    "错",
    "错误",
    "✗",
    "✘",
    "×",
];

/// The answers by their verdict and their label.
#[derive(Default, Serialize)]
pub struct Agreement {
    /// The column of labels.
    pub column: String,
    /// Valid, and labelled right.
    pub both_valid: u64,
    /// Invalid, and labelled wrong.
    pub both_invalid: u64,
    /// Valid, but labelled wrong.
    pub only_make24: u64,
    /// Invalid, but labelled right.
    pub only_label: u64,
    /// The answers with no label that could be read.
    pub unlabelled: u64,
    /// The first answers on which the two differ.
    pub disagreements: Vec<Disagreement>,
}

/// An answer whose verdict is not its label.
#[derive(Serialize)]
pub struct Disagreement {
    /// Where the answer is, such as `line 7`.
    pub place: String,
    /// Whether the answer is labelled right.
    pub label: bool,
    pub reason: &'static str,
    /// The text that was judged.
    pub extracted: String,
}

/// Whether a cell says right or wrong. A partial score, such as 0.1, says neither.
fn label(cell: &str) -> Option<bool> {
    let word = cell.trim().to_lowercase();
    match word.parse::<f64>() {
        Ok(score) => (score == 0.0 || score == 1.0).then_some(score == 1.0),
        Err(_) => {
            (RIGHT.contains(&&*word) || WRONG.contains(&&*word)).then(|| RIGHT.contains(&&*word))
        }
    }
}

/// A label for each of the row's answers.
fn labels(puzzle: &PuzzleRow<'_>) -> Vec<Option<bool>> {
    let cells = list_items(&puzzle.label).unwrap_or_else(|| vec![puzzle.label.clone()]);
    if cells.len() == puzzle.answers.len() {
        cells.iter().map(|cell| label(cell)).collect()
    } else {
        vec![None; puzzle.answers.len()]
    }
}

impl Agreement {
    pub(super) fn new(column: String) -> Self {
        Self { column, ..Self::default() }
    }

    /// The answers that have both a verdict and a label.
    pub fn compared(&self) -> u64 {
        self.both_valid + self.both_invalid + self.only_make24 + self.only_label
    }

    /// Refuses a column whose first cells that are filled hold no label.
    pub(super) fn check<'p>(
        &self,
        puzzles: impl Iterator<Item = &'p PuzzleRow<'p>> + Clone,
    ) -> Result<()> {
        let has_labels = self.compared() > 0
            || puzzles.clone().any(|puzzle| labels(puzzle).iter().any(Option::is_some));
        match puzzles.map(|puzzle| puzzle.label.trim()).find(|cell| !has_labels && !cell.is_empty())
        {
            Some(cell) => {
                Err(Failure::NoLabels { column: excerpt(&self.column), cell: excerpt(cell) })
            }
            None => Ok(()),
        }
    }

    /// Counts the answers of one row, and says of each whether its label agrees.
    pub(super) fn add(
        &mut self,
        puzzle: &PuzzleRow<'_>,
        verdicts: &[Option<Traced>],
        batch: &Batch,
    ) -> Vec<Option<bool>> {
        let compare = |(at, (label, traced)): (usize, (Option<bool>, &Option<Traced>))| {
            let traced = traced.as_ref()?;
            *match (traced.verdict.valid, label) {
                (true, Some(true)) => &mut self.both_valid,
                (false, Some(false)) => &mut self.both_invalid,
                (true, Some(false)) => &mut self.only_make24,
                (false, Some(true)) => &mut self.only_label,
                (_, None) => &mut self.unlabelled,
            } += 1;
            let (label, agrees) = (label?, label? == traced.verdict.valid);
            if !agrees && self.disagreements.len() < SHOWN {
                let which =
                    if verdicts.len() > 1 { format!(", answer {}", at + 1) } else { String::new() };
                let place = batch.place_of(puzzle.position) + &which;
                self.disagreements.push(Disagreement {
                    place,
                    label,
                    reason: traced.verdict.reason,
                    extracted: traced.extracted.clone(),
                });
            }
            Some(agrees)
        };
        labels(puzzle).into_iter().zip(verdicts).enumerate().map(compare).collect()
    }
}
