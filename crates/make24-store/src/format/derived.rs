//! Tables that make24 writes and that are no census. Their metadata says how they were made.

use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::{FieldRef, Fields, Schema};
use make24_census::descriptions::{described, description};
use make24_census::{GivenGame, Spelling};
use make24_tables::Table;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::header;
use crate::read::open_table;

/// The key differs from that of a census, so that no release takes one for the other.
const KEY: &str = "make24_table";

/// Which command made a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Derivation {
    Sample,
    Solutions,
    Comparison,
    Targets,
    Sizes,
    KeptRows,
    Thresholds,
}

/// What such a table says about itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Derived {
    /// Which command made the table.
    pub kind: Derivation,
    /// The version of make24 that made the table.
    version: String,
    /// What gives the same table again.
    #[serde(flatten)]
    settings: serde_json::Map<String, Value>,
}

impl Derived {
    /// `settings` serialise as an object.
    pub fn new(kind: Derivation, settings: &impl Serialize) -> Self {
        let settings = serde_json::to_value(settings).and_then(serde_json::from_value);
        Self {
            kind,
            version: env!("CARGO_PKG_VERSION").into(),
            settings: settings.expect("settings are plain data"),
        }
    }

    pub(crate) fn of(table: &Table) -> Option<Self> {
        serde_json::from_str(table.schema().metadata().get(KEY)?).ok()
    }

    /// What the Parquet file at `path` says about itself, if it is such a table.
    pub fn of_file(path: &Path) -> Option<Self> {
        Self::of(&open_table(path).ok()?)
    }

    /// One of the settings that it was made with.
    pub fn setting(&self, name: &str) -> Option<&Value> {
        self.settings.get(name)
    }

    /// `batch`, with this in its schema, and with the description of each column.
    pub fn stamp(&self, batch: RecordBatch) -> RecordBatch {
        let json = serde_json::to_string(self).expect("it is plain data");
        let describe = |field: &FieldRef| match description(field.name()) {
            Some(sentence) => described((**field).clone(), sentence).into(),
            None => field.clone(),
        };
        let fields = Fields::from_iter(batch.schema_ref().fields().iter().map(describe));
        let schema = Schema::new_with_metadata(fields, [(KEY.into(), json)].into());
        RecordBatch::try_new(schema.into(), batch.columns().into())
            .expect("only the metadata differs")
    }
}

/// The game of a census, a sample or a list of solutions, from the metadata in its `schema`. Of a
/// sample of several hand sizes, it is the game of the smallest.
/// The error says why there is no game, as when a later release wrote the metadata.
pub fn stored_game(schema: &Schema) -> std::result::Result<Option<GivenGame>, String> {
    #[derive(Deserialize)]
    struct StoredSettings {
        game: Option<Spelling>,
    }
    let Some(json) = [KEY, header::KEY].iter().find_map(|key| schema.metadata().get(*key)) else {
        return Ok(None);
    };
    let settings: StoredSettings = serde_json::from_str(json).map_err(|cause| cause.to_string())?;
    let Some(mut spelling) = settings.game else { return Ok(None) };
    spelling.keep_smallest_size().map_err(|cause| cause.to_string())?;
    let game =
        spelling.read().map_err(Into::into).and_then(|options| options.resolve_for_given_hands());
    game.map(Some).map_err(|cause| cause.to_string())
}

impl Derivation {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Sample => "a sample",
            Self::Solutions => "a list of solutions",
            Self::Comparison => "a comparison",
            Self::Targets => "the targets of one hand",
            Self::Sizes => "a table of several hand sizes",
            Self::KeptRows => "a table of the rows that passed --keep",
            Self::Thresholds => "a table of thresholds",
        }
    }
}
