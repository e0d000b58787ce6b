//! `annotate` and `grade`.

use std::io::{Result, Write};

use crate::Verdict;
use crate::operations::user_files::{Annotated, Extended, Graded};
use crate::words::{counted, grouped};

/// What a command found, as the middle of a line.
pub trait Phrase {
    fn phrase(&self) -> String;
}

impl Phrase for Annotated {
    fn phrase(&self) -> String {
        let duplicates = counted(self.duplicates, "duplicate");
        format!(
            "{} solvable, {} unsolvable, {duplicates}",
            grouped(self.solvable),
            grouped(self.unsolvable)
        )
    }
}

impl Phrase for Graded {
    fn phrase(&self) -> String {
        let faults = self.reasons.iter().filter(|&(&reason, _)| reason != "ok");
        let faults: String =
            faults.map(|(reason, rows)| format!(", {} {reason}", grouped(rows))).collect();
        format!("{} valid{faults}", grouped(self.valid))
    }
}

pub fn totals(extended: &Extended<impl Phrase>) -> String {
    let Extended { findings, rows, errors, .. } = extended;
    format!("{}: {}, {}", counted(rows, "row"), findings.phrase(), counted(errors, "error"))
}

pub fn extended<F: Phrase>(out: &mut dyn Write, extended: &Extended<F>) -> Result<()> {
    writeln!(out, "{}", totals(extended))?;
    extended.path.iter().try_for_each(|path| writeln!(out, "written to {path}"))
}

pub fn verdict(out: &mut dyn Write, verdict: &Verdict) -> Result<()> {
    let value = verdict.value.as_ref().map_or(String::new(), |value| format!(", value {value}"));
    writeln!(out, "{}: {}{value}", if verdict.valid { "valid" } else { "invalid" }, verdict.reason)
}
