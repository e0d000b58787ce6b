//! From the paths that a user gives to a table.

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use super::arrow_file::ArrowFile;
use super::delimited::Delimited;
use super::json::{Form, Json};
use super::parquet_file::ParquetFile;
use super::partitions::partitions;
use super::several::{self, InputFile, Several};
use super::signatures::Content;
use super::source::Source;
use super::{BATCH_BYTES, Clues, Kind, Table, workbook};
use crate::{Error, Result};

/// The files that a note names before it only counts the rest.
const NAMED_FILES: usize = 5;

/// What the user has settled about the files.
#[derive(Clone, Debug, Default)]
pub struct FileChoices {
    pub encoding: Option<String>,
    /// A workbook's sheet, by its name or its position from 1.
    pub sheet: Option<String>,
    /// The name of a new column that says which file each row is from.
    pub file_column: Option<String>,
    /// Where the job writes, which is not to be read as a part of a directory.
    pub output: Option<PathBuf>,
}

/// Python and Windows have names of their own for some encodings.
fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let label = name.trim().to_ascii_lowercase().replace('_', "-");
    let label = match label.as_str() {
        "utf-8-sig" => "utf-8",
        "latin-1" => "latin1",
        "cp936" => "gbk",
        "cp950" => "big5",
        "cp932" => "shift-jis",
        "cp949" => "euc-kr",
        "mac-roman" => "macintosh",
        "utf-16-le" => "utf-16le",
        "utf-16-be" => "utf-16be",
        label => label,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Error::UnknownEncoding(name.into()))
}

fn listed(paths: &[PathBuf]) -> String {
    let named: Vec<_> =
        paths.iter().take(NAMED_FILES).map(|path| path.display().to_string()).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

impl Table {
    /// Tells the format from the content. `-` is standard input. `memory` is for one row that is longer than a batch.
    pub fn open(path: &Path, clues: &Clues<'_>, memory: usize) -> Result<Self> {
        Self::open_file(path, &FileChoices::default(), clues, memory)
    }

    /// Files and directories, as one table.
    pub(crate) fn open_all(
        paths: &[PathBuf],
        choices: &FileChoices,
        clues: &Clues<'_>,
        memory: usize,
    ) -> Result<Self> {
        let (mut files, mut passed_over, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            if !path.is_dir() {
                files.push((path.clone(), partitions(path, path, clues)));
                continue;
            }
            let found = several::files_under(path, choices.output.as_deref(), &mut passed_over)?;
            if found.is_empty() {
                return Err(Error::NoTables(path.clone()));
            }
            notes.push(format!("read {}", listed(&found)));
            files.extend(found.into_iter().map(|file| {
                let partitions = partitions(&file, path, clues);
                (file, partitions)
            }));
        }
        if !passed_over.is_empty() {
            notes.push(format!("passed over {}", listed(&passed_over)));
        }
        let paths = Vec::from_iter(files.iter().map(|(path, _)| path.clone()));
        let mut parts = Vec::new();
        for (path, partitions) in files {
            let table = match Self::open_file(&path, choices, clues, memory) {
                Err(Error::Empty(name) | Error::NoRows(name)) if paths.len() > 1 => {
                    notes.push(format!("passed over {name}, which has no rows"));
                    continue;
                }
                opened => opened?,
            };
            let part = InputFile::new(path.display().to_string(), table, partitions);
            if paths.len() == 1 && choices.file_column.is_none() && !part.has_partitions() {
                return Ok(Self { notes: [notes, part.table.notes].concat(), ..part.table });
            }
            notes.extend(part.table.notes.iter().map(|note| format!("{}: {note}", part.name)));
            parts.push(part);
        }
        if parts.is_empty() {
            return Err(Error::NoRows(listed(&paths)));
        }
        let several = Several::new(parts, choices.file_column.as_deref(), &mut notes);
        Ok(Self { schema: several.schema.clone(), kind: Kind::Several(several), notes })
    }

    fn open_file(
        path: &Path,
        choices: &FileChoices,
        clues: &Clues<'_>,
        memory: usize,
    ) -> Result<Self> {
        let longest_row = BATCH_BYTES + memory / Self::COPIES_OF_A_ROW;
        let encoding = choices.encoding.as_deref().map_or(Ok(UTF_8), encoding_named)?;
        let mut notes = Vec::new();
        let source = Source::open(path, encoding, longest_row)?;
        let (schema, kind) = match source.content {
            Content::Parquet => {
                let file = ParquetFile::open(source.name(), source.bytes()?)?;
                (file.schema(), Kind::Parquet(file))
            }
            Content::ArrowFile | Content::ArrowStream => {
                let file = ArrowFile::open(source)?;
                (file.schema.clone(), Kind::Arrow(file))
            }
            Content::Zip => {
                let lines =
                    workbook::as_json_lines(&source, choices.sheet.as_deref(), clues, &mut notes)?;
                let source = source.with_text(lines);
                let json = Json::survey(&source, Form::Lines)?;
                (json.schema(), Kind::Json(source, json))
            }
            Content::Text | Content::Packed(_) => match Form::detect(&source, clues, &mut notes)? {
                Some(form) => {
                    let json = Json::survey(&source, form)?;
                    (json.schema(), Kind::Json(source, json))
                }
                None => {
                    let delimited = Delimited::detect(&source, clues, &mut notes)?;
                    (delimited.schema(), Kind::Delimited(source, delimited))
                }
            },
        };
        Ok(Self { kind, schema, notes })
    }
}
