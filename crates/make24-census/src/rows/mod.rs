//! Runs a census that has been planned, and yields its rows or its solutions in order.

mod listing;
mod source;
mod stream;

pub use self::listing::SolutionList;
pub use self::source::Source;
