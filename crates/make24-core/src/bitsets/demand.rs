//! Which games the bitsets serve, and what they are expected to take.

use std::ops::RangeInclusive;

use super::backward::reversed_deck;
use super::cache::{ITEM_BYTES, MOST_SLOTS};
use super::forward::LEAST_CARDS_FOR_WHOLES_FIRST;
use super::game::{MOST_FILTERED_PAIRS, highest_magnitude};
use crate::number::fast_is_exact;
use crate::{
    DeckJob, Demand, Estimate, MAX_VALUES, Multisets, Ops, Rational, Rules, SearchJob, Steps,
    Timings, Wanted,
};

/// Beyond this, the solver's folding finds a solution far sooner, even for many targets.
const MAX_CARDS: usize = 9;
/// The sizes of the tables of a larger hand are overestimated, and seldom all needed.
const MOST_CARDS_ESTIMATED: usize = 8;
/// Each card beyond those multiplies the solutions by about this.
const SOLUTIONS_PER_CARD: f64 = 18.0;
/// A window has a bit for each number up to the highest card above the highest target.
const MAX_NUMBER: u64 = 1 << 20;

/// Tiles such as 75 and 100 make this many times the values that 1..13 do, at most.
const AMPLE_VALUES: f64 = 4.0;
/// What a table takes beside its values, and for each of those.
const TABLE_BYTES: f64 = 250.0;
const VALUE_BYTES: f64 = 20.0;
/// What a table that is being built takes for each pair of values.
const BUILDING_BYTES_PER_PAIR: f64 = 64.0;
/// A thread has about this many sets of bits that are as long as a window.
const WINDOWS: f64 = 16.0;
/// Of a hand's values, about one in this many is a card.
const VALUES_PER_CARD: f64 = 12.0;
/// Hands that come in order find most of their tables in a cache of this size.
const ENOUGH_CACHE_BYTES: f64 = 1e8;

/// Whether the bitsets can apply these rules for these targets.
pub fn serves(rules: &Rules, targets: &[i64]) -> bool {
    let is_forbidden_zero = rules.steps == Steps::Positive && targets.contains(&0);
    rules.is_plain() && rules.ops == Ops::BASIC && !is_forbidden_zero
}

/// Whether the arithmetic is exact for this hand and any target up to the highest, and the windows are
/// of a fair size.
pub fn is_exact(hand: &[u64], highest_target: u64) -> bool {
    let leaves = || hand.iter().copied().chain([highest_target]);
    leaves().all(|leaf| leaf <= MAX_NUMBER) && fast_is_exact(leaves().map(|leaf| leaf.magnitude()))
}

/// Whether that holds for every hand of this size, and every sub-hand has a name.
fn is_within_bounds(hands: &Multisets, cards: usize, highest_target: u64) -> bool {
    is_exact(&hands.deck().highest(cards), highest_target)
        && (0..=cards).all(|size| hands.count(size) < u64::MAX)
}

/// What one table takes, where a window has this many words.
fn table_bytes(values: f64, words: f64) -> f64 {
    let bits = 3.0 * words.min(2.0 * values) * size_of::<u64>() as f64;
    ITEM_BYTES as f64 + TABLE_BYTES + VALUE_BYTES * values + bits
}

/// The sizes of the sub-hands that have tables.
fn tabled(cards: usize) -> RangeInclusive<usize> {
    1..=cards.saturating_sub(2).max(1)
}

/// How many tables of each sub-hand a game has, for the two signs of its targets.
fn signs(rules: &Rules, targets: &[i64]) -> f64 {
    1.0 + f64::from(targets[0] < 0 && rules.steps.allow_negatives())
}

/// What a thread needs beside its cache, for hands like this one.
pub fn working_bytes(rules: &Rules, hand: &[u64], targets: &[i64]) -> f64 {
    let (sizes, tabled) = (Estimate::typical(rules, hand, false), tabled(hand.len()));
    let words = ((highest_magnitude(targets) + hand[hand.len() - 1]) / 64) as f64;
    let of_size = |size: usize| sizes.parts(size) * table_bytes(sizes.values(size), words);
    let building = sizes.pairs(*tabled.end()).min(AMPLE_VALUES * sizes.values(*tabled.end()));
    let ample = if hand.len() > MOST_CARDS_ESTIMATED { 1.0 } else { AMPLE_VALUES };
    ample * signs(rules, targets) * tabled.map(of_size).sum::<f64>()
        + BUILDING_BYTES_PER_PAIR * building
        + WINDOWS * words * size_of::<u64>() as f64
}

