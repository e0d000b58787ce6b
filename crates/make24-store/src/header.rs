//! What a stored census says about itself.

use std::path::Path;

use arrow_schema::{Schema, SchemaRef};
use make24_census::{Census, Columns, Game, GameOptions};
use make24_core::{Error, Result, WEIGHTS_TEXT, refuse};
use serde::{Deserialize, Serialize};

use crate::arrays::field;

/// The version of files and run directories. Every later release reads every earlier version.
pub const FORMAT_VERSION: u32 = 1;

/// The metadata key that holds a [`Header`] as JSON.
pub(crate) const KEY: &str = "make24";

/// The game and columns of a census.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// [`FORMAT_VERSION`] as it was when the census was written.
    pub format_version: u32,
    /// The options that give the same game.
    pub game: GameOptions,
    /// The names of the columns.
    pub columns: Vec<String>,
    /// The CRC-32 of the score weights, if there are scores. Scores compare only under one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
}

impl Header {
    pub(crate) fn of(census: &Census) -> Self {
        let weights =
            || format!("{:08x}", crc32fast::hash(WEIGHTS_TEXT.replace('\r', "").as_bytes()));
        Self {
            format_version: FORMAT_VERSION,
            game: census.game.options(),
            columns: census.columns.names().into_iter().map(String::from).collect(),
            weights: census.columns.wanted().scores().then(weights),
        }
    }

    pub(crate) fn resolve(&self) -> Result<(Game, Columns)> {
        Ok((self.game.resolve()?, Columns::parse(&self.columns.join(","))?))
    }

    /// The Arrow schema, with this header in its metadata.
    pub(crate) fn schema(&self, columns: Columns) -> SchemaRef {
        let json = serde_json::to_string(self).expect("a header is plain data");
        Schema::new(columns.iter().map(field).collect::<Vec<_>>())
            .with_metadata([(KEY, json)])
            .into()
    }
}

/// Parses JSON that has a `format_version`, checking that first: a later format may differ anywhere.
pub(crate) fn parse_versioned<T: serde::de::DeserializeOwned>(
    text: &[u8],
    path: &Path,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let damaged = |error| Error::Damaged(format!("{} is damaged: {error}", path.display()));
    let version = serde_json::from_slice::<Versioned>(text).map_err(damaged)?.format_version;
    if version > FORMAT_VERSION {
        refuse!(
            "{} has format version {version}, and this make24 reads up to {FORMAT_VERSION}; upgrade make24",
            path.display()
        );
    }
    serde_json::from_slice(text).map_err(damaged)
}
