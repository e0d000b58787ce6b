//! Which games the join serves, and what it is expected to take.
//!
//! The times were fitted to censuses of five to nine cards of 1..13 on the machine of
//! docs/speed.md, and the sizes follow the structures that they name.

use super::JoinGame;
use super::block::{BLOCK, Results};
use super::index::Posting;
use super::link::Direction;
use super::passes::Pass;
use super::totals::Totals;
use super::weight::{Scores, Unscored, Weight};
use crate::estimate::binomial;
use crate::solver::suits_machine_numbers;
use crate::{Binary, Cost, Estimate, HandJob, Ops, Steps, Wanted};

/// Five candidates from one pair of entries, and their hits.
const PAIR_NANOSECONDS: f64 = 30.0;
/// Finding the tables of one combined part.
const PART_NANOSECONDS: f64 = 2_000.0;
/// Clearing one cell of the results, and adding it to the totals.
const CELL_NANOSECONDS: f64 = 15.0;
/// One posting, for one of the parts of a block, at the share of them that are read.
const POSTING_NANOSECONDS: f64 = 1.0 / 3.0;
/// Starting the threads and kernels of one target's passes.
const TARGET_NANOSECONDS: f64 = 2e5;
const TABLE_NANOSECONDS_PER_BYTE: f64 = 1.0;
const UNION_NANOSECONDS_PER_BYTE: f64 = 10.0;
/// Steps are costed one hit at a time.
const SCORED_SLOWNESS: f64 = 2.0;

/// A context has the values of one more card, and the target is larger than a card.
const NEED_GAIN: f64 = 1.2;
/// An empty table.
const TABLE_BYTES: f64 = 150.0;
/// An entry's value, and its copy in a group, beside its weight.
const ENTRY_BYTES: f64 = 40.0;
/// A posting's place in the list that is sorted while an index is built.
const SORTING_BYTES: f64 = 16.0;
/// An index's keys, starts and filter, for each of its values.
const VALUE_BYTES: f64 = 40.0;
/// A thread's place for each slot of the index, for each of its values.
const PLACE_BYTES: f64 = 12.0;
/// The values of an index for each posting, in a deck as dense as 1..13.
const VALUES_PER_POSTING: f64 = 0.1;
/// Of an index's values, the share that one block may hit.
const HIT_SHARE: f64 = 0.15;
/// Ids and postings are counted in 32 bits.
const MAX_HANDS: u64 = 1 << 31;
const MAX_POSTINGS: f64 = 2e9;

fn need_values(sizes: &Estimate, cards: usize) -> f64 {
    if cards == 0 { 1.0 } else { NEED_GAIN * sizes.values(cards + 1) }
}

