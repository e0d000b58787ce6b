//! Computes the rows of any hands of a census, by the method that its plan chose.

use std::ops::Range;

use make24_core::{Join, JoinState, Result, Wanted, Watch};

use crate::methods::{MethodLimits, Pipeline};
use crate::{Analyser, By, Census, Hand, Progress, RowTargets, Rows};

/// A census with its tables built. Its methods belong inside
/// [`Resources::install`](crate::Resources::install), and fail only if the work is stopped.
pub struct Source<'c> {
    pub(crate) census: &'c Census,
    pipeline: Pipeline<'c>,
    analyser: Option<Analyser>,
}

impl<'c> Source<'c> {
    /// Builds the tables. A join must then be run before rows are read.
    pub fn new(census: &'c Census, progress: &dyn Progress) -> Result<Self> {
        progress.phase("building tables", census.times.tables);
        let (game, cancel) = (&census.game, &census.resources.cancel);
        let settings =
            MethodLimits { tuning: census.tuning, cache_bytes: census.cache_bytes, cancel };
        let job = game.deck_job(&census.dealer, census.wanted());
        Ok(Self {
            census,
            pipeline: Pipeline::start(job, census.assignment(), &settings)?,
            analyser: Analyser::new(game.rules, census.columns, census.analysis_tuning, cancel),
        })
    }

    /// Builds the tables and runs the whole join, with no checkpoints.
    pub fn ready(census: &'c Census, progress: &dyn Progress) -> Result<Self> {
        let mut source = Self::new(census, progress)?;
        if source.join().is_some() {
            progress.phase("joining", census.times.join);
        }
        source
            .pipeline
            .run_join(&Watch { progress: &|done| progress.advance(done), ..Watch::NONE })?;
        Ok(source)
    }

    /// The join and its state, where it has a part.
    pub fn join(&mut self) -> Option<(&Join<'c>, &mut JoinState)> {
        self.pipeline.join()
    }

    /// The rows of the hands with these numbers among the census's.
    pub(crate) fn rows(&self, numbers: Range<u64>) -> Result<Rows<'c>> {
        let (census, game) = (self.census, &self.census.game);
        let targets = match By::of(census.columns) {
            By::Puzzle => RowTargets::Shared(&game.targets),
            By::Hand | By::Target => RowTargets::SummedByHand(&game.targets),
        };
        let mut rows = Rows::new(game, targets);
        rows.hands.reserve_exact((numbers.end - numbers.start) as usize);
        rows.hands
            .extend(census.dealer.deal(numbers).map(|(id, cards)| Hand { id: Some(id), cards }));
        let hands: Vec<&[u64]> = rows.hands.iter().map(|hand| &hand.cards[..]).collect();

        census.resources.cancel.check()?;
        if census.wanted() == Wanted::NONE {
            rows.solvable = self.pipeline.solvable(&hands)?;
        } else {
            rows.outcomes = self.pipeline.outcomes(&hands)?;
            rows.solvable = rows.outcomes.iter().map(|outcome| outcome.solvable).collect();
        }
        if let Some(analyser) = &self.analyser {
            for (cards, solvable) in hands.iter().zip(rows.solvable.chunks(game.targets.len())) {
                rows.analyses.extend(analyser.analyse(cards, &game.targets, solvable)?);
            }
        }
        Ok(rows)
    }
}
