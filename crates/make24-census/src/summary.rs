//! Exact totals over a census: how much is solvable, by hand, by draw and by deal.

use std::cmp::Ordering;
use std::sync::Mutex;

use make24_core::{Made, Solvable, Ways};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::{Game, Rows};

/// The unsolvable rows that a summary remembers.
const LISTED: usize = 100;
/// With fewer hands that count for the same, their misses are added one by one.
const LEAST_COUNTED_TOGETHER: usize = 4;

/// Several sums of [`Ways`]. Under 2^64 terms of one word each cannot overflow two words.
#[derive(Clone, Debug)]
struct Sums {
    small: Vec<u128>,
    /// Empty until a term passes a word, which takes a hand of about twenty cards.
    big: Vec<BigUint>,
}

impl Sums {
    fn new(count: usize) -> Self {
        Self { small: vec![0; count], big: Vec::new() }
    }

    #[inline]
    fn add(&mut self, at: usize, ways: &Ways, times: u64) {
        match ways {
            Ways::Small(ways) => self.small[at] += u128::from(*ways) * u128::from(times),
            Ways::Big(ways) => {
                self.big.resize(self.small.len(), BigUint::ZERO);
                self.big[at] += ways * times;
            }
        }
    }

    fn get(&self, at: usize) -> BigUint {
        self.big.get(at).unwrap_or(&BigUint::ZERO) + self.small[at]
    }

    fn total(&self) -> BigUint {
        self.big.iter().sum::<BigUint>() + self.small.iter().sum::<u128>()
    }
}

/// What one hand counts for, beside 1.
#[derive(PartialEq)]
struct HandWays {
    draws: Ways,
    /// 0 when copies are unlimited.
    deals: Ways,
}

impl HandWays {
    fn of(game: &Game, cards: &[u64]) -> Self {
        Self { draws: game.orderings(cards), deals: game.deals(cards).unwrap_or(Ways::Small(0)) }
    }
}

/// Several totals of hands, draws and deals.
#[derive(Clone, Debug)]
struct WeightedCounts {
    hands: Vec<u64>,
    draws: Sums,
    deals: Sums,
}

impl WeightedCounts {
    fn new(count: usize) -> Self {
        Self { hands: vec![0; count], draws: Sums::new(count), deals: Sums::new(count) }
    }

    #[inline]
    fn add(&mut self, at: usize, ways: &HandWays, times: u64) {
        self.hands[at] += times;
        self.draws.add(at, &ways.draws, times);
        self.deals.add(at, &ways.deals, times);
    }

    fn add_weighted(&mut self, at: usize, Weighted { hands, draws, deals }: Weighted) {
        self.hands[at] = self.hands[at].saturating_add(hands);
        self.draws.add(at, &Ways::Small(draws), 1);
        self.deals.add(at, &Ways::Small(deals), 1);
    }
}

/// Some hands, under each weighting.
#[derive(Clone, Copy)]
pub struct Weighted {
    pub hands: u64,
    pub draws: u64,
    /// 0 when copies are unlimited.
    pub deals: u64,
}

impl Weighted {
    /// `None` unless `some` could be among these.
    pub fn without(self, some: Self) -> Option<Self> {
        Some(Self {
            hands: self.hands.checked_sub(some.hands)?,
            draws: self.draws.checked_sub(some.draws)?,
            deals: self.deals.checked_sub(some.deals)?,
        })
    }
}

/// How many are solvable, out of how many.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rate {
    pub solvable: BigUint,
    pub of: BigUint,
}

impl Rate {
    fn without(unsolvable: BigUint, of: BigUint) -> Self {
        Self { solvable: &of - unsolvable, of }
    }

    pub fn fraction(&self) -> f64 {
        // Doubles stop at 2^1024.
        let excess = self.of.bits().saturating_sub(512);
        let size = |count: &BigUint| (count >> excess).to_f64().unwrap_or(f64::NAN);
        size(&self.solvable) / size(&self.of)
    }

    /// `74.84%`. Rounding never makes a few failures look like none, or a few successes.
    pub fn percent(&self) -> String {
        match format!("{:.2}%", 100.0 * self.fraction()) {
            text if text == "100.00%" && self.solvable != self.of => ">99.99%".into(),
            text if text == "0.00%" && self.solvable.bits() > 0 => "<0.01%".into(),
            text => text,
        }
    }
}

/// One rate under each weighting of the hands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rates {
    pub by_hand: Rate,
    pub by_draw: Rate,
    /// Absent when copies are unlimited.
    pub by_deal: Option<Rate>,
}

