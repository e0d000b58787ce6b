//! Gives the values of one table dense ids, in the order in which they are first seen.
//!
//! **Time** is one probe of a hash table for most look-ups. **Memory** is about 64 bytes a value.

use std::sync::OnceLock;

use hashbrown::HashTable;

use super::Graph;
use crate::bloom::{BloomFilter, hash};

/// Says which of this many partitions holds the value that has this key.
pub fn partition_of(key: u64, partitions: usize) -> usize {
    // The key is hashed twice, so that the values of one partition still spread over its index.
    (u64::from(hash(hash(key)) as u32).wrapping_mul(partitions as u64) >> 32) as usize
}

pub struct ValueIndex<G: Graph> {
    list: Vec<G::Value>,
    /// The key and the id of each value. Different values may have the same key.
    ids: HashTable<(u64, u32)>,
    filter: OnceLock<BloomFilter>,
}

impl<G: Graph> ValueIndex<G> {
    pub const BYTES_PER_VALUE: usize = size_of::<G::Value>() + 3 * size_of::<(u64, u32)>();

    /// The values of `list` must all differ.
    pub fn new(list: Vec<G::Value>) -> Self {
        let (ids, filter) = (HashTable::with_capacity(list.len()), OnceLock::new());
        let mut index = Self { list, ids, filter };
        (0..index.list.len()).for_each(|id| _ = index.insert(id));
        index
    }

    fn insert(&mut self, id: usize) -> u32 {
        let key = G::key(&self.list[id]);
        let id = id.try_into().expect("a table has under 2^32 values");
        self.ids.insert_unique(hash(key), (key, id), |&(key, _)| hash(key));
        id
    }

    /// The values, by id.
    pub fn list(&self) -> &[G::Value] {
        &self.list
    }

    pub fn into_list(self) -> Vec<G::Value> {
        self.list
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.list[..]) + self.ids.allocation_size()
    }

    /// A filter of the hashes of a finished index, which is built when it is first asked for.
    pub fn filter(&self) -> &BloomFilter {
        self.filter.get_or_init(|| {
            BloomFilter::new(self.list.len(), self.list.iter().map(G::key).map(hash))
        })
    }

    /// The id of the first value with this key that `accepts` takes.
    #[inline(always)]
    pub fn find_key(&self, key: u64, mut accepts: impl FnMut(u32) -> bool) -> Option<u32> {
        self.ids.find(hash(key), |&(known, id)| known == key && accepts(id)).map(|&(_, id)| id)
    }

    pub fn find(&self, value: &G::Value) -> Option<u32> {
        self.find_key(G::key(value), |id| G::are_equal(&self.list[id as usize], value))
    }

    /// The id of `value`, which is added if it is new.
    #[inline(always)]
    pub fn intern(&mut self, value: G::Value) -> u32 {
        self.find(&value).unwrap_or_else(|| {
            self.list.push(value);
            self.insert(self.list.len() - 1)
        })
    }
}
