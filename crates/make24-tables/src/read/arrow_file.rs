//! Arrow IPC, as a file with a footer or as a stream.

use std::ops::ControlFlow::{self, Continue};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, Schema, SchemaRef};

use super::parquet_file::readable;
use super::signatures::Content;
use super::source::Source;
use crate::{Error, Result};

pub(super) struct ArrowFile {
    source: Source,
    pub schema: SchemaRef,
    pub rows: u64,
    /// The bytes of the largest batch, which is read whole.
    pub batch_bytes: usize,
}

fn broken(source: &Source) -> impl Fn(ArrowError) -> Error {
    |cause| Error::Broken { file: source.name(), format: "Arrow", cause: cause.to_string() }
}

fn reader(source: &Source) -> Result<Box<dyn RecordBatchReader>> {
    Ok(if source.content == Content::ArrowFile {
        Box::new(FileReader::try_new_buffered(source.bytes()?, None).map_err(broken(source))?)
    } else {
        Box::new(StreamReader::try_new_buffered(source.bytes()?, None).map_err(broken(source))?)
    })
}

impl ArrowFile {
    pub fn open(source: Source) -> Result<Self> {
        let batches = reader(&source)?;
        let stored = batches.schema();
        let fields: Vec<_> =
            stored.fields().iter().map(|field| readable(field, &mut || None)).collect();
        let schema = Schema::new_with_metadata(fields, stored.metadata().clone()).into();
        let (mut rows, mut batch_bytes) = (0, 0);
        for batch in batches {
            let batch = batch.map_err(broken(&source))?;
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
        for batch in reader(&self.source)? {
            if visit(batch.and_then(plain).map_err(broken(&self.source))?)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(Continue(()))
    }
}
