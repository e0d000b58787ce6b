//! Sizes known before any work: a strict bound on counts, and guesses at the sizes of tables.
//!
//! The guesses choose methods and advise on memory. They never decide a result.

use crate::{Binary, MAX_CARDS, Notation, Order, Rules, Steps, Wanted};

/// Keys and their fingerprints are sized for hands of up to this many cards.
const MAX_COUNTED_CARDS: usize = 11;

// How many times more values k cards make than k − 1, from k = 2. Each is the mean over hands of
// 1..13, and the last stands for larger hands too.
const GROWTH_OF_FRACTIONS: &[f64] = &[5.5, 9.0, 13.0, 16.0, 19.0, 22.0];
const GROWTH_OF_MAGNITUDES: &[f64] = &[4.7, 7.0, 10.0, 13.0, 16.0, 19.0];
const GROWTH_OF_INTEGERS: &[f64] = &[4.3, 6.0, 7.0, 8.0];
const GROWTH_OF_NATURALS: &[f64] = &[3.3, 5.0, 6.0, 7.0];
/// Likewise with a fixed order, by the hands of 0..9.
const GROWTH_IN_ORDER: &[f64] = &[4.0, 5.2, 5.5];

// What each extra operator adds to the values of a card or of a step, by the same hands.
const GAIN_OF_UNARY: f64 = 0.4;
const GAIN_OF_POINT: f64 = 0.7;
const GAIN_OF_POW: f64 = 0.3;
const GAIN_OF_CONCAT: f64 = 0.2;

/// Cards above this coincide less often, so that each size grows by `SPARSE_GROWTH` more.
const SPARSE_FROM: u64 = 30;
const SPARSE_GROWTH: f64 = 1.2;

/// Small cards leave room for only so many fractions: about this power of Π(card + 1).
const TYPICAL_CROWDING: f64 = 1.2;
/// No hand of up to seven cards of 1..30 that was tried has more values than this power.
const WORST_CROWDING: f64 = 1.4;

/// The values that one step links with a given value and a given operand.
const STEPS_PER_PAIR: f64 = 6.0;

/// What a method is expected to take for a whole census. Times are on one thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Memory that all threads share.
    pub shared_bytes: f64,
    /// Memory for each thread.
    pub thread_bytes: f64,
    /// And what each keeps of its own tables, beyond that.
    pub cache_bytes: f64,
    /// Building its tables.
    pub setup_nanoseconds: f64,
    /// Weighing the whole deck, which comes before any row.
    pub join_nanoseconds: f64,
    /// The rows of one hand.
    pub hand_nanoseconds: f64,
}

impl Cost {
    /// Of two methods that work side by side.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            shared_bytes: self.shared_bytes + other.shared_bytes,
            thread_bytes: self.thread_bytes + other.thread_bytes,
            cache_bytes: self.cache_bytes + other.cache_bytes,
            setup_nanoseconds: self.setup_nanoseconds + other.setup_nanoseconds,
            join_nanoseconds: self.join_nanoseconds + other.join_nanoseconds,
            hand_nanoseconds: self.hand_nanoseconds + other.hand_nanoseconds,
        }
    }

    /// All its time, for this many hands.
    pub fn nanoseconds(&self, hands: f64) -> f64 {
        self.setup_nanoseconds + self.join_nanoseconds + hands * self.hand_nanoseconds
    }
}

/// A hand size at which a wanted result could not be held.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    /// The size is past every limit.
    #[error("a hand has 1 to {MAX_CARDS} cards, not {0}")]
    Cards(usize),
    /// The size is past the limit for counts and scores.
    #[error(
        "counts and scores stop at {most} cards in this game, where they are sure to fit 64 bits"
    )]
    #[allow(missing_docs)]
    Counts { most: usize, cards: usize },
}

/// # Errors
///
/// If what is `wanted` could not be held for a hand of this many cards.
pub fn check_size(rules: &Rules, wanted: Wanted, cards: usize) -> Result<(), SizeError> {
    if !(1..=MAX_CARDS).contains(&cards) {
        return Err(SizeError::Cards(cards));
    }
    let fits = |cards| cards <= MAX_COUNTED_CARDS && counts_fit(rules, cards);
    if wanted.counts() && !fits(cards) {
        let most = (1..cards).rev().find(|&cards| fits(cards)).unwrap_or(1);
        return Err(SizeError::Counts { most, cards });
    }
    Ok(())
}

