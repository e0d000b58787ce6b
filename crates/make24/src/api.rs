//! The stable Rust API: a thin, typed face on what the commands do.

use std::fmt::Display;
use std::path::Path;

use make24_census::{
    By, ColumnRequest, GameOption, GivenGame, Limits, Resources, Silent, Spelling, Summary,
};
use make24_core::{Cancel, Fraction};
use make24_tables::CardError;

use crate::operations::census::{CensusSpec, Output, Written};
use crate::operations::grader::{Finding, Grader, Tracing, allowance};
use crate::operations::one_hand::reach::{self, Filter};
use crate::operations::one_hand::solve::{self, Listing};
use crate::operations::{self, Job, hand_style};
use crate::{Reached, Result, Solved, Verdict};

/// A game, and how to run it. Each setter takes what the option of the same name takes, and
/// what it is given is checked when the game is used.
#[derive(Clone, Debug, Default)]
pub struct Game {
    options: Spelling,
    columns: Option<String>,
    threads: Option<String>,
    memory: Option<String>,
}

/// The totals of a census.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// Hands.
    pub hands: u64,
    /// Hands times targets.
    pub rows: u64,
    /// Solvable rows.
    pub solvable: u64,
    /// The solvable share of ordered draws, from 0 to 1.
    pub rate_by_draw: f64,
    /// The solvable share of deals, unless copies are unlimited.
    pub rate_by_deal: Option<f64>,
}

impl Totals {
    fn of(summary: &Summary) -> Self {
        let rates = summary.rates();
        Self {
            hands: summary.hands(),
            rows: summary.rows(),
            solvable: summary.rows() - summary.unsolvable(),
            rate_by_draw: rates.by_draw.fraction(),
            rate_by_deal: rates.by_deal.map(|rate| rate.fraction()),
        }
    }
}

fn hand_of(cards: &[u64], game: &GivenGame) -> std::result::Result<Vec<Fraction>, CardError> {
    let card = |&card: &u64| i64::try_from(card).map_err(|_| CardError::TooLarge(card.to_string()));
    let cards = cards.iter().map(|dealt| card(dealt).map(Fraction::from));
    hand_style(game).arranged(cards.collect::<std::result::Result<_, _>>()?)
}

/// The constant's pattern cannot fail, so every option of a game must have a setter.
macro_rules! game_setters {
    ($($name:ident => $option:ident: $flag:literal),* $(,)?) => {
        const _: fn(GameOption) = |($(GameOption::$option)|*)| ();
        impl Game {$(
            #[doc = concat!("Sets `", $flag, "`.")]
            #[must_use]
            pub fn $name(mut self, value: impl Display) -> Self {
                self.options.insert(GameOption::$option, value.to_string());
                self
            }
        )*}
    };
}

game_setters! {
    preset => Game: "--game",
    cards => Cards: "--cards",
    deck => Deck: "--deck",
    values => Values: "--values",
    copies => Copies: "--copies",
    target => Target: "--target",
    ops => Ops: "--ops",
    steps => Steps: "--steps",
    using => Use: "--use",
    unary_depth => UnaryDepth: "--unary-depth",
    max_bits => MaxBits: "--max-bits",
    max_value => MaxValue: "--max-value",
    holding => Holding: "--holding",
    order => Order: "--order",
}

macro_rules! job_setters {
    ($($name:ident),*) => {$(
        #[doc = concat!("Sets `--", stringify!($name), "`.")]
        #[must_use]
        pub fn $name(mut self, value: impl Display) -> Self {
            self.$name = Some(value.to_string());
            self
        }
    )*};
}

impl Game {
    /// The 24 game: four cards of 1..13, the four operators, fractions allowed.
    pub fn new() -> Self {
        Self::default()
    }

    job_setters!(columns, threads, memory);

    fn limits(&self) -> operations::Result<Limits> {
        Ok(Limits {
            threads: self.threads.as_deref().map(Limits::parse_threads).transpose()?,
            memory: self.memory.as_deref().map(Limits::parse_memory).transpose()?,
        })
    }

