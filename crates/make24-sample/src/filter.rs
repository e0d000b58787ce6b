//! Decides whether one puzzle may be in a sample.

use std::sync::{Mutex, MutexGuard};

use make24_core::{HandIds, Outcome, Result, may_make};
use rustc_hash::FxHashMap;

use crate::keep::Keep;
use crate::millionths::Millionths;
use crate::sides::Territory;
use crate::{Excluded, Puzzle};
use make24_census::SolvedPuzzle;
use make24_census::{Column, Game, Hand, PuzzleSolver};

/// A smaller hand is solved again about as quickly as its outcome is kept.
pub(crate) const LEAST_KEPT_CARDS: usize = 5;

/// The outcomes that were found in drawing, and need not be found again.
#[derive(Default)]
pub(crate) struct KeptOutcomes(Mutex<FxHashMap<Puzzle, Outcome>>);

impl KeptOutcomes {
    fn all(&self) -> MutexGuard<'_, FxHashMap<Puzzle, Outcome>> {
        self.0.lock().expect("no holder of this lock panics")
    }

    pub fn take(&self) -> FxHashMap<Puzzle, Outcome> {
        std::mem::take(&mut self.all())
    }
}

/// Why a puzzle that was solved is not accepted.
#[derive(Clone, Copy)]
pub(crate) enum Miss {
    /// The puzzle is solvable where unsolvable ones are sought, or the reverse, or it would give away
    /// one on another side.
    OtherKind,
    /// The puzzle fails the test of `--keep` at this position.
    Test(usize),
}

/// Accepts or rejects the solvable puzzles of a sample, or the unsolvable ones.
pub(crate) struct Filter<'s> {
    pub solvable: bool,
    pub keep: Keep,
    /// The score that ranks these puzzles, if any does.
    pub score: Option<Column>,
    /// The solver of the columns that are tested or ranked by.
    pub solver: PuzzleSolver,
    pub excluded: &'s Excluded,
    pub territory: &'s Territory,
    /// The ids of hands, if `hand_id` is wanted.
    pub hand_ids: Option<&'s HandIds>,
    /// Takes the outcomes of accepted puzzles, if those have all that their rows need.
    pub outcomes: Option<&'s KeptOutcomes>,
}

impl Filter<'_> {
    /// Whether the puzzle is worth solving. Most that are drawn end here.
    #[inline]
    pub fn may_accept(&self, game: &Game, cards: &[u64], target: i64) -> bool {
        (!self.solvable || may_make(&game.rules, cards, target))
            && !self.excluded.contains(cards)
            && !self.is_trivial(game, cards, target)
            && self.territory.has_target(target)
            && self.territory.has_hand(cards)
    }

    /// Whether the answer is a bare card. Only a test of `cards_used` can ask for such puzzles.
    fn is_trivial(&self, game: &Game, cards: &[u64], target: i64) -> bool {
        !game.rules.use_all
            && u64::try_from(target).is_ok_and(|target| cards.contains(&target))
            && !self.keep.columns().contains(Column::CardsUsed)
    }

    /// How hard it is, if it is accepted. All are alike where no score ranks them.
    pub fn accept(
        &self,
        game: &Game,
        puzzle: &Puzzle,
    ) -> Result<std::result::Result<Millionths, Miss>> {
        if self.territory.overlaps(puzzle) {
            return Ok(Err(Miss::OtherKind));
        }
        let (outcome, analysis) = self.solver.solve(puzzle, None)?;
        let hand = Hand::given(&puzzle.cards, self.hand_ids);
        let solved = SolvedPuzzle { game, hand, target: puzzle.target, outcome, analysis };
        if solved.outcome.solvable != self.solvable {
            return Ok(Err(Miss::OtherKind));
        }
        if let Some(test) = self.keep.first_failed(&solved) {
            return Ok(Err(Miss::Test(test)));
        }
        let Some(score) = self.score else { return Ok(Ok(Millionths::default())) };
        let Millionths(number) = solved.number(score).expect("a solvable puzzle has every score");
        if let Some(outcomes) = self.outcomes.filter(|_| puzzle.cards.len() >= LEAST_KEPT_CARDS) {
            outcomes.all().insert(puzzle.clone(), solved.outcome);
        }
        // The more solutions, the easier.
        let is_count = matches!(score, Column::Expressions | Column::Solutions);
        Ok(Ok(Millionths(if is_count { -number } else { number })))
    }

    /// How many draws in a row may find nothing new before drawing ends. That is some seconds of
    /// work in most games. Rows can depend on these numbers, so they never change.
    pub fn most_barren_draws(&self, game: &Game) -> u64 {
        // An extra operator costs a search about as much as two more cards.
        let has_extra = game.rules.ops.has_extra();
        let power_of_two = match game.cards + 2 * usize::from(has_extra) {
            // Its misses are solvable, and the search of each ends early.
            _ if !self.solvable && !has_extra && self.keep.columns().is_empty() => 20,
            ..=4 if !has_extra && self.keep.columns().is_empty() => 26,
            ..=4 => 22,
            5 => 20,
            6 => 17,
            7 => 13,
            8.. => 9,
        };
        1 << power_of_two
    }
}
