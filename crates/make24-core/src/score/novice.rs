//! `novice_difficulty`: the log-odds that a novice fails. docs/scores.md has the fit.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Card;

const FITTED_TEXT: &str = include_str!("../../novice-weights.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoviceWeights {
    offset: f64,
    ln_expressions: f64,
    difficulty: f64,
    ones: f64,
    needs_division: f64,
}

static FITTED: LazyLock<NoviceWeights> =
    LazyLock::new(|| toml::from_str(FITTED_TEXT).expect("the built-in weights parse"));

/// The text of its weights, whose checksum joins that of the other scores.
pub fn novice_weights_text() -> String {
    FITTED_TEXT.replace('\r', "")
}

/// The score of a solvable hand, from its `difficulty` and `expressions`.
pub(crate) fn novice_difficulty(
    cards: &[impl Card],
    difficulty: f64,
    expressions: i64,
    needs_division: bool,
) -> f64 {
    let ones = cards.iter().filter(|card| card.natural() == Some(1)).count();
    FITTED.offset
        + FITTED.difficulty * difficulty
        + FITTED.ln_expressions * (expressions as f64).ln()
        + FITTED.ones * ones as f64
        + FITTED.needs_division * f64::from(needs_division)
}
