//! Runs one share of a join: its partitions, its passes, its threads and its checkpoints. It knows
//! nothing of values or semirings.
//!
//! ```text
//! for each problem, and as many of its batches of targets as there are threads:
//!     divide those subproblems into partitions, and keep the ones that this share has yet to do
//!     for each pass:
//!         find the edges of its partitions, on all threads
//!         let each thread take partitions from one queue, and add their sums to the totals
//! ```
//!
//! When a checkpoint is due, the threads finish the partitions that they hold and take no more. The
//! state is saved once they have all stopped, so it never holds a part of a partition, and no number
//! of threads can put a checkpoint off.
//!
//! A problem that settles its batches has those as the units of a thread, a checkpoint and a share.
//!
//! The partitions, and the order of the sums within each, must depend on the game alone. A change to
//! them needs a new [`JOIN_LAYOUT`](super::JOIN_LAYOUT).

mod checkpointer;
mod passes;
mod state;

use std::collections::VecDeque;
use std::iter::once;
use std::ops::Range;
use std::sync::Mutex;

use self::checkpointer::Checkpointer;
pub use self::checkpointer::Watch;
pub use self::passes::{
    Bucket, Buckets, Partition, buckets_of, edges_per_partition, estimate, partition_count, passes,
    scan,
};
pub use self::state::JoinState;
use self::state::PartitionId;
use super::cells::{Cells, SharedCells};
use super::context::Context;
use super::tables::AnyTables;
use crate::{Result, Share, parallel};

const NO_PANIC: &str = "a panic ends the whole join";

/// The hands of one size with one batch of targets. Its partitions are named by their positions.
pub trait Subproblem: Send + Sync {
    fn partitions(&self) -> &[Partition];

    /// Finds and keeps the edges of these partitions, which are in ascending order.
    fn find_edges(&mut self, partitions: &[usize]) -> Result<()>;

    /// Takes one or more `partitions`, which are all of one table, and adds their sums to `cells`.
    fn sum(
        &self,
        partitions: &mut dyn Iterator<Item = usize>,
        cells: &SharedCells<'_>,
    ) -> Result<()>;
}

/// A partition that is yet to be summed.
#[derive(Clone, Copy)]
struct Task {
    id: PartitionId,
    partition: Partition,
    /// The position of its subproblem among those that are run together, and its own within that.
    subproblem: usize,
    number: usize,
    /// The fraction of this share's work that it is taken to be, by the bytes of its edges.
    fraction: f64,
}

pub struct Executor<'a> {
    state: &'a mut JoinState,
    share: Share,
    checkpointer: Checkpointer<'a>,
    /// An interrupted thread has left a part of a partition in the totals, so they cannot be saved.
    is_torn: bool,
}

impl<'a> Executor<'a> {
    pub fn new(state: &'a mut JoinState, share: Share, watch: &'a Watch<'a>) -> Self {
        Self { state, share, checkpointer: Checkpointer::new(watch), is_torn: false }
    }

    /// The number of the first unfinished problem. Those before it are these `fractions` of the work,
    /// which is reported as done.
    pub fn resume(&self, fractions: &[f64]) -> usize {
        self.checkpointer.advance(fractions[..self.state.problem].iter().sum());
        self.state.problem
    }

    /// Does what is left of the first unfinished problem, which is this `fraction` of the work.
    pub fn solve(&mut self, tables: &dyn AnyTables, fraction: f64) -> Result<()> {
        let batches = tables.context().problem.batches().len();
        let fraction = fraction / batches as f64;
        self.checkpointer.advance(fraction * self.state.batch as f64);
        let settles = tables.context().problem.settles;
        let together =
            rayon::current_num_threads() * if settles { self.share.count as usize } else { 1 };
        while self.state.batch < batches {
            let end = batches.min(self.state.batch + together);
            let solve = if settles { Self::settle_batches } else { Self::solve_batches };
            solve(self, tables, self.state.batch..end, fraction)?;
            self.state.batch = end;
            self.state.done.retain(|&[batch, ..]| batch >= end as u64);
        }
        (self.state.problem, self.state.batch) = (self.state.problem + 1, 0);
        Ok(())
    }

    /// Each of these batches that the share owns is one thread's work, with totals of its own.
    fn settle_batches(
        &mut self,
        tables: &dyn AnyTables,
        batches: Range<usize>,
        fraction: f64,
    ) -> Result<()> {
        if self.checkpointer.is_due() {
            self.checkpointer.save(self.state)?;
        }
        let Context { problem, budget, .. } = tables.context();
        let owned = batches.clone().filter(|&batch| self.share.owns(batch as u64));
        let settled = parallel::try_map(owned, |batch| {
            let mut cells = Cells::new(problem);
            for cards in problem.sizes.clone() {
                let mut subproblem = tables.subproblem(batch, cards)?;
                let bytes = subproblem.partitions().iter().map(|partition| partition.bytes);
                for mut pass in passes(bytes, budget.edge_bytes() / rayon::current_num_threads()) {
                    subproblem.find_edges(&Vec::from_iter(pass.clone()))?;
                    pass.try_for_each(|number| subproblem.sum(&mut once(number), &cells.shared()))?;
                }
            }
            Ok((batch, tables.settle(batch, &cells)))
        })?;
        settled.into_iter().for_each(|(batch, rows)| self.state.settled[batch] = rows);
        self.checkpointer.advance(fraction * batches.len() as f64);
        Ok(())
    }

