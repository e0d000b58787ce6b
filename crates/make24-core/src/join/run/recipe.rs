//! Builds a level from those of fewer cards, a slice of its values at a time:
//!
//! ```text
//! reach[k][u] = leaves + Σ step · reach[k − a][x] · reach[a][y]
//! need[k][x]  =          Σ step · need[k − a][u]  · reach[a][y]
//! ```
//!
//! **Time** is one link for each step on a pair of values, and one product for each pair of their
//! terms. **Memory**, beside the level, is the links of one round.

use super::layer::Means;
use super::rounds::{self, Bucket, Numbered, rounds};
use crate::join::graph::{Graph, Link, Values, slice_of};
use crate::join::kernel::{Gatherer, Level, Pairing, Polynomials, Source, Sum, by_home};
use crate::join::space::{Shape, Targeted};
use crate::join::weights::{Leaf, ValueOf, Weights};
use crate::{Result, parallel};

/// A slice of a level that is kept has about this many links, so that its index stays in the cache.
const LINKS_PER_SLICE: usize = 1 << 16;
/// The `pairing` of a link that stands for a leaf, whose position is then its `first`.
const LEAF: u8 = u8::MAX;

pub(super) type LevelOf<W, const C: usize, const S: usize> =
    Level<<W as Weights<C, S>>::Graph, C, S>;

/// A link whose home has no id yet, with that home.
pub(super) type NewLink<W, const C: usize, const S: usize> = (Link, ValueOf<W, C, S>);

/// What levels are built with.
pub(super) struct Workshop<'w, W> {
    pub weights: &'w W,
    pub space: Targeted<'w>,
    pub is_traced: bool,
    pub means: &'w Means,
}

impl<W> Clone for Workshop<'_, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W> Copy for Workshop<'_, W> {}

impl<W> Workshop<'_, W> {
    /// Gathers the `own` links of `home`, among all the `links` of its slice.
    pub fn gather<const C: usize, const S: usize>(
        &self,
        gatherer: &mut Gatherer<C, S>,
        pairings: &[Pairing<'_, W::Graph, C, S>],
        (links, own): (&[Link], std::ops::Range<usize>),
        home: &ValueOf<W, C, S>,
    ) where
        W: Weights<C, S>,
    {
        self.means.instructions.run_narrow(
            #[inline(always)]
            |instructions| {
                gatherer.gather(
                    pairings,
                    links,
                    own,
                    home,
                    instructions,
                    #[inline(always)]
                    |crossing, products| self.weights.multiply(crossing, products),
                )
            },
        );
    }
}

/// All that leads to the values of one level.
pub(super) struct Recipe<'w, W: Weights<C, S>, const C: usize, const S: usize> {
    workshop: Workshop<'w, W>,
    pub shape: Shape,
    pub pairings: Vec<Pairing<'w, W::Graph, C, S>>,
    pub patches: Vec<Numbered>,
    pub leaves: Vec<Leaf<ValueOf<W, C, S>, C, S>>,
}

impl<'w, W: Weights<C, S>, const C: usize, const S: usize> Recipe<'w, W, C, S> {
    /// For what this many cards make. `reach` has the levels of fewer.
    pub fn of_reach(
        workshop: Workshop<'w, W>,
        cards: usize,
        reach: &'w [LevelOf<W, C, S>],
    ) -> Self {
        let pairs = (1..=cards / 2).map(|second| [&reach[cards - second], &reach[second]]);
        let leaves = workshop.weights.leaves(workshop.space.space, cards, reach);
        Self::new(workshop, Shape::hand(cards), pairs, leaves)
    }

