//! Chooses the method for a census by estimated time, within the memory budget, or refuses it.

use std::ops::Range;

use make24_core::{
    Estimate, FOLDED_CARDS, Hands, JoinGame, Result, TargetBits, Tuning, Wanted, refuse,
    suits_machine_numbers,
};

use crate::{Columns, Game, Resources, bytes_text};

/// The most rows in a census.
const MAX_ROWS: u64 = 10_000_000_000;
/// The program, its threads and the Parquet encoders, before any table or row.
const BASE_BYTES: f64 = 22e6;
const GROUP_ROWS: Range<f64> = 1_024.0..131_072.0;
const PART_ROWS: u64 = 1 << 20;
/// Every step on one pair of values, with its place in a table that does not fit the cache.
const BUILD_NANOSECONDS: f64 = 400.0;
/// A method that fits is taken over a faster one that does not, unless it would take longer than
/// both this many nanoseconds and this many times the faster one.
const PATIENCE: (f64, f64) = (120e9, 20.0);

/// How a census is computed. Every method gives the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// All hands at once, joined by value.
    Join,
    /// Bitsets of targets.
    Bits,
    /// Hand by hand over shared tables, one target at a time.
    Search,
    /// Hand by hand over shared tables, all targets in one pass.
    Sweep,
}

#[derive(Clone, Copy)]
struct Choice {
    method: Method,
    depth: usize,
    /// What the join or the bitsets take.
    own_bytes: f64,
    /// What the solver needs beside that.
    solver_bytes: f64,
    nanoseconds: f64,
}

impl Choice {
    fn bytes(&self) -> f64 {
        self.own_bytes + self.solver_bytes
    }
}

/// A census that has been checked and planned.
pub struct Census {
    /// The game.
    pub game: Game,
    /// The columns.
    pub columns: Columns,
    /// What it may use.
    pub resources: Resources,
    /// The deck's hands.
    pub hands: Hands,
    /// The method.
    pub method: Method,
    pub(crate) tuning: Tuning,
    /// Hands in one row group.
    pub(crate) group: u64,
    /// What the join would need, where it is the fastest method at any budget.
    join_bytes: Option<f64>,
}

impl Census {
    /// Plans a census, or refuses it before any work is done.
    pub fn plan(game: Game, columns: Columns, resources: Resources) -> Result<Self> {
        game.check(columns)?;
        let hands = Hands::new(game.deck.clone(), game.cards);
        let (count, targets) = (hands.count(game.cards), game.targets.len() as u64);
        if count.saturating_mul(targets) > MAX_ROWS {
            let hands = if count == u64::MAX { "over 10^19".into() } else { count.to_string() };
            refuse!(
                "{hands} hands and {targets} target(s) pass the limit of {MAX_ROWS} rows; use fewer --cards, --values or targets"
            );
        }

        // Two windows of row groups are alive at once, each as rows, as arrays and encoded.
        let row_bytes = 3.0 * (columns.row_bytes(&game) + 8.0 * game.cards as f64);
        let in_flight = |group_rows: f64| {
            let rows = 2.0 * resources.threads as f64 * group_rows.max(targets as f64);
            BASE_BYTES + rows.min((count * targets) as f64) * row_bytes
        };
        let memory = resources.memory as f64;
        let affordable = memory / 8.0 / (2.0 * resources.threads as f64 * row_bytes);
        let group_rows = affordable.clamp(GROUP_ROWS.start, GROUP_ROWS.end);
        let free = memory - in_flight(group_rows);

        let mut choices =
            Planner::new(&game, &hands, columns.wanted(), resources.threads).choices();
        choices.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
        let fastest = choices[0];
        choices.retain(|choice| {
            choice.nanoseconds <= PATIENCE.0.max(PATIENCE.1 * fastest.nanoseconds)
        });
        // Rows take an eighth of the budget, or their least.
        let budget_for = |bytes: f64| (bytes + in_flight(GROUP_ROWS.start)) * 8.0 / 7.0;
        let Some(choice) = choices.iter().find(|choice| choice.bytes() <= free) else {
            let least = budget_for(choices.iter().map(Choice::bytes).fold(f64::INFINITY, f64::min));
            refuse!(
                "this census needs about {0} of memory and may use {1}; pass --memory {0} on a machine that has it, or use fewer --cards, --values, --columns or --threads",
                bytes_text(least),
                bytes_text(memory)
            );
        };
        let tuning = Tuning::within((free - choice.own_bytes) as usize, resources.threads);
        Ok(Self {
            method: choice.method,
            tuning: Tuning { depth: choice.depth, sweep: choice.method == Method::Sweep, ..tuning },
            group: (group_rows as u64 / targets).max(1),
            join_bytes: (fastest.method == Method::Join).then(|| budget_for(fastest.bytes())),
            game,
            columns,
            resources,
            hands,
        })
    }

