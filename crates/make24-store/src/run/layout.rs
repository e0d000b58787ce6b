//! The files of a run directory.
//!
//! ```text
//! manifest.json                    only once the run is finished
//! hands/part-000000.parquet        likewise; the folder appears in one rename
//! unfinished/settings.json         what every shard and every resumption must agree on
//! unfinished/share-0/lock          held by the one process that works on this share
//! unfinished/share-0/join.totals   the state of the join
//! unfinished/share-0/000000.CRC    a finished part, named so that no glob takes it for Parquet
//! unfinished/hands/                the finished parts, just before they are put in place
//! unfinished/manifest.json         likewise
//! unfinished/replaced.json         the manifest of the run that it replaces
//! ```
//!
//! Nothing is ever removed but files of these names, and parts that a manifest of ours lists.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use make24_tables::{Context, Pending};

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const REPLACED_MANIFEST: &str = "replaced.json";
pub(super) const HANDS: &str = "hands";
pub(super) const UNFINISHED: &str = "unfinished";
pub(super) const SETTINGS: &str = "settings.json";
pub(super) const LOCK: &str = "lock";
pub(super) const JOIN: &str = "join.totals";
const SHARE_PREFIX: &str = "share-";
/// The first release marked with this the shards that had come from Dask.
const RECEIVED: &str = "received";

#[derive(Clone, Copy)]
pub(super) struct RunDir<'p>(pub &'p Path);

impl RunDir<'_> {
    pub fn work(&self) -> PathBuf {
        self.0.join(UNFINISHED)
    }

    pub fn manifest(&self) -> PathBuf {
        self.0.join(MANIFEST)
    }

    pub fn settings(&self) -> PathBuf {
        self.work().join(SETTINGS)
    }

    /// `name` is the index of a shard, or `merge`.
    pub fn share(&self, name: impl std::fmt::Display) -> PathBuf {
        self.work().join(format!("{SHARE_PREFIX}{name}"))
    }

    pub fn shares(&self) -> Vec<PathBuf> {
        let names =
            names_in(&self.work()).into_iter().filter(|name| name.starts_with(SHARE_PREFIX));
        names.map(|name| self.work().join(name)).filter(|path| path.is_dir()).collect()
    }
}

/// Whether `path` is a run directory, finished or not.
pub fn is_run(path: &Path) -> bool {
    RunDir(path).manifest().is_file() || RunDir(path).settings().is_file()
}

pub(super) fn finished_part_name(number: usize) -> String {
    format!("part-{number:06}.parquet")
}

pub(super) fn is_finished_part_name(name: &str) -> bool {
    let number = name.strip_prefix("part-").and_then(|rest| rest.strip_suffix(".parquet"));
    number.is_some_and(|number| number.parse::<usize>().is_ok())
}

pub(super) fn saved_part_name(number: u64, checksum: u32) -> String {
    format!("{number:06}.{checksum:08x}")
}

/// The number and the checksum in the name of a share's part.
pub(super) fn parse_saved_part_name(name: &str) -> Option<(u64, u32)> {
    let (number, checksum) = name.split_once('.')?;
    let (number, checksum) = (number.parse().ok()?, u32::from_str_radix(checksum, 16).ok()?);
    (name == saved_part_name(number, checksum)).then_some((number, checksum))
}

/// Whether a file of a share holds some of its work.
pub(super) fn is_saved_work(name: &str) -> bool {
    name == JOIN || parse_saved_part_name(name).is_some()
}

/// The names in a folder, in order. A folder that cannot be listed has none.
pub(super) fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

/// Removes the files of `dir` that are half written or pass `is_ours`, and then `dir` if it is
/// empty. It may not be: a network file system keeps a file that is still open.
pub(super) fn remove_own(dir: &Path, is_ours: impl Fn(&str) -> bool) -> io::Result<()> {
    let names = names_in(dir).into_iter();
    let mut own = names.filter(|name| name.starts_with(Pending::PREFIX) || is_ours(name));
    own.try_for_each(|name| fs::remove_file(dir.join(name)))?;
    _ = fs::remove_dir(dir);
    Ok(())
}

pub(super) fn remove_share(share: &Path) -> io::Result<()> {
    remove_own(share, |name| is_saved_work(name) || name == LOCK || name == RECEIVED)
}

/// The CRC-32 of all that `from` yields.
pub(super) fn checksum(mut from: impl Read) -> io::Result<u32> {
    let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), vec![0; 1 << 16]);
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(hasher.finalize()),
            read => hasher.update(&buffer[..read]),
        }
    }
}

pub(super) fn write_json(path: &Path, value: &impl serde::Serialize) -> crate::Result<()> {
    let mut file = Pending::create(path, true)?;
    let text = serde_json::to_string_pretty(value).expect("settings and manifests are plain data");
    file.write_all((text + "\n").as_bytes()).writing(path)?;
    Ok(file.commit()?)
}

/// The state of a saved file.
pub(super) enum Saved<T> {
    Sound(T),
    /// The file does not match its checksum.
    Damaged,
    /// The file is this run's, but from a version of make24 whose join is laid out otherwise.
    OtherLayout,
    /// The file is this run's, but has other weights, or columns that a later release has corrected.
    Outdated,
    /// The file is another run's, and this is the difference.
    Stranger(String),
}
