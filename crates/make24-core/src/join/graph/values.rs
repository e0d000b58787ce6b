//! The values of one level, numbered densely in the order in which they turned up.

use super::{Graph, NO_KEY};

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
/// An index has at least this many slots for each value, so that few searches go past one.
const SLOTS_PER_VALUE: usize = 2;
/// About one key in this many that a level lacks passes its sieve.
const SIEVE_BITS_PER_VALUE: usize = 32;

/// Small whole numbers differ only in the top bits of a double, which multiplying alone would lose.
#[inline(always)]
pub(super) fn hash(key: u64) -> u64 {
    (key ^ key >> 32).wrapping_mul(GOLDEN_RATIO)
}

#[derive(Clone, Copy)]
struct Slot {
    key: u64,
    id: u32,
}

pub(in crate::join) struct Values<G: Graph> {
    list: Vec<G::Value>,
    /// An index by open addressing. Its length is a power of two.
    slots: Vec<Slot>,
}

impl<G: Graph> Values<G> {
    /// What a value takes at most.
    pub const BYTES_EACH: usize = size_of::<G::Value>() + 2 * SLOTS_PER_VALUE * size_of::<Slot>();

    /// The values of `list`, which all differ.
    pub fn new(list: Vec<G::Value>) -> Self {
        let mut values = Self { list, slots: Vec::new() };
        values.index();
        values
    }

    fn index(&mut self) {
        let slots = (SLOTS_PER_VALUE * (self.list.len() + 1)).next_power_of_two();
        self.slots = vec![Slot { key: NO_KEY, id: 0 }; slots];
        (0..self.list.len()).for_each(|id| self.enter(id));
    }

    fn enter(&mut self, id: usize) {
        let key = G::key(&self.list[id]);
        let mut at = self.first_slot(key);
        while self.slots[at].key != NO_KEY {
            at = self.next_slot(at);
        }
        self.slots[at] = Slot { key, id: id.try_into().expect("a level has under 2^32 values") };
    }

    #[inline(always)]
    fn first_slot(&self, key: u64) -> usize {
        hash(key).wrapping_shr(self.slots.len().trailing_zeros().wrapping_neg()) as usize
    }

    #[inline(always)]
    fn next_slot(&self, at: usize) -> usize {
        at.wrapping_add(1) & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn list(&self) -> &[G::Value] {
        &self.list
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.list[..]) + size_of_val(&self.slots[..])
    }

    pub fn into_list(self) -> Vec<G::Value> {
        self.list
    }

    /// The first value with this key that `accepts` takes.
    #[inline(always)]
    pub fn find_key(&self, key: u64, mut accepts: impl FnMut(u32) -> bool) -> Option<u32> {
        let mut at = self.first_slot(key);
        loop {
            match self.slots[at] {
                Slot { key: NO_KEY, .. } => return None,
                slot if slot.key == key && accepts(slot.id) => return Some(slot.id),
                _ => at = self.next_slot(at),
            }
        }
    }

    #[inline(always)]
    pub fn find(&self, value: &G::Value) -> Option<u32> {
        self.find_key(G::key(value), |id| G::are_equal(&self.list[id as usize], value))
    }

    /// The id of `value`, which is new if the value is.
    #[inline(always)]
    pub fn intern(&mut self, value: G::Value) -> u32 {
        self.find(&value).unwrap_or_else(|| {
            let id = self.list.len();
            self.list.push(value);
            if SLOTS_PER_VALUE * id < self.slots.len() - SLOTS_PER_VALUE {
                self.enter(id);
            } else {
                self.index();
            }
            id as u32
        })
    }
}

/// A bit for the hash of each value of a level. It turns most candidates away with no branch.
pub(in crate::join) struct Sieve {
    words: Vec<u64>,
    shift: u32,
}

impl Sieve {
    pub fn of<G: Graph>(values: &Values<G>) -> Self {
        let bits = (SIEVE_BITS_PER_VALUE * values.list.len()).max(64).next_power_of_two();
        let mut sieve = Self { words: vec![0; bits / 64], shift: u64::BITS - bits.ilog2() };
        for bit in values.list.iter().map(|value| hash(G::key(value)) >> sieve.shift) {
            sieve.words[bit as usize / 64] |= 1 << (bit % 64);
        }
        sieve
    }

    /// False only for a key that no value has.
    #[inline(always)]
    pub fn passes(&self, key: u64) -> bool {
        let bit = hash(key).wrapping_shr(self.shift);
        self.words[bit as usize / 64] >> (bit % 64) & 1 == 1
    }
}
