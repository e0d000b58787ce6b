//! Guesses at the sizes of a hand's tables, and at the work of searching them.

use super::limits::{leaf_choices, unary_choices};
use crate::number::by_magnitude;
use crate::{
    Binary, Card, Fraction, HandSpace, Magnitude, Notation, Order, Rational, Rules, Steps,
};

// How many times more values k cards make than k − 1, from k = 2. Each is the mean over hands of
// 1..13, and the last stands for larger hands too.
const GROWTH_OF_FRACTIONS: &[f64] = &[5.5, 9.0, 13.0, 16.0, 19.0, 22.0];
const GROWTH_OF_MAGNITUDES: &[f64] = &[4.7, 7.0, 10.0, 13.0, 16.0, 19.0];
const GROWTH_OF_INTEGERS: &[f64] = &[4.3, 6.0, 7.0, 8.0];
const GROWTH_OF_NATURALS: &[f64] = &[3.3, 5.0, 6.0, 7.0];
/// The growth of the tables with a fixed order, measured on the hands of 0..9.
const GROWTH_IN_ORDER: &[f64] = &[4.0, 5.2, 5.5];

// What each extra operator adds to the values of a card or of a step, by the same hands.
const GAIN_OF_UNARY: f64 = 0.4;
const GAIN_OF_POINT: f64 = 0.7;
const GAIN_OF_POW: f64 = 0.3;
const GAIN_OF_CONCAT: f64 = 0.2;

/// Cards above this coincide less often, so that each size grows by `SPARSE_GROWTH` more.
const SPARSE_FROM: Magnitude = Magnitude(30);
const SPARSE_GROWTH: f64 = 1.2;

/// Small cards leave room for only so many fractions: about this power of Π(card + 1).
const TYPICAL_CROWDING: f64 = 1.2;
/// No hand of up to seven cards of 1..30 that was tried has more values than this power.
const WORST_CROWDING: f64 = 1.4;

/// The values that one step links with a given value and a given operand.
const STEPS_PER_PAIR: f64 = 6.0;

/// The share of the values that are asked of a sub-hand which its outline passes.
const SHARE_IN_OUTLINE: f64 = 0.15;

/// Π(magnitude + 1) over the last `size` of `cards`.
fn height(cards: &[Fraction], size: usize) -> f64 {
    cards.iter().rev().take(size).map(|card| card.magnitude().approx() + 1.0).product()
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

/// The number of values that a step may give.
fn most_results(rules: &Rules) -> f64 {
    let most = rules.max_value.filter(|_| rules.steps != Steps::Any);
    let signs = if rules.steps.allow_negatives() { 2.0 } else { 1.0 };
    most.map_or(f64::INFINITY, |most| signs * most as f64 + 1.0)
}

impl Estimate {
    /// What is typical. `signed` says whether tables hold negative values.
    pub fn typical(rules: &Rules, cards: &[impl Card], signed: bool) -> Self {
        Self::typical_of(rules, &by_magnitude(cards), signed)
    }

    /// [`typical`](Self::typical), for cards that are in order of magnitude.
    pub(crate) fn typical_of(rules: &Rules, cards: &[Fraction], signed: bool) -> Self {
        let growth = match (rules.order, rules.steps, signed) {
            (Order::Fixed, ..) => GROWTH_IN_ORDER,
            (_, Steps::Any, true) => GROWTH_OF_FRACTIONS,
            (_, Steps::Any, false) => GROWTH_OF_MAGNITUDES,
            (_, Steps::Integer, true) => GROWTH_OF_INTEGERS,
            (_, Steps::Integer | Steps::Natural | Steps::Positive, _) => GROWTH_OF_NATURALS,
        };
        let ops = rules.ops;
        let unary = ops.unary.len() as f64 * f64::from(rules.unary_room());
        let points = (ops.notation - Notation::Concat).len() as f64;
        let leaf = (1.0 + GAIN_OF_UNARY * unary) * (1.0 + GAIN_OF_POINT * points);
        let share_of_four = ops.basic().binary.len().max(1) as f64 / 4.0;
        let is_sparse = cards.last().is_some_and(|card| card.magnitude() > SPARSE_FROM);
        let sparse = if is_sparse { SPARSE_GROWTH } else { 1.0 };
        let step = 1.0
            + GAIN_OF_POW * f64::from(ops.has(Binary::Pow))
            + GAIN_OF_CONCAT * f64::from(ops.notation.contains(Notation::Concat));
        let factor = leaf * share_of_four * sparse * step;

        let mut values = vec![0.0, leaf];
        for size in 2..=cards.len() {
            let grown = values[size - 1] * factor * growth[(size - 2).min(growth.len() - 1)];
            let room = height(cards, size).powf(TYPICAL_CROWDING);
            let grown = if ops.has_extra() { grown } else { grown.min(room) };
            values.push(grown.min(most_results(rules)));
        }
        Self { values, parts: parts_by_size(rules, cards), order: rules.order }
    }

    /// What no such hand is expected to pass, for advice that must be enough.
    pub(crate) fn ample(rules: &Rules, cards: &[Fraction]) -> Self {
        let mut ample = Self::uncrowded(rules, cards);
        if !rules.ops.has_extra() {
            for (size, values) in ample.values.iter_mut().enumerate() {
                *values = values.min(STEPS_PER_PAIR + height(cards, size).powf(WORST_CROWDING));
            }
        }
        for values in ample.values.iter_mut().skip(2) {
            *values = values.min(most_results(rules));
        }
        ample
    }

    /// An estimate in which no two expressions have one value, unless the laws of arithmetic make
    /// them.
    pub(crate) fn uncrowded(rules: &Rules, cards: &[Fraction]) -> Self {
        // `a+b` is `b+a`, so an operator that commutes counts for one order of its operands.
        let orders = |op: Binary| if op.commutes() { 1.0 } else { 2.0 };
        let steps: f64 = rules.ops.binary.iter().map(orders).sum();
        let mut values = vec![0.0];
        let mut digit_orders = 1.0;
        for size in 1..=cards.len() {
            digit_orders *= rules.space().orders_merged(size as u64) as f64;
            let leaves = digit_orders * leaf_choices(rules, size) as f64;
            let bare = if !rules.is_plain() {
                leaves + steps * pairs(&values, size, rules.space())
            } else {
                // Regrouping leaves each card about one place beside each of the others.
                leaves + steps * (size - 1) as f64 * values[size - 1]
            };
            values.push(bare * unary_choices(rules) as f64);
        }
        Self { values, parts: parts_by_size(rules, cards), order: rules.order }
    }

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
        pairs(&self.values, size, self.order.space())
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
        let each = |k: usize| {
            (1..=k / 2).map(|j| self.order.space().sides(k, j) * self.values[j]).sum::<f64>()
        };
        let of_size = |size: usize| {
            let searched = self.asked(size) * each(size);
            let outlined = self.parts[size] * self.pairs(size) + SHARE_IN_OUTLINE * searched;
            if size == depth + 1 { searched.min(outlined) } else { searched }
        };
        (depth + 1..=self.cards()).map(of_size).sum::<f64>() + 1.0
    }
}

fn pairs(values: &[f64], size: usize, space: &dyn HandSpace) -> f64 {
    (1..size).map(|k| space.sides(size, k) * values[k] * values[size - k] / 2.0).sum()
}

/// How many distinct sub-hands of each size `cards` have, where equal cards are side by side.
fn parts_by_size(rules: &Rules, cards: &[Fraction]) -> Vec<f64> {
    rules.space().sub_hands_by_size(&rules.space().repeats(cards), rules.use_all)
}
