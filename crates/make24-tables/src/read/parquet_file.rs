//! A user's Parquet file, read into types that hold each value as it is.

use std::fs::File;
use std::io;
use std::ops::ControlFlow::{self, Continue};
use std::sync::Arc;

use arrow_array::{ArrayRef, NullArray, RecordBatch};
use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef, TimeUnit};
use base64::prelude::*;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};
use parquet::basic::{ConvertedType, Type as PhysicalType};
use parquet::column::page::PageReader;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::Int96Type;
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::file::serialized_reader::SerializedPageReader;

use super::arrow_file::refuse_int128_in_stream;
use super::{BATCH_BYTES, BATCH_ROWS};
use crate::error::broken;
use crate::{Error, Result};

/// Rows that are read to see how wide a row is once its dictionaries are spelt out.
const PROBED_ROWS: usize = 16;
/// A column chunk up to this size is taken for one page, which spares counting them.
const SMALL_CHUNK_BYTES: i64 = 1 << 20;

pub(crate) struct ParquetFile {
    name: String,
    file: Arc<File>,
    reader: ArrowReaderMetadata,
    /// The columns that Arrow cannot hold as they are, each with the reason.
    inexact: Vec<(String, &'static str)>,
}

/// `field` as it is to be read. `unit_of_next_leaf` has a unit for each leaf that needs its own.
pub(super) fn readable(
    field: &FieldRef,
    unit_of_next_leaf: &mut impl FnMut() -> Option<TimeUnit>,
) -> FieldRef {
    let mut inner = |field| readable(field, unit_of_next_leaf);
    let data_type = match field.data_type() {
        DataType::List(item) => DataType::List(inner(item)),
        DataType::LargeList(item) => DataType::LargeList(inner(item)),
        DataType::ListView(item) => DataType::ListView(inner(item)),
        DataType::LargeListView(item) => DataType::LargeListView(inner(item)),
        DataType::FixedSizeList(item, size) => DataType::FixedSizeList(inner(item), *size),
        DataType::Map(entries, sorted) => DataType::Map(inner(entries), *sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
        leaf => {
            // A dictionary's keys may be too narrow for a batch that spans row groups.
            let values = if let DataType::Dictionary(_, values) = leaf { values } else { leaf };
            match (values, unit_of_next_leaf()) {
                (DataType::Timestamp(_, zone), Some(unit)) => {
                    DataType::Timestamp(unit, zone.clone())
                }
                _ => values.clone(),
            }
        }
    };
    let plain = Field::new(field.name(), data_type, field.is_nullable());
    plain.with_metadata(field.metadata().clone()).into()
}

fn pages(
    file: &Arc<File>,
    group: &RowGroupMetaData,
    chunk: &ColumnChunkMetaData,
) -> parquet::errors::Result<SerializedPageReader<File>> {
    SerializedPageReader::new(file.clone(), chunk, group.num_rows() as usize, None)
}

/// The unit in which 64 bits hold every INT96 timestamp of a leaf. Nanoseconds reach only from
/// 1677 to 2262.
fn exact_unit(
    file: &Arc<File>,
    metadata: &ParquetMetaData,
    leaf: usize,
) -> parquet::errors::Result<Option<TimeUnit>> {
    let (mut in_nanoseconds, mut in_microseconds) = (true, true);
    for group in metadata.row_groups() {
        let chunk = group.column(leaf);
        let pages = Box::new(pages(file, group, chunk)?);
        let mut reader = ColumnReaderImpl::<Int96Type>::new(chunk.column_descr_ptr(), pages);
        loop {
            let (mut definitions, mut repetitions, mut values) =
                (Vec::new(), Vec::new(), Vec::new());
            let (records, ..) = reader.read_records(
                BATCH_ROWS,
                Some(&mut definitions),
                Some(&mut repetitions),
                &mut values,
            )?;
            for value in &values {
                // Each of these wraps where it does not fit, and is then far from the coarser one.
                let (nanos, micros) = (value.to_nanos(), value.to_micros());
                let micros_fit = (micros / 1_000_000).abs_diff(value.to_seconds()) <= 1;
                in_nanoseconds &= micros_fit && (nanos / 1_000).abs_diff(micros) <= 1;
                in_microseconds &= micros_fit && nanos == micros.wrapping_mul(1_000);
            }
            if records == 0 {
                break;
            }
        }
    }
    let microseconds = in_microseconds.then_some(TimeUnit::Microsecond);
    Ok(in_nanoseconds.then_some(TimeUnit::Nanosecond).or(microseconds))
}

impl ParquetFile {
    pub fn open(name: String, file: File) -> Result<Self> {
        let broken = &broken(&name, "Parquet");
        let footer = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(broken)?;
        let mut pairs = footer.file_metadata().key_value_metadata().into_iter().flatten();
        let schema = pairs
            .find(|pair| pair.key == ARROW_SCHEMA_META_KEY)
            .and_then(|pair| pair.value.as_ref());
        let schema = schema.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
        refuse_int128_in_stream(&name, schema.unwrap_or_default().as_slice())?;
        Self::load(name.clone(), Arc::new(file), footer).map_err(broken)
    }

    fn load(
        name: String,
        file: Arc<File>,
        footer: ParquetMetaData,
    ) -> parquet::errors::Result<Self> {
        let as_written = ArrowReaderMetadata::try_new(footer.into(), ArrowReaderOptions::new())?;
        let (metadata, leaves) = (as_written.metadata(), as_written.parquet_schema());
        let (mut units, mut inexact) = (Vec::new(), Vec::new());
        for (at, leaf) in leaves.columns().iter().enumerate() {
            let column = || leaves.get_column_root(at).name().to_owned();
            let is_int96 = leaf.physical_type() == PhysicalType::INT96;
            let unit = if is_int96 { exact_unit(&file, metadata, at)? } else { None };
            if is_int96 && unit.is_none() {
                inexact.push((column(), "it has both nanoseconds and dates outside 1677 to 2262"));
            }
            if leaf.converted_type() == ConvertedType::INTERVAL {
                inexact.push((column(), "an interval would lose its months"));
            }
            units.push(unit);
        }
        let mut units = units.into_iter();
        let fields = as_written.schema().fields().iter();
        let fields: Vec<_> = fields.map(|field| readable(field, &mut || units.next()?)).collect();
        let schema = Schema::new_with_metadata(fields, as_written.schema().metadata().clone());
        let options = ArrowReaderOptions::new().with_schema(schema.into());
        let reader = ArrowReaderMetadata::try_new(metadata.clone(), options)?;
        Ok(Self { name, file, reader, inexact })
    }

    pub fn schema(&self) -> SchemaRef {
        self.reader.schema().clone()
    }

    pub fn metadata(&self) -> Arc<ParquetMetaData> {
        self.reader.metadata().clone()
    }

    /// A value from the footer, or else from the Arrow schema in it.
    pub fn metadata_value(&self, key: &str) -> Option<&str> {
        let mut footer =
            self.reader.metadata().file_metadata().key_value_metadata().into_iter().flatten();
        let in_footer = footer.find(|pair| pair.key == key).and_then(|pair| pair.value.as_deref());
        in_footer.or(self.reader.schema().metadata().get(key).map(String::as_str))
    }

    pub fn rows(&self) -> u64 {
        self.reader.metadata().file_metadata().num_rows().unsigned_abs()
    }

    pub fn reopen(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Refuses the first column that text would change.
    pub fn check_text(&self) -> Result<()> {
        self.inexact.first().map_or(Ok(()), |(column, cause)| {
            Err(Error::NotText { column: column.clone(), cause: (*cause).into() })
        })
    }

    /// What the reader holds at once: the footer, and a page of each column as it is stored and
    /// unpacked.
    pub fn reading_bytes(&self) -> Result<usize> {
        let of_chunk = |group, chunk: &ColumnChunkMetaData| -> parquet::errors::Result<i64> {
            let bytes = chunk.compressed_size() + chunk.uncompressed_size();
            let mut count = 0;
            if bytes > SMALL_CHUNK_BYTES {
                let mut pages = pages(&self.file, group, chunk)?;
                while pages.peek_next_page()?.is_some() {
                    pages.skip_next_page()?;
                    count += 1;
                }
            }
            // Pages differ in size, and a dictionary is held beside them.
            Ok(bytes.min(3 * bytes / count.max(1)))
        };
        let mut most = 0;
        for group in self.reader.metadata().row_groups() {
            let chunks = group.columns().iter().map(|chunk| of_chunk(group, chunk));
            most = chunks
                .sum::<parquet::errors::Result<i64>>()
                .map_err(broken(&self.name, "Parquet"))?
                .max(most);
        }
        // A copy of the file builds a footer of its own.
        Ok(most as usize + 2 * self.reader.metadata().memory_size())
    }

    fn batches(
        &self,
        columns: &[usize],
        rows: usize,
    ) -> parquet::errors::Result<ParquetRecordBatchReader> {
        let file = self.reopen().map_err(ParquetError::from)?;
        let projection =
            ProjectionMask::roots(self.reader.parquet_schema(), columns.iter().copied());
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.reader.clone());
        builder.with_projection(projection).with_batch_size(rows).build()
    }

    /// About [`BATCH_BYTES`] of these columns.
    fn batch_rows(&self, columns: &[usize]) -> parquet::errors::Result<usize> {
        let groups = self.reader.metadata().row_groups().iter();
        let stored = groups.map(|group| group.total_byte_size() / group.num_rows().max(1)).max();
        let probe = self.batches(columns, PROBED_ROWS)?.next().transpose()?;
        let probed = probe.map_or(0, |batch| batch.get_array_memory_size() / PROBED_ROWS);
        let widest = probed.max(stored.unwrap_or(0) as usize).max(1);
        Ok((BATCH_BYTES / widest).clamp(1, BATCH_ROWS))
    }

    /// Visits the rows in order. Only the sorted `columns` are read, and the others are all null.
    pub fn read<E: From<Error>>(
        &self,
        columns: &[usize],
        visit: &mut dyn FnMut(RecordBatch) -> std::result::Result<ControlFlow<()>, E>,
    ) -> std::result::Result<ControlFlow<()>, E> {
        let batches = self.batch_rows(columns).and_then(|rows| self.batches(columns, rows));
        for batch in batches.map_err(broken(&self.name, "Parquet"))? {
            let batch = batch.map_err(broken(&self.name, "Parquet"))?;
            let column = |(at, field): (usize, &FieldRef)| match columns.binary_search(&at) {
                Ok(read) => (batch.schema_ref().fields()[read].clone(), batch.column(read).clone()),
                Err(_) => (
                    Field::new(field.name(), DataType::Null, true).into(),
                    Arc::new(NullArray::new(batch.num_rows())) as ArrayRef,
                ),
            };
            let (fields, arrays): (Vec<_>, _) =
                self.reader.schema().fields().iter().enumerate().map(column).unzip();
            let whole = RecordBatch::try_new(Schema::new(fields).into(), arrays);
            if visit(whole.map_err(broken(&self.name, "Parquet"))?)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(Continue(()))
    }
}
