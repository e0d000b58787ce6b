//! `census` and `merge`.

use std::io::{Result, Write};

use make24_census::{By, Rate, RuleLimits, bytes_text, duration_text};

use super::Align::{Left, Right};
use super::{limits_line, row, write_grid};
use crate::operations::census::{Forecast, Written};
use crate::operations::census_table::{Forecasts, Tabulated};
use crate::operations::list::Listed;
use crate::operations::totals::{CensusTotals, Unsolvable};
use crate::words::{counted, grouped};

/// Unsolvable hands are listed in lines of about this many characters.
const LINE_WIDTH: usize = 96;

pub fn written(out: &mut dyn Write, written: &Written) -> Result<()> {
    match written {
        Written::Whole { totals: whole, path } => {
            totals(out, whole)?;
            writeln!(out, "written to {path}")
        }
        Written::Shard { path, .. } => {
            writeln!(out, "this shard is done; when all are, run `make24 merge {path}`")
        }
    }
}

pub fn forecasts(out: &mut dyn Write, Forecasts { sizes }: &Forecasts) -> Result<()> {
    sizes.iter().try_for_each(|size| forecast(out, size).and_then(|()| writeln!(out)))?;
    let seconds = sizes.iter().map(|size| size.seconds).sum();
    writeln!(out, "time for all the sizes: about {}", duration_text(seconds))
}

pub fn tabulated(out: &mut dyn Write, table: &Tabulated) -> Result<()> {
    let Tabulated { settings, rows, sizes, path } = table;
    // A digest is that of a whole census.
    let is_whole = settings.keep.is_empty();
    let line = |CensusTotals { game, summary, .. }: &CensusTotals| {
        let rate = summary.rates().by_hand;
        row![
            game.cards,
            grouped(summary.hands()),
            grouped(&rate.of),
            grouped(&rate.solvable),
            rate.percent(),
            if is_whole { &summary.digest } else { "" }
        ]
    };
    let heading = row![
        "size",
        "hands",
        "puzzles",
        "solvable",
        "by hand",
        if is_whole { "digest" } else { "" }
    ];
    write_grid(
        out,
        [Right, Right, Right, Right, Right, Left],
        [heading].into_iter().chain(sizes.iter().map(line)),
    )?;
    if let Some(limits) = RuleLimits::of(&sizes[0].game.rules) {
        writeln!(out, "{}", limits_line(limits))?;
    }
    let kept = if settings.keep.is_empty() {
        String::new()
    } else {
        format!(" with {}", settings.keep.join(" and "))
    };
    writeln!(out, "{}{kept}", counted(rows, "row"))?;
    path.iter().try_for_each(|path| writeln!(out, "written to {path}"))
}

pub fn listed(out: &mut dyn Write, listed: &Listed) -> Result<()> {
    let Listed { solvable, unsolvable, solutions, path, .. } = listed;
    let (solutions, puzzles) =
        (counted(solutions, "distinct solution"), counted(solvable, "solvable puzzle"));
    writeln!(out, "{solutions} of {puzzles}; no row for the {} unsolvable", grouped(unsolvable))?;
    path.iter().try_for_each(|path| writeln!(out, "written to {path}"))
}

pub fn forecast(out: &mut dyn Write, plan: &Forecast) -> Result<()> {
    let solutions = plan.solutions.map_or(String::new(), |how| format!("; `solutions` is {how}"));
    writeln!(out, "method: {}{solutions}", plan.method)?;
    writeln!(out, "rows:   {}, of {}", grouped(plan.rows), counted(plan.hands, "hand"))?;
    writeln!(
        out,
        "time:   roughly {} on {}",
        duration_text(plan.seconds),
        counted(plan.threads, "thread")
    )?;
    writeln!(
        out,
        "memory: about {}, of a budget of {}",
        bytes_text(plan.bytes as f64),
        bytes_text(plan.budget as f64)
    )
}

pub(super) fn totals(out: &mut dyn Write, totals: &CensusTotals) -> Result<()> {
    let CensusTotals { game, summary, few_unsolvable, .. } = totals;
    writeln!(out, "game: {}", game.command_line_with_limits())?;

    let (rows, unsolvable, targets) = (summary.rows(), summary.unsolvable(), game.targets.len());
    write!(out, "{}", counted(summary.hands(), "hand"))?;
    if targets > 1 {
        let noun = if By::of(totals.columns) == By::Puzzle { "row" } else { "puzzle" };
        write!(out, " × {} = {}", counted(targets, "target"), counted(rows, noun))?;
    }
    writeln!(out, ": {} solvable, {} unsolvable", grouped(rows - unsolvable), grouped(unsolvable))?;

    let rates = summary.rates();
    let line = |name: &str, rate: &Rate| {
        row![
            format!("by {name}"),
            rate.percent(),
            format!("{} of {}", grouped(&rate.solvable), grouped(&rate.of))
        ]
    };
    let by_deal = rates.by_deal.as_ref().map(|rate| line("deal", rate));
    let lines =
        [line("hand", &rates.by_hand), line("draw", &rates.by_draw)].into_iter().chain(by_deal);
    write_grid(out, [Left, Right, Left], lines)?;

    if let Some(hands) = totals.complete_hands() {
        writeln!(out, "hands that make every target: {}", grouped(hands))?;
    }
    for (column, total) in totals.counts() {
        writeln!(out, "{} in all: {}", column.name(), grouped(total))?;
    }
    writeln!(out, "digest: {}", summary.digest)?;
    if let Some(limits) = RuleLimits::of(&game.rules) {
        writeln!(out, "\"unsolvable\" and every count hold within {limits}")?;
    }
    unsolvable_rows(out, few_unsolvable.as_deref().unwrap_or_default())
}

pub(super) fn unsolvable_rows(out: &mut dyn Write, rows: &[Unsolvable]) -> Result<()> {
    let name = |row: &Unsolvable| match row {
        Unsolvable::Hand(hand) => hand.clone(),
        Unsolvable::Row { hand, target } => format!("{hand} for {target}"),
    };
    let Some(longest) = rows.iter().map(|row| name(row).len()).max() else { return Ok(()) };
    writeln!(out, "unsolvable:")?;
    for line in rows.chunks((LINE_WIDTH / (longest + ", ".len())).max(1)) {
        writeln!(out, "  {}", line.iter().map(name).collect::<Vec<_>>().join(", "))?;
    }
    Ok(())
}
