//! Weighs the hands of one size for one block of targets.
//!
//! With an odd number of cards, the largest contexts have as many as the largest child, and the target
//! besides. Their level is by far the largest, and is never held whole. They are the home of all their
//! links, so a task builds one slice of them, finds what their holes make, spreads that, and drops
//! both. Every other cut has three levels that are kept; see [`cuts`](super::cuts).
//!
//! **Memory**, for each thread, is one slice with its links and its batches. The links of one round
//! are shared.

use super::absorbed::{self, AbsorbedLevel};
use super::bundle::{Bundle, Deposit, HomeLevel, Part};
use super::course::{Course, Progress, TaskId};
use super::cuts::{Cuts, Home};
use super::layer::Cut;
use super::recipe::{self, LevelOf, NewLink, Recipe, Workshop};
use super::rounds::{self, Bucket, Numbered, rounds};
use super::tasks::{Task, batch_bytes, bundles, parts, slices, working_copies};
use crate::join::graph::{Chain, Direction, Graph, Kind, Link, slice_of};
use crate::join::kernel::{Pairing, Spreading};
use crate::join::space::Shape;
use crate::join::weights::Weights;
use crate::{Result, parallel};

/// A candidate for the hole of one of the largest contexts. Its link has the formula as its `home`.
type Filling = (Link, u64);

/// What a task does one slice of. The last two have only one.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// The largest contexts.
    Largest,
    /// A level that is kept.
    Kept { home: usize },
    /// The uncut leaves that fill the kept contexts of this many cards.
    Uncut { context: usize },
    /// The x of an absorber, in the contexts of this many cards.
    Absorbed { context: usize, absorber: usize },
}

/// The links of one part of a bundle.
struct Found<W: Weights<C, S>, const C: usize, const S: usize> {
    of_contexts: Bucket<NewLink<W, C, S>>,
    fillings: Bucket<Filling>,
    at_cuts: Bucket<Link>,
}

/// What a stage is made from.
pub(super) struct Stage<'w, W: Weights<C, S>, const C: usize, const S: usize> {
    pub workshop: Workshop<'w, W>,
    pub cut: Cut,
    pub targets: &'w [i64],
    pub reach: &'w [LevelOf<W, C, S>],
    pub need: &'w [LevelOf<W, C, S>],
    pub absorbed: &'w [AbsorbedLevel<C, S>],
    /// The cell of the first hand and the first target, and how many cells each hand has.
    pub first_cell: usize,
    pub cells_per_hand: usize,
}

/// A stage that has been cut into slices.
struct Sliced<'s, W: Weights<C, S>, const C: usize, const S: usize> {
    stage: &'s Stage<'s, W, C, S>,
    /// Where the largest contexts are sliced.
    largest: Option<Recipe<'s, W, C, S>>,
    /// The children that fill the holes of the largest contexts.
    children: Vec<Pairing<'s, W::Graph, C, S>>,
    child_patches: Vec<Numbered>,
    cuts: Cuts<'s, W, C, S>,
    slices_of_largest: usize,
    /// By home. Each is a power of two.
    slices_of_kept: Vec<usize>,
}

impl<W: Weights<C, S>, const C: usize, const S: usize> Stage<'_, W, C, S> {
    /// Does the tasks that the course still has to do. `id` is that of the stage.
    pub fn run(&self, course: &Course<'_>, id: TaskId, progress: Progress) -> Result<()> {
        let (sliced, tasks) = Sliced::new(self)?;
        let id_of = |task: &Task<Work>| TaskId { task: task.number, ..id };
        let mut tasks = Vec::from_iter(tasks.into_iter().filter(|task| course.owns(id_of(task))));
        let progress = progress.part(1.0 / tasks.len().max(1) as f64);
        tasks.retain(|task| !course.skips(id_of(task), progress));
        for round in rounds(tasks.iter().map(|task| task.bytes), self.workshop.means.link_bytes()) {
            let bundles = bundles(&tasks[round], S > 0);
            let mut found = sliced
                .find(&Vec::from_iter(bundles.iter().flat_map(|bundle| parts(bundle))))?
                .into_iter();
            let with_links = bundles
                .iter()
                .map(|bundle| (bundle, Vec::from_iter(parts(bundle).zip(&mut found))));
            parallel::try_map(with_links, |(bundle, parts)| {
                let ids = Vec::from_iter(bundle.iter().map(id_of));
                sliced.run(bundle[0].work, parts, &mut |add, is_last| {
                    course.add(&ids, add, is_last.then_some(progress))
                })
            })?;
        }
        Ok(())
    }

    /// How many cells the results of a home of this shape have.
    fn cells(&self, home: Shape) -> usize {
        self.workshop.space.count(home) * self.workshop.space.count(home.complement(self.cut.cards))
    }

    /// Spreads some parts of a home of this shape.
    fn spread<'p>(
        &self,
        home: Shape,
        pairings: &[Pairing<'_, W::Graph, C, S>],
        parts: impl Iterator<Item = Result<Part<'p, W::Graph, C, S>>>,
        deposit: &mut Deposit<'_>,
    ) -> Result<()>
    where
        W::Graph: 'p,
    {
        let Workshop { space, means, .. } = self.workshop;
        let bytes = batch_bytes(self.cells(home), S > 0, means.batch_bytes());
        let spreading = Spreading {
            space,
            home,
            cards: self.cut.cards,
            bytes,
            instructions: means.instructions,
            cancel: &means.cancel,
        };
        let Self { workshop, first_cell, cells_per_hand, .. } = *self;
        Bundle { workshop, spreading, pairings, first_cell, cells_per_hand }
            .run(&mut { parts }, deposit)
    }
}

