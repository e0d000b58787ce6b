//! One sheet of an Excel workbook. It is copied to JSON Lines, a line for each of its rows, which
//! keeps numbers apart from text.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::ops::ControlFlow::{self, Break, Continue};

use calamine::{
    DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxCellFormula, XlsxError,
};
use serde_json::Value;

use super::Clues;
use super::header::{self, SAMPLE};
use super::source::{Source, temporary};
use crate::error::broken;
use crate::hands::cards::excerpt;
use crate::{Error, Result};

/// Whole numbers up to this are exact in a spreadsheet.
const MAX_EXACT: f64 = 1e15;

/// In this many columns a formula with no stored result still counts as a cell when the header is sought.
const SAMPLED_COLUMNS: usize = 256;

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
    let broken = &broken(&source.name(), ".xlsx");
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
        let (mut sample, mut positions) = (Vec::<Vec<String>>::new(), Vec::new());
        let sampled =
            each_row(&mut workbook, sheet, (&[], &[true; SAMPLED_COLUMNS]), |row, cells| {
                positions.push(row);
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
        let mut headings = heading.row.map_or(Vec::new(), |at| sample[at].clone());
        headings.resize(sample.iter().map(Vec::len).max().unwrap_or(0), String::new());
        let keep_formulas = (clues.hold_answers)(&headings);
        let mut merged = workbook.merge_cells_by_sheet_name(sheet).map_err(broken)?;
        // A merged title or heading does not reach into the rows.
        let first_row = positions
            .get(heading.first_data)
            .copied()
            .unwrap_or(positions[positions.len() - 1] + 1);
        merged.retain(|range| range.start.0 < range.end.0 && range.start.0 as usize >= first_row);
        merged.sort_by_key(|range| range.start);
        let mut out = BufWriter::new(tempfile::tempfile().map_err(temporary)?);
        let (mut lines, mut written) = (0, Ok(()));
        let copied = each_row(&mut workbook, sheet, (&merged, &keep_formulas), |row, cells| {
            if row >= first_row {
                let breaks =
                    "\n".repeat(row.saturating_sub(lines).max(usize::from(row > first_row)));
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
                self.0[at] = Some(self.unique(&header::name_by_position(at), at));
            }
        }
        let cells = cells.iter().cloned().chain(std::iter::repeat(Value::Null));
        self.0.iter().zip(cells).filter_map(|(key, cell)| Some((key.clone()?, cell))).collect()
    }
}

/// Visits the rows that are not blank, each with its position from 0. In the columns that `keep_formulas`,
/// a formula that computes a number is read as its text. A merged cell stands in each of its rows.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    (mut merged, keep_formulas): (&[Dimensions], &[bool]),
    mut visit: impl FnMut(usize, &[Value]) -> ControlFlow<()>,
) -> std::result::Result<(), XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let (mut row, mut cells) = (0, Vec::new());
    // The merged cells that reach the row being read, with their values.
    let mut reaching: Vec<(Dimensions, Value)> = Vec::new();
    let put = |cells: &mut Vec<Value>, column: u32, value: Value| {
        cells.resize(cells.len().max(column as usize + 1), Value::Null);
        cells[column as usize] = value;
    };
    loop {
        let cell = reader.next_cell_with_formula()?;
        if cell.as_ref().is_none_or(|cell| cell.pos.0 != row) && !cells.is_empty() {
            reaching.retain(|(range, _)| range.end.0 >= row);
            reaching
                .iter()
                .for_each(|(range, value)| put(&mut cells, range.start.1, value.clone()));
            if visit(row as usize, &std::mem::take(&mut cells)).is_break() {
                return Ok(());
            }
        }
        let Some(XlsxCellFormula { pos, value, formula, .. }) = cell else { return Ok(()) };
        row = pos.0;
        let value = match (json_of(&value), formula) {
            (Value::String(text), _) if !text.is_empty() && !matches!(value, DataRef::Error(_)) => {
                text.into()
            }
            (_, Some(formula)) if keep_formulas.get(pos.1 as usize) == Some(&true) => {
                format!("={formula}").into()
            }
            (value, _) => value,
        };
        if !plain_text(&value).trim().is_empty() {
            merged = &merged[merged.partition_point(|range| range.start < pos)..];
            reaching.extend(
                merged
                    .first()
                    .filter(|range| range.start == pos)
                    .map(|range| (*range, value.clone())),
            );
            put(&mut cells, pos.1, value);
        }
    }
}

/// A date or a time becomes ISO text.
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
            // The number counts days, so a time of day alone is under 1.
            let days = moment.as_f64();
            let text = match moment.as_datetime() {
                _ if moment.is_duration() => {
                    moment.as_duration().map(|duration| duration.to_string())
                }
                Some(time) if (0.0..1.0).contains(&days) => Some(time.time().to_string()),
                Some(time) if days.fract() == 0.0 => Some(time.date().to_string()),
                time => time.map(|time| time.to_string()),
            };
            text.map_or(days.into(), Value::from)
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
