//! Hands and targets as people write them.

pub(crate) mod cards;
pub(crate) mod style;
