//! The join computes the counts and scores of all the hands of a deck at once. It is the
//! inside–outside algorithm over expression trees, in a semiring:
//!
//! ```text
//! totals = Σ outside[u] · inside[x] · inside[y],   over the edges x op y = u
//! ```
//!
//! docs/engine.md gives it in seven steps, and works an example by hand.
//!
//! | module | its job |
//! | --- | --- |
//! | [`game`], [`problem`], [`demand`] | the sums that a game needs, and what they take |
//! | [`graph`], [`space`], [`semiring`] | values and edges; sub-hands and unions; weights |
//! | [`table`], [`tables`] | steps 1 and 2 |
//! | [`sum`], [`kernel`] | steps 3 to 5 |
//! | [`executor`], [`cells`] | step 7, and the totals |
//! | [`read`], [`solutions`] | each hand's outcome, from the totals |

mod cells;
mod context;
mod demand;
mod executor;
mod game;
mod graph;
mod kernel;
mod problem;
mod read;
mod semiring;
mod solutions;
mod space;
mod sum;
mod table;
mod tables;

use self::context::{Context, MemoryBudget};
use self::executor::Executor;
pub use self::executor::{JoinState, Watch};
use self::game::Signs;
use self::graph::{Fractions, Graph, Magnitudes};
use self::problem::Problem;
use self::semiring::Expressions;
use self::solutions::{FormProblem, Solutions};
use self::space::IndexSpace;
use self::tables::{AnyTables, Tables};
use crate::{Cancel, DeckJob, Instructions, Outcome, Result, Share, Solver, Tuning, Wanted};

/// Names the meaning of a saved [`JoinState`]: the problems, their partitions, the positions of their
/// terms, and the words that are saved. It goes up with any change to those.
pub const JOIN_LAYOUT: u32 = 5;

/// The join's own searches share tables of up to this many cards.
const SEARCH_DEPTH: usize = 4;

/// The tables of one game, ready to be joined. [`start`](Self::start) gives an empty state,
/// [`run`](Self::run) fills it, and [`outcomes`](Self::outcomes) reads rows out of it.
pub struct Join<'g> {
    game: DeckJob<'g>,
    expressions: Option<Box<dyn AnyTables + 'g>>,
    solutions: Option<Solutions<'g>>,
    /// Chooses among equally easy witnesses, where their steps do not.
    tie_breaker: Solver,
    /// The budget and the expected time of each problem, in the order in which they are run.
    plans: Vec<(MemoryBudget, f64)>,
    instructions: Instructions,
    cancel: Cancel,
}

impl<'g> Join<'g> {
    /// Builds the tables, for a game that [`DeckJob::join_demand`] accepts. `tuning` is for the join's
    /// own searches. While none is running, their memory holds more edges and larger batches.
    pub fn new(
        game: DeckJob<'g>,
        tuning: Tuning,
        instructions: Instructions,
        cancel: Cancel,
    ) -> Result<Self> {
        assert!(game.is_served(), "the join would not be exact for this game");
        let tuning = Tuning { depth: SEARCH_DEPTH, sweep: false, ..tuning };
        let solutions =
            game.counts_solutions().then(|| Solutions::new(game, tuning, &cancel)).transpose()?;
        let solver = |wanted, tuning| Solver::new(game.rules, wanted, tuning, cancel.clone());
        let tie_breaker = solver(Wanted::EASIEST, Tuning { depth: 0, ..tuning });
        let counter = game
            .has_formula()
            .then(|| solver(Wanted { expressions: true, ..Wanted::NONE }, tuning));
        let plans = game.plans(tuning.shared_bytes as f64 / Tuning::SHARED);
        let mut join =
            Self { game, expressions: None, solutions, tie_breaker, plans, instructions, cancel };
        let Signs { counted, scored } = game.signs();
        let build = match (game.has_magnitudes(), counted, scored) {
            (false, _, 0) => Self::build::<Fractions, 1, 0>,
            (false, _, _) => Self::build::<Fractions, 1, 1>,
            (true, 1, 0) => Self::build::<Magnitudes, 1, 0>,
            (true, 1, _) => Self::build::<Magnitudes, 1, 1>,
            (true, _, 0) => Self::build::<Magnitudes, 2, 0>,
            (true, _, 1) => Self::build::<Magnitudes, 2, 1>,
            (true, _, _) => Self::build::<Magnitudes, 2, 2>,
        };
        if game.counts_expressions() {
            join.expressions = Some(build(&join, counter.as_ref())?);
        }
        Ok(join)
    }

