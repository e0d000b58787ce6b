//! The one planner. It chooses how each job is done by estimated time, within the memory budget,
//! or refuses it. Nothing that it chooses changes a result.

mod budget;
mod recount;
mod trial;

use std::ops::Range;

use make24_core::{Dealer, SearchDemand, SizeError, Timings, Tuning, Wanted, check_size};

pub(crate) use self::budget::SLICES_PER_THREAD;
use self::budget::{Allotment, Overhead};
pub use self::recount::Recount;
use crate::methods::{self, Assignment, Choice};
use crate::{
    Analyser, By, Column, Columns, Game, Method, Progress, Resources, Shortage, bytes_text,
};

/// The most rows in a census.
pub(crate) const MAX_ROWS: u64 = 10_000_000_000;

/// A method that fits is taken over a faster one that does not, unless it would take both longer
/// than `PATIENCE_NANOSECONDS` and `PATIENCE_FACTOR` times as long as the faster one.
const PATIENCE_NANOSECONDS: f64 = 120e9;
const PATIENCE_FACTOR: f64 = 20.0;
/// The user is told if the slower method takes both this factor and this time.
const NOTABLE_FACTOR: f64 = 2.0;
const NOTABLE_NANOSECONDS: f64 = 2e9;

/// Where nothing is searched, the bitsets may keep tables in this share of the spare memory. The rest
/// is left to the allocator.
const SHARE_FOR_CACHES: f64 = 0.7;

// A part of a run directory is also what an interruption can lose, so there are several.
const MAX_PART_ROWS: u64 = 1 << 20;
const LEAST_PART_ROWS: u64 = 4_096;
const PARTS_FOR_CHECKPOINTS: u64 = 64;
/// With extra operators, even a few rows are slow.
const PARTS_OF_SLOW_ROWS: u64 = 16;
const PARTS_PER_SHARD: u64 = 16;

/// Why a job is refused before any work.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlanError {
    #[error(
        "the deck holds {size} cards, too few for a hand of {cards}; lower --cards, or raise --copies"
    )]
    SmallDeck { size: u64, cards: usize },
    #[error("{0}{advice}", advice = witness_advice(.0))]
    Size(#[from] SizeError),
    #[error("`orderings` would pass 64 bits at {0} cards; leave it out of --columns")]
    OrderingsTooLarge(usize),
    #[error(
        "`deals` has no meaning with unlimited copies; leave it out of --columns, or set --copies"
    )]
    DealsUnlimited,
    #[error("`deals` would pass 64 bits for this deck; leave it out of --columns")]
    DealsTooLarge,
    #[error(
        "{hands} hands and {targets} target(s) pass the limit of {MAX_ROWS} rows; use fewer --cards, --values or targets"
    )]
    TooManyRows { hands: String, targets: u64 },
    #[error(
        "{0} hands pass the limit of {MAX_ROWS} rows; use fewer --cards or --values, or --holding"
    )]
    TooManyHands(String),
    #[error(
        "the totals by target could pass 64 bits in this game; use fewer --cards, --values or targets"
    )]
    TotalsTooLarge,
    #[error(
        "{0} solutions pass the limit of {MAX_ROWS} rows; use fewer --cards, --values or targets"
    )]
    TooManySolutions(u128),
    #[error("`hand_id` would pass 64 bits for this deck; use fewer --cards or --values")]
    IdsTooLarge,
    #[error("the deck deals no hand that --holding keeps")]
    NoHandKept,
    #[error("--method {} does not serve this game with these columns; choose from {}", method.name(), serving.join(", "))]
    MethodDoesNotServe { method: Method, serving: Vec<&'static str> },
    #[error(transparent)]
    Memory(#[from] Shortage),
    #[error("{0}; with out= the rows go to a file, and need not fit")]
    RowsInMemory(Shortage),
}

fn witness_advice(error: &SizeError) -> String {
    match error {
        SizeError::Cards(_) => String::new(),
        SizeError::Counts { cards, .. } => format!("; for {cards} cards use --columns witness"),
    }
}

/// Where the rows go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    File,
    Run,
    /// A new run directory of several shards, for which the planner chooses the [`Sharding`].
    Shards,
    /// Arrow batches that are all kept.
    Memory,
    /// Code that keeps this much of the rows.
    Caller {
        kept_bytes: f64,
    },
}

