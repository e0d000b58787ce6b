//! Reads each hand's count, scores and easiest solution out of a finished layer of expressions.
//!
//! Where cards may be left out, a hand adds up the cells of all its selections.

use std::hint::select_unpredictable;

use super::course::{Course, Progress, TaskId};
use super::engine::Engine;
use super::layer::{Layer, Means};
use super::totals::Cells;
use super::trace::Tracer;
use crate::instructions::prefetch_at;
use crate::join::graph::Graph;
use crate::join::space::Selection;
use crate::join::weights::Weights;
use crate::puzzle::OutcomeBuilder;
use crate::score::{Tally, ease_rank};
use crate::{Expression, Outcome, Result, Solver, Wanted};

/// How many targets ahead the cells are fetched into the cache.
const LOOKAHEAD: usize = 8;

/// An [`Engine`] of expressions, whatever its graph and its weights.
pub(in crate::join) trait Weighing: Send + Sync {
    fn layer(&self) -> &Layer<'_>;

    fn run(&self, course: &Course<'_>, id: TaskId, progress: Progress, means: &Means)
    -> Result<()>;

    /// The outcome for each hand and target, once `cells` hold every share. `referee` gives a witness
    /// whose steps fit together in several ways that are all as easy.
    fn read(
        &self,
        cells: &Cells,
        hands: &[&[u64]],
        wanted: Wanted,
        referee: &Solver,
    ) -> Result<Vec<Outcome>>;
}

/// The solutions of a hand for one target.
#[derive(Clone, Copy)]
struct Solved {
    tally: Tally,
    /// The position of the selection that has the easiest, and its size.
    selection: usize,
    cards: usize,
}

impl<W: Weights<C, S>, const C: usize, const S: usize> Weighing for Engine<'_, W, C, S> {
    fn layer(&self) -> &Layer<'_> {
        &self.layer
    }

    fn run(
        &self,
        course: &Course<'_>,
        id: TaskId,
        progress: Progress,
        means: &Means,
    ) -> Result<()> {
        Engine::run(self, course, id, progress, means)
    }

    fn read(
        &self,
        cells: &Cells,
        hands: &[&[u64]],
        wanted: Wanted,
        referee: &Solver,
    ) -> Result<Vec<Outcome>> {
        let (layer, targets, graph) = (&self.layer, &self.layer.targets[..], self.weights.graph());
        let first_cells = Vec::from_iter((0..=layer.cards()).map(|cards| layer.first_cell(cards)));
        let first_cell = |selection: &Selection| {
            first_cells[selection.cards] + selection.id as usize * targets.len()
        };
        let (mut outcomes, mut solved) =
            (Vec::with_capacity(hands.len() * targets.len()), Vec::new());
        for &hand in hands {
            let selections = self.space.selections(hand, *layer.sizes.start() == hand.len());
            solved.clear();
            solved.resize(targets.len(), Solved { tally: Tally::NONE, selection: 0, cards: 0 });
            for (number, selection) in selections.iter().enumerate() {
                cells.each_tally(first_cell(selection), targets.len(), |target, more| {
                    let solved = &mut solved[target];
                    let is_easier = S > 0
                        && ease_rank(more.best, selection.cards)
                            < ease_rank(solved.tally.best, solved.cards);
                    let easiest = select_unpredictable(
                        is_easier,
                        (more.best, number, selection.cards),
                        (solved.tally.best, solved.selection, solved.cards),
                    );
                    solved.tally.include(more.repeated(selection.labellings));
                    (solved.tally.best, solved.selection, solved.cards) = easiest;
                });
            }

            let builder = OutcomeBuilder::new(hand, wanted);
            let mut used = vec![Vec::new(); if layer.is_traced { selections.len() } else { 0 }];
            for block in &self.blocks {
                for target in block.targets.clone() {
                    if let Some(ahead) = solved.get(target + LOOKAHEAD).filter(|_| layer.is_traced)
                    {
                        let cell = first_cell(&selections[ahead.selection]) + target + LOOKAHEAD;
                        prefetch_at(&self.witnesses, cell);
                        cells.prefetch(cell);
                    }
                    let Solved { tally, selection: number, cards } = solved[target];
                    let mut outcome = builder.outcome(tally);
                    if layer.is_traced && outcome.solvable {
                        let selection = &selections[number];
                        if cards < hand.len() && used[number].is_empty() {
                            used[number] = self.space.hand(cards, selection.id);
                        }
                        let cards = if cards < hand.len() { &used[number] } else { hand };
                        let (cell, tracer) = (first_cell(selection) + target, || {
                            Tracer::new(graph, [&self.reach, &block.need])
                        });
                        let kept = self.witnesses.get(cell);
                        outcome.witness = match kept.and_then(|kept| kept.tokens(cards)) {
                            Some(tokens) => Some(Expression::new(tokens.collect(), graph.rules())),
                            None => {
                                let traced = tracer().witness(cells.clue(cell), tally.best, cards);
                                kept.zip(traced.as_ref())
                                    .into_iter()
                                    .for_each(|(kept, traced)| kept.keep(&traced.tokens, cards));
                                traced
                            }
                        };
                        if outcome.witness.is_none() {
                            outcome.witness = referee
                                .solve(hand, &targets[target..=target])?
                                .swap_remove(0)
                                .witness;
                        }
                    }
                    outcomes.push(outcome);
                }
            }
        }
        Ok(outcomes)
    }
}
