//! What the join and the sweep are expected to take.
//!
//! The sizes follow the structures that they name.

use super::absorbed::TABLES_AT_ONCE;
use super::block::Results;
use super::clue::Clue;
use super::expressions::Expressions;
use super::forms::Forms;
use super::index::Index;
use super::lanes::BLOCK;
use super::layer::Layer;
use super::link::{Direction, Formula, Fraction};
use super::passes::{Finding, Pass};
use super::ranking::Ranking;
use super::spare::Spare;
use super::tables::{Entry, Origin};
use super::totals::Cells;
use super::weight::{Scores, Weight};
use super::{SEARCH_DEPTH, solutions};
use crate::deal::binomial;
use crate::estimate::JoinTimings;
use crate::witness::KeptWitness;
use crate::{DeckJob, Demand, Estimate, SearchJob, Timings, Wanted};

/// A context has the values of one more card, and the target is larger than a card.
const NEED_GAIN: f64 = 1.2;
/// An empty table.
const TABLE_BYTES: f64 = 180.0;
/// An index's keys, multipliers and starts, and the set that they are built from, for each value.
const VALUE_BYTES: f64 = 60.0;
/// A thread's place for each slot of the index, for each of its values.
const PLACE_BYTES: f64 = 12.0;
/// The values of an index for each posting, in a deck as dense as 1..13.
const VALUES_PER_POSTING: f64 = 0.1;
/// The share of an index's values that one block may hit.
const HIT_SHARE: f64 = 0.15;
/// The kept steps of the easiest `0*x`, for each card of x.
const ABSORBED_BYTES_PER_CARD: f64 = 80.0;
/// Postings are counted in 32 bits.
const MAX_POSTINGS: f64 = 2e9;

fn times() -> &'static JoinTimings {
    &Timings::get().join
}

fn estimate(layer: &Layer<'_>) -> Estimate {
    Estimate::typical(&layer.rules, &layer.hands.deck().highest(layer.cards()), false)
}

fn count(layer: &Layer<'_>, size: usize) -> f64 {
    layer.hands.count(size) as f64
}

fn need_values(sizes: &Estimate, cards: usize) -> f64 {
    if cards == 0 { 1.0 } else { NEED_GAIN * sizes.values(cards + 1) }
}

/// Entries of one of a pass's indexed tables.
fn indexed_values(pass: &Pass, sizes: &Estimate) -> f64 {
    match (pass.finding(), pass.direction) {
        (Finding::ByValue, Direction::Up) => need_values(sizes, pass.indexed),
        (Finding::ByValue, Direction::Down) => sizes.values(pass.indexed),
        (Finding::Absorbed | Finding::Leaves, _) => 0.0,
    }
}

/// The pairs of entries in one of a pass's combined parts.
fn combined_pairs(pass: &Pass, sizes: &Estimate) -> f64 {
    let pairs = |&child: &usize| {
        let firsts = match pass.direction {
            Direction::Up => sizes.values(pass.combined() - child),
            Direction::Down => need_values(sizes, pass.combined() - child),
        };
        binomial(pass.combined(), child) * firsts * sizes.values(child)
    };
    if pass.finding() == Finding::ByValue { pass.smaller.iter().map(pairs).sum() } else { 0.0 }
}

/// The time of one pass for one target, if it only counts expressions.
pub(super) fn pass_nanoseconds(layer: &Layer<'_>, pass: &Pass) -> f64 {
    let sizes = estimate(layer);
    let values = indexed_values(pass, &sizes);
    let probing = times().pair * combined_pairs(pass, &sizes);
    let spreading = count(layer, pass.indexed) * (times().cell + times().posting * values);
    let each_part = if values == 0.0 { 0.0 } else { times().part + probing + spreading };
    times().stage + count(layer, pass.combined()) * each_part
}

/// The tables of `size` cards, each with this many values.
fn level_bytes<W: Weight>(layer: &Layer<'_>, size: usize, values: f64) -> f64 {
    // Cuts are searched for only in the tables of up to half a hand.
    let ranking = usize::from(size <= layer.cards() / 2) * Ranking::BYTES_PER_ENTRY;
    let tracing = usize::from(layer.traced) * (W::SCORES * size_of::<Origin>() + ranking);
    let entry_bytes = size_of::<Entry<W>>() + size_of::<Fraction>() + tracing;
    count(layer, size) * (TABLE_BYTES + values * entry_bytes as f64)
}

/// What one layer takes.
#[derive(Clone, Copy, Default)]
struct LayerDemand {
    /// The layer's totals, and any tables that it keeps to the end.
    kept_bytes: f64,
    /// What the layer holds only while it runs.
    passing_bytes: f64,
    thread_bytes: f64,
    nanoseconds: f64,
    most_postings: f64,
}

