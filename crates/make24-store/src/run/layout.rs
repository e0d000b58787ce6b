//! The files of a run directory.
//!
//! ```text
//! manifest.json                    only once the run is finished
//! hands/part-000000.parquet        likewise; the folder appears in one rename
//! unfinished/settings.json         what every shard and every resumption must agree on
//! unfinished/share-0/lock          held by the one process that works on this share
//! unfinished/share-0/join.totals   the state of the join, then its CRC-32
//! unfinished/share-0/000000.CRC    a finished part, named so that no glob takes it for Parquet
//! ```

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use make24_core::{Error, Result, refuse};
use serde::{Deserialize, Serialize};

use crate::atomic::{Context, checksum, refuse_existing, write_json};
use crate::header::{FORMAT_VERSION, Header, parse_versioned};

const MANIFEST: &str = "manifest.json";
const HANDS: &str = "hands";
const UNFINISHED: &str = "unfinished";
const SETTINGS: &str = "settings.json";
const LOCK: &str = "lock";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Settings {
    pub format_version: u32,
    pub census: Header,
    pub shards: u32,
    /// Shards divide the join, not the hands.
    pub by_join: bool,
    pub hands_per_part: u64,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u32,
    game: make24_census::GameOptions,
    columns: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weights: Option<String>,
    hands: u64,
    rows: u64,
    parts: Vec<ManifestPart>,
}

#[derive(Serialize, Deserialize)]
struct ManifestPart {
    file: String,
    crc32: String,
}

/// A part that has been written and checked.
#[derive(Clone)]
pub(super) struct Staged {
    pub path: PathBuf,
    pub checksum: u32,
}

pub(super) struct RunDir<'p>(pub &'p Path);

impl RunDir<'_> {
    fn work(&self) -> PathBuf {
        self.0.join(UNFINISHED)
    }

    pub fn share(&self, name: impl std::fmt::Display) -> PathBuf {
        self.work().join(format!("share-{name}"))
    }

    pub fn has_manifest(&self) -> bool {
        self.0.join(MANIFEST).exists()
    }

    pub fn settings(&self) -> Result<Option<Settings>> {
        let path = self.work().join(SETTINGS);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            text => parse_versioned(&text.reading(&path)?, &path).map(Some),
        }
    }

    /// Starts a run with these settings, or joins the one that is there.
    pub fn begin(&self, settings: &Settings, force: bool) -> Result<()> {
        let (dir, work) = (self.0, self.work());
        if dir.exists() && !dir.is_dir() {
            refuse!(
                "{} is a file; name a directory, or a file that ends in .parquet or .csv",
                dir.display()
            );
        }
        // Only a run's own files are ever replaced, whatever the flags.
        let in_work = |name: &str| [SETTINGS, LOCK].contains(&name) || name.starts_with('.');
        let own_work =
            work.join(SETTINGS).exists() || names_in(&work).iter().all(|name| in_work(name));
        let own_manifest = fs::read(dir.join(MANIFEST))
            .map(|text| String::from_utf8_lossy(&text).contains("\"format_version\""));
        let own_hands = names_in(&dir.join(HANDS)).iter().all(|name| name.starts_with("part-"))
            || self.has_manifest();
        if !(own_work && own_hands && own_manifest.unwrap_or(true)) {
            refuse!(
                "{} holds a {MANIFEST}, {HANDS} or {UNFINISHED} that make24 did not write; choose another --out",
                dir.display()
            );
        }
        let occupied =
            names_in(dir).iter().any(|name| name != UNFINISHED) && !work.join(SETTINGS).exists();
        if !force && (self.has_manifest() || occupied) {
            return refuse_existing(dir);
        }

        fs::create_dir_all(&work).writing(dir)?;
        let setup = File::create(work.join(LOCK)).writing(dir)?;
        setup.lock().writing(dir)?;
        match self.settings() {
            Ok(Some(earlier)) if earlier == *settings => return Ok(()),
            Ok(None) => {}
            Ok(Some(earlier)) if !force => refuse!(
                "{} holds an unfinished run with other settings ({}); repeat its command, pass --force to discard it, or choose another --out",
                dir.display(),
                differences(&earlier, settings)
            ),
            Err(error) if !force => refuse!("{error}; pass --force to start afresh"),
            _ => {
                let shares: Vec<_> = names_in(&work)
                    .iter()
                    .map(|name| work.join(name))
                    .filter(|path| path.is_dir())
                    .collect();
                let _locks = shares.iter().map(|share| lock(share)).collect::<Result<Vec<_>>>()?;
                shares.iter().try_for_each(fs::remove_dir_all).writing(dir)?;
            }
        }
        write_json(&work.join(SETTINGS), settings)
    }

    /// Makes `parts` the finished run. Each step can be repeated, and the manifest comes last.
    pub fn finish(&self, header: &Header, hands: u64, rows: u64, parts: &[Staged]) -> Result<()> {
        let (dir, work) = (self.0, self.work());
        let (gathered, replaced) = (work.join(HANDS), work.join("replaced"));
        for leftover in [&gathered, &replaced].into_iter().filter(|path| path.exists()) {
            fs::remove_dir_all(leftover).writing(dir)?;
        }
        fs::create_dir(&gathered).writing(dir)?;
        let mut listed = Vec::new();
        for (number, part) in parts.iter().enumerate() {
            let name = format!("part-{number:06}.parquet");
            let copy = |_| fs::copy(&part.path, gathered.join(&name)).map(drop);
            fs::hard_link(&part.path, gathered.join(&name)).or_else(copy).writing(dir)?;
            listed.push(ManifestPart {
                file: format!("{HANDS}/{name}"),
                crc32: format!("{:08x}", part.checksum),
            });
        }
        let Header { game, columns, weights, .. } = header.clone();
        let manifest = Manifest {
            format_version: FORMAT_VERSION,
            game,
            columns,
            weights,
            hands,
            rows,
            parts: listed,
        };
        write_json(&work.join(MANIFEST), &manifest)?;

        if self.has_manifest() {
            fs::remove_file(dir.join(MANIFEST)).writing(dir)?;
        }
        if dir.join(HANDS).exists() {
            fs::rename(dir.join(HANDS), &replaced).writing(dir)?;
        }
        fs::rename(&gathered, dir.join(HANDS)).writing(dir)?;
        fs::rename(work.join(MANIFEST), dir.join(MANIFEST)).writing(dir)?;
        // A network file system keeps the open lock files, and with them their folders.
        let removed = fs::remove_dir_all(&work);
        if work.join(SETTINGS).exists() { removed.writing(dir) } else { Ok(()) }
    }
}

