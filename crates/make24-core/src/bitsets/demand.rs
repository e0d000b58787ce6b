//! Which games the bitsets serve, and what they are expected to take.

use super::cache::{self, ITEM_BYTES};
use super::table::Table;
use super::{MAX_CARDS, most_tabled, top};
use crate::number::fast_is_exact;
use crate::{DeckJob, Demand, Estimate, Ops, Rational, Steps, Timings};

/// The largest target, and the largest card.
const MAX_NUMBER: u64 = 1 << 14;
/// Tiles such as 75 and 100 make this many times the values that 1..13 do, at most.
const AMPLE_VALUES: f64 = 4.0;

impl DeckJob<'_> {
    /// What [`TargetBits`](super::TargetBits) takes, if it serves the game: the four operators, whole
    /// steps, up to eight cards, and cards and targets up to 16,384. `cached` says whether each thread
    /// has room for the tables that it needs.
    pub fn bits_demand(&self, cached: bool) -> Option<Demand> {
        let Self { hands, dealt, cards, ref rules, targets, .. } = *self;
        let (highest, last) = (hands.deck().highest(cards), targets[targets.len() - 1]);
        let serves = rules.is_plain()
            && rules.ops == Ops::BASIC
            && rules.steps != Steps::Any
            && (2..=MAX_CARDS).contains(&cards)
            && targets[0] > 0
            && last.unsigned_abs().max(highest[cards - 1]) <= MAX_NUMBER
            && fast_is_exact(highest.iter().map(|card| card.magnitude()).chain([last.magnitude()]))
            && (0..=cards).all(|size| hands.count(size) < u64::MAX);
        if !serves {
            return None;
        }
        let times = &Timings::get().bits;
        let (top, sizes) = (top(hands, targets), Estimate::typical(rules, &highest, false));
        let varied = Estimate::typical(rules, &hands.deck().most_varied(cards), false);
        let table =
            |size: usize| (ITEM_BYTES + Table::bytes(top, sizes.values(size) as usize)) as f64;
        // Some of a hand's parts are always new, unless the deck has few.
        let built = |size: usize| match cached {
            true => (hands.count(size) as f64).min(dealt as f64),
            false => dealt as f64 * varied.parts(size),
        };
        let tabled = || 1..=most_tabled(cards);
        let of_one_hand: f64 = tabled().map(|size| varied.parts(size) * table(size)).sum();
        let kept = |size: usize| built(size).min(cache::MOST_SLOTS as f64) * table(size);
        let shifting = |size: usize| {
            sizes.pairs(size) * times.pair
                + times.word * (top / 64) as f64 * sizes.pairs(size).sqrt()
        };
        let building = tabled()
            .map(|size| built(size) * sizes.pairs(size) * times.build_per_pair)
            .sum::<f64>()
            + built(cards - 1) * shifting(cards - 1);
        Some(Demand {
            shared_bytes: 0.0,
            // Before they are sorted, a table's values are there once for each way.
            thread_bytes: AMPLE_VALUES
                * (of_one_hand + size_of::<u64>() as f64 * 4.0 * sizes.pairs(most_tabled(cards))),
            cache_bytes: if cached { 2.0 * kept(most_tabled(cards)) } else { 0.0 },
            setup_nanoseconds: 0.0,
            join_nanoseconds: 0.0,
            hand_nanoseconds: building / dealt as f64
                + shifting(cards)
                + times.part * f64::from(1 << cards),
        })
    }
}
