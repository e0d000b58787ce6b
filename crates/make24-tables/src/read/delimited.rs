//! CSV, TSV and plain text: finds the delimiter and the header, and keeps every cell.

use std::ops::ControlFlow::{Break, Continue};

use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::batcher::Batcher;
use super::header::{self, SAMPLE};
use super::records::{Dialect, Quote, Record, each_record};
use super::source::Source;
use super::{BATCH_BYTES, Clues};
use crate::{Error, Result, RowError, parse_cards};

/// The rarer in hands and answers first, since a tie goes to the earlier.
const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
/// Stands in for the delimiter of a file with one column.
const NO_DELIMITER: u8 = 0x1F;

pub(super) struct Delimited {
    pub rows: u64,
    dialect: Dialect,
    names: Vec<String>,
    /// The most cells that a row may fill. With more, its cells may have slipped sideways.
    width: Option<usize>,
    /// Rows before the data, not counting blank ones.
    skipped: usize,
}

fn sample(source: &Source, dialect: Dialect) -> Result<Vec<Vec<String>>> {
    let (mut rows, mut bytes) = (Vec::new(), 0);
    each_record(source, dialect, |Record { cells, .. }| {
        rows.push(cells.iter().map(String::from).collect());
        bytes += cells.as_slice().len() + cells.len() * size_of::<String>();
        // However long they are, a header needs a row or two beneath it to be told from a title.
        let is_large = bytes > BATCH_BYTES && rows.len() > 2;
        if rows.len() == SAMPLE || is_large { Break(()) } else { Continue(()) }
    })?;
    Ok(rows)
}

/// The commonest number of cells, the greater on a tie, and how many rows have it.
fn usual_width(rows: &[Vec<String>]) -> (usize, usize) {
    let counted = rows
        .iter()
        .map(|row| (rows.iter().filter(|other| other.len() == row.len()).count(), row.len()));
    counted.max().map_or((0, 0), |(count, width)| (width, count))
}

fn cards_in(text: &str) -> Option<usize> {
    parse_cards(text, [1; 4]).ok().map(|cards| cards.len())
}

/// Whether each column holds one card, so that a longer row is only a larger hand.
fn has_a_card_a_cell(rows: &[Vec<String>]) -> bool {
    let is_of_cards =
        |row: &&Vec<String>| row.iter().all(|cell| cards_in(cell).is_some_and(|cards| cards <= 1));
    2 * rows.iter().filter(is_of_cards).count() > rows.len()
}

/// Whether the delimiter only stands between the numbers of one puzzle, as in a file that has both
/// `3 3 8 8` and `1,2,3,4`, or `3, 7, 25 : 96`. Real columns hold the same kind of cell in each row.
fn cuts_through_hands(rows: &[Vec<String>]) -> bool {
    let is_numbers = |row: &&Vec<String>| {
        let line = row.join(" ").replace("->", " ").replace([':', '=', '→'], " ");
        cards_in(&line).is_some()
    };
    let of_numbers = Vec::from_iter(rows.iter().filter(is_numbers));
    // The columns that hold several cards, if each cell holds nothing but cards.
    let hands_of = |row: &Vec<String>| {
        let cards = row.iter().map(|cell| cards_in(cell)).collect::<Option<Vec<_>>>()?;
        Some(Vec::from_iter((0..cards.len()).filter(|&at| cards[at] > 1)))
    };
    let first = of_numbers.first().and_then(|row| hands_of(row));
    2 * of_numbers.len() >= rows.len()
        && of_numbers.iter().any(|row| first.is_none() || hands_of(row) != first)
}

/// How well a delimiter parts the rows: whether it finds a known name in the header, and how many
/// rows it gives the usual number of cells.
fn fit(rows: &[Vec<String>], clues: &Clues<'_>) -> (bool, usize) {
    let (width, count) = usual_width(rows);
    let header = header::find(rows, clues);
    let names = header.row.map_or(&[][..], |at| &rows[at]);
    let has_known_name = names.iter().any(|cell| (clues.is_heading)(cell));
    // A header of one name over `1,2,3,4` makes the commas part of the hand.
    let is_one_column = width <= 1
        || (has_known_name && names.len() == 1)
        || (names.len() <= 1 && cuts_through_hands(&rows[header.first_data..]));
    (has_known_name && names.len() > 1, if is_one_column { 0 } else { count })
}

