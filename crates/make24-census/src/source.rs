//! Computes the rows of any hands of a census, by the method that its plan chose.

use std::ops::Range;

use make24_core::{
    Instructions, Join, Outcome, Result, Share, Solver, TargetBits, Totals, Wanted, Watch,
};

use crate::plan::left_to_solver;
use crate::{Census, Hand, Method, Progress, Rows, Targets};

/// What tells the solvable rows from the others.
enum Decider<'c> {
    Join(Box<Join<'c>>, Totals),
    Bits(TargetBits<'c>),
    Solver,
}

/// A census with its tables built. Its methods belong inside
/// [`Resources::install`](crate::Resources::install), and fail only if the work is stopped.
pub struct Source<'c> {
    pub(crate) census: &'c Census,
    decider: Decider<'c>,
    /// For whatever the decider does not give.
    solver: Solver,
}

impl<'c> Source<'c> {
    /// Builds the tables. A join must then be run before rows are read.
    pub fn new(census: &'c Census, progress: &dyn Progress) -> Result<Self> {
        progress.phase("building tables", census.times.tables);
        let (game, cancel) = (&census.game, &census.resources.cancel);
        let (decider, wanted) = match census.method {
            Method::Join => {
                let join = Join::new(census.join_game(), census.tuning, cancel.clone())?;
                let totals = join.totals();
                (Decider::Join(Box::new(join), totals), left_to_solver(census.wanted()))
            }
            Method::Bits => {
                let bits =
                    TargetBits::new(&census.hands, game.cards, game.rules, &game.targets, cancel)?;
                (Decider::Bits(bits), left_to_solver(census.wanted()))
            }
            Method::Search | Method::Sweep => (Decider::Solver, census.wanted()),
        };
        let solver = Solver::new(game.rules, wanted, census.tuning, cancel.clone());
        Ok(Self { census, decider, solver })
    }

    /// Builds the tables and runs the whole join, with no checkpoints.
    pub fn ready(census: &'c Census, progress: &dyn Progress) -> Result<Self> {
        let mut source = Self::new(census, progress)?;
        if let Some((join, totals)) = source.join() {
            progress.phase("joining", census.times.join);
            let watch = Watch { progress: &|done| progress.advance(done), ..Watch::NONE };
            join.run(totals, Share::WHOLE, Instructions::best(), &watch)?;
        }
        Ok(source)
    }

    /// The join and its state, where that is the method.
    pub fn join(&mut self) -> Option<(&Join<'c>, &mut Totals)> {
        match &mut self.decider {
            Decider::Join(join, totals) => Some((join, totals)),
            Decider::Bits(_) | Decider::Solver => None,
        }
    }

    pub(crate) fn rows(&self, ids: Range<u64>) -> Result<Rows<'c>> {
        let (census, game) = (self.census, &self.census.game);
        let hands = (ids.end - ids.start) as usize;
        let has_outcomes = census.wanted() != Wanted::NONE;
        let mut rows = Rows {
            deck: &game.deck,
            hands: Vec::with_capacity(hands),
            targets: Targets::Shared(&game.targets),
            solvable: Vec::with_capacity(hands * game.targets.len()),
            outcomes: Vec::new(),
        };
        for id in ids {
            census.resources.cancel.check()?;
            let cards = census.hands.unrank(game.cards, id);
            if let (Decider::Bits(bits), false) = (&self.decider, has_outcomes) {
                rows.solvable.extend(bits.solvable(&cards, &game.targets));
            } else {
                let outcomes = self.outcomes(id, &cards)?;
                rows.solvable.extend(outcomes.iter().map(|outcome| outcome.solvable));
                if has_outcomes && hands == 1 {
                    // One hand may have a million, which are better not copied.
                    rows.outcomes = outcomes;
                } else if has_outcomes {
                    rows.outcomes.extend(outcomes);
                }
            }
            rows.hands.push(Hand { id: Some(id), cards });
        }
        Ok(rows)
    }

    fn outcomes(&self, id: u64, cards: &[u64]) -> Result<Vec<Outcome>> {
        let targets = &self.census.game.targets;
        let mut outcomes = match &self.decider {
            Decider::Solver => return self.solver.solve(cards, targets),
            Decider::Join(join, totals) => {
                let mut outcomes = Vec::with_capacity(targets.len());
                for target in 0..targets.len() {
                    let outcome = join.outcome(totals, id, cards, target)?;
                    // The join may have counted only to tell which rows are solvable.
                    let is_wanted = self.census.wanted().expressions;
                    let expressions = if is_wanted { outcome.expressions } else { 0 };
                    outcomes.push(Outcome { expressions, ..outcome });
                }
                outcomes
            }
            Decider::Bits(bits) => {
                let solvable = bits.solvable(cards, targets).into_iter();
                solvable.map(|solvable| Outcome { solvable, ..Outcome::default() }).collect()
            }
        };
        if left_to_solver(self.census.wanted()) != Wanted::NONE {
            self.complete(cards, &mut outcomes)?;
        }
        Ok(outcomes)
    }

    /// Adds what only the solver gives to the outcomes that are known to be solvable.
    fn complete(&self, cards: &[u64], outcomes: &mut [Outcome]) -> Result<()> {
        let rows = self.census.game.targets.iter().zip(&*outcomes);
        let made: Vec<i64> =
            rows.filter_map(|(&target, row)| row.solvable.then_some(target)).collect();
        if !made.is_empty() {
            let solvable = outcomes.iter_mut().filter(|outcome| outcome.solvable);
            for (outcome, more) in solvable.zip(self.solver.solve(cards, &made)?) {
                assert!(more.solvable, "two methods disagree about {cards:?}");
                outcome.solutions = more.solutions;
                outcome.witness = outcome.witness.take().or(more.witness);
            }
        }
        Ok(())
    }
}
