//! One thread's work on some slices of one home: gathers and spreads each value, and adds the results
//! to the totals.

use std::ops::Deref;

use super::recipe::Workshop;
use super::rounds::Bucket;
use super::totals::{Cells, Clue};
use crate::Result;
use crate::join::graph::{Graph, Link};
use crate::join::kernel::{
    Gatherer, Level, Pairing, Source, Spreader, Spreading, Subtotals, Sum, by_home,
};
use crate::join::weights::{Leaf, Weights};

/// How many hands ahead the totals are fetched into the cache.
const LOOKAHEAD: usize = 4;

/// Runs a function on the totals, and says whether that ends the bundle.
pub(super) type Deposit<'d> = dyn FnMut(&mut dyn FnMut(&mut Cells), bool) -> Result<()> + 'd;

/// A level that is kept, or some values that were built for one part.
pub(super) enum HomeLevel<'l, G: Graph, const C: usize, const S: usize> {
    Kept(&'l Level<G, C, S>),
    Built(Level<G, C, S>),
}

impl<G: Graph, const C: usize, const S: usize> Deref for HomeLevel<'_, G, C, S> {
    type Target = Level<G, C, S>;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Kept(level) => level,
            Self::Built(level) => level,
        }
    }
}

/// Some values of a level with what they meet: their links, and leaves that are not cut. Both are in
/// the order of those values.
pub(super) struct Part<'l, G: Graph, const C: usize, const S: usize> {
    level: HomeLevel<'l, G, C, S>,
    links: Vec<Link>,
    starts: Vec<usize>,
    leaves: Vec<Leaf<u32, C, S>>,
}

impl<'l, G: Graph, const C: usize, const S: usize> Part<'l, G, C, S> {
    pub fn new(
        level: HomeLevel<'l, G, C, S>,
        links: Bucket<Link>,
        mut leaves: Vec<Leaf<u32, C, S>>,
    ) -> Self {
        let (links, starts) = by_home(&links, level.values.list().len());
        leaves.sort_by_key(|leaf| leaf.value);
        Self { level, links, starts, leaves }
    }
}

pub(super) struct Bundle<'b, W: Weights<C, S>, const C: usize, const S: usize> {
    pub workshop: Workshop<'b, W>,
    pub spreading: Spreading<'b>,
    pub pairings: &'b [Pairing<'b, W::Graph, C, S>],
    /// The cell of the first hand and the first target, and how many cells each hand has.
    pub first_cell: usize,
    pub cells_per_hand: usize,
}

impl<W: Weights<C, S>, const C: usize, const S: usize> Bundle<'_, W, C, S> {
    /// With scores there is only one part, whose links are then at hand to tell each clue.
    pub fn run(
        &self,
        parts: &mut dyn Iterator<Item = Result<Part<'_, W::Graph, C, S>>>,
        deposit: &mut Deposit<'_>,
    ) -> Result<()> {
        let scored = if S > 0 { parts.next().transpose()? } else { None };
        let add_to = |cells: &mut Cells, subtotals: &mut Subtotals| {
            self.add_to(cells, subtotals, scored.as_ref())
        };
        // Only a deposit that ends the bundle can fail.
        let mut hand_over =
            |subtotals: &mut Subtotals| _ = deposit(&mut |cells| add_to(cells, subtotals), false);
        let (mut spreader, mut gatherer) = (Spreader::new(self.spreading, &mut hand_over), None);
        scored.iter().try_for_each(|part| self.spread(part, &mut gatherer, &mut spreader))?;
        for part in parts {
            assert!(S == 0, "a bundle with scores has one part");
            self.spread(&part?, &mut gatherer, &mut spreader)?;
        }
        let mut subtotals = spreader.finish()?;
        deposit(&mut |cells| add_to(cells, &mut subtotals), true)
    }

    fn spread(
        &self,
        part: &Part<'_, W::Graph, C, S>,
        gatherer: &mut Option<Gatherer<C, S>>,
        spreader: &mut Spreader<'_, C, S>,
    ) -> Result<()> {
        let (Part { level, links, starts, leaves }, Workshop { space, means, .. }) =
            (part, self.workshop);
        for (id, own) in (0..).zip(starts.windows(2)).filter(|(_, own)| own[0] < own[1]) {
            means.cancel.check()?;
            let gatherer =
                gatherer.get_or_insert_with(|| Gatherer::new(space, self.spreading.others()));
            self.workshop.gather(gatherer, self.pairings, (links, own[0]..own[1]), level.value(id));
            spreader.take(&level.polynomials, id, gatherer)?;
        }
        let mut positions = 0..;
        for of_value in leaves.chunk_by(|one, other| one.value == other.value) {
            let listed = |(leaf, at): (&Leaf<u32, C, S>, usize)| {
                (leaf.hand, Sum { sources: [Source::listed(at); S], ..leaf.weight })
            };
            spreader.take_listed(
                &level.polynomials,
                of_value[0].value,
                of_value.iter().zip(&mut positions).map(listed),
            )?;
        }
        Ok(())
    }

    fn add_to(
        &self,
        cells: &mut Cells,
        subtotals: &mut Subtotals,
        scored: Option<&Part<'_, W::Graph, C, S>>,
    ) {
        let (targets, traced) =
            (self.workshop.space.targets as u32, scored.filter(|_| self.workshop.is_traced));
        subtotals.drain(|found| {
            let clue = |Part { level, links, leaves, .. }: &Part<'_, _, C, S>| {
                let (own, source) = (found.easiest.own as usize, found.easiest.source);
                let of_sum =
                    source.origin(own % S.max(1), self.pairings, links, |at| leaves[at].origin);
                match (level.shape.is_context, level.polynomials.origins[own]) {
                    (true, context) => Clue { hole: of_sum, context },
                    (false, hole) => Clue { hole, context: of_sum },
                }
            };
            let (hand, target) = ((found.cell / targets) as usize, (found.cell % targets) as usize);
            let cell = self.first_cell + hand * self.cells_per_hand + target;
            cells.prefetch(cell + LOOKAHEAD * self.cells_per_hand);
            cells.add(cell, found.count, found.easiest.scores, || traced.map(clue));
        });
    }
}
