//! What a step costs, and the two scores built on that. docs/scores.md gives the formula.
//!
//! Costs are whole hundredths, so their sums are exact in any order. A step's *key* is its cost
//! above a fingerprint of the step. Keys add like costs, and the least key names one easiest
//! solution whichever method, thread or shard finds it.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::number::Number;
use crate::{Numeral, Op};

/// 128 fingerprints add up to less than one hundredth.
const COST_SHIFT: u32 = 36;
const FINGERPRINT_BITS: u32 = 29;
/// Sizes count as this many doublings at most, which keeps every cost under `MAX_COST`.
const MAX_DOUBLINGS: f64 = 32.0;
const MAX_COST: usize = 4_000;
/// A little over, so that a cost such as 0.47 × 2.5 rounds up however its terms were added.
const HALF: f64 = 0.500_001;

// No data speaks to these, so they are set by judgement, a little above a plain product.
const NEGATIVE: f64 = 1.0;
const POW: f64 = 3.5;
const SQRT: f64 = 3.0;
const FACTORIAL: f64 = 3.5;
const PRIMORIAL: f64 = 4.5;
const CONCAT: f64 = 2.0;
const DECIMAL: f64 = 4.0;
const REPEAT: f64 = 5.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepWeights {
    neutral: f64,
    self_divide: f64,
    sub: f64,
    add: f64,
    product: f64,
    division: f64,
    fraction: f64,
    fraction_factor: f64,
    large: f64,
    sum_size: f64,
    sum_beyond_one: f64,
    sum_unfamiliar: f64,
    product_unequal: f64,
    product_odd: f64,
    product_high: f64,
    high_minuend: f64,
    high_factor: f64,
    high_dividend: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HandWeights {
    ones: f64,
    repeats: f64,
    swaps: f64,
    total: f64,
}

#[derive(Deserialize)]
struct Weights {
    step: StepWeights,
    hand: HandWeights,
}

/// The fitted weights, as text. A stored run names their checksum.
pub const WEIGHTS_TEXT: &str = include_str!("../weights.toml");

static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| toml::from_str(WEIGHTS_TEXT).expect("the built-in weights parse"));
static EASE: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..MAX_COST).map(|cost| (cost as f64 / -100.0).exp()).collect());

/// All that a cost knows of a value.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub value: f64,
    pub whole: bool,
}

impl Size {
    #[inline]
    pub fn of(number: &impl Number) -> Self {
        Self { value: number.approx(), whole: number.is_whole() }
    }
}

/// The cost of a step, above its fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub u64);

