//! The commands that read censuses and solve nothing.

pub mod compare;
pub mod rates;
pub mod read;
pub mod summary;
