//! The options of a sample. The command line, Python and a sample's metadata all take their list
//! from [`SampleOption`], and turn text into types in [`SampleOptions::set`].

use std::collections::BTreeMap;
use std::time::Duration;

use make24_core::Chance;
use strum::{IntoStaticStr, VariantArray};

use crate::keep::Keep;
use crate::layout::Layout;
use crate::millionths::Millionths;
use crate::split::{Side, SplitBy};
use make24_census::{By, Column, Columns, OptionError};
use make24_census::{bounded, named};

const MAX_LEVELS: u32 = 1_000;
const PATIENCE_SECONDS: u64 = 30;
/// The columns that can rank puzzles, the default first.
const SCORES: [Column; 5] = [
    Column::Difficulty,
    Column::NoviceDifficulty,
    Column::Complexity,
    Column::Expressions,
    Column::Solutions,
];
pub(crate) const NUMS_PLACE: &str = "{nums}";
pub(crate) const TARGET_PLACE: &str = "{target}";
pub(crate) const STEPS_PLACE: &str = "{steps}";
pub(crate) const WITNESS_PLACE: &str = "{witness}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum SampleOption {
    Seed,
    Columns,
    Split,
    SplitBy,
    Levels,
    Score,
    Keep,
    Unsolvable,
    Weight,
    Prompt,
    Patience,
    Completion,
    Layout,
    MatchTargets,
}

impl SampleOption {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The option's name on the command line, after `--`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the option may be given again. Its values are then joined with commas.
    pub fn repeats(self) -> bool {
        self == Self::Keep
    }

    pub fn is_flag(self) -> bool {
        self == Self::MatchTargets
    }

    /// Whether its value is free text, which may start with a minus.
    pub fn is_template(self) -> bool {
        matches!(self, Self::Prompt | Self::Completion)
    }

    /// What its value is called, and what it does.
    pub fn help(self) -> (&'static str, &'static str) {
        match self {
            Self::Seed => (
                "N",
                "The same seed always gives the same rows [default: a fresh one, which is printed]",
            ),
            Self::Columns => ("LIST", "More columns: steps, any column of a census, or all"),
            Self::Split => ("LIST", "Add `split`, in proportions such as train=90,test=10"),
            Self::SplitBy => (
                "WHAT",
                "What is never on two sides: hand, puzzle, target, or hand,target for both [default: hand]",
            ),
            Self::Levels => {
                ("K", "Add `level`, from 1 for the easiest to K, in equal bands for each hand size")
            }
            Self::Score => (
                "NAME",
                "What levels and worksheets go by: difficulty, novice_difficulty, complexity, expressions or solutions [default: difficulty]",
            ),
            Self::Keep => (
                "TEST",
                "Only puzzles with level=3..4, difficulty=2.5.., solutions=1, needs=div or needs!=fraction; this may be repeated",
            ),
            Self::Unsolvable => (
                "SHARE",
                "The share of puzzles that have no solution, such as 10% or 0.1 [default: 0]",
            ),
            Self::Weight => (
                "WHAT",
                "Weigh each puzzle's chance by hand, draw or deal; or target, for equally many of each [default: hand, which is all alike]",
            ),
            Self::Prompt => {
                ("TEMPLATE", "Add `prompt`: this text, with {nums} and {target} filled in")
            }
            Self::Completion => (
                "TEMPLATE",
                "Add `completion`, a worked answer: this text, with {steps} and {witness} filled in",
            ),
            Self::Layout => (
                "NAME",
                "The columns that a trainer reads, with a prompt and the game: trl, which has a completion too, or verl",
            ),
            Self::MatchTargets => {
                ("", "Give the unsolvable puzzles the same targets as the solvable ones")
            }
            Self::Patience => (
                "SECONDS",
                "Give up when no new puzzle has turned up for this long; it changes no row [default: 30]",
            ),
        }
    }
}

/// The options of a sample that were given.
#[derive(Clone, Debug, Default)]
pub struct SampleOptions {
    /// The options as they were written.
    texts: BTreeMap<&'static str, String>,
    seed: Option<u64>,
    pub(crate) columns: Columns,
    pub(crate) has_all_columns: bool,
    pub(crate) has_steps: bool,
    /// Empty with no `--split`.
    pub(crate) sides: Vec<Side>,
    pub(crate) split_by: Option<SplitBy>,
    pub(crate) levels: Option<u32>,
    pub(crate) score: Option<Column>,
    pub(crate) keep: Keep,
    pub(crate) unsolvable: Millionths,
    pub(crate) chance: Chance,
    /// `--weight target`
    pub(crate) evens_targets: bool,
    pub(crate) prompt: Option<String>,
    pub(crate) completion: Option<String>,
    pub(crate) layout: Option<Layout>,
    pub(crate) matches_targets: bool,
    patience_seconds: Option<u64>,
}

