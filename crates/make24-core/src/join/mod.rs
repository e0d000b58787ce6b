//! Weighs every hand of a deck at once.
//!
//! Tables of sub-hands are built up from the cards and down from the target, and are joined by
//! value: one probe of an index serves every hand that contains the combined cards. [`passes`]
//! says how an expression is cut, [`weight`] what is added up, [`kernel`] how, and [`engine`] in what
//! order. One [`layer`] weighs the expressions, and some more the forms that [`solutions`] counts.
//! Values are unreduced fractions in doubles, under the bound of [`fast`](crate::number).
//! docs/engine.md works a small join by hand.

mod absorbed;
mod batch;
mod block;
mod builder;
mod clue;
mod demand;
mod dispatch;
mod engine;
mod expressions;
mod forms;
mod game;
mod index;
mod kept_witnesses;
mod kernel;
mod lanes;
mod layer;
mod link;
mod outcomes;
mod passes;
mod probe;
mod ranking;
mod selections;
mod signs;
mod slots;
mod solutions;
mod spare;
mod stage;
mod sweep;
mod tables;
mod totals;
mod trace;
mod unions;
mod weight;

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

pub use dispatch::Instructions;
pub use sweep::{Sweep, Sweeper};
pub use totals::Totals;

use self::engine::{Course, Engine};
use self::expressions::Expressions;
use self::forms::Forms;
use self::layer::Layer;
use self::outcomes::Weighing;
use self::passes::Pass;
use self::solutions::Solutions;
use self::totals::{Cells, Position};
use crate::{Cancel, DeckJob, Outcome, Result, Solver, Tuning, Wanted};

/// Names what saved [`Totals`] mean: the layers, the passes and their order, the blocks, who owns
/// them and what each adds, the scale of the counts, and the words that are saved. It goes up with any change to those.
pub const JOIN_LAYOUT: u32 = 2;
/// This one has a layer of expressions and no other, with the same work in the same order. So it is
/// read as the start of a join of today's.
pub const FIRST_LAYOUT: u32 = 1;

/// The join's own searches share tables of up to this many cards.
const SEARCH_DEPTH: usize = 4;

/// One of several shares of some work. The shares are disjoint, and together cover it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// Which share this is, from 0.
    pub index: u32,
    /// How many shares there are.
    pub count: u32,
}

impl Share {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Pieces are dealt round, since neighbours cost about the same.
    pub fn owns(self, piece: u64) -> bool {
        piece % u64::from(self.count) == u64::from(self.index)
    }
}

/// How a caller follows a join.
pub struct Watch<'a> {
    /// Takes the fraction done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Takes a state from which the join can go on. It is also called on being cancelled. If it
    /// breaks, the join ends as if it were.
    pub checkpoint: &'a (dyn Fn(&Totals) -> ControlFlow<()> + Sync),
    /// The least time between checkpoints.
    pub interval: Duration,
}

impl Watch<'_> {
    /// Neither progress nor checkpoints.
    pub const NONE: Watch<'static> = Watch {
        progress: &|_| (),
        checkpoint: &|_| ControlFlow::Continue(()),
        interval: Duration::from_secs(3_600),
    };
}

/// The tables of one game, ready to be joined.
///
/// ```
/// # use make24_core::*;
/// let hands = Multisets::new(Deck::new((1..=13).map(|value| (value, Some(4))))?, 4);
/// let wanted = Wanted { expressions: true, ..Wanted::default() };
/// let game = DeckJob { hands: &hands, cards: 4, dealt: hands.count(4), rules: Rules::default(), targets: &[24], wanted };
/// let join = Join::new(game, Tuning::within(1 << 28, 1), Cancel::default())?;
/// let mut totals = join.totals();
/// join.run(&mut totals, Share::WHOLE, Instructions::best(), &Watch::NONE)?;
/// assert_eq!(join.outcomes(&totals, &[&[3, 3, 8, 8]])[0].expressions, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Join<'g> {
    game: DeckJob<'g>,
    expressions: Option<Box<dyn Weighing + 'g>>,
    solutions: Option<Solutions<'g>>,
    cancel: Cancel,
}

