//! The command line's grammar. Each value is read into its type here, or in [`GameArgs`].

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use make24_census::{By, Column, ColumnRequest, Limits, Method, parse_range, parse_shard};
use make24_core::Share;

use super::examples;
use super::game_args::GameArgs;
use super::sample_args::SampleArgs;
use crate::operations::stored::summary::DEFAULT_TOP;
use crate::operations::threshold::DEFAULT_LISTED;
use crate::operations::user_files::AnnotateColumns;

/// Headings of `--help`, for the options that fewer people need.
const RUNNING: &str = "Any command";
const LONG_RUNS: &str = "Long runs";
const READING: &str = "Reading files";
const FINDING: &str = "Finding the answer";

/// Solves every hand of the 24 game and its relatives, exactly.
#[derive(Parser)]
#[command(name = "make24", bin_name = "make24", version, max_term_width = 100)]
#[command(after_help = examples::OVERALL)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = RUNNING)]
    pub json: bool,
    /// Worker threads [default: every core]
    #[arg(long, global = true, value_name = "N", help_heading = RUNNING, value_parser = Limits::parse_threads)]
    threads: Option<usize>,
    /// Memory budget, such as 500MB or 4GB [default: half of the machine's]
    #[arg(long, global = true, value_name = "SIZE", help_heading = RUNNING, value_parser = Limits::parse_memory)]
    memory: Option<usize>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Solve every hand of a game and write the rows to Parquet
    #[command(after_help = examples::CENSUS)]
    Census(CensusArgs),
    /// Draw different puzzles from a game, as a data set or a worksheet
    #[command(mut_arg("cards", |cards| cards.value_name("LIST").help("Hand sizes, such as 3..6; each gets an equal share [default: 4]")))]
    #[command(after_help = examples::SAMPLE)]
    Sample(SampleArgs),
    /// Put the shards of a run together
    #[command(after_help = examples::MERGE)]
    Merge {
        /// The run directory
        dir: PathBuf,
    },
    /// List one hand's distinct solutions, the easiest first
    #[command(after_help = examples::SOLVE)]
    Solve(SolveArgs),
    /// List each next step from one hand, and whether the target can still be made after it
    #[command(after_help = examples::MOVES)]
    Moves(HandArgs),
    /// List every value that one hand reaches
    #[command(after_help = examples::REACH)]
    Reach {
        #[command(flatten)]
        hand: HandArgs,
        /// Only whole numbers
        #[arg(long)]
        whole: bool,
        /// Only values from LOW to HIGH
        #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true)]
        #[arg(value_parser = |text: &str| parse_range("--range", text))]
        range: Option<RangeInclusive<i64>>,
    },
    /// Print the rates, histograms and hardest hands of a finished census, or the rates of several
    #[command(after_help = examples::SUMMARY)]
    Summary(SummaryArgs),
    /// Count and write the rows in which two censuses differ
    #[command(after_help = examples::COMPARE)]
    Compare(CompareArgs),
    /// Check a finished census with independent code
    #[command(after_help = examples::VERIFY)]
    Verify {
        #[command(flatten)]
        stored: StoredArgs,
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
    },
    /// Recompute published claims
    #[command(after_help = examples::REPRODUCE)]
    Reproduce {
        /// Only claims whose name, source or wording contains one of these
        filter: Vec<String>,
        /// Include the slow claims
        #[arg(long)]
        all: bool,
        /// Your own claims, in TOML
        #[arg(long, value_name = "FILE")]
        claims: Option<PathBuf>,
    },
    /// Find the least hand size at which every hand is solvable
    #[command(after_help = examples::THRESHOLD)]
    Threshold {
        /// Check no larger hands than this [default: 24, or the last size within a million hands]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
        max_cards: Option<u8>,
        /// Show at most this many unsolvable hands of each size
        #[arg(long, value_name = "N", default_value_t = DEFAULT_LISTED)]
        limit: usize,
        #[command(flatten)]
        game: GameArgs,
    },
    /// Make 24 from nine or more cards of 1..10, with no search
    #[command(after_help = examples::CONSTRUCT)]
    Construct {
        /// The cards [default: standard input]
        #[arg(value_name = "CARD", allow_negative_numbers = true)]
        hand: Vec<String>,
        /// Show the steps
        #[arg(long)]
        explain: bool,
        /// faces-one reads J, Q and K as 1, and faces-ten as 10
        #[arg(long, value_name = "NAME")]
        deck: Option<String>,
    },
    /// Add census columns to your own table of hands
    #[command(after_help = examples::ANNOTATE)]
    Annotate(AnnotateArgs),
    /// Judge a table of answers, or one answer
    #[command(after_help = examples::GRADE)]
    Grade(Box<GradeArgs>),
}

#[derive(Args)]
pub struct CensusArgs {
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
    pub game: GameArgs,
    /// Do one share of the work, counted from 0; `merge` puts the shares together
    #[arg(long, value_name = "I/N", value_parser = parse_shard, help_heading = LONG_RUNS)]
    pub shard: Option<Share>,
    #[arg(long, value_name = "NAME", help = method_help(), help_heading = LONG_RUNS)]
    pub method: Option<Method>,
    /// Print the method, rows, time and memory, and do no work
    #[arg(long, help_heading = LONG_RUNS)]
    pub dry_run: bool,
    /// Plan by these times in place of the built-in ones, as scripts/fit_timings.py does
    #[arg(long, value_name = "FILE", hide = true)]
    pub timings: Option<PathBuf>,
}