/// `10%` or `0.1`
fn parse_share(text: &str) -> Result<Millionths, OptionError> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => Millionths::parse(percent).map(|percent| Millionths(percent.0 / 100)),
        None => Millionths::parse(text),
    };
    let share = share.filter(|share| (Millionths(0)..=Millionths::ONE).contains(share));
    share.ok_or_else(|| OptionError::NotAShare(text.into()))
}

impl SampleOptions {
    pub fn set(&mut self, option: SampleOption, text: &str) -> Result<(), OptionError> {
        match option {
            SampleOption::Seed => self.seed = Some(bounded("--seed", text, 0..=u64::MAX)?),
            SampleOption::Columns => text.split(',').try_for_each(|name| self.add_column(name))?,
            SampleOption::Split => self.sides = Side::parse_all(text)?,
            SampleOption::SplitBy => {
                let mut names =
                    Vec::from_iter(text.split(',').map(|name| name.trim().to_lowercase()));
                names.sort();
                self.split_by =
                    Some(*named("--split-by", &names.join(","), SplitBy::VARIANTS, Into::into)?);
            }
            SampleOption::Levels => self.levels = Some(bounded("--levels", text, 1..=MAX_LEVELS)?),
            SampleOption::Score => self.score = Some(named("--score", text, SCORES, Column::name)?),
            SampleOption::Keep => self.keep = text.parse()?,
            SampleOption::Unsolvable => self.unsolvable = parse_share(text)?,
            SampleOption::Weight => {
                let known = Chance::VARIANTS.iter().map(Some).chain([None]);
                let chance =
                    named("--weight", text, known, |chance| chance.map_or("target", Into::into))?;
                (self.chance, self.evens_targets) =
                    (chance.copied().unwrap_or_default(), chance.is_none());
            }
            SampleOption::Prompt if text.contains(NUMS_PLACE) => self.prompt = Some(text.into()),
            SampleOption::Prompt => return Err(OptionError::PromptLacksNums),
            SampleOption::Completion
                if text.contains(STEPS_PLACE) || text.contains(WITNESS_PLACE) =>
            {
                self.completion = Some(text.into())
            }
            SampleOption::Completion => return Err(OptionError::CompletionLacksAnswer),
            SampleOption::Layout => {
                self.layout = Some(*named("--layout", text, Layout::VARIANTS, Into::into)?)
            }
            SampleOption::MatchTargets => self.matches_targets = true,
            SampleOption::Patience => {
                self.patience_seconds = Some(bounded("--patience", text, 0..=u64::MAX)?);
            }
        }
        self.texts.insert(option.name(), text.into());
        Ok(())
    }

    fn add_column(&mut self, name: &str) -> Result<(), OptionError> {
        let known = Column::names(By::Puzzle.columns()).into_iter().chain(["nums", "steps", "all"]);
        let name = named("--columns", name.trim().trim_start_matches('+'), known, |name| name)?;
        self.columns.extend(Columns::all().iter().find(|column| column.name() == name));
        self.has_steps |= ["steps", "all"].contains(&name);
        self.has_all_columns |= name == "all";
        Ok(())
    }

    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    pub fn side_names(&self) -> Vec<&str> {
        self.sides.iter().map(|side| side.name.as_str()).collect()
    }

    /// Each option that was given, with its text.
    pub fn texts(&self) -> &BTreeMap<&'static str, String> {
        &self.texts
    }

    /// How many of so many puzzles are unsolvable. A half rounds up.
    pub(crate) fn unsolvable_among(&self, puzzles: usize) -> usize {
        ((puzzles as i128 * self.unsolvable.0 + Millionths::ONE.0 / 2) / Millionths::ONE.0) as usize
    }

    /// How long drawing may find nothing.
    pub(crate) fn patience(&self) -> Duration {
        Duration::from_secs(self.patience_seconds.unwrap_or(PATIENCE_SECONDS))
    }

    /// The column that ranks puzzles, where any does.
    pub(crate) fn ranking_score(&self) -> Column {
        self.score.unwrap_or(SCORES[0])
    }
}
