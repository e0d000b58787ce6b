//! `compare`: the rows in which two censuses differ.

mod rows;

use std::path::Path;

use arrow_array::RecordBatch;
use enumset::enum_set;
use indexmap::IndexMap;
use make24_census::{By, Column, ColumnRequest, Columns, Game, Shortage, Spelling, check_budget};
use make24_store::{Derivation, Derived, Location, Row, Stored};
use make24_tables::TableWriter;
use serde::Serialize;

use self::rows::Waiting;
use crate::operations::failure::CompareError;
use crate::operations::{Job, Result};

/// Rows are matched by these.
const KEYS: Columns = enum_set!(Column::Hand | Column::Target);
/// These columns only name a row's hand or its game, and are never compared.
const NAMES: Columns = enum_set!(Column::HandId | Column::Cards | Column::Game | Column::Size);
/// Unless other columns are named, whichever of these the censuses have decides.
const USUAL: Columns = enum_set!(Column::Solvable | Column::TargetsMade | Column::HandsSolvable);
/// The differing rows that the result shows.
const SHOWN_ROWS: usize = 20;
const BATCH_ROWS: usize = 4_096;
/// A batch of cells, and a file's writer.
const WORKING_BYTES: usize = 16_000_000;

#[derive(Serialize)]
pub struct Compared {
    pub path: String,
    pub game: Spelling,
    #[serde(skip)]
    pub label: String,
    /// The rows that the other lacks, which are not compared.
    pub rows_of_its_own: u64,
    /// How many of the rows in both censuses are solvable in this one alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solvable_alone: Option<u64>,
}

/// A row that differs, for a reader.
pub struct Difference {
    /// The row's hand, its target, or both.
    pub name: String,
    /// What each census says of it.
    pub said: [String; 2],
}

