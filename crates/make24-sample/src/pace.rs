//! How long a sample should take, and how far it has come.
//!
//! No formula says how rare the puzzles that pass `--keep` are, so a few of each stratum are drawn and
//! solved on trial. A trial has strata of its own, and changes no row.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use make24_census::{Game, Progress, Silent, with_deadline};
use make24_core::Error::Cancelled;

use crate::filter::KeptOutcomes;
use crate::sides::Territory;
use crate::stratum::Stratum;
use crate::{Drawer, Drawn, Result, Sample, SampleError};

/// A trial draws more and more puzzles until it has taken this long, and is stopped at the limit.
const ENOUGH_TRIAL: Duration = Duration::from_millis(40);
const LONGEST_TRIAL: Duration = Duration::from_millis(500);
/// A trial draws at most one in this many of a stratum's puzzles.
const PUZZLES_PER_TRIED: usize = 16;

/// What a sample is expected to take.
#[derive(Clone, Copy, Default)]
pub struct Forecast {
    /// The seconds to find its puzzles.
    pub drawing: f64,
    /// The seconds to solve those for their columns.
    pub solving: f64,
    /// A trial ended before it had found and solved anything, so the sample may take far longer.
    pub is_lower_bound: bool,
}

/// Weighs the finds of each stratum by their time, so that one bar serves them all.
pub(crate) struct Pace<'p> {
    progress: &'p dyn Progress,
    pub forecast: Forecast,
    /// By hand size and by whether the puzzles are solvable, the share of the drawing that one find is.
    shares: Vec<((usize, bool), f64)>,
    done: Mutex<f64>,
}

impl<'p> Pace<'p> {
    fn untimed(progress: &'p dyn Progress) -> Self {
        Self { progress, forecast: Forecast::default(), shares: Vec::new(), done: Mutex::new(0.0) }
    }

    /// Tries each stratum, but for small ones unless it `tries_all`.
    pub fn new(drawer: Drawer<'_>, tries_all: bool, progress: &'p dyn Progress) -> Result<Self> {
        let (request, mut pace, mut all) = (drawer.request, Self::untimed(progress), 0.0);
        for (solvable, wanted) in request.kinds() {
            let share = wanted.div_ceil(request.games.len());
            let finds = request.levels_for(solvable)?.to_draw(share);
            let tried = (finds / PUZZLES_PER_TRIED).max(tries_all.into());
            for game in request.games.iter().filter(|_| wanted > 0) {
                let Forecast { drawing, solving, is_lower_bound } =
                    drawer.try_out(game, solvable, tried)?;
                pace.forecast.drawing += drawing * finds as f64;
                pace.forecast.solving += solving * share as f64;
                pace.forecast.is_lower_bound |= is_lower_bound;
                let weight = drawing.max(f64::EPSILON);
                pace.shares.push(((game.cards, solvable), weight));
                all += weight * finds as f64;
            }
        }
        pace.shares.iter_mut().for_each(|(_, weight)| *weight /= all);
        Ok(pace)
    }

    /// Reports some more finds.
    pub fn add(&self, cards: usize, solvable: bool, finds: usize) {
        let share = self.shares.iter().find(|(stratum, _)| *stratum == (cards, solvable));
        let mut done = self.done.lock().expect("no holder of this lock panics");
        *done += share.map_or(0.0, |(_, share)| share * finds as f64);
        self.progress.advance(*done);
    }
}

impl Drawer<'_> {
    /// What one puzzle of a stratum takes, by up to `most` of them.
    fn try_out(self, game: &Game, solvable: bool, most: usize) -> Result<Forecast> {
        let (mut each, pace) = (None, Pace::untimed(&Silent));
        let mut timed = |drawer: Drawer<'_>| {
            let (territory, kept) = (Territory::default(), KeptOutcomes::default());
            let drawing = drawer.drawing(solvable, &territory, most, &kept, &pace);
            let (mut stratum, begun) = (Stratum::new(game, &drawing), Instant::now());
            let mut sample = Sample::empty(drawer);
            let solver = sample.row_solver();
            while stratum.found.len() < most
                && stratum.end.is_none()
                && begun.elapsed() < ENOUGH_TRIAL
            {
                // Only the last round counts, since the first ones fill the tables that hands share.
                let (before, started) = (stratum.found.len(), Instant::now());
                stratum.fill((2 * before + 1).min(most))?;
                let (finds, drawn) = ((stratum.found.len() - before).max(1) as f64, Instant::now());
                let drawing = (drawn - started).as_secs_f64() / finds;
                each = each.or(Some(Forecast { drawing, solving: 0.0, is_lower_bound: true }));
                sample.outcomes = kept.take();
                let puzzles = stratum.found.keys().skip(before).cloned();
                let puzzles =
                    Vec::from_iter(puzzles.map(|puzzle| Drawn::unranked(puzzle, solvable)));
                sample.batch(&puzzles, 0, &solver)?;
                let solving = drawn.elapsed().as_secs_f64() / finds;
                each =
                    Some(Forecast { drawing, solving, is_lower_bound: stratum.found.is_empty() });
            }
            Ok(())
        };
        if most == 0 {
            return Ok(Forecast::default());
        }
        let outcome = with_deadline(self.resources, LONGEST_TRIAL, |resources| {
            timed(Drawer { resources, budget: self.budget.with_resources(resources), ..self })
        });
        self.resources.cancel.check()?;
        let stopped =
            Forecast { drawing: LONGEST_TRIAL.as_secs_f64(), solving: 0.0, is_lower_bound: true };
        match outcome {
            Ok(()) | Err(SampleError::Stopped(Cancelled) | SampleError::OutOfPatience { .. }) => {
                Ok(each.unwrap_or(stopped))
            }
            Err(error) => Err(error),
        }
    }
}
