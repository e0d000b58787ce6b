//! The command line's grammar. Values stay text here, so that every front end gets the same messages.

#![allow(missing_docs)]

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use make24_census::{Census, Game, GameOptions, Progress, Resources};
use make24_core::{Cancel, Error, Result, hand_text, refuse};

use crate::cards::parse_hand;
use crate::user_files::Choices;

/// Solves every hand of the 24 game and its relatives, exactly.
#[derive(Parser)]
#[command(name = "make24", bin_name = "make24", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 success, 1 \"no\" (unsolvable, invalid, a mismatch), 2 bad input or a refusal, 3 an I/O failure."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
    /// Worker threads [default: every core]
    #[arg(long, global = true, value_name = "N", display_order = 901)]
    threads: Option<String>,
    /// Memory budget, such as 500MB or 4GB [default: half of the machine's]
    #[arg(long, global = true, value_name = "SIZE", display_order = 902)]
    memory: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Solve every hand of a game and write the rows to Parquet
    Census(CensusArgs),
    /// Put the shards of a run together
    Merge {
        /// The run directory
        dir: PathBuf,
    },
    /// List one hand's distinct solutions, the easiest first
    Solve {
        #[command(flatten)]
        hand: HandArgs,
        /// Show each step with its cost
        #[arg(long)]
        explain: bool,
        /// List at most this many [default: all; one for each of many targets]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Count and score a large hand too, which may take minutes
        #[arg(long)]
        count: bool,
    },
    /// List every value that one hand reaches
    Reach {
        #[command(flatten)]
        hand: HandArgs,
        /// Only whole numbers
        #[arg(long, alias = "integers")]
        whole: bool,
        /// Only values from LOW to HIGH
        #[arg(long, value_name = "LOW..HIGH", allow_hyphen_values = true)]
        range: Option<String>,
    },
    /// Print the rates, histograms and hardest hands of a finished census
    Summary {
        #[command(flatten)]
        stored: StoredArgs,
        /// How many of the hardest hands and best targets to show
        #[arg(long, value_name = "N", default_value_t = 10)]
        top: usize,
    },
    /// Check a finished census with independent code
    Verify {
        #[command(flatten)]
        stored: StoredArgs,
        /// Recount this many solvable rows, and as many unsolvable [default: some seconds' worth]
        #[arg(long, value_name = "N")]
        sample: Option<usize>,
        /// The seed of the sample
        #[arg(long, value_name = "N", default_value_t = 24)]
        seed: u64,
    },
    /// Recompute published claims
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
    Threshold {
        /// Check no larger hands than this [default: 24, or the last size within a million hands]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
        max_cards: Option<u8>,
        /// Show at most this many unsolvable hands of each size
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
        #[command(flatten)]
        game: GameArgs,
    },
    /// Make 24 from nine or more cards of 1..10, with no search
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
    Annotate(AnnotateArgs),
    /// Judge a table of answers, or one answer
    Grade(GradeArgs),
}

#[derive(Args)]
pub struct CensusArgs {
    /// x.parquet or x.csv is one file; anything else is a run directory [default: under runs/]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Any of solvable, cards, orderings, deals, witness, expressions, solutions, complexity, difficulty; or all
    #[arg(long, value_name = "LIST")]
    pub columns: Option<String>,
    /// Replace output that is already there
    #[arg(long)]
    pub force: bool,
    /// Do one share of the work, counted from 0; `merge` puts the shares together
    #[arg(long, value_name = "I/N")]
    pub shard: Option<String>,
    #[command(flatten)]
    pub game: GameArgs,
}

#[derive(Args)]
pub struct HandArgs {
    /// Numbers, or A, J, Q and K, with spaces or commas between
    #[arg(value_name = "CARD", required = true, allow_negative_numbers = true)]
    pub hand: Vec<String>,
    #[command(flatten)]
    pub game: GameArgs,
}

#[derive(Args)]
pub struct StoredArgs {
    /// A Parquet file or a run directory; or a CSV file, with the options of its game
    pub path: PathBuf,
    #[command(flatten)]
    pub game: GameArgs,
}

#[derive(Args)]
pub struct TableArgs {
    /// A .csv, .tsv, .jsonl or .parquet file [default: CSV on standard output]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Replace a file that is already there
    #[arg(long)]
    pub force: bool,
    /// The column of hands, by name or position; or one column for each card, with commas between
    #[arg(long, value_name = "NAME")]
    hand_column: Option<String>,
    /// The column of targets
    #[arg(long, value_name = "NAME")]
    target_column: Option<String>,
}

#[derive(Args)]
pub struct AnnotateArgs {
    /// CSV, TSV, JSON Lines, a JSON array, Parquet or plain text; - is standard input
    pub file: PathBuf,
    /// The census columns to add [default: witness,expressions,solutions,complexity,difficulty]
    #[arg(long, value_name = "LIST")]
    pub columns: Option<String>,
    #[command(flatten)]
    pub table: TableArgs,
    #[command(flatten)]
    pub game: GameArgs,
}

#[derive(Args)]
pub struct GradeArgs {
    /// A table of hands and answers, in any form that `annotate` reads
    #[arg(required_unless_present = "hand")]
    pub file: Option<PathBuf>,
    /// The column of answers
    #[arg(long, value_name = "NAME")]
    pub answer_column: Option<String>,
    /// One hand to judge an answer for, in place of a file
    #[arg(long, value_name = "CARDS", requires = "answer")]
    #[arg(conflicts_with_all = ["file", "out", "force", "hand_column", "target_column", "answer_column"])]
    pub hand: Option<String>,
    /// That answer
    #[arg(
        long,
        value_name = "TEXT",
        requires = "hand",
        conflicts_with = "file",
        allow_hyphen_values = true
    )]
    pub answer: Option<String>,
    #[command(flatten)]
    pub table: TableArgs,
    #[command(flatten)]
    pub game: GameArgs,
}

