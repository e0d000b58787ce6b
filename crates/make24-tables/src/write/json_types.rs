//! Gives columns that were read from JSON their types, for Parquet and Arrow.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, Int64Array, ListArray, RecordBatch, StringArray};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use serde::de::DeserializeOwned;

use crate::Cells;
use crate::literal::{rewrite_non_finite, without_half_pairs};
use crate::read::Shape;

/// `shapes` has an entry for each of the first columns. One of JSON with no single type stays text.
pub(super) fn typed(
    batch: &RecordBatch,
    shapes: &[Option<Shape>],
) -> Result<RecordBatch, ArrowError> {
    let mut fields = batch.schema_ref().fields().to_vec();
    let mut columns = batch.columns().to_vec();
    for (at, shape) in shapes.iter().enumerate() {
        let Some(shape) = shape else { continue };
        let raw = batch.column(at).as_string::<i32>();
        columns[at] = match &shape.data_type() {
            None | Some(DataType::Utf8) => {
                let mut cells = Cells::new(batch, at).expect("JSON is text");
                let text =
                    |row| (raw.is_valid(row) && raw.value(row) != "null").then(|| cells.text(row));
                Arc::new((0..raw.len()).map(text).collect::<StringArray>())
            }
            Some(data_type) => match whole_numbers(raw, data_type) {
                Some(array) => array,
                None => decoded(raw, data_type)?,
            },
        };
        fields[at] = Field::new(fields[at].name(), columns[at].data_type().clone(), true).into();
    }
    let schema = Schema::new_with_metadata(fields, batch.schema_ref().metadata().clone());
    RecordBatch::try_new(schema.into(), columns)
}

/// Targets and hands are in every row, so they do not go through Arrow's unoptimised decoder.
fn whole_numbers(raw: &StringArray, data_type: &DataType) -> Option<ArrayRef> {
    fn parsed<T: DeserializeOwned>(raw: &StringArray) -> Option<Vec<Option<T>>> {
        raw.iter().map(|cell| serde_json::from_str(cell.unwrap_or("null")).ok()).collect()
    }
    if *data_type == DataType::Int64 {
        Some(Arc::new(Int64Array::from(parsed::<i64>(raw)?)))
    } else if *data_type == DataType::new_list(DataType::Int64, true) {
        let lists = parsed::<Vec<Option<i64>>>(raw)?;
        Some(Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists)))
    } else {
        None
    }
}

fn decoded(raw: &StringArray, data_type: &DataType) -> Result<ArrayRef, ArrowError> {
    let schema = Schema::new(vec![Field::new("v", data_type.clone(), true)]);
    let mut decoder = arrow_json::ReaderBuilder::new(schema.into())
        .with_batch_size(raw.len() + 1)
        .build_decoder()?;
    for cell in raw {
        // Arrow reads `NaN` from a string, and takes no half of a surrogate pair.
        let cell = rewrite_non_finite(cell.unwrap_or("null"), |word| format!("\"{word}\""));
        decoder.decode(format!("{{\"v\":{}}}\n", without_half_pairs(&cell)).as_bytes())?;
    }
    let empty = || arrow_array::new_empty_array(data_type);
    Ok(decoder.flush()?.map_or_else(empty, |batch| batch.column(0).clone()))
}
