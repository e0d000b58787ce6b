//! `summary` of several censuses: one row for each game and target.

mod file;

use make24_census::{By, Game, GameOption, GameOptions, Rates, Summary};
use make24_store::{Location, Stored};
use serde::{Serialize, Serializer};
use serde_json::Number;

pub use self::file::RateFile;
use super::summary::note_doubts;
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
#[allow(missing_docs)]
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

impl RateRow<'_> {
    /// The headings of a table for people, whose first column is text and whose others are numbers.
    pub const HEADINGS: [&'static str; 7] =
        ["game", "target", "hands", "solvable", "by hand", "by draw", "by deal"];

    /// The cells under those.
    pub fn cells(&self) -> [String; 7] {
        let Self { short_label, target, hands, rates, .. } = self;
        [
            (*short_label).to_owned(),
            target.map_or("all".into(), |target| target.to_string()),
            grouped(hands),
            grouped(&rates.by_hand.solvable),
            rates.by_hand.percent(),
            rates.by_draw.percent(),
            rates.by_deal.as_ref().map_or(String::new(), |rate| rate.percent()),
        ]
    }
}

impl RateTable {
    /// Reads finished censuses. `options` give the game of any file that does not name its own.
    pub fn read(censuses: &[Location], options: &GameOptions, job: Job<'_>) -> Result<Self> {
        let all = Stored::open_all(censuses, options)?;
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
        censuses.iter().zip(all).map(totalled).collect::<Result<_>>().map(Self)
    }

    /// The rows in the order of the paths, and then of the targets.
    pub fn rows(&self) -> impl Iterator<Item = RateRow<'_>> + Clone {
        self.0.iter().flat_map(|Totalled { path, label, short_label, values, stored, summary }| {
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
                rates: if is_summed { summary.rates() } else { summary.target_rates(at) },
            })
        })
    }
}

impl Serialize for RateTable {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_seq(self.rows())
    }
}
