//! Arrow IPC, as a file with a footer or as a stream.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::ControlFlow::{self, Continue};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader, read_footer_length};
use arrow_schema::{Schema, SchemaRef};

use super::parquet_file::readable;
use super::signatures::Content;
use super::source::Source;
use crate::error::broken;
use crate::{Error, Result};

pub(super) struct ArrowFile {
    source: Source,
    pub schema: SchemaRef,
    pub rows: u64,
    /// The bytes of the largest batch, which is read whole.
    pub batch_bytes: usize,
}

fn reader(source: &Source) -> Result<Box<dyn RecordBatchReader>> {
    let broken = broken(&source.name(), "Arrow");
    Ok(if source.content == Content::ArrowFile {
        Box::new(FileReader::try_new_buffered(source.bytes()?, None).map_err(broken)?)
    } else {
        Box::new(StreamReader::try_new_buffered(source.bytes()?, None).map_err(broken)?)
    })
}

/// Refuses a column of polars' 128-bit integers, at which Arrow's reader would panic. Any other fault
/// in the schema is left for that reader to report.
fn refuse_int128(file: &str, schema: Option<arrow_ipc::Schema<'_>>) -> Result<()> {
    fn has_int128(field: &arrow_ipc::Field<'_>) -> bool {
        field.type_as_int().is_some_and(|int| int.bitWidth() > 64)
            || field.children().into_iter().flatten().any(|child| has_int128(&child))
    }
    match schema.and_then(|schema| schema.fields()?.iter().find(has_int128)) {
        Some(field) => Err(Error::Int128 {
            file: file.into(),
            column: field.name().unwrap_or_default().into(),
        }),
        None => Ok(()),
    }
}

/// Checks the schema that `stream` starts with.
pub(super) fn refuse_int128_in_stream(file: &str, mut stream: impl Read) -> Result<()> {
    // A mark, and then the length of the message.
    let (mut prefix, mut message) = ([0; 8], Vec::new());
    _ = stream.read_exact(&mut prefix);
    _ = stream.take(u64::from_le_bytes(prefix) >> 32).read_to_end(&mut message);
    let message = arrow_ipc::root_as_message(&message).ok();
    refuse_int128(file, message.and_then(|message| message.header_as_schema()))
}

fn footer_of(mut file: File) -> Option<Vec<u8>> {
    // The length of the footer, and then a mark.
    let (mut end, mut footer) = ([0; 10], Vec::new());
    file.seek(SeekFrom::End(-10)).and_then(|_| file.read_exact(&mut end)).ok()?;
    let length = read_footer_length(end).ok()?;
    file.seek(SeekFrom::End(-10 - length as i64)).ok()?;
    file.take(length as u64).read_to_end(&mut footer).ok().map(|_| footer)
}

impl ArrowFile {
    pub fn open(source: Source) -> Result<Self> {
        if source.content == Content::ArrowFile {
            let footer = footer_of(source.bytes()?).unwrap_or_default();
            let footer = arrow_ipc::root_as_footer(&footer).ok();
            refuse_int128(&source.name(), footer.and_then(|footer| footer.schema()))?;
        } else {
            refuse_int128_in_stream(&source.name(), source.bytes()?)?;
        }
        let batches = reader(&source)?;
        let stored = batches.schema();
        let fields: Vec<_> =
            stored.fields().iter().map(|field| readable(field, &mut || None)).collect();
        let schema = Schema::new_with_metadata(fields, stored.metadata().clone()).into();
        let (mut rows, mut batch_bytes, broken) = (0, 0, &broken(&source.name(), "Arrow"));
        for batch in batches {
            let batch = batch.map_err(broken)?;
            rows += batch.num_rows() as u64;
            batch_bytes = super::bytes_of(&batch).max(batch_bytes);
        }
        Ok(Self { source, schema, rows, batch_bytes })
    }

    /// Visits the batches as they are stored, with their dictionaries spelt out.
    pub fn read<E: From<Error>>(
        &self,
        visit: &mut dyn FnMut(RecordBatch) -> std::result::Result<ControlFlow<()>, E>,
    ) -> std::result::Result<ControlFlow<()>, E> {
        let plain = |stored: RecordBatch| {
            let columns = stored.columns().iter().zip(self.schema.fields());
            let columns =
                columns.map(|(column, field)| arrow_cast::cast(column, field.data_type()));
            RecordBatch::try_new(
                self.schema.clone(),
                columns.collect::<std::result::Result<_, _>>()?,
            )
        };
        let broken = &broken(&self.source.name(), "Arrow");
        for batch in reader(&self.source)? {
            if visit(batch.and_then(plain).map_err(broken)?)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(Continue(()))
    }
}
