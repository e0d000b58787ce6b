//! `reproduce` and `threshold`.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use make24_census::ranges_text;

use super::Align::{Left, Right};
use super::{Grid, row, write_grid};
use crate::operations::reproduce::{ClaimVerdict, Recomputed, Reproduced, Value};
use crate::operations::threshold::{LargerSizes, Size, Threshold};
use crate::words::{counted, grouped};

fn brief(value: &Value) -> String {
    match value {
        Value::Truth(truth) => truth.to_string(),
        Value::Count(count) if *count >= 0 => grouped(count),
        Value::Count(count) => count.to_string(),
        Value::Text(text) => text.clone(),
        Value::List(items) => format!("list of {}", items.len()),
    }
}

pub fn reproduced(out: &mut dyn Write, reproduced: &Reproduced) -> Result<()> {
    let claims = &reproduced.claims;
    let line = |claim: &Recomputed| {
        row![
            claim.claim,
            claim.source,
            brief(&claim.published),
            brief(&claim.computed),
            claim.verdict.name()
        ]
    };
    let heading = row!["claim", "source", "published", "computed", "verdict"];
    write_grid(
        out,
        [Left, Left, Right, Right, Left],
        [heading].into_iter().chain(claims.iter().map(line)),
    )?;
    writeln!(out)?;
    for claim in claims.iter().filter(|claim| claim.verdict != ClaimVerdict::Match) {
        let why = claim.reason.as_ref().unwrap_or(&claim.says);
        writeln!(out, "{}, {}: {why}", claim.verdict.name(), claim.claim)?;
        for item in
            claim.computed.items().iter().filter(|item| !claim.published.items().contains(item))
        {
            writeln!(out, "    {item}")?;
        }
    }
    writeln!(out)?;
    for (source, citation) in reproduced.citations() {
        writeln!(out, "{source}: {citation}")?;
    }
    let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
    writeln!(
        out,
        "\n{}: {} match, {} errata, {} compared, {} mismatched",
        counted(claims.len(), "claim"),
        count(ClaimVerdict::Match),
        count(ClaimVerdict::Erratum),
        count(ClaimVerdict::Comparison),
        reproduced.mismatches
    )?;
    match reproduced.skipped {
        0 => Ok(()),
        slow => writeln!(out, "--all adds {}", counted(slow, "slow claim")),
    }
}

pub fn threshold(out: &mut dyn Write, found: &Threshold) -> Result<()> {
    write!(out, "threshold for {}: ", found.target)?;
    match found.threshold {
        Some(cards) => writeln!(out, "every hand of {cards} cards is solvable")?,
        None => writeln!(out, "none found")?,
    }
    let line = |size: &Size| {
        let is_cut = (1..size.unsolvable).contains(&(size.unsolvable_hands.len() as u64));
        let more = if is_cut { ", …" } else { "" };
        row![
            size.cards,
            grouped(size.hands),
            grouped(size.unsolvable),
            size.unsolvable_hands.join(", ") + more
        ]
    };
    let heading = row!["cards", "hands", "unsolvable", ""];
    write_grid(
        out,
        [Right, Right, Right, Left],
        [heading].into_iter().chain(found.sizes.iter().map(line)),
    )?;
    if found.holds_from != found.threshold {
        let until =
            found.holds_from.map_or(String::new(), |cards| format!(", until {cards} cards"));
        writeln!(out, "  but some larger hands are unsolvable{until}")?;
    }
    writeln!(out, "  {}", found.explanation)
}

fn threshold_headings() -> [String; 4] {
    row!["  target", "threshold", "holds from", "largest failure"]
}

/// Rows are printed before the later ones are known, so the headings set the widths.
fn threshold_line(row: &[String]) -> String {
    Grid::fitting([Right, Right, Right, Left], [threshold_headings()]).line(row)
}

pub fn threshold_heading() -> String {
    threshold_line(&threshold_headings())
}

pub fn threshold_row(found: &Threshold) -> String {
    let size =
        |size: Option<usize>, absent: &str| size.map_or(absent.into(), |size| size.to_string());
    let is_open = found.larger_sizes == LargerSizes::Unchecked;
    let [threshold, holds_from] = [found.threshold, found.settled_from()]
        .map(|cards| size(cards, if is_open { "open" } else { "none" }));
    threshold_line(&row![
        found.target,
        threshold,
        holds_from,
        found.largest_failure.as_deref().unwrap_or_default()
    ])
}

/// How many targets are settled, and why each of the others is not.
pub fn threshold_totals(out: &mut dyn Write, all: &[Threshold]) -> Result<()> {
    let mut others = BTreeMap::<&str, Vec<i64>>::new();
    for found in all.iter().filter(|found| found.settled_from().is_none()) {
        others.entry(&found.explanation).or_default().push(found.target);
    }
    let settled = all.iter().filter_map(Threshold::settled_from).count();
    writeln!(
        out,
        "{} of {} have a size from which every hand is solvable",
        grouped(settled),
        counted(all.len(), "target")
    )?;
    others.iter().try_for_each(|(why, targets)| {
        writeln!(out, "for {}, {why}", ranges_text(targets).replace(',', ", "))
    })
}
