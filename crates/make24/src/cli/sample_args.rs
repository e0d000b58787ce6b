//! The options of `sample`. Those that shape its rows are made from their one list.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use make24_census::OptionError;
use make24_sample::{SampleOption, SampleOptions};

use super::game_args::GameArgs;

#[derive(Args)]
pub struct SampleArgs {
    /// How many different puzzles
    #[arg(value_name = "N", allow_negative_numbers = true)]
    pub puzzles: usize,
    /// A .parquet, .csv, .tsv, .jsonl or .arrow file; DIR/ has a file for each side; x.xlsx is a worksheet to print [default: CSV on standard output]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Replace a file that is already there
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub options: RecipeArgs,
    #[command(flatten)]
    pub game: GameArgs,
    #[command(flatten)]
    pub exclusions: ExclusionArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Leaving hands out")]
pub struct ExclusionArgs {
    /// Leave out the hands of any file that `annotate` reads, for every target; this may be repeated
    #[arg(long, value_name = "FILE")]
    pub exclude: Vec<PathBuf>,
    /// The excluded files' column of hands, as in `annotate`
    #[arg(long, value_name = "NAME", requires = "exclude")]
    pub hand_column: Option<String>,
    /// The last number of each of their hands is its target
    #[arg(long, requires = "exclude")]
    pub target_last: bool,
    /// The excluded files' encoding [default: detected]
    #[arg(long, value_name = "NAME", requires = "exclude")]
    pub encoding: Option<String>,
    /// The excluded files' sheet, by name or position [default: the first]
    #[arg(long, value_name = "NAME", requires = "exclude")]
    pub sheet: Option<String>,
}

pub struct RecipeArgs(Vec<(SampleOption, String)>);

impl RecipeArgs {
    pub fn read(&self) -> Result<SampleOptions, OptionError> {
        let mut options = SampleOptions::default();
        self.0.iter().try_for_each(|(option, text)| options.set(*option, text)).map(|()| options)
    }
}

impl Args for RecipeArgs {
    fn augment_args(command: Command) -> Command {
        command.args(SampleOption::ALL.iter().map(|&option| {
            let (value_name, help) = option.help();
            let arg = Arg::new(option.name()).long(option.name()).help(help);
            if option.is_flag() {
                return arg.action(ArgAction::Set).num_args(0).default_missing_value("true");
            }
            arg.value_name(value_name)
                .action(if option.repeats() { ArgAction::Append } else { ArgAction::Set })
                .allow_hyphen_values(option.is_template())
                .allow_negative_numbers(true)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for RecipeArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |&option: &SampleOption| {
            Some((option, super::game_args::joined(matches, option.name())?))
        };
        Ok(Self(SampleOption::ALL.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|more| self.0.extend(more.0))
    }
}
