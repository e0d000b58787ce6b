//! The cost of a step and the terms of a hand, as docs/scores.md words them.

use std::collections::HashMap;

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::{Binary, Card, Numeral, Unary};

/// A cost in hundredths.
pub type Cost = u32;

const TIMES_TABLE: f64 = 12.0;
const SMALL: f64 = 30.0;
const LARGE: f64 = 100.0;
const COUNTED_ON: f64 = 4.0;
const SMALL_RESULT: f64 = 8.0;
const MOST_DOUBLINGS: f64 = 32.0;
const LARGEST_ODD: f64 = 9e15;
/// Halves round up, even where doubles have left them a little short.
const HALF: f64 = 0.500_001;

// The costs that are set by judgement.
const NEGATIVE: f64 = 1.0;
const POW: f64 = 3.5;
const SQRT: f64 = 3.0;
const FACTORIAL: f64 = 3.5;
const DOUBLE_FACTORIAL: f64 = 4.0;
const PRIMORIAL: f64 = 4.5;
const NEG: f64 = 1.0;
const JOIN: f64 = 2.0;
const DECIMALS: f64 = 4.0;
const REPEAT: f64 = 5.0;
const DEAREST_STEP: f64 = 39.0;

/// The fitted weights, by name.
#[derive(Clone, Debug)]
pub struct Weights(HashMap<String, f64>);

/// Costs are on absolute values.
fn size(value: &BigRational) -> f64 {
    value.to_f64().unwrap_or(f64::INFINITY).abs()
}

/// log₂ with straight lines between the powers of two, from 0 to 32.
fn lg(value: f64) -> f64 {
    let (mut doublings, mut rest) = (0.0, value.max(1.0));
    while rest >= 2.0 && doublings < MOST_DOUBLINGS {
        (doublings, rest) = (doublings + 1.0, rest / 2.0);
    }
    (doublings + rest - 1.0).min(MOST_DOUBLINGS)
}

fn largest(values: &[&BigRational]) -> f64 {
    values.iter().map(|value| size(value)).fold(0.0, f64::max)
}

fn lg_above(value: f64, floor: f64) -> f64 {
    (lg(value) - lg(floor)).max(0.0)
}

/// The pair of a step, the one that is nearer to zero first.
fn pair(op: Binary, [a, b, result]: [&BigRational; 3]) -> [BigRational; 2] {
    let mut pair =
        [if matches!(op, Binary::Add | Binary::Mul) { a } else { result }, b].map(Signed::abs);
    pair.sort();
    pair
}

fn hundredths(cost: f64) -> Cost {
    (100.0 * cost.min(DEAREST_STEP) + HALF) as Cost
}

impl Weights {
    /// Reads the text of `weights.toml`, whose lines that matter are `name = number`.
    pub fn read(text: &str) -> Self {
        let weight = |line: &str| {
            let (name, number) = line.split_once('=')?;
            Some((name.trim().to_owned(), number.trim().parse().ok()?))
        };
        Self(text.lines().filter_map(weight).collect())
    }

    fn get(&self, name: &str) -> f64 {
        self.0[name]
    }

    fn when(&self, condition: bool, name: &str) -> f64 {
        if condition { self.get(name) } else { 0.0 }
    }

    /// What any step adds for its largest value, and for a fraction.
    fn of_sizes(&self, values: &[&BigRational]) -> f64 {
        self.get("large") * lg_above(largest(values), LARGE)
            + self.when(!values.iter().all(|value| value.is_integer()), "fraction")
    }

    /// What a step with an operator beyond the four adds for its values.
    fn of_further(&self, values: &[&BigRational]) -> f64 {
        self.get("larger_factor") * lg_above(largest(values), SMALL) + self.of_sizes(values)
    }

