//! A set of values in which a lookup is two loads and no branch.
//!
//! About half of all candidates are found, so a branch on that would be wrong half the time. The
//! hash is perfect: values fall into small buckets, and each bucket has a multiplier that sends its
//! values to slots that no other has.

use super::batch::BATCH;
use crate::score::is_whole;

/// A NaN that no division gives.
const EMPTY: u64 = u64::MAX;
pub(super) const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
/// With more, multipliers take longer to find.
const MOST_IN_A_BUCKET_ON_AVERAGE: usize = 4;
/// At least one slot in this many stays empty, for the same reason.
const SLOTS_FOR_ONE_EMPTY: usize = 4;
const WORD: usize = u64::BITS as usize;

/// A bit for each pair of a batch.
pub(super) type Marks = [u64; BATCH / WORD];

/// Visits the position of each bit that is set.
#[inline(always)]
pub(super) fn each_mark(marks: &Marks, mut visit: impl FnMut(u8)) {
    for (word, &bits) in marks.iter().enumerate() {
        let mut left = bits;
        while left != 0 {
            visit(((word * WORD) as u8) | left.trailing_zeros() as u8);
            left &= left.wrapping_sub(1);
        }
    }
}

/// Marks the items that pass `test`, which may also write to its own place in `notes`.
#[inline(always)]
pub(super) fn mark<T, N>(items: &[T], notes: &mut [N], test: impl Fn(&T, &mut N) -> bool) -> Marks {
    let mut marks = Marks::default();
    for (word, (items, notes)) in
        marks.iter_mut().zip(items.chunks(WORD).zip(notes.chunks_mut(WORD)))
    {
        let pairs = items.iter().zip(notes).rev();
        *word = pairs.fold(0u64, |bits, (item, note)| bits << 1 | u64::from(test(item, note)));
    }
    marks
}

/// One to one, and zero only for [`EMPTY`].
#[inline(always)]
fn scramble(key: u64) -> u64 {
    (!key).wrapping_mul(GOLDEN_RATIO)
}

pub(super) struct Slots {
    /// By bucket. Both lengths are powers of two, from 2.
    multipliers: Vec<u64>,
    /// The bits of each slot's value.
    keys: Vec<u64>,
    /// The least and the greatest, if all are whole.
    wholes: Option<[f64; 2]>,
}

/// The top bits of `hash`, as a position in a list of this length.
#[inline(always)]
fn position(hash: u64, length: usize) -> usize {
    hash.wrapping_shr(length.leading_zeros() + u64::BITS - usize::BITS + 1) as usize
}

impl Slots {
    /// From the bits of some values, each given once.
    pub fn new(values: impl IntoIterator<Item = u64>) -> Self {
        let mut values: Vec<u64> = values.into_iter().collect();
        let room = |least: usize| least.max(2).next_power_of_two();
        let mut multipliers = vec![1; room(values.len() / MOST_IN_A_BUCKET_ON_AVERAGE)];
        let mut keys =
            vec![EMPTY; room(1 + values.len() * SLOTS_FOR_ONE_EMPTY / (SLOTS_FOR_ONE_EMPTY - 1))];
        let (buckets, slots) = (multipliers.len(), keys.len());
        let bucket_of = |key: u64| position(scramble(key), buckets);

        values.sort_unstable_by_key(|&key| scramble(key));
        let mut in_order: Vec<&[u64]> =
            values.chunk_by(|&a, &b| bucket_of(a) == bucket_of(b)).collect();
        // The largest go first, while most slots are free.
        in_order.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
        let mut state = GOLDEN_RATIO;
        for bucket in in_order {
            multipliers[bucket_of(bucket[0])] = loop {
                state = scramble(state ^ state >> 29).wrapping_add(1);
                let multiplier = state.rotate_left(32) | 1;
                let slot = |key: u64| position(scramble(key).wrapping_mul(multiplier), slots);
                let mut put = |&&key: &&u64| {
                    let is_free = keys[slot(key)] == EMPTY;
                    if is_free {
                        keys[slot(key)] = key;
                    }
                    is_free
                };
                let placed = bucket.iter().take_while(&mut put).count();
                if placed == bucket.len() {
                    break multiplier;
                }
                bucket[..placed].iter().for_each(|&key| keys[slot(key)] = EMPTY);
            };
        }
        let values = || values.iter().map(|&bits| f64::from_bits(bits));
        let ends = [values().fold(f64::INFINITY, f64::min), values().fold(0.0, f64::max)];
        Self { multipliers, keys, wholes: values().all(is_whole).then_some(ends) }
    }

