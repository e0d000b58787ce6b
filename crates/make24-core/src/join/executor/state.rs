//! The state of a join: its totals so far, and which partitions they hold.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use crate::join::cells::{Cells, read_words, write_words};
use crate::join::problem::Problem;

/// Names a partition within one problem, by its batch, its size of hand, and its position there.
pub type PartitionId = [u64; 3];

/// The state of a join, finished or not. It can be saved, and saved shares can be added up.
pub struct JoinState {
    pub(super) is_finished: bool,
    /// The first problem that is unfinished, and its first unfinished batch of targets.
    pub(super) problem: usize,
    pub(super) batch: usize,
    /// The partitions that are done, from that batch on.
    pub(super) done: BTreeSet<PartitionId>,
    /// The totals by problem. That of expressions comes first, if there is one.
    pub(in crate::join) cells: Vec<Cells>,
    /// The rows of each batch, where the problem of expressions settles them. They are empty until then.
    pub(in crate::join) settled: Vec<Vec<u64>>,
    has_expressions: bool,
}

impl JoinState {
    pub(in crate::join) fn new(problems: &[&Problem<'_>], has_expressions: bool) -> Self {
        let cells = |problem: &&Problem<'_>| {
            if problem.settles { Cells::default() } else { Cells::new(problem) }
        };
        let batches =
            problems.iter().filter(|problem| problem.settles).flat_map(|problem| problem.batches());
        let (cells, settled) =
            (problems.iter().map(cells).collect(), batches.map(|_| Vec::new()).collect());
        let done = BTreeSet::new();
        Self { is_finished: false, problem: 0, batch: 0, done, cells, settled, has_expressions }
    }

    /// Whether `saved` starts with the state of a finished share.
    pub fn is_finished(saved: &mut dyn Read) -> io::Result<bool> {
        Ok(read_words(saved, 1)? == [1])
    }

    /// Two plans for one census may give the join different problems, which these words tell apart.
    fn problems(&self) -> [u64; 3] {
        [self.has_expressions.into(), self.cells.len() as u64, self.settled.len() as u64]
    }

    /// Writes the state as little-endian 64-bit words.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        let position = [self.is_finished.into(), self.problem, self.batch, self.done.len()];
        write_words(out, &position.map(|word| word as u64))?;
        write_words(out, &self.problems())?;
        write_words(out, Vec::from_iter(self.done.iter().copied()).as_flattened())?;
        for rows in &self.settled {
            write_words(out, &[rows.len() as u64])?;
            write_words(out, rows)?;
        }
        self.cells.iter().try_for_each(|cells| cells.save(out))
    }

    /// Adds the totals of a saved state of the same census, and goes on from where that state was. If
    /// it has other problems, this adds nothing and returns false.
    pub fn add_saved(&mut self, saved: &mut dyn Read) -> io::Result<bool> {
        let head = read_words(saved, 7)?;
        if head[4..] != self.problems() {
            return Ok(false);
        }
        (self.is_finished, self.problem, self.batch) =
            (head[0] == 1, head[1] as usize, head[2] as usize);
        self.done =
            read_words(saved, 3 * head[3] as usize)?.as_chunks().0.iter().copied().collect();
        // Each batch is settled by one share alone.
        for rows in &mut self.settled {
            let words = read_words(saved, 1)?[0] as usize;
            rows.extend(read_words(saved, words)?);
        }
        self.cells.iter_mut().try_for_each(|cells| cells.add_saved(saved)).map(|()| true)
    }
}