pub(crate) fn binomial(n: usize, k: usize) -> f64 {
    (0..k).fold(1.0, |ways, i| ways * (n - i) as f64 / (i + 1) as f64)
}

/// The ways to put unary operators on one node, none included.
fn unary_choices(rules: &Rules) -> u128 {
    (0..=rules.unary_room()).map(|k| (rules.ops.unary.len() as u128).pow(k.into())).sum()
}

/// At most this many leaves are written with one row of `size` cards.
fn leaf_choices(rules: &Rules, size: usize) -> u128 {
    let notation = rules.ops.notation;
    let points = (notation - Notation::Concat).len() as u32;
    let joinable = size == 1 || notation.contains(Notation::Concat);
    if joinable { (size as u128 + 1).pow(points) } else { 0 }
}

/// An upper bound on the written expressions of `cards` cards. For the four operators and all the
/// cards it is n!·Catalan(n−1)·4^(n−1) exactly. It saturates.
pub fn written_expressions(rules: &Rules, cards: usize) -> u128 {
    let binary = rules.ops.binary.len() as u128;
    let (mut shapes, mut draws, mut total) = (vec![0u128], 1u128, 0u128);
    for size in 1..=cards {
        let splits =
            (1..size).map(|k| shapes[k].saturating_mul(shapes[size - k]).saturating_mul(binary));
        let bare = splits.fold(leaf_choices(rules, size), u128::saturating_add);
        shapes.push(bare.saturating_mul(unary_choices(rules)));
        draws = draws.saturating_mul((cards + 1 - size) as u128);
        if rules.order.is_fixed() {
            draws /= size as u128;
        }
        if size == cards || !rules.use_all {
            total = total.saturating_add(draws.saturating_mul(shapes[size]));
        }
    }
    total
}

/// Whether `expressions` is sure to fit an int64 column.
pub fn counts_fit(rules: &Rules, cards: usize) -> bool {
    i64::try_from(written_expressions(rules, cards)).is_ok()
}

/// Π(card + 1) over the highest `size` of the sorted `cards`.
fn height(cards: &[u64], size: usize) -> f64 {
    cards.iter().rev().take(size).map(|&card| card as f64 + 1.0).product()
}

/// Guesses for hands like one given hand.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// Values in the table of k cards.
    values: Vec<f64>,
    /// Distinct sub-hands of k cards.
    parts: Vec<f64>,
    order: Order,
}

impl Estimate {
    /// What is typical. `signed` says whether tables hold negative values.
    pub fn typical(rules: &Rules, cards: &[u64], signed: bool) -> Self {
        let growth = match (rules.steps, signed) {
            _ if rules.order.is_fixed() => GROWTH_IN_ORDER,
            (Steps::Any, true) => GROWTH_OF_FRACTIONS,
            (Steps::Any, false) => GROWTH_OF_MAGNITUDES,
            (Steps::Integer, true) => GROWTH_OF_INTEGERS,
            (Steps::Integer | Steps::Natural | Steps::Positive, _) => GROWTH_OF_NATURALS,
        };
        let ops = rules.ops;
        let unary = ops.unary.len() as f64 * f64::from(rules.unary_room());
        let points = (ops.notation - Notation::Concat).len() as f64;
        let leaf = (1.0 + GAIN_OF_UNARY * unary) * (1.0 + GAIN_OF_POINT * points);
        let share_of_four = ops.basic().binary.len().max(1) as f64 / 4.0;
        let is_sparse = cards.last().is_some_and(|&card| card > SPARSE_FROM);
        let sparse = if is_sparse { SPARSE_GROWTH } else { 1.0 };
        let step = 1.0
            + GAIN_OF_POW * f64::from(ops.has(Binary::Pow))
            + GAIN_OF_CONCAT * f64::from(ops.notation.contains(Notation::Concat));
        let factor = leaf * share_of_four * sparse * step;

        let mut values = vec![0.0, leaf];
        for size in 2..=cards.len() {
            let grown = values[size - 1] * factor * growth[(size - 2).min(growth.len() - 1)];
            let room = height(cards, size).powf(TYPICAL_CROWDING);
            values.push(if ops.has_extra() { grown } else { grown.min(room) });
        }
        Self { values, parts: parts_by_size(rules, cards), order: rules.order }
    }

