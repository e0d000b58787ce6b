//! Solved rows, and how each kind of cell becomes Arrow.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, ListArray, StringArray,
};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};
use make24_core::{Card, HandIds, Made, Outcome, Solvable, parallel, whole, write_hand};
use num_bigint::BigUint;
use smallvec::SmallVec;

use super::{Cells, Column, HandNumber, Weighting};
use crate::{Analysis, Game, Rate, Summary};

#[derive(Clone, Default)]
pub struct Hand<C = u64> {
    /// The hand's id, if the deck can deal it.
    pub id: Option<u64>,
    /// Sorted, unless the order is fixed. With none, it stands for a user's row that could not be
    /// solved, and is all null.
    pub cards: SmallVec<[C; 6]>,
}

impl<C: Card> Hand<C> {
    /// A hand that a user gave, which was not dealt in order.
    pub fn given(cards: &[C], hand_ids: Option<&HandIds>) -> Self {
        Self { id: hand_ids.and_then(|hand_ids| hand_ids.id(cards)), cards: cards.into() }
    }

    pub(super) fn number(&self, which: HandNumber, game: &Game<C::Target>) -> Option<i64> {
        match which {
            _ if self.cards.is_empty() => None,
            HandNumber::Id => self.id?.try_into().ok(),
            HandNumber::Orderings => game.orderings(&self.cards).to_i64(),
            HandNumber::Deals => game.deals(&self.cards)?.to_i64().filter(|&deals| deals > 0),
        }
    }

    /// The cards, or none if any is a fraction.
    fn whole_cards(&self) -> &[C] {
        if self.cards.iter().all(|card| card.value().is_integer()) { &self.cards } else { &[] }
    }
}

pub enum RowTargets<'t> {
    /// Each hand has a row for each of these targets.
    Shared(&'t [i64]),
    /// Each hand has one row, with its own target, or with a null for a fraction.
    OneEach(Int64Array),
    /// Each hand has one row, which sums up these targets.
    SummedByHand(&'t [i64]),
    /// Each target has one row, from these totals. There are no hands.
    SummedByTarget(&'t [i64], &'t Summary),
}

/// Rows in order of hand, then target.
pub struct Rows<'g, C: Card = u64> {
    /// `hand_id` and `deals` refer to its deck.
    pub game: &'g Game<C::Target>,
    pub hands: Vec<Hand<C>>,
    pub targets: RowTargets<'g>,
    /// Whether each hand makes each of its targets.
    pub solvable: Solvable,
    /// Each row's outcome, unless no column needs more than `solvable`.
    pub outcomes: Vec<Outcome>,
    /// Each row's analysis, if any column needs one.
    pub analyses: Vec<Analysis>,
}

impl<'g, C: Card> Rows<'g, C> {
    pub fn new(game: &'g Game<C::Target>, targets: RowTargets<'g>) -> Self {
        let each = match targets {
            RowTargets::OneEach(_) => 1,
            RowTargets::Shared(all)
            | RowTargets::SummedByHand(all)
            | RowTargets::SummedByTarget(all, _) => all.len(),
        };
        Self {
            game,
            targets,
            hands: Vec::new(),
            solvable: Solvable::new(each),
            outcomes: Vec::new(),
            analyses: Vec::new(),
        }
    }

    /// The steps of each row's witness, as a chain that `grade` accepts.
    pub fn steps(&self) -> StringArray {
        let chain = |outcome: &Outcome| Some(outcome.witness.as_ref()?.chain(&self.game.rules));
        parallel::map(&self.outcomes, chain).into()
    }

    fn rows_per_hand(&self) -> usize {
        match &self.targets {
            RowTargets::Shared(targets) => targets.len(),
            RowTargets::OneEach(_)
            | RowTargets::SummedByHand(_)
            | RowTargets::SummedByTarget(..) => 1,
        }
    }

