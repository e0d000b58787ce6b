//! CSV, TSV and plain text: finds the delimiter and the header, and keeps every cell.

use std::io::{BufReader, Read};
use std::ops::ControlFlow::{self, Break, Continue};

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use csv::ByteRecord;

use super::batcher::Batcher;
use super::quotes::Quotes;
use super::source::{Source, decode, is_blank};
use super::{BATCH_BYTES, Clues};
use crate::{Context, Error, Result, RowError};

/// The rows that decide the delimiter and the header.
const SAMPLE: usize = 200;
/// The rarer in hands and answers first, since a tie goes to the earlier.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
/// Stands in for the delimiter of a file with one column.
const NO_DELIMITER: u8 = 0x1F;

#[derive(Clone, Copy)]
struct Dialect {
    delimiter: u8,
    /// Quotes enclose cells. Otherwise they are text like any other.
    quoting: bool,
}

pub(super) struct Delimited {
    pub rows: u64,
    dialect: Dialect,
    names: Vec<String>,
    /// Cells in the header, if there is one. More in a row is a fault.
    header_width: Option<usize>,
    /// Rows before the data, not counting blank ones.
    skipped: usize,
}

/// Counts lines ended by LF, CRLF or CR as the bytes go by; csv's own count knows only LF.
struct LineStarts<R> {
    inner: R,
    offset: u64,
    previous: u8,
    line: u64,
    /// The offset and number of each line that is not empty and that no record has passed yet.
    starts: std::collections::VecDeque<(u64, u64)>,
}

impl<R: Read> Read for LineStarts<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.inner.read(buffer)?;
        for (offset, &byte) in (self.offset..).zip(&buffer[..count]) {
            match (self.previous, byte) {
                (b'\r', b'\n') => {}
                (_, b'\r' | b'\n') => self.line += 1,
                (b'\r' | b'\n', _) => self.starts.push_back((offset, self.line)),
                _ => {}
            }
            self.previous = byte;
        }
        self.offset += count as u64;
        Ok(count)
    }
}

/// Visits the rows that are not blank, each with its line.
fn each_record(
    source: &Source,
    Dialect { delimiter, quoting }: Dialect,
    mut visit: impl FnMut(u64, &ByteRecord) -> ControlFlow<()>,
) -> Result<()> {
    let inner = source.rows()?;
    let lines =
        LineStarts { inner, offset: 0, previous: b'\n', line: 1, starts: Default::default() };
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).quoting(quoting).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(lines);
    let mut record = ByteRecord::new();
    let failure = |error| source.failure(error);
    while reader.read_byte_record(&mut record).reading(&source.path).map_err(failure)? {
        source.end_row();
        let offset = record.position().map_or(0, csv::Position::byte);
        let starts = &mut reader.get_mut().starts;
        starts.drain(..starts.partition_point(|&(start, _)| start < offset));
        let line = starts.front().map_or(0, |&(_, line)| line);
        if !is_blank(&decode(record.as_slice())) && visit(line, &record).is_break() {
            break;
        }
    }
    Ok(())
}

fn sample(source: &Source, dialect: Dialect) -> Result<Vec<Vec<String>>> {
    let (mut rows, mut bytes) = (Vec::new(), 0);
    each_record(source, dialect, |_, record| {
        rows.push(record.iter().map(|cell| decode(cell).into_owned()).collect());
        bytes += record.as_slice().len() + record.len() * size_of::<String>();
        // However long they are, a header needs a row or two beneath it to be told from a title.
        let is_large = bytes > BATCH_BYTES && rows.len() > 2;
        if rows.len() == SAMPLE || is_large { Break(()) } else { Continue(()) }
    })?;
    Ok(rows)
}

/// How well a delimiter parts the rows: whether it finds a known name in the header, and how many
/// rows it gives the usual number of cells.
fn fit(rows: &[Vec<String>], clues: &Clues<'_>) -> (bool, usize) {
    let (width, count) = usual_width(rows);
    let header = find_header(rows, clues).0.map_or(&[][..], |at| &rows[at]);
    let has_known_name = header.iter().any(|cell| (clues.is_heading)(cell));
    // A header of one name over `1,2,3,4` makes the commas part of the hand.
    let is_one_column = width <= 1 || (has_known_name && header.len() == 1);
    (has_known_name && header.len() > 1, if is_one_column { 0 } else { count })
}

