//! Sets up the dealer, the solvers and the filters that draw one sample.

use make24_census::{Column, Columns, GivenHands, Resources};
use make24_core::{HandIds, RandomDealer};

use crate::filter::{Filter, KeptOutcomes};
use crate::pace::Pace;
use crate::sides::Territory;
use crate::stratum::Drawing;
use crate::{Excluded, Result, SampleRequest};

/// What all the strata of a sample share.
#[derive(Clone, Copy)]
pub(crate) struct Drawer<'d> {
    pub request: &'d SampleRequest,
    pub excluded: &'d Excluded,
    pub resources: &'d Resources,
    pub budget: GivenHands<'d>,
    pub dealer: &'d RandomDealer,
    pub hand_ids: Option<&'d HandIds>,
}

impl<'d> Drawer<'d> {
    /// Checks a request, and lets `work` draw for it beside a caller that holds `caller_bytes`.
    pub fn with<T>(
        request: &SampleRequest,
        excluded: &Excluded,
        resources: &Resources,
        caller_bytes: usize,
        work: impl FnOnce(Drawer<'_>) -> Result<T>,
    ) -> Result<T> {
        request.check()?;
        let (game, budget) = (request.largest_game(), request.budget(resources, caller_bytes)?);
        let (deck, cards, order) = (|| game.deck.clone(), game.cards, game.rules.order);
        let has_ids = request.columns_in_use().contains(Column::HandId);
        let hand_ids = has_ids.then(|| HandIds::new(deck(), cards, order));
        let dealer =
            &RandomDealer::new(deck(), cards, &game.holdings, request.options.chance, order);
        work(Drawer { request, excluded, resources, budget, dealer, hand_ids: hand_ids.as_ref() })
    }

    /// The drawing of up to `most` puzzles of one kind, with the sample's own seed.
    pub fn drawing(
        self,
        solvable: bool,
        territory: &'d Territory,
        most: usize,
        kept: &'d KeptOutcomes,
        pace: &'d Pace<'d>,
    ) -> Drawing<'d> {
        let Self { request, excluded, resources, budget, dealer, hand_ids } = self;
        let (keep, score) = (request.keep_for(solvable), request.score().filter(|_| solvable));
        let outcomes = (solvable && request.keeps_outcomes()).then_some(kept);
        let of_rows = outcomes.map_or(Columns::empty(), |_| request.solved_columns());
        let solver =
            budget.puzzle_solver(keep.columns() | Columns::from_iter(score) | of_rows, 1.0);
        Drawing {
            filter: Filter {
                solvable,
                keep,
                score,
                solver,
                excluded,
                territory,
                hand_ids,
                outcomes,
            },
            dealer,
            chance: request.options.chance,
            evens_targets: request.options.evens_targets,
            seed: request.seed,
            most,
            cancel: &resources.cancel,
            patience: request.options.patience(),
            pace,
        }
    }
}
