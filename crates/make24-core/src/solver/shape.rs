//! The sub-multisets of a hand, as numbers. They depend only on how often each value repeats.

use std::sync::OnceLock;

use smallvec::SmallVec;

/// A sub-multiset: the copies taken of each value, as digits in mixed radix. The difference of
/// two parts is the difference of their numbers.
pub(super) type Part = u32;

/// How often each value of a hand repeats, from the lowest.
pub(super) type Repeats = SmallVec<[u8; 16]>;

/// A part's size, positions, list of splits, and place in a search.
const PART_BYTES: usize = 72;

pub(super) struct Shape {
    copies: Vec<u8>,
    sizes: Vec<u8>,
    /// For each part, a bit for each of its cards in the sorted hand.
    positions: Vec<u128>,
    splits: Vec<OnceLock<Vec<(Part, Part)>>>,
}

impl Shape {
    pub fn repeats_of(cards: &[u64]) -> Repeats {
        cards.chunk_by(u64::eq).map(|run| run.len() as u8).collect()
    }

    /// What the shape of a hand with this many parts takes before any of them is split.
    pub fn bare_bytes(parts: usize) -> usize {
        parts.saturating_mul(PART_BYTES)
    }

    /// What the shape of the sorted `cards` takes once every part has been split.
    pub fn most_bytes(cards: &[u64]) -> usize {
        let repeats = Self::repeats_of(cards);
        // The copies of a value go to one side, to the other or to neither.
        let choices = repeats.iter().map(|&n| (usize::from(n) + 1) * (usize::from(n) + 2) / 2);
        let splits = choices.fold(1, usize::saturating_mul) / 2;
        let split_bytes = splits.saturating_mul(size_of::<(Part, Part)>());
        Self::bare_bytes(Self::parts_of(&repeats)).saturating_add(split_bytes)
    }

    /// How many parts a hand with these copies has, the empty one included.
    pub fn parts_of(copies: &[u8]) -> usize {
        copies.iter().fold(1, |parts, &n| parts.saturating_mul(usize::from(n) + 1))
    }

    pub fn new(copies: &[u8]) -> Self {
        let (mut positions, mut start) = (vec![0u128], 0);
        for &most in copies {
            let with = |k: u8| positions.iter().map(move |bits| bits | ((1 << k) - 1) << start);
            positions = (0..=most).flat_map(with).collect();
            start += most;
        }
        let sizes: Vec<u8> = positions.iter().map(|bits| bits.count_ones() as u8).collect();
        let splits = sizes.iter().map(|_| OnceLock::new()).collect();
        Self { copies: copies.to_vec(), sizes, positions, splits }
    }

    pub fn whole(&self) -> Part {
        self.sizes.len() as Part - 1
    }

    #[inline]
    pub fn size(&self, part: Part) -> usize {
        self.sizes[part as usize].into()
    }

    /// Where the cards of `part` stand in the sorted hand.
    #[inline]
    pub fn positions(&self, part: Part) -> impl Iterator<Item = usize> + use<> {
        let mut bits = self.positions[part as usize];
        (0..self.size(part)).map(move |_| {
            let lowest = bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
            lowest as usize
        })
    }

    /// The copies that `part` takes of each value, with the copies that there are.
    fn taken(&self, mut part: Part) -> impl Iterator<Item = (u32, u32)> + '_ {
        self.copies.iter().map(move |&most| {
            let radix = u32::from(most) + 1;
            let taken = part % radix;
            part /= radix;
            (taken, most.into())
        })
    }

    /// The ways to fill the places of an expression over `part` with the hand's own cards.
    pub fn labellings(&self, part: Part) -> u64 {
        let factors = self.taken(part).flat_map(|(taken, most)| most - taken + 1..=most);
        factors.fold(1, |ways, factor| ways.saturating_mul(factor.into()))
    }

    /// Each way to cut `part` in two, once, smaller side first and the most even cuts first.
    /// `hold` is told the bytes of a list that is made now.
    #[inline]
    pub fn splits(&self, part: Part, hold: impl FnOnce(usize)) -> &[(Part, Part)] {
        self.splits[part as usize].get_or_init(|| {
            let (mut sides, mut place) = (vec![0], 1);
            for (taken, most) in self.taken(part) {
                sides =
                    (0..=taken).flat_map(|k| sides.iter().map(move |s| s + k * place)).collect();
                place *= most + 1;
            }
            let mut splits: Vec<_> = sides[1..].iter().map(|&side| (side, part - side)).collect();
            splits.retain(|&(a, b)| (self.size(a), a) <= (self.size(b), b));
            splits.sort_by_key(|&(_, larger)| self.size(larger));
            splits.shrink_to_fit();
            hold(size_of_val(&splits[..]));
            splits
        })
    }
}
