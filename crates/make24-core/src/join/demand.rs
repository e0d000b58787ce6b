//! Estimates the time and the least memory that the join takes, for the planner.
//!
//! The sizes of the tables are guessed from the number of values of a typical hand. All else follows
//! from those sizes, the structures that hold them, and the times in `timings.toml`.

use super::SEARCH_DEPTH;
use super::cells::Cells;
use super::context::MemoryBudget;
use super::executor::edges_per_partition;
use super::game::Signs;
use super::graph::{Candidate, Edge, Fractions, Graph, Magnitudes, ValueIndex};
use super::kernel::{BATCHES_PER_DENSE, Scored, Scores, Sink};
use super::problem::Problem;
use super::read::settled::ROW_WORDS;
use super::semiring::FORM_COUNTS;
use super::solutions::{self, SPARE_BYTES};
use super::space::Shape;
use crate::estimate::JoinTimings;
use crate::witness::KeptWitness;
use crate::{DeckJob, Demand, Estimate, Rules, SearchJob, Timings, Wanted};

// These are fitted to decks of 1..13 and of 1..100.
/// An outside tree has this many times the values of a sub-hand with one more card, since the target
/// is larger than a card.
const OUTSIDE_GAIN: f64 = 1.2;
/// With each card, about this many times more sub-hands make the same value.
const SHARING: f64 = 2.8;
/// A typical value is made by no more than one in this many sub-hands.
const SPARSEST: f64 = 8.0;
/// Powers, roots and factorials make values that fewer sub-hands share.
const SHARING_WITH_GROWTH: f64 = 1.7;
/// A unary operator that is alone makes this many times more values of three cards than it does as
/// one of several.
const GAIN_OF_ONE_UNARY: f64 = 2.5;
/// The values of an outside table grow as this power of the number of targets.
const GROWTH_BY_TARGETS: f64 = 0.95;
/// The candidates of one pair of values, and the share of those at a cut that are edges.
const CANDIDATES: f64 = 5.0;
const CONFIRMED: f64 = 0.3;
/// A streamed inside table is built this many times over, with its partners.
const BUILDS_WITH_PARTNERS: f64 = 3.0;

/// The least memory has room for all the edges in this many passes.
const MOST_PASSES: f64 = 32.0;
/// The least dense batch has this many bytes for each row and column, and this many for each column.
const LEAST_BATCH_BYTES_PER_CELL: f64 = 1.0;
const LEAST_BATCH_BYTES_PER_COLUMN: f64 = 128.0;
/// While a partition is summed, its edges are held about this many times over.
const WORKING_COPIES: f64 = 3.0;

fn times() -> &'static JoinTimings {
    &Timings::get().join
}

/// The expected size of one table. The product of two has the pairs of each of these.
#[derive(Clone, Copy, Default)]
struct TableSize {
    hands: f64,
    values: f64,
    terms: f64,
}

#[derive(Clone, Copy, Default)]
struct ProblemDemand {
    budget: MemoryBudget,
    cell_bytes: f64,
    union_bytes: f64,
    thread_bytes: f64,
    setup_nanoseconds: f64,
    join_nanoseconds: f64,
}

struct Estimator<'p> {
    problem: &'p Problem<'p>,
    rules: Rules,
    of_one_hand: Estimate,
}

