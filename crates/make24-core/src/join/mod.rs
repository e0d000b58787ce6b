//! Weighs every hand of a deck at once.
//!
//! Tables of sub-hands are built up from the cards and down from the target, and are joined by
//! value: one probe of an index serves every hand that contains the combined cards. [`passes`]
//! says how an expression is cut, and [`weight`] what is added up. Values are unreduced fractions
//! in doubles, under the bound of [`fast`](crate::number).

mod dispatch;
mod engine;
mod index;
mod kernel;
mod passes;
mod tables;
mod totals;
mod trace;
mod unions;
mod weight;

use std::time::Duration;

pub use dispatch::Instructions;
pub use passes::JoinEstimate;
pub use totals::Totals;

use self::engine::Engine;
use self::weight::{COUNTED, SCORED};
use crate::{Cancel, Hands, Outcome, Result, Rules, Solver, Tuning, Wanted};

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
    /// Takes a state from which the join can go on. It is also called on being cancelled.
    pub checkpoint: &'a (dyn Fn(&Totals) -> Result<()> + Sync),
    /// The least time between checkpoints.
    pub interval: Duration,
}

impl Watch<'_> {
    /// Neither progress nor checkpoints.
    pub const NONE: Watch<'static> =
        Watch { progress: &|_| (), checkpoint: &|_| Ok(()), interval: Duration::from_secs(3_600) };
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
/// # Ok::<(), Error>(())
/// ```
pub struct Join<'g>(Lanes<'g>);

enum Lanes<'g> {
    Counted(Engine<'g, COUNTED>),
    Scored(Engine<'g, SCORED>),
}

macro_rules! with_engine {
    ($join:expr, $engine:ident => $body:expr) => {
        match &$join.0 {
            Lanes::Counted($engine) => $body,
            Lanes::Scored($engine) => $body,
        }
    };
}

impl<'g> Join<'g> {
    /// Builds the tables, for a game that [`JoinGame::estimate`] accepts. `tuning` is for the
    /// solver that weighs what a zero absorbs.
    pub fn new(game: JoinGame<'g>, tuning: Tuning, cancel: Cancel) -> Result<Self> {
        assert!(game.estimate().is_some(), "the join would not be exact for this game");
        let solver =
            Solver::new(game.rules, game.wanted, Tuning { depth: 4, ..tuning }, cancel.clone());
        Ok(Self(if game.wanted.scores() {
            Lanes::Scored(Engine::new(game, solver, cancel)?)
        } else {
            Lanes::Counted(Engine::new(game, solver, cancel)?)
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
    pub fn run(
        &self,
        totals: &mut Totals,
        share: Share,
        instructions: Instructions,
        watch: &Watch<'_>,
    ) -> Result<()> {
        with_engine!(self, engine => engine.run(totals, share, instructions, watch))
    }

    /// Whether the state last run or added is that of a finished share.
    pub fn is_finished(&self, totals: &Totals) -> bool {
        let game = with_engine!(self, engine => engine.game);
        totals.position.0 as usize == game.targets.len() * passes::Pass::all(game.cards).len()
    }

    /// The outcome of the hand with this id and these cards, for the target at this position,
    /// once `totals` hold every share.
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
