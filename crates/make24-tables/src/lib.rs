//! Users' own tables, read as they were saved and written back with nothing lost. It finds the
//! columns that hold hands, targets and answers, and knows nothing of solving them.
//!
//! This crate is a part of [make24](https://docs.rs/make24), which holds the stable API.

mod answers;
mod cells;
mod columns;
mod error;
mod format;
mod hands;
mod pending;
mod read;
mod write;

pub use answers::{Answer, AnswerReader, is_one_reply, prompt_text, reply_keys};
pub use cells::literal::list_items;
pub use cells::{Cells, free_name};
pub use columns::{
    ColumnChoices, Join, Layout, PuzzleColumns, PuzzleRow, Record, RowStyle, Sought,
};
pub use error::{AnswerError, ColumnError, Context, Error, IoError, Result, RowError};
pub use format::Format;
pub use hands::cards::{CardError, Letters, excerpt, parse_cards, parse_target};
pub use hands::style::HandStyle;
pub use pending::{Pending, rename, sync_directory};
pub use read::{Batch, Clues, FileChoices, Table};
pub use write::{
    Page, TableWriter, Worksheet, text_header, text_rows, with_columns, zstd_properties,
};