    /// Each of the `batches` is this `fraction` of the work.
    fn solve_batches(
        &mut self,
        tables: &dyn AnyTables,
        batches: Range<usize>,
        fraction: f64,
    ) -> Result<()> {
        let (context, mut tasks) = (tables.context(), Vec::new());
        let fraction = fraction * batches.len() as f64;
        let of_batch = |batch| context.problem.sizes.clone().rev().map(move |cards| (batch, cards));
        let names = Vec::from_iter(batches.flat_map(of_batch));
        let mut subproblems =
            parallel::try_map(&names, |&(batch, cards)| tables.subproblem(batch, cards))?;
        for (subproblem, &(batch, cards)) in names.iter().enumerate() {
            for (number, &partition) in subproblems[subproblem].partitions().iter().enumerate() {
                // The other numbers keep small subproblems from all falling to the first shares.
                if self.share.owns((self.state.problem + batch + cards + number) as u64) {
                    let (id, fraction) =
                        ([batch, cards, number].map(|at| at as u64), 1.0 + partition.bytes as f64);
                    tasks.push(Task { id, partition, subproblem, number, fraction });
                }
            }
        }
        let all: f64 = tasks.iter().map(|task| task.fraction).sum();
        tasks.iter_mut().for_each(|task| task.fraction *= fraction / all);
        tasks.retain(|task| !self.state.done.contains(&task.id));
        self.checkpointer.advance(fraction - tasks.iter().map(|task| task.fraction).sum::<f64>());
        for pass in
            passes(tasks.iter().map(|task| task.partition.bytes), context.budget.edge_bytes())
        {
            let tasks = &tasks[pass];
            parallel::try_map(subproblems.iter_mut().enumerate(), |(at, subproblem)| {
                let own = tasks.iter().filter(|task| task.subproblem == at);
                subproblem.find_edges(&Vec::from_iter(own.map(|task| task.number)))
            })?;
            let mut queue = VecDeque::from(tasks.to_vec());
            while !queue.is_empty() {
                self.sum_until_checkpoint(&subproblems, &mut queue)?;
                if self.checkpointer.is_due() {
                    self.checkpointer.save(self.state)?;
                }
            }
        }
        Ok(())
    }

    /// Has every thread take tasks from the queue, until it is empty or a checkpoint is due.
    fn sum_until_checkpoint(
        &mut self,
        subproblems: &[Box<dyn Subproblem + '_>],
        queue: &mut VecDeque<Task>,
    ) -> Result<()> {
        let (checkpointer, queue) = (&self.checkpointer, Mutex::new(queue));
        let take_if = |is_fit: &dyn Fn(&Task) -> bool| {
            let mut queue = queue.lock().expect(NO_PANIC);
            if queue.front().is_some_and(is_fit) { queue.pop_front() } else { None }
        };
        let (cells, done) =
            (self.state.cells[self.state.problem].shared(), Mutex::new(&mut self.state.done));
        let result = parallel::try_map(0..rayon::current_num_threads(), |_| {
            while let Some(first) = take_if(&|_| true) {
                let table = |task: &Task| (task.subproblem, task.partition.table);
                let (mut ids, mut fraction) = (vec![first.id], first.fraction);
                let more = std::iter::from_fn(|| {
                    let next =
                        take_if(&|next| table(next) == table(&first) && !checkpointer.is_due())?;
                    checkpointer.advance(std::mem::replace(&mut fraction, next.fraction));
                    ids.push(next.id);
                    Some(next.number)
                });
                subproblems[first.subproblem].sum(&mut once(first.number).chain(more), &cells)?;
                done.lock().expect(NO_PANIC).extend(ids);
                checkpointer.advance(fraction);
                if checkpointer.is_due() {
                    break;
                }
            }
            Ok(())
        });
        self.is_torn = cells.has_unfinished_writer();
        result.map(drop)
    }

    /// Marks the state as finished. If the join was cancelled, it saves what has been done instead.
    pub fn finish(mut self, result: Result<()>) -> Result<()> {
        self.state.is_finished = result.is_ok();
        if result.is_err() && !self.is_torn {
            _ = self.checkpointer.save(self.state);
        }
        result
    }
}
