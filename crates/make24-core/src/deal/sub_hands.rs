//! The sub-hands of one hand, numbered, and the ways to split each. They depend only on the rules,
//! and on how often each value repeats.

use std::sync::OnceLock;

use smallvec::SmallVec;

/// The number of a sub-hand. The empty one is 0, and the whole hand is the last.
pub type SubHandId = u32;

/// How often each value of a hand repeats, from the first.
pub type Repeats = SmallVec<[u8; 16]>;

/// Lists the splits of a sub-hand, each with its smaller side first.
type Splitter = fn(&SubHands, SubHandId) -> Vec<(SubHandId, SubHandId)>;

/// A sub-hand's size, positions and list of splits, and its places among the selections and in a search.
const PART_BYTES: usize = 100;

pub struct SubHands {
    copies: Vec<u8>,
    /// Each side of a split must stay on its own side of the step.
    pub is_ordered: bool,
    sizes: Vec<u8>,
    /// For each sub-hand, a bit for each of its cards in the hand. These ascend.
    positions: Vec<u128>,
    splitter: Splitter,
    splits: Vec<OnceLock<Vec<(SubHandId, SubHandId)>>>,
    /// The sub-hands that a solution may use, the smallest first.
    pub selections: Vec<SubHandId>,
}

impl SubHands {
    /// What so many sub-hands take, with so many splits among them.
    pub fn bytes(sub_hands: usize, splits: usize) -> usize {
        sub_hands
            .saturating_mul(PART_BYTES)
            .saturating_add(splits.saturating_mul(size_of::<(SubHandId, SubHandId)>()))
    }

    /// The positions of every way to take the first few copies of each value.
    pub(super) fn every_selection(repeats: &[u8]) -> Vec<u128> {
        let (mut positions, mut start) = (vec![0u128], 0);
        for &most in repeats {
            let with = |k: u8| positions.iter().map(move |bits| bits | ((1 << k) - 1) << start);
            positions = (0..=most).flat_map(with).collect();
            start += most;
        }
        positions
    }

    pub(super) fn new(
        repeats: &[u8],
        positions: Vec<u128>,
        use_all: bool,
        is_ordered: bool,
        splitter: Splitter,
    ) -> Self {
        let sizes: Vec<u8> = positions.iter().map(|bits| bits.count_ones() as u8).collect();
        let splits = sizes.iter().map(|_| OnceLock::new()).collect();
        let whole = sizes.len() as SubHandId - 1;
        let mut selections = Vec::from_iter(if use_all { whole } else { 1 }..=whole);
        selections.sort_by_key(|&part| sizes[part as usize]);
        Self {
            copies: repeats.to_vec(),
            is_ordered,
            sizes,
            positions,
            splitter,
            splits,
            selections,
        }
    }

    /// The sub-hand of those cards of `part` whose positions are among the bits of `places`.
    pub(super) fn within(&self, part: SubHandId, places: u128) -> SubHandId {
        let found = self.positions.binary_search(&(self.positions[part as usize] & places));
        found.expect("each side of a cut is a sub-hand") as SubHandId
    }

    pub fn whole(&self) -> SubHandId {
        self.sizes.len() as SubHandId - 1
    }

    #[inline]
    pub fn size(&self, part: SubHandId) -> usize {
        self.sizes[part as usize].into()
    }

    /// Where the cards of `part` stand in the hand.
    #[inline]
    pub fn positions(&self, part: SubHandId) -> impl Iterator<Item = usize> + use<> {
        let mut bits = self.positions[part as usize];
        (0..self.size(part)).map(move |_| {
            let lowest = bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
            lowest as usize
        })
    }

    /// The copies that `part` takes of each value, with the copies that there are.
    pub(super) fn taken(&self, mut part: SubHandId) -> impl Iterator<Item = (u32, u32)> + '_ {
        self.copies.iter().map(move |&most| {
            let radix = u32::from(most) + 1;
            let taken = part % radix;
            part /= radix;
            (taken, most.into())
        })
    }

    /// The ways to fill the places of an expression over `part` with the hand's own cards.
    pub fn labellings(&self, part: SubHandId) -> u64 {
        if self.is_ordered {
            return 1;
        }
        let factors = self.taken(part).flat_map(|(taken, most)| most - taken + 1..=most);
        factors.fold(1, |ways, factor| ways.saturating_mul(factor.into()))
    }

    /// Each way to cut `part` in two, once, smaller side first and the most even cuts first.
    /// `hold` is told the bytes of a list that is made now.
    #[inline]
    pub fn splits(&self, part: SubHandId, hold: impl FnOnce(usize)) -> &[(SubHandId, SubHandId)] {
        self.splits[part as usize].get_or_init(|| {
            let mut splits = (self.splitter)(self, part);
            splits.sort_by_key(|&(_, larger)| self.size(larger));
            splits.shrink_to_fit();
            hold(size_of_val(&splits[..]));
            splits
        })
    }

    /// How the smaller side of a split may stand to the larger.
    #[inline(always)]
    pub fn sides(&self, (small, large): (SubHandId, SubHandId)) -> Sides {
        Sides {
            left: !self.is_ordered || small < large,
            // Two equal sides meet each pair of values in both orders anyway.
            right: if self.is_ordered { small > large } else { small != large },
        }
    }
}

/// Whether one side of a split is written on the left of a step, on the right, or on either.
#[derive(Clone, Copy)]
pub struct Sides {
    pub left: bool,
    pub right: bool,
}

impl Sides {
    /// The ways to write a step that commutes.
    #[inline(always)]
    pub fn count(self) -> u64 {
        u64::from(self.left) + u64::from(self.right)
    }
}
