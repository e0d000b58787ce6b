//! Every number that the scores depend on, and the text whose checksum names them in a census.

use std::fmt::Write;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::Ops;

/// Added to a step that has a negative value. No data bears on it.
pub(crate) const NEGATIVE: f64 = 1.0;
/// A value above the highest card is harder to work with.
pub(crate) const HIGH: f64 = 13.0;
/// A value above this costs more for each doubling.
pub(crate) const LARGE: f64 = 24.0;
/// Sizes count as this many doublings at most, which keeps every step under [`MAX_COST`].
pub(crate) const MAX_DOUBLINGS: f64 = 32.0;
/// No step costs this much.
pub(crate) const MAX_COST: f64 = 40.0;
/// The sums that players look for: the divisors of 24.
pub(crate) const FAMILIAR_SUMS: [u32; 8] = [1, 2, 3, 4, 6, 8, 12, 24];
/// Past 2^53 a double has lost its last digit, so from here on every product counts as even.
pub(crate) const PARITY_LIMIT: f64 = 9e15;
/// A little over a half, so that a cost such as 0.47 × 2.5 rounds up however its terms were added.
pub(crate) const ROUNDING: f64 = 0.500_001;

const FITTED_TEXT: &str = include_str!("../../weights.toml");

/// The constants as they stood when the checksum covered the fitted weights alone. This is a
/// record, and never changes.
const IMPLIED_BY_FORMAT_1: &str = "negative=1 high=13 large=24 max_doublings=32 max_cost=40 \
    familiar_sums=1,2,3,4,6,8,12,24 parity_limit=9000000000000000 rounding=0.500001 \
    pow=3.5 sqrt=3 factorial=3.5 primorial=4.5 concat=2 decimal=4 repeat=5";

/// docs/scores.md defines each.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StepWeights {
    pub neutral: f64,
    pub self_divide: f64,
    pub sub: f64,
    pub add: f64,
    pub product: f64,
    pub division: f64,
    pub fraction: f64,
    pub fraction_factor: f64,
    pub large: f64,
    pub sum_size: f64,
    pub sum_beyond_one: f64,
    pub sum_unfamiliar: f64,
    pub product_unequal: f64,
    pub product_odd: f64,
    pub product_high: f64,
    pub high_minuend: f64,
    pub high_factor: f64,
    pub high_dividend: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HandWeights {
    pub ones: f64,
    pub repeats: f64,
    pub swaps: f64,
    pub total: f64,
}

#[derive(Deserialize)]
pub(crate) struct Fitted {
    pub step: StepWeights,
    pub hand: HandWeights,
}

pub(crate) static FITTED: LazyLock<Fitted> =
    LazyLock::new(|| toml::from_str(FITTED_TEXT).expect("the built-in weights parse"));

/// Each constant that the scores of a game with these operators use, as `name=value`.
fn constants(ops: Ops) -> Vec<String> {
    let familiar = FAMILIAR_SUMS.map(|sum| sum.to_string()).join(",");
    let mut constants = vec![
        format!("negative={NEGATIVE}"),
        format!("high={HIGH}"),
        format!("large={LARGE}"),
        format!("max_doublings={MAX_DOUBLINGS}"),
        format!("max_cost={MAX_COST}"),
        format!("familiar_sums={familiar}"),
        format!("parity_limit={PARITY_LIMIT}"),
        format!("rounding={ROUNDING}"),
    ];
    constants
        .extend(ops.iter().filter_map(|op| Some(format!("{}={}", op.name(), op.judged_cost()?))));
    constants
}

fn text_with(constants: &[String]) -> String {
    let mut text = FITTED_TEXT.replace('\r', "");
    for constant in constants {
        if !IMPLIED_BY_FORMAT_1.split(' ').any(|implied| implied == constant) {
            writeln!(text, "{constant}").expect("a string takes any text");
        }
    }
    text
}

/// The fitted weights, then each constant of this game's scores that format 1 did not imply. The
/// text changes whenever a number behind the scores does, and only then.
pub fn weights_text(ops: Ops) -> String {
    text_with(&constants(ops))
}

#[test]
fn a_changed_constant_changes_the_text() {
    let mut constants = constants(Ops::BASIC);
    let released = text_with(&constants);
    assert_eq!(released, FITTED_TEXT.replace('\r', ""));
    constants[0] = "negative=1.5".into();
    assert_eq!(text_with(&constants), released + "negative=1.5\n");
}
