//! What can go wrong with a file.

mod puzzles;

use std::error::Error as StdError;
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use self::puzzles::{AnswerError, ColumnError, RowError};

/// A failure of the system to read or write.
#[derive(Clone, Debug, thiserror::Error)]
pub enum IoError {
    #[error("cannot read {}: {cause}; check the path", path.display())]
    Read { path: PathBuf, cause: String },
    #[error("cannot write {}: {cause}; check the path and its permissions", path.display())]
    Write { path: PathBuf, cause: String },
    #[error("cannot write {}: {cause}; make room there, or write somewhere else", path.display())]
    Full { path: PathBuf, cause: String },
    #[error("cannot use a temporary file: {0}; set TMPDIR to a folder with room")]
    Temporary(String),
}

/// Turns a library's error into one about a path.
pub trait Context<T> {
    fn reading(self, path: &Path) -> std::result::Result<T, IoError>;
    fn writing(self, path: &Path) -> std::result::Result<T, IoError>;
}

impl<T, E: StdError + 'static> Context<T> for std::result::Result<T, E> {
    fn reading(self, path: &Path) -> std::result::Result<T, IoError> {
        self.map_err(|error| IoError::Read { path: path.into(), cause: error.to_string() })
    }

    fn writing(self, path: &Path) -> std::result::Result<T, IoError> {
        self.map_err(|error| {
            // A temporary file's own name would only confuse.
            let cause = error.to_string().split(" at path ").next().unwrap_or_default().to_owned();
            let path = path.into();
            if is_lack_of_room(&error) {
                IoError::Full { path, cause }
            } else {
                IoError::Write { path, cause }
            }
        })
    }
}

fn is_lack_of_room(error: &(dyn StdError + 'static)) -> bool {
    let full = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
    let mut causes = std::iter::successors(Some(error), |error| (*error).source());
    causes
        .any(|cause| cause.downcast_ref::<io::Error>().is_some_and(|io| full.contains(&io.kind())))
}

/// Why a table cannot be read or written. `file` is a path, or "standard input".
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] IoError),
    #[error(transparent)]
    Columns(#[from] ColumnError),
    /// Whatever reads standard output, such as `head`, has all that it wants.
    #[error("the reader has gone")]
    ReaderGone,

    #[error("{} is a directory; name one file", .0.display())]
    InputIsDirectory(PathBuf),
    #[error("{} holds no file that ends as a table does, such as .csv or .jsonl; name the files", .0.display())]
    NoTables(PathBuf),
    #[error("--encoding: {0:?} is no known encoding; try utf-8, gbk, big5 or windows-1252")]
    UnknownEncoding(String),
    #[error("--sheet: {file} has no sheet {name:?}; its sheets are {sheets}")]
    NoSheet { file: String, name: String, sheets: String },
    #[error("{file} is {what}")]
    Unsupported { file: String, what: &'static str },
    #[error("{0} is empty; it should hold one hand a row")]
    Empty(String),
    #[error("{0} has no rows; it should hold one hand a row")]
    NoRows(String),
    #[error(
        "{file} line {line} is not {encoding} text; save it as UTF-8, or name its encoding, as in --encoding gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16le"
    )]
    NotInEncoding { file: String, line: usize, encoding: &'static str },
    #[error(
        "{file} has the column {column:?} of 128-bit integers, which Arrow lacks; cast it to Int64 or to text"
    )]
    Int128 { file: String, column: String },
    #[error(
        "{file} line {line}: a quote opens and does not close its cell; double it, or remove it"
    )]
    StrayQuote { file: String, line: u64 },
    #[error(
        "{0} is one JSON object with no rows, hand or answer; save an array of rows, or one row a line"
    )]
    OneJsonObject(String),
    #[error("{file} has several arrays that could be its rows, {keys}; save one of them alone")]
    SeveralArrays { file: String, keys: String },
    #[error("{file} has over {limit} different keys; save one row an object, with the same keys")]
    TooManyKeys { file: String, limit: usize },
    #[error("{file} is not sound {format}: {cause}")]
    Broken { file: String, format: &'static str, cause: String },

    #[error("{} already exists; pass --force to replace it, or choose another --out", .0.display())]
    Exists(PathBuf),
    #[error("{} is a directory; choose another --out", .0.display())]
    OutputIsDirectory(PathBuf),
    #[error("cannot tell a format from {}; end --out in .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx", .0.display())]
    UnknownFormat(PathBuf),
    #[error("the table does not fit an Excel sheet: {0}; write CSV or Parquet instead")]
    NotForExcel(String),
    #[error("the column {column:?} cannot be written as text ({cause}); write Parquet instead")]
    NotText { column: String, cause: String },
}

/// Words a library's error as a fault in the `format` of `file`.
pub(crate) fn broken<E: Display>(file: &str, format: &'static str) -> impl Fn(E) -> Error + use<E> {
    let file = file.to_owned();
    move |cause| Error::Broken { file: file.clone(), format, cause: cause.to_string() }
}

/// The result of reading or writing a table.
pub type Result<T> = std::result::Result<T, Error>;

#[test]
fn only_a_full_disk_is_told_to_make_room() {
    let advice = |kind| {
        let wrapped = parquet::errors::ParquetError::from(io::Error::from(kind));
        Err::<(), _>(wrapped).writing(Path::new("x")).unwrap_err().to_string()
    };
    assert!(advice(ErrorKind::StorageFull).contains("make room"));
    assert!(advice(ErrorKind::PermissionDenied).contains("permissions"));
}
