//! The times that every estimate goes by. `timings.toml` holds and explains each.

use std::sync::OnceLock;

use serde::Deserialize;

static IN_USE: OnceLock<Timings> = OnceLock::new();

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timings {
    pub search: SearchTimings,
    pub join: JoinTimings,
    pub bits: BitsTimings,
    pub rows: RowsTimings,
    pub checker: CheckerTimings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchTimings {
    pub build: f64,
    pub query: f64,
    pub slowness_of_hits: f64,
    pub target: f64,
    pub sweep: f64,
    pub unary_sweep: f64,
    pub marked_pair: f64,
    pub witness: f64,
    pub easiest: f64,
    pub fold: f64,
    pub listing: Vec<f64>,
    pub slowness_per_card: f64,
    pub slowness_of_forms: f64,
    pub slowness_of_text: f64,
    pub exact_slowness: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JoinTimings {
    pub subproblem: f64,
    pub candidate: f64,
    pub edge: f64,
    pub new_edge: f64,
    pub product: f64,
    pub column: f64,
    pub cell: f64,
    pub slowness_per_sign: f64,
    pub slowness_of_forms: f64,
    pub slowness_of_fractions: f64,
    pub slowness_of_growth: f64,
    pub selection: f64,
    pub traced_card: f64,
    pub slowness_of_order: f64,
    pub spare: f64,
    pub searched_value: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BitsTimings {
    pub build_per_pair: f64,
    pub pair: f64,
    pub growth_by_pairs: f64,
    pub slowness_of_hits: f64,
    pub growth_by_targets: f64,
    pub slowness_of_reversal: f64,
    pub slowness_of_wholes: f64,
    pub slowness_of_negatives: f64,
    pub part: f64,
    pub word: f64,
    pub filtered_pair: f64,
    pub reversed_puzzle: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RowsTimings {
    pub hand: f64,
    pub summed_hand: f64,
    pub row: f64,
    pub listed_card: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckerTimings {
    pub step: f64,
    pub slowness_of_listing: f64,
}

impl Timings {
    /// The built-in times, unless they were [replaced](Self::replace).
    pub fn get() -> &'static Self {
        IN_USE.get_or_init(|| {
            toml::from_str(include_str!("../../timings.toml")).expect("the built-in times parse")
        })
    }

    /// Plans by other times, so that a fit can see how each moves an estimate.
    /// `text` must have the form of `timings.toml`, and must be given before the first plan is made.
    pub fn replace(text: &str) -> Result<(), String> {
        let timings = toml::from_str(text).map_err(|error| error.message().to_owned())?;
        IN_USE.set(timings).map_err(|_| "the built-in times are already in use".into())
    }
}
