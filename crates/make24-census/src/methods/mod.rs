//! The ways to compute rows, behind one interface. Each [`Algorithm`] says what it serves and what
//! that takes, and fills rows. [`choices`] combines them, for a census and for given hands alike.

mod bits;
mod choice;
mod join;
mod pipeline;
mod search;

use std::str::FromStr;

use make24_core::{
    Cancel, DeckJob, Demand, Fraction, Join, JoinState, Outcome, Result, Rules, SearchDemand,
    Solvable, Tuning, Wanted,
};
use strum::{IntoStaticStr, VariantArray};

pub(crate) use self::choice::{Assignment, Choice, choices};
pub(crate) use self::pipeline::Pipeline;
use crate::{OptionError, named};

/// Where only `solvable` is wanted, a thread holds about this many outcomes, or those of one hand.
pub(crate) const OUTCOMES_AT_ONCE: usize = 4_096;

/// How a census is computed. Every method gives the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    /// All hands at once, joined by value.
    Join,
    /// Bitsets of targets.
    Bits,
    /// Hand by hand over shared tables, one target at a time.
    Search,
    /// Hand by hand over shared tables, all targets in one pass.
    Sweep,
}

impl Method {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name that `--method` takes.
    pub fn name(self) -> &'static str {
        self.into()
    }

    fn algorithm(self) -> &'static dyn Algorithm {
        match self {
            Self::Join => &join::ByJoin,
            Self::Bits => &bits::ByBits,
            Self::Search | Self::Sweep => &search::BySearch,
        }
    }
}

impl FromStr for Method {
    type Err = OptionError;

    fn from_str(text: &str) -> std::result::Result<Self, OptionError> {
        named("--method", text, Self::ALL.iter().copied(), Self::name)
    }
}

/// Some hands to be solved, and what is wanted of them.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub wanted: Wanted,
    pub hands: Hands<'a>,
    /// No earlier method has told which rows are solvable.
    pub undecided: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Hands<'a> {
    /// The hands of a census.
    Dealt(DeckJob<'a>),
    /// The hands that a user brings, for which the `cards` of one stand.
    Given {
        rules: Rules,
        cards: &'a [Fraction],
        targets: &'a [Fraction],
        /// The hand's search has tables for up to this many cards.
        depth: usize,
        /// The hands as those of a deck of their own cards, where there can be such a deck.
        as_deck: Option<DeckJob<'a>>,
    },
}

impl<'a> Job<'a> {
    /// The job as the methods that work on a deck see it.
    fn deck(&self) -> Option<DeckJob<'a>> {
        let deck = match self.hands {
            Hands::Dealt(deck) => Some(deck),
            Hands::Given { as_deck, .. } => as_deck,
        };
        deck.map(|deck| DeckJob { wanted: self.wanted, ..deck })
    }
}

impl<'a> From<DeckJob<'a>> for Job<'a> {
    fn from(deck: DeckJob<'a>) -> Self {
        Self { wanted: deck.wanted, hands: Hands::Dealt(deck), undecided: true }
    }
}

/// One way in which an algorithm could serve a job, and what that takes.
#[derive(Clone, Copy, Default)]
struct Offer {
    /// The method's own tables and time, whose sizes are known well.
    own: Demand,
    /// The method's searches, whose sizes are guesses.
    search: SearchDemand,
}

/// What the planner has allowed the methods of a job.
pub(crate) struct MethodLimits<'a> {
    pub tuning: Tuning,
    /// What each thread may keep of the bitsets' tables.
    pub cache_bytes: usize,
    pub cancel: &'a Cancel,
}

/// One of the methods, before it has any tables.
trait Algorithm {
    /// The ways in which the method serves `job`, if there are any.
    fn offers(&self, job: &Job<'_>) -> Vec<Offer>;

    /// Which of the wanted results the method gives for a job that it serves, beside `solvable`.
    fn gives(&self, job: &Job<'_>) -> Wanted;

    /// Builds the method's tables.
    fn start<'j>(
        &self,
        job: DeckJob<'j>,
        settings: &MethodLimits<'_>,
    ) -> Result<Box<dyn Filler<'j> + 'j>>;
}

/// A method with its tables built. Rows come in order of hand, then target.
trait Filler<'j>: Send + Sync {
    fn outcomes(&self, hands: &[&[u64]]) -> Result<Vec<Outcome>>;

    /// Which of the game's number of `targets` each hand makes.
    fn solvable(&self, hands: &[&[u64]], targets: usize) -> Result<Solvable> {
        let mut solvable = Solvable::new(targets);
        for hands in hands.chunks(OUTCOMES_AT_ONCE.div_ceil(targets)) {
            solvable.append(&Solvable::of_outcomes(targets, &self.outcomes(hands)?));
        }
        Ok(solvable)
    }

    /// Adds its own results to the outcomes of an earlier method.
    fn complete(&self, hands: &[&[u64]], outcomes: &mut [Outcome]) -> Result<()> {
        outcomes
            .iter_mut()
            .zip(self.outcomes(hands)?)
            .for_each(|(outcome, more)| add(outcome, more));
        Ok(())
    }

    /// The join and its state, which must be run before any row is read.
    fn join(&mut self) -> Option<(&Join<'j>, &mut JoinState)> {
        None
    }
}

/// What one method leaves to a later one is the distinct solutions, or a first witness.
fn add(outcome: &mut Outcome, more: Outcome) {
    assert!(outcome.solvable == more.solvable, "two methods disagree");
    outcome.solutions += more.solutions;
    outcome.witness = outcome.witness.take().or(more.witness);
}

/// The results that come of weighing every solution: the count, the scores and the easiest witness.
fn weighed(wanted: Wanted) -> Wanted {
    Wanted { witness: wanted.easiest(), solutions: false, ..wanted }
}

/// What `solve` gives for each hand, one after another.
fn hand_by_hand(
    hands: &[&[u64]],
    cancel: &Cancel,
    mut solve: impl FnMut(&[u64]) -> Result<Vec<Outcome>>,
) -> Result<Vec<Outcome>> {
    let mut all = Vec::new();
    for cards in hands {
        cancel.check()?;
        let outcomes = solve(cards)?;
        if all.is_empty() {
            // One hand may have a million, which are better not copied.
            all = outcomes;
            all.reserve_exact((hands.len() - 1) * all.len());
        } else {
            all.extend(outcomes);
        }
    }
    Ok(all)
}
