//! Shards that are done on machines with no disk in common, and travel as bytes.

use std::fs;
use std::io::Write;
use std::path::Path;

use make24_census::{Method, Progress, Resources};
use make24_core::Share;
use make24_tables::{Context, Pending};

use super::Run;
use super::layout::{JOIN, RunDir, is_saved_work, names_in, remove_own};
use super::lock::Lock;
use super::settings::RunSettings;
use super::share::ShareDir;
use crate::format::header::parse_versioned;
use crate::{Refusal, Result};

/// One file of a shard: its name and its content.
pub type ShardFile = (String, Vec<u8>);

impl Run<'_> {
    /// Begins the run, and returns the shards that are not yet whole in it.
    pub fn begin(&self, force: bool, progress: &dyn Progress) -> Result<Vec<u32>> {
        let count = self.agreed.settings.shards;
        self.agreed.settings.begin(self.dir, force, progress)?;
        let mut missing = Vec::new();
        for index in 0..count {
            self.census.resources.cancel.check()?;
            let mut work = ShareDir::open(self.dir.share(index), &self.agreed)?.work()?;
            if !force {
                work.refuse_strangers()?;
            }
            work.discard_unusable(progress)?;
            if !self.agreed.is_done(&work, Share { index, count })? {
                missing.push(index);
            }
        }
        Ok(missing)
    }

    /// All that another machine needs to know of the run.
    pub fn ticket(&self) -> String {
        serde_json::to_string(&self.agreed.settings).expect("settings are plain data")
    }

    /// Does one shard of the run that `ticket` describes, in the empty folder `scratch`.
    pub fn shard_files(
        ticket: &str,
        index: u32,
        scratch: &Path,
        method: Option<Method>,
        resources: Resources,
        progress: &dyn Progress,
    ) -> Result<Vec<ShardFile>> {
        let settings: RunSettings =
            parse_versioned(ticket.as_bytes(), Path::new("the client's run"))?;
        let by_join = settings.by_join;
        let run = Run::for_settings(scratch, settings, method, resources)?;
        run.write_shard(index, false, progress)?;
        let share = run.dir.share(index);
        // Beside finished parts, a join is only a checkpoint.
        let results = names_in(&share)
            .into_iter()
            .filter(|name| is_saved_work(name) && by_join == (name == JOIN));
        let read = |name: String| Ok((name.clone(), fs::read(share.join(name)).reading(&share)?));
        results.map(read).collect()
    }
}

/// Puts the files of one shard in the run at `path`, in place of whatever it had of that shard.
pub fn receive_shard(path: &Path, index: u32, files: &[(String, &[u8])]) -> Result<()> {
    let share = RunDir(path).share(index);
    let _lock = Lock::take(&share)?;
    remove_own(&share, is_saved_work).writing(&share)?;
    for (name, content) in files {
        if !is_saved_work(name) {
            return Err(Refusal::NotOurs(name.into()).into());
        }
        let mut file = Pending::create(&share.join(name), true)?;
        file.write_all(content).writing(&share)?;
        file.commit()?;
    }
    Ok(())
}