impl<'s, W: Weights<C, S>, const C: usize, const S: usize> Sliced<'s, W, C, S> {
    /// Returns the tasks too.
    fn new(stage: &'s Stage<'s, W, C, S>) -> Result<(Self, Vec<Task<Work>>)> {
        let Stage { workshop, cut, targets, reach, need, .. } = *stage;
        let (context, cancel) = (cut.largest_context(), &workshop.means.cancel);
        let (hole, is_sliced) = (cut.cards - context, cut.has_sliced_contexts());
        let children = recipe::pairings(
            workshop,
            (1..=hole / 2)
                .filter(|_| is_sliced)
                .map(|second| [&reach[hole - second], &reach[second]]),
        );
        let mut sliced = Self {
            stage,
            largest: is_sliced.then(|| Recipe::of_need(workshop, context, targets, [reach, need])),
            child_patches: recipe::patches(workshop, &children),
            children,
            cuts: Cuts::new(workshop, cut, [reach, need]),
            slices_of_largest: 0,
            slices_of_kept: Vec::new(),
        };

        let (mut tasks, working) =
            (Vec::new(), |bytes: usize| (working_copies(S > 0) * bytes as f64) as usize);
        if let Some(largest) = &sliced.largest {
            let finder = |patch: &_, found: &mut _| sliced.find_fillings(patch, &[Some(0)], found);
            let (of_contexts, fillings) = (
                largest.estimate()?,
                rounds::estimate(&sliced.child_patches, 1, cancel, &finder)?[0],
            );
            let bytes =
                of_contexts * size_of::<NewLink<W, C, S>>() + fillings * size_of::<Filling>();
            sliced.slices_of_largest =
                slices(of_contexts + fillings, stage.cells(Shape::context(context)), S > 0);
            Task::add(&mut tasks, Work::Largest, sliced.slices_of_largest, working(bytes));
        }

        let cuts = &sliced.cuts;
        let finder =
            |patch: &_, found: &mut _| cuts.find_in(patch, |home, _| Some(home as u32), found);
        for (home, links) in rounds::estimate(&cuts.patches, cuts.homes.len(), cancel, &finder)?
            .into_iter()
            .enumerate()
        {
            let slices = slices(links, stage.cells(cuts.homes[home].level.shape), S > 0);
            sliced.slices_of_kept.push(slices);
            Task::add(&mut tasks, Work::Kept { home }, slices, working(links * size_of::<Link>()));
        }
        cut.kept_contexts()
            .for_each(|context| Task::add(&mut tasks, Work::Uncut { context }, 1, 0));
        for absorber in (0..workshop.weights.graph().absorbers().len()).filter(|_| W::ABSORBS) {
            (1..=context).for_each(|context| {
                Task::add(&mut tasks, Work::Absorbed { context, absorber }, 1, 0)
            });
        }
        Ok((sliced, tasks))
    }

    /// Lists the candidates of a patch whose slice, of this many, has a number in `wanted`.
    fn find_fillings(
        &self,
        (number, patch): &Numbered,
        wanted: &[Option<u32>],
        found: &mut Vec<(u32, Filling)>,
    ) {
        let Workshop { weights, means, .. } = self.stage.workshop;
        let (pairs, pairing) = (self.children[*number].pairs(weights.graph()), *number as u8);
        let number_of = |key: u64| wanted[slice_of(key, wanted.len())];
        pairs.each_candidate(
            patch,
            means.instructions,
            |key| number_of(key).is_some(),
            |[first, second], formula, key| {
                let link = Link {
                    first,
                    second,
                    home: formula as u32,
                    chain: Chain::NONE,
                    kind: Kind::default(),
                    pairing,
                };
                found.extend(number_of(key).map(|slice| (slice, (link, key))));
            },
        );
    }