#[derive(Clone, Debug)]
pub struct Request {
    pub game: Game,
    pub columns: Columns,
    /// The one method to consider, if any.
    pub method: Option<Method>,
    pub destination: Destination,
}

/// How a run directory's work is cut up. It depends on neither threads nor memory, so that shards
/// on unlike machines agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sharding {
    /// Shards divide the join, not the hands.
    pub by_join: bool,
    pub hands_per_part: u64,
}

/// The seconds that each phase is expected to take, on the plan's threads.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub tables: f64,
    pub join: f64,
    pub rows: f64,
}

impl Times {
    /// The seconds of all three phases.
    pub fn total(&self) -> f64 {
        self.tables + self.join + self.rows
    }
}

pub struct Census {
    pub game: Game,
    pub columns: Columns,
    /// The threads and memory that the census may use.
    pub resources: Resources,
    pub method: Method,
    /// How long it should take.
    pub times: Times,
    /// The memory that it is expected to take. Its caches may grow beyond that, within the budget.
    pub bytes: f64,
    pub(crate) dealer: Dealer,
    pub(crate) tuning: Tuning,
    pub(crate) analysis_tuning: Tuning,
    /// What each thread may keep of the bitsets' tables.
    pub(crate) cache_bytes: usize,
    pub(crate) group_hands: u64,
    /// The most hands in one slice of a row group.
    pub(crate) slice_hands: u64,
    wanted: Wanted,
    by_join: bool,
    overhead: Overhead,
    /// The choices that are not too slow, the fastest first.
    choices: Vec<Choice>,
    chosen: Choice,
}

impl Request {
    /// Refuses a census with no hands, or with a column that might not fit its type.
    fn check(&self) -> Result<(), PlanError> {
        let Game { deck, cards, rules, .. } = &self.game;
        if let Some(size) = deck.size().filter(|&size| size < *cards as u64) {
            return Err(PlanError::SmallDeck { size, cards: *cards });
        }
        check_size(rules, Column::needs(self.columns), *cards)?;
        if self.columns.contains(Column::Orderings) && self.game.most_orderings().to_i64().is_none()
        {
            return Err(PlanError::OrderingsTooLarge(*cards));
        }
        if !self.columns.is_disjoint(Column::OF_DEALS) {
            let most = self.game.most_deals().ok_or(PlanError::DealsUnlimited)?;
            most.to_i64().ok_or(PlanError::DealsTooLarge)?;
        }
        Ok(())
    }

    /// Refuses a census with no rows or too many, or whose ids or totals might not fit their type.
    fn check_hands(&self, dealer: &Dealer) -> Result<(), PlanError> {
        let Game { deck, cards, targets, rules, .. } = &self.game;
        let (count, by) = (dealer.count(), By::of(self.columns));
        let hands = if count == u64::MAX { "over 10^19".into() } else { count.to_string() };
        let fits = |total: Option<u128>| total.is_some_and(|total| i64::try_from(total).is_ok());
        let totals_fit = || {
            let draws = (deck.values().len() as u128).checked_pow(*cards as u32);
            let deals = |size: u64| {
                (0..*cards as u64).try_fold(1u128, |ways, k| {
                    let orders = u128::from(rules.space().orders_merged(k + 1));
                    Some(ways.checked_mul((size - k).into())? / orders)
                })
            };
            fits(draws)
                && deck.size().is_none_or(|size| fits(deals(size)))
                && fits(Some(u128::from(count) * targets.len() as u128))
        };
        match by {
            _ if count == 0 => Err(PlanError::NoHandKept),
            By::Puzzle if by.rows(count, targets.len()) > MAX_ROWS => {
                Err(PlanError::TooManyRows { hands, targets: targets.len() as u64 })
            }
            By::Hand if count > MAX_ROWS => Err(PlanError::TooManyHands(hands)),
            By::Target if !totals_fit() => Err(PlanError::TotalsTooLarge),
            _ if !fits(Some(dealer.ids().into())) => Err(PlanError::IdsTooLarge),
            By::Puzzle | By::Hand | By::Target => Ok(()),
        }
    }

