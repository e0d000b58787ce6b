//! One process at a time on each share. The system frees a lock however its process ends.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use make24_census::Progress;
use make24_tables::Context;

use super::layout::LOCK;
use crate::{Refusal, Result};

pub(super) struct Lock {
    _file: File,
    /// What the file system said, if it has no locks. Lustre often has none.
    unsupported: Option<std::io::Error>,
}

impl Lock {
    /// Takes the lock of `folder`, or refuses if another process has it.
    pub fn take(folder: &Path) -> Result<Self> {
        Self::by(folder, File::try_lock)
    }

    /// Takes it once no other process has it.
    pub fn wait_for(folder: &Path) -> Result<Self> {
        Self::by(folder, |file| file.lock().map_err(TryLockError::Error))
    }

    fn by(folder: &Path, lock: fn(&File) -> std::result::Result<(), TryLockError>) -> Result<Self> {
        fs::create_dir_all(folder).writing(folder)?;
        let file = File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(folder.join(LOCK))
            .writing(folder)?;
        match lock(&file) {
            Ok(()) => Ok(Self { _file: file, unsupported: None }),
            Err(TryLockError::Error(cause)) => Ok(Self { _file: file, unsupported: Some(cause) }),
            Err(TryLockError::WouldBlock) => Err(Refusal::Locked(folder.into()).into()),
        }
    }

    pub fn note_if_unsupported(&self, progress: &dyn Progress) {
        if let Some(cause) = &self.unsupported {
            progress.note(&format!(
                "this file system has no locks ({cause}), so see to it that one process at a time works on each shard"
            ));
        }
    }
}

#[test]
fn a_file_system_without_locks_is_no_failure() {
    let folder = tempfile::tempdir().unwrap();
    let no_locks = |_: &File| Err(TryLockError::Error(std::io::ErrorKind::Unsupported.into()));
    assert!(Lock::by(folder.path(), no_locks).unwrap().unsupported.is_some());

    let held = Lock::take(folder.path()).unwrap();
    assert!(held.unsupported.is_none());
    assert!(matches!(Lock::take(folder.path()), Err(crate::Error::Refusal(Refusal::Locked(_)))));
}
