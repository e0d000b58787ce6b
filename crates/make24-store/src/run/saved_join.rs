//! The saved state of a join: one line of JSON that says whose it is, the [`JoinState`], and the
//! CRC-32 of both.
//!
//! The first release wrote, in place of that line, the CRC-32 of the run's settings and the share's
//! name. JoinState of an earlier layout cannot be added to today's, so their work is done again.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use make24_core::{JOIN_LAYOUT, JoinState};
use make24_tables::{Context, Pending};
use serde::{Deserialize, Serialize};

use super::layout::Saved;
use super::layout::checksum;
use super::settings::RunSettings;
use crate::Result;

const CHECKSUM_BYTES: u64 = 4;
/// How every [`Owner`] starts.
const OPENING: &[u8] = b"{\"join_layout\":";

#[derive(Serialize, Deserialize)]
pub(super) struct Owner {
    join_layout: u32,
    share: String,
    run: RunSettings,
}

/// A saved join that is whole, of today's layout, and its owner's own.
pub(super) struct SavedJoin {
    path: PathBuf,
    /// Where the state start in the file.
    start: u64,
}

impl Owner {
    pub fn new(run: &RunSettings, share: String) -> Self {
        Self { join_layout: JOIN_LAYOUT, share, run: run.clone() }
    }

    pub fn save(&self, path: &Path, state: &JoinState) -> Result<()> {
        let mut out = BufWriter::new(Pending::create(path, true)?);
        let line = serde_json::to_string(self).expect("settings are plain data");
        writeln!(out, "{line}").and_then(|()| state.save(&mut out)).writing(path)?;
        let mut file = out.into_inner().map_err(io::IntoInnerError::into_error).writing(path)?;
        file.write_all(&file.checksum().to_le_bytes()).writing(path)?;
        Ok(file.commit()?)
    }

    /// What the file at `path` is to this owner.
    pub fn examine(&self, path: &Path) -> io::Result<Saved<SavedJoin>> {
        let mut file = BufReader::new(File::open(path)?);
        let Some(length) = file.get_ref().metadata()?.len().checked_sub(CHECKSUM_BYTES) else {
            return Ok(Saved::Damaged);
        };
        let computed = checksum(file.by_ref().take(length))?;
        if computed != read_checksum(&mut file)? || length < CHECKSUM_BYTES {
            return Ok(Saved::Damaged);
        }
        file.rewind()?;
        if !file.fill_buf()?.starts_with(OPENING) {
            // The first release saved no owner.
            return Ok(Saved::OtherLayout);
        }
        let mut line = Vec::new();
        file.read_until(b'\n', &mut line)?;
        let Ok(found) = serde_json::from_slice::<Self>(&line) else {
            return Ok(Saved::OtherLayout);
        };
        Ok(if !found.run.is_of_same_run(&self.run) {
            Saved::Stranger(found.run.differences(&self.run))
        } else if found.share != self.share {
            Saved::Stranger(format!("it is the work of {}", found.share))
        } else if found.join_layout != JOIN_LAYOUT {
            Saved::OtherLayout
        } else if found.run.census.weights != self.run.census.weights {
            Saved::Outdated
        } else {
            Saved::Sound(SavedJoin { path: path.into(), start: file.stream_position()? })
        })
    }
}

fn read_checksum(from: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; CHECKSUM_BYTES as usize];
    from.read_exact(&mut bytes).map(|()| u32::from_le_bytes(bytes))
}

impl SavedJoin {
    fn read<T>(&self, read: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> Result<T> {
        let mut file = BufReader::new(File::open(&self.path).reading(&self.path)?);
        Ok(file
            .seek(SeekFrom::Start(self.start))
            .and_then(|_| read(&mut file))
            .reading(&self.path)?)
    }

    pub fn is_finished(&self) -> Result<bool> {
        self.read(JoinState::is_finished)
    }

    /// False if it joins other things than `state` do, which are then left as they were.
    pub fn add_to(&self, state: &mut JoinState) -> Result<bool> {
        self.read(|saved| state.add_saved(saved))
    }
}
