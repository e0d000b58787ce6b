//! Text on its way to standard output or to a file, compressed or not.

use std::io::{self, Write};
use std::path::Path;

use arrow_array::RecordBatch;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use super::text::{text_header, text_rows};
use crate::format::Packing;
use crate::{Context, Error, Format, Pending, Result};

/// Rows that one thread turns into text at a time.
const TEXT_ROWS: usize = 1_024;

pub(super) struct TextFile {
    pub format: Format,
    packing: Option<Packing>,
    /// `None` for standard output.
    out: Option<Pending>,
    started: bool,
}

impl TextFile {
    pub fn new(format: Format, packing: Option<Packing>, out: Option<Pending>) -> Self {
        Self { format, packing, out, started: false }
    }

    fn path(&self) -> &Path {
        self.out.as_ref().map_or(Path::new("standard output"), Pending::path)
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let is_first = !std::mem::replace(&mut self.started, true);
        let (format, packing, path) = (self.format, self.packing, self.path().to_owned());
        // Compressed pieces may simply follow one another, so each thread packs its own.
        let encode = |start: usize| {
            let rows = batch.slice(start, (batch.num_rows() - start).min(TEXT_ROWS));
            let mut text = text_rows(&rows, format)?;
            if is_first && start == 0 {
                text.splice(..0, text_header(batch.schema_ref(), format));
            }
            Ok(packed(text, packing).writing(&path)?)
        };
        let starts = (0..batch.num_rows().max(1)).into_par_iter().step_by(TEXT_ROWS);
        let pieces = starts.map(encode).collect::<Result<Vec<_>>>()?;
        let written = pieces.iter().try_for_each(|piece| match &mut self.out {
            Some(file) => file.write_all(piece),
            None => io::stdout().lock().write_all(piece),
        });
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::ReaderGone),
            written => Ok(written.writing(&path)?),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.out {
            Some(file) => file.commit(),
            None => Ok(io::stdout().flush().writing(self.path())?),
        }
    }
}

fn packed(text: Vec<u8>, packing: Option<Packing>) -> io::Result<Vec<u8>> {
    match packing {
        None => Ok(text),
        Some(Packing::Zstd) => zstd::bulk::compress(&text, zstd::DEFAULT_COMPRESSION_LEVEL),
        Some(Packing::Gzip) => {
            let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
            encoder.write_all(&text).and_then(|()| encoder.finish())
        }
    }
}
