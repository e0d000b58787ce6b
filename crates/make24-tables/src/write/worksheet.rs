//! A workbook to print: puzzles on one sheet, and their answers on another.

use std::ops::RangeInclusive;
use std::path::Path;

use arrow_array::RecordBatch;
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, Worksheet as Sheet, XlsxError};

use super::spool::spooling;
use super::workbook::{MAX_ROWS, save, unfit, write_rows};
use crate::format::TableFormat;
use crate::{Error, IoError, Pending, Result};

/// The lines above the rows, on each page: one to fill in, the title, and the header.
const HEAD_ROWS: u32 = 3;
/// The margins, in inches, and what they leave of both A4 and Letter.
const MARGIN: f64 = 0.5;
const FOOT_MARGIN: f64 = 0.75;
const PAGE_POINTS: f64 = 690.0;
/// Columns are measured in digits of the standard type. Every system has this font or one of the
/// same widths, whereas a stand-in for Calibri can push the last column onto another page.
const FONT: &str = "Arial";
const STANDARD_POINTS: f64 = 11.0;
/// Excel's default height of a row and width of a column in that type, in pixels.
const STANDARD_ROW: u32 = 19;
const STANDARD_COLUMN: u32 = 72;
/// The page's width in digits of the standard type.
const PAGE_WIDTH: f64 = 78.0;
/// The height of a line, over the size of its type.
const LEADING: f64 = 1.4;
/// The most page breaks that Excel takes.
const MAX_BREAKS: usize = 1_023;

pub struct Page {
    pub name: &'static str,
    /// The first line of each page, such as one for a name.
    pub first_line: String,
    /// Above its header.
    pub title: String,
    /// The width of each column, in digits of its own type.
    pub widths: Vec<usize>,
    pub font_points: f64,
    /// The least and the greatest height of a row. Between them, the longest section fills a page.
    pub row_points: RangeInclusive<f64>,
    /// The rows of this batch that start a section, and so a new page.
    pub sections: Vec<usize>,
}

pub struct Worksheet {
    out: Pending,
    workbook: Workbook,
    /// The rows of each sheet, below its header.
    rows: u32,
    /// For each sheet, the rows that start a page.
    breaks: Vec<Vec<u32>>,
}

impl Page {
    fn text_format(&self) -> Format {
        Format::new()
            .set_font_name(FONT)
            .set_font_size(self.font_points)
            .set_align(FormatAlign::VerticalCenter)
            .set_text_wrap()
    }

    fn cell_format(&self) -> Format {
        self.text_format().set_align(FormatAlign::Center).set_border(FormatBorder::Thin)
    }

    fn lay_out(
        &self,
        sheet: &mut Sheet,
        first: &RecordBatch,
    ) -> std::result::Result<(), XlsxError> {
        let (digits, digit_width) =
            (self.widths.iter().sum::<usize>(), self.font_points / STANDARD_POINTS);
        // To fit a sheet to the page would make Excel pass over its page breaks.
        let scale = (PAGE_WIDTH / (digit_width * digits as f64)).min(1.0);
        sheet
            .set_name(self.name)?
            .set_repeat_rows(0, HEAD_ROWS - 1)?
            .set_freeze_panes(HEAD_ROWS, 0)?;
        sheet.set_print_scale(((100.0 * scale) as u16).max(10)).set_print_center_horizontally(true);
        sheet
            .set_margins(MARGIN, MARGIN, MARGIN, FOOT_MARGIN, MARGIN / 2.0, MARGIN / 2.0)
            .set_footer("&CPage &P of &N");

        let line = LEADING * self.font_points;
        let heights = [
            2.0 * line,
            line * (self.title.chars().count().div_ceil(digits) as f64 + 0.5),
            1.2 * line,
        ];
        let starts = [&[0], &self.sections[..], &[first.num_rows()]].concat();
        let longest = starts.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0).max(1);
        let row_points = (PAGE_POINTS / scale - heights.iter().sum::<f64>()) / longest as f64;
        sheet.set_default_row_height(
            row_points.clamp(*self.row_points.start(), *self.row_points.end()).floor(),
        );
        for (at, &width) in (0..).zip(&self.widths) {
            sheet.set_column_width(at, digit_width * width as f64)?;
        }
        for (row, height) in (0..).zip(heights) {
            sheet.set_row_height(row, height)?;
        }
        for (row, text) in (0..).zip([&self.first_line, &self.title]) {
            sheet.merge_range(
                row,
                0,
                row,
                self.widths.len() as u16 - 1,
                text,
                &self.text_format(),
            )?;
        }
        for (at, field) in (0..).zip(first.schema_ref().fields()) {
            sheet.write_with_format(
                HEAD_ROWS - 1,
                at,
                field.name(),
                &self.cell_format().set_bold(),
            )?;
        }
        Ok(())
    }
}

impl Worksheet {
    /// Whether the name is that of a workbook.
    pub fn is_named(path: &Path) -> bool {
        TableFormat::of(path) == Some(TableFormat::Workbook)
    }

    /// Starts a workbook with this many `rows` on each sheet.
    pub fn create(path: &Path, force: bool, rows: u64) -> Result<Self> {
        let most = MAX_ROWS + 1 - u64::from(HEAD_ROWS);
        if rows > most {
            return Err(Error::NotForExcel(format!("it has over {most} rows")));
        }
        let mut workbook = Workbook::new();
        let standard = Format::new().set_font_name(FONT).set_font_size(STANDARD_POINTS);
        workbook.set_default_format(&standard, STANDARD_ROW, STANDARD_COLUMN).map_err(unfit)?;
        Ok(Self { out: Pending::create(path, force)?, workbook, rows: 0, breaks: Vec::new() })
    }

    /// Writes the next rows of each sheet, which have as many each. The first lay the sheets out.
    pub fn write(&mut self, sheets: &[(Page, RecordBatch)]) -> Result<()> {
        for (at, (page, batch)) in sheets.iter().enumerate() {
            if self.workbook.worksheets().len() == at {
                self.breaks.push(Vec::new());
                let sheet = self.workbook.add_worksheet_with_constant_memory();
                let sheet = sheet.map_err(|cause| IoError::Temporary(cause.to_string()))?;
                spooling(self.out.path(), || page.lay_out(sheet, batch).map_err(unfit))?;
            }
            let sheet = &mut self.workbook.worksheets_mut()[at];
            let first = HEAD_ROWS + self.rows;
            spooling(self.out.path(), || {
                write_rows(sheet, first, batch, Some(&page.cell_format()))
            })?;
            let breaks = &mut self.breaks[at];
            breaks.extend(page.sections.iter().map(|&row| first + row as u32));
            breaks.truncate(MAX_BREAKS);
            sheet.set_page_breaks(breaks).map_err(unfit)?;
        }
        self.rows += sheets[0].1.num_rows() as u32;
        Ok(())
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        save(self.workbook, self.out)
    }
}
