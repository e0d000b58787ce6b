//! Censuses on disk: single files, and run directories that resume and divide into shards.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod error;
mod format;
mod open;
mod read;
mod run;
mod write;

pub use error::{Damage, Error, Refusal, Result};
pub use format::derived::{Derivation, Derived, stored_game};
pub use format::digest::Digester;
pub use format::header::Header;
pub use format::row::{Cell, Row};
pub use read::{Location, Stored, while_computing};
pub use run::{Merged, Run, ShardFile, is_run, merge, receive_shard, saved_shard_count};
pub use write::{collect, each_batch, write_file};

/// The newest version of files and run directories. Every later release reads every earlier version.
pub const FORMAT_VERSION: u32 = 5;
