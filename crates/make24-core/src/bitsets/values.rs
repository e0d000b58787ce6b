//! Lists of values, laid out for vector instructions.
//!
//! A value is a fraction of two doubles, which is not reduced and is never negative. Such arithmetic
//! is exact under the bound that [`fast_is_exact`](crate::number::fast_is_exact) checks, and a
//! rounded quotient is then whole only if the fraction is.

use std::array::from_fn;
use std::ops::Range;

use crate::grouped::Grouped;
use crate::instructions::prefetch;

/// The doubles that are worked on at once. Lists are often short, and wider vectors divide no faster.
pub const LANES: usize = 4;
pub type Lanes = [f64; LANES];

/// A list with no more values is read whole, since that takes less time than finding an interval in it.
const LONGEST_UNSORTED: usize = 32;
/// A band is told by the exponent of a key, and the two bits after that.
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 3;
/// Every value below this is in the first band.
const LEAST_BANDED: f64 = 1.0 / 256.0;

#[derive(Clone, Copy, Default)]
pub struct Ratio {
    pub numerator: f64,
    pub denominator: f64,
}

impl Ratio {
    /// No step makes anything of this, since its key is not a number.
    pub const NONE: Self = Self { numerator: f64::NAN, denominator: f64::NAN };

    #[inline(always)]
    pub fn whole(numerator: f64) -> Self {
        Self { numerator, denominator: 1.0 }
    }

    /// The nearest double. Equal values have the same one, and a greater value never has a lesser one.
    #[inline(always)]
    pub fn key(self) -> f64 {
        self.numerator / self.denominator
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let numerator = self.numerator * other.denominator + other.numerator * self.denominator;
        Self { numerator, denominator: self.denominator * other.denominator }
    }

    /// This alone can be negative.
    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        let numerator = self.numerator * other.denominator - other.numerator * self.denominator;
        Self { numerator, denominator: self.denominator * other.denominator }
    }

    /// The greater value minus the lesser.
    #[inline(always)]
    pub fn difference(self, other: Self) -> Self {
        let signed = self.minus(other);
        Self { numerator: signed.numerator.abs(), ..signed }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let numerator = self.numerator * other.numerator;
        Self { numerator, denominator: self.denominator * other.denominator }
    }

    /// A division by zero gives a key that is not finite.
    #[inline(always)]
    pub fn over(self, other: Self) -> Self {
        self.times(Self { numerator: other.denominator, denominator: other.numerator })
    }

    /// The greater value over the lesser. The other quotient is whole only where it is 0 or 1.
    #[inline(always)]
    pub fn quotient(self, other: Self) -> Self {
        let Self { numerator: a, denominator: b } = self.over(other);
        Self { numerator: if a > b { a } else { b }, denominator: if a > b { b } else { a } }
    }
}

/// The keys from one to another. It only says where to look, so it may be too wide.
pub type Interval = [f64; 2];

/// One vector of numerators, and a second of denominators unless the values are whole.
pub type Chunk<const PARTS: usize> = [Lanes; PARTS];

#[inline(always)]
pub fn lane_of<const PARTS: usize>(chunk: &Chunk<PARTS>, lane: usize) -> Ratio {
    let denominator = chunk.get(1).map_or(1.0, |denominators| denominators[lane]);
    Ratio { numerator: chunk[0][lane], denominator }
}

/// Some values, as their numerators and their denominators.
#[derive(Clone, Copy)]
pub struct Ratios<'r, T = f64> {
    pub numerators: &'r [[T; LANES]],
    pub denominators: &'r [[T; LANES]],
}

impl Ratios<'_> {
    #[inline(always)]
    pub fn get(self, at: usize) -> Ratio {
        let [numerator, denominator] =
            [self.numerators, self.denominators].map(|all| all.as_flattened()[at]);
        Ratio { numerator, denominator }
    }

    /// Writes the key of each value to the start of `keys`, and returns that part.
    #[inline(always)]
    pub fn keys(self, keys: &mut [f64]) -> &[f64] {
        let values = self.numerators.as_flattened().iter().zip(self.denominators.as_flattened());
        let keys = &mut keys[..values.len()];
        keys.iter_mut().zip(values).for_each(|(key, (above, below))| *key = above / below);
        keys
    }
}

/// Divides keys by size into bands, each of which is a quarter of a doubling wide.
#[inline(always)]
fn band(key: f64) -> usize {
    let key = if key > LEAST_BANDED { key } else { LEAST_BANDED };
    (key.to_bits().wrapping_sub(LEAST_BANDED.to_bits()) >> DROPPED_BITS) as usize
}