    /// Reads the options, and runs `work` on the game that they give.
    fn with_game<T>(
        &self,
        work: impl FnOnce(make24_census::Game, Job<'_>) -> operations::Result<T>,
    ) -> Result<T> {
        let read_and_run = || {
            let resources = &Resources::new(self.limits()?, Cancel::default());
            work(self.options.resolve()?, Job { resources, progress: &Silent })
        };
        Ok(read_and_run()?)
    }

    /// Solves one hand for one target under this game's rules. A hand that is too large to count
    /// at once, such as eight cards, gets a witness alone.
    ///
    /// ```
    /// # use make24::Game;
    /// let solved = Game::new().ops("add,sub,mul,div,concat").solve(&[1, 1, 1, 2], 24)?;
    /// assert_eq!(solved.listed.len(), 2);
    /// assert_eq!(Game::new().solve(&[1, 1, 1, 2], 24)?.nearest.unwrap().value, "6");
    /// # Ok::<(), make24::Error>(())
    /// ```
    pub fn solve(&self, cards: &[u64], target: i64) -> Result<Solved> {
        self.with_game(|game, job| {
            let game = game.with_targets([Fraction::from(target)]);
            let cards = hand_of(cards, &game)?;
            solve::solve(&game, &cards, Listing::default(), job)?
                .next()
                .expect("there is one target")
        })
    }

    /// Every value that a hand reaches, ascending.
    ///
    /// ```
    /// let reached = make24::Game::new().reach(&[2, 3])?;
    /// let values: Vec<_> = reached.iter().map(|reached| reached.value.as_str()).collect();
    /// assert_eq!(values, ["-1", "2/3", "1", "3/2", "5", "6"]);
    /// # Ok::<(), make24::Error>(())
    /// ```
    pub fn reach(&self, cards: &[u64]) -> Result<Vec<Reached>> {
        self.with_game(|game, job| {
            let game = game.for_given_hands();
            reach::reach(&game, &hand_of(cards, &game)?, &Filter::default(), job, |values| {
                values.iter().collect()
            })
        })
    }

    /// Judges an answer as a person or a model wrote it. "No solution" is an error for a hand that
    /// is too large to decide.
    ///
    /// ```
    /// let verdict = make24::Game::new().grade(&[1, 2, 7, 7], 24, "7×7÷2×1 = 24")?;
    /// assert_eq!((verdict.valid, verdict.reason), (false, "wrong_value"));
    /// assert_eq!(verdict.value.as_deref(), Some("49/2"));
    /// # Ok::<(), make24::Error>(())
    /// ```
    pub fn grade(&self, cards: &[u64], target: i64, answer: &str) -> Result<Verdict> {
        let graded = || -> operations::Result<Verdict> {
            let game = self.options.resolve()?.for_given_hands();
            let grader = Grader::within(&game, Finding::default(), self.limits()?);
            Ok(grader
                .grade(
                    &hand_of(cards, &game)?,
                    target.into(),
                    answer.into(),
                    Tracing::default(),
                    allowance(&Cancel::default()),
                )?
                .verdict)
        };
        Ok(graded()?)
    }

    /// Writes every hand of the game to a `.parquet`, `.csv`, `.tsv` or `.jsonl` file, or to a run
    /// directory. Finished output that is already there is an error.
    pub fn census(&self, out: impl AsRef<Path>) -> Result<Totals> {
        self.with_game(|game, job| {
            let columns =
                self.columns.as_deref().map_or(Ok(ColumnRequest::default()), str::parse)?;
            let spec = CensusSpec { game, columns, by: By::Puzzle, method: None };
            match spec.write(&Output::of(Some(out.as_ref()), None, &spec)?, false, job)? {
                Written::Whole { totals, .. } => Ok(Totals::of(&totals.summary)),
                Written::Shard { .. } => unreachable!("no shard was asked for"),
            }
        })
    }
}

/// The totals of a finished Parquet file or run directory.
///
/// ```
/// let scratch = tempfile::tempdir().unwrap();
/// let run = scratch.path().join("run");
/// make24::Game::new().preset("make-10").columns("solvable").census(&run)?;
/// assert_eq!(make24::summary(&run)?.solvable, 552);
/// # Ok::<(), make24::Error>(())
/// ```
pub fn summary(path: impl AsRef<Path>) -> Result<Totals> {
    Game::new().with_game(|_, job| {
        let location = path.as_ref().into();
        let stored = make24_store::Stored::open(&location, &Default::default())?;
        let described = operations::stored::summary::describe(&location, stored, 0, job)?;
        Ok(Totals::of(&described.totals.summary))
    })
}
