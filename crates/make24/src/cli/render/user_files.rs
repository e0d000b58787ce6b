//! `annotate` and `grade`.

use std::io::{Result, Write};

use make24_tables::excerpt;
use serde::Serialize;

use super::limits_line;
use crate::Verdict;
use crate::operations::grader::Traced;
use crate::operations::grader::TurningPoint;
use crate::operations::user_files::{Agreement, Annotated, Extended, Graded, Score};
use crate::words::{counted, grouped};

/// What a command found in a table.
pub trait Findings {
    /// The findings as the middle of a line.
    fn phrase(&self) -> String;

    /// The lines that follow that one.
    fn lines(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Findings for Annotated {
    fn phrase(&self) -> String {
        let duplicates = counted(self.duplicates, "duplicate");
        let bound = if self.duplicates_is_lower_bound { "at least " } else { "" };
        format!(
            "{} solvable, {} unsolvable, {bound}{duplicates}",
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
        let groups = if self.bands.is_empty() { &self.by } else { &self.bands };
        let groups = groups.iter().map(|group| {
            let name = |(column, value): (&String, &String)| match value.contains(char::is_control)
                || value.is_empty()
            {
                true => format!("{column} {value:?}"),
                false => format!("{column} {value}"),
            };
            let names: Vec<_> = group.group.iter().map(name).collect();
            format!("{}: {}{}", names.join(", "), accuracy(&group.score), faults(&group.score))
        });
        let losses = self.lost_at.iter().map(|(step, lost)| {
            let (losing, bad) = (grouped(lost.losing), grouped(lost.bad));
            format!("lost at step {step}: {losing} by a losing step, {bad} by a bad step")
        });
        overall
            .into_iter()
            .chain(losses)
            .chain(groups)
            .chain(self.against.iter().flat_map(agreement))
            .collect()
    }
}

fn agreement(against: &Agreement) -> Vec<String> {
    let Agreement {
        column,
        both_valid,
        both_invalid,
        only_make24,
        only_label,
        unlabelled,
        disagreements,
    } = against;
    let unlabelled = if *unlabelled > 0 {
        format!(", {} with no label", grouped(unlabelled))
    } else {
        String::new()
    };
    let mut lines = vec![
        format!(
            "against {column}: {} of {} agree{unlabelled}",
            grouped(both_valid + both_invalid),
            grouped(against.compared())
        ),
        format!(
            "  valid: {} labelled right, {} labelled wrong",
            grouped(both_valid),
            grouped(only_make24)
        ),
        format!(
            "  invalid: {} labelled right, {} labelled wrong",
            grouped(only_label),
            grouped(both_invalid)
        ),
    ];
    lines.extend(disagreements.iter().map(|answer| {
        let label = if answer.label { "right" } else { "wrong" };
        format!(
            "  {} is labelled {label}, and is {}: {}",
            answer.place,
            answer.reason,
            excerpt(&answer.extracted)
        )
    }));
    lines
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
    let Extended { findings, rows, errors, limits, .. } = extended;
    let first =
        format!("{}: {}, {}", counted(rows, "row"), findings.phrase(), counted(errors, "error"));
    [vec![first], findings.lines(), limits.iter().copied().map(limits_line).collect()].concat()
}

pub fn extended<F: Findings>(out: &mut dyn Write, extended: &Extended<F>) -> Result<()> {
    totals(extended).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    extended.path.iter().try_for_each(|path| writeln!(out, "written to {path}"))
}

#[derive(Serialize)]
pub struct OneAnswer<'t> {
    #[serde(flatten)]
    verdict: &'t Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    extracted: Option<&'t str>,
    detail: Option<&'t str>,
    #[serde(flatten)]
    steps: &'t TurningPoint,
}

impl<'t> OneAnswer<'t> {
    pub fn new(traced: &'t Traced, with_extracted: bool) -> Self {
        let extracted = with_extracted.then_some(traced.extracted.as_str());
        Self {
            verdict: &traced.verdict,
            extracted,
            detail: traced.detail.as_deref(),
            steps: &traced.steps,
        }
    }
}

pub fn one_answer(out: &mut dyn Write, answer: &OneAnswer<'_>) -> Result<()> {
    let OneAnswer { verdict, extracted, detail, steps } = answer;
    let value = verdict.value.as_ref().map_or(String::new(), |value| format!(", value {value}"));
    writeln!(
        out,
        "{}: {}{value}",
        if verdict.valid { "valid" } else { "invalid" },
        verdict.reason
    )?;
    extracted.iter().try_for_each(|text| writeln!(out, "extracted: {text}"))?;
    detail.iter().try_for_each(|detail| writeln!(out, "detail: {detail}"))?;
    if verdict.valid {
        return Ok(());
    }
    steps.bad_step.iter().try_for_each(|step| writeln!(out, "bad_step: {step}"))?;
    steps.losing_step.iter().try_for_each(|step| writeln!(out, "losing_step: {step}"))?;
    steps.left.iter().try_for_each(|left| writeln!(out, "left: {left}"))
}