    /// The choices worth waiting for, the fastest first, and whether shards divide the join.
    fn choices(&self, dealer: &Dealer) -> Result<(Vec<Choice>, bool), PlanError> {
        let wanted = Column::needs(self.columns);
        let mut choices = methods::choices(self.game.deck_job(dealer, wanted).into());
        let serves = |method: &Method| choices.iter().any(|choice| choice.method() == *method);
        if let Some(method) = self.method.filter(|method| !serves(method)) {
            let serving = Method::ALL.iter().copied().filter(serves).map(Method::name).collect();
            return Err(PlanError::MethodDoesNotServe { method, serving });
        }
        choices.retain(|choice| self.method.is_none_or(|method| choice.method() == method));
        let fastest = choices[0];
        // Listing solutions and analysing rows take longer than the join, and are done by hand.
        let by_join = self.destination == Destination::Shards
            && fastest.method() == Method::Join
            && !lists_solutions(&fastest)
            && self.columns.is_disjoint(Analyser::COLUMNS);
        let patience = PATIENCE_NANOSECONDS.max(PATIENCE_FACTOR * fastest.nanoseconds);
        choices.retain(|choice| {
            choice.nanoseconds <= patience && (!by_join || choice.method() == Method::Join)
        });
        Ok((choices, by_join))
    }
}

fn lists_solutions(choice: &Choice) -> bool {
    choice.assignment.of(Method::Search).is_some_and(|wanted| wanted.solutions)
}

/// A budget in which whatever is chosen has room for the largest search that it could meet.
fn shortage(overhead: &Overhead, choices: &[Choice], resources: &Resources) -> Shortage {
    let lacking_for = |need: fn(&Allotment, &Choice) -> f64| {
        move |allotment: &Allotment| {
            allotment.choose(choices).map_or(1.0, |choice| need(allotment, choice) - allotment.free)
        }
    };
    let ample = overhead.least_budget(resources, lacking_for(Allotment::ample_bytes));
    let least = overhead.least_budget(resources, lacking_for(|_, _| 0.0));
    let is_past_machine = least > resources.machine_memory as f64;
    let shortage = if is_past_machine { Shortage::known } else { Shortage::bounded };
    shortage("this census", resources, ample).or_fewer_threads(overhead.allot(resources).searches)
}

impl Census {
    /// Plans a census. That does none of its work, but may time some hands for half a second.
    /// A census that is past a limit, or cannot fit its memory budget, is an error.
    pub fn plan(request: Request, resources: Resources) -> Result<Self, PlanError> {
        request.check()?;
        let game = &request.game;
        let dealer = game.dealer();
        request.check_hands(&dealer)?;
        let count = dealer.count();

        let (choices, by_join) = request.choices(&dealer)?;
        let overhead = Overhead::of(&request, count);
        let resources = overhead.with_affordable_threads(resources, &choices);
        let allotment = overhead.allot(&resources);
        let Some(&chosen) = allotment.choose(&choices) else {
            let shortage = shortage(&overhead, &choices, &resources);
            let in_memory = request.destination == Destination::Memory;
            return Err(if in_memory {
                PlanError::RowsInMemory(shortage)
            } else {
                shortage.into()
            });
        };

        // One search runs on each thread, whoever it is for. The shared tables are divided.
        let wanted = Column::needs(request.columns);
        let searches = Analyser::searches(game.rules, request.columns);
        let sharers = chosen.assignment.iter().count() + usize::from(searches > 0);
        let for_solver = allotment.free - chosen.own_bytes(allotment.threads);
        let mut tuning = Tuning::within(for_solver as usize, allotment.searches);
        tuning.shared_bytes /= sharers.max(1);
        let for_caches = match wanted == Wanted::NONE && searches == 0 {
            true => for_solver * SHARE_FOR_CACHES,
            false => tuning.shared_bytes as f64,
        };
        let tuned =
            |demand: &SearchDemand| Tuning { depth: demand.depth, sweep: demand.sweep, ..tuning };
        let mut demands = game.deck_job(&dealer, Wanted::NONE).search_demands(true);
        demands.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        let fits = |demand: &&SearchDemand| {
            searches as f64 * demand.shared_bytes <= tuning.shared_bytes as f64
        };
        let analysing = demands.iter().find(fits).expect("some tuning shares no tables");

        let seconds = |nanoseconds: f64| nanoseconds / 1e9 / allotment.searches as f64;
        let rows = By::of(request.columns).rows(count, game.targets.len());
        let of_hand = match By::of(request.columns) {
            By::Target => Timings::get().rows.summed_hand,
            By::Puzzle | By::Hand => Timings::get().rows.hand,
        };
        let writing = count as f64 * of_hand + rows as f64 * Timings::get().rows.row;
        let solving = count as f64 * chosen.own.hand_nanoseconds
            + chosen.search.nanoseconds
            + searches as f64 * analysing.nanoseconds;
        let times = Times {
            tables: seconds(chosen.own.setup_nanoseconds),
            join: seconds(chosen.own.join_nanoseconds),
            rows: seconds(solving + writing),
        };
        let solver_bytes =
            chosen.search.shared_bytes + allotment.searches as f64 * chosen.search.search_bytes;
        let mut census = Self {
            game: request.game,
            columns: request.columns,
            method: chosen.method(),
            times,
            bytes: resources.memory as f64 - (for_solver - solver_bytes).max(0.0),
            resources,
            dealer,
            tuning: tuned(&chosen.search),
            analysis_tuning: tuned(analysing),
            cache_bytes: (chosen.own.cache_bytes + for_caches / allotment.threads as f64) as usize,
            slice_hands: allotment.slice_hands,
            group_hands: allotment.group_hands,
            wanted,
            by_join,
            overhead,
            choices,
            chosen,
        };
        if census.is_worth_a_trial(seconds(solving)) {
            let tried = count as f64 * census.tried_hand_nanoseconds();
            census.times.rows = seconds(solving.min(tried) + writing);
        }
        Ok(census)
    }

