//! The saved work of one share: the state of its join, and its finished parts.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;
use std::path::PathBuf;

use make24_census::{Census, Progress, Rows, Source, Summary};
use make24_core::{Result, Totals};

use super::layout::{Settings, Staged, lock, names_in};
use crate::arrays::batch;
use crate::atomic::{Context, PENDING, Pending, checksum};
use crate::parquet_file::Encoder;

/// The state of a saved file.
pub(super) enum Saved<T> {
    Absent,
    Damaged(PathBuf),
    Sound(T),
}

pub(super) struct ShareDir {
    dir: PathBuf,
    /// Opens the saved join, so that one from another run or share cannot pass for it.
    stamp: [u8; 4],
    _lock: File,
}

impl ShareDir {
    /// Locks the share, and clears away what an earlier process left half-written.
    pub fn open(dir: PathBuf, settings: &Settings) -> Result<Self> {
        let lock = lock(&dir)?;
        for name in names_in(&dir).iter().filter(|name| name.starts_with(PENDING)) {
            fs::remove_file(dir.join(name)).writing(&dir)?;
        }
        let identity =
            serde_json::json!([settings, dir.file_name().map(|name| name.to_string_lossy())]);
        Ok(Self {
            stamp: crc32fast::hash(identity.to_string().as_bytes()).to_le_bytes(),
            dir,
            _lock: lock,
        })
    }

    fn join_path(&self) -> PathBuf {
        self.dir.join("join.totals")
    }

    pub fn has_join(&self) -> bool {
        self.join_path().exists()
    }

    pub fn save_join(&self, totals: &Totals) -> Result<()> {
        let path = self.join_path();
        let mut out = BufWriter::new(Pending::create(&path, true)?);
        out.write_all(&self.stamp).and_then(|()| totals.save(&mut out)).writing(&path)?;
        let mut file = out.into_inner().map_err(|failed| failed.into_error()).writing(&path)?;
        file.write_all(&file.checksum().to_le_bytes()).writing(&path)?;
        file.commit()
    }

    /// Adds the saved join to `totals`, if it is sound.
    pub fn load_join(&self, totals: &mut Totals) -> Result<Saved<()>> {
        let path = self.join_path();
        if !path.exists() {
            return Ok(Saved::Absent);
        }
        let mut load = || {
            let mut file = BufReader::new(File::open(&path)?);
            let Some(length) = file.get_ref().metadata()?.len().checked_sub(8) else {
                return Ok(false);
            };
            let (computed, mut stated, mut stamp) =
                (checksum(file.by_ref().take(length + 4))?, [0; 4], [0; 4]);
            file.read_exact(&mut stated)?;
            file.rewind()?;
            file.read_exact(&mut stamp)?;
            let sound = computed.to_le_bytes() == stated && stamp == self.stamp;
            if sound { totals.add_saved(&mut file).map(|()| true) } else { Ok(false) }
        };
        Ok(if load().reading(&path)? { Saved::Sound(()) } else { Saved::Damaged(path) })
    }

    /// The parts that have been written, by number.
    pub fn parts(&self) -> Result<BTreeMap<u64, Saved<Staged>>> {
        let mut parts = BTreeMap::new();
        for name in names_in(&self.dir) {
            let Some((number, stated)) = name.split_once('.') else { continue };
            if let (Ok(number), Ok(stated)) = (number.parse(), u32::from_str_radix(stated, 16)) {
                let path = self.dir.join(&name);
                let sound = File::open(&path).and_then(checksum).reading(&path)? == stated;
                parts.insert(
                    number,
                    if sound {
                        Saved::Sound(Staged { path, checksum: stated })
                    } else {
                        Saved::Damaged(path)
                    },
                );
            }
        }
        Ok(parts)
    }

    /// Writes these parts, each safe as soon as it is whole, and adds them to `staged`.
    pub fn write_parts(
        &self,
        (census, source): (&Census, &Source<'_>),
        numbers: &[u64],
        hands_per_part: u64,
        staged: &mut BTreeMap<u64, Staged>,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let hands_of = |number: u64| {
            number * hands_per_part..census.hand_count().min((number + 1) * hands_per_part)
        };
        let ranges: Vec<_> = numbers.iter().copied().map(hands_of).collect();
        let encoder = Encoder::new(census)?;
        let encode = |rows: &[Rows]| {
            encoder.encode(&batch(&census.game, census.columns, &encoder.schema, rows))
        };
        let mut open = None;
        let write = |hands: Range<u64>, group| {
            let number = hands.start / hands_per_part;
            let start =
                || encoder.start(Pending::create(&self.dir.join(format!("{number:06}")), true)?);
            let mut part = open.take().map_or_else(start, Ok)?;
            part.append(group)?;
            if hands.end < hands_of(number).end {
                open = Some(part);
                return Ok(());
            }
            let file = part.finish()?;
            let checksum = file.checksum();
            let path = self.dir.join(format!("{number:06}.{checksum:08x}"));
            file.commit_as(&path)?;
            staged.insert(number, Staged { path, checksum });
            Ok(())
        };
        source.stream(&ranges, progress, encode, write)
    }
}
