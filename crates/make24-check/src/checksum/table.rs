//! A weight for each of some values.

use rustc_hash::FxHashMap;

use super::Residue;
use super::value::Value;

pub(super) struct Entry<V> {
    pub value: V,
    pub as_divisor: V,
    pub weight: Residue,
}

pub(super) struct Table<V> {
    pub entries: Vec<Entry<V>>,
    weights: FxHashMap<V, Residue>,
}

impl<V: Value> Table<V> {
    /// The bytes of each slot of the map, as that grows or once the entries are listed beside it.
    const SLOT_BYTES: usize =
        size_of::<(V, Residue)>() * 5 / 4 + size_of::<Entry<V>>() + V::HEAP_BYTES;

    pub fn new(weights: FxHashMap<V, Residue>) -> Self {
        let entry = |(value, &weight): (&V, &Residue)| Entry {
            value: value.clone(),
            as_divisor: value.as_divisor(),
            weight,
        };
        Self { entries: weights.iter().map(entry).collect(), weights }
    }

    /// What a table with this map takes.
    pub fn bytes_for(weights: &FxHashMap<V, Residue>) -> usize {
        size_of::<Self>() + weights.capacity() * Self::SLOT_BYTES
    }

    pub fn bytes(&self) -> usize {
        Self::bytes_for(&self.weights)
    }

    #[inline]
    pub fn find(&self, value: &V) -> Option<Residue> {
        self.weights.get(value).copied()
    }
}
