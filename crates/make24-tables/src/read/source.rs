//! The bytes of a user's file, to be read more than once. Text is UTF-8 by then.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::row::RowBytes;
use super::signatures::{self, Content};
use crate::error::broken;
use crate::format::Packing;
use crate::{Context, Error, IoError, Result, RowError};

/// Enough of a file's start to tell its format.
const START_BYTES: u64 = 512;
const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Source {
    pub path: PathBuf,
    /// Never [`Content::Packed`] once it is open.
    pub content: Content,
    /// What is read in place of the file at `path`. Without one that file is opened for each reading,
    /// since a folder may have more files than a process can hold open.
    copy: Option<File>,
    /// The length of the byte-order mark that the text starts with.
    mark_bytes: u64,
    /// The most bytes that one row may have.
    pub longest_row: usize,
    longest_row_seen: AtomicUsize,
}

pub(super) fn temporary(error: io::Error) -> Error {
    IoError::Temporary(error.to_string()).into()
}

/// Copies all that `from` gives to a temporary file. `failed` words a failure to read it.
fn spool(mut from: impl Read, failed: impl Fn(io::Error) -> Error) -> Result<File> {
    let mut file = tempfile::tempfile().map_err(temporary)?;
    match io::copy(&mut from, &mut file) {
        Err(error) if error.kind() == io::ErrorKind::StorageFull => Err(temporary(error)),
        copied => copied.map(|_| file).map_err(failed),
    }
}

impl Source {
    /// A pipe, a compressed file or text in another encoding is first copied to a temporary file. A
    /// byte-order mark outranks `encoding`.
    pub fn open(path: &Path, encoding: &'static Encoding, longest_row: usize) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::InputIsDirectory(path.into()));
        }
        let unreadable =
            |error: io::Error| IoError::Read { path: path.into(), cause: error.to_string() }.into();
        let copy = match path.to_str() {
            Some("-") => Some(spool(io::stdin().lock(), unreadable)?),
            _ if path.is_file() => None,
            _ => Some(spool(File::open(path).reading(path)?, unreadable)?),
        };
        let mut source = Self {
            path: path.into(),
            content: Content::Text,
            copy,
            mark_bytes: 0,
            longest_row,
            longest_row_seen: AtomicUsize::new(0),
        };
        source.content = source.sniff()?;
        if let Content::Packed(packing) = source.content {
            source.copy = Some(source.unpacked(packing)?);
            source.content = source.sniff()?;
        }
        match source.content {
            Content::Packed(_) => Err(Error::Unsupported {
                file: source.name(),
                what: "compressed twice; unpack it once",
            }),
            Content::Text => source.in_utf8(encoding),
            _ => Ok(source),
        }
    }

    fn start(&self) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        self.bytes()?.take(START_BYTES).read_to_end(&mut start).reading(&self.path)?;
        Ok(start)
    }

    fn sniff(&self) -> Result<Content> {
        let content = signatures::content(&self.start()?, &self.path);
        content.map_err(|what| Error::Unsupported { file: self.name(), what })
    }

    fn unpacked(&self, packing: Packing) -> Result<File> {
        let broken = broken(&self.name(), packing.name());
        match packing {
            Packing::Gzip => spool(MultiGzDecoder::new(self.bytes()?), broken),
            Packing::Zstd => spool(zstd::Decoder::new(self.bytes()?).map_err(&broken)?, broken),
        }
    }

    /// Decodes all the text, and refuses it at its first line that is not in the encoding. UTF-16 with
    /// no mark is sound UTF-8 too, so a zero in the first line counts as such a fault.
    fn in_utf8(mut self, encoding: &'static Encoding) -> Result<Self> {
        let (encoding, mark_bytes) = Encoding::for_bom(&self.start()?).unwrap_or((encoding, 0));
        self.mark_bytes = mark_bytes as u64;
        let mut copy =
            (encoding != UTF_8).then(tempfile::tempfile).transpose().map_err(temporary)?;
        let (mut bytes, mut decoder) = (self.text()?, encoding.new_decoder_without_bom_handling());
        let (mut text, mut line) = (vec![0; BUFFER_BYTES], 1);
        loop {
            let input = bytes.fill_buf().reading(&self.path)?;
            let is_last = input.is_empty();
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(input, &mut text, is_last);
            bytes.consume(read);
            let text = &text[..written];
            let has_zero =
                line == 1 && text.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0);
            line += if has_zero { 0 } else { memchr::memchr_iter(b'\n', text).count() };
            if has_zero || matches!(result, DecoderResult::Malformed(..)) {
                return Err(Error::NotInEncoding {
                    file: self.name(),
                    line,
                    encoding: encoding.name(),
                });
            }
            copy.iter_mut().try_for_each(|copy| copy.write_all(text)).map_err(temporary)?;
            if is_last {
                return Ok(if let Some(copy) = copy { self.with_text(copy) } else { self });
            }
        }
    }

    /// The same file, after it has been rewritten as UTF-8 text.
    pub fn with_text(self, file: File) -> Self {
        Self { copy: Some(file), mark_bytes: 0, ..self }
    }

    pub fn name(&self) -> String {
        if self.path == Path::new("-") {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }

    /// The content, without a byte-order mark.
    pub fn bytes(&self) -> Result<File> {
        let opened = self.copy.as_ref().map_or_else(|| File::open(&self.path), File::try_clone);
        let mut file = opened.reading(&self.path)?;
        file.seek(SeekFrom::Start(self.mark_bytes)).reading(&self.path)?;
        Ok(file)
    }

    pub fn text(&self) -> Result<BufReader<File>> {
        Ok(BufReader::with_capacity(BUFFER_BYTES, self.bytes()?))
    }

    pub fn new_row(&self) -> RowBytes {
        RowBytes::new(self.longest_row)
    }

    /// Takes note of a row of this many bytes, and gives its fault if it was too long.
    pub fn end_row(&self, length: usize) -> Option<RowError> {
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
