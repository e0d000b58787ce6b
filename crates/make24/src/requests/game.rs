//! The options of a game, which are made from their one list.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use make24_census::{GameOption, GameOptions, GivenGame, Spelling};
use make24_core::Fraction;

use crate::operations::{Result, game_and_hand};

/// These options come later in `--help`.
const RARE: [GameOption; 4] =
    [GameOption::Deck, GameOption::UnaryDepth, GameOption::MaxBits, GameOption::Holding];

pub struct GameRequest(pub Spelling);

/// The values of an option that may be repeated, with commas between.
pub(super) fn joined(matches: &ArgMatches, name: &str) -> Option<String> {
    Some(matches.get_many::<String>(name)?.cloned().collect::<Vec<_>>().join(","))
}

impl GameRequest {
    pub fn read(&self) -> Result<GameOptions> {
        Ok(self.0.read()?)
    }

    /// The game and one hand of it.
    pub fn with_hand(&self, hand: &str) -> Result<(GivenGame, Vec<Fraction>)> {
        game_and_hand(&self.read()?, hand)
    }
}

impl Args for GameRequest {
    fn augment_args(command: Command) -> Command {
        command.args(GameOption::ALL.iter().map(|&option| {
            let (value_name, help) = option.help();
            let arg = Arg::new(option.name()).long(option.name()).value_name(value_name).help(help);
            // A list may start with a minus, as in `-5..5`.
            arg.help_heading(if RARE.contains(&option) { "Game, less often" } else { "Game" })
                .action(if option.repeats() { ArgAction::Append } else { ArgAction::Set })
                .allow_hyphen_values(option.is_list())
                .allow_negative_numbers(true)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for GameRequest {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        let mut args = Self(Spelling::default());
        args.update_from_arg_matches(matches).map(|()| args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        for &option in GameOption::ALL {
            if let Some(text) = joined(matches, option.name()) {
                self.0.insert(option, text);
            }
        }
        Ok(())
    }
}
