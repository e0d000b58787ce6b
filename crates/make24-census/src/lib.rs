//! The typed game, the table of columns, the planner, a census's rows in order, and samples. It
//! writes nothing.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod columns;
mod game;
mod hand_solver;
mod listing;
mod machine;
mod millionths;
mod plan;
mod progress;
mod puzzle_solver;
mod questions;
mod resources;
mod sample;
mod source;
mod stream;
mod summary;
mod units;

pub use columns::{By, Column, ColumnRequest, Columns, Hand, Rows, Storage, Targets};
pub use game::{
    Audience, Game, GameError, GameOption, GameOptions, OptionError, Spelling, parse_range,
    parse_shard, ranges_text, rules_in_words,
};
pub use hand_solver::HandSolver;
pub use listing::SolutionList;
pub use plan::{
    Census, Destination, Division, GivenHands, Method, NearestPlan, OneHand, PlanError, Recount,
    Request, Shortage, Times, check_budget,
};
pub use progress::{Progress, Silent, Status, Tracker};
pub use puzzle_solver::PuzzleSolver;
pub use questions::{Answers, Questions};
pub use resources::{Limits, Resources, ThreadError};
pub use sample::{
    Arrangement, End, Excluded, Recipe, Sample, SampleError, SampleOption, SampleRequest,
    Shortfall, Starved,
};
pub use source::Source;
pub use summary::{Rate, Rates, Summary, Weighted};
pub use units::{bytes_text, duration_text};
