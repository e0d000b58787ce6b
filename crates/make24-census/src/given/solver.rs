//! Solves given hands for some columns: the hand of `solve`, or the rows of a user's table or a sample.

use make24_core::{
    Cancel, Card, Fraction, Outcome, Puzzle, Result, Rules, Solver, Tuning, Wanted, fractions,
};

use super::hand::GivenHand;
use crate::{Analyser, Analysis};

/// Solves each hand by the fastest methods for it. It fails only if a search is stopped.
pub struct PuzzleSolver {
    /// The solver of most hands, which keeps its tables from one to the next.
    pub solver: Solver,
    analyser: Option<Analyser>,
    rules: Rules,
    wanted: Wanted,
    tuning: Tuning,
    cancel: Cancel,
}

impl PuzzleSolver {
    pub(super) fn new(
        rules: Rules,
        wanted: Wanted,
        tuning: Tuning,
        cancel: &Cancel,
        analyser: Option<Analyser>,
    ) -> Self {
        let solver = Solver::new(rules, wanted, tuning, cancel.clone());
        Self { solver, analyser, rules, wanted, tuning, cancel: cancel.clone() }
    }

    /// The outcome for each of the ascending `targets`.
    pub fn outcomes<C: Card>(&self, cards: &[C], targets: &[C::Target]) -> Result<Vec<Outcome>> {
        if GivenHand::is_worth_a_plan(self.wanted, cards.len()) {
            self.planned(&fractions(cards), &fractions(targets))
        } else {
            self.solver.solve(cards, targets)
        }
    }

    fn planned(&self, cards: &[Fraction], targets: &[Fraction]) -> Result<Vec<Outcome>> {
        let hand = GivenHand::new(self.rules, self.wanted, cards, targets);
        let choice = hand.choose(self.tuning.depth, self.tuning.search_bytes);
        // The hand gets a thread of its own, since a worker that waits for others takes up more hands.
        let own_thread = || rayon::ThreadPoolBuilder::new().num_threads(1).build().ok();
        let Some(pool) = (!choice.assignment.is_search_alone()).then(own_thread).flatten() else {
            return self.solver.solve(cards, targets);
        };
        let solve = || pool.install(|| hand.solve(&choice, self.tuning, &self.cancel));
        std::thread::scope(|scope| scope.spawn(solve).join()).expect("no method panics")
    }

    /// All that the columns say of one puzzle.
    pub fn solve<C: Card>(&self, puzzle: &Puzzle<C>) -> Result<(Outcome, Analysis)> {
        let (mut outcomes, mut analyses) = self.solve_each(&puzzle.cards, &[puzzle.target])?;
        Ok((outcomes.remove(0), analyses.pop().unwrap_or_default()))
    }

    /// All that the columns say of a hand and each of the ascending `targets`, which share their
    /// search. There are no analyses unless a column needs them.
    pub fn solve_each<C: Card>(
        &self,
        cards: &[C],
        targets: &[C::Target],
    ) -> Result<(Vec<Outcome>, Vec<Analysis>)> {
        let outcomes = self.outcomes(cards, targets)?;
        let analyses = self.analyser.as_ref().map(|analyser| {
            let solvable = Vec::from_iter(outcomes.iter().map(|outcome| outcome.solvable));
            analyser.analyse(cards, targets, &solvable)
        });
        Ok((outcomes, analyses.transpose()?.unwrap_or_default()))
    }
}
