//! Weighs every hand of a deck at once.
//!
//! Tables of sub-hands are built up from the cards and down from the target, and are joined by
//! value: one probe of an index serves every hand that contains the combined cards. [`passes`]
//! says how an expression is cut, [`weight`] what is added up, [`kernel`] how, and [`engine`] in what
//! order. Values are unreduced fractions in doubles, under the bound of [`fast`](crate::number).
//! docs/engine.md works a small join by hand.

mod batch;
mod block;
mod cost;
mod dispatch;
mod engine;
mod index;
mod kernel;
mod link;
mod passes;
mod stage;
mod tables;
mod totals;
mod trace;
mod unions;
mod weight;

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::time::Duration;

pub use dispatch::Instructions;
pub use totals::Totals;

use self::engine::Engine;
use self::passes::Pass;
use self::totals::Position;
use self::weight::{Scores, Unscored};
use crate::{Cancel, Hands, Outcome, Result, Rules, Solver, Tuning, Wanted};

/// Names what saved [`Totals`] mean: the passes and their order, the blocks and who owns them, the
/// scale of the counts, and the words that are saved. Totals of two layouts must never be added, so
/// it goes up with any change to those.
pub const JOIN_LAYOUT: u32 = 1;

/// The solver that weighs the x of `0*x` shares tables of up to this many cards.
const ABSORBED_DEPTH: usize = 4;

/// The hands and targets to be weighed.
#[derive(Clone, Copy)]
pub struct JoinGame<'g> {
    /// The deck's hands.
    pub hands: &'g Hands,
    /// The size of a hand.
    pub cards: usize,
    /// The rules.
    pub rules: Rules,
    /// Sorted, and not empty.
    pub targets: &'g [i64],
    /// The join gives the count, the scores and the easiest witness.
    pub wanted: Wanted,
}

impl JoinGame<'_> {
    /// Where the totals keep the hand with this id, for the target at this position.
    fn cell(&self, target: usize, id: u64) -> usize {
        target * self.hands.count(self.cards) as usize + id as usize
    }
}

/// One of several shares of some work. The shares are disjoint, and together cover it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// From 0.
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
/// let hands = Hands::new(Deck::new((1..=13).map(|value| (value, Some(4))))?, 4);
/// let wanted = Wanted { expressions: true, ..Wanted::default() };
/// let game = JoinGame { hands: &hands, cards: 4, rules: Rules::default(), targets: &[24], wanted };
/// let join = Join::new(game, Tuning::within(1 << 28, 1), Cancel::default())?;
/// let mut totals = join.totals();
/// join.run(&mut totals, Share::WHOLE, Instructions::best(), &Watch::NONE)?;
/// let id = hands.rank(&[3, 3, 8, 8]).unwrap();
/// assert_eq!(join.outcome(&totals, id, &[3, 3, 8, 8], 0)?.expressions, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Join<'g>(Engines<'g>);

enum Engines<'g> {
    Counted(Engine<'g, Unscored>),
    Scored(Engine<'g, Scores>),
}

macro_rules! with_engine {
    ($join:expr, $engine:ident => $body:expr) => {
        match &$join.0 {
            Engines::Counted($engine) => $body,
            Engines::Scored($engine) => $body,
        }
    };
}

impl<'g> Join<'g> {
    /// Builds the tables, for a game that [`JoinGame::cost`] accepts. `tuning` is for the
    /// solver that weighs what a zero absorbs.
    ///
    /// # Errors
    ///
    /// Only if it is cancelled.
    pub fn new(game: JoinGame<'g>, tuning: Tuning, cancel: Cancel) -> Result<Self> {
        assert!(game.is_served(), "the join would not be exact for this game");
        let solver = Solver::new(
            game.rules,
            game.wanted,
            Tuning { depth: ABSORBED_DEPTH, ..tuning },
            cancel.clone(),
        );
        Ok(Self(if game.wanted.scores() {
            Engines::Scored(Engine::new(game, solver, cancel)?)
        } else {
            Engines::Counted(Engine::new(game, solver, cancel)?)
        }))
    }

    /// The state before any work.
    pub fn totals(&self) -> Totals {
        let game = with_engine!(self, engine => engine.game);
        Totals::new(
            game.hands.count(game.cards) as usize * game.targets.len(),
            game.wanted.scores(),
        )
    }

    /// Does the rest of one share of the work, from wherever `totals` stand.
    ///
    /// # Errors
    ///
    /// If it is cancelled, or the search of what a zero absorbs outgrows its share.
    pub fn run(
        &self,
        totals: &mut Totals,
        share: Share,
        instructions: Instructions,
        watch: &Watch<'_>,
    ) -> Result<()> {
        with_engine!(self, engine => engine.run(totals, share, instructions, watch))
    }

    /// Whether `saved` starts with the state of a finished share, for hands of this many cards and
    /// this many targets. It needs no tables.
    ///
    /// # Errors
    ///
    /// Those of `saved`.
    pub fn is_finished(cards: usize, targets: usize, saved: &mut dyn Read) -> io::Result<bool> {
        Ok(Position::read(saved)?.stage == (targets * Pass::all(cards).len()) as u64)
    }

    /// The outcome of the hand with this id and these cards, for the target at this position,
    /// once `totals` hold every share.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn outcome(
        &self,
        totals: &Totals,
        id: u64,
        cards: &[u64],
        target: usize,
    ) -> Result<Outcome> {
        with_engine!(self, engine => engine.outcome(totals, id, cards, target))
    }
}
