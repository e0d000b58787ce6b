//! The totals of a census, as `census`, `merge` and `summary` report them.

use make24_census::{By, Column, Columns, Game, Rates, Spelling, Summary};
use make24_core::hand_text;
use num_bigint::BigUint;
use serde::{Serialize, Serializer};
use serde_json::Number;

/// Unsolvable rows are listed with the totals when there are at most this many.
const FEW: u64 = 40;

/// One unsolvable row. Its target is given only where the game has several.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Unsolvable {
    Hand(String),
    Row { hand: String, target: i64 },
}

impl Unsolvable {
    pub(super) fn new(game: &Game, hand: String, target: i64) -> Self {
        if game.targets.len() > 1 { Self::Row { hand, target } } else { Self::Hand(hand) }
    }
}

/// A finished census's game, columns and totals.
pub struct CensusTotals {
    pub game: Game,
    pub columns: Columns,
    /// The totals over all its rows.
    pub summary: Summary,
    /// Every unsolvable row, if they are few.
    pub few_unsolvable: Option<Vec<Unsolvable>>,
}

impl CensusTotals {
    pub(super) fn new(game: Game, columns: Columns, summary: Summary) -> Self {
        let row =
            |(cards, target): &(Vec<u64>, i64)| Unsolvable::new(&game, hand_text(cards), *target);
        let few_unsolvable = (summary.unsolvable() <= FEW && By::of(columns) == By::Puzzle)
            .then(|| summary.first_unsolvable.iter().map(row).collect());
        Self { game, columns, summary, few_unsolvable }
    }

    /// The hands that make every target, where there are several and the rows tell.
    pub fn complete_hands(&self) -> Option<u64> {
        let is_known = self.game.targets.len() > 1 && By::of(self.columns) != By::Target;
        is_known.then_some(self.summary.complete_hands)
    }

    /// The sum of each column of counts that the census has.
    pub fn counts(&self) -> impl Iterator<Item = (Column, u128)> {
        let sums = [
            (Column::Expressions, self.summary.expressions),
            (Column::Solutions, self.summary.solutions),
        ];
        sums.into_iter().filter(|&(column, _)| self.columns.contains(column))
    }
}

/// JSON has room for every digit.
pub(super) fn exact(count: &BigUint) -> Number {
    count.to_string().parse().expect("digits are a number")
}

/// The rates by draw and by deal, with the exact counts behind them.
#[derive(Serialize)]
pub(super) struct WeightedRates {
    rate_by_draw: f64,
    draws: Number,
    solvable_draws: Number,
    #[serde(flatten)]
    by_deal: Option<DealRate>,
}

#[derive(Serialize)]
struct DealRate {
    rate_by_deal: f64,
    deals: Number,
    solvable_deals: Number,
}

impl WeightedRates {
    pub fn of(Rates { by_draw, by_deal, .. }: &Rates) -> Self {
        Self {
            rate_by_draw: by_draw.fraction(),
            draws: exact(&by_draw.of),
            solvable_draws: exact(&by_draw.solvable),
            by_deal: by_deal.as_ref().map(|rate| DealRate {
                rate_by_deal: rate.fraction(),
                deals: exact(&rate.of),
                solvable_deals: exact(&rate.solvable),
            }),
        }
    }
}

#[derive(Serialize)]
struct Keys<'t> {
    game: Spelling,
    columns: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<&'static str>,
    hands: u64,
    /// Pairs of hand and target, whatever a row of the file stands for.
    rows: u64,
    solvable: u64,
    unsolvable: u64,
    rate_by_hand: f64,
    #[serde(flatten)]
    weighted: WeightedRates,
    #[serde(skip_serializing_if = "Option::is_none")]
    hands_making_every_target: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expressions: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solutions: Option<u128>,
    digest: &'t str,
    #[serde(skip_serializing_if = "Option::is_none")]
    unsolvable_hands: Option<&'t [Unsolvable]>,
}

impl Serialize for CensusTotals {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { game, columns, summary, few_unsolvable } = self;
        let rates = summary.rates();
        let keys = Keys {
            game: game.spelling(),
            columns: Column::names(*columns),
            by: Some(By::of(*columns)).filter(|&by| by != By::Puzzle).map(By::name),
            hands: summary.hands(),
            rows: summary.rows(),
            solvable: summary.rows() - summary.unsolvable(),
            unsolvable: summary.unsolvable(),
            rate_by_hand: rates.by_hand.fraction(),
            weighted: WeightedRates::of(&rates),
            hands_making_every_target: self.complete_hands(),
            expressions: columns.contains(Column::Expressions).then_some(summary.expressions),
            solutions: columns.contains(Column::Solutions).then_some(summary.solutions),
            digest: &summary.digest,
            unsolvable_hands: few_unsolvable.as_deref(),
        };
        keys.serialize(out)
    }
}
