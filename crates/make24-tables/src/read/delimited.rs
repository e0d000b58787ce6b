//! CSV, TSV and plain text: finds the delimiter and the header, and keeps every cell.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow::{self, Break, Continue};

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use csv::StringRecord;
use csv_core::ReadFieldResult;

use super::batcher::Batcher;
use super::header::{self, Header, SAMPLE};
use super::quotes::Quotes;
use super::source::{Source, is_blank};
use super::{BATCH_BYTES, Clues};
use crate::{Context, Error, Result, RowError};

/// The rarer in hands and answers first, since a tie goes to the earlier.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
/// Stands in for the delimiter of a file with one column.
const NO_DELIMITER: u8 = 0x1F;
/// Of a row that is too long for the memory, this many cells are kept, with this many characters each.
const KEPT_OF_A_LONG_ROW: usize = 1_000;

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

/// A row of the file.
#[derive(Default)]
struct Record {
    /// The line on which it starts.
    line: u64,
    cells: StringRecord,
    fault: Option<RowError>,
}

/// Counts lines ended by LF, CRLF or CR; csv's own count knows only LF.
#[derive(Default)]
struct LineCount {
    ended: u64,
    previous: u8,
    /// The number of the first line with any text since this was last taken.
    first_filled: Option<u64>,
}

impl LineCount {
    fn pass(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match (std::mem::replace(&mut self.previous, byte), byte) {
                (b'\r', b'\n') => {}
                (_, b'\r' | b'\n') => self.ended += 1,
                _ => _ = self.first_filled.get_or_insert(self.ended + 1),
            }
        }
    }
}

/// Visits the rows that are not blank. The cells are read one by one, since csv's own reader would
/// hold a row of any length.
fn each_record(
    source: &Source,
    Dialect { delimiter, quoting }: Dialect,
    mut visit: impl FnMut(&Record) -> ControlFlow<()>,
) -> Result<()> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(delimiter).quoting(quoting).build();
    let (mut text, mut lines, mut piece) = (source.rows()?, LineCount::default(), [0; 1 << 12]);
    let (mut record, mut cell, mut length) = (Record::default(), source.new_row(), 0);
    loop {
        let input = text.fill_buf().reading(&source.path)?;
        let (result, read, written) = reader.read_field(input, &mut piece);
        lines.pass(&input[..read]);
        text.consume(read);
        cell.extend(&piece[..written]);
        length += read;
        let ends_record = match result {
            ReadFieldResult::End => return Ok(()),
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => continue,
            ReadFieldResult::Field { record_end } => record_end,
        };
        if length <= source.longest_row {
            record.cells.push_field(&cell.text());
        } else if record.cells.len() < KEPT_OF_A_LONG_ROW {
            record
                .cells
                .push_field(&String::from_iter(cell.text().chars().take(KEPT_OF_A_LONG_ROW)));
        }
        cell.clear();
        if ends_record {
            record.line = lines.first_filled.take().unwrap_or_default();
            record.fault = source.saw_row(std::mem::take(&mut length));
            if !is_blank(record.cells.as_slice()) && visit(&record).is_break() {
                return Ok(());
            }
            record.cells.clear();
        }
    }
}

fn sample(source: &Source, dialect: Dialect) -> Result<Vec<Vec<String>>> {
    let (mut rows, mut bytes) = (Vec::new(), 0);
    each_record(source, dialect, |Record { cells: record, .. }| {
        rows.push(record.iter().map(String::from).collect());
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
    let header = header::find(rows, clues).row.map_or(&[][..], |at| &rows[at]);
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

impl Delimited {
    pub fn detect(source: &Source, clues: &Clues<'_>, notes: &mut Vec<String>) -> Result<Self> {
        let dialect = find_dialect(source, clues, notes)?;
        let rows = sample(source, dialect)?;
        if rows.is_empty() {
            return Err(Error::Empty(source.name()));
        }
        let header = header::find(&rows, clues);
        notes.extend(header.notes(&rows));

        let (mut width, mut seen) = (0, 0);
        each_record(source, dialect, |Record { cells: record, .. }| {
            if seen >= header.titles() {
                width = width.max(
                    (0..record.len())
                        .rfind(|&at| !record[at].is_empty())
                        .map_or(0, |last| last + 1),
                );
            }
            seen += 1;
            Continue(())
        })?;
        let Header { row: header, first_data: skipped } = header;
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
        each_record(source, self.dialect, |Record { line, cells: record, fault }| {
            if above > 0 {
                above -= 1;
                return Continue(());
            }
            // The cells may have slipped sideways, so none of them can be trusted.
            let surplus = self
                .header_width
                .filter(|&width| record.iter().skip(width).any(|cell| !cell.is_empty()));
            let surplus = surplus.map(|header| RowError::Surplus { cells: record.len(), header });
            batcher.push(*line, fault.clone().or(surplus), |at| record.get(at))
        })
    }
}
