//! Runs the passes of one layer, target by target, over rayon's threads.
//!
//! ```text
//! totals[H] = Σ results[C][I],  over the passes, and the ways to part the hand H into C and I
//! ```
//!
//! One pass for one target is a [`Stage`]. It cuts its combined parts into blocks, has the
//! [kernel](super::kernel) multiply each, and adds the results to the totals of the hands C + I.
//!
//! **Invariants.** Layers and their stages run in order, and a stage's blocks are handed out in
//! order, so between two rounds of threads one [`Position`] says exactly which work the totals hold.
//! A share does the blocks that it owns and skips the rest. Changing any of this changes
//! [`JOIN_LAYOUT`](super::JOIN_LAYOUT).
//!
//! **Time and memory** are in [`demand`](super::demand).

use std::time::Instant;

use super::absorbed::{self, AbsorbedLevels};
use super::builder;
use super::demand::pass_nanoseconds;
use super::index::Index;
use super::layer::Layer;
use super::link::Direction;
use super::passes::{Finding, Pass};
use super::stage::Stage;
use super::tables::{Levels, Magnitudes, Tables};
use super::totals::{Position, Totals};
use super::unions::Unions;
use super::weight::Weight;
use super::{Instructions, Share, Watch};
use crate::{Cancel, Error, Result, Solver, parallel};

/// However large the totals are, saving them takes at most one part in this many of the time.
const WORK_PER_CHECKPOINT: u32 = 20;

/// One share of a join, on its way from layer to layer.
pub(super) struct Course<'a> {
    pub totals: &'a mut Totals,
    pub share: Share,
    pub instructions: Instructions,
    pub watch: &'a Watch<'a>,
    pub checkpoint_due: Instant,
    /// The number of the current layer, and of its first stage.
    pub layer: usize,
    pub first_stage: u64,
    /// The fractions of the whole work that lie before that layer, and in it.
    pub done: f64,
    pub portion: f64,
}

pub(super) struct Engine<'g, W> {
    pub layer: Layer<'g>,
    pub passes: Vec<Pass>,
    pub reach: Levels<W>,
    /// For each target, in a traced layer.
    pub kept_needs: Vec<Levels<W>>,
    pub absorbed: AbsorbedLevels<W>,
    cancel: Cancel,
}

impl<'g, W: Weight> Engine<'g, W> {
    /// `counter` is for a layer whose absorbed expressions are counted by formula.
    pub fn new(layer: Layer<'g>, counter: Option<&Solver>, cancel: &Cancel) -> Result<Self> {
        let mut reach = builder::reach(&layer, layer.cards() / 2, cancel)?;
        let absorbed = match counter {
            Some(counter) => absorbed::counted(&layer, counter)?,
            None => absorbed::weighed(&layer, &mut reach, cancel)?,
        };
        let mut kept_needs = Vec::new();
        if layer.traced {
            let need = |&target| builder::need(&layer, &reach, target, cancel);
            kept_needs = parallel::try_map(&*layer.targets, need)?;
        }
        let passes = Pass::all::<W>(&layer);
        Ok(Self { layer, passes, reach, kept_needs, absorbed, cancel: cancel.clone() })
    }

    /// Does the share's work from where the totals stand to the end of this layer.
    pub fn run(&self, course: &mut Course<'_>) -> Result<()> {
        let (layer, passes) = (&self.layer, &self.passes);
        let next = (course.totals.position.stage - course.first_stage) as usize;
        let mut times: Vec<f64> = passes.iter().map(|pass| pass_nanoseconds(layer, pass)).collect();
        let all_time = layer.targets.len() as f64 * times.iter().sum::<f64>();
        times.iter_mut().for_each(|time| *time *= course.portion / all_time);
        let largest_part = layer.most_absorbed.max(layer.cards() / 2);
        let unions = Unions::new(&layer.hands, layer.cards(), largest_part);
        // By size. Contexts depend on the target, so only these indexes are kept for the next.
        let mut of_children: Vec<Option<Index<W>>> = (0..=layer.cards()).map(|_| None).collect();
        let no_index = Index::new(&[]);

        for target in next / passes.len()..layer.targets.len() {
            let built_need;
            let need = match self.kept_needs.get(target) {
                Some(need) => need,
                None => {
                    built_need =
                        builder::need(layer, &self.reach, layer.targets[target], &self.cancel)?;
                    &built_need
                }
            };
            let tables = Tables { layer, reach: &self.reach, need };

            for (number, pass) in
                passes.iter().enumerate().skip(next.saturating_sub(target * passes.len()))
            {
                let absorbs = self.absorbs(pass, tables);
                if pass.finding() != Finding::Absorbed || absorbs {
                    let children = &mut of_children[pass.indexed];
                    let contexts;
                    let index = match (pass.finding(), pass.direction) {
                        (Finding::Absorbed | Finding::Leaves, _) => &no_index,
                        (Finding::ByValue, Direction::Down) => {
                            children.get_or_insert_with(|| Index::new(&self.reach[pass.indexed]))
                        }
                        (Finding::ByValue, Direction::Up) => {
                            contexts = Index::new(&need[pass.indexed]);
                            &contexts
                        }
                    };
                    let done = course.done
                        + course.portion * target as f64 / layer.targets.len() as f64
                        + times[..number].iter().sum::<f64>();
                    let progress = course.watch.progress;
                    let stage = Stage {
                        pass,
                        pass_number: number,
                        first_cell: layer.first_cell(target, pass.cards),
                        tables,
                        index,
                        absorbed: if absorbs { &self.absorbed[pass.indexed] } else { &[] },
                        unions: &unions,
                        share: course.share,
                        instructions: course.instructions,
                        cancel: &self.cancel,
                        progress: &|fraction| progress(done + fraction * times[number]),
                    };
                    self.complete(&stage, course)?;
                    if target + 1 == layer.targets.len() {
                        *children = None;
                    }
                }
                course.totals.position =
                    Position { stage: course.totals.position.stage + 1, block: 0 };
            }
        }
        Ok(())
    }

    /// Runs a stage to its end, with a checkpoint whenever one is due and before giving up.
    fn complete(&self, stage: &Stage<'_, W>, course: &mut Course<'_>) -> Result<()> {
        let Course { totals, watch, checkpoint_due: due, layer, .. } = course;
        while !stage.advance(&mut totals.position, &totals.layers[*layer], *due)
            || self.cancel.is_cancelled()
        {
            let started = Instant::now();
            if (watch.checkpoint)(totals).is_break() || self.cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            *due = Instant::now() + watch.interval.max(started.elapsed() * WORK_PER_CHECKPOINT);
        }
        Ok(())
    }

    /// Whether some context of the pass needs a zero that some child can give.
    fn absorbs(&self, pass: &Pass, tables: Tables<'_, W>) -> bool {
        let has_zero = |level: &[Magnitudes<W>]| level.iter().any(|table| table.zero().is_some());
        let meet_at_zero = |&child: &usize| {
            has_zero(&tables.reach[child]) && has_zero(&tables.need[pass.combined() - child])
        };
        pass.direction == Direction::Down
            && pass.indexed <= self.layer.most_absorbed
            && pass.smaller.iter().any(meet_at_zero)
    }
}
