//! The saved work of one share: the state of its join, and its finished parts. Each of those files
//! says which run it belongs to, since people copy shares from machine to machine.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use make24_census::{By, Column, Columns, Game, Progress};
use make24_core::{Dealer, JoinState, Share};
use make24_tables::{Context, Pending};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::statistics::Statistics;

use super::layout::Saved;
use super::layout::{JOIN, checksum, names_in, parse_saved_part_name, saved_part_name};
use super::lock::Lock;
use super::saved_join::{Owner, SavedJoin};
use super::settings::RunSettings;
use crate::format::header::{Header, KEY, Stamp, earliest_revision};
use crate::{Refusal, Result};

/// A part that has been written and checked.
pub(super) struct Part {
    pub path: PathBuf,
    pub checksum: u32,
}

/// What a share holds.
#[derive(Default)]
pub(super) struct Work {
    pub join: Option<SavedJoin>,
    /// The parts, by number.
    pub parts: BTreeMap<u64, Part>,
    /// The files that cannot be used, each with its state.
    pub unusable: Vec<(PathBuf, Saved<()>)>,
}

impl Work {
    fn sort<T>(&mut self, path: &Path, saved: Saved<T>) -> Option<T> {
        let unusable = match saved {
            Saved::Sound(sound) => return Some(sound),
            Saved::Damaged => Saved::Damaged,
            Saved::OtherLayout => Saved::OtherLayout,
            Saved::Outdated => Saved::Outdated,
            Saved::Stranger(differences) => Saved::Stranger(differences),
        };
        self.unusable.push((path.into(), unusable));
        None
    }

    pub fn refuse_strangers(&self) -> Result<()> {
        self.unusable.iter().try_for_each(|(path, saved)| match saved {
            Saved::Stranger(differences) => {
                Err(Refusal::Stranger { path: path.clone(), differences: differences.clone() }
                    .into())
            }
            Saved::Sound(()) | Saved::Damaged | Saved::OtherLayout | Saved::Outdated => Ok(()),
        })
    }

    /// Removes what cannot be used, so that its work is done again.
    pub fn discard_unusable(&mut self, progress: &dyn Progress) -> Result<()> {
        for (path, saved) in self.unusable.drain(..) {
            let why = match saved {
                Saved::Sound(()) | Saved::Damaged => "is damaged",
                Saved::OtherLayout => "was saved by another version of the join",
                Saved::Outdated => "has columns that this release computes otherwise",
                Saved::Stranger(_) => "belongs to another run",
            };
            progress.note(&format!("{} {why}, so its work is done again", path.display()));
            fs::remove_file(&path).writing(&path)?;
        }
        Ok(())
    }
}

/// A run's settings, with what follows from them.
pub(super) struct Agreed {
    pub settings: RunSettings,
    targets: usize,
    pub hands: u64,
    columns: Columns,
    dealer: Dealer,
    earliest_revision: u32,
}

impl Agreed {
    pub fn new(settings: RunSettings, game: &Game, columns: Columns) -> Self {
        let (dealer, targets) = (game.dealer(), game.targets.len());
        let (hands, earliest_revision) = (dealer.count(), earliest_revision(game, columns));
        Self { settings, targets, hands, columns, dealer, earliest_revision }
    }

    /// Whether `work` is all that `share` has to do.
    pub fn is_done(&self, work: &Work, share: Share) -> Result<bool> {
        if !self.settings.by_join {
            return Ok(self
                .settings
                .parts_of(share, self.hands)
                .all(|number| work.parts.contains_key(&number)));
        }
        work.join.as_ref().map_or(Ok(false), SavedJoin::is_finished)
    }