    /// How many hands there are.
    pub fn hand_count(&self) -> u64 {
        self.hands.count(self.game.cards)
    }

    /// Every hand, as the ranges that [`Source::stream`](crate::Source::stream) takes.
    pub fn all_hands(&self) -> [Range<u64>; 1] {
        [Range { start: 0, end: self.hand_count() }]
    }

    /// Hands in each part of a run directory that `shards` shards write. A part is also what an
    /// interruption can lose, so there are several. It depends on neither threads nor memory.
    pub fn hands_per_part(&self, shards: u32) -> u64 {
        let (count, targets) = (self.hand_count(), self.game.targets.len() as u64);
        let for_checkpoints = if self.game.rules.ops.has_extra() {
            16
        } else {
            (count * targets / 4_096).clamp(1, 64)
        };
        let for_balance = if shards > 1 { 16 * u64::from(shards) } else { 1 };
        count.div_ceil(for_checkpoints.max(for_balance)).min(PART_ROWS / targets).max(1)
    }

    /// Whether shards divide the join, not the hands. That too depends on the game and columns
    /// alone, so shards on unlike machines agree. `solutions` costs more than the join, by hand.
    pub fn shards_divide_join(&self) -> Result<bool> {
        match self.join_bytes.filter(|_| !self.columns.wanted().solutions) {
            Some(bytes) if self.method != Method::Join => {
                refuse!(
                    "a shard of this census needs about {0} of memory; pass --memory {0}",
                    bytes_text(bytes)
                )
            }
            bytes => Ok(bytes.is_some()),
        }
    }

    pub(crate) fn join_game(&self) -> JoinGame<'_> {
        join_game(&self.game, &self.hands, self.columns.wanted())
    }
}

/// The join has no early exit, so it counts even where only solvability is wanted.
fn join_game<'g>(game: &'g Game, hands: &'g Hands, wanted: Wanted) -> JoinGame<'g> {
    let wanted = Wanted { expressions: wanted.expressions || !wanted.scores(), ..wanted };
    JoinGame { hands, cards: game.cards, rules: game.rules, targets: &game.targets, wanted }
}

/// What is left for the solver once the join or the bitsets have done their part.
pub(crate) fn leftover(wanted: Wanted) -> Wanted {
    Wanted {
        witness: wanted.witness && !wanted.easiest(),
        solutions: wanted.solutions,
        ..Wanted::default()
    }
}

struct Planner<'g> {
    game: &'g Game,
    hands: &'g Hands,
    wanted: Wanted,
    threads: f64,
    highest: Vec<u64>,
}

impl<'g> Planner<'g> {
    fn new(game: &'g Game, hands: &'g Hands, wanted: Wanted, threads: usize) -> Self {
        Self {
            game,
            hands,
            wanted,
            threads: threads as f64,
            highest: game.deck.highest(game.cards),
        }
    }

    fn choices(&self) -> Vec<Choice> {
        let (game, wanted) = (self.game, self.wanted);
        let mut choices = self.solver_choices(wanted, true);
        if game.cards > FOLDED_CARDS && !wanted.tally() {
            return choices;
        }
        let rest = leftover(wanted);
        let mut beside = |method, own_bytes, nanoseconds: f64| {
            let idle = Choice { method, depth: 0, own_bytes, solver_bytes: 0.0, nanoseconds: 0.0 };
            let solvers = if rest == Wanted::default() {
                vec![idle]
            } else {
                self.solver_choices(rest, false)
            };
            let with = |solver: Choice| Choice {
                method,
                own_bytes,
                nanoseconds: nanoseconds + solver.nanoseconds,
                ..solver
            };
            choices.extend(solvers.into_iter().map(with));
        };
        if let Some(join) = join_game(game, self.hands, wanted).estimate() {
            beside(Method::Join, join.bytes + self.threads * join.thread_bytes, join.nanoseconds);
        }
        if let Some(bytes) =
            TargetBits::estimate(self.hands, game.cards, &game.rules, &game.targets)
                .filter(|_| !wanted.tally())
        {
            let pairs = Estimate::new(&game.rules, &self.highest, false).pairs(game.cards);
            beside(Method::Bits, bytes, 10.0 * bytes + self.hands.count(game.cards) as f64 * pairs);
        }
        choices
    }

