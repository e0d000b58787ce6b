//! The two sides of a block's sparse product: its weight on one value, and its result with each
//! indexed sub-hand.

use super::clue::Clue;
use super::lanes::{BLOCK, Lanes, Vectors};
use super::weight::{MOST_COUNTS, MOST_SCORES, Scores, Weight};

/// A block's weights on one value, field by field. The fields that a weight lacks are never read.
pub(super) struct BlockWeight {
    counts: [Lanes; MOST_COUNTS],
    ease: [Lanes; MOST_SCORES],
    best: [Lanes; MOST_SCORES],
    /// The [`Clue`] to each of those.
    clues: [Lanes; MOST_SCORES],
}

impl BlockWeight {
    /// Empties the weight of each lane. It has no clues.
    #[inline(always)]
    pub fn take<'w, W: Weight>(weights: impl Iterator<Item = &'w mut W>) -> Self {
        let scores = [Lanes::ZEROS; MOST_SCORES];
        let clues = [Lanes([Clue::NONE.to_lane(); BLOCK]); MOST_SCORES];
        let mut block =
            Self { counts: [Lanes::ZEROS; MOST_COUNTS], ease: scores, best: scores, clues };
        for (lane, weight) in weights.enumerate() {
            let weight = std::mem::replace(weight, W::NONE);
            for at in 0..W::COUNTS {
                block.counts[at].0[lane] = weight.count(at);
            }
            for sign in 0..W::SCORES {
                block.ease[sign].0[lane] = weight.scores(sign).ease;
                block.best[sign].0[lane] = weight.scores(sign).best;
            }
        }
        block
    }

    #[inline(always)]
    pub fn set_clue(&mut self, lane: usize, sign: usize, clue: Clue) {
        self.clues[sign].0[lane] = clue.to_lane();
    }
}

/// The block's results, with a row for each indexed sub-hand. Without scores only `counts` has any.
pub(super) struct Results {
    pub counts: Vec<Lanes>,
    pub ease: Vec<Lanes>,
    pub best: Vec<Lanes>,
    /// The [`Clue`] to each finite `best`. Empty unless the layer keeps them.
    pub clues: Vec<Lanes>,
}

impl Results {
    pub fn new<W: Weight>(parts: usize, keeps_clues: bool) -> Self {
        let scored = if W::SCORES > 0 { parts } else { 0 };
        let rows = |count| vec![Lanes::ZEROS; count];
        let clues = rows(if keeps_clues { parts } else { 0 });
        Self { counts: rows(parts), ease: rows(scored), best: rows(scored), clues }
    }

    /// The bytes of one row.
    pub fn row_bytes(scored: bool, keeps_clues: bool) -> usize {
        size_of::<Lanes>() * (1 + 2 * usize::from(scored) + usize::from(keeps_clues))
    }

    /// Empties the rows, and lends them as slices, whose bounds stay in registers.
    #[inline(always)]
    pub fn cleared(&mut self) -> ResultRows<'_> {
        self.counts.fill(Lanes::ZEROS);
        self.ease.fill(Lanes::ZEROS);
        self.best.fill(Lanes([f64::INFINITY; BLOCK]));
        let Self { counts, ease, best, clues } = self;
        ResultRows { counts, ease, best, clues }
    }
}

pub(super) struct ResultRows<'r> {
    counts: &'r mut [Lanes],
    ease: &'r mut [Lanes],
    best: &'r mut [Lanes],
    clues: &'r mut [Lanes],
}

impl ResultRows<'_> {
    /// Multiplies a block's weights on one value by one sub-hand's, into that sub-hand's row.
    #[inline(always)]
    pub fn add<W: Weight, const CLUES: bool>(
        &mut self,
        vectors: impl Vectors,
        block: &BlockWeight,
        part: usize,
        count: impl Fn(usize) -> f64,
        scores: impl Fn(usize) -> Scores,
    ) {
        let mut counts = self.counts[part];
        for at in 0..W::COUNTS {
            counts = vectors.add_exact_product(counts, block.counts[at], count(at));
        }
        self.counts[part] = counts;
        if W::SCORES > 0 {
            let (mut ease, mut best) = (self.ease[part], self.best[part]);
            for sign in 0..W::SCORES {
                let theirs = scores(sign);
                ease = vectors.add_product(ease, block.ease[sign], theirs.ease);
                let before = best;
                best = vectors.keep_least_sum(best, block.best[sign], theirs.best);
                if CLUES {
                    let kept = &mut self.clues[part];
                    vectors.replace_where_less([before, best], kept, block.clues[sign]);
                }
            }
            (self.ease[part], self.best[part]) = (ease, best);
        }
    }
}
