//! A census as a directory: checkpointed, resumable, and divisible into shards.

mod layout;
mod lock;
mod manifest;
mod merge;
mod saved_join;
mod settings;
mod share;
mod start;
mod transfer;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use make24_census::{
    Census, Destination, Method, Progress, Request, Resources, Sharding, Source, Summary,
};
use make24_core::{Join, JoinState, Share, Watch};

use self::layout::RunDir;
pub use self::layout::is_run;
pub(crate) use self::manifest::finished;
pub use self::merge::{Merged, merge};
use self::settings::RunSettings;
pub use self::settings::saved_shard_count;
use self::share::{Agreed, Part, ShareDir, Work};
pub use self::transfer::{ShardFile, receive_shard};
use crate::error::compute;
use crate::format::header::Header;
use crate::write::batcher::Batcher;
use crate::write::parquet_file::Encoder;
use crate::{Result, Stored};

const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(500);
const USELESS_JOIN: &str = "the saved join is of no use to this method, so its work is done again";

/// A census that has been planned for a run directory.
pub struct Run<'p> {
    pub census: Census,
    dir: RunDir<'p>,
    agreed: Agreed,
}

impl<'p> Run<'p> {
    /// Plans a run of this many shards. An unfinished one at `path` keeps the division that it was
    /// begun with, whichever version of make24 chose it.
    pub fn plan(
        request: Request,
        resources: Resources,
        path: &'p Path,
        shards: u32,
    ) -> Result<Self> {
        let header = Header::of(&request.game, request.columns);
        let saved = RunSettings::read(RunDir(path)).ok().flatten();
        if let Some(saved) = saved.filter(|saved| saved.census == header && saved.shards == shards)
        {
            return Self::with_settings(request, resources, path, saved);
        }
        let destination = if shards > 1 { Destination::Shards } else { Destination::Run };
        let census = Census::plan(Request { destination, ..request }, resources)?;
        let Sharding { by_join, hands_per_part } = census.sharding(shards);
        let settings = RunSettings {
            format_version: header.format_version,
            census: header,
            shards,
            by_join,
            hands_per_part,
        };
        Ok(Self {
            agreed: Agreed::new(settings, &census.game, census.columns),
            census,
            dir: RunDir(path),
        })
    }

    fn with_settings(
        request: Request,
        resources: Resources,
        path: &'p Path,
        settings: RunSettings,
    ) -> Result<Self> {
        let method = if settings.by_join { Some(Method::Join) } else { request.method };
        let census =
            Census::plan(Request { method, destination: Destination::Run, ..request }, resources)?;
        Ok(Self {
            agreed: Agreed::new(settings, &census.game, census.columns),
            census,
            dir: RunDir(path),
        })
    }

    /// How long the whole run should take, or one of its shards.
    pub fn seconds(&self) -> f64 {
        let (times, shards) = (self.census.times, f64::from(self.agreed.settings.shards));
        match self.agreed.settings.by_join {
            true => times.tables + times.join / shards,
            false => times.tables + times.join + times.rows / shards,
        }
    }

    /// Writes the whole census, going on from whatever was saved before.
    /// If it fails, all that was saved until then stays.
    pub fn write(&self, force: bool, progress: &dyn Progress) -> Result<Summary> {
        let (own, work) = self.open_share(Share::WHOLE, force, progress)?;
        let (parts, summary) = self.complete_parts(&own, work, Share::WHOLE, progress)?;
        self.finish(parts, summary, progress)
    }

    /// Writes one shard, going on from whatever was saved before. [`merge()`] then finishes the run.
    pub fn write_shard(&self, index: u32, force: bool, progress: &dyn Progress) -> Result<()> {
        let (path, settings) = (self.dir.0, &self.agreed.settings);
        if !force && finished(path).is_ok_and(|run| run.header.as_ref() == Some(&settings.census)) {
            progress.note(&format!("{} is already merged", path.display()));
            return Ok(());
        }
        let share = Share { index, count: settings.shards };
        let (own, work) = self.open_share(share, force, progress)?;
        self.write_share(&own, work, share, progress)
    }

    /// Does what is left of one shard: its parts, or its share of the join.
    fn write_share(
        &self,
        own: &ShareDir<'_>,
        work: Work,
        share: Share,
        progress: &dyn Progress,
    ) -> Result<()> {
        if !self.agreed.settings.by_join {
            return self.complete_parts(own, work, share, progress).map(drop);
        }
        progress.announce(self.seconds());
        compute(&self.census, || {
            let mut source = Source::new(&self.census, progress)?;
            let (join, state) = source.join().expect("these shards divide a join");
            self.run_join(join, state, own, &work, share, progress)?;
            own.save_join(state)
        })
    }

    /// Begins the run if need be, and takes one share with whatever of its work can be used.
    fn open_share(
        &self,
        share: Share,
        force: bool,
        progress: &dyn Progress,
    ) -> Result<(ShareDir<'_>, Work)> {
        self.agreed.settings.begin(self.dir, force, progress)?;
        let own = ShareDir::open(self.dir.share(share.index), &self.agreed)?;
        let mut work = own.work()?;
        if !force {
            work.refuse_strangers()?;
        }
        work.discard_unusable(progress)?;
        Ok((own, work))
    }

