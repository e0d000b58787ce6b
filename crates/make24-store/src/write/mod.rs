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

use crate::error::compute;
use crate::format::header::Header;
use crate::write::batcher::Batcher;
use crate::write::parquet_file::Encoder;
use crate::{Error, Result};

/// Writes a census as one file. If it fails, nothing is left behind.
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

/// Computes a census. On any thread, `select` takes each batch of rows, and `write` gets what it leaves of
/// them in order.
pub fn each_batch<E: From<Error> + Send>(
    census: &Census,
    progress: &dyn Progress,
    select: impl Fn(RecordBatch) -> RecordBatch + Sync,
    mut write: impl FnMut(RecordBatch) -> std::result::Result<(), E> + Send,
) -> std::result::Result<Summary, E> {
    let (batcher, mut failure) = (Batcher::new(&census.game, census.columns), None);
    let join = |slices: Vec<RecordBatch>| {
        Result::Ok(
            concat_batches(&slices[0].schema(), &slices).expect("a row group is far below 2 GB"),
        )
    };
    let summary = compute(census, || {
        // The caller's own error is kept aside, while a cancellation ends the work.
        let write = |_, batch| {
            failure = write(batch).err();
            failure.is_none().then_some(()).ok_or(make24_core::Error::Cancelled.into())
        };
        let to_batch = |rows: &Rows<'_>| select(batcher.batch(rows));
        Source::ready(census, progress)?.stream(
            &census.all_hands(),
            progress,
            to_batch,
            join,
            write,
        )
    });
    failure.map_or(Ok(()), Err)?;
    let mut summary = summary?;
    summary.digest = batcher.digest();
    Ok(summary)
}

/// Computes a census into Arrow batches, of which there is at least one.
pub fn collect(census: &Census, progress: &dyn Progress) -> Result<(Vec<RecordBatch>, Summary)> {
    progress.announce(census.times.total());
    let mut batches = Vec::new();
    let summary = each_batch::<Error>(census, progress, std::convert::identity, |batch| {
        batches.push(batch);
        Ok(())
    })?;
    let schema =
        Header::of(&census.game, census.columns).schema(census.columns, Some(&summary.digest));
    let stamped = |batch: RecordBatch| {
        RecordBatch::try_new(schema.clone(), batch.columns().into())
            .expect("only the metadata differs")
    };
    Ok((batches.into_iter().map(stamped).collect(), summary))
}
