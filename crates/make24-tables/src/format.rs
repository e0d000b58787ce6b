//! The kinds of file that can be written, by their names.

use std::path::Path;

/// Endings that promise a format which make24 does not write.
const OTHER_FORMATS: &str = "7z arrow avro br bz2 db dta duckdb feather gz gzip h5 hdf5 htm html ipc \
    json jsonlines lz4 md npy npz ods orc parq pickle pkl pq psv rds sav snappy sqlite tab tar tgz \
    txt xls xlsx xml xz yaml yml zip zst zstd";

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Format {
    Parquet,
    Csv,
    Tsv,
    JsonLines,
}

/// What follows the last dot of a file's name, in lower case.
fn ending(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().rsplit_once('.')?.1.to_ascii_lowercase())
}

impl Format {
    /// By the ending, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match ending(path)?.as_str() {
            "parquet" => Some(Self::Parquet),
            "csv" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            _ => None,
        }
    }

    /// Whether the name is that of a file in some other format, such as `x.csv.gz`.
    pub fn is_other(path: &Path) -> bool {
        ending(path).is_some_and(|ending| OTHER_FORMATS.split(' ').any(|other| other == ending))
    }
}
