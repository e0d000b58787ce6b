//! Which targets each of some hands makes, at one bit for each puzzle.

use std::array::from_fn;

use super::Outcome;

/// One row of bits for each hand, with a bit for each target in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solvable {
    targets: usize,
    /// Each row starts a new word, and the bits after its last target are zero.
    words: Vec<u64>,
}

/// Which targets one hand makes.
#[derive(Clone, Copy, Debug)]
pub struct Made<'s> {
    targets: usize,
    words: &'s [u64],
}

impl Solvable {
    /// No rows yet, for at least one target.
    pub fn new(targets: usize) -> Self {
        Self { targets, words: Vec::new() }
    }

    /// The rows of flags that are in order of hand, then target.
    pub fn of_flags(targets: usize, mut flags: impl ExactSizeIterator<Item = bool>) -> Self {
        let mut solvable = Self::new(targets);
        (0..flags.len() / targets).for_each(|_| solvable.push(flags.by_ref().take(targets)));
        solvable
    }

    /// The rows of outcomes that are in order of hand, then target.
    pub fn of_outcomes(targets: usize, outcomes: &[Outcome]) -> Self {
        Self::of_flags(targets, outcomes.iter().map(|outcome| outcome.solvable))
    }

    /// Adds a hand, with a flag for each target.
    #[inline]
    pub fn push(&mut self, mut flags: impl Iterator<Item = bool>) {
        for _ in 0..self.targets.div_ceil(64) {
            let bits = (0..64).zip(&mut flags);
            self.words.push(bits.fold(0, |word, (at, is_made)| word | u64::from(is_made) << at));
        }
    }

    /// Adds a hand, whose bits `fill` sets in words that are zero.
    #[inline]
    pub(crate) fn push_words(&mut self, fill: impl FnOnce(&mut [u64])) {
        let (start, count) = (self.words.len(), self.targets.div_ceil(64));
        self.words.resize(start + count, 0);
        fill(&mut self.words[start..]);
        self.words[start + count - 1] &= u64::MAX >> (64 * count - self.targets);
    }

    /// Adds this many hands that make nothing yet, and returns a function that says of one of them whether
    /// it makes the target at a position.
    #[inline]
    pub(crate) fn push_blank(&mut self, hands: usize) -> impl FnMut(usize, usize, bool) {
        let (start, each) = (self.words.len(), self.targets.div_ceil(64));
        self.words.resize(start + hands * each, 0);
        let words = &mut self.words[start..];
        move |hand, target, is_made| {
            words[hand * each + target / 64] |= u64::from(is_made) << (target % 64)
        }
    }

    /// Adds the hands of `other`, which has the same targets.
    pub fn append(&mut self, other: &Self) {
        self.words.extend_from_slice(&other.words);
    }

    /// The row of the hand at this position.
    #[inline]
    pub fn of_hand(&self, hand: usize) -> Made<'_> {
        let each = self.targets.div_ceil(64);
        Made { targets: self.targets, words: &self.words[hand * each..][..each] }
    }

    /// The row of each hand.
    #[inline]
    pub fn by_hand(&self) -> impl ExactSizeIterator<Item = Made<'_>> + Clone {
        let rows = self.words.chunks_exact(self.targets.div_ceil(64));
        rows.map(|words| Made { targets: self.targets, words })
    }

    /// Whether each puzzle is solvable, in order of hand, then target.
    pub fn flags(&self) -> impl Iterator<Item = bool> {
        self.by_hand().flat_map(Made::flags)
    }
}

impl<'s> Made<'s> {
    /// How many of these hands make each of this many targets.
    pub fn count_by_target(hands: &[Self], targets: usize) -> Vec<u32> {
        const EACH_BYTE: u64 = u64::MAX / 0xFF;
        let mut counts = vec![0; targets.next_multiple_of(64)];
        // Each word has eight counters of one byte, which are added together.
        for hands in hands.chunks(u8::MAX.into()) {
            for (word, counts) in counts.as_chunks_mut::<64>().0.iter_mut().enumerate() {
                let mut by_bit = [0u64; 8];
                for bits in hands.iter().map(|hand| hand.words[word]) {
                    by_bit = from_fn(|bit| by_bit[bit].wrapping_add(bits >> bit & EACH_BYTE));
                }
                for (at, count) in counts.iter_mut().enumerate() {
                    *count += u32::from(by_bit[at % 8].to_le_bytes()[at / 8]);
                }
            }
        }
        counts.truncate(targets);
        counts
    }

    /// The bits, from the lowest of the first word. Those after the last target are zero.
    #[inline]
    pub fn words(self) -> &'s [u64] {
        self.words
    }

    /// Whether the hand makes the target at this position.
    #[inline]
    pub fn has(self, target: usize) -> bool {
        self.words[target / 64] >> (target % 64) & 1 == 1
    }

    /// Whether the hand makes each target.
    pub fn flags(self) -> impl ExactSizeIterator<Item = bool> {
        (0..self.targets).map(move |target| self.has(target))
    }

    /// How many targets the hand makes.
    #[inline]
    pub fn count(self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The positions of the targets that the hand does not make, in order.
    pub fn missed(self) -> impl Iterator<Item = usize> {
        let of_word = |(at, word): (usize, &u64)| {
            let nonzero = |bits: u64| (bits != 0).then_some(bits);
            let left =
                std::iter::successors(nonzero(!word), move |bits| nonzero(bits & (bits - 1)));
            left.map(move |bits| 64 * at + bits.trailing_zeros() as usize)
        };
        self.words.iter().enumerate().flat_map(of_word).take_while(move |&at| at < self.targets)
    }
}
