//! One hand's view of the shared tables, with the memory and the work that it may use.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Solver;
use super::memo::{Memoised, Negatives, ValueTable, keeps_witnesses};
use super::outline::Outline;
use super::quota::{Account, Quota};
use super::sieve::Equations;
use super::upwards::SMALL_TABLE_VALUES;
use crate::deal::{SubHandId, SubHands};
use crate::number::Fractions;
use crate::rules::Annihilator;
use crate::score::{Key, Size, Tally};
use crate::witness::Names;
use crate::{
    Binary, Card, Error, Fraction, Magnitude, Origin, Rational, Result, Rules, Steps, Unary,
    hand_text,
};

/// The most sub-hands that one search keeps track of.
pub(super) const MAX_PARTS: usize = 1 << 18;

/// Some cards, and how many more unary operators may stand at the top of their expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub part: SubHandId,
    pub room: u8,
}

/// What a search has found of one sub-hand, so far.
pub(super) struct OfPart<N> {
    table: OnceCell<Arc<ValueTable<N>>>,
    pub outline: OnceCell<Option<Arc<Outline>>>,
    /// How many values it has been asked for.
    pub asked: Cell<u32>,
}

/// Hands with a higher card than this seldom have a sub-hand of several cards in common.
const HIGHEST_COMMON_CARD: Magnitude = Magnitude(30);
/// In such a hand of up to this many cards, few values of a table have a part in any solution.
const MOST_CARDS_FOR_FEW_WAYS: usize = 6;

pub(super) struct Search<'s, N> {
    pub solver: &'s Solver,
    pub rules: &'s Rules,
    pub sub_hands: Arc<SubHands>,
    pub negatives: Negatives,
    /// A deck could hold every card.
    pub has_natural_cards: bool,
    /// No card is a fraction, and no step may be.
    pub has_only_wholes: bool,
    /// The search is not expected to end at its first solution.
    pub is_exhaustive: Cell<bool>,
    /// The next operand is likely to have this position in its table, which spares hashing it.
    pub likely_entry: Cell<usize>,
    /// Parts of up to this many cards are looked up; larger ones are searched.
    pub depth: Cell<usize>,
    /// The values of smaller sides that have been tried since the last target.
    pub work: Cell<u64>,
    hand: Fractions,
    /// The origin of each card of the hand, or empty if all were dealt.
    origins: &'s [Origin],
    pub equations: Equations,
    /// These are by sub-hand.
    pub of_parts: Vec<OfPart<N>>,
    pub tallies: RefCell<FxHashMap<(Node, N), Tally>>,
    pub dead_ends: RefCell<FxHashSet<(Node, N)>>,
    pub annihilated: RefCell<FxHashMap<SubHandId, Vec<(Annihilator, Tally)>>>,
    pub names: Names<N>,
    pub quota: &'s Quota<'s>,
    /// The work of trying one operand.
    operand_cost: usize,
    /// The memory of the sub-hands and the tables.
    pub structures: Account<'s>,
    /// The memory of `tallies` and `dead_ends`.
    pub answers: Account<'s>,
}

/// About how many times as long an operand takes as it does in machine numbers.
fn operand_cost<N: Memoised>(rules: &Rules, cards: &[Fraction]) -> usize {
    const IN_WORDS: usize = 10;
    const IN_BIG_NUMBERS: usize = 40;
    let card_bits = cards.iter().map(|card| card.magnitude().0.max(1).ilog2() + 1).sum::<u32>();
    match rules.bit_limit().filter(|_| rules.ops.has_extra()).unwrap_or(card_bits) {
        _ if N::IS_MACHINE => 1,
        ..=80 if !rules.ops.has_extra() => IN_WORDS,
        bits => IN_BIG_NUMBERS * bits.div_ceil(u128::BITS).max(1) as usize,
    }
}

impl<'s, N: Memoised> Search<'s, N> {
    /// `signed` asks for negative values to be kept, as they always are with a negative card.
    pub fn new(
        solver: &'s Solver,
        quota: &'s Quota<'s>,
        cards: &[Fraction],
        signed: bool,
        depth: usize,
    ) -> Result<Self> {
        Self::with_origins(solver, quota, cards, &[], signed, depth)
    }

