//! A Bloom filter that reads one word for each look-up. It fits the cache where a hash table does not,
//! and rejects most absent items with no branch.

/// With two bits set for each item, about one in 60 absent items passes.
const ITEMS_PER_WORD: usize = 4;

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// Hashes the bits of a double.
///
/// Small whole numbers differ only in the top bits of a double, which multiplying alone would lose.
/// The rotation brings the best bits of the product to the bottom, where tables and filters look.
#[inline(always)]
pub fn hash(key: u64) -> u64 {
    (key ^ key >> 32).wrapping_mul(GOLDEN_RATIO).rotate_left(32)
}

pub struct BloomFilter(Box<[u64]>);

impl BloomFilter {
    /// A filter that is sized for about this many `distinct` items. Their hashes need good low bits.
    pub fn new(distinct: usize, hashes: impl Iterator<Item = u64>) -> Self {
        let mut filter =
            Self(vec![0; distinct.div_ceil(ITEMS_PER_WORD).next_power_of_two()].into());
        for hash in hashes {
            let (word, bits) = filter.bits(hash);
            filter.0[word] |= bits;
        }
        filter
    }

    /// The position of a word, and two bits of it.
    #[inline(always)]
    fn bits(&self, hash: u64) -> (usize, u64) {
        (
            (hash >> 12) as usize & self.0.len().wrapping_sub(1),
            1 << (hash % 64) | 1 << (hash / 64 % 64),
        )
    }

    /// This is false only for an item that is absent.
    #[inline(always)]
    pub fn may_have(&self, hash: u64) -> bool {
        let (word, bits) = self.bits(hash);
        self.0[word] & bits == bits
    }
}
