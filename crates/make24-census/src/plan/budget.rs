//! How a census divides its memory: first the program and the rows on their way out, then the
//! join or the bitsets, and the rest to the solver.

use std::ops::Range;

use make24_core::{Outcome, Token, Wanted};

use super::{Destination, Request};
use crate::methods::{Choice, OUTCOMES_AT_ONCE};
use crate::resources::{THREAD_BYTES, rounded_up};
use crate::{Analyser, Analysis, By, Column, Hand, Resources, Summary};

// Fitted to the peak memory of censuses that do little else.
/// The program and its Parquet writer.
const BASE_BYTES: f64 = 19e6;
/// What the footer of a Parquet file keeps of each column of each row group.
const CHUNK_BYTES: f64 = 1_200.0;
/// A row is held as an array, as a page being encoded, and as an encoded page.
const COPIES_OF_A_ROW: f64 = 3.0;
/// A sweep's two tallies for each target.
const SWEPT_BYTES: f64 = 56.0;

/// Hands differ in time, so a group has this many slices for each thread to even that out.
pub(crate) const SLICES_PER_THREAD: u64 = 32;
const GROUP_ROWS: Range<f64> = 1_024.0..131_072.0;
const MAX_SLICE_HANDS: f64 = 4_096.0;
/// A slice takes no more than this, so that it stays in the processor's cache.
const MAX_SLICE_BYTES: f64 = 4e6;
/// Row groups are as large as this share of the budget allows.
const SHARE_FOR_ROWS: f64 = 1.0 / 8.0;

/// What a census takes beside its method.
pub(super) struct Overhead {
    hands: f64,
    /// The rows that are made for each hand.
    rows_per_hand: f64,
    /// Memory that is held from start to end.
    fixed_bytes: f64,
    /// Memory for each row of a group in flight.
    row_bytes: f64,
    /// Memory for each hand of a slice that is being solved.
    hand_bytes: f64,
    /// Memory for each thread, beside its slice.
    thread_bytes: f64,
    /// Memory for each row group that has been written.
    footer_bytes: f64,
}

/// One budget, divided.
pub(super) struct Allotment {
    pub threads: usize,
    /// Hands that are searched at once.
    pub searches: usize,
    pub group_hands: u64,
    pub slice_hands: u64,
    /// What is left for the method.
    pub free: f64,
}

impl Allotment {
    pub fn typical_bytes(&self, choice: &Choice) -> f64 {
        choice.own_bytes(self.threads)
            + choice.solver_bytes(self.searches, choice.search.search_bytes)
    }

    pub fn ample_bytes(&self, choice: &Choice) -> f64 {
        let solver = choice.solver_bytes(self.searches, choice.search.ample_search_bytes);
        choice.own_bytes(self.threads) + solver
    }

    /// The fastest choice that is expected to fit. Failing that, since the solver's sizes are only
    /// guesses, the smallest whose other parts fit: it starts, and counts what it holds.
    pub fn choose<'c>(&self, choices: &'c [Choice]) -> Option<&'c Choice> {
        let expected = choices.iter().find(|choice| self.typical_bytes(choice) <= self.free);
        expected.or_else(|| {
            let possible =
                choices.iter().filter(|choice| choice.own_bytes(self.threads) < self.free);
            possible.min_by(|a, b| self.typical_bytes(a).total_cmp(&self.typical_bytes(b)))
        })
    }
}

