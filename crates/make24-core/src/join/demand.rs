//! What the join is expected to take, and how it shares out the memory that it is given.
//!
//! The sizes follow the structures that they name. The least memory is what the planner is asked
//! for. Whatever is left beyond that holds more links in each round, and larger batches.

use super::SEARCH_DEPTH;
use super::game::Choice;
use super::graph::{Graph, Link, Magnitudes, Values};
use super::kernel::{BATCHES_PER_DENSE, Gatherer, Origin, Polynomials, Spreader, Subtotals, Term};
use super::run::{Cells, Layer, Room, batch_bytes, links_per_slice, working_copies};
use super::solutions::{self, SPARE_BYTES};
use super::space::Shape;
use super::weights::FORM_COUNTS;
use crate::estimate::JoinTimings;
use crate::witness::KeptWitness;
use crate::{DeckJob, Demand, Estimate, Rules, SearchJob, Timings, Wanted};

// These are fitted to decks of 1..13 and of 1..100.
/// A context has the values of one more card, and the target is larger than a card.
const NEED_GAIN: f64 = 1.2;
/// A value is made by about this many times more sub-hands with each card, and by no more than one
/// in `SPARSEST` of them.
const SHARING: f64 = 2.8;
const SPARSEST: f64 = 8.0;
/// Powers, roots and running products make values that fewer sub-hands share. One of the last two
/// alone makes this many times more values of three cards than it does among several.
const SHARING_WITH_GROWTH: f64 = 1.7;
const GAIN_OF_ONE_UNARY: f64 = 2.5;
/// The values that several targets need grow as this power of their number.
const GROWTH_BY_TARGETS: f64 = 0.95;
/// The candidates of one pair of values, and the share of those at a cut that are links.
const CANDIDATES: f64 = 5.0;
const LINKED: f64 = 0.3;

/// The least memory has room for the links of all the slices in this many rounds.
const MOST_ROUNDS: f64 = 32.0;
/// The least memory has a dense batch with this many bytes for each cell of the results.
const LEAST_BATCH_BYTES_PER_CELL: f64 = 1.0;

fn times() -> &'static JoinTimings {
    &Timings::get().join
}

/// The expected size of one level.
#[derive(Clone, Copy)]
struct LevelSize {
    hands: f64,
    values: f64,
    terms: f64,
}

/// What one layer takes.
#[derive(Clone, Copy, Default)]
struct LayerDemand {
    totals_bytes: f64,
    level_bytes: f64,
    union_bytes: f64,
    /// The least memory for one round of links, and for a dense batch.
    link_bytes: f64,
    batch_bytes: f64,
    /// What each thread takes in the least memory.
    thread_bytes: f64,
    setup_nanoseconds: f64,
    join_nanoseconds: f64,
}

/// The expected sizes of the levels of a layer.
struct Sizes<'l> {
    layer: &'l Layer<'l>,
    of_one_hand: Estimate,
    /// The targets of a block.
    targets: f64,
    sharing: f64,
    gain: f64,
}

impl<'l> Sizes<'l> {
    fn new(layer: &'l Layer<'l>, rules: &Rules, is_signed: bool) -> Self {
        let of_one_hand =
            Estimate::typical(rules, &layer.hands.deck().highest(layer.cards()), is_signed);
        let (sharing, gain) = match (rules.ops.keeps_values_bounded(), rules.ops.unary.len()) {
            (true, _) => (SHARING, 1.0),
            (false, 0) => (SHARING_WITH_GROWTH, 1.0),
            (false, unary) => (SHARING_WITH_GROWTH, (GAIN_OF_ONE_UNARY / unary as f64).max(1.0)),
        };
        Self { layer, of_one_hand, targets: layer.block_targets() as f64, sharing, gain }
    }

    fn level(&self, cards: usize, hands: f64, values_each: f64) -> LevelSize {
        let (terms, sharing) = (
            hands * values_each * self.gain.powf(cards as f64 / 3.0),
            self.sharing.powi(cards.max(1) as i32 - 1),
        );
        LevelSize { hands, terms, values: terms / sharing.min(1.0 + hands / SPARSEST) }
    }

    fn reach(&self, cards: usize) -> LevelSize {
        self.level(cards, self.layer.count(cards) as f64, self.of_one_hand.values(cards))
    }

