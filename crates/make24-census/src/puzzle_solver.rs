//! Solves single puzzles for some columns: the rows of a user's table, or of a sample.

use make24_core::{Card, Fraction, Outcome, Result};

use crate::{Answers, HandSolver, Questions};

/// Gives all that its columns say of one hand and one target.
pub struct PuzzleSolver {
    pub(crate) solver: HandSolver,
    pub(crate) questions: Option<Questions>,
}

impl PuzzleSolver {
    /// # Errors
    ///
    /// If a search is stopped.
    pub fn solve(&self, cards: &[impl Card], target: Fraction) -> Result<(Outcome, Answers)> {
        let outcome = self.solver.solve(cards, &[target])?.remove(0);
        let answers = match &self.questions {
            Some(questions) => questions.answer(cards, &[target], &[outcome.solvable])?.remove(0),
            None => Answers::default(),
        };
        Ok((outcome, answers))
    }

    /// Likewise for each of the sorted `targets`, which share their search.
    ///
    /// # Errors
    ///
    /// If a search is stopped.
    pub fn solve_each(
        &self,
        cards: &[impl Card],
        targets: &[Fraction],
    ) -> Result<(Vec<Outcome>, Vec<Answers>)> {
        let outcomes = self.solver.solve(cards, targets)?;
        let solvable = Vec::from_iter(outcomes.iter().map(|outcome| outcome.solvable));
        let answers =
            self.questions.as_ref().map(|questions| questions.answer(cards, targets, &solvable));
        Ok((outcomes, answers.transpose()?.unwrap_or_default()))
    }
}