    /// What no such hand is expected to pass, for advice that must be enough.
    pub fn ample(rules: &Rules, cards: &[u64]) -> Self {
        let mut ample = Self::uncrowded(rules, cards);
        if !rules.ops.has_extra() {
            for (size, values) in ample.values.iter_mut().enumerate() {
                *values = values.min(STEPS_PER_PAIR + height(cards, size).powf(WORST_CROWDING));
            }
        }
        ample
    }

    /// As if no two expressions had one value, unless the laws of arithmetic make them.
    pub(crate) fn uncrowded(rules: &Rules, cards: &[u64]) -> Self {
        // `a+b` is `b+a`, so an operator that commutes counts for one order of its operands.
        let orders = |op: Binary| if op.commutes() { 1.0 } else { 2.0 };
        let steps: f64 = rules.ops.binary.iter().map(orders).sum();
        let mut values = vec![0.0];
        let mut digit_orders = 1.0;
        for size in 1..=cards.len() {
            digit_orders *= if rules.order.is_fixed() { 1.0 } else { size as f64 };
            let leaves = digit_orders * leaf_choices(rules, size) as f64;
            let bare = if !rules.is_plain() {
                leaves + steps * pairs(&values, size, rules.order)
            } else {
                // Regrouping leaves each card about one place beside each of the others.
                leaves + steps * (size - 1) as f64 * values[size - 1]
            };
            values.push(bare * unary_choices(rules) as f64);
        }
        Self { values, parts: parts_by_size(rules, cards), order: rules.order }
    }

    /// The cards of the hand.
    pub fn cards(&self) -> usize {
        self.parts.len() - 1
    }

    /// Values in the table of `size` cards.
    pub fn values(&self, size: usize) -> f64 {
        self.values[size]
    }

    /// Distinct sub-hands of `size` cards.
    pub fn parts(&self, size: usize) -> f64 {
        self.parts[size]
    }

    /// Pairs of values tried to build the table of `size` cards.
    pub fn pairs(&self, size: usize) -> f64 {
        pairs(&self.values, size, self.order)
    }

    /// Entries that the search of one hand holds when it has tables of up to `depth` cards.
    pub fn entries(&self, depth: usize) -> f64 {
        (1..=depth).map(|size| self.parts[size] * self.values[size]).sum()
    }

    /// Values that one target asks of the sub-hands of `size` cards.
    pub fn asked(&self, size: usize) -> f64 {
        match self.cards() - size {
            0 => 1.0,
            others => self.parts[size] * self.values[others] * STEPS_PER_PAIR,
        }
    }

    /// Pairs tried to count one target of one hand, given tables of up to `depth` cards.
    pub fn query(&self, depth: usize) -> f64 {
        let each =
            |k: usize| (1..=k / 2).map(|j| sides(k, j, self.order) * self.values[j]).sum::<f64>();
        (depth + 1..=self.cards()).map(|size| self.asked(size) * each(size)).sum::<f64>() + 1.0
    }
}

/// The ways to take `taken` of `size` cards as one side of a step.
fn sides(size: usize, taken: usize, order: Order) -> f64 {
    if order.is_fixed() { 2.0 } else { binomial(size, taken) }
}

fn pairs(values: &[f64], size: usize, order: Order) -> f64 {
    (1..size).map(|k| sides(size, k, order) * values[k] * values[size - k] / 2.0).sum()
}

/// How many distinct sub-hands of each size the sorted `cards` have.
fn parts_by_size(rules: &Rules, cards: &[u64]) -> Vec<f64> {
    if rules.order.is_fixed() {
        let all = cards.len();
        let parts =
            |size| if rules.use_all { (all + 1 - size) as f64 } else { binomial(all, size) };
        return (0..=all).map(parts).collect();
    }
    let mut parts = vec![1.0];
    for run in cards.chunk_by(u64::eq) {
        let with_run = |k: usize| parts.iter().take(k + 1).skip(k.saturating_sub(run.len())).sum();
        parts = (0..parts.len() + run.len()).map(with_run).collect();
    }
    parts
}