    /// For one block of targets.
    fn need(&self, cards: usize) -> LevelSize {
        // In a fixed order, the hole may be in any of several places.
        let holes = self.layer.order.space().orders_kept(cards as u64 + 1) as f64;
        let one = self.level(
            cards,
            holes * self.layer.count(cards) as f64,
            NEED_GAIN * self.of_one_hand.values(cards + 1),
        );
        let values = one.values * self.targets.powf(GROWTH_BY_TARGETS);
        LevelSize { hands: one.hands * self.targets, terms: one.terms * self.targets, values }
    }
}

/// The work of going through the pairs of some levels.
#[derive(Clone, Copy, Default)]
struct Pairs {
    of_values: f64,
    of_terms: f64,
    unions: f64,
}

impl Pairs {
    fn of(levels: impl Iterator<Item = [LevelSize; 2]>) -> Self {
        levels.fold(Self::default(), |all, [first, second]| Self {
            of_values: all.of_values + first.values * second.values,
            of_terms: all.of_terms + first.terms * second.terms,
            unions: all.unions + first.hands * second.hands,
        })
    }
}

/// Estimates one layer.
struct Estimator<'l> {
    layer: &'l Layer<'l>,
    rules: Rules,
    has_magnitudes: bool,
    /// The most cards of an absorbed x whose values are visited.
    most_absorbed: usize,
}

