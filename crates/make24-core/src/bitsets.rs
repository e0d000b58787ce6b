//! Which of many targets each hand makes, for games with whole steps, such as Countdown.
//!
//! A sub-hand keeps its values as a sorted list, and those near the targets as bits too. Adding
//! or subtracting one value is then a shift of the other side's bits, and only the values that can
//! land among the targets are multiplied or divided.

use rayon::prelude::*;

use crate::hands::parts_of;
use crate::number::fast_is_exact;
use crate::{Cancel, Cost, Estimate, Hands, Ops, Result, Rules, Steps};

/// The largest target. Each sub-hand holds twice as many bits.
const MAX_TARGET: i64 = 1 << 14;
/// Beyond this, the tables of sub-hands with one card fewer are too large to keep.
const MAX_CARDS: usize = 8;

// Fitted to Countdown and Krypto, by CPU time and peak memory.
/// The three lists of a table, when empty.
const TABLE_BYTES: f64 = 200.0;
/// A word, and half as much again since the tiles of Countdown make more values than 1..13.
const VALUE_BYTES: f64 = 12.0;
const BUILD_NANOSECONDS_PER_BYTE: f64 = 10.0;
/// Most pairs are met 64 at a time, or skipped.
const PAIR_NANOSECONDS: f64 = 1.0;

struct Reach {
    /// Ascending, and under 2^52 by the bound of [`fast_is_exact`].
    values: Vec<u64>,
    /// Bit v says that v is a value, for v up to twice the highest target.
    bits: Vec<u64>,
    /// The same bits from the highest target down: bit i stands for that target minus i.
    reversed: Vec<u64>,
}

#[inline]
fn set(bits: &mut [u64], at: u64) {
    bits[(at / 64) as usize] |= 1 << (at % 64);
}

/// `into[i] |= from[i + by]`, bit by bit. `from` ends in a spare word.
#[inline]
fn or_lowered(into: &mut [u64], from: &[u64], by: u64) {
    let (from, bits) = (&from[(by / 64) as usize..], by % 64);
    for (into, (low, high)) in into.iter_mut().zip(from.iter().zip(&from[1..])) {
        *into |= low >> bits | high << 1 << (63 - bits);
    }
}

/// `into[i + by] |= from[i]`, bit by bit.
#[inline]
fn or_raised(into: &mut [u64], from: &[u64], by: u64) {
    let (into, bits) = (&mut into[(by / 64) as usize..], by % 64);
    into[0] |= from[0] << bits;
    for (into, (low, high)) in into[1..].iter_mut().zip(from.iter().zip(&from[1..])) {
        *into |= high << bits | low >> 1 >> (63 - bits);
    }
}

/// Divides by multiplying: the result is `y / divisor` where that is whole, and otherwise so large
/// that `divisor` times it would pass 2^64.
#[derive(Clone, Copy)]
struct ExactDivision {
    inverse: u64,
    twos: u32,
}

impl ExactDivision {
    /// `divisor` is not zero.
    #[inline]
    fn by(divisor: u64) -> Self {
        let twos = divisor.trailing_zeros();
        let odd = divisor >> twos;
        // Each Newton step doubles the bits in which this is the inverse modulo 2^64, from 3.
        let refine =
            |inverse: u64, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
        Self { inverse: (0..5).fold(odd, refine), twos }
    }

    #[inline]
    fn of(self, y: u64) -> u64 {
        y.wrapping_mul(self.inverse).rotate_right(self.twos)
    }
}

/// The tables of every sub-hand with fewer cards than a hand.
pub struct TargetBits<'h> {
    hands: &'h Hands,
    rules: Rules,
    low: u64,
    high: u64,
    /// By size, then id.
    tables: Vec<Vec<Reach>>,
}

impl<'h> TargetBits<'h> {
    /// What this method takes, if it serves the game: whether the sorted `targets` are made, from
    /// 1 to 16,384, with the four operators, whole steps and up to eight cards.
    pub fn cost(hands: &Hands, cards: usize, rules: &Rules, targets: &[i64]) -> Option<Cost> {
        let highest = hands.deck().highest(cards);
        let top = targets[targets.len() - 1];
        let serves = rules.is_plain()
            && rules.ops == Ops::BASIC
            && rules.steps != Steps::Any
            && (2..=MAX_CARDS).contains(&cards)
            && targets[0] > 0
            && top <= MAX_TARGET
            && fast_is_exact(&highest, top.unsigned_abs());
        if !serves {
            return None;
        }
        let sizes = Estimate::typical(rules, &highest, false);
        let table = |size| TABLE_BYTES + top as f64 / 2.0 + VALUE_BYTES * sizes.values(size);
        let bytes = (1..cards).map(|size| hands.count(size) as f64 * table(size)).sum();
        Some(Cost {
            shared_bytes: bytes,
            // Before they are sorted, a table's large values are there once for each way.
            thread_bytes: size_of::<u64>() as f64 * 4.0 * sizes.pairs(cards - 1),
            setup_nanoseconds: BUILD_NANOSECONDS_PER_BYTE * bytes,
            join_nanoseconds: 0.0,
            hand_nanoseconds: sizes.pairs(cards) * PAIR_NANOSECONDS,
        })
    }

