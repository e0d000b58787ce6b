//! Solves given hands for some columns: the hand of `solve`, or the rows of a user's table or a sample.

use std::collections::BTreeMap;

use make24_core::{
    Allowance, Cancel, Card, Fraction, Outcome, Position, Puzzle, Rational, Result, Rules, Solver,
    Steps, Tuning, Wanted, check_size, fractions,
};

use super::hand_group::HandGroup;
use crate::methods::Choice;
use crate::{Analyser, Analysis};

/// The work that is spent on finding whole steps. Rows depend on it.
const WORK_FOR_WHOLE_STEPS: u64 = 20_000_000;
/// Fewer hands than this are not worth a plan in common.
const LEAST_JOINED_HANDS: usize = 8;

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
    /// The most threads that join one hand.
    threads: usize,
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
            threads: 1,
            cancel: cancel.clone(),
        }
    }

    pub(super) fn on_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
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
        let mut outcomes = if HandGroup::is_worth_a_plan(self.wanted, cards.len()) {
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
        let hands = [cards];
        let given = HandGroup::new(self.rules, self.wanted, &hands, targets);
        let choice = given.choose(self.tuning.depth, self.tuning.search_bytes);
        // The hand gets threads of its own, since a worker that waits for others takes up more hands.
        let threads = HandGroup::threads(&choice, self.tuning, self.threads);
        let own_pool = || rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok();
        let Some(pool) = (!choice.assignment.is_search_alone()).then(own_pool).flatten() else {
            return self.solver.solve(cards, targets);
        };
        let solve = || pool.install(|| given.solve(&choice, self.tuning, &self.cancel));
        std::thread::scope(|scope| scope.spawn(solve).join()).expect("no method panics")
    }

    /// Visits each group of large `puzzles` that have a size and a target in common, and so few different
    /// cards that one join serves them best. It comes with their positions.
    fn each_group(
        &self,
        puzzles: &[Option<&Puzzle>],
        mut visit: impl FnMut(&[usize], &HandGroup<'_>, &Choice) -> Result<()>,
    ) -> Result<()> {
        let mut groups = BTreeMap::<_, (Vec<usize>, Vec<&[Fraction]>)>::new();
        for (row, puzzle) in puzzles.iter().enumerate() {
            if let Some(Puzzle { cards, target }) = puzzle
                && HandGroup::is_worth_a_plan(self.wanted, cards.len())
                && check_size(&self.rules, self.wanted, cards.len()).is_ok()
            {
                groups.entry((cards.len(), *target)).or_default().extend([(row, &cards[..])]);
            }
        }
        groups.retain(|_, (rows, _)| rows.len() >= LEAST_JOINED_HANDS);
        for ((_, target), (rows, hands)) in &groups {
            let targets = std::slice::from_ref(target);
            let [all, first] = [&hands[..], &hands[..1]]
                .map(|hands| HandGroup::new(self.rules, self.wanted, hands, targets));
            let [choice, alone] = [&all, &first]
                .map(|given| given.choose(self.tuning.depth, self.tuning.search_bytes));
            let is_faster = choice.nanoseconds < hands.len() as f64 * alone.nanoseconds;
            if is_faster && !choice.assignment.is_search_alone() {
                visit(rows, &all, &choice)?;
            }
        }
        Ok(())
    }

    /// The outcomes of those `puzzles` that are best joined together, which is done on all threads.
    pub fn joined(&self, puzzles: &[Option<&Puzzle>]) -> Result<Vec<Option<Outcome>>> {
        // The join has the memory of every thread's search.
        let search_bytes = rayon::current_num_threads() * self.tuning.search_bytes;
        let mut outcomes = vec![None; puzzles.len()];
        self.each_group(puzzles, |rows, given, choice| {
            let found =
                given.solve(choice, Tuning { search_bytes, ..self.tuning }, &self.cancel)?;
            rows.iter().zip(found).for_each(|(&row, found)| outcomes[row] = Some(found));
            Ok(())
        })?;
        Ok(outcomes)
    }

    /// For each of `puzzles` that would be [joined](Self::joined), its share of the seconds on one thread.
    pub fn joined_seconds(&self, puzzles: &[Option<&Puzzle>]) -> Vec<Option<f64>> {
        let mut seconds = vec![None; puzzles.len()];
        _ = self.each_group(puzzles, |rows, _, choice| {
            let each = choice.nanoseconds / 1e9 / rows.len() as f64;
            rows.iter().for_each(|&row| seconds[row] = Some(each));
            Ok(())
        });
        seconds
    }

    /// All that the columns say of one puzzle, whose outcome may be `known` already.
    pub fn solve<C: Card>(
        &self,
        puzzle: &Puzzle<C>,
        known: Option<Outcome>,
    ) -> Result<(Outcome, Analysis)> {
        let Puzzle { cards, target } = puzzle;
        let (targets, analyser) = (&[*target], self.analyser.as_ref());
        // Where nothing else is wanted, the search for `needs` also decides the puzzle.
        let deciding = analyser.filter(|_| self.wanted == Wanted::NONE);
        let needs = deciding.map_or(Ok(None), |analyser| analyser.needs(cards, targets))?;
        let decided =
            needs.map(|needs| Outcome { solvable: needs.is_some(), ..Outcome::default() });
        let outcome = match known.or(decided) {
            Some(mut known) => {
                self.prefer_whole_steps(cards, target.value(), &mut known).map(|()| known)?
            }
            None => self.outcomes(cards, targets)?.remove(0),
        };
        let analyse = |analyser: &Analyser| {
            analyser.analyse(cards, targets, &[outcome.solvable], needs.flatten())
        };
        let analysis = analyser.map(analyse).transpose()?.and_then(|mut all| all.pop());
        Ok((outcome, analysis.unwrap_or_default()))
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
            analyser.analyse(cards, targets, &solvable, None)
        });
        Ok((outcomes, analyses.transpose()?.unwrap_or_default()))
    }
}
