//! `sample`.

use std::fmt::Display;
use std::io::{Result, Write};

use make24_census::duration_text;

use crate::operations::sample::{SampleForecast, Sampled};
use crate::words::{counted, grouped};

/// `by split: 900 train, 100 test`
fn shares<K: Display>(what: &str, counts: impl IntoIterator<Item = (K, usize)>) -> Option<String> {
    let counts: Vec<_> =
        counts.into_iter().map(|(key, puzzles)| format!("{} {key}", grouped(puzzles))).collect();
    (!counts.is_empty()).then(|| format!("  by {what}: {}", counts.join(", ")))
}

pub fn totals(sampled: &Sampled) -> Vec<String> {
    let Sampled { settings, solvable, unsolvable, cards, levels, split, .. } = sampled;
    let first = format!(
        "{}: {} solvable, {} unsolvable",
        counted(settings.rows, "puzzle"),
        grouped(solvable),
        grouped(unsolvable)
    );
    let sizes =
        cards.iter().map(|(cards, &puzzles)| (format!("of {}", counted(cards, "card")), puzzles));
    let lines = [
        Some(first),
        shares("size", sizes).filter(|_| cards.len() > 1),
        shares("level", levels.iter().map(|(level, &puzzles)| (format!("at {level}"), puzzles))),
        shares("split", split.iter().map(|(side, &puzzles)| (side, puzzles))),
        Some(format!("seed: {}", settings.seed)),
    ];
    lines.into_iter().flatten().collect()
}

pub fn forecast(out: &mut dyn Write, plan: &SampleForecast) -> Result<()> {
    let (time, threads) = (duration_text(plan.seconds), counted(plan.threads, "thread"));
    writeln!(out, "rows:   {}", grouped(plan.settings.rows))?;
    match plan.is_lower_bound {
        true => writeln!(
            out,
            "time:   over {time} on {threads}; a brief trial found too few puzzles to say more"
        ),
        false => writeln!(out, "time:   roughly {time} on {threads}"),
    }
}

pub fn sampled(out: &mut dyn Write, sampled: &Sampled) -> Result<()> {
    totals(sampled).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    sampled.path.iter().try_for_each(|path| writeln!(out, "written to {path}"))
}
