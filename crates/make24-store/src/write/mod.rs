//! A census as one file, or in memory.

pub(crate) mod batcher;
pub(crate) mod parquet_file;

use std::io::Write;
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_select::concat::concat_batches;
use make24_census::{Census, Progress, Rows, Source, Summary};
use make24_core::parallel;
use make24_tables::{Context, Format, Pending, text_header, text_rows};

use crate::Result;
use crate::error::compute;
use crate::format::header::Header;
use crate::write::batcher::Batcher;
use crate::write::parquet_file::Encoder;

/// Writes a census as one file.
///
/// # Errors
///
/// If the work is stopped, or the file cannot be written. Nothing is then left behind.
pub fn write_file(
    census: &Census,
    path: &Path,
    format: Format,
    force: bool,
    progress: &dyn Progress,
) -> Result<Summary> {
    let mut file = Pending::create(path, force)?;
    let encoder = Encoder::new(&census.game, census.columns)?;
    let (hands, batcher) = (&census.all_hands(), Batcher::new(&census.game, census.columns));
    let to_batch = |rows: &Rows<'_>| batcher.batch(rows);
    progress.announce(census.times.total());
    compute(census, || {
        let source = Source::ready(census, progress)?;
        let mut summary;
        if format == Format::Parquet {
            let mut parquet = encoder.start(file)?;
            let encode = |slices: Vec<_>| encoder.encode(&slices);
            summary = source
                .stream(hands, progress, to_batch, encode, |_, group| parquet.append(group))?;
            file = encoder.finish(parquet, Some(&batcher.digest()))?;
        } else {
            file.write_all(&text_header(&batcher.schema, format, &[])).writing(path)?;
            let encode = |slices: Vec<RecordBatch>| -> Result<Vec<Vec<u8>>> {
                parallel::try_map(slices, |slice| Ok(text_rows(&slice, format, &[])?))
            };
            let write = |_, pieces: Vec<Vec<u8>>| {
                Ok(pieces.iter().try_for_each(|piece| file.write_all(piece)).writing(path)?)
            };
            summary = source.stream(hands, progress, to_batch, encode, write)?;
        }
        file.commit()?;
        summary.digest = batcher.digest();
        Ok(summary)
    })
}

/// Computes a census into Arrow batches, of which there is at least one.
///
/// # Errors
///
/// If the work is stopped.
pub fn collect(census: &Census, progress: &dyn Progress) -> Result<(Vec<RecordBatch>, Summary)> {
    let batcher = Batcher::new(&census.game, census.columns);
    progress.announce(census.times.total());
    compute(census, || {
        let mut batches = Vec::new();
        let mut summary = Source::ready(census, progress)?.stream(
            &census.all_hands(),
            progress,
            |rows| batcher.batch(rows),
            |slices| {
                Result::Ok(
                    concat_batches(&batcher.schema, &slices)
                        .expect("a row group is far below 2 GB"),
                )
            },
            |_, batch| {
                batches.push(batch);
                Ok(())
            },
        )?;
        summary.digest = batcher.digest();
        let schema =
            Header::of(&census.game, census.columns).schema(census.columns, Some(&summary.digest));
        let stamped = |batch: RecordBatch| {
            RecordBatch::try_new(schema.clone(), batch.columns().into())
                .expect("only the metadata differs")
        };
        Ok((batches.into_iter().map(stamped).collect(), summary))
    })
}
