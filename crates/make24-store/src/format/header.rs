//! What a stored census says about itself.

use std::path::Path;

use arrow_schema::{Schema, SchemaRef};
use make24_census::{By, Column, ColumnRequest, Columns, Game, GameError, GameOption, Spelling};
use make24_core::{Unary, novice_weights_text, weights_text};
use serde::{Deserialize, Serialize};

use crate::FORMAT_VERSION;
use crate::{Damage, Refusal, Result};

pub(crate) fn current_format() -> u32 {
    FORMAT_VERSION
}

/// Goes up whenever a release corrects results, so that no run mixes wrong parts with right ones.
const REVISION: u32 = 1;

/// The earliest revision whose rows of this census are right. docs/upgrading.md says what changed.
pub(crate) fn earliest_revision(game: &Game, columns: Columns) -> u32 {
    let has_corrected_forms = !(game.rules.ops.unary - Unary::Neg).is_empty();
    let is_corrected = (columns.contains(Column::Solutions) && has_corrected_forms)
        || (columns.contains(Column::Needs) && game.rules.bit_limit().is_some());
    u32::from(is_corrected)
}

/// The metadata key that holds a [`Header`] as JSON.
pub(crate) const KEY: &str = "make24";

/// The game and columns of a census.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// Always the current version, which can hold whatever was read from an earlier one.
    #[serde(skip_deserializing, default = "current_format")]
    pub format_version: u32,
    /// The options that give the same game.
    pub game: Spelling,
    pub columns: Vec<String>,
    /// The CRC-32 of the score weights, if there are scores. Scores compare only under one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
}

impl Header {
    pub fn of(game: &Game, columns: Columns) -> Self {
        let weights = || {
            let mut text = weights_text(game.rules.ops);
            if columns.contains(Column::NoviceDifficulty) {
                text += &novice_weights_text();
            }
            format!("{:08x}", crc32fast::hash(text.as_bytes()))
        };
        Self {
            format_version: FORMAT_VERSION,
            game: game.spelling(),
            columns: Column::names(columns).into_iter().map(String::from).collect(),
            weights: Column::needs(columns).scores().then(weights),
        }
    }

    pub(crate) fn resolve(&self) -> std::result::Result<(Game, Columns), GameError> {
        let game = self.game.resolve()?;
        let request: ColumnRequest = self.columns.join(",").parse()?;
        let by = if let ColumnRequest::Named(named) = request { By::of(named) } else { By::Puzzle };
        let (columns, _) = request.for_census(&game, by)?;
        Ok((game, columns))
    }

    /// Whether `other` has the same game and columns, whatever weights scored it.
    pub(crate) fn is_of_same_rows(&self, other: &Self) -> bool {
        (&self.game, &self.columns) == (&other.game, &other.columns)
    }

    /// `cards 8, not 7`, for each thing that differs from `other`.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let listed = |header: &Self| {
            let option = |&option: &GameOption| (option.name(), header.game.get(option));
            let mut all: Vec<_> = GameOption::ALL.iter().map(option).collect();
            all.push(("columns", Some(header.columns.join(","))));
            all
        };
        let shown = |text: Option<String>| text.unwrap_or("unset".into());
        let changed =
            listed(self).into_iter().zip(listed(other)).filter(|(ours, theirs)| ours != theirs);
        changed
            .map(|((name, ours), (_, theirs))| {
                format!("{name} {}, not {}", shown(ours), shown(theirs))
            })
            .collect()
    }

    /// The Arrow schema, with this header and a [`Stamp`] in its metadata.
    pub(crate) fn schema(&self, columns: Columns, digest: Option<&str>) -> SchemaRef {
        #[derive(Serialize)]
        struct Stamped<'h> {
            #[serde(flatten)]
            header: &'h Header,
            #[serde(flatten)]
            stamp: Stamp,
        }
        let stamped = Stamped { header: self, stamp: Stamp::new(digest) };
        let json = serde_json::to_string(&stamped).expect("a header is plain data");
        Schema::new(columns.iter().map(Column::field).collect::<Vec<_>>())
            .with_metadata([(KEY.into(), json)].into())
            .into()
    }
}

/// What stands beside a [`Header`], and may differ between the parts of one census. The first
/// release wrote none of it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stamp {
    /// The version of make24 that wrote the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The digest of a whole census, so a part of a run has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The [`REVISION`] of the make24 that wrote it.
    #[serde(default)]
    pub revision: u32,
}

impl Stamp {
    pub fn new(digest: Option<&str>) -> Self {
        Self {
            version: Some(env!("CARGO_PKG_VERSION").into()),
            digest: digest.map(String::from),
            revision: REVISION,
        }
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
    let damaged = |cause| Damage::BadJson { path: path.into(), cause };
    let version = serde_json::from_slice::<Versioned>(text).map_err(damaged)?.format_version;
    if version > FORMAT_VERSION {
        return Err(Refusal::NewerFormat { path: path.into(), version }.into());
    }
    Ok(serde_json::from_slice(text).map_err(damaged)?)
}