    /// What to advise once a search has outgrown its share.
    pub fn shortage(&self) -> Shortage {
        shortage(&self.overhead, &self.choices, &self.resources)
    }

    /// Says so if the budget has forced a much slower method.
    pub fn note_slowness(&self, progress: &dyn Progress) {
        let (fastest, taken) = (&self.choices[0], self.chosen.nanoseconds);
        let factor = taken / fastest.nanoseconds;
        if factor >= NOTABLE_FACTOR && taken - fastest.nanoseconds >= NOTABLE_NANOSECONDS {
            let lacking = |allotment: &Allotment| allotment.typical_bytes(fastest) - allotment.free;
            let budget = bytes_text(self.overhead.least_budget(&self.resources, lacking));
            progress.note(&format!(
                "the memory allows only a method about {factor:.0} times slower; the fastest needs about {budget}"
            ));
        }
    }

    /// How long it should take on one thread.
    pub fn cpu_seconds(&self) -> f64 {
        self.times.total() * self.resources.workers().min(self.hand_count() as usize) as f64
    }

    pub fn hand_count(&self) -> u64 {
        self.dealer.count()
    }

    pub fn row_count(&self) -> u64 {
        By::of(self.columns).rows(self.hand_count(), self.game.targets.len())
    }

    /// Every hand, as the ranges that [`Source::stream`](crate::Source::stream) takes.
    pub fn all_hands(&self) -> [Range<u64>; 1] {
        [Range { start: 0, end: self.hand_count() }]
    }

    /// The sharding of a new run directory that this many shards write.
    pub fn sharding(&self, shards: u32) -> Sharding {
        let targets = self.game.targets.len() as u64;
        let for_checkpoints = if self.game.rules.ops.has_extra() {
            PARTS_OF_SLOW_ROWS
        } else {
            (self.hand_count() * targets / LEAST_PART_ROWS).clamp(1, PARTS_FOR_CHECKPOINTS)
        };
        let by_hand = shards > 1 && !self.by_join;
        let for_balance = if by_hand { PARTS_PER_SHARD * u64::from(shards) } else { 1 };
        let even = self.hand_count().div_ceil(for_checkpoints.max(for_balance));
        let most = match By::of(self.columns) {
            By::Puzzle => MAX_PART_ROWS / targets,
            By::Hand => MAX_PART_ROWS,
            By::Target => even,
        };
        let hands_per_part = even.min(most).max(1);
        Sharding { by_join: self.by_join, hands_per_part }
    }

    pub(crate) fn wanted(&self) -> Wanted {
        self.wanted
    }

    pub(crate) fn assignment(&self) -> Assignment {
        self.chosen.assignment
    }

    /// Whether `solutions` is wanted, and must be found by listing each one.
    pub fn lists_solutions(&self) -> bool {
        lists_solutions(&self.chosen)
    }
}
