//! What the solver is expected to take. It serves every game and every column.
//!
//! The times were fitted to censuses of four to eight cards of 1..13, on the machine of
//! docs/speed.md. There they are good to a factor of about three, and rougher with extra operators.
//! Memory is never taken on trust: each search counts what it holds.

use super::allowance::hashed_bytes;
use super::first::keeps_witnesses;
use super::forms::FORM_BYTES;
use super::memo::{GROWING, TABLE_BYTES, ValueTable};
use super::reach::REACHED_BYTES;
use super::search::Node;
use super::shape::Shape;
use super::{FOLDED_CARDS, suits_machine_numbers};
use crate::kept_witness::KeptWitness;
use crate::number::{Exact, Fast};
use crate::outcome::Tally;
use crate::{Binary, Estimate, Hands, Ops, Rules, Wanted};

/// Every step on one pair of values, with its place in a table that does not fit the cache.
const BUILD_NANOSECONDS: f64 = 400.0;
/// Solving one value of a smaller side for the larger, six ways.
const QUERY_NANOSECONDS: f64 = 50.0;
/// What a target costs before any pair is tried.
const TARGET_NANOSECONDS: f64 = 300.0;
/// One pair of a sweep, which keeps only results that are targets.
const SWEEP_NANOSECONDS: f64 = 30.0;
/// With unary operators any result may lead to a target, so a sweep keeps them all.
const UNARY_SWEEP_NANOSECONDS: f64 = 300.0;
/// Reduced fractions against doubles.
const EXACT_SLOWNESS: f64 = 8.0;
/// Listing forms visits each way about twice as slowly as counting does.
const LISTING_PASSES: f64 = 2.0;
/// Listing the solutions of one hand for 24, by size: the means over the hands of 1..13.
const LISTING_NANOSECONDS: [f64; 10] = [0.0, 0.0, 0.0, 0.0, 5e3, 3e4, 3e5, 1e7, 1.8e8, 5e9];
/// What each card beyond those multiplies that by.
const LISTING_GROWTH: f64 = 25.0;

/// The solutions of one hand for 24, by size: the means over the hands of 1..13.
const SOLUTIONS: [f64; FOLDED_CARDS + 1] = [0.0, 0.0, 0.05, 0.26, 1.7, 15.0, 170.0, 2.4e3, 4e4];
/// Of a full search, where there is known to be a solution.
const MOST_SEARCHED_IF_SOLVABLE: f64 = 0.3;
/// Writing out a solution once it is found, and finding the steps of the easiest.
const WITNESS_NANOSECONDS: f64 = 1_000.0;
const EASIEST_NANOSECONDS: f64 = 3_500.0;

/// With a fixed order a table serves few hands, so more tables than this cost more in the processor's
/// caches than they save.
const MOST_BYTES_IN_ORDER: f64 = 3e8;
/// A search before it has a table or has answered a question.
const SEARCH_BYTES: f64 = 2e5;
/// What is remembered, on average, for each pair that a count tries.
const MEMO_BYTES_PER_PAIR: f64 = 10.0;
/// No hand that was tried has a smaller share of the typical values than this.
const LEAST_SHARE: f64 = 0.25;
/// The solutions of n cards for any target, and the forms beneath them, are at most this many
/// times the expressions of n − 2 cards. Small cards and the targets 1 and 2 come nearest.
const MOST_FORMS: f64 = 3.0;
/// Solutions of one hand, on average, against that most.
const TYPICAL_FORMS: f64 = 0.02;
/// A form, and its share of the set of solutions or of the listed expressions.
const COUNTED_FORM_BYTES: f64 = 2.0 * FORM_BYTES as f64;
const LISTED_FORM_BYTES: f64 = 10.0 * FORM_BYTES as f64;

