//! One sum for the join to compute, and how it is divided.
//!
//! A [`Problem`] is the hands of one deck with some targets. Its targets are taken in *batches*, which
//! share the inside tables and have outside tables of their own. A *subproblem* is one batch with one
//! size of hand, and its [`Cut`] says where its expressions are split.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::space::Shape;
use crate::witness::SmallCards;
use crate::{Multisets, Order, Wanted};

/// A batch has as many targets as make about this many pairs of a hand and a target.
const BATCH_CELLS: usize = 1 << 18;
/// Each thread has totals of its own for a batch that is settled, so that is smaller.
pub const SETTLED_BATCH_CELLS: usize = 1 << 17;
/// With a raised cut, the targets of a batch share most of their pivots, so a batch is larger.
const RAISED_BATCH_CELLS: usize = 1 << 21;
/// A table of fewer cards than this makes poor pivots, since its polynomials are short and their
/// sums are wide.
const LEAST_PIVOT_CARDS: usize = 3;

#[derive(Clone)]
pub struct Problem<'g> {
    pub hands: Cow<'g, Multisets>,
    pub order: Order,
    /// There is one size of hand, or else every size up to the largest.
    pub sizes: RangeInclusive<usize>,
    pub targets: Cow<'g, [i64]>,
    /// The most cards of a child of the cut, where that is over half a hand.
    pub raised_cut: Option<usize>,
    /// The largest inside table is not kept. This is only for an even number of cards.
    pub streams_inside: bool,
    /// Each batch has totals of its own, which are [settled](super::read::settled) as soon as it is done.
    pub settles: bool,
    pub wanted: Wanted,
}

impl Problem<'_> {
    /// Whether each term has a back-pointer to the last step of its easiest expression.
    pub fn is_traced(&self) -> bool {
        self.wanted.easiest()
    }

    /// The size of the largest hands.
    pub fn cards(&self) -> usize {
        *self.sizes.end()
    }

    pub fn cut(&self, cards: usize) -> Cut {
        let largest_child = self.raised_cut.map_or(cards / 2, |child| child.min(cards - 1));
        let streamed = match cards == self.cards() && cards > 1 {
            true if self.streams_inside => Some(Shape::inside(largest_child)),
            true if cards == 2 * largest_child + 1 => Some(Shape::outside(largest_child)),
            _ => None,
        };
        Cut { cards, largest_child, streamed }
    }

    pub fn largest_cut(&self) -> Cut {
        self.cut(self.cards())
    }

    /// How many hands of this size have an id. The count saturates.
    pub fn count(&self, size: usize) -> usize {
        self.order.space().rough_count(&self.hands, size) as usize
    }

    /// The number of targets in every batch but the last, which may have fewer.
    pub fn batch_targets(&self) -> usize {
        let unsettled = if self.raised_cut.is_some() { RAISED_BATCH_CELLS } else { BATCH_CELLS };
        let cells = if self.settles { SETTLED_BATCH_CELLS } else { unsettled };
        let most = (cells / self.count(self.cards()).max(1)).max(1);
        self.targets.len().div_ceil(self.targets.len().div_ceil(most))
    }

    /// The positions of the targets of each batch.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let (all, each) = (self.targets.len(), self.batch_targets());
        (0..all).step_by(each).map(move |start| start..all.min(start + each))
    }

    /// The targets that one set of totals has cells for.
    fn cell_targets(&self) -> usize {
        if self.settles { self.batch_targets() } else { self.targets.len() }
    }

    /// The first cell of the hands of this size. Cells are in order of size, then hand, then target.
    pub fn first_cell(&self, size: usize) -> usize {
        self.cell_targets()
            * (*self.sizes.start()..size).map(|size| self.count(size)).sum::<usize>()
    }

    pub fn cells(&self) -> usize {
        self.first_cell(self.cards() + 1)
    }

    /// How many of the first cells keep their witnesses once those are traced. Where cards may be left
    /// out, the easiest solution of most rows is that of a small sub-hand, which many hands share.
    pub fn kept_witnesses(&self) -> usize {
        let sizes = self.cards().min(SmallCards::MOST + 1);
        if self.is_traced() && !self.settles { self.first_cell(sizes) } else { 0 }
    }

    /// The layout of the subproblem that has this size and starts at this position among the targets.
    pub fn layout(&self, size: usize, first_target: usize) -> CellLayout {
        CellLayout {
            ids: self.count(size) * self.batch_targets(),
            batch_targets: self.batch_targets(),
            all_targets: self.cell_targets(),
            first_cell: self.first_cell(size) + first_target % self.cell_targets(),
        }
    }
}

