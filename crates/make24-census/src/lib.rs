//! The typed game, the table of columns, the planner, and a census's rows in order. It writes nothing.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod analyser;
mod columns;
mod game;
mod given;
mod methods;
mod plan;
mod resources;
mod rows;
mod summary;

pub use analyser::Analyser;
pub use columns::{
    Analysis, By, Column, ColumnRequest, Columns, FRACTION, Hand, RowTargets, Rows, SolvedPuzzle,
    Storage, descriptions,
};
pub use game::{
    Audience, Game, GameError, GameOption, GameOptions, GivenGame, OptionError, RuleLimits,
    Spelling, bounded, named, parse_range, parse_shard, ranges_text, rules_in_words,
};
pub use given::{GivenHands, NearestPlan, OneHand, PuzzleSolver};
pub use methods::Method;
pub use plan::{Census, Destination, PlanError, Recount, Request, Sharding, Times};
pub use resources::{
    Limits, Progress, Resources, Shortage, Silent, Status, ThreadError, Tracker, bytes_text,
    check_budget, duration_text, with_deadline,
};
pub use rows::{SolutionList, Source};
pub use summary::{Rate, Rates, Summary, Weighted};
