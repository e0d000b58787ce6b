//! The index space, which is the only part of the join that knows how sub-hands combine.
//!
//! Each term of a polynomial belongs to a sub-hand, and sub-hands of one size have dense ids. To
//! multiply two terms is to find the id of the union of their sub-hands.
//!
//! **Time** is about one array read for a union, since unions are found a row at a time.
//! **Memory** is two words for each pair of sub-hands whose unions are tabulated.

mod multisets;
mod sequences;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::multisets::MultisetSpace;
use self::sequences::SequenceSpace;
use super::problem::Problem;
use crate::Order;

/// Names a table, and so the ids that its terms have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub is_outside: bool,
    pub cards: usize,
}

impl Shape {
    pub fn inside(cards: usize) -> Self {
        Self { is_outside: false, cards }
    }

    pub fn outside(cards: usize) -> Self {
        Self { is_outside: true, cards }
    }

    /// The pairs of shapes whose edges lead to a table of this shape.
    pub fn operands(self) -> impl Iterator<Item = [Self; 2]> {
        let seconds = 1..=if self.is_outside { self.cards } else { self.cards / 2 };
        seconds
            .map(move |second| [Self { cards: self.cards - second, ..self }, Self::inside(second)])
    }

    /// The shape that makes a whole hand of `cards` with this one.
    pub fn complement(self, cards: usize) -> Self {
        Self { is_outside: !self.is_outside, cards: cards - self.cards }
    }
}

/// Where the second sub-hand of a union goes, as against the first one or the first one's hole.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    After,
    Before,
    /// The sub-hand fills the hole, which makes a whole hand.
    InHole,
}

/// Describes the table of the unions of each id of one shape with each sub-hand of some size.
#[derive(Clone, Copy)]
pub struct Union {
    pub first: Shape,
    pub second_cards: usize,
    pub place: Place,
    /// The first shape has the rows of the table, and the second has its columns.
    pub has_first_in_rows: bool,
}

impl Union {
    /// The shapes of the rows and of the columns.
    pub fn axes(self) -> [Shape; 2] {
        let second = Shape::inside(self.second_cards);
        if self.has_first_in_rows { [self.first, second] } else { [second, self.first] }
    }
}

/// Some columns of a table of unions. Rows are quickest in ascending order.
pub trait UnionRows {
    /// An id past the last stands for a union that the deck cannot deal.
    fn row(&mut self, row: usize) -> &[u32];

    /// Replaces each of a few columns with its union in this row.
    fn look_up(&mut self, row: usize, columns: &mut [u32]) {
        let unions = self.row(row);
        columns.iter_mut().for_each(|column| *column = unions[*column as usize]);
    }
}

/// Some cards of a hand that a solution may use.
#[derive(Clone, Copy)]
pub struct Selection {
    pub cards: usize,
    pub id: u32,
    /// The join does not tell equal cards apart, so each of its expressions stands for this many.
    pub labellings: u64,
}

/// Numbers the hands of one deck, of every size up to a greatest.
pub trait Indexing: Send + Sync {
    fn count(&self, shape: Shape) -> usize;
    fn hand(&self, cards: usize, id: u32) -> Vec<u64>;
    /// The id of the hand that is written with these cards from left to right, if there is one.
    fn id(&self, cards: &[u64]) -> Option<u32>;
    fn unions(&self, union: Union, columns: Range<usize>) -> Box<dyn UnionRows + '_>;
    /// The selections of a hand. If it must `use_all` its cards, the only one is the hand itself.
    fn selections(&self, hand: &[u64], use_all: bool) -> SmallVec<[Selection; 1]>;
}

/// Every union of two shapes, row by row.
pub struct UnionTable {
    pub ids: Vec<u32>,
    pub row_length: usize,
}

/// The unions of two shapes, by their place and then by whether the first shape is in the rows.
pub type UnionTables = Arc<[[UnionTable; 2]]>;

/// The ids of one problem. An outside tree leads to one of several targets, so its id, and that of
/// the whole hand which it makes, is `id of the cards × targets + position of the target`.
pub struct IndexSpace<'g> {
    pub hands: Box<dyn Indexing + 'g>,
    pub targets: usize,
    order: Order,
    tables: Mutex<FxHashMap<[Shape; 2], UnionTables>>,
}

impl<'g> IndexSpace<'g> {
    pub fn new(problem: &Problem<'g>) -> Self {
        let Problem { hands, order, .. } = problem.clone();
        let hands: Box<dyn Indexing> = match order {
            Order::Any => Box::new(MultisetSpace::new(hands, problem.cards())),
            Order::Fixed => Box::new(SequenceSpace { deck: hands.deck().clone() }),
        };
        Self { hands, targets: problem.batch_targets(), order, tables: Mutex::default() }
    }

    pub fn count(&self, shape: Shape) -> usize {
        self.hands.count(shape) * if shape.is_outside { self.targets } else { 1 }
    }

    /// The places of a second operand that give different unions. Each is at the position of its
    /// [`Place`].
    pub fn places(&self) -> &'static [Place] {
        if self.order.is_fixed() { &[Place::After, Place::Before] } else { &[Place::After] }
    }

    /// Some columns of a table of unions. A union that the deck cannot deal gets one of the `targets`
    /// ids that follow the last.
    pub fn unions(&self, union: Union, columns: Range<usize>) -> Box<dyn UnionRows + '_> {
        let targets = self.targets;
        if targets == 1 || !union.first.is_outside {
            return self.hands.unions(union, columns);
        }
        let plain_columns = match union.has_first_in_rows {
            true => columns.clone(),
            false => columns.start / targets..columns.end.div_ceil(targets),
        };
        Box::new(TargetedRows {
            plain: self.hands.unions(union, plain_columns),
            targets,
            first_target: (!union.has_first_in_rows).then_some(columns.start % targets),
            ids: vec![0; columns.len()],
        })
    }

    /// The whole tables of two shapes, which are computed once.
    pub fn tables(&self, [first, second]: [Shape; 2]) -> UnionTables {
        let table = |place, has_first_in_rows| {
            let union = Union { first, second_cards: second.cards, place, has_first_in_rows };
            let [rows, row_length] = union.axes().map(|shape| self.count(shape));
            let mut unions = self.unions(union, 0..row_length);
            let mut ids = Vec::with_capacity(rows * row_length);
            (0..rows).for_each(|row| ids.extend_from_slice(unions.row(row)));
            UnionTable { ids, row_length }
        };
        let compute = || {
            self.places().iter().map(|&place| [table(place, false), table(place, true)]).collect()
        };
        let mut tables = self.tables.lock().expect("a panic ends the whole join");
        tables.entry([first, second]).or_insert_with(compute).clone()
    }
}

struct TargetedRows<'s> {
    plain: Box<dyn UnionRows + 's>,
    targets: usize,
    /// The target of the first column, where the columns are the outside trees.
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
