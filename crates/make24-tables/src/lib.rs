//! Users' own tables, read as they were saved and written back with nothing lost. It finds the
//! columns that hold hands, targets and answers, and knows nothing of solving them.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod answers;
mod cards;
mod cells;
mod columns;
mod distinct;
mod error;
mod format;
mod hand_style;
mod literal;
mod pending;
mod read;
mod spelling;
mod write;

pub use answers::{Answer, AnswerError, AnswerReader, is_one_reply, prompt_text, reply_keys};
pub use cards::{CardError, Fraction, Letters, excerpt, parse_cards, parse_target};
pub use cells::Cells;
pub use columns::{
    ColumnChoices, ColumnError, Join, Layout, Puzzle, PuzzleColumns, Record, RowError, RowStyle,
    Sought,
};
pub use distinct::DistinctLines;
pub use error::{Context, Error, IoError, Result};
pub use format::Format;
pub use hand_style::HandStyle;
pub use literal::list_items;
pub use pending::{Pending, rename, sync_directory};
pub use read::{Batch, Clues, FileChoices, Table};
pub use write::{
    Page, TableWriter, Worksheet, free_name, text_header, text_rows, with_columns, zstd_properties,
};
