//! One pass for one target: hands its blocks to the threads, and adds their results to the totals.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use rayon::prelude::*;

use super::block::{BLOCK, Results};
use super::index::Index;
use super::kernel::{Kernel, Task};
use super::passes::Pass;
use super::tables::Tables;
use super::totals::{Cut, Score, SteadySum, Totals};
use super::unions::{UnionBuffer, Unions};
use super::weight::{Scoring, Weight};
use super::{Instructions, Share};
use crate::Cancel;

pub(super) struct Stage<'a, S> {
    pub pass: &'a Pass,
    pub pass_number: usize,
    /// The target's position among the game's.
    pub target: usize,
    pub tables: Tables<'a, S>,
    pub index: &'a Index<S>,
    pub absorbed: &'a [Weight<S>],
    pub unions: &'a Unions,
    pub share: Share,
    pub instructions: Instructions,
    pub cancel: &'a Cancel,
    /// Takes the fraction of the stage that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl<S: Scoring> Stage<'_, S> {
    /// The cards of a combined part.
    fn combined(&self) -> usize {
        self.tables.game.cards - self.pass.indexed
    }

    /// Works through the share's blocks until the stage ends, which it reports, or until `due` or
    /// a cancellation. A thread finishes every block that it takes, so none is left half done.
    pub fn advance(&self, totals: &mut Totals, due: Instant) -> bool {
        let game = self.tables.game;
        let parts = game.hands.count(self.combined());
        let blocks = parts.div_ceil(BLOCK as u64);
        let next_block = AtomicU64::new(totals.position.block);
        let new_kernel = || {
            let indexed_parts = game.hands.count(self.pass.indexed) as usize;
            Kernel::new(game.rules, self.pass.direction, self.index, self.absorbed, indexed_parts)
        };
        let work = |_| {
            let mut kernel = None;
            let mut buffer = UnionBuffer::default();
            while let block = next_block.fetch_add(1, Relaxed)
                && block < blocks
            {
                // With the stage added in, small stages do not all fall to the first shares.
                if !self.share.owns(totals.position.stage + block) {
                    continue;
                }
                let ids = block * BLOCK as u64..parts.min((block + 1) * BLOCK as u64);
                self.run_block(ids, kernel.get_or_insert_with(new_kernel), &mut buffer, totals);
                (self.progress)((block + 1) as f64 / blocks as f64);
                if Instant::now() >= due || self.cancel.is_cancelled() {
                    break;
                }
            }
        };
        (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).for_each(work);
        totals.position.block = next_block.into_inner().min(blocks);
        totals.position.block == blocks
    }

    fn run_block(
        &self,
        ids: Range<u64>,
        kernel: &mut Kernel<'_, S>,
        buffer: &mut UnionBuffer,
        totals: &Totals,
    ) {
        let mut tasks = Vec::new();
        for (lane, id) in ids.clone().enumerate() {
            let cards = self.tables.game.hands.unrank(self.combined(), id);
            let pairings = self.pass.pairings(self.tables, &cards);
            tasks.extend(pairings.map(|pairing| Task { lane, pairing }));
        }
        self.instructions.multiply(kernel, &tasks);
        for (lane, id) in ids.enumerate() {
            let hands = self.unions.complete(self.combined(), id as u32, buffer);
            self.deposit(&kernel.results, lane, Cut::new(self.pass_number, id), hands, totals);
        }
    }

    /// Adds one lane's results to `hands`, which its part makes with each indexed part in turn.
    fn deposit(&self, results: &Results, lane: usize, cut: Cut, hands: &[u32], totals: &Totals) {
        let game = self.tables.game;
        let undealt = game.hands.count(game.cards) as u32;
        let first_cell = game.cell(self.target, 0);
        let mut writer = totals.writer();
        for (part, (&hand, counts)) in hands.iter().zip(&results.counts).enumerate() {
            let count = counts.0[lane];
            let is_empty =
                if S::ON { results.best[part].0[lane].is_infinite() } else { count == 0.0 };
            if hand == undealt || is_empty {
                continue;
            }
            let score = S::ON.then(|| Score {
                best: (results.best[part].0[lane] as i64).cast_unsigned(),
                cut,
                ease: SteadySum::of(results.ease[part].0[lane]),
            });
            writer.add(first_cell + hand as usize, count, score);
        }
    }
}
