//! Reads a finished census back: one file, or a run directory.

mod beside;
mod load;
mod pairs;
mod sizes;
mod totals;

pub use self::beside::while_computing;

use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;
use make24_census::{Column, Columns, Game};
use make24_core::Cancel;
use make24_tables::{Clues, Table};

use crate::format::header::Header;
use crate::format::row::Typed;
use crate::{Damage, Error, Result, Row};

/// The program, and a batch of rows as it was read and as it is typed.
const BASE_BYTES: usize = 22_000_000;

#[derive(Clone)]
pub enum Location {
    /// A file or a run directory.
    Path(PathBuf),
    /// The rows themselves, in at least one batch.
    Memory(Vec<RecordBatch>),
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(path: P) -> Self {
        Self::Path(path.as_ref().into())
    }
}

impl Location {
    /// What a message calls it.
    pub fn name(&self) -> &Path {
        if let Self::Path(path) = self { path } else { Path::new("the census in memory") }
    }

    pub(crate) fn table(&self) -> Result<Table> {
        match self {
            Self::Path(path) => open_table(path),
            Self::Memory(batches) => Ok(Table::in_memory(batches[0].schema(), batches.clone())),
        }
    }
}

pub struct Stored {
    pub game: Game,
    pub columns: Columns,
    /// The file does not name its game, as only Parquet can, and no option did.
    pub game_is_assumed: bool,
    /// The digest that its rows were written with, if it says.
    pub digest: Option<String>,
    /// What the census says about itself, unless it is text.
    pub(crate) header: Option<Header>,
    /// The files, in order.
    pub(crate) files: Vec<Location>,
    /// Every hand size in its file, if it shares that with the censuses of other sizes.
    pub(crate) sizes_in_file: Vec<i64>,
}

/// Some rows, as their file has them.
pub(crate) struct StoredBatch<'b> {
    path: &'b Path,
    pub batch: &'b RecordBatch,
    /// The columns that were read, each with its position in `batch`.
    pub places: &'b [(Column, usize)],
    /// The file tells a null from empty text.
    pub has_nulls: bool,
}

impl StoredBatch<'_> {
    pub fn rows(&self) -> usize {
        self.batch.num_rows()
    }

    pub fn damage(&self, cause: &ArrowError) -> Damage {
        Damage::Unreadable { path: self.path.into(), cause: cause.to_string() }
    }

    /// The batch's columns, indexed by [`Column`].
    pub fn typed(&self) -> Result<Vec<Typed>> {
        let mut columns: Vec<_> = Columns::all().iter().map(|_| Typed::Unread).collect();
        for &(column, at) in self.places {
            columns[column as usize] = Typed::of(self.batch, at, column, self.has_nulls)
                .map_err(|cause| self.damage(&cause))?;
        }
        Ok(columns)
    }
}

/// What is wrong with a file that the system could read is damage.
pub(crate) fn unreadable(path: &Path) -> impl Fn(make24_tables::Error) -> Error {
    move |error| match error {
        make24_tables::Error::Io(error) => error.into(),
        error => Damage::Unreadable { path: path.into(), cause: error.to_string() }.into(),
    }
}

pub(crate) fn open_table(path: &Path) -> Result<Table> {
    let is_heading =
        |cell: &str| [Column::HandId, Column::HandsSolvable].map(Column::name).contains(&cell);
    let clues = Clues {
        is_heading: &is_heading,
        is_setting: &|_| false,
        is_data: &|_| false,
        hold_answers: &|_| Vec::new(),
    };
    Table::open(path, &clues, 0).map_err(unreadable(path))
}

impl Stored {
    pub(crate) fn of_header(
        header: Header,
        digest: Option<String>,
        files: Vec<impl Into<Location>>,
    ) -> Result<Self> {
        let (game, columns) = header.resolve()?;
        Ok(Self { digest, header: Some(header), ..Self::of_parts(game, columns, files) })
    }

