//! The hands of a game with a fixed order: every sequence of cards that a deck allows, numbered in
//! lexicographic order.
//!
//! Values with the same copies and in the same holdings are of one *kind*. The ways to finish a hand
//! depend only on how many of each kind have been dealt how often, so there are few such counts.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::deal::holding::HeldCounts;
use crate::{Deck, Holding};

/// The most counts that are kept, and the bytes of each.
const MAX_COUNTS: usize = 1 << 16;
const COUNT_BYTES: usize = 160;

struct Kind {
    /// Ascending.
    ranks: Vec<usize>,
    /// `None` if no hand could run out of one of its values.
    copies: Option<u8>,
}

/// The start of a hand, as far as its endings depend on it: each value's kind and the copies dealt,
/// sorted. A value that cannot run out is listed anew for each copy.
type Dealt = SmallVec<[(u16, u8); 8]>;

/// Ranks and unranks the sequences of one length that some holdings keep.
pub(crate) struct Sequences {
    deck: Deck,
    cards: usize,
    holdings: Vec<Holding>,
    kinds: Vec<Kind>,
    /// The kind of each rank.
    kind_of: Vec<u16>,
    /// The ways to finish a hand. They saturate.
    endings: FxHashMap<Dealt, u64>,
}

/// `dealt` with one more copy of a value of this kind, of which `had` were there.
fn with_copy(dealt: &Dealt, kind: u16, had: u8) -> Dealt {
    let mut more = dealt.clone();
    match more.iter().position(|&entry| entry == (kind, had)) {
        Some(at) => more[at].1 += 1,
        None => more.push((kind, 1)),
    }
    more.sort_unstable();
    more
}

impl Sequences {
    /// `None` if the deck has too many kinds of value for hands of this length.
    pub fn new(deck: Deck, cards: usize, holdings: &[Holding]) -> Option<Self> {
        let (mut kinds, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut kind_of = Vec::new();
        for (rank, &value) in deck.values().iter().enumerate() {
            let copies = Some(deck.usable(rank, cards) as u8).filter(|&n| usize::from(n) < cards);
            let listed: Vec<_> = holdings.iter().map(|holding| holding.lists(value)).collect();
            let kind = *numbers.entry((copies, listed)).or_insert_with(|| {
                kinds.push(Kind { ranks: Vec::new(), copies });
                kinds.len() - 1
            });
            kinds[kind].ranks.push(rank);
            kind_of.push(kind.try_into().ok()?);
        }
        let endings = FxHashMap::default();
        let mut sequences =
            Self { deck, cards, holdings: holdings.into(), kinds, kind_of, endings };
        sequences.count_endings(Dealt::new(), cards, 0).map(|_| sequences)
    }

    fn count_endings(&mut self, dealt: Dealt, left: usize, held: usize) -> Option<u64> {
        if let Some(&known) = self.endings.get(&dealt) {
            return Some(known);
        }
        let mut endings = u64::from(left == 0 && HeldCounts(&self.holdings).is_complete(held));
        for kind in (0..self.kinds.len() as u16).filter(|_| left > 0) {
            let Kind { ranks, copies } = &self.kinds[usize::from(kind)];
            let value = self.deck.values()[ranks[0]];
            let Some(held) = HeldCounts(&self.holdings).with(held, value, 1) else { continue };
            // Each choice is the copies already dealt, with the values that have so many.
            let begun = dealt.iter().filter(|entry| entry.0 == kind && copies.is_some());
            let fresh = (0, (ranks.len() - begun.clone().count()) as u64);
            let again = begun.filter(|entry| Some(entry.1) < *copies).map(|entry| (entry.1, 1));
            for (had, values) in Vec::from_iter(again.chain([fresh]).filter(|choice| choice.1 > 0))
            {
                let each = self.count_endings(with_copy(&dealt, kind, had), left - 1, held)?;
                endings = endings.saturating_add(each.saturating_mul(values));
            }
        }
        self.endings.insert(dealt, endings);
        (self.endings.len() <= MAX_COUNTS).then_some(endings)
    }

    /// The memory that the tables hold.
    pub fn bytes(&self) -> usize {
        self.endings.len() * COUNT_BYTES + 4 * size_of_val(self.deck.values())
    }

    /// `u64::MAX` stands for that many or more.
    pub fn count(&self) -> u64 {
        self.endings[&Dealt::new()]
    }

    /// The copies of a rank in `start`, or 0 if it cannot run out.
    fn had(&self, start: &[usize], rank: usize) -> u8 {
        let can_run_out = self.kinds[usize::from(self.kind_of[rank])].copies.is_some();
        if can_run_out { start.iter().filter(|&&other| other == rank).count() as u8 } else { 0 }
    }

    /// The hands that begin with the ranks `start`, which are `dealt`, and go on below `bound`.
    fn below(&self, start: &[usize], dealt: &Dealt, bound: usize) -> u64 {
        let endings =
            |kind, had| self.endings.get(&with_copy(dealt, kind, had)).copied().unwrap_or(0);
        let begun = start.iter().enumerate().filter(|&(at, &rank)| {
            rank < bound && self.had(start, rank) > 0 && !start[..at].contains(&rank)
        });
        let begun = begun.map(|(_, &rank)| rank);
        let fresh = self.kinds.iter().zip(0..).map(|(Kind { ranks, .. }, kind)| {
            let taken = begun.clone().filter(|&rank| self.kind_of[rank] == kind).count();
            match ranks.partition_point(|&rank| rank < bound) - taken {
                0 => 0,
                values => values as u64 * endings(kind, 0),
            }
        });
        let again = begun.clone().map(|rank| endings(self.kind_of[rank], self.had(start, rank)));
        fresh.chain(again).sum()
    }

    /// The number of a hand, or `None` if it is not one of these. The count must not have saturated.
    pub fn rank(&self, hand: &[u64]) -> Option<u64> {
        let (mut start, mut dealt, mut number) = (Vec::new(), Dealt::new(), 0);
        for &card in hand {
            let rank = self.deck.rank_of(card)?;
            number += self.below(&start, &dealt, rank);
            dealt = with_copy(&dealt, self.kind_of[rank], self.had(&start, rank));
            self.endings.get(&dealt).filter(|&&endings| endings > 0)?;
            start.push(rank);
        }
        (hand.len() == self.cards).then_some(number)
    }

    /// The hand with this number, which is below the count.
    pub fn unrank(&self, mut number: u64) -> Vec<u64> {
        let (mut start, mut dealt) = (Vec::with_capacity(self.cards), Dealt::new());
        while start.len() < self.cards {
            let (mut rank, mut beyond, mut passed) = (0, self.deck.values().len(), 0);
            while beyond - rank > 1 {
                let middle = rank.midpoint(beyond);
                match self.below(&start, &dealt, middle) {
                    below if below <= number => (rank, passed) = (middle, below),
                    _ => beyond = middle,
                }
            }
            number -= passed;
            dealt = with_copy(&dealt, self.kind_of[rank], self.had(&start, rank));
            start.push(rank);
        }
        start.into_iter().map(|rank| self.deck.values()[rank]).collect()
    }
}
