//! A census as one file, or in memory.

use std::io::Write;
use std::path::Path;

use arrow_array::RecordBatch;
use make24_census::{Census, Progress, Rows, Source, Summary};
use make24_core::{Error, Result};

use crate::arrays::batch;
use crate::atomic::{Context, Pending};
use crate::cells::csv_lines;
use crate::header::Header;
use crate::parquet_file::Encoder;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Format {
    Parquet,
    Csv,
    Tsv,
    JsonLines,
}

impl Format {
    /// By the extension, in either case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "parquet" => Some(Self::Parquet),
            "csv" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            _ => None,
        }
    }
}

/// Writes a census as CSV if the path says so, and otherwise as Parquet.
pub fn write_file(
    census: &Census,
    path: &Path,
    force: bool,
    progress: &dyn Progress,
) -> Result<Summary> {
    let mut file = Pending::create(path, force)?;
    let encoder = Encoder::new(census)?;
    let batch = |rows: &[Rows]| batch(&census.game, census.columns, &encoder.schema, rows);
    let all = census.all_hands();
    census.resources.install(|| {
        let source = Source::ready(census, progress)?;
        let summary;
        if Format::of(path) == Some(Format::Csv) {
            writeln!(file, "{}", census.columns.names().join(",")).writing(path)?;
            let encode = |rows: &[Rows]| csv_lines(&batch(rows), b',');
            summary = source
                .stream(&all, progress, encode, |_, lines| file.write_all(&lines).writing(path))?;
        } else {
            let mut parquet = encoder.start(file)?;
            summary = source.stream(
                &all,
                progress,
                |rows| encoder.encode(&batch(rows)),
                |_, group| parquet.append(group),
            )?;
            file = parquet.finish()?;
        }
        file.commit().map(|()| summary)
    })
}

/// Computes a census into Arrow batches, of which there is at least one.
pub fn collect(census: &Census, progress: &dyn Progress) -> Result<(Vec<RecordBatch>, Summary)> {
    let schema = Header::of(census).schema(census.columns);
    let rows = census.hand_count() * census.game.targets.len() as u64;
    let bytes = rows as f64 * census.columns.row_bytes(&census.game);
    if bytes > census.resources.memory as f64 {
        let size = make24_census::bytes_text(bytes);
        return Err(Error::Refused(format!(
            "{rows} rows would take about {size} in memory; write them to a file with --out, or raise --memory"
        )));
    }
    census.resources.install(|| {
        let mut batches = Vec::new();
        let encode = |rows: &[Rows]| Ok(batch(&census.game, census.columns, &schema, rows));
        let keep = |_, batch| {
            batches.push(batch);
            Ok(())
        };
        let summary =
            Source::ready(census, progress)?.stream(&census.all_hands(), progress, encode, keep)?;
        Ok((batches, summary))
    })
}