    /// A search in which some of the cards may be the results of earlier steps.
    pub fn with_origins(
        solver: &'s Solver,
        quota: &'s Quota<'s>,
        cards: &[Fraction],
        origins: &'s [Origin],
        signed: bool,
        depth: usize,
    ) -> Result<Self> {
        let rules = &solver.rules;
        let repeats = match origins {
            [] => rules.space().repeats(cards),
            _ => rules.space().repeats(&Vec::from_iter(cards.iter().zip(origins))),
        };
        let parts = rules.space().sub_hand_count(&repeats, rules.use_all);
        if parts > MAX_PARTS {
            return Err(Error::TooManySubHands(hand_text(cards)));
        }
        let structures = quota.account();
        structures.hold(SubHands::bytes(parts, 0));
        quota.spend(parts);
        quota.check(|| hand_text(cards))?;
        let negatives = match signed {
            _ if cards.iter().any(|card| *card.numer() < 0) => Negatives::Scored,
            true if rules.negatives_avoidable() => Negatives::Counted,
            true => Negatives::Scored,
            false => Negatives::Dropped,
        };
        Ok(Self {
            solver,
            rules,
            sub_hands: solver.sub_hands_of(repeats),
            negatives,
            has_natural_cards: cards.iter().all(|card| card.natural().is_some()),
            has_only_wholes: rules.steps != Steps::Any && cards.iter().all(Fraction::is_integer),
            depth: depth
                .max(solver.deepening.depth())
                .min(cards.len() - 1)
                .max(cards.len() / 2)
                .into(),
            is_exhaustive: solver.wanted.counts().into(),
            likely_entry: Cell::new(usize::MAX),
            work: Cell::new(0),
            operand_cost: operand_cost::<N>(rules, cards),
            hand: Fractions::from_slice(cards),
            origins,
            equations: Equations::of(rules.ops),
            of_parts: Vec::from_iter((0..parts).map(|_| OfPart {
                table: OnceCell::new(),
                outline: OnceCell::new(),
                asked: Cell::new(0),
            })),
            tallies: RefCell::default(),
            dead_ends: RefCell::default(),
            annihilated: RefCell::default(),
            names: Names::new(),
            quota,
            structures,
            answers: quota.account(),
        })
    }

    /// Counts some operands as tried, and says whether to go on.
    #[inline]
    pub fn spend(&self, operands: usize) -> bool {
        self.quota.spend(operands * self.operand_cost)
    }

    /// The splits of `part`; none once the search is stopped, so that it unwinds at once.
    #[inline]
    pub fn splits(&self, part: SubHandId) -> &[(SubHandId, SubHandId)] {
        if self.quota.is_stopped() {
            return &[];
        }
        self.sub_hands.splits(part, |bytes| _ = self.structures.hold(bytes))
    }

    #[inline]
    pub fn cards(&self, part: SubHandId) -> Fractions {
        self.sub_hands.positions(part).map(|at| self.hand[at]).collect()
    }

    #[inline]
    pub fn node(&self, part: SubHandId) -> Node {
        let used = if self.origins.is_empty() { 0 } else { self.unary_run(part) };
        Node { part, room: self.rules.unary_room() - used }
    }

    /// The unary operators that already stand on `part`, if it is one result.
    #[cold]
    fn unary_run(&self, part: SubHandId) -> u8 {
        let first =
            self.sub_hands.positions(part).next().filter(|_| self.sub_hands.size(part) == 1);
        first.map_or(0, |at| self.origins[at].unary_run())
    }

    /// Whether every card of `part` was dealt. Only those make numerals, and have shared tables.
    #[inline]
    pub fn was_dealt(&self, part: SubHandId) -> bool {
        self.origins.is_empty()
            || self.sub_hands.positions(part).all(|at| self.origins[at] == Origin::Card)
    }

    /// The parts that a solution may use, the smallest first.
    pub fn selections(&self) -> impl Iterator<Item = SubHandId> {
        self.sub_hands.selections.iter().copied()
    }

    /// Whether negative values are kept.
    #[inline(always)]
    pub fn is_signed(&self) -> bool {
        self.negatives != Negatives::Dropped
    }

    pub fn scores(&self) -> bool {
        self.solver.wanted.scores()
    }