    pub fn binary(&self, op: Binary, values: [&BigRational; 3]) -> Cost {
        let negative = if values.iter().any(|value| value.is_negative()) { NEGATIVE } else { 0.0 };
        let is_one = |at: usize| values[at].is_integer() && size(values[at]) == 1.0;
        let is_small = largest(&values) <= SMALL;
        let own = match op {
            Binary::Pow => return hundredths(POW + self.of_further(&values) + negative),
            _ if is_small && values.iter().any(|value| value.is_zero()) => self.get("neutral"),
            Binary::Mul if is_small && (is_one(0) || is_one(1)) => self.get("neutral"),
            Binary::Div if is_small && is_one(1) => self.get("neutral"),
            Binary::Div if is_small && is_one(2) => self.get("self_divide"),
            Binary::Add | Binary::Sub => self.of_sum(op, values, is_small),
            Binary::Mul | Binary::Div => self.of_product(op, values),
        };
        let is_high =
            matches!(op, Binary::Mul | Binary::Div) && largest(&values[..2]) > TIMES_TABLE;
        hundredths(own + self.when(is_high, "high_operand") + self.of_sizes(&values) + negative)
    }

    fn of_sum(&self, op: Binary, values: [&BigRational; 3], is_small: bool) -> f64 {
        let (mut smaller, mut result) = (COUNTED_ON, SMALL_RESULT);
        if is_small {
            smaller = smaller.min(size(&pair(op, values)[0]));
            result = result.min(size(values[2]));
        }
        self.get(if op == Binary::Sub { "sub" } else { "add" })
            + self.get("sum_pair") * lg(smaller)
            + self.get("sum_result") * lg(result)
    }

    fn of_product(&self, op: Binary, values: [&BigRational; 3]) -> f64 {
        let ([smaller, larger], result) = (pair(op, values), size(values[2]));
        let is_odd = values[2].is_integer() && result < LARGEST_ODD && result % 2.0 == 1.0;
        self.get("product")
            + self.when(op == Binary::Div, "division")
            + self.get("larger_factor") * lg(size(&larger))
            + self.get("smaller_factor") * lg_above(size(&smaller), COUNTED_ON)
            + self.when(smaller != larger, "product_unequal")
            + self.when(is_odd, "product_odd")
    }

    pub fn unary(&self, op: Unary, operand: &BigRational, result: &BigRational) -> Cost {
        let base = match op {
            Unary::Sqrt => SQRT,
            Unary::Factorial => FACTORIAL,
            Unary::DoubleFactorial => DOUBLE_FACTORIAL,
            Unary::Primorial => PRIMORIAL,
            Unary::Negate => NEG,
        };
        hundredths(base + self.of_further(&[operand, result]))
    }

    /// The cost of writing a numeral with one-digit cards.
    pub fn numeral(&self, numeral: &Numeral) -> Cost {
        let joins = JOIN * (numeral.digits().count() - 1) as f64;
        let decimals = if numeral.fraction.is_empty() { 0.0 } else { DECIMALS };
        let repeat = if numeral.repeating.is_empty() { 0.0 } else { REPEAT };
        hundredths(joins + decimals + repeat)
    }

    /// `novice_difficulty`, where these are the weights of `novice-weights.toml`.
    pub fn for_novices(
        &self,
        cards: &[u64],
        expressions: f64,
        difficulty: f64,
        needs_division: bool,
    ) -> f64 {
        self.get("offset")
            + self.get("ln_expressions") * expressions.ln()
            + self.get("difficulty") * difficulty
            + cards.iter().map(|&card| self.when(card == 1, "ones")).sum::<f64>()
            + self.when(needs_division, "needs_division")
    }

    /// What `difficulty` adds for `cards`.
    pub(super) fn of_hand(&self, cards: &[Card]) -> f64 {
        let mut cards = cards.to_vec();
        cards.sort_unstable();
        let total: f64 = cards.iter().map(|card| size(&card.value())).sum();
        self.get("cards") * cards.len() as f64
            + self.get("ones")
                * cards.iter().filter(|card| card.natural() == Some(1)).count() as f64
            + self.get("repeats") * (cards.len() - cards.chunk_by(Card::eq).count()) as f64
            + self.get("mean_card") * lg((total / cards.len() as f64).min(TIMES_TABLE))
    }
}
