//! What a step costs, the scores that are built on that, and their weights. docs/scores.md gives
//! the formulas.

mod difficulty;
mod novice;
mod step_cost;
mod tally;
pub(crate) mod weights;

pub(crate) use self::difficulty::HandTerms;
pub(crate) use self::novice::novice_difficulty;
pub use self::novice::novice_weights_text;
pub(crate) use self::step_cost::{Key, ROUNDER, Size, ease_rank, is_whole, nearest_whole};
pub(crate) use self::tally::Tally;
pub use self::weights::weights_text;
