//! Reads a stored census into memory, with the types that make24 writes.

use std::sync::Arc;

use arrow_array::builder::{Int64Builder, ListBuilder, StringBuilder};
use arrow_array::{Array, ArrayRef, RecordBatch, StringArray};
use arrow_schema::{ArrowError, DataType};
use make24_census::{By, Column, Progress, Resources, Summary};
use serde::de::DeserializeOwned;

use crate::format::header::Header;
use crate::format::row::Typed;
use crate::read::StoredBatch;
use crate::{Result, Stored};

/// Arrays grow by doubling, and each has some bytes of its own.
const SLACK: f64 = 1.5;

/// Reads a column of lists from their JSON.
fn lists<T: DeserializeOwned>(
    texts: &StringArray,
) -> std::result::Result<Vec<Option<Vec<Option<T>>>>, ArrowError> {
    let lists = texts.iter().map(|text| text.map(serde_json::from_str).transpose());
    lists
        .collect::<serde_json::Result<_>>()
        .map_err(|cause| ArrowError::CastError(cause.to_string()))
}

fn array(
    &StoredBatch { batch, has_nulls, .. }: &StoredBatch<'_>,
    at: usize,
    column: Column,
) -> std::result::Result<ArrayRef, ArrowError> {
    let (field, stored) = (column.field(), batch.column(at));
    // Text may be JSON as it was read, or stand for a null.
    if stored.data_type() == field.data_type() && *field.data_type() != DataType::Utf8 {
        return Ok(stored.clone());
    }
    Ok(match (Typed::of(batch, at, column, has_nulls)?, field.data_type()) {
        (Typed::Text(texts), DataType::List(item)) if item.data_type().is_numeric() => {
            let mut builder = ListBuilder::new(Int64Builder::new());
            builder.extend(lists::<i64>(&texts)?);
            Arc::new(builder.finish())
        }
        (Typed::Text(texts), DataType::List(_)) => {
            let mut builder = ListBuilder::new(StringBuilder::new());
            builder.extend(lists::<String>(&texts)?);
            Arc::new(builder.finish())
        }
        (Typed::Text(texts), _) => Arc::new(texts),
        (Typed::Whole(wholes), _) => Arc::new(wholes),
        (Typed::Real(reals), _) => Arc::new(reals),
        (Typed::Flag(flags), _) => Arc::new(flags),
        (Typed::Unread, _) => unreachable!("it has just been read"),
    })
}

impl Stored {
    /// Loads the rows, in at least one batch, and their totals.
    pub fn load(
        &self,
        resources: &Resources,
        progress: &dyn Progress,
    ) -> Result<(Vec<RecordBatch>, Summary)> {
        let (game, columns) = (&self.game, self.columns);
        let rows = By::of(columns).rows(game.dealer().count(), game.targets.len());
        let bytes = SLACK * rows as f64 * Column::row_bytes(columns, game) as f64;
        let summary = self.summary(resources, bytes as usize, progress, &mut |_| ())?;
        let header = Header {
            weights: self.header.as_ref().and_then(|header| header.weights.clone()),
            ..Header::of(game, columns)
        };
        let schema = header.schema(columns, Some(&summary.digest));
        let mut batches = Vec::new();
        self.each_batch(columns, &resources.cancel, &mut |stored: &StoredBatch<'_>| {
            let arrays = stored.places.iter().map(|&(column, at)| array(stored, at, column));
            let batch = arrays
                .collect::<std::result::Result<_, _>>()
                .and_then(|arrays| RecordBatch::try_new(schema.clone(), arrays));
            batches.push(batch.map_err(|cause| stored.damage(&cause))?);
            Result::Ok(())
        })?;
        Ok((batches, summary))
    }
}
