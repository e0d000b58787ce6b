//! Gathers the groups of a column of many numbers into about ten bands, for a person to read.

use std::collections::BTreeMap;

use super::score::{Group, MAX_GROUPS, Score};

const BANDS: u64 = 10;
/// A column with up to this many values is listed in full. Whole numbers often name things, such
/// as the pupils of a class, so more of them are.
const MOST_LISTED_FRACTIONS: usize = 20;
const MOST_LISTED_WHOLE: usize = 50;
/// The bits of an `f64` that may be dropped while its sign and exponent stay.
const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// A whole number that sorts as `number` does, and whose last bits are the least significant.
pub(super) fn order_of(number: f64) -> i64 {
    let size = number.abs().to_bits().cast_signed();
    if number < 0.0 { -size } else { size }
}

/// One column's part of a bin's key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    /// The leading bits of [`order_of`] a number.
    Number(i64),
    Text(String),
}

/// The least and the greatest of some numbers.
#[derive(Clone, Copy)]
struct Span {
    low: f64,
    high: f64,
}

impl Span {
    const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn name(self) -> String {
        const DIGITS: i32 = 4;
        let shown = |number: f64| {
            let whole_digits = number.abs().log10().floor() as i32 + 1;
            let decimals =
                if number.fract() == 0.0 { 0 } else { (DIGITS - whole_digits).max(1) as usize };
            format!("{number:.decimals$}")
        };
        if self.low == self.high {
            shown(self.low)
        } else {
            format!("{} to {}", shown(self.low), shown(self.high))
        }
    }
}

/// The rows whose numbers have the same leading bits.
struct Bin {
    score: Score,
    /// The bin's span in each column.
    spans: Vec<Span>,
}

/// A histogram that halves its precision whenever it has too many bins, so every row is in it.
#[derive(Default)]
pub(super) struct Bands {
    bins: BTreeMap<Vec<Key>, Bin>,
    dropped_bits: u32,
}

impl Bands {
    /// Whether its columns have so many texts that no bands can be made.
    fn is_full(&self) -> bool {
        self.bins.len() > MAX_GROUPS
    }

    pub fn add(&mut self, group: &[String], score: &Score) {
        if self.is_full() {
            return;
        }
        let part =
            |value: &String| match value.parse::<f64>().ok().filter(|number| number.is_finite()) {
                Some(number) => (
                    Key::Number(order_of(number) >> self.dropped_bits),
                    Span { low: number, high: number },
                ),
                None => (Key::Text(value.clone()), Span::EMPTY),
            };
        let (key, spans): (_, Vec<_>) = group.iter().map(part).unzip();
        self.merge(key, &spans, score);
        while self.is_full() && self.dropped_bits < MANTISSA_BITS {
            self.dropped_bits += 1;
            let coarser =
                |key| if let Key::Number(bits) = key { Key::Number(bits >> 1) } else { key };
            for (key, bin) in std::mem::take(&mut self.bins) {
                self.merge(key.into_iter().map(coarser).collect(), &bin.spans, &bin.score);
            }
        }
    }

    fn merge(&mut self, key: Vec<Key>, spans: &[Span], score: &Score) {
        let bin = self
            .bins
            .entry(key)
            .or_insert_with(|| Bin { score: Score::default(), spans: spans.to_vec() });
        bin.score.absorb(score);
        bin.spans.iter_mut().zip(spans).for_each(|(own, other)| *own = own.with(*other));
    }

    /// For each number of the column `at`, the span of its band or of itself; and whether they are bands.
    fn spans_of(&self, at: usize) -> (BTreeMap<i64, Span>, bool) {
        let mut values: BTreeMap<i64, (Span, u64)> = BTreeMap::new();
        for (key, bin) in &self.bins {
            if let Key::Number(bits) = key[at] {
                let (span, answers) = values.entry(bits).or_insert((Span::EMPTY, 0));
                (*span, *answers) = (span.with(bin.spans[at]), *answers + bin.score.answers);
            }
        }
        let are_whole = values.values().all(|(span, _)| span.low.fract() == 0.0);
        if values.len() <= if are_whole { MOST_LISTED_WHOLE } else { MOST_LISTED_FRACTIONS } {
            return (values.into_iter().map(|(bits, (span, _))| (bits, span)).collect(), false);
        }
        // Each band has about as many answers as the next.
        let total = values.values().map(|value| value.1).sum::<u64>() + 1;
        let (mut before, mut bands, mut band_of) = (0, [Span::EMPTY; BANDS as usize], Vec::new());
        for (bits, (span, answers)) in values {
            let band = (BANDS * (before + answers / 2) / total) as usize;
            bands[band] = bands[band].with(span);
            band_of.push((bits, band));
            before += answers;
        }
        (band_of.into_iter().map(|(bits, band)| (bits, bands[band])).collect(), true)
    }

    /// The groups with bands in place of numbers. Empty unless some column has many numbers.
    pub fn conclude(self, names: &[String]) -> Vec<Group> {
        let (spans, are_bands): (Vec<_>, Vec<_>) =
            (0..names.len()).map(|at| self.spans_of(at)).unzip();
        if self.is_full() || !are_bands.contains(&true) {
            return Vec::new();
        }
        let mut groups: BTreeMap<Vec<(i64, String)>, Score> = BTreeMap::new();
        for (key, bin) in &self.bins {
            let part = |(key, spans): (&Key, &BTreeMap<i64, Span>)| match key {
                Key::Number(bits) => (order_of(spans[bits].low), spans[bits].name()),
                Key::Text(text) => (i64::MAX, text.clone()),
            };
            groups
                .entry(key.iter().zip(&spans).map(part).collect())
                .or_default()
                .absorb(&bin.score);
        }
        let group = |(key, score): (Vec<(i64, String)>, Score)| {
            Group::new(names, key.into_iter().map(|part| part.1), score)
        };
        groups.into_iter().map(group).collect()
    }
}