impl DeckJob<'_> {
    /// Whether runs of hands are long enough to be decided [backwards](super::backward), and can be.
    pub(super) fn is_reversible(&self) -> bool {
        let (deck, targets) = (self.hands.deck(), self.targets);
        targets[0] > 0
            && deck.values().len() > self.cards * targets.len()
            && deck.values().len() + targets.len() <= MAX_VALUES
            && is_within_bounds(
                &Multisets::new(reversed_deck(deck, targets), self.cards),
                self.cards,
                deck.highest(1)[0].max(highest_magnitude(targets)),
            )
    }

    /// The share of a hand's work that is done before its hardest target is made, if it ever is.
    fn share_before_the_last_target(&self, cards: &[u64]) -> f64 {
        let hardest = [highest_magnitude(self.targets).cast_signed()];
        let share = SearchJob::new(self.rules, Wanted::NONE, cards, &hardest).share_searched;
        // A search folds a larger hand, and so gains nothing by its further solutions.
        let share = share
            / SOLUTIONS_PER_CARD.powi(cards.len().saturating_sub(MOST_CARDS_ESTIMATED) as i32);
        let times = &Timings::get().bits;
        (times.slowness_of_hits * share * (self.targets.len() as f64).powf(times.growth_by_targets))
            .min(1.0)
    }

    /// What [`TargetBits`](super::TargetBits) takes, if it serves the game. `cached` says whether each
    /// thread has room to keep tables.
    pub fn bits_demand(&self, cached: bool) -> Option<Demand> {
        let Self { hands, dealt, cards, ref rules, targets, .. } = *self;
        let (deck, highest_target) = (hands.deck(), highest_magnitude(targets));
        if !(serves(rules, targets)
            && cards <= MAX_CARDS
            && is_within_bounds(hands, cards, highest_target))
        {
            return None;
        }
        let (times, varied) = (&Timings::get().bits, deck.most_varied(cards));
        let sizes = Estimate::typical(rules, &varied, false);
        let words = ((highest_target + deck.highest(1)[0]) / 64) as f64;
        let slowness = (1.0 + (signs(rules, targets) - 1.0) * times.slowness_of_negatives)
            * if rules.steps == Steps::Any { 1.0 } else { times.slowness_of_wholes };

        let share = self.share_before_the_last_target(&varied);
        let (mut rows, mut each_puzzle) = (dealt as f64, 0.0);
        if self.is_reversible() {
            // A hand is decided forwards too if its other cards make both zero and its last card.
            let chance =
                (sizes.values(cards - 1) / deck.values().len() as f64 / VALUES_PER_CARD).min(1.0);
            let reversed = hands.count(cards - 1) as f64 * targets.len() as f64;
            rows = rows.min(times.slowness_of_reversal * reversed + rows * chance * chance);
            each_puzzle = times.reversed_puzzle;
        }
        let meeting = |size: usize| {
            times.pair * sizes.pairs(size).powf(times.growth_by_pairs)
                + times.word * words * size as f64
        };
        // The larger tables are built only for the hands that get so far.
        let built = |size: usize| {
            let needed = rows * sizes.parts(size) * if 2 * size > cards + 1 { share } else { 1.0 };
            if cached { needed.min(hands.count(size) as f64) } else { needed }
        };
        // Where whole steps come first, the tables that every hand needs have no fractions.
        let wholes = Estimate::typical(&Rules { steps: Steps::Natural, ..*rules }, &varied, false);
        let is_whole = |size: usize| cards >= LEAST_CARDS_FOR_WHOLES_FIRST && 2 * size <= cards + 1;
        let pairs = |size: usize| if is_whole(size) { &wholes } else { &sizes }.pairs(size);
        let building = tabled(cards).map(|size| built(size) * pairs(size) * times.build_per_pair);
        let work = building.sum::<f64>()
            + built(cards - 1) * meeting(cards - 1)
            + rows * (share * meeting(cards) + times.part * f64::from(1 << cards));

        let kept = |size: usize| {
            built(size).min(MOST_SLOTS as f64) * table_bytes(sizes.values(size), words)
        };
        let filtered = (deck.values().len() * targets.len()).min(MOST_FILTERED_PAIRS) as f64;
        let all_kept = AMPLE_VALUES * signs(rules, targets) * tabled(cards).map(kept).sum::<f64>();
        Some(Demand {
            shared_bytes: filtered * size_of::<u64>() as f64,
            thread_bytes: working_bytes(rules, &varied, targets),
            cache_bytes: if cached { all_kept.min(ENOUGH_CACHE_BYTES) } else { 0.0 },
            setup_nanoseconds: filtered * times.filtered_pair,
            join_nanoseconds: 0.0,
            hand_nanoseconds: slowness * work / dealt as f64 + each_puzzle * targets.len() as f64,
        })
    }
}
