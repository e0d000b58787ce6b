//! One sheet of an Excel workbook. It is copied to JSON Lines, a line for each of its rows, which
//! keeps numbers apart from text.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::ops::ControlFlow::{self, Break, Continue};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use serde_json::Value;

use super::Clues;
use super::header::{self, SAMPLE};
use super::source::Source;
use crate::hands::cards::excerpt;
use crate::{Error, IoError, Result};

/// Whole numbers up to this are exact in a spreadsheet.
const MAX_EXACT: f64 = 1e15;

type Workbook = Xlsx<BufReader<File>>;

/// The sheet that is `named`, or else the first that shows and has rows.
pub(super) fn as_json_lines(
    source: &Source,
    named: Option<&str>,
    clues: &Clues<'_>,
    notes: &mut Vec<String>,
) -> Result<File> {
    let what = "a zip file but no .xlsx workbook; unpack it, or save it as .xlsx or CSV";
    let mut workbook: Workbook = Xlsx::new(BufReader::new(source.bytes()?))
        .map_err(|_| Error::Unsupported { file: source.name(), what })?;
    let broken = |cause: XlsxError| Error::Broken {
        file: source.name(),
        format: ".xlsx",
        cause: cause.to_string(),
    };
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| named.is_some() || sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    if names.is_empty() {
        return Err(Error::Unsupported { file: source.name(), what });
    }
    let listed = || names.iter().map(|name| excerpt(name)).collect::<Vec<_>>().join(", ");
    let candidates = match named {
        None => &names[..],
        Some(named) => {
            let position = named.parse::<usize>().ok().and_then(|at| names.get(at.checked_sub(1)?));
            let sheet = names.iter().find(|name| name.eq_ignore_ascii_case(named)).or(position);
            let absent =
                || Error::NoSheet { file: source.name(), name: named.into(), sheets: listed() };
            std::slice::from_ref(sheet.ok_or_else(absent)?)
        }
    };
    for sheet in candidates {
        let mut sample: Vec<Vec<String>> = Vec::new();
        let sampled = each_row(&mut workbook, sheet, |_, cells| {
            sample.push(cells.iter().map(plain_text).collect());
            if sample.len() == SAMPLE { Break(()) } else { Continue(()) }
        });
        sampled.map_err(broken)?;
        if sample.is_empty() {
            continue;
        }
        if named.is_none() && names.len() > 1 {
            notes.push(format!(
                "read the sheet {}, of {}; --sheet chooses another",
                excerpt(sheet),
                listed()
            ));
        }
        let heading = header::find(&sample, clues);
        notes.extend(heading.notes(&sample));
        let mut keys =
            Keys::new(heading.row.map_or(&[][..], |at| &sample[at]), &sample[heading.first_data..]);
        let temporary = |error: std::io::Error| Error::from(IoError::Temporary(error.to_string()));
        let mut out = BufWriter::new(tempfile::tempfile().map_err(temporary)?);
        let (mut seen, mut lines, mut written) = (0, 0, Ok(()));
        let copied = each_row(&mut workbook, sheet, |row, cells| {
            seen += 1;
            if seen > heading.first_data {
                let breaks = "\n".repeat(
                    row.saturating_sub(lines).max(usize::from(seen > heading.first_data + 1)),
                );
                written = write!(out, "{breaks}{}", keys.object(cells));
                lines = row;
            }
            if written.is_ok() { Continue(()) } else { Break(()) }
        });
        copied.map_err(broken)?;
        return written.and_then(|()| Ok(out.into_inner()?)).map_err(temporary);
    }
    Err(Error::Empty(source.name()))
}

/// The name of each column, as a JSON key. `None` for a margin, which has no name and no cells.
struct Keys(Vec<Option<String>>);

impl Keys {
    fn new(header: &[String], rows: &[Vec<String>]) -> Self {
        let mut keys = Self(Vec::new());
        for (at, name) in header.iter().enumerate() {
            keys.0.push((!name.trim().is_empty()).then(|| keys.unique(name, at)));
        }
        if header.is_empty() && rows.iter().all(|row| row.len() == 1) {
            keys.0.push(Some("input".into()));
        }
        keys
    }

    fn unique(&self, name: &str, at: usize) -> String {
        let is_taken = self.0.iter().flatten().any(|key| key == name);
        if is_taken { self.unique(&format!("{name}_{}", at + 1), at) } else { name.to_owned() }
    }

    fn object(&mut self, cells: &[Value]) -> Value {
        self.0.resize(self.0.len().max(cells.len()), None);
        for (at, _) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_null()) {
            if self.0[at].is_none() {
                self.0[at] = Some(self.unique(&format!("column_{}", at + 1), at));
            }
        }
        let cells = cells.iter().cloned().chain(std::iter::repeat(Value::Null));
        self.0.iter().zip(cells).filter_map(|(key, cell)| Some((key.clone()?, cell))).collect()
    }
}

/// Visits the rows that are not blank, each with its position from 0.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut(usize, &[Value]) -> ControlFlow<()>,
) -> std::result::Result<(), XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let (mut row, mut cells) = (0, Vec::new());
    while let Some(cell) = reader.next_cell()? {
        let (value, (its_row, column)) = (json_of(cell.get_value()), cell.get_position());
        if its_row as usize != row {
            if !cells.is_empty() && visit(row, &cells).is_break() {
                return Ok(());
            }
            row = its_row as usize;
            cells.clear();
        }
        if !plain_text(&value).trim().is_empty() {
            cells.resize(cells.len().max(column as usize + 1), Value::Null);
            cells[column as usize] = value;
        }
    }
    if !cells.is_empty() {
        _ = visit(row, &cells);
    }
    Ok(())
}

/// A date becomes ISO text, and a formula its last result.
fn json_of(cell: &DataRef<'_>) -> Value {
    match cell {
        DataRef::Empty => Value::Null,
        DataRef::Bool(flag) => (*flag).into(),
        DataRef::Int(number) => (*number).into(),
        DataRef::Float(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT => {
            (*number as i64).into()
        }
        DataRef::Float(number) => (*number).into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.as_str().into()
        }
        DataRef::Error(shown) => shown.to_string().into(),
        DataRef::DateTime(moment) => {
            let text = match moment.is_duration() {
                true => moment.as_duration().map(|duration| duration.to_string()),
                false => moment.as_datetime().map(|time| time.to_string().replace(" 00:00:00", "")),
            };
            text.map_or(moment.as_f64().into(), Value::from)
        }
    }
}

fn plain_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
