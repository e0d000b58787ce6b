//! Rules out nearly all the steps that lead nowhere, before any exact arithmetic is done.
//!
//! The *outline* of some cards is a Bloom filter of the magnitudes that they make, each rounded to a
//! single-precision number, which is its *cell*. It passes every value that they make, and about one in 300 others. It
//! never decides that two values are equal, since whatever passes is then computed exactly.
//!
//! **Why nothing is missed.** An estimate is used only where it is within a relative 2^-37 of the true
//! value, and a value is entered in every cell up to [`MARGIN`] away. One step on correctly
//! rounded operands is that accurate, unless it cancels, takes the logarithm of a number near 1, or
//! leaves the range of doubles. Such a step is always passed.
//!
//! **Time** is under a nanosecond for each step, and **memory** four to eight bytes for each value.

mod goal;
mod of_search;

pub(super) use self::goal::Goal;
use super::memo::ValueTable;
use crate::number::Number;
use crate::{Instructions, MAX_BITS};

/// Two estimates of one value differ by less than this share of it.
const MARGIN: f64 = 1.0 / (1u64 << 35) as f64;
/// A difference that is less than this share of its operands has lost too many digits.
const LEAST_GAP: f64 = 1.0 / (1 << 14) as f64;
/// So has a logarithm that is nearer to zero than this.
const LEAST_LOG: f64 = 1.0 / (1 << 6) as f64;
/// Products and quotients of magnitudes between this and its reciprocal are ordinary doubles.
const LARGEST: f64 = 1e150;
/// The magnitudes that the four operators make of two.
const STEPS: usize = 5;

/// Estimates are kept in blocks of this many, so that each step is taken in vectors.
pub(super) const LANES: usize = 8;
pub(super) type Block = [f64; LANES];
/// Something for each step on each lane of a block. The lanes of a step are side by side.
type OfSteps<T> = [T; STEPS * LANES];

#[inline(always)]
fn of_steps<T: Copy + Default>(block: &Block, steps: impl Fn(f64) -> [T; STEPS]) -> OfSteps<T> {
    let mut all = [T::default(); STEPS * LANES];
    for (lane, &estimate) in block.iter().enumerate() {
        for (step, result) in steps(estimate).into_iter().enumerate() {
            all[step * LANES + lane] = result;
        }
    }
    all
}

/// Fills the last block with copies of its first estimate.
pub(super) fn in_blocks(estimates: impl Iterator<Item = f64>, blocks: &mut Vec<Block>) {
    blocks.clear();
    for (at, estimate) in estimates.enumerate() {
        match at % LANES {
            0 => blocks.push([estimate; LANES]),
            lane => blocks[at / LANES][lane] = estimate,
        }
    }
}

/// The nearest double to a value, or NaN if that is out of range.
#[inline(always)]
pub(super) fn estimate<N: Number>(value: &N) -> f64 {
    let double = value.approx();
    if is_in_range(double) || double == 0.0 { double } else { f64::NAN }
}

#[inline(always)]
fn is_in_range(double: f64) -> bool {
    (1.0 / LARGEST..=LARGEST).contains(&double.abs())
}

/// The logarithm of an estimate's magnitude, or NaN if that is not accurate.
pub(super) fn log_of(estimate: f64) -> f64 {
    let log = estimate.abs().ln();
    if log.is_finite() && log.abs() >= LEAST_LOG { log } else { f64::NAN }
}

#[inline(always)]
fn cell(estimate: f64) -> u32 {
    (estimate as f32).abs().to_bits()
}

/// The lowest and the highest cell in which another estimate of the same value could lie.
#[inline(always)]
fn cells_near(estimate: f64) -> [u32; 2] {
    [cell(estimate * (1.0 - MARGIN)), cell(estimate * (1.0 + MARGIN))]
}

/// The position of a cell's word, and three bits of it. The two factors are odd and of no pattern.
#[inline(always)]
fn place(cell: u32, shift: u32) -> [u32; 2] {
    let mixed = cell ^ cell >> 15;
    let [first, second] = [mixed.wrapping_mul(0x9E37_79B1), mixed.wrapping_mul(0x85EB_CA6B)];
    let bit = |from: u32| 1u32.wrapping_shl(second >> from);
    [first.wrapping_shr(shift), bit(27) | bit(22) | bit(17)]
}

pub(super) struct Outline {
    /// Their number is a power of two.
    words: Box<[u32]>,
    /// How far a hash is shifted, to leave the position of a word.
    shift: u32,
}

impl Outline {
    fn for_about(values: usize) -> Self {
        let words = values.clamp(2, 1 << 31).next_power_of_two();
        Self { words: vec![0; words].into(), shift: u32::BITS - words.ilog2() }
    }

    pub fn of_values(doubles: impl ExactSizeIterator<Item = f64>) -> Self {
        let mut outline = Self::for_about(doubles.len());
        doubles.for_each(|double| outline.add(double));
        outline
    }

