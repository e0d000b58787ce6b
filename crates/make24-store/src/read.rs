//! Reads a finished census back: one Parquet file, a run directory, or CSV.

use std::fs::File;
use std::path::{Path, PathBuf};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::DataType;
use make24_census::{Column, Columns, Game, GameOptions, Summary};
use make24_core::{Cancel, Error, Result, refuse};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::arrays::field;
use crate::atomic::Context;
use crate::cells::Cells;
use crate::header::{Header, KEY, parse_versioned};
use crate::table::{Clues, Table};
use crate::{Format, run};

/// One stored row. A null, or a column that is not there, is `None`.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Row<'a> {
    pub hand_id: Option<i64>,
    pub hand: Option<&'a str>,
    pub target: Option<i64>,
    pub solvable: Option<bool>,
    /// As JSON: `[3,3,8,8]`.
    pub cards: Option<&'a str>,
    pub orderings: Option<i64>,
    pub deals: Option<i64>,
    pub witness: Option<&'a str>,
    pub expressions: Option<i64>,
    pub solutions: Option<i64>,
    pub complexity: Option<f64>,
    pub difficulty: Option<f64>,
}

/// A census on disk.
pub struct Stored {
    /// The game.
    pub game: Game,
    /// The columns.
    pub columns: Columns,
    /// The files, in order.
    pub(crate) files: Vec<PathBuf>,
}

fn damaged<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Error {
    move |error| Error::Damaged(format!("{} is not a whole census: {error}", path.display()))
}

fn open_parquet(path: &Path) -> Result<ParquetRecordBatchReaderBuilder<File>> {
    ParquetRecordBatchReaderBuilder::try_new(File::open(path).reading(path)?).map_err(damaged(path))
}

const CSV: Clues<'static> = Clues { is_heading: &|cell| cell == "hand_id", is_data: &|_| false };

impl Stored {
    /// `options` give the game of a file that does not say it, as CSV cannot.
    pub fn open(path: &Path, options: &GameOptions) -> Result<Self> {
        let (header, names, files) = if path.is_dir() {
            let (header, files) = run::finished(path)?;
            (Some(header), Vec::new(), files)
        } else {
            let (json, schema) = if Format::of(path) == Some(Format::Csv) {
                (None, Table::open(path, &CSV)?.schema().clone())
            } else {
                let reader = open_parquet(path)?;
                let mut footer =
                    reader.metadata().file_metadata().key_value_metadata().into_iter().flatten();
                let in_footer =
                    footer.find(|pair| pair.key == KEY).and_then(|pair| pair.value.clone());
                (
                    in_footer.or_else(|| reader.schema().metadata().get(KEY).cloned()),
                    reader.schema().clone(),
                )
            };
            let header =
                json.map(|json| parse_versioned::<Header>(json.as_bytes(), path)).transpose()?;
            (
                header,
                schema.fields().iter().map(|field| field.name().clone()).collect(),
                vec![path.to_owned()],
            )
        };
        let (game, columns) = match header {
            Some(_) if *options != GameOptions::default() => {
                refuse!("{} names its own game; leave out the game options", path.display())
            }
            Some(header) => header.resolve()?,
            None => {
                let present = Columns::ALL
                    .iter()
                    .filter(|column| names.iter().any(|name| name == column.name()));
                (options.resolve()?, present.fold(Columns::LEAST, Columns::with))
            }
        };
        Ok(Self { game, columns, files })
    }

    /// Visits every row in order, with only the columns in `reading` that the census has.
    pub fn each_row(
        &self,
        reading: Columns,
        cancel: &Cancel,
        mut visit: impl FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        for path in &self.files {
            let mut rows_of = |batch: &RecordBatch| {
                cancel.check()?;
                let typed = |column| {
                    (reading.has(column) && self.columns.has(column))
                        .then(|| typed(batch, column, path))
                };
                let arrays = Columns::ALL
                    .iter()
                    .map(|column| typed(column).transpose())
                    .collect::<Result<Vec<_>>>()?;
                each_row_of(&arrays, batch.num_rows(), &mut visit)
            };
            if Format::of(path) == Some(Format::Csv) {
                Table::open(path, &CSV)?.each_batch(|batch| rows_of(&batch.columns))?;
            } else {
                for batch in
                    open_parquet(path)?.with_batch_size(8_192).build().map_err(damaged(path))?
                {
                    rows_of(&batch.map_err(damaged(path))?)?;
                }
            }
        }
        Ok(())
    }

