//! Reads each hand's count, scores and easiest solution out of the finished totals of expressions.
//!
//! ```text
//! outcome[hand] = Σ labellings(s) · totals[s],   over the selections s of the hand's cards
//! ```
//!
//! A hand that must use all its cards has one selection. **Time** is one read for each selection and
//! target, and one trace for each witness.

pub mod settled;
mod trace;

use std::hint::select_unpredictable;
use std::iter::once;

use self::trace::Tracer;
use super::cells::Cells;
use super::graph::Graph;
use super::kernel::Element;
use super::semiring::Semiring;
use super::space::Selection;
use super::tables::Tables;
use crate::instructions::prefetch_at;
use crate::puzzle::OutcomeBuilder;
use crate::score::{Tally, ease_rank};
use crate::witness::SmallCards;
use crate::{Expression, Outcome};

/// A cell is fetched into the cache this many targets before its witness is traced.
const LOOKAHEAD: usize = 8;

/// The solutions of one hand for one target.
#[derive(Clone, Copy)]
struct Solved {
    tally: Tally,
    /// The position of the selection that has the easiest solution, and its number of cards.
    selection: usize,
    cards: usize,
}

impl Solved {
    const NONE: Self = Self { tally: Tally::NONE, selection: 0, cards: 0 };

    /// Adds the solutions of the selection that is at this position.
    #[inline(always)]
    fn include(&mut self, more: Tally, position: usize, selection: &Selection, is_scored: bool) {
        let is_easier = is_scored
            && ease_rank(more.best, selection.cards) < ease_rank(self.tally.best, self.cards);
        let old = (self.tally.best, self.selection, self.cards);
        let easiest = select_unpredictable(is_easier, (more.best, position, selection.cards), old);
        self.tally.include(more.repeated(selection.labellings));
        (self.tally.best, self.selection, self.cards) = easiest;
    }
}

/// See [`AnyTables::outcomes`](super::tables::AnyTables::outcomes).
pub fn outcomes<R: Semiring>(
    tables: &Tables<'_, R>,
    cells: &Cells,
    hands: &[&[u64]],
) -> Vec<Outcome> {
    let (problem, indexing) = (&tables.context.problem, &tables.context.space.hands);
    let targets = &problem.targets[..];
    let first_cells = Vec::from_iter((0..=problem.cards()).map(|cards| problem.first_cell(cards)));
    let first_cell = |selection: &Selection| {
        first_cells[selection.cards] + selection.id as usize * targets.len()
    };
    let (mut outcomes, mut solved) = (Vec::with_capacity(hands.len() * targets.len()), Vec::new());
    for &hand in hands {
        let selections = indexing.selections(hand, *problem.sizes.start() == hand.len());
        solved.clear();
        solved.resize(targets.len(), Solved::NONE);
        for (position, selection) in selections.iter().enumerate() {
            cells.each_tally(first_cell(selection), targets.len(), |target, more| {
                solved[target].include(more, position, selection, R::Element::SCORES > 0);
            });
        }

        let builder = OutcomeBuilder::new(hand, problem.wanted);
        // The cards of each selection are listed when a witness first needs them.
        let mut selected =
            vec![
                Vec::new();
                if problem.is_traced() && selections.len() > 1 { selections.len() } else { 0 }
            ];
        for (batch, target) in
            tables.batches.iter().flat_map(|batch| batch.targets.clone().map(move |at| (batch, at)))
        {
            let Solved { tally, selection, cards } = solved[target];
            // Unlike `push`, this builds the outcome in its place.
            outcomes.extend(once(tally).map(|tally| builder.outcome(tally)));
            if let Some(outcome) =
                outcomes.last_mut().filter(|_| problem.is_traced() && tally.count > 0)
            {
                if let Some(ahead) = solved.get(target + LOOKAHEAD) {
                    let cell = first_cell(&selections[ahead.selection]) + target + LOOKAHEAD;
                    prefetch_at(&tables.witnesses, cell);
                    cells.prefetch(cell);
                }
                if cards < hand.len() && selected[selection].is_empty() {
                    selected[selection] = indexing.hand(cards, selections[selection].id);
                }
                let cards = if cards < hand.len() { &selected[selection] } else { hand };
                let cell = first_cell(&selections[selection]) + target;
                let kept = tables.witnesses.get(cell).zip(SmallCards::new(cards));
                outcome.witness = match kept.and_then(|(kept, cards)| kept.get(cards)) {
                    Some(tokens) => Some(Expression::of(tokens, tables.semiring.graph().rules())),
                    None => Tracer::new(tables, &batch.outside)
                        .witness(cells.traceback(cell), tally.best, cards)
                        .inspect(|traced| {
                            kept.into_iter()
                                .for_each(|(kept, cards)| kept.keep(&traced.tokens, cards))
                        }),
                };
            }
        }
    }
    outcomes
}
