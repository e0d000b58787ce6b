//! Parquet to Parquet. The user's columns are copied byte for byte, so that every type comes out as
//! it went in, whether or not Arrow has a name for it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use parquet::arrow::arrow_writer::{
    ArrowColumnWriter, ArrowRowGroupWriterFactory, PageKey, PageStore, PageStoreArgs,
    PageStoreFactory, compute_leaves,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, encode_arrow_schema};
use parquet::basic::ColumnOrder;
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::{KeyValue, ParquetMetaData};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::zstd_properties;
use crate::Pending;

/// These keys restate the schema, and their readers would then not see the added columns. Without
/// them they read Parquet's own schema, which has the same types.
const OTHER_SCHEMAS: [&str; 2] =
    ["org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema"];
/// In a row group of more rows, the added columns wait for its end in temporary files.
const ROWS_IN_MEMORY: i64 = 100_000;

pub(super) struct ParquetCopy {
    input: File,
    metadata: Arc<ParquetMetaData>,
    writer: SerializedFileWriter<Pending>,
    factory: ArrowRowGroupWriterFactory,
    /// The row group that is being filled, its added columns, and how many rows they have.
    group: usize,
    columns: Vec<ArrowColumnWriter>,
    rows: usize,
}

/// The Arrow schema that the file's writer stored, with `added` after its own fields.
fn extended_arrow_schema(encoded: &str, added: &Schema) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let own = arrow_ipc::convert::try_schema_from_ipc_buffer(&bytes).ok()?;
    let fields: Vec<_> = own.fields().iter().chain(added.fields()).cloned().collect();
    let metadata = own.metadata().clone().into_iter().chain(added.metadata().clone()).collect();
    Some(encode_arrow_schema(&Schema::new_with_metadata(fields, metadata)))
}

impl ParquetCopy {
    pub fn new(
        input: File,
        metadata: Arc<ParquetMetaData>,
        added: SchemaRef,
        out: Pending,
    ) -> Result<Self> {
        let own = metadata.file_metadata();
        let added_root = ArrowSchemaConverter::new().convert(&added)?.root_schema_ptr();
        let fields = [own.schema().get_fields(), added_root.get_fields()].concat();
        let root = Type::group_type_builder(own.schema().name()).with_fields(fields).build()?;

        let mut pairs: Vec<KeyValue> = own.key_value_metadata().cloned().unwrap_or_default();
        pairs.retain(|pair| {
            !OTHER_SCHEMAS.contains(&pair.key.as_str()) && !added.metadata().contains_key(&pair.key)
        });
        pairs.extend(added.metadata().iter().map(|(key, value)| {
            parquet::file::metadata::KeyValue::new(key.clone(), value.clone())
        }));
        for pair in pairs.iter_mut().filter(|pair| pair.key == ARROW_SCHEMA_META_KEY) {
            let extended = pair.value.as_ref().and_then(|own| extended_arrow_schema(own, &added));
            let unreadable =
                || parquet::errors::ParquetError::General("its Arrow schema is unreadable".into());
            pair.value = Some(extended.ok_or_else(unreadable)?);
        }
        // A page index for only some of the columns would trip readers that expect all or none.
        let properties = zstd_properties()
            .set_key_value_metadata(Some(pairs).filter(|pairs| !pairs.is_empty()))
            .set_statistics_enabled(parquet::file::properties::EnabledStatistics::Chunk)
            .set_offset_index_disabled(true);
        let properties = Arc::new(properties.build());

        let added_alone = SerializedFileWriter::new(io::sink(), added_root, properties.clone())?;
        let mut factory = ArrowRowGroupWriterFactory::new(&added_alone, added);
        if metadata.row_groups().iter().any(|group| group.num_rows() > ROWS_IN_MEMORY) {
            factory = factory.with_page_store_factory(Arc::new(SpillToDisk));
        }
        Ok(Self {
            writer: SerializedFileWriter::new(out, root.into(), properties)?,
            columns: factory.create_column_writers(0)?,
            input,
            metadata,
            factory,
            group: 0,
            rows: 0,
        })
    }

    /// Takes the added columns of the next rows. Each has one leaf.
    pub fn write(&mut self, added: &RecordBatch) -> Result<()> {
        let mut taken = 0;
        while let Some(group) = self.metadata.row_groups().get(self.group) {
            let lacking = group.num_rows() as usize - self.rows;
            let some = added.slice(taken, lacking.min(added.num_rows() - taken));
            let fields = some.schema_ref().fields().iter();
            for ((field, array), column) in fields.zip(some.columns()).zip(&mut self.columns) {
                compute_leaves(field, array)?.iter().try_for_each(|leaf| column.write(leaf))?;
            }
            taken += some.num_rows();
            self.rows += some.num_rows();
            if some.num_rows() < lacking {
                break;
            }
            self.close_group()?;
        }
        Ok(())
    }

    fn close_group(&mut self) -> Result<()> {
        let added = std::mem::replace(&mut self.columns, self.factory.create_column_writers(0)?);
        let group = self.metadata.row_group(self.group);
        self.group += 1;
        if std::mem::take(&mut self.rows) == 0 {
            return Ok(());
        }
        let mut out = self.writer.next_row_group()?;
        for (at, column) in group.columns().iter().enumerate() {
            let mut metadata = column.clone().into_builder();
            // The copy declares the order of the column's type, which these need not follow.
            if self.metadata.file_metadata().column_order(at) == ColumnOrder::UNKNOWN {
                metadata = metadata.clear_statistics();
            }
            // Some writers say 0 where there is no dictionary.
            if column.dictionary_page_offset() == Some(0) {
                metadata = metadata.set_dictionary_page_offset(None);
            }
            let chunk = ColumnCloseResult {
                bytes_written: column.compressed_size().unsigned_abs(),
                rows_written: group.num_rows().unsigned_abs(),
                metadata: metadata.build()?,
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            out.append_column(&self.input, chunk)?;
        }
        added.into_iter().try_for_each(|column| column.close()?.append_to_row_group(&mut out))?;
        out.close().map(drop)
    }

    pub fn finish(self) -> Result<Pending> {
        if self.group < self.metadata.num_row_groups() {
            let short = "the input has fewer rows than its footer says";
            return Err(parquet::errors::ParquetError::General(short.into()));
        }
        self.writer.into_inner()
    }
}

#[derive(Debug)]
struct SpillToDisk;

impl PageStoreFactory for SpillToDisk {
    fn create(&self, _: &PageStoreArgs<'_>) -> Result<Box<dyn PageStore>> {
        Ok(Box::new(SpilledPages { file: tempfile::tempfile()?, starts: vec![0] }))
    }
}

/// Pages end to end in a temporary file.
struct SpilledPages {
    file: File,
    /// Where each page starts, and where the next would.
    starts: Vec<u64>,
}

impl PageStore for SpilledPages {
    fn put(&mut self, page: Bytes) -> Result<PageKey> {
        let key = PageKey::new(self.starts.len() as u64 - 1);
        let start = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(&page)?;
        self.starts.push(start + page.len() as u64);
        Ok(key)
    }

    fn take(&mut self, key: PageKey) -> Result<Bytes> {
        let number = key.get() as usize;
        let mut page = vec![0; (self.starts[number + 1] - self.starts[number]) as usize];
        self.file.seek(SeekFrom::Start(self.starts[number]))?;
        self.file.read_exact(&mut page)?;
        Ok(page.into())
    }
}
