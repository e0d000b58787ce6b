//! Runs the passes of a join, target by target, over rayon's threads.
//!
//! ```text
//! totals[H] = Σ results[C][I],  over the passes, and the ways to part the hand H into C and I
//! ```
//!
//! One pass for one target is a [`Stage`]. It cuts its combined parts into blocks, has the
//! [kernel](super::kernel) multiply each, and adds the results to the totals of the hands C + I.
//!
//! **Invariants.** Stages run in order, and a stage's blocks are handed out in order, so between
//! two rounds of threads one [`Position`] says exactly which work the totals hold. A share does the
//! blocks that it owns and skips the rest. Changing any of this changes
//! [`JOIN_LAYOUT`](super::JOIN_LAYOUT).
//!
//! **Time and memory** are in [`cost`](super::cost).

use std::time::Instant;

use rayon::prelude::*;

use super::index::Index;
use super::link::Direction;
use super::passes::Pass;
use super::stage::Stage;
use super::tables::{self, Levels, Magnitudes, Tables};
use super::totals::{Position, Score, Totals};
use super::trace::Tracer;
use super::unions::Unions;
use super::weight::{Scoring, Weight};
use super::{Instructions, JoinGame, Share, Watch};
use crate::assemble::assemble;
use crate::outcome::Tally;
use crate::{Cancel, Error, Expression, Outcome, Result, Solver, Steps};

/// However large the totals are, saving them takes at most one part in this many of the time.
const WORK_PER_CHECKPOINT: u32 = 20;

pub(super) struct Engine<'g, S> {
    pub game: JoinGame<'g>,
    passes: Vec<Pass>,
    reach: Levels<S>,
    /// For each target, when witnesses are to be traced; otherwise empty.
    kept_needs: Vec<Levels<S>>,
    /// Weighs the x of `0*x`, which may have more cards than any table.
    solver: Solver,
    cancel: Cancel,
}

/// What one pass keeps from target to target. Each is made when first needed.
struct Kept<S> {
    /// Only an index of children is kept, since contexts depend on the target.
    index: Option<Index<S>>,
    absorbed: Vec<Weight<S>>,
}

impl<'g, S: Scoring> Engine<'g, S> {
    pub fn new(game: JoinGame<'g>, solver: Solver, cancel: Cancel) -> Result<Self> {
        let reach = tables::reach(&game, &cancel)?;
        let traced = if game.wanted.easiest() { game.targets } else { &[] };
        let kept_needs = traced
            .par_iter()
            .map(|&target| tables::need(&game, &reach, target, &cancel))
            .collect::<Result<_>>()?;
        Ok(Self { game, passes: Pass::all(game.cards), reach, kept_needs, solver, cancel })
    }

    /// Does the share's work from where `totals` stand to the end.
    pub fn run(
        &self,
        totals: &mut Totals,
        share: Share,
        instructions: Instructions,
        watch: &Watch<'_>,
    ) -> Result<()> {
        let (game, passes) = (&self.game, &self.passes);
        let times = game.pass_nanoseconds(passes);
        let target_time: f64 = times.iter().sum();
        let mut kept: Vec<_> =
            passes.iter().map(|_| Kept { index: None, absorbed: Vec::new() }).collect();
        let mut unions = None;
        let mut checkpoint_due = Instant::now() + watch.interval;

        let first_target = totals.position.stage as usize / passes.len();
        for target in first_target..game.targets.len() {
            let built_need;
            let need = match self.kept_needs.get(target) {
                Some(need) => need,
                None => {
                    built_need =
                        tables::need(game, &self.reach, game.targets[target], &self.cancel)?;
                    &built_need
                }
            };
            let tables = Tables { game, reach: &self.reach, need };
            let unions = self.unions_for(tables, &mut unions);

            let first_pass = totals.position.stage as usize % passes.len();
            for (number, pass) in passes.iter().enumerate().skip(first_pass) {
                if self.has_work(pass, tables) {
                    let Kept { index, absorbed } = self.prepare(pass, tables, &mut kept[number])?;
                    let time_before =
                        target as f64 * target_time + times[..number].iter().sum::<f64>();
                    let whole_time = target_time * game.targets.len() as f64;
                    let stage = Stage {
                        pass,
                        pass_number: number,
                        target,
                        tables,
                        index: index.as_ref().expect("it was just prepared"),
                        absorbed,
                        unions,
                        share,
                        instructions,
                        cancel: &self.cancel,
                        progress: &|done| {
                            (watch.progress)((time_before + done * times[number]) / whole_time)
                        },
                    };
                    self.complete(&stage, totals, watch, &mut checkpoint_due)?;
                    if pass.direction == Direction::Up || target + 1 == game.targets.len() {
                        kept[number].index = None;
                    }
                }
                totals.position = Position { stage: totals.position.stage + 1, block: 0 };
            }
        }
        Ok(())
    }

