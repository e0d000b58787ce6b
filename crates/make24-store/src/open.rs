//! Opens what is stored, whether it is a file, a run directory or batches in memory.

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use make24_census::{By, Column, Columns, Spelling};
use serde_json::Value;

use crate::format::header::{KEY, Stamp, parse_versioned};
use crate::read::{open_table, unreadable};
use crate::{Derivation, Derived, Error, Location, Refusal, Result, Stored, run};

impl Stored {
    /// The census at `location`, or each census of a table of several hand sizes. `game` is for a
    /// file that does not name its own, as CSV cannot.
    pub fn open_each(location: &Location, game: &Spelling) -> Result<Vec<Self>> {
        let (path, files) = (location.name(), || vec![location.clone()]);
        let censuses = if matches!(location, Location::Path(path) if path.is_dir()) {
            vec![run::finished(path)?]
        } else {
            let table = location.table()?;
            match (Derived::of(&table), table.schema().metadata().get(KEY)) {
                (Some(derived), _) if derived.kind == Derivation::Sizes => {
                    let headers = derived.setting("censuses").and_then(Value::as_array);
                    let of_size = |json: &Value| {
                        let header = parse_versioned(json.to_string().as_bytes(), path)?;
                        Self::of_header(header, None, files())
                    };
                    let headers = headers.filter(|headers| !headers.is_empty());
                    let headers = headers.ok_or_else(|| no_census(path, derived.kind))?;
                    headers.iter().map(of_size).collect::<Result<_>>()?
                }
                (Some(derived), _) => return Err(no_census(path, derived.kind)),
                (None, Some(json)) => {
                    let Stamp { digest, .. } = parse_versioned(json.as_bytes(), path)?;
                    vec![Self::of_header(parse_versioned(json.as_bytes(), path)?, digest, files())?]
                }
                (None, None) => return Self::without_metadata(location, table.schema(), game),
            }
        };
        if !game.is_empty() {
            return Err(Refusal::HasOwnGame(path.into()).into());
        }
        Ok(Self::sharing_a_file(censuses))
    }

    fn without_metadata(
        location: &Location,
        schema: &Schema,
        game: &Spelling,
    ) -> Result<Vec<Self>> {
        let is_there = |column: &Column| schema.index_of(column.name()).is_ok();
        let found: Columns = Columns::all().iter().filter(is_there).collect();
        let by = if found.contains(Column::Solvable) { By::Puzzle } else { By::of(found) };
        let (columns, game_is_assumed) =
            ((found & by.columns()) | by.least_columns(), game.is_empty());
        let of_size = |game| Self {
            game_is_assumed,
            ..Self::of_parts(game, columns, vec![location.clone()])
        };
        Ok(Self::sharing_a_file(game.resolve_each_size()?.into_iter().map(of_size).collect()))
    }

    /// The one census at `location`.
    pub fn open(location: &Location, game: &Spelling) -> Result<Self> {
        Self::only(location, Self::open_each(location, game)?)
    }

    /// The only one of the `censuses` at `location`.
    pub fn only(location: &Location, censuses: Vec<Self>) -> Result<Self> {
        let only = <[Self; 1]>::try_from(censuses);
        only.map(|[census]| census).map_err(|_| no_census(location.name(), Derivation::Sizes))
    }

    /// The censuses at each location. `game` is for those that do not name their own, of which there
    /// must be one.
    pub fn open_all(locations: &[Location], game: &Spelling) -> Result<Vec<Vec<Self>>> {
        let open_bare = |location| Self::open_each(location, &Spelling::default());
        let mut all = locations.iter().map(open_bare).collect::<Result<Vec<_>>>()?;
        let has_use_for_game = all.iter().any(|censuses| censuses[0].game_is_assumed);
        for (location, censuses) in locations.iter().zip(&mut all).filter(|_| !game.is_empty()) {
            if censuses[0].game_is_assumed || !has_use_for_game {
                *censuses = Self::open_each(location, game)?;
            }
        }
        Ok(all)
    }
}

fn no_census(path: &Path, kind: Derivation) -> Error {
    Refusal::NoCensus { path: path.into(), kind: kind.noun() }.into()
}

impl Derived {
    /// The rows of the file at `path`, in at least one batch, if it is a table of one of these kinds. `hold`
    /// takes the bytes that have been read, and may refuse them.
    pub fn read(
        path: &Path,
        kinds: &[Derivation],
        hold: impl Fn(usize) -> Result<()>,
    ) -> Result<Option<(Vec<RecordBatch>, Self)>> {
        let table = path.is_file().then(|| open_table(path)).transpose()?;
        let described = table.and_then(|table| Some((Self::of(&table)?, table)));
        let Some((derived, table)) = described.filter(|(derived, _)| kinds.contains(&derived.kind))
        else {
            return Ok(None);
        };
        let (mut batches, mut bytes) = (Vec::new(), 0);
        let read = table.each_batch(None, |batch| {
            bytes += batch.columns.get_array_memory_size();
            batches.push(derived.stamp(batch.columns));
            hold(bytes).map(std::ops::ControlFlow::Continue)
        });
        read.map_err(
            |error| if let Error::File(error) = error { unreadable(path)(error) } else { error },
        )?;
        Ok(Some((batches, derived)))
    }
}
