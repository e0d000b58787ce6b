//! Starts a run in a directory, without harm to what is there.

use make24_census::Progress;
use make24_tables::Context;

use super::layout::{LOCK, RunDir, UNFINISHED, names_in, remove_share, write_json};
use super::lock::Lock;
use super::manifest;
use super::settings::RunSettings;
use crate::{Error, Refusal, Result};

impl RunSettings {
    /// Starts a run with these settings, or joins the one that is there.
    pub fn begin(&self, dir: RunDir<'_>, force: bool, progress: &dyn Progress) -> Result<()> {
        // A lock is not put into a directory that is refused. But where there is one, another shard may
        // be halfway through its start, and only what is seen under the lock counts.
        check_room(dir, force).or_else(|refusal| {
            if dir.work().join(LOCK).is_file() { Ok(()) } else { Err(refusal) }
        })?;
        let setup = Lock::wait_for(&dir.work())?;
        check_room(dir, force)?;
        setup.note_if_unsupported(progress);
        match Self::read(dir) {
            Ok(Some(earlier)) if earlier == *self => return Ok(()),
            Ok(None) => {}
            Ok(Some(earlier)) if !force => {
                let differences = earlier.differences(self);
                return Err(Refusal::OtherSettings { path: dir.0.into(), differences }.into());
            }
            Err(error) if !force => return Err(Refusal::UnreadableSettings(error.into()).into()),
            Ok(Some(_)) | Err(_) => {
                let shares = dir.shares();
                let _locks =
                    shares.iter().map(|share| Lock::take(share)).collect::<Result<Vec<_>>>()?;
                shares.iter().try_for_each(|share| remove_share(share)).writing(dir.0)?;
            }
        }
        write_json(&dir.settings(), self)
    }
}

/// Refuses a directory in which a run would replace what make24 did not write, whatever the flags,
/// or without `force` anything at all.
fn check_room(dir: RunDir<'_>, force: bool) -> Result<()> {
    if dir.0.exists() && !dir.0.is_dir() {
        return Err(Refusal::NotADirectory(dir.0.into()).into());
    }
    manifest::check_replaceable(dir)?;
    // On a file system with no locks the settings may arrive meanwhile, so the names are listed first.
    let names = names_in(&dir.work());
    // Unreadable settings are ours, and damaged, only if they have shares beside them.
    let is_ours = match RunSettings::read(dir) {
        Ok(Some(_)) | Err(Error::Refusal(Refusal::NewerFormat { .. })) => true,
        Ok(None) => {
            let is_setup = |name: &String| name == LOCK || name.starts_with('.');
            names.iter().all(is_setup) || !dir.shares().is_empty() || dir.manifest().exists()
        }
        Err(_) => !dir.shares().is_empty(),
    };
    if !is_ours || dir.work().is_file() {
        return Err(Refusal::NotOurs(dir.work()).into());
    }
    let is_occupied =
        names_in(dir.0).iter().any(|name| name != UNFINISHED) && !dir.settings().exists();
    if !force && (dir.manifest().exists() || is_occupied) {
        return Err(make24_tables::Error::Exists(dir.0.into()).into());
    }
    Ok(())
}
