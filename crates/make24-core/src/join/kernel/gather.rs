//! Gathers the sum of each pivot of one partition:
//!
//! ```text
//! sum[v] = the leaves of v + Σ step · first · second,   over the edges of v
//! ```
//!
//! This is a sparse matrix product done a row at a time (Gustavson's method).
//!
//! **Time** is one product for each pair of terms of each edge. **Memory** is a sorted copy of the
//! edges, and one element for each sub-hand that a union can be.

use super::{Element, Products};
use crate::Result;
use crate::grouped::Grouped;
use crate::instructions::prefetch_at;
use crate::join::context::Context;
use crate::join::executor::Bucket;
use crate::join::graph::Edge;
use crate::join::semiring::{Leaves, Semiring, Value};
use crate::join::space::{IndexSpace, Shape};
use crate::join::table::{BackPointer, TablePair};

/// The terms of an edge's first value are fetched into the cache this many edges ahead.
const LOOKAHEAD: usize = 6;
/// Once there is a product for every so many unions, reading all the sums is quicker than listing.
const UNIONS_PER_LISTED: usize = 4;
/// An edge with this as its `pair` stands for the leaf whose position is its `first`.
const LEAF: u8 = u8::MAX;

/// The sum of one pivot at a time. It is a sparse accumulator: a dense array, with a list of the
/// cells that have been touched, so that a small sum is read and cleared quickly.
pub struct Accumulator<E> {
    /// One for each union, and then those for the unions that the deck cannot deal.
    pub(super) sums: Vec<E>,
    unions: usize,
    /// The union of each product so far, until there are too many to list.
    pub(super) touched: Vec<u32>,
    pub(super) products: usize,
    /// Takes the back-pointers that lose. A store to a local would be turned into a branch.
    pub(super) unused: BackPointer,
}

impl<E: Element> Accumulator<E> {
    pub fn new(space: &IndexSpace<'_>, shape: Shape) -> Self {
        let unions = space.count(shape);
        let sums = vec![E::ZERO; unions + space.targets];
        Self {
            sums,
            unions,
            touched: vec![0; unions / UNIONS_PER_LISTED + 1],
            products: 0,
            unused: BackPointer::NONE,
        }
    }

    fn add(&mut self, &(hand, ref weight): &(u32, E)) {
        self.touched.get_mut(self.products).into_iter().for_each(|union| *union = hand);
        self.products += 1;
        self.sums[hand as usize].include(weight);
    }

    /// Empties the accumulator, and returns its nonzero sums with their unions. They are written to
    /// `list`, which only ever grows.
    #[inline(always)]
    pub fn drain<'l>(&mut self, list: &'l mut Vec<(u32, E)>) -> &'l [(u32, E)] {
        let (sums, unions, products) = (&mut self.sums[..], self.unions, self.products);
        list.resize(list.len().max(products.min(unions) + 1), (0, E::ZERO));
        // A branch on whether a sum is zero would be mispredicted, so every sum is written, and the
        // length moves past only those that are not. A union that comes twice is zero by then.
        let (slots, mut length) = (&mut list[..], 0usize);
        let mut take = |union: u32| {
            let sum = std::mem::replace(&mut sums[union as usize], E::ZERO);
            slots[length] = (union, sum);
            length = length.wrapping_add(usize::from(!sum.is_zero() & ((union as usize) < unions)));
        };
        match self.touched.get(..products) {
            Some(touched) => touched.iter().for_each(|&union| take(union)),
            None => (0..unions as u32).for_each(take),
        }
        self.products = 0;
        &list[..length]
    }

    pub(super) fn all(&self) -> &[E] {
        &self.sums[..self.unions]
    }

    pub(super) fn clear(&mut self) {
        self.sums.fill(E::ZERO);
        self.products = 0;
    }
}

/// Takes the sum of the pivot with some id out of an accumulator.
type Taker<'t, E> = dyn FnMut(u32, &mut Accumulator<E>) -> Result<()> + 't;

/// All that leads to the pivots of one partition. Each leaf comes with the id of its pivot.
pub struct Summands<'t, R: Semiring> {
    pub pairs: &'t [TablePair<'t, R>],
    pub edges: Bucket<Edge>,
    pub leaves: Leaves<u32, R>,
}

impl<R: Semiring> Summands<'_, R> {
    /// Gathers each pivot that has any summand, and gives it to `take`. `pivots` has the value
    /// of each id.
    pub fn each_sum(
        self,
        (context, semiring): (&Context<'_>, &R),
        pivots: &[Value<R>],
        accumulator: &mut Accumulator<R::Element>,
        take: &mut Taker<'_, R::Element>,
    ) -> Result<()> {
        let Self { pairs, edges, leaves } = self;
        let as_edge = |(first, &(pivot, _))| Edge { first, pivot, pair: LEAF, ..Edge::default() };
        let all = edges.iter().flatten().copied().chain((0..).zip(&leaves).map(as_edge));
        let by_pivot = Grouped::new(pivots.len(), all.map(|edge| (edge.pivot, edge)));
        drop(edges);
        let with_pair = |position: usize| {
            let edge = by_pivot.items.get(position)?;
            Some((*edge, pairs.get(usize::from(edge.pair))?))
        };
        for (pivot, positions) in by_pivot.ranges() {
            context.cancel.check()?;
            context.instructions.run_narrow(
                #[inline(always)]
                |instructions| {
                    for position in positions {
                        if let Some((edge, pair)) = with_pair(position.wrapping_add(2 * LOOKAHEAD))
                        {
                            pair.first.polynomials.prefetch_start(edge.first);
                            prefetch_at(std::slice::from_ref(pair.first.value(edge.first)), 0);
                        }
                        if let Some((edge, pair)) = with_pair(position.wrapping_add(LOOKAHEAD)) {
                            pair.first.polynomials.prefetch(edge.first);
                        }
                        let Some((edge, pair)) = with_pair(position) else {
                            accumulator.add(&leaves[by_pivot.items[position].first as usize].1);
                            continue;
                        };
                        let (ids, place) = ([edge.first, edge.second], pair.place(edge.kind));
                        let values =
                            [pair.first.value(ids[0]), pair.second.value(ids[1]), &pivots[pivot]];
                        let is_diagonal = pair.is_diagonal(values);
                        let products =
                            Products::new(pair, ids, place, is_diagonal, accumulator, instructions);
                        semiring.multiply(pair, edge, values, products);
                    }
                },
            );
            take(pivot as u32, accumulator)?;
        }
        Ok(())
    }
}