    /// How many slots there are.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The one slot that could hold `value`, and whether it does.
    #[inline(always)]
    fn look_up(multipliers: &[u64], keys: &[u64], value: f64) -> (usize, bool) {
        let hash = scramble(value.to_bits());
        let multiplier = multipliers[position(hash, multipliers.len())];
        let slot = position(hash.wrapping_mul(multiplier), keys.len());
        (slot, keys[slot] == value.to_bits())
    }

    #[inline]
    pub fn find(&self, value: f64) -> Option<usize> {
        let (slot, is_there) = Self::look_up(&self.multipliers, &self.keys, value);
        is_there.then_some(slot)
    }

    /// Marks the values that are there, and writes their slots.
    #[inline(always)]
    pub fn find_all(&self, values: &[f64], slots: &mut [u32; BATCH]) -> Marks {
        let (multipliers, keys) = (&self.multipliers[..], &self.keys[..]);
        if let Some([least, greatest]) = self.wholes {
            // Few candidates are whole, and vectors tell which.
            let mut marks = Marks::default();
            for (word, values) in marks.iter_mut().zip(values.chunks(WORD)) {
                let is_near = |value: f64| is_whole(value) & (least <= value) & (value <= greatest);
                *word = (0..WORD as u64)
                    .zip(values)
                    .fold(0, |bits, (at, &value)| bits | u64::from(is_near(value)) << at);
            }
            each_mark(&marks.clone(), |at| {
                let (slot, is_there) = Self::look_up(multipliers, keys, values[usize::from(at)]);
                slots[usize::from(at)] = slot as u32;
                if !is_there {
                    marks[usize::from(at) / WORD] ^= 1 << (usize::from(at) % WORD);
                }
            });
            return marks;
        }
        mark(values, slots, |&value, found| {
            let (slot, is_there) = Self::look_up(multipliers, keys, value);
            *found = slot as u32;
            is_there
        })
    }
}

/// Few slots are hit, so each that is gets a *place* in short lists, in the order first hit.
pub(super) struct Places {
    /// For each slot its place, or [`UNPLACED`](Self::UNPLACED).
    places: Vec<u32>,
    /// The slot of each place.
    slots: Vec<u32>,
}

impl Places {
    const UNPLACED: u32 = u32::MAX;

    pub fn new(slots: &Slots) -> Self {
        Self { places: vec![Self::UNPLACED; slots.len()], slots: Vec::new() }
    }

    /// How many are in use.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn place(&mut self, slot: usize) -> u32 {
        if self.places[slot] == Self::UNPLACED {
            self.places[slot] = self.slots.len() as u32;
            self.slots.push(slot as u32);
        }
        self.places[slot]
    }

    /// Writes the place of each slot. About one in ten is new, and those are left to a second loop,
    /// so that the first has no branch and its loads overlap.
    #[inline(always)]
    pub fn place_all(&mut self, slots: &[u32], places: &mut [u32; BATCH]) {
        let known = &self.places[..];
        let unplaced = mark(slots, places, |&slot, place| {
            *place = known[slot as usize];
            *place == Self::UNPLACED
        });
        each_mark(&unplaced, |at| {
            places[usize::from(at)] = self.place(slots[usize::from(at)] as usize)
        });
    }

    /// Visits the slot of each place in turn, and frees them all.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(usize)) {
        for slot in self.slots.drain(..) {
            self.places[slot as usize] = Self::UNPLACED;
            visit(slot as usize);
        }
    }
}

#[test]
fn every_value_has_a_slot_of_its_own_and_no_other_is_found() {
    for count in [0, 1, 2, 3, 47, 48, 5_000] {
        let value = |k: u32| if k.is_multiple_of(2) { f64::from(k) } else { 1.0 / f64::from(k) };
        let slots = Slots::new((0..count).map(|k| value(k).to_bits()));
        let found: std::collections::BTreeSet<_> =
            (0..count).map(|k| slots.find(value(k)).unwrap()).collect();
        assert_eq!(found.len(), count as usize);
        assert!((count..2 * count + 9).all(|k| slots.find(value(k)).is_none()));
        assert_eq!(slots.find(f64::NAN), None);
    }
}
