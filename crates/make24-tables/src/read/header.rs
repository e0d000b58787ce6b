//! Tells a table's header from the titles above it and the data below.

use super::Clues;

/// The rows that decide the header.
pub(super) const SAMPLE: usize = 200;

/// Positions among the rows that are not blank.
pub(super) struct Header {
    /// The row that holds the names, if the table has any.
    pub row: Option<usize>,
    pub first_data: usize,
}

impl Header {
    pub fn titles(&self) -> usize {
        self.row.unwrap_or(self.first_data)
    }

    pub fn notes(&self, rows: &[Vec<String>]) -> impl Iterator<Item = String> {
        let note = |title: &Vec<String>| {
            format!("passed over a title above the table: {:?}", title.join(" ").trim())
        };
        rows[..self.titles()].iter().map(note)
    }
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

pub(super) fn find(rows: &[Vec<String>], clues: &Clues<'_>) -> Header {
    let data = rows
        .iter()
        .position(|row| (clues.is_data)(row) && !row.iter().any(|cell| (clues.is_heading)(cell)));
    let above = &rows[..data.unwrap_or(rows.len())];
    // A title may use the word "hands" too, but it fills fewer cells than the header below it.
    let rank = |at: &usize| {
        (
            above[*at].iter().any(|cell| (clues.is_heading)(cell)),
            !(clues.is_data)(&above[*at]),
            filled(&above[*at]),
        )
    };
    let best = (0..above.len()).map(|at| rank(&at)).max();
    let mut equals = (0..above.len()).filter(|at| Some(rank(at)) == best);
    match equals.next() {
        // One cell above rows of several is a title, and the columns have no names.
        Some(at)
            if best == Some((false, true, 1))
                && data.is_some_and(|data| filled(&rows[data]) > 2) =>
        {
            Header { row: None, first_data: at + 1 }
        }
        // `3-3-8-8` is a hand that cannot be read, and names nothing.
        Some(at)
            if !above[at].concat().contains(char::is_alphabetic)
                && above[at].concat().contains(char::is_numeric) =>
        {
            Header { row: None, first_data: at }
        }
        Some(at) => Header { row: Some(at), first_data: at + 1 },
        None => Header { row: None, first_data: 0 },
    }
}

/// The name of the column at `position`, counted from 0, if no header names it.
pub(crate) fn name_by_position(position: usize) -> String {
    format!("column_{}", position + 1)
}