/// The search of one hand.
#[derive(Clone, Copy)]
pub struct HandJob<'a> {
    /// The rules.
    pub rules: &'a Rules,
    /// What is asked.
    pub wanted: Wanted,
    /// Their [magnitudes](crate::magnitudes).
    pub cards: &'a [u64],
    /// Sorted, and not empty.
    pub targets: &'a [i64],
}

impl HandJob<'_> {
    /// Large hands are folded down, and seldom need more than the tables of a folded hand.
    fn searched(&self) -> &[u64] {
        let folded = self.cards.len().saturating_sub(FOLDED_CARDS);
        &self.cards[if self.wanted.counts() || self.rules.order.is_fixed() { 0 } else { folded }..]
    }

    fn sizes(&self) -> Estimate {
        let signed = self.wanted.expressions || self.targets[0] < 0;
        Estimate::typical(self.rules, self.searched(), signed)
    }

    fn in_doubles(&self) -> bool {
        let ends = [self.targets[0], self.targets[self.targets.len() - 1]].map(i64::unsigned_abs);
        suits_machine_numbers(self.rules, self.searched(), ends[0].max(ends[1]))
    }

    /// How many times slower than in doubles its arithmetic is.
    pub fn slowness(&self) -> f64 {
        if self.in_doubles() { 1.0 } else { EXACT_SLOWNESS }
    }

    /// One entry of a table, with as wide a value as is typical.
    fn entry_bytes(&self) -> f64 {
        let fast = ValueTable::<Fast>::ENTRY_BYTES as f64;
        self.kept_witness_bytes() + if self.in_doubles() { fast } else { 1.5 * fast }
    }

    /// For each entry of a table.
    fn kept_witness_bytes(&self) -> f64 {
        f64::from(keeps_witnesses(self.wanted)) * size_of::<KeptWitness>() as f64
    }

    /// One entry of a table, with as wide a value as the rules allow.
    fn widest_entry_bytes(&self) -> f64 {
        let bits = match self.rules.bit_limit() {
            Some(bits) => f64::from(bits),
            None => self.searched().iter().map(|&card| (card as f64 + 1.0).log2()).sum(),
        };
        let heap = if bits < 63.0 { 0.0 } else { Exact::heap_bytes_at(2.0 * bits) };
        ValueTable::<Exact>::ENTRY_BYTES as f64 + heap
    }

    /// How many times a target's ways are all visited.
    fn passes(&self) -> f64 {
        f64::from(self.wanted.tally()) + LISTING_PASSES * f64::from(self.wanted.solutions)
    }

    /// For all its targets, if `solutions` is wanted.
    fn listing_nanoseconds(&self) -> f64 {
        if !self.wanted.solutions {
            return 0.0;
        }
        let measured = self.cards.len().min(LISTING_NANOSECONDS.len() - 1);
        let beyond = LISTING_GROWTH.powi((self.cards.len() - measured) as i32);
        LISTING_NANOSECONDS[measured]
            * beyond
            * self.share_in_order()
            * self.thinnings().sum::<f64>()
    }

    /// The share of a hand's solutions that keep to a fixed order, if there is one.
    fn share_in_order(&self) -> f64 {
        let later_cards = if self.rules.order.is_fixed() { 3..=self.cards.len() } else { 1..=1 };
        later_cards.map(|nth| (2.0 / nth as f64).min(1.0)).product()
    }

    /// For each target: solutions thin out as it, or the highest card, passes those that were measured.
    fn thinnings(&self) -> impl Iterator<Item = f64> {
        let thinning = |size: u64, measured: f64| measured / (size as f64).max(measured);
        let by_cards = thinning(self.cards[self.cards.len() - 1], 13.0);
        self.targets.iter().map(move |target| by_cards * thinning(target.unsigned_abs(), 24.0))
    }

    /// The share of a full search that is done before the first solution turns up, if one does. It
    /// is the mean over the targets.
    fn share_searched(&self) -> f64 {
        let cards = self.searched().len().min(FOLDED_CARDS);
        let operators = self.rules.ops.basic().binary.len().max(1) as f64 / 4.0;
        let solutions = SOLUTIONS[cards] * self.share_in_order() * operators.powi(cards as i32 - 1);
        let share = |thinning: f64| 1.0 / (1.0 + solutions * thinning);
        self.thinnings().map(share).sum::<f64>() / self.targets.len() as f64
    }

    /// For one target.
    fn witness_nanoseconds(&self) -> f64 {
        let easiest = f64::from(self.wanted.easiest()) * EASIEST_NANOSECONDS;
        f64::from(self.wanted.witness) * WITNESS_NANOSECONDS + easiest
    }

    /// The time for this hand alone, tables of up to `depth` cards included.
    pub fn nanoseconds(&self, depth: usize) -> f64 {
        let sizes = self.sizes();
        let depth = depth.max(sizes.cards() / 2).min(sizes.cards() - 1);
        let build: f64 = (2..=depth).map(|size| sizes.parts(size) * sizes.pairs(size)).sum();
        let search = self.targets.len() as f64
            * self.target_nanoseconds(&sizes, depth, self.share_searched());
        self.slowness() * (build * BUILD_NANOSECONDS + search) + self.listing_nanoseconds()
    }

    /// The time to list every value of the hand.
    pub fn reach_nanoseconds(&self) -> f64 {
        let sizes = self.sizes();
        let pairs = (2..=sizes.cards()).map(|size| sizes.parts(size) * sizes.pairs(size));
        self.slowness() * pairs.sum::<f64>() * BUILD_NANOSECONDS
    }

    fn target_nanoseconds(&self, sizes: &Estimate, depth: usize, share_searched: f64) -> f64 {
        TARGET_NANOSECONDS
            + self.witness_nanoseconds()
            + QUERY_NANOSECONDS * sizes.query(depth) * self.passes().max(share_searched)
    }

    fn most_forms(&self) -> f64 {
        if !self.wanted.solutions {
            return 0.0;
        }
        let expressions = Estimate::uncrowded(self.rules, self.cards);
        let selections = if self.rules.use_all { 1.0 } else { 2.0 };
        selections * MOST_FORMS * expressions.values(self.cards.len().saturating_sub(2).max(1))
    }

    /// The largest sub-hand that gets a table, because some step takes any value of it.
    fn largest_table(&self, depth: usize) -> usize {
        let cards = self.searched();
        let ops = self.rules.ops;
        let lists_operands =
            self.wanted.counts() || self.rules.bit_limit().is_some() || !ops.has(Binary::Add);
        // In `t + 0*y`, y has all the cards but those that make the target and the zero.
        let for_zero = if cards[0] == 0 { 1 } else { 2 };
        let for_target = usize::from(self.targets.binary_search(&0).is_err());
        let others = if ops.has(Binary::Pow) { 1 } else { for_zero + for_target };
        let absorbed = if lists_operands { cards.len().saturating_sub(others) } else { 0 };
        depth.max(absorbed).max(cards.len() / 2).min(cards.len())
    }

    fn ample_table_bytes(&self, sizes: &Estimate, largest: usize) -> f64 {
        let tables: f64 = (1..=largest).map(|size| sizes.parts(size)).sum();
        let entries = sizes.entries(largest) + GROWING as f64 * sizes.values(largest);
        SEARCH_BYTES
            + Shape::most_bytes(&Shape::repeats_of(self.searched(), self.rules), self.rules) as f64
            + tables * TABLE_BYTES as f64
            + entries * (self.widest_entry_bytes() + self.kept_witness_bytes())
    }

    /// An allowance that is enough for the search, with tables of up to `depth` cards. `listed`
    /// says that the solutions are written out too.
    pub fn ample_bytes(&self, depth: usize, listed: bool) -> f64 {
        let sizes = Estimate::ample(self.rules, self.searched());
        let form_bytes = if listed { LISTED_FORM_BYTES } else { COUNTED_FORM_BYTES };
        // Counts keep negative values and forms do not, so a hand can have two sets of tables.
        let searches = 1.0 + f64::from(self.wanted.solutions);
        let tables = self.ample_table_bytes(&sizes, self.largest_table(depth));
        searches * (tables + self.ample_answer_bytes(&sizes, depth))
            + self.most_forms() * form_bytes
    }

    fn ample_answer_bytes(&self, sizes: &Estimate, depth: usize) -> f64 {
        let tabled = depth.max(sizes.cards() / 2).min(sizes.cards() - 1);
        let questions: f64 = (tabled + 1..=sizes.cards()).map(|size| sizes.asked(size)).sum();
        let answer_bytes = hashed_bytes::<((Node, Exact), Tally)>() as f64;
        let heap_bytes = self.widest_entry_bytes() - ValueTable::<Exact>::ENTRY_BYTES as f64;
        f64::from(self.rules.unary_room() + 1) * questions * (answer_bytes + heap_bytes)
    }

    /// An allowance that is enough for a count that needs no table above `depth`.
    pub(crate) fn ample_counting_bytes(&self, depth: usize) -> f64 {
        let sizes = Estimate::ample(self.rules, self.cards);
        let largest = depth.max(sizes.cards() / 2).min(sizes.cards());
        self.ample_table_bytes(&sizes, largest) + self.ample_answer_bytes(&sizes, depth)
    }

    /// An allowance that is enough to list every value of the hand.
    pub fn ample_reach_bytes(&self) -> f64 {
        let sizes = Estimate::ample(self.rules, self.cards);
        let all = self.cards.len();
        self.ample_table_bytes(&sizes, all) + sizes.entries(all) * REACHED_BYTES as f64
    }

    /// What the table of all its cards is all but sure to take. It is 0 where nothing is known.
    pub fn least_whole_table_bytes(&self) -> f64 {
        if self.rules.ops.basic() != Ops::BASIC {
            return 0.0;
        }
        let basic = Rules { ops: Ops::BASIC, max_bits: None, ..*self.rules };
        let values = Estimate::typical(&basic, self.cards, false).values(self.cards.len());
        let swaps = self.cards.chunk_by(u64::eq).flat_map(|run| 1..=run.len()).map(|k| k as f64);
        values / swaps.product::<f64>() * LEAST_SHARE * self.entry_bytes()
    }
}

