//! Results as text for people.

pub(super) mod census;
pub(super) mod checks;
pub(super) mod compare;
pub(super) mod hands;
pub(super) mod sample;
pub(super) mod summary;
pub(super) mod user_files;
pub(super) mod verify;

use std::io::{self, Write};

use console::{Alignment as Align, measure_text_width, pad_str};
use make24_census::RuleLimits;

/// Columns that line up, with no rules between them.
struct Grid {
    aligns: Vec<Align>,
    widths: Vec<usize>,
}

impl Grid {
    /// Wide enough for these rows.
    fn fitting(
        aligns: impl Into<Vec<Align>>,
        rows: impl IntoIterator<Item: AsRef<[String]>>,
    ) -> Self {
        let aligns = aligns.into();
        let mut widths = vec![0; aligns.len()];
        for row in rows {
            for (width, cell) in widths.iter_mut().zip(row.as_ref()) {
                *width = measure_text_width(cell).max(*width);
            }
        }
        Self { aligns, widths }
    }

    fn line(&self, row: &[String]) -> String {
        let mut line = String::new();
        for ((cell, &align), &width) in row.iter().zip(&self.aligns).zip(&self.widths) {
            line.extend(["  ", &pad_str(cell, width, align, None)]);
        }
        line.truncate(line.trim_end().len());
        line
    }

    fn write_row(&self, out: &mut dyn Write, row: &[String]) -> io::Result<()> {
        writeln!(out, "{}", self.line(row))
    }
}

/// Writes rows so that they line up. They are made twice, and never all held.
fn write_grid<const N: usize>(
    out: &mut dyn Write,
    aligns: [Align; N],
    mut rows: impl Iterator<Item = [String; N]> + Clone,
) -> io::Result<()> {
    let grid = Grid::fitting(aligns, rows.clone());
    rows.try_for_each(|row| grid.write_row(out, &row))
}

fn limits_line(limits: RuleLimits) -> String {
    format!("limits: {limits}")
}

/// One row of a grid, from anything that displays.
macro_rules! row {
    ($($cell:expr),* $(,)?) => {
        [$($cell.to_string()),*]
    };
}
use row;