    /// The most that the outline of the steps on so many pairs of values takes.
    pub fn most_bytes(pairs: usize) -> usize {
        STEPS * pairs * size_of::<u32>()
    }

    /// The outline of all that one step makes from the two sides of any of these splits, unless some
    /// operand is out of range. With `has_magnitudes`, each table has the magnitude of all its values.
    pub fn of_steps<N: Number>(
        splits: &[[&ValueTable<N>; 2]],
        has_powers: bool,
        has_magnitudes: bool,
        instructions: Instructions,
    ) -> Option<Self> {
        let pairs: usize = splits.iter().map(|[xs, ys]| xs.values.len() * ys.values.len()).sum();
        // About half of the steps repeat an earlier value.
        let mut outline = Self::for_about(STEPS * pairs / 2);
        let (mut xs, mut ys, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        for &[x_table, y_table] in splits {
            for (list, table) in [(&mut xs, x_table), (&mut ys, y_table)] {
                let all = &table.estimates.as_flattened()[..table.values.len()];
                if all.iter().any(|estimate| estimate.is_nan()) {
                    return None;
                }
                let needed = all.iter().enumerate().filter(|(_, x)| !has_magnitudes || **x >= 0.0);
                list.clear();
                list.extend(needed.map(|(at, estimate)| (at, estimate.abs())));
            }
            in_blocks(ys.iter().map(|&(_, y)| y), &mut blocks);
            let with_care = |outline: &mut Self, (x_at, x): (usize, f64), block: usize| {
                for &(y_at, y) in ys.iter().skip(block * LANES).take(LANES) {
                    let gap = match (x - y).abs() {
                        gap if gap > LEAST_GAP * x => gap,
                        _ => exact_gap(x_table.value(x_at), y_table.value(y_at)),
                    };
                    [x + y, gap, x * y, x / y, y / x].into_iter().for_each(|z| outline.add(z));
                }
            };
            instructions.run_narrow(
                #[inline(always)]
                |_| {
                    for &x in &xs {
                        for (number, ys) in blocks.iter().enumerate() {
                            if !outline.add_steps(x.1, ys) {
                                with_care(&mut outline, x, number);
                            }
                        }
                    }
                },
            );
            if has_powers {
                outline.add_powers(&xs, &ys);
                outline.add_powers(&ys, &xs);
            }
        }
        Some(outline)
    }

    /// Adds each step on x and these magnitudes. It is false if any cancels, or is near two cells.
    #[inline(always)]
    fn add_steps(&mut self, x: f64, ys: &Block) -> bool {
        let reciprocal = 1.0 / x;
        let results = of_steps(ys, |y| [x + y, x - y, x * y, x / y, y * reciprocal]);
        let (mut cells, mut differences) = ([0; STEPS * LANES], 0);
        for (cell, &result) in cells.iter_mut().zip(&results) {
            let [low, high] = cells_near(result);
            (*cell, differences) = (low, differences | low ^ high);
        }
        let ([positions, masks], last) = (self.places(&cells), self.words.len() - 1);
        let words = &mut self.words[..=last];
        positions.iter().zip(&masks).for_each(|(&at, mask)| words[at as usize & last] |= mask);
        ys.iter().fold(differences == 0, |is_plain, y| is_plain & ((x - y).abs() > LEAST_GAP * x))
    }

    /// With a larger exponent, only 0 and ±1 have powers that are within any limit.
    fn add_powers(&mut self, bases: &[(usize, f64)], exponents: &[(usize, f64)]) {
        [0.0, 1.0].into_iter().for_each(|power| self.add(power));
        for log in bases.iter().map(|(_, base)| base.ln()) {
            for &(_, exponent) in exponents.iter().filter(|(_, size)| *size <= MAX_BITS.into()) {
                let power = (log * exponent).exp();
                self.add(power);
                self.add(1.0 / power);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, estimate: f64) {
        let [low, high] = cells_near(estimate);
        for [position, mask] in (low..=high).map(|cell| place(cell, self.shift)) {
            self.words[position as usize] |= mask;
        }
    }

    /// The positions of the words of some cells, and then their masks.
    #[inline(always)]
    fn places(&self, cells: &OfSteps<u32>) -> [OfSteps<u32>; 2] {
        let ([mut positions, mut masks], shift) = ([[0; STEPS * LANES]; 2], self.shift);
        for (at, &cell) in cells.iter().enumerate() {
            [positions[at], masks[at]] = place(cell, shift);
        }
        [positions, masks]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    #[inline(always)]
    fn passes(&self, estimate: f64) -> bool {
        let [position, mask] = place(cell(estimate), self.shift);
        self.words[position as usize] & mask == mask
    }

    /// This is false only for a value that the cards do not make.
    #[inline(always)]
    pub fn may_have(&self, value: &impl Number) -> bool {
        let estimate = estimate(value);
        estimate.is_nan() || self.passes(estimate)
    }
}

#[cold]
fn exact_gap<N: Number>(x: &N, y: &N) -> f64 {
    if x.is_negative() == y.is_negative() { x.sub(y) } else { x.add(y) }.approx()
}
