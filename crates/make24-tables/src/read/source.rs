//! The bytes of a user's file, to be read more than once, and their encoding.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Context, Error, Result};

pub(super) struct Source {
    pub path: PathBuf,
    file: File,
    start: Vec<u8>,
    /// The most bytes that one row may have.
    longest_row: usize,
    longest_row_seen: AtomicUsize,
    /// The bytes read since a row last ended.
    row_so_far: AtomicUsize,
}

/// Fails once a row has grown past the longest that its source allows.
struct RowLimit<'s, R> {
    inner: R,
    source: &'s Source,
}

impl<R: Read> Read for RowLimit<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.source.row_is_too_long() {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let count = self.inner.read(buffer)?;
        self.source.row_so_far.fetch_add(count, Relaxed);
        Ok(count)
    }
}

impl Source {
    /// A pipe is first copied to a temporary file.
    pub fn open(path: &Path, longest_row: usize) -> Result<Self> {
        let spool = |from: &mut dyn Read| {
            let mut file = tempfile::tempfile()?;
            io::copy(from, &mut file).and_then(|_| file.rewind()).map(|()| file)
        };
        if path.is_dir() {
            return Err(Error::InputIsDirectory(path.into()));
        }
        let file = match path.to_str() {
            Some("-") => spool(&mut io::stdin().lock()),
            _ if path.is_file() => File::open(path),
            _ => File::open(path).and_then(|mut pipe| spool(&mut pipe)),
        };
        let (file, mut start) = (file.reading(path)?, Vec::new());
        (&file).take(512).read_to_end(&mut start).reading(path)?;
        let source = Self {
            path: path.into(),
            file,
            start,
            longest_row,
            longest_row_seen: AtomicUsize::new(0),
            row_so_far: AtomicUsize::new(0),
        };
        let packed: [(&[u8], &str); 5] = [
            (b"PK\x03\x04", "a workbook or a zip file; save it as CSV"),
            (b"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"),
            (b"\x1F\x8B", "compressed with gzip; unpack it, or pipe it in as -"),
            (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it, or pipe it in as -"),
            (b"\xFF\xFE\0\0", "in UTF-32; save it as UTF-8"),
        ];
        if let Some((_, what)) = packed.iter().find(|(magic, _)| source.start.starts_with(magic)) {
            return Err(Error::Unsupported { file: source.name(), what });
        }
        Ok(source)
    }

    pub fn name(&self) -> String {
        if self.path == Path::new("-") {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }

    pub fn is_parquet(&self) -> bool {
        self.start.starts_with(b"PAR1")
    }

    pub fn bytes(&self) -> Result<File> {
        let mut file = self.file.try_clone().reading(&self.path)?;
        file.rewind().reading(&self.path)?;
        Ok(file)
    }

    /// The content without a byte-order mark. UTF-16 becomes UTF-8, and other bytes pass as they are.
    pub fn text(&self) -> Result<impl Read + use<>> {
        // Without a mark, UTF-16 shows in the zero half of each ASCII character.
        let zeros =
            |offset| self.start.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
        let unmarked = [(1, UTF_16LE), (0, UTF_16BE)]
            .into_iter()
            .find(|&(offset, _)| zeros(offset) > self.start.len() / 4);
        let mut builder = DecodeReaderBytesBuilder::new();
        builder
            .encoding(unmarked.map(|found| found.1))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true);
        Ok(builder.build(self.bytes()?))
    }

    /// The text, for a reader that holds one row at a time and calls [`end_row`](Self::end_row).
    pub fn rows(&self) -> Result<BufReader<impl Read>> {
        self.row_so_far.store(0, Relaxed);
        Ok(BufReader::with_capacity(1 << 16, RowLimit { inner: self.text()?, source: self }))
    }

    pub fn end_row(&self) {
        let length = self.row_so_far.load(Relaxed);
        if length > 0 {
            self.row_so_far.store(0, Relaxed);
            self.longest_row_seen.fetch_max(length, Relaxed);
        }
    }

    pub fn longest_row_seen(&self) -> usize {
        self.longest_row_seen.load(Relaxed)
    }

    fn row_is_too_long(&self) -> bool {
        self.row_so_far.load(Relaxed) > self.longest_row
    }

    /// What a failure to read [`rows`](Self::rows) means: `otherwise`, unless a row was too long.
    pub fn failure(&self, otherwise: impl Into<Error>) -> Error {
        if self.row_is_too_long() { Error::RowTooLong(self.name()) } else { otherwise.into() }
    }
}

/// Whether a line holds nothing: spaces, an old end-of-file mark, or a fence around pasted text.
pub(super) fn is_blank(line: &str) -> bool {
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\x1A');
    line.is_empty()
        || line
            .strip_prefix("```")
            .is_some_and(|language| language.chars().all(char::is_alphabetic))
}

/// UTF-8 if it is that, and otherwise the Windows code page, which gives every byte a character.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}
