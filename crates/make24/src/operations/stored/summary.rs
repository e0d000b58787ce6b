//! `summary`: what a finished census holds.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::Path;

use make24_census::{By, Column, Columns, Game, Summary, ranges_text};
use make24_store::{Location, Row, Stored};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Number;

use crate::operations::totals::{CensusTotals, Unsolvable, WeightedRates, exact};
use crate::operations::{Job, Result};

/// How many of the hardest hands and the best targets are shown, unless the user says.
pub const DEFAULT_TOP: usize = 10;
/// The unsolvable rows that are listed, unless `--top` asks for more.
const UNSOLVABLE: usize = 500;
/// Counts below this have a bin each, and the others one for each power of two.
const SINGLE_BINS: i64 = 16;
/// A listed row, in a list that grows by doubling, for each card and beside its cards.
const LISTED_BYTES_PER_CARD: usize = 60;
const LISTED_BYTES: usize = 300;

/// The rows whose count is `from` to `to`.
#[derive(Clone, Copy, Serialize)]
pub struct Bin {
    pub from: i64,
    pub to: i64,
    pub rows: u64,
}

/// The bins, by where each starts.
#[derive(Default)]
struct Histogram(BTreeMap<i64, Bin>);

impl Histogram {
    fn add(&mut self, count: i64) {
        let from = if count < SINGLE_BINS { count } else { 1 << count.ilog2() };
        let to = if count < SINGLE_BINS { count } else { from - 1 + from };
        self.0.entry(from).or_insert(Bin { from, to, rows: 0 }).rows += 1;
    }
}

/// One of the hardest rows.
pub struct Hard {
    pub hand: String,
    pub target: i64,
    /// The column that `score` is from.
    pub scored_by: Column,
    pub score: f64,
    pub witness: Option<String>,
}

impl Serialize for Hard {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut keys = out.serialize_map(None)?;
        keys.serialize_entry("hand", &self.hand)?;
        keys.serialize_entry("target", &self.target)?;
        keys.serialize_entry(self.scored_by.name(), &self.score)?;
        keys.serialize_entry("witness", &self.witness)?;
        keys.end()
    }
}

/// One row of a census by hand.
#[derive(Serialize)]
pub struct HandTotal {
    pub hand: String,
    pub targets_made: i64,
    pub first_missed: Option<i64>,
}

/// Puts an item behind those that stay ahead of it, if it is then among the `top`.
fn keep_among<T>(
    kept: &mut Vec<T>,
    top: usize,
    stays_ahead: impl Fn(&T) -> bool,
    item: impl FnOnce() -> T,
) {
    let place = kept.partition_point(stays_ahead);
    if place < top {
        kept.insert(place, item());
        kept.truncate(top);
    }
}

/// The positions of the targets, from the most often made. Equal rates share a rank.
pub struct Ranking {
    /// Best first.
    pub order: Vec<u32>,
    compare: fn(&Summary, usize, usize) -> Ordering,
}

impl Ranking {
    /// A target's place in the list, and as much again while the list is sorted.
    const BYTES_PER_TARGET: usize = 2 * size_of::<u32>();

    fn new(
        summary: &Summary,
        targets: usize,
        compare: fn(&Summary, usize, usize) -> Ordering,
    ) -> Self {
        let mut order = Vec::from_iter(0..targets as u32);
        order.sort_by(|&a, &b| compare(summary, a as usize, b as usize));
        Self { order, compare }
    }

    /// The rank, from 1, of the target at this position.
    pub fn rank(&self, summary: &Summary, target: usize) -> usize {
        1 + self
            .order
            .partition_point(|&other| (self.compare)(summary, other as usize, target).is_lt())
    }
}

/// What a finished census holds.
pub struct Described {
    pub totals: CensusTotals,
    /// The targets ranked by hand, where there are several.
    pub by_hand: Option<Ranking>,
    /// The targets ranked by deal, where there are several and the deck has deals.
    pub by_deal: Option<Ranking>,
    /// A histogram for each column of counts that the census has.
    pub histograms: Vec<(Column, Vec<Bin>)>,
    /// The hardest first.
    pub hardest: Vec<Hard>,
    /// In a census by hand: the hands that make the most targets, and those that make the fewest.
    pub best_hands: Vec<HandTotal>,
    pub worst_hands: Vec<HandTotal>,
    /// The first unsolvable rows.
    pub unsolvable: Vec<Unsolvable>,
}

