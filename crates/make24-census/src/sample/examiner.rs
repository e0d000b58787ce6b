//! Decides whether one puzzle may be in a sample.

use make24_core::{Numbering, Result, may_make};

use super::keep::Keep;
use super::{Excluded, Puzzle};
use crate::columns::Solved;
use crate::millionths::Millionths;
use crate::{Column, Game, Hand, PuzzleSolver};

/// Why a puzzle that was solved is not accepted.
#[derive(Clone, Copy)]
pub(super) enum Miss {
    /// It is solvable where unsolvable ones are sought, or the reverse.
    OtherKind,
    /// It fails the test of `--keep` at this position.
    Test(usize),
}

/// For the solvable puzzles of a sample, or for the unsolvable.
pub(super) struct Examiner<'s> {
    pub solvable: bool,
    pub keep: Keep,
    /// The score that ranks these puzzles, if any does.
    pub score: Option<Column>,
    /// For the columns of those two.
    pub solver: PuzzleSolver,
    pub excluded: &'s Excluded,
    /// Where `hand_id` is wanted.
    pub numbering: Option<&'s Numbering>,
}

impl Examiner<'_> {
    /// Whether the puzzle is worth solving. Most that are drawn end here.
    #[inline]
    pub fn may_accept(&self, game: &Game, cards: &[u64], target: i64) -> bool {
        (!self.solvable || may_make(&game.rules, cards, target)) && !self.excluded.contains(cards)
    }

    /// How hard it is, if it is accepted. All are alike where no score ranks them.
    pub fn accept(
        &self,
        game: &Game,
        puzzle: &Puzzle,
    ) -> Result<std::result::Result<Millionths, Miss>> {
        let (outcome, answers) = self.solver.solve(&puzzle.cards, puzzle.target.into())?;
        let hand = Hand::given(&puzzle.cards, self.numbering);
        let solved = Solved { game, hand, target: puzzle.target, outcome, answers };
        if solved.outcome.solvable != self.solvable {
            return Ok(Err(Miss::OtherKind));
        }
        if let Some(test) = self.keep.first_failed(&solved) {
            return Ok(Err(Miss::Test(test)));
        }
        let Some(score) = self.score else { return Ok(Ok(Millionths::default())) };
        let Millionths(number) = solved.number(score).expect("a solvable puzzle has every score");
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
