//! Which of many targets each hand makes, for games with whole steps, such as Countdown.
//!
//! A sub-hand keeps its values as a sorted list, and those near the targets as bits too. Adding
//! or subtracting one value is then a shift of the other side's bits, and only the values that can
//! land among the targets are multiplied or divided.

use rayon::prelude::*;

use crate::hands::parts_of;
use crate::number::fast_is_exact;
use crate::{Cancel, Estimate, Hands, Ops, Result, Rules, Steps};

/// The largest target. Each sub-hand holds twice as many bits.
const MAX_TARGET: i64 = 1 << 14;

struct Reach {
    /// Ascending, and exact: the bound of [`fast_is_exact`] holds.
    values: Vec<f64>,
    /// Bit v says that v is a value, for v up to twice the highest target.
    bits: Vec<u64>,
    /// The same bits from the highest target down: bit i stands for that target minus i.
    reversed: Vec<u64>,
}

fn set(bits: &mut [u64], at: usize) {
    bits[at / 64] |= 1 << (at % 64);
}

/// `into[i] |= from[i - shift]`, bit by bit.
fn or_shifted(into: &mut [u64], from: &[u64], shift: isize) {
    let (words, bits) = (shift.div_euclid(64), shift.rem_euclid(64));
    let word = |at: isize| from.get(at as usize).copied().unwrap_or(0);
    for (at, into) in into.iter_mut().enumerate().skip(words.max(0) as usize) {
        let at = at as isize - words;
        *into |= ((u128::from(word(at)) << 64 | u128::from(word(at - 1))) << bits >> 64) as u64;
    }
}

/// The tables of every sub-hand with fewer cards than a hand.
pub struct TargetBits<'h> {
    hands: &'h Hands,
    rules: Rules,
    low: usize,
    high: usize,
    /// By size, then id.
    tables: Vec<Vec<Reach>>,
}

impl<'h> TargetBits<'h> {
    /// The bytes needed, if this method can decide the game at all. `targets` are sorted.
    pub fn estimate(hands: &Hands, cards: usize, rules: &Rules, targets: &[i64]) -> Option<f64> {
        let (highest, top) = (hands.deck().highest(cards), targets[targets.len() - 1]);
        let suits = rules.ops == Ops::BASIC
            && rules.steps != Steps::Any
            && (2..=8).contains(&cards)
            && targets[0] > 0
            && top <= MAX_TARGET
            && fast_is_exact(&highest, top.unsigned_abs());
        let estimate = Estimate::new(rules, &highest, false);
        let bytes =
            |k| hands.count(k) as f64 * (200.0 + top as f64 / 2.0 + 12.0 * estimate.values(k));
        suits.then(|| (1..cards).map(bytes).sum())
    }

    /// Builds the tables, for a game that [`estimate`](Self::estimate) accepts.
    pub fn new(
        hands: &'h Hands,
        cards: usize,
        rules: Rules,
        targets: &[i64],
        cancel: &Cancel,
    ) -> Result<Self> {
        let (low, high) = (targets[0] as usize, targets[targets.len() - 1] as usize);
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
        let span = (2 * self.high + 1).max(1 << 15);
        let (mut small, mut large) = (vec![0u64; span.div_ceil(64)], Vec::new());
        let lowest = f64::from(self.rules.steps == Steps::Positive && cards.len() > 1);
        let mut keep = |value: f64| match value as i64 as usize {
            _ if value < lowest => {}
            at if at < span => set(&mut small, at),
            at => large.push(at),
        };
        if let [card] = cards {
            keep(*card as f64);
        }
        for (a, b) in self.splits(cards) {
            for &x in &a.values {
                for &y in &b.values {
                    keep(x + y);
                    keep((x - y).abs());
                    keep(x * y);
                    let quotient = x.max(y) / x.min(y);
                    // With a zero operand the only quotient is 0, which the product gave.
                    if quotient == quotient as i64 as f64 {
                        keep(quotient);
                    }
                }
            }
        }
        large.sort_unstable();
        large.dedup();
        let mut values = Vec::with_capacity(
            large.len() + small.iter().map(|w| w.count_ones() as usize).sum::<usize>(),
        );
        for (at, &word) in small.iter().enumerate() {
            let rest = std::iter::successors(Some(word), |w| Some(w & w.wrapping_sub(1)));
            values.extend(
                rest.take_while(|&w| w != 0)
                    .map(|w| (at * 64 + w.trailing_zeros() as usize) as f64),
            );
        }
        values.extend(large.iter().map(|&value| value as f64));
        let mut reversed = vec![0; self.high / 64 + 1];
        for &value in values.iter().take_while(|&&value| value <= self.high as f64) {
            set(&mut reversed, self.high - value as usize);
        }
        Reach { values, bits: small[..=2 * self.high / 64].to_vec(), reversed }
    }

    /// Whether the sorted hand makes each of the game's targets.
    pub fn solvable(&self, cards: &[u64], targets: &[i64]) -> Vec<bool> {
        let mut made = vec![0u64; self.high / 64 + 1];
        for size in (1..cards.len()).filter(|_| !self.rules.use_all) {
            for (selection, _) in parts_of(cards, size) {
                or_shifted(&mut made, &self.table(&selection).bits, 0);
            }
        }
        for (a, b) in self.splits(cards) {
            a.values.iter().for_each(|&x| self.mark(x, b, &mut made));
        }
        targets.iter().map(|&t| made[t as usize / 64] >> (t % 64) & 1 == 1).collect()
    }

    /// Marks the targets that one step makes from `x` and a value of `other`.
    fn mark(&self, x: f64, other: &Reach, made: &mut [u64]) {
        let (low, high) = (self.low as f64, self.high as f64);
        let between = |from: f64, to: f64| {
            let start = other.values.partition_point(|&y| y < from);
            other.values[start..].iter().take_while(move |&&y| y <= to)
        };
        if x <= high {
            or_shifted(made, &other.bits, x as isize);
            or_shifted(made, &other.bits, -(x as isize));
            or_shifted(made, &other.reversed, x as isize - self.high as isize);
        } else {
            between(x - high, x + high).for_each(|y| set(made, (x - y).abs() as usize));
        }
        if x == 0.0 {
            return;
        }
        between((low / x).floor(), high / x).for_each(|y| set(made, (x * y) as i64 as usize));
        let mut mark_whole = |quotient: f64| {
            let whole = quotient as i64;
            if whole as f64 == quotient && quotient <= high {
                set(made, whole as usize);
            }
        };
        between(x * low, x * high).for_each(|y| mark_whole(y / x));
        between(x / high, x / low).for_each(|y| mark_whole(x / y));
    }
}
