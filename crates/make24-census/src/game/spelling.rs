//! A game's options as words, which is how files hold them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Game, GameError, GameOption, GameOptions, OptionError, lists};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a whole number or a string")]
enum Word {
    Number(i64),
    Text(String),
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Options with their text, not yet read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spelling(BTreeMap<GameOption, Word>);

impl Spelling {
    /// The options of games that differ only in their hand sizes, which ascend.
    pub fn of_sizes(games: &[Game]) -> Self {
        let mut spelling = games.last().expect("there is a hand size").spelling();
        let sizes = Vec::from_iter(games.iter().map(|game| game.cards as i64));
        spelling.insert(GameOption::Cards, lists::ranges_text(&sizes));
        spelling
    }

    /// Sets or replaces one. A count is held as a number, and a list always as text.
    pub fn insert(&mut self, option: GameOption, text: String) {
        let number = text.parse().ok().filter(|_| !option.is_list());
        self.0.insert(option, number.map_or(Word::Text(text), Word::Number));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, option: GameOption) -> Option<String> {
        self.0.get(&option).map(Word::to_string)
    }

    pub fn read(&self) -> Result<GameOptions, OptionError> {
        let mut options = GameOptions::default();
        self.0.iter().try_for_each(|(option, word)| options.set(*option, &word.to_string()))?;
        Ok(options)
    }

    pub fn resolve(&self) -> Result<Game, GameError> {
        self.read()?.resolve()
    }

    /// Where `cards` is a list, keeps only the first size.
    pub fn keep_smallest_size(&mut self) -> Result<(), OptionError> {
        if let Some(sizes) = self.get(GameOption::Cards) {
            self.insert(GameOption::Cards, lists::sizes(&sizes)?[0].to_string());
        }
        Ok(())
    }

    /// One game for each hand size, ascending, where `cards` may be a list.
    pub fn resolve_each_size(&self) -> Result<Vec<Game>, GameError> {
        let Some(sizes) = self.get(GameOption::Cards) else { return Ok(vec![self.resolve()?]) };
        let (mut of_size, mut games) = (self.clone(), Vec::<Game>::new());
        for cards in lists::sizes(&sizes)? {
            of_size.insert(GameOption::Cards, cards.to_string());
            let game = of_size.resolve()?;
            // There may be a million targets, so all share the first's.
            games.push(Game { targets: games.first().unwrap_or(&game).targets.clone(), ..game });
        }
        Ok(games)
    }
}
