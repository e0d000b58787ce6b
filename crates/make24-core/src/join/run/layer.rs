//! What one engine weighs, and what it may use.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use crate::join::kernel::BATCHES_PER_DENSE;
use crate::join::space::{self, Shape, Space};
use crate::witness::KeptWitness;
use crate::{Cancel, Instructions, Multisets, Order};

/// A block has as many targets as make about this many pairs of hand and target.
const BLOCK_CELLS: usize = 1 << 18;

/// A home of fewer cards than this, or than a third of a hand, has short polynomials and wide sums.
const LEAST_HOME_CARDS: usize = 3;

/// The shares of the spare memory that go to links and to batches. The rest is for the allocator.
const SHARE_FOR_LINKS: f64 = 0.45;
const SHARE_FOR_BATCHES: f64 = 0.25;

/// The hands of one deck, of one size or of every size up to it, with some targets.
#[derive(Clone)]
pub(in crate::join) struct Layer<'g> {
    pub hands: Cow<'g, Multisets>,
    pub order: Order,
    pub sizes: RangeInclusive<usize>,
    pub targets: Cow<'g, [i64]>,
    /// Children may have up to this many cards, where that is over half a hand.
    pub raised_cut: Option<usize>,
    /// Each term remembers the last step of its easiest expression.
    pub is_traced: bool,
}

impl<'g> Layer<'g> {
    /// The size of its largest hands.
    pub fn cards(&self) -> usize {
        *self.sizes.end()
    }

    pub fn cut(&self, cards: usize) -> Cut {
        Cut {
            cards,
            largest_child: self.raised_cut.map_or(cards / 2, |child| child.min(cards - 1)),
        }
    }

    pub fn space(&self) -> Box<dyn Space + 'g> {
        space::new(self.hands.clone(), self.cards(), self.order)
    }

    /// How many hands of this size have an id. The count saturates.
    pub fn count(&self, size: usize) -> usize {
        self.order.space().rough_count(&self.hands, size) as usize
    }

    /// The most targets that are weighed together.
    pub fn block_targets(&self) -> usize {
        let most = (BLOCK_CELLS / self.count(self.cards()).max(1)).max(1);
        self.targets.len().div_ceil(self.targets.len().div_ceil(most))
    }

    /// The positions of the targets of each block.
    pub fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        let (all, each) = (self.targets.len(), self.block_targets());
        (0..all).step_by(each).map(move |start| start..all.min(start + each))
    }

    /// The first cell of the hands of this size. The cells go by size, then hand, then target.
    pub fn first_cell(&self, size: usize) -> usize {
        self.targets.len() * (*self.sizes.start()..size).map(|size| self.count(size)).sum::<usize>()
    }

    /// How many of the first cells keep their witnesses. Where cards may be left out, the easiest
    /// solution of most rows is that of a sub-hand, which many hands share.
    pub fn kept_witnesses(&self) -> usize {
        if self.is_traced {
            self.first_cell(self.cards().min(KeptWitness::MOST_CARDS + 1))
        } else {
            0
        }
    }

    pub fn cells(&self) -> usize {
        self.first_cell(self.cards() + 1)
    }
}

/// Where the expressions of one size are cut: at the lowest node with more than `largest_child` cards.
#[derive(Clone, Copy)]
pub(in crate::join) struct Cut {
    pub cards: usize,
    pub largest_child: usize,
}

impl Cut {
    pub fn largest_context(self) -> usize {
        self.cards - self.largest_child - 1
    }

    /// Whether a child may have over half the cards. Contexts are then the only homes.
    pub fn is_raised(self) -> bool {
        self.largest_child > self.cards / 2
    }

    /// Whether the largest contexts have as many cards as the largest child, and the target besides.
    /// Their level is then by far the largest, and is only ever built in slices.
    pub fn has_sliced_contexts(self) -> bool {
        self.largest_context() == self.largest_child
    }

    /// The cards of the contexts whose levels are kept.
    pub fn kept_contexts(self) -> Range<usize> {
        0..self.largest_context() + usize::from(!self.has_sliced_contexts())
    }

    /// The cards of the context and of the larger and the smaller child, of each cut with kept levels.
    pub fn triples(self) -> impl Iterator<Item = [usize; 3]> {
        self.kept_contexts().flat_map(move |context| {
            let children = self.cards - context;
            (children.div_ceil(2)..=self.largest_child)
                .map(move |larger| [context, larger, children - larger])
        })
    }

    /// Whether a level of this many cards, of contexts or not, may be a home beside this larger child.
    pub fn may_be_home(self, shape: Shape, larger: usize) -> bool {
        match self.is_raised() {
            true => shape.is_context,
            false => shape.cards >= larger.min(self.cards.div_ceil(3).max(LEAST_HOME_CARDS)),
        }
    }
}

/// The memory of a join, beyond its totals and what each thread must have.
#[derive(Clone, Copy)]
pub(in crate::join) struct Room {
    /// The least for one round of links, and for a dense batch.
    pub least_link_bytes: f64,
    pub least_batch_bytes: f64,
    /// What the levels were expected to take, and what is left beyond all of these.
    pub level_bytes: f64,
    pub spare_bytes: f64,
}

/// What a join may use. None of it changes a result.
#[derive(Clone)]
pub(in crate::join) struct Means {
    pub room: Room,
    /// How many blocks of targets share that at once.
    pub blocks: usize,
    pub instructions: Instructions,
    pub cancel: Cancel,
}

impl Means {
    /// What is left once levels have been built that take these `bytes`.
    pub fn with_levels(&self, bytes: usize) -> Self {
        let spare_bytes = (self.room.spare_bytes + self.room.level_bytes - bytes as f64).max(0.0);
        Self { room: Room { spare_bytes, level_bytes: 0.0, ..self.room }, ..self.clone() }
    }

    /// The memory for one round of links.
    pub fn link_bytes(&self) -> usize {
        (self.room.least_link_bytes + SHARE_FOR_LINKS * self.room.spare_bytes) as usize
            / self.blocks
    }

    /// The memory for a dense batch on each thread, where that can change no bit of a result.
    pub fn batch_bytes(&self) -> usize {
        let of_each_thread =
            SHARE_FOR_BATCHES * self.room.spare_bytes / rayon::current_num_threads() as f64;
        (self.room.least_batch_bytes + of_each_thread / BATCHES_PER_DENSE) as usize
    }
}
