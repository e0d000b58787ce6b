//! Censuses on disk: single files, and run directories that resume and divide into shards.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod batcher;
mod beside;
mod derived;
mod digest;
mod error;
mod file;
mod header;
mod load;
mod pairs;
mod parquet_file;
mod read;
mod row;
mod run;
mod totals;

pub use derived::{Derivation, Derived, stored_game};
pub use digest::Digester;
pub use error::{Damage, Error, Refusal, Result};
pub use file::{collect, write_file};
pub use header::FORMAT_VERSION;
pub use read::{Location, Stored};
pub use row::{Cell, Row};
pub use run::{Merged, Run, ShardFile, is_run, merge, receive_shard, saved_shard_count};
