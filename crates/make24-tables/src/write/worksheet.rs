//! A workbook to print: puzzles on one sheet, and their answers on another.

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, Worksheet as Sheet, XlsxError};

use super::spool::spooling;
use super::workbook::{MAX_ROWS, save, unfit, write_rows};
use crate::format::TableFormat;
use crate::{Error, IoError, Pending, Result};

/// The title and the header.
const HEAD_ROWS: u32 = 2;
const FONT_POINTS: f64 = 13.0;
/// A line of the title, which wraps.
const LINE_POINTS: f64 = 19.0;
/// Room to write by hand.
const ROW_POINTS: f64 = 32.0;
/// A character of that size is about this many of the standard ones, in which widths are given.
const CHARACTER_WIDTH: f64 = 1.25;

/// What one sheet is like.
pub struct Page {
    /// On its tab.
    pub name: &'static str,
    /// Above its header.
    pub title: String,
    /// Of each column, in characters.
    pub widths: Vec<usize>,
}

/// The workbook, as it is written.
pub struct Worksheet {
    out: Pending,
    workbook: Workbook,
    /// Of each sheet, below its header.
    rows: u32,
}

fn cell_format() -> Format {
    let centred =
        Format::new().set_align(FormatAlign::Center).set_align(FormatAlign::VerticalCenter);
    centred.set_font_size(FONT_POINTS).set_border(FormatBorder::Thin).set_text_wrap()
}

fn lay_out(sheet: &mut Sheet, page: &Page, header: &Schema) -> std::result::Result<(), XlsxError> {
    sheet.set_name(page.name)?.set_repeat_rows(0, HEAD_ROWS - 1)?.set_freeze_panes(HEAD_ROWS, 0)?;
    sheet
        .set_print_fit_to_pages(1, 0)
        .set_footer("&CPage &P of &N")
        .set_default_row_height(ROW_POINTS);
    for (at, &width) in (0..).zip(&page.widths) {
        sheet.set_column_width(at, CHARACTER_WIDTH * width as f64)?;
    }
    let lines = page.title.chars().count().div_ceil(page.widths.iter().sum());
    sheet.set_row_height(0, LINE_POINTS * (lines + 1) as f64)?;
    let title = Format::new()
        .set_font_size(FONT_POINTS)
        .set_align(FormatAlign::VerticalCenter)
        .set_text_wrap();
    sheet.merge_range(0, 0, 0, page.widths.len() as u16 - 1, &page.title, &title)?;
    for (at, field) in (0..).zip(header.fields()) {
        sheet.write_with_format(1, at, field.name(), &cell_format().set_bold())?;
    }
    Ok(())
}

impl Worksheet {
    /// Whether the name is that of a workbook.
    pub fn is_named(path: &Path) -> bool {
        TableFormat::of(path) == Some(TableFormat::Workbook)
    }

    /// For so many rows on each sheet.
    ///
    /// # Errors
    ///
    /// If the file cannot be made, or a sheet cannot hold them.
    pub fn create(path: &Path, force: bool, rows: u64) -> Result<Self> {
        let most = MAX_ROWS + 1 - u64::from(HEAD_ROWS);
        if rows > most {
            return Err(Error::NotForExcel(format!("it has over {most} rows")));
        }
        Ok(Self { out: Pending::create(path, force)?, workbook: Workbook::new(), rows: 0 })
    }

    /// Writes the next rows of each sheet, which have as many each. The first lay the sheets out.
    ///
    /// # Errors
    ///
    /// If a cell does not fit Excel.
    pub fn write(&mut self, sheets: &[(Page, RecordBatch)]) -> Result<()> {
        for (at, (page, batch)) in sheets.iter().enumerate() {
            if self.workbook.worksheets().len() == at {
                let sheet = self.workbook.add_worksheet_with_constant_memory();
                let sheet = sheet.map_err(|cause| IoError::Temporary(cause.to_string()))?;
                spooling(self.out.path(), || {
                    lay_out(sheet, page, batch.schema_ref()).map_err(unfit)
                })?;
            }
            let sheet = &mut self.workbook.worksheets_mut()[at];
            let first = HEAD_ROWS + self.rows;
            spooling(self.out.path(), || write_rows(sheet, first, batch, Some(&cell_format())))?;
        }
        self.rows += sheets[0].1.num_rows() as u32;
        Ok(())
    }

    /// Puts the file in its place.
    ///
    /// # Errors
    ///
    /// If writing fails.
    pub fn finish(self) -> Result<()> {
        save(self.workbook, self.out)
    }
}
