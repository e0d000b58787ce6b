//! The stable Rust API: a thin, typed face on what the commands do.

use std::fmt::Display;
use std::path::Path;

use make24_census::{GameOptions, Resources, Silent, Summary};
use make24_core::{Cancel, Result};
use make24_store::Stored;

use crate::checker::{Grader, Verdict};
use crate::hand::{self, Listing, Reached, Solved};
use crate::{cards, census};

/// A game, and how to run it. Each setter takes what the option of the same name takes, and
/// what it is given is checked when the game is used.
#[derive(Clone, Debug, Default)]
pub struct Game {
    options: GameOptions,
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

macro_rules! setters {
    ($($name:ident => $($field:ident).+: $option:literal),* $(,)?) => {$(
        #[doc = concat!("Sets `", $option, "`.")]
        #[must_use]
        pub fn $name(mut self, value: impl Display) -> Self {
            self.$($field).+ = Some(value.to_string());
            self
        }
    )*};
}

impl Game {
    /// The 24 game: four cards of 1..13, the four operators, fractions allowed.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        preset => options.game: "--game",
        cards => options.cards: "--cards",
        deck => options.deck: "--deck",
        values => options.values: "--values",
        copies => options.copies: "--copies",
        target => options.target: "--target",
        ops => options.ops: "--ops",
        steps => options.steps: "--steps",
        using => options.using: "--use",
        unary_depth => options.unary_depth: "--unary-depth",
        max_bits => options.max_bits: "--max-bits",
        columns => columns: "--columns",
        threads => threads: "--threads",
        memory => memory: "--memory",
    }

    fn resources(&self) -> Result<Resources> {
        Resources::new(self.threads.as_deref(), self.memory.as_deref(), Cancel::default())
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
        let (rules, cards) = (self.options.resolve()?.rules, cards::sorted(cards.to_vec())?);
        let mut solved = hand::solve(rules, &cards, &[target], Listing::ALL, &self.resources()?)?;
        Ok(solved.remove(0))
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
        hand::reach(
            self.options.resolve()?.rules,
            &cards::sorted(cards.to_vec())?,
            &|_| true,
            &self.resources()?,
        )
    }

    /// Judges an answer as a person or a model wrote it.
    ///
    /// ```
    /// let verdict = make24::Game::new().grade(&[1, 2, 7, 7], 24, "7×7÷2×1 = 24")?;
    /// assert_eq!((verdict.valid, verdict.reason), (false, "wrong_value"));
    /// assert_eq!(verdict.value.as_deref(), Some("49/2"));
    /// # Ok::<(), make24::Error>(())
    /// ```
    pub fn grade(&self, cards: &[u64], target: i64, answer: &str) -> Result<Verdict> {
        Ok(Grader::new(&self.options.resolve()?).grade(cards, target, answer))
    }

    /// Writes every hand of the game to a `.parquet` or `.csv` file, or to a run directory.
    /// Finished output that is already there is an error.
    pub fn census(&self, out: impl AsRef<Path>) -> Result<Totals> {
        let census =
            census::plan(&self.options, self.columns.as_deref(), self.resources()?, &Silent)?;
        let written = census::write(&census, Some(out.as_ref()), None, false, &Silent)?;
        Ok(Totals::of(&written.summary.expect("only a shard has no summary")))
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
    let stored = Stored::open(path.as_ref(), &GameOptions::default())?;
    Ok(Totals::of(&stored.summary(&Cancel::default(), |_| ())?))
}
