//! Solves the 24 game and its relatives exactly: one hand, or every hand of a deck.
//!
//! A [`Game`] takes the options of the command line, in the same words.
//!
//! ```
//! use make24::Game;
//!
//! let solved = Game::new().solve(&[3, 3, 8, 8], 24)?;
//! assert_eq!(solved.witness.as_deref(), Some("8/(3-8/3)"));
//! assert_eq!((solved.expressions, solved.solutions), (Some(4), Some(1)));
//!
//! let scratch = tempfile::tempdir().unwrap();
//! let totals = Game::new().values("1..10").census(scratch.path().join("ten.parquet"))?;
//! assert_eq!((totals.hands, totals.solvable), (715, 566));
//! # Ok::<(), make24::Error>(())
//! ```
#![warn(missing_docs)]

mod api;
mod cli;
mod error;
/// What the command line and the Python module are built on. It is no part of the stable API.
#[doc(hidden)]
pub mod operations;
#[doc(hidden)]
pub mod requests;
mod words;

pub use api::{Game, Totals, summary};
#[doc(hidden)]
pub use cli::option_help;
pub use cli::run;
pub use error::{Error, Result};
pub use make24_census::RuleLimits;
#[doc(inline)]
pub use operations::{
    grader::Verdict,
    one_hand::reach::Reached,
    one_hand::solve::{BeyondLimits, Nearest, Solution, Solved, Step},
};