/// The header and the parts of a finished run, each part checked against the manifest.
pub(crate) fn finished(dir: &Path) -> Result<(Header, Vec<PathBuf>)> {
    let (run, shown) = (RunDir(dir), dir.display());
    if !run.has_manifest() {
        return Err(match run.settings()? {
            Some(settings) if settings.shards > 1 => Error::Damaged(format!(
                "{shown} is an unfinished run; finish its shards, then run `make24 merge {shown}`"
            )),
            Some(_) => Error::Damaged(format!(
                "{shown} is an unfinished run; repeat its census command to finish it"
            )),
            None => Error::Refused(format!(
                "{shown} has no {MANIFEST}; name a run directory or a census file"
            )),
        });
    }
    let path = dir.join(MANIFEST);
    let Manifest { format_version, game, columns, weights, parts, .. } =
        parse_versioned(&fs::read(&path).reading(&path)?, &path)?;
    let fault = |path: &Path, what: &str| {
        Error::Damaged(format!("{} {what}; repeat the census with --force", path.display()))
    };
    let files: Vec<PathBuf> = parts.iter().map(|part| dir.join(&part.file)).collect();
    for (part, path) in parts.iter().zip(&files) {
        let file = File::open(path).map_err(|_| fault(path, "is missing"))?;
        if format!("{:08x}", checksum(file).reading(path)?) != part.crc32 {
            return Err(fault(path, "is damaged: it does not match its checksum"));
        }
    }
    let mut present = names_in(&dir.join(HANDS)).into_iter().map(|name| dir.join(HANDS).join(name));
    if let Some(stray) = present
        .find(|path| path.extension().is_some_and(|e| e == "parquet") && !files.contains(path))
    {
        return Err(Error::Damaged(format!(
            "{} is not part of this run, and other readers would add its rows; remove it",
            stray.display()
        )));
    }
    Ok((Header { format_version, game, columns, weights }, files))
}

pub(super) fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// Takes a share for this process. The system frees the lock however the process ends.
pub(super) fn lock(share: &Path) -> Result<File> {
    fs::create_dir_all(share).writing(share)?;
    let file = File::create(share.join(LOCK)).writing(share)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            refuse!("another process is working on {}; wait for it, or stop it", share.display())
        }
        Err(TryLockError::Error(error)) => Err(error).writing(share),
    }
}

/// `cards 8, not 7`, for each setting that a user chose differently.
fn differences(earlier: &Settings, now: &Settings) -> String {
    let flat = |settings: &Settings| {
        let mut map =
            serde_json::json!(settings.census.game).as_object().cloned().unwrap_or_default();
        map.insert("columns".into(), settings.census.columns.join(",").into());
        map.insert("shards".into(), settings.shards.into());
        map
    };
    let (earlier, now) = (flat(earlier), flat(now));
    let show = |value: Option<&serde_json::Value>| {
        value.map_or("unset".into(), |value| value.to_string().replace('"', ""))
    };
    let keys = earlier.keys().chain(now.keys().filter(|key| !earlier.contains_key(*key)));
    let changed = keys.filter(|key| earlier.get(*key) != now.get(*key));
    let lines: Vec<_> = changed
        .map(|key| format!("{key} {}, not {}", show(earlier.get(key)), show(now.get(key))))
        .collect();
    if lines.is_empty() { "from another version of make24".into() } else { lines.join("; ") }
}
