//! What a command has to say, for people and for scripts.

use std::fmt::Display;

use serde_json::Value;

/// The result of a command.
#[derive(Default)]
pub struct Report {
    /// Lines for people.
    pub lines: Vec<String>,
    /// The same result for `--json`. Null if the command's output is a table on standard output.
    pub json: Value,
    /// The answer was "no": unsolvable, invalid, or a mismatch.
    pub no: bool,
}

/// `1,820`
pub(crate) fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 hand`, `1,820 hands`
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Lines whose cells line up. `align` has `<` or `>` for each column.
pub(crate) fn table(align: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..align.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().zip(align.chars().zip(&widths)).map(|(cell, (side, &width))| match side {
                '>' => format!("{cell:>width$}"),
                _ => format!("{cell:<width$}"),
            });
        format!("  {}", cells.collect::<Vec<_>>().join("  ")).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// One row of a [`table`], from anything that displays.
macro_rules! row {
    ($($cell:expr),* $(,)?) => {
        vec![$($cell.to_string()),*]
    };
}
pub(crate) use row;
