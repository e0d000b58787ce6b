//! The requests of the commands that compute whole games, or read them back.

use std::path::PathBuf;

use clap::Args;
use make24_census::{By, Column, ColumnRequest, Method, parse_shard};
use make24_core::Share;
use make24_store::Location;

use super::{GameRequest, LONG_RUNS};
use crate::operations::census::CensusSpec;
use crate::operations::stored::compare::Comparer;
use crate::operations::stored::rates::{RateFile, RateTable};
use crate::operations::stored::summary::DEFAULT_TOP;
use crate::operations::threshold::{self, DEFAULT_LISTED, Threshold};
use crate::operations::verify::{self, Thoroughness, Verified};
use crate::operations::{Job, Result};

#[derive(Args)]
pub struct CensusRequest {
    /// x.parquet, x.csv, x.tsv or x.jsonl is one file; a plain name is a run directory [default: under runs/]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    #[arg(long, value_name = "LIST", help = columns_help())]
    pub columns: Option<ColumnRequest>,
    /// One row for each hand, or each target [default: puzzle, which is each hand with each target]
    #[arg(long, value_name = "WHAT")]
    pub by: Option<By>,
    /// One row for each distinct solution, with its cost and its rank, in one file
    #[arg(long, conflicts_with_all = ["by", "shard", "dry_run"])]
    pub list: bool,
    /// Replace output that is already there
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub game: GameRequest,
    /// Do one share of the work, counted from 0; `merge` puts the shares together
    #[arg(long, value_name = "I/N", value_parser = parse_shard, help_heading = LONG_RUNS)]
    pub shard: Option<Share>,
    #[arg(long, value_name = "NAME", help = method_help(), help_heading = LONG_RUNS)]
    pub method: Option<Method>,
    /// Print the method, rows, time and memory, and do no work
    #[arg(long, help_heading = LONG_RUNS)]
    pub dry_run: bool,
}

impl CensusRequest {
    pub fn spec(&self) -> Result<CensusSpec> {
        let (columns, by) = (self.columns.unwrap_or_default(), self.by.unwrap_or_default());
        Ok(CensusSpec { game: self.game.read()?.resolve()?, columns, by, method: self.method })
    }
}

fn columns_help() -> String {
    let optional = (By::Puzzle.columns() - Column::LEAST) | Column::Solvable;
    format!("Any of {}; or all. +solutions adds to the default", Column::names(optional).join(", "))
}

fn method_help() -> String {
    let names: Vec<_> = Method::ALL.iter().map(|method| method.name()).collect();
    format!(
        "Force one of {}; each gives the same rows [default: the fastest that fits]",
        names.join(", ")
    )
}

#[derive(Args)]
pub struct SummaryRequest {
    /// One row of rates for each game and target, as several paths always give
    #[arg(long, conflicts_with = "top")]
    pub table: bool,
    /// Write that table to a .csv, .md or .tex file
    #[arg(long, value_name = "PATH", conflicts_with = "top")]
    pub out: Option<PathBuf>,
    /// Replace a file that is already there
    #[arg(long, requires = "out")]
    pub force: bool,
    /// How many of the hardest hands and best targets to show
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOP)]
    pub top: usize,
    #[command(flatten)]
    pub game: GameRequest,
}

impl SummaryRequest {
    /// The table of rates, which is also written if a file was asked for.
    pub fn rates(&self, censuses: &[Location], job: Job<'_>) -> Result<RateTable> {
        let options = self.game.read()?;
        let file =
            self.out.as_deref().map(|path| RateFile::create(path, self.force)).transpose()?;
        let table = RateTable::read(censuses, &options, job)?;
        file.map(|file| file.write(&table)).transpose().map(|_| table)
    }
}

#[derive(Args)]
pub struct CompareRequest {
    /// Write the rows that differ to a .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx file
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// A row differs if any of these columns does; or all [default: solvable]
    #[arg(long, value_name = "LIST")]
    pub columns: Option<ColumnRequest>,
    /// Replace a file that is already there
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub game: GameRequest,
}

impl CompareRequest {
    pub fn open(&self, censuses: [Location; 2]) -> Result<Comparer> {
        Comparer::open(censuses, &self.game.read()?, self.columns.unwrap_or_default())
    }
}

#[derive(Args)]
pub struct VerifyRequest {
    /// Recompute the scores and solutions of this many solvable rows, and whatever else is not
    /// proved of as many unsolvable [default: all, or some seconds' worth]
    #[arg(long, value_name = "N", conflicts_with = "full")]
    sample: Option<u64>,
    /// Repeat the checksum's point and the sample of an earlier check [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Recompute all that is not proved, however long that takes
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    game: GameRequest,
}

impl VerifyRequest {
    pub fn run(&self, census: &Location, job: Job<'_>) -> Result<Verified> {
        let asked = Thoroughness { sample: self.sample, seed: self.seed, full: self.full };
        verify::verify(census, &self.game.read()?, asked, job)
    }
}

#[derive(Args)]
pub struct ThresholdRequest {
    /// Check no larger hands than this [default: 24, or the last size within a million hands]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    max_cards: Option<u8>,
    /// Show at most this many unsolvable hands of each size
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LISTED)]
    limit: usize,
    #[command(flatten)]
    game: GameRequest,
}

impl ThresholdRequest {
    pub fn run(&self, job: Job<'_>) -> Result<Vec<Threshold>> {
        let game = self.game.read()?.resolve_for_any_size()?;
        threshold::find(&game, self.max_cards.map(usize::from), self.limit, job)
    }
}