    /// Brings empty `state` to the end of one share of the join, by way of its last checkpoint.
    fn run_join(
        &self,
        join: &Join<'_>,
        state: &mut JoinState,
        own: &ShareDir<'_>,
        work: &Work,
        share: Share,
        progress: &dyn Progress,
    ) -> Result<()> {
        if let Some(saved) = &work.join {
            let is_of_use = saved.add_to(state)?;
            progress.note(if is_of_use {
                "resuming from the join's last checkpoint"
            } else {
                USELESS_JOIN
            });
        }
        progress.phase("joining", self.census.times.join / f64::from(share.count));
        let failure = OnceLock::new();
        let checkpoint = |state: &JoinState| match own.save_join(state) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(_ = failure.set(error)),
        };
        let watch = Watch {
            progress: &|done| progress.advance(done),
            checkpoint: &checkpoint,
            interval: CHECKPOINT_INTERVAL,
        };
        let joined = join.run(state, share, &watch);
        failure.into_inner().map_or_else(|| Ok(joined?), Err)
    }

    /// Writes the parts of a share that are not there yet, and returns them all. The summary comes
    /// with them only if it covers them all.
    fn complete_parts(
        &self,
        own: &ShareDir<'_>,
        mut work: Work,
        share: Share,
        progress: &dyn Progress,
    ) -> Result<(BTreeMap<u64, Part>, Option<Summary>)> {
        let parts = std::mem::take(&mut work.parts);
        self.complete_parts_with(own, parts, share, progress, |source| {
            let Some((join, state)) = source.join() else {
                if work.join.is_some() {
                    progress.note(USELESS_JOIN);
                }
                return Ok(());
            };
            self.run_join(join, state, own, &work, Share::WHOLE, progress)?;
            // A join that was too quick for any checkpoint is quicker to repeat than to save.
            if own.has_join() { own.save_join(state) } else { Ok(()) }
        })
    }

    /// `finish_join` makes a new source ready.
    fn complete_parts_with(
        &self,
        own: &ShareDir<'_>,
        mut parts: BTreeMap<u64, Part>,
        share: Share,
        progress: &dyn Progress,
        finish_join: impl FnOnce(&mut Source<'_>) -> Result<()> + Send,
    ) -> Result<(BTreeMap<u64, Part>, Option<Summary>)> {
        let Agreed { settings, hands, .. } = &self.agreed;
        let (kept, missing): (Vec<u64>, Vec<u64>) =
            settings.parts_of(share, *hands).partition(|number| parts.contains_key(number));
        if !kept.is_empty() {
            progress.note(&format!(
                "resuming with {} of {} parts written",
                kept.len(),
                kept.len() + missing.len()
            ));
        }
        if missing.is_empty() {
            return Ok((parts, None));
        }
        let times = self.census.times;
        let share_of_rows = missing.len() as f64 / hands.div_ceil(settings.hands_per_part) as f64;
        let join = if settings.by_join { 0.0 } else { times.join };
        progress.announce(times.tables + join + times.rows * share_of_rows);
        let summary = compute(&self.census, || {
            let mut source = Source::new(&self.census, progress)?;
            finish_join(&mut source)?;
            self.write_parts(&source, own, &missing, &mut parts, progress)
        })?;
        Ok((parts, kept.is_empty().then_some(summary)))
    }

    /// Writes the parts with these numbers, each safe as soon as it is whole, and adds them to `parts`.
    fn write_parts(
        &self,
        source: &Source<'_>,
        own: &ShareDir<'_>,
        numbers: &[u64],
        parts: &mut BTreeMap<u64, Part>,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let Agreed { settings, hands, .. } = &self.agreed;
        let ranges: Vec<_> =
            numbers.iter().map(|&number| settings.hands_of(number, *hands)).collect();
        let encoder = Encoder::new(&self.census.game, self.census.columns)?;
        let mut open = None;
        let write = |ids: Range<u64>, group| {
            let number = ids.start / settings.hands_per_part;
            let mut part =
                open.take().map_or_else(|| encoder.start(own.start_part(number)?), Ok)?;
            part.append(group)?;
            if ids.end < settings.hands_of(number, *hands).end {
                open = Some(part);
            } else {
                parts.insert(number, own.commit_part(number, encoder.finish(part, None)?)?);
            }
            Ok(())
        };
        let batcher = Batcher::new(&self.census.game, self.census.columns);
        let encode = |slices: Vec<_>| encoder.encode(&slices);
        let mut summary =
            source.stream(&ranges, progress, |rows| batcher.batch(rows), encode, write)?;
        summary.digest = batcher.digest();
        Ok(summary)
    }

    fn finish(
        &self,
        parts: BTreeMap<u64, Part>,
        summary: Option<Summary>,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let census = &self.census;
        let parts = Vec::from_iter(parts.into_values());
        let mut summary = match summary {
            Some(summary) => summary,
            None => {
                let files: Vec<_> = parts.iter().map(|part| part.path.clone()).collect();
                let stored = Stored::of_parts(census.game.clone(), census.columns, files);
                stored.summary(&census.resources, 0, progress, &mut |_| ())?
            }
        };
        manifest::finish(self.dir, &self.agreed.settings.census, &mut summary, &parts)?;
        Ok(summary)
    }
}
