//! What every shard and every resumption of a run must agree on.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;

use make24_census::Progress;
use make24_core::Share;
use make24_tables::Context;
use serde::{Deserialize, Serialize};

use super::layout::{LOCK, RunDir, UNFINISHED, names_in, remove_share, write_json};
use super::lock::Lock;
use super::manifest;
use crate::header::{Header, parse_versioned};
use crate::{Error, Refusal, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Settings {
    pub format_version: u32,
    pub census: Header,
    pub shards: u32,
    /// Shards divide the join, not the hands.
    pub by_join: bool,
    pub hands_per_part: u64,
}

/// The shards of the unfinished run at `path`, if there is one.
pub fn saved_shard_count(path: &Path) -> Option<u32> {
    Some(Settings::read(RunDir(path)).ok()??.shards)
}

impl Settings {
    pub fn read(dir: RunDir<'_>) -> Result<Option<Self>> {
        let path = dir.settings();
        match fs::read(&path) {
            Err(error)
                if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) =>
            {
                Ok(None)
            }
            text => parse_versioned(&text.reading(&path)?, &path).map(Some),
        }
    }

    /// The numbers of the parts that `share` writes, in a census of this many hands.
    pub fn parts_of(&self, share: Share, hands: u64) -> impl Iterator<Item = u64> + use<> {
        (0..hands.div_ceil(self.hands_per_part)).filter(move |&number| share.owns(number))
    }

    /// The ids of the hands of one part.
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

    /// Starts a run with these settings, or joins the one that is there.
    pub fn begin(&self, dir: RunDir<'_>, force: bool, progress: &dyn Progress) -> Result<()> {
        check_room(dir, force)?;
        let setup = Lock::wait_for(&dir.work())?;
        setup.note_if_unsupported(progress);
        match Self::read(dir) {
            Ok(Some(earlier)) if earlier == *self => return Ok(()),
            Ok(None) => {}
            Ok(Some(earlier)) if !force => {
                let differences = earlier.differences(self);
                return Err(Refusal::OtherSettings { path: dir.0.into(), differences }.into());
            }
            Err(error) if !force => return Err(Refusal::UnreadableSettings(error.into()).into()),
            Ok(Some(_)) | Err(_) => {
                let shares = dir.shares();
                let _locks =
                    shares.iter().map(|share| Lock::take(share)).collect::<Result<Vec<_>>>()?;
                shares.iter().try_for_each(|share| remove_share(share)).writing(dir.0)?;
            }
        }
        write_json(&dir.settings(), self)
    }
}

/// Refuses a directory in which a run would replace what make24 did not write, whatever the flags,
/// or without `force` anything at all.
fn check_room(dir: RunDir<'_>, force: bool) -> Result<()> {
    if dir.0.exists() && !dir.0.is_dir() {
        return Err(Refusal::NotADirectory(dir.0.into()).into());
    }
    manifest::check_replaceable(dir)?;
    // Unreadable settings are ours, and damaged, only if they have shares beside them.
    let is_ours = match Settings::read(dir) {
        Ok(Some(_)) | Err(Error::Refusal(Refusal::NewerFormat { .. })) => true,
        Ok(None) => {
            let is_setup = |name: &String| name == LOCK || name.starts_with('.');
            names_in(&dir.work()).iter().all(is_setup)
                || !dir.shares().is_empty()
                || dir.manifest().exists()
        }
        Err(_) => !dir.shares().is_empty(),
    };
    if !is_ours || dir.work().is_file() {
        return Err(Refusal::NotOurs(dir.work()).into());
    }
    let is_occupied =
        names_in(dir.0).iter().any(|name| name != UNFINISHED) && !dir.settings().exists();
    if !force && (dir.manifest().exists() || is_occupied) {
        return Err(make24_tables::Error::Exists(dir.0.into()).into());
    }
    Ok(())
}