/// Says so if the rows at `path` have been changed, or may be of another game.
pub(super) fn note_doubts(path: &Path, stored: &Stored, summary: &Summary, job: Job<'_>) {
    if let Some(stated) = stored.digest.as_ref().filter(|&stated| *stated != summary.digest) {
        job.progress.note(&format!("the rows of {} are not those that were written, whose digest is {stated}; `make24 verify` may name one", path.display()));
    }
    if stored.game_is_assumed {
        job.progress.note(&format!(
            "{} does not name its game, so the default was taken; its hands fit that, but its rules may not",
            path.display()
        ));
    }
}

/// Reads a finished census. `options` give the game of a file that does not name it.
pub fn describe(census: &Location, stored: Stored, top: usize, job: Job<'_>) -> Result<Described> {
    let (game, columns) = (&stored.game, stored.columns);
    let targets = game.targets.len();
    let counted = [Column::Solutions, Column::Expressions]
        .into_iter()
        .filter(|&column| columns.contains(column));
    let mut histograms: Vec<_> = counted.map(|column| (column, Histogram::default())).collect();
    let scored_by =
        if columns.contains(Column::Difficulty) { Column::Difficulty } else { Column::Complexity };
    let (mut hardest, mut unsolvable) = (Vec::<Hard>::new(), Vec::new());
    let (mut best_hands, mut worst_hands) = (Vec::<HandTotal>::new(), Vec::<HandTotal>::new());

    let hands = game.dealer().count();
    let listed =
        top.saturating_add(UNSOLVABLE.max(top)).min((hands as usize).saturating_mul(targets));
    let bytes = listed.saturating_mul(LISTED_BYTES + LISTED_BYTES_PER_CARD * game.cards)
        + 2 * targets * Ranking::BYTES_PER_TARGET;
    let summary = stored.summary(job.resources, bytes, job.progress, &mut |row: &Row<'_>| {
        let hand = || row.text(Column::Hand).unwrap_or_default().to_owned();
        let target = row.whole(Column::Target).unwrap_or_default();
        for (column, histogram) in &mut histograms {
            row.whole(*column).into_iter().for_each(|count| histogram.add(count));
        }
        if row.flag(Column::Solvable) == Some(false) && unsolvable.len() < UNSOLVABLE.max(top) {
            unsolvable.push(Unsolvable::new(game, hand(), target));
        }
        if let Some(score) = row.real(scored_by) {
            let witness = || row.text(Column::Witness).map(String::from);
            let hard = || Hard { hand: hand(), target, scored_by, score, witness: witness() };
            keep_among(&mut hardest, top, |hard| hard.score >= score, hard);
        }
        if let Some(targets_made) = row.whole(Column::TargetsMade) {
            let total = || HandTotal {
                hand: hand(),
                targets_made,
                first_missed: row.whole(Column::FirstMissed),
            };
            keep_among(&mut best_hands, top, |other| other.targets_made >= targets_made, total);
            keep_among(&mut worst_hands, top, |other| other.targets_made <= targets_made, total);
        }
    })?;
    note_doubts(census.name(), &stored, &summary, job);

    let ranking = |compare| {
        (targets > 1 && By::of(columns) != By::Hand)
            .then(|| Ranking::new(&summary, targets, compare))
    };
    let by_hand = ranking(Summary::compare_by_hand);
    let by_deal = game.deck.size().and_then(|_| ranking(Summary::compare_by_deal));
    let bins =
        |(column, histogram): (Column, Histogram)| (column, histogram.0.into_values().collect());
    // With none to list, the totals give the empty list.
    let few_unsolvable = (summary.unsolvable() == 0).then(Vec::new);
    Ok(Described {
        totals: CensusTotals { game: stored.game, columns, summary, few_unsolvable },
        by_hand,
        by_deal,
        histograms: histograms.into_iter().map(bins).collect(),
        hardest,
        best_hands,
        worst_hands,
        unsolvable,
    })
}

