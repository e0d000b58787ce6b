//! Solves hands that a user brings, each by the faster method for it.

use make24_core::{
    Cancel, Card, Deck, Fraction, HandJob, Hands, Instructions, Join, JoinGame, Outcome, Result,
    Rules, Share, Solver, Tuning, Wanted, Watch, naturals, whole,
};

/// The solver counts a smaller hand before a join has built its tables.
const LEAST_JOINED_CARDS: usize = 7;
/// Of the memory for one hand. The rest is for the join's own searches, and for its guesses.
const SHARE_FOR_JOIN: f64 = 0.6;

/// The solver, and for counts of a large hand the join, over a deck of just that hand's cards.
pub struct HandSolver {
    /// For what is wanted.
    pub solver: Solver,
    /// For a witness that is not to be the easiest, which the join does not give.
    first: Solver,
    rules: Rules,
    wanted: Wanted,
    tuning: Tuning,
    cancel: Cancel,
}

fn hands_of(cards: &[u64]) -> Hands {
    let runs = cards.chunk_by(u64::eq).map(|run| (run[0], Some(run.len() as u32)));
    Hands::new(Deck::new(runs).expect("a hand's cards are a deck"), cards.len())
}

/// The time of the join for this job, if it serves it within `bytes` and beats the solver.
fn joined_nanoseconds(job: HandJob<'_>, depth: usize, bytes: usize) -> Option<f64> {
    let HandJob { rules, wanted, cards, targets } = job;
    (cards.len() >= LEAST_JOINED_CARDS && wanted.counts() && !rules.order.is_fixed())
        .then_some(())?;
    let game =
        JoinGame { hands: &hands_of(cards), cards: cards.len(), rules: *rules, targets, wanted };
    let cost = game.cost().filter(|_| game.counts_solutions() == wanted.solutions)?;
    let fits = cost.shared_bytes + cost.thread_bytes <= SHARE_FOR_JOIN * bytes as f64;
    Some(cost.nanoseconds(1.0)).filter(|&time| fits && time < job.nanoseconds(depth))
}

/// The time to announce for one hand. With extra operators, a witness mostly turns up at once and
/// sometimes only after a full search, so no time is given for it.
pub(crate) fn announced_nanoseconds(job: HandJob<'_>, depth: usize, bytes: usize) -> f64 {
    let is_unknown = job.rules.ops.has_extra() && !job.wanted.counts();
    if is_unknown { 0.0 } else { nanoseconds(job, depth, bytes) }
}

/// The time of one hand by the faster method, where its search may take `bytes`.
pub(crate) fn nanoseconds(job: HandJob<'_>, depth: usize, bytes: usize) -> f64 {
    joined_nanoseconds(job, depth, bytes).unwrap_or_else(|| job.nanoseconds(depth))
}

impl HandSolver {
    pub(crate) fn new(rules: Rules, wanted: Wanted, tuning: Tuning, cancel: &Cancel) -> Self {
        Self {
            solver: Solver::new(rules, wanted, tuning, cancel.clone()),
            first: Solver::new(
                rules,
                Wanted::WITNESS,
                Tuning { shared_bytes: 0, deepens: false, ..tuning },
                cancel.clone(),
            ),
            rules,
            wanted,
            tuning,
            cancel: cancel.clone(),
        }
    }

    /// As [`Solver::solve`].
    ///
    /// # Errors
    ///
    /// If the work is stopped.
    pub fn solve(&self, cards: &[impl Card], targets: &[Fraction]) -> Result<Vec<Outcome>> {
        let of_deck = || {
            let wholes: Option<Vec<_>> = targets.iter().map(|&target| whole(target)).collect();
            naturals(cards).zip(wholes)
        };
        match (cards.len() >= LEAST_JOINED_CARDS).then(of_deck).flatten() {
            Some((cards, targets)) => self.solve_large(&cards, &targets),
            None => self.solver.solve(cards, targets),
        }
    }

    fn solve_large(&self, cards: &[u64], targets: &[i64]) -> Result<Vec<Outcome>> {
        let job = HandJob { rules: &self.rules, wanted: self.wanted, cards, targets };
        let joined = joined_nanoseconds(job, self.tuning.depth, self.tuning.search_bytes);
        // On a thread of its own, since a worker that waits for others takes up more hands.
        let pool = joined.and_then(|_| rayon::ThreadPoolBuilder::new().num_threads(1).build().ok());
        let Some(pool) = pool else { return self.solver.solve(cards, targets) };
        let join = || pool.install(|| self.join(cards, targets));
        let mut outcomes = std::thread::scope(|scope| scope.spawn(join).join())
            .expect("the join does not panic")?;
        if self.wanted.witness && !self.wanted.easiest() {
            for (outcome, target) in
                outcomes.iter_mut().zip(targets).filter(|(outcome, _)| outcome.solvable)
            {
                outcome.witness = self.first.solve(cards, &[*target])?.remove(0).witness;
            }
        }
        Ok(outcomes)
    }

    fn join(&self, cards: &[u64], targets: &[i64]) -> Result<Vec<Outcome>> {
        let Self { rules, wanted, .. } = *self;
        let game = JoinGame { hands: &hands_of(cards), cards: cards.len(), rules, targets, wanted };
        let for_searches = (1.0 - SHARE_FOR_JOIN) * self.tuning.search_bytes as f64;
        let join = Join::new(game, Tuning::within(for_searches as usize, 1), self.cancel.clone())?;
        let mut totals = join.totals();
        join.run(&mut totals, Share::WHOLE, Instructions::best(), &Watch::NONE)?;
        Ok(join.outcomes(&totals, &[cards]))
    }
}
