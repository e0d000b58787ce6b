//! The commands that are given one hand.

pub mod moves;
pub mod reach;
pub mod solve;
pub mod targets;