fn layer_demand<W: Weight>(layer: &Layer<'_>, slowness: f64, keeps_tables: bool) -> LayerDemand {
    let (sizes, passes, cards) = (estimate(layer), Pass::all::<W>(layer), layer.cards());
    let (targets, weight_bytes) = (layer.targets.len() as f64, size_of::<W>() as f64);
    let reach: f64 =
        (1..=cards / 2).map(|size| level_bytes::<W>(layer, size, sizes.values(size))).sum();
    let need: f64 = (0..cards.div_ceil(2))
        .map(|size| level_bytes::<W>(layer, size, need_values(&sizes, size)))
        .sum();
    let tables = reach + need * if layer.traced { targets } else { 1.0 };

    let postings = |pass: &Pass| count(layer, pass.indexed) * indexed_values(pass, &sizes);
    let most_postings = passes.iter().map(postings).fold(0.0, f64::max);
    // With one target, each index is dropped before the next is built.
    let held_postings =
        if targets > 1.0 { passes.iter().map(postings).sum() } else { most_postings };
    let posting_bytes = Index::<W>::WORDS * size_of::<i32>() + W::SCORES * size_of::<Scores>();
    let indexes = held_postings * (posting_bytes as f64 + VALUES_PER_POSTING * VALUE_BYTES);

    let part_sizes = 1..=layer.most_absorbed.max(cards / 2);
    let ranks = layer.hands.deck().values().len() as f64;
    let unions =
        size_of::<u32>() as f64 * ranks * (0..cards).map(|size| count(layer, size)).sum::<f64>();
    let part_bytes = |size: usize| {
        let steps = if layer.traced { ABSORBED_BYTES_PER_CARD * size as f64 } else { 0.0 };
        count(layer, size) * (weight_bytes + steps + size_of::<(u32, u32)>() as f64)
    };
    let parts: f64 = part_sizes.clone().map(part_bytes).sum();
    let totals =
        layer.cells() as f64 * Cells::bytes_each(W::SCORES > 0, layer.keeps_clues()) as f64;

    let most_parts = part_sizes.map(|size| count(layer, size)).fold(0.0, f64::max);
    let results = most_parts
        * (Results::row_bytes(W::SCORES > 0, layer.keeps_clues()) + 2 * size_of::<u32>()) as f64;
    let clue_bytes = usize::from(layer.keeps_clues()) * W::SCORES * size_of::<Clue>();
    let hits = most_postings
        * VALUES_PER_POSTING
        * (PLACE_BYTES + HIT_SHARE * BLOCK as f64 * (weight_bytes + clue_bytes as f64));

    let work: f64 = passes.iter().map(|pass| pass_nanoseconds(layer, pass)).sum();
    let each_target = need * times().table_per_byte + work * (1.0 + slowness);
    LayerDemand {
        kept_bytes: totals + if keeps_tables { tables } else { 0.0 },
        passing_bytes: indexes + unions + parts + if keeps_tables { 0.0 } else { tables },
        thread_bytes: results + hits,
        nanoseconds: reach * times().table_per_byte
            + unions * times().union_per_byte
            + targets * each_target,
        most_postings,
    }
}

