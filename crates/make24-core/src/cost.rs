//! What a step costs, and the two scores built on that. docs/scores.md gives the formula.
//!
//! Costs are whole hundredths, so their sums are exact in any order. A step's *key* is its cost
//! above a fingerprint of the step. Keys add like costs, and the least key names one easiest
//! solution whichever method, thread or shard finds it.

use std::sync::LazyLock;

use crate::number::Number;
use crate::operator::NUMERAL_NUMBER;
use crate::weights::{
    FAMILIAR_SUMS, FITTED, HIGH, LARGE, MAX_COST, MAX_DOUBLINGS, NEGATIVE, PARITY_LIMIT, ROUNDING,
};
use crate::{Binary, Notation, Numeral, Op, Unary};

/// 128 fingerprints add up to less than one hundredth.
const COST_SHIFT: u32 = 36;
const FINGERPRINT_BITS: u32 = 29;

/// exp(-cost) for each cost in hundredths.
static EASE: LazyLock<Vec<f64>> = LazyLock::new(|| {
    (0..(100.0 * MAX_COST) as usize).map(|cost| (cost as f64 / -100.0).exp()).collect()
});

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
    /// The fingerprint is of the operator's number and of two words that tell its operands.
    #[inline]
    fn new(cost: f64, number: u64, commutes: bool, [first, second]: [u64; 2]) -> Self {
        let mix = |x: u64| (x ^ x >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let fingerprint = mix(mix(mix(first ^ number)) ^ second) >> (65 - FINGERPRINT_BITS);
        // Of two steps that cost the same, `x*1` reads better than `x/1`, and `x+0` than `x-0`.
        let fingerprint = u64::from(!commutes) << (FINGERPRINT_BITS - 1) | fingerprint;
        Self(((cost * 100.0 + ROUNDING) as u64) << COST_SHIFT | fingerprint)
    }

    #[inline(always)]
    pub fn binary(op: Binary, a: Size, b: Size, result: Size) -> Self {
        let (a, b) = if op.commutes() && a.value < b.value { (b, a) } else { (a, b) };
        let negative = a.value < 0.0 || b.value < 0.0 || result.value < 0.0;
        let cost = binary_cost(op, [a, b, result]) + when(negative, NEGATIVE);
        Self::new(cost, op as u64, op.commutes(), [a.value.to_bits(), b.value.to_bits()])
    }

    pub fn unary(op: Unary, operand: Size, result: Size) -> Self {
        let cost = judged(Op::Unary(op)) + size_cost(operand.value.max(result.value), result.whole);
        Self::new(cost, op as u64, false, [operand.value.to_bits(), 0])
    }

    pub fn numeral(numeral: &Numeral) -> Self {
        let length = numeral.digits.len();
        let cost = judged(Op::Notation(Notation::Concat)) * (length - 1) as f64
            + when(numeral.point < numeral.period, judged(Op::Notation(Notation::Decimal)))
            + when(numeral.period < length, judged(Op::Notation(Notation::Repeat)));
        let digits =
            numeral.digits.iter().fold(1u64, |n, &d| n.wrapping_mul(10).wrapping_add(d.into()));
        let cuts = (numeral.point << 8 | numeral.period) as u64;
        Self::new(cost.min(MAX_COST - 1.0), NUMERAL_NUMBER, false, [digits << 8, cuts])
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
fn judged(op: Op) -> f64 {
    op.judged_cost().expect("only the four operators have fitted weights")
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
    let w = &FITTED.step;
    w.large * (doublings(largest) - doublings(LARGE)).max(0.0) + when(!whole, w.fraction)
}

#[inline(always)]
fn binary_cost(op: Binary, sizes: [Size; 3]) -> f64 {
    let w = &FITTED.step;
    let [a, b, result] = sizes.map(|size| size.value.abs());
    let is_one = |at: usize| sizes[at].whole && sizes[at].value.abs() == 1.0;
    let whole = sizes.iter().all(|size| size.whole);
    let size = size_cost(a.max(b).max(result), whole);
    let (base, additive) = match op {
        Binary::Add => (w.add, true),
        Binary::Sub => (w.sub, true),
        Binary::Mul => (w.product, false),
        Binary::Div => (w.product + w.division, false),
        Binary::Pow => return judged(Op::Binary(op)) + size,
    };
    let has_zero = a == 0.0 || b == 0.0 || result == 0.0;
    if has_zero || (op == Binary::Mul && is_one(0)) || (!additive && is_one(1)) {
        return w.neutral;
    }
    if op == Binary::Div && is_one(2) {
        return w.self_divide;
    }
    // The two numbers that add or multiply to the third.
    let (p, q) = if op.commutes() { (a, b) } else { (b, result) };
    let detail = if !whole {
        let whole_operands = sizes[0].whole && sizes[1].whole;
        when(!(additive || whole_operands), w.fraction_factor)
    } else if additive {
        let familiar = FAMILIAR_SUMS.contains(&(result as u32));
        w.sum_size * doublings(p.min(q))
            + when(p.min(q) != 1.0, w.sum_beyond_one)
            + when(!familiar, w.sum_unfamiliar)
            + when(op == Binary::Sub && a > HIGH, w.high_minuend)
    } else {
        when(p != q, w.product_unequal)
            + when(result < PARITY_LIMIT && result as i64 % 2 == 1, w.product_odd)
            + when(result > HIGH, w.product_high)
            + when(a.max(b) > HIGH, if op == Binary::Mul { w.high_factor } else { w.high_dividend })
    };
    base + size + detail
}

/// The soft minimum of the solutions' costs, plus the terms of the sorted hand. `ease` is the sum
/// of exp(-cost) over the written solutions, and `easiest` the least key among them.
pub(crate) fn difficulty(cards: &[u64], ease: f64, easiest: Key) -> f64 {
    let w = &FITTED.hand;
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