    /// The totals of the rows, which are also shown to `visit`.
    pub fn summary(&self, cancel: &Cancel, mut visit: impl FnMut(&Row<'_>)) -> Result<Summary> {
        let (game, mut summary, mut solvable) = (&self.game, Summary::new(&self.game), Vec::new());
        self.each_row(Columns::ALL.without(Column::Cards), cancel, |row| {
            let hand = row.hand.unwrap_or_default();
            let misfit = || {
                damaged(&self.files[0])(format!(
                    "the row of {hand:?} does not fit its game; a CSV needs its game options"
                ))
            };
            solvable.push(
                row.solvable
                    .filter(|_| row.target == Some(game.targets[solvable.len()]))
                    .ok_or_else(misfit)?,
            );
            if solvable.len() == game.targets.len() {
                let cards: Vec<u64> = hand
                    .split(' ')
                    .map(str::parse)
                    .collect::<std::result::Result<_, _>>()
                    .map_err(|_| misfit())?;
                summary.add_hand(game, &cards, &solvable);
                solvable.clear();
            }
            let count = |cell: Option<i64>| u128::try_from(cell.unwrap_or(0)).map_err(|_| misfit());
            summary.expressions += count(row.expressions)?;
            summary.solutions += count(row.solutions)?;
            visit(row);
            Ok(())
        })?;
        Ok(summary)
    }
}

/// A column in the type that make24 writes, whichever tool saved the file last.
fn typed(batch: &RecordBatch, column: Column, path: &Path) -> Result<ArrayRef> {
    let at = batch
        .schema_ref()
        .index_of(column.name())
        .map_err(|_| damaged(path)(format!("it has no column `{}`", column.name())))?;
    let mut array = batch.column(at).clone();
    if array.data_type().is_nested()
        || (*array.data_type() == DataType::Utf8 && Format::of(path) == Some(Format::Csv))
    {
        let mut cells = Cells::new(batch, at)?;
        let texts =
            (0..batch.num_rows()).map(|row| Some(cells.text(row)).filter(|text| !text.is_empty()));
        array = std::sync::Arc::new(texts.collect::<arrow_array::StringArray>());
    }
    let wanted =
        if column == Column::Cards { DataType::Utf8 } else { field(column).data_type().clone() };
    cast_with_options(&array, &wanted, &CastOptions { safe: false, ..CastOptions::default() })
        .map_err(damaged(path))
}

fn each_row_of(
    arrays: &[Option<ArrayRef>],
    rows: usize,
    visit: &mut impl FnMut(&Row<'_>) -> Result<()>,
) -> Result<()> {
    let array = |column: Column| arrays[column as usize].as_ref();
    let text = |column| array(column).map(|array| array.as_string::<i32>());
    let whole = |column| array(column).map(|array| array.as_primitive::<Int64Type>());
    let real = |column| array(column).map(|array| array.as_primitive::<Float64Type>());
    let [hand, cards, witness] = [Column::Hand, Column::Cards, Column::Witness].map(text);
    let [hand_id, target, orderings, deals, expressions, solutions] = [
        Column::HandId,
        Column::Target,
        Column::Orderings,
        Column::Deals,
        Column::Expressions,
        Column::Solutions,
    ]
    .map(whole);
    let [complexity, difficulty] = [Column::Complexity, Column::Difficulty].map(real);
    let solvable = array(Column::Solvable).map(|array| array.as_boolean());
    macro_rules! row {
        ($at:ident: $($column:ident)*) => {
            Row { $($column: $column.filter(|array| array.is_valid($at)).map(|array| array.value($at))),* }
        };
    }
    (0..rows).try_for_each(|at| {
        visit(&row!(at: hand_id hand target solvable cards orderings deals witness expressions solutions complexity difficulty))
    })
}