    /// Runs between two targets: answers about one seldom serve the next, so they must not crowd it
    /// out.
    pub fn forget_if_large(&self) {
        if self.answers.held() > self.quota.limit() / 16 {
            self.tallies.take();
            self.dead_ends.take();
            self.answers.release();
        }
    }

    /// `result`, unless the search was cut short on the way to it.
    pub fn checked<T>(&self, result: T) -> Result<T> {
        self.quota.check(|| hand_text(&self.hand)).map(|()| result)
    }

    /// Whether a step may give `result`, and this search keeps such values.
    #[inline]
    pub fn permits(&self, result: &N) -> bool {
        (self.is_signed() || !result.is_negative()) && self.rules.allows(result)
    }

    #[inline(always)]
    pub fn step(&self, op: Binary, a: &N, b: &N, result: &N) -> Tally {
        if !self.scores() {
            return Tally::ONE;
        }
        let turns_back = (a.is_negative() || b.is_negative()) && !result.is_negative();
        if turns_back && self.negatives == Negatives::Counted {
            return Tally::UNSCORED;
        }
        Tally::step(Key::of_step(op, a, b, result))
    }

    pub fn unary_step(&self, op: Unary, operand: &N, result: &N) -> Tally {
        if !self.scores() {
            return Tally::ONE;
        }
        Tally::step(Key::unary(op, Size::of(operand), Size::of(result)))
    }

    #[inline]
    pub fn table(&self, part: SubHandId) -> &ValueTable<N> {
        self.of_parts[part as usize].table.get_or_init(|| self.fetch(part))
    }

    /// The table of `part`, if the search has needed it so far.
    pub fn built_table(&self, part: SubHandId) -> Option<&ValueTable<N>> {
        self.of_parts[part as usize].table.get().map(Arc::as_ref)
    }

    /// Whether other hands are likely to have these cards too. Those of one deck are, and have a depth.
    pub fn is_common(&self, part: SubHandId) -> bool {
        self.sub_hands.size(part) <= 2
            || self.solver.tuning.depth > 0
            || self.solver.tuning.deepens
            || self
                .sub_hands
                .positions(part)
                .all(|at| self.hand[at].magnitude() <= HIGHEST_COMMON_CARD)
    }

    /// Whether any cards that make a negative value also make its magnitude, with the same form.
    pub fn has_magnitudes(&self) -> bool {
        let ops = self.rules.ops;
        self.has_natural_cards
            && !self.sub_hands.is_ordered
            && ops.has(Binary::Add)
            && ops.has(Binary::Sub)
    }

    fn fetch(&self, part: SubHandId) -> Arc<ValueTable<N>> {
        let (memo, hand) = (N::memo(self.solver), &self.hand[..]);
        let is_common = self.was_dealt(part) && self.is_common(part);
        let name = self.sub_hands.positions(part).map(|at| &hand[at]);
        let table =
            is_common.then(|| memo.get(self.negatives, name)).flatten().unwrap_or_else(|| {
                let is_seldom_weighed = !is_common
                    && self.rules.unary_room() == 0
                    && self.hand.len() <= MOST_CARDS_FOR_FEW_WAYS
                    && [self.sub_hands.size(part), self.depth.get()] == [3; 2];
                let cards = self.cards(part);
                let (mut values, split_starts) = match is_seldom_weighed {
                    true => (self.build_unweighed(part), Vec::new()),
                    false => self.build(part, |_| true, |_, _| ()),
                };
                if is_common || values.len() > SMALL_TABLE_VALUES {
                    values.shrink_to_fit();
                }
                if self.quota.is_stopped() {
                    return Arc::new(ValueTable::new(&cards, Default::default(), false));
                }
                // A table above the depth is a rare need, and would push out many useful ones.
                let is_shared = cards.len() <= self.depth.get() && is_common;
                let mut table = ValueTable::new(
                    &cards,
                    (values, split_starts),
                    self.rules.ops.has(Binary::Pow),
                );
                if is_shared && keeps_witnesses(self.solver.wanted) && table.small_cards.is_some() {
                    table.make_room_for_witnesses();
                }
                let table = Arc::new(table);
                if is_shared && self.solver.tuning.shared_bytes > 0 {
                    memo.insert(
                        self.negatives,
                        &cards,
                        table.clone(),
                        self.solver.tuning.shared_bytes,
                    );
                }
                table
            });
        self.structures.hold(table.bytes);
        table
    }
}
