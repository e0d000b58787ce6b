//! Plans a census, spreads it over rayon, and yields its rows in order. There is no I/O here.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod columns;
mod game;
mod lists;
mod options;
mod plan;
mod resources;
mod rows;
mod summary;

pub use columns::{Column, Columns};
pub use game::Game;
pub use lists::{parse_range, ranges_text};
pub use options::GameOptions;
pub use plan::{Census, Method};
pub use resources::{Progress, Resources, Silent, bytes_text};
pub use rows::{Rows, Source};
pub use summary::{Rate, Rates, Summary};
