//! Text on its way to standard output or to a file, compressed or not.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use flate2::write::GzEncoder;
use make24_core::parallel;

use super::text::{text_header, text_rows};
use crate::format::Packing;
use crate::{Context, Error, Format, Pending, Result};

/// Rows that one thread turns into text at a time.
const TEXT_ROWS: usize = 1_024;

enum Out {
    Stdout(io::Stdout),
    Plain(Pending),
    Gzip(GzEncoder<Pending>),
    Zstd(zstd::Encoder<'static, Pending>),
}

pub(super) struct TextFile {
    pub format: Format,
    path: PathBuf,
    out: Out,
    started: bool,
}

impl TextFile {
    /// Writes to standard output if there is no `file`.
    pub fn new(
        format: Format,
        packing: Option<Packing>,
        file: Option<Pending>,
        path: &Path,
    ) -> Result<Self> {
        let out = match (file, packing) {
            (None, _) => Out::Stdout(io::stdout()),
            (Some(file), None) => Out::Plain(file),
            (Some(file), Some(Packing::Gzip)) => {
                Out::Gzip(GzEncoder::new(file, flate2::Compression::default()))
            }
            (Some(file), Some(Packing::Zstd)) => {
                Out::Zstd(zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL).writing(path)?)
            }
        };
        Ok(Self { format, path: path.into(), out, started: false })
    }

    pub fn write(&mut self, batch: &RecordBatch, guarded: &[bool]) -> Result<()> {
        let (format, is_first) = (self.format, !std::mem::replace(&mut self.started, true));
        let header =
            if is_first { text_header(batch.schema_ref(), format, guarded) } else { Vec::new() };
        let encode = |start: usize| {
            text_rows(
                &batch.slice(start, (batch.num_rows() - start).min(TEXT_ROWS)),
                format,
                guarded,
            )
        };
        let pieces = parallel::try_map((0..batch.num_rows()).step_by(TEXT_ROWS), encode)?;
        let out: &mut dyn Write = match &mut self.out {
            Out::Stdout(out) => out,
            Out::Plain(out) => out,
            Out::Gzip(out) => out,
            Out::Zstd(out) => out,
        };
        match [header].iter().chain(&pieces).try_for_each(|piece| out.write_all(piece)) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::ReaderGone),
            written => Ok(written.writing(&self.path)?),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.out {
            Out::Stdout(mut out) => Ok(out.flush().writing(&self.path)?),
            Out::Plain(file) => file.commit(),
            Out::Gzip(packer) => packer.finish().writing(&self.path)?.commit(),
            Out::Zstd(packer) => packer.finish().writing(&self.path)?.commit(),
        }
    }
}
