//! Puts the shards of a run together.

use std::fs;
use std::path::Path;

use make24_census::{
    Columns, Destination, Game, Method, Progress, Request, Resources, Summary, ranges_text,
};
use make24_core::Share;
use make24_tables::Context;

use super::layout::RunDir;
use super::layout::Saved;
use super::settings::RunSettings;
use super::share::{Agreed, ShareDir, Work};
use super::{Run, manifest};
use crate::format::header::Header;
use crate::{Damage, Refusal, Result, Stored};

/// More missing shards than this are given as ranges.
const NAMED_SHARDS: usize = 16;

pub struct Merged {
    pub game: Game,
    pub columns: Columns,
    pub summary: Summary,
}

/// Checks that every shard of a run is whole and its own, and puts them together.
pub fn merge(path: &Path, resources: &Resources, progress: &dyn Progress) -> Result<Merged> {
    let dir = RunDir(path);
    let Some(settings) = RunSettings::read(dir)? else {
        fs::read_dir(path).reading(path)?;
        if !dir.manifest().exists() {
            return Err(Refusal::NoShards(path.display().to_string()).into());
        }
        let stored = manifest::finished(path)?;
        let summary = stored.summary(resources, 0, progress, &mut |_| ())?;
        return Ok(Merged { game: stored.game, columns: stored.columns, summary });
    };
    let (game, columns) = settings.census.resolve()?;
    let agreed = Agreed::new(settings, &game, columns);
    let own = ShareDir::open(dir.share("merge"), &agreed)?;
    own.lock.note_if_unsupported(progress);
    manifest::check_replaceable(dir)?;
    let mut shards = examine_shards(dir, &agreed, resources)?;
    let plan = || Run::for_settings(path, agreed.settings.clone(), None, resources.clone());
    for (index, work) in (0..).zip(&mut shards).filter(|(_, work)| !work.unusable.is_empty()) {
        *work = plan()?.redo_shard(index, progress)?;
    }

    let summary = if agreed.settings.by_join {
        plan()?.add_joins(&own, &shards, progress)?
    } else {
        // The rows are all there, so no plan is needed, nor the memory of one.
        let mut parts: Vec<_> = shards.into_iter().flat_map(|work| work.parts).collect();
        parts.sort_by_key(|&(number, _)| number);
        parts.dedup_by_key(|&mut (number, _)| number);
        let parts: Vec<_> = parts.into_iter().map(|(_, part)| part).collect();
        let files: Vec<_> = parts.iter().map(|part| part.path.clone()).collect();
        let mut summary = Stored::of_parts(game.clone(), columns, files).summary(
            resources,
            0,
            progress,
            &mut |_| (),
        )?;
        manifest::finish(dir, &agreed.settings.census, &mut summary, &parts)?;
        summary
    };
    Ok(Merged { game, columns, summary })
}

/// The work of each shard. It is all done, but for what an earlier release saved in vain.
fn examine_shards(dir: RunDir<'_>, agreed: &Agreed, resources: &Resources) -> Result<Vec<Work>> {
    let count = agreed.settings.shards;
    let (mut shards, mut missing) = (Vec::new(), Vec::new());
    for index in 0..count {
        resources.cancel.check()?;
        let work = ShareDir::open(dir.share(index), agreed)?.work()?;
        work.refuse_strangers()?;
        if let Some((path, _)) =
            work.unusable.iter().find(|(_, saved)| matches!(saved, Saved::Damaged))
        {
            return Err(Damage::DamagedShard { path: path.clone(), index, count }.into());
        }
        if work.unusable.is_empty() && !agreed.is_done(&work, Share { index, count })? {
            missing.push(i64::from(index));
        }
        shards.push(work);
    }
    let Some(&first) = missing.first() else { return Ok(shards) };
    let listed = if missing.len() > NAMED_SHARDS {
        ranges_text(&missing)
    } else {
        missing.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")
    };
    Err(Damage::MissingShards { path: dir.0.into(), count, listed, first }.into())
}

impl<'p> Run<'p> {
    /// Plans the census that `settings` describe.
    pub(super) fn for_settings(
        path: &'p Path,
        settings: RunSettings,
        method: Option<Method>,
        resources: Resources,
    ) -> Result<Self> {
        let (game, columns) = settings.census.resolve()?;
        if Header::of(&game, columns) != settings.census {
            return Err(Refusal::OtherWeights(path.into()).into());
        }
        let request = Request { game, columns, method, destination: Destination::Run };
        Self::with_settings(request, resources, path, settings)
    }

    /// Adds up the shards' totals, writes the rows, and finishes the run.
    fn add_joins(
        &self,
        own: &ShareDir<'_>,
        shards: &[Work],
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let mut written = own.work()?;
        written.discard_unusable(progress)?;
        let (parts, summary) =
            self.complete_parts_with(own, written.parts, Share::WHOLE, progress, |source| {
                let (_, totals) = source.join().expect("these shards divide a join");
                shards.iter().try_for_each(|work| {
                    self.census.resources.cancel.check()?;
                    let saved = work.join.as_ref().expect("each shard has been done");
                    assert!(saved.add_to(totals)?, "the shards of one run join the same things");
                    Ok(())
                })
            })?;
        self.finish(parts, summary, progress)
    }

    /// Does again the work of one shard that cannot be used, and returns all its work.
    fn redo_shard(&self, index: u32, progress: &dyn Progress) -> Result<Work> {
        let own = ShareDir::open(self.dir.share(index), &self.agreed)?;
        let mut work = own.work()?;
        work.discard_unusable(progress)?;
        let share = Share { index, count: self.agreed.settings.shards };
        self.write_share(&own, work, share, progress)?;
        own.work()
    }
}
