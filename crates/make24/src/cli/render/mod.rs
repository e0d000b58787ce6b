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
struct Grid<const N: usize> {
    aligns: [Align; N],
    widths: [usize; N],
}

impl<const N: usize> Grid<N> {
    /// Wide enough for these rows.
    fn fitting(aligns: [Align; N], rows: impl IntoIterator<Item = [String; N]>) -> Self {
        let widen = |widths: [usize; N], row: [String; N]| {
            std::array::from_fn(|at| widths[at].max(measure_text_width(&row[at])))
        };
        Self { aligns, widths: rows.into_iter().fold([0; N], widen) }
    }

    fn write_row(&self, out: &mut dyn Write, row: &[String; N]) -> io::Result<()> {
        let mut line = String::new();
        for ((cell, align), width) in row.iter().zip(self.aligns).zip(self.widths) {
            line.extend(["  ", &pad_str(cell, width, align, None)]);
        }
        writeln!(out, "{}", line.trim_end())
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