impl DeckJob<'_> {
    /// In the order in which the layers are run.
    fn layer_demands(&self) -> Vec<LayerDemand> {
        let mut demands = Vec::new();
        if self.weighs_expressions() {
            demands.push(match self.scored_signs() {
                0 => self.demand_of_expressions::<Expressions<0>>(),
                1 => self.demand_of_expressions::<Expressions<1>>(),
                _ => self.demand_of_expressions::<Expressions<2>>(),
            });
        }
        if self.counts_solutions() {
            let layers = solutions::layers(self);
            demands.extend(
                layers
                    .iter()
                    .map(|layer| layer_demand::<Forms>(layer, times().slowness_of_forms, false)),
            );
        }
        demands
    }

    pub(super) fn nanoseconds_by_layer(&self) -> Vec<f64> {
        self.layer_demands().iter().map(|demand| demand.nanoseconds).collect()
    }

    /// Adds the weighing of the x of `0*x`.
    fn add_absorbing<W: Weight>(&self, layer: &Layer<'_>, demand: &mut LayerDemand) {
        let (size, sizes) = (self.most_absorbed(), estimate(layer));
        if self.absorbs_by_formula() {
            demand.nanoseconds +=
                count(layer, size) * sizes.values(size / 2 + 1) * times().searched_value;
            return;
        }
        let held = |side: usize| {
            let share =
                if side + 1 == size { TABLES_AT_ONCE as f64 / count(layer, side) } else { 1.0 };
            share.min(1.0) * level_bytes::<W>(layer, side, sizes.values(side))
        };
        demand.passing_bytes = demand.passing_bytes.max((self.cards / 2 + 1..size).map(held).sum());
        demand.nanoseconds += count(layer, size) * sizes.pairs(size) * times().absorbed_pair;
    }

    fn demand_of_expressions<W: Weight>(&self) -> LayerDemand {
        let layer = self.layer_of_expressions();
        let mut demand =
            layer_demand::<W>(&layer, times().slowness_per_sign * W::SCORES as f64, true);
        self.add_absorbing::<W>(&layer, &mut demand);
        demand
    }

    /// A quota that is enough for each of the join's own searches.
    pub fn ample_search_bytes(&self) -> f64 {
        let searched = |cards: usize| {
            let (cards, wanted) = (self.hands.deck().most_varied(cards.max(1)), Wanted::NONE);
            SearchJob::new(self.rules, wanted, &cards, &[0i64]).ample_counting_bytes(SEARCH_DEPTH)
        };
        match self.counts_solutions() {
            true => searched(self.cards - 1),
            false if self.absorbs_by_formula() => searched(self.most_absorbed()),
            false => 0.0,
        }
    }

    /// The time to read one hand's rows out of the totals.
    fn hand_nanoseconds(&self) -> f64 {
        let layer = self.layer_of_expressions();
        let selections = 2f64.powi(self.cards as i32);
        let reads = if self.rules.use_all { 1.0 } else { selections }
            + if self.counts_solutions() { selections } else { 0.0 };
        let pairs = Pass::with_cuts(self.cards)
            .iter()
            .map(|pass| combined_pairs(pass, &estimate(&layer)))
            .fold(0.0, f64::max);
        let cut = if layer.keeps_clues() { times().clue } else { times().cut * pairs.sqrt() };
        let witness = if layer.traced { times().witness + cut } else { 0.0 };
        self.targets.len() as f64 * (reads * times().selection + witness)
    }

    /// What the join takes, if it serves this game.
    pub fn join_demand(&self) -> Option<Demand> {
        if !self.is_served() {
            return None;
        }
        let layers = self.layer_demands();
        let most = |of: fn(&LayerDemand) -> f64| layers.iter().map(of).fold(0.0, f64::max);
        let all = |of: fn(&LayerDemand) -> f64| layers.iter().map(of).sum::<f64>();
        let smaller_hands = (0..self.cards).map(|size| self.hands.count(size) as f64);
        let spares = if self.counts_solutions() { smaller_hands.sum() } else { 0.0 };
        (most(|layer| layer.most_postings) < MAX_POSTINGS).then(|| Demand {
            shared_bytes: all(|layer| layer.kept_bytes)
                + most(|layer| layer.passing_bytes)
                + spares * size_of::<Spare>() as f64,
            thread_bytes: most(|layer| layer.thread_bytes),
            cache_bytes: 0.0,
            setup_nanoseconds: spares * times().spare,
            join_nanoseconds: all(|layer| layer.nanoseconds),
            hand_nanoseconds: self.hand_nanoseconds(),
        })
    }

    /// What a [`Sweep`](super::Sweep) takes, if it serves this game.
    pub fn sweep_demand(&self) -> Option<Demand> {
        // A hand's whole count is in doubles, twice over.
        let is_exact = crate::written_expressions(&self.rules, self.cards) < 1 << 52;
        let demand = [
            Self::sweep_demand_of::<Expressions<0>>,
            Self::sweep_demand_of::<Expressions<1>>,
            Self::sweep_demand_of::<Expressions<2>>,
        ];
        (self.is_served() && is_exact).then(|| demand[self.scored_signs()](self))
    }

    fn sweep_demand_of<W: Weight>(&self) -> Demand {
        let (layer, largest) = (self.layer_of_expressions(), self.cards - 1);
        let (sizes, targets) = (estimate(&layer), self.targets.len() as f64);
        let deck = self.hands.deck();
        let near = targets * (Formula::ALL.len() * deck.values().len()) as f64;
        let is_filtered =
            self.filters_largest_tables() && !(deck.values()[0] == 0 && self.targets.contains(&0));
        // About the lesser of the two, and less where they are alike, since few of either are met.
        let all = sizes.values(largest);
        let kept =
            if is_filtered { 1.0 / (1.0 / all.sqrt() + 1.0 / near.sqrt()).powi(2) } else { all };
        let values = |size: usize| if size == largest { kept } else { sizes.values(size) };
        let witness_bytes =
            usize::from(self.keeps_witnesses()) * W::SCORES * size_of::<KeptWitness>();
        let level = |size: usize| {
            level_bytes::<W>(&layer, size, values(size))
                + count(&layer, size) * values(size) * witness_bytes as f64
        };
        let tables: f64 = (1..=largest).map(level).sum();

        let slowness = 1.0 + times().slowness_per_sign * W::SCORES as f64;
        let pairs = sizes.pairs(self.cards) - self.cards as f64 * sizes.values(1) * (all - kept);
        let witness = if layer.traced { times().witness } else { 0.0 };
        let building =
            count(&layer, largest) * sizes.pairs(largest) * times().swept_pair * slowness;
        let place_bytes = (size_of::<Entry<W>>()
            + size_of::<Fraction>()
            + W::SCORES * size_of::<Origin>()) as f64;
        let near = if is_filtered { near } else { 0.0 };
        Demand {
            shared_bytes: tables + near * VALUE_BYTES + targets * (VALUE_BYTES + place_bytes),
            thread_bytes: near * PLACE_BYTES + 2.0 * (targets + all) * (place_bytes + VALUE_BYTES),
            cache_bytes: 0.0,
            setup_nanoseconds: tables * times().table_per_byte + building + near * VALUE_BYTES,
            join_nanoseconds: 0.0,
            hand_nanoseconds: times().part
                + pairs.max(0.0) * times().swept_pair * slowness
                + targets * (times().swept_row + witness),
        }
    }
}