impl Estimator<'_> {
    fn demand<G: Graph, const C: usize, const S: usize>(&self) -> LayerDemand {
        let Self { layer, rules, has_magnitudes, most_absorbed } = *self;
        let (sizes, cards) = (Sizes::new(layer, &rules, !has_magnitudes), layer.cards());
        let (blocks, cut) = (layer.blocks().count() as f64, layer.cut(cards));
        let of_weights = if C == FORM_COUNTS {
            times().slowness_of_forms
        } else {
            1.0 + times().slowness_per_sign * S as f64
        };
        let of_graph = match has_magnitudes {
            true => 1.0,
            false if rules.ops.keeps_values_bounded() => times().slowness_of_fractions,
            false => times().slowness_of_fractions * times().slowness_of_growth,
        };
        let term_bytes = (size_of::<Term<C, S>>()
            + usize::from(layer.is_traced) * S * size_of::<Origin>())
            as f64;
        let value_bytes = (Values::<G>::BYTES_EACH + Polynomials::<C, S>::BYTES_PER_VALUE) as f64;
        let bytes = |level: LevelSize| level.terms * term_bytes + level.values * value_bytes;
        let to_reach = |size: usize| {
            Pairs::of((1..=size / 2).map(|y| [sizes.reach(size - y), sizes.reach(y)]))
        };
        let to_need =
            |size: usize| Pairs::of((1..=size).map(|y| [sizes.need(size - y), sizes.reach(y)]));
        let building = |pairs: Pairs| {
            CANDIDATES
                * (pairs.of_values * times().new_link * of_graph
                    + pairs.of_terms * times().product * of_weights)
        };

        let mut demand = LayerDemand::default();
        let (kept_reach, kept_need) =
            (1..=cut.largest_child.max(most_absorbed.saturating_sub(1)), cut.kept_contexts());
        let ranks = layer.hands.deck().values().len() as f64;
        let with_card = if layer.order.is_fixed() {
            0.0
        } else {
            ranks * (0..cards).map(|size| layer.count(size) as f64).sum::<f64>()
        };
        demand.totals_bytes = layer.cells() as f64
            * Cells::bytes_each(S > 0, layer.is_traced) as f64
            + (layer.kept_witnesses() * size_of::<KeptWitness>()) as f64;
        demand.level_bytes = kept_reach.clone().map(|size| bytes(sizes.reach(size))).sum::<f64>()
            + blocks * kept_need.clone().map(|size| bytes(sizes.need(size))).sum::<f64>();
        demand.setup_nanoseconds = (1..=most_absorbed.max(cut.largest_child))
            .map(|size| building(to_reach(size)))
            .sum::<f64>()
            + blocks * kept_need.clone().map(|size| building(to_need(size))).sum::<f64>()
            + with_card * times().cell;

        // The smaller hands of `--use any` add little to the largest.
        let cuts = Pairs::of(cut.triples().map(|[context, larger, smaller]| {
            let (u, x) = (sizes.need(context), sizes.reach(larger));
            [if u.terms < x.terms { u } else { x }, sizes.reach(smaller)]
        }));
        let context = cut.largest_context();
        let largest = if cut.has_sliced_contexts() {
            [to_need(context), to_reach(cards - context)]
        } else {
            [Pairs::default(); 2]
        };
        let (cut_links, new_links) = (
            CANDIDATES * LINKED * cuts.of_values,
            CANDIDATES * (largest[0].of_values + largest[1].of_values),
        );
        let mut nanoseconds = times().stage
            + CANDIDATES * cuts.of_values * times().candidate * of_graph
            + cut_links * times().link * of_graph.max(of_weights)
            + CANDIDATES * LINKED * cuts.of_terms * times().product * of_weights
            + largest.map(building).iter().sum::<f64>();
        let new_link_bytes = size_of::<(Link, G::Value)>() as f64;
        let all_link_bytes = working_copies(S > 0)
            * (cut_links * size_of::<Link>() as f64 + new_links * new_link_bytes);

        let shapes =
            (1..=cut.largest_child).map(Shape::hand).chain((0..=context).map(Shape::context));
        let is_home = |&shape: &Shape| {
            shape == Shape::context(context)
                || cut.triples().any(|[_, larger, _]| cut.may_be_home(shape, larger))
        };
        for shape in shapes.filter(is_home) {
            let (home, others) = match (shape.is_context, cards - shape.cards) {
                (true, rest) => (sizes.need(shape.cards), sizes.reach(rest)),
                (false, rest) => (sizes.reach(shape.cards), sizes.need(rest)),
            };
            let cells = home.hands * others.hands;
            nanoseconds +=
                of_weights * (cells * times().cell + home.terms * others.hands * times().column);
            let batch = match S {
                0 => (cells * LEAST_BATCH_BYTES_PER_CELL)
                    .max(others.hands * size_of::<[f64; 16]>() as f64),
                _ => batch_bytes(cells as usize, true, 0) as f64,
            };
            // No batch is larger than the planes of all the values.
            let batch = batch.min(home.values * others.hands * size_of::<Term<C, S>>() as f64);
            let slice = (links_per_slice(cells as usize, S > 0) as f64).min(cut_links + new_links);
            let columns = others.hands
                * (Gatherer::<C, S>::BYTES_PER_UNION + Spreader::<C, S>::bytes_per_column()) as f64;
            let own =
                batch * BATCHES_PER_DENSE + columns + slice * new_link_bytes * working_copies(true);
            (demand.batch_bytes, demand.thread_bytes) =
                (demand.batch_bytes.max(batch), demand.thread_bytes.max(own));
        }
        // Each home has the unions of the other two corners, in both orientations.
        let unions_of = |[context, larger, smaller]: [usize; 3]| {
            let corners = [
                (Shape::context(context), sizes.need(context)),
                (Shape::hand(larger), sizes.reach(larger)),
                (Shape::hand(smaller), sizes.reach(smaller)),
            ];
            let all: f64 = corners.iter().map(|(_, level)| level.hands).product();
            corners
                .iter()
                .filter(|&&(shape, _)| cut.may_be_home(shape, larger))
                .map(|(_, home)| all / home.hands.max(1.0))
                .sum::<f64>()
        };
        let unions: f64 = cut.triples().map(unions_of).sum();
        let tables =
            2.0 * size_of::<u32>() as f64 * (unions + largest[0].unions + largest[1].unions);
        let block_cells = layer.count(cards) * layer.block_targets();
        demand.thread_bytes +=
            Subtotals::bytes(block_cells, S > 0) as f64 + if blocks > 1.0 { tables } else { 0.0 };
        demand.link_bytes = all_link_bytes / MOST_ROUNDS;
        demand.union_bytes = with_card * size_of::<u32>() as f64 + tables;
        demand.join_nanoseconds = blocks * nanoseconds;
        demand
    }
}

impl Choice for Estimator<'_> {
    type Made = LayerDemand;

    fn make<G: Graph, const C: usize, const S: usize>(self, _: impl FnOnce() -> G) -> LayerDemand {
        self.demand::<G, C, S>()
    }
}

