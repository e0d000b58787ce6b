//! How far each column of a census was checked.

use make24_census::Column;
use serde::{Serialize, Serializer};

/// What is known of one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Standing {
    /// Directly, in every row.
    Checked,
    /// In every row, by the checksum.
    #[allow(missing_docs)]
    Proved { chance_of_a_miss: f64 },
    /// In so many of the rows that needed it.
    Recomputed {
        #[allow(missing_docs)]
        rows: u64,
        #[allow(missing_docs)]
        of: u64,
        /// The engine's method that did it, where the checker did not.
        #[serde(skip_serializing_if = "Option::is_none")]
        method: Option<&'static str>,
    },
    #[allow(missing_docs)]
    NotChecked { why: &'static str },
}

impl Standing {
    /// Whether it covers every row.
    pub fn is_complete(&self) -> bool {
        match self {
            Self::Checked | Self::Proved { .. } => true,
            Self::Recomputed { rows, of, .. } => rows == of,
            Self::NotChecked { .. } => false,
        }
    }
}

/// What was checked, in a census that passed.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Checked {
    pub rows: u64,
    pub witnesses: u64,
    pub unsolvable_confirmed: u64,
    pub solvable_recounted: u64,
    pub solutions_recounted: u64,
    pub seed: u64,
    /// The witnesses that were shown to be easiest solutions, where they should be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub easiest_confirmed: Option<u64>,
    #[serde(serialize_with = "by_name")]
    pub columns: Vec<(Column, Standing)>,
    /// Every column of every row was checked.
    pub complete: bool,
    pub digest: String,
    /// The census has its digest, which is then the same.
    pub digest_is_stated: bool,
}

fn by_name<S: Serializer>(columns: &[(Column, Standing)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(columns.iter().map(|(column, standing)| (column.name(), standing)))
}

/// A census that fails is an answer of "no", not an error.
#[derive(Serialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum Finding {
    Passed(Checked),
    Failed {
        fault: String,
        /// The file does not name its game, and no option did.
        #[serde(skip)]
        game_is_assumed: bool,
    },
}

/// The result of `verify`.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Verified {
    pub ok: bool,
    #[serde(flatten)]
    pub finding: Finding,
}
