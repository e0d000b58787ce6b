//! Sizes known before any work: one strict bound on counts, and rough guesses for planning.
//!
//! The guesses choose methods and refuse hopeless jobs. They never decide a result.

use crate::{Op, Rules, Steps};

pub(crate) fn binomial(n: usize, k: usize) -> f64 {
    (0..k).fold(1.0, |ways, i| ways * (n - i) as f64 / (i + 1) as f64)
}

/// An upper bound on the written expressions of `cards` cards. For the four operators and all the
/// cards it is n!·Catalan(n−1)·4^(n−1) exactly. It saturates.
pub fn written_expressions(rules: &Rules, cards: usize) -> u128 {
    let count = |ops: &[Op]| ops.iter().filter(|&&op| rules.ops.has(op)).count() as u128;
    let binary = count(&Op::BASIC) + count(&[Op::Pow]);
    let unary: u128 = (0..=rules.unary_room()).map(|k| count(&Op::UNARY).pow(k.into())).sum();
    let (mut shapes, mut draws, mut total) = (vec![0u128], 1u128, 0u128);
    for size in 1..=cards {
        let cuts = (size as u128 + 1).pow(count(&[Op::Decimal, Op::Repeat]) as u32);
        let leaves = if size == 1 || rules.ops.has(Op::Concat) { cuts } else { 0 };
        let splits =
            (1..size).map(|k| shapes[k].saturating_mul(shapes[size - k]).saturating_mul(binary));
        shapes.push(splits.fold(leaves, u128::saturating_add).saturating_mul(unary));
        draws = draws.saturating_mul((cards + 1 - size) as u128);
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

/// Guesses for hands like one given hand.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// Values in the table of k cards.
    values: Vec<f64>,
    /// Distinct sub-hands of k cards.
    parts: Vec<f64>,
}

impl Estimate {
    /// `signed` says whether tables hold negative values.
    pub fn new(rules: &Rules, cards: &[u64], signed: bool) -> Self {
        // The growth from one size to the next, as measured on cards of 1..13.
        let growth: &[f64] = match (rules.steps, signed) {
            (Steps::Any, true) => &[5.5, 9.0, 13.0, 16.0, 19.0, 22.0],
            (Steps::Any, false) => &[4.7, 7.0, 10.0, 13.0, 16.0, 19.0],
            (Steps::Integer, true) => &[4.3, 6.0, 7.0, 8.0],
            _ => &[3.3, 5.0, 6.0, 7.0],
        };
        let has = |op| f64::from(u8::from(rules.ops.has(op)));
        let unary = 0.4 * rules.ops.unary().count() as f64 * f64::from(rules.unary_room());
        let leaf = (1.0 + unary) * (1.0 + 0.7 * (has(Op::Decimal) + has(Op::Repeat)));
        let fewer = Op::BASIC.map(has).iter().sum::<f64>().max(1.0) / 4.0;
        // Large cards coincide less often.
        let sparse = if cards.last().is_some_and(|&card| card > 30) { 1.2 } else { 1.0 };
        let factor = leaf * fewer * sparse * (1.0 + 0.3 * has(Op::Pow) + 0.2 * has(Op::Concat));
        let mut values = vec![0.0, leaf];
        for k in 2..=cards.len() {
            let grown = values[k - 1] * factor * growth[(k - 2).min(growth.len() - 1)];
            // Small cards leave room for only so many fractions.
            let height: f64 = cards.iter().rev().take(k).map(|&card| card as f64 + 1.0).product();
            values.push(if rules.ops.has_extra() { grown } else { grown.min(height.powf(1.2)) });
        }
        let mut parts = vec![1.0];
        for run in cards.chunk_by(u64::eq) {
            let with_run =
                |k: usize| parts.iter().take(k + 1).skip(k.saturating_sub(run.len())).sum();
            parts = (0..parts.len() + run.len()).map(with_run).collect();
        }
        Self { values, parts }
    }

    /// Values in the table of `size` cards.
    pub fn values(&self, size: usize) -> f64 {
        self.values[size]
    }

    /// Pairs of values tried to build the table of `size` cards.
    pub fn pairs(&self, size: usize) -> f64 {
        (1..size).map(|k| binomial(size, k) * self.values[k] * self.values[size - k] / 2.0).sum()
    }

    /// Entries that the search of one hand holds when it has tables of up to `depth` cards.
    pub fn entries(&self, depth: usize) -> f64 {
        (1..=depth).map(|k| self.parts[k] * self.values[k]).sum()
    }

    /// Pairs tried to count one target of one hand, given tables of up to `depth` cards.
    pub fn query(&self, depth: usize) -> f64 {
        let size = self.values.len() - 1;
        let asked =
            |k: usize| if k == size { 1.0 } else { self.parts[k] * self.values[size - k] * 6.0 };
        let each = |k: usize| (1..=k / 2).map(|j| binomial(k, j) * self.values[j]).sum::<f64>();
        (depth + 1..=size).map(|k| asked(k) * each(k)).sum::<f64>() + 1.0
    }
}
