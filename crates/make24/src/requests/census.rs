//! The requests of the commands that compute whole games, or read them back.

use std::path::{Path, PathBuf};

use clap::Args;
use make24_census::{By, Column, ColumnRequest, Method, parse_shard};
use make24_core::Share;
use make24_store::{Location, Stored};
use make24_tables::TableWriter;
use serde::Serialize;

use super::{GameRequest, LONG_RUNS};
use crate::operations::census::CensusSpec;
use crate::operations::census_table::CensusTable;
use crate::operations::stored::compare::Comparer;
use crate::operations::stored::rates::{RateFile, RateGrid, RateTable, Sheet, Weighting};
use crate::operations::stored::summary::{DEFAULT_TOP, Described, describe};
use crate::operations::threshold::{self, DEFAULT_LISTED, Threshold};
use crate::operations::verify::{self, Reports, Thoroughness};
use crate::operations::{Failure, Job, Result};

#[derive(Args)]
pub struct CensusRequest {
    /// x.parquet, x.csv, x.tsv or x.jsonl is one file; a plain name is a run directory; - is CSV on standard output [default: under runs/]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    #[arg(long, value_name = "LIST", help = columns_help())]
    pub columns: Option<ColumnRequest>,
    /// One row for each hand, or each target [default: puzzle, which is each hand with each target]
    #[arg(long, value_name = "WHAT")]
    pub by: Option<By>,
    /// Write only the rows that pass, as in solvable=false, solutions=1, difficulty=2..4 or needs=div; this may be repeated
    #[arg(long, value_name = "TEST", conflicts_with_all = ["list", "shard"])]
    keep: Vec<String>,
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
    /// The table to compute, if this asks for several sizes, for some of the rows or for standard output.
    pub fn table(&self) -> Result<Option<CensusTable>> {
        let games = self.game.0.resolve_each_size()?;
        let is_printed = self.out.as_deref() == Some(Path::new("-"));
        if games.len() == 1 && self.keep.is_empty() && (!is_printed || self.list) {
            return Ok(None);
        }
        let refused = [(self.list, "--list"), (self.shard.is_some(), "--shard")];
        refused
            .iter()
            .filter(|(is_given, _)| *is_given)
            .try_for_each(|(_, name)| Err(Failure::NotWithTable(name)))?;
        let keep = (!self.keep.is_empty()).then(|| self.keep.join(",").parse()).transpose()?;
        let (columns, by) = (self.columns.unwrap_or_default(), self.by.unwrap_or_default());
        Ok(Some(CensusTable { games, columns, by, method: self.method, keep }))
    }

    pub fn spec(&self) -> Result<CensusSpec> {
        if self.table()?.is_some() {
            return Err(Failure::NotWithTable("shards"));
        }
        let (columns, by) = (self.columns.unwrap_or_default(), self.by.unwrap_or_default());
        Ok(CensusSpec {
            game: self.game.0.resolve_each_size()?.swap_remove(0),
            columns,
            by,
            method: self.method,
        })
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
    /// One rate, with a row for each target and a column for each game or hand size
    #[arg(long, conflicts_with_all = ["top", "table"])]
    grid: bool,
    /// The rate in the grid [default: hand]
    #[arg(long, value_name = "BY", requires = "grid")]
    weight: Option<Weighting>,
    /// Write either table to a .csv, .md or .tex file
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

/// The result of `summary`.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Summarised {
    One(Box<Described>),
    Table(RateTable),
    Grid(RateGrid),
}

impl Summarised {
    fn sheet(&self) -> Option<&dyn Sheet> {
        match self {
            Self::One(_) => None,
            Self::Table(table) => Some(table),
            Self::Grid(grid) => Some(grid),
        }
    }
}

impl SummaryRequest {
    /// Describes one census, or else gives a table of rates, which is also written if a file was asked for.
    pub fn run(&self, locations: &[Location], job: Job<'_>) -> Result<Summarised> {
        let file =
            self.out.as_deref().map(|path| RateFile::create(path, self.force)).transpose()?;
        let mut censuses = Stored::open_all(locations, &self.game.0)?;
        let is_one = censuses.iter().flatten().count() == 1;
        let summarised = if self.grid {
            let table = RateTable::read(locations, censuses, job)?;
            Summarised::Grid(RateGrid::new(table, self.weight.unwrap_or_default())?)
        } else if is_one && !self.table && file.is_none() {
            Summarised::One(describe(&locations[0], censuses[0].remove(0), self.top, job)?.into())
        } else {
            Summarised::Table(RateTable::read(locations, censuses, job)?)
        };
        file.zip(summarised.sheet()).map(|(file, sheet)| file.write(sheet)).transpose()?;
        Ok(summarised)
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
        Comparer::open(censuses, &self.game.0, self.columns.unwrap_or_default())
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
    pub fn run(&self, location: Location, job: Job<'_>) -> Result<Reports> {
        let asked = Thoroughness { sample: self.sample, seed: self.seed, full: self.full };
        verify::verify(&location, &self.game.0, asked, job)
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
    /// Write a row for each target to a .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx file
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Replace a file that is already there
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    game: GameRequest,
}

impl ThresholdRequest {
    pub fn targets(&self) -> Result<usize> {
        Ok(self.game.read()?.resolve_for_any_size()?.targets.len())
    }

    /// The threshold of each target, which is also written if a file was asked for.
    pub fn run(
        &self,
        settled: &(dyn Fn(&Threshold) + Sync),
        job: Job<'_>,
    ) -> Result<Vec<Threshold>> {
        let game = self.game.read()?.resolve_for_any_size()?;
        let file = |path: &PathBuf| {
            TableWriter::for_new_table(
                Some(&**path).filter(|&path| path != Path::new("-")),
                self.force,
            )
        };
        let writer = self.out.as_ref().map(file).transpose()?;
        let all =
            threshold::find(&game, self.max_cards.map(usize::from), self.limit, settled, job)?;
        if let Some(mut writer) = writer {
            writer.write_new(&threshold::table::rows(&all, &game.spelling()))?;
            writer.finish()?;
        }
        Ok(all)
    }
}