impl JoinGame<'_> {
    /// Whether the join gives exact results for this game: the four operators with at least `add`
    /// and `sub`, all of 2 to 11 cards, values under the bound of doubles, and no scores for a
    /// target below zero.
    pub(super) fn is_served(&self) -> bool {
        let (deck, rules) = (self.hands.deck(), &self.rules);
        // A cell of the results counts the expressions with one choice of indexed cards, four times
        // over. That is under 2^53 through ten cards. For eleven it is when at least three cards
        // lie outside the indexed part, and they do unless a card or the target is zero.
        let has_zero = deck.values()[0] == 0 || self.targets.contains(&0);
        (2..=if has_zero { 10 } else { 11 }).contains(&self.cards)
            && rules.is_plain()
            && rules.use_all
            && rules.ops.has(Binary::Add)
            && rules.ops.has(Binary::Sub)
            && !(self.wanted.scores() && rules.needs_negatives(self.targets[0]))
            && suits_machine_numbers(rules, &deck.highest(self.cards), self.targets)
            && (0..=self.cards).all(|size| self.hands.count(size) < MAX_HANDS)
    }

    fn sizes(&self) -> Estimate {
        Estimate::typical(&self.rules, &self.hands.deck().highest(self.cards), false)
    }

    fn count(&self, size: usize) -> f64 {
        self.hands.count(size) as f64
    }

    /// Entries of one of a pass's indexed tables.
    fn indexed_values(&self, pass: &Pass, sizes: &Estimate) -> f64 {
        match pass.direction {
            Direction::Up => need_values(sizes, pass.indexed),
            Direction::Down if pass.indexed <= self.cards / 2 => sizes.values(pass.indexed),
            Direction::Down => 0.0,
        }
    }

    /// The time of each pass for one target, without scores.
    pub(super) fn pass_nanoseconds(&self, passes: &[Pass]) -> Vec<f64> {
        let sizes = self.sizes();
        let time = |pass: &Pass| {
            let combined = self.cards - pass.indexed;
            let pairs = |&child: &usize| {
                let firsts = match pass.direction {
                    Direction::Up => sizes.values(combined - child),
                    Direction::Down => need_values(&sizes, combined - child),
                };
                binomial(combined, child) * firsts * sizes.values(child)
            };
            let values = self.indexed_values(pass, &sizes);
            let probing = PAIR_NANOSECONDS * pass.smaller.iter().map(pairs).sum::<f64>();
            let spreading =
                self.count(pass.indexed) * (CELL_NANOSECONDS + POSTING_NANOSECONDS * values);
            let each_part = PART_NANOSECONDS + probing + spreading;
            if values == 0.0 { 0.0 } else { self.count(combined) * each_part }
        };
        passes.iter().map(time).collect()
    }

    /// The most cards that can stand as the x of `0*x`: all but those that make the zero, and
    /// those that then make the target.
    fn most_absorbed(&self) -> usize {
        let for_zero = if self.hands.deck().values()[0] == 0 { 1 } else { 2 };
        let for_target = usize::from(!self.targets.contains(&0));
        let possible = self.rules.steps != Steps::Positive;
        if possible { self.cards.saturating_sub(for_zero + for_target) } else { 0 }
    }

    /// An allowance that is enough for each search that weighs the x of `0*x`.
    pub fn ample_search_bytes(&self) -> f64 {
        let cards = self.hands.deck().most_varied(self.most_absorbed().max(1));
        let wanted = Wanted { solutions: false, ..self.wanted };
        let job = HandJob { rules: &self.rules, wanted, cards: &cards, targets: &[0] };
        // Counts with fractions have a formula. All else lists the values of x.
        let by_formula =
            !wanted.scores() && self.rules.steps == Steps::Any && self.rules.ops == Ops::BASIC;
        if by_formula {
            job.ample_counting_bytes(super::ABSORBED_DEPTH)
        } else {
            job.ample_reach_bytes()
        }
    }

    /// What it takes, if it serves this game.
    pub fn cost(&self) -> Option<Cost> {
        if !self.is_served() {
            return None;
        }
        let (sizes, passes, scored) = (self.sizes(), Pass::all(self.cards), self.wanted.scores());
        let targets = self.targets.len() as f64;
        let weight_bytes =
            if scored { size_of::<Weight<Scores>>() } else { size_of::<Weight<Unscored>>() } as f64;
        let level = |size: usize, values: f64| {
            self.count(size) * (TABLE_BYTES + values * (ENTRY_BYTES + weight_bytes))
        };
        let reach: f64 = (1..=self.cards / 2).map(|size| level(size, sizes.values(size))).sum();
        let need: f64 =
            (0..self.cards.div_ceil(2)).map(|size| level(size, need_values(&sizes, size))).sum();
        let kept_needs = if self.wanted.easiest() { targets } else { 1.0 };

        let postings = |pass: &Pass| self.count(pass.indexed) * self.indexed_values(pass, &sizes);
        let most_postings = passes.iter().map(postings).fold(0.0, f64::max);
        if most_postings >= MAX_POSTINGS {
            return None;
        }
        // With one target, each index is dropped before the next is built.
        let held_postings =
            if targets > 1.0 { passes.iter().map(postings).sum() } else { most_postings };
        let posting_bytes =
            (size_of::<Posting>() + usize::from(scored) * size_of::<Scores>()) as f64;
        let indexes = held_postings * (posting_bytes + VALUES_PER_POSTING * VALUE_BYTES)
            + most_postings * SORTING_BYTES;

        let largest_part = self.most_absorbed().max(self.cards / 2);
        let ranks = self.hands.deck().values().len() as f64;
        let smaller_hands: f64 = (0..self.cards).map(|size| self.count(size)).sum();
        let unions = size_of::<u32>() as f64 * ranks * smaller_hands;
        let parts: f64 = (1..=largest_part).map(|size| self.count(size)).sum();
        let absorbed = parts * (weight_bytes + size_of::<(u32, u32)>() as f64);
        let totals = self.count(self.cards) * targets * Totals::bytes_each(scored) as f64;

        let most_parts = (1..=largest_part).map(|size| self.count(size)).fold(0.0, f64::max);
        let results = most_parts * (Results::row_bytes(scored) + 2 * size_of::<u32>()) as f64;
        let hits = most_postings
            * VALUES_PER_POSTING
            * (PLACE_BYTES + HIT_SHARE * BLOCK as f64 * weight_bytes);

        let work: f64 = self.pass_nanoseconds(&passes).iter().sum();
        let each_target = TARGET_NANOSECONDS + need * TABLE_NANOSECONDS_PER_BYTE + work;
        Some(Cost {
            shared_bytes: reach + kept_needs * need + indexes + unions + absorbed + totals,
            thread_bytes: results + hits,
            setup_nanoseconds: reach * TABLE_NANOSECONDS_PER_BYTE
                + unions * UNION_NANOSECONDS_PER_BYTE,
            nanoseconds: targets * each_target * if scored { SCORED_SLOWNESS } else { 1.0 },
        })
    }
}
