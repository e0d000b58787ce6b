//! Files that appear whole or not at all, and errors that name their path.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use make24_core::{Error, Result, refuse};
use tempfile::NamedTempFile;

/// Marks the names of files that are still being written.
pub(crate) const PENDING: &str = ".make24-pending-";

/// Turns a library's error into one line about a path.
pub trait Context<T> {
    /// The error of failing to read `path`.
    fn reading(self, path: &Path) -> Result<T>;
    /// The error of failing to write `path`.
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn reading(self, path: &Path) -> Result<T> {
        self.map_err(|error| {
            Error::Io(format!("cannot read {}: {error}; check the path", path.display()))
        })
    }

    fn writing(self, path: &Path) -> Result<T> {
        // A temporary file's own name would only confuse.
        let cause =
            |error: E| error.to_string().split(" at path ").next().unwrap_or_default().to_owned();
        let line = |error| {
            format!(
                "cannot write {}: {}; make room there, or choose another --out",
                path.display(),
                cause(error)
            )
        };
        self.map_err(|error| Error::Io(line(error)))
    }
}

pub(crate) fn refuse_existing<T>(path: &Path) -> Result<T> {
    refuse!(
        "{} already exists; pass --force to replace it, or choose another --out",
        path.display()
    )
}

/// A file being written beside its destination. Dropping it leaves nothing behind.
pub struct Pending {
    file: NamedTempFile,
    path: PathBuf,
    replace: bool,
    checksum: crc32fast::Hasher,
}

impl Pending {
    /// Fails now if `path` exists and may not be replaced, or cannot be written.
    pub fn create(path: &Path, replace: bool) -> Result<Self> {
        if path.is_dir() {
            refuse!("{} is a directory; choose another --out", path.display());
        }
        if !replace && path.symlink_metadata().is_ok() {
            return refuse_existing(path);
        }
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder).writing(path)?;
        // Opened as any file is, so that it gets the usual permissions and not a private file's.
        let open = |path: &Path| File::create_new(path);
        let file = tempfile::Builder::new().prefix(PENDING).make_in(folder, open).writing(path)?;
        Ok(Self { file, path: path.into(), replace, checksum: crc32fast::Hasher::new() })
    }

    /// Where the file will be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The CRC-32 of what has been written.
    pub(crate) fn checksum(&self) -> u32 {
        self.checksum.clone().finalize()
    }

    /// Puts the file on the disk and in its place.
    pub fn commit(self) -> Result<()> {
        let path = self.path.clone();
        self.commit_as(&path)
    }

    pub(crate) fn commit_as(self, path: &Path) -> Result<()> {
        self.file.as_file().sync_all().writing(path)?;
        match if self.replace { self.file.persist(path) } else { self.file.persist_noclobber(path) }
        {
            Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => refuse_existing(path),
            other => other.map(drop).map_err(|failed| failed.error).writing(path),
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

pub(crate) fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let mut file = Pending::create(path, true)?;
    let text = serde_json::to_string_pretty(value).writing(path)? + "\n";
    file.write_all(text.as_bytes()).writing(path)?;
    file.commit()
}

/// The CRC-32 of all that `from` yields.
pub(crate) fn checksum(mut from: impl io::Read) -> io::Result<u32> {
    let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), vec![0; 1 << 16]);
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(hasher.finalize()),
            read => hasher.update(&buffer[..read]),
        }
    }
}
