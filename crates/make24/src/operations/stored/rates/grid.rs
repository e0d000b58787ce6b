//! `summary --grid`: one rate, with a row for each target and a column for each game.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;
use make24_census::{By, Rate};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{RateTable, Reader, Sheet, Totalled};
use crate::operations::{Failure, Result};

/// What a hand counts for in a rate.
#[derive(Clone, Copy, Default, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Weighting {
    #[default]
    Hand,
    Draw,
    Deal,
}

/// A cell is empty where a game lacks that target.
pub struct RateGrid {
    table: RateTable,
    /// Which of the three rates the cells hold.
    pub weighting: Weighting,
    targets: BTreeSet<i64>,
    /// The heading of each game. No two are the same.
    labels: Vec<String>,
}

impl RateGrid {
    pub fn new(table: RateTable, weighting: Weighting) -> Result<Self> {
        let mut uses = BTreeMap::<&str, usize>::new();
        for Totalled { path, stored, short_label, .. } in &table.0 {
            if By::of(stored.columns) == By::Hand && stored.game.targets.len() > 1 {
                return Err(Failure::NoRatesOfTargets(path.clone()));
            }
            if matches!(weighting, Weighting::Deal) && stored.game.deck.size().is_none() {
                return Err(Failure::NoRateByDeal(path.clone()));
            }
            *uses.entry(short_label).or_default() += 1;
        }
        let label = |(number, Totalled { short_label, .. }): (usize, &Totalled)| {
            // A spreadsheet would run a heading that starts with a hyphen.
            let words = short_label.trim_start_matches("--").replace(" --", ", ");
            if uses[&**short_label] == 1 { words } else { format!("{words} ({number})") }
        };
        let labels = (1..).zip(&table.0).map(label).collect();
        let targets =
            table.0.iter().flat_map(|census| census.stored.game.targets.to_vec()).collect();
        Ok(Self { table, weighting, targets, labels })
    }

    fn rates(&self, target: i64) -> impl Iterator<Item = Option<Rate>> {
        self.table.0.iter().map(move |census| {
            let rates = census.rates(census.stored.game.targets.binary_search(&target).ok()?);
            match self.weighting {
                Weighting::Hand => Some(rates.by_hand),
                Weighting::Draw => Some(rates.by_draw),
                Weighting::Deal => rates.by_deal,
            }
        })
    }
}

impl Sheet for RateGrid {
    fn headings(&self, _: Reader) -> Vec<String> {
        ["target".into()].into_iter().chain(self.labels.clone()).collect()
    }

    fn rows(&self, reader: Reader) -> Box<dyn Iterator<Item = Vec<String>> + '_> {
        Box::new(self.targets.iter().map(move |&target| {
            let rates = self.rates(target).map(|rate| reader.rate(rate.as_ref()));
            [target.to_string()].into_iter().chain(rates).collect()
        }))
    }
}

struct GridRow<'g>(&'g RateGrid, i64);

impl Serialize for GridRow<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let (&Self(grid, target), mut keys) = (self, out.serialize_map(None)?);
        keys.serialize_entry("target", &target)?;
        for (label, rate) in grid.labels.iter().zip(grid.rates(target)) {
            keys.serialize_entry(label, &rate.as_ref().map(Rate::fraction))?;
        }
        keys.end()
    }
}

impl Serialize for RateGrid {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_seq(self.targets.iter().map(|&target| GridRow(self, target)))
    }
}
