//! `verify`.

use std::io::{Result, Write};

use make24_census::Column;

use super::Align::Left;
use super::{row, write_grid};
use crate::operations::verify::{Checked, Finding, OfSize, Reports, Standing, Verified};
use crate::words::{counted, grouped};

fn of_witnesses(Checked { witnesses, easiest_confirmed, .. }: &Checked) -> String {
    let all = format!("checked in every row that has one, which is {}", grouped(witnesses));
    match easiest_confirmed {
        None => all,
        Some(easiest) if easiest == witnesses => format!("{all}; each is an easiest solution"),
        Some(easiest) => format!("{all}; {} shown to be an easiest solution", grouped(easiest)),
    }
}

fn describe(standing: &Standing) -> String {
    match standing {
        Standing::Checked => "checked in every row".into(),
        Standing::Proved { chance_of_a_miss } => {
            format!("proved in every row; the chance of a miss is about {chance_of_a_miss:.0e}")
        }
        Standing::Recomputed { rows, of, method } => {
            let by = method.map_or(String::new(), |name| format!(", by the engine's `{name}`"));
            format!(
                "recomputed on {} of the {} that needed it{by}",
                grouped(rows),
                counted(*of, "row")
            )
        }
        Standing::AddedUp { method, rows_proved, puzzles_sampled } => format!(
            "added up again by `{method}`; {} proved, and {} sampled",
            counted(*rows_proved, "row"),
            counted(*puzzles_sampled, "puzzle")
        ),
        Standing::NotChecked { why } => format!("not checked: {why}"),
    }
}

pub fn reports(out: &mut dyn Write, reports: &Reports) -> Result<()> {
    let sizes = match reports {
        Reports::One(report) => return verified(out, report),
        Reports::Several { sizes, .. } => sizes,
    };
    for OfSize { size, report } in sizes {
        writeln!(out, "{}:", counted(size, "card"))?;
        verified(out, report)?;
        writeln!(out)?;
    }
    let passed = sizes.iter().filter(|size| size.report.ok).count();
    let verdict = if reports.are_ok() { "ok" } else { "FAILED" };
    writeln!(out, "{verdict}: {passed} of {} hand sizes passed", sizes.len())
}

fn verified(out: &mut dyn Write, verified: &Verified) -> Result<()> {
    let checked = match &verified.finding {
        Finding::Passed(checked) => checked,
        Finding::Failed { fault, game_is_assumed } => {
            let hint = " (a CSV does not name its game; pass its options if it is not the default)";
            return writeln!(out, "FAILED: {fault}{}", if *game_is_assumed { hint } else { "" });
        }
    };
    writeln!(out, "every row is there, once and in order: {}", grouped(checked.rows))?;
    let line = |(name, standing): (&String, &Standing)| {
        let is_witness = name == Column::Witness.name() && standing.is_complete();
        row![name, if is_witness { of_witnesses(checked) } else { describe(standing) }]
    };
    write_grid(out, [Left, Left], checked.columns.iter().map(line))?;
    let stated = if checked.digest_is_stated {
        "as it was written"
    } else {
        "which the census does not state"
    };
    writeln!(out, "digest: {}, {stated}", checked.digest)?;
    writeln!(out, "seed: {}, which --seed repeats", checked.seed)?;
    if checked.complete {
        return writeln!(out, "ok: every column of every row was checked");
    }
    let partial = checked.columns.iter().filter(|(_, standing)| !standing.is_complete());
    let mut names: Vec<_> = partial.map(|(name, _)| name.as_str()).collect();
    let is_own = |name: &&str| {
        ![Standing::OF_OTHER_COLUMNS, Standing::OF_OTHER_WEIGHTS].contains(&checked.columns[*name])
    };
    let lacks_easiest = checked.easiest_confirmed.is_some_and(|rows| rows < checked.witnesses);
    if lacks_easiest && !names.iter().any(is_own) {
        names.insert(0, Column::Witness.name());
    }
    let advice = if names.iter().any(is_own) { "; see --full" } else { "" };
    writeln!(out, "ok so far, but not checked in every row: {}{advice}", names.join(", "))
}
