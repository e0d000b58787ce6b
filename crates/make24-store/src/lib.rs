//! Everything that make24 reads or writes: census files, run directories and users' tables.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod arrays;
mod atomic;
mod cells;
mod file;
mod header;
mod parquet_file;
mod read;
mod run;
mod table;

pub use arrays::{batch, field};
pub use atomic::{Context, Pending};
pub use cells::Cells;
pub use file::{Format, collect, write_file};
pub use header::{FORMAT_VERSION, Header};
pub use read::{Row, Stored};
pub use run::{Outcome, begin_run, merge, write_run};
pub use table::{Batch, Clues, Table, TableWriter};
