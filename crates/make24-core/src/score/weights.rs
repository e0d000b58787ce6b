//! Every number that the scores depend on, and the text whose checksum names them in a census.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Ops;

/// Added to a step that has a negative value. No data bears on it.
pub(crate) const NEGATIVE: f64 = 1.0;
/// People know their products up to this factor by heart.
pub(crate) const TIMES_TABLE: f64 = 12.0;
/// Up to this value a 0, a 1 or a small term makes a step easy to see. Above it they do not.
pub(crate) const SMALL: f64 = 30.0;
/// A value above this costs more for each doubling.
pub(crate) const LARGE: f64 = 100.0;
/// A term or a factor below this is counted on, not worked out.
pub(crate) const COUNTED_ON: f64 = 4.0;
/// A sum or a difference is easier to see the further its result is below this.
pub(crate) const SMALL_RESULT: f64 = 8.0;
/// Sizes count as this many doublings at most.
pub(crate) const MAX_DOUBLINGS: f64 = 32.0;
/// No step costs more.
pub(crate) const MAX_COST: f64 = 39.0;
/// Past 2^53 a double has lost its last digit, so from here on every product counts as even.
pub(crate) const PARITY_LIMIT: f64 = 9e15;
/// A little over a half, so that a cost such as 0.47 × 2.5 rounds up however its terms were added.
pub(crate) const ROUNDING: f64 = 0.500_001;

const FITTED_TEXT: &str = include_str!("../../weights.toml");

/// docs/scores.md defines each.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepWeights {
    pub neutral: f64,
    pub self_divide: f64,
    pub sub: f64,
    pub add: f64,
    pub sum_pair: f64,
    pub sum_result: f64,
    pub product: f64,
    pub division: f64,
    pub larger_factor: f64,
    pub smaller_factor: f64,
    pub product_unequal: f64,
    pub product_odd: f64,
    pub high_operand: f64,
    pub large: f64,
    pub fraction: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HandWeights {
    pub cards: f64,
    pub ones: f64,
    pub repeats: f64,
    pub mean_card: f64,
}

#[derive(Deserialize)]
pub(crate) struct Fitted {
    pub step: StepWeights,
    pub hand: HandWeights,
}

pub(crate) static FITTED: LazyLock<Fitted> =
    LazyLock::new(|| toml::from_str(FITTED_TEXT).expect("the built-in weights parse"));

/// The fitted weights, and then each constant that the scores of a game with these operators use, as
/// comments. The text changes whenever a number behind the scores does.
pub fn weights_text(ops: Ops) -> String {
    let sizes = [TIMES_TABLE, SMALL, LARGE, COUNTED_ON, SMALL_RESULT, MAX_DOUBLINGS, PARITY_LIMIT];
    let judged = ops.iter().filter_map(|op| op.judged_cost());
    let constants = sizes.into_iter().chain([NEGATIVE, MAX_COST, ROUNDING]).chain(judged);
    FITTED_TEXT.replace('\r', "")
        + &String::from_iter(constants.map(|constant| format!("# {constant}\n")))
}
