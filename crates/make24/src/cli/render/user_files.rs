//! `annotate` and `grade`.

use std::io::{Result, Write};

use crate::Verdict;
use crate::operations::grader::Traced;
use crate::operations::user_files::{Annotated, Extended, Graded, Score};
use crate::words::{counted, grouped};

/// What a command found in a table.
pub trait Findings {
    /// As the middle of a line.
    fn phrase(&self) -> String;

    /// The lines that follow that one.
    fn lines(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Findings for Annotated {
    fn phrase(&self) -> String {
        let duplicates = counted(self.duplicates, "duplicate");
        format!(
            "{} solvable, {} unsolvable, {duplicates}",
            grouped(self.solvable),
            grouped(self.unsolvable)
        )
    }
}

impl Findings for Graded {
    fn phrase(&self) -> String {
        format!("{} valid{}", grouped(self.all.valid), faults(&self.all))
    }

    fn lines(&self) -> Vec<String> {
        let overall = (!self.all.pass_at.is_empty()).then(|| accuracy(&self.all));
        let groups = self.by.iter().map(|group| {
            let name = |(column, value): (&String, &String)| match value.contains(char::is_control)
                || value.is_empty()
            {
                true => format!("{column} {value:?}"),
                false => format!("{column} {value}"),
            };
            let names: Vec<_> = group.group.iter().map(name).collect();
            format!("{}: {}{}", names.join(", "), accuracy(&group.score), faults(&group.score))
        });
        overall.into_iter().chain(groups).collect()
    }
}

fn faults(score: &Score) -> String {
    let faults = score.reasons.iter().filter(|&(&reason, _)| reason != "ok");
    faults.map(|(reason, answers)| format!(", {} {reason}", grouped(answers))).collect()
}

fn accuracy(score: &Score) -> String {
    let percent = |share: f64| format!("{:.2}%", 100.0 * share);
    let share = score.accuracy.map_or(String::new(), |share| format!(" ({})", percent(share)));
    let passes = score.pass_at.iter().map(|(k, &share)| format!(", pass@{k} {}", percent(share)));
    let (valid, answers) = (grouped(score.valid), grouped(score.answers));
    format!("{valid} of {answers} valid{share}{}", passes.collect::<String>())
}

pub fn totals(extended: &Extended<impl Findings>) -> Vec<String> {
    let Extended { findings, rows, errors, .. } = extended;
    let first =
        format!("{}: {}, {}", counted(rows, "row"), findings.phrase(), counted(errors, "error"));
    [vec![first], findings.lines()].concat()
}

pub fn extended<F: Findings>(out: &mut dyn Write, extended: &Extended<F>) -> Result<()> {
    totals(extended).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    extended.path.iter().try_for_each(|path| writeln!(out, "written to {path}"))
}

pub fn traced(out: &mut dyn Write, traced: &Traced) -> Result<()> {
    verdict(out, &traced.verdict)?;
    writeln!(out, "extracted: {}", traced.extracted)?;
    traced.detail.iter().try_for_each(|detail| writeln!(out, "detail: {detail}"))
}

pub fn verdict(out: &mut dyn Write, verdict: &Verdict) -> Result<()> {
    let value = verdict.value.as_ref().map_or(String::new(), |value| format!(", value {value}"));
    writeln!(out, "{}: {}{value}", if verdict.valid { "valid" } else { "invalid" }, verdict.reason)
}
