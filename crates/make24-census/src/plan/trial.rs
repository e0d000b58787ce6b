//! Times some hands, where the planner's own estimate cannot be good.
//!
//! A search for one solution ends at its first hit. With extra operators the four alone settle most
//! hands at once, and no formula says how many are left to the far slower full search.

use std::time::{Duration, Instant};

use make24_core::{Cancel, Solver};

use super::Census;
use crate::{Analyser, with_deadline};

/// A shorter estimate is not worth a trial.
const LEAST_TRIED_SECONDS: f64 = 10.0;
const TRIAL: Duration = Duration::from_millis(500);
/// A prime above the limit on hands, so that its multiples visit every hand once, in no order.
const STRIDE: u128 = 11_400_714_819_323_198_549;

impl Census {
    /// Whether `seconds` of solving, by the planner's estimate, may be far too long.
    pub(super) fn is_worth_a_trial(&self, seconds: f64) -> bool {
        self.chosen.assignment.is_search_alone()
            && self.game.rules.ops.has_extra()
            && !self.wanted.counts()
            && seconds >= LEAST_TRIED_SECONDS
    }

    /// The time of one hand on one thread, by as many as can be solved in a [`TRIAL`].
    pub(super) fn tried_hand_nanoseconds(&self) -> f64 {
        with_deadline(&self.resources, TRIAL, |limited| {
            self.hand_nanoseconds_until(&limited.cancel)
        })
    }

    fn hand_nanoseconds_until(&self, deadline: &Cancel) -> f64 {
        let (game, hands) = (&self.game, self.hand_count());
        let solver = Solver::new(game.rules, self.wanted, self.tuning, deadline.clone());
        let analyser = Analyser::new(game.rules, self.columns, self.analysis_tuning, deadline);
        let targets = &game.targets;
        let solve = |nth: u64| {
            let number = ((u128::from(nth) + 1) * STRIDE % u128::from(hands)) as u64;
            let (_, cards) = self.dealer.deal(number..number + 1).next()?;
            let outcomes = solver.solve(&cards, targets).ok()?;
            let solvable = Vec::from_iter(outcomes.iter().map(|outcome| outcome.solvable));
            analyser.iter().try_for_each(|asked| {
                asked.analyse(&cards, targets, &solvable, None).ok().map(drop)
            })
        };
        let started = Instant::now();
        let solved = (0..hands).map_while(solve).count();
        // If no hand was finished, this is infinite.
        started.elapsed().as_nanos() as f64 / solved as f64
    }
}