/// The solver's part in a census.
#[derive(Clone, Copy)]
pub struct SolverJob<'a> {
    /// The deck's hands.
    pub hands: &'a Hands,
    /// How many of them are solved.
    pub dealt: u64,
    /// The size of a hand.
    pub cards: usize,
    /// The rules.
    pub rules: &'a Rules,
    /// Sorted, and not empty.
    pub targets: &'a [i64],
    /// What is asked.
    pub wanted: Wanted,
    /// Unsolvable rows reach the solver too, since no other method has told them apart.
    pub undecided: bool,
}

/// One way to tune the solver for a census, and what it takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolverCost {
    /// As in [`Tuning`](super::Tuning).
    pub depth: usize,
    /// As in [`Tuning`](super::Tuning).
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

impl SolverJob<'_> {
    /// Each sensible tuning. There is always one that searches, and with `undecided` one that
    /// sweeps, unless hands are folded.
    pub fn costs(&self) -> Vec<SolverCost> {
        let (rules, wanted, targets) = (self.rules, self.wanted, self.targets);
        let folds = self.cards > FOLDED_CARDS && !wanted.counts() && !rules.order.is_fixed();
        let cards = if folds { FOLDED_CARDS } else { self.cards };
        // The highest cards have the most values, and the most varied the most sub-hands.
        let deck = self.hands.deck();
        let (highest, varied) = (deck.highest(cards), deck.most_varied(cards));
        let highest = HandJob { rules, wanted, cards: &highest, targets };
        let varied = HandJob { cards: &varied, ..highest };
        let (sizes, of_one_hand) = (highest.sizes(), varied.sizes());

        let hands = self.dealt as f64;
        // A search that is not cut short has found nothing, so that share of the rows is unsolvable.
        // Where another method has told those apart, each of the rest stops early.
        let (share_of_rows, share_searched) = match varied.share_searched() {
            share if self.undecided => (1.0, share),
            share => (1.0 - share, share.min(MOST_SEARCHED_IF_SOLVABLE)),
        };
        let rows = share_of_rows * hands * targets.len() as f64;
        let in_deck = |size: usize| match rules.order.is_fixed() {
            true => (deck.values().len() as f64).powi(size as i32),
            false => self.hands.count(size) as f64,
        };
        let count = |size: usize| in_deck(size).min(hands * of_one_hand.parts(size));
        let listing = hands * varied.listing_nanoseconds();
        let mut costs = Vec::new();
        for depth in cards / 2..if folds { cards / 2 + 1 } else { cards } {
            let build_one = |size: usize| sizes.pairs(size) * BUILD_NANOSECONDS;
            let build: f64 = (2..=depth).map(|size| count(size) * build_one(size)).sum();
            // Without room for them all, tables are built again for nearly every hand.
            let rebuild = hands * cards as f64 * (2..=depth).map(build_one).sum::<f64>();
            let table_bytes =
                |size| TABLE_BYTES as f64 + sizes.values(size) * highest.entry_bytes();
            let shared_bytes: f64 = (1..=depth).map(|size| count(size) * table_bytes(size)).sum();
            if rules.order.is_fixed() && shared_bytes > MOST_BYTES_IN_ORDER && !costs.is_empty() {
                break;
            }
            let search_bytes = SEARCH_BYTES
                + of_one_hand.entries(depth) * highest.entry_bytes()
                + of_one_hand.query(depth) * varied.passes() * MEMO_BYTES_PER_PAIR
                + varied.most_forms() * TYPICAL_FORMS * COUNTED_FORM_BYTES;

            let mut add = |sweep: bool, work: f64| {
                let has_whole_table = sweep && rules.unary_room() > 0;
                let tabled = if has_whole_table { cards } else { depth };
                let with_lowest_card = [&deck.values()[..1], &varied.cards[1..]].concat();
                let lowest = HandJob { cards: &with_lowest_card, ..varied };
                let ample = [highest, varied, lowest].map(|job| job.ample_bytes(tabled, false));
                let cost = |shared_bytes, work: f64| SolverCost {
                    depth,
                    sweep,
                    shared_bytes,
                    search_bytes,
                    ample_search_bytes: ample.into_iter().fold(search_bytes, f64::max),
                    nanoseconds: varied.slowness() * (build + work) + listing,
                };
                costs.extend([cost(shared_bytes, work), cost(0.0, rebuild + work)]);
            };
            add(false, rows * varied.target_nanoseconds(&of_one_hand, depth, share_searched));
            if self.undecided && depth + 1 == self.cards {
                let unary = !rules.ops.unary.is_empty();
                let each_pair = if unary { UNARY_SWEEP_NANOSECONDS } else { SWEEP_NANOSECONDS };
                // Witnesses and forms are still found target by target.
                let passes_left = match wanted {
                    Wanted { solutions: true, .. } => LISTING_PASSES,
                    Wanted { witness: true, .. } => share_searched.min(MOST_SEARCHED_IF_SOLVABLE),
                    Wanted { .. } => 0.0,
                };
                let each_row = TARGET_NANOSECONDS
                    + varied.witness_nanoseconds()
                    + QUERY_NANOSECONDS * of_one_hand.query(depth) * passes_left;
                add(true, hands * sizes.pairs(cards) * each_pair + rows * each_row);
            }
        }
        costs
    }
}
