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

/// One method, with one tuning of the solver that works beside it.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub method: Method,
    /// Of the join or the bitsets. Their sizes are known well.
    pub own: Cost,
    /// Its sizes are guesses.
    pub solver: SolverCost,
}

impl Choice {
    pub fn nanoseconds(&self) -> f64 {
        self.own.setup_nanoseconds + self.own.nanoseconds + self.solver.nanoseconds
    }

    pub fn own_bytes(&self, threads: usize) -> f64 {
        self.own.shared_bytes + threads as f64 * self.own.thread_bytes
    }

    /// The budget that [`Tuning::within`] needs for this many searches of `search_bytes` each.
    pub fn solver_bytes(&self, searches: usize, search_bytes: f64) -> f64 {
        let for_searches = searches as f64 * search_bytes / Tuning::SEARCHES;
        for_searches.max(self.solver.shared_bytes / Tuning::SHARED)
    }
}

/// The join has no early exit, so it counts even where only solvability is wanted.
pub(super) fn join_game<'g>(game: &'g Game, hands: &'g Hands, wanted: Wanted) -> JoinGame<'g> {
    let wanted = Wanted { expressions: wanted.expressions || !wanted.scores(), ..wanted };
    JoinGame { hands, cards: game.cards, rules: game.rules, targets: &game.targets, wanted }
}

/// What is left for the solver once the join or the bitsets have done their part.
pub(crate) fn left_to_solver(wanted: Wanted) -> Wanted {
    Wanted {
        witness: wanted.witness && !wanted.easiest(),
        solutions: wanted.solutions,
        ..Wanted::NONE
    }
}

/// The choices of every method that serves the census, the fastest first.
pub(super) fn choices(game: &Game, hands: &Hands, wanted: Wanted) -> Vec<Choice> {
    let job = SolverJob {
        hands,
        cards: game.cards,
        rules: &game.rules,
        targets: &game.targets,
        wanted,
        undecided: true,
    };
    let alone = |solver: SolverCost| {
        let method = if solver.sweep { Method::Sweep } else { Method::Search };
        Choice { method, own: Cost::default(), solver }
    };
    let mut choices: Vec<_> = job.costs().into_iter().map(alone).collect();

    let beside = match left_to_solver(wanted) {
        Wanted::NONE => vec![SolverCost::default()],
        wanted => SolverJob { wanted, undecided: false, ..job }.costs(),
    };
    let join = join_game(game, hands, wanted);
    // Folding finds a solution for a large hand at once, which no count can match.
    let folds = game.cards > FOLDED_CARDS && !wanted.tally();
    if let Some(own) = join.cost().filter(|_| !folds) {
        choices.extend(beside.iter().map(|&solver| {
            let ample_search_bytes = solver.ample_search_bytes.max(join.ample_search_bytes());
            Choice {
                method: Method::Join,
                own,
                solver: SolverCost { ample_search_bytes, ..solver },
            }
        }));
    }
    let bits = TargetBits::cost(hands, game.cards, &game.rules, &game.targets);
    if let Some(own) = bits.filter(|_| !wanted.tally()) {
        choices.extend(beside.iter().map(|&solver| Choice { method: Method::Bits, own, solver }));
    }
    choices.sort_by(|a, b| a.nanoseconds().total_cmp(&b.nanoseconds()));
    choices
}
