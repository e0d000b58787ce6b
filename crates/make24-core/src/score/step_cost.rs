//! What a step costs.
//!
//! Costs are whole hundredths, so their sums are exact in any order. A step's *key* is its cost
//! above a fingerprint of the step. Keys add like costs, and the least key names one easiest
//! solution whichever method, thread or shard finds it.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::number::Number;
use crate::rules::NUMERAL_NUMBER;
use crate::score::weights::{
    COUNTED_ON, FITTED, LARGE, MAX_COST, MAX_DOUBLINGS, NEGATIVE, PARITY_LIMIT, ROUNDING, SMALL,
    SMALL_RESULT, StepWeights, TIMES_TABLE,
};
use crate::{Binary, Exact, Notation, Numeral, Op, Unary};

/// 128 fingerprints add up to less than one hundredth.
const COST_SHIFT: u32 = 36;
const FINGERPRINT_BITS: u32 = 29;
const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// Adding this to a lesser double rounds it to a whole number, which is then its low bits.
pub(crate) const ROUNDER: f64 = (1u64 << MANTISSA_BITS) as f64;

/// Whether a value from 0 to 2^52 is a whole number.
#[inline(always)]
pub(crate) fn is_whole(value: f64) -> bool {
    value + ROUNDER - ROUNDER == value
}

/// The whole number nearest to a value from 0 to 2^52.
#[inline(always)]
pub(crate) fn nearest_whole(value: f64) -> u64 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// `f64::min` without its care for NaN, so that it is one instruction.
#[inline(always)]
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greatest(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// exp(-cost) for each cost in hundredths.
static EASE: LazyLock<Vec<f64>> = LazyLock::new(|| {
    (0..=(100.0 * MAX_COST) as usize).map(|cost| (cost as f64 / -100.0).exp()).collect()
});

/// All that a cost knows of a value.
#[derive(Clone, Copy)]
pub(crate) struct Size<'v> {
    pub value: f64,
    pub whole: bool,
    /// The value, whatever its sign, if it may share its double with another.
    pub exact: Option<&'v Exact>,
}

impl<'v> Size<'v> {
    #[inline]
    pub fn of(number: &'v impl Number) -> Self {
        Self { value: number.approx(), whole: number.is_whole(), exact: number.as_exact() }
    }

    #[inline(always)]
    pub fn is_negative(self) -> bool {
        self.value.is_sign_negative()
    }

    /// Whether two values differ in more than their signs.
    #[inline(always)]
    fn differs_from(self, other: Self) -> bool {
        let (own, others) = (self.value.abs(), other.value.abs());
        match self.exact.zip(other.exact) {
            Some((a, b)) if own == others && (own > ROUNDER || !self.whole || !other.whole) => {
                a.abs() != b.abs()
            }
            _ => own != others,
        }
    }
}

/// The cost of a step, above its fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub u64);