/// Totals over some of a census's hands. A census has under 2^63 pairs of hand and target, with
/// counts of 63 bits, so no total here can overflow.
#[derive(Clone, Debug)]
pub struct Summary {
    /// One total, of every hand.
    all: WeightedCounts,
    /// One for each target. Most rows are solvable, so these are the fewer additions.
    unsolvable: WeightedCounts,
    has_deals: bool,
    /// Hands that make every target.
    pub complete_hands: u64,
    /// The sum of `expressions`.
    pub expressions: u128,
    /// The sum of `solutions`.
    pub solutions: u128,
    /// The first unsolvable rows, as hand and target.
    pub first_unsolvable: Vec<(Vec<u64>, i64)>,
    /// The digest of the rows. Whoever stores them or reads them fills it in.
    pub digest: String,
}

impl Summary {
    pub fn new(game: &Game) -> Self {
        Self {
            all: WeightedCounts::new(1),
            unsolvable: WeightedCounts::new(game.targets.len()),
            has_deals: game.deck.size().is_some(),
            complete_hands: 0,
            expressions: 0,
            solutions: 0,
            first_unsolvable: Vec::new(),
            digest: String::new(),
        }
    }

    /// What one for `game` takes.
    pub fn bytes(game: &Game) -> usize {
        // A sum that passes two words has under 32 bits for each card.
        let big_bytes = size_of::<BigUint>() + 16 + 4 * game.cards;
        let big =
            |most: Option<Ways>| if matches!(most, Some(Ways::Big(_))) { big_bytes } else { 0 };
        let draws = big(Some(game.most_orderings()));
        let deals = big(game.most_deals());
        game.targets.len() * (size_of::<u64>() + 2 * size_of::<u128>() + draws + deals)
    }

    /// Adds one hand, with whether it makes each target. Hands may come in any order.
    pub fn add_hand(&mut self, game: &Game, cards: &[u64], solvable: &[bool]) {
        let solvable = Solvable::of_flags(solvable.len(), solvable.iter().copied());
        self.add_one(&HandWays::of(game, cards), solvable.of_hand(0));
        self.list_unsolvable(game, cards, solvable.of_hand(0));
    }

    /// Adds one hand, of which only the number of targets `made` is known. The rates of single
    /// targets then have no meaning, and no unsolvable row is listed.
    pub fn add_hand_total(&mut self, game: &Game, cards: &[u64], made: usize) {
        let (ways, missed) = (&HandWays::of(game, cards), game.targets.len() - made);
        self.all.add(0, ways, 1);
        self.unsolvable.add(0, ways, missed as u64);
        self.complete_hands += u64::from(missed == 0);
    }

    /// Adds what some hands give for the target at this position, which must be done for each
    /// target. Nothing is then known of single hands.
    pub fn add_target(&mut self, target: usize, all: Weighted, unsolvable: Weighted) {
        if target == 0 {
            self.all.add_weighted(0, all);
        }
        self.unsolvable.add_weighted(target, unsolvable);
    }

    /// Adds the totals by target of other hands, whose draws and deals fit a word.
    pub(crate) fn include_targets(&mut self, other: &Self) {
        let weighted = |totals: &WeightedCounts, at: usize| {
            let word =
                |sums: &Sums| u64::try_from(sums.get(at)).expect("the plan checked the totals");
            Weighted {
                hands: totals.hands[at],
                draws: word(&totals.draws),
                deals: word(&totals.deals),
            }
        };
        for at in 0..other.unsolvable.hands.len() {
            self.add_target(at, weighted(&other.all, 0), weighted(&other.unsolvable, at));
        }
    }

