//! Counts distinct lines exactly in bounded memory, spilling to temporary files by hash.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use crate::IoError;

type Result<T> = std::result::Result<T, IoError>;

const BUCKETS: usize = 32;
/// What the allocator and a set that is growing add to each line.
const OVERHEAD: usize = 80;

/// A set of lines that can only be counted.
pub struct DistinctLines {
    budget: usize,
    bytes: usize,
    held: HashSet<Box<str>>,
    /// Each counter has its own seed, so that a bucket which is still too large splits again.
    hasher: RandomState,
    buckets: Vec<BufWriter<File>>,
}

fn failed(error: io::Error) -> IoError {
    IoError::Temporary(error.to_string())
}

impl DistinctLines {
    /// A counter that holds about `budget` bytes at most.
    pub fn new(budget: usize) -> Self {
        Self {
            budget,
            bytes: 0,
            held: HashSet::new(),
            hasher: RandomState::new(),
            buckets: Vec::new(),
        }
    }

    /// `line` has no line break in it.
    ///
    /// # Errors
    ///
    /// If a temporary file fails.
    pub fn insert(&mut self, line: String) -> Result<()> {
        let bytes = line.len() + OVERHEAD;
        if self.held.insert(line.into()) {
            self.bytes += bytes;
        }
        if self.bytes > self.budget { self.spill().map_err(failed) } else { Ok(()) }
    }

    fn spill(&mut self) -> io::Result<()> {
        while self.buckets.len() < BUCKETS {
            self.buckets.push(BufWriter::new(tempfile::tempfile()?));
        }
        self.bytes = 0;
        let mut lines = std::mem::take(&mut self.held).into_iter();
        lines.try_for_each(|line| {
            writeln!(self.buckets[self.hasher.hash_one(&line) as usize % BUCKETS], "{line}")
        })
    }

    /// # Errors
    ///
    /// If a temporary file fails.
    pub fn count(mut self) -> Result<u64> {
        if self.buckets.is_empty() {
            return Ok(self.held.len() as u64);
        }
        self.spill().map_err(failed)?;
        let count = |mut bucket: BufWriter<File>| {
            bucket.rewind().map_err(failed)?;
            let mut inner = Self::new(self.budget);
            BufReader::new(bucket.get_ref())
                .lines()
                .try_for_each(|line| inner.insert(line.map_err(failed)?))?;
            inner.count()
        };
        self.buckets.into_iter().map(count).sum()
    }
}

#[test]
fn the_count_is_exact_at_any_budget() {
    for budget in [2_000, 50_000, usize::MAX] {
        let mut distinct = DistinctLines::new(budget);
        (0..9_000).for_each(|n| distinct.insert((n % 1_777).to_string()).unwrap());
        assert_eq!(distinct.count().unwrap(), 1_777);
    }
}
