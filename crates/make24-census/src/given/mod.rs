//! Hands that a user brings: their plans, and their solver.

mod hand_group;
mod many_hands;
mod one_hand;
mod solver;

pub use self::many_hands::GivenHands;
pub use self::one_hand::{NearestPlan, OneHand};
pub use self::solver::PuzzleSolver;

/// Tables of four cards are quick to build, and larger ones seldom repay it for one hand.
pub(crate) const DEPTH: usize = 4;
/// No search is started with less memory.
const LEAST_SEARCH_BYTES: f64 = 1e6;
