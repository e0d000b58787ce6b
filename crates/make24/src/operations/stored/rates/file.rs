//! `summary --out`: a table of rates as a file.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use make24_tables::{Context, Pending};

use super::{Reader, Sheet};
use crate::operations::{Failure, Result};

#[derive(Clone, Copy)]
enum Style {
    Csv,
    Markdown,
    Latex,
}

/// A file that is ready for the table.
pub struct RateFile {
    style: Style,
    file: Pending,
}

fn csv(out: &mut impl Write, sheet: &dyn Sheet) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(sheet.headings(Reader::Program))?;
    sheet.rows(Reader::Program).try_for_each(|row| writer.write_record(row))?;
    writer.flush()
}

/// A game's label is made of options, and so is set as code.
fn is_label(cell: &str) -> bool {
    cell.starts_with("--")
}

fn markdown(out: &mut impl Write, sheet: &dyn Sheet) -> io::Result<()> {
    let cell = |cell: String| if is_label(&cell) { format!("`{cell}`") } else { cell };
    let line = |row: Vec<String>| Vec::from_iter(row.into_iter().map(cell)).join(" | ");
    let headings = sheet.headings(Reader::Person);
    let numbers = headings.len() - 1;
    writeln!(out, "| {} |\n| --- |{}", line(headings), " --: |".repeat(numbers))?;
    sheet.rows(Reader::Person).try_for_each(|row| writeln!(out, "| {} |", line(row)))
}

/// A `tabular` that needs no package.
fn latex(out: &mut impl Write, sheet: &dyn Sheet) -> io::Result<()> {
    // Two hyphens would be set as one dash, and one before a number should be a minus.
    let cell = |cell: String| match is_label(&cell) {
        true => format!("\\texttt{{{}}}", cell.replace("--", "-{}-")),
        false if cell.starts_with('-') => cell.replace('-', "$-$"),
        false => cell.replace('%', "\\%"),
    };
    let line = |row: Vec<String>| {
        Vec::from_iter(row.into_iter().map(cell)).join(" & ").replace('…', "\\ldots{}")
    };
    let headings = sheet.headings(Reader::Person);
    writeln!(out, "\\begin{{tabular}}{{l{}}}\n\\hline", "r".repeat(headings.len() - 1))?;
    writeln!(out, "{} \\\\\n\\hline", line(headings))?;
    sheet.rows(Reader::Person).try_for_each(|row| writeln!(out, "{} \\\\", line(row)))?;
    writeln!(out, "\\hline\n\\end{{tabular}}")
}

impl RateFile {
    /// A file in the style that the ending of `path` names.
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        let style =
            match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref()
            {
                Some("csv") => Style::Csv,
                Some("md" | "markdown") => Style::Markdown,
                Some("tex") => Style::Latex,
                _ => return Err(Failure::NoStyleOfRates(path.into())),
            };
        Ok(Self { style, file: Pending::create(path, force)? })
    }

    /// Writes `sheet`, and puts the file in its place.
    pub fn write(mut self, sheet: &dyn Sheet) -> Result<()> {
        let path = self.file.path().to_owned();
        let mut out = BufWriter::new(&mut self.file);
        let written = match self.style {
            Style::Csv => csv(&mut out, sheet),
            Style::Markdown => markdown(&mut out, sheet),
            Style::Latex => latex(&mut out, sheet),
        };
        written.and_then(|()| out.flush()).writing(&path)?;
        drop(out);
        Ok(self.file.commit()?)
    }
}
