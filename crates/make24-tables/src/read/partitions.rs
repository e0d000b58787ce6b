//! Hive partitions: a folder named `key=value` gives a column to every file below it.

use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray};
use percent_encoding::percent_decode_str;

use super::Clues;

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// One folder's column, and its value.
pub(super) struct Partition {
    pub key: String,
    pub value: Option<String>,
}

/// The partitions of `file`, which is or lies under the path that the user `named`. Folders such as
/// `lr=0.1` are common outside data sets, so of those in `named` itself only a target counts.
pub(super) fn partitions(file: &Path, named: &Path, clues: &Clues<'_>) -> Vec<Partition> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut found: Vec<Partition> = Vec::new();
    for folder in file.ancestors().skip(1) {
        let pair = folder.file_name().and_then(|name| name.to_str()?.split_once('='));
        let Some((key, value)) = pair.filter(|(key, _)| !key.is_empty()) else { continue };
        let (key, is_inside) = (decoded(key), !named.starts_with(folder));
        if (is_inside || (clues.is_setting)(&key)) && found.iter().all(|inner| inner.key != key) {
            found.insert(0, Partition { key, value: (value != NULL).then(|| decoded(value)) });
        }
    }
    found
}

impl Partition {
    /// The value as a number, unless writing that out would change it, as it would `007`.
    pub fn whole(&self) -> Option<i64> {
        let value = self.value.as_ref()?;
        value.parse().ok().filter(|whole: &i64| whole.to_string() == *value)
    }

    /// The value in so many rows, as a number or as text.
    pub fn column(&self, rows: usize, is_numeric: bool) -> ArrayRef {
        match is_numeric {
            true => Arc::new(Int64Array::from(vec![self.whole(); rows])),
            false => Arc::new(StringArray::from(vec![self.value.as_deref(); rows])),
        }
    }
}
