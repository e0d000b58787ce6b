//! Rows as one sheet of an Excel workbook. Text is written as text, so no cell can run.

use std::io::{self, Write};

use arrow_array::RecordBatch;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::spool::spooling;
use crate::hands::cards::excerpt;
use crate::{Cells, Context, Error, IoError, Pending, Result};

/// Excel's own limits. One row is the header.
pub(super) const MAX_ROWS: u64 = 1_048_575;
const MAX_CHARACTERS: usize = 32_767;
/// A spreadsheet shows no more digits of a whole number.
const MAX_DIGITS: usize = 15;

pub(super) struct WorkbookFile {
    out: Pending,
    workbook: Workbook,
    /// The header included.
    rows: u32,
}

impl WorkbookFile {
    pub fn new(out: Pending) -> Result<Self> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet_with_constant_memory();
        sheet.map_err(|cause| IoError::Temporary(cause.to_string()))?;
        Ok(Self { out, workbook, rows: 0 })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let sheet = &mut self.workbook.worksheets_mut()[0];
        if self.rows == 0 {
            for (at, field) in (0..=u16::MAX).zip(batch.schema_ref().fields()) {
                sheet.write_string(0, at, field.name()).map_err(unfit)?;
            }
            self.rows = 1;
        }
        if u64::from(self.rows - 1) + batch.num_rows() as u64 > MAX_ROWS {
            return Err(too_long());
        }
        spooling(self.out.path(), || write_rows(sheet, self.rows, batch, None))?;
        self.rows += batch.num_rows() as u32;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        save(self.workbook, self.out)
    }
}

/// Takes every byte, and keeps the first failure for later. The zip writer would print a failure
/// itself, and the workbook's own error would hide its kind.
struct Patient<'f> {
    file: &'f mut Pending,
    written: io::Result<()>,
}

impl Write for Patient<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.written.is_ok() {
            self.written = self.file.write_all(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Puts a finished workbook in its place.
pub(super) fn save(mut workbook: Workbook, mut out: Pending) -> Result<()> {
    let path = out.path().to_owned();
    let mut patient = Patient { file: &mut out, written: Ok(()) };
    spooling(&path, || Ok(workbook.save_to_writer(&mut patient).writing(&path)?))?;
    patient.written.writing(&path)?;
    out.commit()
}

pub(super) fn unfit(cause: XlsxError) -> Error {
    Error::NotForExcel(cause.to_string())
}

pub(super) fn too_long() -> Error {
    Error::NotForExcel(format!("it has over {MAX_ROWS} rows"))
}

/// Writes the rows of `batch`, from the row `first` down. Without a `format`, empty cells are left out.
pub(super) fn write_rows(
    sheet: &mut Worksheet,
    first: u32,
    batch: &RecordBatch,
    format: Option<&Format>,
) -> Result<()> {
    let fields = batch.schema_ref().fields();
    let columns = (0..fields.len()).map(|at| Cells::new(batch, at));
    let mut columns = columns.collect::<Result<Vec<_>>>()?;
    for (row, sheet_row) in (0..batch.num_rows()).zip(first..) {
        for ((at, field), cells) in (0..=u16::MAX).zip(fields).zip(&mut columns) {
            let text = cells.text(row);
            if text.len() > MAX_CHARACTERS && text.encode_utf16().count() > MAX_CHARACTERS {
                let column = excerpt(field.name());
                let cause =
                    format!("row {sheet_row} has over {MAX_CHARACTERS} characters in {column}");
                return Err(Error::NotForExcel(cause));
            }
            let typed = Some(&*text).filter(|_| !cells.is_text(row));
            let written =
                match (typed.and_then(|text| text.parse().ok()), typed.and_then(exact_number)) {
                    _ if text.is_empty() => Ok(&mut *sheet),
                    (Some(flag), _) => sheet.write_boolean(sheet_row, at, flag),
                    (_, Some(number)) => sheet.write_number(sheet_row, at, number),
                    _ => sheet.write_string(sheet_row, at, text),
                };
            written.map_err(unfit)?;
            format
                .map(|format| sheet.set_cell_format(sheet_row, at, format))
                .transpose()
                .map_err(unfit)?;
        }
    }
    Ok(())
}

/// The text as a number, unless a spreadsheet would lose some of its digits.
fn exact_number(text: &str) -> Option<f64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite())?;
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let is_a_double = text.contains(['.', 'e', 'E']) && format!("{number:?}") == text;
    (digits <= MAX_DIGITS || is_a_double).then_some(number)
}
