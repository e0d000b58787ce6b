//! `summary` of several censuses: one row for each game and target.

mod file;
mod grid;

use std::fmt::Display;

use make24_census::{By, Game, GameOption, Rate, Rates, Summary};
use make24_store::{Location, Stored};
use serde::{Serialize, Serializer};
use serde_json::Number;

pub use self::file::RateFile;
pub use self::grid::{RateGrid, Weighting};
use super::summary::{SureTargets, note_doubts};
use crate::operations::totals::{WeightedRates, exact};
use crate::operations::{Job, Result};
use crate::words::grouped;

/// The totals of several censuses. There may be millions of rows, so each is made as it is read.
pub struct RateTable(Vec<Totalled>);

struct Totalled {
    path: String,
    label: String,
    short_label: String,
    values: String,
    stored: Stored,
    summary: Summary,
}

/// One game and target.
#[derive(Serialize)]
pub struct RateRow<'t> {
    pub path: &'t str,
    /// The game's label, as in the `game` column.
    pub game: &'t str,
    /// The options in which the games of the table differ.
    #[serde(skip)]
    pub short_label: &'t str,
    pub cards: usize,
    pub values: &'t str,
    /// A census by hand does not tell its several targets apart, and has one row for them all.
    pub target: Option<i64>,
    pub hands: u64,
    #[serde(flatten, serialize_with = "rate_keys")]
    pub rates: Rates,
}

fn rate_keys<S: Serializer>(rates: &Rates, out: S) -> std::result::Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Keys {
        solvable: Number,
        rate_by_hand: f64,
        #[serde(flatten)]
        weighted: WeightedRates,
    }
    let (solvable, rate_by_hand) = (exact(&rates.by_hand.solvable), rates.by_hand.fraction());
    Keys { solvable, rate_by_hand, weighted: WeightedRates::of(rates) }.serialize(out)
}

/// The options that tell `games` apart, or where none does, those that describe them. The target has
/// a column of its own, unless some row `sums_targets`.
fn differing_options(games: &[Game], sums_targets: bool) -> Vec<GameOption> {
    let spellings: Vec<_> = games.iter().map(Game::spelling).collect();
    let differs = |option: &GameOption| {
        let mut texts: Vec<_> = spellings.iter().map(|spelling| spelling.get(*option)).collect();
        // A limit that is the same wherever it applies says nothing that the operators do not.
        texts.retain(|text| {
            text.is_some() || ![GameOption::MaxBits, GameOption::UnaryDepth].contains(option)
        });
        texts.windows(2).any(|pair| pair[0] != pair[1])
    };
    let is_shown = |option: &GameOption| *option != GameOption::Target || sums_targets;
    let differing: Vec<_> =
        GameOption::ALL.iter().copied().filter(differs).filter(is_shown).collect();
    let described =
        || games[0].distinctions().into_iter().map(|(option, _)| option).filter(is_shown).collect();
    if differing.is_empty() { described() } else { differing }
}

/// Whom a table is for. A program gets every digit of a rate, from 0 to 1.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Person,
    Program,
}

impl Reader {
    fn rate(self, rate: Option<&Rate>) -> String {
        let text = |rate: &Rate| {
            if self == Self::Person { rate.percent() } else { rate.fraction().to_string() }
        };
        rate.map(text).unwrap_or_default()
    }

    fn count(self, count: impl Display) -> String {
        if self == Self::Person { grouped(count) } else { count.to_string() }
    }
}

/// A table whose first column names its rows, and whose others are numbers.
pub trait Sheet {
    fn headings(&self, reader: Reader) -> Vec<String>;
    fn rows(&self, reader: Reader) -> Box<dyn Iterator<Item = Vec<String>> + '_>;
}

impl Sheet for RateTable {
    fn headings(&self, reader: Reader) -> Vec<String> {
        let of_rate = |by| {
            if reader == Reader::Person { format!("by {by}") } else { format!("rate_by_{by}") }
        };
        let names = ["game", "target", "hands", "solvable"].map(String::from);
        names.into_iter().chain(["hand", "draw", "deal"].map(of_rate)).collect()
    }

    fn rows(&self, reader: Reader) -> Box<dyn Iterator<Item = Vec<String>> + '_> {
        let of_all_targets = if reader == Reader::Person { "all" } else { "" };
        Box::new(self.rate_rows().map(
            move |RateRow { short_label, target, hands, rates, .. }| {
                vec![
                    short_label.to_owned(),
                    target.map_or(of_all_targets.into(), |target| target.to_string()),
                    reader.count(hands),
                    reader.count(&rates.by_hand.solvable),
                    reader.rate(Some(&rates.by_hand)),
                    reader.rate(Some(&rates.by_draw)),
                    reader.rate(rates.by_deal.as_ref()),
                ]
            },
        ))
    }
}

impl Totalled {
    /// The rates of the target at this position, or in a census by hand those of all the targets.
    fn rates(&self, target: usize) -> Rates {
        match By::of(self.stored.columns) {
            By::Hand => self.summary.rates(),
            By::Puzzle | By::Target => self.summary.target_rates(target),
        }
    }
}

impl RateTable {
    /// Reads finished censuses. `options` give the game of any file that does not name its own.
    pub fn read(locations: &[Location], censuses: Vec<Vec<Stored>>, job: Job<'_>) -> Result<Self> {
        let of_each = |(location, censuses): (_, Vec<_>)| {
            censuses.into_iter().map(move |stored| (location, stored))
        };
        let (locations, all): (Vec<_>, Vec<_>) =
            locations.iter().zip(censuses).flat_map(of_each).unzip();
        let games: Vec<_> = all.iter().map(|stored| stored.game.clone()).collect();
        let differing =
            differing_options(&games, all.iter().any(|stored| By::of(stored.columns) == By::Hand));
        let held =
            all.iter().map(|stored| stored.game.bytes() + Summary::bytes(&stored.game)).sum();
        let totalled = |(census, stored): (&Location, Stored)| {
            let path = census.name();
            let summary = stored.summary(job.resources, held, job.progress, &mut |_| ())?;
            note_doubts(path, &stored, &summary, job);
            let values = stored.game.spelling().get(GameOption::Values).unwrap_or_default();
            Ok(Totalled {
                path: path.display().to_string(),
                label: stored.game.label(),
                short_label: stored.game.label_with(|option| differing.contains(&option)),
                values,
                stored,
                summary,
            })
        };
        locations.into_iter().zip(all).map(totalled).collect::<Result<_>>().map(Self)
    }

    /// What every hand makes in each game of several targets, with the short label of that game.
    pub fn sure_targets(&self) -> impl Iterator<Item = (&str, SureTargets)> {
        self.0.iter().filter_map(|Totalled { short_label, stored, summary, .. }| {
            Some((&short_label[..], SureTargets::of(&stored.game, stored.columns, summary)?))
        })
    }

    /// The rows in the order of the paths, and then of the targets.
    fn rate_rows(&self) -> impl Iterator<Item = RateRow<'_>> {
        self.0.iter().flat_map(|census| {
            let Totalled { path, label, short_label, values, stored, summary } = census;
            let (targets, cards) = (&stored.game.targets, stored.game.cards);
            let is_summed = By::of(stored.columns) == By::Hand;
            (0..if is_summed { 1 } else { targets.len() }).map(move |at| RateRow {
                path,
                game: label,
                short_label,
                cards,
                values,
                target: (!is_summed || targets.len() == 1).then(|| targets[at]),
                hands: summary.hands(),
                rates: census.rates(at),
            })
        })
    }
}

impl Serialize for RateTable {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_seq(self.rate_rows())
    }
}
