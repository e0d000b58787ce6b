//! `threshold --out`: a row for each target.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use make24_census::Spelling;
use make24_store::{Derivation, Derived};

use super::Threshold;

pub fn rows(all: &[Threshold], game: &Spelling) -> RecordBatch {
    let sizes = |size: fn(&Threshold) -> Option<usize>| -> ArrayRef {
        Arc::new(Int64Array::from_iter(all.iter().map(|found| Some(size(found)? as i64))))
    };
    let failures = StringArray::from_iter(all.iter().map(|found| found.largest_failure.as_deref()));
    let columns: [(_, ArrayRef, _); 4] = [
        (
            "target",
            Arc::new(Int64Array::from_iter_values(all.iter().map(|found| found.target))),
            false,
        ),
        ("threshold", sizes(|found| found.threshold), true),
        ("holds_from", sizes(Threshold::settled_from), true),
        ("largest_failure", Arc::new(failures), true),
    ];
    let batch = RecordBatch::try_from_iter_with_nullable(columns);
    Derived::new(Derivation::Thresholds, &BTreeMap::from([("game", game)]))
        .stamp(batch.expect("each has a cell for each target"))
}
