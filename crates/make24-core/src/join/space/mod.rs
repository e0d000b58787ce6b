//! The hand space: the one part of the join that knows how sub-hands unite.
//!
//! A term of a polynomial is the id of a sub-hand, or of a *context*: the cards of an expression
//! for the target that has a hole in it. To multiply two terms is to find the id of their union.
//!
//! **Time** is about one array read for each union, since they are found a row at a time.
//! **Memory** is a word for each smaller hand and value with multisets, and none with sequences.

mod multisets;
mod sequences;

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use self::multisets::MultisetSpace;
use self::sequences::SequenceSpace;
use crate::{Multisets, Order};

/// What the ids of a level are of.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub is_context: bool,
    pub cards: usize,
}

impl Shape {
    pub fn hand(cards: usize) -> Self {
        Self { is_context: false, cards }
    }

    pub fn context(cards: usize) -> Self {
        Self { is_context: true, cards }
    }

    /// The shape that makes a whole hand of `cards` with this one.
    pub fn complement(self, cards: usize) -> Self {
        Self { is_context: !self.is_context, cards: cards - self.cards }
    }
}

/// Where a sub-hand goes, as against another one or the hole of a context.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    After,
    Before,
    /// The sub-hand fills the hole, which leaves a hand.
    Inside,
}

/// Each id of one shape with each sub-hand of some size, as a table.
#[derive(Clone, Copy)]
pub(super) struct Union {
    pub first: Shape,
    pub second_cards: usize,
    pub place: Place,
    /// The table has a row for each of the first, and not a column.
    pub has_first_in_rows: bool,
}

impl Union {
    /// The shapes of the rows and of the columns.
    pub fn axes(self) -> [Shape; 2] {
        let second = Shape::hand(self.second_cards);
        if self.has_first_in_rows { [self.first, second] } else { [second, self.first] }
    }
}

/// Some columns of a table of unions. Rows are quickest in ascending order.
pub(super) trait UnionRows {
    /// An id past the last stands for a union that the deck cannot deal.
    fn row(&mut self, row: usize) -> &[u32];
}

/// Some cards of a hand that a solution may use.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    pub cards: usize,
    pub id: u32,
    /// The join takes equal cards for the same card. This many expressions are then one.
    pub labellings: u64,
}

/// The hands of one deck, of every size up to a greatest.
pub(super) trait Space: Send + Sync {
    fn count(&self, shape: Shape) -> usize;
    /// The places beside a sub-hand that give different unions.
    fn places(&self) -> &'static [Place];
    fn hand(&self, cards: usize, id: u32) -> Vec<u64>;
    /// The id of the hand that is written with these cards from left to right, if there is one.
    fn id(&self, cards: &[u64]) -> Option<u32>;
    fn unions(&self, union: Union, columns: Range<usize>) -> Box<dyn UnionRows + '_>;
    /// The selections of a hand, which is the only one if it must `use_all` its cards.
    fn selections(&self, hand: &[u64], use_all: bool) -> SmallVec<[Selection; 1]>;
}

/// The space of hands of up to `cards` cards.
pub(super) fn new<'g>(
    hands: Cow<'g, Multisets>,
    cards: usize,
    order: Order,
) -> Box<dyn Space + 'g> {
    match order {
        Order::Any => Box::new(MultisetSpace::new(hands, cards)),
        Order::Fixed => Box::new(SequenceSpace::new(hands.deck().clone())),
    }
}

/// A space for several targets at once. The target is one more variable of a context, and of the
/// hand that fills it, whose ids are `id × targets + target`.
#[derive(Clone, Copy)]
pub(super) struct Targeted<'s> {
    pub space: &'s dyn Space,
    pub targets: usize,
}

impl<'s> Targeted<'s> {
    pub fn count(self, shape: Shape) -> usize {
        self.space.count(shape) * if shape.is_context { self.targets } else { 1 }
    }

    /// As [`Space::unions`]. A union that the deck cannot deal is under `targets` past the last id.
    pub fn unions(self, union: Union, columns: Range<usize>) -> Box<dyn UnionRows + 's> {
        let Self { space, targets } = self;
        if targets == 1 || !union.first.is_context {
            return space.unions(union, columns);
        }
        let plain_columns = match union.has_first_in_rows {
            true => columns.clone(),
            false => columns.start / targets..columns.end.div_ceil(targets),
        };
        Box::new(TargetedRows {
            plain: space.unions(union, plain_columns),
            targets,
            first_target: (!union.has_first_in_rows).then_some(columns.start % targets),
            ids: vec![0; columns.len()],
        })
    }

    /// The whole table, row by row.
    pub fn table(self, union: Union) -> Vec<u32> {
        let [rows, columns] = union.axes().map(|shape| self.count(shape));
        let (mut unions, mut table) =
            (self.unions(union, 0..columns), Vec::with_capacity(rows * columns));
        (0..rows).for_each(|row| table.extend_from_slice(unions.row(row)));
        table
    }
}

struct TargetedRows<'s> {
    plain: Box<dyn UnionRows + 's>,
    targets: usize,
    /// The target of the first column, where the columns are the contexts.
    first_target: Option<usize>,
    ids: Vec<u32>,
}

impl UnionRows for TargetedRows<'_> {
    fn row(&mut self, row: usize) -> &[u32] {
        let targets = self.targets as u32;
        let with_target =
            |plain: u32, target: u32| plain.wrapping_mul(targets).wrapping_add(target);
        if let Some(first_target) = self.first_target {
            let (mut ids, mut start) = (self.ids.iter_mut(), first_target as u32);
            for &plain in self.plain.row(row) {
                (start..targets)
                    .zip(&mut ids)
                    .for_each(|(target, id)| *id = with_target(plain, target));
                start = 0;
            }
        } else {
            let (plain, target) = (self.plain.row(row / self.targets), (row % self.targets) as u32);
            self.ids
                .iter_mut()
                .zip(plain)
                .for_each(|(id, &plain)| *id = with_target(plain, target));
        }
        &self.ids
    }
}