    /// Builds the tables of expressions in one graph, with C counts and S scores in an element.
    fn build<G: Graph + 'g, const C: usize, const S: usize>(
        &self,
        counter: Option<&Solver>,
    ) -> Result<Box<dyn AnyTables + 'g>> {
        let context = self.context(0, self.game.problem_of_expressions());
        let semiring = Expressions::<G, C, S>::new(G::new(self.game.rules));
        Ok(Box::new(Tables::new(context, semiring)?.with_annihilators(counter)?))
    }

    fn context(&self, number: usize, problem: Problem<'g>) -> Context<'g> {
        let (space, (budget, _)) = (IndexSpace::new(&problem), self.plans[number]);
        let (instructions, cancel) = (self.instructions, self.cancel.clone());
        Context { problem, space, budget, instructions, cancel }
    }

    fn form_problems(&self) -> &[FormProblem<'g>] {
        self.solutions.as_ref().map_or(&[], |solutions| &solutions.problems)
    }

    /// The state before any work.
    pub fn start(&self) -> JoinState {
        let expressions = self.expressions.iter().map(|tables| &tables.context().problem);
        let forms = self.form_problems().iter().map(|forms| &forms.problem);
        JoinState::new(&Vec::from_iter(expressions.chain(forms)), self.expressions.is_some())
    }

    /// Does the rest of one share of the work, from wherever `state` stands.
    pub fn run(&self, state: &mut JoinState, share: Share, watch: &Watch<'_>) -> Result<()> {
        let mut executor = Executor::new(state, share, watch);
        let all_time: f64 = self.plans.iter().map(|(_, time)| time).sum();
        let fractions = Vec::from_iter(self.plans.iter().map(|(_, time)| time / all_time));
        let result = (executor.resume(&fractions)..fractions.len()).try_for_each(|number| {
            if let (Some(tables), 0) = (&self.expressions, number) {
                return executor.solve(&**tables, fractions[number]);
            }
            // No witness is traced through the tables of forms, so each is dropped once it is used.
            let forms = &self.form_problems()[number - usize::from(self.expressions.is_some())];
            let tables =
                Tables::new(self.context(number, forms.problem.clone()), forms.semiring())?;
            executor.solve(&tables, fractions[number])
        });
        executor.finish(result)
    }

    /// The outcome of each of `hands` for each target, once `state` holds every share. A hand must be
    /// sorted, unless the order is fixed.
    pub fn outcomes(&self, state: &JoinState, hands: &[&[u64]]) -> Result<Vec<Outcome>> {
        let (of_expressions, of_forms) = state.cells.split_at(self.expressions.is_some().into());
        let DeckJob { targets, wanted, .. } = self.game;
        let mut outcomes = match &self.expressions {
            Some(tables) if !state.settled.is_empty() => {
                tables.settled_outcomes(&state.settled, hands)
            }
            Some(tables) => tables.outcomes(&of_expressions[0], hands),
            None => vec![Outcome::default(); hands.len() * targets.len()],
        };
        for (hand, outcomes) in hands.iter().zip(outcomes.chunks_mut(targets.len())) {
            for (outcome, target) in outcomes.iter_mut().zip(targets).filter(|_| wanted.easiest()) {
                if outcome.solvable && outcome.witness.is_none() {
                    outcome.witness =
                        self.tie_breaker.solve(hand, &[*target])?.swap_remove(0).witness;
                }
            }
            let may_be_solvable =
                self.expressions.is_none() || outcomes.iter().any(|outcome| outcome.solvable);
            let Some(solutions) = self.solutions.as_ref().filter(|_| may_be_solvable) else {
                continue;
            };
            for (outcome, count) in outcomes.iter_mut().zip(solutions.count(of_forms, hand)) {
                let agrees = self.expressions.is_none() || outcome.solvable == (count > 0);
                assert!(agrees, "the two semirings disagree about {hand:?}");
                (outcome.solvable, outcome.solutions) = (count > 0, count);
            }
        }
        Ok(outcomes)
    }
}
