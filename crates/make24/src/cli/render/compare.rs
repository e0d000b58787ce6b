//! `compare`.

use std::io::{Result, Write};

use super::Align::{Left, Right};
use super::{row, write_grid};
use crate::operations::stored::compare::{Comparison, Difference};
use crate::words::{counted, grouped};

pub fn comparison(out: &mut dyn Write, comparison: &Comparison) -> Result<()> {
    let Comparison { a, b, shared_rows, columns, differing_rows, differing_by_column, first, path } =
        comparison;
    for (letter, census) in [("A", a), ("B", b)] {
        writeln!(out, "{letter}: {}, {}", census.path, census.label)?;
        if census.rows_of_its_own > 0 {
            writeln!(
                out,
                "  {} only in {letter}, and not compared",
                counted(census.rows_of_its_own, "row")
            )?;
        }
    }
    writeln!(
        out,
        "rows that differ in {}: {} of {}",
        columns.join(" or "),
        grouped(differing_rows),
        grouped(shared_rows)
    )?;
    if let (Some(in_a), Some(in_b)) = (a.solvable_alone, b.solvable_alone) {
        writeln!(out, "solvable only in A: {}; only in B: {}", grouped(in_a), grouped(in_b))?;
    }
    if !first.is_empty() {
        writeln!(out)?;
        let lines = first.iter().map(|Difference { name, said }| row![name, said[0], said[1]]);
        write_grid(out, [Left; 3], [row!["", "A", "B"]].into_iter().chain(lines))?;
    }
    if let more @ 1.. = differing_rows - first.len() as u64 {
        writeln!(
            out,
            "  and {} more{}",
            grouped(more),
            if path.is_none() { ", which --out writes" } else { "" }
        )?;
    }
    if differing_by_column.len() > 1 {
        writeln!(out, "\nrows that differ, by column:")?;
        write_grid(
            out,
            [Left, Right],
            differing_by_column.iter().map(|(column, rows)| row![column, grouped(rows)]),
        )?;
    }
    path.iter().try_for_each(|path| writeln!(out, "written to {path}"))
}
