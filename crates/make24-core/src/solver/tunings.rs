//! The ways to tune the solver for the hands of a deck, and what each takes.

use super::all_targets::are_sought_together;
use super::demand::{
    COUNTED_FORM_BYTES, MOST_SEARCHED_IF_SOLVABLE, SEARCH_BYTES, SearchJob, times,
};
use super::memo::TABLE_BYTES;
use super::{FOLDED_CARDS, is_folded};
use crate::{DeckJob, Order, Wanted, fractions};

/// With a fixed order a table serves few hands, so more tables than this lose more in the processor's
/// caches than they save.
const MOST_BYTES_IN_ORDER: f64 = 3e8;
/// Listing solutions reads few of a table's values. With further operators, more
/// tables than this take as long to build as they save, and several times their estimate in memory.
const MOST_BYTES_FOR_LISTING: f64 = 5e7;
/// What is remembered, on average, for each pair that a count tries.
const MEMO_BYTES_PER_PAIR: f64 = 10.0;
/// A hand has on average this share of the most forms that one could have.
const TYPICAL_FORMS: f64 = 0.02;

/// One way to tune the solver for a census, and what it takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchDemand {
    /// The most cards that have a table, as in [`Tuning`](super::Tuning).
    pub depth: usize,
    /// Whether all the targets are found in one sweep, as in [`Tuning`](super::Tuning).
    pub sweep: bool,
    /// The shared tables that it counts on keeping.
    pub shared_bytes: f64,
    /// One typical search.
    pub search_bytes: f64,
    /// What no search is expected to pass.
    pub ample_search_bytes: f64,
    /// Time on one thread.
    pub nanoseconds: f64,
}

impl DeckJob<'_> {
    /// Each sensible tuning of the solver. There is always one that searches. `undecided` says that
    /// no other method has told the unsolvable rows apart; one tuning then sweeps, unless hands are folded.
    pub fn search_demands(&self, undecided: bool) -> Vec<SearchDemand> {
        let (rules, wanted, targets) = (self.rules, self.wanted, self.targets);
        let folds = is_folded(&rules, wanted, self.cards);
        let cards = if folds { FOLDED_CARDS } else { self.cards };
        // The highest cards have the most values, and the most varied the most sub-hands.
        let deck = self.hands.deck();
        let job = |cards: &[u64]| SearchJob::new(rules, wanted, cards, targets);
        let varied_cards = deck.most_varied(cards);
        let with_lowest_card = [&deck.values()[..1], &varied_cards[1..]].concat();
        let [highest, varied, lowest] =
            [deck.highest(cards), varied_cards, with_lowest_card].map(|cards| job(&cards));
        let (sizes, of_one_hand) = (highest.sizes(), varied.sizes());
        let most_shared_bytes = match rules.order {
            Order::Any => f64::INFINITY,
            Order::Fixed => MOST_BYTES_IN_ORDER,
        };

        let hands = self.dealt as f64;
        // A search that is not cut short has found nothing, so that share of the rows is unsolvable.
        // Where another method has told those apart, each of the rest stops early.
        let (share_of_rows, share_searched) = match varied.share_searched {
            share if undecided => (1.0, share),
            share => (1.0 - share, share.min(MOST_SEARCHED_IF_SOLVABLE)),
        };
        let rows = share_of_rows * hands * targets.len() as f64;
        let in_deck = |size: usize| rules.space().rough_count(self.hands, size);
        let count = |size: usize| in_deck(size).min(hands * of_one_hand.parts(size));
        let listing = hands * varied.listing_nanoseconds();
        let folding = f64::from(folds) * rows * times().fold;
        let mut demands = Vec::new();
        for depth in cards / 2..if folds { cards / 2 + 1 } else { cards } {
            let build_one = |size: usize| sizes.pairs(size) * times().build;
            let build: f64 = (2..=depth).map(|size| count(size) * build_one(size)).sum();
            // Without room for them all, tables are built again for nearly every hand.
            let rebuild = hands * cards as f64 * (2..=depth).map(build_one).sum::<f64>();
            let table_bytes =
                |size| TABLE_BYTES as f64 + sizes.values(size) * highest.entry_bytes();
            let shared_bytes: f64 = (1..=depth).map(|size| count(size) * table_bytes(size)).sum();
            if shared_bytes > most_shared_bytes && !demands.is_empty() {
                break;
            }
            let search_bytes = SEARCH_BYTES
                + of_one_hand.entries(depth) * highest.entry_bytes()
                + of_one_hand.query(depth) * varied.passes() * MEMO_BYTES_PER_PAIR
                + varied.most_forms() * TYPICAL_FORMS * COUNTED_FORM_BYTES;

            let mut add = |sweep: bool, work: f64| {
                let has_whole_table = sweep && rules.unary_room() > 0;
                let tabled = if has_whole_table { cards } else { depth };
                let ample = [&highest, &varied, &lowest].map(|job| job.ample_bytes(tabled, false));
                let demand = |shared_bytes, work: f64| SearchDemand {
                    depth,
                    sweep,
                    shared_bytes,
                    search_bytes,
                    ample_search_bytes: ample.into_iter().fold(search_bytes, f64::max),
                    nanoseconds: varied.slowness() * (build + work) + listing + folding,
                };
                demands.extend([demand(shared_bytes, work), demand(0.0, rebuild + work)]);
            };
            let lists = rules.ops.has_extra() && wanted.solutions;
            if depth == cards / 2 || !lists || shared_bytes <= MOST_BYTES_FOR_LISTING {
                let mut work =
                    rows * varied.target_nanoseconds(&of_one_hand, depth, share_searched);
                if depth + 1 == self.cards
                    && are_sought_together(&rules, wanted, self.cards, &fractions(targets))
                {
                    work = work.min(
                        hands
                            * (sizes.pairs(cards) * times().marked_pair
                                + targets.len() as f64 * times().target),
                    );
                }
                add(false, work);
            }
            if undecided && depth + 1 == self.cards {
                let unary = !rules.ops.unary.is_empty();
                let each_pair = if unary { times().unary_sweep } else { times().sweep };
                // Witnesses and forms are still found target by target.
                let passes_left = match wanted {
                    Wanted { solutions: true, .. } => times().slowness_of_forms,
                    Wanted { witness: true, .. } => share_searched.min(MOST_SEARCHED_IF_SOLVABLE),
                    Wanted { .. } => 0.0,
                };
                let each_row = times().target
                    + varied.witness_nanoseconds()
                    + times().query * of_one_hand.query(depth) * passes_left;
                add(true, hands * sizes.pairs(cards) * each_pair + rows * each_row);
            }
        }
        demands
    }
}
