//! Which of many targets each hand makes, for games with whole steps, such as Countdown.
//!
//! A sub-hand keeps its values as a sorted list, and those near the targets as bits too. Adding
//! or subtracting one value is then a shift of the other side's bits, and only the values that can
//! land among the targets are multiplied or divided.
//!
//! The sub-hands with one card fewer are the most numerous and have the most values, so they keep
//! only the bits. That serves every last step with one card but a division by it, for which their
//! sums, differences and products are tried. Their quotients need not be: `(x/y)/c` is `x/(y*c)`.
//! Quotients are the main cost, so they come last, when the lowest targets need no more looking for.
//!
//! Tables are built when first needed, so a deck may have more sub-hands than could be kept.

mod cache;
mod demand;
mod table;
mod window;
mod words;

use std::sync::{Arc, Mutex};

use self::cache::Cache;
use self::table::{RawValues, Table};
use self::window::Window;
use crate::deal::SubHand;
use crate::{DeckJob, Instructions, Multisets, Rules, Steps};

/// Beyond this, the tables of one hand are too large to build for each.
const MAX_CARDS: usize = 8;

/// Decides the targets of one game. Threads share it, and each has tables of its own.
pub struct TargetBits<'g> {
    hands: &'g Multisets,
    cards: usize,
    rules: Rules,
    targets: &'g [i64],
    cache_bytes: usize,
    instructions: Instructions,
    idle: Mutex<Vec<Workspace>>,
}

struct Workspace {
    /// The tables by size, for up to two cards fewer than a hand, and at least for one card.
    tables: Vec<Cache<Table>>,
    /// The bits of the sub-hands with one card fewer.
    largest: Cache<Box<[u64]>>,
    found: RawValues,
    near: Window,
    made: Window,
}

/// The sub-hands of one hand, by a bit for each of their cards.
struct Parts {
    names: Vec<SubHand>,
    tables: Vec<Option<Arc<Table>>>,
    /// A bit for each card that equals the one before it.
    repeats: usize,
}

impl Parts {
    fn table(&self, part: usize) -> &Table {
        self.tables[part].as_ref().expect("smaller sub-hands come first")
    }

    /// Whether `part` takes the first ones of any equal cards that `whole` has.
    fn is_first_of_its_kind(&self, part: usize, whole: usize) -> bool {
        part & self.repeats & whole << 1 & !(part << 1) == 0
    }

    /// Each way to cut `whole` into two sub-hands that have tables, the smaller first.
    #[inline(always)]
    fn each_split(&self, whole: usize, mut visit: impl FnMut(&Table, &Table)) {
        let mut part = whole;
        while let next @ 1.. = (part - 1) & whole {
            part = next;
            if self.names[part] <= self.names[whole ^ part]
                && self.is_first_of_its_kind(part, whole)
                && let Some(larger) = &self.tables[whole ^ part]
            {
                visit(self.table(part), larger);
            }
        }
    }
}

/// The highest card above the highest target.
fn top(hands: &Multisets, targets: &[i64]) -> u64 {
    targets[targets.len() - 1].unsigned_abs() + hands.deck().highest(1)[0]
}

/// The most cards that have a whole table.
fn most_tabled(cards: usize) -> usize {
    (cards - 2).max(1)
}

impl<'g> TargetBits<'g> {
    /// `job` must have a [`bits_demand`](DeckJob::bits_demand). Each thread may keep `cache_bytes` of tables.
    pub fn new(job: DeckJob<'g>, cache_bytes: usize, instructions: Instructions) -> Self {
        let DeckJob { hands, cards, rules, targets, .. } = job;
        Self { hands, cards, rules, targets, cache_bytes, instructions, idle: Mutex::default() }
    }

    fn workspace(&self) -> Workspace {
        let (low, high) = (self.targets[0], self.targets[self.targets.len() - 1]);
        // The largest tables take most of the room. The smaller ones share an eighth.
        let most = most_tabled(self.cards);
        let bytes = |size: usize| {
            if size == most { self.cache_bytes / 8 * 6 } else { self.cache_bytes / 8 / most }
        };
        Workspace {
            tables: (0..=most)
                .map(|size| Cache::new(self.hands.count(size), bytes(size)))
                .collect(),
            largest: Cache::new(self.hands.count(self.cards - 1), self.cache_bytes / 8),
            found: RawValues::default(),
            near: Window::new(0, top(self.hands, self.targets)),
            made: Window::new(low.unsigned_abs(), high.unsigned_abs()),
        }
    }

