//! What every shard and every resumption of a run must agree on.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use make24_core::Share;
use make24_tables::Context;
use serde::{Deserialize, Serialize};

use super::layout::RunDir;
use crate::Result;
use crate::format::header::{Header, current_format, parse_versioned};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RunSettings {
    #[serde(skip_deserializing, default = "current_format")]
    pub format_version: u32,
    pub census: Header,
    pub shards: u32,
    /// Shards divide the join, not the hands.
    pub by_join: bool,
    pub hands_per_part: u64,
}

/// The shards of the unfinished run at `path`, if there is one.
pub fn saved_shard_count(path: &Path) -> Option<u32> {
    Some(RunSettings::read(RunDir(path)).ok()??.shards)
}

impl RunSettings {
    pub fn read(dir: RunDir<'_>) -> Result<Option<Self>> {
        let path = dir.settings();
        match fs::read(&path) {
            Err(error)
                if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) =>
            {
                Ok(None)
            }
            text => {
                parse_versioned(&text.reading(&path)?, &path).map(Self::with_own_weights).map(Some)
            }
        }
    }

    /// A run goes on with this release's weights. What it saved with others is done again.
    fn with_own_weights(self) -> Self {
        let Ok((game, columns)) = self.census.resolve() else { return self };
        let weights = Header::of(&game, columns).weights;
        Self { census: Header { weights, ..self.census }, ..self }
    }

    /// Whether `other` is the same run, whatever weights scored it.
    pub fn is_of_same_run(&self, other: &Self) -> bool {
        let census = self.census.clone();
        census.is_of_same_rows(&other.census) && *self == Self { census, ..other.clone() }
    }

    /// The numbers of the parts that `share` writes, in a census of this many hands.
    pub fn parts_of(&self, share: Share, hands: u64) -> impl Iterator<Item = u64> + use<> {
        (0..hands.div_ceil(self.hands_per_part)).filter(move |&number| share.owns(number))
    }

    pub fn hands_of(&self, part: u64, hands: u64) -> Range<u64> {
        let start = |part: u64| part.saturating_mul(self.hands_per_part).min(hands);
        start(part)..start(part.saturating_add(1))
    }

    /// `cards 8, not 7`, for each setting that differs from `other`'s.
    pub fn differences(&self, other: &Self) -> String {
        let mut all = self.census.differences(&other.census);
        all.extend(
            (self.shards != other.shards)
                .then(|| format!("shards {}, not {}", self.shards, other.shards)),
        );
        if all.is_empty() { "its work is divided in another way".into() } else { all.join("; ") }
    }
}