    /// Builds the tables, for a game that [`cost`](Self::cost) accepts.
    ///
    /// # Errors
    ///
    /// Only if it is cancelled.
    pub fn new(
        hands: &'h Hands,
        cards: usize,
        rules: Rules,
        targets: &[i64],
        cancel: &Cancel,
    ) -> Result<Self> {
        let (low, high) = (targets[0].unsigned_abs(), targets[targets.len() - 1].unsigned_abs());
        let mut this = Self { hands, rules, low, high, tables: vec![Vec::new()] };
        for size in 1..cards {
            let build = |id| cancel.check().map(|()| this.build(&hands.unrank(size, id)));
            let level = (0..hands.count(size)).into_par_iter().map(build).collect::<Result<_>>()?;
            this.tables.push(level);
        }
        Ok(this)
    }

    fn table(&self, cards: &[u64]) -> &Reach {
        let id = self.hands.rank(cards).expect("part of a hand is a hand");
        &self.tables[cards.len()][id as usize]
    }

    fn splits(&self, cards: &[u64]) -> impl Iterator<Item = (&Reach, &Reach)> {
        let sizes = 1..=cards.len() / 2;
        let splits = sizes.flat_map(|size| parts_of(cards, size));
        splits
            .filter(|(a, b)| (a.len(), a) <= (b.len(), b))
            .map(|(a, b)| (self.table(&a), self.table(&b)))
    }

    fn build(&self, cards: &[u64]) -> Reach {
        // Most results are small, and marking those spares sorting them.
        let span = (2 * self.high + 256).max(1 << 15);
        let (mut small, mut large) = (vec![0u64; span.div_ceil(64) as usize], Vec::new());
        let mut keep =
            |value: u64| if value < span { set(&mut small, value) } else { large.push(value) };
        if let [card] = cards {
            keep(*card);
        }
        for (a, b) in self.splits(cards) {
            for &x in &a.values {
                let by_x = ExactDivision::by(x.max(1));
                for &y in &b.values {
                    keep(x + y);
                    keep(x.abs_diff(y));
                    keep(x * y);
                    // With a zero operand the only quotient is 0, which the product gave.
                    if x > 0 && y > 0 {
                        let quotient = if y < x { x / y } else { by_x.of(y) };
                        if quotient.checked_mul(x.min(y)) == Some(x.max(y)) {
                            keep(quotient);
                        }
                    }
                }
            }
        }
        small[0] &= !u64::from(self.rules.steps == Steps::Positive && cards.len() > 1);
        large.sort_unstable();
        large.dedup();
        let marked: usize = small.iter().map(|word| word.count_ones() as usize).sum();
        let mut values = Vec::with_capacity(marked + large.len());
        for (start, &word) in (0..).step_by(64).zip(&small) {
            let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            values.extend(
                rest.take_while(|&word| word != 0)
                    .map(|word| start + u64::from(word.trailing_zeros())),
            );
        }
        values.extend(large);
        let mut reversed = vec![0; self.high as usize / 64 + 2];
        for &value in values.iter().take_while(|&&value| value <= self.high) {
            set(&mut reversed, self.high - value);
        }
        Reach { values, bits: small[..self.high as usize / 32 + 3].to_vec(), reversed }
    }

    /// Whether the sorted hand makes each of the game's targets.
    pub fn solvable(&self, cards: &[u64], targets: &[i64]) -> Vec<bool> {
        let mut made = vec![0u64; self.high as usize / 64 + 1];
        // Products and quotients land in bytes, which do not wait on each other as bits of one
        // word do. The last byte takes those that miss.
        let mut landed = vec![false; self.high as usize + 2];
        for size in (1..cards.len()).filter(|_| !self.rules.use_all) {
            for (selection, _) in parts_of(cards, size) {
                or_lowered(&mut made, &self.table(&selection).bits, 0);
            }
        }
        for (a, b) in self.splits(cards) {
            a.values.iter().for_each(|&x| self.mark(x, b, &mut made, &mut landed));
        }
        let is_made =
            |target: usize| landed[target] | (made[target / 64] >> (target % 64) & 1 == 1);
        targets.iter().map(|&target| is_made(target as usize)).collect()
    }

    /// Marks the targets that one step makes from `x` and a value of `other`.
    fn mark(&self, x: u64, other: &Reach, made: &mut [u64], landed: &mut [bool]) {
        let (low, high) = (self.low, self.high);
        let between = |from: u64, to: u64| {
            let start = other.values.partition_point(|&y| y < from);
            other.values[start..].iter().copied().take_while(move |&y| y <= to)
        };
        let missed = landed.len() - 1;
        let mut land = |value: u64| landed[value.min(missed as u64) as usize] = true;
        if x <= high {
            or_raised(made, &other.bits, x);
            or_lowered(made, &other.bits, x);
            or_lowered(made, &other.reversed, high - x);
            // A product is a value of the hand, so it is under 2^52.
            let products = other.values.iter().map(|&y| x.wrapping_mul(y));
            products.take_while(|&product| x > 0 && product <= high).for_each(&mut land);
        } else {
            between(x - high, x + high).for_each(|y| land(x.abs_diff(y)));
        }
        if x > 0 {
            // Since x times the highest target fits a word, no false quotient is a target.
            let by_x = ExactDivision::by(x);
            between(x * low, x * high).for_each(|y| land(by_x.of(y)));
        }
        if x >= low {
            between(x.div_ceil(high), x / low)
                .filter(|y| x.is_multiple_of(*y))
                .for_each(|y| land(x / y));
        }
    }
}