/// Maps the ids of one subproblem, each of which is a hand and a target, to the cells of its problem.
#[derive(Clone, Copy)]
pub struct CellLayout {
    pub ids: usize,
    pub batch_targets: usize,
    pub all_targets: usize,
    first_cell: usize,
}

impl CellLayout {
    pub fn cell(&self, id: u32) -> usize {
        let (hand, target) = (id / self.batch_targets as u32, id % self.batch_targets as u32);
        self.first_cell + hand as usize * self.all_targets + target as usize
    }
}

/// Every expression is cut at its lowest node that has more than `largest_child` cards. That leaves
/// an outside tree and the node's two children.
///
/// With half a hand as the limit, the node is the centroid. With many targets the outside tables are
/// the larger ones, so the limit is *raised* to make them small.
#[derive(Clone, Copy)]
pub struct Cut {
    pub cards: usize,
    pub largest_child: usize,
    /// The table that is built a partition at a time, and never held whole.
    pub streamed: Option<Shape>,
}

impl Cut {
    pub fn largest_outside(self) -> usize {
        self.cards - self.largest_child - 1
    }

    pub fn is_raised(self) -> bool {
        self.largest_child > self.cards / 2
    }

    pub fn keeps(self, shape: Shape) -> bool {
        self.streamed != Some(shape)
    }

    /// The cards of the outside tables that are kept.
    pub fn kept_outside(self) -> Range<usize> {
        0..self.largest_outside() + usize::from(self.keeps(Shape::outside(self.largest_outside())))
    }

    /// The shapes of the outside tree, the larger child and the smaller child, for each way to divide
    /// the cards among three tables that are kept.
    pub fn kept_triples(self) -> impl Iterator<Item = [Shape; 3]> {
        let with_children = move |outside: usize| {
            let children = self.cards - outside;
            (children.div_ceil(2)..=self.largest_child).map(move |larger| {
                [Shape::outside(outside), Shape::inside(larger), Shape::inside(children - larger)]
            })
        };
        self.kept_outside().flat_map(with_children).filter(move |triple| self.keeps(triple[1]))
    }

    /// Each table of a triple that may have pivots, with the two tables that their edges lead from.
    pub fn pivots(self, [u, x, y]: [Shape; 3]) -> [Option<(Shape, [Shape; 2])>; 3] {
        [(u, [x, y]), (x, [u, y]), (y, [u, x])].map(|(pivot, others)| {
            let is_large = pivot.cards >= x.cards.min(LEAST_PIVOT_CARDS);
            (if self.is_raised() { pivot.is_outside } else { is_large }).then_some((pivot, others))
        })
    }

    /// The shapes of all the tables, with the outside ones first.
    pub fn shapes(self) -> impl Iterator<Item = Shape> {
        let outside = (0..=self.largest_outside()).map(Shape::outside);
        outside.chain((1..=self.largest_child).map(Shape::inside))
    }

    /// The pairs of kept tables whose edges can lead to the pivots of one table.
    pub fn pairs_of(self, pivot: Shape) -> Vec<[Shape; 2]> {
        let of_triples = Vec::from_iter(self.kept_triples().flat_map(|triple| self.pivots(triple)));
        let is_used = |&pair: &[Shape; 2]| match self.keeps(pivot) {
            true => of_triples.contains(&Some((pivot, pair))),
            false => self.keeps(pair[1]),
        };
        pivot.complement(self.cards).operands().filter(is_used).collect()
    }
}
