//! A census as a directory: checkpointed, resumable, and divisible into shards.

mod layout;
mod share;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use make24_census::{
    Census, Columns, Game, GameOptions, Progress, Resources, Source, Summary, ranges_text,
};
use make24_core::{Error, Result, Share, Watch, refuse};

pub(crate) use self::layout::finished;
use self::layout::{RunDir, Settings, Staged};
use self::share::{Saved, ShareDir};
use crate::atomic::Context;
use crate::header::{FORMAT_VERSION, Header};
use crate::read::Stored;

const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(500);

/// A finished census.
pub struct Outcome {
    /// Its game.
    pub game: Game,
    /// Its columns.
    pub columns: Columns,
    /// Its totals.
    pub summary: Summary,
}

fn settings_of(census: &Census, shards: u32) -> Result<Settings> {
    let by_join = shards > 1 && census.shards_divide_join()?;
    let hands_per_part = census.hands_per_part(if by_join { 1 } else { shards });
    Ok(Settings {
        format_version: FORMAT_VERSION,
        census: Header::of(census),
        shards,
        by_join,
        hands_per_part,
    })
}

struct Run<'a> {
    census: &'a Census,
    dir: RunDir<'a>,
    settings: Settings,
    progress: &'a dyn Progress,
}

/// Writes a census, or with `shard` one share of it, going on from whatever was saved before.
/// A shard returns `None`: [`merge`] finishes the run.
pub fn write_run(
    census: &Census,
    path: &Path,
    shard: Option<Share>,
    force: bool,
    progress: &dyn Progress,
) -> Result<Option<Summary>> {
    let share = shard.unwrap_or(Share::WHOLE);
    let run =
        Run { census, dir: RunDir(path), settings: settings_of(census, share.count)?, progress };
    if shard.is_some()
        && !force
        && finished(path).is_ok_and(|(header, _)| header == run.settings.census)
    {
        progress.note(&format!("{} is already merged", path.display()));
        return Ok(None);
    }
    run.dir.begin(&run.settings, force)?;
    let own = ShareDir::open(run.dir.share(share.index), &run.settings)?;
    census.resources.install(|| {
        if run.settings.by_join {
            let source = run.joined(&own, share)?;
            return source
                .join
                .iter()
                .try_for_each(|(_, totals)| own.save_join(totals))
                .map(|()| None);
        }
        let (staged, summary) =
            run.complete_parts(&own, share, || run.joined(&own, Share::WHOLE))?;
        if shard.is_some() { Ok(None) } else { run.finish(staged, summary).map(Some) }
    })
}

/// Starts a run directory, or checks that the one there has the same settings.
pub fn begin_run(census: &Census, path: &Path, shards: u32, force: bool) -> Result<()> {
    RunDir(path).begin(&settings_of(census, shards)?, force)
}

/// Checks that every shard of a run is whole, and puts them together.
pub fn merge(path: &Path, resources: Resources, progress: &dyn Progress) -> Result<Outcome> {
    let dir = RunDir(path);
    let Some(settings) = dir.settings()? else {
        fs::read_dir(path).reading(path)?;
        if !dir.has_manifest() {
            refuse!(
                "{} holds no shards; write them with `make24 census --shard I/N --out {0}`",
                path.display()
            );
        }
        let stored = Stored::open(path, &GameOptions::default())?;
        let summary = stored.summary(&resources.cancel, |_| ())?;
        return Ok(Outcome { game: stored.game, columns: stored.columns, summary });
    };
    let (game, columns) = settings.census.resolve()?;
    let census = &Census::plan(game.clone(), columns, resources)?;
    if settings != settings_of(census, settings.shards)? {
        refuse!(
            "the shards in {} come from another version of make24; merge them with that version",
            path.display()
        );
    }
    let run = Run { census, dir, settings, progress };
    let own = ShareDir::open(run.dir.share("merge"), &run.settings)?;
    let summary = census.resources.install(|| {
        let (staged, summary) = if run.settings.by_join {
            run.complete_parts(&own, Share::WHOLE, || run.summed_joins())?
        } else {
            (run.gathered_parts()?, None)
        };
        run.finish(staged, summary)
    })?;
    Ok(Outcome { game, columns, summary })
}

impl<'a> Run<'a> {
    fn part_numbers(&self, share: Share) -> impl Iterator<Item = u64> + use<> {
        (0..self.census.hand_count().div_ceil(self.settings.hands_per_part))
            .filter(move |&number| share.owns(number))
    }

    fn redo(&self, path: &Path) -> Result<()> {
        self.progress.note(&format!("{} is damaged, so its work is done again", path.display()));
        fs::remove_file(path).writing(path)
    }

