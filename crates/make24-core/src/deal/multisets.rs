//! Every multiset that a deck allows, numbered in the lexicographic order of sorted hands.

use smallvec::SmallVec;

use crate::Deck;

/// Some cards of a deck, named by how many hands of their size come after them. That number is a
/// sum with one term for each card, so the names of all the parts of a hand take a step each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SubHand {
    pub size: usize,
    pub later: u64,
}

impl SubHand {
    pub const EMPTY: Self = Self { size: 0, later: 0 };
}

/// A hand, cut in two.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    pub taken: SubHand,
    pub rest: SubHand,
    /// The ways to fill the places of an expression over `taken` with the hand's own cards.
    pub labellings: u64,
}

/// Ranks and unranks the hands of one deck, of every size up to a greatest.
///
/// ```
/// # use make24_core::{Deck, Multisets};
/// let hands = Multisets::new(Deck::new((1..=13).map(|value| (value, Some(4))))?, 4);
/// assert_eq!(hands.count(4), 1820);
/// assert_eq!(hands.unrank(4, 1), [1, 1, 1, 2]);
/// assert_eq!(hands.rank(&[13, 13, 13, 13]), Some(1819));
/// # Ok::<(), make24_core::DeckError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Multisets {
    deck: Deck,
    /// `from[k][r]` counts the hands of k cards that have no rank below r. It saturates, but a
    /// hand only ever leads to entries that are no greater than the count of its own size.
    from: Vec<Vec<u64>>,
}

impl Multisets {
    /// The hands of up to `max_size` cards.
    pub fn new(deck: Deck, max_size: usize) -> Self {
        let ranks = deck.values().len();
        let mut from = vec![vec![1u64; ranks + 1]];
        for size in 1..=max_size {
            let mut row = vec![0u64; ranks + 1];
            for rank in (0..ranks).rev() {
                let with_rank = match deck.usable(rank, size) {
                    usable if usable == size => from[size - 1][rank],
                    usable => {
                        (1..=usable).map(|k| from[size - k][rank + 1]).fold(0, u64::saturating_add)
                    }
                };
                row[rank] = row[rank + 1].saturating_add(with_rank);
            }
            from.push(row);
        }
        Self { deck, from }
    }

    /// The bytes that [`new`](Self::new) takes.
    pub fn bytes(deck: &Deck, max_size: usize) -> usize {
        // A row of counts for each size, and the deck's values and copies.
        size_of_val(deck.values()) * (max_size + 3)
    }

    pub fn deck(&self) -> &Deck {
        &self.deck
    }

    /// How many hands have `size` cards; `u64::MAX` stands for that many or more.
    pub fn count(&self, size: usize) -> u64 {
        self.from[size][0]
    }

    /// The id of a sorted hand, or `None` if the deck cannot deal it.
    pub fn rank(&self, hand: &[u64]) -> Option<u64> {
        let (mut part, mut above, mut copies) = (SubHand::EMPTY, usize::MAX, 0);
        for &card in hand.iter().rev() {
            let rank = self.deck.rank_of(card).filter(|&rank| rank <= above)?;
            copies = if rank == above { copies + 1 } else { 1 };
            if copies > self.deck.usable(rank, copies) {
                return None;
            }
            (part, above) = (self.with_lower(part, rank), rank);
        }
        Some(self.id(part))
    }

    /// `part` with one more card, whose rank is no higher than any that it has.
    #[inline]
    pub(crate) fn with_lower(&self, part: SubHand, rank: usize) -> SubHand {
        let size = part.size + 1;
        // The later hands that first differ at this card have only higher ranks from here on.
        SubHand { size, later: part.later + self.from[size][rank + 1] }
    }

    /// The id of `part` among the hands of its size.
    #[inline]
    pub(crate) fn id(&self, part: SubHand) -> u64 {
        self.count(part.size) - 1 - part.later
    }

    /// Visits each way to split the sorted `hand` in two, of which either may be empty.
    #[inline]
    pub(crate) fn each_split(&self, hand: &[u64], mut visit: impl FnMut(Split)) {
        let rank = |run: &[u64]| self.deck.rank_of(run[0]).expect("the deck deals this hand");
        let runs: SmallVec<[_; 12]> =
            hand.chunk_by(u64::eq).map(|run| (rank(run), run.len())).collect();
        let start = Split { taken: SubHand::EMPTY, rest: SubHand::EMPTY, labellings: 1 };
        self.split_runs(&runs, start, &mut visit);
    }

    /// `runs` are ranks with their copies, all lower than those that `split` has shared out.
    fn split_runs(&self, runs: &[(usize, usize)], split: Split, visit: &mut impl FnMut(Split)) {
        let Some((&(rank, copies), lower)) = runs.split_last() else { return visit(split) };
        let Split { mut taken, mut labellings, .. } = split;
        for left in (0..=copies).rev() {
            let rest = (0..left).fold(split.rest, |rest, _| self.with_lower(rest, rank));
            match lower {
                [] => visit(Split { taken, rest, labellings }),
                _ => self.split_runs(lower, Split { taken, rest, labellings }, visit),
            }
            if left > 0 {
                taken = self.with_lower(taken, rank);
                labellings *= left as u64;
            }
        }
    }

    /// The sorted hand with this id, which must be below the count.
    pub fn unrank(&self, size: usize, mut id: u64) -> Vec<u64> {
        assert!(id < self.count(size), "there is no hand {id} of {size} cards");
        let (mut hand, mut lowest) = (Vec::with_capacity(size), 0);
        while hand.len() < size {
            let left = size - hand.len();
            let row = &self.from[left][lowest..];
            let skipped = row.partition_point(|&rest| row[0] - rest <= id) - 1;
            id -= row[0] - row[skipped];
            let rank = lowest + skipped;
            let mut copies = self.deck.usable(rank, left);
            while id >= self.from[left - copies][rank + 1] {
                id -= self.from[left - copies][rank + 1];
                copies -= 1;
            }
            hand.extend(std::iter::repeat_n(self.deck.values()[rank], copies));
            lowest = rank + 1;
        }
        hand
    }

    /// The hands of `size` cards, in order.
    pub fn iter(&self, size: usize) -> impl Iterator<Item = Vec<u64>> + '_ {
        (0..self.count(size)).map(move |id| self.unrank(size, id))
    }
}

/// A few sorted cards.
pub(crate) type Cards = SmallVec<[u64; 8]>;
