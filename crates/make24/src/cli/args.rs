//! The command line's grammar: each command's operands, with its [request](crate::requests).

use std::path::PathBuf;

use clap::{Arg, Args, Parser, Subcommand};
use make24_census::descriptions::{OF_GRADES, OF_LISTS, OF_SAMPLES, OF_THRESHOLDS, of_censuses};

use super::examples;
use crate::requests::{
    AnnotateRequest, CensusRequest, CompareRequest, EXCLUDING, GameRequest, GradeRequest,
    LimitsRequest, READING, RUNNING, ReachRequest, SampleRequest, SolveRequest, SummaryRequest,
    ThresholdRequest, VerifyRequest,
};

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
    #[command(flatten)]
    pub limits: LimitsRequest,
    /// Plan by these times in place of the built-in ones, as scripts/fit_timings.py does
    #[arg(long, global = true, value_name = "FILE", hide = true)]
    pub timings: Option<PathBuf>,
}

/// Takes options of a game out of a command's help. They are still parsed, so that the command can say
/// why it refuses them.
fn hiding(options: &'static [&str]) -> impl FnMut(Arg) -> Arg {
    |arg| if options.contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }
}

/// These have no effect on a command that is given one hand, and on one that takes hands of any size.
const NOT_FOR_ONE_HAND: &[&str] = &["holding"];
const NOT_FOR_ANY_SIZE: &[&str] = &["cards", "holding"];

/// What the `--help` of a command that writes these columns ends with.
fn with_columns(columns: &[(&str, &str)], examples: &str) -> String {
    let line = |(name, sentence): &(&str, &str)| format!("  {name}: {sentence}\n");
    format!("Columns:\n{}\n{examples}", String::from_iter(columns.iter().map(line)))
}

#[derive(Subcommand)]
pub enum Command {
    /// Solve every hand of a game and write the rows to Parquet
    #[command(mut_arg("cards", |cards| cards.value_name("LIST").help("Cards in a hand; several sizes, such as 2..8, give one table with a column `size` [default: 4]")))]
    #[command(after_help = with_columns(&Vec::from_iter(of_censuses().chain(OF_LISTS.to_vec())), examples::CENSUS))]
    Census(CensusRequest),
    /// Draw different puzzles from a game, as a data set or a worksheet
    #[command(mut_arg("cards", |cards| cards.value_name("LIST").help("Hand sizes, such as 3..6; each gets an equal share [default: 4]")))]
    #[command(after_help = with_columns(OF_SAMPLES, examples::SAMPLE), mut_group("Excluded", |group| group.requires("exclude")))]
    Sample {
        /// How many different puzzles
        #[arg(value_name = "N", allow_negative_numbers = true)]
        puzzles: usize,
        /// Leave out the hands of any file that `annotate` reads, for every target; this may be repeated
        #[arg(long, value_name = "FILE", help_heading = EXCLUDING)]
        exclude: Vec<PathBuf>,
        #[command(flatten)]
        request: SampleRequest,
    },
    /// Put the shards of a run together
    #[command(after_help = examples::MERGE)]
    Merge {
        /// The run directory
        dir: PathBuf,
    },
    /// List one hand's distinct solutions, the easiest first
    #[command(after_help = examples::SOLVE)]
    Solve(OfHand<SolveRequest>),
    /// List each next step from one hand, and whether the target can still be made after it
    #[command(after_help = examples::MOVES)]
    Moves(OfHand<GameRequest>),
    /// List every value that one hand reaches
    #[command(after_help = examples::REACH)]
    Reach(OfHand<ReachRequest>),
    /// Print the rates, histograms and hardest hands of a finished census, or the rates of several
    #[command(after_help = examples::SUMMARY)]
    Summary {
        /// Parquet files or run directories; or text files, with the options of their game
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        request: SummaryRequest,
    },
    /// Count and write the rows in which two censuses differ
    #[command(after_help = examples::COMPARE)]
    Compare {
        /// A Parquet file or a run directory; or a text file, with the options of its game
        a: PathBuf,
        /// Another, whose rows are matched with the first's by hand and target
        b: PathBuf,
        #[command(flatten)]
        request: CompareRequest,
    },
    /// Check a finished census with independent code
    #[command(after_help = examples::VERIFY)]
    Verify {
        /// A Parquet file or a run directory; or a text file, with the options of its game
        path: PathBuf,
        #[command(flatten)]
        request: VerifyRequest,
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
    #[command(after_help = with_columns(OF_THRESHOLDS, examples::THRESHOLD), mut_args(hiding(NOT_FOR_ANY_SIZE)))]
    Threshold(ThresholdRequest),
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
    #[command(after_help = examples::ANNOTATE, mut_args(hiding(NOT_FOR_ANY_SIZE)))]
    Annotate {
        /// CSV, TSV, JSON, JSON Lines, Parquet, Arrow, .xlsx or plain text, with gzip or zstd or without; or a directory of them; - is standard input
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        request: AnnotateRequest,
    },
    /// Judge a table of answers, or one answer
    #[command(after_help = with_columns(OF_GRADES, examples::GRADE), mut_args(hiding(NOT_FOR_ANY_SIZE)))]
    Grade(Box<GradeOperands>),
}

#[derive(Args)]
#[command(mut_args(hiding(NOT_FOR_ONE_HAND)))]
pub struct OfHand<R: Args> {
    /// Numbers such as 8, -4 and 8/3, or A, J, Q and K, with spaces or commas between
    #[arg(value_name = "CARD", required = true, allow_negative_numbers = true)]
    pub hand: Vec<String>,
    #[command(flatten)]
    pub request: R,
}

#[derive(Args)]
#[command(mut_arg("on", |on| on.requires("puzzles")))]
pub struct GradeOperands {
    /// Tables of hands and answers, in any form that `annotate` reads
    #[arg(value_name = "FILE", required_unless_present = "answer")]
    pub files: Vec<PathBuf>,
    /// Take hands and targets from this table, by the keys in --on
    #[arg(long, value_name = "FILE", requires = "on", help_heading = READING)]
    pub puzzles: Option<PathBuf>,
    /// One answer to judge for --hand, in place of a file
    #[arg(long, value_name = "TEXT", requires = "hand", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["files", "out", "force", "hand_column", "target_column", "answer_column"])]
    #[arg(conflicts_with_all = ["target_last", "encoding", "sheet", "file_column", "by", "each_answer"])]
    #[arg(conflicts_with_all = ["hand_pattern", "target_pattern", "puzzles", "on", "against"])]
    pub answer: Option<String>,
    #[command(flatten)]
    pub request: GradeRequest,
}