/// The delimiter that fits best.
fn find_delimiter(source: &Source, clues: &Clues<'_>) -> Result<u8> {
    let (mut found, mut best) = (NO_DELIMITER, (false, 0));
    for delimiter in DELIMITERS {
        let fit_with =
            |quoting| Result::Ok(fit(&sample(source, Dialect { delimiter, quoting })?, clues));
        let fit = if delimiter == b'\t' {
            fit_with(true)?.max(fit_with(false)?)
        } else {
            fit_with(true)?
        };
        if fit > best {
            (found, best) = (delimiter, fit);
        }
    }
    Ok(found)
}

/// What one reading of a whole file showed.
#[derive(Default)]
struct Survey {
    rows: usize,
    /// The most cells that a row below the titles fills.
    widest: usize,
    /// Some row below the titles has more or fewer cells than the first.
    is_ragged: bool,
    /// The first of its worst quotes, with the line.
    quote: Option<(Quote, u64)>,
}

fn survey(source: &Source, dialect: Dialect, titles: usize) -> Result<Survey> {
    let (mut survey, mut first_width) = (Survey::default(), None);
    each_record(source, dialect, |Record { cells, quote, .. }| {
        if survey.rows >= titles {
            let filled =
                (0..cells.len()).rfind(|&at| !cells[at].is_empty()).map_or(0, |last| last + 1);
            survey.widest = survey.widest.max(filled);
            survey.is_ragged |= *first_width.get_or_insert(cells.len()) != cells.len();
        }
        if quote.map(|found| found.0) > survey.quote.map(|found| found.0) {
            survey.quote = *quote;
        }
        survey.rows += 1;
        Continue(())
    })?;
    Ok(survey)
}

impl Delimited {
    pub fn detect(source: &Source, clues: &Clues<'_>, notes: &mut Vec<String>) -> Result<Self> {
        let read_as = |dialect| {
            let rows = sample(source, dialect)?;
            let header = header::find(&rows, clues);
            Result::Ok((dialect, survey(source, dialect, header.titles())?, header, rows))
        };
        let delimiter = find_delimiter(source, clues)?;
        let mut reading = read_as(Dialect { delimiter, quoting: true })?;
        match reading.1.quote {
            // Many programs write TSV with no quoting at all. That is so if its quotes are not those
            // of CSV, or would join lines that are each a whole row.
            Some((quote, line)) if delimiter == b'\t' => {
                let unquoted = read_as(Dialect { delimiter, quoting: false })?;
                if quote > Quote::Spanning || !unquoted.1.is_ragged {
                    notes.push(format!(
                        "the quote on line {line} encloses no cell, so quotes were read as text"
                    ));
                    reading = unquoted;
                }
            }
            Some((Quote::Runaway, line)) => {
                return Err(Error::StrayQuote { file: source.name(), line });
            }
            _ => {}
        }
        let (dialect, Survey { rows: all_rows, widest, .. }, header, rows) = reading;
        if rows.is_empty() {
            return Err(Error::Empty(source.name()));
        }
        notes.extend(header.notes(&rows));
        let mut names = header.row.map_or(Vec::new(), |at| rows[at].clone());
        let data = &rows[header.first_data..];
        let usual = || (!has_a_card_a_cell(data)).then(|| usual_width(data).0);
        let width = header.row.map(|_| names.len()).or_else(usual);
        names.truncate(widest);
        let unnamed =
            |at: usize| if widest == 1 { "input".into() } else { header::name_by_position(at) };
        names.extend((names.len()..widest).map(unnamed));
        let skipped = header.first_data;
        Ok(Self { rows: (all_rows - skipped) as u64, dialect, names, width, skipped })
    }

    pub fn schema(&self) -> SchemaRef {
        let fields = self.names.iter().map(|name| Field::new(name, DataType::Utf8, true));
        Schema::new(Vec::from_iter(fields)).into()
    }

    pub fn read(&self, source: &Source, batcher: &mut Batcher<'_>) -> Result<()> {
        let mut above = self.skipped;
        each_record(source, self.dialect, |Record { line, cells, fault, .. }| {
            if above > 0 {
                above -= 1;
                return Continue(());
            }
            let surplus =
                self.width.filter(|&width| cells.iter().skip(width).any(|cell| !cell.is_empty()));
            let surplus = surplus.map(|usual| RowError::Surplus { cells: cells.len(), usual });
            batcher.push(*line, fault.clone().or(surplus), |at| cells.get(at))
        })
    }
}
