//! The lists of forms that one thread keeps from hand to hand.

use rustc_hash::FxHashMap;

use super::forms::{FORM_BYTES, Forms, Handle};
use super::memo::{Negatives, ValueTable};
use super::quota::hashed_bytes;
use crate::number::{Exact, Fractions, Number};

/// The forms of one value of some cards: a stretch of one of a workspace's two lists.
#[derive(Clone, Copy)]
pub(super) struct List {
    kept: bool,
    start: u32,
    end: u32,
}

impl List {
    pub const EMPTY: Self = Self { kept: false, start: 0, end: 0 };

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Where the list of one value of a small sub-hand is remembered.
#[derive(Clone, Copy)]
pub(super) struct Slot(pub usize);

/// Each form comes with a trail `T` of the expressions that have it.
pub(super) struct Workspace<T> {
    pub forms: Forms,
    /// The lists of this hand alone, end to end.
    passing: Vec<(Handle, T)>,
    /// The lists of small sub-hands, which other hands share.
    kept: Vec<(Handle, T)>,
    /// For each table, by its id, the slot of its first entry.
    first_slots: FxHashMap<u64, usize>,
    /// For each small sub-hand that has been met without a table, its position in `untabled_slots`.
    untabled: FxHashMap<(Negatives, Fractions), usize>,
    /// The slots of each such sub-hand, by the room for unary operators and the value.
    untabled_slots: Vec<FxHashMap<(u8, Exact), Slot>>,
    untabled_bytes: usize,
    /// The start and end of each slot's list. An end of 0 means that it is not made yet.
    slots: Vec<(u32, u32)>,
}

impl<T> Workspace<T> {
    /// A workspace that keeps the forms of up to this many leaves.
    pub fn new(kept_leaves: usize) -> Self {
        let (passing, kept, first_slots, untabled, untabled_slots, slots) = Default::default();
        let (forms, untabled_bytes) = (Forms { kept_leaves, ..Forms::default() }, 0);
        Self { forms, passing, kept, first_slots, untabled, untabled_slots, untabled_bytes, slots }
    }

    /// Forgets the last hand, and everything once it holds more than `bytes`.
    pub fn trim(&mut self, bytes: usize) {
        self.forms.passing.clear();
        self.passing.clear();
        let forms = self.forms.kept.len() + self.forms.passing.capacity();
        let listed = self.kept.capacity() + self.passing.capacity() + self.slots.capacity();
        let held = forms * FORM_BYTES
            + listed * size_of::<(u32, u32)>()
            + self.untabled_bytes
            + self.first_slots.len() * hashed_bytes::<(u64, usize)>();
        if held > bytes {
            *self = Self::new(self.forms.kept_leaves);
        }
    }

    /// The slot of a table's first entry, which those of the others follow.
    pub fn first_slot<N>(&mut self, table: &ValueTable<N>) -> Slot {
        Slot(*self.first_slots.entry(table.id).or_insert_with(|| {
            let first = self.slots.len();
            self.slots.resize(first + table.values.len(), (0, 0));
            first
        }))
    }

    /// The number by which [`untabled_slot`](Self::untabled_slot) knows some cards that have no table.
    pub fn untabled_number(&mut self, negatives: Negatives, cards: Fractions) -> usize {
        *self.untabled.entry((negatives, cards)).or_insert_with(|| {
            self.untabled_bytes += hashed_bytes::<((Negatives, Fractions), usize)>();
            self.untabled_slots.push(FxHashMap::default());
            self.untabled_slots.len() - 1
        })
    }

    /// The slot of one value of those cards.
    #[inline]
    pub fn untabled_slot(&mut self, number: usize, room: u8, value: Exact) -> Slot {
        *self.untabled_slots[number].entry((room, value)).or_insert_with_key(|(_, value)| {
            self.untabled_bytes += hashed_bytes::<((u8, Exact), Slot)>() + value.heap_bytes();
            self.slots.push((0, 0));
            Slot(self.slots.len() - 1)
        })
    }

    #[inline]
    pub fn kept_at(&self, slot: Slot) -> Option<List> {
        let (start, end) = self.slots[slot.0];
        (end > 0).then_some(List { kept: true, start, end })
    }

    /// Stores a list, for this hand alone unless it has a slot.
    pub fn add(&mut self, mut forms: Vec<(Handle, T)>, slot: Option<Slot>) -> List {
        let all = if slot.is_some() { &mut self.kept } else { &mut self.passing };
        let position = |length: usize| u32::try_from(length).expect("forms are under a budget");
        let start = position(all.len());
        all.append(&mut forms);
        let end = position(all.len());
        if let Some(Slot(at)) = slot {
            self.slots[at] = (start, end);
        }
        List { kept: slot.is_some(), start, end }
    }

    /// The contents of some lists, beside the forms, which can still be added to.
    #[inline]
    pub fn open<const K: usize>(&mut self, lists: [List; K]) -> (&mut Forms, [&[(Handle, T)]; K]) {
        let contents = |list: List| {
            let all = if list.kept { &self.kept } else { &self.passing };
            &all[list.start as usize..list.end as usize]
        };
        (&mut self.forms, lists.map(contents))
    }
}