impl<'g> Join<'g> {
    /// Builds the tables, for a game that [`DeckJob::join_demand`] accepts. `tuning` is for the searches
    /// of what a zero absorbs, and of the cards that a form leaves spare.
    ///
    /// # Errors
    ///
    /// If it is cancelled, or one of those searches outgrows its share.
    pub fn new(game: DeckJob<'g>, tuning: Tuning, cancel: Cancel) -> Result<Self> {
        assert!(game.is_served(), "the join would not be exact for this game");
        let tuning = Tuning { depth: SEARCH_DEPTH, sweep: false, ..tuning };
        let solutions =
            game.counts_solutions().then(|| Solutions::new(game, tuning, &cancel)).transpose()?;
        let weighing = || -> Result<Box<dyn Weighing + 'g>> {
            let layer = game.layer_of_expressions();
            let counts = Wanted { expressions: true, ..Wanted::NONE };
            let counter = game
                .absorbs_by_formula()
                .then(|| Solver::new(game.rules, counts, tuning, cancel.clone()));
            Ok(match game.scored_signs() {
                0 => Box::new(Engine::<Expressions<0>>::new(layer, counter.as_ref(), &cancel)?),
                1 => Box::new(Engine::<Expressions<1>>::new(layer, counter.as_ref(), &cancel)?),
                _ => Box::new(Engine::<Expressions<2>>::new(layer, counter.as_ref(), &cancel)?),
            })
        };
        let expressions = game.weighs_expressions().then(weighing).transpose()?;
        Ok(Self { game, expressions, solutions, cancel })
    }

    fn layers_of_forms(&self) -> &[Layer<'g>] {
        self.solutions.as_ref().map_or(&[], |solutions| &solutions.layers)
    }

    /// The state before any work.
    pub fn totals(&self) -> Totals {
        let scored = self.game.wanted.scores();
        let cells =
            |layer: &Layer<'_>, scored| Cells::new(layer.cells(), scored, layer.keeps_clues());
        let expressions = self.expressions.iter().map(|engine| cells(engine.layer(), scored));
        let forms = self.layers_of_forms().iter().map(|layer| cells(layer, false));
        Totals {
            position: Position::default(),
            layers: expressions.chain(forms).collect(),
            has_expressions: self.expressions.is_some(),
        }
    }

    /// Does the rest of one share of the work, from wherever `totals` stand.
    ///
    /// # Errors
    ///
    /// Only if it is cancelled.
    pub fn run(
        &self,
        totals: &mut Totals,
        share: Share,
        instructions: Instructions,
        watch: &Watch<'_>,
    ) -> Result<()> {
        let times = self.game.nanoseconds_by_layer();
        let mut course = Course {
            totals,
            share,
            instructions,
            watch,
            checkpoint_due: Instant::now() + watch.interval,
            layer: 0,
            first_stage: 0,
            done: 0.0,
            portion: 0.0,
        };
        let mut take = |stages: u64, run: &dyn Fn(&mut Course<'_>) -> Result<()>| {
            course.portion = times[course.layer] / times.iter().sum::<f64>();
            if course.totals.position.stage < course.first_stage + stages {
                run(&mut course)?;
            }
            course.layer += 1;
            course.first_stage += stages;
            course.done += course.portion;
            Ok(())
        };
        if let Some(engine) = &self.expressions {
            take(engine.stages(), &|course| engine.run(course))?;
        }
        for layer in self.layers_of_forms() {
            // No witness is traced through these tables, so each layer's go before the next is built.
            let stages = layer.targets.len() * Pass::all::<Forms>(layer).len();
            take(stages as u64, &|course| {
                Engine::<Forms>::new(layer.clone(), None, &self.cancel)?.run(course)
            })?;
        }
        totals.position = Position::FINISHED;
        Ok(())
    }

    /// Whether `saved` starts with the state of a finished share, for hands of this many cards and
    /// this many targets. It needs no tables.
    ///
    /// # Errors
    ///
    /// The errors of `saved`.
    pub fn is_finished(
        cards: usize,
        targets: usize,
        saved: &mut dyn Read,
        layout: u32,
    ) -> io::Result<bool> {
        let end = match layout {
            FIRST_LAYOUT => (targets * Pass::with_cuts(cards).len()) as u64,
            _ => Position::FINISHED.stage,
        };
        Ok(Position::read(saved)?.stage == end)
    }

    /// For each of the sorted `hands` its outcome for each target, once `totals` hold every share.
    pub fn outcomes(&self, totals: &Totals, hands: &[&[u64]]) -> Vec<Outcome> {
        let (of_expressions, of_forms) = totals.layers.split_at(self.expressions.is_some().into());
        let targets = self.game.targets.len();
        let mut outcomes = vec![Outcome::default(); hands.len() * targets];
        if let Some(engine) = &self.expressions {
            engine.read(&of_expressions[0], hands, self.game.wanted, &mut outcomes);
        }
        let Some(solutions) = &self.solutions else { return outcomes };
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
        outcomes
    }
}
