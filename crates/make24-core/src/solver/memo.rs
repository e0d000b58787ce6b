//! The tables of sub-hands that all hands and threads share, under a budget.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Solver;
use super::sieve::{Equations, sole_chains};
use crate::bloom::BloomFilter;
use crate::number::{Exact, Fast, Number};
use crate::score::Tally;
use crate::witness::KeptWitness;
use crate::{Card, Fraction, Wanted};

/// A table with no values, and its place in the memo.
pub(super) const TABLE_BYTES: usize = 400;
/// While a table doubles, it holds up to this many times its entries' bytes.
pub(super) const GROWING: usize = 3;
/// Even a read writes to the lock of its shard, so threads should seldom meet in one.
const SHARDS: usize = 128;

/// The sizes of the sub-hands whose first solutions are kept. With fewer cards they are as quick to
/// find again.
pub(super) const KEPT_SIZES: RangeInclusive<usize> = 3..=KeptWitness::MOST_CARDS;

/// Whether the shared tables keep their first solutions.
pub(super) fn keeps_witnesses(wanted: Wanted) -> bool {
    wanted.witness && !wanted.easiest()
}

/// What a search does with negative values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Negatives {
    /// A `count` then shows only that there is a way.
    Dropped,
    /// A step that turns one back is not scored, since the same solution can be written without it.
    Counted,
    /// Some solutions need negative values, so every step is scored.
    Scored,
}

/// The values are in the order found, which depends on nothing but the cards and the rules.
pub(super) type Values<N> = IndexMap<N, Tally, FxBuildHasher>;

/// Every value of one sub-hand, with the weight of its expressions. Equal cards count as the same
/// card here; [`SubHands::labellings`](crate::deal::SubHands::labellings) tells them apart at the end.
pub(super) struct ValueTable<N> {
    /// Unique in the process, so that other memos can refer to an entry by position.
    pub id: u64,
    pub values: Values<N>,
    /// Empty but for two cards: see [`sole_chains`].
    pub sole_chains: Vec<Equations>,
    /// Most lookups end here.
    filter: BloomFilter,
    /// The first solution for each value, once it has been spelled. Empty if none are kept.
    pub witnesses: Box<[KeptWitness]>,
    pub bytes: usize,
}

impl<N: Number> ValueTable<N> {
    /// The value, its tally, its hash, and its share of the index and the filter.
    pub const ENTRY_BYTES: usize = size_of::<(N, Tally, u64)>() + 20;

    pub fn new(cards: &[Fraction], mut values: Values<N>) -> Self {
        static TABLES_MADE: AtomicU64 = AtomicU64::new(0);
        values.shrink_to_fit();
        let filter = BloomFilter::new(
            values.len(),
            values.keys().map(|value| FxBuildHasher.hash_one(value)),
        );
        let sole_chains = match *cards {
            [low, high] => sole_chains([low, high], values.keys()),
            _ => Vec::new(),
        };
        let heap_bytes: usize = values.keys().map(N::heap_bytes).sum();
        let bytes = TABLE_BYTES + values.len() * Self::ENTRY_BYTES + heap_bytes;
        let id = TABLES_MADE.fetch_add(1, Relaxed);
        Self { id, values, sole_chains, filter, witnesses: Box::default(), bytes }
    }

    pub fn make_room_for_witnesses(&mut self) {
        self.witnesses = self.values.keys().map(|_| KeptWitness::default()).collect();
        self.bytes += size_of_val(&*self.witnesses);
    }

    /// Never false for a value that is there.
    #[inline(always)]
    pub fn may_have(&self, value: &N) -> bool {
        self.filter.may_have(FxBuildHasher.hash_one(value))
    }
}

/// A word for each card that a deck could hold, and two for any other, of which the first has its top
/// bit set.
type Name = SmallVec<[u64; 8]>;

#[inline(always)]
fn name_of<'c>(cards: impl IntoIterator<Item = &'c Fraction>) -> Name {
    let mut name = Name::new();
    for card in cards {
        match card.natural() {
            Some(card) => name.push(card),
            None => name.extend([(-card.denom()).cast_unsigned(), card.numer().cast_unsigned()]),
        }
    }
    name
}

pub(super) struct Memo<N> {
    /// The tables, by what they do with negative values and then by cards.
    tables: [DashMap<Name, Arc<ValueTable<N>>, FxBuildHasher>; 3],
    bytes: AtomicUsize,
}

impl<N: Number> Memo<N> {
    pub fn new() -> Self {
        let sharded = |_| DashMap::with_hasher_and_shard_amount(FxBuildHasher, SHARDS);
        Self { tables: std::array::from_fn(sharded), bytes: AtomicUsize::new(0) }
    }

    /// Clones the table out: a guard held while building another would deadlock.
    #[inline]
    pub fn get<'c>(
        &self,
        negatives: Negatives,
        cards: impl Iterator<Item = &'c Fraction>,
    ) -> Option<Arc<ValueTable<N>>> {
        self.tables[negatives as usize].get(&name_of(cards)).map(|table| table.clone())
    }

    /// Starts afresh when full. Hands come in order, so the tables in use are soon back.
    pub fn insert(
        &self,
        negatives: Negatives,
        cards: &[Fraction],
        table: Arc<ValueTable<N>>,
        budget: usize,
    ) {
        if self.bytes.fetch_add(table.bytes, Relaxed) + table.bytes > budget {
            self.bytes.store(table.bytes, Relaxed);
            self.tables.iter().for_each(DashMap::clear);
        }
        if table.bytes <= budget {
            self.tables[negatives as usize].insert(name_of(cards), table);
        }
    }
}

/// A number type that a solver keeps tables of.
pub(super) trait Memoised: Number {
    /// Whether its arithmetic is that of doubles.
    const IS_MACHINE: bool;

    fn memo(solver: &Solver) -> &Memo<Self>;
}

impl Memoised for Fast {
    const IS_MACHINE: bool = true;

    fn memo(solver: &Solver) -> &Memo<Self> {
        &solver.fast
    }
}

impl Memoised for Exact {
    const IS_MACHINE: bool = false;

    fn memo(solver: &Solver) -> &Memo<Self> {
        &solver.exact
    }
}
