//! The solver searches one hand at a time. It serves every game, and gives every result.

use make24_core::{Cancel, DeckJob, Outcome, Result, SearchDemand, SearchJob, Solver, Wanted};

use super::{Algorithm, Filler, Hands, Job, MethodLimits, Offer, add, hand_by_hand};

pub(super) struct BySearch;

struct Started<'j> {
    solver: Solver,
    targets: &'j [i64],
    cancel: Cancel,
}

impl Algorithm for BySearch {
    fn offers(&self, job: &Job<'_>) -> Vec<Offer> {
        let demands = match job.hands {
            Hands::Dealt(deck) => {
                DeckJob { wanted: job.wanted, ..deck }.search_demands(job.undecided)
            }
            Hands::Given { rules, cards, targets, depth, as_deck } => {
                let search = SearchJob::new(rules, job.wanted, cards, targets);
                // For many targets the solver deepens its tables, at up to twice the least work.
                let deepened =
                    (depth + 1..cards.len()).map(|depth| 2.0 * search.nanoseconds(depth));
                let of_one = deepened.fold(search.nanoseconds(depth), f64::min);
                let nanoseconds = as_deck.map_or(1.0, |deck| deck.dealt as f64) * of_one;
                vec![SearchDemand { depth, nanoseconds, ..SearchDemand::default() }]
            }
        };
        demands.into_iter().map(|search| Offer { search, ..Offer::default() }).collect()
    }

    fn gives(&self, job: &Job<'_>) -> Wanted {
        job.wanted
    }

    fn start<'j>(
        &self,
        job: DeckJob<'j>,
        settings: &MethodLimits<'_>,
    ) -> Result<Box<dyn Filler<'j> + 'j>> {
        let cancel = settings.cancel.clone();
        let solver = Solver::new(job.rules, job.wanted, settings.tuning, cancel.clone());
        Ok(Box::new(Started { solver, targets: job.targets, cancel }))
    }
}

impl Filler<'_> for Started<'_> {
    fn outcomes(&self, hands: &[&[u64]]) -> Result<Vec<Outcome>> {
        hand_by_hand(hands, &self.cancel, |cards| self.solver.solve(cards, self.targets))
    }

    /// Only the rows that are known to be solvable are searched.
    fn complete(&self, hands: &[&[u64]], outcomes: &mut [Outcome]) -> Result<()> {
        for (cards, outcomes) in hands.iter().zip(outcomes.chunks_mut(self.targets.len())) {
            let rows = self.targets.iter().zip(&*outcomes);
            let made =
                Vec::from_iter(rows.filter_map(|(&target, row)| row.solvable.then_some(target)));
            if !made.is_empty() {
                let solvable = outcomes.iter_mut().filter(|outcome| outcome.solvable);
                solvable
                    .zip(self.solver.solve(cards, &made)?)
                    .for_each(|(outcome, more)| add(outcome, more));
            }
        }
        Ok(())
    }
}