impl Key {
    /// The fingerprint is of the operator's number and of two words that tell its operands.
    #[inline(always)]
    fn new(cost: f64, number: u64, commutes: bool, [first, second]: [u64; 2]) -> Self {
        let mix = |x: u64| (x ^ x >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let fingerprint = mix(mix(mix(first ^ number)) ^ second) >> (65 - FINGERPRINT_BITS);
        // Of two steps that cost the same, `x*1` reads better than `x/1`, and `x+0` than `x-0`.
        let fingerprint = u64::from(!commutes) << (FINGERPRINT_BITS - 1) | fingerprint;
        let hundredths = least(cost, MAX_COST) * 100.0 + ROUNDING;
        let nearest = hundredths + ROUNDER;
        let below = nearest.to_bits().wrapping_sub((nearest - ROUNDER > hundredths).into());
        Self(below << COST_SHIFT | fingerprint)
    }

    #[inline(always)]
    pub fn binary(op: Binary, a: Size, b: Size, result: Size) -> Self {
        let (a, b) = if op.commutes() & (a.value < b.value) { (b, a) } else { (a, b) };
        let negative = (a.value < 0.0) | (b.value < 0.0) | (result.value < 0.0);
        let cost = binary_cost(&FITTED.step, op, [a, b, result]) + when(negative, NEGATIVE);
        Self::new(cost, op as u64, op.commutes(), [a.value.to_bits(), b.value.to_bits()])
    }

    /// The same for one step at a time. Most are on small whole numbers, whose keys are remembered.
    #[inline(always)]
    pub fn of_step<N: Number>(op: Binary, a: &N, b: &N, result: &N) -> Self {
        const BOUND: usize = 128;
        static KNOWN: [[[AtomicU64; BOUND]; BOUND]; 5] =
            [const { [const { [const { AtomicU64::new(0) }; BOUND] }; BOUND] }; 5];
        let small = |value: &N| value.to_i64().map(|whole| whole as usize).filter(|&at| at < BOUND);
        let known = small(a).zip(small(b)).map(|(a, b)| &KNOWN[op as usize][a][b]);
        known.map(|known| Self(known.load(Relaxed))).filter(|key| key.0 > 0).unwrap_or_else(|| {
            let key = Self::binary(op, Size::of(a), Size::of(b), Size::of(result));
            known.into_iter().for_each(|known| known.store(key.0, Relaxed));
            key
        })
    }

    pub fn unary(op: Unary, operand: Size, result: Size) -> Self {
        let largest = greatest(operand.value.abs(), result.value.abs());
        let cost = further_cost(&FITTED.step, Op::Unary(op), largest, operand.whole & result.whole);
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
        Self::new(cost, NUMERAL_NUMBER, false, [digits << 8, cuts])
    }

    /// The least key that has this cost in hundredths.
    pub fn of_cost(hundredths: u64) -> Self {
        Self(hundredths << COST_SHIFT)
    }

    /// The key of the solution that has this [`ease_rank`].
    pub fn of_rank(rank: u64) -> Self {
        Self(Self::of_cost(rank >> (COST_SHIFT + u8::BITS)).0 | (rank % (1 << COST_SHIFT)))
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

/// The order of solutions: by cost, then with fewer cards first, then by fingerprint.
#[inline(always)]
pub(crate) fn ease_rank(key: u64, cards: usize) -> u64 {
    // As one number, so that a comparison has no branch. Only the key of no solution is cut.
    let hundredths = Key(key).hundredths().min(u64::MAX >> (COST_SHIFT + u8::BITS));
    ((hundredths << u8::BITS | cards as u64) << COST_SHIFT) | (key % (1 << COST_SHIFT))
}

#[inline]
fn judged(op: Op) -> f64 {
    op.judged_cost().expect("only the four operators have fitted weights")
}

#[inline(always)]
fn when(condition: bool, weight: f64) -> f64 {
    if condition { weight } else { 0.0 }
}

/// log2 with straight lines between the powers of two. Unlike `log2`, every machine rounds it alike.
#[inline(always)]
pub(super) fn doublings(value: f64) -> f64 {
    let above_one = greatest(value, 1.0).to_bits().wrapping_sub(1f64.to_bits());
    let exponent = f64::from_bits(ROUNDER.to_bits() | above_one >> MANTISSA_BITS) - ROUNDER;
    let mantissa = f64::from_bits(1f64.to_bits() | above_one & ((1 << MANTISSA_BITS) - 1));
    least(exponent + (mantissa - 1.0), MAX_DOUBLINGS)
}

/// How many doublings `value` is above `floor`.
#[inline(always)]
fn above(value: f64, floor: f64) -> f64 {
    greatest(doublings(value) - doublings(floor), 0.0)
}

/// The cost of an operator beyond the four. It grows with its values as a product does.
#[inline]
fn further_cost(w: &StepWeights, op: Op, largest: f64, whole: bool) -> f64 {
    judged(op)
        + w.larger_factor * above(largest, SMALL)
        + w.large * above(largest, LARGE)
        + when(!whole, w.fraction)
}

#[inline(always)]
fn binary_cost(w: &StepWeights, op: Binary, sizes: [Size; 3]) -> f64 {
    let [a, b, result] = [sizes[0].value.abs(), sizes[1].value.abs(), sizes[2].value.abs()];
    let is_one = |at: usize| sizes[at].whole & (sizes[at].value.abs() == 1.0);
    let (largest, whole) =
        (greatest(greatest(a, b), result), sizes[0].whole & sizes[1].whole & sizes[2].whole);
    let (base, is_sum) = match op {
        Binary::Add => (w.add, true),
        Binary::Sub => (w.sub, true),
        Binary::Mul => (w.product, false),
        Binary::Div => (w.product + w.division, false),
        Binary::Pow => return further_cost(w, Op::Binary(op), largest, whole),
    };
    let is_small = largest <= SMALL;
    let of_any =
        when(!is_sum & (greatest(a, b) > TIMES_TABLE), w.high_operand) + when(!whole, w.fraction);
    let has_zero = (a == 0.0) | (b == 0.0) | (result == 0.0);
    let has_unit_factor = ((op == Binary::Mul) & is_one(0)) | (!is_sum & is_one(1));
    if is_small & (has_zero | has_unit_factor) {
        return w.neutral + of_any;
    }
    if is_small & (op == Binary::Div) & is_one(2) {
        return w.self_divide + of_any;
    }
    // With the right operand, this makes the pair that adds or multiplies to the third value.
    let partner = if op.commutes() { sizes[0] } else { sizes[2] };
    let (smaller, larger) = (least(partner.value.abs(), b), greatest(partner.value.abs(), b));
    let of_numbers = if is_sum {
        let up_to = |value, most| doublings(if is_small { least(value, most) } else { most });
        w.sum_pair * up_to(smaller, COUNTED_ON) + w.sum_result * up_to(result, SMALL_RESULT)
    } else {
        let is_odd = sizes[2].whole & (result < PARITY_LIMIT) & !is_whole(0.5 * result);
        w.larger_factor * doublings(larger)
            + w.smaller_factor * above(smaller, COUNTED_ON)
            + when(sizes[1].differs_from(partner), w.product_unequal)
            + when(is_odd, w.product_odd)
    };
    base + of_numbers + of_any + w.large * above(largest, LARGE)
}
