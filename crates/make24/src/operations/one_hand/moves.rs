//! `moves`: each next step from a hand, and whether the target can still be made after it.

use make24_census::{GivenGame, GivenHands, OneHand, PlanError, RuleLimits};
use make24_core::{Fraction, Move, Outcome, Position, Solver, Wanted, hand_text, parallel};
use serde::Serialize;

use super::solve::target_keys;
use crate::operations::{Failure, Job, Result};
use crate::words::counted;

/// The most moves that are listed. Only the numerals of many digits come near it.
const MAX_MOVES: usize = 100_000;
/// The moves of a hand of up to this many cards are too quick to share among threads.
const QUICK_CARDS: usize = 4;

#[derive(Serialize)]
pub struct Moves {
    /// The cards, as in `4 9 10 13`.
    pub hand: String,
    #[serde(flatten, serialize_with = "target_keys")]
    pub target: Fraction,
    /// Whether the hand makes the target, unless that is too large to decide.
    pub solvable: Option<bool>,
    /// Whether each witness is the easiest, and the winning moves are in order of ease.
    pub easiest: bool,
    /// The winning moves, then any that are undecided, then the losing.
    pub moves: Vec<JudgedMove>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<RuleLimits>,
}

#[derive(Serialize)]
pub struct JudgedMove {
    /// The step as text, such as `13 - 9 = 4`.
    pub step: String,
    /// The numbers after it, as a hand.
    pub left: String,
    /// Whether the numbers left make the target, unless that is too large to decide.
    pub solvable: Option<bool>,
    /// A way to finish with them.
    pub witness: Option<String>,
}

impl Moves {
    pub fn count(&self, solvable: Option<bool>) -> usize {
        self.moves.iter().filter(|judged| judged.solvable == solvable).count()
    }
}

/// Judges the moves from hands of one game.
pub struct Mover<'a> {
    game: &'a GivenGame,
    job: Job<'a>,
    easiest: Solver,
    /// The solver of hands that would be slow to score.
    first: Solver,
}

impl<'a> Mover<'a> {
    pub fn new(game: &'a GivenGame, job: Job<'a>) -> Result<Self> {
        let budget = GivenHands::new(game, job.resources, 0);
        budget.check("listing moves", || 0.0)?;
        Ok(Self {
            game,
            job,
            easiest: budget.solver(Wanted::EASIEST),
            first: budget.lone_solver(Wanted::WITNESS, 1.0),
        })
    }

    /// The moves from each puzzle, on all threads.
    pub fn moves(&self, puzzles: &[(Vec<Fraction>, Fraction)]) -> Result<Vec<Moves>> {
        self.job.progress.phase("judging moves", 0.0);
        let each = || parallel::try_map(puzzles, |(cards, target)| self.moves_from(cards, *target));
        let all = self.job.resources.install(each)?;
        let undecided: usize = all.iter().map(|moves| moves.count(None)).sum();
        if undecided > 0 {
            self.job.progress.note(&format!(
                "the numbers left by {} are too large to decide",
                counted(undecided, "move")
            ));
        }
        if all.iter().any(|moves| !moves.easiest) {
            self.job.progress.note("a hand this large is not scored, so each way to finish is the first that was found");
        }
        Ok(all)
    }

    fn moves_from(&self, cards: &[Fraction], target: Fraction) -> Result<Moves> {
        self.job.resources.cancel.check()?;
        let rules = &self.game.rules;
        let wanted = OneHand::new(self.game, cards, self.job.resources)
            .wanted(false)
            .map_err(PlanError::Size)?;
        let solver = if wanted.easiest() { &self.easiest } else { &self.first };
        let position = Position::dealt(cards, rules);
        let moves = position.moves(rules, MAX_MOVES).ok_or(Failure::TooManyMoves(MAX_MOVES))?;
        let finish =
            |next: Move| Ok((solver.finish(&next.left, target, solver.unlimited())?, next));
        let mut finished: Vec<(Option<Outcome>, Move)> =
            match cards.len() <= QUICK_CARDS && !rules.ops.has_extra() {
                true => moves.into_iter().map(finish).collect::<Result<_>>()?,
                false => parallel::try_map(moves, finish)?,
            };
        finished.sort_by_cached_key(|(outcome, next)| {
            let rest = outcome.as_ref().and_then(|outcome| outcome.complexity).unwrap_or(0.0);
            let rank = outcome.as_ref().map_or(1, |outcome| if outcome.solvable { 0 } else { 2 });
            (rank, next.hundredths + (100.0 * rest).round() as u64, next.hundredths)
        });
        let judged = |(outcome, next): (Option<Outcome>, Move)| JudgedMove {
            step: next.step,
            left: next.left.to_string(),
            solvable: outcome.as_ref().map(|outcome| outcome.solvable),
            witness: outcome.and_then(|outcome| outcome.witness).map(|witness| witness.to_string()),
        };
        let moves: Vec<_> = finished.into_iter().map(judged).collect();
        // A card that is the target wins with no move at all.
        let is_won = cards.contains(&target) && (cards.len() == 1 || !rules.use_all);
        let solvable = if is_won {
            Some(true)
        } else {
            moves.first().map_or(Some(false), |best| best.solvable)
        };
        Ok(Moves {
            hand: hand_text(cards),
            target,
            solvable,
            easiest: wanted.easiest(),
            moves,
            limits: RuleLimits::of(rules),
        })
    }
}
