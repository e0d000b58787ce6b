//! What all the hands with the same repeats share: their sub-hands, and the order of their last steps.
//!
//! The cheapest proofs come first. Even splits have the smallest tables. Sums are mostly shifts, and
//! narrow the window for the products, which therefore wait for as long as no large table is needed.

use rustc_hash::FxHashMap;

use crate::Order;
use crate::deal::{Repeats, SubHandId, SubHands};

/// A table of more cards takes longer to build than the products that might spare it.
const MOST_CHEAP_CARDS: usize = 4;
/// The window is narrowed after this many splits of cheap tables, or after each split of a larger hand.
const SPLITS_AT_ONCE: usize = 16;

/// The smaller side of a split, and the larger.
pub type Split = (SubHandId, SubHandId);

/// Some of the last steps of a hand.
pub enum LastSteps {
    /// The values of these sub-hands, where the other cards may be left out.
    Selections(Vec<SubHandId>),
    /// The sums and differences of the two sides of each split.
    Sums(Vec<Split>),
    /// Their products and quotients.
    Products(Vec<Split>),
    /// The steps on the card at this position and the near values of the rest.
    WithNear { position: usize, rest: SubHandId },
    /// The steps on that card that the near values do not settle.
    WithRest { position: usize, rest: SubHandId },
}

pub struct Pattern {
    parts: SubHands,
    /// For each sub-hand, the position of its lowest card, and the sub-hand without that card.
    pub lowest_cards: Vec<(usize, usize)>,
    pub schedule: Vec<LastSteps>,
}

impl Pattern {
    fn new(repeats: &[u8]) -> Self {
        let parts = Order::Any.space().sub_hands(repeats, true);
        // The id of a sub-hand has one digit for each value, which is the copies that it takes.
        let (mut of_cards, mut count) = (Vec::new(), 1);
        for copies in repeats.iter().map(|&copies| usize::from(copies)) {
            of_cards.resize(of_cards.len() + copies, count);
            count *= copies + 1;
        }
        let lowest_card = |part: usize| match parts.positions(part as SubHandId).next() {
            Some(position) => (position, part - of_cards[position]),
            None => (0, 0),
        };
        let lowest_cards = Vec::from_iter((0..count).map(lowest_card));

        let cards = of_cards.iter().map(|&card| card as SubHandId).collect();
        let (mut schedule, mut waiting) = (vec![LastSteps::Selections(cards)], Vec::new());
        let splits = parts.splits(parts.whole(), drop);
        // The largest tables are those that lack two cards.
        let is_large = of_cards.len() > MOST_CHEAP_CARDS + 2;
        let is_tabled = |&(smaller, _): &Split| parts.size(smaller) > 1 || of_cards.len() == 2;
        let (tabled, with_cards) = splits.split_at(splits.partition_point(is_tabled));
        for splits in tabled.chunk_by(|one, next| parts.size(one.1) == parts.size(next.1)) {
            if parts.size(splits[0].1) > MOST_CHEAP_CARDS {
                schedule.append(&mut waiting);
            }
            let sides = splits.iter().flat_map(|&(smaller, larger)| [smaller, larger]);
            schedule.push(LastSteps::Selections(sides.collect()));
            for splits in splits.chunks(if is_large { 1 } else { SPLITS_AT_ONCE }) {
                schedule.push(LastSteps::Sums(splits.into()));
                waiting.push(LastSteps::Products(splits.into()));
            }
        }
        if is_large {
            schedule.append(&mut waiting);
        }
        for &(card, rest) in with_cards {
            let (position, _) = lowest_cards[card as usize];
            schedule.push(LastSteps::WithNear { position, rest });
            waiting.push(LastSteps::WithRest { position, rest });
        }
        schedule.append(&mut waiting);
        Self { parts, lowest_cards, schedule }
    }

    #[inline(always)]
    pub fn splits(&self, part: SubHandId) -> &[Split] {
        self.parts.splits(part, drop)
    }
}

/// The patterns that one thread has met.
#[derive(Default)]
pub struct Patterns {
    numbers: FxHashMap<Repeats, usize>,
    all: Vec<Pattern>,
    last: usize,
}

impl Patterns {
    pub fn of(&mut self, hand: &[u64]) -> &Pattern {
        let repeats = hand.chunk_by(u64::eq).map(|run| run.len() as u8).collect();
        self.last = *self.numbers.entry(repeats).or_insert_with_key(|repeats| {
            self.all.push(Pattern::new(repeats));
            self.all.len() - 1
        });
        self.last()
    }

    /// The pattern that was last asked for.
    pub fn last(&self) -> &Pattern {
        &self.all[self.last]
    }
}
