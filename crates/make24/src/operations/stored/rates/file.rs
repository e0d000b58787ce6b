//! `summary --out`: the table of rates as a file.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use make24_census::Rate;
use make24_tables::{Context, Pending};

use super::{RateRow, RateTable};
use crate::operations::{Failure, Result};

#[derive(Clone, Copy)]
enum Style {
    /// For programs, with every digit of a rate, from 0 to 1.
    Csv,
    Markdown,
    Latex,
}

/// A file that is ready for the table.
pub struct RateFile {
    style: Style,
    file: Pending,
}

fn csv(out: &mut impl Write, table: &RateTable) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record([
        "game",
        "target",
        "hands",
        "solvable",
        "rate_by_hand",
        "rate_by_draw",
        "rate_by_deal",
    ])?;
    for RateRow { short_label, target, hands, rates, .. } in table.rows() {
        let rate = |rate: &Rate| rate.fraction().to_string();
        writer.write_record([
            short_label.to_owned(),
            target.map(|target| target.to_string()).unwrap_or_default(),
            hands.to_string(),
            rates.by_hand.solvable.to_string(),
            rate(&rates.by_hand),
            rate(&rates.by_draw),
            rates.by_deal.as_ref().map(rate).unwrap_or_default(),
        ])?;
    }
    writer.flush()
}

fn markdown(out: &mut impl Write, table: &RateTable) -> io::Result<()> {
    writeln!(out, "| {} |", RateRow::HEADINGS.join(" | "))?;
    writeln!(out, "| --- |{}", " --: |".repeat(RateRow::HEADINGS.len() - 1))?;
    table.rows().try_for_each(|row| {
        let [game, numbers @ ..] = row.cells();
        writeln!(out, "| `{game}` | {} |", numbers.join(" | "))
    })
}

/// A `tabular` that needs no package.
fn latex(out: &mut impl Write, table: &RateTable) -> io::Result<()> {
    writeln!(out, "\\begin{{tabular}}{{l{}}}\n\\hline", "r".repeat(RateRow::HEADINGS.len() - 1))?;
    writeln!(out, "{} \\\\\n\\hline", RateRow::HEADINGS.join(" & "))?;
    for row in table.rows() {
        let [game, numbers @ ..] = row.cells();
        // Two hyphens would be set as one dash, and one before a number should be a minus.
        let game = game.replace("--", "-{}-").replace('…', "\\ldots{}");
        let numbers = numbers.map(|number| number.replace('%', "\\%").replace('-', "$-$"));
        writeln!(out, "\\texttt{{{game}}} & {} \\\\", numbers.join(" & "))?;
    }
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

    /// Writes `table`, and puts the file in its place.
    pub fn write(mut self, table: &RateTable) -> Result<()> {
        let path = self.file.path().to_owned();
        let mut out = BufWriter::new(&mut self.file);
        let written = match self.style {
            Style::Csv => csv(&mut out, table),
            Style::Markdown => markdown(&mut out, table),
            Style::Latex => latex(&mut out, table),
        };
        written.and_then(|()| out.flush()).writing(&path)?;
        drop(out);
        Ok(self.file.commit()?)
    }
}
