//! The tables of sub-hands that all hands and threads share, under a budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Solver;
use super::outline::{Block, LANES, Outline, estimate, in_blocks, log_of};
use super::sieve::{Equations, sole_chains};
use crate::number::{Exact, Fast, Number};
use crate::score::Tally;
use crate::witness::{KeptWitness, SmallCards};
use crate::{Card, Fraction, Wanted};

/// A table with no values, and its place in the memo.
pub(super) const TABLE_BYTES: usize = 600;
/// While a table doubles, it holds up to this many times its entries' bytes.
pub(super) const GROWING: usize = 3;
/// Even a read writes to the lock of its shard, so threads should seldom meet in one.
const SHARDS: usize = 128;

/// Whether the shared tables keep their first solutions.
pub(super) fn keeps_witnesses(wanted: Wanted) -> bool {
    wanted.witness && !wanted.easiest()
}

/// What a search does with negative values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
/// A weight may be left empty until it is needed, so it is read through `Search::tally_in`.
pub(super) struct ValueTable<N> {
    /// Unique in the process, so that other memos can refer to an entry by position.
    pub id: u64,
    pub values: Values<N>,
    /// Empty but for two cards: see [`sole_chains`].
    pub sole_chains: Vec<Equations>,
    /// The [`estimate`] of each value, and in a game with powers its [logarithm](log_of).
    pub estimates: Vec<Block>,
    pub logs: Box<[f64]>,
    /// Most lookups end here.
    pub outline: Outline,
    /// The first solution for each value, once it has been spelled. Empty if none are kept.
    pub witnesses: Box<[KeptWitness]>,
    /// The cards of those solutions, if they are small enough to be kept.
    pub small_cards: Option<SmallCards>,
    /// For each split, the position of the first value that it is the first to make. It is empty
    /// where there are unary operators.
    pub split_starts: Vec<usize>,
    pub bytes: usize,
}

impl<N: Number> ValueTable<N> {
    /// The value, its tally, its hash, its estimate, and its share of the index and the outline.
    pub const ENTRY_BYTES: usize = size_of::<(N, Tally, u64, f64)>() + 24;

    pub fn new(
        cards: &[Fraction],
        (values, split_starts): (Values<N>, Vec<usize>),
        has_powers: bool,
    ) -> Self {
        static TABLES_MADE: AtomicU64 = AtomicU64::new(0);
        let mut estimates = Vec::with_capacity(values.len().div_ceil(LANES));
        in_blocks(values.keys().map(estimate), &mut estimates);
        let each = &estimates.as_flattened()[..values.len()];
        // A value that is out of range may still be the result of two that are within it.
        let doubles = values.keys().zip(each);
        let outline = Outline::of_values(
            doubles.map(|(value, &known)| if known.is_nan() { value.approx() } else { known }),
        );
        let logs = Box::from_iter(each.iter().take_while(|_| has_powers).copied().map(log_of));
        let sole_chains = match *cards {
            [low, high] => sole_chains([low, high], values.keys()),
            _ => Vec::new(),
        };
        let heap_bytes: usize = values.keys().map(N::heap_bytes).sum();
        let bytes = TABLE_BYTES
            + values.len() * Self::ENTRY_BYTES
            + heap_bytes
            + size_of_val(&*logs)
            + size_of_val(&*split_starts);
        let id = TABLES_MADE.fetch_add(1, Relaxed);
        let (witnesses, small_cards) = (Box::default(), SmallCards::new(cards));
        Self {
            id,
            values,
            sole_chains,
            estimates,
            logs,
            outline,
            witnesses,
            small_cards,
            split_starts,
            bytes,
        }
    }

    pub fn make_room_for_witnesses(&mut self) {
        self.witnesses = self.values.keys().map(|_| KeptWitness::default()).collect();
        self.bytes += size_of_val(&*self.witnesses);
    }

    #[inline(always)]
    pub fn value(&self, at: usize) -> &N {
        self.values.get_index(at).expect("the table has this position").0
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
    /// The outlines of sub-hands that have no tables, in the same order.
    outlines: [DashMap<Name, Arc<Outline>, FxBuildHasher>; 3],
    bytes: AtomicUsize,
}

impl<N: Number> Memo<N> {
    pub fn new() -> Self {
        let sharded = |_| DashMap::with_hasher_and_shard_amount(FxBuildHasher, SHARDS);
        let tables = std::array::from_fn(sharded);
        Self { tables, outlines: Default::default(), bytes: AtomicUsize::new(0) }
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

    pub fn outline(&self, negatives: Negatives, cards: &[Fraction]) -> Option<Arc<Outline>> {
        self.outlines[negatives as usize].get(&name_of(cards)).map(|outline| outline.clone())
    }

    /// Whether so many bytes can be kept. It starts afresh when it is full: hands come in order, so the
    /// tables in use are soon back.
    fn makes_room(&self, bytes: usize, budget: usize) -> bool {
        if self.bytes.fetch_add(bytes, Relaxed) + bytes > budget {
            self.bytes.store(bytes, Relaxed);
            self.tables.iter().for_each(DashMap::clear);
            self.outlines.iter().for_each(DashMap::clear);
        }
        bytes <= budget
    }

    pub fn insert(
        &self,
        negatives: Negatives,
        cards: &[Fraction],
        table: Arc<ValueTable<N>>,
        budget: usize,
    ) {
        if self.makes_room(table.bytes, budget) {
            self.tables[negatives as usize].insert(name_of(cards), table);
        }
    }

    pub fn insert_outline(
        &self,
        negatives: Negatives,
        cards: &[Fraction],
        outline: Arc<Outline>,
        budget: usize,
    ) {
        if self.makes_room(TABLE_BYTES + outline.bytes(), budget) {
            self.outlines[negatives as usize].insert(name_of(cards), outline);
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
