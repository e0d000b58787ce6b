//! The options of a game on the command line, made from their one list.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use make24_census::{GameOption, GameOptions, OptionError, Spelling};

/// These options come later in `--help`.
const RARE: [GameOption; 4] =
    [GameOption::Deck, GameOption::UnaryDepth, GameOption::MaxBits, GameOption::Holding];

pub struct GameArgs(pub Spelling);

/// The values of an option that may be repeated, with commas between.
pub fn joined(matches: &ArgMatches, name: &str) -> Option<String> {
    Some(matches.get_many::<String>(name)?.cloned().collect::<Vec<_>>().join(","))
}

impl GameArgs {
    pub fn read(&self) -> Result<GameOptions, OptionError> {
        self.0.read()
    }
}

impl Args for GameArgs {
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

impl FromArgMatches for GameArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut args = Self(Spelling::default());
        args.update_from_arg_matches(matches).map(|()| args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for &option in GameOption::ALL {
            if let Some(text) = joined(matches, option.name()) {
                self.0.insert(option, text);
            }
        }
        Ok(())
    }
}
