//! The bytes of a user's file, to be read more than once, and their encoding.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use flate2::read::MultiGzDecoder;

use super::encoding;
use super::signatures::{self, Content};
use crate::format::Packing;
use crate::{Context, Error, IoError, Result, RowError};

/// Enough of a file's start to tell its format.
const START_BYTES: u64 = 512;
/// How many bytes are kept of each end of a row that is too long for the memory.
const KEPT_OF_EACH_END: usize = 16_000;

pub(super) struct Source {
    pub path: PathBuf,
    /// Never [`Content::Packed`] once it is open.
    pub content: Content,
    file: File,
    /// `None` for sound UTF-8, which needs no decoding.
    encoding: Option<&'static Encoding>,
    /// The most bytes that one row may have.
    pub longest_row: usize,
    longest_row_seen: AtomicUsize,
}

/// The bytes of one row as they are read. Of a row that is too long, only the two ends are kept.
pub(super) struct RowBytes {
    kept: Vec<u8>,
    length: usize,
    longest: usize,
}

impl RowBytes {
    pub fn extend(&mut self, bytes: &[u8]) {
        self.length += bytes.len();
        self.kept.extend_from_slice(bytes);
        if self.length > self.longest {
            self.kept.drain(KEPT_OF_EACH_END..self.kept.len() - KEPT_OF_EACH_END);
        }
    }

    pub fn clear(&mut self) {
        self.kept.clear();
        self.length = 0;
    }

    /// The two ends of a long row are joined outside any escape. So if one long string was all
    /// its middle, a row of JSON is still JSON, and has its other cells.
    pub fn text(&self) -> Cow<'_, str> {
        if self.length > self.longest {
            let (start, end) = self.kept.split_at(KEPT_OF_EACH_END);
            let [start, end] = [start, end].map(String::from_utf8_lossy);
            let mut end = end.trim_start_matches('\\').chars();
            end.next();
            return format!(
                "{} … {}",
                start.trim_end_matches(|c: char| c == '\\' || c == 'u' || c.is_ascii_hexdigit()),
                end.as_str()
            )
            .into();
        }
        // The lossy conversion is several times slower at finding that nothing is wrong.
        str::from_utf8(&self.kept).map_or_else(|_| String::from_utf8_lossy(&self.kept), Cow::from)
    }

    pub fn is_blank(&self) -> bool {
        !self.kept.starts_with(b"{") && is_blank(&self.text())
    }
}

/// Copies all that `from` gives to a temporary file. `failed` words a failure to read it.
fn spool(mut from: impl Read, failed: impl Fn(io::Error) -> Error) -> Result<File> {
    let temporary = |error: io::Error| Error::from(IoError::Temporary(error.to_string()));
    let mut file = tempfile::tempfile().map_err(temporary)?;
    match io::copy(&mut from, &mut file) {
        Err(error) if error.kind() == io::ErrorKind::StorageFull => Err(temporary(error)),
        copied => copied.map(|_| file).map_err(failed),
    }
}

fn start_of(bytes: impl Read, path: &Path) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    bytes.take(START_BYTES).read_to_end(&mut start).reading(path)?;
    Ok(start)
}

impl Source {
    /// A pipe or a compressed file is first copied to a temporary file.
    pub fn open(
        path: &Path,
        named_encoding: Option<&'static Encoding>,
        longest_row: usize,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::InputIsDirectory(path.into()));
        }
        let unreadable =
            |error: io::Error| IoError::Read { path: path.into(), cause: error.to_string() }.into();
        let file = match path.to_str() {
            Some("-") => spool(io::stdin().lock(), unreadable)?,
            _ if path.is_file() => File::open(path).reading(path)?,
            _ => spool(File::open(path).reading(path)?, unreadable)?,
        };
        let mut source = Self {
            path: path.into(),
            content: Content::Text,
            file,
            encoding: None,
            longest_row,
            longest_row_seen: AtomicUsize::new(0),
        };
        source.content = source.sniff()?;
        if let Content::Packed(packing) = source.content {
            source.file = source.unpacked(packing)?;
            source.content = source.sniff()?;
        }
        if source.content == Content::Text {
            let start = start_of(source.bytes()?, path)?;
            let found = encoding::find(&start, source.bytes()?, named_encoding).reading(path)?;
            source.encoding =
                Some(found.encoding).filter(|&found_as| found_as != UTF_8 || found.note.is_some());
            notes.extend(found.note);
        }
        let what = match source.content {
            Content::Packed(_) => "compressed twice; unpack it once",
            Content::Text if signatures::is_binary(&start_of(source.text()?, path)?) => {
                "neither text nor a format that make24 reads; save it as CSV, JSON Lines or Parquet"
            }
            _ => return Ok(source),
        };
        Err(Error::Unsupported { file: source.name(), what })
    }

    fn sniff(&self) -> Result<Content> {
        let content = signatures::content(&start_of(self.bytes()?, &self.path)?, &self.path);
        content.map_err(|what| Error::Unsupported { file: self.name(), what })
    }

    fn unpacked(&self, packing: Packing) -> Result<File> {
        let broken = |cause: io::Error| Error::Broken {
            file: self.name(),
            format: packing.name(),
            cause: cause.to_string(),
        };
        match packing {
            Packing::Gzip => spool(MultiGzDecoder::new(self.bytes()?), broken),
            Packing::Zstd => spool(zstd::Decoder::new(self.bytes()?).map_err(broken)?, broken),
        }
    }

    /// The same file, after it has been rewritten as UTF-8 text.
    pub fn with_bytes(self, file: File) -> Self {
        Self { file, ..self }
    }

    pub fn name(&self) -> String {
        if self.path == Path::new("-") {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }

    pub fn bytes(&self) -> Result<File> {
        let mut file = self.file.try_clone().reading(&self.path)?;
        file.rewind().reading(&self.path)?;
        Ok(file)
    }

    /// The content as UTF-8, without a byte-order mark.
    pub fn text(&self) -> Result<impl Read + use<>> {
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(self.encoding).utf8_passthru(self.encoding.is_none()).strip_bom(true);
        Ok(builder.build(self.bytes()?))
    }

    /// The text, for a reader that holds one row at a time.
    pub fn rows(&self) -> Result<BufReader<impl Read>> {
        Ok(BufReader::with_capacity(1 << 16, self.text()?))
    }

    pub fn new_row(&self) -> RowBytes {
        RowBytes { kept: Vec::new(), length: 0, longest: self.longest_row }
    }

    /// Takes note of a row that has been read, and gives its fault if it was too long.
    pub fn end_row(&self, row: &RowBytes) -> Option<RowError> {
        self.saw_row(row.length)
    }

    /// As [`end_row`](Self::end_row), for a row of this many bytes.
    pub fn saw_row(&self, length: usize) -> Option<RowError> {
        if length > self.longest_row {
            return Some(RowError::TooLong(length));
        }
        if length > self.longest_row_seen() {
            self.longest_row_seen.store(length, Relaxed);
        }
        None
    }

    /// The length of the longest row that was held whole.
    pub fn longest_row_seen(&self) -> usize {
        self.longest_row_seen.load(Relaxed)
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