    /// For what this many cards need, to make `targets`. `need` has the levels of fewer.
    pub fn of_need(
        workshop: Workshop<'w, W>,
        cards: usize,
        targets: &[i64],
        [reach, need]: [&'w [LevelOf<W, C, S>]; 2],
    ) -> Self {
        let pairs = (1..=cards).map(|second| [&need[cards - second], &reach[second]]);
        let roots = if cards == 0 { workshop.weights.roots(targets) } else { Vec::new() };
        Self::new(workshop, Shape::context(cards), pairs, roots)
    }

    fn new(
        workshop: Workshop<'w, W>,
        shape: Shape,
        pairs: impl Iterator<Item = [&'w LevelOf<W, C, S>; 2]>,
        leaves: Vec<Leaf<ValueOf<W, C, S>, C, S>>,
    ) -> Self {
        let pairings = pairings(workshop, pairs);
        Self { workshop, shape, patches: patches(workshop, &pairings), pairings, leaves }
    }

    /// Lists the links of a patch whose slice, of this many, has a number in `wanted`.
    fn find_in(
        &self,
        (number, patch): &Numbered,
        wanted: &[Option<u32>],
        found: &mut Vec<(u32, NewLink<W, C, S>)>,
    ) {
        let (pairs, pairing) =
            (self.pairings[*number].pairs(self.workshop.weights.graph()), *number as u8);
        pairs.each_link(patch, |[first, second], kind, chain, home| {
            if let Some(slice) = wanted[slice_of(W::Graph::key(&home), wanted.len())] {
                found.push((slice, (Link { first, second, home: 0, chain, kind, pairing }, home)));
            }
        });
    }

    /// About how many links the level has.
    pub fn estimate(&self) -> Result<usize> {
        let finder = |patch: &_, found: &mut _| self.find_in(patch, &[Some(0)], found);
        Ok(rounds::estimate(&self.patches, 1, &self.workshop.means.cancel, &finder)?[0])
    }

    /// The links of the slices that have a number in `wanted`, in one bucket for each number.
    pub fn find(&self, wanted: &[Option<u32>]) -> Result<Vec<Bucket<NewLink<W, C, S>>>> {
        let finder = |patch: &_, found: &mut _| self.find_in(patch, wanted, found);
        let buckets = wanted.iter().flatten().max().map_or(0, |&last| last as usize + 1);
        rounds::find(&self.patches, buckets, &self.workshop.means.cancel, &finder)
    }

    /// Some slices of this many, from their links.
    pub fn slice(
        &self,
        some: &[usize],
        slices: usize,
        found: Bucket<NewLink<W, C, S>>,
    ) -> Result<LevelOf<W, C, S>> {
        let Workshop { weights, space, is_traced, means } = self.workshop;
        let mut values = Values::<W::Graph>::new(Vec::new());
        let mut with_id = |(link, home)| Link { home: values.intern(home), ..link };
        let mut chunks = Vec::from_iter(
            found.into_iter().map(|chunk| Vec::from_iter(chunk.into_iter().map(&mut with_id))),
        );
        let leaves = (0..)
            .zip(&self.leaves)
            .filter(|(_, leaf)| some.contains(&slice_of(W::Graph::key(&leaf.value), slices)));
        chunks.push(
            leaves
                .map(|(first, leaf)| {
                    with_id((Link { first, pairing: LEAF, ..Link::default() }, leaf.value.clone()))
                })
                .collect(),
        );
        let mut values = values.into_list();
        W::Graph::prepare(&mut values);
        let (links, starts) = by_home(&chunks, values.len());
        drop(chunks);

        let (mut gatherer, mut polynomials) =
            (Gatherer::new(space, self.shape), Polynomials::new());
        let mut kept = Vec::with_capacity(values.len());
        for (value, own) in values.into_iter().zip(starts.windows(2)) {
            means.cancel.check()?;
            let leaves =
                links[own[0]..own[1]].iter().rev().take_while(|link| link.pairing == LEAF).count();
            self.workshop.gather(
                &mut gatherer,
                &self.pairings,
                (&links, own[0]..own[1] - leaves),
                &value,
            );
            for at in links[own[1] - leaves..own[1]].iter().map(|link| link.first as usize) {
                let Leaf { hand, weight, .. } = self.leaves[at];
                gatherer.add(hand, &Sum { sources: [Source::listed(at); S], ..weight });
            }
            gatherer.drain(|hand, sum| {
                let sum = Sum { counts: weights.finish(self.shape, &value, sum.counts), ..*sum };
                if !sum.is_none() {
                    polynomials.push(hand, &sum);
                    for sign in (0..S).filter(|_| is_traced) {
                        let origin = || {
                            sum.sources[sign]
                                .origin(sign, &self.pairings, &links, |at| self.leaves[at].origin)
                        };
                        polynomials
                            .origins
                            .push((!sum.scores[sign].is_none()).then(origin).unwrap_or_default());
                    }
                }
            });
            kept.extend(polynomials.end().then_some(value));
        }
        Ok(Level { shape: self.shape, values: Values::new(kept), polynomials })
    }

    /// The whole level.
    pub fn build(&self) -> Result<LevelOf<W, C, S>> {
        let (mut values, mut polynomials) = (Vec::new(), Polynomials::new());
        let slices = self.estimate()?.div_ceil(LINKS_PER_SLICE).max(1);
        let bytes = std::iter::repeat_n(LINKS_PER_SLICE * size_of::<NewLink<W, C, S>>(), slices);
        for round in rounds(bytes, self.workshop.means.link_bytes()) {
            let number = |slice| round.contains(&slice).then(|| (slice - round.start) as u32);
            let buckets = self.find(&Vec::from_iter((0..slices).map(number)))?;
            let built = parallel::try_map(round.zip(buckets), |(slice, found)| {
                let mut slice = self.slice(&[slice], slices, found)?;
                slice.polynomials.compact();
                Ok((slice.values.into_list(), slice.polynomials))
            })?;
            for (more_values, more) in built {
                values.extend(more_values);
                polynomials.append(more);
            }
        }
        Ok(Level { shape: self.shape, values: Values::new(values), polynomials })
    }
}

/// The pairings of these levels. Two that are one level are twins.
pub(super) fn pairings<'w, W: Weights<C, S>, const C: usize, const S: usize>(
    workshop: Workshop<'w, W>,
    pairs: impl Iterator<Item = [&'w LevelOf<W, C, S>; 2]>,
) -> Vec<Pairing<'w, W::Graph, C, S>> {
    parallel::map(pairs, |[first, second]| {
        Pairing::new(
            workshop.weights.graph(),
            workshop.space,
            [first, second],
            first.shape == second.shape,
        )
    })
}

pub(super) fn patches<W: Weights<C, S>, const C: usize, const S: usize>(
    workshop: Workshop<'_, W>,
    pairings: &[Pairing<'_, W::Graph, C, S>],
) -> Vec<Numbered> {
    let of = |(number, pairing): (usize, &Pairing<'_, _, C, S>)| {
        pairing
            .pairs(workshop.weights.graph())
            .patches()
            .into_iter()
            .map(move |patch| (number, patch))
    };
    pairings.iter().enumerate().flat_map(of).collect()
}
