//! Weighs the x of `0*x` and `0/x`, which may be any value and may have more cards than any table.

use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::layer::{Layer, Part};
use super::weight::Weight;
use crate::assemble::Step;
use crate::outcome::Tally;
use crate::{Cancel, Result, Solver, Tuning, Wanted};

/// A count keeps negative values and often has a formula, and the scores do neither. So each has a
/// solver of its own.
pub(super) struct Absorber {
    counter: Option<Solver>,
    scorer: Option<Solver>,
    /// The steps of the easiest `0*x` or `0/x`, for each x that a witness has needed.
    easiest: DashMap<Part, Arc<[Step<f64>]>, FxBuildHasher>,
}

impl Absorber {
    pub fn new(layer: &Layer<'_>, wanted: Wanted, tuning: Tuning, cancel: &Cancel) -> Self {
        let tuning = Tuning { shared_bytes: tuning.shared_bytes / 2, ..tuning };
        let solver = |wanted, depth: usize| {
            Solver::new(
                layer.rules,
                wanted,
                Tuning { depth: depth.max(tuning.depth), ..tuning },
                cancel.clone(),
            )
        };
        let counts = Wanted { expressions: true, ..Wanted::NONE };
        let scores = Wanted { complexity: true, ..Wanted::NONE };
        Self {
            counter: wanted.expressions.then(|| solver(counts, 0)),
            // It builds the table of each part of x anyway, and the next x has many of them too.
            scorer: wanted.scores().then(|| solver(scores, layer.most_absorbed)),
            easiest: DashMap::default(),
        }
    }

    /// The weight of each sub-hand of `size` cards.
    pub fn weigh<W: Weight>(&self, layer: &Layer<'_>, size: usize) -> Result<Vec<W>> {
        let weigh = |id: u64| {
            let cards = layer.hands.unrank(size, id);
            let by = |solver: &Option<Solver>| {
                let Some(solver) = solver else { return Ok(Tally::NONE) };
                let [times, mut all] = solver.absorbed_by_zero(&cards)?;
                // `0*x` is also written `x*0`.
                all.include(times.repeated(2));
                Ok(all)
            };
            Ok(W::of_zeros(Tally { count: by(&self.counter)?.count, ..by(&self.scorer)? }))
        };
        (0..layer.hands.count(size)).into_par_iter().map(weigh).collect()
    }

    pub fn easiest(&self, layer: &Layer<'_>, part: Part) -> Result<Arc<[Step<f64>]>> {
        if let Some(known) = self.easiest.get(&part) {
            return Ok(known.clone());
        }
        let scorer = self.scorer.as_ref().expect("the easiest solution needs scores");
        let steps: Arc<[_]> = scorer.easiest_absorbed(&layer.cards_of(part))?.into();
        self.easiest.insert(part, steps.clone());
        Ok(steps)
    }
}
