//! The levels of one layer, and the order of its stages.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::absorbed::{AbsorbedLevel, links_beside};
use super::course::{Course, Progress, TaskId};
use super::layer::{Layer, Means};
use super::recipe::{LevelOf, Recipe, Workshop};
use super::stage::Stage;
use crate::join::graph::{Graph, Values};
use crate::join::kernel::{Level, Polynomials};
use crate::join::space::{Shape, Space, Targeted};
use crate::join::weights::Weights;
use crate::witness::KeptWitness;
use crate::{Result, Solver, parallel};

/// The work of a stage grows about this many times with each card.
const GROWTH: f64 = 8.0;

/// Some targets that are weighed together.
pub(super) struct Block<W: Weights<C, S>, const C: usize, const S: usize> {
    /// The positions of the targets.
    pub targets: Range<usize>,
    /// By cards, the levels of contexts that are kept.
    pub need: Vec<LevelOf<W, C, S>>,
}

pub(in crate::join) struct Engine<'g, W: Weights<C, S>, const C: usize, const S: usize> {
    pub(super) layer: Layer<'g>,
    pub(super) space: Box<dyn Space + 'g>,
    pub(super) weights: W,
    /// By cards, up to the largest child, or as far as an absorbed x needs.
    pub(super) reach: Vec<LevelOf<W, C, S>>,
    pub(super) blocks: Vec<Block<W, C, S>>,
    /// By cards.
    absorbed: Vec<AbsorbedLevel<C, S>>,
    /// The witnesses of the first cells, once they are traced.
    pub(super) witnesses: Vec<KeptWitness>,
}

impl<'g, W: Weights<C, S>, const C: usize, const S: usize> Engine<'g, W, C, S> {
    /// Builds the levels that are kept. `counter` is for a layer whose absorbed expressions are
    /// counted by formula.
    pub fn new(
        layer: Layer<'g>,
        weights: W,
        counter: Option<&Solver>,
        means: &Means,
    ) -> Result<Self> {
        let no_cards = Level {
            shape: Shape::hand(0),
            values: Values::new(Vec::new()),
            polynomials: Polynomials::new(),
        };
        let (space, reach) = (layer.space(), vec![no_cards]);
        let witnesses = (0..layer.kept_witnesses()).map(|_| KeptWitness::default()).collect();
        let mut engine = Self {
            witnesses,
            layer,
            space,
            weights,
            reach,
            blocks: Vec::new(),
            absorbed: Vec::new(),
        };
        let cut = engine.layer.cut(engine.layer.cards());
        engine.build_reach(cut.largest_child, means)?;
        engine.blocks =
            engine.each_block(engine.layer.blocks().collect(), means, |targets, means| {
                let (workshop, mut need) = (engine.workshop(targets.len(), means), Vec::new());
                for cards in cut.kept_contexts() {
                    let values = &engine.layer.targets[targets.clone()];
                    let level =
                        Recipe::of_need(workshop, cards, values, [&engine.reach, &need]).build()?;
                    need.push(level);
                }
                Ok(Block { targets: targets.clone(), need })
            })?;
        engine.build_absorbed(counter, means)?;
        Ok(engine)
    }

    fn workshop<'w>(&'w self, targets: usize, means: &'w Means) -> Workshop<'w, W> {
        let space = Targeted { space: &*self.space, targets };
        Workshop { weights: &self.weights, space, is_traced: self.layer.is_traced, means }
    }

    fn build_reach(&mut self, most_cards: usize, means: &Means) -> Result<()> {
        for cards in self.reach.len()..=most_cards {
            let level = Recipe::of_reach(self.workshop(1, means), cards, &self.reach).build()?;
            self.reach.push(level);
        }
        Ok(())
    }

    fn build_absorbed(&mut self, counter: Option<&Solver>, means: &Means) -> Result<()> {
        let (cards, absorbers) = (self.layer.cards(), self.weights.graph().absorbers());
        let absorbs = |&context: &usize| {
            let is_beside = |block: &Block<W, C, S>| {
                absorbers.iter().any(|absorber| {
                    !links_beside(absorber, context, [&self.reach, &block.need]).is_empty()
                })
            };
            W::ABSORBS && self.blocks.iter().any(is_beside)
        };
        let Some(least_context) = (1..=self.layer.cut(cards).largest_context()).find(absorbs)
        else {
            return Ok(());
        };
        let (least, most) =
            (self.layer.cut(*self.layer.sizes.start()).largest_child + 1, cards - least_context);
        if counter.is_none() {
            self.build_reach(most - 1, means)?;
        }
        let workshop = self.workshop(1, means);
        let level = |size: usize| match (self.reach.get(size), counter) {
            _ if size < least => Ok(AbsorbedLevel::EMPTY),
            (Some(level), _) => Ok(AbsorbedLevel::of(workshop, level)),
            (None, Some(solver)) => AbsorbedLevel::counted(workshop, size, solver),
            (None, None) => {
                AbsorbedLevel::of_recipe(workshop, &Recipe::of_reach(workshop, size, &self.reach))
            }
        };
        self.absorbed = (0..=most).map(level).collect::<Result<_>>()?;
        Ok(())
    }

    /// The result of `work` on each of some blocks, in order. No more are begun at once than there
    /// are threads, and they share the memory.
    fn each_block<B: Sync, T: Send>(
        &self,
        blocks: Vec<B>,
        means: &Means,
        work: impl Fn(&B, &Means) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (workers, next) = (rayon::current_num_threads().min(blocks.len()), AtomicUsize::new(0));
        let means = Means { blocks: workers, ..means.clone() };
        let done = parallel::try_map(0..workers, |_| {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let taken = numbers.map_while(|number| Some((number, blocks.get(number)?)));
            taken
                .map(|(number, block)| Ok((number, work(block, &means)?)))
                .collect::<Result<Vec<_>>>()
        })?;
        let mut done = Vec::from_iter(done.into_iter().flatten());
        done.sort_by_key(|&(number, _)| number);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }

    /// Does what the course has left of this layer, which has this `id`.
    pub fn run(
        &self,
        course: &Course<'_>,
        id: TaskId,
        progress: Progress,
        means: &Means,
    ) -> Result<()> {
        let (layer, need) = (&self.layer, self.blocks.iter().flat_map(|block| &block.need));
        let means = &means.with_levels(self.reach.iter().chain(need).map(Level::bytes).sum());
        let work = |cards: usize| GROWTH.powi(cards as i32);
        let all_work = layer.targets.len() as f64 * layer.sizes.clone().map(work).sum::<f64>();
        let run_block = |&(number, Block { targets, need }): &(usize, &Block<W, C, S>),
                         means: &Means| {
            layer.sizes.clone().try_for_each(|cards| {
                let stage = Stage {
                    workshop: self.workshop(targets.len(), means),
                    cut: layer.cut(cards),
                    targets: &layer.targets[targets.clone()],
                    reach: &self.reach,
                    need,
                    absorbed: &self.absorbed,
                    first_cell: layer.first_cell(cards) + targets.start,
                    cells_per_hand: layer.targets.len(),
                };
                let id =
                    TaskId { stage: (number * layer.sizes.clone().count() + cards) as u32, ..id };
                let progress = progress.part(targets.len() as f64 * work(cards) / all_work);
                course.once(id, progress, || stage.run(course, id, progress))
            })
        };
        self.each_block(self.blocks.iter().enumerate().collect(), means, run_block).map(drop)
    }
}
