//! The cost of a step and the terms of a hand, as docs/scores.md words them.

use std::collections::HashMap;

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::{Binary, Card, Numeral, Unary};

/// A cost in hundredths.
pub type Cost = u32;

const HIGH: f64 = 13.0;
const LARGE: f64 = 24.0;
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
const DEAREST_NUMERAL: f64 = 39.0;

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

fn hundredths(cost: f64) -> Cost {
    (100.0 * cost + HALF) as Cost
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
        let largest = values.iter().map(|value| size(value)).fold(0.0, f64::max);
        self.get("large") * (lg(largest) - lg(LARGE)).max(0.0)
            + self.when(!values.iter().all(|value| value.is_integer()), "fraction")
    }

    /// The cost of `a op b = result`.
    pub fn binary(&self, op: Binary, values: [&BigRational; 3]) -> Cost {
        let negative = if values.iter().any(|value| value.is_negative()) { NEGATIVE } else { 0.0 };
        let is_one = |at: usize| values[at].is_integer() && size(values[at]) == 1.0;
        let has_zero = values.iter().any(|value| value.is_zero());
        let cost = match op {
            Binary::Pow => POW + self.of_sizes(&values),
            _ if has_zero => self.get("neutral"),
            Binary::Mul if is_one(0) || is_one(1) => self.get("neutral"),
            Binary::Div if is_one(1) => self.get("neutral"),
            Binary::Div if is_one(2) => self.get("self_divide"),
            Binary::Add | Binary::Sub => self.of_sum(op, values) + self.of_sizes(&values),
            Binary::Mul | Binary::Div => self.of_product(op, values) + self.of_sizes(&values),
        };
        hundredths(cost + negative)
    }

    fn of_sum(&self, op: Binary, values: [&BigRational; 3]) -> f64 {
        let ([a, b, result], subtracts) = (values.map(size), op == Binary::Sub);
        let base = self.get(if subtracts { "sub" } else { "add" });
        if !values.iter().all(|value| value.is_integer()) {
            return base;
        }
        let smaller = b.min(if subtracts { result } else { a });
        base + self.get("sum_size") * lg(smaller)
            + self.when(smaller != 1.0, "sum_beyond_one")
            + self.when(LARGE % result != 0.0, "sum_unfamiliar")
            + self.when(subtracts && a > HIGH, "high_minuend")
    }

    fn of_product(&self, op: Binary, values: [&BigRational; 3]) -> f64 {
        let ([a, b, result], divides) = (values.map(size), op == Binary::Div);
        let base = self.get("product") + self.when(divides, "division");
        if !values.iter().all(|value| value.is_integer()) {
            let has_whole_operands = values[0].is_integer() && values[1].is_integer();
            return base + self.when(!has_whole_operands, "fraction_factor");
        }
        base + self
            .when(values[1].abs() != values[if divides { 2 } else { 0 }].abs(), "product_unequal")
            + self.when(result < LARGEST_ODD && result % 2.0 == 1.0, "product_odd")
            + self.when(result > HIGH, "product_high")
            + self.when(a.max(b) > HIGH, if divides { "high_dividend" } else { "high_factor" })
    }

    /// The cost of `op` on `operand`.
    pub fn unary(&self, op: Unary, operand: &BigRational, result: &BigRational) -> Cost {
        let base = match op {
            Unary::Sqrt => SQRT,
            Unary::Factorial => FACTORIAL,
            Unary::DoubleFactorial => DOUBLE_FACTORIAL,
            Unary::Primorial => PRIMORIAL,
            Unary::Negate => NEG,
        };
        hundredths(base + self.of_sizes(&[operand, result]))
    }

    /// The cost of writing a numeral with one-digit cards.
    pub fn numeral(&self, numeral: &Numeral) -> Cost {
        let joins = JOIN * (numeral.digits().count() - 1) as f64;
        let decimals = if numeral.fraction.is_empty() { 0.0 } else { DECIMALS };
        let repeat = if numeral.repeating.is_empty() { 0.0 } else { REPEAT };
        hundredths((joins + decimals + repeat).min(DEAREST_NUMERAL))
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
        let runs = || cards.chunk_by(Card::eq).map(<[Card]>::len);
        let swaps: f64 = runs().flat_map(|copies| 1..=copies).map(|k| k as f64).product();
        self.get("ones") * cards.iter().filter(|card| card.natural() == Some(1)).count() as f64
            + self.get("repeats") * (cards.len() - runs().count()) as f64
            + self.get("swaps") * swaps.ln()
            + self.get("total") * lg(cards.iter().map(|card| size(&card.value())).sum())
    }
}
