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

/// The formats that people most often take for a table. Any other binary file fails as text.
const REFUSED: [(&[u8], &str); 8] = [
    (b"\xD0\xCF\x11\xE0", "an old or locked Excel workbook; save it as .xlsx or CSV"),
    (b"BZh91AY", "compressed with bzip2; unpack it, or pipe it in as -"),
    (b"\xFD7zXZ\0", "compressed with xz; unpack it, or pipe it in as -"),
    (b"SQLite format 3\0", "an SQLite database; export its table as CSV"),
    (b"\x80\x04", "a Python pickle; save it as Parquet or JSON Lines"),
    (b"%PDF-", "a PDF; save its table as CSV"),
    (b"{\\rtf", "rich text; save it as plain text"),
    (b"version https://git-lfs", "a Git LFS pointer, not the data; fetch it with `git lfs pull`"),
];
/// How HTML and XML start, unlike an answer in tags.
const MARKUP: [&[u8]; 4] = [b"<?xml", b"<!doctype", b"<html", b"<table"];

/// The error says what the file is, and what to do about it.
pub(super) fn content(start: &[u8], path: &Path) -> Result<Content, &'static str> {
    if let Some((_, content)) = READ.iter().find(|(mark, _)| start.starts_with(mark)) {
        return Ok(*content);
    }
    // `pzstd` starts with a skippable frame, which has any of sixteen marks.
    if let [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] = start {
        return Ok(Content::Packed(Packing::Zstd));
    }
    if let Some((_, what)) = REFUSED.iter().find(|(mark, _)| start.starts_with(mark)) {
        return Err(what);
    }
    if MARKUP.iter().any(|mark| start.to_ascii_lowercase().starts_with(mark)) {
        return Err("HTML or XML; save it as .xlsx or CSV");
    }
    match ending(path).as_deref() {
        Some("yaml" | "yml" | "toml" | "ipynb") => {
            Err("a document and no table; save its rows as CSV or JSON")
        }
        _ => Ok(Content::Text),
    }
}