impl Key {
    #[inline]
    fn new(cost: f64, op: Op, first: u64, second: u64) -> Self {
        let mix = |x: u64| (x ^ x >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let fingerprint = mix(mix(mix(first ^ op as u64)) ^ second) >> (65 - FINGERPRINT_BITS);
        // Of two steps that cost the same, `x*1` reads better than `x/1`, and `x+0` than `x-0`.
        let fingerprint = u64::from(!op.commutes()) << (FINGERPRINT_BITS - 1) | fingerprint;
        Self(((cost * 100.0 + HALF) as u64) << COST_SHIFT | fingerprint)
    }

    #[inline(always)]
    pub fn binary(op: Op, a: Size, b: Size, result: Size) -> Self {
        let (a, b) = if op.commutes() && a.value < b.value { (b, a) } else { (a, b) };
        let negative = a.value < 0.0 || b.value < 0.0 || result.value < 0.0;
        let cost = binary_cost(op, [a, b, result]) + when(negative, NEGATIVE);
        Self::new(cost, op, a.value.to_bits(), b.value.to_bits())
    }

    pub fn unary(op: Op, operand: Size, result: Size) -> Self {
        let base = match op {
            Op::Sqrt => SQRT,
            Op::Factorial => FACTORIAL,
            _ => PRIMORIAL,
        };
        let cost = base + size_cost(operand.value.max(result.value), result.whole);
        Self::new(cost, op, operand.value.to_bits(), 0)
    }

    pub fn numeral(numeral: &Numeral) -> Self {
        let length = numeral.digits.len();
        let cost = CONCAT * (length - 1) as f64
            + when(numeral.point < numeral.period, DECIMAL)
            + when(numeral.period < length, REPEAT);
        let digits =
            numeral.digits.iter().fold(1u64, |n, &d| n.wrapping_mul(10).wrapping_add(d.into()));
        let cuts = (numeral.point << 8 | numeral.period) as u64;
        Self::new(cost.min(MAX_COST as f64 / 100.0 - 1.0), Op::Concat, digits << 8, cuts)
    }

    pub fn hundredths(self) -> u64 {
        self.0 >> COST_SHIFT
    }

    pub fn cost(self) -> f64 {
        self.hundredths() as f64 / 100.0
    }

    /// exp(-cost) of one step.
    #[inline]
    pub fn ease(self) -> f64 {
        EASE[self.hundredths() as usize]
    }
}

#[inline]
fn when(condition: bool, weight: f64) -> f64 {
    if condition { weight } else { 0.0 }
}

/// log2 with straight lines between the powers of two. Unlike `log2`, every machine rounds it alike.
#[inline]
fn doublings(value: f64) -> f64 {
    let above_one = value.max(1.0).to_bits() - 1f64.to_bits();
    (above_one as i64 as f64 / (1u64 << 52) as f64).min(MAX_DOUBLINGS)
}

#[inline]
fn size_cost(largest: f64, whole: bool) -> f64 {
    let w = &WEIGHTS.step;
    w.large * (doublings(largest) - doublings(24.0)).max(0.0) + when(!whole, w.fraction)
}

#[inline(always)]
fn binary_cost(op: Op, sizes: [Size; 3]) -> f64 {
    let w = &WEIGHTS.step;
    let [a, b, result] = sizes.map(|size| size.value.abs());
    let is_one = |at: usize| sizes[at].whole && sizes[at].value.abs() == 1.0;
    let whole = sizes.iter().all(|size| size.whole);
    let size = size_cost(a.max(b).max(result), whole);
    let additive = matches!(op, Op::Add | Op::Sub);
    if op == Op::Pow {
        return POW + size;
    }
    if a == 0.0
        || b == 0.0
        || result == 0.0
        || (op == Op::Mul && is_one(0))
        || (!additive && is_one(1))
    {
        return w.neutral;
    }
    if op == Op::Div && is_one(2) {
        return w.self_divide;
    }
    let base = match op {
        Op::Add => w.add,
        Op::Sub => w.sub,
        Op::Mul => w.product,
        _ => w.product + w.division,
    };
    // The two numbers that add or multiply to the third.
    let (p, q) = if op.commutes() { (a, b) } else { (b, result) };
    let detail = if !whole {
        let whole_operands = sizes[0].whole && sizes[1].whole;
        when(!(additive || whole_operands), w.fraction_factor)
    } else if additive {
        let familiar = matches!(result as u32, 1..=4 | 6 | 8 | 12 | 24);
        w.sum_size * doublings(p.min(q))
            + when(p.min(q) != 1.0, w.sum_beyond_one)
            + when(!familiar, w.sum_unfamiliar)
            + when(op == Op::Sub && a > 13.0, w.high_minuend)
    } else {
        // Past 2^53 a double has lost the last digit, and every result counts as even.
        when(p != q, w.product_unequal)
            + when(result < 9e15 && result as i64 % 2 == 1, w.product_odd)
            + when(result > 13.0, w.product_high)
            + when(a.max(b) > 13.0, if op == Op::Mul { w.high_factor } else { w.high_dividend })
    };
    base + size + detail
}

/// The soft minimum of the solutions' costs, plus the terms of the sorted hand. `ease` is the sum
/// of exp(-cost) over the written solutions, and `easiest` the least key among them.
pub(crate) fn difficulty(cards: &[u64], ease: f64, easiest: Key) -> f64 {
    let w = &WEIGHTS.hand;
    let runs = || cards.chunk_by(u64::eq);
    let ones = cards.iter().filter(|&&card| card == 1).count();
    let swaps: f64 = runs().flat_map(|run| 2..=run.len()).map(|k| (k as f64).ln()).sum();
    // The soft minimum is never above the minimum, which stands in should `ease` underflow.
    (-ease.ln()).min(easiest.cost())
        + w.ones * ones as f64
        + w.repeats * (cards.len() - runs().count()) as f64
        + w.swaps * swaps
        + w.total * doublings(cards.iter().map(|&card| card as f64).sum())
}