    /// Adds to `solvable` whether the sorted `hand` makes each target.
    pub fn decide(&self, hand: &[u64], solvable: &mut Vec<bool>) {
        let idle = || self.idle.lock().expect("no holder of this lock panics");
        let kept = idle().pop();
        let mut space = kept.unwrap_or_else(|| self.workspace());
        self.instructions.run(
            #[inline(always)]
            |_| {
                let made = self.mark(hand, &mut space);
                let (first, count) = (self.targets[0] as usize, self.targets.len());
                if self.targets[count - 1] as usize - first + 1 == count {
                    solvable.extend(made[first..][..count].iter().map(|&flag| flag != 0));
                } else {
                    solvable.extend(self.targets.iter().map(|&target| made[target as usize] != 0));
                }
            },
        );
        idle().push(space);
    }

    fn table(&self, found: &mut RawValues, size: usize, top: u64) -> Table {
        let is_positive = self.rules.steps == Steps::Positive;
        if is_positive && size > 1 {
            found.sums.retain(|&value| value > 0);
            found.products.retain(|&value| value > 0);
        }
        let is_smaller_side = size <= self.cards / 2;
        let operands = if is_smaller_side { found.operands() } else { Default::default() };
        let mut table = Table::new(found, operands, top);
        // `x+(y-y)` is not allowed, and unless the y's may be left out, `(x+y)-y` must stand for it.
        if is_positive && self.rules.use_all && is_smaller_side {
            table.terms = table.values().into();
        }
        table
    }

    #[inline(always)]
    fn parts(&self, hand: &[u64], space: &mut Workspace) -> Parts {
        let (count, top) = (1 << hand.len(), top(self.hands, self.targets));
        let repeats = (1..hand.len()).map(|at| usize::from(hand[at] == hand[at - 1]) << at).sum();
        let mut parts =
            Parts { names: vec![SubHand::EMPTY; count], tables: vec![None; count], repeats };
        let rank = |&card: &u64| self.hands.deck().rank_of(card).expect("the deck deals this hand");
        let ranks: smallvec::SmallVec<[usize; MAX_CARDS]> = hand.iter().map(rank).collect();
        for part in 1..count {
            let lowest = part.trailing_zeros() as usize;
            let name = self.hands.with_lower(parts.names[part & (part - 1)], ranks[lowest]);
            parts.names[part] = name;
            let Some(cache) = space.tables.get_mut(name.size) else { continue };
            let found = &mut space.found;
            parts.tables[part] = Some(cache.get(
                name,
                #[inline(always)]
                || {
                    if name.size == 1 {
                        found.sums.push(hand[lowest]);
                        found.products.push(hand[lowest]);
                    }
                    parts.each_split(
                        part,
                        #[inline(always)]
                        |fewer, other| fewer.combine(other, found),
                    );
                    let table = self.table(found, name.size, top);
                    let operands = size_of_val(&*table.terms) + size_of_val(&*table.factors);
                    let bytes = Table::bytes(top, table.values().len()) + operands;
                    (table, bytes)
                },
            ));
        }
        parts
    }

    /// A flag for each number up to the last target. Those of the targets say whether they are made.
    #[inline(always)]
    fn mark<'s>(&self, hand: &[u64], space: &'s mut Workspace) -> &'s [u8] {
        let parts = self.parts(hand, space);
        let Workspace { largest, near, made, .. } = space;
        let whole = parts.names.len() - 1;
        made.clear();
        if !self.rules.use_all {
            for table in parts.tables.iter().flatten() {
                made.include(table.bits());
            }
        }
        // Each card that differs from the next, with the rest of the hand.
        let last_cards = || {
            let distinct =
                hand.iter().enumerate().filter(|&(at, card)| hand.get(at + 1) != Some(card));
            distinct.filter(|_| hand.len() > 2).map(|(at, &card)| (card, whole ^ 1 << at))
        };
        for (card, rest) in last_cards() {
            let bits = largest.get(
                parts.names[rest],
                #[inline(always)]
                || {
                    near.clear();
                    parts.each_split(
                        rest,
                        #[inline(always)]
                        |fewer, other| near.combine(fewer, other),
                    );
                    let bits = near.bits();
                    bits[0] &= !u64::from(self.rules.steps == Steps::Positive);
                    (Box::from(&*bits), size_of_val(bits))
                },
            );
            if !self.rules.use_all {
                made.include(&bits);
            }
            made.combine_with_card(card, &bits);
        }
        made.narrow();
        parts.each_split(
            whole,
            #[inline(always)]
            |fewer, other| made.combine(fewer, other),
        );
        made.narrow();
        for (card, rest) in last_cards().filter(|&(card, _)| card > 1) {
            parts.each_split(
                rest,
                #[inline(always)]
                |fewer, other| made.divide_by_card(card, fewer, other),
            );
        }
        made.flags()
    }
}
