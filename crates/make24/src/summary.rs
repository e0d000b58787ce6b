//! `summary`: what a finished census holds.

use std::collections::BTreeMap;
use std::path::Path;

use make24_census::{Column, Game, GameOptions, Rates, Summary};
use make24_core::{Cancel, Error, Hands, Result};
use make24_store::{Row, Stored};
use serde_json::json;

use crate::census::{add_rates, percent, summary_report, unsolvable_json, unsolvable_lines};
use crate::report::{Report, grouped, row, table};

/// The unsolvable rows that are listed, unless `--top` asks for more.
const UNSOLVABLE: usize = 500;

/// Rows by count: one bin each up to 15, then one for each power of two.
#[derive(Default)]
struct Histogram(BTreeMap<(i64, i64), u64>);

impl Histogram {
    fn add(&mut self, count: i64) {
        let low = if count < 16 { count } else { 1 << count.ilog2() };
        *self.0.entry((low, if count < 16 { low } else { low - 1 + low })).or_default() += 1;
    }

    fn lines(&self) -> Vec<String> {
        let tallest = self.0.values().copied().max().unwrap_or(1);
        let line = |(&(low, high), &rows): (&(i64, i64), &u64)| {
            let bin = if low == high {
                grouped(low)
            } else {
                format!("{}..{}", grouped(low), grouped(high))
            };
            row![bin, grouped(rows), "#".repeat((40 * rows).div_ceil(tallest) as usize)]
        };
        table(">><", self.0.iter().map(line))
    }
}

struct Hard {
    score: f64,
    hand: String,
    target: Option<i64>,
    witness: Option<String>,
}

pub(crate) fn summarise(
    path: &Path,
    options: &GameOptions,
    top: usize,
    cancel: &Cancel,
) -> Result<Report> {
    let stored = Stored::open(path, options)?;
    let (game, columns) = (&stored.game, stored.columns);
    let mut histograms = [Histogram::default(), Histogram::default()];
    let (mut hardest, mut unsolvable) = (Vec::<Hard>::new(), Vec::new());
    let summary = stored.summary(cancel, |row: &Row<'_>| {
        let hand = row.hand.unwrap_or_default();
        for (histogram, count) in histograms.iter_mut().zip([row.solutions, row.expressions]) {
            count.into_iter().for_each(|count| histogram.add(count));
        }
        if row.solvable == Some(false) && unsolvable.len() < UNSOLVABLE.max(top) {
            unsolvable.push((hand.to_owned(), row.target.unwrap_or_default()));
        }
        if let Some(score) = row.difficulty.or(row.complexity)
            && let at = hardest.partition_point(|hard| hard.score >= score)
            && at < top
        {
            hardest.insert(
                at,
                Hard {
                    score,
                    hand: hand.into(),
                    target: row.target,
                    witness: row.witness.map(String::from),
                },
            );
            hardest.truncate(top);
        }
    })?;
    let expected = Hands::new(game.deck.clone(), game.cards).count(game.cards);
    if summary.hands() != expected {
        let (path, hands) = (path.display(), summary.hands());
        return Err(Error::Damaged(format!(
            "{path} has {hands} hands, and its game {expected}; a CSV needs its game options, and `make24 verify` finds a missing row"
        )));
    }

    let mut report = summary_report(game, columns, &summary, 0);
    let many = game.targets.len() > 1;
    if many {
        rank_targets(game, &summary, top, &mut report);
    }
    for (histogram, column) in histograms
        .iter()
        .zip([Column::Solutions, Column::Expressions])
        .filter(|pair| columns.has(pair.1))
    {
        report.lines.push(format!("\nrows by {}:", column.name()));
        report.lines.extend(histogram.lines());
        let bins = histogram
            .0
            .iter()
            .map(|((low, high), rows)| json!({ "from": low, "to": high, "rows": rows }));
        report.json[format!("{}_histogram", column.name())] = bins.collect();
    }
    if !hardest.is_empty() {
        let score =
            if columns.has(Column::Difficulty) { Column::Difficulty } else { Column::Complexity }
                .name();
        report.lines.push(format!("\nhardest, by {score}:"));
        let line = |hard: &Hard| {
            let target = hard
                .target
                .filter(|_| many)
                .map_or(String::new(), |target| format!(" for {target}"));
            row![
                format!("{}{target}", hard.hand),
                format!("{:.2}", hard.score),
                hard.witness.as_deref().unwrap_or_default()
            ]
        };
        report.lines.extend(table("<><", hardest.iter().map(line)));
        let entry = |hard: &Hard| json!({ "hand": hard.hand, "target": hard.target, score: hard.score, "witness": hard.witness });
        report.json["hardest"] = hardest.iter().map(entry).collect();
    }
    let unlisted = summary.unsolvable() - unsolvable.len() as u64;
    if !unsolvable.is_empty() {
        report.lines.push(String::new());
        report.lines.extend(unsolvable_lines(&unsolvable, many));
        report.lines.extend(
            (unlisted > 0)
                .then(|| format!("  and {} more, which a larger --top lists", grouped(unlisted))),
        );
    }
    report.json["unsolvable_hands"] = unsolvable_json(&unsolvable, many);
    report.json["unsolvable_not_listed"] = unlisted.into();
    Ok(report)
}

/// Ranks the targets by hand and by deal. Equal rates share a rank.
fn rank_targets(game: &Game, summary: &Summary, top: usize, report: &mut Report) {
    let rates: Vec<Rates> = summary.target_rates().collect();
    let mut entries: Vec<_> =
        game.targets.iter().map(|target| json!({ "target": target })).collect();
    entries.iter_mut().zip(&rates).for_each(|(entry, rates)| add_rates(entry, rates));
    let by_hand = rates.iter().map(|rates| Some(&rates.by_hand)).collect::<Option<Vec<_>>>();
    let by_deal = rates.iter().map(|rates| rates.by_deal.as_ref()).collect::<Option<Vec<_>>>();
    for (name, rates) in [("hand", by_hand), ("deal", by_deal)] {
        let Some(rates) = rates else { continue };
        let mut order: Vec<usize> = (0..rates.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(&rates[at].solvable));
        let mut shown = Vec::new();
        for (place, &at) in order.iter().enumerate() {
            let rank =
                1 + order.partition_point(|&other| rates[other].solvable > rates[at].solvable);
            entries[at][format!("rank_by_{name}")] = rank.into();
            if place < top || place + 1 == order.len() || game.targets[at] == 24 {
                shown.push(row![
                    rank,
                    game.targets[at],
                    percent(rates[at]),
                    grouped(&rates[at].solvable)
                ]);
            }
        }
        report.lines.push(format!("\ntargets by solvable rate, by {name}:"));
        report.lines.extend(table(
            ">>>>",
            [row!["rank", "target", "rate", "solvable"]].into_iter().chain(shown),
        ));
    }
    entries.sort_by_key(|entry| entry["rank_by_hand"].as_u64());
    report.json["targets"] = entries.into();
}
