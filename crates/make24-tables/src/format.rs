//! The kinds of file that can be written, by their names.

use std::path::{Path, PathBuf};

/// Endings that promise a format in which no census is written.
const OTHER_FORMATS: &str = "7z arrow avro br bz2 db dta duckdb feather gz gzip h5 hdf5 htm html ipc \
    json jsonlines lz4 md npy npz ods orc parq pickle pkl pq psv rds sav snappy sqlite tab tar tgz \
    txt xls xlsx xml xz yaml yml zip zst zstd";

/// A kind of file that a census can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Parquet,
    Csv,
    Tsv,
    JsonLines,
}

/// What follows the last dot of a file's name, in lower case.
pub(crate) fn ending(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().rsplit_once('.')?.1.to_ascii_lowercase())
}

impl Format {
    /// The format that the ending names, in any letter case.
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

/// How a file is compressed as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    Gzip,
    Zstd,
}

impl Packing {
    /// `x.csv.gz` is `x.csv` and gzip.
    pub fn split(path: &Path) -> (PathBuf, Option<Self>) {
        match ending(path).as_deref() {
            Some("gz" | "gzip") => (path.with_extension(""), Some(Self::Gzip)),
            Some("zst" | "zstd") => (path.with_extension(""), Some(Self::Zstd)),
            _ => (path.into(), None),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }
}

/// The formats whose columns have types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Typed {
    Parquet,
    ArrowFile,
    ArrowStream,
}

/// A kind of file that a user's own table can be written back as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableFormat {
    Text(Format, Option<Packing>),
    Typed(Typed),
    Workbook,
}

impl TableFormat {
    pub fn of(path: &Path) -> Option<Self> {
        let (plain, packing) = Packing::split(path);
        Some(match (Format::of(&plain), ending(path)?.as_str()) {
            (_, "parquet") => Self::Typed(Typed::Parquet),
            (_, "arrow" | "feather") => Self::Typed(Typed::ArrowFile),
            (_, "arrows") => Self::Typed(Typed::ArrowStream),
            (_, "xlsx") => Self::Workbook,
            (None | Some(Format::Parquet), _) => return None,
            (Some(text), _) => Self::Text(text, packing),
        })
    }
}
