//! What the first bytes of a file say that it is.

use std::path::Path;

use crate::format::{Packing, ending};

/// The kinds of content that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Text,
    Parquet,
    ArrowFile,
    ArrowStream,
    /// A zip file, of which only a workbook is a table.
    Zip,
    Packed(Packing),
}

const READ: [(&[u8], Content); 6] = [
    (b"PAR1", Content::Parquet),
    (b"ARROW1\0\0", Content::ArrowFile),
    (b"\xFF\xFF\xFF\xFF", Content::ArrowStream),
    (b"PK\x03\x04", Content::Zip),
    (b"\x1F\x8B", Content::Packed(Packing::Gzip)),
    (b"\x28\xB5\x2F\xFD", Content::Packed(Packing::Zstd)),
];

const TAR: &str = "a tar archive; unpack it, and name its files";
const TAR_MARK: std::ops::Range<usize> = 257..262;
const PICKLE: &str = "a Python pickle; save it as Parquet or JSON Lines";
const MARKUP: &str = "HTML or XML; save it as .xlsx or CSV";
const UTF_32: &str = "in UTF-32; save it as UTF-8";

const REFUSED: &[(&[u8], &str)] = &[
    (b"\xD0\xCF\x11\xE0", "an old or locked Excel workbook; save it as .xlsx or CSV"),
    (b"\xFF\xFE\0\0", UTF_32),
    (b"\0\0\xFE\xFF", UTF_32),
    (b"BZh91AY", "compressed with bzip2; unpack it, or pipe it in as -"),
    (b"\xFD7zXZ\0", "compressed with xz; unpack it, or pipe it in as -"),
    (b"\x04\x22\x4D\x18", "compressed with LZ4; unpack it, or pipe it in as -"),
    (b"7z\xBC\xAF", "a 7z archive; unpack it, and name its files"),
    (b"Rar!\x1A", "a RAR archive; unpack it, and name its files"),
    (b"SQLite format 3\0", "an SQLite database; export its table as CSV"),
    (b"\x89HDF", "HDF5; save it as Parquet"),
    (b"\x93NUMPY", "a NumPy array; save it as CSV"),
    (b"Obj\x01", "Avro; save it as Parquet"),
    (b"FEA1", "Feather of version 1; save it as Parquet"),
    (b"%PDF-", "a PDF; save its table as CSV"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"\x80\x02", PICKLE),
    (b"\x80\x03", PICKLE),
    (b"\x80\x04", PICKLE),
    (b"\x80\x05", PICKLE),
    (b"<?xml", MARKUP),
    (b"<!DOCTYPE", MARKUP),
    (b"<!doctype", MARKUP),
    (b"<html", MARKUP),
    (b"<table", MARKUP),
    (b"version https://git-lfs", "a Git LFS pointer, not the data; fetch it with `git lfs pull`"),
];

/// Formats that only their names give away.
const REFUSED_ENDINGS: [(&str, &str); 10] = [
    ("yaml", "YAML; save it as JSON"),
    ("yml", "YAML; save it as JSON"),
    ("toml", "TOML; save it as JSON"),
    ("ipynb", "a notebook; save its table as CSV or Parquet"),
    ("orc", "ORC; save it as Parquet"),
    ("rds", "R data; save it as CSV or Parquet"),
    ("dta", "Stata data; save it as CSV"),
    ("sav", "SPSS data; save it as CSV"),
    ("duckdb", "a DuckDB database; export its table as Parquet"),
    ("br", "compressed with Brotli; unpack it, or pipe it in as -"),
];

/// The error says what the file is, and what to do about it.
pub(super) fn content(start: &[u8], path: &Path) -> Result<Content, &'static str> {
    if let Some((_, content)) = READ.iter().find(|(mark, _)| start.starts_with(mark)) {
        return Ok(*content);
    }
    // `pzstd` starts with a skippable frame, which has any of sixteen marks.
    if let [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] = start {
        return Ok(Content::Packed(Packing::Zstd));
    }
    let by_mark = REFUSED.iter().find(|(mark, _)| start.starts_with(mark)).map(|found| found.1);
    let by_name = REFUSED_ENDINGS.iter().find(|(known, _)| ending(path).as_deref() == Some(known));
    let is_tar = start.get(TAR_MARK) == Some(b"ustar");
    by_mark
        .or(by_name.map(|found| found.1))
        .or(is_tar.then_some(TAR))
        .map_or(Ok(Content::Text), Err)
}

/// Whether the start of a decoded file has the control codes that no text has.
pub(super) fn is_binary(start: &[u8]) -> bool {
    /// One stray code does not make a file binary.
    const BYTES_FOR_EACH_CODE: usize = 50;
    let codes = start.iter().filter(|&&byte| byte < b'\t' || (0x0E..0x1A).contains(&byte)).count();
    codes > 1 + start.len() / BYTES_FOR_EACH_CODE
}