impl DeckJob<'_> {
    /// In the order in which the layers are run.
    fn layer_demands(&self) -> Vec<LayerDemand> {
        let mut demands = Vec::new();
        if self.weighs_expressions() {
            let (layer, by_formula, absorbed) =
                (&self.layer_of_expressions(), self.absorbs_by_formula(), self.most_absorbed());
            let most_absorbed = if by_formula { 0 } else { absorbed };
            let mut demand = self.choose(Estimator {
                layer,
                rules: self.rules,
                has_magnitudes: self.has_magnitudes(),
                most_absorbed,
            });
            if by_formula && absorbed > self.cards / 2 {
                let values =
                    Sizes::new(layer, &self.rules, false).of_one_hand.values(absorbed / 2 + 1);
                demand.setup_nanoseconds +=
                    layer.count(absorbed) as f64 * values * times().searched_value;
            }
            demands.push(demand);
        }
        for forms in self.counts_solutions().then(|| solutions::layers(self)).iter().flatten() {
            let estimator = Estimator {
                layer: &forms.layer,
                rules: forms.rules(),
                has_magnitudes: true,
                most_absorbed: 0,
            };
            let demand = estimator.demand::<Magnitudes, FORM_COUNTS, 0>();
            // The levels of forms are built as their turn comes.
            let join_nanoseconds = demand.setup_nanoseconds + demand.join_nanoseconds;
            demands.push(LayerDemand { setup_nanoseconds: 0.0, join_nanoseconds, ..demand });
        }
        demands
    }

    pub(super) fn nanoseconds_by_layer(&self) -> Vec<f64> {
        self.layer_demands().iter().map(|demand| demand.join_nanoseconds).collect()
    }

    /// The room of each layer, where the join has `spare_bytes` beyond the least.
    pub(super) fn rooms(&self, spare_bytes: f64) -> Vec<Room> {
        let room = |layer: &LayerDemand| Room {
            least_link_bytes: layer.link_bytes,
            least_batch_bytes: layer.batch_bytes,
            level_bytes: layer.level_bytes,
            spare_bytes,
        };
        self.layer_demands().iter().map(room).collect()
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
        let selections = 2f64.powi(self.cards as i32);
        let reads = if self.rules.use_all { 1.0 } else { selections }
            + if self.counts_solutions() { selections } else { 0.0 };
        let order = if self.rules.order.is_fixed() { times().slowness_of_order } else { 1.0 };
        let witness = if self.wanted.easiest() {
            self.cards as f64 * times().traced_card * order
        } else {
            0.0
        };
        self.targets.len() as f64 * (reads * times().selection + witness)
    }

    /// What the join takes, if it serves this game.
    pub fn join_demand(&self) -> Option<Demand> {
        if !self.is_served() {
            return None;
        }
        let layers = self.layer_demands();
        let (of_expressions, of_forms) = layers.split_at(self.weighs_expressions().into());
        let most = |of: fn(&LayerDemand) -> f64| layers.iter().map(of).fold(0.0, f64::max);
        let all = |of: fn(&LayerDemand) -> f64| layers.iter().map(of).sum::<f64>();
        let smaller_hands = (0..self.cards).map(|size| self.hands.count(size) as f64);
        let spares = if self.counts_solutions() { smaller_hands.sum() } else { 0.0 };
        Some(Demand {
            shared_bytes: all(|layer| layer.totals_bytes)
                + of_expressions
                    .iter()
                    .map(|layer| layer.level_bytes + layer.union_bytes)
                    .sum::<f64>()
                + of_forms
                    .iter()
                    .map(|layer| layer.level_bytes + layer.union_bytes)
                    .fold(0.0, f64::max)
                + most(|layer| layer.link_bytes)
                + spares * SPARE_BYTES as f64,
            thread_bytes: most(|layer| layer.thread_bytes),
            cache_bytes: 0.0,
            setup_nanoseconds: all(|layer| layer.setup_nanoseconds) + spares * times().spare,
            join_nanoseconds: all(|layer| layer.join_nanoseconds),
            hand_nanoseconds: self.hand_nanoseconds(),
        })
    }
}
