//! The methods of one assignment, with their tables built.

use make24_core::{DeckJob, Join, JoinState, Outcome, Result, Share, Solvable, Watch};

use super::{Assignment, Filler, MethodLimits};

/// Fills rows in order of hand, then target. It fails only if the work is stopped.
pub(crate) struct Pipeline<'j>(Vec<Box<dyn Filler<'j> + 'j>>);

impl<'j> Pipeline<'j> {
    /// Builds the tables. A join must then be run before rows are read.
    pub fn start(
        job: DeckJob<'j>,
        assignment: Assignment,
        settings: &MethodLimits<'_>,
    ) -> Result<Self> {
        let fillers = assignment
            .iter()
            .map(|(method, wanted)| method.algorithm().start(DeckJob { wanted, ..job }, settings));
        fillers.collect::<Result<_>>().map(Self)
    }

    /// The join and its state, where it has a part.
    pub fn join(&mut self) -> Option<(&Join<'j>, &mut JoinState)> {
        self.0.iter_mut().find_map(|filler| filler.join())
    }

    /// Runs the whole of the join, where it has a part.
    pub fn run_join(&mut self, watch: &Watch<'_>) -> Result<()> {
        self.join().map_or(Ok(()), |(join, state)| join.run(state, Share::WHOLE, watch))
    }

    pub fn solvable(&self, hands: &[&[u64]], targets: usize) -> Result<Solvable> {
        self.0[0].solvable(hands, targets)
    }

    pub fn outcomes(&self, hands: &[&[u64]]) -> Result<Vec<Outcome>> {
        let mut outcomes = self.0[0].outcomes(hands)?;
        self.0[1..].iter().try_for_each(|filler| filler.complete(hands, &mut outcomes))?;
        Ok(outcomes)
    }
}
