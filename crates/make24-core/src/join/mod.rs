//! Weighs every hand of a deck at once, with values first.
//!
//! Each relation between three values is found once for the whole deck, and the rest is sparse
//! linear algebra on polynomials that have a term for each sub-hand. docs/engine.md works a small
//! join by hand.
//!
//! | part | alone knows |
//! | --- | --- |
//! | [`graph`] | values, and the rules that link them |
//! | [`space`] | how sub-hands unite |
//! | [`weights`] | what is summed: expressions with their scores, or reduced forms |
//! | [`kernel`] | how polynomials are multiplied |
//! | [`run`] | the cuts, the slices and the totals |
//! | [`solutions`] | how a hand's distinct solutions follow from the forms |

mod demand;
mod game;
mod graph;
mod kernel;
mod run;
mod solutions;
mod space;
mod weights;

use self::game::Choice;
use self::graph::Graph;
use self::run::{Cells, Course, Engine, Layer, Means, Progress, TaskId, Weighing};
pub use self::run::{Share, Totals, Watch};
use self::solutions::Solutions;
use self::weights::Expressions;
use crate::{Cancel, DeckJob, Instructions, Outcome, Result, Solver, Tuning, Wanted};

/// Names what saved [`Totals`] mean: the layers, the tasks and what each adds, the positions of the
/// terms, and the words that are saved. It goes up with any change to those.
pub const JOIN_LAYOUT: u32 = 3;

/// The join's own searches share tables of up to this many cards.
const SEARCH_DEPTH: usize = 4;

/// The levels of one game, ready to be joined.
///
/// ```
/// # use make24_core::*;
/// let hands = Multisets::new(Deck::new((1..=13).map(|value| (value, Some(4))))?, 4);
/// let wanted = Wanted { expressions: true, ..Wanted::default() };
/// let game = DeckJob { hands: &hands, cards: 4, dealt: hands.count(4), rules: Rules::default(), targets: &[24], wanted };
/// let join = Join::new(game, Tuning::within(1 << 28, 1), Instructions::best(), Cancel::default())?;
/// let mut totals = join.totals();
/// join.run(&mut totals, Share::WHOLE, &Watch::NONE)?;
/// assert_eq!(join.outcomes(&totals, &[&[3, 3, 8, 8]])?[0].expressions, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Join<'g> {
    game: DeckJob<'g>,
    expressions: Option<Box<dyn Weighing + 'g>>,
    solutions: Option<Solutions<'g>>,
    /// Chooses among equally easy witnesses, where their steps do not.
    referee: Solver,
    /// By layer.
    means: Vec<Means>,
}

impl<'g> Join<'g> {
    /// Builds the levels, for a game that [`DeckJob::join_demand`] accepts. `tuning` is for the join's
    /// own searches. While there are none, their memory holds more links and larger batches.
    ///
    /// # Errors
    ///
    /// If it is cancelled, or one of those searches outgrows its share.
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
        let referee = solver(Wanted::EASIEST, Tuning { depth: 0, ..tuning });
        let counter = game
            .absorbs_by_formula()
            .then(|| solver(Wanted { expressions: true, ..Wanted::NONE }, tuning));
        let rooms = game.rooms(tuning.shared_bytes as f64 / Tuning::SHARED);
        let means = Vec::from_iter(rooms.into_iter().map(|room| Means {
            room,
            blocks: 1,
            instructions,
            cancel: cancel.clone(),
        }));
        let builder = || Builder {
            layer: game.layer_of_expressions(),
            counter: counter.as_ref(),
            means: &means[0],
        };
        let expressions = game.weighs_expressions().then(|| game.choose(builder())).transpose()?;
        Ok(Self { game, expressions, solutions, referee, means })
    }

    fn layers_of_forms(&self) -> &[solutions::FormLayer<'g>] {
        self.solutions.as_ref().map_or(&[], |solutions| &solutions.layers)
    }

    /// The state before any work.
    pub fn totals(&self) -> Totals {
        let cells =
            |layer: &Layer<'_>, is_scored| Cells::new(layer.cells(), is_scored, layer.is_traced);
        let expressions =
            self.expressions.iter().map(|engine| cells(engine.layer(), self.game.wanted.scores()));
        let forms = self.layers_of_forms().iter().map(|forms| cells(&forms.layer, false));
        Totals::new(expressions.chain(forms).collect(), self.expressions.is_some())
    }

    /// Does the rest of one share of the work, from wherever `totals` stand.
    ///
    /// # Errors
    ///
    /// Only if it is cancelled.
    pub fn run(&self, totals: &mut Totals, share: Share, watch: &Watch<'_>) -> Result<()> {
        let (course, times) = (Course::new(totals, share, watch), self.game.nanoseconds_by_layer());
        let run_layer = |(number, time): (usize, &f64)| {
            let (id, progress) =
                (TaskId::of_layer(number), Progress::WHOLE.part(time / times.iter().sum::<f64>()));
            course.once(id, progress, || match (&self.expressions, number) {
                (Some(engine), 0) => engine.run(&course, id, progress, &self.means[number]),
                // No witness is traced through these levels, so each layer's go before the next is built.
                _ => {
                    let forms =
                        &self.layers_of_forms()[number - usize::from(self.expressions.is_some())];
                    let engine = Engine::new(
                        forms.layer.clone(),
                        forms.weights(),
                        None,
                        &self.means[number],
                    )?;
                    engine.run(&course, id, progress, &self.means[number])
                }
            })
        };
        let result = times.iter().enumerate().try_for_each(run_layer);
        course.end(result)
    }

    /// For each of `hands` its outcome for each target, once `totals` hold every share. A hand is
    /// sorted, unless the order is fixed.
    ///
    /// # Errors
    ///
    /// If the search of a tied witness is cancelled, or outgrows its share.
    pub fn outcomes(&self, totals: &Totals, hands: &[&[u64]]) -> Result<Vec<Outcome>> {
        let (of_expressions, of_forms) = totals.layers.split_at(self.expressions.is_some().into());
        let targets = self.game.targets.len();
        let mut outcomes = match &self.expressions {
            Some(engine) => {
                engine.read(&of_expressions[0], hands, self.game.wanted, &self.referee)?
            }
            None => vec![Outcome::default(); hands.len() * targets],
        };
        let Some(solutions) = &self.solutions else { return Ok(outcomes) };
        for (hand, outcomes) in hands.iter().zip(outcomes.chunks_mut(targets)) {
            if self.expressions.is_some() && !outcomes.iter().any(|outcome| outcome.solvable) {
                continue;
            }
            for (outcome, count) in outcomes.iter_mut().zip(solutions.count(of_forms, hand)) {
                let agrees = self.expressions.is_none() || outcome.solvable == (count > 0);
                assert!(agrees, "two weights disagree about {hand:?}");
                (outcome.solvable, outcome.solutions) = (count > 0, count);
            }
        }
        Ok(outcomes)
    }
}

/// Builds the engine of expressions that a game chooses.
struct Builder<'b, 'g> {
    layer: Layer<'g>,
    counter: Option<&'b Solver>,
    means: &'b Means,
}

impl<'g> Choice for Builder<'_, 'g> {
    type Made = Result<Box<dyn Weighing + 'g>>;

    fn make<G: Graph + 'static, const C: usize, const S: usize>(
        self,
        graph: impl FnOnce() -> G,
    ) -> Self::Made {
        let weights = Expressions::<G, C, S>::new(graph());
        Ok(Box::new(Engine::new(self.layer, weights, self.counter, self.means)?))
    }
}
