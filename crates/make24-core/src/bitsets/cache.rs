//! What one thread remembers of sub-hands, within a budget.
//!
//! Each sub-hand has one slot that it may take from another. Hands come in order, so the sub-hands in
//! use have nearby ids. They seldom collide, and their slots are side by side in memory.

use crate::Multisets;
use crate::deal::SubHand;
use crate::instructions::prefetch_at;

/// With more slots, a look-up loses as much in the processor's caches as it saves.
pub const MOST_SLOTS: u64 = 1 << 19;
/// The slots of a shelf take at most one part in this many of the budget.
const BUDGET_PER_SHELF: usize = 16;
/// An item's counts of references, and its allocator's share.
pub const ITEM_BYTES: usize = 64;
/// Items are dropped this many slots apart. It is odd, so it comes to every slot, and in no order.
const STRIDE: usize = 0x9E37_79B9;

struct Slot<T> {
    later: u64,
    bytes: usize,
    item: T,
}

/// The items of one size and kind. The number of slots is a power of two.
struct Shelf<T> {
    slots: Vec<Option<Slot<T>>>,
    bytes: usize,
}

pub struct Cache<T> {
    /// By size, and then by kind.
    shelves: Vec<Shelf<T>>,
    kinds: usize,
    budget: usize,
    bytes: usize,
    /// The number of all the items that were ever inserted, and their bytes.
    inserted: usize,
    inserted_bytes: usize,
    next_dropped: usize,
}

impl<T> Cache<T> {
    pub fn new(most_cards: usize, kinds: usize, budget: usize) -> Self {
        let shelves = (0..kinds * (most_cards + 1)).map(|_| Shelf { slots: Vec::new(), bytes: 0 });
        Self {
            shelves: shelves.collect(),
            kinds,
            budget,
            bytes: 0,
            inserted: 0,
            inserted_bytes: 0,
            next_dropped: 0,
        }
    }

    #[inline(always)]
    pub fn get(&self, name: SubHand, kind: usize) -> Option<&T> {
        let slots = &self.shelves[name.size * self.kinds + kind].slots;
        let slot = slots.get(name.later as usize & slots.len().wrapping_sub(1))?.as_ref()?;
        (slot.later == name.later).then_some(&slot.item)
    }

    /// The item that is in the slot of the sub-hand whose last card is so many ranks higher.
    #[inline(always)]
    pub fn ahead(&self, name: SubHand, kind: usize, ranks: usize) -> Option<&T> {
        let slots = &self.shelves[name.size * self.kinds + kind].slots;
        let at = (name.later as usize).wrapping_sub(ranks) & slots.len().wrapping_sub(1);
        prefetch_at(slots, at.wrapping_sub(2));
        Some(&slots.get(at)?.as_ref()?.item)
    }

    /// Whether every sub-hand of this size could be kept, if each took as much as those so far.
    pub fn could_keep_all(&self, hands: &Multisets, size: usize) -> bool {
        let each = 1 + self.inserted_bytes / self.inserted.max(1);
        hands.count(size) <= MOST_SLOTS.min((self.budget / each) as u64)
    }

    /// Keeps an item, and drops others from the fullest shelf until the budget is met.
    pub fn insert(&mut self, hands: &Multisets, name: SubHand, kind: usize, item: T, bytes: usize) {
        let (number, slot_bytes) = (name.size * self.kinds + kind, size_of::<Option<Slot<T>>>());
        let slots = &mut self.shelves[number].slots;
        if slots.is_empty() {
            let affordable = (self.budget / BUDGET_PER_SHELF / slot_bytes) as u64;
            let count = hands.count(name.size).min(MOST_SLOTS).min(affordable).next_power_of_two();
            slots.resize_with(count as usize, || None);
            self.bytes += slots.len() * slot_bytes;
        }
        let slot = Slot { later: name.later, bytes: bytes + ITEM_BYTES, item };
        self.inserted += 1;
        self.inserted_bytes += slot.bytes + slot_bytes;
        self.replace(number, name.later as usize, Some(slot));
        while self.bytes > self.budget {
            let fullest = self.shelves.iter().enumerate().max_by_key(|(_, shelf)| shelf.bytes);
            let Some((number, _)) = fullest.filter(|(_, shelf)| shelf.bytes > 0) else { return };
            let before = self.bytes;
            while self.bytes == before {
                self.next_dropped = self.next_dropped.wrapping_add(STRIDE);
                self.replace(number, self.next_dropped, None);
            }
        }
    }

    fn replace(&mut self, shelf: usize, at: usize, slot: Option<Slot<T>>) {
        let Shelf { slots, bytes } = &mut self.shelves[shelf];
        let (added, at) = (slot.as_ref().map_or(0, |slot| slot.bytes), at & (slots.len() - 1));
        let freed = std::mem::replace(&mut slots[at], slot).map_or(0, |old| old.bytes);
        (*bytes, self.bytes) = (*bytes + added - freed, self.bytes + added - freed);
    }
}
