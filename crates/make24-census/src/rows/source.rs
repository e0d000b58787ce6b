//! Computes the rows of any hands of a census, by the method that its plan chose.

use std::ops::Range;
use std::sync::Mutex;

use make24_core::{Join, JoinState, Result, Solvable, Wanted, Watch};
use smallvec::SmallVec;

use crate::methods::{MethodLimits, Pipeline};
use crate::{Analyser, By, Census, Hand, Progress, RowTargets, Rows, Summary};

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

    /// The rows of the hands with these numbers among the census's, which are also added to `summary`.
    /// In a census by target, that is all that is done with them.
    pub(crate) fn rows(&self, numbers: Range<u64>, summary: &Mutex<Summary>) -> Result<Rows<'c>> {
        let (census, game) = (self.census, &self.census.game);
        let (by, targets) = (By::of(census.columns), &game.targets[..]);
        let mut rows = match by {
            By::Puzzle => Rows::new(game, RowTargets::Shared(targets)),
            By::Hand | By::Target => Rows::new(game, RowTargets::SummedByHand(targets)),
        };
        let (ids, cards) = census.dealer.deal_together(numbers);
        let hands = Vec::from_iter(cards.chunks_exact(game.cards));

        census.resources.cancel.check()?;
        if census.wanted() == Wanted::NONE {
            rows.solvable = self.pipeline.solvable(&hands, targets.len())?;
        } else {
            rows.outcomes = self.pipeline.outcomes(&hands)?;
            rows.solvable = Solvable::of_outcomes(targets.len(), &rows.outcomes);
        }
        if let Some(analyser) = &self.analyser {
            for (cards, made) in hands.iter().zip(rows.solvable.by_hand()) {
                rows.analyses.extend(analyser.analyse(
                    cards,
                    targets,
                    &Vec::from_iter(made.flags()),
                    None,
                )?);
            }
        }
        Summary::add_rows(summary, &hands, &rows);
        if by != By::Target {
            let hand = |(id, cards): (u64, &[u64])| Hand {
                id: Some(id),
                cards: SmallVec::from_slice(cards),
            };
            rows.hands = ids.into_iter().zip(hands).map(hand).collect();
        }
        Ok(rows)
    }
}
