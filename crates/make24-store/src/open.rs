//! Opens what is stored, whether it is a file, a run directory or batches in memory.

use std::path::Path;

use arrow_array::RecordBatch;
use make24_census::{By, Column, Columns, GameOptions};

use crate::format::header::{KEY, Stamp, parse_versioned};
use crate::read::{open_table, unreadable};
use crate::{Derivation, Derived, Error, Location, Refusal, Result, Stored, run};

impl Stored {
    /// `options` give the game of a file that does not say it, as CSV cannot.
    ///
    /// # Errors
    ///
    /// If it is not there, not finished or not whole.
    pub fn open(location: &Location, options: &GameOptions) -> Result<Self> {
        let path = location.name();
        let stored = if matches!(location, Location::Path(path) if path.is_dir()) {
            run::finished(path)?
        } else {
            let table = location.table()?;
            if let Some(derived) = Derived::of(&table) {
                return Err(
                    Refusal::NoCensus { path: path.into(), kind: derived.kind.noun() }.into()
                );
            }
            let Some(json) = table.schema().metadata().get(KEY) else {
                let is_there = |column: &Column| table.schema().index_of(column.name()).is_ok();
                let found: Columns = Columns::all().iter().filter(is_there).collect();
                let by = if found.contains(Column::Solvable) { By::Puzzle } else { By::of(found) };
                let columns = (found & by.columns()) | by.least_columns();
                let stored = Self::of_parts(options.resolve()?, columns, vec![location.clone()]);
                return Ok(Self { game_is_assumed: options.is_empty(), ..stored });
            };
            let (header, Stamp { digest, .. }) =
                (parse_versioned(json.as_bytes(), path)?, parse_versioned(json.as_bytes(), path)?);
            Self::of_header(header, digest, vec![location.clone()])?
        };
        if options.is_empty() { Ok(stored) } else { Err(Refusal::HasOwnGame(path.into()).into()) }
    }

    /// Several. `options` give the game of those that do not say it, of which there must be one.
    ///
    /// # Errors
    ///
    /// The errors of [`open`](Self::open).
    pub fn open_all(locations: &[Location], options: &GameOptions) -> Result<Vec<Self>> {
        let open_bare = |location| Self::open(location, &GameOptions::default());
        let mut all = locations.iter().map(open_bare).collect::<Result<Vec<_>>>()?;
        let has_use_for_options = all.iter().any(|stored| stored.game_is_assumed);
        for (location, stored) in locations.iter().zip(&mut all).filter(|_| !options.is_empty()) {
            if stored.game_is_assumed || !has_use_for_options {
                *stored = Self::open(location, options)?;
            }
        }
        Ok(all)
    }
}

impl Derived {
    /// The rows of the file at `path`, in at least one batch, if it is a list of solutions. `hold`
    /// takes the bytes that have been read, and may refuse them.
    ///
    /// # Errors
    ///
    /// The errors of reading, and of `hold`.
    pub fn read_solutions(
        path: &Path,
        hold: impl Fn(usize) -> Result<()>,
    ) -> Result<Option<(Vec<RecordBatch>, Self)>> {
        let table = path.is_file().then(|| open_table(path)).transpose()?;
        let described = table.and_then(|table| Some((Self::of(&table)?, table)));
        let Some((derived, table)) =
            described.filter(|(derived, _)| derived.kind == Derivation::Solutions)
        else {
            return Ok(None);
        };
        let (mut batches, mut bytes) = (Vec::new(), 0);
        let read = table.each_batch(None, |batch| {
            bytes += batch.columns.get_array_memory_size();
            batches.push(batch.columns);
            hold(bytes).map(std::ops::ControlFlow::Continue)
        });
        read.map_err(
            |error| if let Error::File(error) = error { unreadable(path)(error) } else { error },
        )?;
        Ok(Some((batches, derived)))
    }
}