    /// Adds the rows of some hands that are in order. The slow part is done outside the lock.
    ///
    /// Draws and deals depend only on a hand's repeats and the deck's copies of its cards. So the bits
    /// of the hands that count for the same are added up first, and multiplied once.
    pub(crate) fn add_rows(summary: &Mutex<Self>, hands: &[&[u64]], rows: &Rows<'_>) {
        let (game, mut made) = (rows.game, rows.solvable.by_hand());
        let lock = || summary.lock().expect("a panic ends the whole census");
        let copies = |card: u64| game.deck.copies_of(card);
        let has_even_copies = game.deck.iter().all(|(_, own)| own == copies(hands[0][0]));
        let are_alike = |one: &&[u64], next: &&[u64]| {
            let last = one.len() - 1;
            let is_shared = |at: usize| one[at] == next[at] && one[at] < one[last].min(next[last]);
            (0..last).all(is_shared) && (has_even_copies || copies(one[last]) == copies(next[last]))
        };
        let mut classes = Vec::<(HandWays, Vec<Made<'_>>)>::new();
        for run in hands.chunk_by(are_alike) {
            let (ways, of_run) = (HandWays::of(game, run[0]), made.by_ref().take(run.len()));
            match classes.iter_mut().find(|(known, _)| *known == ways) {
                Some((_, of_class)) => of_class.extend(of_run),
                None => classes.push((ways, of_run.collect())),
            }
        }
        for (ways, made) in &classes {
            if made.len() < LEAST_COUNTED_TOGETHER {
                let mut summary = lock();
                made.iter().for_each(|&made| summary.add_one(ways, made));
                continue;
            }
            let (count, by_target) =
                (made.len() as u64, Made::count_by_target(made, game.targets.len()));
            let complete = made.iter().filter(|made| made.missed().next().is_none()).count();
            let mut summary = lock();
            summary.all.add(0, ways, count);
            summary.complete_hands += complete as u64;
            for (at, solvable) in by_target.into_iter().enumerate() {
                summary.unsolvable.add(at, ways, count - u64::from(solvable));
            }
        }
        let mut summary = lock();
        hands
            .iter()
            .zip(rows.solvable.by_hand())
            .all(|(cards, made)| summary.list_unsolvable(game, cards, made));
        for outcome in &rows.outcomes {
            summary.expressions += u128::from(outcome.expressions.unsigned_abs());
            summary.solutions += u128::from(outcome.solutions.unsigned_abs());
        }
    }

    fn add_one(&mut self, ways: &HandWays, made: Made<'_>) {
        self.all.add(0, ways, 1);
        self.complete_hands += u64::from(made.missed().next().is_none());
        made.missed().for_each(|at| self.unsolvable.add(at, ways, 1));
    }

    /// Lists the unsolvable rows of a hand, and says whether it came early enough for that.
    fn list_unsolvable(&mut self, game: &Game, cards: &[u64], made: Made<'_>) -> bool {
        let listed = &mut self.first_unsolvable;
        let is_early = listed.get(LISTED - 1).is_none_or(|(last, _)| cards < &last[..]);
        if is_early && made.missed().next().is_some() {
            let place = listed.partition_point(|(earlier, _)| &earlier[..] < cards);
            let rows = made.missed().take(LISTED).map(|at| (cards.to_vec(), game.targets[at]));
            listed.splice(place..place, rows);
            listed.truncate(LISTED);
        }
        is_early
    }

    pub fn hands(&self) -> u64 {
        self.all.hands[0]
    }

    pub fn rows(&self) -> u64 {
        self.hands() * self.unsolvable.hands.len() as u64
    }

    pub fn unsolvable(&self) -> u64 {
        self.unsolvable.hands.iter().sum()
    }

    /// Orders the targets at two positions by their rate by hand, the higher first.
    pub fn compare_by_hand(&self, a: usize, b: usize) -> Ordering {
        self.unsolvable.hands[a].cmp(&self.unsolvable.hands[b])
    }

    /// Orders the targets at two positions by their rate by deal, the higher first.
    pub fn compare_by_deal(&self, a: usize, b: usize) -> Ordering {
        let deals = &self.unsolvable.deals;
        if deals.big.is_empty() {
            deals.small[a].cmp(&deals.small[b])
        } else {
            deals.get(a).cmp(&deals.get(b))
        }
    }

    /// The rates of the target at this position among the game's.
    pub fn target_rates(&self, target: usize) -> Rates {
        let Self { all, unsolvable, .. } = self;
        Rates {
            by_hand: Rate::without(unsolvable.hands[target].into(), self.hands().into()),
            by_draw: Rate::without(unsolvable.draws.get(target), all.draws.total()),
            by_deal: self
                .has_deals
                .then(|| Rate::without(unsolvable.deals.get(target), all.deals.total())),
        }
    }

    /// The rates over all rows.
    pub fn rates(&self) -> Rates {
        let Self { all, unsolvable, .. } = self;
        let targets = unsolvable.hands.len();
        Rates {
            by_hand: Rate::without(self.unsolvable().into(), self.rows().into()),
            by_draw: Rate::without(unsolvable.draws.total(), all.draws.total() * targets),
            by_deal: self
                .has_deals
                .then(|| Rate::without(unsolvable.deals.total(), all.deals.total() * targets)),
        }
    }
}
