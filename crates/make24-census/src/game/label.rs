//! A game as one line of options, which is what the column `game` holds.

use make24_core::Rational;

use super::presets::PRESETS;
use super::{Game, GameError, GameOption, GivenGame, Spelling};

/// A longer label is cut here, in bytes, and ends in [`CUT`] and a checksum.
const LONGEST: usize = 500;
const CUT: char = '…';

impl<T: Rational> Game<T> {
    /// Cards, values and targets, and whatever else differs from the 24 game.
    pub fn distinctions(&self) -> Vec<(GameOption, String)> {
        self.distinctions_and(&[])
    }

    fn distinctions_and(&self, more: &[GameOption]) -> Vec<(GameOption, String)> {
        let always = [&[GameOption::Cards, GameOption::Values, GameOption::Target], more].concat();
        let spelt =
            GameOption::ALL.iter().filter_map(|&option| Some((option, option.spell(self)?)));
        let is_shown = |(option, text): &(GameOption, String)| {
            always.contains(option) || option.usual().as_ref() != Some(text)
        };
        spelt.filter(is_shown).collect()
    }

    /// The game as options: `--cards 4 --values 1..13 --target 24`.
    pub fn command_line(&self) -> String {
        as_options(self.distinctions())
    }

    /// The [command line](Self::command_line), with the limits even where they are the usual ones.
    pub fn command_line_with_limits(&self) -> String {
        as_options(self.distinctions_and(&[GameOption::UnaryDepth, GameOption::MaxBits]))
    }

    /// A label that is never cut. Where it would be, it leaves out which puzzles the game has.
    pub fn label_of_rules(&self) -> String {
        let is_long = self.command_line().len() > LONGEST;
        let lists =
            [GameOption::Values, GameOption::Copies, GameOption::Target, GameOption::Holding];
        as_options(
            self.distinctions()
                .into_iter()
                .filter(|(option, _)| !is_long || !lists.contains(option)),
        )
    }

    /// The `game` column: its [command line](Self::command_line), unless that is too long for every
    /// row. It is then cut, and told apart by a checksum.
    pub fn label(&self) -> String {
        shortened(self.command_line())
    }

    /// A label of just the options that `is_shown` picks, whether or not they are those of the 24 game.
    pub fn label_with(&self, is_shown: impl Fn(GameOption) -> bool) -> String {
        let shown = GameOption::ALL.iter().filter(|&&option| is_shown(option));
        // The free order has no spelling, so that stored games stay as they were.
        let text = |option: GameOption| {
            option.spell(self).or_else(|| (option == GameOption::Order).then(|| "any".into()))
        };
        let label =
            shortened(as_options(shown.filter_map(|&option| Some((option, text(option)?)))));
        if label.is_empty() { "every hand".into() } else { label }
    }
}

impl GivenGame {
    /// Whether `text` is meant as a label, rightly spelt or not: options, or the name of a preset.
    pub fn is_label(text: &str) -> bool {
        let text = unguarded(text);
        text.starts_with("--")
            || PRESETS.iter().any(|preset| preset.name.eq_ignore_ascii_case(text))
    }

    /// Whether `label` lacks some of its game's options.
    pub fn is_cut(label: &str) -> bool {
        label.contains(CUT)
    }

    /// The game of a label that was not cut.
    pub fn from_label(label: &str) -> Result<Self, GameError> {
        let (label, mut spelling) = (unguarded(label), Spelling::default());
        if !label.starts_with("--") {
            spelling.insert(GameOption::Game, label.into());
            return spelling.read()?.resolve_for_given_hands();
        }
        let mut words =
            label.split(|c: char| c == '=' || c.is_whitespace()).filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            let option = GameOption::ALL
                .iter()
                .find(|option| word.strip_prefix("--") == Some(option.name()));
            let (Some(&option), Some(value)) = (option, words.next()) else {
                return Err(GameError::NoOption(word.into()));
            };
            let earlier = spelling.get(option).filter(|_| option.repeats());
            spelling.insert(
                option,
                earlier.map_or(value.into(), |earlier| format!("{earlier},{value}")),
            );
        }
        spelling.read()?.resolve_for_given_hands()
    }
}

fn shortened(line: String) -> String {
    if line.len() <= LONGEST {
        line
    } else {
        format!("{}{CUT} {:08x}", &line[..LONGEST], crc32fast::hash(line.as_bytes()))
    }
}

fn as_options(options: impl IntoIterator<Item = (GameOption, String)>) -> String {
    let words = options.into_iter().map(|(option, text)| format!("--{} {text}", option.name()));
    words.collect::<Vec<_>>().join(" ")
}

/// A CSV has an apostrophe before text that a spreadsheet would run as a formula.
fn unguarded(label: &str) -> &str {
    label.trim().trim_start_matches('\'')
}
