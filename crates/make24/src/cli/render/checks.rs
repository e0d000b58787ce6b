//! `reproduce` and `threshold`.

use std::io::{Result, Write};

use super::Align::{Left, Right};
use super::{row, write_grid};
use crate::operations::reproduce::{ClaimVerdict, Recomputed, Reproduced, Value};
use crate::operations::threshold::{Size, Threshold};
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

pub fn threshold(out: &mut dyn Write, found: &Threshold, with_sizes: bool) -> Result<()> {
    write!(out, "threshold for {}: ", found.target)?;
    match found.threshold {
        Some(cards) => writeln!(out, "every hand of {cards} cards is solvable")?,
        None => writeln!(out, "none found")?,
    }
    if with_sizes {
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
    }
    if found.holds_from != found.threshold {
        let until =
            found.holds_from.map_or(String::new(), |cards| format!(", until {cards} cards"));
        writeln!(out, "  but some larger hands are unsolvable{until}")?;
    }
    writeln!(out, "  {}", found.explanation)
}
