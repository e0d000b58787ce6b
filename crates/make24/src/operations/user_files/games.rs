//! Which game a user's row belongs to. Options come first, then the row's `game` cell, then the
//! metadata of a file that make24 wrote.

use arrow_schema::Schema;
use make24_census::{GameError, GameOptions, GivenGame};
use make24_store::stored_game;
use make24_tables::{RowStyle, excerpt};

use crate::operations::failure::BadGame;
use crate::operations::{Failure, Result, hand_style};

/// The user's options, over the game that a file names.
#[derive(Clone)]
pub struct Games {
    options: GameOptions,
    /// The file's own, unless `--game` replaces it.
    stored: Option<GivenGame>,
    /// The game of a row that names none.
    pub usual: GivenGame,
}

impl Games {
    pub fn new(options: &GameOptions, stored: Option<GivenGame>) -> Result<Self> {
        let usual = stored
            .as_ref()
            .map_or_else(|| options.resolve_for_any_size(), |game| options.resolve_over(game))?;
        Ok(Self { options: options.clone(), stored, usual })
    }

    /// The games of the file that has this schema.
    pub fn of_file(options: &GameOptions, schema: &Schema) -> Result<Self> {
        let stored = if options.has_preset() { Ok(None) } else { stored_game(schema) };
        Self::new(options, stored.map_err(Failure::StoredGame)?)
    }

    /// Whether the file names its game.
    pub fn is_stored(&self) -> bool {
        self.stored.is_some()
    }

    /// The game of a row whose `game` cell is `label`, which may be empty.
    pub fn of_row(&self, label: &str) -> std::result::Result<GivenGame, BadGame> {
        if label.trim().is_empty()
            || self.options.has_preset()
            || (self.is_stored() && GivenGame::is_cut(label))
        {
            return Ok(self.usual.clone());
        }
        if GivenGame::is_cut(label) {
            return Err(BadGame::Cut(excerpt(label)));
        }
        let unreadable = |cause: GameError| BadGame::Unreadable {
            cell: excerpt(label),
            cause: cause.to_string(),
        };
        GivenGame::from_label(label)
            .and_then(|game| self.options.resolve_over(&game))
            .map_err(unreadable)
    }

    /// Says that the game is the file's, unless that changes nothing.
    pub fn note(&self) -> Option<String> {
        let by_options = self.options.resolve_for_any_size().ok();
        let is_same = |game: &GivenGame| {
            is_played_alike(game, &self.usual) && game.targets == self.usual.targets
        };
        self.stored.as_ref().filter(|_| !by_options.as_ref().is_some_and(is_same))?;
        // Hands of any size are taken.
        let label = self.usual.label().replacen(&format!("--cards {} ", self.usual.cards), "", 1);
        Some(format!("took the game from the file: {label}; options override it"))
    }
}

/// Whether a hand and its target get the same results in both games.
pub(super) fn is_played_alike(a: &GivenGame, b: &GivenGame) -> bool {
    (a.rules, &a.deck, a.letters) == (b.rules, &b.deck, b.letters)
}

pub(super) fn row_style(game: &GivenGame) -> RowStyle {
    RowStyle { hand: hand_style(game), target: game.single_target().ok() }
}
