//! Where an answer went wrong: its first unsound step, and the sound one that lost the game.

use std::cmp::Reverse;

use make24_core::{Allowance, Fraction, Origin, Position, Rules, Solver};
use make24_grade::{Held, Replay};
use serde::Serialize;

/// Steps are numbered from 1. All is null for an answer that has no formula to follow.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TurningPoint {
    /// The first step that is false, is not allowed, or uses a number that is not there.
    pub bad_step: Option<usize>,
    /// The sound step before which the target could be made, and after which it cannot.
    pub losing_step: Option<usize>,
    /// The numbers after the last sound step, as a hand.
    pub left: Option<String>,
    /// Some of the above is null only because it was too large to decide.
    #[serde(skip)]
    pub is_undecided: bool,
}

/// What to tell a user of answers whose turning point is undecided.
pub const UNDECIDED_STEPS: &str =
    "the numbers left are too large to decide, so `losing_step` is null";

fn position(numbers: &[Held], rules: &Rules) -> Position {
    let origin = |run: u32| Origin::Result {
        unary_run: run.try_into().expect("a sound step keeps the unary depth"),
    };
    Position::new(
        numbers
            .iter()
            .map(|held| (held.value.clone().into(), held.unary_run.map_or(Origin::Card, origin))),
        rules,
    )
}

/// How long the target stays within reach. Later is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Never,
    LostAt(usize),
    Undecided,
    Kept,
}

/// A lost game stays lost, so the search goes back from the last state, which is the smallest.
fn reach(
    replay: &Replay,
    target: Fraction,
    rules: &Rules,
    solver: &Solver,
    allowance: Allowance<'_>,
) -> Reach {
    for (steps, numbers) in replay.states.iter().enumerate().rev() {
        match solver.finish(&position(numbers, rules), target, allowance) {
            Ok(Some(outcome)) if !outcome.solvable => {}
            Ok(Some(_)) if steps + 1 == replay.states.len() => return Reach::Kept,
            Ok(Some(_)) => return Reach::LostAt(steps + 1),
            Ok(None) | Err(_) => return Reach::Undecided,
        }
    }
    Reach::Never
}

impl TurningPoint {
    /// The turning point of the readings of an answer that go furthest. They are `None` if they
    /// were too many.
    pub(super) fn of(
        replays: Option<Vec<Replay>>,
        target: Fraction,
        rules: &Rules,
        solver: &Solver,
        allowance: Allowance<'_>,
    ) -> Self {
        let Some(replays) = replays else { return Self { is_undecided: true, ..Self::default() } };
        // Of several, the writer is taken to mean the one that does best and plays the most numbers.
        let ranked =
            replays.iter().map(|replay| (reach(replay, target, rules, solver, allowance), replay));
        let Some((reach, replay)) =
            ranked.min_by_key(|(reach, replay)| Reverse((*reach, replay.states.len())))
        else {
            return Self::default();
        };
        Self {
            bad_step: replay.has_bad_step.then_some(replay.states.len()),
            losing_step: if let Reach::LostAt(step) = reach { Some(step) } else { None },
            left: replay.states.last().map(|numbers| position(numbers, rules).to_string()),
            is_undecided: reach == Reach::Undecided,
        }
    }
}