impl Overhead {
    pub fn of(request: &Request, hand_count: u64) -> Self {
        let Request { game, columns, destination, .. } = request;
        let (hands, targets) = (hand_count as f64, game.targets.len() as f64);
        let arrow_bytes = Column::row_bytes(*columns, game) as f64;
        let by = By::of(*columns);
        let rows = by.rows(hand_count, game.targets.len()) as f64;
        let kept_bytes = match destination {
            // Arrays grow by doubling, and each has some bytes of its own.
            Destination::Memory => 1.5 * rows * arrow_bytes,
            Destination::Caller { kept_bytes } => *kept_bytes,
            Destination::File | Destination::Run | Destination::Shards => 0.0,
        };
        let wanted = Column::needs(*columns);
        let tokens = if wanted.witness { 2 * game.cards.max(8) * size_of::<Token>() } else { 0 };
        // Where the solver completes another method's outcomes, each is there twice.
        let outcomes = if wanted == Wanted::NONE { 1 } else { 2 } * size_of::<Outcome>();
        let analyses = if columns.is_disjoint(Analyser::COLUMNS) {
            0
        } else {
            2 * (size_of::<Analysis>() + size_of::<Outcome>())
        };
        // By target, the rows of some hands are made at once, from totals of their own.
        let summed = if by == By::Target {
            Summary::bytes(game) as f64 + rows * COPIES_OF_A_ROW * arrow_bytes
        } else {
            0.0
        };
        // A hand's cards are there twice, with its id, its row of bits and two references to those.
        let words = 2 * game.cards + game.targets.len().div_ceil(64) + 6;
        let hand_bytes = (size_of::<Hand>() + size_of::<u64>() * words) as f64;
        let puzzle_bytes = (tokens + outcomes + analyses) as f64 + SWEPT_BYTES;
        let (per_hand, per_thread) = match wanted == Wanted::NONE && analyses == 0 {
            true => (0.0, (targets + OUTCOMES_AT_ONCE as f64).min(hands * targets)),
            false => (targets, 0.0),
        };
        let tables = game.bytes() + game.dealer_bytes() + Summary::bytes(game);
        let has_footer = *destination == Destination::File && by != By::Target;
        Self {
            hands,
            rows_per_hand: if by == By::Puzzle { targets } else { 1.0 },
            fixed_bytes: BASE_BYTES + tables as f64 + kept_bytes + summed,
            row_bytes: COPIES_OF_A_ROW * arrow_bytes,
            hand_bytes: hand_bytes + per_hand * puzzle_bytes,
            thread_bytes: per_thread * puzzle_bytes,
            footer_bytes: if has_footer { CHUNK_BYTES * columns.len() as f64 } else { 0.0 },
        }
    }

    pub fn allot(&self, resources: &Resources) -> Allotment {
        let (memory, threads) = (resources.memory as f64, resources.workers());
        let groups_in_flight = 2.0 * threads as f64;
        let affordable = memory * SHARE_FOR_ROWS / (groups_in_flight * self.row_bytes);
        let group_rows = affordable.clamp(GROUP_ROWS.start, GROUP_ROWS.end);
        let group_hands = (group_rows / self.rows_per_hand).floor().max(1.0);
        let slice_bytes = (memory * SHARE_FOR_ROWS / threads as f64).min(MAX_SLICE_BYTES);
        let slice_hands = (group_hands / (SLICES_PER_THREAD as f64 * threads as f64))
            .min(slice_bytes / self.hand_bytes)
            .clamp(1.0, MAX_SLICE_HANDS);

        let at_most = |hands: f64| hands.min(self.hands);
        let overhead = self.fixed_bytes
            + threads as f64 * THREAD_BYTES
            + at_most(groups_in_flight * group_hands) * self.rows_per_hand * self.row_bytes
            + at_most(threads as f64 * slice_hands) * self.hand_bytes
            + at_most(threads as f64) * self.thread_bytes
            + (self.hands / group_hands).ceil() * self.footer_bytes;
        Allotment {
            threads,
            searches: threads.min(self.hands as usize),
            group_hands: group_hands as u64,
            slice_hands: slice_hands as u64,
            free: memory - overhead,
        }
    }

    /// Each thread takes memory of its own, so fewer may leave room for a faster method, or for any
    /// at all. This has the number that should be fastest, of those with which a method should fit.
    pub fn with_affordable_threads(&self, resources: Resources, choices: &[Choice]) -> Resources {
        let with = |threads| Resources { threads, ..resources.clone() };
        let timed = |threads| {
            let allotment = self.allot(&with(threads));
            let choice = allotment.choose(choices)?;
            let is_tight = allotment.typical_bytes(choice) > allotment.free;
            // Where nothing is expected to fit, one thread has the best chance.
            (!is_tight || threads == 1).then_some((
                is_tight,
                choice.nanoseconds / allotment.searches as f64,
                threads,
            ))
        };
        let all = (1..=resources.workers()).rev().filter_map(timed);
        let best = all.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        best.map_or(resources.clone(), |(.., threads)| with(threads))
    }

    /// About the least budget, from that of `resources` up, whose allotment has nothing `lacking`.
    pub fn least_budget(&self, resources: &Resources, lacking: impl Fn(&Allotment) -> f64) -> f64 {
        // Small steps, since a larger budget also has larger groups and so a smaller footer.
        const STEP: f64 = 1.03;
        let mut budget = rounded_up(resources.memory as f64);
        while budget < usize::MAX as f64
            && lacking(&self.allot(&resources.with_memory(budget as usize))) > 0.0
        {
            budget = rounded_up(budget * STEP);
        }
        budget
    }
}
