//! The sub-hands of a hand, as numbers. They depend only on the rules, and on how often each value
//! repeats.

use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::Rules;

/// A sub-multiset: the copies taken of each value, as digits in mixed radix. The difference of
/// two parts is the difference of their numbers. With a fixed order, the parts are the intervals of
/// the hand, or under `--use any` its subsequences, numbered by their last cards.
pub(super) type Part = u32;

/// How often each value of a hand repeats, from the lowest. With a fixed order, no two cards are alike.
pub(super) type Repeats = SmallVec<[u8; 16]>;

/// A part's size, positions and list of splits, and its places among the selections and in a search.
const PART_BYTES: usize = 76;

pub(super) struct Shape {
    copies: Vec<u8>,
    is_in_order: bool,
    sizes: Vec<u8>,
    /// For each part, a bit for each of its cards in the hand.
    positions: Vec<u128>,
    splits: Vec<OnceLock<Vec<(Part, Part)>>>,
    /// The parts that a solution may use, the smallest first.
    pub selections: Vec<Part>,
}

impl Shape {
    pub fn repeats_of(cards: &[impl PartialEq], rules: &Rules) -> Repeats {
        cards
            .chunk_by(|a, b| a == b && !rules.order.is_fixed())
            .map(|run| run.len() as u8)
            .collect()
    }

    /// What the shape of a hand with this many parts takes before any of them is split.
    pub fn bare_bytes(parts: usize) -> usize {
        parts.saturating_mul(PART_BYTES)
    }

    /// What the shape takes once every part has been split.
    pub fn most_bytes(copies: &[u8], rules: &Rules) -> usize {
        let parts = Self::parts_of(copies, rules);
        // The copies of a value go to one side, to the other or to neither.
        let choices = copies.iter().map(|&n| (usize::from(n) + 1) * (usize::from(n) + 2) / 2);
        let splits = match rules.order.is_fixed() {
            true => parts.saturating_mul(copies.len()),
            false => choices.fold(1, usize::saturating_mul) / 2,
        };
        Self::bare_bytes(parts).saturating_add(splits.saturating_mul(size_of::<(Part, Part)>()))
    }

    /// How many parts a hand with these copies has, the empty one included.
    pub fn parts_of(copies: &[u8], rules: &Rules) -> usize {
        if rules.order.is_fixed() && rules.use_all {
            return 1 + copies.len() * (copies.len() + 1) / 2;
        }
        copies.iter().fold(1, |parts, &n| parts.saturating_mul(usize::from(n) + 1))
    }

    pub fn new(copies: &[u8], rules: &Rules) -> Self {
        let (mut positions, mut start) = (vec![0u128], 0);
        for &most in copies {
            if rules.order.is_fixed() && rules.use_all {
                positions.extend((0..=start).rev().map(|first| (2u128 << start) - (1 << first)));
            } else {
                let with = |k: u8| positions.iter().map(move |bits| bits | ((1 << k) - 1) << start);
                positions = (0..=most).flat_map(with).collect();
            }
            start += most;
        }
        let sizes: Vec<u8> = positions.iter().map(|bits| bits.count_ones() as u8).collect();
        let splits = sizes.iter().map(|_| OnceLock::new()).collect();
        let whole = sizes.len() as Part - 1;
        let mut selections = Vec::from_iter(if rules.use_all { whole } else { 1 }..=whole);
        selections.sort_by_key(|&part| sizes[part as usize]);
        Self {
            copies: copies.to_vec(),
            is_in_order: rules.order.is_fixed(),
            sizes,
            positions,
            splits,
            selections,
        }
    }

    pub fn whole(&self) -> Part {
        self.sizes.len() as Part - 1
    }

    #[inline]
    pub fn size(&self, part: Part) -> usize {
        self.sizes[part as usize].into()
    }

    /// Where the cards of `part` stand in the hand.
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
        if self.is_in_order {
            return 1;
        }
        let factors = self.taken(part).flat_map(|(taken, most)| most - taken + 1..=most);
        factors.fold(1, |ways, factor| ways.saturating_mul(factor.into()))
    }

    /// Each way to cut `part` in two, once, smaller side first and the most even cuts first.
    /// `hold` is told the bytes of a list that is made now.
    #[inline]
    pub fn splits(&self, part: Part, hold: impl FnOnce(usize)) -> &[(Part, Part)] {
        self.splits[part as usize].get_or_init(|| {
            let mut splits = if self.is_in_order { self.cuts(part) } else { self.shares(part) };
            splits.sort_by_key(|&(_, larger)| self.size(larger));
            splits.shrink_to_fit();
            hold(size_of_val(&splits[..]));
            splits
        })
    }

    /// The splits of a multiset.
    fn shares(&self, part: Part) -> Vec<(Part, Part)> {
        let (mut sides, mut place) = (vec![0], 1);
        for (taken, most) in self.taken(part) {
            sides = (0..=taken).flat_map(|k| sides.iter().map(move |s| s + k * place)).collect();
            place *= most + 1;
        }
        let mut splits: Vec<_> = sides[1..].iter().map(|&side| (side, part - side)).collect();
        splits.retain(|&(a, b)| (self.size(a), a) <= (self.size(b), b));
        splits
    }

    /// The splits of a sequence. Of their two parts, the left has the lower number.
    fn cuts(&self, part: Part) -> Vec<(Part, Part)> {
        let all = self.positions[part as usize];
        let numbered = |bits| self.positions.binary_search(&bits).expect("it is a part") as Part;
        let cut_before = |at: usize| {
            let (left, right) = (numbered(all & ((1 << at) - 1)), numbered(all >> at << at));
            if self.size(left) <= self.size(right) { (left, right) } else { (right, left) }
        };
        self.positions(part).skip(1).map(cut_before).collect()
    }

    /// How the smaller side of a split may stand to the larger.
    #[inline(always)]
    pub fn stance(&self, (small, large): (Part, Part)) -> Stance {
        Stance {
            left: !self.is_in_order || small < large,
            // Two equal sides meet each pair of values in both orders anyway.
            right: if self.is_in_order { small > large } else { small != large },
        }
    }
}

/// Whether one side of a split is written on the left of a step, on the right, or on either.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    pub left: bool,
    pub right: bool,
}

impl Stance {
    /// The ways to write a step that commutes.
    #[inline(always)]
    pub fn sides(self) -> u64 {
        u64::from(self.left) + u64::from(self.right)
    }
}
