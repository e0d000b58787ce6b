//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use tempfile::NamedTempFile;

use crate::{Context, Error, Result};

/// Every file that this process is still writing.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().expect("no holder of this lock panics")
}

/// A place in [`UNFINISHED`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

/// A file being written beside its destination. Dropping it leaves nothing behind.
pub struct Pending {
    file: NamedTempFile,
    _listed: Listed,
    path: PathBuf,
    replace: bool,
    checksum: crc32fast::Hasher,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// What the names of the pending files for `path` start with.
fn prefix_for(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    format!("{}{:08x}-", Pending::PREFIX, crc32fast::hash(name.as_encoded_bytes()))
}

/// Removes what killed runs to `path` left. A live run holds the lock on its pending file.
fn remove_abandoned(path: &Path) {
    let prefix = prefix_for(path);
    for entry in fs::read_dir(folder_of(path)).into_iter().flatten().flatten() {
        let is_unlocked = || {
            File::options().write(true).open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        };
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) && is_unlocked() {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Puts a directory's list of names on the disk, so that a rename in it outlives a power cut.
/// Windows and some network file systems cannot, and then nothing more can be done.
pub fn sync_directory(directory: &Path) {
    _ = File::open(directory).and_then(|directory| directory.sync_all());
}

/// Renames, and syncs the directory of the new name.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to).map(|()| sync_directory(folder_of(to)))
}

impl Pending {
    /// Starts the names of files that are still being written.
    pub const PREFIX: &str = ".make24-pending-";

    /// Starts a file that will become `path`. Without `replace`, a `path` that exists is an error.
    pub fn create(path: &Path, replace: bool) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::OutputIsDirectory(path.into()));
        }
        remove_abandoned(path);
        if !replace && path.symlink_metadata().is_ok() {
            return Err(Error::Exists(path.into()));
        }
        let folder = folder_of(path);
        fs::create_dir_all(folder).writing(path)?;
        // Opened as any file is, so that it gets the usual permissions and not a private file's.
        // Where the file system has no locks, no run takes another's file for abandoned.
        let open = |path: &Path| File::create_new(path).inspect(|file| _ = file.try_lock());
        let mut unfinished = unfinished();
        let file = tempfile::Builder::new()
            .prefix(&prefix_for(path))
            .make_in(folder, open)
            .writing(path)?;
        unfinished.push(file.path().into());
        let _listed = Listed(file.path().into());
        Ok(Self { file, _listed, path: path.into(), replace, checksum: crc32fast::Hasher::new() })
    }

    /// Removes every pending file, and then ends the process with no further one begun.
    pub fn abandon_all_and_exit(status: i32) -> ! {
        let unfinished = unfinished();
        unfinished.iter().for_each(|path| _ = fs::remove_file(path));
        std::process::exit(status)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The CRC-32 of what has been written.
    pub fn checksum(&self) -> u32 {
        self.checksum.clone().finalize()
    }

    /// Puts the file on the disk and in its place.
    pub fn commit(self) -> Result<()> {
        let path = self.path.clone();
        self.commit_as(&path)
    }

    /// Puts the file on the disk, under another name in the same folder.
    pub fn commit_as(self, path: &Path) -> Result<()> {
        self.file.as_file().sync_all().writing(path)?;
        let placed =
            if self.replace { self.file.persist(path) } else { self.file.persist_noclobber(path) };
        match placed.map_err(|failed| failed.error) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(Error::Exists(path.into()))
            }
            placed => Ok(placed.map(|_| sync_directory(folder_of(path))).writing(path)?),
        }
    }
}

impl Write for Pending {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.as_file_mut().write(bytes)?;
        self.checksum.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