impl Estimator<'_> {
    /// The size of an outside table is that for one batch of targets.
    fn size(&self, Shape { is_outside, cards }: Shape) -> TableSize {
        let (ops, mut sharing, mut gain) = (self.rules.ops, SHARING, 1.0);
        if !ops.keeps_values_bounded() {
            sharing = SHARING_WITH_GROWTH;
            gain = if ops.unary.is_empty() {
                1.0
            } else {
                (GAIN_OF_ONE_UNARY / ops.unary.len() as f64).max(1.0)
            };
        }
        let (mut hands, mut values_each, mut targets) =
            (self.problem.count(cards) as f64, self.of_one_hand.values(cards), 1.0);
        if is_outside {
            // In a fixed order, the hole may be in any of several places.
            hands *= self.problem.order.space().orders_kept(cards as u64 + 1) as f64;
            values_each = OUTSIDE_GAIN * self.of_one_hand.values(cards + 1);
            targets = self.problem.batch_targets() as f64;
        }
        let terms = hands * values_each * gain.powf(cards as f64 / 3.0);
        let values = terms / sharing.powi(cards.max(1) as i32 - 1).min(1.0 + hands / SPARSEST);
        TableSize {
            hands: hands * targets,
            values: values * targets.powf(GROWTH_BY_TARGETS),
            terms: terms * targets,
        }
    }

    /// The pairs of hands, of values and of terms in some pairs of tables.
    fn products(&self, pairs: impl IntoIterator<Item = [Shape; 2]>) -> TableSize {
        let sizes = pairs.into_iter().map(|pair| pair.map(|shape| self.size(shape)));
        sizes.fold(TableSize::default(), |all, [first, second]| TableSize {
            hands: all.hands + first.hands * second.hands,
            values: all.values + first.values * second.values,
            terms: all.terms + first.terms * second.terms,
        })
    }

    /// The free operands of annihilators are summed from tables for up to `free_cards` cards.
    fn demand(&self, has_magnitudes: bool, signs: Signs, free_cards: usize) -> ProblemDemand {
        let (problem, Signs { counted, scored }) = (self.problem, signs);
        let (cut, batches) = (problem.largest_cut(), problem.batches().len() as f64);
        let [of_graph, of_semiring] = slowness(&self.rules, has_magnitudes, signs);
        let [value_bytes, new_edge_bytes] =
            if has_magnitudes { value_bytes::<Magnitudes>() } else { value_bytes::<Fractions>() };
        let of_scores = if problem.is_traced() { size_of::<Scored>() } else { size_of::<Scores>() };
        let term_bytes = (size_of::<u32>() * (1 + counted) + of_scores * scored) as f64;
        let building = |pairs: TableSize| {
            CANDIDATES
                * (pairs.values * times().new_edge * of_graph
                    + pairs.terms * times().product * of_semiring)
        };

        let mut demand = ProblemDemand::default();
        let for_annihilators = (cut.largest_child + 1..=free_cards).map(Shape::inside);
        for shape in cut.shapes().filter(|&shape| cut.keeps(shape)).chain(for_annihilators) {
            let (size, copies) = (self.size(shape), if shape.is_outside { batches } else { 1.0 });
            demand.setup_nanoseconds += copies * building(self.products(shape.operands()));
            if shape.cards <= cut.largest_child || shape.cards < free_cards {
                demand.budget.table_bytes +=
                    copies * (size.terms * term_bytes + size.values * value_bytes);
            }
        }
        demand.cell_bytes = problem.cells() as f64 * Cells::bytes_each(problem.wanted) as f64
            + (problem.kept_witnesses() * size_of::<KeptWitness>()) as f64;
        let ranks = if problem.order.is_fixed() { 0 } else { problem.hands.deck().values().len() };
        let mut unions: f64 =
            (0..cut.cards).map(|size| ranks as f64 * problem.count(size) as f64).sum();
        demand.setup_nanoseconds += unions * times().cell;

        // The smaller hands of `--use any` add little to the largest, and are left out.
        let smaller = |u, x| if self.size(u).terms < self.size(x).terms { u } else { x };
        let scanned = self.products(cut.kept_triples().map(|[u, x, y]| [smaller(u, x), y]));
        let mut edges = CANDIDATES * CONFIRMED * scanned.values;
        let mut edge_bytes = edges * size_of::<Edge>() as f64;
        let mut nanoseconds = times().subproblem
            + CANDIDATES * scanned.values * times().candidate * of_graph
            + edges * times().edge * of_graph.max(of_semiring)
            + CANDIDATES * CONFIRMED * scanned.terms * times().product * of_semiring;
        if let Some(shape) = cut.streamed {
            let (builds, confirmed) =
                if shape.is_outside { (1.0, 1.0) } else { (BUILDS_WITH_PARTNERS, CONFIRMED) };
            let (own, others) =
                (self.products(shape.operands()), self.products(cut.pairs_of(shape)));
            let [built, candidates] =
                [builds * own.values, confirmed * others.values].map(|pairs| CANDIDATES * pairs);
            edges += built + candidates;
            edge_bytes += built * new_edge_bytes + candidates * size_of::<Candidate>() as f64;
            nanoseconds += builds * building(own) + confirmed * building(others);
        }

        for shape in cut.shapes().filter(|&shape| !cut.pairs_of(shape).is_empty()) {
            let (own, columns) = (self.size(shape), self.size(shape.complement(cut.cards)).hands);
            let cells = own.hands * columns;
            nanoseconds +=
                of_semiring * (cells * times().cell + own.terms * columns * times().column);
            let batch = match scored {
                0 => {
                    (cells * LEAST_BATCH_BYTES_PER_CELL).max(columns * LEAST_BATCH_BYTES_PER_COLUMN)
                }
                _ => demand.budget.batch_bytes(cells as usize, true) as f64,
            };
            // No batch is larger than the sums of all the pivots.
            let batch = batch.min(own.values * columns * term_bytes);
            let partition = edges.min(edges_per_partition(cells as usize, scored > 0) as f64);
            let working =
                columns * column_bytes(signs) + partition * new_edge_bytes * WORKING_COPIES;
            demand.budget.least_batch_bytes = demand.budget.least_batch_bytes.max(batch);
            demand.thread_bytes = demand.thread_bytes.max(batch * BATCHES_PER_DENSE + working);
            // Each table of unions is kept in both orientations.
            unions +=
                2.0 * self.products(cut.pairs_of(shape).into_iter().chain(shape.operands())).hands;
        }
        if problem.settles {
            // A batch is settled through about as much memory again as its totals take.
            demand.thread_bytes += 2.0 * demand.cell_bytes;
            demand.cell_bytes =
                batches * (problem.layout(cut.cards, 0).ids * ROW_WORDS * size_of::<u64>()) as f64;
        }
        demand.thread_bytes += Sink::bytes(problem.layout(cut.cards, 0).ids, scored > 0) as f64;
        demand.budget.least_edge_bytes = edge_bytes / MOST_PASSES;
        demand.union_bytes = unions * size_of::<u32>() as f64;
        ProblemDemand { join_nanoseconds: batches * nanoseconds, ..demand }
    }
}