#[derive(Args)]
pub struct SolveArgs {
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
    pub hand: HandArgs,
}

#[derive(Args)]
pub struct SummaryArgs {
    /// Parquet files or run directories; or text files, with the options of their game
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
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
    pub game: GameArgs,
}

#[derive(Args)]
pub struct CompareArgs {
    /// A Parquet file or a run directory; or a text file, with the options of its game
    pub a: PathBuf,
    /// Another, whose rows are matched with the first's by hand and target
    pub b: PathBuf,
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
    pub game: GameArgs,
}

#[derive(Args)]
pub struct HandArgs {
    /// Numbers such as 8, -4 and 8/3, or A, J, Q and K, with spaces or commas between
    #[arg(value_name = "CARD", required = true, allow_negative_numbers = true)]
    pub hand: Vec<String>,
    #[command(flatten)]
    pub game: GameArgs,
}

#[derive(Args)]
pub struct StoredArgs {
    /// A Parquet file or a run directory; or a text file, with the options of its game
    pub path: PathBuf,
    #[command(flatten)]
    pub game: GameArgs,
}

#[derive(Args)]
pub struct TableArgs {
    /// A .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx file; text may end in .gz or .zst [default: CSV on standard output]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Replace a file that is already there
    #[arg(long)]
    pub force: bool,
    /// The cards of every row, or of --answer
    #[arg(long, value_name = "CARDS", allow_hyphen_values = true, help_heading = READING)]
    pub hand: Option<String>,
    /// The column of hands, by name, position or a path such as a.b.0; or one column for each card, with commas between
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub hand_column: Option<String>,
    /// The column of targets
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub target_column: Option<String>,
    /// Take the cards out of a prompt: they are the pattern's groups, as in '\[(.*?)\]'
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = READING)]
    pub hand_pattern: Option<String>,
    /// Take the target out of a prompt, from the hand's column unless --target-column names another
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = READING)]
    pub target_pattern: Option<String>,
    /// The last number of each hand is its target
    #[arg(long, help_heading = READING)]
    pub target_last: bool,
    /// The encoding of a text file, such as gbk or big5 [default: utf-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub encoding: Option<String>,
    /// The sheet of a workbook, by name or position [default: the first]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub sheet: Option<String>,
    /// Add a column of this name that says which file each row is from
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub file_column: Option<String>,
}

#[derive(Args)]
pub struct AnnotateArgs {
    /// CSV, TSV, JSON, JSON Lines, Parquet, Arrow, .xlsx or plain text, with gzip or zstd or without; or a directory of them; - is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// The census columns to add, and steps; or all. +steps adds to the default [default: witness,expressions,solutions,complexity,difficulty]
    #[arg(long, value_name = "LIST")]
    pub columns: Option<AnnotateColumns>,
    #[command(flatten)]
    pub table: TableArgs,
    #[command(flatten)]
    pub game: GameArgs,
}

#[derive(Args)]
pub struct GradeArgs {
    /// Tables of hands and answers, in any form that `annotate` reads
    #[arg(value_name = "FILE", required_unless_present = "answer")]
    pub files: Vec<PathBuf>,
    /// The column of answers
    #[arg(long, value_name = "NAME", help_heading = FINDING)]
    pub answer_column: Option<String>,
    /// marked takes what a marker such as "Answer:" points to; last takes the last formula or steps of free text [default: marked]
    #[arg(long, value_name = "HOW", help_heading = FINDING)]
    pub extract: Option<String>,
    /// Your own marker: the answer is the first group of the last match
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = FINDING)]
    pub pattern: Option<String>,
    #[arg(long, help_heading = FINDING, help = "The prompt opened <think>, so a reply whose thinking never ends has no answer")]
    pub expect_thinking: bool,
    /// Take hands and targets from this table, by the keys in --on
    #[arg(long, value_name = "FILE", requires = "on", help_heading = READING)]
    pub puzzles: Option<PathBuf>,
    /// The column of keys among the replies, and among the puzzles
    #[arg(long, value_name = "NAME=NAME", requires = "puzzles", help_heading = READING)]
    pub on: Option<String>,
    /// Compare the verdicts with your own labels in this column, and add the column agrees
    #[arg(long, value_name = "NAME")]
    pub against: Option<String>,
    /// More columns: extracted, the text that was judged; detail, what is wrong with it; bad_step, losing_step and left, where it went wrong; or all
    #[arg(long, value_name = "LIST")]
    pub columns: Option<String>,
    /// Show the text that was judged, and what is wrong with it
    #[arg(long)]
    pub trace: bool,
    /// Give accuracy for each value of this column, or each band of its numbers; or of several, with commas between
    #[arg(long, value_name = "NAME")]
    pub by: Option<String>,
    /// Each row has a list of answers: judge each, and give pass@k
    #[arg(long, help_heading = FINDING)]
    pub each_answer: bool,
    /// One answer to judge for --hand, in place of a file
    #[arg(long, value_name = "TEXT", requires = "hand", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["files", "out", "force", "hand_column", "target_column", "answer_column"])]
    #[arg(conflicts_with_all = ["target_last", "encoding", "sheet", "file_column", "by", "each_answer"])]
    #[arg(conflicts_with_all = ["hand_pattern", "target_pattern", "puzzles", "on", "against"])]
    pub answer: Option<String>,
    #[command(flatten)]
    pub table: TableArgs,
    #[command(flatten)]
    pub game: GameArgs,
}

impl Cli {
    pub fn limits(&self) -> Limits {
        Limits { threads: self.threads, memory: self.memory }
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