    fn targets(&self) -> &[i64] {
        match &self.targets {
            RowTargets::Shared(targets)
            | RowTargets::SummedByHand(targets)
            | RowTargets::SummedByTarget(targets, _) => targets,
            RowTargets::OneEach(targets) => targets.values(),
        }
    }

    /// Each hand, with whether it makes each of its targets.
    pub fn by_hand(&self) -> impl Iterator<Item = (&Hand<C>, Made<'_>)> {
        self.hands.iter().zip(self.solvable.by_hand())
    }

    /// One cell for each target, from one of its rates.
    fn of_targets<T>(&self, weighting: Weighting, cell: impl Fn(&Rate) -> T) -> Vec<T> {
        let RowTargets::SummedByTarget(targets, summary) = self.targets else {
            unreachable!("only a census by target has such a column")
        };
        (0..targets.len()).map(|at| cell(weighting(&summary.target_rates(at)))).collect()
    }

    /// Null for the rows of each hand that fails `is_valid`.
    fn nulls_by_hand(&self, is_valid: impl Iterator<Item = bool> + Clone) -> Option<NullBuffer> {
        let has_null = is_valid.clone().any(|valid| !valid);
        has_null.then(|| is_valid.flat_map(|valid| repeat_n(valid, self.rows_per_hand())).collect())
    }

    pub fn array(&self, column: Column) -> ArrayRef {
        let repeats = self.rows_per_hand();
        let rows = match self.targets {
            RowTargets::SummedByTarget(targets, _) => targets.len(),
            RowTargets::Shared(_) | RowTargets::OneEach(_) | RowTargets::SummedByHand(_) => {
                self.hands.len() * repeats
            }
        };
        let total = |count: &BigUint| i64::try_from(count).expect("the plan checked the totals");
        let nulls = match self.targets {
            RowTargets::OneEach(_) => {
                self.nulls_by_hand(self.hands.iter().map(|hand| !hand.cards.is_empty()))
            }
            _ => None,
        };
        let wholes =
            |cells: Vec<i64>, nulls| Arc::new(Int64Array::new(cells.into(), nulls)) as ArrayRef;
        match column.definition().cells {
            Cells::HandText => Arc::new(self.hand_texts(nulls)),
            Cells::HandList => {
                let hands = self.hands.iter().map(Hand::whole_cards);
                let nulls = self.nulls_by_hand(hands.clone().map(|cards| !cards.is_empty()));
                let lists = hands.flat_map(|cards| repeat_n(cards, repeats));
                let offsets = OffsetBuffer::from_lengths(lists.clone().map(<[C]>::len));
                let cards =
                    wholes(lists.flatten().filter_map(|card| whole(card.value())).collect(), None);
                let item = Field::new_list_field(DataType::Int64, true);
                Arc::new(ListArray::new(item.into(), offsets, cards, nulls))
            }
            Cells::Game => Arc::new(StringArray::new_repeated(self.game.label(), rows)),
            Cells::Size if self.hands.is_empty() => {
                wholes(vec![self.game.cards as i64; rows], None)
            }
            Cells::Size => {
                let sizes =
                    self.hands.iter().flat_map(|hand| repeat_n(hand.cards.len() as i64, repeats));
                wholes(sizes.collect(), nulls)
            }
            Cells::Target => match &self.targets {
                RowTargets::Shared(targets) => wholes(targets.repeat(self.hands.len()), nulls),
                RowTargets::OneEach(targets) => wholes(
                    self.targets().into(),
                    NullBuffer::union(targets.nulls(), nulls.as_ref()),
                ),
                RowTargets::SummedByHand(_) | RowTargets::SummedByTarget(..) => {
                    wholes(self.targets().into(), nulls)
                }
            },
            Cells::Solvable => {
                let mut flags = BooleanBufferBuilder::new(rows);
                for made in self.solvable.by_hand() {
                    for (start, &word) in (0..repeats).step_by(64).zip(made.words()) {
                        flags.append_word(word, (repeats - start).min(64));
                    }
                }
                Arc::new(BooleanArray::new(flags.finish(), nulls))
            }
            Cells::OfHand(which) => {
                let of_hands =
                    Vec::from_iter(self.hands.iter().map(|hand| hand.number(which, self.game)));
                let mut cells = Vec::with_capacity(rows);
                of_hands.iter().for_each(|cell| cells.extend(repeat_n(cell.unwrap_or(0), repeats)));
                wholes(cells, self.nulls_by_hand(of_hands.iter().map(Option::is_some)))
            }
            Cells::Count(cell) => wholes(self.outcomes.iter().map(cell).collect(), nulls),
            Cells::Score(cell) => {
                Arc::new(self.outcomes.iter().map(cell).collect::<Float64Array>())
            }
            Cells::NoviceDifficulty => {
                let hands = self.hands.iter().flat_map(|hand| repeat_n(&hand.cards, repeats));
                let results = self.outcomes.iter().zip(&self.analyses);
                let cells = hands.zip(results).map(|(cards, (outcome, analysis))| {
                    outcome.novice_difficulty(cards, analysis.needs_division)
                });
                Arc::new(cells.collect::<Float64Array>())
            }
            Cells::Witness => Arc::new(self.witnesses()),
            Cells::Analysed(cell) => {
                Arc::new(self.analyses.iter().map(cell).collect::<Int64Array>())
            }
            Cells::Needs => {
                let mut lists = ListBuilder::new(StringBuilder::new());
                lists.extend(
                    self.analyses
                        .iter()
                        .map(|analyses| Some(analyses.needs.as_ref()?.iter().map(Some))),
                );
                Arc::new(lists.finish())
            }
            Cells::TargetsMade => {
                wholes(self.solvable.by_hand().map(|made| made.count() as i64).collect(), None)
            }
            Cells::FirstMissed => {
                let first = |made: Made<'_>| Some(self.targets()[made.missed().next()?]);
                Arc::new(self.solvable.by_hand().map(first).collect::<Int64Array>())
            }
            Cells::Rate(weighting) => {
                Arc::new(Float64Array::from(self.of_targets(weighting, Rate::fraction)))
            }
            Cells::Solved(weighting) => {
                wholes(self.of_targets(weighting, |rate| total(&rate.solvable)), None)
            }
            Cells::OutOf(weighting) => {
                wholes(self.of_targets(weighting, |rate| total(&rate.of)), None)
            }
        }
    }

