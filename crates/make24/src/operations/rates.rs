//! `summary` of several censuses: one row for each game and target.

use std::path::Path;

use make24_census::{By, GameOption, GameOptions, Rates, Summary};
use make24_store::Stored;
use serde::{Serialize, Serializer};
use serde_json::Number;

use super::summary::note_doubts;
use super::totals::{WeightedRates, exact};
use super::{Job, Result};

/// The totals of several censuses. There may be millions of rows, so each is made as it is read.
pub struct RateTable(Vec<Totalled>);

struct Totalled {
    path: String,
    label: String,
    values: String,
    stored: Stored,
    summary: Summary,
}

/// One game and target.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct RateRow<'t> {
    pub path: &'t str,
    /// As in the `game` column.
    pub game: &'t str,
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

impl RateTable {
    /// Reads finished censuses. `options` give the game of any file that does not name its own.
    pub fn read(paths: &[impl AsRef<Path>], options: &GameOptions, job: Job<'_>) -> Result<Self> {
        let all = Stored::open_all(paths, options)?;
        let held =
            all.iter().map(|stored| stored.game.bytes() + Summary::bytes(&stored.game)).sum();
        let totalled = |(path, stored): (&Path, Stored)| {
            let summary = stored.summary(job.resources, held, job.progress, |_| ())?;
            note_doubts(path, &stored, &summary, job);
            let values = stored.game.spelling().get(GameOption::Values).unwrap_or_default();
            Ok(Totalled {
                path: path.display().to_string(),
                label: stored.game.label(),
                values,
                stored,
                summary,
            })
        };
        paths.iter().map(AsRef::as_ref).zip(all).map(totalled).collect::<Result<_>>().map(Self)
    }

    /// In the order of the paths, and then of the targets.
    pub fn rows(&self) -> impl Iterator<Item = RateRow<'_>> + Clone {
        self.0.iter().flat_map(|Totalled { path, label, values, stored, summary }| {
            let (targets, cards) = (&stored.game.targets, stored.game.cards);
            let is_summed = By::of(stored.columns) == By::Hand;
            (0..if is_summed { 1 } else { targets.len() }).map(move |at| RateRow {
                path,
                game: label,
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
