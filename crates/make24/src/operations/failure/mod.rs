//! Every way in which an operation can fail, and which kind of [`Error`] each is.

mod causes;

use std::path::PathBuf;

use make24_census::{GameError, OptionError, PlanError, Shortage, ThreadError};
use make24_core::Fraction;
use make24_core::SizeError;
use make24_sample::SampleError;
use make24_tables::{AnswerError, CardError, IoError, RowError};

pub use self::causes::{BadGame, ClaimError, CompareError, ConstructError, UnknownColumn};
use super::grader::{ExtractError, Undecided};
use crate::Error;

/// Why an operation gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error(transparent)]
    Game(#[from] GameError),
    #[error(transparent)]
    Cards(#[from] CardError),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Threads(#[from] ThreadError),
    #[error(transparent)]
    Stopped(#[from] make24_core::Error),
    #[error(transparent)]
    Table(#[from] make24_tables::Error),
    #[error(transparent)]
    Damage(#[from] make24_store::Damage),
    #[error(transparent)]
    Store(#[from] make24_store::Refusal),
    #[error("cannot encode Parquet: {0}")]
    Encoding(String),
    #[error(transparent)]
    Construct(#[from] ConstructError),
    #[error(transparent)]
    Claims(#[from] ClaimError),
    #[error(transparent)]
    Extract(#[from] ExtractError),
    #[error(transparent)]
    GradeColumn(#[from] UnknownColumn),
    #[error(transparent)]
    Undecided(#[from] Undecided),
    #[error(transparent)]
    Answer(#[from] AnswerError),
    #[error(transparent)]
    Row(#[from] RowError),
    #[error(transparent)]
    RowGame(#[from] BadGame),
    #[error("cannot read the game that the file names: {0}; give --game")]
    StoredGame(String),
    #[error(
        "--puzzles: its files are of different games; grade against one at a time, or give --game"
    )]
    PuzzlesOfSeveralGames,
    #[error("{0} names no game; only Parquet and Arrow from make24 do, and a column `game`")]
    NoGame(String),
    #[error("{0} has rows of several games; keep its column `game`, which a reward obeys")]
    SeveralGames(String),
    #[error(
        "the ground truth {truth} is not a hand, a target, or an answer for {target}; give the target with --target or --target-column"
    )]
    UnreadTruth { truth: String, target: Fraction },
    #[error(
        "--against: {column} holds {cell}, which is no label such as true or false, or 1 or 0; with --each-answer, a row needs a list of them"
    )]
    NoLabels { column: String, cell: String },
    #[error(transparent)]
    Sample(SampleError),
    #[error(transparent)]
    Compare(#[from] CompareError),
    #[error("--exclude {name}: {cause}")]
    InExcluded { name: String, cause: Box<Failure> },
    #[error("{place} has no hand that could be left out: {cause}")]
    UnreadHand { place: String, cause: RowError },
    #[error("claim {id}: {cause}")]
    InClaim { id: String, cause: Box<Failure> },

    #[error("{0}; leave out --count to get one solution")]
    TooLargeToCount(SizeError),
    #[error(
        "{0} cards have too many expressions to count; use fewer, or `make24 solve` for one target"
    )]
    TooLargeToReach(usize),
    #[error("the hand has over {0} moves; use fewer cards, or fewer ways to write numerals")]
    TooManyMoves(usize),
    #[error("--split: {0} cannot name a file and a split; use letters, digits and _")]
    SideName(String),
    #[error("{} is no side of a sample, so it is not replaced; move it, or choose another --out", .0.display())]
    NotOfASample(PathBuf),
    #[error("{} is not as make24 wrote it, and does not list this sample's sides; move it, or choose another --out", .0.display())]
    CardOfOtherSides(PathBuf),
    #[error("a table of rates cannot be written as {}; end --out in .csv, .md or .tex", .0.display())]
    NoStyleOfRates(PathBuf),
    #[error("a census goes to a file or a directory; give --out a path such as hands.csv")]
    NoPath,
    #[error(
        "a census of several sizes, with --keep or on standard output is one table, and does not take {0}"
    )]
    NotWithTable(&'static str),
    #[error("--keep level is for `sample --levels`; a census has no levels")]
    LevelOfCensus,
    #[error("{0} is a census by hand, which has no rate for each target; use --by target")]
    NoRatesOfTargets(String),
    #[error("{0} has unlimited copies, and so no rate by deal; use --weight hand or draw")]
    NoRateByDeal(String),
    #[error("shards go to a run directory, not to {}; give --out a name with no extension", .0.display())]
    ShardToFile(PathBuf),
    #[error("a census cannot be written as {}; end --out in .parquet, .csv, .tsv or .jsonl, or give it no extension for a run directory", .0.display())]
    OtherFormat(PathBuf),
    #[error(
        "--json prints a summary where the table would go; send the table to a file with --out, such as x.jsonl"
    )]
    JsonOverTable,
    #[error("--list writes one file, with a row for each solution, and does not take {0}")]
    NotWithList(&'static str),
    #[error("--timings: {0}")]
    Timings(String),
    #[error("cannot write standard output: {0}")]
    Stdout(std::io::Error),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Shortage> for Failure {
    fn from(shortage: Shortage) -> Self {
        Self::Plan(shortage.into())
    }
}

impl From<IoError> for Failure {
    fn from(error: IoError) -> Self {
        Self::Table(error.into())
    }
}

impl From<make24_store::Error> for Failure {
    fn from(error: make24_store::Error) -> Self {
        use make24_store::Error as Store;
        match error {
            Store::Damage(damage) => damage.into(),
            Store::Refusal(refusal) => refusal.into(),
            Store::File(error) => error.into(),
            Store::Encoding(error) => Self::Encoding(error.to_string()),
            Store::Game(error) => error.into(),
            Store::Plan(error) => error.into(),
            Store::Threads(error) => error.into(),
            Store::Stopped(error) => error.into(),
        }
    }
}

impl Failure {
    /// Whether more memory might have avoided it.
    pub(super) fn is_lack_of_memory(&self) -> bool {
        matches!(
            self,
            Self::Plan(PlanError::Memory(_)) | Self::Stopped(make24_core::Error::Outgrew(_))
        )
    }

    /// Gives advice in place of the bare fact that memory ran short.
    pub(super) fn or_advise(self, shortage: impl FnOnce() -> Shortage) -> Self {
        if self.is_lack_of_memory() { shortage().into() } else { self }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let line = failure.to_string();
        match failure {
            Failure::Stopped(make24_core::Error::Cancelled) => Self::Cancelled,
            Failure::Damage(_) => Self::Damaged(line),
            Failure::Table(make24_tables::Error::Io(_))
            | Failure::Encoding(_)
            | Failure::Stdout(_) => Self::Io(line),
            _ => Self::Refused(line),
        }
    }
}