/// How many times slower than plain counts of magnitudes the graph and the semiring are.
fn slowness(rules: &Rules, has_magnitudes: bool, signs: Signs) -> [f64; 2] {
    let growth = if rules.ops.keeps_values_bounded() { 1.0 } else { times().slowness_of_growth };
    let of_graph = if has_magnitudes { 1.0 } else { times().slowness_of_fractions * growth };
    let of_scores = 1.0 + times().slowness_per_sign * signs.scored as f64;
    [of_graph, if signs.counted == FORM_COUNTS { times().slowness_of_forms } else { of_scores }]
}

/// The bytes of a value in an index, and of an edge that carries its pivot's value.
fn value_bytes<G: Graph>() -> [f64; 2] {
    [ValueIndex::<G>::BYTES_PER_VALUE as f64, size_of::<(Edge, G::Value)>() as f64]
}

/// What a thread holds for each column of a sum: an element, a copy of it, and a row's result.
fn column_bytes(Signs { counted, scored }: Signs) -> f64 {
    (3 * (size_of::<f64>() * (1 + counted) + size_of::<Scored>() * scored)) as f64
}

impl DeckJob<'_> {
    fn estimator<'p>(problem: &'p Problem<'p>, rules: Rules, is_signed: bool) -> Estimator<'p> {
        let highest = problem.hands.deck().highest(problem.cards());
        Estimator { problem, rules, of_one_hand: Estimate::typical(&rules, &highest, is_signed) }
    }

    fn demand_of_expressions(&self) -> ProblemDemand {
        let (problem, free) = (&self.problem_of_expressions(), self.most_free_cards());
        let estimator = Self::estimator(problem, self.rules, !self.has_magnitudes());
        let from_tables =
            problem.cut(self.cards).largest_child + usize::from(!problem.streams_inside);
        let summed = if self.has_formula() { free.min(from_tables) } else { free };
        let mut demand = estimator.demand(self.has_magnitudes(), self.signs(), summed);
        if free > summed {
            let values = problem.count(free) as f64 * estimator.of_one_hand.values(free / 2 + 1);
            demand.setup_nanoseconds += values * times().searched_value;
        }
        // One thread at a time sums the largest annihilators, with a column for each of their hands.
        let columns = problem.count(self.most_annihilator_cards().min(self.cards - 1)) as f64;
        ProblemDemand {
            union_bytes: demand.union_bytes + columns * column_bytes(self.signs()),
            ..demand
        }
    }

    /// The demand of each problem, in the order in which they are run.
    fn problem_demands(&self) -> Vec<ProblemDemand> {
        let mut demands =
            Vec::from_iter(self.counts_expressions().then(|| self.demand_of_expressions()));
        for forms in self.counts_solutions().then(|| solutions::problems(self)).iter().flatten() {
            let signs = Signs { counted: FORM_COUNTS, scored: 0 };
            let demand = Self::estimator(&forms.problem, forms.rules, false).demand(true, signs, 0);
            // The tables of forms are built when their turn comes.
            let join_nanoseconds = demand.setup_nanoseconds + demand.join_nanoseconds;
            demands.push(ProblemDemand { setup_nanoseconds: 0.0, join_nanoseconds, ..demand });
        }
        demands
    }

    /// The budget and the expected time of each problem, where the join has `spare_bytes` beyond the
    /// least memory.
    pub(super) fn plans(&self, spare_bytes: f64) -> Vec<(MemoryBudget, f64)> {
        let plan = |demand: ProblemDemand| {
            (MemoryBudget { spare_bytes, ..demand.budget }, demand.join_nanoseconds)
        };
        self.problem_demands().into_iter().map(plan).collect()
    }

    /// A quota that is enough for each of the join's own searches.
    pub fn ample_search_bytes(&self) -> f64 {
        let searched = |cards: usize| {
            let (cards, wanted) = (self.hands.deck().most_varied(cards.max(1)), Wanted::NONE);
            SearchJob::new(self.rules, wanted, &cards, &[0i64]).ample_counting_bytes(SEARCH_DEPTH)
        };
        match self.counts_solutions() {
            true => searched(self.cards - 1),
            false if self.has_formula() => searched(self.most_free_cards()),
            false => 0.0,
        }
    }

    /// The time to read one hand's rows out of the totals.
    fn hand_nanoseconds(&self) -> f64 {
        let selections = 2f64.powi(self.cards as i32);
        let is_one_read = self.rules.use_all || self.problem_of_expressions().settles;
        let reads = if is_one_read { 1.0 } else { selections }
            + if self.counts_solutions() { selections } else { 0.0 };
        let order = if self.rules.order.is_fixed() { times().slowness_of_order } else { 1.0 };
        let traced_cards = if self.wanted.easiest() { self.cards as f64 } else { 0.0 };
        self.targets.len() as f64
            * (reads * times().selection + traced_cards * times().traced_card * order)
    }

    /// What the join takes, if it serves this game.
    pub fn join_demand(&self) -> Option<Demand> {
        let problems = self.is_served().then(|| self.problem_demands())?;
        let (of_expressions, of_forms) = problems.split_at(self.counts_expressions().into());
        let most = |of: fn(&ProblemDemand) -> f64| problems.iter().map(of).fold(0.0, f64::max);
        let all = |of: fn(&ProblemDemand) -> f64| problems.iter().map(of).sum::<f64>();
        let largest_tables = |problems: &[ProblemDemand]| {
            problems
                .iter()
                .map(|problem| problem.budget.table_bytes + problem.union_bytes)
                .fold(0.0, f64::max)
        };
        let smaller_hands = (0..self.cards).map(|size| self.hands.count(size) as f64);
        let spares = if self.counts_solutions() { smaller_hands.sum() } else { 0.0 };
        Some(Demand {
            shared_bytes: all(|problem| problem.cell_bytes)
                + largest_tables(of_expressions)
                + largest_tables(of_forms)
                + most(|problem| problem.budget.least_edge_bytes)
                + spares * SPARE_BYTES as f64,
            thread_bytes: most(|problem| problem.thread_bytes),
            cache_bytes: 0.0,
            setup_nanoseconds: all(|problem| problem.setup_nanoseconds) + spares * times().spare,
            join_nanoseconds: all(|problem| problem.join_nanoseconds),
            hand_nanoseconds: self.hand_nanoseconds(),
        })
    }
}
