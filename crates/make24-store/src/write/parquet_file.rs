//! Parquet whose row groups are encoded on any thread and written by one, in order.

use std::io;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};
use make24_census::{Columns, Game, Storage};
use make24_core::parallel;
use make24_tables::{Context, Pending, zstd_properties};
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriterOptions,
    compute_leaves,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowWriter, encode_arrow_schema};
use parquet::basic::Encoding;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;

use crate::format::header::{Header, KEY};
use crate::{Error, Result};

/// With these limits, a row group's column is one page, and is encoded in few calls.
const PAGE_ROWS: usize = 1 << 17;
const ENCODED_ROWS: usize = 1 << 13;

/// One encoded row group.
pub(crate) struct Group(Vec<ArrowColumnChunk>);

pub(crate) struct Encoder {
    header: Header,
    columns: Columns,
    schema: SchemaRef,
    properties: WriterProperties,
    factory: ArrowRowGroupWriterFactory,
}

impl Encoder {
    pub fn new(game: &Game, columns: Columns) -> Result<Self> {
        let header = Header::of(game, columns);
        let schema = header.schema(columns, None);
        let mut properties = zstd_properties()
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_data_page_row_count_limit(PAGE_ROWS)
            .set_write_batch_size(ENCODED_ROWS);
        // A dictionary does nothing for values that seldom repeat; steps of 0 or 1 pack to nothing.
        for column in columns {
            let encoding = match column.storage() {
                Storage::Rising => Encoding::DELTA_BINARY_PACKED,
                Storage::Varied => Encoding::PLAIN,
                Storage::Repeating => continue,
            };
            let path = || column.name().into();
            properties = properties
                .set_column_dictionary_enabled(path(), false)
                .set_column_encoding(path(), encoding);
            // No one filters by the least and the greatest text.
            if *column.field().data_type() == DataType::Utf8 {
                properties =
                    properties.set_column_statistics_enabled(path(), EnabledStatistics::None);
            }
        }
        let properties = properties.build();
        let writer = ArrowWriter::try_new(io::sink(), schema.clone(), Some(properties.clone()));
        let (_, factory) =
            writer.and_then(ArrowWriter::into_serialized_writer).map_err(Error::Encoding)?;
        Ok(Self { header, columns, schema, properties, factory })
    }

    pub fn encode(&self, slices: &[RecordBatch]) -> Result<Group> {
        // Every census column has one leaf. The group's index matters only to encryption.
        let writers = self.factory.create_column_writers(0).map_err(Error::Encoding)?;
        let encode = |(at, mut writer): (usize, ArrowColumnWriter)| {
            for slice in slices {
                let leaves = compute_leaves(self.schema.field(at), slice.column(at))?;
                leaves.iter().try_for_each(|leaf| writer.write(leaf))?;
            }
            writer.close()
        };
        parallel::try_map(writers.into_iter().enumerate(), encode)
            .map(Group)
            .map_err(Error::Encoding)
    }

    pub fn start(&self, file: Pending) -> Result<ParquetFile> {
        let path = file.path().to_owned();
        let options = ArrowWriterOptions::new().with_properties(self.properties.clone());
        let writer = ArrowWriter::try_new_with_options(
            file,
            self.schema.clone(),
            options.with_skip_arrow_metadata(true),
        );
        Ok(ParquetFile(writer.and_then(ArrowWriter::into_serialized_writer).writing(&path)?.0))
    }

    /// The metadata is written last, since it has the digest.
    pub fn finish(
        &self,
        ParquetFile(mut writer): ParquetFile,
        digest: Option<&str>,
    ) -> Result<Pending> {
        let (path, schema) =
            (writer.inner().path().to_owned(), self.header.schema(self.columns, digest));
        // Some readers show only the footer's metadata, and others only the schema's.
        writer.append_key_value_metadata(KeyValue::new(
            KEY.into(),
            schema.metadata().get(KEY).cloned(),
        ));
        writer.append_key_value_metadata(KeyValue::new(
            ARROW_SCHEMA_META_KEY.into(),
            encode_arrow_schema(&schema),
        ));
        Ok(writer.into_inner().writing(&path)?)
    }
}

pub(crate) struct ParquetFile(SerializedFileWriter<Pending>);

impl ParquetFile {
    pub fn append(&mut self, group: Group) -> Result<()> {
        let path = self.0.inner().path().to_owned();
        let mut writer = self.0.next_row_group().writing(&path)?;
        group
            .0
            .into_iter()
            .try_for_each(|chunk| chunk.append_to_row_group(&mut writer))
            .writing(&path)?;
        Ok(writer.close().map(drop).writing(&path)?)
    }
}
