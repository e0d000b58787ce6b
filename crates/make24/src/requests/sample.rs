//! The request of `sample`. The options that shape its rows are made from their one list.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use make24_sample::{SampleOption, SampleOptions};
use make24_tables::{ColumnChoices, FileChoices, Table};

use super::{EXCLUDING, GameRequest};
use crate::operations::grader::pattern_of;
use crate::operations::sample::Sampler;
use crate::operations::{Job, Result};

#[derive(Args)]
pub struct SampleRequest {
    /// A .parquet, .csv, .tsv, .jsonl or .arrow file; DIR/ has a file for each side; x.xlsx is a worksheet to print [default: CSV on standard output]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Replace a file that is already there
    #[arg(long)]
    pub force: bool,
    /// Time a few puzzles of each size, print how long the sample should take, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    options: RowOptions,
    #[command(flatten)]
    game: GameRequest,
    #[command(flatten)]
    exclusions: Excluded,
}

#[derive(Args, Clone)]
#[command(next_help_heading = EXCLUDING)]
struct Excluded {
    /// The excluded files' column of hands, as in `annotate`
    #[arg(long, value_name = "NAME")]
    hand_column: Option<String>,
    /// Take their cards out of a prompt, as in `annotate`
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    hand_pattern: Option<String>,
    /// The last number of each of their hands is its target
    #[arg(long)]
    target_last: bool,
    /// The excluded files' encoding [default: utf-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The excluded files' sheet, by name or position [default: the first]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

struct RowOptions(Vec<(SampleOption, String)>);

impl SampleRequest {
    /// A sampler of this many puzzles, which leaves out the hands of some files and data frames.
    pub fn sampler(
        &self,
        puzzles: usize,
        files: &[PathBuf],
        frames: &[Table],
        job: Job<'_>,
    ) -> Result<Sampler> {
        let mut options = SampleOptions::default();
        self.options.0.iter().try_for_each(|(option, text)| options.set(*option, text))?;
        let mut sampler = Sampler::new(puzzles, &self.game.0, options)?;
        let Excluded { hand_column, hand_pattern, target_last, encoding, sheet } =
            self.exclusions.clone();
        let hand_pattern = pattern_of("--hand-pattern", hand_pattern.as_deref())?;
        let columns =
            ColumnChoices { hand: hand_column, hand_pattern, target_last, ..Default::default() };
        let choices = FileChoices { encoding, sheet, ..Default::default() };
        for path in files {
            sampler.exclusions.add_file(path.clone(), &choices, &columns, job)?;
        }
        for frame in frames {
            sampler.exclusions.add_table("a data frame", frame, &columns, job)?;
        }
        Ok(sampler)
    }
}

impl Args for RowOptions {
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

impl FromArgMatches for RowOptions {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        let given =
            |&option: &SampleOption| Some((option, super::game::joined(matches, option.name())?));
        Ok(Self(SampleOption::ALL.iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        Self::from_arg_matches(matches).map(|more| self.0.extend(more.0))
    }
}