    /// Runs a stage to its end, with a checkpoint whenever one is due and before giving up.
    fn complete(
        &self,
        stage: &Stage<'_, S>,
        totals: &mut Totals,
        watch: &Watch<'_>,
        due: &mut Instant,
    ) -> Result<()> {
        while !stage.advance(totals, *due) || self.cancel.is_cancelled() {
            let started = Instant::now();
            if (watch.checkpoint)(totals).is_break() || self.cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            *due = Instant::now() + watch.interval.max(started.elapsed() * WORK_PER_CHECKPOINT);
        }
        Ok(())
    }

    /// A pass over more than half a hand has no index, and serves only `0*x` and `0/x`.
    fn has_work(&self, pass: &Pass, tables: Tables<'_, S>) -> bool {
        pass.indexed <= self.game.cards / 2 || self.absorbs(pass, tables)
    }

    /// Whether some context of the pass needs a zero that some child can give.
    fn absorbs(&self, pass: &Pass, tables: Tables<'_, S>) -> bool {
        let has_zero = |level: &[Magnitudes<S>]| level.iter().any(|table| table.zero().is_some());
        let meet_at_zero = |&child: &usize| {
            let context = self.game.cards - pass.indexed - child;
            has_zero(&tables.reach[child]) && has_zero(&tables.need[context])
        };
        pass.direction == Direction::Down
            && self.game.rules.steps != Steps::Positive
            && pass.smaller.iter().any(meet_at_zero)
    }

    /// The unions of the last target, unless this one has larger indexed parts.
    fn unions_for<'u>(&self, tables: Tables<'_, S>, kept: &'u mut Option<Unions>) -> &'u Unions {
        let working = self.passes.iter().filter(|pass| self.has_work(pass, tables));
        let largest = working.map(|pass| pass.indexed).max().unwrap_or(0);
        kept.take_if(|unions| unions.largest_part() < largest);
        kept.get_or_insert_with(|| Unions::new(self.game.hands, self.game.cards, largest))
    }

    /// Makes whatever `kept` lacks for this pass and target.
    fn prepare<'k>(
        &self,
        pass: &Pass,
        tables: Tables<'_, S>,
        kept: &'k mut Kept<S>,
    ) -> Result<&'k Kept<S>> {
        let hands = self.game.hands;
        if kept.absorbed.is_empty() && self.absorbs(pass, tables) {
            let weigh = |id: u64| {
                let [times, mut all] =
                    self.solver.absorbed_by_zero(&hands.unrank(pass.indexed, id))?;
                // `0*x` is also written `x*0`.
                all.include(times.repeated(2));
                Ok(Weight::of_zeros(all))
            };
            let ids = 0..hands.count(pass.indexed);
            kept.absorbed = ids.into_par_iter().map(weigh).collect::<Result<_>>()?;
        }
        if kept.index.is_none() {
            let levels = if pass.direction == Direction::Up { tables.need } else { tables.reach };
            kept.index = Some(Index::new(levels.get(pass.indexed).map_or(&[], Vec::as_slice)));
        }
        Ok(kept)
    }

    /// The outcome of the hand with this id, for the target at this position.
    pub fn outcome(
        &self,
        totals: &Totals,
        id: u64,
        cards: &[u64],
        target: usize,
    ) -> Result<Outcome> {
        let game = &self.game;
        let total = totals.get(game.cell(target, id));
        // Where only scores are wanted, negative steps may have gone uncounted.
        let count = match game.wanted.expressions {
            true => total.expressions(),
            false => (total.score.best != u64::MAX).into(),
        };
        // The join takes equal cards for the same card, and the columns tell them apart.
        let swaps = cards.chunk_by(u64::eq).flat_map(|run| 1..=run.len() as u64).product();
        let tally = Tally { count, best: total.score.best, ease: total.score.ease.value() };
        let mut outcome = Outcome::of(cards, tally.repeated(swaps), game.wanted);
        if outcome.solvable && game.wanted.easiest() {
            outcome.witness = Some(self.easiest(cards, target, total.score)?);
        }
        Ok(outcome)
    }

    fn easiest(&self, cards: &[u64], target: usize, score: Score) -> Result<Expression> {
        let game = &self.game;
        let pass = &self.passes[score.cut.pass_number()];
        let combined = game.hands.unrank(game.cards - pass.indexed, score.cut.combined_id());
        let mut unmatched = combined.iter().peekable();
        let mut indexed = cards.to_vec();
        indexed.retain(|card| unmatched.next_if_eq(&card).is_none());

        let tables = Tables { game, reach: &self.reach, need: &self.kept_needs[target] };
        let mut tracer = Tracer { tables, steps: Vec::with_capacity(2 * cards.len()) };
        tracer.hand(pass, &combined, &indexed, score.best as f64, &self.solver)?;
        let value = game.targets[target] as f64;
        Ok(assemble(tracer.steps, cards, |card| card as f64, value, &game.rules))
    }
}
