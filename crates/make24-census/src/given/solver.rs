//! Solves given hands for some columns: the hand of `solve`, or the rows of a user's table or a sample.

use make24_core::{
    Allowance, Cancel, Card, Fraction, Outcome, Position, Puzzle, Rational, Result, Rules, Solver,
    Steps, Tuning, Wanted, fractions,
};

use super::hand::GivenHand;
use crate::{Analyser, Analysis};

/// The work that is spent on finding whole steps. Rows depend on it.
const WORK_FOR_WHOLE_STEPS: u64 = 20_000_000;

/// Solves each hand by the fastest methods for it. It fails only if a search is stopped.
pub struct PuzzleSolver {
    /// The solver of most hands, which keeps its tables from one to the next.
    pub solver: Solver,
    analyser: Option<Analyser>,
    /// The solver of whole steps, where they are preferred and the game allows others.
    of_whole_steps: Option<Solver>,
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
        Self {
            solver,
            analyser,
            of_whole_steps: None,
            rules,
            wanted,
            tuning,
            cancel: cancel.clone(),
        }
    }

    /// `is_read` says that the witnesses are for people to read or for models to learn from. A
    /// witness that no score chose then has whole steps, if any solution does.
    #[must_use]
    pub fn for_worked_answers(self, is_read: bool) -> Self {
        // With no shared tables, the work that a hand takes does not depend on those before it.
        let (rules, tuning) = (
            Rules { steps: Steps::Integer, ..self.rules },
            Tuning { shared_bytes: 0, ..self.tuning },
        );
        let solver = || Solver::new(rules, Wanted::WITNESS, tuning, self.cancel.clone());
        Self { of_whole_steps: (is_read && self.rules.steps == Steps::Any).then(solver), ..self }
    }

    /// Replaces the witness of `outcome`, as [`for_worked_answers`](Self::for_worked_answers) says.
    pub fn prefer_whole_steps(
        &self,
        cards: &[impl Card],
        target: Fraction,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let Some((solver, witness)) = self.of_whole_steps.as_ref().zip(outcome.witness.as_mut())
        else {
            return Ok(());
        };
        if outcome.complexity.is_none() && target.is_integer() && witness.has_fraction(&self.rules)
        {
            let allowance = Allowance { work: WORK_FOR_WHOLE_STEPS, cancel: &self.cancel };
            let found = solver.finish(
                &Position::dealt(&fractions(cards), &self.rules),
                target,
                allowance,
            )?;
            if let Some(whole) = found.and_then(|found| found.witness) {
                *witness = whole;
            }
        }
        Ok(())
    }

    /// The outcome for each of the ascending `targets`.
    pub fn outcomes<C: Card>(&self, cards: &[C], targets: &[C::Target]) -> Result<Vec<Outcome>> {
        let mut outcomes = if GivenHand::is_worth_a_plan(self.wanted, cards.len()) {
            self.planned(&fractions(cards), &fractions(targets))?
        } else {
            self.solver.solve(cards, targets)?
        };
        for (target, outcome) in targets.iter().zip(&mut outcomes) {
            self.prefer_whole_steps(cards, target.value(), outcome)?;
        }
        Ok(outcomes)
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
