//! Goes through the pairs of values of two levels, a patch at a time.
//!
//! **Invariant.** The patches and the order within each depend on the levels alone. So links come
//! in one order at any number of threads, and the sums that round do too.

use std::ops::Range;

use super::values::hash;
use super::{BATCH, Chain, Direction, Graph, Keys, Kind, MOST_FORMULAS, NO_KEY, Values};
use crate::Instructions;

/// A patch has about this many pairs.
const PATCH_PAIRS: usize = 1 << 14;
/// A sample takes one in this many of the pairs.
const SAMPLE_STRIDE: usize = 16;

/// Which of this many slices holds the value with this key.
#[inline(always)]
pub(in crate::join) fn slice_of(key: u64, slices: usize) -> usize {
    // Hashed twice, so that the values of one slice still spread over its index.
    ((hash(hash(key)) >> 32).wrapping_mul(slices as u64) >> 32) as usize
}

/// Every value of one level with every value of another.
pub(in crate::join) struct Pairs<'l, G: Graph> {
    graph: &'l G,
    direction: Direction,
    firsts: &'l [G::Value],
    seconds: &'l [G::Value],
    /// The two levels are one, and a pair is taken only with the lower id first.
    has_twins: bool,
}

/// Some of the pairs, which are one piece of work for a thread.
#[derive(Clone)]
pub(in crate::join) struct Patch {
    firsts: Range<usize>,
    seconds: Range<usize>,
    has_twins: bool,
    /// Each pair that is visited stands for this many.
    pub stride: usize,
}

impl Patch {
    /// A fixed sample of the patch, from which to estimate the whole.
    pub fn sampled(&self) -> Self {
        Self { stride: SAMPLE_STRIDE.min(self.seconds.len()), ..self.clone() }
    }

    pub fn pairs(&self) -> usize {
        self.firsts.len() * self.seconds.len()
    }

    /// Whether the pair with these ids is one that it visits.
    pub fn has(&self, [first, second]: [u32; 2]) -> bool {
        let mut has = false;
        self.each_batch(|firsts, other| {
            has |= other == second as usize && firsts.contains(&(first as usize))
        });
        has
    }

    /// Visits each batch of first values with each second value.
    #[inline(always)]
    fn each_batch(&self, mut visit: impl FnMut(Range<usize>, usize)) {
        for start in self.firsts.clone().step_by(BATCH) {
            let skipped = start / BATCH % self.stride;
            for second in self.seconds.clone().skip(skipped).step_by(self.stride) {
                let end =
                    if self.has_twins { self.firsts.end.min(second + 1) } else { self.firsts.end };
                if start < end {
                    visit(start..end.min(start + BATCH), second);
                }
            }
        }
    }
}

impl<'l, G: Graph> Pairs<'l, G> {
    pub fn new(graph: &'l G, direction: Direction, [first, second]: [&'l Values<G>; 2]) -> Self {
        let has_twins = std::ptr::eq(first, second);
        Self { graph, direction, firsts: first.list(), seconds: second.list(), has_twins }
    }

    pub fn patches(&self) -> Vec<Patch> {
        let (firsts, seconds) = (self.firsts.len(), self.seconds.len());
        let height = (PATCH_PAIRS / seconds.max(1)).max(1).next_multiple_of(BATCH);
        let width = PATCH_PAIRS.div_ceil(height.min(firsts.max(1)));
        let ranges = |all: usize, each: usize| {
            (0..all).step_by(each).map(move |start| start..all.min(start + each))
        };
        let with_seconds = |firsts: Range<usize>| {
            let patch = move |seconds| Patch {
                firsts: firsts.clone(),
                seconds,
                has_twins: self.has_twins,
                stride: 1,
            };
            ranges(seconds, width).map(patch)
        };
        ranges(firsts, height).flat_map(with_seconds).collect()
    }

    /// Emits each link of a patch, with the ids of its pair and its home.
    #[inline(always)]
    pub fn each_link(&self, patch: &Patch, mut emit: impl FnMut([u32; 2], Kind, Chain, G::Value)) {
        patch.each_batch(|firsts, second| {
            for ids in firsts.map(|first| [first as u32, second as u32]) {
                let (first, second) = (&self.firsts[ids[0] as usize], &self.seconds[second]);
                let emit = |kind, chain, home| emit(ids, kind, chain, home);
                self.graph.each_link(self.direction, first, second, emit);
            }
        });
    }

    /// Emits the ids, the formula and the key of each candidate of a patch that `passes`.
    #[inline(always)]
    pub fn each_candidate(
        &self,
        patch: &Patch,
        instructions: Instructions,
        passes: impl Fn(u64) -> bool,
        mut emit: impl FnMut([u32; 2], usize, u64),
    ) {
        let mut keys: Keys = [[NO_KEY; BATCH]; MOST_FORMULAS];
        let mut passed = [0u8; BATCH];
        patch.each_batch(|firsts, second| {
            let (values, mut formulas) = (&self.firsts[firsts.clone()], 0);
            instructions.run(
                #[inline(always)]
                |_| {
                    let second = &self.seconds[second];
                    formulas = self.graph.candidates(self.direction, values, second, &mut keys);
                },
            );
            for (formula, keys) in keys[..formulas].iter().enumerate() {
                // Whether a key passes cannot be foreseen, so this loop has no branch.
                let mut count = 0usize;
                for (at, &key) in keys[..values.len()].iter().enumerate() {
                    passed[count % BATCH] = at as u8;
                    count = count.wrapping_add(usize::from(passes(key) & (key != NO_KEY)));
                }
                for at in passed[..count].iter().map(|&at| usize::from(at)) {
                    emit([firsts.start.wrapping_add(at) as u32, second as u32], formula, keys[at]);
                }
            }
        });
    }
}
