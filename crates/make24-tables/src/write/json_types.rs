//! Gives columns that were read from JSON their types, for Parquet and Arrow.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, StringArray};
use arrow_schema::{ArrowError, DataType, Field, Schema};

use crate::Cells;
use crate::cells::literal::{rewrite_non_finite, with_json_escapes};
use crate::read::JsonType;

/// `json_types` has an entry for each of the first columns. One of JSON with no single type stays text.
pub(super) fn typed(
    batch: &RecordBatch,
    json_types: &[Option<JsonType>],
) -> Result<RecordBatch, ArrowError> {
    let mut fields = batch.schema_ref().fields().to_vec();
    let mut columns = batch.columns().to_vec();
    for (at, json_type) in json_types.iter().enumerate() {
        let Some(json_type) = json_type else { continue };
        let raw = batch.column(at).as_string::<i32>();
        columns[at] = match &json_type.data_type() {
            None | Some(DataType::Utf8) => {
                let mut cells = Cells::new(batch, at).expect("JSON is text");
                let text =
                    |row| (raw.is_valid(row) && raw.value(row) != "null").then(|| cells.text(row));
                Arc::new((0..raw.len()).map(text).collect::<StringArray>())
            }
            Some(data_type) => decoded(raw, data_type)?,
        };
        fields[at] = Field::new(fields[at].name(), columns[at].data_type().clone(), true).into();
    }
    let schema = Schema::new_with_metadata(fields, batch.schema_ref().metadata().clone());
    RecordBatch::try_new(schema.into(), columns)
}

fn decoded(raw: &StringArray, data_type: &DataType) -> Result<ArrayRef, ArrowError> {
    let mut decoder =
        arrow_json::ReaderBuilder::new_with_field(Field::new("", data_type.clone(), true))
            .with_batch_size(raw.len() + 1)
            .build_decoder()?;
    for cell in raw {
        // Arrow reads `NaN` from a string, and takes no half of a surrogate pair.
        let cell = rewrite_non_finite(cell.unwrap_or("null"), |word| format!("\"{word}\""));
        let cell = if cell.contains("\\u") {
            with_json_escapes(&cell, false)
        } else {
            cell.as_ref().into()
        };
        decoder.decode(cell.as_bytes())?;
        decoder.decode(b"\n")?;
    }
    let empty = || arrow_array::new_empty_array(data_type);
    Ok(decoder.flush()?.map_or_else(empty, |batch| batch.column(0).clone()))
}
