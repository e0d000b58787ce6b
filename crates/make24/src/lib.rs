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

mod api;
mod cards;
mod census;
mod checker;
mod cli;
mod construct;
mod hand;
mod report;
mod reproduce;
mod summary;
mod threshold;
mod user_files;
mod verify;

pub use api::{Game, Totals, summary};
pub use checker::Verdict;
pub use cli::run;
pub use hand::{Nearest, Reached, Solution, Solved, Step};
pub use make24_core::{Error, Result};

/// What the Python module is built on. It is no part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use make24_census::{Progress, Resources};
    pub use make24_core::Cancel;
    pub use make24_store::collect;

    pub use crate::cards::{parse_hand, parse_target};
    pub use crate::census::census_json;
    pub use crate::checker::Grader;
    pub use crate::cli::args::{Command, parse};
    pub use crate::cli::execute;
    pub use crate::user_files::annotate_batches;
}