    pub(crate) fn of_parts(game: Game, columns: Columns, files: Vec<impl Into<Location>>) -> Self {
        let files = files.into_iter().map(Into::into).collect();
        let (game_is_assumed, digest, header, sizes_in_file) = Default::default();
        Self { game, columns, game_is_assumed, digest, header, files, sizes_in_file }
    }

    /// Whether the census says which weights scored it, as a text file does not.
    pub fn states_its_weights(&self) -> bool {
        self.header.is_some()
    }

    /// Whether the census says that its scores come from other weights than this release has.
    pub fn has_other_weights(&self) -> bool {
        let stated = self.header.as_ref().and_then(|header| header.weights.as_ref());
        stated.is_some() && stated != Header::of(&self.game, self.columns).weights.as_ref()
    }

    /// The names of the columns that its files have beside the census's own. A second column of one
    /// name is among them, with its position.
    pub fn other_columns(&self) -> Result<Vec<String>> {
        let (own, mut others) = (Column::names(self.columns), Vec::new());
        for file in &self.files {
            let schema = file.table()?.schema().clone();
            for (at, name) in schema.fields().iter().map(|field| field.name()).enumerate() {
                let other = match schema.index_of(name).is_ok_and(|first| first == at) {
                    true if own.contains(&name.as_str()) => continue,
                    true => name.clone(),
                    false => format!("{name} (column {})", at + 1),
                };
                others.extend((!others.contains(&other)).then_some(other));
            }
        }
        Ok(others)
    }

    /// What reading it takes. The parts of a run are alike, so the first stands for them all.
    pub fn reading_bytes(&self) -> Result<usize> {
        let first = &self.files[0];
        let pages = first.table()?.reading_bytes().map_err(unreadable(first.name()))?;
        Ok(BASE_BYTES + pages + self.game.bytes() + self.game.dealer_bytes())
    }

    /// Visits every row in order, with only the columns in `reading` that the census has.
    pub fn each_row<E: From<Error>>(
        &self,
        reading: Columns,
        cancel: &Cancel,
        mut visit: impl FnMut(&Row<'_>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.each_batch(reading, cancel, &mut |batch| {
            let columns = batch.typed()?;
            (0..batch.rows()).try_for_each(|at| visit(&Row { columns: &columns, at }))
        })
    }

    /// Visits every batch of rows in order, with only the columns in `reading` that the census has.
    pub(crate) fn each_batch<E: From<Error>>(
        &self,
        reading: Columns,
        cancel: &Cancel,
        visit: &mut dyn FnMut(&StoredBatch<'_>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        for file in &self.files {
            let (path, table) = (file.name(), file.table()?);
            let position = |column: Column| {
                let missing =
                    |_| Damage::MissingColumn { path: path.into(), column: column.name() };
                Ok((column, table.schema().index_of(column.name()).map_err(missing)?))
            };
            let positions =
                (reading & self.columns).iter().map(position).collect::<Result<Vec<_>>>()?;
            let mut needed: Vec<usize> = positions.iter().map(|&(_, at)| at).collect();
            let size =
                (!self.sizes_in_file.is_empty()).then(|| position(Column::Size)).transpose()?;
            needed.extend(size.map(|(_, at)| at));
            needed.sort_unstable();
            needed.dedup();

            let mut visit_batch = |batch: &RecordBatch| {
                cancel.check().map_err(Error::from)?;
                let all =
                    StoredBatch { path, batch, places: &positions, has_nulls: table.has_nulls() };
                let Some((_, at)) = size else { return visit(&all) };
                let own =
                    self.own_rows(batch, at).map_err(|cause| Error::from(all.damage(&cause)))?;
                if own.num_rows() == 0 {
                    Ok(())
                } else {
                    visit(&StoredBatch { batch: &own, ..all })
                }
            };
            let mut visited = Ok(());
            let read = table.each_batch(Some(&needed), |batch| {
                visited = visit_batch(&batch.columns);
                Ok(if visited.is_ok() { Continue(()) } else { Break(()) })
            });
            read.map_err(unreadable(path))?;
            visited?;
        }
        Ok(())
    }
}