#[derive(Args)]
pub struct GameArgs {
    /// A preset that other options override: 24, countdown, krypto, make-10
    #[arg(long = "game", value_name = "NAME", help_heading = "Game")]
    preset: Option<String>,
    /// The hand size [default: 4]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Game")]
    cards: Option<String>,
    /// standard, ten, faces-ten, faces-one, jokers, digits
    #[arg(long, value_name = "NAME", help_heading = "Game")]
    deck: Option<String>,
    /// Card values, such as 1..10,25,50; 1x16 gives a value its own copies [default: 1..13]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, help_heading = "Game")]
    values: Option<String>,
    /// Copies of each value, or unlimited [default: 4]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Game")]
    copies: Option<String>,
    /// Targets, such as 18,28 or 100..999 [default: 24]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, help_heading = "Game")]
    target: Option<String>,
    /// Any of add, sub, mul, div, pow, sqrt, factorial, primorial, concat, decimal, repeat [default: the first four]
    #[arg(long, value_name = "LIST", help_heading = "Game")]
    ops: Option<String>,
    /// What each step may give: any, integer, natural, positive [default: any]
    #[arg(long, value_name = "KIND", help_heading = "Game")]
    steps: Option<String>,
    /// all of the cards, or any selection of them [default: all]
    #[arg(long = "use", value_name = "WHICH", help_heading = "Game")]
    using: Option<String>,
    /// The most of sqrt, factorial and primorial on one node [default: 1]
    #[arg(long, value_name = "N", help_heading = "Game")]
    unary_depth: Option<String>,
    /// The widest value, with operators beyond the four [default: 128]
    #[arg(long, value_name = "N", help_heading = "Game")]
    max_bits: Option<String>,
}

impl Cli {
    pub fn resources(&self, cancel: Cancel) -> Result<Resources> {
        Resources::new(self.threads.as_deref(), self.memory.as_deref(), cancel)
    }
}

/// Parses a command line, with any error as one line.
pub fn parse(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<Cli> {
    Cli::try_parse_from(args).map_err(|error| one_line(&error))
}

pub(crate) fn one_line(error: &clap::Error) -> Error {
    let text = error.render().to_string();
    let cause = text
        .split("\n\n")
        .take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
    let cause: Vec<_> =
        cause.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    Error::Refused(format!("{}; see --help", cause.join("; ").trim_start_matches("error: ")))
}

impl GameArgs {
    pub fn options(&self) -> GameOptions {
        GameOptions {
            game: self.preset.clone(),
            cards: self.cards.clone(),
            deck: self.deck.clone(),
            values: self.values.clone(),
            copies: self.copies.clone(),
            target: self.target.clone(),
            ops: self.ops.clone(),
            steps: self.steps.clone(),
            using: self.using.clone(),
            unary_depth: self.unary_depth.clone(),
            max_bits: self.max_bits.clone(),
        }
    }

    /// The game of a command that does not deal hands of one size.
    pub fn for_given_hands(&self) -> Result<Game> {
        if self.cards.is_some() {
            refuse!(
                "--cards has no effect on this command, which takes hands of any size; leave it out"
            );
        }
        self.options().resolve()
    }

    /// The game and one sorted hand, which must fit whatever the options say of hands.
    pub fn with_hand(&self, text: &str) -> Result<(Game, Vec<u64>)> {
        let game = self.options().resolve()?;
        let cards = parse_hand(text, game.letters)?;
        if self.cards.is_some() && game.cards != cards.len() {
            refuse!(
                "--cards says {}, and the hand has {}; leave --cards out",
                game.cards,
                cards.len()
            );
        }
        let dealt = cards.chunk_by(u64::eq).all(|run| {
            game.deck.copies_of(run[0]).is_none_or(|copies| run.len() <= copies as usize)
        });
        if !dealt && [&self.deck, &self.values, &self.copies].iter().any(|option| option.is_some())
        {
            refuse!(
                "that deck cannot deal {}; leave out --deck, --values and --copies to take any hand",
                hand_text(&cards)
            );
        }
        Ok((game, cards))
    }

    pub(crate) fn has_target(&self) -> bool {
        self.target.is_some()
    }
}

impl CensusArgs {
    /// Starts the run directory for shards that are done elsewhere.
    pub fn begin(&self, resources: Resources, progress: &dyn Progress) -> Result<()> {
        let (Some(out), Some(shard)) = (&self.out, &self.shard) else {
            refuse!("shards need --out and --shard")
        };
        if make24_store::Format::of(out).is_some() {
            refuse!(
                "shards go to a run directory, not to {}; give --out a name with no extension",
                out.display()
            );
        }
        let shards = crate::census::parse_shard(shard)?.count;
        make24_store::begin_run(&self.plan(resources, progress)?, out, shards, self.force)
    }

    pub fn plan(&self, resources: Resources, progress: &dyn Progress) -> Result<Census> {
        crate::census::plan(&self.game.options(), self.columns.as_deref(), resources, progress)
    }
}

impl TableArgs {
    pub(crate) fn choices<'a>(&'a self, game: &GameArgs, answer: Option<&'a str>) -> Choices<'a> {
        Choices {
            hand: self.hand_column.as_deref(),
            target: self.target_column.as_deref(),
            answer,
            fixed_target: game.has_target(),
        }
    }
}
