//! `solve`, `reach` and `construct`.

use std::io::{self, Write};

use make24_core::Rules;

use super::Align::{Left, Right};
use super::{Grid, limits_line, row, write_grid};
use crate::operations::construct::Constructed;
use crate::operations::one_hand::moves::{JudgedMove, Moves};
use crate::operations::one_hand::reach::Values;
use crate::operations::one_hand::targets::TargetTally;
use crate::operations::{Failure, Result};
use crate::words::{counted, grouped};
use crate::{Reached, Solution, Solved};
use make24_census::{RuleLimits, ranges_text};

pub struct Style<'r> {
    pub rules: &'r Rules,
    /// Show each step with its cost.
    pub explain: bool,
    pub is_only_target: bool,
    /// `--count` would not be refused.
    pub can_count: bool,
}

pub fn solved(out: &mut dyn Write, solved: &Solved, style: &Style<'_>) -> io::Result<()> {
    let Solved { hand, exact_target: target, listed, .. } = solved;
    if !solved.solvable {
        write!(out, "{hand} cannot make {target}")?;
        if let Some(limits) = solved.limits {
            write!(out, " within {limits}")?;
        }
        if let Some(most) = style.rules.max_value {
            write!(out, " with steps of at most {most}")?;
        }
        if let Some(nearest) = &solved.nearest {
            write!(out, "; the nearest value is {} = {}", nearest.value, nearest.witness)?;
        }
        writeln!(out)?;
        return solved.beyond_limits.iter().try_for_each(|beyond| {
            writeln!(out, "with {} it can: {}", beyond.limits, beyond.witness)
        });
    }
    write!(out, "{hand} makes {target}")?;
    match (solved.solutions, solved.expressions, solved.complexity, solved.difficulty) {
        (Some(solutions), Some(expressions), Some(complexity), Some(difficulty)) => writeln!(
            out,
            ": {}, {}, complexity {complexity:.2}, difficulty {difficulty:.2}",
            counted(solutions, "distinct solution"),
            counted(expressions, "expression")
        )?,
        _ if !style.is_only_target => writeln!(out, "; this is the first solution found")?,
        _ if style.can_count => {
            writeln!(out, "; this is the first solution found, and --count counts them all")?
        }
        _ => {
            writeln!(out, "; this is the first solution found, and the hand is too large to count")?
        }
    }
    let lines = |solution: &Solution| {
        let steps = solution.steps.iter().filter(|_| style.explain);
        let steps =
            steps.map(|step| row![format!("    {}", step.step), format!("{:.2}", step.cost)]);
        [row![solution.expression, format!("cost {:.2}", solution.cost)]]
            .into_iter()
            .chain(steps)
            .collect::<Vec<_>>()
    };
    write_grid(out, [Left, Right], listed.iter().flat_map(lines))?;
    let unlisted = solved.solutions.unwrap_or(0) - listed.len() as i64;
    if unlisted > 0 && style.is_only_target {
        writeln!(out, "  and {} more", grouped(unlisted))?;
    }
    write_limits(out, solved.limits.filter(|_| style.is_only_target))
}

fn write_limits(out: &mut dyn Write, limits: Option<RuleLimits>) -> io::Result<()> {
    limits.map_or(Ok(()), |limits| writeln!(out, "{}", limits_line(limits)))
}

pub fn tally_lines(tally: &TargetTally) -> Vec<String> {
    let made = format!(
        "{} makes {} of {}",
        tally.hand,
        grouped(tally.made),
        counted(tally.targets, "target")
    );
    let missed = (!tally.missed.is_empty())
        .then(|| format!("missed: {}", ranges_text(&tally.missed).replace(',', ", ")));
    [made].into_iter().chain(missed).chain(tally.limits.map(limits_line)).collect()
}

pub fn tally(out: &mut dyn Write, tally: &TargetTally) -> io::Result<()> {
    tally_lines(tally).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    tally.path.iter().try_for_each(|path| writeln!(out, "written to {path}"))
}

pub fn moves(out: &mut dyn Write, moves: &Moves) -> io::Result<()> {
    let Moves { hand, target, .. } = moves;
    let line = |next: &JudgedMove| {
        let verdict = if next.solvable.is_some() { "loses" } else { "undecided" };
        row![next.step, next.left, next.witness.as_deref().unwrap_or(verdict)]
    };
    let heading = (!moves.moves.is_empty()).then(|| row!["step", "left", "finish"]);
    write_grid(out, [Left; 3], heading.into_iter().chain(moves.moves.iter().map(line)))?;
    let (winning, all) = (moves.count(Some(true)), counted(moves.moves.len(), "move"));
    write!(out, "{hand}: {} of {all} can still make {target}", grouped(winning))?;
    match moves.count(None) {
        0 if winning == 0 && moves.solvable == Some(true) => {
            writeln!(out, ", which is one of the cards")
        }
        0 => writeln!(out),
        undecided => writeln!(out, ", and {} undecided", grouped(undecided)),
    }?;
    write_limits(out, moves.limits)
}

pub fn reached(
    out: &mut dyn Write,
    hand: &str,
    values: &Values<'_>,
    mut witnessed: impl Iterator<Item = Result<Reached>>,
    limits: Option<RuleLimits>,
) -> Result<()> {
    let within = limits.map_or(String::new(), |limits| format!(" within {limits}"));
    let count = values.counts().len();
    writeln!(out, "{hand} reaches {}{within}", counted(count, "value")).map_err(Failure::Stdout)?;
    if count == 0 {
        return Ok(());
    }
    // The last column needs no width, so the witnesses are traced only once.
    let heading = row!["value", "expressions", "witness"];
    let unwitnessed = values.counts().map(|(value, expressions)| row![value, expressions, ""]);
    let grid = Grid::fitting([Right, Right, Left], unwitnessed.chain([heading.clone()]));
    grid.write_row(out, &heading).map_err(Failure::Stdout)?;
    witnessed.try_for_each(|reached| {
        let Reached { value, expressions, witness } = reached?;
        grid.write_row(out, &[value, expressions.to_string(), witness]).map_err(Failure::Stdout)
    })
}

pub fn constructed(out: &mut dyn Write, made: &Constructed) -> io::Result<()> {
    made.steps
        .iter()
        .flatten()
        .chain([&made.expression])
        .try_for_each(|line| writeln!(out, "{line}"))
}