    /// The tables, with one share of the join done.
    fn joined(&self, own: &ShareDir, share: Share) -> Result<Source<'a>> {
        let mut source = Source::new(self.census, self.progress)?;
        let Some((_, totals)) = &mut source.join else { return Ok(source) };
        match own.load_join(totals)? {
            Saved::Sound(()) => self.progress.note("resuming from the join's last checkpoint"),
            Saved::Damaged(path) => self.redo(&path)?,
            Saved::Absent => {}
        }
        let watch = Watch {
            checkpoint: &|totals| own.save_join(totals),
            interval: CHECKPOINT_INTERVAL,
            ..Watch::NONE
        };
        source.run_join(share, watch, self.progress)?;
        // A join that was too quick for any checkpoint is quicker to repeat than to save.
        if own.has_join() && !self.settings.by_join {
            source.join.iter().try_for_each(|(_, totals)| own.save_join(totals))?;
        }
        Ok(source)
    }

    /// Writes the parts of a share that are not there yet. The summary comes with them only if it
    /// covers them all.
    fn complete_parts(
        &self,
        own: &ShareDir,
        share: Share,
        source: impl FnOnce() -> Result<Source<'a>>,
    ) -> Result<(BTreeMap<u64, Staged>, Option<Summary>)> {
        let mut staged = BTreeMap::new();
        for (number, part) in own.parts()? {
            match part {
                Saved::Sound(part) => _ = staged.insert(number, part),
                Saved::Damaged(path) => self.redo(&path)?,
                Saved::Absent => {}
            }
        }
        let (kept, missing): (Vec<u64>, Vec<u64>) =
            self.part_numbers(share).partition(|number| staged.contains_key(number));
        if !kept.is_empty() {
            self.progress.note(&format!(
                "resuming with {} of {} parts written",
                kept.len(),
                kept.len() + missing.len()
            ));
        }
        if missing.is_empty() {
            return Ok((staged, None));
        }
        let source = (self.census, &source()?);
        let summary = own.write_parts(
            source,
            &missing,
            self.settings.hands_per_part,
            &mut staged,
            self.progress,
        )?;
        Ok((staged, kept.is_empty().then_some(summary)))
    }

    /// Takes each shard's work, which `take` finds whole or not, and names the shards that are not.
    fn each_shard(
        &self,
        mut take: impl FnMut(&ShareDir, Share) -> Result<Saved<()>>,
    ) -> Result<()> {
        let (count, mut missing) = (self.settings.shards, Vec::new());
        for index in 0..count {
            match take(
                &ShareDir::open(self.dir.share(index), &self.settings)?,
                Share { index, count },
            )? {
                Saved::Sound(()) => {}
                Saved::Absent => missing.push(index.into()),
                Saved::Damaged(path) => {
                    return Err(Error::Damaged(format!(
                        "{} is damaged; run --shard {index}/{count} again, then merge",
                        path.display()
                    )));
                }
            }
        }
        let Some(first) = missing.first() else { return Ok(()) };
        let listed = if missing.len() > 16 {
            ranges_text(&missing)
        } else {
            format!("{missing:?}").replace(['[', ']'], "")
        };
        Err(Error::Damaged(format!(
            "of the {count} shards of {}, these are missing or unfinished: {listed}; run each, as with --shard {first}/{count}, then merge",
            self.dir.0.display()
        )))
    }

    fn summed_joins(&self) -> Result<Source<'a>> {
        let mut source = Source::new(self.census, self.progress)?;
        let (join, totals) = source.join.as_mut().expect("these shards divide a join");
        self.each_shard(|shard, _| match shard.load_join(totals)? {
            Saved::Sound(()) if !join.is_finished(totals) => Ok(Saved::Absent),
            state => Ok(state),
        })?;
        Ok(source)
    }

    fn gathered_parts(&self) -> Result<BTreeMap<u64, Staged>> {
        let mut staged = BTreeMap::new();
        self.each_shard(|shard, share| {
            let mut parts = shard.parts()?;
            for number in self.part_numbers(share) {
                match parts.remove(&number).unwrap_or(Saved::Absent) {
                    Saved::Sound(part) => _ = staged.insert(number, part),
                    Saved::Damaged(path) => return Ok(Saved::Damaged(path)),
                    Saved::Absent => return Ok(Saved::Absent),
                }
            }
            Ok(Saved::Sound(()))
        })?;
        Ok(staged)
    }

    fn finish(&self, staged: BTreeMap<u64, Staged>, summary: Option<Summary>) -> Result<Summary> {
        let (census, parts) = (self.census, Vec::from_iter(staged.into_values()));
        let read_back = || {
            let files = parts.iter().map(|part| part.path.clone()).collect();
            Stored { game: census.game.clone(), columns: census.columns, files }
                .summary(&census.resources.cancel, |_| ())
        };
        let summary = summary.map_or_else(read_back, Ok)?;
        if summary.hands() != census.hand_count() {
            let path = self.dir.0.display();
            return Err(Error::Damaged(format!(
                "the parts in {path} are not this census's; remove its folder `unfinished` and start again"
            )));
        }
        self.dir.finish(&self.settings.census, summary.hands(), summary.rows(), &parts)?;
        Ok(summary)
    }
}
