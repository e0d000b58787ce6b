//! `reproduce`: recomputes published claims, which are data.

mod claims;
mod measure;

use std::path::Path;

use make24_census::{Progress, Resources};
use make24_core::{Error, Result, refuse};
use make24_store::Context;
use serde_json::json;

use self::claims::{Claim, Claims, Measure, Value};
use self::measure::Measurer;
use crate::report::{Report, counted, row, table};

const BUILT_IN: &str = include_str!("../../claims.toml");

fn verdict(claim: &Claim, computed: &Value) -> &'static str {
    match (&claim.correct, claim.published == *computed) {
        _ if claim.measure == Measure::Ranks => "comparison",
        (None, true) => "match",
        (Some(correct), false) if correct == computed => "erratum",
        _ => "MISMATCH",
    }
}

pub(crate) fn reproduce(
    file: Option<&Path>,
    filters: &[String],
    all: bool,
    resources: &Resources,
    progress: &dyn Progress,
) -> Result<Report> {
    let file = match file {
        Some(path) => Claims::parse(
            &std::fs::read_to_string(path).reading(path)?,
            &path.display().to_string(),
        )?,
        None => Claims::parse(BUILT_IN, "the built-in claims")?,
    };
    let matches = |claim: &&Claim| {
        let words = format!("{} {} {}", claim.id, claim.source, claim.says).to_lowercase();
        filters.is_empty() || filters.iter().any(|filter| words.contains(&filter.to_lowercase()))
    };
    let (chosen, slow): (Vec<_>, Vec<_>) =
        file.claim.iter().filter(matches).partition(|claim| all || !claim.slow);
    if chosen.is_empty() {
        refuse!(
            "no claim matches{}; `make24 reproduce` lists them",
            if slow.is_empty() { "" } else { " but slow ones, which need --all" }
        );
    }

    progress.phase("recomputing claims");
    let mut measurer = Measurer::new(resources);
    let (mut rows, mut notes, mut entries) =
        (vec![row!["claim", "source", "published", "computed", "verdict"]], Vec::new(), Vec::new());
    for (done, claim) in chosen.iter().enumerate() {
        progress.advance(done as f64 / chosen.len() as f64);
        let computed = measurer.measure(claim).map_err(|error| match error {
            Error::Refused(why) => Error::Refused(format!("claim {}: {why}", claim.id)),
            other => other,
        })?;
        let verdict = verdict(claim, &computed);
        rows.push(row![claim.id, claim.source, claim.published.brief(), computed.brief(), verdict]);
        if verdict != "match" {
            notes.push(format!(
                "{verdict}, {}: {}",
                claim.id,
                claim.reason.as_ref().unwrap_or(&claim.says)
            ));
            notes.extend(
                computed
                    .items()
                    .iter()
                    .filter(|item| !claim.published.items().contains(item))
                    .map(|item| format!("    {item}")),
            );
        }
        entries.push(json!({
            "claim": claim.id, "says": claim.says, "source": claim.source, "citation": file.sources.get(&claim.source),
            "published": claim.published, "computed": computed, "verdict": verdict, "reason": claim.reason,
        }));
    }

    let count = |verdict: &str| entries.iter().filter(|entry| entry["verdict"] == verdict).count();
    let [matched, errata, compared, mismatched] =
        ["match", "erratum", "comparison", "MISMATCH"].map(count);
    let cited =
        file.sources.iter().filter(|source| chosen.iter().any(|claim| claim.source == *source.0));
    let mut lines = table("<<>><", rows);
    lines.extend([String::new()].into_iter().chain(notes).chain([String::new()]));
    lines.extend(cited.map(|(key, citation)| format!("{key}: {citation}")));
    lines.push(format!(
        "\n{}: {matched} match, {errata} errata, {compared} compared, {mismatched} mismatched",
        counted(chosen.len(), "claim")
    ));
    lines.extend(
        (!slow.is_empty()).then(|| format!("--all adds {}", counted(slow.len(), "slow claim"))),
    );
    Ok(Report {
        lines,
        json: json!({ "claims": entries, "mismatches": mismatched, "skipped": slow.len() }),
        no: mismatched > 0,
    })
}
