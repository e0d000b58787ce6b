//! One pass for one target: hands its blocks to the threads, and adds their results to the totals.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::absorbed::Absorbed;
use super::block::Results;
use super::clue::Clue;
use super::index::Index;
use super::kernel::Kernel;
use super::lanes::BLOCK;
use super::layer::Part;
use super::link::Direction;
use super::passes::{Finding, Pass};
use super::tables::Tables;
use super::totals::{Cells, Cut, Position, Score};
use super::unions::{UnionBuffer, Unions};
use super::weight::{Scores, Weight};
use super::{Instructions, Share};
use crate::deal::Cards;
use crate::{Cancel, parallel};

/// How many hands ahead their totals are fetched into the cache.
const LOOKAHEAD: usize = 6;

pub(super) struct Stage<'a, W> {
    pub pass: &'a Pass,
    pub pass_number: usize,
    /// Where this pass's hands start in the totals, for this target.
    pub first_cell: usize,
    pub tables: Tables<'a, W>,
    pub index: &'a Index<W>,
    pub absorbed: &'a [Absorbed<W>],
    pub unions: &'a Unions,
    pub share: Share,
    pub instructions: Instructions,
    pub cancel: &'a Cancel,
    /// Takes the fraction of the stage that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl<W: Weight> Stage<'_, W> {
    /// Works through the share's blocks until the stage ends, which it reports, or until `due` or
    /// a cancellation. A thread finishes every block that it takes, so none is left half done.
    pub fn advance(&self, position: &mut Position, cells: &Cells, due: Instant) -> bool {
        let layer = self.tables.layer;
        let parts = layer.hands.count(self.pass.combined());
        let blocks = parts.div_ceil(BLOCK as u64);
        let next_block = AtomicU64::new(position.block);
        let new_kernel = || {
            let indexed_parts = layer.hands.count(self.pass.indexed) as usize;
            Kernel::new(layer, self.instructions, self.index, self.absorbed, indexed_parts)
        };
        let work = |_| {
            let mut kernel = None;
            let mut buffer = UnionBuffer::default();
            while let block = next_block.fetch_add(1, Relaxed)
                && block < blocks
            {
                // With the stage added in, small stages do not all fall to the first shares.
                if !self.share.owns(position.stage + block) {
                    continue;
                }
                let ids = block * BLOCK as u64..parts.min((block + 1) * BLOCK as u64);
                if self.pass.finding() == Finding::Leaves {
                    ids.for_each(|id| self.fill_with_leaves(self.combined(id), cells));
                } else {
                    self.run_block(ids, kernel.get_or_insert_with(new_kernel), &mut buffer, cells);
                }
                (self.progress)((block + 1) as f64 / blocks as f64);
                if Instant::now() >= due || self.cancel.is_cancelled() {
                    break;
                }
            }
        };
        let threads = rayon::current_num_threads().min(blocks as usize);
        parallel::map(0..threads, work);
        position.block = next_block.into_inner().min(blocks);
        position.block == blocks
    }

    fn combined(&self, id: u64) -> Part {
        Part { size: self.pass.combined() as u32, id: id as u32 }
    }

    fn score(&self, combined: Part, scores: Scores) -> Option<Score> {
        (W::SCORES > 0).then(|| Score::new(scores, Cut::new(self.pass_number, combined.id)))
    }

    fn run_block(
        &self,
        ids: Range<u64>,
        kernel: &mut Kernel<'_, W>,
        buffer: &mut UnionBuffer,
        cells: &Cells,
    ) {
        let layer = self.tables.layer;
        let parts = || ids.clone().map(|id| self.combined(id)).enumerate();
        for (lane, part) in parts() {
            let partings = self.pass.partings(layer, &layer.cards_of(part));
            for (number, parting) in partings.into_iter().enumerate() {
                kernel.probe(lane, number, &self.tables.pairing(self.pass.direction, parting));
            }
        }
        self.instructions.spread(kernel);
        for (lane, part) in parts() {
            let hands = self.unions.complete(part, self.pass.indexed, buffer);
            self.deposit(&kernel.results, lane, part, hands, cells);
        }
    }

    /// Adds one lane's results to `hands`, which its part makes with each indexed part in turn.
    fn deposit(
        &self,
        results: &Results,
        lane: usize,
        combined: Part,
        hands: &[u32],
        cells: &Cells,
    ) {
        let undealt = self.tables.layer.hands.count(self.pass.cards) as u32;
        let mut writer = cells.writer();
        for (part, (&hand, counts)) in hands.iter().zip(&results.counts).enumerate() {
            if W::SCORES > 0
                && let Some(&ahead) = hands.get(part + LOOKAHEAD)
            {
                cells.prefetch(self.first_cell + ahead as usize);
            }
            let count = counts.0[lane];
            let scores = match W::SCORES {
                0 => Scores::NONE,
                _ => Scores { ease: results.ease[part].0[lane], best: results.best[part].0[lane] },
            };
            if hand != undealt && (count != 0.0 || scores.best.is_finite()) {
                let clue =
                    results.clues.get(part).map_or(Clue::NONE, |row| Clue::of_lane(row.0[lane]));
                writer.add(
                    self.first_cell + hand as usize,
                    count,
                    self.score(combined, scores),
                    clue,
                );
            }
        }
    }

    fn fill_with_leaves(&self, context: Part, cells: &Cells) {
        let layer = self.tables.layer;
        let (table, around) = (self.tables.get(Direction::Down, context), layer.cards_of(context));
        W::uncut(self.tables, table, self.pass.indexed, |leaf, count, scores| {
            let mut hand: Cards = around.iter().chain(leaf).copied().collect();
            hand.sort_unstable();
            if let Some(id) = layer.hands.rank(&hand) {
                cells.writer().add(
                    self.first_cell + id as usize,
                    count,
                    self.score(context, scores),
                    Clue::NONE,
                );
            }
        });
    }
}
