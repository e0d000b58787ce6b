//! The bitsets decide which targets each hand makes, and no more. A hand's answer is one row of bits.
//!
//! ```text
//! values[S]  = { x op y : x in values[A], y in values[B] },   over the splits of S into A and B
//! made[hand] = values[hand] ∩ targets
//! ```
//!
//! Only magnitudes are kept, so a subtraction takes the lesser value from the greater. Tables are built
//! when they are first needed, so a deck may have more sub-hands than could be kept.
//!
//! | module | its job |
//! | --- | --- |
//! | [`values`], [`steps`] | lists of values in doubles, and the steps on them |
//! | [`table`], [`near`], [`builder`] | the first line |
//! | [`hand_tables`], [`cache`] | the tables of one hand, and of one thread |
//! | [`forward`], [`pattern`] | the second line, and the order of its steps |
//! | [`window`], [`shifts`], [`whole_steps`] | the bits of the targets |
//! | [`backward`] | a few targets for a wide deck |
//! | [`game`], [`demand`] | which games are served, and what they take |

mod backward;
mod builder;
mod cache;
mod demand;
mod forward;
mod game;
mod hand_tables;
mod near;
mod pattern;
mod shifts;
mod steps;
mod table;
mod values;
mod whole_steps;
mod window;

use std::sync::{Arc, Mutex};

use self::forward::Forward;
use self::game::{BitsGame, highest_magnitude};
use crate::{Cancel, DeckJob, Instructions, Result, Rules, Solvable};

/// A larger cache only fills with tables that are not needed again.
const MOST_CACHE_BYTES: usize = 1 << 30;

/// Decides the targets of one game. Threads share it, and each has tables of its own.
pub struct TargetBits {
    game: Arc<BitsGame>,
    reversed: Option<Arc<BitsGame>>,
    cache_bytes: usize,
    instructions: Instructions,
    /// The tables of each thread that is not at work, for the game and then for the reversed one.
    idle: Mutex<Vec<(Forward, Option<Forward>)>>,
}

impl TargetBits {
    /// `job` must have a [`bits_demand`](DeckJob::bits_demand). Each thread may keep `cache_bytes` of
    /// tables.
    pub fn new(job: DeckJob<'_>, cache_bytes: usize, instructions: Instructions) -> Self {
        let DeckJob { hands, cards, rules, targets, .. } = job;
        let game = BitsGame::new(hands.clone(), cards, rules.steps, rules.use_all, targets.into());
        let reversed = job.is_reversible().then(|| Arc::new(backward::reversed(&game)));
        let cache_bytes = cache_bytes.min(MOST_CACHE_BYTES) / (1 + usize::from(reversed.is_some()));
        Self { game: game.into(), reversed, cache_bytes, instructions, idle: Mutex::default() }
    }

    /// As [`new`](Self::new), for single hands of any size up to that of `job`, if the bitsets serve its
    /// rules and its deck. Each hand must then have [`working_bytes`](Self::working_bytes).
    pub fn for_any_size(
        job: DeckJob<'_>,
        cache_bytes: usize,
        instructions: Instructions,
    ) -> Option<Self> {
        let is_served = demand::serves(&job.rules, job.targets)
            && demand::is_exact(&job.hands.deck().highest(1), highest_magnitude(job.targets))
            && (0..=job.cards).all(|size| job.hands.count(size) < u64::MAX);
        is_served.then(|| Self::new(job, cache_bytes, instructions))
    }

    /// The memory that a thread needs for a sorted hand, beside its cache, if the arithmetic is exact.
    pub fn working_bytes(&self, hand: &[u64]) -> Option<f64> {
        let BitsGame { steps, use_all, ref targets, top, .. } = *self.game;
        let rules = Rules { steps, use_all, ..Rules::CLASSIC };
        let is_exact = demand::is_exact(hand, top as u64);
        is_exact.then(|| demand::working_bytes(&rules, hand, targets))
    }

    /// Which targets each of some sorted hands of one size makes. It is quickest if they come in order.
    pub fn decide(&self, hands: &[&[u64]], cancel: &Cancel) -> Result<Solvable> {
        let idle = || self.idle.lock().expect("no holder of this lock panics");
        let kept = idle().pop();
        let new = |game| Forward::new(game, self.cache_bytes, self.instructions);
        let (mut forward, mut backward) =
            kept.unwrap_or_else(|| (new(&self.game), self.reversed.as_ref().map(new)));
        let (targets, mut made) = (&self.game.targets, Vec::new());
        let mut solvable = Solvable::new(targets.len());
        for run in hands.chunk_by(|one, next| (1..one.len()).all(|at| one[at - 1] == next[at - 1]))
        {
            let is_long = run.len() >= targets.len() && run[0].len() > 1;
            let Some(backward) = backward.as_mut().filter(|_| is_long) else {
                for hand in run {
                    cancel.check()?;
                    forward.decide(hand);
                    forward.add_row(&mut solvable);
                }
                continue;
            };
            let mut set = solvable.push_blank(run.len());
            for (at, &target) in targets.iter().enumerate() {
                cancel.check()?;
                backward::decide_run(&mut forward, backward, run, target, &mut made);
                made.iter().enumerate().for_each(|(hand, &is_made)| set(hand, at, is_made));
            }
        }
        idle().push((forward, backward));
        Ok(solvable)
    }
}