    fn witnesses(&self) -> StringArray {
        let mut all = Vec::new();
        let witnesses = self.outcomes.iter().map(|outcome| outcome.witness.as_ref());
        let offsets = OffsetBuffer::from_lengths(witnesses.clone().map(|witness| {
            let start = all.len();
            witness.into_iter().for_each(|witness| witness.append_to(&mut all));
            all.len() - start
        }));
        let nulls = NullBuffer::from_iter(witnesses.map(|witness| witness.is_some()));
        let nulls = (nulls.null_count() > 0).then_some(nulls);
        StringArray::new(offsets, all.into(), nulls)
    }

    fn hand_texts(&self, nulls: Option<NullBuffer>) -> StringArray {
        let repeats = self.rows_per_hand();
        let mut all = String::new();
        let mut ends = Vec::with_capacity(self.hands.len() * repeats + 1);
        ends.push(0);
        for hand in &self.hands {
            let start = all.len();
            write_hand(&hand.cards, &mut all);
            let length = all.len() - start;
            if repeats > 1 {
                all += &all[start..].repeat(repeats - 1);
            }
            assert!(i32::try_from(all.len()).is_ok(), "the planner keeps a hand's rows under 2 GB");
            // That covers these, which are much of the time of a census of many targets.
            ends.extend(
                (1..repeats + 1).map(|k| k.wrapping_mul(length).wrapping_add(start) as i32),
            );
        }
        StringArray::new(OffsetBuffer::new(ends.into()), all.into_bytes().into(), nulls)
    }
}
