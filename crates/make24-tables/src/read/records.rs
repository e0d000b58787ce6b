//! The rows of a delimited file. They are read cell by cell with `csv_core`, since `csv`'s own
//! reader would hold a row of any length, and hides quotes that do not close their cells.

use std::io::BufRead;
use std::ops::ControlFlow;

use csv::StringRecord;
use csv_core::ReadFieldResult;

use super::row::{RowBytes, is_blank};
use super::source::Source;
use crate::{Context, Result, RowError};

/// A row that is too long for the memory keeps only this many cells.
const LONG_ROW_CELLS: usize = 1_000;
/// A cell past the limit of such a row keeps only this many characters.
const LONG_ROW_CELL_CHARS: usize = 1_000;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// Quotes enclose cells. Otherwise they are text like any other.
    pub quoting: bool,
}

/// A row of the file.
#[derive(Default)]
pub(super) struct Record {
    /// The line on which the row starts, from 1.
    pub line: u64,
    pub cells: StringRecord,
    pub fault: Option<RowError>,
    /// The row's most suspect cell that opens with a quote, and that cell's line.
    pub quote: Option<(Quote, u64)>,
}

/// What may be wrong with a cell that opens with a quote, the worst last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quote {
    /// The cell is sound, but holds delimiters and line breaks, and so could be several rows.
    Spanning,
    /// The cell goes on after its closing quote.
    Stray,
    /// The cell has swallowed other rows: its quote never closes, or closes on a later line with
    /// more text after it.
    Runaway,
}

/// The line breaks in `bytes`, which may be LF, CRLF or CR.
fn breaks(bytes: &[u8]) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count() as u64
}

/// `written` is the cell as the file has it, with its ending, and `cell` as it was read.
fn suspect_quote(written: &[u8], cell: &RowBytes, delimiter: u8) -> Option<Quote> {
    let inside = written.strip_prefix(b"\"")?;
    let inside = inside.strip_suffix(&[delimiter]).unwrap_or(inside).trim_ascii_end();
    let quotes = |bytes| memchr::memchr_iter(b'"', bytes).count();
    let is_sound = inside.ends_with(b"\"")
        && (cell.length > cell.bytes().len() || quotes(inside) == 2 * quotes(cell.bytes()) + 1);
    match (is_sound, breaks(cell.bytes()) > 0) {
        (true, spans) => (spans && cell.bytes().contains(&delimiter)).then_some(Quote::Spanning),
        (false, spans) if spans || quotes(inside).is_multiple_of(2) => Some(Quote::Runaway),
        (false, _) => Some(Quote::Stray),
    }
}

/// Visits the rows that are not blank.
pub(super) fn each_record(
    source: &Source,
    Dialect { delimiter, quoting }: Dialect,
    mut visit: impl FnMut(&Record) -> ControlFlow<()>,
) -> Result<()> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(delimiter).quoting(quoting).build();
    let (mut text, mut piece) = (source.text()?, [0; 1 << 12]);
    let (mut written, mut cell, mut record) =
        (source.new_row(), source.new_row(), Record::default());
    let (mut line, mut length, mut follows_return) = (1, 0, false);
    loop {
        let input = text.fill_buf().reading(&source.path)?;
        let (result, read, decoded) = reader.read_field(input, &mut piece);
        let mut bytes = &input[..read];
        line -= u64::from(follows_return && bytes.starts_with(b"\n"));
        follows_return = bytes.last().map_or(follows_return, |&last| last == b'\r');
        if length == 0 {
            // The reader passes over empty lines as a part of the next row.
            let (empty, rest) =
                bytes.split_at(bytes.iter().take_while(|byte| b"\r\n".contains(byte)).count());
            (line, bytes) = (line + breaks(empty), rest);
            record.line = line;
        }
        written.extend(bytes);
        cell.extend(&piece[..decoded]);
        (line, length) = (line + breaks(bytes), length + bytes.len());
        text.consume(read);
        let ends_record = match result {
            ReadFieldResult::End => return Ok(()),
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => continue,
            ReadFieldResult::Field { record_end } => record_end,
        };
        if let Some(quote) = suspect_quote(written.bytes(), &cell, delimiter).filter(|_| quoting) {
            let its_line = record.line + breaks(record.cells.as_slice().as_bytes());
            record.quote = record.quote.max(Some((quote, its_line)));
        }
        if length <= source.longest_row {
            record.cells.push_field(&cell.text());
        } else if record.cells.len() < LONG_ROW_CELLS {
            record
                .cells
                .push_field(&String::from_iter(cell.text().chars().take(LONG_ROW_CELL_CHARS)));
        }
        written.clear();
        cell.clear();
        if ends_record {
            record.fault = source.end_row(std::mem::take(&mut length));
            let is_row = !is_blank(record.cells.as_slice()) || record.quote.is_some();
            if is_row && visit(&record).is_break() {
                return Ok(());
            }
            record.cells.clear();
            record.quote = None;
        }
    }
}
