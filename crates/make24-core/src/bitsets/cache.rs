//! What one thread remembers of the sub-hands of one size, within a budget.

use std::sync::Arc;

use crate::deal::SubHand;

/// With more slots, a lookup loses as much in the processor's caches as it saves.
pub(super) const MOST_SLOTS: u64 = 1 << 18;
/// An item's counts of references, and its allocator's share.
pub(super) const ITEM_BYTES: usize = 192;

/// An item that has been used again keeps its slot against this many others in a row. A wide deck
/// has a stream of sub-hands that are met only once, which would otherwise drive out the rest.
const REPRIEVES: u8 = 3;

/// Each sub-hand has one slot that it may take from another. Hands come in order, so those in use
/// have nearby ids and seldom collide.
pub(super) struct Cache<T> {
    /// The number of slots is a power of two.
    slots: Vec<Option<Kept<T>>>,
    free_bytes: usize,
}

struct Kept<T> {
    later: u64,
    bytes: usize,
    reprieves: u8,
    item: Arc<T>,
}

impl<T> Cache<T> {
    /// A cache for this many sub-hands.
    pub fn new(count: u64, bytes: usize) -> Self {
        let affordable = (bytes / (8 * size_of::<Kept<T>>())) as u64;
        let slots = count.min(MOST_SLOTS).min(affordable).next_power_of_two() as usize;
        let free_bytes = bytes.saturating_sub(slots * size_of::<Kept<T>>());
        Self { slots: (0..slots).map(|_| None).collect(), free_bytes }
    }

    /// `build` gives the item, with its bytes.
    #[inline(always)]
    pub fn get(&mut self, cards: SubHand, build: impl FnOnce() -> (T, usize)) -> Arc<T> {
        let last = self.slots.len() - 1;
        let slot = &mut self.slots[cards.later as usize & last];
        if let Some(kept) = slot.as_mut().filter(|kept| kept.later == cards.later) {
            kept.reprieves = REPRIEVES;
            return kept.item.clone();
        }
        let (item, bytes) = build();
        let (item, bytes) = (Arc::new(item), bytes + ITEM_BYTES);
        if let Some(kept) = slot.as_mut().filter(|kept| kept.reprieves > 0) {
            kept.reprieves -= 1;
            return item;
        }
        self.free_bytes += slot.take().map_or(0, |old| old.bytes);
        if let Some(left) = self.free_bytes.checked_sub(bytes) {
            self.free_bytes = left;
            *slot = Some(Kept { later: cards.later, bytes, reprieves: 0, item: item.clone() });
        }
        item
    }
}
