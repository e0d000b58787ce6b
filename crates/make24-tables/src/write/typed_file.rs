//! Parquet and Arrow files, whose columns have types. Each starts when its first batch comes.

use arrow_array::RecordBatch;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::Schema;
use parquet::arrow::ArrowWriter;
use parquet::errors::Result;

use super::zstd_properties;
use crate::Pending;
use crate::format::Typed;

/// A Parquet row group is closed at about this size.
const GROUP_BYTES: usize = 8 << 20;

pub(super) enum TypedFile {
    Parquet(ArrowWriter<Pending>),
    ArrowFile(FileWriter<Pending>),
    ArrowStream(StreamWriter<Pending>),
}

impl TypedFile {
    pub fn new(format: Typed, schema: &Schema, out: Pending) -> Result<Self> {
        Ok(match format {
            Typed::Parquet => {
                let properties = Some(zstd_properties().build());
                Self::Parquet(ArrowWriter::try_new(out, schema.clone().into(), properties)?)
            }
            Typed::ArrowFile => Self::ArrowFile(FileWriter::try_new(out, schema)?),
            Typed::ArrowStream => Self::ArrowStream(StreamWriter::try_new(out, schema)?),
        })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        match self {
            Self::Parquet(writer) => {
                writer.write(batch)?;
                if writer.memory_size() > GROUP_BYTES { writer.flush() } else { Ok(()) }
            }
            Self::ArrowFile(writer) => Ok(writer.write(batch)?),
            Self::ArrowStream(writer) => Ok(writer.write(batch)?),
        }
    }

    pub fn finish(self) -> Result<Pending> {
        match self {
            Self::Parquet(writer) => writer.into_inner(),
            Self::ArrowFile(writer) => Ok(writer.into_inner()?),
            Self::ArrowStream(writer) => Ok(writer.into_inner()?),
        }
    }
}
