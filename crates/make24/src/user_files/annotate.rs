//! The census columns for hands that a user brings.

use std::sync::Arc;

use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, ListArray, StringArray};
use make24_census::{Column, Columns, Game, Progress, Resources};
use make24_core::{
    Error, Hands, MAX_CARDS, Outcome, Result, Solver, Tuning, hand_text, orderings, refuse,
};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Appender;
use super::distinct::Distinct;
use super::layout::Item;
use crate::report::{counted, grouped};

/// What the program, a batch of rows and its encoding take.
const BASE_BYTES: usize = 48_000_000;
/// Tables of a few cards are cheaper to build again than to fetch from a memo that has outgrown
/// the processor's caches.
const SHARED_BYTES: usize = 256 << 20;

pub(crate) struct Annotator<'a> {
    game: &'a Game,
    resources: &'a Resources,
    columns: Columns,
    /// The user named no columns, so the first rows decide about `solutions`.
    by_default: bool,
    solver: Option<Solver>,
    hands: Hands,
    seen: Distinct,
    solvable: u64,
    unsolvable: u64,
}

impl<'a> Annotator<'a> {
    pub fn new(game: &'a Game, columns: Option<&str>, resources: &'a Resources) -> Result<Self> {
        let asked = match columns {
            None => Columns::parse("witness,expressions,solutions,complexity,difficulty")?,
            Some("all") => Columns::ALL,
            Some(text) => Columns::parse(text)?,
        };
        if resources.memory < BASE_BYTES + BASE_BYTES / 4 {
            refuse!("annotating needs about 60MB of memory; pass --memory 60MB or more");
        }
        Ok(Self {
            game,
            resources,
            columns: asked.with(Column::Hand).with(Column::Target).with(Column::Solvable),
            by_default: columns.is_none(),
            solver: None,
            hands: Hands::new(
                game.deck.clone(),
                if asked.has(Column::HandId) { MAX_CARDS } else { 0 },
            ),
            seen: Distinct::new((resources.memory - BASE_BYTES) / 4),
            solvable: 0,
            unsolvable: 0,
        })
    }

    fn start(&mut self, longest: usize, progress: &dyn Progress) -> Solver {
        if self.by_default && longest > 6 {
            progress.note("`solutions` is left out, since some hands have over 6 cards; --columns can ask for it");
            self.columns = self.columns.without(Column::Solutions);
        }
        let tuning =
            Tuning::within((self.resources.memory - BASE_BYTES) / 4 * 3, self.resources.threads);
        let tuning = Tuning { shared_bytes: tuning.shared_bytes.min(SHARED_BYTES), ..tuning };
        Solver::new(self.game.rules, self.columns.wanted(), tuning, self.resources.cancel.clone())
    }

    /// A null stands where the deck cannot deal the hand, or the number passes 64 bits.
    fn array(&self, column: Column, rows: &[Option<(&Item<'_>, Outcome)>]) -> ArrayRef {
        fn gather<'r, A: FromIterator<Option<T>>, T>(
            rows: &'r [Option<(&Item<'_>, Outcome)>],
            cell: impl Fn(&'r Item<'_>, &'r Outcome) -> Option<T>,
        ) -> Arc<A> {
            Arc::new(
                rows.iter()
                    .map(|row| row.as_ref().and_then(|(item, outcome)| cell(item, outcome)))
                    .collect(),
            )
        }
        let id = |cards: &[u64]| {
            (self.hands.count(cards.len()) < 1 << 63).then(|| self.hands.rank(cards))?
        };
        match column {
            Column::HandId => {
                gather::<Int64Array, _>(rows, |item, _| id(&item.cards).map(u64::cast_signed))
            }
            Column::Hand => gather::<StringArray, _>(rows, |item, _| Some(hand_text(&item.cards))),
            Column::Target => gather::<Int64Array, _>(rows, |item, _| Some(item.target)),
            Column::Solvable => {
                gather::<BooleanArray, _>(rows, |_, outcome| Some(outcome.solvable))
            }
            Column::Cards => {
                let lists = rows.iter().map(|row| {
                    row.as_ref().map(|row| row.0.cards.iter().map(|card| Some(card.cast_signed())))
                });
                Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists))
            }
            Column::Orderings => {
                gather::<Int64Array, _>(rows, |item, _| orderings(&item.cards).to_i64())
            }
            Column::Deals => gather::<Int64Array, _>(rows, |item, _| {
                self.game.deck.deals(&item.cards)?.to_i64().filter(|&deals| deals > 0)
            }),
            Column::Witness => gather::<StringArray, _>(rows, |_, outcome| {
                outcome.witness.as_ref().map(ToString::to_string)
            }),
            Column::Expressions => {
                gather::<Int64Array, _>(rows, |_, outcome| Some(outcome.expressions))
            }
            Column::Solutions => {
                gather::<Int64Array, _>(rows, |_, outcome| Some(outcome.solutions))
            }
            Column::Complexity => gather::<Float64Array, _>(rows, |_, outcome| outcome.complexity),
            Column::Difficulty => gather::<Float64Array, _>(rows, |_, outcome| outcome.difficulty),
        }
    }
}

impl Appender for Annotator<'_> {
    const ANSWERS: bool = false;

    fn append(
        &mut self,
        items: &mut [Result<Item<'_>>],
        progress: &dyn Progress,
    ) -> Result<Vec<(&'static str, ArrayRef)>> {
        let longest = items.iter().flatten().map(|item| item.cards.len()).max().unwrap_or(0);
        let solver = self.solver.take().unwrap_or_else(|| self.start(longest, progress));
        let (rules, wanted) = (&self.game.rules, self.columns.wanted());
        let solve = |slot: &mut Result<Item<'_>>| {
            let item = slot.as_ref().ok()?;
            let solved = Solver::check_size(rules, wanted, item.cards.len())
                .and_then(|()| solver.solve(&item.cards, &[item.target]));
            solved.map_err(|error: Error| *slot = Err(error)).ok()?.pop()
        };
        let outcomes: Vec<Option<Outcome>> = items.par_iter_mut().map(solve).collect();
        self.solver = Some(solver);
        self.resources.cancel.check()?;

        let rows: Vec<_> = items
            .iter()
            .zip(outcomes)
            .map(|(item, outcome)| item.as_ref().ok().zip(outcome))
            .collect();
        for (item, outcome) in rows.iter().flatten() {
            *if outcome.solvable { &mut self.solvable } else { &mut self.unsolvable } += 1;
            self.seen.insert(format!("{}={}", hand_text(&item.cards), item.target))?;
        }
        let columns: Vec<_> = self.columns.iter().collect();
        Ok(columns
            .into_par_iter()
            .map(|column| (column.name(), self.array(column, &rows)))
            .collect())
    }

    fn conclude(self) -> Result<(String, Value)> {
        let (solvable, unsolvable) = (self.solvable, self.unsolvable);
        let duplicates = solvable + unsolvable - self.seen.count()?;
        let phrase = format!(
            "{} solvable, {} unsolvable, {}",
            grouped(solvable),
            grouped(unsolvable),
            counted(duplicates, "duplicate")
        );
        Ok((
            phrase,
            json!({ "solvable": solvable, "unsolvable": unsolvable, "duplicates": duplicates }),
        ))
    }
}