    /// The links of each part of one round.
    fn find(&self, parts: &[&[Task<Work>]]) -> Result<Vec<Found<W, C, S>>> {
        // For each slice, the number of its part.
        let mut largest = vec![None; self.slices_of_largest];
        let mut kept = Vec::from_iter(self.slices_of_kept.iter().map(|&slices| vec![None; slices]));
        for (number, part) in (0..).zip(parts) {
            for task in *part {
                match task.work {
                    Work::Largest => largest[task.slice] = Some(number),
                    Work::Kept { home } => kept[home][task.slice] = Some(number),
                    Work::Uncut { .. } | Work::Absorbed { .. } => {}
                }
            }
        }
        let cancel = &self.stage.workshop.means.cancel;
        let (mut fillings, mut of_contexts, mut at_cuts) = Default::default();
        if let Some(recipe) = self.largest.as_ref().filter(|_| largest.iter().any(Option::is_some))
        {
            let finder = |patch: &_, found: &mut _| self.find_fillings(patch, &largest, found);
            fillings = rounds::find(&self.child_patches, parts.len(), cancel, &finder)?.into_iter();
            of_contexts = recipe.find(&largest)?.into_iter();
        }
        if kept.iter().flatten().any(Option::is_some) {
            let part_of = |home: usize, id: u32| kept[home][id as usize & (kept[home].len() - 1)];
            let finder = |patch: &_, found: &mut _| self.cuts.find_in(patch, part_of, found);
            let patches = self.cuts.patches_for(|home| kept[home].iter().any(Option::is_some));
            at_cuts = rounds::find(&patches, parts.len(), cancel, &finder)?.into_iter();
        }
        let found = |_| Found {
            of_contexts: of_contexts.next().unwrap_or_default(),
            fillings: fillings.next().unwrap_or_default(),
            at_cuts: at_cuts.next().unwrap_or_default(),
        };
        Ok(parts.iter().map(found).collect())
    }

    /// The links among `fillings` that lead to a value of `contexts`.
    fn confirmed(&self, contexts: &LevelOf<W, C, S>, fillings: Vec<Filling>) -> Vec<Link> {
        let (graph, mut links) =
            (self.stage.workshop.weights.graph(), Vec::with_capacity(fillings.len()));
        for (link, key) in fillings {
            let Pairing { first, second, .. } = &self.children[usize::from(link.pairing)];
            contexts.values.find_key(key, |home| {
                let (values, before) = (
                    [first.value(link.first), second.value(link.second), contexts.value(home)],
                    links.len(),
                );
                graph.confirm(Direction::Up, link.home as usize, values, |kind| {
                    links.push(Link { home, kind, ..link })
                });
                links.len() > before
            });
        }
        links
    }

    fn run(
        &self,
        work: Work,
        parts: Vec<(&[Task<Work>], Found<W, C, S>)>,
        deposit: &mut Deposit<'_>,
    ) -> Result<()> {
        let stage @ &Stage { workshop, cut: Cut { cards, .. }, reach, need, .. } = self.stage;
        let uncut = |contexts: &LevelOf<W, C, S>| {
            workshop.weights.uncut_leaves(
                workshop.space.space,
                cards - contexts.shape.cards,
                reach,
                &contexts.values,
            )
        };
        let mut of_leaves =
            |level: Option<HomeLevel<'_, W::Graph, C, S>>, leaves: Vec<_>| match level
                .filter(|_| !leaves.is_empty())
            {
                Some(level) => stage.spread(
                    level.shape,
                    &[],
                    [Ok(Part::new(level, Vec::new(), leaves))].into_iter(),
                    deposit,
                ),
                None => deposit(&mut |_| (), true),
            };
        match work {
            Work::Largest => {
                let recipe = self.largest.as_ref().expect("the largest contexts have a task");
                let build = |(tasks, found): (&[Task<Work>], Found<W, C, S>)| {
                    let slices = Vec::from_iter(tasks.iter().map(|task| task.slice));
                    let level = recipe.slice(&slices, self.slices_of_largest, found.of_contexts)?;
                    let links = found
                        .fillings
                        .into_iter()
                        .map(|chunk| self.confirmed(&level, chunk))
                        .collect();
                    let leaves = uncut(&level);
                    Ok(Part::new(HomeLevel::Built(level), links, leaves))
                };
                stage.spread(recipe.shape, &self.children, parts.into_iter().map(build), deposit)
            }
            Work::Kept { home } => {
                let Home { level, pairings } = &self.cuts.homes[home];
                let part = |(_, found): (_, Found<W, C, S>)| {
                    Ok(Part::new(HomeLevel::Kept(level), found.at_cuts, Vec::new()))
                };
                stage.spread(level.shape, pairings, parts.into_iter().map(part), deposit)
            }
            Work::Uncut { context } => {
                of_leaves(Some(HomeLevel::Kept(&need[context])), uncut(&need[context]))
            }
            Work::Absorbed { context, absorber } => {
                let level = absorbed::beside(workshop, absorber, context, [reach, need]);
                let leaves =
                    level.as_ref().map(|_| stage.absorbed[cards - context].leaves(absorber));
                of_leaves(level.map(HomeLevel::Built), leaves.unwrap_or_default())
            }
        }
    }
}