/// The delimiter that fits best, with its quotes checked through the whole file.
fn find_dialect(source: &Source, clues: &Clues<'_>, notes: &mut Vec<String>) -> Result<Dialect> {
    let (mut delimiter, mut best) = (NO_DELIMITER, (false, 0));
    for candidate in DELIMITERS {
        // The wrong delimiter can make a quote look open, and so a row look endless.
        let fit_with = |quoting| {
            let rows = sample(source, Dialect { delimiter: candidate, quoting });
            rows.map_or((false, 0), |rows| fit(&rows, clues))
        };
        let fit =
            if candidate == b'\t' { fit_with(true).max(fit_with(false)) } else { fit_with(true) };
        if fit > best {
            (delimiter, best) = (candidate, fit);
        }
    }
    let quotes = Quotes::scan(BufReader::new(source.text()?), delimiter).reading(&source.path)?;
    if let Some(line) = quotes.sign_of_plain_text().filter(|_| delimiter == b'\t') {
        notes.push(format!(
            "the quote on line {line} encloses no cell, so quotes were read as text"
        ));
        return Ok(Dialect { delimiter, quoting: false });
    }
    match (quotes.runaway, quotes.unclosed) {
        (Some(line), _) => Err(Error::StrayQuote { file: source.name(), line }),
        (None, Some(line)) => Err(Error::OpenQuote { file: source.name(), line }),
        (None, None) => Ok(Dialect { delimiter, quoting: true }),
    }
}

/// The commonest number of cells, the greater on a tie, and how many rows have it.
fn usual_width(rows: &[Vec<String>]) -> (usize, usize) {
    let counted = rows
        .iter()
        .map(|row| (rows.iter().filter(|other| other.len() == row.len()).count(), row.len()));
    counted.max().map_or((0, 0), |(count, width)| (width, count))
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// The position of the header if there is one, and that of the first row of data.
fn find_header(rows: &[Vec<String>], clues: &Clues<'_>) -> (Option<usize>, usize) {
    let data = rows
        .iter()
        .position(|row| (clues.is_data)(row) && !row.iter().any(|cell| (clues.is_heading)(cell)));
    let above = &rows[..data.unwrap_or(rows.len())];
    // A title may use the word "hands" too, but it fills fewer cells than the header below it.
    let rank = |at: &usize| {
        (
            above[*at].iter().any(|cell| (clues.is_heading)(cell)),
            !(clues.is_data)(&above[*at]),
            filled(&above[*at]),
        )
    };
    let best = (0..above.len()).map(|at| rank(&at)).max();
    let mut equals = (0..above.len()).filter(|at| Some(rank(at)) == best);
    match equals.next() {
        // One cell above rows of several is a title, and the columns have no names.
        Some(at)
            if best == Some((false, true, 1))
                && data.is_some_and(|data| filled(&rows[data]) > 2) =>
        {
            (None, at + 1)
        }
        Some(at) => (Some(at), at + 1),
        None => (None, 0),
    }
}

impl Delimited {
    pub fn detect(source: &Source, clues: &Clues<'_>, notes: &mut Vec<String>) -> Result<Self> {
        let dialect = find_dialect(source, clues, notes)?;
        let rows = sample(source, dialect)?;
        if rows.is_empty() {
            return Err(Error::Empty(source.name()));
        }
        let (header, skipped) = find_header(&rows, clues);
        for title in &rows[..header.unwrap_or(skipped)] {
            notes
                .push(format!("passed over a title above the table: {:?}", title.join(" ").trim()));
        }

        let (mut width, mut foreign, mut seen) = (0, None, 0);
        each_record(source, dialect, |line, record| {
            if seen >= header.unwrap_or(skipped) {
                width = width.max(
                    record.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1),
                );
            }
            seen += 1;
            foreign = foreign.or(str::from_utf8(record.as_slice()).is_err().then_some(line));
            Continue(())
        })?;
        if let Some(line) = foreign {
            notes.push(format!("line {line} is not UTF-8; such cells were read as Windows-1252"));
        }
        let mut names = header.map_or(Vec::new(), |at| rows[at].clone());
        let header_width = header.map(|_| names.len());
        names.truncate(width);
        names.extend(
            (names.len()..width)
                .map(|at| if width == 1 { "input".into() } else { format!("column_{}", at + 1) }),
        );
        Ok(Self { rows: (seen - skipped) as u64, dialect, names, header_width, skipped })
    }

    pub fn schema(&self) -> SchemaRef {
        Schema::new(
            self.names
                .iter()
                .map(|name| Field::new(name, DataType::Utf8, true))
                .collect::<Vec<_>>(),
        )
        .into()
    }

    pub fn read(&self, source: &Source, batcher: &mut Batcher<'_>) -> Result<()> {
        let mut above = self.skipped;
        each_record(source, self.dialect, |line, record| {
            if above > 0 {
                above -= 1;
                return Continue(());
            }
            // The cells may have slipped sideways, so none of them can be trusted.
            let surplus = self
                .header_width
                .filter(|&width| record.iter().skip(width).any(|cell| !cell.is_empty()));
            let fault = surplus.map(|header| RowError::Surplus { cells: record.len(), header });
            batcher.push(line, fault, |at| record.get(at).map(decode))
        })
    }
}
