//! What can go wrong with a stored census.

use std::path::PathBuf;

use make24_census::{GameError, PlanError, Shortage, ThreadError};
use make24_tables::IoError;

use crate::FORMAT_VERSION;

/// Stored results are incomplete or altered.
#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("{} is damaged: {cause}", path.display())]
    BadJson { path: PathBuf, cause: serde_json::Error },
    #[error("{} is not a whole census: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("{} is not a whole census: it has no column `{column}`", path.display())]
    MissingColumn { path: PathBuf, column: &'static str },
    #[error("{} is not a whole census: the row of {hand:?} does not fit its game, which has {expected} there; a CSV needs its game options", path.display())]
    Misfit { path: PathBuf, hand: String, expected: String },
    #[error("{} has {found} hands, and its game {expected}; a CSV needs its game options, and `make24 verify` finds a missing row", path.display())]
    TooFewHands { path: PathBuf, found: u64, expected: u64 },
    #[error("{0} is an unfinished run; finish its shards, then run `make24 merge {0}`")]
    UnmergedShards(String),
    #[error("{} is an unfinished run; repeat its census command to finish it", .0.display())]
    UnfinishedRun(PathBuf),
    #[error("{} is missing; repeat the census with --force", .0.display())]
    MissingPart(PathBuf),
    #[error("{} is damaged: it does not match its checksum; repeat the census with --force", .0.display())]
    AlteredPart(PathBuf),
    #[error("{} is not part of this run, and other readers would add its rows; remove it", .0.display())]
    StrayPart(PathBuf),
    #[error("{} is damaged; run --shard {index}/{count} again, then merge", path.display())]
    DamagedShard { path: PathBuf, index: u32, count: u32 },
    #[error("of the {count} shards of {}, these are missing or unfinished: {listed}; run each, as with --shard {first}/{count}, then merge", path.display())]
    MissingShards { path: PathBuf, count: u32, listed: String, first: i64 },
}

/// What was asked cannot be done there.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{} has format version {version}, and this make24 reads up to {FORMAT_VERSION}; upgrade make24", path.display())]
    NewerFormat { path: PathBuf, version: u32 },
    #[error("{} names its own game; leave out the game options", .0.display())]
    HasOwnGame(PathBuf),
    #[error("{} holds {kind}, and no census; open it with any reader of its format", path.display())]
    NoCensus { path: PathBuf, kind: &'static str },
    #[error("{} has no manifest.json; name a run directory or a census file", .0.display())]
    NoManifest(PathBuf),
    #[error("{0} holds no shards; write them with `make24 census --shard I/N --out {0}`")]
    NoShards(String),
    #[error("{} is a file; name a directory, or a file that ends in .parquet or .csv", .0.display())]
    NotADirectory(PathBuf),
    #[error("{} is in the way, and make24 did not write it; move it, or use another directory", .0.display())]
    NotOurs(PathBuf),
    #[error("{} holds an unfinished run with other settings ({differences}); give those to finish it, pass --force to discard it, or choose another --out", path.display())]
    OtherSettings { path: PathBuf, differences: String },
    #[error("{0}; pass --force to start afresh")]
    UnreadableSettings(Box<Error>),
    #[error("{} belongs to another run ({differences}); remove its folder, and run that shard with this run's options", path.display())]
    Stranger { path: PathBuf, differences: String },
    #[error("{} is a shard for a make24 with other score weights; install one version on every machine", .0.display())]
    OtherWeights(PathBuf),
    #[error("another process is working on {}; wait for it, or stop it", .0.display())]
    Locked(PathBuf),
}

/// Why a census could not be written or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Damage(#[from] Damage),
    #[error(transparent)]
    Refusal(#[from] Refusal),
    #[error(transparent)]
    File(#[from] make24_tables::Error),
    #[error("cannot encode Parquet: {0}")]
    Encoding(parquet::errors::ParquetError),
    #[error(transparent)]
    Game(#[from] GameError),
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Threads(#[from] ThreadError),
    #[error(transparent)]
    Stopped(#[from] make24_core::Error),
}

impl From<IoError> for Error {
    fn from(error: IoError) -> Self {
        Self::File(error.into())
    }
}

impl From<Shortage> for Error {
    fn from(shortage: Shortage) -> Self {
        Self::Plan(shortage.into())
    }
}

/// The result of writing or reading a census.
pub type Result<T> = std::result::Result<T, Error>;

/// Runs the work of `census` on its threads. A search that outgrows its share becomes advice on the
/// memory of the whole census.
pub(crate) fn compute<T: Send>(
    census: &make24_census::Census,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    census.resources.install(work).map_err(|error| match error {
        Error::Stopped(make24_core::Error::Outgrew(_)) => census.shortage().into(),
        other => other,
    })
}
