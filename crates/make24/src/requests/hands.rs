//! The requests of the commands that are given one hand.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use make24_census::{GameOption, GivenGame, parse_range};
use make24_core::Fraction;

use super::GameRequest;
use crate::operations::one_hand::reach::Filter;
use crate::operations::one_hand::solve::Listing;
use crate::operations::one_hand::targets::TargetTable;
use crate::operations::user_files::AnnotateColumns;

#[derive(Args)]
pub struct SolveRequest {
    /// Show each step with its cost
    #[arg(long)]
    pub explain: bool,
    /// List at most this many [default: all; one for each of many targets]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Count and score a large hand too; with --limit 1, nine cards take seconds
    #[arg(long)]
    pub count: bool,
    /// Write a row for each target to a .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx file
    #[arg(long, value_name = "PATH", conflicts_with_all = ["explain", "limit"])]
    pub out: Option<PathBuf>,
    /// The columns of those rows, as in a census, and steps; without --out they are CSV on standard output
    #[arg(long, value_name = "LIST", conflicts_with_all = ["explain", "limit"])]
    pub columns: Option<AnnotateColumns>,
    /// Replace a file that is already there
    #[arg(long, requires = "out")]
    pub force: bool,
    #[command(flatten)]
    pub game: GameRequest,
}

impl SolveRequest {
    pub fn listing(&self) -> Listing {
        Listing { limit: self.limit, always_count: self.count }
    }

    pub fn table<'h>(&self, game: &'h GivenGame, cards: &'h [Fraction]) -> TargetTable<'h> {
        TargetTable {
            game,
            cards,
            columns: self.columns.unwrap_or_default(),
            always_count: self.count,
        }
    }
}

#[derive(Args)]
pub struct ReachRequest {
    /// Only whole numbers
    #[arg(long)]
    whole: bool,
    /// Only values from LOW to HIGH
    #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| parse_range("--range", text))]
    range: Option<RangeInclusive<i64>>,
    #[command(flatten)]
    pub game: GameRequest,
}

impl ReachRequest {
    pub fn filter(&self) -> Filter {
        let targets = self.game.0.get(GameOption::Target).is_some();
        Filter { whole: self.whole, range: self.range.clone(), targets }
    }
}
