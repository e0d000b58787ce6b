//! Every way to compute a census, with what it takes. Each method states what it serves and what
//! it costs beside its own code; this puts those together.

use std::str::FromStr;

use make24_core::{
    Cost, FOLDED_CARDS, Hands, JoinGame, SolverCost, SolverJob, TargetBits, Tuning, Wanted,
};
use strum::{IntoStaticStr, VariantArray};

use crate::game::named;
use crate::{Game, OptionError};

/// How a census is computed. Every method gives the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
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

impl Method {
    /// Every method.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name for `--method`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for Method {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        named("--method", text, Self::ALL.iter().copied(), Self::name)
    }
}

/// Who computes which results. Each is asked for what it adds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Labour {
    /// The join, if it has a part.
    pub join: Option<Wanted>,
    /// The sweep over the join's tables, likewise.
    pub sweep: Option<Wanted>,
    /// The solver, which is given only solvable rows if another method can tell them apart.
    pub solver: Wanted,
}

/// One method, with one tuning of the solver that works beside it.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub method: Method,
    pub labour: Labour,
    /// Of all but the solver. Their sizes are known well.
    pub own: Cost,
    /// Its sizes are guesses.
    pub solver: SolverCost,
    /// The whole time, on one thread.
    pub nanoseconds: f64,
}

impl Choice {
    pub fn own_bytes(&self, threads: usize) -> f64 {
        self.own.shared_bytes + threads as f64 * (self.own.thread_bytes + self.own.cache_bytes)
    }

    /// The budget that [`Tuning::within`] needs for this many searches of `search_bytes` each.
    pub fn solver_bytes(&self, searches: usize, search_bytes: f64) -> f64 {
        let for_searches = searches as f64 * search_bytes / Tuning::SEARCHES;
        for_searches.max(self.solver.shared_bytes / Tuning::SHARED)
    }
}

pub(crate) fn join_game<'g>(game: &'g Game, hands: &'g Hands, wanted: Wanted) -> JoinGame<'g> {
    JoinGame { hands, cards: game.cards, rules: game.rules, targets: &game.targets, wanted }
}

/// The choices of every method that serves the census, the fastest first. It solves `dealt` hands.
pub(super) fn choices(game: &Game, hands: &Hands, dealt: u64, wanted: Wanted) -> Vec<Choice> {
    let Game { cards, rules, targets, .. } = game;
    let job = SolverJob { hands, dealt, cards: *cards, rules, targets, wanted, undecided: true };
    let choice = |method, labour, own: Cost, solver: SolverCost| {
        let nanoseconds = own.nanoseconds(dealt as f64) + solver.nanoseconds;
        Choice { method, labour, own, solver, nanoseconds }
    };
    let alone = |solver: SolverCost| {
        let method = if solver.sweep { Method::Sweep } else { Method::Search };
        choice(method, Labour { solver: wanted, ..Labour::default() }, Cost::default(), solver)
    };
    let mut choices: Vec<_> = job.costs().into_iter().map(alone).collect();

    // The other methods decide every row, and leave the solver what they cannot give.
    let mut offer = |method, own: Option<Cost>, join: Option<Wanted>, sweep| {
        let joined = join.map(|wanted| join_game(game, hands, wanted));
        let Some(own) = own.zip(joined.map_or(Some(Cost::default()), |join| join.cost())) else {
            return;
        };
        let left = Wanted {
            witness: wanted.witness && !wanted.easiest(),
            solutions: wanted.solutions && !joined.is_some_and(|join| join.counts_solutions()),
            ..Wanted::NONE
        };
        let solvers = match left {
            Wanted::NONE => vec![SolverCost::default()],
            wanted => SolverJob { wanted, undecided: false, ..job }.costs(),
        };
        for mut solver in solvers {
            let for_join = joined.map_or(0.0, |join| join.ample_search_bytes());
            solver.ample_search_bytes = solver.ample_search_bytes.max(for_join);
            choices.push(choice(
                method,
                Labour { join, sweep, solver: left },
                own.0.and(own.1),
                solver,
            ));
        }
    };
    // Folding finds a solution for a large hand at once, which no count can match.
    if game.cards <= FOLDED_CARDS || wanted.counts() {
        offer(Method::Join, Some(Cost::default()), Some(wanted), None);
    }
    let solutions = Wanted { solutions: true, ..Wanted::NONE };
    let swept = Wanted { solutions: false, ..wanted };
    let sweep = join_game(game, hands, swept).sweep_cost();
    offer(Method::Sweep, sweep, None, Some(swept));
    if join_game(game, hands, wanted).counts_solutions() {
        offer(Method::Sweep, sweep, Some(solutions), Some(swept));
    }
    for cached in [true, false] {
        let bits = TargetBits::cost(hands, dealt, *cards, rules, targets, cached);
        offer(Method::Bits, bits.filter(|_| !wanted.tally()), None, None);
    }
    choices.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
    choices
}

/// The ways to tune the solvers of [`Questions`](crate::Questions), the fastest first.
pub(super) fn question_costs(game: &Game, hands: &Hands, dealt: u64) -> Vec<SolverCost> {
    let Game { cards, rules, targets, .. } = game;
    let job = SolverJob {
        hands,
        dealt,
        cards: *cards,
        rules,
        targets,
        wanted: Wanted::NONE,
        undecided: true,
    };
    let mut costs = job.costs();
    costs.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
    costs
}
