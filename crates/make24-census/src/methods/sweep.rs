//! The sweep meets the two sides of each hand once, for all the targets.

use make24_core::{Cancel, DeckJob, Outcome, Result, Sweep, Wanted};

use super::{Algorithm, Filler, Job, Offer, Settings, hand_by_hand, weighed};

pub(super) struct BySweep;

struct Started<'j> {
    sweep: Sweep<'j>,
    cancel: Cancel,
}

fn without_solutions(job: DeckJob<'_>) -> DeckJob<'_> {
    DeckJob { wanted: Wanted { solutions: false, ..job.wanted }, ..job }
}

impl Algorithm for BySweep {
    fn offers(&self, job: &Job<'_>) -> Vec<Offer> {
        let own = job.deck().and_then(|deck| without_solutions(deck).sweep_demand());
        Vec::from_iter(own.map(|own| Offer { own, ..Offer::default() }))
    }

    fn gives(&self, job: &Job<'_>) -> Wanted {
        weighed(job.wanted)
    }

    fn start<'j>(
        &self,
        job: DeckJob<'j>,
        settings: &Settings<'_>,
    ) -> Result<Box<dyn Filler<'j> + 'j>> {
        let cancel = settings.cancel.clone();
        Ok(Box::new(Started { sweep: Sweep::new(without_solutions(job), &cancel)?, cancel }))
    }
}

impl Filler<'_> for Started<'_> {
    fn outcomes(&self, hands: &[&[u64]]) -> Result<Vec<Outcome>> {
        let mut sweeper = self.sweep.sweeper();
        hand_by_hand(hands, &self.cancel, |cards| Ok(sweeper(cards)))
    }
}
