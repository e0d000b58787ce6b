//! The join weighs every hand of a deck before it gives any row.

use make24_core::{
    DeckJob, Instructions, Join, JoinState, Outcome, Result, SearchDemand, Wanted, is_folded,
};

use super::{Algorithm, Filler, Job, MethodLimits, Offer, weighed};

pub(super) struct ByJoin;

struct Started<'j> {
    join: Join<'j>,
    state: JoinState,
}

impl Algorithm for ByJoin {
    fn offers(&self, job: &Job<'_>) -> Vec<Offer> {
        // Folding finds a solution for a large hand at once, which no count can match.
        let deck = job.deck().filter(|deck| !is_folded(&deck.rules, deck.wanted, deck.cards));
        Vec::from_iter(deck.and_then(|deck| {
            let own = deck.join_demand()?;
            let search = SearchDemand {
                ample_search_bytes: deck.ample_search_bytes(),
                ..SearchDemand::default()
            };
            Some(Offer { own, search })
        }))
    }

    fn gives(&self, job: &Job<'_>) -> Wanted {
        Wanted {
            solutions: job.deck().is_some_and(|deck| deck.counts_solutions()),
            ..weighed(job.wanted)
        }
    }

    fn start<'j>(
        &self,
        job: DeckJob<'j>,
        settings: &MethodLimits<'_>,
    ) -> Result<Box<dyn Filler<'j> + 'j>> {
        let join = Join::new(job, settings.tuning, Instructions::best(), settings.cancel.clone())?;
        Ok(Box::new(Started { state: join.start(), join }))
    }
}

impl<'j> Filler<'j> for Started<'j> {
    fn outcomes(&self, hands: &[&[u64]]) -> Result<Vec<Outcome>> {
        self.join.outcomes(&self.state, hands)
    }

    fn join(&mut self) -> Option<(&Join<'j>, &mut JoinState)> {
        Some((&self.join, &mut self.state))
    }
}
