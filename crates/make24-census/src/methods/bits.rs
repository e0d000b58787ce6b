//! The bitsets tell which of many targets each hand makes, and no more.

use make24_core::{Cancel, DeckJob, Instructions, Outcome, Result, Solvable, TargetBits, Wanted};

use super::{Algorithm, Filler, Job, MethodLimits, Offer};

pub(super) struct ByBits;

struct Started {
    bits: TargetBits,
    cancel: Cancel,
}

impl Algorithm for ByBits {
    fn offers(&self, job: &Job<'_>) -> Vec<Offer> {
        // Whatever weighs every solution also decides every row, and leaves the bitsets nothing to do.
        let deck = job.deck().filter(|_| !job.wanted.tally());
        let demands = [true, false].into_iter().filter_map(|cached| deck?.bits_demand(cached));
        demands.map(|own| Offer { own, ..Offer::default() }).collect()
    }

    fn gives(&self, _: &Job<'_>) -> Wanted {
        Wanted::NONE
    }

    fn start<'j>(
        &self,
        job: DeckJob<'j>,
        settings: &MethodLimits<'_>,
    ) -> Result<Box<dyn Filler<'j> + 'j>> {
        let bits = TargetBits::new(job, settings.cache_bytes, Instructions::best());
        Ok(Box::new(Started { bits, cancel: settings.cancel.clone() }))
    }
}

impl Filler<'_> for Started {
    fn outcomes(&self, hands: &[&[u64]]) -> Result<Vec<Outcome>> {
        let outcome = |solvable| Outcome { solvable, ..Outcome::default() };
        Ok(self.bits.decide(hands, &self.cancel)?.flags().map(outcome).collect())
    }

    fn solvable(&self, hands: &[&[u64]], _: usize) -> Result<Solvable> {
        self.bits.decide(hands, &self.cancel)
    }
}