#[derive(Clone, Copy)]
pub struct List<'t, const PARTS: usize> {
    /// The last chunk is filled up with [`Ratio::NONE`].
    pub chunks: &'t [Chunk<PARTS>],
    pub len: usize,
    /// A long list is sorted by band. This has, for each band up to one past the last, the number of
    /// values in lower ones.
    below: &'t [u32],
}

impl<'t, const PARTS: usize> List<'t, PARTS> {
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Ratio> {
        (0..self.len).map(move |at| lane_of(&self.chunks[at / LANES], at % LANES))
    }

    #[inline(always)]
    pub fn is_sorted(self) -> bool {
        !self.below.is_empty()
    }

    /// The positions of the values within an interval, and of some others.
    #[inline(always)]
    pub fn span(self, [low, high]: Interval) -> Range<usize> {
        let Some(last) = self.below.len().checked_sub(1) else { return 0..self.len };
        self.below[band(low).min(last)] as usize..self.below[(band(high) + 1).min(last)] as usize
    }

    /// The chunks that have every value within an interval.
    #[inline(always)]
    pub fn within(self, interval: Interval) -> &'t [Chunk<PARTS>] {
        let Range { start, end } = self.span(interval);
        if start < end { &self.chunks[start / LANES..end.div_ceil(LANES)] } else { &[] }
    }
}

impl<'t> List<'t, 1> {
    #[inline(always)]
    pub fn flat(self) -> &'t [f64] {
        &self.chunks.as_flattened().as_flattened()[..self.len]
    }
}

/// Some values, with the whole ones apart, since the sum of one of those and a fraction is never whole.
#[derive(Clone, Copy)]
pub struct Operands<'t> {
    pub wholes: List<'t, 1>,
    pub fractions: List<'t, 2>,
}

/// Where one list is in a [`ListStore`].
#[derive(Clone, Copy, Default)]
pub struct ListPlace {
    start: u32,
    len: u32,
    bands: [u16; 2],
}

/// The lists of one table, side by side so that they are fetched into the cache together.
#[derive(Clone, Default)]
pub struct ListStore {
    vectors: Vec<Lanes>,
    below: Vec<u32>,
}

impl ListStore {
    pub fn clear(&mut self) {
        self.vectors.clear();
        self.below.clear();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.vectors[..]) + size_of_val(&self.below[..])
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.vectors);
        self.prefetch_bands();
    }

    #[inline(always)]
    pub fn prefetch_bands(&self) {
        prefetch(&self.below);
    }

    /// Adds a list. The denominators are 1 unless there are two `PARTS`.
    pub fn add<const PARTS: usize>(&mut self, values: &[Ratio]) -> ListPlace {
        let (start, first_band) = (self.vectors.len() as u32, self.below.len());
        let (mut values, sorted) = (values, &mut None);
        if values.len() > LONGEST_UNSORTED {
            let banded =
                Vec::from_iter(values.iter().map(|&value| (band(value.key()) as u32, value)));
            let bands = 1 + banded.iter().map(|&(band, _)| band as usize).max().unwrap_or(0);
            let sorted = sorted.insert(Grouped::new(bands, banded.iter().copied()));
            for (band, range) in sorted.ranges() {
                self.below.resize(first_band + band + 1, range.start as u32);
            }
            self.below.push(values.len() as u32);
            values = &sorted.items;
        }
        for values in values.chunks(LANES) {
            let values: [Ratio; LANES] = from_fn(|lane| *values.get(lane).unwrap_or(&Ratio::NONE));
            let chunk =
                [values.map(|value| value.numerator), values.map(|value| value.denominator)];
            self.vectors.extend_from_slice(&chunk[..PARTS]);
        }
        let bands = [first_band, self.below.len()].map(|at| at as u16);
        ListPlace { start, len: values.len() as u32, bands }
    }

    #[inline(always)]
    pub fn list<const PARTS: usize>(&self, place: ListPlace) -> List<'_, PARTS> {
        let ListPlace { start, len, bands: [first, end] } = place;
        let chunks = self.vectors[start as usize..].as_chunks().0;
        let (len, below) = (len as usize, &self.below[first.into()..end.into()]);
        List { chunks: &chunks[..len.div_ceil(LANES)], len, below }
    }
}

impl Operands<'_> {
    pub fn len(&self) -> usize {
        self.wholes.len + self.fractions.len
    }
}