    /// A part's footer has its census, how many rows it has, and the id of its first hand. By
    /// target it has no ids, and says how many hands it sums.
    fn examine_part(&self, path: &Path, number: u64, stated: u32) -> std::io::Result<Saved<Part>> {
        let file = File::open(path)?;
        let is_whole = checksum(&file)? == stated;
        let Some(footer) =
            ParquetMetaDataReader::new().parse_and_finish(&file).ok().filter(|_| is_whole)
        else {
            return Ok(Saved::Damaged);
        };
        let mut pairs = footer.file_metadata().key_value_metadata().into_iter().flatten();
        let json = pairs.find(|pair| pair.key == KEY).and_then(|pair| pair.value.as_deref());
        let Some(header) = json.and_then(|json| serde_json::from_str::<Header>(json).ok()) else {
            return Ok(Saved::Stranger("it names no game that this make24 knows".into()));
        };
        if !header.is_of_same_rows(&self.settings.census) {
            return Ok(Saved::Stranger(header.differences(&self.settings.census).join("; ")));
        }
        let (hands, by) = (self.settings.hands_of(number, self.hands), By::of(self.columns));
        let (column, expected) = match by {
            By::Target => (Column::AllHands, Some(hands.end - hands.start)),
            By::Puzzle | By::Hand => {
                (Column::HandId, self.dealer.deal(hands.clone()).next().map(|(id, _)| id))
            }
        };
        let at = self.columns.iter().take_while(|&other| other != column).count();
        let least =
            match footer.row_groups().first().and_then(|group| group.column(at).statistics()) {
                Some(Statistics::Int64(cells)) => cells.min_opt().map(|cell| cell.unsigned_abs()),
                _ => None,
            };
        let rows = by.rows(hands.end - hands.start, self.targets);
        if least != expected || footer.file_metadata().num_rows().unsigned_abs() != rows {
            return Ok(Saved::Stranger(
                "it has other hands, as with another number of shards".into(),
            ));
        }
        let stamp = json.and_then(|json| serde_json::from_str::<Stamp>(json).ok());
        if stamp.map_or(0, |stamp| stamp.revision) < self.earliest_revision
            || header.weights != self.settings.census.weights
        {
            return Ok(Saved::Outdated);
        }
        Ok(Saved::Sound(Part { path: path.into(), checksum: stated }))
    }
}

/// The folder of a share, locked.
pub(super) struct ShareDir<'r> {
    pub path: PathBuf,
    pub lock: Lock,
    run: &'r Agreed,
    owner: Owner,
}

impl<'r> ShareDir<'r> {
    /// Locks the share, and clears away what an earlier process left half-written.
    pub fn open(path: PathBuf, run: &'r Agreed) -> Result<Self> {
        let lock = Lock::take(&path)?;
        for name in names_in(&path).iter().filter(|name| name.starts_with(Pending::PREFIX)) {
            fs::remove_file(path.join(name)).writing(&path)?;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { owner: Owner::new(&run.settings, name), path, lock, run })
    }

    /// Reads and checks every saved file.
    pub fn work(&self) -> Result<Work> {
        let mut work = Work::default();
        for name in names_in(&self.path) {
            let path = self.path.join(&name);
            if name == JOIN {
                work.join = work.sort(&path, self.owner.examine(&path).reading(&path)?);
            } else if let Some((number, stated)) = parse_saved_part_name(&name) {
                let part =
                    work.sort(&path, self.run.examine_part(&path, number, stated).reading(&path)?);
                work.parts.extend(part.map(|part| (number, part)));
            }
        }
        Ok(work)
    }

    pub fn has_join(&self) -> bool {
        self.path.join(JOIN).exists()
    }

    pub fn save_join(&self, state: &JoinState) -> Result<()> {
        self.owner.save(&self.path.join(JOIN), state)
    }

    pub fn start_part(&self, number: u64) -> Result<Pending> {
        Ok(Pending::create(&self.path.join(format!("{number:06}")), true)?)
    }

    pub fn commit_part(&self, number: u64, file: Pending) -> Result<Part> {
        let checksum = file.checksum();
        let path = self.path.join(saved_part_name(number, checksum));
        file.commit_as(&path)?;
        Ok(Part { path, checksum })
    }
}