    /// `deciding` says that unsolvable rows reach the solver too, and those cost a full search.
    fn solver_choices(&self, wanted: Wanted, deciding: bool) -> Vec<Choice> {
        let (game, rules) = (self.game, &self.game.rules);
        let counting = wanted.tally() || wanted.solutions;
        // Large hands are folded down, and seldom need more than the tables of a folded hand.
        let cards = if counting { game.cards } else { game.cards.min(FOLDED_CARDS) };
        let varied = game.deck.most_varied(cards);
        let signed = wanted.expressions || game.targets[0] < 0;
        let (sizes, of_one_hand) = (
            Estimate::new(rules, &self.highest[game.cards - cards..], signed),
            Estimate::new(rules, &varied, signed),
        );
        let entry =
            Tuning::entry_bytes(rules, &self.highest[game.cards - cards..], &game.targets) as f64;
        let slowness = if suits_machine_numbers(rules, &varied, &game.targets) { 1.0 } else { 8.0 };
        let (hands, targets) = (self.hands.count(game.cards) as f64, game.targets.len() as f64);
        let early_exit = match cards {
            ..7 if deciding => 0.3,
            ..7 => 0.01,
            _ => 0.001,
        };
        let passes = f64::from(u8::from(wanted.tally()) + 2 * u8::from(wanted.solutions));

        let mut choices = Vec::new();
        for depth in
            cards / 2..if game.cards > FOLDED_CARDS && !counting { cards / 2 + 1 } else { cards }
        {
            let count = |k: usize| self.hands.count(k) as f64;
            let build =
                (2..=depth).map(|k| count(k) * sizes.pairs(k) * BUILD_NANOSECONDS).sum::<f64>();
            let shared =
                (1..=depth).map(|k| count(k) * (400.0 + sizes.values(k) * entry)).sum::<f64>();
            let query = of_one_hand.query(depth);
            let forms =
                if wanted.solutions { 5e3 * of_one_hand.values(cards.div_ceil(2)) } else { 0.0 };
            let one_search = 2e5
                + of_one_hand.entries(depth) * entry
                + query * passes * 10.0
                + forms * cards.saturating_sub(4) as f64;
            // `Tuning::within` gives a third of a budget to shared tables, and half to searches.
            let searches = 2.0 * self.threads * one_search;
            let mut add = |method, nanoseconds: f64| {
                let choice = |solver_bytes, nanoseconds: f64| Choice {
                    method,
                    depth,
                    own_bytes: 0.0,
                    solver_bytes,
                    nanoseconds: slowness * nanoseconds,
                };
                choices.push(choice(searches.max(3.0 * shared), build + nanoseconds));
                // Without room for them all, tables are built again for nearly every hand.
                let again = hands
                    * (2..=depth)
                        .map(|k| sizes.pairs(k) * BUILD_NANOSECONDS * cards as f64)
                        .sum::<f64>();
                choices.push(choice(searches, build + again + nanoseconds));
            };
            let each_target = 100.0 + 50.0 * query * passes.max(early_exit);
            add(Method::Search, hands * targets * each_target);
            if deciding && depth + 1 == game.cards && targets > 1.0 {
                let per_pair = if rules.ops.unary().next().is_some() { 300.0 } else { 30.0 };
                let rest = 50.0
                    * query
                    * if wanted.solutions {
                        2.0
                    } else if wanted.witness {
                        0.01
                    } else {
                        0.0
                    };
                add(Method::Sweep, hands * (sizes.pairs(cards) * per_pair + targets * rest));
            }
        }
        choices
    }
}
