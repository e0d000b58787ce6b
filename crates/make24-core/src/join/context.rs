//! What every part of the join needs in order to work on one problem.

use std::ops::Range;

use super::kernel::BATCHES_PER_DENSE;
use super::problem::Problem;
use super::space::IndexSpace;
use crate::{Cancel, Instructions};

/// These shares of the spare memory go to edges and to batches. The rest is left to the allocator.
const SHARE_FOR_EDGES: f64 = 0.45;
const SHARE_FOR_BATCHES: f64 = 0.25;

/// A dense batch has this many bytes for each row and column of its results, without scores and with.
const BATCH_BYTES_PER_CELL: [usize; 2] = [12, 32];
/// No batch is made smaller than this to suit its results, and none with scores is larger.
const BATCH_BYTES: Range<usize> = 1 << 21..1 << 25;

pub struct Context<'g> {
    pub problem: Problem<'g>,
    pub space: IndexSpace<'g>,
    pub budget: MemoryBudget,
    pub instructions: Instructions,
    pub cancel: Cancel,
}

/// The memory for edges and batches. Less of it costs time, and never changes a result.
#[derive(Clone, Copy, Default)]
pub struct MemoryBudget {
    /// The least that the edges of one pass need, and the least for one dense batch.
    pub least_edge_bytes: f64,
    pub least_batch_bytes: f64,
    /// What is set aside for the tables.
    pub table_bytes: f64,
    /// What is left beyond all of these.
    pub spare_bytes: f64,
}

impl MemoryBudget {
    /// Replaces the estimate of the tables with the `bytes` that they really take.
    pub fn set_table_bytes(&mut self, bytes: usize) {
        self.spare_bytes = (self.spare_bytes + self.table_bytes - bytes as f64).max(0.0);
        self.table_bytes = bytes as f64;
    }

    pub fn edge_bytes(&self) -> usize {
        (self.least_edge_bytes + SHARE_FOR_EDGES * self.spare_bytes) as usize
    }

    /// The memory for one thread's dense batch, whose results have this many rows times columns.
    /// With scores it cannot depend on the budget, because the batches decide how `ease` is rounded.
    pub fn batch_bytes(&self, cells: usize, is_scored: bool) -> usize {
        let spare = SHARE_FOR_BATCHES * self.spare_bytes / rayon::current_num_threads() as f64;
        let allowed = (self.least_batch_bytes + spare / BATCHES_PER_DENSE) as usize;
        let suited = cells.saturating_mul(BATCH_BYTES_PER_CELL[usize::from(is_scored)]);
        suited.max(BATCH_BYTES.start).min(if is_scored { BATCH_BYTES.end } else { allowed })
    }
}
