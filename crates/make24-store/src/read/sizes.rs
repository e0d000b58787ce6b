//! A table of several hand sizes holds the whole census of each, which its column `size` tells apart.

use arrow_array::{BooleanArray, RecordBatch};
use arrow_schema::ArrowError;
use arrow_select::filter::filter_record_batch;
use make24_census::Column;

use super::Stored;
use crate::format::row::Typed;

impl Stored {
    /// Makes each of these censuses read only its own rows of the file that they share.
    pub(crate) fn sharing_a_file(mut censuses: Vec<Self>) -> Vec<Self> {
        let sizes = Vec::from_iter(censuses.iter().map(|census| census.game.cards as i64));
        for census in censuses.iter_mut().filter(|_| sizes.len() > 1) {
            census.sizes_in_file.clone_from(&sizes);
        }
        censuses
    }

    /// The rows of `batch` that belong to this census. The column `size` is at position `at`.
    pub(super) fn own_rows(
        &self,
        batch: &RecordBatch,
        at: usize,
    ) -> Result<RecordBatch, ArrowError> {
        let Typed::Whole(sizes) = Typed::of(batch, at, Column::Size, true)? else {
            unreachable!("a size is a whole number")
        };
        // A row that belongs to none of the censuses would pass every check.
        if !sizes.iter().all(|size| size.is_some_and(|size| self.sizes_in_file.contains(&size))) {
            return Err(ArrowError::ParseError("a row's `size` is none of its game's".into()));
        }
        let is_own = BooleanArray::from_unary(&sizes, |size| size == self.game.cards as i64);
        filter_record_batch(batch, &is_own)
    }
}