/// How two censuses differ.
#[derive(Serialize)]
pub struct Comparison {
    pub a: Compared,
    pub b: Compared,
    pub shared_rows: u64,
    /// A row differs if any of these columns does.
    pub columns: Vec<&'static str>,
    pub differing_rows: u64,
    /// For every column that both have, the rows in which it differs.
    pub differing_by_column: IndexMap<&'static str, u64>,
    #[serde(skip)]
    pub first: Vec<Difference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

fn difference(rows: [&Row<'_>; 2], differing: Columns, keys: Columns) -> Difference {
    let name =
        keys.iter().map(|key| rows[0].cell(key).to_string()).collect::<Vec<_>>().join(" for ");
    let said = |row: &Row<'_>| match row
        .flag(Column::Solvable)
        .filter(|_| differing.contains(Column::Solvable))
    {
        Some(true) => row.text(Column::Witness).unwrap_or("solvable").to_owned(),
        Some(false) => "unsolvable".to_owned(),
        None => {
            let cells =
                differing.iter().map(|column| format!("{} {}", column.name(), row.cell(column)));
            cells.collect::<Vec<_>>().join(", ")
        }
    };
    Difference { name, said: rows.map(said) }
}

pub struct Comparer {
    locations: [Location; 2],
    censuses: [Stored; 2],
    /// The columns that both have, and those of them that decide.
    shared: Columns,
    deciding: Columns,
}

impl Comparer {
    /// `game` is for any file that does not name its own.
    pub fn open(locations: [Location; 2], game: &Spelling, columns: ColumnRequest) -> Result<Self> {
        let [first, second] =
            Stored::open_all(&locations, game)?.try_into().ok().expect("there are two");
        let censuses = [Stored::only(&locations[0], first)?, Stored::only(&locations[1], second)?];
        let [ours, theirs] = [0, 1].map(|side| By::of(censuses[side].columns));
        if ours != theirs {
            return Err(CompareError::OtherRows(ours.name(), theirs.name()).into());
        }
        let shared = (censuses[0].columns & censuses[1].columns) - KEYS - NAMES;
        let deciding = match columns {
            ColumnRequest::DefaultAnd(named) => (shared & USUAL) | named,
            ColumnRequest::AllAnd(named) => shared | named,
            ColumnRequest::Named(named) => named,
        };
        if let Some(column) = (deciding - shared).iter().next() {
            return Err(CompareError::NotShared {
                column: column.name(),
                shared: Column::names(shared),
            }
            .into());
        }
        Ok(Self { locations, censuses, shared, deciding })
    }

    /// Compares them, and writes the rows that differ to `out`, if there is one.
    pub fn write(&self, out: Option<&Path>, force: bool, job: Job<'_>) -> Result<Comparison> {
        let mut writer =
            out.map(|path| TableWriter::for_new_table(Some(path), force)).transpose()?;
        let comparison = self.run(job, |batch| {
            Ok(writer.iter_mut().try_for_each(|writer| writer.write_new(&batch))?)
        })?;
        writer.map(TableWriter::finish).transpose()?;
        Ok(Comparison { path: out.map(|path| path.display().to_string()), ..comparison })
    }

    /// The rows that differ, in at least one batch.
    pub fn collect(&self, job: Job<'_>) -> Result<(Vec<RecordBatch>, Comparison)> {
        let (mut batches, mut bytes) = (Vec::new(), self.bytes()?);
        let comparison = self.run(job, |batch| {
            bytes += batch.get_array_memory_size();
            batches.push(batch);
            Ok(check_budget("this comparison", job.resources, bytes)
                .map_err(|_| Shortage::unknown("this comparison", job.resources))?)
        })?;
        Ok((batches, comparison))
    }

    fn bytes(&self) -> Result<usize> {
        Ok(WORKING_BYTES + self.censuses[0].reading_bytes()? + self.censuses[1].reading_bytes()?)
    }

    fn games(&self) -> [&Game; 2] {
        self.censuses.each_ref().map(|census| &census.game)
    }

    /// The rows of each, once they are known to be whole and in order.
    fn checked_rows(&self, job: Job<'_>) -> Result<[u64; 2]> {
        let totals = self.games().map(make24_census::Summary::bytes).into_iter().max().unwrap_or(0);
        check_budget("this comparison", job.resources, self.bytes()? + totals)?;
        let rows = |side: usize| {
            let census = &self.censuses[side];
            let summary = census.summary(job.resources, 0, job.progress, &mut |_| ())?;
            super::summary::note_doubts(self.locations[side].name(), census, &summary, job);
            Result::Ok(By::of(census.columns).rows(summary.hands(), census.game.targets.len()))
        };
        Ok([rows(0)?, rows(1)?])
    }

    fn run(
        &self,
        job: Job<'_>,
        mut write: impl FnMut(RecordBatch) -> Result<()>,
    ) -> Result<Comparison> {
        let ([a, b], games) = (&self.censuses, self.games());
        let rows = self.checked_rows(job)?;
        let settings = IndexMap::from([("a", games[0].spelling()), ("b", games[1].spelling())]);
        let derived = Derived::new(Derivation::Comparison, &settings);
        let has_one_target =
            games.iter().all(|game| game.targets.len() == 1) && a.columns.contains(Column::Hand);
        let keys = if has_one_target { Column::Hand.into() } else { KEYS & a.columns };

        job.progress.phase("comparing rows", 0.0);
        let (mut shared_rows, mut differing_rows, mut solvable_alone) = (0, 0, [0; 2]);
        let mut by_column: IndexMap<_, _> =
            self.shared.iter().map(|column| (column.name(), 0)).collect();
        let (mut waiting, mut first) = (Waiting::new(&self.censuses), Vec::new());
        a.each_shared_row(b, Columns::all() - NAMES, &job.resources.cancel, |ours, theirs| {
            shared_rows += 1;
            if shared_rows % BATCH_ROWS as u64 == 0 {
                job.progress.advance(shared_rows as f64 / rows[0].min(rows[1]) as f64);
            }
            let differs =
                |&column: &Column| !ours.cell(column).agrees(&theirs.cell(column), column);
            let differing: Columns = self.shared.iter().filter(differs).collect();
            differing.iter().for_each(|column| by_column[column.name()] += 1);
            if differing.contains(Column::Solvable) {
                solvable_alone[usize::from(theirs.flag(Column::Solvable) == Some(true))] += 1;
            }
            if differing.is_disjoint(self.deciding) {
                return Ok(());
            }
            differing_rows += 1;
            if first.len() < SHOWN_ROWS {
                first.push(difference([ours, theirs], differing & self.deciding, keys));
            }
            waiting.push([ours, theirs]);
            if differing_rows % BATCH_ROWS as u64 == 0 {
                write(derived.stamp(waiting.take()))
            } else {
                Ok(())
            }
        })?;
        if shared_rows == 0 {
            return Err(CompareError::NothingShared(games[0].label(), games[1].label()).into());
        }
        write(derived.stamp(waiting.take()))?;

        let [a, b] = [0, 1].map(|side| Compared {
            path: self.locations[side].name().display().to_string(),
            game: games[side].spelling(),
            label: games[side].label(),
            rows_of_its_own: rows[side] - shared_rows,
            solvable_alone: self.shared.contains(Column::Solvable).then_some(solvable_alone[side]),
        });
        let columns = Column::names(self.deciding);
        Ok(Comparison {
            a,
            b,
            shared_rows,
            columns,
            differing_rows,
            differing_by_column: by_column,
            first,
            path: None,
        })
    }
}
