//! A finished run: its manifest, checking it, and putting it in place of another.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use make24_census::{By, Columns, Game, RowTargets, Rows, Spelling, Summary};
use make24_tables::{Context, Pending, rename, sync_directory};
use serde::{Deserialize, Serialize};

use super::layout::{
    HANDS, LOCK, MANIFEST, REPLACED_MANIFEST, RunDir, SETTINGS, checksum, finished_part_name,
    is_finished_part_name, names_in, remove_own, remove_share, write_json,
};
use super::settings::RunSettings;
use super::share::Part;
use crate::Stored;
use crate::format::header::{Header, Stamp, parse_versioned};
use crate::write::batcher::Batcher;
use crate::write::parquet_file::Encoder;
use crate::{Damage, Error, FORMAT_VERSION, Refusal, Result};

#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u32,
    game: Spelling,
    columns: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weights: Option<String>,
    // These two are its `Stamp`.
    #[serde(default)]
    version: Option<String>,
    #[serde(default)]
    digest: Option<String>,
    hands: u64,
    rows: u64,
    parts: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    file: String,
    crc32: String,
}

impl Manifest {
    fn read(path: &Path) -> Result<Self> {
        parse_versioned(&fs::read(path).reading(path)?, path)
    }
}

/// A finished run, each part checked against the manifest.
pub(crate) fn finished(path: &Path) -> Result<Stored> {
    let dir = RunDir(path);
    if !dir.manifest().exists() {
        return Err(match RunSettings::read(dir)? {
            Some(settings) if settings.shards > 1 => {
                Damage::UnmergedShards(path.display().to_string()).into()
            }
            Some(_) => Damage::UnfinishedRun(path.into()).into(),
            None => Refusal::NoManifest(path.into()).into(),
        });
    }
    let Manifest { game, columns, weights, digest, parts, .. } = Manifest::read(&dir.manifest())?;
    let files: Vec<PathBuf> = parts.iter().map(|part| path.join(&part.file)).collect();
    if files.is_empty() {
        return Err(Damage::MissingPart(path.join(HANDS).join(finished_part_name(0))).into());
    }
    for (part, path) in parts.iter().zip(&files) {
        let file = File::open(path).map_err(|_| Damage::MissingPart(path.clone()))?;
        if format!("{:08x}", checksum(file).reading(path)?) != part.crc32 {
            return Err(Damage::AlteredPart(path.clone()).into());
        }
    }
    let listed = BTreeSet::from_iter(&files);
    let present = names_in(&path.join(HANDS)).into_iter().filter(|name| name.ends_with(".parquet"));
    if let Some(stray) =
        present.map(|name| path.join(HANDS).join(name)).find(|path| !listed.contains(path))
    {
        return Err(Damage::StrayPart(stray).into());
    }
    Stored::of_header(
        Header { format_version: FORMAT_VERSION, game, columns, weights },
        digest,
        files,
    )
}

/// Refuses unless whatever `manifest.json` and `hands` hold is make24's own, and so may go.
pub(super) fn check_replaceable(dir: RunDir<'_>) -> Result<()> {
    let mut listed = BTreeSet::new();
    // A process that was killed while it put a run in place left its manifests in `unfinished`.
    for path in [dir.manifest(), dir.work().join(MANIFEST), dir.work().join(REPLACED_MANIFEST)] {
        match Manifest::read(&path) {
            Ok(manifest) => listed.extend(manifest.parts.into_iter().map(|part| part.file)),
            Err(_) if path.symlink_metadata().is_err() => {}
            Err(newer @ Error::Refusal(_)) => return Err(newer),
            Err(_) => return Err(Refusal::NotOurs(path).into()),
        }
    }
    let hands = dir.0.join(HANDS);
    if hands.symlink_metadata().is_ok_and(|entry| !entry.is_dir()) {
        return Err(Refusal::NotOurs(hands).into());
    }
    match names_in(&hands).into_iter().find(|name| !listed.contains(&format!("{HANDS}/{name}"))) {
        Some(name) => Err(Refusal::NotOurs(hands.join(name)).into()),
        None => Ok(()),
    }
}

/// The one part of a finished census by target. Gives `summary` its digest, and returns its checksum.
fn write_sums(path: &Path, game: &Game, columns: Columns, summary: &mut Summary) -> Result<u32> {
    let (encoder, batcher) = (Encoder::new(game, columns)?, Batcher::new(game, columns));
    let rows = Rows::new(game, RowTargets::SummedByTarget(&game.targets, summary));
    let mut part = encoder.start(Pending::create(path, true)?)?;
    part.append(encoder.encode(&[batcher.batch(&rows)])?)?;
    summary.digest = batcher.digest();
    let file = encoder.finish(part, Some(&summary.digest))?;
    let checksum = file.checksum();
    file.commit()?;
    Ok(checksum)
}

/// Makes `parts` the finished run. Each step can be repeated, and the manifest comes last.
pub(super) fn finish(
    dir: RunDir<'_>,
    header: &Header,
    summary: &mut Summary,
    parts: &[Part],
) -> Result<()> {
    let (work, hands) = (dir.work(), dir.0.join(HANDS));
    // Files may have been put there while the census ran.
    check_replaceable(dir)?;

    let gathered = work.join(HANDS);
    remove_own(&gathered, is_finished_part_name).writing(dir.0)?;
    fs::create_dir(&gathered).writing(dir.0)?;
    let listing = |number: usize, checksum: u32| Listed {
        file: format!("{HANDS}/{}", finished_part_name(number)),
        crc32: format!("{checksum:08x}"),
    };
    let (game, columns) = header.resolve()?;
    let (by, mut listed) = (By::of(columns), Vec::new());
    if by == By::Target {
        // The parts have the sums of their own hands.
        let path = work.join(finished_part_name(0));
        listed.push(listing(0, write_sums(&path, &game, columns, summary)?));
        rename(&path, &gathered.join(finished_part_name(0))).writing(dir.0)?;
    }
    for (number, part) in parts.iter().enumerate().filter(|_| by != By::Target) {
        let linked = gathered.join(finished_part_name(number));
        let copy = |_| {
            fs::copy(&part.path, &linked)?;
            // Windows syncs only a file that is open for writing.
            File::options().write(true).open(&linked)?.sync_all()
        };
        fs::hard_link(&part.path, &linked).or_else(copy).writing(dir.0)?;
        listed.push(listing(number, part.checksum));
    }
    sync_directory(&gathered);
    let rows = by.rows(summary.hands(), game.targets.len());
    let Header { format_version, game, columns, weights } = header.clone();
    let Stamp { version, digest, .. } = Stamp::new(Some(&summary.digest));
    let manifest = Manifest {
        format_version,
        game,
        columns,
        weights,
        version,
        digest,
        hands: summary.hands(),
        rows,
        parts: listed,
    };
    write_json(&work.join(MANIFEST), &manifest)?;

    if dir.manifest().exists() {
        rename(&dir.manifest(), &work.join(REPLACED_MANIFEST)).writing(dir.0)?;
    }
    check_replaceable(dir)?;
    remove_own(&hands, is_finished_part_name).writing(dir.0)?;
    rename(&gathered, &hands).writing(dir.0)?;
    rename(&work.join(MANIFEST), &dir.manifest()).writing(dir.0)?;

    // Without its settings the work is no longer a run, so they go first.
    fs::remove_file(dir.settings()).writing(dir.0)?;
    dir.shares().iter().try_for_each(|share| remove_share(share)).writing(dir.0)?;
    Ok(remove_own(&work, |name| [SETTINGS, LOCK, REPLACED_MANIFEST].contains(&name))
        .writing(dir.0)?)
}