impl Described {
    /// The unsolvable rows beyond those that are listed.
    pub fn unsolvable_not_listed(&self) -> u64 {
        self.totals.summary.unsolvable() - self.unsolvable.len() as u64
    }

    /// What every hand makes, if the census tells.
    pub fn sure_targets(&self) -> Option<SureTargets> {
        let CensusTotals { game, columns, summary, .. } = &self.totals;
        SureTargets::of(game, *columns, summary)
    }

    fn histogram(&self, of: Column) -> Option<&[Bin]> {
        self.histograms.iter().find(|(column, _)| *column == of).map(|(_, bins)| &bins[..])
    }
}

#[derive(Serialize)]
struct TargetKeys {
    target: i64,
    rate_by_hand: f64,
    solvable: Number,
    #[serde(flatten)]
    weighted: WeightedRates,
    rank_by_hand: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    rank_by_deal: Option<usize>,
}

/// There may be a million targets, so each is made as it is written.
struct Targets<'d>(&'d Described, &'d Ranking);

impl Serialize for Targets<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let Self(Described { totals, by_deal, .. }, by_hand) = self;
        out.collect_seq(by_hand.order.iter().map(|&at| {
            let (at, summary) = (at as usize, &totals.summary);
            let rates = summary.target_rates(at);
            TargetKeys {
                target: totals.game.targets[at],
                rate_by_hand: rates.by_hand.fraction(),
                solvable: exact(&rates.by_hand.solvable),
                weighted: WeightedRates::of(&rates),
                rank_by_hand: by_hand.rank(summary, at),
                rank_by_deal: by_deal.as_ref().map(|ranking| ranking.rank(summary, at)),
            }
        }))
    }
}

/// The targets that every hand makes, and the least that some hand misses.
#[derive(Serialize)]
pub struct SureTargets {
    /// These are text, as `--target` takes them.
    pub targets_made_by_every_hand: String,
    pub least_target_missed: Option<i64>,
}

impl SureTargets {
    /// `None` unless the census has the rates of several targets.
    pub(super) fn of(game: &Game, columns: Columns, summary: &Summary) -> Option<Self> {
        if game.targets.len() == 1 || By::of(columns) == By::Hand {
            return None;
        }
        let is_sure = |&(at, _): &(usize, i64)| {
            let rate = summary.target_rates(at).by_hand;
            rate.solvable == rate.of
        };
        let targets = || game.targets.iter().copied().enumerate();
        let sure = Vec::from_iter(targets().filter(is_sure).map(|(_, target)| target));
        Some(Self {
            targets_made_by_every_hand: ranges_text(&sure),
            least_target_missed: targets().find(|at| !is_sure(at)).map(|(_, target)| target),
        })
    }
}

#[derive(Serialize)]
struct Keys<'d> {
    #[serde(flatten)]
    totals: &'d CensusTotals,
    #[serde(skip_serializing_if = "Option::is_none")]
    targets: Option<Targets<'d>>,
    #[serde(flatten)]
    sure_targets: Option<SureTargets>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solutions_histogram: Option<&'d [Bin]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expressions_histogram: Option<&'d [Bin]>,
    #[serde(skip_serializing_if = "<[Hard]>::is_empty")]
    hardest: &'d [Hard],
    #[serde(skip_serializing_if = "<[HandTotal]>::is_empty")]
    best_hands: &'d [HandTotal],
    #[serde(skip_serializing_if = "<[HandTotal]>::is_empty")]
    worst_hands: &'d [HandTotal],
    #[serde(skip_serializing_if = "<[Unsolvable]>::is_empty")]
    unsolvable_hands: &'d [Unsolvable],
    unsolvable_not_listed: u64,
}

impl Serialize for Described {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let keys = Keys {
            totals: &self.totals,
            targets: self.by_hand.as_ref().map(|ranking| Targets(self, ranking)),
            sure_targets: self.sure_targets(),
            solutions_histogram: self.histogram(Column::Solutions),
            expressions_histogram: self.histogram(Column::Expressions),
            hardest: &self.hardest,
            best_hands: &self.best_hands,
            worst_hands: &self.worst_hands,
            unsolvable_hands: &self.unsolvable,
            unsolvable_not_listed: self.unsolvable_not_listed(),
        };
        keys.serialize(out)
    }
}
