//! `summary`.

use std::io::{Result, Write};

use make24_census::{Rate, Rates};

use super::Align::{Left, Right};
use super::{Grid, census, row, write_grid};
use crate::operations::stored::rates::{RateGrid, RateTable, Reader, Sheet};
use crate::operations::stored::summary::{Bin, Described, HandTotal, Hard, Ranking, SureTargets};
use crate::operations::totals::CensusTotals;
use crate::words::grouped;

/// The longest bar of a histogram.
const BAR_WIDTH: u64 = 40;
/// Shown among the best targets whatever its rank, as is the worst.
const CLASSIC_TARGET: i64 = 24;

pub fn described(out: &mut dyn Write, described: &Described, top: usize) -> Result<()> {
    let totals = &described.totals;
    census::totals(out, totals)?;
    if let Some(sure) = described.sure_targets() {
        writeln!(out, "targets that every hand makes: {}", made_by_every_hand(&sure))?;
        if let Some(target) = sure.least_target_missed {
            writeln!(out, "least target that some hand misses: {target}")?;
        }
    }
    if let Some(ranking) = &described.by_hand {
        writeln!(out, "\ntargets by solvable rate, by hand:")?;
        targets(out, totals, ranking, top, |rates| rates.by_hand)?;
    }
    if let Some(ranking) = &described.by_deal {
        writeln!(out, "\ntargets by solvable rate, by deal:")?;
        targets(out, totals, ranking, top, |rates| rates.by_deal.expect("the deck has deals"))?;
    }
    for (column, bins) in &described.histograms {
        writeln!(out, "\nrows by {}:", column.name())?;
        histogram(out, bins)?;
    }
    if let Some(first) = described.hardest.first() {
        writeln!(out, "\nhardest, by {}:", first.scored_by.name())?;
        let line = |Hard { hand, target, score, witness, .. }: &Hard| {
            let name = if totals.game.targets.len() > 1 {
                format!("{hand} for {target}")
            } else {
                hand.clone()
            };
            row![name, format!("{score:.2}"), witness.as_deref().unwrap_or_default()]
        };
        write_grid(out, [Left, Right, Left], described.hardest.iter().map(line))?;
    }
    for (which, hands) in [("most", &described.best_hands), ("fewest", &described.worst_hands)] {
        if !hands.is_empty() {
            writeln!(out, "\nhands that make the {which} targets:")?;
            let line = |HandTotal { hand, targets_made, first_missed }: &HandTotal| {
                row![
                    hand,
                    grouped(targets_made),
                    first_missed.map_or(String::new(), |target| target.to_string())
                ]
            };
            let heading = row!["hand", "made", "first missed"];
            write_grid(
                out,
                [Left, Right, Right],
                [heading].into_iter().chain(hands.iter().map(line)),
            )?;
        }
    }
    if described.unsolvable.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    census::unsolvable_rows(out, &described.unsolvable)?;
    match described.unsolvable_not_listed() {
        0 => Ok(()),
        more => writeln!(out, "  and {} more, which a larger --top lists", grouped(more)),
    }
}

fn made_by_every_hand(sure: &SureTargets) -> String {
    match &sure.targets_made_by_every_hand[..] {
        "" => "none".into(),
        targets => targets.replace(',', ", "),
    }
}

pub fn rate_table(out: &mut dyn Write, table: &RateTable) -> Result<()> {
    rates(out, table)?;
    let line = |(game, sure): (&str, SureTargets)| {
        let missed = sure.least_target_missed.map_or("none".into(), |target| target.to_string());
        row![game, missed, made_by_every_hand(&sure)]
    };
    let lines = Vec::from_iter(table.sure_targets().map(line));
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    let heading = row!["game", "least target missed", "targets that every hand makes"];
    write_grid(out, [Left, Right, Left], [heading].into_iter().chain(lines))
}

pub fn rate_grid(out: &mut dyn Write, grid: &RateGrid) -> Result<()> {
    rates(out, grid)?;
    writeln!(out, "each rate is by {}; --weight chooses another", grid.weighting)
}

fn rates(out: &mut dyn Write, sheet: &dyn Sheet) -> Result<()> {
    let headings = sheet.headings(Reader::Person);
    let rows = || [headings.clone()].into_iter().chain(sheet.rows(Reader::Person));
    let aligns = (0..headings.len()).map(|at| if at == 0 { Left } else { Right });
    let grid = Grid::fitting(Vec::from_iter(aligns), rows());
    rows().try_for_each(|row| grid.write_row(out, &row))
}

fn targets(
    out: &mut dyn Write,
    CensusTotals { game, summary, .. }: &CensusTotals,
    ranking: &Ranking,
    top: usize,
    rate_of: fn(Rates) -> Rate,
) -> Result<()> {
    let is_shown = |&(place, at): &(usize, usize)| {
        place < top || place + 1 == ranking.order.len() || game.targets[at] == CLASSIC_TARGET
    };
    let line = |(_, at): (usize, usize)| {
        let rate = rate_of(summary.target_rates(at));
        row![ranking.rank(summary, at), game.targets[at], rate.percent(), grouped(&rate.solvable)]
    };
    let shown = ranking.order.iter().map(|&at| at as usize).enumerate().filter(is_shown);
    write_grid(
        out,
        [Right; 4],
        [row!["rank", "target", "rate", "solvable"]].into_iter().chain(shown.map(line)),
    )
}

fn histogram(out: &mut dyn Write, bins: &[Bin]) -> Result<()> {
    let tallest = bins.iter().map(|bin| bin.rows).max().unwrap_or(1);
    let line = |&Bin { from, to, rows }: &Bin| {
        let counts =
            if from == to { grouped(from) } else { format!("{}..{}", grouped(from), grouped(to)) };
        row![counts, grouped(rows), "#".repeat((BAR_WIDTH * rows).div_ceil(tallest) as usize)]
    };
    write_grid(out, [Right, Right, Left], bins.iter().map(line))
}
